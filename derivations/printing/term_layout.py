"""Lays out entries, unknown functions, expectations and the operations on matrices."""

from collections.abc import Callable
from typing import Any, Protocol

from sympy import Basic, S

from workings.derivations.formulas import shorthands, terms
from workings.derivations.printing.boxes import (
    COMMA,
    Binding,
    Box,
    Fence,
    Row,
    Script,
    Word,
    binding_of,
    bracketed,
    joined,
    row,
)
from workings.derivations.printing.lettering import (
    escape,
    name_box,
    notation_parts,
    upper_count,
    with_upper_indices,
)
from workings.derivations.printing.one_line import plain
from workings.derivations.printing.tex import tex

_SQUARE = Word("[", "["), Word("]", "]")
_BARS = Word(r"\lVert ", "‖"), Word(r"\rVert ", "‖")
_TIGHT_COMMA, _EQUALS = Word(",", ","), Word("=", "=")
_SEPARATORS = {",": COMMA, ";": Word("; ", "; ", "comma"), "|": Word(r" \mid ", " | ", "relation")}
_SPACE, _THIN_SPACE, _SECOND = Word(" ", " "), r"\,", Word("2", "2", "number")
_NABLA, _DOT, _CROSS = (
    Word(r"\nabla ", "∇"),
    Word(r" \cdot ", " · ", "sign"),
    Word(r" \times ", " × ", "sign"),
)
_LINKS = {
    sign: Word(f" \\{command} ", f" {sign} ", "relation")
    for sign, command in zip("≈∼∝≻⪰", ("approx", "sim", "propto", "succ", "succeq"), strict=True)
}
_NAMED = {
    terms.MatrixExponential: Word(r"\exp", "exp"),
    terms.Vec: Word(r"\operatorname{vec}", "vec"),
    terms.Diag: Word(r"\operatorname{diag}", "diag"),
    terms.Softmax: Word(r"\operatorname{softmax}", "softmax"),
    shorthands.NormalTail: Word("Q", "Q"),
    shorthands.Rectifier: Word(r"\operatorname{ReLU}", "ReLU"),
    shorthands.NormalisedSinc: Word(r"\operatorname{sinc}", "sinc"),
    terms.Covariance: Word(r"\operatorname{Cov}", "Cov"),
    terms.Trace: Word(r"\operatorname{tr}", "tr"),
    terms.Determinant: Word(r"\det", "det"),
    shorthands.NormalDistribution: Word(r"\Phi ", "Φ"),
    shorthands.NormalDensity: Word(r"\varphi ", "φ"),
    shorthands.Sigmoid: Word(r"\sigma ", "σ"),
}


class Lay(Protocol):
    """What lays out the parts of a term."""

    def __call__(self, expr: Basic) -> Box:
        """The layout at full size."""

    def small(self, expr: Basic) -> Box:
        """The layout of an exponent or an index."""


def term_box(lay: Lay, term: Basic) -> Box:
    """The layout of one of our own terms."""
    if rule := _RULES.get(type(term)):
        return rule(lay, *term.args)
    name = _NAMED.get(type(term)) or name_box(type(term).__name__, "operatorname")
    return row(name, Fence(joined(map(lay, term.args), COMMA)))


def _indices(lay: Lay, items: tuple[Basic, ...]) -> Box:
    letters = all(item.is_Symbol and len(item.name) == 1 for item in items)
    boxes = [name_box(item.name, "mathrm") if item.is_Symbol else lay.small(item) for item in items]
    return boxes[0] if len(boxes) == 1 else row(*boxes) if letters else joined(boxes, _TIGHT_COMMA)


def _entry(lay: Lay, base: Basic, *items: Basic) -> Script:
    if base.is_Symbol and (count := upper_count(base.name)):
        below = _indices(lay, items[:-count]) if items[:-count] else None
        return with_upper_indices(base.name, below, [_indices(lay, (item,)) for item in items[-count:]])
    head = lay(base)
    head = head if isinstance(head, Word) else row(Word("{", ""), head, Word("}", ""))
    return Script(head, _indices(lay, items))


def _call(lay: Lay, head: Basic, separators: Any, *arguments: Basic) -> Box:
    if head.is_Symbol and (parts := notation_parts(head.name)) and (box := _notation(lay, parts, arguments)):
        return box
    items = [lay(arguments[0])] if arguments else []
    for sign, argument in zip(separators.name.ljust(len(arguments), ","), arguments[1:], strict=False):
        items += [_SEPARATORS.get(sign) or Word(f" {escape(sign)} ", f" {sign} "), lay(argument)]
    name = name_box(head.name, "operatorname") if head.is_Symbol else lay(head)
    return row(name, Fence(Row(tuple(items), Binding.LIST)))


def _notation(lay: Lay, parts: list[str], arguments: tuple[Basic, ...]) -> Box | None:
    """Unknown notation as it was written. The letters in its parts are among its arguments too."""
    rest, items = list(arguments), list[Box]()
    for place, part in enumerate(parts):
        gaps = len(parts) - 1 - place
        while len(rest) > gaps and rest[0].is_Symbol and plain(lay(rest[0])) in part:
            del rest[0]
        items.append(Word(f"\\text{{{escape(part)}}}", part))
        if gaps and rest:
            box, is_enclosed = lay(rest.pop(0)), part.endswith(tuple("([{,;|⟨"))
            is_bare = is_enclosed or (binding_of(box) == Binding.ATOM and not part[-1:].isalnum())
            items.append(box if is_bare else Fence(box))
    return None if rest else row(*items, binding=Binding.OPEN)


def _marked(mark: Word) -> Callable[..., Box]:
    """A matrix with a mark raised after it."""

    def layout(lay: Lay, matrix: Basic) -> Box:
        box = lay(matrix)
        if isinstance(box, Script) and box.above is None:
            return Script(box.base, box.below, mark)
        return Script(Fence(box) if isinstance(box, Script) else bracketed(box, Binding.ATOM), above=mark)

    return layout


def _at(lay: Lay, body: Basic, variables: Basic, values: Basic) -> Box:
    pairs = (row(lay(x), _EQUALS, lay.small(v)) for x, v in zip(variables.args, values.args, strict=True))
    return Script(Fence(lay(body), *_SQUARE), joined(pairs, COMMA))


def _between(sign: Word) -> Callable[..., Box]:
    return lambda lay, *parts: joined((bracketed(lay(p), Binding.PRODUCT) for p in parts), sign, Binding.SUM)


def matrix_box(lay: Lay, *rows: Any) -> Box:
    """A written-out matrix. As text it is a list of its rows, or of its entries if it is a column."""
    cells = [[lay(cell) for cell in line] for line in rows]
    body = r" \\ ".join(" & ".join(map(tex, line)) for line in cells)
    lines = [", ".join(plain(lay.small(cell)) for cell in line) for line in rows]
    listed = ", ".join(lines if len(cells[0]) == 1 else (f"[{line}]" for line in lines))
    return Word(rf"\begin{{bmatrix}} {body} \end{{bmatrix}}", f"[{listed}]")


def _element(lay: Lay, matrix: Basic, *indices: Basic) -> Box:
    if matrix.is_Symbol and not upper_count(matrix.name):
        return _entry(lay, matrix, *indices)
    return Script(Fence(lay(matrix)), _indices(lay, indices))


def _norm(lay: Lay, body: Basic, *order: Basic) -> Box:
    fenced = Fence(lay(body), *_BARS)
    return Script(fenced, lay.small(order[0])) if order else fenced


def _nabla(sign: Word | None = None, above: Box | None = None) -> Callable[..., Box]:
    def layout(lay: Lay, body: Basic, variable: Basic) -> Box:
        below = None if isinstance(variable, terms.Block) else lay.small(variable)
        operator = Script(_NABLA, below, above) if below or above else _NABLA
        return row(operator, sign or _SPACE, bracketed(lay(body), Binding.POWER), binding=Binding.OPEN)

    return layout


def _given(name: Word, brackets: tuple[Word, ...] = ()) -> Callable[..., Box]:
    return lambda lay, *parts: row(name, Fence(joined(map(lay, parts), _SEPARATORS["|"]), *brackets))


def _law(lay: Lay, name: Any, *parameters: Basic, at: Basic | None = None) -> Box:
    inside = joined(map(lay, parameters), COMMA)
    box = name_box(name.name.removeprefix("stats "), "operatorname")
    return row(box, Fence(inside if at is None else joined((lay(at), inside), _SEPARATORS[";"])))


def _extremum(lay: Lay, body: Basic, variable: Basic, condition: Basic, kind: Any) -> Box:
    word = kind.name.replace("arg", "arg ")
    sign = Word(rf"\operatorname*{{{word.replace(' ', _THIN_SPACE)}}}", word, "large")
    operator = Script(sign, lay.small(variable if condition is S.true else condition))
    return row(operator, _SPACE, bracketed(lay(body), Binding.OPEN), binding=Binding.OPEN)


_RULES: dict[type, Any] = {
    terms.Entry: _entry,
    terms.Element: _element,
    terms.Call: _call,
    terms.At: _at,
    terms.Between: lambda lay, body, x, a, b: Script(Fence(lay(body), *_SQUARE), lay.small(a), lay.small(b)),
    terms.Mean: _given(Word(r"\operatorname{E}", "E"), _SQUARE),
    terms.Variance: _given(Word(r"\operatorname{Var}", "Var")),
    terms.Probability: _given(Word(r"\Pr", "Pr")),
    terms.Likelihood: _given(Word("p", "p")),
    terms.Indicator: _given(Word(r"\mathbf{1}", "1"), _SQUARE),
    terms.NamedLaw: _law,
    terms.Density: lambda lay, law, x: _law(lay, *law.args, at=x),
    terms.OrderStatistic: lambda lay, entry, count: Script(
        lay(entry.args[0]), Fence(lay.small(entry.args[1]))
    ),
    terms.Transpose: _marked(Word(r"\top ", "ᵀ")),
    terms.Adjoint: _marked(Word(r"\mathsf{H}", "ᴴ")),
    terms.Inverse: _marked(Word("-1", "−1")),
    terms.Pseudoinverse: _marked(Word("+", "+")),
    shorthands.LeviCivita: lambda lay, *indices: _entry(lay, terms.real("ε"), *indices),
    terms.Skew: lambda lay, vector: Script(Fence(lay(vector), *_SQUARE), Word(r"\times ", "×")),
    terms.Norm: _norm,
    terms.Identity: lambda lay, size: Word("I", "I"),
    terms.Zeros: lambda lay, *sizes: Word("0", "0", "number"),
    terms.Ones: lambda lay, size: Word(r"\mathbf{1}", "𝟏"),
    terms.Block: matrix_box,
    terms.Kronecker: _between(Word(r" \otimes ", " ⊗ ", "sign")),
    terms.Hadamard: _between(Word(r" \odot ", " ⊙ ", "sign")),
    terms.Dot: _between(_DOT),
    terms.Cross: _between(_CROSS),
    terms.DifferentialOf: lambda lay, x: row(Word(r"\mathrm{d}", "d"), bracketed(lay(x), Binding.POWER)),
    terms.Gradient: _nabla(),
    terms.Hessian: _nabla(above=_SECOND),
    terms.Laplacian: _nabla(above=_SECOND),
    terms.Divergence: _nabla(_DOT),
    terms.Curl: _nabla(_CROSS),
    terms.Order: lambda lay, size, *small: row(name_box("o" if small else "O"), Fence(lay(size))),
    terms.Extremum: _extremum,
    terms.Link: lambda lay, left, right, sign: joined(
        (lay(left), lay(right)), _LINKS[sign.name], Binding.RELATION
    ),
    shorthands.Root: lambda lay, x, n: lay(terms.raised(x, terms.raised(n, -1))),
    shorthands.MarcumQ: lambda lay, m, *ab: row(
        Script(name_box("Q"), lay.small(m)), Fence(joined(map(lay, ab), COMMA))
    ),
}

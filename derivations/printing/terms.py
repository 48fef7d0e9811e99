"""Lays out entries, unknown functions, expectations and the operations on matrices."""

from collections.abc import Callable
from typing import Any, Protocol

from sympy import Basic

from workings.derivations.formulas import shorthands, terms
from workings.derivations.printing.boxes import (
    COMMA,
    Binding,
    Box,
    Fence,
    Row,
    Script,
    Word,
    bracketed,
    joined,
    row,
)
from workings.derivations.printing.names import escape, name_box

_SQUARE = Word("[", "["), Word("]", "]")
_BARS = Word(r"\lVert ", "‖"), Word(r"\rVert ", "‖")
_TIGHT_COMMA, _EQUALS = Word(",", ","), Word("=", "=")
_SEPARATORS = {",": COMMA, ";": Word("; ", "; ", "comma"), "|": Word(r" \mid ", " | ", "relation")}
_NAMED = {
    terms.Variance: Word(r"\operatorname{Var}", "Var"),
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


def term_box(lay: Lay, term: terms.Term) -> Box:
    """The layout of one of our own terms."""
    if rule := _RULES.get(type(term)):
        return rule(lay, *term.args)
    name = _NAMED.get(type(term)) or name_box(type(term).__name__, "operatorname")
    return row(name, Fence(joined(map(lay, term.args), COMMA)))


def _entry(lay: Lay, base: Basic, *items: Basic) -> Box:
    letters = all(item.is_Symbol and len(item.name) == 1 for item in items)
    boxes = [name_box(item.name, "mathrm") if item.is_Symbol else lay.small(item) for item in items]
    below = row(*boxes) if letters else joined(boxes, _TIGHT_COMMA)
    head = lay(base)
    return Script(head if isinstance(head, Word) else row(Word("{", ""), head, Word("}", "")), below)


def _call(lay: Lay, head: Basic, separators: Any, *arguments: Basic) -> Box:
    items = [lay(arguments[0])] if arguments else []
    for sign, argument in zip(separators.name.ljust(len(arguments), ","), arguments[1:], strict=False):
        items += [_SEPARATORS.get(sign) or Word(f" {escape(sign)} ", f" {sign} "), lay(argument)]
    name = name_box(head.name, "operatorname") if head.is_Symbol else lay(head)
    return row(name, Fence(Row(tuple(items), Binding.LIST)))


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


_RULES: dict[type, Callable[..., Box]] = {
    terms.Entry: _entry,
    terms.Call: _call,
    terms.At: _at,
    terms.Between: lambda lay, body, x, a, b: Script(Fence(lay(body), *_SQUARE), lay.small(a), lay.small(b)),
    terms.Mean: lambda lay, body: row(Word(r"\operatorname{E}", "E"), Fence(lay(body), *_SQUARE)),
    terms.Transpose: _marked(Word(r"\top ", "⊤")),
    terms.Norm: lambda lay, body: Fence(lay(body), *_BARS),
    terms.Identity: lambda lay, size: Word("I", "I"),
    shorthands.Root: lambda lay, x, n: lay(terms.raised(x, terms.raised(n, -1))),
}

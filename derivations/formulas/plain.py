"""Plain text with matrices, families, functions and expectations in it, and the declarations of those."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Any

import sympy
from sympy import Basic, Expr, S, Tuple
from sympy.core.symbol import Str

from workings.derivations.errors import InputError
from workings.derivations.formulas import shorthands, sorts, terms
from workings.derivations.formulas.assumptions import conditions_in, conjuncts
from workings.derivations.formulas.context import Condition, Tendency
from workings.derivations.formulas.declarations import Declaration, Declared
from workings.derivations.formulas.latex.algebra import COORDINATES
from workings.derivations.formulas.latex.notation import SPELLING
from workings.derivations.formulas.reading import Reader
from workings.derivations.formulas.sorts import Matrix, Property, Scalar
from workings.derivations.formulas.terms import Call, Entry, built, real
from workings.derivations.formulas.vocabulary import CONSTANTS, FUNCTIONS, function_name


def _square(quality: Property, complex: bool = False) -> Callable[..., Matrix]:
    return lambda size, *columns: Matrix(size, columns[0] if columns else size, frozenset({quality}), complex)


_SETS: dict[str, Callable[..., Any]] = {
    "Matrices": lambda rows, columns=None: Matrix(rows, columns or rows),
    "ComplexMatrices": lambda rows, columns=None: Matrix(rows, columns or rows, complex=True),
    "Vectors": Matrix,
    "ComplexVectors": lambda size: Matrix(size, complex=True),
    "Complexes": lambda: Scalar(complex=True),
    "Functions": sorts.Function,
    "Symmetric": _square(Property.SYMMETRIC),
    "SkewSymmetric": _square(Property.SKEW),
    "Hermitian": _square(Property.HERMITIAN, complex=True),
    "PositiveDefinite": _square(Property.DEFINITE),
    "PositiveSemidefinite": _square(Property.SEMIDEFINITE),
    "Orthogonal": _square(Property.ORTHOGONAL),
    "Unitary": _square(Property.ORTHOGONAL, complex=True),
    "Rotations": _square(Property.ROTATION),
    "Diagonal": _square(Property.DIAGONAL),
    "Idempotent": _square(Property.IDEMPOTENT),
    "LowerTriangular": _square(Property.LOWER),
    "UpperTriangular": _square(Property.UPPER),
}


def _in_coordinates(kind: type) -> Callable[..., Expr]:
    return lambda field, variable=None: kind(field, variable or real(COORDINATES.text))


def _extremum(kind: str) -> Callable[..., Expr]:
    return lambda body, x, condition=S.true: terms.Extremum(body, x, condition, Str(kind))


def _aliases(**spellings: Any) -> dict[str, Any]:
    return {name: build for names, build in spellings.items() for name in names.split("_")}


_TERMS: dict[str, Callable[..., Any]] = _aliases(
    transpose=terms.Transpose,
    adjoint=terms.Adjoint,
    conj=lambda z: built(sympy.conjugate, z),
    tr_trace_Trace=terms.Trace,
    det=terms.Determinant,
    inv=lambda matrix: terms.raised(matrix, -1),
    expm=terms.MatrixExponential,
    norm=terms.Norm,
    eye_Identity=terms.Identity,
    ones=terms.Ones,
    Matrix=lambda block: block,
    kron=terms.Kronecker,
    hadamard=terms.Hadamard,
    dot=terms.Dot,
    cross=terms.Cross,
    skew=terms.Skew,
    vec=terms.Vec,
    diag=lambda *parts: terms.Diag(parts[0] if len(parts) == 1 else terms.Block(*map(Tuple, parts))),
    softmax=terms.Softmax,
    sigmoid=shorthands.Sigmoid,
    relu_ReLU=shorthands.Rectifier,
    pinv=terms.Pseudoinverse,
    Q=shorthands.NormalTail,
    marcumq_MarcumQ=shorthands.MarcumQ,
    grad_gradient_Gradient_jacobian_Jacobian=_in_coordinates(terms.Gradient),
    hessian_Hessian=terms.Hessian,
    div=_in_coordinates(terms.Divergence),
    curl=_in_coordinates(terms.Curl),
    laplacian=_in_coordinates(terms.Laplacian),
    E_Expectation=terms.Mean,
    Var_Variance=terms.Variance,
    Cov_Covariance=lambda first, second=None: (
        terms.Covariance(first, second) if second else terms.Variance(first)
    ),
    P_Pr_Probability=terms.Probability,
    indicator=terms.Indicator,
    O=terms.Order,
    o=lambda size: terms.Order(size, 1),
    argmin=_extremum("argmin"),
    argmax=_extremum("argmax"),
    minimum=_extremum("min"),
    maximum=_extremum("max"),
)
_UNKNOWN = ("f", "g", "h")  # these are functions with no declaration
_NAME = r"[^\W\d]\w*(?:\[[^\]]*\])?"
_FACTORIAL = re.compile(r"(\w+|(?<!\w)\((?:[^()]|\([^()]*\))*\))\s*!(?!=)")
_TYPED = re.compile(
    rf"(?<![\w.])({'|'.join(_TERMS)})\s*[(\[]|\b({'|'.join(_SETS)})"
    r"|[\w)]\s*\[(?<!in \[)(?<!in\[)|\[\s*\[|@|∝|->|→"
    r"|[\w)\]]\.[TH]\b|[\w)]\s*~(?!=)|[\w)]\s*!(?!=)|\w'"
)


def needs_sorts(text: str, others: str) -> bool:
    """Whether plain text goes beyond real numbers. `others` is what else was said with it."""
    text = re.sub(r"\b(and|or|not)\b", ",", text)
    indices = re.findall(r"(?:Sum|sum|Product)\b.*?", text) and re.findall(r"\(\s*(\w+)\s*,", text)
    summed = any(re.search(rf"\w_[ijklmn]?{index}[ijklmn]?\b", text) for index in indices)
    called = (name for name in re.findall(r"([^\W\d]\w*)\(", text) if function_name(name) not in FUNCTIONS)
    defined = any(
        name in _UNKNOWN or re.search(rf"\b{name}\([\w\s,]*\)\s*=(?!=)", others)
        for name in called
        if len(name) < 3 or name.islower()
    )
    return bool(_TYPED.search(text) or summed or defined or _transposes(text, others))


def _transposes(text: str, others: str) -> bool:
    """Whether ^T is a transpose: T is nothing else, and what it is raised on is not known to be a number."""
    bases = re.findall(r"(\w+|\))\s*(?:\^|\*\*)\s*T\b", text)
    if not bases or len(re.findall(r"\bT\b", f"{text} {others}")) > len(
        re.findall(r"(\^|\*\*)\s*T\b", f"{text} {others}")
    ):
        return False
    names = set(re.findall(r"[^\W\d]\w*(?![\w(])", text)) - {"T", *CONSTANTS}
    return any(base == ")" or base in names for base in bases) and not any(
        re.search(rf"\b{n}\b\s*[,<>]|[<>]=?\s*{n}\b", others) for n in names
    )


def name_of(word: str) -> Expr:
    """A name as LaTeX would have it: sigma is σ, and x_i has a subscript."""
    base, *subscripts = word.split("_")
    if not (base and all(subscripts)):
        return real(word)
    letter = SPELLING.get(f"\\{'lambda' if base == 'lamda' else base}", base)
    symbol = real(letter if len(letter) == 1 and letter.isalpha() else base)
    items = (
        item
        for part in subscripts
        for item in (part if set(part) <= set("ijklmn") and len(part) < 3 else [part])
    )
    indices = [S(int(item)) if item.isdecimal() else name_of(item) for item in items]
    return built(Entry, symbol, *indices) if indices else symbol


class PlainReader(Reader):
    """Reads a formula as written. `functions` are the names that were declared as such."""

    def __init__(self, text: str, functions: frozenset[str] = frozenset(), matrices: bool = False) -> None:
        spelled = _FACTORIAL.sub(r"factorial(\1)", text).replace("∝", " is ")
        spelled = re.sub(
            r"(?<=[\w)\]])\s*~(?!=)",
            " is not ",
            re.sub(r"(?<=\w)'+(?=\()", lambda m: "ʹ" * len(m[0]), spelled),
        )
        super().__init__(spelled, {}, {})
        self.text, self.declared, self.matrices, self.evaluate = text, functions, matrices, False
        self.transposes = matrices or _transposes(text, "")

    def formulas(self) -> list[Basic]:
        """The relations of a chain, or the one formula."""
        match tree := self.parse():
            case ast.Compare(left, [ast.Is() | ast.IsNot() as sign], [right]):
                return [
                    terms.Link.of(
                        self.value(left), "∝" if isinstance(sign, ast.Is) else "∼", self.value(right)
                    )
                ]
        return self.links(tree)

    def dispatch(self, node: ast.expr) -> Basic:
        """The syntax that only matrices and families need."""
        match node:
            case ast.Name("I") if self.matrices:
                return real("I")
            case ast.Name(name) if name not in CONSTANTS or name == "E":
                return name_of(name)
            case ast.Attribute(matrix, "T" | "H" as mark):
                return (terms.Transpose if mark == "T" else terms.Adjoint)(self.value(matrix))
            case ast.BinOp(matrix, ast.Pow(), ast.Name("T")) if self.transposes:
                return terms.Transpose(self.value(matrix))
            case ast.BinOp(left, ast.MatMult(), right):
                return terms.times(*sympy.Mul.make_args(self.value(left)), self.value(right))
            case ast.List(items):
                rows = (item.elts if isinstance(item, ast.List) else [item] for item in items)
                return self._block([Tuple(*map(self.value, row)) for row in rows])
            case ast.Subscript(base, index):
                return self._subscript(base, index.elts if isinstance(index, ast.Tuple) else [index])
        return super().dispatch(node)

    def bind(self, node: ast.expr, integer: bool) -> sympy.Symbol:
        """A bound variable is spelled as any other name is."""
        return real(name_of(super().bind(node, integer).name).name)

    def _block(self, rows: list[Tuple]) -> Expr:
        if len({len(row) for row in rows}) != 1 or not rows[0]:
            self.fail("the rows of a matrix differ in length")
        return terms.Block(*rows)

    def _subscript(self, base: ast.expr, indices: list[ast.expr]) -> Basic:
        if not isinstance(base, ast.Name):
            return terms.Element(self.value(base), *map(self.value, indices))
        if base.id in ("E", "Var", "Cov", "Pr"):
            return self.call(base.id, indices)
        return built(Entry, real(name_of(base.id).name), *map(self.value, indices))

    def call(self, name: str, arguments: list[ast.expr]) -> Basic:
        """A declared function comes before any of ours of that name."""
        stem = name_of(name.rstrip("ʹ"))
        if stem.name in self.declared or stem.name in _UNKNOWN:
            return Call.of(real(stem.name + "'" * name.count("ʹ")), *map(self.value, arguments))
        if name in _TERMS:
            return _TERMS[name](*map(self.build, arguments))
        if name in ("Derivative", "diff") and len(arguments) > 1:
            body, *variables = map(self.value, arguments)
            for last, x in zip([None, *variables], variables, strict=False):
                for _ in range(int(x) - 1 if x.is_Integer and last else 1):
                    body = terms.slope(body, last if x.is_Integer else x)
            return body
        return super().call(name, arguments)


def declared_names(text: str) -> tuple[set[str], bool]:
    """The functions that an assumption declares, and whether it declares a matrix."""
    called = re.findall(r"^\s*([^\W\d]\w*)\([\w\s,]*\)\s*=(?!=)", text)
    listed = re.findall(r"^([\w\s,]+?)\s+in\s+Functions", text)
    names = [*called, *(name.strip() for names in listed for name in names.split(","))]
    matrix = re.search(rf"\bin\s+(?!Complexes|Functions)({'|'.join(_SETS)})|\[\s*\[", text)
    return {
        name_of(name).name
        for name in names
        if function_name(name) not in FUNCTIONS and name not in _TERMS.keys() - set("QEPOo")
    }, bool(matrix)


def declarations_in(text: str, read: Callable[[str], PlainReader]) -> Iterator[Declaration]:
    """What one assumption declares."""

    def value(source: str) -> Any:
        return read(source).formulas()[0]

    if found := re.fullmatch(
        rf"\s*({_NAME}(?:\s*,\s*{_NAME})*)(\s+in\s+|\s*~\s*)(\w+)\s*(?:\((.*)\))?\s*", text
    ):
        names, sign, kind, inside = found.groups()
        kind = kind if kind in _SETS else kind.removesuffix("Matrices")
        if "~" in sign or kind in _SETS:
            arguments = [row[0] for row in value(f"[{inside}]").args] if inside else []
            sort = (
                _sort(text, kind, arguments)
                if "in" in sign
                else sorts.Random(law=terms.stats_law(kind, arguments), independent=True)
            )
            yield from (Declared(value(name), sort, text) for name in re.findall(_NAME, names))
            return
    if found := re.fullmatch(r"(.+?)(?:->|→)(.+?)([+-]?)\s*", text):
        yield Tendency(value(found[1]), value(found[2]), found[3] or "+-", text)
        return
    flags: dict[str, set[str]] = {}
    for condition in conditions_in(text, flags):
        yield from (Condition(part, text) for link in read(condition).formulas() for part in conjuncts(link))
    yield from (
        Declared(name_of(name), Scalar(whole="integer" in kinds), text) for name, kinds in flags.items()
    )


def _sort(text: str, kind: str, sizes: list[Expr]) -> sorts.Sort:
    try:
        return _SETS[kind](*sizes)
    except TypeError:
        raise InputError(
            f"in {text!r}: {kind} takes other sizes, as in Matrices(m, n) or Vectors(n)"
        ) from None

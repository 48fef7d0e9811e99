"""The tree of a LaTeX formula as the unevaluated SymPy that the engine works on."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import sympy
from sympy import Basic, Expr, Integer, S, Tuple
from sympy.core.symbol import Str
from sympy.functions.elementary.piecewise import ExprCondPair

from workings.derivations.formulas import shorthands, terms
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.latex.tree import Node
from workings.derivations.formulas.terms import At, Call, Entry, built, real

_RELATIONS = {"=": sympy.Eq, "≈": sympy.Eq, "<": sympy.Lt, ">": sympy.Gt, "≤": sympy.Le, "≥": sympy.Ge}
_RELATIONS |= {"≠": sympy.Ne, "≔": sympy.Eq}
_TURNED = {"≼": "⪰", "⊰": "≻"}
_CONSTANTS = {"pi": S.Pi, "e": S.Exp1, "i": S.ImaginaryUnit, "infinity": S.Infinity}
# The functions whose names in the tree are not those of SymPy's classes.
_CLASSES = {
    "ln": sympy.log,
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "lower gamma": sympy.lowergamma,
    "upper gamma": sympy.uppergamma,
    "root": shorthands.Root,
    "logistic": shorthands.Sigmoid,
    "normal distribution": shorthands.NormalDistribution,
    "normal density": shorthands.NormalDensity,
    "transpose": terms.Transpose,
    "trace": terms.Trace,
    "det": terms.Determinant,
    "norm": terms.Norm,
    "rectifier": shorthands.Rectifier,
    "normal tail": shorthands.NormalTail,
}
_OF_MATRICES: dict[str, Callable[..., Expr]] = {
    "kronecker": terms.Kronecker,
    "hadamard": terms.Hadamard,
    "dot": terms.Dot,
    "inner": lambda a, b: terms.times(built(terms.Adjoint, a), b),
    "cross": terms.Cross,
    "skew": terms.Skew,
    "vec": terms.Vec,
    "diag": terms.Diag,
    "softmax": terms.Softmax,
    "gradient": terms.Gradient,
    "hessian": terms.Hessian,
    "divergence": terms.Divergence,
    "curl": terms.Curl,
    "laplacian": terms.Laplacian,
    "p-norm": terms.Norm,
}
# The kinds of node that mean nothing until the sorts of their names are known.
TYPED = frozenset({*_OF_MATRICES, "matrix", "element", "extremum", "re", "im", "arg", "sinc"})


def relation_of(left: Expr, sign: str, right: Expr) -> Basic:
    """Two formulas and the sign between them, as a relation."""
    if sign in _TURNED:
        return terms.Link.of(right, _TURNED[sign], left)
    return built(_RELATIONS[sign], left, right) if sign in _RELATIONS else terms.Link.of(left, sign, right)


@lru_cache(maxsize=2**15)
def converted(node: Node) -> Any:
    """The formula just as it was written. What its names stand for is left to a context."""
    return _KINDS[node.kind](node, *map(converted, node.args))


def _function(node: Node, *arguments: Expr) -> Expr:
    if node.text in _CONSTANTS:
        return _CONSTANTS[node.text]
    if node.text in _OF_MATRICES:
        return _OF_MATRICES[node.text](*arguments)
    if node.text == "conjugate" and isinstance(arguments[0], terms.Transpose):
        return built(terms.Adjoint, *arguments[0].args)
    if node.text == "sqrt":
        return terms.raised(arguments[0], S.Half)
    if node.text == "incomplete beta":
        return built(sympy.betainc, *arguments[1:], S.Zero, arguments[0])
    return built(_CLASSES.get(node.text) or getattr(sympy, node.text), *arguments)


def _negative(node: Node, term: Expr) -> Expr:
    return -term if term.is_Integer else terms.times(S.NegativeOne, *sympy.Mul.make_args(term))


def _ranged(kind: type, node: Node, body: Expr, *span: Expr) -> Expr:
    return built(kind, body, built(Tuple, *span))


def _cases(node: Node, *parts: Basic) -> Expr:
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return built(sympy.Piecewise, *(built(ExprCondPair, *pair) for pair in pairs))


def _relation(node: Node, *sides: Expr) -> Basic:
    known = node.text in _RELATIONS or node.text in ("≻", "⪰")
    return relation_of(sides[0], node.text, sides[1]) if known else real("…")


def _matrix(node: Node, *cells: Expr) -> Expr:
    width = 1 if node.text == "tuple" else int(node.text)
    return built(terms.Block, *(built(Tuple, *cells[i : i + width]) for i in range(0, len(cells), width)))


def _covariance(node: Node, first: Expr, second: Expr) -> Expr:
    return built(terms.Variance, first) if first == second else built(terms.Covariance, first, second)


_KINDS: dict[str, Callable[..., Any]] = {
    "num": lambda node: Integer(node.text) if node.text.isdecimal() else Decimal(node.text),
    "unit": lambda node: terms.Unit(node.text, real=True),
    "dots": lambda node: real("…"),
    "sym": lambda node, *parts: built(Entry, *parts) if parts else real(node.text),
    "add": lambda node, *parts: terms.plus(*parts),
    "mul": lambda node, *parts: terms.times(*parts),
    "neg": _negative,
    "div": lambda node, top, bottom: terms.over(top, bottom),
    "pow": lambda node, base, exponent: terms.raised(base, exponent),
    "fn": _function,
    "apply": lambda node, head, *arguments: Call.of(head, *arguments, separators=node.text),
    "sum": partial(_ranged, sympy.Sum),
    "prod": partial(_ranged, sympy.Product),
    "int": partial(_ranged, sympy.Integral),
    "antideriv": partial(_ranged, sympy.Integral),
    "bracket": lambda node, *parts: built(terms.Between, *parts),
    "lim": lambda node, *parts: built(sympy.Limit, *parts, Str(node.text or "+-")),
    "at": lambda node, body, *pairs: At.of(body, dict(zip(pairs[::2], pairs[1::2], strict=True))),
    "deriv": lambda node, body, variable: terms.slope(body, variable),
    "mean": lambda node, body: built(terms.Mean, body),
    "cov": _covariance,
    "matrix": _matrix,
    "element": lambda node, *parts: built(terms.Element, *parts),
    "extremum": lambda node, *parts: built(terms.Extremum, *parts, Str(node.text)),
    "cases": _cases,
    "rel": _relation,
    "all": lambda node, *parts: built(sympy.And, *parts) if len(parts) > 1 else parts[0] if parts else S.true,
}

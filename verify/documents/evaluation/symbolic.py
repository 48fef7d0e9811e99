"""A tree as an unevaluated SymPy expression, to be shown or proved."""

import sympy
from sympy import Basic

from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.latex.tree import ONE, Node
from workings.verify.documents.evaluation.functions import FUNCTIONS

_RELATIONS = {"=": sympy.Eq, "≈": sympy.Eq, "<": sympy.Lt, ">": sympy.Gt, "≤": sympy.Le, "≥": sympy.Ge}
_BINDERS = {"sum": sympy.Sum, "prod": sympy.Product, "int": sympy.Integral, "antideriv": sympy.Integral}


def statement(sides: tuple[Node, Node], relation: str) -> Basic | None:
    """A step as a relation, if SymPy has one for it."""
    try:
        return _RELATIONS[relation](*map(symbolic, sides), evaluate=False)
    except (TypeError, ValueError):
        return None


def symbolic(node: Node) -> Basic:
    """The expression as it was written. What SymPy refuses to build becomes a function of its parts."""
    try:
        return _built(node)
    except (TypeError, ValueError, KeyError, NotImplementedError):
        return sympy.Function(node.text or node.kind)(*map(symbolic, node.args))


def _built(node: Node) -> Basic:
    kind = node.kind
    if kind == "num":
        return sympy.Integer(node.text) if node.text.isdecimal() else Decimal(node.text)
    if kind in ("sym", "unit", "dots"):
        return sympy.Symbol(node.text or "…", real=True)
    if kind == "apply":
        return sympy.Function(node.args[0].text)(*map(symbolic, node.args[1:]))
    args = [symbolic(arg) for arg in node.args]
    match kind:
        case "add":
            return sympy.Add(*args, evaluate=False)
        case "mul":
            return sympy.Mul(*args, evaluate=False)
        case "neg":
            return (
                -args[0]
                if args[0].is_Integer
                else sympy.Mul(-1, *sympy.Mul.make_args(args[0]), evaluate=False)
            )
        case "div":
            below = sympy.Pow(args[1], -1, evaluate=False)
            return below if node.args[0] == ONE else sympy.Mul(args[0], below, evaluate=False)
        case "pow":
            return sympy.Pow(*args, evaluate=False)
        case "fn":
            return _function(node.text, args)
        case "sum" | "prod" | "int" | "antideriv":
            return _BINDERS[kind](args[0], tuple(args[1:]))
        case "deriv":
            return sympy.Derivative(*args)
        case "lim":
            return sympy.Limit(*args, node.text or "+-")
        case "at":
            return _at(args[0], dict(zip(args[1::2], args[2::2], strict=True)))
        case "bracket":
            top, bottom = (_at(args[0], {args[1]: end}) for end in (args[3], args[2]))
            return sympy.Add(top, sympy.Mul(-1, bottom, evaluate=False), evaluate=False)
        case "cases":
            return sympy.Piecewise(*zip(args[::2], args[1::2], strict=True), evaluate=False)
        case "all":
            return sympy.And(*args)
        case "rel":
            return _RELATIONS[node.text](*args, evaluate=False)
        case "cov" if node.args[0] == node.args[1]:
            return sympy.Function("Var")(args[0])
    return sympy.Function({"mean": "E", "cov": "Cov"}.get(kind, kind))(*args)


def _function(name: str, args: list[Basic]) -> Basic:
    build = FUNCTIONS[name].symbolic
    lazy = isinstance(build, type) or name in ("sqrt", "root")
    return build(*args, evaluate=False) if lazy else build(*args) if not args else sympy.Function(name)(*args)


def _at(body: Basic, values: dict[Basic, Basic]) -> Basic:
    return sympy.Subs(body, tuple(values), tuple(values.values()))

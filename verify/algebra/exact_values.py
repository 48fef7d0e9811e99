"""The value of a written formula at a point, in SymPy's exact numbers."""

from typing import Any

from sympy import Add, Basic, Expr, Mul, Product, S, Sum, Symbol

from workings.derivations.formulas.balls import Undefined
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.walk import outermost


def at_point(node: Any, point: dict[Symbol, Expr], lenient: bool = False) -> Basic:
    """The exact value, built from the inside out so that no undefined part can cancel."""
    if node is S.NaN:
        raise Undefined
    if not node.args:
        return point.get(node, exact(node))
    if isinstance(node, Sum | Product):
        body, (index, *ends) = outermost(node)
        lower, upper = (at_point(end, point, lenient) for end in ends)
        terms = [at_point(body, {**point, index: S(k)}, lenient) for k in range(lower, upper + 1)]
        return Add(*terms) if isinstance(node, Sum) else Mul(*terms)
    if node.is_Piecewise:
        for branch, case in node.args:
            if at_point(case, point, lenient) is S.true:
                return at_point(branch, point, lenient)
        raise Undefined
    try:
        value = node.func(*(at_point(part, point, lenient) for part in node.args))
    except (ZeroDivisionError, TypeError, ValueError):
        raise Undefined from None
    if isinstance(value, Expr) and not (lenient and value.is_finite):
        endless = value.is_infinite and not node.has(S.Infinity, S.NegativeInfinity)
        if (
            value is S.NaN
            or endless
            or (not (node.is_Add or node.is_Mul) and value.is_extended_real is False)
        ):
            raise Undefined
    return value

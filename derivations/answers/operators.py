"""The value of one integral, sum, product, limit or derivative, and the steps to it."""

from contextlib import suppress
from typing import Any

import sympy
from sympy import Basic, Derivative, Expr, Integral, Limit, Piecewise, Product, Sum, exp, log

from workings.derivations.answers.shaping import in_cases, somewhere
from workings.derivations.calculus.antiderivatives import AntiderivativeSearch
from workings.derivations.calculus.leading_terms import limit
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.sums import closed_sum
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.terms import Between
from workings.derivations.formulas.walk import outermost
from workings.derivations.laws.expectations import integral
from workings.derivations.steps import Step

OPERATORS = (Integral, Sum, Product, Limit, Derivative)

_REASONS = {
    Integral: "Integrating gives",
    Sum: "Summing gives",
    Product: "Multiplying out gives",
    Limit: "The leading terms give",
    Derivative: "Differentiating gives",
}


def by_our_rules(node: Any, known: Assumptions) -> Expr:
    """The value in each case of the parameters. The operator itself stands where none was found."""
    if isinstance(node, Derivative):
        return node.expr.diff(*node.variable_count)
    if isinstance(node, Integral) and len(node.limits[0]) == 3:
        return integral(node.function, node.limits[0], known).formula
    return in_cases(
        {Integral: _antiderivative, Limit: _limit, Sum: _sum, Product: _product}[type(node)], node, known
    )


def by_sympy(node: Any, known: Assumptions) -> Expr:
    """SymPy's value, in the case of its conditions that an ordinary point falls in."""
    try:
        value = node.doit()
    except Exception:  # it fails in many ways, and each only means that it has no answer
        raise Unsolved("no closed form was found") from None
    if value.has(sympy.AccumBounds):
        raise Unsolved("the function oscillates")

    def decided(*cases: Any) -> Expr:
        """It states conditions in complex terms, and the check shows whether the one case is enough."""
        closed = [formula for formula, _ in cases if not formula.has(*OPERATORS)]
        return closed[0] if len(closed) == 1 else Piecewise(*cases)

    return value.replace(Piecewise, decided).replace(sympy.exp_polar, exp)


def _antiderivative(node: Any, place: Place) -> Expr:
    found = AntiderivativeSearch().of(node.function, node.variables[0], place)
    return node if found is None else found


def _limit(node: Any, place: Place) -> Expr:
    body, x, end, side = node.args
    way = -sympy.sign(end) if end.is_infinite else -1 if str(side) == "-" else 1
    return limit(body, x, end, int(way), place)


def _sum(node: Any, place: Place) -> Expr:
    body, (k, lower, upper) = outermost(node)
    found = closed_sum(body, k, lower, upper, place)
    return node if found is None else found


def _product(node: Any, place: Place) -> Expr:
    """The exponential of the sum of the logarithms."""
    body, span = outermost(node)
    return exp(_sum(Sum(sympy.expand_log(log(body), force=True), span), place))


def steps_to(node: Any, value: Expr, conditions: tuple[Basic, ...], known: Assumptions) -> list[Step]:
    """The steps from an operator to its value, by way of an antiderivative if that gives the same."""
    if isinstance(node, Integral) and len(node.limits[0]) == 3 and not value.has(Piecewise, sympy.I):
        with suppress(Unsolved):
            if (bracket := _bracket(node, value, known.also(*conditions))) is not None:
                return [
                    Step("An antiderivative gives", node, bracket, conditions),
                    Step("", bracket, value, conditions),
                ]
    return [Step(_reason(node, value), node, value, conditions)]


def _bracket(node: Any, value: Expr, known: Assumptions) -> Expr | None:
    body, (x, lower, upper) = outermost(node)
    if body.has(sympy.Abs, sympy.Max, sympy.Min, Piecewise, sympy.floor, sympy.I):
        return None
    place = somewhere(node.free_symbols, known).between(x, lower, upper)
    if (primitive := AntiderivativeSearch().of(body, x, place)) is None:
        return None
    across = limit(primitive, x, upper, -1, place) - limit(primitive, x, lower, 1, place)
    if place.peek(across - value) != 0 or place.peek(primitive.diff(x) - body) != 0:
        return None
    return Between(tidy(primitive, place), x, lower, upper)


def _reason(node: Any, value: Expr) -> str:
    """The name of the standard result, where the value shows which it was."""
    if isinstance(node, Integral) and value.has(sympy.gamma) and not node.has(sympy.gamma):
        return f"This is a {'gamma' if node.has(exp) else 'beta'} integral"
    if (
        isinstance(node, Sum)
        and node.function.has(sympy.binomial)
        and not value.has(sympy.binomial, sympy.gamma, sympy.factorial)
    ):
        return "The binomial theorem gives"
    if isinstance(node, Sum) and node.function.has(sympy.factorial) and value.has(exp):
        return "The exponential series gives"
    return _REASONS.get(type(node), "")

"""The value of one integral, sum, product, limit or derivative, and the steps to it."""

from contextlib import suppress
from typing import Any

import sympy
from sympy import (
    Add,
    Basic,
    Derivative,
    Dummy,
    Expr,
    Integral,
    Limit,
    Mul,
    Piecewise,
    Product,
    S,
    Sum,
    cos,
    exp,
    gamma,
    sin,
)
from sympy.simplify.fu import TR8

from workings.derivations.answers.shaping import in_cases, one_case, somewhere
from workings.derivations.answers.standard_integrals import standard, wallis
from workings.derivations.calculus.antiderivatives import AntiderivativeSearch
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.leading_terms import limit
from workings.derivations.calculus.manipulations import is_finite, line
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.sums import closed_sum
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.relations import SIGNS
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
        if (value := wallis(node)) is not None:
            return value
        with suppress(Unsolved):
            if not one_case(value := integral(node.function, node.limits[0], known).formula)[0].has(Integral):
                return value
        return in_cases(standard, node, known)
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
        left = Piecewise(*((formula, _settled(test, known)) for formula, test in cases))
        closed = (
            [pair.expr for pair in left.args if not pair.expr.has(*OPERATORS)] if left.is_Piecewise else []
        )
        return closed[0] if len(closed) == 1 else left

    value = value.replace(Piecewise, decided).replace(sympy.exp_polar, exp)
    return sympy.combsimp(value.rewrite(sympy.gamma)) if value.has(sympy.rf, sympy.ff) else value


def _settled(test: Any, known: Assumptions) -> Basic:
    """True or false, if the assumptions show which."""
    sign = (
        known.sign(test.lhs - test.rhs) if test.is_Relational and not test.has(sympy.I, sympy.arg) else None
    )
    return test if sign is None else S(sign in SIGNS[test.rel_op])


def _antiderivative(node: Any, place: Place) -> Expr:
    found = AntiderivativeSearch().of(node.function, node.variables[0], place)
    return node if found is None else found


def _limit(node: Any, place: Place) -> Expr:
    body, x, end, side = node.args
    way = -sympy.sign(end) if end.is_infinite else -1 if str(side) == "-" else 1
    return limit(body, x, end, int(way), place)


def _sum(node: Any, place: Place) -> Expr:
    body, (k, lower, upper) = outermost(node)
    if body.has(abs(k)) and place.sign(lower) < 0 < place.sign(upper):
        halves = ((body.xreplace({abs(k): k}), 0, upper), (body.xreplace({abs(k): k, k: -k}), 1, -lower))
        return Add(*(_sum(Sum(half, (k, start, end)), place) for half, start, end in halves))
    found = closed_sum(body, k, lower, upper, place)
    return _of_waves(node, place) if found is None else found


def _of_waves(node: Any, place: Place) -> Expr:
    """A sum with a cosine or a sine in it is the real or the imaginary part of a power series."""
    body, (k, lower, upper) = outermost(node)
    rest, waves = body.as_independent(*(w for w in body.atoms(cos, sin) if w.has(k)), as_Add=False)
    if not body.has(cos, sin) or waves == 1:
        return node
    if (spread := sympy.expand_mul(TR8(waves))).is_Add or not isinstance(spread.as_coeff_Mul()[1], cos | sin):
        parts = Add.make_args(spread)
        return (
            Add(*(_sum(Sum(rest * part, (k, lower, upper)), place) for part in parts))
            if len(parts) > 1
            else node
        )
    times, wave = spread.as_coeff_Mul()
    z = Dummy(positive=True)
    series = closed_sum(times * rest * z**k, k, lower, upper, place.naming(z, S(999) / 1000))
    if series is None or not (angle := line(wave.args[0], k)) or not is_finite(series):
        return node
    turned = (series * exp(sympy.I * angle[1])).xreplace({z: exp(sympy.I * angle[0])})
    top, bottom = sympy.together(turned).as_numer_denom()
    parts = (sympy.expand(part * bottom.xreplace({sympy.I: -sympy.I})) for part in (top, bottom))
    top, bottom = (sympy.powsimp(part).as_real_imag() for part in parts)
    return top[isinstance(wave, sin)] / bottom[0]


def _product(node: Any, place: Place) -> Expr:
    """Powers by the sum of their exponents, and linear factors by the gamma function."""
    body, span = outermost(node)
    k, lower, upper = span
    value = S.One
    for factor in Mul.make_args(factored(body)):
        base, power = factor.as_base_exp()
        if not base.has(k):
            value *= base ** _sum(Sum(power, span), place)
        elif not power.has(k) and (linear := line(base, k)) and upper.is_finite:
            first, count = (linear[0] * lower + linear[1]) / linear[0], upper - lower + 1
            if place.sign(first) > 0:
                value *= (linear[0] ** count * gamma(first + count) / gamma(first)) ** power
            else:  # it falls in size, as n - k does
                value *= ((-linear[0]) ** count * gamma(1 - first) / gamma(1 - first - count)) ** power
        else:
            return node
    return sympy.combsimp(sympy.powsimp(value))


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

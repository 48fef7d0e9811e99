"""One-sided limits, from leading terms. Each sign that they rest on is asked of the place."""

from typing import NamedTuple

import sympy
from sympy import Add, Dummy, Expr, Function, S, Symbol, besseli, besselk, exp, gamma, log, oo, pi, sqrt

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import is_infinite, multiplied_out
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.real_forms import real_form
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.formulas.precise import value

_t = Dummy("t", positive=True)
_WOBBLE = Dummy("wobble", real=True)  # any bounded function: it may vanish, and two of them never cancel
_MAX_STEPS = 1500


class Growth(NamedTuple):
    """coefficient * exp(rate) * t**power * (-log(t))**logs, as t falls to 0. A rate is 0 or unbounded.

    With the coefficient `_WOBBLE`, the rest only bounds the size.
    """

    coefficient: Expr
    rate: Expr = S.Zero
    power: Expr = S.Zero
    logs: Expr = S.Zero

    @property
    def shape(self) -> Expr:
        """The leading term without its coefficient."""
        return exp(self.rate) * _t**self.power * (-log(_t)) ** self.logs


def limit(expression: Expr, x: Symbol, end: Expr, side: int, place: Place) -> Expr:
    """The limit as x comes to `end` from above (side 1) or from below (side -1). It may be infinite."""
    total, hard = S.Zero, []
    at_end = {**place.point, x: place.value(end)}
    for term in Add.make_args(expression):
        number = value(term, at_end) if end.is_finite is not False or not term.has(x) else None
        plain = (
            real_form(term.xreplace({x: end}), place) if number is not None and mp.isfinite(number) else S.NaN
        )
        if plain.has(S.NaN, S.ComplexInfinity, oo, -oo, sympy.AccumBounds):
            hard.append(term)
        else:
            total += plain
    if not hard:
        return total
    found = _Leading(place).limit(_near(Add(*hard), x, end, side))
    return found if is_infinite(found) else total + real_form(found, place)


def diverges(integrand: Expr, x: Symbol, end: Expr, side: int, place: Place) -> int:
    """The sign of the integral where it is infinite at `end`, and 0 where it converges there."""
    leading = _Leading(place)
    growth = leading.of(_near(integrand, x, end, side) * (_t**-2 if is_infinite(end) else 1))
    if growth.rate != 0:
        infinite = leading.trend(growth._replace(power=growth.power + 1)) > 0
    else:
        infinite = (place.sign(growth.power + 1) or -(place.sign(growth.logs + 1) or 1)) < 0
    return leading.sign(growth.coefficient) if infinite else 0


def _near(expression: Expr, x: Symbol, end: Expr, side: int) -> Expr:
    return expression.xreplace({x: sympy.sign(end) / _t if is_infinite(end) else end + side * _t})


def _absorbed(coefficient: Expr) -> Expr:
    return _WOBBLE if coefficient.has(_WOBBLE) else coefficient


def _steady(growth: Growth) -> Growth:
    """The growth, if it is more than a bound."""
    if growth.coefficient == _WOBBLE:
        raise Unsolved("the function oscillates")
    return growth


class _Leading:
    """Finds leading terms, and gives up after a fixed amount of work."""

    def __init__(self, place: Place) -> None:
        self.place, self.steps, self.depth = place, 0, 0

    def sign(self, coefficient: Expr) -> int:
        if coefficient.has(_WOBBLE):
            raise Unsolved("the function oscillates")
        return self.place.sign(coefficient)

    def limit(self, expression: Expr) -> Expr:
        values = [(term, self.value(self.of(term))) for term in Add.make_args(expression)]
        endless = [term for term, found in values if is_infinite(found)]
        rest = self.value(self.of(Add(*endless))) if endless else S.Zero
        finite = [found for _, found in values if not is_infinite(found)]
        if not is_infinite(rest) and _WOBBLE in (rest, *finite):
            raise Unsolved("the function oscillates")
        return rest if is_infinite(rest) else Add(rest, *finite)

    def value(self, growth: Growth) -> Expr:
        trend = self.trend(growth) if growth.coefficient != 0 else 0
        return (
            growth.coefficient if not trend else S.Zero if trend < 0 else self.sign(growth.coefficient) * oo
        )

    def trend(self, growth: Growth) -> int:
        """1 if the shape grows without bound, -1 if it falls to zero, 0 if it is constant."""
        if self.rate_leads(growth):
            return self.sign(self.of(growth.rate).coefficient)
        return -self.place.sign(growth.power) or self.place.sign(growth.logs)

    def rate_leads(self, growth: Growth) -> bool:
        """Whether the exponential outweighs the power. exp(sqrt(log(x))) is slower than any power of x."""
        if growth.rate == 0:
            return False
        rate = self.of(growth.rate)
        fast = rate.rate != 0 or self.place.sign(rate.power) or self.place.sign(rate.logs - 1) > 0
        return bool(fast or not self.place.sign(growth.power))

    def product(self, *growths: Growth) -> Growth:
        coefficient = sympy.Mul(*(growth.coefficient for growth in growths))
        rate, power, logs = (multiplied_out(Add(*column)) for column in list(zip(*growths, strict=True))[1:])
        if rate != 0 and not (end := self.limit(rate)).is_infinite:
            coefficient, rate = coefficient * exp(end), S.Zero
        elif rate != 0 and (slow := self.of(rate))[1:] == (0, 0, 1):
            rest = self.product(Growth(S.One, rate + _steady(slow).coefficient * log(_t)))
            return self.product(Growth(coefficient, S.Zero, power - slow.coefficient, logs), rest)
        return Growth(_absorbed(coefficient), rate, power, logs)

    def raised(self, growth: Growth, power: Expr) -> Growth:
        if growth.coefficient in (0, _WOBBLE) and self.place.sign(power) <= 0:
            raise Unsolved("a divisor may vanish again and again")
        return Growth(_absorbed(growth.coefficient**power), *(part * power for part in growth[1:]))

    def of(self, expression: Expr) -> Growth:
        self.steps += 1
        if self.steps > _MAX_STEPS or self.depth > 10:
            raise Unsolved("no limit was found")
        if not expression.has(_t):
            return Growth(expression)
        if expression == _t:
            return Growth(S.One, power=S.One)
        if expression.is_Add:
            return self.of_sum(expression)
        if expression.is_Mul:
            return self.product(*map(self.of, expression.args))
        if expression.is_Pow or isinstance(expression, exp):
            return self.of_power(*expression.as_base_exp())
        if isinstance(expression, log):
            return self.of_logarithm(expression.args[0])
        if isinstance(expression, sympy.binomial | sympy.factorial):
            return self.of(expression.rewrite(gamma))
        if isinstance(expression, sympy.harmonic) and len(expression.args) == 1:
            return self.of(sympy.polygamma(0, expression.args[0] + 1, evaluate=False) + sympy.EulerGamma)
        if isinstance(expression, Function) and not any(part.has(_t) for part in expression.args[:-1]):
            return self.of_function(expression)
        raise Unsolved("no limit was found")

    def of_power(self, base: Expr, power: Expr) -> Growth:
        if not power.has(_t):
            return self.raised(self.of(base), power)
        if base == 0 and self.sign(self.of(power).coefficient) > 0:
            return Growth(S.Zero)
        if not base.has(_t) and self.place.sign(base) < 0:  # it has a value only at whole powers
            return self.product(Growth(_WOBBLE, power * log(-base)))
        return self.product(Growth(S.One, power * log(base)))

    def of_logarithm(self, argument: Expr) -> Growth:
        inner = _steady(self.of(argument))
        if self.rate_leads(inner):
            return self.of(inner.rate)
        if not self.place.vanishes(inner.power):
            return Growth(-inner.power, logs=S.One)
        if inner.logs != 0:
            raise Unsolved("no limit was found")
        return (
            self.of(argument - 1)
            if self.place.vanishes(inner.coefficient - 1)
            else Growth(log(inner.coefficient))
        )

    def of_function(self, function: Expr) -> Growth:
        argument = function.args[-1]
        if isinstance(function, sympy.Abs):
            inner = self.of(argument)
            return inner._replace(coefficient=_absorbed(abs(inner.coefficient)))
        if isinstance(function, sympy.tan | sympy.cot):
            ratio = sympy.sin(argument) / sympy.cos(argument)
            return self.of(ratio if isinstance(function, sympy.tan) else 1 / ratio)
        if isinstance(function, sympy.floor | sympy.ceiling):
            raise Unsolved("a step function has no derivative to go by")
        end = self.limit(argument)
        if isinstance(function, sympy.sinh | sympy.cosh | sympy.tanh) and is_infinite(end):
            return self.of(function.rewrite(exp))
        if isinstance(function, sympy.sin | sympy.cos) and is_infinite(end):
            return Growth(_WOBBLE)
        if isinstance(function, besselk | besseli) and end in (0, oo):
            return self.of(self.bessel(function, end))
        if isinstance(function, gamma) and end == oo:  # Stirling's formula
            return self.product(
                self.of(sqrt(2 * pi / argument)), Growth(S.One, argument * (log(argument) - 1))
            )
        if isinstance(function, gamma) and end == 0:
            return self.of(1 / argument)
        if isinstance(function, sympy.polygamma) and end == oo and (order := function.args[0]).is_Integer:
            return self.of(
                log(argument) if order == 0 else -sympy.factorial(order - 1) / (-argument) ** order
            )
        found = self.at_end(function, end)
        if is_infinite(found) or self.place.vanishes(found):
            return self.by_derivative(function)
        if self.place.peek(found) is None or found.has(oo, -oo):
            raise Unsolved("no limit was found")
        return Growth(found)

    def at_end(self, function: Expr, end: Expr) -> Expr:
        """What a function tends to, as its last argument does to `end`."""
        orders = function.args[:-1]
        if isinstance(function, sympy.uppergamma) and end == 0:
            return gamma(orders[0]) if self.place.sign(orders[0]) > 0 else oo
        if isinstance(function, sympy.lowergamma) and end == oo:
            return gamma(orders[0])
        if isinstance(function, sympy.expint | sympy.uppergamma) and end == oo:
            return S.Zero
        if isinstance(function, sympy.hyper) and end == 0:
            return S.One
        if isinstance(function, sympy.betainc) and end in (0, 1):
            return end and (sympy.beta(*orders[:2]) if self.place.sign(orders[1]) > 0 else oo)
        return function.func(*orders, end if is_infinite(end) else real_form(factored(end), self.place))

    def bessel(self, function: Expr, end: Expr) -> Expr:
        order, z = function.args
        if isinstance(function, besseli):
            return (z / 2) ** order / gamma(order + 1) if end == 0 else exp(z) / sqrt(2 * pi * z)
        if end == oo:
            return exp(-z) * sqrt(pi / (2 * z))
        order *= self.place.sign(order)
        return gamma(order) / 2 * (2 / z) ** order if order != 0 else -log(z)

    def by_derivative(self, expression: Expr) -> Growth:
        """l'Hôpital's rule, for an expression that tends to zero or to infinity."""
        self.depth += 1
        slope = _steady(self.of(expression.diff(_t)))
        self.depth -= 1
        if self.rate_leads(slope._replace(power=slope.power + 1)):
            return self.product(slope, self.raised(self.of(slope.rate.diff(_t)), S.NegativeOne))
        if (power := multiplied_out(slope.power + 1)) != 0:
            return Growth(slope.coefficient / power, slope.rate, power, slope.logs)
        if slope.logs == -1:
            raise Unsolved("no limit was found")
        return Growth(-slope.coefficient / (slope.logs + 1), logs=slope.logs + 1)

    def of_sum(self, expression: Expr) -> Growth:
        constant, varying = expression.as_independent(_t, as_Add=True)
        parts = [*Add.make_args(varying), *([] if self.place.vanishes(constant) else [constant])]
        growths = [growth for part in parts if (growth := self.of(part)).coefficient != 0]
        if not growths:
            return Growth(S.Zero)
        top = growths[0]
        for growth in growths[1:]:
            ratio = self.product(growth, self.raised(top._replace(coefficient=S.One), S.NegativeOne))
            if (trend := self.trend(ratio)) >= 0:
                total = _absorbed(top.coefficient + ratio.coefficient)
                top = growth if trend else top._replace(coefficient=total)
        if top.coefficient.has(_WOBBLE) or not self.place.vanishes(top.coefficient):
            return top
        return self.of_difference(Add(*parts), top._replace(coefficient=S.One))

    def of_difference(self, expression: Expr, top: Growth) -> Growth:
        """A sum whose leading terms, of the shape `top`, cancel."""
        split = {}
        for part in expression.atoms(log) if top.logs != 0 or top.power != 0 else ():
            inner = self.of(part.args[0])
            if inner.power != 0 or inner.rate != 0:
                rest = multiplied_out(part.args[0] / inner.shape)
                split[part] = inner.rate + inner.power * log(_t) + log(rest)
        for part in expression.atoms(sympy.Ei) if top.logs != 0 else ():
            z = part.args[0]
            if self.limit(z) == 0:
                near = log(self.sign(self.of(z).coefficient) * z)
                split[part] = sympy.EulerGamma + near + z * sympy.hyper([1, 1], [2, 2], z)
        flat = multiplied_out(expression.xreplace(split))
        numerator, denominator = flat.as_numer_denom()
        self.depth += 1
        if flat != expression:
            found = self.of(flat)
        elif denominator.is_Add or any(p.as_base_exp()[0].is_Add and p.has(_t) for p in denominator.args):
            found = self.product(
                self.of(multiplied_out(numerator)), self.raised(self.of(denominator), S.NegativeOne)
            )
        else:
            found = self.product(top, self.by_derivative(multiplied_out(expression / top.shape)))
        self.depth -= 1
        return found

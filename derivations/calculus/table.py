"""Antiderivatives that one rule gives outright."""

from collections.abc import Callable
from functools import cache

import sympy
from sympy import Add, Dummy, Expr, Mul, S, Symbol, exp, log, pi, sqrt

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import coefficients, degree, line, monomials, multiplied_out
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.power_terms import PowerTerm


def exponential_rule(term: PowerTerm, place: Place) -> Expr | None:
    """A polynomial, times exp of a polynomial of degree at most two."""
    x, exponent = term.x, coefficients(term.exponent, term.x)
    one_line = term.exponent == 0 and len(term.powers) == 1 and line(next(iter(term.powers)), x)
    if term.others or exponent is None or len(exponent) > 3 or one_line:
        return None
    if len(exponent) == 1:
        return Add(
            *(c * x ** (n + 1) / (n + 1) for n, c in enumerate(coefficients(term.polynomial, x) or ()))
        )
    if len(exponent) == 2:
        total, derivative, rate = S.Zero, term.polynomial, exponent[1]
        for n in range((degree(term.polynomial, x) or 0) + 1):
            total, derivative = total + (-1) ** n * derivative / rate ** (n + 1), derivative.diff(x)
        return total * exp(term.exponent)
    a, centre = -exponent[2], factored(-exponent[1] / (2 * exponent[2]))
    side = place.sign(a)
    bell, t = exp(term.exponent), x - centre
    error = (sympy.erf if side > 0 else sympy.erfi)(sqrt(side * a) * t)
    moments = [exp(a * centre**2) * sqrt(pi) / (2 * sqrt(side * a)) * error, -bell / (2 * a)]
    centred = coefficients(term.polynomial.xreplace({x: x + centre}), x) or ()
    for n in range(2, len(centred)):
        moments.append(
            Add(
                -(t ** (n - 1)) * bell / (2 * a),
                *((n - 1) / (2 * a) * m for m in Add.make_args(moments[n - 2])),
            )
        )
    return Add(*(c * m for c, moment in zip(centred, moments, strict=False) for m in Add.make_args(moment)))


def line_rule(term: PowerTerm, place: Place) -> Expr | None:
    """A polynomial, times t**p * exp(c * t**q), where t is of degree one in x."""
    x = term.x
    inside = [power.base for power in term.exponent.atoms(sympy.Pow) if line(power.base, x)]
    lines = list(term.others) or sorted(inside, key=str)[:1] or list(term.powers)
    if len(lines) != 1 or not (linear := line(lines[0], x)):
        return None
    base, (slope, intercept) = lines[0], linear
    if term.exponent == 0 and not term.others:
        return base ** (term.powers[base] + 1) / ((term.powers[base] + 1) * slope)
    t, side = Dummy("t", positive=True), place.sign(base)
    shift = {base: side * t, x: (side * t - intercept) / slope}
    exponent = monomials(term.exponent.xreplace(shift), t)
    polynomial = coefficients(term.polynomial.xreplace({x: shift[x]}), t)
    if exponent is None or polynomial is None:
        return None
    offset = exponent.pop(S.Zero, S.Zero)
    if len(exponent) > 1:
        return None
    power = term.others.get(base, S.Zero)
    scale = exp(offset) * side / slope * (side**power if power.is_Integer else 1)
    parts = []
    for n, c in enumerate(polynomial):
        order = multiplied_out(power + n + 1)
        if exponent:
            ((q, rate),) = exponent.items()
            found = _gamma_integral(factored(order / q), rate, t, q, place) / q if c != 0 else S.Zero
        else:
            found = t**order / order if order != 0 else log(t)
        parts += [c * scale * part for part in Add.make_args(multiplied_out(found))]
    return Add(*parts).xreplace({t: side * base})


def _gamma_integral(order: Expr, rate: Expr, t: Symbol, q: Expr, place: Place) -> Expr:
    """The integral of z**(order - 1) * exp(rate * z), at z = t**q."""
    z, growth = t**q, exp(rate * t**q)
    if order == 0:
        return sympy.Ei(rate * z)
    if order == 1:
        return growth / rate
    if order == S.Half:
        side = place.sign(rate)
        return (
            sqrt(pi)
            / sqrt(side * rate)
            * (sympy.erfi if side > 0 else sympy.erf)(sqrt(side * rate) * sqrt(z))
        )
    if (2 * order).is_Integer and 1 < order < 60:
        return (
            z ** (order - 1) * growth - (order - 1) * _gamma_integral(order - 1, rate, t, q, place)
        ) / rate
    if (2 * order).is_Integer and -60 < order < 0:
        return (z**order * growth - rate * _gamma_integral(order + 1, rate, t, q, place)) / order
    if place.sign(rate) < 0:
        return -sympy.uppergamma(order, -rate * z) / (-rate) ** order
    return z**order / order * sympy.hyper([order], [order + 1], rate * z)


def quadratic_rule(term: PowerTerm, place: Place) -> Expr | None:
    """A polynomial times a power of a quadratic, which may come as the roots of its two factors."""
    x, others, polynomial = term.x, term.others, term.polynomial
    halves = all(line(b, x) and p.is_Rational and p.q == 2 for b, p in others.items())
    if term.exponent == 0 and len(others) == 2 and halves:
        power = min(others.values())
        polynomial *= Mul(*(b ** (p - power) for b, p in others.items()))
        others = {Mul(*others): power}
    if term.exponent != 0 or len(others) != 1:
        return None
    ((quadratic, power),) = others.items()
    known = coefficients(quadratic, x)
    if known is None or len(known) != 3:
        return None
    a, centre = known[2], factored(-known[1] / (2 * known[2]))
    d, t = factored(known[0] - a * centre**2), x - centre
    plain = _power_of_quadratic(a, d, t, quadratic, place)
    parts = []
    for n, c in enumerate(coefficients(polynomial.xreplace({x: x + centre}), x) or ()):
        for j in range(n // 2 + 1) if c != 0 else ():  # t**2 is (quadratic - d)/a
            times, raised = c * sympy.binomial(n // 2, j) * (-d) ** (n // 2 - j) / a ** (n // 2), power + j
            if n % 2 == 0:
                found = plain(raised)
            else:
                found = (
                    quadratic ** (raised + 1) / (raised + 1) if raised != -1 else log(abs(quadratic))
                ) / (2 * a)
            if found is None:
                return None
            parts += [times * part for part in Add.make_args(found)]
    return Add(*parts)


def _power_of_quadratic(
    a: Expr, d: Expr, t: Expr, quadratic: Expr, place: Place
) -> Callable[[Expr], Expr | None]:
    @cache
    def integral(power: Expr) -> Expr | None:
        """The integral of (a*t**2 + d)**power."""
        if power == 0:
            return t
        if power == -1:
            if place.sign(a) == place.sign(d):
                return sympy.atan(t * sqrt(a / d)) / (d * sqrt(a / d))
            root = sqrt(-d / a)
            return (log(place.sign(t - root) * (t - root)) - log(place.sign(t + root) * (t + root))) / (
                2 * a * root
            )
        if power == -S.Half:
            if place.sign(a) < 0:
                return sympy.asin(t * sqrt(-a / d)) / sqrt(-a)
            if place.sign(d) > 0:
                return sympy.asinh(t * sqrt(a / d)) / sqrt(a)
            side = place.sign(t)
            return side * log(side * sqrt(a) * t + sqrt(quadratic)) / sqrt(a)
        if not (2 * power).is_Integer or abs(power) > 60:
            return None
        if power > 0:
            inner, first, times = integral(power - 1), t * quadratic**power, 2 * power * d
            divisor = 2 * power + 1
        else:
            inner, first, times = integral(power + 1), -t * quadratic ** (power + 1), 2 * power + 3
            divisor = 2 * (power + 1) * d
        if inner is None:
            return None
        return Add(first / divisor, *(times * part / divisor for part in Add.make_args(inner)))

    return integral


def beta_rule(term: PowerTerm, place: Place) -> Expr | None:
    """Powers of two lines."""
    x = term.x
    if term.exponent != 0 or len(term.powers) != 2 or not all(line(base, x) for base in term.powers):
        return None
    (first, p), (second, q) = sorted(term.powers.items(), key=lambda pair: place.value(pair[0]))
    if place.sign(first) < 0 or place.sign(second) < 0:
        return None
    slope = first.diff(x)
    if slope != second.diff(x):
        gap = first + second
        share, orders = first / gap, [p + 1, q + 1]
    else:
        gap = second - first
        share, orders = first / second, [p + 1, -p - q - 1]
        place.watch(gap)
    if place.sign(orders[0]) <= 0:
        share, orders, slope = factored(1 - share), orders[::-1], -slope
        if place.sign(orders[0]) <= 0:
            return None
    return slope * gap ** (p + q + 1) * sympy.betainc(*orders, 0, share)

"""Real antiderivatives, from a small table of rules."""

from collections.abc import Callable, Iterable
from functools import cache, partial

import sympy
from sympy import Add, Dummy, Expr, Mul, Poly, Rational, S, Symbol, cos, exp, log, pi, sin, sqrt

from workings.derivations.calculus.algebra import coefficients, degree, line, monomials, multiplied_out, size
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.substitutions import Change, by_substitution
from workings.derivations.calculus.terms import Term, terms
from workings.derivations.calculus.values import mp, value
from workings.derivations.calculus.values import order as compare

_MAX_DEPTH = 7
_MAX_CHANGES = 3
_MAX_SIZE = 160
_MAX_WORK = 3000

# Differentiating makes these simpler, so they are integrated by parts.
_BY_PARTS = "log atan asin acos asinh acosh atanh erf erfc erfi Ei expint lowergamma uppergamma".split()


class Search:
    """One search for antiderivatives. It gives up after a fixed amount of work."""

    def __init__(self) -> None:
        self._work = self._changes = 0
        self._open: list[Expr] = []

    def of(self, integrand: Expr, x: Symbol, place: Place) -> Expr | None:
        """An antiderivative near the place, or None."""
        parts = []
        for term in terms(integrand, x, place):
            if (found := self.of_term(term, place)) is None:
                return None
            parts.append(found)
        return Add(*parts)

    def of_term(self, term: Term, place: Place) -> Expr | None:
        """An antiderivative of one term, or None."""
        found = _first((_exponential, _one_line, _quadratic), term, place)
        if found is None:
            varying = term.varying
            self._work += (length := size(varying)) + 20
            if (
                self._work > _MAX_WORK
                or length > _MAX_SIZE
                or len(self._open) > _MAX_DEPTH
                or varying in self._open
            ):
                return None
            self._open.append(varying)
            rules = (
                self._fractions,
                self._waves,
                self._chain,
                self._parts,
                self._substituted,
                _incomplete_beta,
            )
            found = _first(rules, term, place)
            self._open.pop()
        return None if found is None else Add(*(term.constant * part for part in Add.make_args(found)))

    def _fractions(self, term: Term, place: Place) -> Expr | None:
        poles = {b: -p for b, p in term.others.items() if p.is_Integer and degree(b, term.x)}
        if not poles or (len(poles) == 1 and term.polynomial == 1):
            return None
        rest = Mul(*(b**p for b, p in term.others.items() if b not in poles), exp(term.exponent))
        fractions = _partial_fractions(term.polynomial, poles, term.x)
        return (
            self.of(Add(*(rest * part for part in fractions)), term.x, place) if len(fractions) > 1 else None
        )

    def _waves(self, term: Term, place: Place) -> Expr | None:
        """A polynomial, times an exponential, times sines and cosines."""
        from sympy.simplify.fu import TR8

        x, waves = term.x, term.others
        plain = all(
            isinstance(b, sin | cos) and line(b.args[0], x) and p.is_Integer and p > 0
            for b, p in waves.items()
        )
        if not (waves and plain and degree(term.exponent, x) in (0, 1)):
            return None
        product = Mul(*(base**power for base, power in waves.items()))
        if not isinstance(product, sin | cos):
            return self.of(term.polynomial * exp(term.exponent) * multiplied_out(TR8(product)), x, place)
        rate, frequency = term.exponent.diff(x), product.args[0].diff(x)
        inner = exp(term.exponent) * (rate * product - product.diff(x)) / (rate**2 + frequency**2)
        rest = self.of(term.polynomial.diff(x) * inner, x, place)
        return None if rest is None else term.polynomial * inner - rest

    def _chain(self, term: Term, place: Place) -> Expr | None:
        """g(u) times the derivative of u, where u is a base or the exponent."""
        for inner in (*term.others, term.exponent):
            if degree(inner, term.x) in (0, 1):
                continue
            if not _is_multiple(term, inner, place):
                continue
            u = Dummy("u", real=True)
            powers = (u**p if b == inner else b**p for b, p in term.powers.items())
            slope = terms(inner.diff(term.x), term.x, place)
            divisor = (
                slope[0].constant * slope[0].varying if len(slope) == 1 else factored(inner.diff(term.x))
            )
            quotient = Mul(*powers, exp(u if inner == term.exponent else term.exponent)) / divisor
            named = place.naming(u, inner)
            rest = terms(quotient, term.x, named)
            if (
                len(rest) == 1
                and rest[0].varying == 1
                and (found := self.of(rest[0].constant, u, named)) is not None
            ):
                return found.xreplace({u: inner})
        return None

    def _parts(self, term: Term, place: Place) -> Expr | None:
        for base, power in term.others.items():
            if type(base).__name__ in _BY_PARTS and power.is_Integer and power > 0:
                inner = self.of(term.varying / base**power, term.x, place)
                if inner is None or inner.has(base):
                    continue
                rest = self.of(multiplied_out(inner * (base**power).diff(term.x)), term.x, place)
                if rest is not None:
                    return multiplied_out(inner * base**power) - rest
        return None

    def _substituted(self, term: Term, place: Place) -> Expr | None:
        def through(change: Change) -> Expr | None:
            found = self.of(change.integrand, change.u, change.place)
            return None if found is None else found.xreplace({change.u: change.meaning})

        self._changes += 1
        found = by_substitution(term, place, through) if self._changes <= _MAX_CHANGES else None
        self._changes -= 1
        return found


def _is_multiple(term: Term, inner: Expr, place: Place) -> bool:
    """A quick look at whether the factors that are not in `inner` follow its derivative."""
    others = Mul(
        *(b**p for b, p in term.powers.items() if b != inner),
        1 if inner == term.exponent else exp(term.exponent),
    )
    ratio, x = others / inner.diff(term.x), term.x
    here, there = (
        value(ratio, {**place.point, x: place.point[x] * scale}) for scale in (1, 1 + mp.mpf(10) ** -9)
    )
    return here is not None and there is not None and compare(here, there) == 0


def _first(rules: Iterable[Callable[[Term, Place], Expr | None]], term: Term, place: Place) -> Expr | None:
    return next((found for rule in rules if (found := place.attempt(partial(rule, term))) is not None), None)


def _exponential(term: Term, place: Place) -> Expr | None:
    """A polynomial, times exp of a polynomial of degree at most two."""
    x, exponent = term.x, coefficients(term.exponent, term.x)
    if term.others or exponent is None or len(exponent) > 3 or (len(exponent) == 1 and len(term.powers) == 1):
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


def _one_line(term: Term, place: Place) -> Expr | None:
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


def _quadratic(term: Term, place: Place) -> Expr | None:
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


def _incomplete_beta(term: Term, place: Place) -> Expr | None:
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


def _partial_fractions(top: Expr, poles: dict[Expr, Expr], x: Symbol) -> list[Expr]:
    """The polynomial part and the fractions of top / (product of base**power)."""
    masks: dict[Expr, Expr] = {}

    def masked(polynomial: Expr) -> Expr:
        known = [
            c if c.is_Rational else masks.setdefault(c, Dummy()) for c in coefficients(polynomial, x) or ()
        ]
        return Add(*(c * x**n for n, c in enumerate(known)))

    forms = [masked(polynomial) for polynomial in (top, *poles)]
    field = sympy.QQ.frac_field(*masks.values()) if masks else sympy.QQ
    numerator, *bases = (Poly(form, x, domain=field) for form in forms)
    raised = [base ** int(power) for base, power in zip(bases, poles.values(), strict=True)]
    bottom = sympy.prod(raised)
    unmask = {mask: coefficient for coefficient, mask in masks.items()}
    found = [numerator.quo(bottom).as_expr().xreplace(unmask)]
    for (pole, power), base, modulus in zip(poles.items(), bases, raised, strict=True):
        rest = (numerator * bottom.quo(modulus).invert(modulus)).rem(modulus)
        for n in range(power, 0, -1):
            rest, digit = rest.div(base)
            found.append(digit.as_expr().xreplace(unmask) / pole ** Rational(n))
    return [part for part in found if part != 0]

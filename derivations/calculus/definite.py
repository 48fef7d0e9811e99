"""Definite integrals that have a closed form although their antiderivatives may not."""

from collections.abc import Callable

import sympy
from sympy import Dummy, Expr, Mul, S, besseli, besselk, cos, erf, exp, gamma, log, oo, pi, sin, sqrt

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import (
    coefficients,
    is_infinite,
    line,
    monomials,
    multiplied_out,
)
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.power_terms import PowerTerm, terms

Integrator = Callable[[Expr, sympy.Symbol, Expr, Expr, Place], Expr | None]


def tabled(
    term: PowerTerm, lower: Expr, upper: Expr, place: Place, integrate: Integrator | None = None
) -> Expr | None:
    """The integral of a term, or None. Special functions need a way to `integrate` what they leave."""
    found, special = None, integrate is not None
    if integrate:
        found = _full_turn(term, lower, upper, place) or _bell_and_erf(term, lower, upper, place, integrate)
    if found is None and not (is_infinite(lower) and is_infinite(upper)):
        found = _from_zero(term, lower, upper, place, special)
        if found is None and not is_infinite(lower) and not is_infinite(upper) and upper == 0:
            found = _from_zero(term, upper, lower, place, special, side=-1)
    if found is not None and is_infinite(found):
        return found * place.sign(term.constant)
    return None if found is None else term.constant * found


def _from_zero(
    term: PowerTerm, start: Expr, end: Expr, place: Place, special: bool, side: int = 1
) -> Expr | None:
    """Move one finite end to t = 0, and take the integrand apart there."""
    if is_infinite(start):
        start, end, side = end, start, -1
    t = Dummy("t", positive=True)
    place = place.naming(t, side * (term.x - start))
    length = oo if is_infinite(end) else side * (end - start)
    total = S.Zero
    for part in terms(term.varying.xreplace({term.x: start + side * t}), t, place):
        found = _with_logarithms(part, length, place, special)
        if found is None:
            return None
        total += found * (place.sign(part.constant) if is_infinite(found) else part.constant)
    return None if total is S.NaN else total


def _with_logarithms(term: PowerTerm, length: Expr, place: Place, special: bool) -> Expr | None:
    """A factor log(u) is the derivative of u**s at s = 0."""
    logs = {
        b: (Dummy(real=True), p)
        for b, p in term.powers.items()
        if isinstance(b, log) and p.is_Integer and p > 0
    }
    if not logs:
        return _euler(term, length, place, special)
    for s, _ in logs.values():
        place = place.naming(s, S.Zero)
    raised = term.varying * Mul(*(b.args[0] ** s / b**p for b, (s, p) in logs.items()))
    parts = terms(raised, term.x, place)
    found = _euler(parts[0], length, place, special=False) if len(parts) == 1 and special else None
    if found is None or is_infinite(found) or found.has(oo, -oo):
        return None
    found *= parts[0].constant
    return found.diff(*logs.values()).xreplace({s: S.Zero for s, _ in logs.values()})


def _euler(term: PowerTerm, length: Expr, place: Place, special: bool) -> Expr | None:
    """t**p times binomials and an exponential in one power of t, from 0 to `length`."""
    t, powers = term.x, dict(term.powers)
    order, constant = powers.pop(t, S.Zero) + 1, S.One
    exponent = monomials(term.exponent, t)
    binomials, polynomial = [], S.One
    for base, power in powers.items():
        parts = monomials(base, t)
        ending = length != oo and place.vanishes(base.xreplace({t: length}))
        if power.is_Integer and power > 0 and parts and not (ending and len(parts) == 2):
            polynomial *= base**power
            continue
        if not parts or len(parts) != 2 or 0 not in parts:
            return None
        step = next(step for step in parts if step != 0)
        constant *= parts[0] ** power
        binomials.append((not ending, step, factored(parts[step] / parts[0]), power))
    if exponent is None:
        return None
    steps = {step for _, step, _, _ in binomials} or set(list(exponent)[:1])
    if len(steps) != 1 or not set(exponent) <= {*steps, -next(iter(steps))}:
        return None
    (step,) = steps
    rates = exponent.get(step, S.Zero), exponent.get(-step, S.Zero)
    factors = [(scale, power) for _, _, scale, power in sorted(binomials, key=lambda binomial: binomial[0])]
    if length != oo and (not binomials or all(b[0] for b in binomials) or place.sign(step) < 0):
        return None
    total = S.Zero
    for shift, times in (monomials(polynomial, t) or {}).items():
        s = factored((order + shift) / step)
        found = (_half_line if length == oo else _segment)(s, factors, *rates, place, special)
        if found is None:
            return None
        total += found * (
            place.sign(times * constant) if is_infinite(found) else times * constant * place.sign(step) / step
        )
    return None if total is S.NaN else total


def _beta(a: Expr, b: Expr, place: Place) -> Expr:
    return gamma(a) * gamma(b) / gamma(a + b) if place.sign(a) > 0 and place.sign(b) > 0 else oo


def _half_line(
    s: Expr, factors: list[tuple[Expr, Expr]], rate: Expr, inverse: Expr, place: Place, special: bool
) -> Expr | None:
    """The integral of u**(s - 1) * exp(rate*u + inverse/u) * (1 + scale*u)**power ... over u > 0."""
    if any(place.sign(scale) < 0 for scale, _ in factors) or (factors and inverse != 0):
        return None
    if place.sign(rate) > 0 or place.sign(inverse) > 0:
        return oo
    if not factors:
        if inverse == 0:
            return gamma(s) / (-rate) ** s if place.sign(s) > 0 else oo
        return 2 * (inverse / rate) ** (s / 2) * besselk(s, 2 * sqrt(rate * inverse))
    scale, power = factors[0]
    if len(factors) == 1 and rate == 0:
        found = _beta(s, -power - s, place)
        return found if found == oo else found / scale**s
    if not special or place.sign(s) <= 0:
        return None
    if len(factors) == 1:
        z = -rate / scale
        if place.vanishes(power - s + 1):
            return (
                gamma(s) / sqrt(pi) * z ** (S.Half - s) * exp(z / 2) * besselk(s - S.Half, z / 2) / scale**s
            )
        if power.is_Integer:  # each further power of the denominator is a derivative
            a = Dummy(positive=True)
            first = gamma(s) * a ** (s - 1) * exp(-rate * a) * sympy.uppergamma(1 - s, -rate * a)
            count = -power - 1
            return ((-1) ** count * first.diff(a, count) / sympy.factorial(count) / a**power).xreplace(
                {a: 1 / scale}
            )
        return None
    if len(factors) == 2 and rate == 0:
        other, second = factors[1]
        found = _beta(s, -power - second - s, place)
        series = _hypergeometric([-second, s], [-power - second], 1 - other / scale)
        return found if found == oo else found * series / scale**s
    return None


def _segment(
    s: Expr, factors: list[tuple[Expr, Expr]], rate: Expr, inverse: Expr, place: Place, special: bool
) -> Expr | None:
    """The same integral, up to the zero of its first factor."""
    (scale, power), *others = factors
    length, b = -1 / scale, power + 1
    if inverse != 0 or len(others) + (rate != 0) > special:
        return None
    if (found := _beta(s, b, place)) == oo:
        return oo
    found *= length**s
    if others:
        return found * _hypergeometric([-others[0][1], s], [s + b], -others[0][0] * length)
    if rate == 0:
        return found
    z = rate * length
    if place.vanishes(s - b):
        z_abs = z * place.sign(z)
        return (
            found
            * gamma(s + S.Half)
            * exp(z / 2)
            * (z_abs / 4) ** (S.Half - s)
            * besseli(s - S.Half, z_abs / 2)
        )
    return found * sympy.hyper([s], [s + b], z)


def _hypergeometric(above: list[Expr], below: list[Expr], z: Expr) -> Expr:
    if below[0] in above:
        return factored(1 - z) ** -above[1 - above.index(below[0])]
    if (above, below) == ([S.Half, S.Half], [S.One]):
        return 2 / pi * sympy.elliptic_k(z)
    return sympy.hyper(above, below, factored(z))


def _bell_and_erf(
    term: PowerTerm, lower: Expr, upper: Expr, place: Place, integrate: Integrator
) -> Expr | None:
    """A polynomial times a Gaussian times an error function, over the line or from their common centre."""
    x, exponent = term.x, coefficients(term.exponent, term.x)
    if len(term.others) != 1 or exponent is None or len(exponent) != 3 or place.sign(exponent[2]) > 0:
        return None
    ((error, power),) = term.others.items()
    if isinstance(error, sympy.erfc) and power.is_Integer and power > 0:
        return integrate(
            multiplied_out(term.varying.xreplace({error: 1 - erf(*error.args)})), x, lower, upper, place
        )
    if (
        not isinstance(error, erf)
        or not power.is_Integer
        or power < 1
        or not (linear := line(error.args[0], x))
    ):
        return None
    a, centre = -exponent[2], factored(-exponent[1] / (2 * exponent[2]))
    slope, offset = linear[0], factored(error.args[0].xreplace({x: centre}))
    bell, peak = exp(term.exponent), exp(a * centre**2)
    # By parts, the polynomial is (inner * bell)' / bell plus a constant.
    rest, inner = list(coefficients(term.polynomial.xreplace({x: x + centre}), x) or ()), S.Zero
    for n in range(len(rest) - 1, 0, -1):
        inner -= rest[n] * (x - centre) ** (n - 1) / (2 * a)
        if n > 1:
            rest[n - 2] += rest[n] * (n - 1) / (2 * a)
    ends = [end for end in (lower, upper) if not is_infinite(end)]
    if rest[0] == 0 or (not ends and offset == 0 and power % 2):
        core = S.Zero
    elif not ends and power == 1:
        core = sqrt(pi / a) * erf(offset * sqrt(a) / sqrt(a + slope**2))
    elif offset == 0 and len(ends) == 1 and place.vanishes(ends[0] - centre) and power == 1:
        core = sympy.atan(slope / sqrt(a)) / sqrt(pi * a) * (1 if upper == oo else -1)
    elif offset == 0 and all(place.vanishes(end - centre) for end in ends) and power == 2:
        core = 2 / sqrt(pi * a) * sympy.asin(slope**2 / (a + slope**2)) / (1 + len(ends))
    else:
        return None
    remainder = integrate(multiplied_out(inner * bell * (error**power).diff(x)), x, lower, upper, place)
    if remainder is None:
        return None
    edges = [
        (inner * bell * error**power).xreplace({x: end}) if end in ends else S.Zero for end in (lower, upper)
    ]
    return edges[1] - edges[0] - remainder + rest[0] * peak * core


def _full_turn(term: PowerTerm, lower: Expr, upper: Expr, place: Place) -> Expr | None:
    """exp(a*cos(u) + b*sin(u) + c) over whole periods of u, or between two of its extremes."""
    from sympy.simplify.fu import TR8

    x = term.x
    if term.powers or is_infinite(lower) or is_infinite(upper) or not term.exponent.has(cos, sin):
        return None
    exponent = multiplied_out(TR8(term.exponent))
    angles = {wave.args[0] for wave in exponent.atoms(cos, sin) if wave.has(x)}
    if len(angles) != 1 or not (linear := line(angle := angles.pop(), x)):
        return None
    a, b = exponent.coeff(cos(angle)), exponent.coeff(sin(angle))
    c = multiplied_out(exponent - a * cos(angle) - b * sin(angle))
    halves = factored(linear[0] * (upper - lower) / pi)
    if (a + b + c).has(x) or not halves.is_Integer:
        return None
    if halves.is_odd and not place.vanishes(exponent.diff(x).xreplace({x: lower})):
        return None
    return (upper - lower) * exp(c) * besseli(0, sqrt(factored(a**2 + b**2)))

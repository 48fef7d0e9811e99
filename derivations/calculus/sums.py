"""Sums of hypergeometric terms, recognised by the ratio of one term to the next."""

from itertools import pairwise

import sympy
from sympy import Add, Expr, Mul, S, Symbol, binomial, exp, factorial, gamma, oo, sqrt

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import (
    coefficients,
    is_infinite,
    is_open,
    line,
    multiplied_out,
)
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.power_terms import products
from workings.derivations.errors import Unsolved

_WRITTEN_OUT = 12
_MAX_WRITTEN_OUT = 1000


def closed_sum(summand: Expr, k: Symbol, lower: Expr, upper: Expr, place: Place) -> Expr | None:
    """The sum in closed form, which may be infinite, or None. The range is at worst just empty."""
    count = upper - lower + 1
    found = None
    numbers = summand.free_symbols <= {k}
    if not (count.is_Integer and count <= (_MAX_WRITTEN_OUT if numbers else _WRITTEN_OUT)) and not is_open(
        summand
    ):
        try:
            found = _by_terms(summand, k, lower, upper, place)
        except Unsolved:
            found = None
    if found is None and count.is_Integer and count <= _MAX_WRITTEN_OUT:
        return Add(*(summand.xreplace({k: lower + i}) for i in range(count)))
    return found


def _by_terms(summand: Expr, k: Symbol, lower: Expr, upper: Expr, place: Place) -> Expr | None:
    if lower == -oo:
        middle = S.Zero if upper == oo else upper
        below = _by_terms(summand.xreplace({k: -k}), k, -middle, oo, place)
        above = _by_terms(summand, k, S.One, oo, place) if upper == oo else S.Zero
        return None if below is None or above is None else below + above
    total = S.Zero
    for term in products(summand, k):
        found = _hypergeometric(term, k, lower, upper, place)
        if found is None and (found := _inverse_power(term, k, lower, upper, place)) is None:
            return None
        total += found
    return None if total is S.NaN else total


def _inverse_power(term: Expr, k: Symbol, lower: Expr, upper: Expr, place: Place) -> Expr | None:
    """The endless sum of 1/(a*k + b)**n, by the polygamma function, and that of 1/(a*k**2 + b)."""
    constant, varying = term.as_independent(k, as_Add=False)
    base, power = varying.as_base_exp()
    square = coefficients(base, k) if upper == oo and power == -1 and lower in (0, 1) else None
    if square and len(square) == 3 and square[1] == 0 and place.is_positive(square[0] / square[2]):
        a = sympy.pi * sqrt(square[0] / square[2])
        return constant * (a * sympy.coth(a) + 1 - 2 * lower) / (2 * square[0])
    if not (upper == oo and power.is_Integer and power < -1 and (linear := line(base, k))):
        return None
    start = lower + linear[1] / linear[0]
    if place.sign(start) <= 0:
        return None
    return constant * (-linear[0]) ** power * sympy.polygamma(-power - 1, start) / factorial(-power - 1)


def _as_gammas(term: Expr) -> Expr:
    return (
        term.replace(binomial, lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)))
        .replace(factorial, lambda n: gamma(n + 1))
        .replace(sympy.beta, lambda a, b: gamma(a) * gamma(b) / gamma(a + b))
    )


def _hypergeometric(term: Expr, k: Symbol, lower: Expr, upper: Expr, place: Place) -> Expr | None:
    """Read the ratio of terms as z * prod(k + above) / prod(k + below), apart from a polynomial factor."""
    polynomial = Mul(*(part for part in Mul.make_args(term) if part.has(k) and coefficients(part, k)))
    term = term / polynomial
    z, above, below = S.One, list[Expr](), list[Expr]()
    for part in Mul.make_args(_as_gammas(term)):
        base, power = part.as_base_exp()
        if not part.has(k):
            continue
        if not base.has(k) and (linear := line(power, k)):
            z *= base ** linear[0]
            continue
        linear = line(base.args[0] if isinstance(base, gamma) else base, k)
        if not (linear and power.is_Integer):
            return None
        slope, offset = linear
        if not isinstance(base, gamma):
            ups, downs = [offset / slope + 1], [offset / slope]
        elif slope.is_Integer:
            z *= slope ** (slope * power)
            shifts = [(offset + i) / slope for i in (range(slope) if slope > 0 else range(slope, 0))]
            ups, downs = (shifts, []) if slope > 0 else ([], shifts)
        else:
            return None
        above += (ups if power > 0 else downs) * abs(power)
        below += (downs if power > 0 else ups) * abs(power)
    z = factored(z)
    # The polynomial in falling powers of k - lower, each of which starts the series one term later.
    values = [polynomial.xreplace({k: lower + i}) for i in range(len(coefficients(polynomial, k) or ()))]
    total = S.Zero
    for i in range(len(values)):
        if (times := factored(multiplied_out(values[0]))) != 0:
            falling = _Series(
                term * sympy.expand_func(binomial(k - lower, i)),
                k,
                z,
                [*above, 1 - lower],
                [*below, 1 - lower - i],
            )
            if (found := falling.between(lower + i, upper, place)) is None:
                return None
            total += found * (place.sign(times) if is_infinite(found) else times)
        values = [b - a for a, b in pairwise(values)]
    return total


class _Series:
    """A term with the ratio z * prod(k + above) / prod(k + below)."""

    def __init__(self, term: Expr, k: Symbol, z: Expr, above: list[Expr], below: list[Expr]) -> None:
        self.term, self.k, self.z, self.above, self.below = term, k, z, above, below

    def parameters(self, start: Expr) -> tuple[list[Expr], list[Expr]]:
        above = [multiplied_out(a + start) for a in self.above] + [S.One]
        below = []
        for b in (multiplied_out(b + start) for b in self.below):
            if b in above:
                above.remove(b)
            else:
                below.append(b)
        return above, below

    def first(self, start: Expr) -> Expr:
        term = self.term.xreplace({self.k: start})
        return term.replace(lambda e: isinstance(e, binomial) and e.args[1].is_Integer, sympy.expand_func)

    def between(self, start: Expr, upper: Expr, place: Place) -> Expr | None:
        # The terms are zero for as long as a gamma function below is at a pole.
        start += max([1 - b for b in self.parameters(start)[1] if b.is_Integer and b <= 0], default=0)
        above, below = self.parameters(start)
        if upper == oo:
            return self.tail(start, place)
        count = multiplied_out(upper - start)
        if -count in above:
            found = _terminating(count, above, below, self.z, place)
            return None if found is None else self.first(start) * found
        if len(above) == 1 and not below and self.z == 1:
            return self.first(start) * binomial(above[0] + count, above[0]).expand(func=True)
        if (
            len(above) == 1 and not below and above[0].is_Integer and above[0] > 0
        ):  # a derivative of the geometric sum
            w, order = sympy.Dummy(), above[0] - 1
            geometric = ((1 - w ** (count + above[0])) / (1 - w)).diff(w, order) / factorial(order)
            return self.first(start) * geometric.xreplace({w: self.z})
        whole, rest = self.tail(start, place), self.tail(upper + 1, place)
        return None if whole is None or rest is None or is_infinite(whole) else whole - rest

    def tail(self, start: Expr, place: Place) -> Expr | None:
        above, below = self.parameters(start)
        z, first = self.z, self.first(start)
        excess = len(above) - len(below) - 1
        if excess > 0 or (excess == 0 and z != 1 and place.sign(1 - z**2) <= 0):
            return place.sign(first) * oo if place.sign(z) > 0 else None
        if excess == 0 and z == 1 and place.sign(Add(*below) - Add(*above)) <= 0:
            return place.sign(first) * oo
        match above, below:
            case [], []:
                return first * exp(z)
            case [a], []:
                return first * (1 - z) ** -a
            case [], [b] if place.sign(z) > 0:
                return first * gamma(b) * z ** ((1 - b) / 2) * sympy.besseli(b - 1, 2 * sqrt(z))
            case [S.One], [b] if place.sign(z) > 0:
                if (b - 1).is_positive:
                    return first * (b - 1) * exp(z) * z ** (1 - b) * sympy.lowergamma(b - 1, z)
                return first * (1 + exp(z) * z ** (1 - b) * sympy.lowergamma(b, z))
            case [a, b], [c] if z == 1:
                return first * gamma(c) * gamma(c - a - b) / (gamma(c - a) * gamma(c - b))
        if not all(parameter.is_Rational for parameter in (*above, *below)):
            return None
        w = sympy.Dummy(positive=True)
        found = sympy.hyperexpand(sympy.hyper(above, below, place.sign(z) * w)).xreplace(
            {w: place.sign(z) * z}
        )
        wanted, got = place.value(sympy.hyper(above, below, z)), place.value(found)
        plain = not found.has(sympy.hyper, S.ImaginaryUnit, sympy.exp_polar, sympy.Piecewise)
        return first * found if plain and wanted and got and abs(got / wanted - 1) < 1e-20 else None


def _terminating(n: Expr, above: list[Expr], below: list[Expr], z: Expr, place: Place) -> Expr | None:
    """The binomial theorem, and the identity of Chu and Vandermonde."""
    others = list(above)
    others.remove(-n)
    if not others and not below:
        return factored(1 - z) ** n
    if others == [1] and len(below) == 1 and (m := below[0] - 1).is_Integer and 0 < m <= _WRITTEN_OUT:
        # The binomial sum of power n + m, without its first m terms.
        head = Add(*(sympy.expand_func(binomial(n + m, i)) * (-z) ** i for i in range(m)))
        return (factored(1 - z) ** (n + m) - head) / (sympy.expand_func(binomial(n + m, m)) * (-z) ** m)
    if len(others) != 1 or len(below) != 1 or z != 1:
        return None
    (b,), (c,) = others, below
    if place.peek(c) == 1 and place.peek(c - b) == 1:
        return gamma(c - b + n) * gamma(c) / (gamma(c - b) * gamma(c + n))
    return gamma(1 + b - c) * gamma(1 - c - n) / (gamma(1 + b - c - n) * gamma(1 - c))

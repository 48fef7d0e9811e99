"""Concrete functions to stand for unknown ones: what holds for every f must hold for these."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from sympy import Expr, Rational, S, asinh, exp, sin, sinh

from workings.derivations.formulas import sorts
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.terms import built, negated, over, plus, raised, times

_MIDDLE, _HEIGHT = Decimal("0.5"), Decimal("0.4")


@lru_cache(maxsize=1024)
def _coefficient(name: str, place: int) -> Expr:
    """A number from 0.3 to 1.29 that the function's name decides."""
    return Decimal(str((30 + zlib.crc32(f"{place} {name} {place}".encode()) % 100) / 100))


def wave(name: str, arguments: Sequence[Expr], decaying: bool) -> Expr:
    """A smooth function with no symmetry and values between 0 and 1, as a probability has."""
    parts = [times(_coefficient(name, place), argument) for place, argument in enumerate(arguments, 1)]
    value = plus(_MIDDLE, times(_HEIGHT, built(sin, plus(*parts, _coefficient(name, 0)))))
    if not decaying:
        return value
    return times(value, built(exp, negated(over(plus(*(raised(part, 2) for part in parts)), S(2)))))


def rising(name: str, argument: Expr) -> Expr:
    """An increasing function of the whole line, for a name whose inverse is used."""
    return times(_coefficient(name, 1), built(asinh, plus(argument, _coefficient(name, 0))))


def inverse_of_rising(name: str, argument: Expr) -> Expr:
    """The inverse of `rising`."""
    return plus(built(sinh, over(argument, _coefficient(name, 1))), negated(_coefficient(name, 0)))


def polynomial(name: str, arguments: Sequence[Expr]) -> Expr:
    """A polynomial with small whole coefficients, whose values are exact and easy to check by hand."""
    code = zlib.crc32(name.encode())
    parts = [raised(x, 2 + (code + place) % 2) for place, x in enumerate(arguments)]
    mixed = [times(a, b) for a, b in pairwise(arguments)]
    return plus(*parts, *mixed, times(S(2 + code % 3), arguments[0]), S(1 + code % 2))


def sample(name: str, arguments: Sequence[Expr], sort: sorts.Function, variant: int | None) -> Expr:
    """A function with values of its sort. Each variant is another, and None is the quickest to screen."""
    value = sort.value if isinstance(sort.value, sorts.Scalar) else sorts.Scalar(complex=sort.value.complex)
    if value.complex:
        part = replace(sort, value=sorts.REAL)
        re, im = (sample(f"{mark} {name}", arguments, part, variant) for mark in ("Re", "Im"))
        return plus(re, times(S.ImaginaryUnit, im))
    if variant is None:
        return wave(name, arguments, sort.decays)
    if not (variant or sort.decays or math.isfinite(value.low) or math.isfinite(value.high)):
        return polynomial(name, arguments)
    # One wave is constant along a plane, so two are taken.
    first, second = (wave(f"{variant} {mark} {name}", arguments, sort.decays) for mark in "ab")
    if math.isfinite(value.low) and math.isfinite(value.high):
        return plus(Rational(value.low), times(Rational(value.high - value.low), first, second))
    if math.isfinite(value.low) or math.isfinite(value.high):
        end, side = (value.low, 1) if math.isfinite(value.low) else (value.high, -1)
        return plus(Rational(end), times(S(side * (2 + 3 * variant)), first, second))
    return times(S(4), plus(first, negated(second)))


def pinned(free: Expr, x: Expr, pins: Sequence[tuple[Expr, Expr]]) -> Expr:
    """A function of x like `free`, that takes a given value at each given place."""
    gaps = [plus(x, negated(place)) for place, _ in pins]
    through = (
        times(
            value,
            *(
                over(gap, plus(place, negated(other)))
                for gap, (other, _) in zip(gaps, pins, strict=True)
                if other != place
            ),
        )
        for place, value in pins
        if value != 0
    )
    return plus(times(free, *gaps), *through)

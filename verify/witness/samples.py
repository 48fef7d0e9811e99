"""Concrete functions to stand for unknown ones: what holds for every f must hold for these."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

from sympy import Expr, S, asinh, exp, sin, sinh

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

"""mpmath's numbers, with what is no more than rounding taken for zero."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import mpmath

# A context of our own, so that nobody's precision is changed.
mp = mpmath.MPContext()
mp.dps = 60
Real = Any  # an mpf, or None for a value that is undefined

_SPARE_BITS = 30


@lru_cache(maxsize=16)
def _noise(bits: int) -> Real:
    return mp.ldexp(1, _SPARE_BITS - bits)


def add(*terms: Real) -> Real:
    """The sum, which is 0 if the terms cancel to their last digits."""
    total = mp.fsum(terms)
    cancelled = mp.isfinite(total) and abs(total) <= _noise(mp.prec) * max(abs(term) for term in terms)
    return mp.zero if cancelled else total


def snapped(function: Callable[[Real], Real]) -> Callable[[Real], Real]:
    """Rounding must not move an argument off the edge of a domain, or a value off zero."""

    def value(x: Real) -> Real:
        noise, whole = _noise(mp.prec), mp.nint(x) if mp.isfinite(x) else x
        result = function(whole if whole and abs(x - whole) < noise else x)
        return mp.zero if abs(result) < noise * min(abs(x), 1) else result

    return value


def order(left: Real, right: Real) -> int:
    """-1, 0 or 1 as `left` is below, level with or above `right`, rounding aside."""
    tie = mp.ldexp(1, -2 * mp.prec // 5)  # only half the digits survive a square root at a double root
    if left == right or (mp.isfinite(left - right) and abs(left - right) <= tie * max(abs(left), abs(right))):
        return 0
    return -1 if left < right else 1

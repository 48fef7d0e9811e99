"""The points at which a step is tried. A name's values depend on the seed alone, never on other names."""

import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TABLE_SIZE = 211  # a prime, so that the terms of a sequence with several indices rarely coincide
INDEX_WEIGHTS = (1, 17, 59, 101, 149, 37)
_SIMPLE = (2, 3, 0.5, 0.25, 4, 0.75, 5, 0.2)


class Spread(Enum):
    """A family of points, by how many it has."""

    USUAL = 16  # a quarter each: below 1, above 1, either, and of either sign
    SIMPLE = 24  # round numbers, for a witness
    WIDE = 96


class Range(NamedTuple):
    """The values that a name may take."""

    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    stated: bool = False  # by the document, so that negative values in it count in full


ANY = Range()
COUNT, INDEX, SIGN = Range(3, 7, whole=True), Range(1, 2, whole=True), Range(-1, 1, whole=True)
DIMENSION_ONE = Range(1, 1, whole=True)


@dataclass(frozen=True)
class Points:
    """Several points at once: each name has an array of values."""

    spread: Spread
    seed: int
    ranges: Mapping[str, Range]
    fixed: Mapping[str, Array] = field(default_factory=dict)

    def values(self, name: str) -> Array:
        """A symbol's value at each point."""
        if name in self.fixed:
            return self.fixed[name]
        return _draw(name, self.spread, self.seed, self.ranges.get(name, ANY), 1)[0]

    def table(self, name: str) -> Array:
        """A sequence's terms: a row for each place, a column for each point."""
        return _draw(name, self.spread, self.seed, self.ranges.get(name, ANY), TABLE_SIZE)

    @property
    def positive(self) -> Array:
        """The points at which every name with no stated range is positive."""
        return np.arange(self.spread.value) < _positive_count(self.spread)


def _positive_count(spread: Spread) -> int:
    return spread.value // 2 if spread is Spread.WIDE else spread.value * 3 // 4


@lru_cache(maxsize=4096)
def _draw(name: str, spread: Spread, seed: int, allowed: Range, rows: int) -> Array:
    rng = np.random.default_rng([seed, zlib.crc32(name.encode()), spread.value, rows])
    shape = (rows, spread.value)
    low, high = allowed.low, allowed.high
    if allowed is SIGN:
        return rng.choice([-1.0, 1.0], shape)
    if allowed.whole:
        low = math.ceil(low) if math.isfinite(low) else min(COUNT.low, high - 4)
        return low + rng.integers(0, int(max(0, min(high - low, 4))) + 1, shape).astype(float)
    unit, column = rng.random(shape), np.arange(spread.value)
    low, high = round(low, 8), round(high, 8)  # an open end is a hair inside its bound
    if math.isfinite(low + high):
        share = np.ceil(unit * 3) / 4 if spread is Spread.SIMPLE else np.round(0.03 + 0.94 * unit, 2)
        return low + (high - low) * share
    if spread is Spread.SIMPLE:
        size = rng.choice(_SIMPLE, shape)
    elif spread is Spread.WIDE:
        size = np.round(0.05 * 200**unit, 2)
    else:
        large = np.where(column < 8, column >= 4, rng.random(shape) < 0.5)
        size = np.round(np.where(large, 1.15 + 2.2 * unit, 0.15 + 0.75 * unit), 2)
    if math.isfinite(low) or math.isfinite(high):
        return low + size if math.isfinite(low) else high - size
    signed = (column >= _positive_count(spread)) | allowed.stated
    return np.where(signed & (rng.random(shape) < 0.5), -size, size)

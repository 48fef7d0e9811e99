"""Many points at once, for the screen. A name's values depend on the seed alone, never on other names."""

import math
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np
from flint import fmpq
from sympy import Symbol

from workings.derivations.formulas.balls import Unknown
from workings.derivations.formulas.sorts import COUNT, REAL, SIGN, Scalar, Sort, value_sort
from workings.derivations.formulas.terms import DrawnFamily, subscripted
from workings.numeric.evaluation.floats.rules import Array
from workings.verify.witness.specimens import IN_OUTCOME

TABLE_SIZE = 211  # a prime, so that the terms of a sequence with several indices rarely coincide
INDEX_WEIGHTS = (1, 17, 59, 101, 149, 37)
_SIMPLE = (2, 3, 0.5, 0.25, 4, 0.75, 5, 0.2)


class Spread(Enum):
    """A family of points, by how many it has."""

    USUAL = 16  # a quarter each: below 1, above 1, either, and of either sign
    SIMPLE = 24  # round numbers, for a witness
    WIDE = 96
    FAR = 32  # from 1 to 1000


@dataclass(frozen=True, eq=False)
class Draws(Mapping[Symbol, Any]):
    """Gives any symbol an array of values, and a table a function of its indices."""

    spread: Spread
    seed: int
    sorts: Mapping[str, Sort]
    solved: Mapping[str, Array] = field(default_factory=dict)

    def __getitem__(self, symbol: Symbol) -> Any:
        return partial(self.terms, symbol.name) if isinstance(symbol, DrawnFamily) else self.of(symbol.name)

    def __iter__(self) -> Iterator[Symbol]:
        return iter(())  # every symbol has values, so none is listed

    def __len__(self) -> int:
        return 0

    def of(self, name: str) -> Array:
        """A symbol's value at each point."""
        return self.solved[name] if name in self.solved else self._drawn(name, 1)[0]

    def terms(self, name: str, *indices: Any) -> Array:
        """A table's term at each point."""
        total: Any = sum(weight * index for weight, index in zip(INDEX_WEIGHTS, indices, strict=False))
        place = np.where(np.isfinite(total), np.real(total), 0).astype(np.int64) % TABLE_SIZE
        return self._drawn(name, TABLE_SIZE)[place, np.arange(self.spread.value)]

    def _drawn(self, name: str, rows: int) -> Array:
        sort = value_sort(self.sorts.get(name.removesuffix(IN_OUTCOME)))
        return _draw(name, self.spread, self.seed, sort if isinstance(sort, Scalar) else REAL, rows)

    @property
    def positive(self) -> Array:
        """The points at which every name with no stated range is positive."""
        return np.arange(self.spread.value) < _positive_count(self.spread)


class Drawn(dict[Symbol, Any]):
    """One of the points, in fractions. `used` gathers the values that an evaluation asks for."""

    def __init__(self, draws: Draws, index: int) -> None:
        super().__init__()
        self.draws, self.index = draws, index
        self.used: dict[str, float] = {}

    def __missing__(self, symbol: Symbol) -> Any:
        if isinstance(symbol, DrawnFamily):
            return partial(self._term, symbol.name)
        return self._given(symbol.name, self.draws.of(symbol.name))

    def _term(self, name: str, *indices: Any) -> Any:
        if any(abs(float(index)) > 2**53 for index in indices):
            raise Unknown(f"{name} has no term so far out")
        whole = [int(float(index)) for index in indices]
        shown = subscripted(name.removesuffix("_"), list(map(str, whole)))
        return self._given(shown, self.draws.terms(name, *whole))

    def _given(self, name: str, values: Array) -> Any:
        self.used[name] = float(np.real(values[self.index]))
        return fmpq(*Fraction(f"{self.used[name]:.14g}").as_integer_ratio())


def _positive_count(spread: Spread) -> int:
    return {Spread.WIDE: spread.value // 2, Spread.FAR: spread.value}.get(spread, spread.value * 3 // 4)


@lru_cache(maxsize=4096)
def _draw(name: str, spread: Spread, seed: int, allowed: Scalar, rows: int) -> Array:
    rng = np.random.default_rng([seed, zlib.crc32(name.encode()), spread.value, rows])
    shape = (rows, spread.value)
    low, high = allowed.low, allowed.high
    if allowed == SIGN:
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
    elif spread is Spread.FAR:
        size = np.round(1000**unit, 1)
    elif spread is Spread.WIDE:
        size = np.round(0.05 * 200**unit, 2)
    else:
        large = np.where(column < 8, column >= 4, rng.random(shape) < 0.5)
        size = np.round(np.where(large, 1.15 + 2.2 * unit, 0.15 + 0.75 * unit), 2)
    if math.isfinite(low) or math.isfinite(high):
        return low + size if math.isfinite(low) else high - size
    signed = (column >= _positive_count(spread)) | allowed.stated
    return np.where(signed & (rng.random(shape) < 0.5), -size, size)

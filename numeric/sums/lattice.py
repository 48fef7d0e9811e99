"""A law rounded down and up, and spread over a lattice with its mean kept."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_NEGLIGIBLE = 1e-40  # the upper tail left out; the upper bound takes it back
_RARE = 1e-13  # the lower tail left out; a survival function cannot resolve much less
_MOST_INTEGERS = 2**20
_BLOCK = 2**18  # points given to the survival function at a time


class Summand(Protocol):
    """What a sum needs of a law. A numeric form has it, and so has a frozen SciPy distribution."""

    def sf(self, x: Floats, /) -> Floats:
        """P(X > x)."""

    def ppf(self, q: Floats, /) -> Floats:
        """The quantiles."""

    def support(self) -> tuple[float, float]:
        """The least and the greatest value."""


@dataclass(frozen=True)
class Copies:
    """`count` independent copies of one law."""

    law: Summand
    count: int

    def sf(self, x: float) -> float:
        """P(X > x) for one copy."""
        return float(self.law.sf(np.array([x]))[0])

    def range(self, rare: float) -> tuple[float, float]:
        """Finite ends, with about `rare` of the mass below and next to none above."""
        low, high = map(float, self.law.support())
        if not np.isfinite(low):
            low = float(self.law.ppf(np.array([max(rare, _RARE)]))[0])
        return low, high if np.isfinite(high) else self._far_end

    @cached_property
    def _far_end(self) -> float:
        first, last = self.law.ppf(np.array([1e-3, 1 - 1e-6]))
        ladder = last + (last - first or 1.0) * 2.0 ** np.arange(-2, 80)
        for rungs in np.array_split(ladder, 10):
            if (beyond := rungs[self.law.sf(rungs) < _NEGLIGIBLE]).size:
                return float(beyond[0])
        return float(ladder[-1])

    def is_integer(self, low: float, high: float) -> bool:
        """Whether no mass lies strictly between the integers from `low` to `high`."""
        if low % 1 or not 1 <= high - low <= _MOST_INTEGERS:
            return False
        for last in (low + 1, high):  # the first gap settles most laws
            integers = np.arange(low, last)
            if (self.law.sf(integers) != self.law.sf(np.nextafter(integers + 1, -np.inf))).any():
                return False
        return True


@dataclass(frozen=True)
class Lattice:
    """Masses at 0, 1, 2, ... steps above a law's lower end. They add up to at most 1.

    `origin` is the part of the first mass that was there before spreading. `scatter[j]` bounds
    the variance, in squared steps, that spreading adds in the cell above point j.
    """

    masses: Floats
    scatter: Floats
    origin: float
    beyond: float  # the mass past the last point
    lost: float  # the mass below the first point

    def tilted_cells(self, tilt: float) -> Floats:
        """Each point's share of the tilted mass, leaving out the atom at the origin."""
        factors = np.exp(tilt * np.arange(-len(self.masses), 0))
        weights = np.maximum(self.masses, 0) * factors
        total = weights.sum() or 1.0
        weights[0] = max(weights[0] - self.origin * factors[0], 0)
        return weights / total


def on_integers(copies: Copies, low: float, high: float) -> tuple[Lattice, Lattice]:
    """An integer-valued law, which needs no rounding but for the mass below `low`."""
    tails = copies.law.sf(np.arange(low - 1, high + 1))
    down, up = (
        Lattice(-np.diff(np.r_[top, tails[1:]]), np.zeros(len(tails) - 1), 0.0, tails[-1], 1 - top)
        for top in (tails[0], 1.0)
    )
    return down, up


def rounded(
    copies: Copies, low: float, high: float, step: float, tilt: float, points: int
) -> tuple[Lattice, Lattice]:
    """A law below and a law above that of `copies`, each spread over the lattice.

    Each cell is cut into parts, about `points` in all and most where the tilted mass is, and the
    law is rounded down or up to them. Only the monotony of the survival function is relied on.
    """
    cells = max(1, int(np.ceil((high - low) / step)))
    index = np.arange(cells + 1)
    values = copies.law.sf(np.r_[np.nextafter(low, -np.inf), low + step * index])
    top, tails = values[0], values[1:]
    mass = -np.diff(tails)
    share = np.sqrt(np.maximum(mass, 0) * np.exp(tilt * step * (index[1:] - cells)))
    parts = 1 + (points * share / (share.sum() or 1.0)).astype(np.int64)
    # The mean of the survival function over a cell is the mass that spreading sends to its top.
    down = _inner_sums(copies.law, low, step, parts, tails[1:]) / parts
    up = down + mass / parts
    return _spread(down, mass, top, tails), _spread(up, mass, 1.0, tails)


def _inner_sums(law: Summand, low: float, step: float, parts: NDArray[np.int64], ends: Floats) -> Floats:
    """For each cell, the sum over its inner cuts of the mass between the cut and the cell's top."""
    sums = np.zeros(len(parts))
    last: NDArray[np.int64] = np.cumsum(parts - 1)
    for start in range(0, int(last[-1]), _BLOCK):
        taken: NDArray[Any] = np.diff(np.clip(last, start, start + _BLOCK), prepend=start)
        cell = np.repeat(np.arange(len(parts)), taken)
        place = cell + (last[cell] - np.arange(start, start + len(cell))) / parts[cell]
        sums += np.bincount(cell, law.sf(low + step * place) - ends[cell], len(parts))
    return sums


def _spread(raised: Floats, mass: Floats, top: float, tails: Floats) -> Lattice:
    origin = top - tails[0]
    masses = np.r_[mass - raised, 0.0] + np.r_[origin, raised]
    fraction = np.clip(np.divide(raised, mass, out=np.zeros_like(mass), where=mass > 0), 0, 1)
    scatter = np.r_[np.abs(mass) * fraction * (1 - fraction), 0.0]
    return Lattice(masses, scatter, origin, tails[-1], 1 - top)

"""One of two laws, chosen at random."""

from dataclasses import dataclass

import numpy as np

from workings.numeric.sums.lattice import Floats, Summand


@dataclass(frozen=True)
class Mixture:
    """The law `second` with probability `chance`, and otherwise `first`."""

    first: Summand
    second: Summand
    chance: float

    def sf(self, x: Floats, /) -> Floats:
        """P(X > x)."""
        return (1 - self.chance) * self.first.sf(x) + self.chance * self.second.sf(x)

    def ppf(self, q: Floats, /) -> Floats:
        """The quantiles, by bisection between those of the two laws."""
        low, high = np.sort([self.first.ppf(q), self.second.ppf(q)], axis=0)
        for _ in range(60):
            middle = (low + high) / 2
            low, high = np.where(self.sf(middle) > 1 - q, [middle, high], [low, middle])
        return high

    def support(self) -> tuple[float, float]:
        """The least and the greatest value."""
        ends = (*self.first.support(), *self.second.support())
        return min(ends), max(ends)

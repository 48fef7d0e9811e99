"""An election under attack: which cells noise can flip, and how many flips each region can bear."""

import operator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
from numpy.typing import NDArray

from workings.derivations.errors import InputError
from workings.numeric.voting.election import (
    Counts,
    Grid,
    Sides,
    fitting,
    national_vote,
    region_sums,
    sides_of,
)

MOST_CELLS = 250_000


@dataclass(frozen=True, eq=False)
class Partition:
    """Each cell's region, and how many flipped cells give each region to the runner-up."""

    region_of: Counts
    needs: Counts

    @property
    def majority(self) -> int:
        """How many regions the runner-up must take (Definition 2.1)."""
        return len(self.needs) // 2 + 1

    def lost(self, flipped: NDArray[np.bool_] | Counts) -> NDArray[np.bool_]:
        """The regions that the runner-up wins when these cells flip."""
        return np.bincount(self.region_of[flipped], minlength=len(self.needs)) >= self.needs


@dataclass(frozen=True, eq=False)
class Contest:
    """A grid on which noise hands the leader's votes to the runner-up, as in section 3.2.1.

    `holds[c]` marks the cells in which candidate c has votes, and `weights[c]` is how many there are
    in each. The leader is first and the runner-up second.
    """

    holds: NDArray[np.bool_]
    weights: tuple[Fraction, ...]

    @classmethod
    def even(cls, shape: int | Sides, share: float | Fraction) -> "Contest":
        """Assumption 2.3 taken to its end: every cell gives the same share of its vote to A."""
        rows, columns = sides_of(shape, "grid")
        if not 0.5 < share <= 1:
            raise InputError(f"the leader's share must be above 1/2 and at most 1, not {float(share):g}")
        _check_size(rows, columns)
        exact = Fraction(str(share))
        return cls(np.ones((2, rows, columns), bool), (exact, 1 - exact))

    @classmethod
    def of(cls, grid: Grid) -> "Contest":
        """The contest on a grid of real ballots."""
        _check_size(*grid.shape)
        tally = national_vote(grid)
        if tally.winner is None:
            raise InputError(f"there is no winner to overturn: {' and '.join(tally.leaders)} are tied")
        # An extra code that no cell holds stands for a rival, should the leader have none.
        order = np.argsort([-count for count in (*tally.counts.values(), 0)], kind="stable")
        return cls(grid.cells == order[:, None, None], (Fraction(1),) * len(order))

    @property
    def shape(self) -> Sides:
        """Rows and columns."""
        return self.holds.shape[1], self.holds.shape[2]

    @property
    def exposed(self) -> NDArray[np.bool_]:
        """For each cell, row by row, whether noise on it flips a vote."""
        return self.holds[0].ravel()

    @property
    def shares(self) -> tuple[Fraction, Fraction]:
        """The leader's and the runner-up's votes per cell of the nation."""
        leader, rival = (self.weights[c] * int(self.holds[c].sum()) / self.exposed.size for c in (0, 1))
        return leader, rival

    def partition(self, region: int | Sides, shift: Sides = (0, 0)) -> Partition:
        """The partition that `vote` uses. With the nation as the one region, it is the national vote."""
        sides = fitting(region, self.shape, "region")
        kinds, kind_of = self._kinds(sides, shift)
        y, x = ((np.arange(n) - s) % n // r for n, s, r in zip(self.shape, shift, sides, strict=True))
        needs = np.array([self._need(*votes) for votes in kinds])
        return Partition((y[:, None] * kind_of.shape[1] + x).ravel(), needs[kind_of.ravel()])

    def shifted_partitions(self, region: int | Sides) -> list[Partition]:
        """Every distinct shift of the partition."""
        sides = fitting(region, self.shape, "region")
        return [self.partition(sides, shift) for shift in self._shifts(sides)]

    def wins_every_region(self, region: int | Sides, all_shifts: bool = False) -> bool:
        """The hypothesis of the area theorems: the regions are equal, and the leader wins each."""
        sides = fitting(region, self.shape, "region")
        if any(length % side for length, side in zip(self.shape, sides, strict=True)):
            return False
        return all(
            leader > max(others)
            for shift in (self._shifts(sides) if all_shifts else [(0, 0)])
            for leader, *others in self._kinds(sides, shift)[0]
        )

    def _shifts(self, region: Sides) -> list[Sides]:
        down, across = (range(r if r < n else 1) for r, n in zip(region, self.shape, strict=True))
        return list(product(down, across))

    def _kinds(self, region: Sides, shift: Sides) -> tuple[list[list[Fraction]], Counts]:
        """The different lists of votes that regions hold, and which of them each region holds."""
        held = region_sums(np.roll(self.holds, (-shift[0], -shift[1]), axis=(1, 2)), region)
        kinds, kind_of = np.unique(held.reshape(len(held), -1), axis=1, return_inverse=True)
        votes = [list(map(operator.mul, self.weights, kind)) for kind in kinds.T.tolist()]
        return votes, kind_of.reshape(held.shape[1:])

    def _need(self, leader: Fraction, rival: Fraction, *others: Fraction) -> int:
        gap = max([(leader - rival) / 2, *(other - rival for other in others)])
        return max(0, gap // self.weights[0] + 1)


def cells_under(corners: Counts, block: Sides, shape: Sides) -> Counts:
    """Along a new last axis, the cells of the blocks with these first cells. Blocks wrap around."""
    y, x = np.divmod(corners[..., None], shape[1])
    down, across = np.divmod(np.arange(block[0] * block[1]), block[1])
    return (y + down) % shape[0] * shape[1] + (x + across) % shape[1]


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise InputError(f"noise is studied on grids of up to {MOST_CELLS:,} cells, not {rows}x{columns}")

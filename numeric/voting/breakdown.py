"""The fewest disjoint noise blocks that overturn a vote, by integer programming."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from workings.derivations.errors import InputError, Unsolved
from workings.numeric.voting.contest import Contest, Partition, cells_under
from workings.numeric.voting.election import Counts, Sides, fitting
from workings.numeric.worker import TimedOut, checkpoint, run

# Cells x block area x partitions: for the greedy placement and the lower bound, and for the solver.
MOST_TERMS, MOST_SOLVED = 10_000_000, 2_000_000
_OPTIMAL, _TIME_LIMIT, _INFEASIBLE = 0, 1, 2
_SLACK = 1e-6  # rounding error in a bound must not raise it by a whole block


@dataclass(frozen=True)
class Breakdown:
    """No fewer than `at_least` blocks overturn the vote, and those at `corners` do.

    `corners` is None if no placement was found, and `at_least` is None if none exists.
    """

    at_least: int | None
    corners: tuple[Sides, ...] | None

    @property
    def exact(self) -> bool:
        """Whether the solver finished."""
        return self.at_least is None or (self.corners is not None and len(self.corners) == self.at_least)


def fewest_blocks(
    contest: Contest,
    block: int | Sides,
    region: int | Sides | None,
    *,
    all_shifts: bool = False,
    seconds: float = 20,
) -> Breakdown:
    """The fewest blocks that win the runner-up most regions, or with no `region` the national vote.

    With `all_shifts` one placement must do so on every shifted partition. When the time is up, or the
    grid is too large for the solver, the answer is a range. The placement is recounted before it is returned.
    """
    sides = fitting(block, contest.shape, "block")
    regions = fitting(contest.shape if region is None else region, contest.shape, "region")
    if not 0 < seconds < math.inf:
        raise InputError(f"the time limit must be a positive number of seconds, not {seconds}")
    shifts = math.prod(r for r, n in zip(regions, contest.shape, strict=True) if all_shifts and r < n)
    if (terms := contest.exposed.size * math.prod(sides) * shifts) > MOST_TERMS:
        raise Unsolved(f"cells x block area x partitions is {terms:,}, and the limit is {MOST_TERMS:,}")
    partitions = contest.shifted_partitions(regions) if all_shifts else [contest.partition(regions)]
    try:  # in a worker, because the solver does not heed Ctrl-C
        at_least, corners = run(_solve, contest, sides, partitions, seconds, seconds=2 * seconds + 10)
    except TimedOut as stopped:
        at_least, corners = stopped.partial if isinstance(stopped.partial, tuple) else (0, None)
    if corners is None:
        return Breakdown(at_least, None)
    if not overturns(contest, cells_under(corners, sides, contest.shape).ravel(), partitions):
        raise Unsolved("the solver's placement does not overturn the vote when it is recounted")
    return Breakdown(at_least, tuple(divmod(corner, contest.shape[1]) for corner in corners.tolist()))


def overturns(contest: Contest, cells: Counts, partitions: Sequence[Partition]) -> bool:
    """Whether these noisy cells are all different, and take a majority of each partition's regions."""
    flipped = cells[contest.exposed[cells]]
    disjoint = len(set(cells.tolist())) == len(cells)
    return disjoint and all(p.lost(flipped).sum() >= p.majority for p in partitions)


class _Search:
    """The flips that a block at each cell gives each region of each partition."""

    def __init__(self, contest: Contest, block: Sides, partitions: Sequence[Partition]) -> None:
        cells = np.arange(contest.exposed.size)
        self.under = cells_under(cells, block, contest.shape)
        starts = cells.repeat(self.under.shape[1])
        self.covers = sparse.csr_array((np.ones(self.under.size), (self.under.ravel(), starts)))
        members = [sparse.csr_array((contest.exposed * 1.0, (p.region_of, cells))) for p in partitions]
        self.needs = np.concatenate([p.needs for p in partitions])
        self.majority = partitions[0].majority
        self.partitions = len(partitions)
        self.flips = (sparse.vstack(members) @ self.covers).tocoo()
        # Flips beyond a region's need are wasted. Saying so makes the relaxation far tighter.
        self.flips.data = np.minimum(self.flips.data, self.needs[self.flips.row])

    def _short(self, lacking: Counts) -> Counts:
        """For each region, how many more regions of its partition must fall."""
        fallen = (lacking <= 0).reshape(self.partitions, -1)
        return np.maximum(self.majority - fallen.sum(axis=1), 0).repeat(fallen.shape[1])

    def _worth(self, lacking: Counts) -> NDArray[np.float64]:
        """For a block at each cell, the parts of standing regions that it would take, added up."""
        lack = np.where(self._short(lacking) > 0, lacking.clip(0), 0)[self.flips.row]
        parts = np.minimum(self.flips.data, lack) / np.maximum(lack, 1)
        return np.bincount(self.flips.col, parts, minlength=len(self.under)).astype(np.float64)

    def least(self) -> int:
        """A lower bound: no block is worth more than the best one."""
        regions = self._short(self.needs).reshape(self.partitions, -1)[:, 0].sum()
        return math.ceil(regions / (self._worth(self.needs).max() or 1) - _SLACK)

    def greedy(self, deadline: float) -> Counts | None:
        """A placement that always takes the free block of most worth, if that succeeds in time."""
        lacking, free, corners = self.needs.copy(), np.ones(len(self.under), bool), []
        while self._short(lacking).any():
            worth = self._worth(lacking) * free
            if not worth.any() or time.monotonic() > deadline:
                return None
            corners.append(corner := worth.argmax())
            free[self.covers[self.under[corner]].indices] = False
            its = self.flips.col == corner
            lacking[self.flips.row[its]] -= self.flips.data[its].astype(int)
        return np.array(corners, int)

    def program(self, seconds: float) -> tuple[int | None, Counts | None]:
        """One binary variable says that a block starts at a cell, and one that a region falls."""
        size, regions = len(self.under), len(self.needs)
        fallen = sparse.kron(sparse.eye_array(self.partitions), np.ones((1, regions // self.partitions)))
        rows = [[-self.covers, None], [self.flips, sparse.diags_array(-1.0 * self.needs)], [None, fallen]]
        least = np.repeat([-1, 0, self.majority], [size, regions, self.partitions])
        answer = milp(
            np.arange(size + regions) < size,
            constraints=LinearConstraint(sparse.block_array(rows), lb=least),
            integrality=1,
            bounds=Bounds(0, 1),
            options={"time_limit": seconds, "mip_rel_gap": 0},
        )
        if answer.status == _INFEASIBLE:
            return None, None
        if answer.status not in (_OPTIMAL, _TIME_LIMIT):
            raise Unsolved(f"the solver gave up: {answer.message}")
        at_least = math.ceil(max(answer.mip_dual_bound or 0, 0) - _SLACK)
        return at_least, None if answer.x is None else np.flatnonzero(answer.x[:size] > 0.5)


def _solve(
    contest: Contest, block: Sides, partitions: Sequence[Partition], seconds: float
) -> tuple[int | None, Counts | None]:
    """The solver's answer, or the greedy one where that is better or is already known to be the best."""
    deadline = time.monotonic() + seconds
    search = _Search(contest, block, partitions)
    least, quick = search.least(), search.greedy(deadline)
    checkpoint((least, quick))
    is_settled = quick is not None and len(quick) == least
    left = deadline - time.monotonic()
    if is_settled or left <= 0 or search.under.size * len(partitions) > MOST_SOLVED:
        return least, quick
    bound, corners = search.program(left)
    found = [each for each in (quick, corners) if each is not None]
    return None if bound is None else max(least, bound), min(found, key=len, default=None)

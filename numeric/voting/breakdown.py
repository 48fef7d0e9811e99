"""The fewest disjoint noise blocks that overturn a vote, by integer programming."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from workings.derivations.errors import InputError, Unsolved
from workings.numeric.voting.contest import Contest, Partition, cells_under
from workings.numeric.voting.election import Counts, Sides, fitting
from workings.numeric.worker import TimedOut, run

MOST_TERMS = 2_000_000  # cells x block area x partitions
_OPTIMAL, _TIME_LIMIT, _INFEASIBLE = 0, 1, 2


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

    With `all_shifts` one placement must do so on every shifted partition. When the time is up, the
    answer is a range. The placement is recounted before it is returned.
    """
    sides = fitting(block, contest.shape, "block")
    regions = fitting(contest.shape if region is None else region, contest.shape, "region")
    if not 0 < seconds < math.inf:
        raise InputError(f"the time limit must be a positive number of seconds, not {seconds}")
    shifts = math.prod(r for r, n in zip(regions, contest.shape, strict=True) if all_shifts and r < n)
    if (terms := contest.exposed.size * math.prod(sides) * shifts) > MOST_TERMS:
        raise Unsolved(f"cells x block area x partitions is {terms:,}, and the solver takes {MOST_TERMS:,}")
    partitions = contest.shifted_partitions(regions) if all_shifts else [contest.partition(regions)]
    try:  # in a worker, because the solver does not heed Ctrl-C
        at_least, corners = run(_solve, contest, sides, partitions, seconds, seconds=2 * seconds + 10)
    except TimedOut:
        return Breakdown(0, None)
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


def _solve(
    contest: Contest, block: Sides, partitions: Sequence[Partition], seconds: float
) -> tuple[int | None, Counts | None]:
    """One binary variable says that a block starts at a cell, and one that a region falls."""
    size = contest.exposed.size
    cells = np.arange(size)
    under = cells_under(cells, block, contest.shape)
    covers = sparse.csr_array((np.ones(under.size), (under.ravel(), cells.repeat(under.shape[1]))))
    members = sparse.vstack(
        [sparse.csr_array((contest.exposed * 1.0, (p.region_of, cells))) for p in partitions]
    )
    needs = np.concatenate([p.needs for p in partitions])
    flips = (members @ covers).tocoo()
    # Flips beyond a region's need are wasted. Saying so makes the relaxation far tighter.
    flips.data = np.minimum(flips.data, needs[flips.row])
    fallen = sparse.block_diag([np.ones((1, len(p.needs))) for p in partitions])
    matrix = sparse.block_array([[-covers, None], [flips, sparse.diags_array(-1.0 * needs)], [None, fallen]])
    least = np.concatenate([-np.ones(size), np.zeros(len(needs)), [p.majority for p in partitions]])
    answer = milp(
        np.arange(size + len(needs)) < size,
        constraints=LinearConstraint(matrix, lb=least),
        integrality=1,
        bounds=Bounds(0, 1),
        options={"time_limit": seconds, "mip_rel_gap": 0},
    )
    if answer.status == _INFEASIBLE:
        return None, None
    if answer.status not in (_OPTIMAL, _TIME_LIMIT):
        raise Unsolved(f"the solver gave up: {answer.message}")
    at_least = math.ceil(max(answer.mip_dual_bound or 0, 0) - 1e-6)
    return at_least, None if answer.x is None else np.flatnonzero(answer.x[:size] > 0.5)

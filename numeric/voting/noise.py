"""How often random blocks, or salt-and-pepper noise, overturn the national and the regional vote."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from workings.numeric.runs import Progress, Seed, Workers, simulate
from workings.numeric.voting.contest import Contest, Partition, cells_under
from workings.numeric.voting.election import Counts, Sides, fitting

_CHUNK_CELLS = 2**24
_LEVELS = 40


@dataclass(frozen=True, eq=False)
class Curves:
    """At each level of noise, in how many of the trials each vote is overturned."""

    levels: NDArray[np.float64] | Counts
    national: Counts
    regional: Counts
    trials: int

    def median(self, overturned: Counts) -> float | None:
        """The first level at which half of the trials are overturned, if there is one."""
        reached = self.levels[2 * overturned >= self.trials]
        return reached[0].item() if len(reached) else None


def random_blocks(
    contest: Contest,
    block: int | Sides,
    region: int | Sides,
    *,
    trials: int = 1000,
    seed: Seed = 0,
    executor: Workers = None,
    progress: Progress | None = None,
) -> Curves:
    """Drop blocks one by one, each uniformly among the places still free. A level is a number of blocks.

    A trial that runs out of room first counts as never overturned.
    """
    sides = fitting(block, contest.shape, "block")
    trial = partial(
        _drop_blocks, contest, sides, (contest.partition(contest.shape), contest.partition(region))
    )
    chunk = min(1000, max(1, _CHUNK_CELLS // contest.exposed.size))
    falls = simulate(trial, trials, seed=seed, chunk=chunk, executor=executor, progress=progress)
    levels = np.arange(np.flatnonzero(falls.any(axis=0)).max(initial=0) + 1)
    national, regional = falls.cumsum(axis=1)[:, levels]
    return Curves(levels, national, regional, trials)


def salt_and_pepper(
    contest: Contest,
    region: int | Sides,
    *,
    trials: int = 1000,
    seed: Seed = 0,
    executor: Workers = None,
    progress: Progress | None = None,
) -> Curves:
    """Make each cell noisy independently. A level is the chance of that, up to twice the national tie."""
    nation, partition = contest.partition(contest.shape), contest.partition(region)
    leader, rival = contest.shares
    levels = np.linspace(0, float((leader - rival) / leader), _LEVELS + 1)
    trial = partial(_sprinkle, contest, nation, partition, levels)
    chunk = min(1000, max(1, _CHUNK_CELLS // contest.exposed.size))
    national, regional = simulate(trial, trials, seed=seed, chunk=chunk, executor=executor, progress=progress)
    return Curves(levels, national, regional, trials)


def _drop_blocks(
    contest: Contest, block: Sides, partitions: tuple[Partition, ...], rng: np.random.Generator, size: int
) -> Counts:
    """For each partition, how many trials are first overturned by the k-th block."""
    cells, exposed = contest.exposed.size, contest.exposed
    # Going through the corners in random order, and skipping those without room, is uniform at each drop.
    order = rng.permuted(np.tile(np.arange(cells, dtype=np.int32), (size, 1)), axis=1)
    reach, back = (2 * block[0] - 1, 2 * block[1] - 1), np.subtract(block, 1)
    reach_from = np.roll(np.arange(cells).reshape(contest.shape), back, axis=(0, 1)).ravel()
    free = np.ones((size, cells), bool)
    dropped = np.zeros(size, int)
    lacking = [np.tile(p.needs, (size, 1)) for p in partitions]
    short = np.array([np.full(size, p.majority - (p.needs == 0).sum()) for p in partitions])
    fell = np.where(short > 0, -1, 0)
    for corners in order.T:
        standing = np.flatnonzero((fell < 0).any(axis=0))
        if not len(standing):
            break
        trials = standing[free[standing, corners[standing]]]
        if not len(trials):
            continue
        dropped[trials] += 1
        free[trials[:, None], cells_under(reach_from[corners[trials]], reach, contest.shape)] = False
        under = cells_under(corners[trials], block, contest.shape)
        for partition, lack, left, first in zip(partitions, lacking, short, fell, strict=True):
            regions = partition.region_of[under]
            met = trials[:, None], np.sort(regions, axis=1)
            stood = (lack[met] > 0) & (np.diff(met[1], axis=1, prepend=-1) > 0)  # each region once
            np.subtract.at(lack, (trials[:, None], regions), exposed[under].astype(int))
            left[trials] -= (stood & (lack[met] <= 0)).sum(axis=1)
            now = trials[(left[trials] <= 0) & (first[trials] < 0)]
            first[now] = dropped[now]
    most = cells // (block[0] * block[1])
    return np.array([np.bincount(first[first >= 0], minlength=most + 1) for first in fell])


def _sprinkle(
    contest: Contest,
    nation: Partition,
    partition: Partition,
    levels: NDArray[np.float64],
    rng: np.random.Generator,
    size: int,
) -> Counts:
    """How many trials are overturned at each level. Each level adds noise to that of the one before."""
    exposed = np.bincount(partition.region_of[contest.exposed], minlength=len(partition.needs))
    flipped = np.zeros((size, len(exposed)), int)
    overturned = []
    for before, level in zip([0, *levels[:-1]], levels, strict=True):
        flipped += rng.binomial(exposed - flipped, (level - before) / (1 - before))
        national = flipped.sum(axis=1) >= nation.needs[0]
        regional = (flipped >= partition.needs).sum(axis=1) >= partition.majority
        overturned.append((national.sum(), regional.sum()))
    return np.array(overturned).T

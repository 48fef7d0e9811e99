"""The flag experiment of section 4, on flags whose white cells are placed uniformly at random."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from workings.derivations.errors import InputError
from workings.numeric.runs import Progress, Seed, Workers, generator, simulate
from workings.numeric.voting.contest import cells_under
from workings.numeric.voting.election import Counts, Grid, Sides, fitting, region_sums

SHAPE = (15, 24)
REGIONS = ((5, 4), (3, 3))
PRINTED_FLIPS = 35
NEAR = 2  # a run is like the paper's if it flips this near to as many cells
OUTCOMES = (
    "Black wins the national vote",
    *(f"White wins by {height}x{width} regions" for height, width in REGIONS),
    "all three, as in the paper",
)

Flags = NDArray[np.bool_]  # true where white


@dataclass(frozen=True)
class FlagNoise:
    """The white cells of a flag, and the blocks, which may overlap, that blacken each at `rate`."""

    white: int = 207
    blocks: int = 7
    block: int | Sides = 5
    rate: float = 0.7

    def __post_init__(self) -> None:
        cells = SHAPE[0] * SHAPE[1]
        if not cells / 2 < self.white <= cells:
            raise InputError(f"a white flag has {cells // 2 + 1} to {cells} white cells, not {self.white}")
        if not 0 <= self.blocks <= cells:
            raise InputError(f"the number of blocks must be from 0 to {cells}, not {self.blocks}")
        if not 0 <= self.rate <= 1:
            raise InputError(f"the rate is a probability, from 0 to 1, not {self.rate}")
        fitting(self.block, SHAPE, "block")

    def draw(self, rng: np.random.Generator, size: int) -> tuple[Flags, Flags]:
        """Flags before and after the noise."""
        cells = SHAPE[0] * SHAPE[1]
        before = rng.permuted(np.tile(np.arange(cells) < self.white, (size, 1)), axis=1)
        noisy = np.zeros_like(before)
        for corners in rng.integers(cells, size=(self.blocks, size)):
            np.put_along_axis(
                noisy, cells_under(corners, fitting(self.block, SHAPE, "block"), SHAPE), True, 1
            )
        after = before & ~(noisy & (rng.random(before.shape) < self.rate))
        return before.reshape(size, *SHAPE), after.reshape(size, *SHAPE)


@dataclass(frozen=True, eq=False)
class FlagRuns:
    """`runs[f]` trials flipped f cells, and `outcomes[k, f]` of those had the k-th of `OUTCOMES`."""

    runs: Counts
    outcomes: Counts

    @property
    def mean_flips(self) -> float:
        """The mean number of cells that turn black."""
        return float(np.average(np.arange(len(self.runs)), weights=self.runs))

    def among(self, fewest: int = 0, most: int = SHAPE[0] * SHAPE[1]) -> tuple[int, dict[str, int]]:
        """The number of trials with flips in this range, and how many of them had each outcome."""
        counts = self.outcomes[:, fewest : most + 1].sum(axis=1).tolist()
        return int(self.runs[fewest : most + 1].sum()), dict(zip(OUTCOMES, counts, strict=True))


def flag_experiment(
    noise: FlagNoise | None = None,
    *,
    trials: int = 100_000,
    seed: Seed = 0,
    executor: Workers = None,
    progress: Progress | None = None,
) -> FlagRuns:
    """Run the experiment many times. The noise is the paper's unless another is given."""
    trial = partial(_flags, noise or FlagNoise())
    counts = simulate(trial, trials, seed=seed, chunk=5000, executor=executor, progress=progress)
    return FlagRuns(counts[0], counts[1:])


def one_flag(noise: FlagNoise | None = None, seed: Seed = 0) -> tuple[Grid, Grid]:
    """A single flag before and after the noise."""
    before, after = (noise or FlagNoise()).draw(generator(seed), 1)
    return Grid(before[0].astype(np.int8), ("Black", "White")), Grid(
        after[0].astype(np.int8), ("Black", "White")
    )


def _flags(noise: FlagNoise, rng: np.random.Generator, size: int) -> Counts:
    _, after = noise.draw(rng, size)
    national, *regional = (
        np.sign(2 * region_sums(after, sides) - sides[0] * sides[1]).sum(axis=(1, 2))
        for sides in (SHAPE, *REGIONS)
    )
    outcomes = [national < 0, *(lead > 0 for lead in regional)]
    flips = noise.white - after.sum(axis=(1, 2))
    chosen = [np.ones(size, bool), *outcomes, np.all(outcomes, axis=0)]
    return np.array([np.bincount(flips[each], minlength=noise.white + 1) for each in chosen])

"""The tail of a sum by importance sampling, which shares nothing with the convolution."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp, softmax

from workings.numeric.runs import Seed, Workers, simulate
from workings.numeric.sums.lattice import Floats

_DRAWS = 2**20  # in one chunk


class SampledTail(NamedTuple):
    """A simulated value and its standard error."""

    value: float
    error: float


@dataclass(frozen=True)
class DrawnCopies:
    """`count` copies of `value(u1, u2, ...)`, for independent uniform numbers.

    `edges` cuts each number's range into cells. Cells are drawn with tilted probabilities, and the
    numbers uniformly within them, so the estimate is unbiased however the cells are chosen.
    """

    value: Callable[..., Floats]
    edges: Sequence[Floats]
    count: int


@dataclass(frozen=True)
class _Cells:
    source: DrawnCopies
    corners: Floats
    widths: Floats
    log_mass: Floats
    values: Floats

    @classmethod
    def of(cls, source: DrawnCopies) -> "_Cells":
        corners, widths = (
            np.reshape(np.meshgrid(*map(part, source.edges)), (len(source.edges), -1))
            for part in (lambda edges: edges[:-1], np.diff)
        )
        return cls(source, corners, widths, np.log(widths).sum(axis=0), source.value(*corners + widths / 2))


def sampled_tail(
    sources: Sequence[DrawnCopies], threshold: float, trials: int, *, seed: Seed = 0, executor: Workers = None
) -> SampledTail:
    """P(sum > threshold), with the draws tilted so that the threshold is a typical sum."""
    cells = [_Cells.of(source) for source in sources]

    def excess(tilt: float) -> float:
        means = (
            each.source.count * softmax(each.log_mass + tilt * each.values) @ each.values for each in cells
        )
        return sum(means) - threshold

    steepest = 600 / (max(np.ptp(each.values) for each in cells) or 1)
    tilt = 0.0 if excess(0) >= 0 else steepest if excess(steepest) <= 0 else brentq(excess, 0, steepest)
    chunk = max(1, min(_DRAWS // sum(source.count for source in sources), 4096))
    trial = partial(_trial, cells, tilt, threshold)
    mean, square = simulate(trial, trials, seed=seed, chunk=chunk, executor=executor) / trials
    return SampledTail(float(mean), float(np.sqrt(max(square - mean**2, 0) / trials)))


def _trial(
    cells: Sequence[_Cells], tilt: float, threshold: float, rng: np.random.Generator, size: int
) -> Floats:
    total, log_ratio = reduce(np.add, (_draw(each, tilt, rng, size) for each in cells))
    weights = np.exp(log_ratio[total > threshold])
    return np.array([weights.sum(), (weights**2).sum()])


def _draw(cells: _Cells, tilt: float, rng: np.random.Generator, size: int) -> Floats:
    exponents = cells.log_mass + tilt * cells.values
    chosen = rng.choice(len(exponents), size * cells.source.count, p=softmax(exponents))
    uniform = cells.corners[:, chosen] + cells.widths[:, chosen] * rng.random(
        (len(cells.widths), len(chosen))
    )
    both = np.stack([cells.source.value(*uniform), logsumexp(exponents) - tilt * cells.values[chosen]])
    return both.reshape(2, size, -1).sum(axis=2)

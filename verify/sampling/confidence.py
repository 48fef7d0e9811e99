"""Confidence intervals that hold at every sample size, with no appeal to the central limit theorem."""

import math
from typing import Any

import numpy as np

from workings.numeric.evaluation.floats.arrays import Array

# The false-alarm rate of one claim, so that a run of 10,000 stays within one in a million.
RATE = 1e-10


def proportion(hits: Any, draws: int, rate: float) -> tuple[Array, Array]:
    """Bounds on a probability that fail with a chance of at most `rate`, by Chernoff's inequality."""
    share, level = np.asarray(hits, dtype=float) / draws, math.log(2 / rate) / draws
    return _lower(share, level), 1 - _lower(1 - share, level)


def _lower(share: Array, level: float) -> Array:
    """The least p whose Kullback-Leibler divergence from `share` is within `level`."""
    # A lower end is returned, so stopping early only widens the interval.
    low, high = np.maximum(share - math.sqrt(level / 2), 0), share
    with np.errstate(all="ignore"):
        for _ in range(24):
            p = (low + high) / 2
            rest = np.where(share < 1, (1 - share) * (np.log1p(-share) - np.log1p(-p)), 0)
            far = share * np.log(share / p) + rest > level
            low, high = np.where(far, p, low), np.where(far, high, p)
    return low


def margin(variance: float, span: float, draws: int, rate: float) -> float:
    """How far the mean of draws within a range of width `span` can be from the truth.

    It is the empirical Bernstein bound of Maurer and Pontil, on both sides, from the sample's `variance`.
    """
    level = math.log(4 / rate)
    return math.sqrt(2 * variance * level / draws) + 7 * span * level / (3 * (draws - 1))

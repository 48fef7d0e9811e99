"""Draws under an event that is too rare to wait for.

Every draw is a function of a few standard normal scores. Their space is cut into boxes, the boxes in
which the event cannot happen are dropped, and draws from the others are rejected as usual. A box is
judged from probes, so a very thin part of an event can be lost.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy  # its parts are slow to import, and load on first use
from sympy import Basic

from workings.derivations.errors import Unsolved
from workings.numeric.evaluation.floats.arrays import CONNECTIVES, Array, Columns, evaluate

FARTHEST = 37.0  # the tail beyond it underflows
_MOST_SCORES = 6
_PROBES = 2_000_000

_SCIPY_NAMES = {
    "random": "uniform",
    "standard_exponential": "expon",
    "standard_gamma": "gamma",
    "standard_cauchy": "cauchy",
    "standard_t": "t",
    "binomial": "binom",
    "geometric": "geom",
    "negative_binomial": "nbinom",
}


def _scipy_law(name: str, *parameters: Any) -> Any:
    """The law that a method of NumPy's generator draws from."""
    if name == "wald":
        return scipy.stats.invgauss(parameters[0] / parameters[1], scale=parameters[1])
    if name == "hypergeometric":
        return scipy.stats.hypergeom(parameters[0] + parameters[1], parameters[0], parameters[2])
    return getattr(scipy.stats, _SCIPY_NAMES.get(name, name))(*parameters)


class Scores:
    """Stands in for a generator, and turns one column of normal scores into each set of draws."""

    def __init__(self, columns: Iterator[Array]) -> None:
        self.columns = columns

    def __call__(self, name: str, *parameters: Any) -> Array:
        z = next(self.columns)
        if name == "standard_normal":
            return z
        if not any(np.ndim(parameter) for parameter in parameters):
            distinct, back = np.unique(z, return_inverse=True)
            return _quantile(_scipy_law(name, *parameters), distinct)[back]
        return _quantile(_scipy_law(name, *parameters), z)


def _quantile(law: Any, z: Array) -> Array:
    tail = scipy.special.ndtr(-np.abs(z))
    if not hasattr(law, "pmf"):
        return np.where(z < 0, law.ppf(tail), law.isf(tail))

    def short(k: Array) -> Any:  # SciPy's discrete quantiles give out in the far tail
        return np.where(z < 0, law.cdf(k) < tail, law.sf(k) > tail)

    step, k = 1.0, np.full(z.size, -1.0)
    while short(k + step).any() and step < 2**52:
        step *= 2
    while (step := step / 2) >= 1:
        k += step * short(k + step)
    return k + 1


class Boxes:
    """Boxes of scores that cover `event`. `columns(scores)` gives the variables, a row for each draw."""

    def __init__(self, event: Basic, columns: Callable[[Array], Columns], dimension: int) -> None:
        if not 0 < dimension <= _MOST_SCORES:
            raise Unsolved("the event is too rare to sample, and depends on too many variables")
        self._event, self._columns = event.to_nnf(), columns
        self._grid = np.array(list(itertools.product((0, 0.5, 1), repeat=dimension)))
        edges = (0, 2, 5, 12, FARTHEST) if dimension < 4 else (0, FARTHEST)
        sides = [side for a, b in itertools.pairwise(edges) for side in ((a, b), (-b, -a))]
        fresh = np.array(list(itertools.product(sides, repeat=dimension)))  # box, score, end
        boxes, share, axis, probes = fresh[:0], np.empty(0), np.empty(0, int), 0
        while True:
            probes += len(fresh) * len(self._grid) + 5000
            judged = self._judge(fresh)
            boxes, share, axis = (
                np.concatenate(pair) for pair in zip((boxes, share, axis), judged, strict=True)
            )
            masses = np.abs(np.diff(scipy.special.ndtr(-np.abs(boxes)))).prod(axis=(1, 2))
            if not masses.sum() > 0:
                raise Unsolved("the event was never met in sampling: its probability is 0, or next to it")
            if masses[share == 1].sum() > masses.sum() / 4 or probes > _PROBES:
                break
            doubt = masses * (share < 1)
            order = np.argsort(-doubt)[:1000]
            cut = order[: np.searchsorted(np.cumsum(doubt[order]), 0.99 * doubt.sum()) + 1]
            fresh = np.stack([boxes[cut], boxes[cut]])
            middle = boxes[cut, axis[cut]].mean(axis=1)
            fresh[0, np.arange(cut.size), axis[cut], 1] = fresh[1, np.arange(cut.size), axis[cut], 0] = middle
            fresh = np.concatenate(fresh)
            boxes, share, axis = (np.delete(part, cut, axis=0) for part in (boxes, share, axis))
        self._boxes, self.mass = boxes, float(masses.sum())
        self._shares = masses / self.mass

    def _judge(self, boxes: Array) -> tuple[Array, Array, Any]:
        """The boxes that may meet the event, the share of their probes that do, and the axis to halve."""
        count, dimension = boxes.shape[:2]
        scores = boxes[:, None, :, 0] + np.diff(boxes)[:, None, :, 0] * self._grid
        columns, size = self._columns(scores.reshape(-1, dimension)), count * len(self._grid)
        slopes = 1e-3 * np.diff(boxes)[:, :, 0] / FARTHEST

        def possible(condition: Any) -> Any:
            if not condition.is_Relational:
                return CONNECTIVES[type(condition).__name__](*map(possible, condition.args))
            gap = evaluate(condition.lhs - condition.rhs, columns, size).reshape(count, -1)
            low, high = np.fmin.reduce(gap, axis=1), np.fmax.reduce(gap, axis=1)
            cube = gap.reshape(count, *[3] * dimension)
            bend = sum(
                np.abs(np.diff(cube, 2, 1 + j)).reshape(count, -1).max(axis=1) for j in range(dimension)
            )
            margin = np.where(np.isnan(bend), np.inf, bend)  # between probes it may bend further
            straddles = (low - margin <= 0) & (high + margin >= 0) & (high > low)
            for j in range(dimension):
                change = np.abs(np.diff(cube, 1, 1 + j)).reshape(count, -1).max(axis=1) / (high - low)
                slopes[:, j] += np.where(straddles, np.nan_to_num(change), 0)
            return straddles | evaluate(condition, columns, size).reshape(count, -1).any(axis=1)

        with np.errstate(all="ignore"):
            kept = possible(self._event)
        share = evaluate(self._event, columns, size).reshape(count, -1).mean(axis=1)
        return boxes[kept], share[kept], slopes[kept].argmax(axis=1)

    def scores(self, rng: np.random.Generator, size: int) -> Array:
        """Standard normal scores, given that they lie in one of the boxes."""
        boxes = self._boxes[rng.choice(self._shares.size, size, p=self._shares)]
        tails = scipy.special.ndtr(-np.abs(boxes))
        tail = tails[:, :, 0] + np.diff(tails)[:, :, 0] * rng.random(boxes.shape[:2])
        return -np.sign(boxes.sum(axis=2)) * scipy.special.ndtri(tail)

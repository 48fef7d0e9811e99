"""Simulated hypotheses on real geometry, and what is tallied of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, ndtri

from workings.derivations import InputError
from workings.derivations.hashing.premises import BASIS
from workings.numeric.hashing.geometry import Array, barycentric
from workings.numeric.hashing.scenes import model_pool, noisy, observe, random_poses, with_random_basis
from workings.numeric.hashing.scores import Hypotheses
from workings.numeric.hashing.setting import Setting
from workings.numeric.runs import Progress, Workers, generator, simulate

CONFIDENCE = 0.95
FITTED_POINTS = 25  # in the models to which the paper fits its prior
_MODELS = 256  # the random models from which each trial takes one
_PAIRS = 2**20  # of a disc and an image point, in one chunk
_MOST_PAIRS = 2**24  # in one trial


class Measured(NamedTuple):
    """A simulated value and its 95% confidence interval."""

    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Measured":
        """The same measurement in another unit."""
        return Measured(*(float(factor * x) for x in self))


@dataclass(frozen=True)
class Run:
    """How an experiment is run: its trials, its seed, and its workers.

    `model` (m, 2) takes the place of the random models. With `posed`, its coordinates are pixels,
    and it is only shifted.
    """

    trials: int | None = None
    seed: int = 0
    model: ArrayLike | None = None
    posed: bool = False
    executor: Workers = None
    progress: Progress | None = None

    def sized(self, trials: int) -> tuple["Run", int]:
        """This run with a default for its number of trials, and that number."""
        trials = trials if self.trials is None else self.trials
        if trials < 100:
            raise InputError(f"an experiment needs at least 100 trials, not {trials}")
        return replace(self, trials=trials), trials

    def part(self, index: int, parts: int) -> "Run":
        """One of several equal stages, which report their progress as one."""
        if (progress := self.progress) is None:
            return self
        return replace(self, progress=lambda done, total: progress(index * total + done, parts * total))

    def tally(
        self, summary: Callable[[Hypotheses, np.random.Generator], Array], setting: Setting, present: bool
    ) -> Array:
        """The sum of `summary` over chunks of true hypotheses, or of false ones."""
        pairs = setting.discs * max(setting.others, setting.discs)
        if pairs > _MOST_PAIRS:
            raise InputError(f"a trial would compare {pairs} pairs of points, and the limit is {_MOST_PAIRS}")
        trial = partial(_trial, summary, self._models(setting), self.posed, setting, present)
        return simulate(
            trial,
            self.trials or 0,
            seed=(self.seed, setting.m, setting.n, present),
            chunk=min(max(_PAIRS // pairs, 1), 4096),
            executor=self.executor,
            progress=self.progress,
        )

    def _models(self, setting: Setting) -> Array:
        if self.model is None:
            if self.posed:
                raise InputError("only a model of your own can be taken as already posed")
            return _random_models(self.seed, setting.m)
        model = np.asarray(self.model, float)
        if model.ndim != 2 or model.shape[1] != 2 or not np.isfinite(model).all():
            raise InputError("a model is an array of finite points, with the shape (m, 2)")
        if len(model) < setting.m:
            raise InputError(f"the model has {len(model)} points, and the experiment needs {setting.m}")
        if len(np.unique(model, axis=0)) < len(model):
            raise InputError("the model holds a point twice")
        model, extent = model - model.min(axis=0), np.ptp(model, axis=0).max()
        if self.posed and extent > setting.size:
            raise InputError(
                f"the model is {extent:g} across, and does not fit an image of side {setting.size:g}"
            )
        return model[None] / (1 if self.posed else extent)


@lru_cache(maxsize=8)
def _random_models(seed: int, m: int) -> Array:
    return model_pool(generator(seed, m), _MODELS, m)


def _trial(
    summary: Callable[[Hypotheses, np.random.Generator], Array],
    pool: Array,
    posed: bool,
    setting: Setting,
    present: bool,
    rng: np.random.Generator,
    count: int,
) -> Array:
    """A false hypothesis has a plausible pose, as one that a search would try, over clutter alone."""
    models = with_random_basis(rng, pool[rng.integers(len(pool), size=count)])[:, : setting.m]
    if posed:
        places = models + rng.random((count, 1, 2)) * (setting.size - models.max(axis=1, keepdims=True))
    else:
        places = random_poses(rng, models, setting.size)
    seen = noisy(rng, places, setting.sigma, setting.outliers)
    others = seen[:, BASIS:] if present else seen[:, :0]
    points = observe(rng, others, setting.others, setting.size, setting.occlusion)
    coordinates = barycentric(models[:, BASIS:], models[:, :BASIS])
    return summary(Hypotheses(coordinates, seen[:, :BASIS], points, setting), rng)


def histogram(values: Array, edges: Array) -> NDArray[np.float64]:
    """Counts at or below the first edge, in each bin (a, b], and above the last edge."""
    return np.bincount(np.searchsorted(edges, values.ravel()), minlength=len(edges) + 1).astype(float)


def share(events: float, trials: float) -> Measured:
    """A proportion, with the interval of Clopper and Pearson."""
    tail = (1 - CONFIDENCE) / 2
    low = betaincinv(events, trials - events + 1, tail) if events else 0.0
    high = betaincinv(events + 1, trials - events, 1 - tail) if events < trials else 1.0
    return Measured(float(events / trials), float(low), float(high))


def powers(values: Array) -> Array:
    """The sums of the 0th to the 4th power, over the last axis."""
    return np.stack([(values.astype(float) ** order).sum(axis=-1) for order in range(5)], axis=-1)


def mean_and_variance(sums: Array) -> tuple[Measured, Measured]:
    """Both from `powers`, with normal intervals."""
    count = sums[0]
    _, mean, second, third, fourth = sums / count
    variance = max(second - mean**2, 0)
    central = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4
    z = ndtri((1 + CONFIDENCE) / 2)

    def about(value: float, scatter: float) -> Measured:
        error = z * np.sqrt(max(scatter, 0) / count)
        return Measured(float(value), float(max(value - error, 0)), float(value + error))

    return about(mean, variance), about(variance * count / (count - 1), central - variance**2)

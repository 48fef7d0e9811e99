"""The laws of a hypothesis's total weight on real geometry, from seeded samples.

The paper's model takes the discs as independent and disjoint. Real ones share a basis, overlap, and
are cut by the border. These are the hypotheses of `trials`, drawn so as to reach any n and far tails.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, ndtri

from workings.derivations import InputError
from workings.derivations.hashing.premises import BASIS
from workings.numeric import Bounds
from workings.numeric.hashing.formulas import spread
from workings.numeric.hashing.geometry import Array, barycentric
from workings.numeric.hashing.planting import plant, tilts
from workings.numeric.hashing.scenes import model_pool, noisy, random_poses, with_random_basis
from workings.numeric.hashing.scores import Hypotheses
from workings.numeric.hashing.setting import Setting
from workings.numeric.hashing.trials import CONFIDENCE
from workings.numeric.runs import generator

Index = NDArray[np.intp]

MOST_MODEL_POINTS = 500
_SEED = 1993
_FINEST = 1e-12  # σ over the image's side
_NEAREST = 4  # clutter points that are drawn round each disc, in a crowded image
_CROWD = 200  # points; fewer are all drawn
_PAIRS = 2**19  # of a disc and an image point, in one chunk
_FEWEST_BEYOND = 30  # samples above a level, for its interval to be trusted


@dataclass(frozen=True)
class Sample:
    """Rising `totals`, the probability that each stands for, and the random model that each came from."""

    totals: Array
    masses: Array
    models: Index

    @classmethod
    def of(cls, totals: Array, masses: Array, models: Index) -> "Sample":
        """From draws in any order."""
        order = totals.argsort()
        order = order[masses[order] > 0]
        return cls(totals[order], masses[order], models[order])

    def tail(self, levels: Array | float) -> Array:
        """P(total > level)."""
        tails = np.r_[self.masses[::-1].cumsum()[::-1], 0]
        return np.minimum(tails[self.totals.searchsorted(levels, "right")], 1)

    def sf(self, level: float) -> Bounds:
        """P(total > level), with a 95% interval that allows for draws that share a model."""
        value, last = float(self.tail(level)), float(self.totals[-_FEWEST_BEYOND])
        if level > last:
            return Bounds(0.0, value, self.sf(last).upper)
        count = self.models.max() + 1
        shares = np.bincount(self.models, self.masses * (self.totals > level), count)
        error = float(ndtri((1 + CONFIDENCE) / 2) * shares.std() * np.sqrt(count))
        error = max(error, 3 * value / len(self.totals))  # even if all the draws agree
        return Bounds(max(value - error, 0.0), value, min(value + error, 1.0))

    def isf(self, rate: float) -> float:
        """The least level of 0 or more whose tail is at most `rate`."""
        levels = np.r_[0, self.totals]
        return float(levels[(self.tail(levels) <= rate).argmax()])


@dataclass(frozen=True)
class _Bases:
    """Random models in a random order, whose first three points are a basis. Each model has as many."""

    models: Index
    points: Array
    coordinates: Array


@lru_cache(maxsize=2)
def _bases(m: int) -> _Bases:
    if m > MOST_MODEL_POINTS:
        raise InputError(
            f"rates on real geometry are simulated for m up to {MOST_MODEL_POINTS}, not {m}; "
            "`roc --law independent` gives those of the paper's model"
        )
    rng = generator(_SEED, m)
    pool = model_pool(rng, int(np.clip(2e6 // m**3, 32, 2000)), m)
    models = np.tile(np.arange(len(pool)), min(20_000, 10**6 // m) // len(pool))
    points = with_random_basis(rng, pool[models])
    return _Bases(models, points, barycentric(points[:, BASIS:], points[:, :BASIS]))


@lru_cache(maxsize=8)
def real_true_total(setting: Setting, clutter: bool = True) -> Sample:
    """The total of a true hypothesis. A point of `clutter`, if there is any, replaces each hidden one."""
    bases, rng = _bases(setting.m), generator(_SEED, setting.m, 1)
    others = max(setting.n - setting.m, 0) * clutter
    count = int(np.clip(4e8 // _pairs(setting), 4000, 20_000))
    chosen, totals = np.arange(count) % len(bases.models), []
    for some in _chunks(chosen, setting):
        seen, coordinates = _seen(rng, setting, bases.points[some]), bases.coordinates[some]
        basis, own = seen[:, :BASIS], seen[:, BASIS:]
        instead = setting.size * rng.random(own.shape) if clutter else np.inf
        own = np.where(rng.random((*own.shape[:2], 1)) < setting.occlusion, instead, own)
        points = np.hstack([own, _clutter(rng, coordinates @ basis, others, setting.size)])
        totals.append(Hypotheses(coordinates, basis, points, setting).weight())
    return Sample.of(np.concatenate(totals), np.full(count, 1 / count), bases.models[chosen])


def real_false_total(setting: Setting) -> Sample:
    """The total of a false hypothesis, by importance sampling."""
    return _false_total(replace(setting, occlusion=0.0))


@lru_cache(maxsize=8)
def _false_total(setting: Setting) -> Sample:
    bases, rng = _bases(setting.m), generator(_SEED, setting.m, 0)
    spreads = spread(setting.sigma, bases.coordinates[..., 1], bases.coordinates[..., 2])
    ladder, count = tilts(setting, spreads), int(np.clip(1.6e5 / np.sqrt(_pairs(setting)), 600, 20_000))
    thetas, log_means = np.array([(tilt.theta, tilt.log_mean) for tilt in ladder]).T
    parts = []
    for rung, tilt in enumerate(ladder):
        for some in _chunks(rng.choice(len(spreads), count, p=tilt.choice), setting):
            basis, coordinates = _seen(rng, setting, bases.points[some])[:, :BASIS], bases.coordinates[some]
            points = _clutter(rng, coordinates @ basis, setting.others, setting.size)
            totals, log_ratios = plant(rng, tilt, Hypotheses(coordinates, basis, points, setting))
            # Each total is credited mostly to the tilt that draws it most often.
            log_ratios += log_softmax(totals[:, None] * thetas - log_means, axis=1)[:, rung]
            masses = np.exp(log_ratios) / (count * len(spreads) * tilt.choice[some])
            parts.append((totals, masses, bases.models[some]))
    return Sample.of(*map(np.concatenate, zip(*parts, strict=True)))


def _seen(rng: np.random.Generator, setting: Setting, models: Array) -> Array:
    if setting.sigma < _FINEST * setting.size:
        raise InputError(
            f"sigma = {setting.sigma:g} is lost in the rounding of an image of side {setting.size:g}"
        )
    return noisy(rng, random_poses(rng, models, setting.size), setting.sigma, setting.outliers)


def _is_crowd(count: int, discs: int) -> bool:
    return count > max(_CROWD, (_NEAREST + 1) * discs)


def _pairs(setting: Setting) -> int:
    """About how many pairs of a disc and a point one draw compares."""
    discs, others = setting.discs, setting.others
    return discs * ((_NEAREST + 1) * discs if _is_crowd(others, discs) else max(others, discs))


def _chunks(chosen: Index, setting: Setting) -> Iterator[Index]:
    size = max(_PAIRS // _pairs(setting), 1)
    return (chosen[start : start + size] for start in range(0, len(chosen), size))


def _clutter(rng: np.random.Generator, centres: Array, count: int, size: float) -> Array:
    """Uniform points for each scene. Of a crowd, only those nearest the `centres` (scenes, discs, 2).

    Then places that hold no point are infinite, and the first few are left so, for points to be planted.
    """
    scenes, discs, _ = centres.shape
    if not _is_crowd(count, discs):
        return size * rng.random((scenes, count, 2))
    middles = centres @ np.array([1, 1j])
    radii = size * np.sqrt(rng.exponential(size=(scenes, discs, _NEAREST)).cumsum(axis=2) / (np.pi * count))
    places = middles[..., None] + radii * np.exp(2j * np.pi * rng.random(radii.shape))
    # What lies within the reach of an earlier disc has been drawn already.
    drawn = np.zeros(places.shape, bool)
    for disc in range(discs - 1):
        reach = radii[:, disc, -1, None, None]
        drawn[:, disc + 1 :] |= np.abs(places[:, disc + 1 :] - middles[:, disc, None, None]) < reach
    points = np.stack([places.real, places.imag], axis=-1)
    points[drawn | ((points < 0) | (points > size)).any(axis=-1)] = np.inf
    return np.hstack([np.full(centres.shape, np.inf), points.reshape(scenes, -1, 2)])

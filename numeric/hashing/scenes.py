"""Random models, bases, poses and images. The first axis runs over scenes."""

from itertools import permutations
from math import isqrt, sqrt

import numpy as np

from workings.derivations.errors import InputError
from workings.derivations.hashing.premises import BASIS, GREATEST_DISTANCE_RATIO, OUTLIER_WIDTH
from workings.numeric.hashing.geometry import Array, is_stable

_SWEEPS = 40
_FORESHORTENING = (0.5, 1.0)
_SIDE = (0.4, 0.7)  # of the posed unit square, as a share of the image's side
_MOST_POINTS = (int(GREATEST_DISTANCE_RATIO / sqrt(2)) + 1) ** 2


def random_models(rng: np.random.Generator, count: int, m: int) -> Array:
    """Models (count, m, 2), uniform in the unit square given that no distance is 10 times another.

    Hardly any uniform sample of 25 points keeps that rule, so this runs Metropolis from a grid. No grid
    of more than 64 points keeps it, and such models are plainly uniform.
    """
    if m <= BASIS:
        raise InputError(f"a random model has at least 4 points, not {m}")
    if m > _MOST_POINTS:
        return rng.random((count, m, 2))
    side = isqrt(m - 1) + 1
    cells = rng.random((count, side**2)).argsort(axis=1)[:, :m].T
    points = (cells % side + 1j * (cells // side)) / (side - 1)
    squares = np.abs(points[:, None] - points) ** 2
    others, upper = ~np.eye(m, dtype=bool), np.triu_indices(m, 1)
    for sweep in range(_SWEEPS):
        reach = 1 if sweep % 2 else 0.5 / side
        for i in range(m):
            moved = points[i] + reach * ([1, 1j] @ rng.uniform(-1, 1, (2, count)))
            moved = moved.real % 1 + 1j * (moved.imag % 1)
            before, offset = squares[i].copy(), points - moved
            squares[i] = squares[:, i] = (offset.real**2 + offset.imag**2) * others[i, :, None]
            pairs = squares[upper]
            kept = pairs.max(axis=0) <= GREATEST_DISTANCE_RATIO**2 * pairs.min(axis=0)
            points[i] = np.where(kept, moved, points[i])
            squares[i] = squares[:, i] = np.where(kept, squares[i], before)
    return np.stack([points.real.T, points.imag.T], axis=-1)


def model_pool(rng: np.random.Generator, count: int, m: int) -> Array:
    """Random models, less the rare ones whose first points lie too nearly on a line to hold a basis."""
    models = random_models(rng, count, m)
    triples = list(permutations(range(min(m, 6)), BASIS))
    return models[is_stable(models[:, triples]).any(axis=1)]


def with_random_basis(rng: np.random.Generator, models: Array) -> Array:
    """Each model with its points in a random order, in which the first three are a stable basis."""
    ordered, left = np.empty_like(models), np.arange(len(models))
    for attempt in range(2000):
        order = rng.random((len(left), models.shape[1])).argsort(axis=1)
        ordered[left] = models[left[:, None], order]
        left = left[~is_stable(ordered[left, :BASIS])]
        if not left.size:
            return ordered
        if left.size == len(models) and attempt * len(models) > 5000:
            break
    raise InputError("the model's points lie too nearly on one line: hardly any three are a stable basis")


def random_poses(rng: np.random.Generator, models: Array, size: float) -> Array:
    """Models in the unit square as turned, foreshortened, scaled and placed inside an image."""
    count = (len(models), 1)
    points = (models @ np.array([1, 1j])) * np.exp(2j * np.pi * rng.random(count))
    points = points.real + 1j * points.imag * rng.uniform(*_FORESHORTENING, count)
    points *= np.exp(2j * np.pi * rng.random(count)) * size * rng.uniform(*_SIDE, count)
    posed = np.stack([points.real, points.imag], axis=-1)
    posed -= posed.min(axis=1, keepdims=True)
    return posed + rng.random((*count, 2)) * (size - posed.max(axis=1, keepdims=True))


def noisy(rng: np.random.Generator, points: Array, sigma: float, outliers: float = 0.0) -> Array:
    """Points as a sensor reports them. A share `outliers` of them has wider noise."""
    wide = rng.random((*points.shape[:-1], 1)) < outliers
    return points + rng.standard_normal(points.shape) * np.where(wide, OUTLIER_WIDTH * sigma, sigma)


def observe(rng: np.random.Generator, seen: Array, n: int, size: float, occlusion: float) -> Array:
    """Images (count, n, 2) that start with the points `seen`. Clutter takes all other places."""
    count, m, _ = seen.shape
    images = size * rng.random((count, max(n, m), 2))
    np.copyto(images[:, :m], seen, where=rng.random((count, m, 1)) >= occlusion)
    return images

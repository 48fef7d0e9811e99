"""Views of an image of unknown size that leave out its strays.

One far feature stretches the box round them all, so that the rest look like one tight cluster. But far
features may also be the model's own, round a cluster of clutter. So each view is searched in turn.
"""

from collections.abc import Sequence
from math import ceil
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from workings.numeric.hashing.geometry import Array

View: TypeAlias = list[NDArray[np.intp]]  # for each image, the indices of the features that are kept

FEWEST = 4  # three features fix a pose, and one more tests it
_CORE = 0.7  # the share of the features, those nearest the middle, that is in every view
_GAP = 0.3  # a stray lies outside the others' box by more than this share of its longer side


def views(images: Sequence[Array]) -> list[View]:
    """Nested views of images that share a frame, from the narrowest to the one of all their features."""
    ends = [image.reshape(len(image), -1, 2) for image in images]
    low, high = np.vstack([e.min(axis=1) for e in ends]), np.vstack([e.max(axis=1) for e in ends])
    middle = np.median((low + high) / 2, axis=0)
    distances = np.maximum(middle - low, high - middle).max(axis=1)
    kept = distances <= np.sort(distances)[max(ceil(_CORE * len(low)), FEWEST) - 1]
    masks: list[NDArray[np.bool_]] = []
    while not kept.all():
        least, most = low[kept].min(axis=0), high[kept].max(axis=0)
        gaps = np.maximum(least - low, high - most).max(axis=1)
        nearest, allowed = gaps[~kept].min(), _GAP * (most - least).max()
        if nearest > allowed and kept.sum() >= FEWEST + (masks[-1].sum() if masks else 0):
            masks.append(kept)
        kept = gaps <= max(nearest, allowed)
    starts = np.cumsum([len(image) for image in images])[:-1]
    return [[np.flatnonzero(part) for part in np.split(mask, starts)] for mask in [*masks, kept]]


def fixes_a_pose(features: Array) -> bool:
    """Whether there are enough points or segments, and they do not lie along one line."""
    if len(features) < FEWEST:
        return False
    points = features.reshape(-1, 2)
    long, wide = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return bool(wide > 1e-3 * long)


def holds(features: Array, others: Array) -> bool:
    """Whether none of the `others` would be a stray beside some features."""
    points, places = features.reshape(-1, 2), others.reshape(-1, 2)
    gap = np.maximum(points.min(axis=0) - places, places - points.max(axis=0)).max()
    return bool(gap <= _GAP * np.ptp(points, axis=0).max())

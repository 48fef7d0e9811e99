"""Affine coordinates, and the paper's rule for a stable basis. Leading axes are batches."""

import numpy as np
from numpy.typing import NDArray

from workings.derivations.hashing.premises import LEAST_ANGLE

Array = NDArray[np.floating]

_LEAST_SLOPE = float(np.tan(float(LEAST_ANGLE)))


def barycentric(points: Array, basis: Array) -> Array:
    """The coordinates (1 − α − β, α, β), (..., m, 3), of points (..., m, 2) in a basis (..., 3, 2)."""
    origin = basis[..., :1, :]
    first, second, offset = basis[..., 1:2, :] - origin, basis[..., 2:, :] - origin, points - origin
    area = _cross(first, second)
    alpha, beta = _cross(offset, second) / area, _cross(first, offset) / area
    return np.stack([1 - alpha - beta, alpha, beta], axis=-1)


def is_stable(basis: Array) -> NDArray[np.bool_]:
    """Whether the axes of a basis (..., 3, 2) are further than the least angle from one line."""
    first, second = basis[..., 1, :] - basis[..., 0, :], basis[..., 2, :] - basis[..., 0, :]
    return np.abs(_cross(first, second)) > _LEAST_SLOPE * np.abs((first * second).sum(axis=-1))


def _cross(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]

"""Least-squares poses of many hypotheses at once, refitted as each gains a matched point."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]


class Prediction(NamedTuple):
    """Where a model point should be seen, the variance of its residual over σ², and the Kalman gain."""

    place: Array
    variance: Array
    gain: Array


@dataclass
class Refit:
    """Poses, held as the fitted image places of a model basis, with their covariance over σ².

    The last axis runs over hypotheses, which keeps every operation on contiguous rows: `corners` has
    the shape (3, 2, H) and `covariance`, which x and y share, (3, 3, H).
    """

    corners: Array
    covariance: Array

    @classmethod
    def of(cls, corners: Array) -> Self:
        """Start from the three image points that each hypothesis pairs with its basis."""
        identity = np.eye(3, dtype=corners.dtype)[..., None]
        return cls(corners.copy(), np.repeat(identity, corners.shape[-1], axis=-1))

    def predict(self, barycentric: Array) -> Prediction:
        """Project one model point for each hypothesis, given its barycentric coordinates (3, H)."""
        shared = np.einsum("ijh,jh->ih", self.covariance, barycentric)
        variance = 1 + np.einsum("ih,ih->h", shared, barycentric)
        return Prediction(np.einsum("ixh,ih->xh", self.corners, barycentric), variance, shared / variance)

    def update(self, prediction: Prediction, residual: Array, matched: NDArray[np.bool_]) -> None:
        """Refit the `matched` hypotheses to a point seen at `prediction.place + residual`."""
        gain = prediction.gain * matched
        self.corners += gain[:, None] * residual
        self.covariance -= gain[:, None] * (gain * prediction.variance)

    def take(self, kept: NDArray[np.intp]) -> Self:
        """The hypotheses at some indices."""
        return type(self)(self.corners.take(kept, axis=-1), self.covariance.take(kept, axis=-1))

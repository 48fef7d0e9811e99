"""Three tests of a batch of hypotheses, each comparing every model point with every image point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workings.numeric.hashing.formulas import disc_ratio, spread, weight
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.refit import Refit
from workings.numeric.hashing.setting import Setting

_REFIT_CUTOFF = 3.5  # a likelihood ratio loses nothing by a wide disc


@dataclass(frozen=True)
class Hypotheses:
    """Model points in barycentric `coordinates` (H, m − 3, 3), the image `basis` (H, 3, 2) paired with
    their own, and the other image `points` (H, n − 3, 2)."""

    coordinates: Array
    basis: Array
    points: Array
    setting: Setting

    @cached_property
    def spreads(self) -> Array:
        """σe of each disc."""
        return spread(self.setting.sigma, self.coordinates[..., 1], self.coordinates[..., 2])

    @cached_property
    def centres(self) -> Array:
        """The centre of each disc."""
        return self.coordinates @ self.basis

    @cached_property
    def _planes(self) -> Array:
        """Single precision is faster, and serves unless the noise is lost in its rounding."""
        coarse = self.setting.sigma > 1e-4 * self.setting.size
        return np.ascontiguousarray(self.points.transpose(2, 0, 1), np.float32 if coarse else np.float64)

    @cached_property
    def squares(self) -> Array:
        """The squared distance from each disc's centre to each point."""
        centres = self.centres.astype(self._planes.dtype)
        x, y = (plane[:, None] - centres[..., axis, None] for axis, plane in enumerate(self._planes))
        return np.add(np.square(x, out=x), np.square(y, out=y), out=x)

    @property
    def _density(self) -> float:
        return self.points.shape[1] / self.setting.size**2

    def weight(self) -> Array:
        """The paper's test: the sum over discs of the weight of the nearest point inside."""
        return disc_weights(np.sqrt(self.squares.min(axis=2)), self.spreads, self.setting.cutoff).sum(axis=1)

    def ratio(self) -> Array:
        """The log likelihood ratio, with the discs taken as independent."""
        spreads, (count, discs, points) = self.spreads.ravel(), self.squares.shape
        radii = (self.setting.cutoff * self.spreads[..., None]).astype(np.float32)
        inside = np.flatnonzero(self.squares <= radii**2)
        weights = weight(np.sqrt(self.squares.ravel()[inside]), spreads[inside // points])
        found = np.bincount(inside // points, weights, count * discs).astype(float).reshape(count, discs)
        return np.log(disc_ratio(found, self._density, self.setting.occlusion, self.setting.cutoff)).sum(
            axis=1
        )

    def refit(self) -> Array:
        """The log likelihood ratio with the pose refitted after each likely match, tightest disc first."""
        order = self.spreads.argsort(axis=1)[..., None]
        fit = Refit.of(np.ascontiguousarray(self.basis.transpose(1, 2, 0)))
        rows, total = np.arange(len(order)), np.zeros(len(order))
        # A match must be likelier than none, and by a margin if points are rarely hidden.
        empty = disc_ratio(0.0, self._density, self.setting.occlusion, _REFIT_CUTOFF)
        for coordinates in np.take_along_axis(self.coordinates, order, axis=1).transpose(1, 2, 0):
            prediction = fit.predict(coordinates)
            offsets = self._planes - prediction.place.astype(self._planes.dtype)[..., None]
            nearest = offsets[:, rows, (offsets[0] ** 2 + offsets[1] ** 2).argmin(axis=1)]
            spreads = self.setting.sigma * np.sqrt(prediction.variance)
            found = disc_weights(np.hypot(*nearest), spreads, _REFIT_CUTOFF)
            ratio = disc_ratio(found, self._density, self.setting.occlusion, _REFIT_CUTOFF)
            fit.update(prediction, nearest, ratio > 2 * np.maximum(empty, 0.25))
            total += np.log(ratio)
        return total


def disc_weights(distances: Array, spreads: Array, cutoff: float) -> Array:
    """The weight of a point at each distance from the centre of its disc, and 0 outside the disc."""
    return weight(distances, spreads) * (distances <= cutoff * spreads)

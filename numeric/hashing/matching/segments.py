"""Fragments of line segments as a sensor reports them."""

from functools import cache
from math import pi
from typing import Any, NamedTuple

import numpy as np
from sympy import lambdify

from workings.derivations.hashing import segments as derived
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.clutter import Clutter
from workings.numeric.hashing.matching.poses import Frame
from workings.numeric.hashing.matching.sensor import NEAREST, Equations, Pairs, Sensor, pose_rows

_OVERSHOOT = 5, 0.05  # a fragment may pass each end of its segment by so many σ, and this share of it


class Placing(NamedTuple):
    """Where points lie beside segments: their offset, their foot from 0 to 1, and the segments' length."""

    offset: Array
    foot: Array
    length: Array


@cache
def _formulas() -> Any:
    arguments = [*derived.START, *derived.END, *derived.SEEN]
    return lambdify(arguments, [derived.OFFSET, derived.FOOT, derived.LENGTH], [{"sqrt": np.sqrt}], cse=True)


def placing(segments: Array, points: Array) -> Placing:
    """Place points (..., 2) beside segments (..., 2, 2)."""
    start, end = segments[..., 0, :], segments[..., 1, :]
    return Placing(*_formulas()(*(point[..., axis] for point in (start, end, points) for axis in (0, 1))))


def lengths_of(segments: Array) -> Array:
    """The lengths of segments (n, 2, 2)."""
    return np.hypot(*(segments[:, 1] - segments[:, 0]).T)


def normals(segments: Array) -> Array:
    """The unit vectors to the left of segments (..., 2, 2)."""
    along = segments[..., 1, :] - segments[..., 0, :]
    return along[..., ::-1] * [-1, 1] / np.hypot(along[..., :1], along[..., 1:])


def offset_rows(model: Array, projected: Array, feet: Array) -> Array:
    """How the offsets of points with these feet (k, 2) fall as a pose changes: rows (k, 2, 6)."""
    beside = model[:, :1] + feet[..., None] * (model[:, 1:] - model[:, :1])
    return pose_rows(normals(projected)[:, None], beside)


class SegmentSensor(Sensor):
    """Fragments (n, 2, 2). Clutter may crowd in place and, independently of that, in direction."""

    kind = "segments"

    def __init__(self, image: Array, frame: Frame, sigma: float, occlusion: float) -> None:
        super().__init__(image, frame, sigma, occlusion)
        along = image[:, 1] - image[:, 0]
        self.lengths = lengths_of(image)
        # Upright and level lines are common, so keep them away from the edges of the cells.
        directions = (np.arctan2(along[:, 1:], along[:, :1]) + 0.3) % pi
        self.clutter.append(Clutter(directions, np.array([pi]), 2 * sigma / float(np.median(self.lengths))))
        self.log_density = self.log_density + self.clutter[1].log_each()

    def overshoot(self, length: Array) -> Array:
        """How far a fragment may pass either end of a segment of this length."""
        return _OVERSHOOT[0] * self.sigma + _OVERSHOOT[1] * length

    def _log_area(self, ends: Placing) -> Array:
        """Given its offsets, a fragment is still free to slide for some way along its segment."""
        length, over = ends.length[..., 0], self.overshoot(ends.length)
        extent = np.abs(ends.foot[..., 1] - ends.foot[..., 0]) * length
        within = (np.abs(ends.foot - 0.5) * ends.length < ends.length / 2 + over).all(axis=-1) & (extent > 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(
                within, np.log(self.sigma**2 * ((length + 2 * over[..., 0]) / extent - 1)), np.inf
            )

    def near(self, model: Array, pose: Array) -> Pairs:
        """For each model segment, the few fragments along it whose ends have the least offsets."""
        ends = placing((model @ pose.T)[:, None, None], self.image)
        misfit = np.where(np.isfinite(self._log_area(ends)), (ends.offset**2).sum(axis=-1), np.inf)
        nearest = np.argpartition(misfit, NEAREST)[:, :NEAREST]
        return np.column_stack([np.arange(len(model)).repeat(NEAREST), nearest.ravel()])

    def equations(self, model: Array, pose: Array, pairs: Pairs) -> Equations:
        """One equation for the offset of each end of the fragment."""
        segments = model[pairs[:, 0]]
        projected = segments @ pose.T
        ends = placing(projected[:, None], self.image[pairs[:, 1]])
        rows = offset_rows(segments, projected, ends.foot)
        return Equations(rows / self.sigma, ends.offset / self.sigma, self._log_area(ends))

    def typical(self, model: Array, pose: Array) -> tuple[Array, float]:
        """Fragments are taken to be as long as the image's median one, and in the middle of their segment."""
        projected = model @ pose.T
        length = lengths_of(projected)[:, None]
        feet = 0.5 + np.minimum(np.median(self.lengths) / length, 1) * [-0.5, 0.5]
        rows = offset_rows(model, projected, feet).reshape(-1, 6) / self.sigma
        log_area = self._log_area(Placing(0 * feet, feet, length)).mean()
        return rows.T @ rows / len(model), float(log_area - np.log(pi * self.frame.area))

"""The image's frame, and the prior over the poses that a search covers."""

from dataclasses import dataclass
from math import log, pi, sqrt
from typing import Any, TypeAlias

import numpy as np

from workings.derivations.errors import InputError
from workings.numeric.hashing.geometry import Array

Scale: TypeAlias = tuple[float, float] | None  # the least and the greatest magnification

LEAST_FORESHORTENING = 0.1  # the ratio of a pose's singular values: a tilt of 84°
MIRRORED = 0.1  # the prior share of mirror images

_LEAST_RADIUS = 4  # in σ; a smaller image of the model is a blur
# The model's centre is anywhere that keeps it whole in the frame, in the frame, or near the frame.
_PLACES = np.array([0.65, 0.3, 0.05])


@dataclass(frozen=True)
class Frame:
    """The rectangle in which features are seen."""

    origin: Array
    sides: Array

    @property
    def area(self) -> float:
        """Its area."""
        return float(self.sides.prod())

    @property
    def centre(self) -> Array:
        """Its centre."""
        return self.origin + self.sides / 2


class Poses:
    """The affine poses under which one model is looked for, with a prior density.

    Here a pose is a 2×3 matrix that acts on the model once it is centred and has unit root mean
    square radius. Its scale, the root mean square of its singular values, is uniform between
    `least` and `most`. Their ratio is uniform too, as for a plane that faces a random way.

    By default the model may span the frame's diagonal. An image with few features for each of the
    model's (`crowding`) may be cropped to it, so there it may span more.
    """

    def __init__(
        self, model: Array, frame: Frame, sigma: float, crowding: float, scale: Scale = None
    ) -> None:
        points = model.reshape(-1, 2)
        self.frame = frame
        self.centre = points.mean(axis=0)
        self.radius = float(np.sqrt(points.var(axis=0).sum()))
        placed = self.normalised(points)
        angles = np.linspace(0, 2 * pi, 24, endpoint=False)
        reach = placed[:, :2] @ [np.cos(angles), np.sin(angles)]
        self.outline = placed[np.unique(reach.argmax(axis=0))]
        diagonals = min(max(sqrt(4 / crowding), 1), 2.5)
        self.least, self.most = (
            (_LEAST_RADIUS * sigma, diagonals * float(np.hypot(*frame.sides) / np.ptp(reach, axis=0).max()))
            if scale is None
            else (scale[0] * self.radius, scale[1] * self.radius)
        )
        if self.most <= self.least:
            raise InputError(
                f"sigma = {sigma:g} is too large to make out a model in an image of "
                f"{frame.sides[0]:g} × {frame.sides[1]:g}; it is in the image's own units"
            )

    def normalised(self, model: Array) -> Array:
        """Points of the model in the homogeneous coordinates that poses act on."""
        return np.concatenate([(model - self.centre) / self.radius, np.ones_like(model[..., :1])], axis=-1)

    def for_model(self, pose: Array) -> Array:
        """The same pose, for the model in its own coordinates."""
        linear = pose[:, :2] / self.radius
        return np.column_stack([linear, pose[:, 2] - linear @ self.centre])

    def typical(self) -> Array:
        """A pose of middling scale and tilt, in the middle of the frame."""
        return np.column_stack(
            [np.diag([1.13, 0.85]) * (0.6 * self.least + 0.4 * self.most), self.frame.centre]
        )

    def log_density(self, pose: Array) -> float:
        """The log of the prior density of a pose's six entries."""
        spanned = self.outline[:, :2] @ pose[:, :2].T
        sides, offset = self.frame.sides, pose[:, 2] - self.frame.centre
        # A tenth of the frame allows for the error of the fit.
        room = np.maximum(sides - np.ptp(spanned, axis=0), 0) + sides / 10
        boxes = np.array([room, sides, 2 * sides])
        offsets = np.array([offset + (spanned.min(axis=0) + spanned.max(axis=0)) / 2, offset, offset])
        place = _PLACES @ ((np.abs(offsets) <= boxes / 2).all(axis=1) / boxes.prod(axis=1))
        return float(log_linear_density(pose, self.least, self.most)) + (log(place) if place else -np.inf)


def project(model: Array, pose: Array) -> Array:
    """Points or segments under a 2×3 pose."""
    return model @ pose[:, :2].T + pose[:, 2]


def log_linear_density(poses: Array, least: Any, most: Any) -> Array:
    """The log of the prior density of the linear parts of poses (2, 3, ...)."""
    (a, b), (c, d) = poses[:, :2]
    square, determinant = (a * a + b * b + c * c + d * d) / 2, a * d - b * c
    gap = np.sqrt(np.maximum(square * square - determinant * determinant, 0))
    major, scale = square + gap, np.sqrt(square)  # the singular values are √(square ± gap)
    allowed = (least <= scale) & (scale <= most) & (np.abs(determinant) >= LEAST_FORESHORTENING * major)
    chance = np.where(determinant > 0, 1 - MIRRORED, MIRRORED) / ((most - least) * (1 - LEAST_FORESHORTENING))
    # The volume element vanishes at a similarity. A floor keeps the density finite, and its mass below 1.
    volume = 4 * pi**2 * major * np.maximum(gap, major / 40)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(allowed, np.log(chance * scale / volume), -np.inf)

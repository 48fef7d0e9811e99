"""Whole scenes with a known answer: a model of points and segments, in clutter of several kinds."""

from dataclasses import dataclass
from math import pi
from typing import Literal, TypeAlias

import numpy as np

from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.poses import project
from workings.numeric.hashing.matching.segments import lengths_of, normals
from workings.numeric.hashing.scenes import noisy, random_models, random_poses

ClutterKind: TypeAlias = Literal["uniform", "blobs", "ramp", "patch"]

SIZE = 500.0
_LENGTHS = (0.2, 0.5)  # of a model's segments, as a share of its side
_FRAGMENTS = (0.5, 1.0)  # of a fragment, as a share of its segment


@dataclass(frozen=True)
class Scene:
    """A model's points and segments, its pose (2×3), and what the two sensors report."""

    points: Array
    segments: Array
    pose: Array
    image_points: Array
    image_segments: Array

    def error(self, pose: Array | None) -> float:
        """The root mean square distance of the model's points, under a pose, from where they belong."""
        if pose is None:
            return np.inf
        return float(np.sqrt((project(self.points, pose - self.pose) ** 2).sum(axis=1).mean()))


def random_scene(
    rng: np.random.Generator,
    *,
    present: bool = True,
    m: int = 25,
    n: int = 100,
    sigma: float = 2.5,
    segment_sigma: float = 2.5,
    occlusion: float = 0.25,
    clutter: ClutterKind = "uniform",
) -> Scene:
    """A scene of side `SIZE`, with m model features and n image features of each kind."""
    points = random_models(rng, 1, m)[0]
    segments = _segments(rng.uniform(0.15, 0.85, (m, 2)), rng.uniform(*_LENGTHS, m), rng.uniform(0, pi, m))
    posed = random_poses(rng, points[None], SIZE)[0]
    pose = np.linalg.lstsq(np.insert(points, 2, 1, axis=1), posed)[0].T
    fragments = _fragments(rng, project(segments, pose), segment_sigma)
    seen_points, seen_fragments = (
        some[present & (rng.random(m) >= occlusion)] for some in (noisy(rng, posed, sigma), fragments)
    )
    count = n - len(seen_fragments)
    lengths = lengths_of(fragments)[rng.integers(m, size=count)]
    directions = rng.uniform(0, pi, count)
    if clutter != "uniform":  # as in a street: most lines run in one of two directions
        upright = directions[0] + rng.integers(2, size=count) * pi / 2 + rng.normal(0, 0.1, count)
        directions = np.where(rng.random(count) < 0.7, upright, directions)
    stray_points = random_clutter(rng, n - len(seen_points), clutter)
    stray_segments = _segments(random_clutter(rng, count, clutter), lengths, directions)
    image_points = rng.permutation(np.vstack([seen_points, stray_points]))
    return Scene(
        points, segments, pose, image_points, rng.permutation(np.vstack([seen_fragments, stray_segments]))
    )


def random_clutter(rng: np.random.Generator, count: int, kind: ClutterKind) -> Array:
    """Independent points: even, in a few normal blobs, thinning out from a corner, or most in one square."""
    points = rng.random((20 * count, 2))
    crowded = rng.random((len(points), 1)) < rng.uniform(0.5, 1)
    if kind == "blobs":
        blobs = rng.integers(1, 7)
        blob = rng.integers(blobs, size=len(points))
        centres, widths = rng.uniform(0.1, 0.9, (blobs, 2)), rng.uniform(0.04, 0.15, (blobs, 1))
        points = np.where(crowded, rng.normal(centres[blob], widths[blob]), points)
    elif kind == "ramp":
        points **= 2
    elif kind == "patch":
        side = rng.uniform(0.2, 0.6)
        points = np.where(crowded, points * side + rng.random(2) * (1 - side), points)
    return SIZE * points[(np.abs(points - 0.5) < 0.5).all(axis=1)][:count]


def _segments(middles: Array, lengths: Array, directions: Array) -> Array:
    half = np.column_stack([np.cos(directions), np.sin(directions)]) * lengths[:, None] / 2
    return np.stack([middles - half, middles + half], axis=1)


def _fragments(rng: np.random.Generator, segments: Array, sigma: float) -> Array:
    """A piece of each segment, anywhere along it, whose ends are moved sideways."""
    share = rng.uniform(*_FRAGMENTS, (len(segments), 1))
    feet = rng.random(share.shape) * (1 - share) + share * [0, 1]
    ends = segments[:, :1] + feet[..., None] * (segments[:, 1:] - segments[:, :1])
    return ends + rng.normal(0, sigma, (*feet.shape, 1)) * normals(segments)[:, None]

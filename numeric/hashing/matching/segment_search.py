"""The search for a model of segments. Three lines fix a pose, through the corners of their triangle.

Where a fragment lies along a side of that triangle is the same under every pose. So most
hypotheses fall to six comparisons, before any pose is computed.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workings.derivations.errors import InputError
from workings.derivations.hashing.premises import LEAST_ANGLE
from workings.numeric.hashing.formulas import log_residual_density
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.bases import BATCH, ORDERS, enough, least_used
from workings.numeric.hashing.matching.poses import Poses, log_linear_density
from workings.numeric.hashing.matching.segments import (
    SegmentSensor,
    lengths_of,
    normals,
    offset_rows,
    placing,
)
from workings.numeric.hashing.matching.sensor import Proposal, Round, leaders

Index = NDArray[np.intp]

_LEAST_SINE = float(np.sin(float(LEAST_ANGLE)))
_BLOCK = 12_000  # triples of fragments that are tried together
_LONGEST = 24  # segments that may be in a basis, or refit a hypothesis before the judge takes over
_ROUGHEST = 0.6  # the greatest standard error of a corner, as a share of the side
_MOST_GROWN = 1500


class Triangles(NamedTuple):
    """The triangles of T triples of lines. The last axis runs over them.

    Corner i, in `corners` (3, 2, T), faces line i. `spans` (3, 2, T) tells where each segment starts
    and ends on its side, which runs from 0 at corner i + 1 to 1 at corner i + 2. `errors` (3, T)
    are the standard errors of those places, over σ.
    """

    triples: Index
    corners: Array
    spans: Array
    errors: Array


class Crossings:
    """Where the lines of segments (n, 2, 2) cross, pair by pair."""

    def __init__(self, segments: Array) -> None:
        self._segments = segments
        ends = placing(segments[None, :, None], segments[:, None])
        sines = np.diff(ends.offset)[..., 0] / ends.length[0]
        # Far from the origin, rounding may part the two sines of a pair.
        self._steep = np.minimum(np.abs(sines), np.abs(sines.T)) > _LEAST_SINE
        with np.errstate(divide="ignore", invalid="ignore"):
            self._feet = -ends.offset[..., 0] / np.diff(ends.offset)[..., 0]  # on the first of the pair
            variances = (1 - self._feet) ** 2 + self._feet**2
            self._errors = np.sqrt(variances + variances.T) / np.abs(sines * ends.length[0])

    def triangles(self, triples: Index) -> Triangles:
        """The triangles of those triples (3, T) that have no two lines nearly parallel."""
        triples = triples[:, self._steep[triples, triples[[1, 2, 0]]].all(axis=0)]
        first, second = (triples, triples[[2, 0, 1]]), (triples, triples[[1, 2, 0]])
        start, side = self._feet[first], self._feet[second] - self._feet[first]
        side[side == 0] = 1e-9
        origins, ends = self._segments[triples].transpose(2, 0, 3, 1)
        corners = (origins + start[:, None] * (ends - origins))[[2, 0, 1]]
        middle, half = (0.5 - start) / side, 0.5 / np.abs(side)
        errors = np.hypot((1 - middle) * self._errors[first], middle * self._errors[second]) / np.abs(side)
        return Triangles(triples, corners, np.stack([middle - half, middle + half], axis=1), errors)


class SegmentSearch:
    """Proposes poses of the models, starting with the longest fragments, whose lines are the surest."""

    seconds_each = 5e-8

    def __init__(self, sensor: SegmentSensor, models: Sequence[Array], priors: Sequence[Poses]) -> None:
        self._sensor, self._priors = sensor, priors
        self._models = [poses.normalised(model) for model, poses in zip(models, priors, strict=True)]
        # Short fragments spoil many a basis that is seen, so lines need twice as many as points.
        self._bases = [
            _choose(model[..., :2], 2 * enough(len(model), sensor.occlusion)) for model in self._models
        ]
        count = sum(bases.triples.shape[1] for bases in self._bases)
        self.hypotheses = comb(len(sensor.image), 3) * len(ORDERS) * count

    def _blocks(self) -> Iterator[Index]:
        longest, parts, count = np.argsort(-self._sensor.lengths), [], 0
        for last in range(2, len(longest)):
            first, second = np.triu_indices(last, 1)
            parts.append(longest[np.stack([first, second, np.full_like(first, last)])])
            count += len(first)
            if count >= _BLOCK or last == len(longest) - 1:
                yield np.hstack(parts)
                parts, count = [], 0

    def __iter__(self) -> Iterator[Round]:
        sigma, crossings = self._sensor.sigma, Crossings(self._sensor.image)
        for start in range(0, max(bases.triples.shape[1] for bases in self._bases), BATCH):
            for block in self._blocks():
                seen = crossings.triangles(block)
                steady = (
                    sigma * seen.errors < _ROUGHEST * np.maximum(np.abs(seen.spans).max(axis=1), 1)
                ).all(0)
                seen = Triangles._make(part[..., steady] for part in seen)
                for index, bases in enumerate(self._bases):
                    chosen = Triangles._make(part[..., start : start + BATCH] for part in bases)
                    if count := chosen.triples.shape[1]:
                        yield Round(self._grow(index, chosen, seen), block.shape[1] * len(ORDERS) * count)

    def _hypotheses(
        self, poses: Poses, bases: Triangles, seen: Triangles
    ) -> tuple[Index, Index, Array, Array]:
        """Those whose fragments lie within their segments: the bases, triples, poses and log prior odds."""
        sensor = self._sensor
        slack = 1.5 * sensor.sigma * seen.errors
        low, high = (
            (seen.spans[:, 0] + slack).astype(np.float32),
            (seen.spans[:, 1] - slack).astype(np.float32),
        )
        margin = 0.1 * np.diff(bases.spans, axis=1)[:, 0]
        limits = np.array([bases.spans[:, 0] - margin, bases.spans[:, 1] + margin], np.float32)[..., None]
        extents = np.diff(seen.spans, axis=1)[:, 0]
        which, triples, corners, spans = [], [], [], []
        for order in ORDERS:
            # An odd order runs along each side the other way.
            even = (order[1] - order[0]) % 3 == 1
            starts, ends = (low[order], high[order]) if even else (1 - high[order], 1 - low[order])
            basis, triple = np.nonzero(
                ((starts[:, None] >= limits[0]) & (ends[:, None] <= limits[1])).all(axis=0)
            )
            which.append(basis)
            triples.append(seen.triples[order[:, None], triple])
            corners.append(seen.corners[order[:, None], :, triple])
            spans.append(extents[order[:, None], triple])
        basis, triple = np.concatenate(which), np.hstack(triples)
        inverse = np.linalg.inv(np.insert(bases.corners, 2, 1, axis=1).T)
        pose = np.einsum("ihx,hij->xjh", np.hstack(corners), inverse[basis])
        odds = log_linear_density(pose, 0.8 * poses.least, 1.2 * poses.most)
        odds[(np.abs(pose[:, 2].T - sensor.frame.centre) > sensor.frame.sides).any(axis=1)] = -np.inf
        # The nearer fragments come to filling their segments, the rarer is such a triple in clutter.
        filled = np.hstack(spans) / np.diff(bases.spans, axis=1)[:, 0, basis]
        promise = odds / 2 + np.log(np.minimum(filled, 0.7)).sum(axis=0)
        kept = leaders(promise, min(_MOST_GROWN / max(len(promise), 1), 0.7))
        kept = kept[np.isfinite(odds[kept])]
        return basis[kept], triple[:, kept], pose[..., kept], odds[kept]

    def _grow(self, index: int, bases: Triangles, seen: Triangles) -> list[Proposal]:
        """Pair one model segment after another with its likeliest fragment, and refit after each."""
        sensor, model, poses = self._sensor, self._models[index], self._priors[index]
        which, triples, pose, scores = self._hypotheses(poses, bases, seen)
        members = _by_nearness(model[..., :2], bases.triples)[which].T
        partners = np.full_like(members, -1)
        partners[:3] = triples
        vague = min(poses.most / 4, 100 * sensor.sigma)  # any wider, and the updates would lose digits
        fits = Fits(pose.transpose(2, 0, 1), np.tile(vague**2 * np.eye(6), (len(which), 1, 1)))
        for step in range(len(members)):
            if not len(scores):
                return []
            segments = model[members[step]]
            if step >= 3:
                partners[step] = fits.likeliest(sensor, segments)
            fresh = (partners[:step] != partners[step]).all(axis=0)
            gain, matched = fits.update(sensor, segments, partners[step], fresh, forced=step < 3)
            scores += gain
            partners[step, ~matched] = -1
            if step >= 3:
                kept = leaders(scores, 0.72)
                fits, scores = Fits(*(part[kept] for part in fits)), scores[kept]
                members, partners = members[:, kept], partners[:, kept]
        pairs = np.stack([members.T, partners.T], axis=-1)
        best = np.argsort(-scores)[:2]
        return [Proposal(index, fits.poses[at], pairs[at, partners[:, at] >= 0]) for at in best]


class Fits(NamedTuple):
    """Poses (H, 2, 3) with their covariance (H, 6, 6), refitted one fragment at a time."""

    poses: Array
    covariance: Array

    def likeliest(self, sensor: SegmentSensor, segments: Array) -> Index:
        """For one model segment of each hypothesis, the fragment that lies best along its projection."""
        projected = segments @ self.poses.mT
        normal, middle = normals(projected), (projected[:, 0] + projected[:, 1]) / 2
        along = (projected[:, 1] - projected[:, 0]) / 2
        along /= (along**2).sum(axis=1, keepdims=True)
        places = np.insert(sensor.places, 2, 1, axis=1).T.astype(np.float32)
        offset, foot = (
            np.column_stack([axis, -(axis * middle).sum(axis=1)]).astype(np.float32) @ places
            for axis in (normal, along)
        )
        turn = normal.astype(np.float32) @ (sensor.image[:, 1] - sensor.places).T.astype(np.float32)
        misfit = offset * offset + 3 * turn * turn
        misfit += (np.abs(foot) > 1) * np.float32(1e4 * sensor.sigma**2)
        return misfit.argmin(axis=1)

    def update(
        self, sensor: SegmentSensor, segments: Array, fragments: Index, fresh: NDArray[np.bool_], forced: bool
    ) -> tuple[Array, NDArray[np.bool_]]:
        """Refit where a fragment is likelier true than clutter. Gives the gains, and where that is."""
        projected = segments @ self.poses.mT
        ends = placing(projected[:, None], sensor.image[fragments])
        rows, residuals = (
            offset_rows(segments, projected, ends.foot) / sensor.sigma,
            ends.offset / sensor.sigma,
        )
        shared = rows @ self.covariance
        (a, b), (_, d) = (shared @ rows.mT + np.eye(2)).transpose(1, 2, 0)
        determinant = np.maximum(a * d - b * b, 1)
        inverse = (np.array([[d, -b], [-b, a]]) / determinant).transpose(2, 0, 1)
        first, second = residuals.T
        misfit = (d * first**2 - 2 * b * first * second + a * second**2) / (2 * determinant)
        extent = np.abs(ends.foot[:, 1] - ends.foot[:, 0]) + 1e-6
        log_area = np.log(sensor.sigma**2 * np.maximum(1.2 / extent - 1, 0.2))
        beyond = np.maximum(np.maximum(*np.abs(ends.foot - 0.5).T) - 0.6, 0)
        gain = log(1 - sensor.occlusion) + log_residual_density(1, misfit) - np.log(determinant) / 2
        gain -= log_area + sensor.log_density[fragments] + 30 * beyond**2
        matched = fresh & ((gain > log(sensor.occlusion)) | forced)
        steps = (inverse * matched[:, None, None]) @ shared
        self.poses[...] += (residuals[:, None] @ steps).reshape(-1, 2, 3)
        self.covariance[...] -= shared.mT @ steps
        return np.where(matched, gain, log(sensor.occlusion)), matched


def _choose(model: Array, count: int) -> Triangles:
    """Bases of long segments that are neither nearly parallel nor nearly concurrent."""
    crossings, longest = Crossings(model), np.argsort(-lengths_of(model))
    for most in (_LONGEST, 4 * _LONGEST):
        triangles = crossings.triangles(np.array(list(combinations(longest[:most], 3))).T)
        costs = np.log(triangles.errors / np.maximum(np.abs(triangles.spans).max(axis=1), 1)).max(axis=0)
        if (steady := costs < log(100)).any():
            return crossings.triangles(least_used(triangles.triples.T[steady], costs[steady], count).T)
    raise InputError(
        "no three of the model's segments form a triangle: "
        "they run in two directions only, or meet in a point"
    )


def _by_nearness(model: Array, triples: Index) -> Index:
    """For each basis its own segments, and then the others that it predicts best."""
    middles = model.mean(axis=1)
    distances = np.linalg.norm(middles[triples].mean(axis=0)[:, None] - middles, axis=-1)
    costs = (1 + distances**2) / np.sqrt(lengths_of(model))
    np.put_along_axis(costs, triples.T, np.array([-3, -2, -1]), axis=1)
    return costs.argsort(axis=1)[:, :_LONGEST]

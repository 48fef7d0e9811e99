"""The triples that start hypotheses: a few good ones of each model, and every small one of the image.

Neighbours in the model are neighbours in the image, so small bases need far fewer image triples
than large ones. Refitting makes up for their greater σe.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import ceil, log, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from workings.derivations.errors import InputError
from workings.numeric.hashing.formulas import spread
from workings.numeric.hashing.geometry import Array, barycentric, is_stable
from workings.numeric.hashing.matching.poses import Poses

ORDERS = np.array(list(permutations(range(3))))
BATCH = 12  # bases of a model that are tried together
VOTERS = 6  # model points that vote on a hypothesis before it is refitted

_MOST_STEPS = 30  # model points that refit a hypothesis before the judge takes over
_NEIGHBOURS = 7
_LEAST_SIDE = 28  # in σ, at the greatest scale
_BLOCK = 2**17  # pairs of neighbours looked at in one go
_MOST_KEPT = 2**20  # triples that are remembered for the next bases
_MIDDLE_SIDE = sqrt(3 / 2)  # the greatest ratio of a triangle's middle side to its size


@dataclass(frozen=True)
class Bases:
    """S bases of one or many models, each model's best first.

    `members` (S, 3 + steps) lists the corners and then other points by rising σe, padded with −1;
    `coordinates` (S, steps, 3) are those points' barycentric ones. Image corners times `inverse`
    give the pose, whose scale must lie within `scales` (S, 2). `spare` marks the large bases.
    """

    model: NDArray[np.intp]
    rank: NDArray[np.intp]
    spare: NDArray[np.bool_]
    members: NDArray[np.intp]
    coordinates: Array
    corners: Array
    inverse: Array
    scales: Array

    @classmethod
    def of(cls, models: Sequence[Array], priors: Sequence[Poses], sigma: float, occlusion: float) -> "Bases":
        """Enough bases of each model that one is very likely to be seen.

        A spare batch is twice as large, for a pose at which noise blurs the small ones.
        """
        steps = min(max(map(len, models)) - 3, _MOST_STEPS)
        parts = []
        for index, (model, poses) in enumerate(zip(models, priors, strict=True)):
            points = poses.normalised(model)
            side = max(1.2 / sqrt(len(model)), min(_LEAST_SIDE * sigma / poses.most, 1))
            small = _choose(points[:, :2], side, enough(len(model), occlusion))
            large = _choose(points[:, :2], min(2 * side, 1), BATCH)
            triples = np.vstack([small, large[(large[:, None] != small).any(axis=-1).all(axis=1)]])
            coordinates, order = _by_spread(points[:, :2], triples)
            order, count = order[:, :steps], len(triples)
            padding = (0, 0), (0, steps - order.shape[1])
            parts.append(
                (
                    np.full(count, index),
                    np.r_[: len(small), : count - len(small)],
                    np.arange(count) >= len(small),
                    np.pad(np.hstack([triples, order]), padding, constant_values=-1),
                    np.pad(np.take_along_axis(coordinates, order[..., None], 1), (*padding, (0, 0))),
                    points[triples, :2],
                    np.linalg.inv(points[triples].mT),
                    np.tile([poses.least, poses.most], (count, 1)),
                )
            )
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def enough(m: int, occlusion: float) -> int:
    """How many bases give a 99% chance of one that is seen and survives, when occlusion is unlucky."""
    seen = max(1 - occlusion - 1.5 * sqrt(occlusion * (1 - occlusion) / m), 0.25)
    return BATCH * ceil(log(0.01) / log(1 - seen**3 / 2) / BATCH)


def size_of(corners: Array) -> Array:
    """The root mean square side of triangles (..., 3, 2)."""
    return np.sqrt(((corners - corners[..., [1, 2, 0], :]) ** 2).sum(axis=(-1, -2)) / 3)


def plumpness(corners: Array) -> Array:
    """The area of triangles, over that of an equilateral one of the same size."""
    (a, b), (c, d) = (np.moveaxis(corners[..., i, :] - corners[..., 0, :], -1, 0) for i in (1, 2))
    return np.abs(a * d - b * c) * (2 / sqrt(3)) / size_of(corners) ** 2


def least_used(triples: NDArray[np.intp], costs: Array, count: int) -> NDArray[np.intp]:
    """The cheapest triples, in turn, with a charge for corners that are already used: they may be hidden."""
    costs, uses, chosen = costs.copy(), np.zeros(triples.max() + 1), []
    for _ in range(min(count, len(triples))):
        chosen.append(best := (costs + uses[triples] @ [0.4, 0.4, 0.4]).argmin())
        costs[best] = np.inf
        uses[triples[best]] += 1
    return triples[chosen]


def _by_spread(points: Array, triples: NDArray[np.intp]) -> tuple[Array, NDArray[np.intp]]:
    """Every point's coordinates in each basis, and the points outside the basis by rising σe."""
    coordinates = barycentric(points, points[triples])
    spreads = spread(1, coordinates[..., 1], coordinates[..., 2])
    np.put_along_axis(spreads, triples, -1, axis=1)
    return coordinates, spreads.argsort(axis=1)[:, 3:]


def _choose(points: Array, least_side: float, count: int) -> NDArray[np.intp]:
    """Stable triples of near neighbours that predict other points well."""
    m = len(points)
    distances = np.linalg.norm(points[:, None] - points, axis=-1)
    for neighbours in (_NEIGHBOURS, 4 * _NEIGHBOURS):
        # Points that are too near come last, and the point itself is not among them.
        ranks = np.where(distances < least_side, 100 - distances, distances)
        near = ranks.argsort(axis=1)[:, : min(neighbours, m - 1)]
        first, second = np.triu_indices(near.shape[1], 1)
        triples = np.stack(np.broadcast_arrays(np.arange(m)[:, None], near[:, first], near[:, second]), -1)
        triples = np.sort(triples[is_stable(points[triples])])
        triples = triples[np.unique(triples @ [m * m, m, 1], return_index=True)[1]]
        if len(triples) >= count:
            break
    if not len(triples):
        raise InputError("the model's points lie too nearly on one line: no three are a stable basis")
    corners = points[triples]
    costs = 7 * np.log(size_of(corners)) - 2 * np.log(plumpness(corners))
    few = costs.argsort()[: 20 * count]
    coordinates = barycentric(points, corners[few])
    spreads = np.sort(spread(1, coordinates[..., 1], coordinates[..., 2]))[:, : 3 + VOTERS]
    return least_used(triples[few], costs[few] + np.log(spreads).sum(axis=1), count)


class Triples:
    """The unordered triples of an image's points, by size, whose plumpness is in a range."""

    def __init__(self, tree: KDTree, thinnest: float, plumpest: float) -> None:
        self._tree, self._points, self._share = tree, tree.data, plumpest - thinnest
        self._areas = thinnest * sqrt(3) / 2, plumpest * sqrt(3) / 2
        self._kept: dict[tuple[float, float], list[tuple[NDArray[np.intp], Array]]] = {}

    def _degrees(self, size: float) -> NDArray[np.intp]:
        return self._tree.query_ball_point(self._points, _MIDDLE_SIDE * size, return_length=True) - 1

    def count(self, size: float) -> float:
        """About how many are no larger than `size`."""
        degrees = self._degrees(size).astype(float)
        return float(degrees @ (degrees - 1)) * self._share / 6

    def between(self, low: float, high: float) -> Iterable[tuple[NDArray[np.intp], Array]]:
        """Blocks (T, 3) of those whose size is in a range, each by rising size, with their sizes."""
        if (low, high) not in self._kept and self.count(high) < _MOST_KEPT:
            self._kept[low, high] = list(self._blocks(low, high))
        return self._kept.get((low, high)) or self._blocks(low, high)

    def _blocks(self, low: float, high: float) -> Iterator[tuple[NDArray[np.intp], Array]]:
        degrees, places = self._degrees(high), self._points @ np.array([1, 1j])
        left = np.argsort(-degrees)[: (degrees >= 2).sum()]
        while len(left):
            most = degrees[left[0]]
            apexes, left = np.split(left, [max(2 * _BLOCK // most**2, 1)])
            near = self._tree.query(self._points[apexes], most + 1)[1][:, 1:]
            sides = (places[near] - places[apexes, None]).astype(np.complex64)
            squares, turns = np.abs(sides) ** 2, sides[:, :, None] * sides[:, None].conj()
            far = squares[:, :, None] + squares[:, None] - 2 * turns.real
            sizes = (far + turns.real) * (2 / 3)
            # Each triple is taken from the corner that faces its longest side.
            wanted = (far >= 0.9999 * squares[:, None]) & ~np.tri(most, dtype=bool)
            wanted &= (low**2 < sizes) & (sizes <= high**2)
            areas = np.abs(turns.imag)
            wanted &= (self._areas[0] * sizes <= areas) & (areas < self._areas[1] * sizes)
            at = np.flatnonzero(wanted)
            at = at[sizes.take(at).argsort()]
            row, first, second = np.unravel_index(at, wanted.shape)
            if len(at):
                yield (
                    np.column_stack([apexes[row], near[row, first], near[row, second]]),
                    np.sqrt(sizes.take(at)),
                )

"""Geometric hashing as the paper gives it, and the generate-and-test twin that the paper analyses.

A hypothesis pairs an ordered, stable model basis with three image points. Its weight is the sum of
the paper's weights of all other image points, in the discs of all other model points.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from math import ceil, comb, log, perm

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workings.derivations.errors import InputError
from workings.derivations.hashing.premises import PAPER, k
from workings.numeric.hashing.formulas import spread
from workings.numeric.hashing.geometry import Array, barycentric, is_stable
from workings.numeric.hashing.matching.points import PointSensor
from workings.numeric.hashing.matching.poses import Poses, log_linear_density
from workings.numeric.hashing.matching.sensor import Proposal, Round, leaders
from workings.numeric.hashing.scores import disc_weights
from workings.numeric.runs import generator

Index = NDArray[np.intp]

CUTOFF = float(PAPER[k])
MOST_ENTRIES = 3 * 10**7

_RING = 1.3  # the ratio of the greatest σe in one layer of the table to the least
_BLOCK = 2**16  # entries that are compared in one go


class Entries:
    """Every other point of each model in every stable, ordered basis.

    `bases` (B, 3) are indices into the model `owners` (B,).
    """

    def __init__(self, models: Sequence[Array], sigma: float) -> None:
        if (count := sum(perm(len(model), 4) for model in models)) > MOST_ENTRIES:
            raise InputError(
                f"the paper's table would have {count:.1e} entries; the limit is {MOST_ENTRIES:.0e}"
            )
        owners, bases, voted, places, first = [], [], [], [], 0
        for index, model in enumerate(models):
            triples = np.array(list(permutations(range(len(model)), 3)))
            triples = triples[is_stable(model[triples])]
            basis, point = np.nonzero((triples[..., None] != np.arange(len(model))).all(axis=1))
            places.append(barycentric(model, model[triples])[basis, point, 1:])
            owners.append(np.full(len(triples), index))
            bases.append(triples)
            voted.append(first + basis)
            first += len(triples)
        if not first:
            raise InputError("the model's points lie too nearly on one line: no three are a stable basis")
        self.owners, self.bases, self._voted = map(np.concatenate, (owners, bases, voted))
        self._places = np.vstack(places) @ np.array([1, 1j])
        self._spreads = spread(sigma, self._places.real, self._places.imag)


class GenerateAndTest(Entries):
    """Projects every entry into the image, and looks for the points near it."""

    def weights(self, image: Array, triple: ArrayLike) -> Array:
        """The weight of the hypothesis that pairs each of `bases` with three points of an image."""
        points, corners = np.delete(image, np.asarray(triple), axis=0), image[np.asarray(triple)]
        origin, first, second = corners @ [1, 1j]
        projected = origin + self._places.real * (first - origin) + self._places.imag * (second - origin)
        order = points[:, 0].argsort()
        points = (points @ [1, 1j])[order]
        reach = CUTOFF * self._spreads
        starts, ends = (np.searchsorted(points.real, projected.real + side * reach) for side in (-1, 1))
        total = np.zeros(len(self.bases))
        for entry, point in _ranges(starts, ends):
            weights = disc_weights(np.abs(points[point] - projected[entry]), self._spreads[entry], CUTOFF)
            np.add.at(total, self._voted[entry], weights)
        return total


class HashTable(Entries):
    """Files the entries by (α, β), and looks up the ellipse round each image point's own coordinates.

    The ellipse grows with σe, so entries of about one σe share a layer, whose cells are as wide as that.
    """

    def __init__(self, models: Sequence[Array], sigma: float) -> None:
        super().__init__(models, sigma)
        layers = np.log(self._spreads / sigma) // log(_RING)
        self._radii = CUTOFF * sigma * _RING ** (np.arange(layers.max() + 1) + 1)
        self._widths = self._radii / (CUTOFF * sigma) / 24
        layers = layers.astype(int)
        keys = self._key(layers, np.floor(self._places.real / self._widths[layers]), self._places.imag)
        order = keys.argsort()
        self._keys, self._places = keys[order], self._places[order]
        self._spreads, self._voted = self._spreads[order], self._voted[order]

    def _key(self, layer: Index, column: Array | Index, beta: Array) -> Array:
        """Entries are sorted by layer, then by column of α, then by β; no coordinate exceeds σe/σ."""
        return (layer * 64 + column + 32) * 64 + np.clip(beta / self._widths[layer], -31, 31) + 32

    def weights(self, image: Array, triple: ArrayLike) -> Array:
        """The weight of the hypothesis that pairs each of `bases` with three points of an image."""
        points, corners = np.delete(image, np.asarray(triple), axis=0), image[np.asarray(triple)]
        places = barycentric(points, corners)[:, 1:] @ np.array([1, 1j])
        first, second = (corners[1:] - corners[0]) @ [1, 1j]
        turn = first * np.conj(second)
        area, shear = abs(turn.imag), turn.real / abs(second) ** 2
        # Cut each point's ellipse, in each layer, into the columns of the table.
        wide, tall = self._radii * abs(second) / area, self._radii / abs(second)
        left, right = (np.floor((places.real[:, None] + side * wide) / self._widths) for side in (-1, 1))
        left, right = (
            np.clip(left, -25, 25).astype(int).ravel(),
            np.clip(right + 1, -25, 25).astype(int).ravel(),
        )
        total = np.zeros(len(self.bases))
        for ellipse, column in _ranges(left, right):
            point, layer = np.divmod(ellipse, len(self._radii))
            width = self._widths[layer]
            across = (column + 0.5) * width - places.real[point]
            chord = np.sqrt(np.maximum(1 - (np.maximum(np.abs(across) - width / 2, 0) / wide[layer]) ** 2, 0))
            middle, half = places.imag[point] - shear * across, chord * tall[layer] + abs(shear) * width / 2
            starts, ends = (
                self._keys.searchsorted(self._key(layer, column, middle + s * half)) for s in (-1, 1)
            )
            for cut, entry in _ranges(starts, ends):
                apart = self._places[entry] - places[point][cut]
                distances = np.abs(apart.real * first + apart.imag * second)
                np.add.at(total, self._voted[entry], disc_weights(distances, self._spreads[entry], CUTOFF))
        return total


def _ranges(starts: Index, ends: Index) -> Iterator[tuple[Index, Index]]:
    """Each i with each j from starts[i] up to ends[i], in blocks."""
    counts = ends - starts
    totals = counts.cumsum()
    for rows in np.split(
        np.arange(len(counts)), totals.searchsorted(np.arange(_BLOCK, counts.sum(), _BLOCK))
    ):
        row = rows.repeat(counts[rows])
        if len(row):
            yield row, np.arange(len(row)) + (totals[row[0]] - counts[row[0]]) + (ends - totals)[row]


class PaperSearch:
    """Proposes the heaviest hypotheses of random image bases, enough for some to be the model's."""

    def __init__(
        self, sensor: PointSensor, models: Sequence[Array], priors: Sequence[Poses], hashed: bool
    ) -> None:
        self._sensor, self._priors = sensor, priors
        self._table = (HashTable if hashed else GenerateAndTest)(models, sensor.sigma)
        self._models = [poses.normalised(model) for model, poses in zip(models, priors, strict=True)]
        n, seen = len(sensor.image), (1 - sensor.occlusion) * min(map(len, models))
        # A true hypothesis is among the heaviest about one time in four.
        self._tries = min(ceil(-4 * log(0.01) * (n / seen) ** 3), comb(n, 3))
        self.hypotheses = self._tries * len(self._table.bases)
        self.seconds_each = 1e-9 * n * max(map(len, models))

    def _triples(self) -> Iterator[Index]:
        rng, n = generator(0), len(self._sensor.image)
        if self._tries == comb(n, 3):
            return iter(rng.permutation(np.array(list(combinations(range(n), 3)))))
        return (rng.choice(n, 3, replace=False) for _ in range(self._tries))

    def __iter__(self) -> Iterator[Round]:
        table, image = self._table, self._sensor.image
        for triple in self._triples():
            proposals = []
            if is_stable(image[triple]):
                weights = table.weights(image, triple)
                heaviest = leaders(weights, 0)
                for basis in heaviest[np.argsort(-weights[heaviest])]:
                    owner, corners = table.owners[basis], table.bases[basis]
                    model, poses = self._models[owner], self._priors[owner]
                    pose = np.linalg.solve(model[corners], image[triple]).T
                    if np.isfinite(log_linear_density(pose, poses.least, poses.most)):
                        proposals.append(Proposal(owner, pose, self._pairs(model, corners, pose)))
                    if len(proposals) == 2:
                        break
            yield Round(proposals, len(table.bases))

    def _pairs(self, model: Array, corners: Index, pose: Array) -> Index:
        """Each model point with the nearest image point in its disc; of two that share one, the nearer."""
        _, alpha, beta = barycentric(model[:, :2], model[corners, :2]).T
        distances, nearest = self._sensor.tree.query(model @ pose.T)
        order = distances.argsort()
        order = order[distances[order] <= CUTOFF * spread(self._sensor.sigma, alpha, beta)[order]]
        order = order[np.unique(nearest[order], return_index=True)[1]]
        return np.column_stack([order, nearest[order]])

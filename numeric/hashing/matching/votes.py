"""The first, cheap test of point hypotheses: a few votes with the pose that the basis alone gives.

One model's points are looked up in a raster of the image. With many models it pays to turn that
round, and look up the image's points in a hash table of all the models.
"""

from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workings.numeric.hashing.formulas import disc_ratio, spread, weight
from workings.numeric.hashing.geometry import Array, barycentric
from workings.numeric.hashing.matching.bases import ORDERS, VOTERS, Bases, size_of
from workings.numeric.hashing.matching.points import PointSensor

Index = NDArray[np.intp]

_CUTOFF = 5.0  # in σe; it is wide, because a likelihood ratio needs none
_DISTANCES, _DENSITIES = 32, 8  # levels of each, which share one byte
_MOST_SIDE = 2000  # cells; more would overflow the digits of a float32 index
_CHUNK = 1024  # triples whose lookups stay in the processor's cache
_SPREAD_STEP = 1.25  # between the levels of σe
_INVERSE_ORDERS = ORDERS.argsort()
_LEAST_KEPT = 40
_CELLS, _LOWEST, _HIGHEST = 60, -2.0, 3.0  # the table's extent in α and in β
_TABLE_VOTERS = 8


class Hypotheses(NamedTuple):
    """For each of H hypotheses a basis, and the image points (3, H) that are paired with its corners."""

    bases: Index
    triples: Index


def log_ratio(distance: Array, sigma_e: Array, density: Array | float, occlusion: float) -> Array:
    """The log likelihood ratio of a model point whose nearest image point is so far away."""
    return np.log(disc_ratio(weight(distance, sigma_e), density, occlusion, _CUTOFF))


class Raster:
    """For each cell of the image: the nearest point, and a byte for its distance and its clutter."""

    def __init__(self, sensor: PointSensor) -> None:
        image, n = sensor.image, len(sensor.image)
        spacing = 2 * float(np.median(sensor.tree.query(image, [2])[0]))
        self.cell = max(np.clip(sensor.sigma, spacing / 24, spacing / 8), np.ptp(image, 0).max() / _MOST_SIDE)
        reach = int(np.clip(8 * sensor.sigma / self.cell + 2, 3, 12))
        self.origin = image.min(axis=0) - (reach + 2) * self.cell
        self.points = ((image - self.origin) / self.cell).T.astype(np.float32)
        self.width, height = (self.points.max(axis=1).astype(int) + reach + 2).tolist()

        steps = np.arange(-reach, reach + 1)
        x, y = self.points.astype(int)[..., None] + steps
        across, down = np.array([x, y]) + 0.5 - self.points[..., None]
        levels = np.sqrt(across[:, None] ** 2 + down[..., None] ** 2) * ((_DISTANCES - 1) / reach)
        keys = (
            np.minimum(levels.astype(np.int32), _DISTANCES - 1) * n
            + np.arange(n, dtype=np.int32)[:, None, None]
        )
        best = np.full(self.width * height, (_DISTANCES - 1) * n, np.int32)
        np.minimum.at(best, (x[:, None] + y[..., None] * self.width).ravel(), keys.ravel())
        level, self.nearest = np.divmod(best, n)

        densities = np.linspace(sensor.log_density.min(), sensor.log_density.max(), _DENSITIES)
        crowding = np.abs(sensor.log_density[:, None] - densities).argmin(axis=1)
        self._codes = (crowding[self.nearest] * _DISTANCES + level).astype(np.uint8)
        self._distances = np.append((np.arange(_DISTANCES - 1) + 0.5) * reach / (_DISTANCES - 1), np.inf)
        self._densities, self._sensor = np.exp(densities)[:, None], sensor
        self._rasters: dict[int, NDArray[np.uint8]] = {}

    def cells(self, x: Array, y: Array) -> Index:
        """The cells at some places. Those off the raster wrap round or are clipped, and act as clutter."""
        cells = np.floor(y)
        cells *= self.width
        cells += x
        return cells.astype(np.intp)

    def _votes(self, level: int) -> NDArray[np.uint8]:
        """The vote of each cell, as a byte, for a model point of one level of σe."""
        if level not in self._rasters:
            sigma_e = np.hypot(
                self._sensor.sigma * _SPREAD_STEP ** np.array([[[1]], [[level]]]), 0.3 * self.cell
            )
            votes = log_ratio(self._distances * self.cell, sigma_e, self._densities, self._sensor.occlusion)
            votes -= votes.min()
            self._rasters[level] = (
                (votes[1] * (255 / VOTERS / votes.max())).astype(np.uint8).take(self._codes)
            )
        return self._rasters[level]

    def survivors(
        self, bases: Bases, chosen: Index, triples: Index, sizes: Array, share: float
    ) -> Hypotheses:
        """The share with the best votes, of the hypotheses on some bases and on triples of rising sizes."""
        ends = np.searchsorted(sizes, size_of(bases.corners[chosen]) * bases.scales[chosen, 1])
        starts = range(0, len(triples), _CHUNK)
        chunks = [self.points.take(triples[start : start + _CHUNK].T, axis=1) for start in starts]
        voters = bases.coordinates[chosen, :VOTERS]
        levels = np.rint(np.log(spread(1, voters[..., 1], voters[..., 2])) / np.log(_SPREAD_STEP)).astype(int)
        found, ordered = [], []
        for basis, end, coordinates, level in zip(chosen, ends, voters, levels.clip(1, 9), strict=True):
            count = (bases.members[basis, 3 : 3 + VOTERS] >= 0).sum()
            rows = coordinates[:count, _INVERSE_ORDERS].reshape(-1, 3).astype(np.float32)
            rasters = [self._votes(some) for some in level[:count]]
            votes = np.zeros((len(ORDERS), end), np.uint8)
            for start, chunk in zip(range(0, end, _CHUNK), chunks, strict=False):
                cells = self.cells(*(rows @ chunk[..., : end - start])).reshape(count, len(ORDERS), -1)
                for raster, some in zip(rasters, cells, strict=True):
                    votes[:, start : start + _CHUNK] += raster.take(some, mode="clip")
            order, triple = np.divmod(_best(votes.ravel(), share), max(end, 1))
            found.append(np.full(len(order), basis))
            ordered.append(triples[triple, ORDERS[order].T])
        return Hypotheses(np.concatenate(found), np.hstack(ordered))


class VoteTable:
    """A hash table over (α, β) with a byte of vote for each of many bases, for triples of about one size.

    An image point then votes for all the bases at once, by adding one row. The table takes the error
    disc to be round in the model, as foreshortening is not known when it is filled.
    """

    def __init__(self, sensor: PointSensor, bases: Bases, chosen: Index, size: float) -> None:
        self._sensor, self._chosen = sensor, chosen
        step = (_HIGHEST - _LOWEST) / _CELLS
        corners = bases.corners[chosen]
        axes = (corners[:, 1:] - corners[:, :1]) * (size / size_of(corners))[:, None, None]
        voters = bases.coordinates[chosen, :_TABLE_VOTERS, 1:]
        sigma_e = np.hypot(1.15 * spread(sensor.sigma, voters[..., 0], voters[..., 1]), 0.4 * step * size)
        reach = min(ceil(2.5 * np.median(sigma_e) / (step * size)), 10)
        patch = np.indices((2 * reach + 1,) * 2).reshape(2, -1).T - reach
        density = float(np.exp(np.median(sensor.log_density)))
        missed, most = log_ratio(np.array([np.inf, 0]), sigma_e.min(), density, sensor.occlusion)
        table = np.zeros((_CELLS**2 + 1, len(chosen)), np.uint8)
        for voter, places in enumerate((voters.transpose(1, 0, 2) - _LOWEST) / step):
            cells = places.astype(int)[:, None] + patch
            offsets = ((cells + 0.5 - places[:, None]) * step) @ axes
            distances = np.hypot(offsets[..., 0], offsets[..., 1])
            votes = log_ratio(distances, sigma_e[:, voter, None], density, sensor.occlusion) - missed
            votes *= bases.members[chosen, 3 + voter, None] >= 0
            at = self._rows(cells[..., 0], cells[..., 1]), np.arange(len(chosen))[:, None]
            table[at] = np.maximum(table[at], np.rint(votes * (20 / (most - missed))))
        table[-1] = 0
        self._table, self._means = table, table.mean(axis=1)

    @staticmethod
    def _rows(alpha: Index, beta: Index) -> Index:
        inside = (np.minimum(alpha, beta) >= 0) & (np.maximum(alpha, beta) < _CELLS)
        return np.where(inside, alpha * _CELLS + beta, _CELLS**2)

    def survivors(self, triples: Index, share: float) -> Hypotheses:
        """The share of the hypotheses on some unordered triples that has the best votes."""
        image, found, ordered = self._sensor.image, [], []
        each = max(2**19 // (len(ORDERS) * len(self._chosen)), 1)
        for some in np.array_split(triples, ceil(len(triples) / each)):
            corners = image[some]
            centres, reach = corners.mean(axis=1), sqrt(3) * size_of(corners).max()
            most = self._sensor.tree.query_ball_point(centres, reach, return_length=True).mean()
            near = self._sensor.tree.query(centres, int(np.clip(1.2 * most, 4, len(image))))[1]
            cells = np.floor((barycentric(image[near], corners) - _LOWEST) * (_CELLS / (_HIGHEST - _LOWEST)))
            cells[(near[..., None] == some[:, None]).any(axis=-1)] = -1
            cells = cells.astype(int).transpose(1, 2, 0)
            rows = self._rows(cells[:, ORDERS[:, 1]], cells[:, ORDERS[:, 2]]).reshape(near.shape[1], -1)
            # A crowded triple gets votes for every basis, so start each from what it does not expect.
            expected = self._means[rows].sum(axis=0)
            start = np.clip(np.median(expected) + 30 - expected, 0, 60).astype(np.uint8)
            votes = start[:, None].repeat(len(self._chosen), axis=1)
            for row in rows:
                votes += self._table.take(row, axis=0)
            rest, basis = np.divmod(_best(votes.ravel(), share), len(self._chosen))
            order, triple = np.divmod(rest, len(some))
            found.append(self._chosen[basis])
            ordered.append(some[triple, ORDERS[order].T])
        return Hypotheses(np.concatenate(found), np.hstack(ordered))


def _best(votes: NDArray[np.uint8], share: float) -> Index:
    """The places of about that share of the votes, the highest. A sample sets the bar."""
    count = max(int(share * len(votes)), _LEAST_KEPT)
    if count >= len(votes):
        return np.arange(len(votes))
    stride = (count // 100) | 1
    above = np.bincount(votes[::stride], minlength=256)[::-1].cumsum()
    best = np.flatnonzero(votes >= max(255 - int(above.searchsorted(count / stride)), 1))
    return best if len(best) < 2 * count else best[votes[best].argsort(kind="stable")[-count:]]

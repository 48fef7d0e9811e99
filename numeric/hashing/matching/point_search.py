"""The search for point models: vote on many hypotheses, refit the best, and drop the worse ones early."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.bases import BATCH, ORDERS, Bases, Triples, plumpness, size_of
from workings.numeric.hashing.matching.points import PointSensor
from workings.numeric.hashing.matching.poses import LEAST_FORESHORTENING, Poses, log_linear_density
from workings.numeric.hashing.matching.sensor import Proposal, Round, leaders
from workings.numeric.hashing.matching.votes import Hypotheses, Index, Raster, VoteTable, log_ratio
from workings.numeric.hashing.refit import Refit

_TABLE_FROM = 8  # models
_VOTED_IN, _HASHED_IN = 0.015, 0.01  # the shares of hypotheses that are refitted
_CROWDED, _MOST_VOTED_IN = 0.004, 0.06  # points in σ² that make a crowd, and the greatest share there
_AFFORDED = 4e5  # refits
_STEEP = 0.2  # a pose that foreshortens more gives thin triples, which are tried last
_SECOND_LOOK = 0.15, 3e6  # its hypotheses: this share of the first look's, or this many if that is more
_FEWEST_TRIPLES = 500  # in a band of sizes that is worth a round of its own
_MOST_GROWN = 2**15


class Task(NamedTuple):
    """Some bases, against the image triples whose size is between `low` and `high`."""

    triples: Triples
    low: float
    high: float
    chosen: Index
    hypotheses: int
    promise: float


class PointSearch:
    """Proposes poses of the models, starting with the bases and sizes that promise most for their cost.

    A second look, as far as its budget goes, is for poses that are very small or very steep.
    """

    seconds_each = 5e-8

    def __init__(self, sensor: PointSensor, models: Sequence[Array], priors: Sequence[Poses]) -> None:
        self._sensor, self._many = sensor, len(models) >= _TABLE_FROM
        self._bases = bases = Bases.of(models, priors, sensor.sigma, sensor.occlusion)
        self._raster = Raster(sensor)
        self._inverses = np.ascontiguousarray(
            bases.inverse[..., :2].transpose(1, 2, 0) * self._raster.cell, np.float32
        )
        self._log_areas = -np.linalg.slogdet(bases.inverse)[1]
        self._coordinates = np.ascontiguousarray(bases.coordinates.transpose(1, 2, 0), np.float32)
        plump = 1.5 * float(np.median(plumpness(bases.corners)))
        usual = Triples(sensor.tree, _STEEP * plump, 1.01)
        thin = Triples(sensor.tree, LEAST_FORESHORTENING * plump, _STEEP * plump)
        first = sorted(self._plan(usual, ~bases.spare), key=lambda task: -task.promise)
        second = [*self._plan(usual, bases.spare), *self._plan(thin, ~bases.spare)]
        second.sort(key=lambda task: -task.promise)
        budget = max(_SECOND_LOOK[0] * sum(task.hypotheses for task in first), _SECOND_LOOK[1])
        self._tasks = first + second[: (np.cumsum([task.hypotheses for task in second]) <= budget).sum()]
        self.hypotheses = sum(task.hypotheses for task in self._tasks)
        # Votes say less in a crowd, so more hypotheses pass there, if the search can afford it.
        share = _HASHED_IN if self._many else _VOTED_IN
        crowding = np.exp(np.quantile(sensor.log_density, 0.8)) * sensor.sigma**2 / _CROWDED
        self._share = float(
            max(share, min(share * crowding, _MOST_VOTED_IN, _AFFORDED / (self.hypotheses + 1)))
        )

    def _plan(self, triples: Triples, among: NDArray[np.bool_]) -> Iterator[Task]:
        bases = self._bases
        smallest, largest = size_of(bases.corners) * bases.scales.T
        # Work grows as the fourth power of size, so only a model's smaller bases go up to the greatest scale.
        owned = (np.sort(largest[(bases.model == model) & ~bases.spare]) for model in np.unique(bases.model))
        sizes = [max(some[: max(len(some) // 3, BATCH)][-1] for some in owned)]
        counts, fewest = [triples.count(sizes[0])], _FEWEST_TRIPLES / (10 if self._many else 1)
        while counts[-1] > 4 * fewest and sizes[-1] > sqrt(2) * smallest.min():
            sizes.append(sizes[-1] / sqrt(2))
            counts.append(triples.count(sizes[-1]))
        bands = zip(pairwise([*sizes, smallest.min() / 2]), pairwise([*counts, 0]), strict=True)
        for (high, low), (more, fewer) in bands:
            in_reach = among & (largest > low) & (smallest < 2 * high)
            for batch in range(bases.rank.max() // BATCH + 1):
                if len(chosen := np.flatnonzero(in_reach & (bases.rank // BATCH == batch))):
                    # A batch is needed about a third as often as the one before it.
                    promise = (high - low) / (more - fewer + fewest) / 3**batch
                    hypotheses = int((more - fewer) * len(ORDERS) * len(chosen))
                    yield Task(triples, low, high, chosen, hypotheses, promise)

    def __iter__(self) -> Iterator[Round]:
        sensor, bases = self._sensor, self._bases
        for source, low, high, chosen, _, _ in self._tasks:
            table = VoteTable(sensor, bases, chosen, max(low, high / sqrt(2)) * 1.2) if self._many else None
            each = _MOST_GROWN / (self._share * len(ORDERS) * len(chosen))
            for block in source.between(low, high):
                parts = ceil(len(block[0]) / each)
                for triples, sizes in zip(*(np.array_split(whole, parts) for whole in block), strict=True):
                    if table:
                        hypotheses = table.survivors(triples, self._share)
                    else:
                        hypotheses = self._raster.survivors(bases, chosen, triples, sizes, self._share)
                    yield Round(self._grow(hypotheses), len(triples) * len(ORDERS) * len(chosen))

    def _start(self, hypotheses: Hypotheses) -> Array:
        """The log prior odds of hypotheses against three points of clutter."""
        bases, (which, triples) = self._bases, hypotheses
        poses = np.einsum("xih,ijh->xjh", self._raster.points.take(triples, 1), self._inverses.take(which, 2))
        # The pose of three noisy points is rough, so allow it more than the prior does.
        odds = log_linear_density(poses, *(bases.scales * [0.8, 1.2]).T.take(which, 1))
        odds -= 2 * self._log_areas[which] + self._sensor.log_density[triples].sum(axis=0)
        return odds.astype(np.float32)

    def _grow(self, hypotheses: Hypotheses) -> list[Proposal]:
        """Pair one model point after another with its nearest image point, and refit after each."""
        sensor, bases, raster = self._sensor, self._bases, self._raster
        scores = self._start(hypotheses)
        kept = np.flatnonzero(np.isfinite(scores))
        which, scores = hypotheses.bases[kept], scores[kept]
        partners = np.full((bases.members.shape[1], len(kept)), -1, np.int16)
        partners[:3] = hypotheses.triples[:, kept]
        fit = Refit.of(np.ascontiguousarray(raster.points[:, partners[:3]].transpose(1, 0, 2)))
        densities = (np.exp(sensor.log_density) * raster.cell**2).astype(np.float32)
        sigma, missed = float(sensor.sigma / raster.cell), float(np.log(sensor.occlusion))
        for step, coordinates in enumerate(self._coordinates, 3):
            prediction = fit.predict(coordinates.take(which, axis=1))
            nearest = raster.nearest.take(raster.cells(*prediction.place), mode="clip")
            residual = raster.points.take(nearest, axis=1) - prediction.place
            distance = np.sqrt(residual[0] ** 2 + residual[1] ** 2)
            gain = log_ratio(
                distance, sigma * np.sqrt(prediction.variance), densities[nearest], sensor.occlusion
            )
            gain[(partners[:step] == nearest.astype(np.int16)).any(axis=0)] = missed
            real = bases.members[which, step] >= 0
            matched = real & (gain > missed + np.log(2))
            scores += gain * real
            fit.update(prediction, residual, matched)
            partners[step] = np.where(matched, nearest, -1)
            if step >= 6 and len(kept := leaders(scores, 0.65)) < len(scores):
                fit, which, scores, partners = fit.take(kept), which[kept], scores[kept], partners[:, kept]
        proposals = []
        for best in np.argsort(-scores)[:2]:
            basis, corners = which[best], fit.corners[..., best] * raster.cell + raster.origin
            pairs = np.column_stack([bases.members[basis], partners[:, best]])
            proposals.append(
                Proposal(bases.model[basis], corners.T @ bases.inverse[basis], pairs[pairs[:, 1] >= 0])
            )
        return proposals

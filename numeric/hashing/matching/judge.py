"""The evidence for a set of pairs, and the bound on false alarms that follows from it.

The bound covers every set of pairs at once, so it holds however a search comes by its proposals.
notes/matching.md gives the argument.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from typing import Any, TypeAlias

import numpy as np
from scipy.special import gammainc, gammaln, softmax

from workings.derivations.hashing.premises import BASIS
from workings.numeric.hashing.formulas import log_residual_density, log_tail_factor
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.poses import Poses
from workings.numeric.hashing.matching.sensor import Equations, Pairs, Sensor

Ranked: TypeAlias = list[tuple[float, int, tuple[int, int]]]  # a gain, a sensor and a pair

_ROUNDS = 15
_LOOSEST = 0.2  # pairs fix a pose if its standard error is at most this share of its scale


@dataclass(frozen=True)
class Fit:
    """A least-squares pose, with one set of pairs for each sensor.

    `evidence` is the log likelihood ratio against clutter. `log_false_alarm` bounds the log of the
    chance that clutter holds anything as good.
    """

    pose: Array
    covariance: Array
    pairs: tuple[Pairs, ...]
    evidence: float
    log_false_alarm: float


class Judge:
    """Weighs the poses of one model, given as one array for each sensor, at a false-alarm rate."""

    def __init__(
        self, poses: Poses, sensors: Sequence[Sensor], models: Sequence[Array], false_alarm: float
    ) -> None:
        self.poses, self.sensors, self.false_alarm = poses, sensors, false_alarm
        self.models = [poses.normalised(model) for model in models]

    @cached_property
    def _outlook(self) -> tuple[Array, Array, Array, Array]:
        """Tables by each sensor's number of pairs, under a typical pose and uniform clutter.

        They hold the log chance that so many are seen, the log chance of one such set of pairs, h,
        and the greatest misfit u that would be accepted.
        """
        counts = np.meshgrid(*(np.arange(len(model) + 1) for model in self.models), indexing="ij")
        pose = self.poses.typical()
        seen, chance, clutter = np.zeros((3, *counts[0].shape))
        information = 1e-12 * np.eye(6)
        for sensor, model, k in zip(self.sensors, self.models, counts, strict=True):
            m, n, c = len(model), len(sensor.image), sensor.occlusion
            subset = k * log(1 - c) + (m - k) * log(c)
            seen = seen + subset + _log_falling(m, k) - gammaln(k + 1)
            chance = chance + np.where(k <= n, subset - _log_falling(n, np.minimum(k, n)), -np.inf)
            each, log_density = sensor.typical(model, pose)
            clutter, information = clutter + k * log_density, information + k[..., None, None] * each
        h = np.maximum(sum(counts) - BASIS, 0)
        fit = (
            log_residual_density(h, 0) + self.poses.log_density(pose) - np.linalg.slogdet(information)[1] / 2
        )
        misfit = chance - clutter + fit + log(self.false_alarm) - log_tail_factor(np.maximum(h, 1))
        return seen, chance, h, np.where(h > 0, np.maximum(misfit, 0), 0)

    @property
    def detection(self) -> float:
        """The predicted chance that the model is accepted, if it is there and the search comes upon it."""
        seen, _, h, misfit = self._outlook
        return float((np.exp(seen) * gammainc(np.maximum(h, 1), misfit)).sum())

    @cached_property
    def _log_shares(self) -> Array:
        """The share of the false-alarm rate that is spent on each number of pairs.

        Half goes where a likelihood-ratio test would spend it, on the numbers that barely suffice. The
        rest keeps the test useful when the pose, the clutter or the occlusion is not as expected.
        """
        seen, _, h, misfit = self._outlook
        spent = seen + h * np.log(np.maximum(misfit, 1e-300)) - misfit - gammaln(h + 1)
        barely, likely, even = (softmax(np.where(h > 0, logs, -np.inf)) for logs in (spent, seen, 0))
        return np.log(barely / 2 + likely / 4 + even / 4 + 1e-300)

    def weigh(self, pose: Array, pairs: Sequence[Pairs]) -> Fit | None:
        """Fit the pairs, starting from a pose. There is no fit if they leave the pose open."""
        counts = tuple(len(some) for some in pairs)
        if sum(counts) < BASIS:
            return None
        for _ in range(_ROUNDS):
            rows, residuals, log_area = map(np.concatenate, zip(*self._equations(pose, pairs), strict=True))
            rows, residuals = rows.reshape(-1, 6), residuals.ravel()
            values, vectors = np.linalg.eigh(rows.T @ rows)
            if not values[0] > 1e-12 * values[-1]:
                return None
            covariance = (vectors / values) @ vectors.T
            step = covariance @ (residuals @ rows)
            if np.abs(rows @ step).max() < 1e-3:
                break
            pose = pose + step.reshape(2, 3)
        else:
            return None
        h = sum(counts) - BASIS
        if h < 1 or np.trace(covariance) > _LOOSEST**2 * (pose[:, :2] ** 2).sum():
            return Fit(pose, covariance, tuple(pairs), -np.inf, np.inf)
        seen, chance, _, _ = self._outlook
        clutter = log_area.sum() + sum(
            part.log_joint(some[:, 1])
            for sensor, some in zip(self.sensors, pairs, strict=True)
            if len(some)
            for part in sensor.clutter
        )
        fit = log_residual_density(h, residuals @ residuals / 2) - np.log(values).sum() / 2
        ratio = float(chance[counts] + fit + self.poses.log_density(pose) - clutter)
        bound = log_tail_factor(h) - ratio + seen[counts] - self._log_shares[counts]
        return Fit(pose, covariance, tuple(pairs), ratio, float(bound))

    def polish(self, fit: Fit) -> Fit:
        """Pair features anew and refit, for as long as that gives new sets of pairs; keep the best."""
        best, tried = fit, {_key(fit.pairs)}
        for _ in range(_ROUNDS):
            ranked = self._ranked(fit)
            worthwhile = sum(gain > 0 for gain, _, _ in ranked)
            fits = []
            # A pair's gain leaves out what it does to the prior and the clutter, so try one more and fewer.
            for count in (worthwhile, worthwhile + 1, max(worthwhile - 1, 0)):
                pairs = self._sorted(ranked[:count])
                if _key(pairs) not in tried:
                    tried.add(_key(pairs))
                    if new := self.weigh(fit.pose, pairs):
                        fits.append(new)
                        if new.log_false_alarm < best.log_false_alarm:
                            break
            if not fits:
                break
            fit = min(fits, key=lambda some: some.log_false_alarm)
            best = min(best, fit, key=lambda some: some.log_false_alarm)
        return best

    def shake(self, fit: Fit) -> Fit:
        """Pair loosely and polish again. A few wrong pairs can hold a pose that is right in one part only."""
        for looseness in (2, 4):
            loose = self.weigh(fit.pose, self._sorted([r for r in self._ranked(fit, looseness) if r[0] > 0]))
            if loose:
                fit = min(fit, self.polish(loose), key=lambda some: some.log_false_alarm)
        return fit

    def is_whole(self, fit: Fit) -> bool:
        """Whether a fit has about as many pairs as the occlusion lets one expect."""
        shares = [
            (len(model), sensor.occlusion) for model, sensor in zip(self.models, self.sensors, strict=True)
        ]
        mean, variance = sum(m * (1 - c) for m, c in shares), sum(m * c * (1 - c) for m, c in shares)
        return sum(map(len, fit.pairs)) >= 0.9 * mean - sqrt(variance)

    def _sorted(self, ranked: Ranked) -> list[Pairs]:
        return [
            np.array(sorted(pair for _, sensor, pair in ranked if sensor == index), np.intp).reshape(-1, 2)
            for index in range(len(self.sensors))
        ]

    def _equations(self, pose: Array, pairs: Sequence[Pairs]) -> list[Equations]:
        parts = zip(self.sensors, self.models, pairs, strict=True)
        return [sensor.equations(model, pose, some) for sensor, model, some in parts]

    def _ranked(self, fit: Fit, looseness: float = 1) -> Ranked:
        """Pairs that share no feature, each with its sensor and with what it adds to the others' evidence."""
        near = [sensor.near(model, fit.pose) for sensor, model in zip(self.sensors, self.models, strict=True)]
        ranked = []
        for index, (rows, residuals, log_area) in enumerate(self._equations(fit.pose, near)):
            sensor, pairs, held = self.sensors[index], near[index], fit.pairs[index]
            partner = np.full(len(self.models[index]), -1)
            partner[held[:, 0]] = held[:, 1]
            # A pair that is in the fit is judged as if it had been left out of it.
            sign = np.where(partner[pairs[:, 0]] == pairs[:, 1], -1, 1)
            spread = (1 + 1e-9) * np.eye(2) + sign[:, None, None] * (rows @ fit.covariance @ rows.mT)
            misfit = (residuals * np.linalg.solve(spread, residuals[..., None])[..., 0]).sum(axis=1) / 2
            gains = log_residual_density(1, misfit / looseness**2) - sign * np.linalg.slogdet(spread)[1] / 2
            gains += log(1 / sensor.occlusion - 1) - log_area - sensor.log_density[pairs[:, 1]]
            models, images = set(), set()
            for at in np.argsort(-gains)[: np.isfinite(gains).sum()].tolist():
                i, j = pairs[at].tolist()
                if i not in models and j not in images:
                    models.add(i)
                    images.add(j)
                    ranked.append((float(gains[at]), index, (i, j)))
        return sorted(ranked, reverse=True)


def _log_falling(n: int, k: Any) -> Any:
    return gammaln(n + 1) - gammaln(n - k + 1)


def _key(pairs: Sequence[Pairs]) -> tuple[bytes, ...]:
    return tuple(some.tobytes() for some in pairs)

"""Detection against false alarms: on real geometry, and as three models predict it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from workings.derivations import InputError
from workings.numeric.hashing.formulas import bounded_radius
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.laws import false_normal, false_total, true_normal, true_total
from workings.numeric.hashing.real import real_false_total, real_true_total
from workings.numeric.hashing.scores import Hypotheses
from workings.numeric.hashing.setting import Setting
from workings.numeric.hashing.trials import FITTED_POINTS, Run

LAWS = ("exact", "independent", "normal", "uniform")
RATES = (0.99, 0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, *(10.0**-power for power in range(2, 10)))


class Point(NamedTuple):
    """The rates at which one hypothesis's total exceeds a threshold: in votes, for the uniform model."""

    law: str
    n: int
    threshold: float
    false_alarm: float
    detection: float


def roc(
    setting: Setting, law: str = "exact", rates: Sequence[float] = RATES, *, clutter: bool = True
) -> list[Point]:
    """A curve by rising threshold: at the false-alarm `rates` or, if uniform, at each count of votes.

    "exact" is on real geometry, and "independent" is the exact law of the paper's model of independent
    discs. The paper's normal approximation never counts `clutter` in a true hypothesis's discs.
    """
    if law not in LAWS:
        raise InputError(f"the laws are {', '.join(LAWS)}, not {law!r}")
    if law == "exact":
        points = _real(setting, clutter, rates)
    elif law == "uniform":
        points = _bounded(setting, clutter, min(rates))
    elif law == "normal":
        levels = [(false_normal(setting).isf(rate), rate) for rate in rates]
        points = [(level, rate, true_normal(setting).sf(level)) for level, rate in levels]
    else:
        true, levels = true_total(setting, clutter), _levels(replace(setting, occlusion=0.0), tuple(rates))
        points = [(level, rate, true.sf(level, 0.01).value) for level, rate in levels]
    return [Point(law, setting.n, *map(float, point)) for point in sorted(points)]


@lru_cache(maxsize=32)
def _levels(setting: Setting, rates: tuple[float, ...]) -> list[tuple[float, float]]:
    """The threshold for each false-alarm rate, which no occlusion moves."""
    false = false_total(setting)
    ceiling = false.sf(0).value  # no threshold of 0 or more gives a higher rate
    return list({false.isf(rate, 0.02).value: min(rate, ceiling) for rate in rates}.items())


def _real(setting: Setting, clutter: bool, rates: Sequence[float]) -> list[tuple[float, float, float]]:
    """A rate is left out if the sample cannot tell it to a factor of 2."""
    false, true = real_false_total(setting), real_true_total(setting, clutter)
    ceiling = false.sf(0).value  # no threshold of 0 or more gives a higher rate
    levels = {false.isf(rate): min(rate, ceiling) for rate in rates}
    placed = [(level, rate) for level, rate in levels.items() if false.sf(level).lower > rate / 2]
    return [(level, rate, true.sf(level).value) for level, rate in placed]


def selectivity(setting: Setting) -> float:
    """The mean share of the image in one disc of the bounded model, over random models."""
    return _mean_area() * (setting.cutoff * setting.sigma / setting.size) ** 2


@lru_cache(maxsize=1)
def _mean_area() -> float:
    def areas(hypotheses: Hypotheses, _: np.random.Generator) -> Array:
        radii = bounded_radius(1.0, 1.0, hypotheses.coordinates[..., 1], hypotheses.coordinates[..., 2])
        return np.array([np.pi * (radii**2).sum(), radii.size])

    total, count = Run(20_000, executor=1).tally(areas, replace(Setting(), m=FITTED_POINTS, n=4), False)
    return float(total / count)


def _bounded(setting: Setting, clutter: bool, least: float) -> list[tuple[float, float, float]]:
    """Each image point in any disc is one vote, and a model point that is seen is always in its disc."""
    covered = 1 - max(1 - selectivity(setting), 0) ** setting.discs
    votes = np.arange(max(setting.discs, setting.others) + 1)
    false = bdtrc(np.minimum(votes, setting.others), setting.others, covered)
    own = 1 - setting.occlusion * (1 - covered * clutter)
    counts = np.arange(setting.discs + 1)
    masses = -np.diff(bdtrc(counts, setting.discs, own), prepend=1)
    rest = max(setting.n - setting.m, 0) * clutter
    first, last = max(int((false > 1 - 1e-3).sum()) - 1, 0), int((false > least).sum())
    shown = np.unique(np.linspace(first, last, min(last - first + 1, 100)).round().astype(int))
    more = bdtrc(np.clip(shown[:, None] - counts, -1, rest), rest, covered)
    return list(zip(shown, false[shown], np.minimum(more @ masses, 1), strict=True))

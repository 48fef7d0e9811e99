"""Choosing the threshold: for a false-alarm rate, or for a prior and the costs of the two errors."""

from dataclasses import dataclass, replace
from math import expm1, inf, log, log1p
from typing import Literal

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from workings.derivations import InputError, Unsolved
from workings.derivations.hashing.premises import BASIS, HYPOTHESES
from workings.numeric import Bounds, number
from workings.numeric.hashing.laws import false_normal, false_total, true_normal, true_total
from workings.numeric.hashing.real import real_false_total, real_true_total
from workings.numeric.hashing.setting import MOST_POINTS, Setting
from workings.numeric.sums.total import LEAST_RATE

Scope = Literal["hypothesis", "basis", "search"]

_ROUGH = 0.005  # the tolerance of rates that are only shown for comparison


@dataclass(frozen=True)
class OperatingPoint:
    """A threshold, and its rates on real geometry with their 95% intervals."""

    threshold: float
    false_alarm: Bounds
    detection: Bounds


@dataclass(frozen=True)
class Approximation(OperatingPoint):
    """The threshold that the normal approximation gives, what it delivers, and what it promises."""

    promised_false_alarm: float
    promised_detection: float


@dataclass(frozen=True)
class IndependentDiscs:
    """The rates in the paper's model, at its exact law's threshold and at its normal approximation's."""

    false_alarm: Bounds
    detection: Bounds
    normal_false_alarm: Bounds
    normal_detection: Bounds


@dataclass(frozen=True)
class Threshold:
    """The threshold by the exact law of the paper's model, with one hypothesis's rates on real geometry.

    `calibrated` is the threshold that meets the same aim on real geometry. The rates for one image basis
    and for a whole search take the hypotheses as independent.
    """

    threshold: Bounds
    false_alarm: Bounds
    detection: Bounds
    false_alarm_per_basis: float
    false_alarm_per_search: float
    normal: Approximation
    calibrated: OperatingPoint
    independent: IndependentDiscs


def require_rate(false_alarm: float) -> None:
    """Refuse a false-alarm rate that is no probability, or is too small to compute with."""
    if not LEAST_RATE <= false_alarm < 1:
        raise InputError(
            f"a false-alarm rate is at least {LEAST_RATE:g} and less than 1, not {false_alarm:g}"
        )


def threshold(
    setting: Setting, false_alarm: float, per: Scope = "hypothesis", *, clutter: bool = True
) -> Threshold:
    """The least threshold that keeps false alarms to the given rate `per` hypothesis, basis or search."""
    require_rate(false_alarm)
    if per not in HYPOTHESES:
        raise InputError(f"a rate is per {', '.join(HYPOTHESES)}, not per {per}")
    rate = _any_of(false_alarm, 1 / number(HYPOTHESES[per], setting.values))
    level = false_total(setting).isf(rate)
    return _describe(setting, level, real_false_total(setting).isf(rate), rate, clutter)


def least_cost_threshold(
    setting: Setting, prior: float, miss_cost: float = 1.0, *, clutter: bool = True
) -> Threshold:
    """The threshold of least expected cost, when a hypothesis is true with probability `prior`.

    A false alarm costs 1. The threshold is the best found, so its bounds coincide with it.
    """
    if not 0 < prior < 1:
        raise InputError(f"a prior probability lies between 0 and 1, not {prior:g}")
    if not 0 < miss_cost < inf:
        raise InputError(f"the cost of a miss must be positive and finite, not {miss_cost:g}")
    false, true, odds = false_total(setting), true_total(setting, clutter), prior * miss_cost / (1 - prior)

    def loss(level: float) -> float:
        """The expected cost, less that of rejecting everything."""
        return false.sf(level, 0.003).value / odds - true.sf(level, 0.003).value

    highest = false.isf(min(max(1e-6 * odds, LEAST_RATE), 1e-6), 0.1).value
    levels = np.linspace(0, highest, 13)
    losses = [loss(level) for level in levels]
    best = int(np.argmin(losses))
    around = levels[max(best - 1, 0)], levels[min(best + 1, len(levels) - 1)]
    found = minimize_scalar(loss, bounds=around, options={"xatol": highest / 2000})
    level, least = (float(found.x), found.fun) if found.fun < losses[best] else (levels[best], losses[best])
    if least > -1e-6:
        raise Unsolved(
            "at this prior and cost, no threshold does measurably better than rejecting everything, "
            "in the paper's model"
        )
    if least >= 1 / odds - 1:
        raise Unsolved(
            "at this prior and cost, no threshold does better than accepting everything, in the paper's model"
        )
    return _describe(setting, Bounds(level, level, level), _cheapest(setting, odds, clutter), None, clutter)


def _cheapest(setting: Setting, odds: float, clutter: bool) -> float:
    """The threshold of least expected cost on real geometry."""
    false, true = real_false_total(setting), real_true_total(setting, clutter)
    levels = np.r_[0, true.totals]
    return float(levels[(false.tail(levels) / odds - true.tail(levels)).argmin()])


def _describe(
    setting: Setting, level: Bounds, calibrated: float, asked: float | None, clutter: bool
) -> Threshold:
    def delivered(at: float) -> tuple[Bounds, Bounds]:
        return real_false_total(setting).sf(at), real_true_total(setting, clutter).sf(at)

    false, true = false_total(setting), true_total(setting, clutter)
    exact = false.sf(level.value)
    usual = false_normal(setting).isf(asked or max(exact.value, LEAST_RATE))
    promised = false_normal(setting).sf(usual), true_normal(setting).sf(usual)
    rate, detection = delivered(level.value)
    basis, search = (
        _any_of(rate.value or rate.upper, number(HYPOTHESES[per], setting.values))
        for per in ("basis", "search")
    )
    return Threshold(
        level,
        rate,
        detection,
        basis,
        search,
        Approximation(usual, *delivered(usual), *promised),
        OperatingPoint(calibrated, *delivered(calibrated)),
        IndependentDiscs(exact, true.sf(level.value), false.sf(usual, _ROUGH), true.sf(usual, _ROUGH)),
    )


def _any_of(chance: float, events: float) -> float:
    return -expm1(events * log1p(-chance)) if chance < 1 else 1.0


def normal_excess(setting: Setting, rate: float, tolerance: float = 0.01) -> float:
    """How many times `rate` the false alarms really come at the normal approximation's threshold."""
    return false_total(setting).sf(false_normal(setting).isf(rate), tolerance).value / rate


def points_for_normal(setting: Setting, rate: float, factor: float = 2.0) -> float:
    """The n − 3 from which the normal approximation errs by less than `factor`; infinite past a million."""
    require_rate(rate)

    def excess(log_count: float) -> float:
        count = round(np.exp(log_count))
        return log(max(normal_excess(replace(setting, n=count + BASIS), rate) / factor, 1e-300))

    # The error is not monotonic for a few points, so the last crossing is sought from above.
    ladder = np.linspace(log(MOST_POINTS - BASIS), 0, 11)
    for above, below in zip(np.r_[inf, ladder], ladder, strict=False):
        if excess(below) > 0:
            return inf if above == inf else float(round(np.exp(brentq(excess, below, above, xtol=0.002))))
    return 1.0

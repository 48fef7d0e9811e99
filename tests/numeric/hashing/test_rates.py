import math
from dataclasses import replace

import numpy as np
import pytest

from workings.derivations import InputError, Unsolved
from workings.numeric import hashing
from workings.numeric.hashing import Setting
from workings.numeric.hashing.curves import selectivity
from workings.numeric.hashing.laws import false_normal, weights_of
from workings.numeric.hashing.thresholds import normal_excess
from workings.numeric.sums.importance import DrawnCopies, sampled_tail

S1, S2 = 2.875, 120
HIT = 10 * 0.01734159144781566  # the chance that a clutter point falls in one of ten discs


def clutter_weight(hit, spread, area):
    """From three uniform numbers, by the premises alone."""
    return (hit < HIT) * np.exp(-2 * area) / (2 * np.pi * (S1 + (S2 - S1) * spread) ** 2)


def test_the_threshold_and_the_normal_approximation_at_the_papers_values():
    found = hashing.threshold(Setting(), 1e-6, clutter=False)
    assert found.threshold.lower <= 0.0447833 <= found.threshold.upper <= found.threshold.lower * 1.0001
    model = found.independent
    assert model.false_alarm.upper / model.false_alarm.lower <= 1.001
    assert found.normal.threshold == pytest.approx(0.0204591, rel=1e-5)
    assert model.normal_false_alarm.value == pytest.approx(3.22673e-3, rel=1e-4)
    assert (model.normal_detection.value, found.normal.promised_detection) == pytest.approx(
        (0.591, 0.6284), abs=1e-3
    )
    assert found.false_alarm_per_basis == pytest.approx(1 - (1 - found.false_alarm.value) ** 1716, rel=1e-3)


def test_importance_sampling_from_the_premises_agrees_at_a_tail_of_1e_12():
    threshold = hashing.false_total(Setting()).isf(1e-12, 0.01).value
    edges = [np.array([0, HIT, 1]), np.r_[0, np.geomspace(1e-4, 1, 50)], np.linspace(0, 1, 17)]
    value, error = sampled_tail([DrawnCopies(clutter_weight, edges, 100)], threshold, 10_000, executor=1)
    assert abs(value - 1e-12) < 4 * error < 0.2e-12


def test_detection_counts_the_clutter_in_the_discs():
    rng, trials = np.random.default_rng(1), 40_000
    spread = 1 / rng.uniform(1 / S2, 1 / S1, (trials, 10))
    squares, seen = rng.chisquare(2, (trials, 10)), rng.random((trials, 10)) >= 0.25
    own = seen * (squares <= 4) * np.exp(-squares / 2) / (2 * np.pi * spread**2)
    stray = clutter_weight(*rng.random((3, trials, 40))) * (np.arange(40) >= seen.sum(axis=1, keepdims=True))
    simulated = (own.sum(axis=1) + stray.sum(axis=1) > 0.025).mean()
    assert hashing.true_total(Setting(n=43)).sf(0.025, 0.01).value == pytest.approx(simulated, abs=0.01)
    assert hashing.true_total(Setting(n=43), clutter=False).sf(0.025, 0.01).upper < simulated - 0.02


def test_a_rate_for_the_whole_search():
    found = hashing.threshold(Setting(n=8), 0.01, "search")
    each = -math.log(0.99) / (1716 * 56)
    assert found.independent.false_alarm.value == pytest.approx(each, rel=2e-3)
    assert found.calibrated.false_alarm.value == pytest.approx(each, rel=0.03)
    assert found.false_alarm_per_search == pytest.approx(0.01 * found.false_alarm.value / each, rel=0.01)


def test_lengths_scale_out():
    half = hashing.false_total(Setting(sigma=1.25, size=250)).isf(1e-4, 0.01).value
    assert half == pytest.approx(4 * 0.0314468, rel=1e-3)


def test_a_rate_above_the_chance_of_any_weight_needs_no_threshold():
    found = hashing.threshold(Setting(m=4, n=4), 0.5)
    assert (found.threshold.value, found.calibrated.threshold) == (0, 0)
    assert found.independent.false_alarm.value == pytest.approx(HIT / 10)


def test_the_least_cost_for_one_point_is_where_the_derivation_puts_it():
    found = hashing.least_cost_threshold(Setting(m=4, n=4), 1e-3, 2, clutter=False)
    assert found.threshold.value == pytest.approx(0.999 / (1e-3 * 2 * 0.75 * 500**2), rel=0.01)
    assert found.calibrated.threshold == pytest.approx(found.threshold.value, rel=0.3)
    with pytest.raises(Unsolved, match="rejecting everything"):
        hashing.least_cost_threshold(Setting(m=4, n=4), 1e-5)


def test_heavy_noise_costs_detection_and_leaves_the_threshold():
    usual, heavy = Setting(), Setting(outliers=0.2)
    assert false_normal(heavy) == false_normal(usual)
    missed = 0.8 * math.exp(-2) + 0.2 * math.exp(-2 / 9)
    assert weights_of(heavy).true.sf(0) == pytest.approx(0.75 * (1 - missed))


def test_the_normal_approximation_is_off_by_two_at_the_size_found():
    needed = int(hashing.points_for_normal(Setting(), 1e-3))
    ratios = [normal_excess(Setting(n=count + 3), 1e-3) for count in (needed // 2, needed, 2 * needed)]
    assert ratios[0] > 2.2
    assert ratios[1] == pytest.approx(2, rel=0.01)
    assert ratios[2] < 1.8


@pytest.mark.parametrize("law", ["exact", "independent", "normal", "uniform"])
def test_a_curve_falls_as_the_threshold_rises(law):
    _, _, levels, false, true = zip(*hashing.roc(Setting(n=53), law, (0.5, 1e-2, 1e-4)), strict=True)
    assert min(np.diff(levels)) > 0 > max(np.diff(false))
    assert max(np.diff(true)) <= 0 < min(np.subtract(true, false)[1:])


def test_the_bounded_model_counts_votes():
    setting = Setting(n=13)
    assert selectivity(setting) == pytest.approx(0.01478, rel=0.06)
    last = [
        point for point in hashing.roc(setting, "uniform", (1e-12,), clutter=False) if point.threshold == 9
    ]
    covered = 1 - (1 - selectivity(setting)) ** 10
    assert last[0][3:] == pytest.approx((covered**10, 0.75**10), rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"m": 61}, "m is at most 60"),
        ({"size": 256, "m": 19}, "m is at most 18"),
        ({"sigma": 25}, "even one disc"),
        ({"m": 3}, "three points make the basis"),
        ({"n": 10.5}, "whole number"),
        ({"occlusion": 1}, "occlusion is a probability"),
        ({"sigma": math.nan}, "sigma must be a length"),
    ],
)
def test_a_setting_outside_the_model_says_why(changes, message):
    with pytest.raises(InputError, match=message):
        hashing.threshold(replace(Setting(), **changes), 1e-3)

import math

import numpy as np
import pytest
from scipy import stats

from workings.derivations import InputError
from workings.numeric import sum_of_copies
from workings.numeric.sums.mixture import Mixture

# A law, and the known law of a sum of n copies.
CLOSED = {
    "exponential": (stats.expon(), stats.gamma),
    "normal": (stats.norm(1), lambda n: stats.norm(n, math.sqrt(n))),
    "poisson": (stats.poisson(2), lambda n: stats.poisson(2 * n)),
    "levy": (stats.levy(), lambda n: stats.levy(0, n * n)),
}


@pytest.mark.parametrize(
    ("name", "count", "rate"),
    [
        ("exponential", 2, 1e-12),
        ("exponential", 30, 1e-12),
        ("exponential", 100_000, 0.5),
        ("normal", 3, 1e-6),
        ("normal", 50, 0.999),
        ("poisson", 1, 1e-3),
        ("poisson", 100_000, 1e-12),
        ("levy", 5, 1e-9),
    ],
)
def test_the_bounds_hold_the_true_tail_and_are_a_thousandth_apart(name, count, rate):
    law, total = CLOSED[name]
    threshold = total(count).isf(rate)
    lower, value, upper = sum_of_copies(law, count).sf(threshold)
    assert lower <= total(count).sf(threshold) <= upper <= lower * 1.001
    assert lower <= value <= upper


def test_coarse_bounds_are_true_on_random_gamma_sums():
    rng = np.random.default_rng(0)
    for _ in range(25):
        shape, count, rate = (
            10 ** rng.uniform(-1.5, 1),
            int(10 ** rng.uniform(0.4, 3)),
            10 ** rng.uniform(-12, 0),
        )
        total = stats.gamma(shape * count, -3 * count)
        lower, _, upper = sum_of_copies(stats.gamma(shape, -3), count).sf(total.isf(rate), tolerance=0.3)
        assert lower <= rate <= upper, (shape, count, rate)


def test_a_law_with_no_mean_gets_wide_true_bounds():
    lower, _, upper = sum_of_copies(stats.cauchy(), 4).sf(4000, tolerance=0.5)
    assert 0 < lower <= stats.cauchy(0, 4).sf(4000) <= upper


@pytest.mark.parametrize(
    ("name", "count", "rate"), [("exponential", 20, 1e-9), ("normal", 4, 0.9), ("levy", 3, 0.01)]
)
def test_the_threshold_is_bracketed(name, count, rate):
    law, total = CLOSED[name]
    lower, value, upper = sum_of_copies(law, count).isf(rate, tolerance=0.01)
    assert lower <= total(count).isf(rate) <= upper
    assert value == pytest.approx(total(count).isf(rate), rel=3e-3)


@pytest.mark.parametrize("rate", [0.5, 1e-3, 1e-10])
def test_an_integer_sum_has_an_integer_threshold(rate):
    assert set(sum_of_copies(stats.bernoulli(0.3), 50).isf(rate)) == {stats.binom(50, 0.3).isf(rate)}


def test_totals_of_different_laws_add():
    total = sum_of_copies(stats.gamma(2), 10) + sum_of_copies(stats.expon(), 15)
    lower, _, upper = total.sf(70, tolerance=0.01)
    assert lower <= stats.gamma(35).sf(70) <= upper <= lower * 1.01


@pytest.mark.parametrize(("count", "threshold"), [(5, 0), (5, 0.01), (5, 9), (400, 130)])
def test_a_point_mass_beside_a_density(count, threshold):
    law, hits = Mixture(stats.randint(0, 1), stats.expon(), 0.2), np.arange(1, count + 1)
    exact = stats.binom(count, 0.2).pmf(hits) @ stats.gamma(hits).sf(threshold)
    lower, _, upper = sum_of_copies(law, count).sf(threshold, tolerance=0.01)
    assert lower * (1 - 1e-12) <= exact <= upper * (1 + 1e-12) <= lower * 1.011


def test_thresholds_outside_the_range_of_the_sum():
    total = sum_of_copies(stats.uniform(), 3)
    assert [total.sf(x) for x in (-math.inf, -1, 3, math.inf)] == [(1, 1, 1)] * 2 + [(0, 0, 0)] * 2
    assert total.sf(2.9).value == pytest.approx(0.1**3 / 6, rel=1e-3)


def test_importance_sampling_agrees_far_in_the_tail():
    value, error = sum_of_copies(stats.expon(), 20).sampled_sf(stats.gamma(20).isf(1e-10), executor=1)
    assert abs(value - 1e-10) < 4 * error < 0.15e-10


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sum_of_copies(stats.expon(), 0), "number of copies"),
        (lambda: sum_of_copies(stats.expon(), 2.5), "number of copies"),
        (lambda: sum_of_copies("Exponential(1)", 2), "numeric form"),
        (lambda: sum_of_copies(stats.expon(), 2).isf(0), "a rate must be"),
        (lambda: sum_of_copies(stats.expon(), 2).sf(math.nan), "not a number"),
        (lambda: sum_of_copies(stats.expon(), 2).sf(1, tolerance=0), "tolerance"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_mass_past_the_cut_counts_at_every_threshold():
    total = sum_of_copies(stats.expon(), 2)
    for threshold in np.random.default_rng(2).uniform(0.01, 1, 40):
        assert total.sf(threshold, 0.01).lower > 0.99 * stats.gamma(2).sf(threshold)

import math

import numpy as np
import pytest
from sympy import (
    Rational,
    Symbol,
    beta,
    betainc,
    binomial,
    exp,
    factorial,
    gamma,
    hyper,
    lowergamma,
    uppergamma,
)

from workings.numeric import compile_formula, number
from workings.numeric.evaluation.floats.formula import prepare

x = Symbol("x", real=True)
third = Rational(1, 3)


@pytest.mark.parametrize(
    ("formula", "lower", "upper"),
    [
        (x**1500 * exp(-x / 3) / 3**1501 / factorial(1500), 3000, 6000),
        ((x - third) ** 701 * (x + 9) ** (-2000 * third) * 5**600, -3, -1),
        (lowergamma(601 * third, x) / gamma(601 * third), 100, 400),
        (uppergamma(901 * third, x) * exp(x) / x**300, 200, 800),
        (betainc(150, 90, 0, x) / beta(150, 90), 0.2, 0.9),
        (hyper([500], [800], x) * exp(-5 * x / 8), -2000, 2000),
        (hyper([90, 120], [300], x) * (2 - x) ** 30, -9, 0.9),
        (hyper([-40 * third, 120], [300], x), 0, 0.9),
        (binomial(3000, x) / 2**3000, 1000, 2000),
        (binomial(1400, x), 20, 150),
    ],
    ids=range(10),
)
def test_factors_beyond_the_range_of_a_float_stay_within_their_estimate(formula, lower, upper):
    places = np.random.default_rng(0).uniform(lower, upper, 8)
    value, _, error = prepare(formula).with_scaling({x: places}, places.size)
    exact = np.array([prepare(formula).at({x: float(place)}) for place in places])
    assert np.all(np.abs(value - exact) <= error)
    assert np.all(error < 1e-10 * np.abs(exact))


def test_a_power_that_is_not_real_stays_undefined():
    assert np.isnan(compile_formula((x - 1000) ** (1000 * third) * exp(-x), x)(1.0))


@pytest.mark.parametrize(
    "formula",
    [
        "Integral(x^500*exp(-x), (x, 0, oo))/factorial(500)",
        "Integral(x^900*(1 - x)^900, (x, 0, 1))/beta(901, 901)",
        "exp(900)*Integral(exp(-x), (x, 900, oo))",
        "Sum(exp(-k - 900), (k, 0, oo))*(exp(900) - exp(899))",
    ],
)
def test_an_integral_or_a_sum_beyond_the_range_of_a_float(formula):
    assert number(formula) == pytest.approx(1, rel=1e-10)


def test_an_integral_that_overflows_does_not_pass_for_a_divergent_one():
    assert math.isnan(number("Integral(x^500*exp(-x), (x, 0, oo))"))
    assert number("Integral(exp(-x^2), (x, 1000, oo))") == 0


def test_a_very_long_range_keeps_the_mass_at_its_start():
    assert number("Integral(exp(-t^2), (t, 0, 10^200))") == pytest.approx(math.sqrt(math.pi) / 2, rel=1e-10)


def test_an_inner_integral_with_the_outer_variable_is_right_or_nan():
    found = number("Integral(Integral(exp(-x), (x, 0, x))/sqrt(2 - x), (x, 1, 2))")
    assert math.isnan(found) or found == pytest.approx(1.60410322338225, rel=1e-10)

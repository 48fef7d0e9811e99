"""Each derived result against a value that was worked out separately."""

import math

import pytest
from sympy import Rational

from workings.derivations.formulas.assumptions import read_values
from workings.derivations.hashing import RESULTS
from workings.derivations.hashing.premises import PAPER
from workings.derivations.hashing.projection import disc_ratio
from workings.numeric import number
from workings.verify.result_claims import check_results, results_in
from workings.verify.sampling.law_checks import check_law

VALUES = {symbol.name: value for symbol, value in PAPER.items()} | {
    "alpha": Rational(1, 2),
    "beta": -2,
    "alpha2": 3,
    "beta2": 1,
    "sigma_e": 4,
    "v": Rational("0.007083533492545229270653"),
    "N": 100,
    "p": Rational(1, 100),
    "C": 10,
    "gamma": 20,
    "z": 3,
}
TRUE_MEAN, TRUE_VARIANCE = 0.002443017119889113487692, 0.00001315163649882045461452
FALSE_MEAN = 0.000003490456666525762582913
FORMULAS = {
    "spread": 2.5 * 11.5**0.5,
    "least-spread": 2.5 * (4 / 3) ** 0.5,
    "miss-rate": 0.135335283236612691894,
    "prior.mass": 1.009193679022557686674,
    "true-weight.density": 26.12649385030248844881,
    "true-weight.mean": TRUE_MEAN,
    "true-weight.mean-pieces": TRUE_MEAN,
    "true-weight.second-moment": 0.00001911996914689175371864,
    "true-weight.second-moment-pieces": 0.00001911996914689175371864,
    "true-weight.variance": TRUE_VARIANCE,
    "false-weight.density": 0.01967115715364239776966,
    "false-weight.mean": FALSE_MEAN,
    "false-weight.mean-pieces": FALSE_MEAN,
    "false-weight.second-moment": 1.302942463940860526769e-8,
    "false-weight.second-moment-pieces": 1.302942463940860526769e-8,
    "false-weight.variance": 1.301724135166771112911e-8,
    "discs.variance": 1.290759176199966388188e-7,
    "model-limit": 60.13951211965164455993,
    "true-total.mean": 10 * TRUE_MEAN,
    "true-total.variance": 10 * TRUE_VARIANCE,
    "true-total.mean-with-clutter": 10 * (TRUE_MEAN + 92.5 * FALSE_MEAN),
    "false-total.mean": 1000 * FALSE_MEAN,
    "false-total.variance": 0.00001290759176199966388188,
    "shared-noise": 6.25 * (1.5 - 2 - 7.5),
    "normal.points-needed": (20 * 27 / (6 * 0.6931471805599453)) ** 2,
    "density-ratio": 26.12649385030248844881 / 0.01967115715364239776966,
    "best-weight": math.log1p(26.12649385030248844881 / 0.01967115715364239776966 / 100),
    "least-cost": 99 / (10 * 0.75 * 500**2),
    "heavy-noise.mean": 0.002420761416436206899933 * (0.9 + 0.1 * 0.2 * math.expm1(-20 / 9) / math.expm1(-4)),
}
LAWS = [name for name in RESULTS if name.endswith(("law", "fixed-spread")) and "segment" not in name]


@pytest.mark.parametrize("name", FORMULAS)
def test_a_formula_has_its_reference_value(name):
    assert number(RESULTS[f"hashing.{name}"].formula, VALUES) == pytest.approx(
        FORMULAS[name], rel=1e-10, abs=0
    )


@pytest.mark.parametrize("name", LAWS)
def test_a_law_fits_draws_from_its_premises(name):
    result = RESULTS[name]
    assert check_law(result.formula, read_values(result.values), 0)


def test_a_narrow_prior_makes_the_middle_piece_flat():
    law = RESULTS["hashing.true-weight.narrow-law"].formula
    assert number(law.density, {"s1": 3, "s2": 6, "k": 2, "c": 0, "v": "0.0032528"}) == pytest.approx(
        36 * math.pi
    )


def test_the_likelihood_ratio_of_a_disc():
    ratio = number(disc_ratio(), {"c": "1/4", "k": 2, "w": 3, "rho": 2})
    assert ratio == pytest.approx(0.3515014624274595 + 0.75 * 1.5)


def test_the_papers_route_to_a_density_ends_in_the_engines_law():
    (finding,) = check_results(results_in({"it": RESULTS["hashing.false-weight.density"]}))
    assert finding.verdict == "proved", finding.message

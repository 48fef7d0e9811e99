import math

import numpy as np
import pytest
import sympy
from scipy import integrate, stats

from workings.derivations.laws import law_of
from workings.derivations.laws.moments import moment
from workings.derivations.printing import text
from workings.numeric import NumericForm, number
from workings.numeric.evaluation.floats.formula import Formula


def test_a_law_left_as_an_integral_stays_in_floats(monkeypatch):
    monkeypatch.delattr(Formula, "roughly")
    form = NumericForm(law_of("X*Y", "X ~ Gamma(70, 1); Y ~ Beta(55, 90)"))
    below = integrate.quad(lambda y: stats.beta.pdf(y, 55, 90) * stats.gamma.cdf(25 / y, 70), 0, 1)[0]
    assert form.cdf(25) == pytest.approx(below, rel=1e-8)


def test_an_incomplete_gamma_function_is_not_multiplied_out():
    law = law_of("Max(X, Y)", "X, Y ~ Gamma(400, 1)")
    assert len(str(law.density)) < 200
    exact = 2 * stats.gamma.pdf(410, 400) * stats.gamma.cdf(410, 400)
    assert float(law.density.subs(law.variable, 410)) == pytest.approx(exact, rel=1e-10)
    assert sympy.lambdify(law.variable, law.pieces[0].formula, "mpmath")(410) == pytest.approx(exact)
    assert number(moment(law)) == pytest.approx(
        400 + math.exp(math.lgamma(400.5) - math.lgamma(400)) / math.pi**0.5
    )


def test_a_shape_that_could_not_be_multiplied_out_needs_no_name():
    law = law_of("2*X", "X ~ Gamma(10^6, 3)")
    assert (moment(law), moment(law, 2, central=True)) == (6 * 10**6, 36 * 10**6)


def test_a_moment_is_printed_without_evaluating_its_integrals(monkeypatch):
    mean = moment(law_of("Min(X, Y)", "X ~ Weibull(1, 55); Y ~ Weibull(1, 80)"))
    monkeypatch.setattr(sympy.Integral, "__complex__", lambda _: pytest.fail("evaluated"), raising=False)
    assert "∫" in text(mean + 1)


@pytest.mark.parametrize("name", ["shape", "shape0", "shape1"])
def test_a_letter_for_a_shape_is_not_one_of_the_parameters(name):
    mean = moment(law_of(f"{name}*X", "X ~ Beta(60, 70)", f"{name} > 0"))
    assert str(mean) == f"6*{name}/13"


def test_a_short_constant_is_worked_out():
    law = law_of("X", "X ~ Beta(40, 2)")
    assert sympy.expand(law.pieces[0].formula - 1640 * law.variable**39 * (1 - law.variable)) == 0


def test_a_case_may_turn_on_a_large_shape():
    law = law_of("exp(r*X)", "X ~ Gamma(60, 1)", "r > 0")
    r = law.assumptions.symbols["r"]
    assert [moment(law).subs(r, at) for at in (sympy.S.Half, 2)] == [2**60, sympy.oo]


@pytest.mark.parametrize("n", ["1/5", "9/2", -30])
def test_a_wave_with_any_number_of_turns(n):
    form = NumericForm(law_of("sin(n*X)", "X ~ Uniform(0, 1)"), {"n": n})
    values = np.sin(float(sympy.S(n)) * (np.arange(10**5) + 0.5) / 10**5)
    places = np.array([-0.5, 0.1, 0.7])
    assert form.cdf(places) == pytest.approx((values[:, None] <= places).mean(axis=0), abs=1e-4)
    assert form.ppf(0.9) == pytest.approx(np.quantile(values, 0.9), abs=1e-3)


def test_a_wave_with_few_turns_has_plain_pieces():
    law = law_of("sin(X)", "X ~ Uniform(0, a)", "2 < a < 3")
    assert [str(piece.formula) for piece in law.pieces] == ["1/(a*sqrt(1 - y**2))", "2/(a*sqrt(1 - y**2))"]

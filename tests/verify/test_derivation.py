import math
from dataclasses import replace

import pytest
import sympy as sp
from sympy import stats

from workings.derivations import InputError, Unsolved, read
from workings.derivations.laws import Atom, Piece, law_of
from workings.verify import derive
from workings.verify.sampling.law_checks import Failed, check_law
from workings.verify.sampling.moment_checks import _moment, checked_cdf


@pytest.fixture(scope="module")
def radius():
    return derive("sqrt(X^2 + Y^2)", "X, Y ~ Normal(0, s)", "s > 0", values={"s": 2})


def test_a_derivation_is_symbolic_and_has_numbers_at_the_values(radius):
    (s,) = radius.values
    assert (radius.verdict, str(radius.named)) == ("tested", "Rayleigh(s)")
    assert radius.mean == s * sp.sqrt(sp.pi / 2)
    assert radius.moment(4) == 8 * s**4
    assert radius.variance_value == pytest.approx(8 - 2 * math.pi)
    assert radius.cdf().subs({s: 2, radius.law.variable: 2}) == 1 - sp.exp(-sp.S.Half)
    assert radius.numeric().sf(40) == pytest.approx(math.exp(-200), rel=1e-10, abs=0)
    assert radius.numeric({"s": 1}).sf(2) == pytest.approx(math.exp(-2))
    assert radius.sample(10_000).mean() == pytest.approx(radius.mean_value, rel=0.02)
    assert "at s = 2 and 2 other points" in radius.message


def test_it_displays_as_mathematics(radius):
    assert r"\begin{cases}" in radius._repr_latex_()
    assert "Rayleigh(s)" in repr(radius)


def test_sympy_objects_an_event_and_unset_parameters():
    rate = sp.Symbol("r", positive=True)
    x = stats.Exponential("X", rate)
    found = derive(x, event=x > 30 / rate)
    assert (found.mean, found.missing, found.mean_value) == (31 / rate, (rate,), None)
    with pytest.raises(InputError, match="needed for r"):
        found.numeric()


def test_a_moment_that_diverges_says_so():
    found = derive("X", "X ~ Pareto(1, a)", values=["a=3/2"])
    assert (found.mean_value, found.variance_value) == (3, None)
    assert derive("1/X", "X ~ Uniform(0, 1)").mean is sp.oo


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"values": {"t": 1}}, "set for t, but the parameters are n, p"),
        ({"values": {"p": 2}}, "breaks"),
        ({"values": {"n": 2.5}}, "must be an integer"),
        ({"seed": -1}, "seed"),
        ({"seconds": 0}, "time limit"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        derive("K", "K ~ Binomial(n, p)", **options)


@pytest.mark.parametrize(
    ("given", "mean"),
    [("Normal(10^9, 10^-3)", 1e9), ("Uniform(10^6, 10^6 + 1/500)", 1e6 + 1e-3), ("Gamma(1/100, 1)", 0.01)],
)
def test_laws_at_awkward_scales(given, mean):
    found = derive("X", f"X ~ {given}")
    assert found.mean_value == pytest.approx(mean, rel=1e-12)
    assert 0 <= found.numeric().ppf(1e-9) < mean


def test_the_time_limit_is_kept():
    with pytest.raises(Unsolved, match="time limit"):
        derive("X*Y + Z", "X, Y, Z ~ Gamma(5/2, 1)", seconds=0.01)


def with_density(law, *pieces, atoms=()):
    symbols = {**law.assumptions.symbols, "y": law.variable}
    parts = tuple(Piece(*(read(str(part), symbols) for part in piece)) for piece in pieces)
    return replace(law, pieces=parts, atoms=atoms)


@pytest.mark.parametrize(
    ("pieces", "atoms", "message"),
    [
        ([(0, "a", "1/(a*t)")], (), "mentions t"),
        ([(0, "a", "1/a + I")], (), "real terms"),
        ([(0, "a", "sqrt(y - a/2)")], (), "not real"),
        ([(0, "a", "(4*y/a - 1)/a")], (), "negative"),
        ([(0, "a", "1.000001/a")], (), "mass is 1.000001"),
        ([(0, "a", "(0.97 + 0.06*y/a)/a")], (), "share of"),
        ([(0, "a", "0.999/a")], (Atom(sp.S(0), sp.Rational(1, 1000)),), "a value at 0"),
        ([(0, 1, "1")], (), "share of"),  # right at the user's own value alone
    ],
)
def test_a_wrong_law_is_withheld(pieces, atoms, message):
    law = with_density(law_of("X", "X ~ Uniform(0, a)"), *pieces, atoms=atoms)
    with pytest.raises(Failed, match=message):
        check_law(law, {"a": sp.S(1)})


def test_a_wrong_moment_gives_way_to_its_integral_and_a_wrong_cdf_is_withheld(monkeypatch):
    law = law_of("X", "X ~ Uniform(0, 1)")
    trials = check_law(law, {})
    monkeypatch.setattr("workings.derivations.laws.moments._moment", lambda *_: sp.Rational(500_001, 10**6))
    monkeypatch.setattr("workings.derivations.laws.cumulative._cumulative", lambda *_: law.variable**2)
    found = _moment(law, trials, sp.S.One, False)
    assert (type(found.formula), math.isnan(found.value)) == (sp.Integral, True)
    with pytest.raises(Failed, match="quadrature disagrees"):
        checked_cdf(law, trials)


def test_an_expression_that_is_not_real_is_bad_input():
    with pytest.raises(InputError, match="real"):
        derive("log(X)", "X ~ Normal(0, 1)")


def test_a_ratio_whose_density_cancels_near_zero_is_given_in_one_even_formula():
    found = derive("X/Y", "X ~ Normal(0, 1); Y ~ Exponential(1)")
    assert len(found.law.pieces) == 2
    assert found.density.has(sp.Abs(found.law.variable))
    assert found.numeric().pdf([-1e-9, 1e-9]) == pytest.approx(1 / math.sqrt(2 * math.pi), rel=1e-10)


@pytest.mark.parametrize(
    ("expression", "given", "variance"),
    [
        ("atanh(X)", "X ~ Uniform(-1, 1)", math.pi**2 / 12),
        ("sinh(X)", "X ~ Normal(0, 1)", (math.e**2 - 1) / 2),
    ],
)
def test_hyperbolic_maps(expression, given, variance):
    found = derive(expression, given)
    assert (found.mean, found.variance_value) == (0, pytest.approx(variance))


def test_a_phase_is_written_in_cosines():
    law = law_of("atan2(Y, X)", "X ~ Normal(0, 1); Y ~ Normal(0, 2)")
    assert [piece.formula for piece in law.pieces] == [1 / (sp.pi * (3 * sp.cos(law.variable) ** 2 + 1))]


def test_a_breakdown_in_the_algebra_costs_only_the_closed_form(monkeypatch):
    law = law_of("X", "X ~ Uniform(0, 1)")
    trials = check_law(law, {})
    monkeypatch.setattr("workings.derivations.laws.moments._moment", lambda *_: sp.nan > 0)
    assert _moment(law, trials, sp.S.One, False).value == pytest.approx(0.5)


def test_a_law_that_is_left_as_a_sum_has_closed_moments():
    found = derive("X", "K ~ Poisson(2); X ~ Normal(K, 1/3)")
    assert found.law.is_open
    assert (found.mean, found.variance) == (2, sp.Rational(19, 9))


def test_a_divergence_that_only_quadrature_sees_is_no_proof(monkeypatch):
    law = law_of("1/X", "X ~ Uniform(0, 1)")
    trials = check_law(law, {})
    assert _moment(law, trials, sp.S.One, False).doubt == ""
    monkeypatch.setattr("workings.derivations.laws.moments._moment", lambda *_: sp.nan > 0)
    assert "quadrature alone" in _moment(law, trials, sp.S.One, False).doubt


def test_a_moment_comes_with_its_condition_of_convergence():
    found = derive("X", "X ~ Pareto(1, a)")
    moment, (a,) = found.moment(30), found.missing
    assert [moment.subs(a, at) for at in (29, 30, 50)] == [sp.oo, sp.oo, sp.Rational(5, 2)]


@pytest.mark.parametrize(
    ("expression", "given", "mean"),
    [
        ("(2*(floor(X) % 3)) % 5", "X ~ Uniform(0, 6)", 2),
        ("Max(binomial(floor(X), 3), 1)", "X ~ Uniform(0, 6)", 3),
        ("(-2)^X", "X ~ Geometric(2/3)", -0.8),
        ("X^12", "X ~ LogNormal(0, 2)", math.exp(288)),
        ("exp(X^2/10^6)", "X ~ Poisson(1)", None),
    ],
)
def test_means_that_sympy_or_quadrature_would_get_wrong(expression, given, mean):
    assert derive(expression, given).mean_value == pytest.approx(mean)


def test_the_draws_are_of_the_expression_as_it_was_written():
    law = law_of("X + X", "X ~ Die(6)")
    (x,) = law.problem.expression.free_symbols
    wording = law.problem.wording._replace(forms={2 * x: 2 * x + 1})
    assert law.problem.as_written.expression.args == (x, x)
    with pytest.raises(Failed, match="share of"):
        check_law(replace(law, problem=replace(law.problem, wording=wording)), {})


def test_two_variables_of_one_name_are_refused():
    with pytest.raises(InputError, match="two random variables are called X"):
        derive(stats.Exponential("X", 1) - stats.Exponential("X", 2))


def test_a_density_may_name_its_own_variable():
    assert derive("X", "X ~ Density(2*X, 0, 1)").mean == sp.Rational(2, 3)

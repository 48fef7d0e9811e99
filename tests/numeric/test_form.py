import math

import numpy as np
import pytest
from scipy import stats
from sympy import Rational, S, Symbol, exp, hyper, oo, sinh

from workings.derivations import InputError, read
from workings.derivations.laws.law import Atom, Law, Piece
from workings.numeric import numeric_form
from workings.numeric.evaluation.floats.formula import Formula

pytestmark = pytest.mark.filterwarnings("error")

x, k = Symbol("x", real=True), Symbol("k", integer=True)
LEVELS = np.array([1e-80, 1e-12, 1e-3, 0.3, 0.5, 0.8])


def law(*pieces, atoms=()):
    return Law(x, tuple(Piece(*(read(str(part)) for part in piece)) for piece in pieces), atoms)


def family(place, mass, lower, upper):
    return Atom(read(place, {"k": k}), read(mass, {"k": k}), k, S(lower), S(upper))


@pytest.mark.parametrize(
    ("pieces", "peer"),
    [
        ([("-oo", "oo", "exp(-(x - 1000)^2/2)/sqrt(2*pi)")], stats.norm(1000)),
        ([("-oo", "oo", "1/(pi*(1 + x^2))")], stats.cauchy()),
        ([(0, "oo", "exp(-x)/sqrt(pi*x)")], stats.gamma(0.5)),
        ([("-oo", 0, "exp(x)/2"), (0, "oo", "exp(-x)/2")], stats.laplace()),
    ],
)
def test_the_functions_agree_with_scipy_far_into_the_tails(pieces, peer):
    form = numeric_form(law(*pieces))
    points = np.concatenate([peer.ppf(LEVELS), peer.isf(LEVELS)])
    for name, at in {"pdf": points, "cdf": points, "sf": points, "ppf": LEVELS, "isf": LEVELS}.items():
        assert getattr(form, name)(at) == pytest.approx(
            getattr(peer, name)(at), rel=1e-10, abs=1e-15 * (at is LEVELS)
        )
    far = np.array([1e40, 1e120, 1e200, 1e305])
    assert [*form.cdf(far), *form.sf(-far)] == pytest.approx([1] * 8, rel=1e-10)
    assert form.support() == peer.support()
    assert stats.kstest(form.rvs(20_000, 1), peer.cdf).pvalue > 1e-3


def test_a_density_that_is_an_integral():
    form, peer = numeric_form(law((0, "oo", "Integral(exp(-t)*exp(t - x), (t, 0, x))"))), stats.gamma(2)
    points = np.array([1e-20, 1, 200])
    for name in ("pdf", "cdf", "sf"):
        assert getattr(form, name)(points) == pytest.approx(getattr(peer, name)(points), rel=1e-10, abs=0)


@pytest.mark.parametrize(
    "one", ["Sum(exp(-x)*x^k/factorial(k), (k, 0, oo))", "Integral(exp(x - t), (t, x, oo))"]
)
def test_a_pole_at_an_end_keeps_its_mass_beside_a_sum_or_an_integral(one):
    form = numeric_form(law((1, 2, f"{one}/(2*sqrt(2 - x))")))
    assert form.mass == pytest.approx(1, rel=1e-11)
    assert form.sf(2 - 2**-20) == pytest.approx(2**-10, rel=1e-10)


def test_a_quantile_of_a_narrow_law_far_from_zero():
    form = numeric_form(law(("10^9", "10^9 + 1/100", "100")))
    assert form.ppf(0.9) - 1e9 == pytest.approx(0.009, abs=1e-6)


def test_edges_and_shapes():
    form = numeric_form(law((0, 1, "1/(pi*sqrt(x*(1 - x)))")))
    odd = [-np.inf, 0, 1, np.inf, np.nan]
    np.testing.assert_array_equal(form.pdf(odd), [0, np.inf, np.inf, 0, np.nan])
    np.testing.assert_allclose(form.cdf(odd), [0, 0, 1, 1, np.nan])
    np.testing.assert_array_equal(form.ppf([0, 1, -0.1, 2, np.nan]), [0, 1, np.nan, np.nan, np.nan])
    assert form.sf(1 - 2.0**-50) == pytest.approx(2 / math.pi * 2.0**-25, rel=1e-10, abs=0)
    assert form.cdf(np.zeros((2, 3))).shape == form.rvs((2, 3)).shape == (2, 3)
    assert isinstance(form.rvs(), float)


def test_a_removable_singularity_is_filled_in():
    form = numeric_form(law((0, "oo", "((x + 1)*exp(2*x) - 3*x - 1)*exp(-3*x)/(2*x^2)")))
    assert form.pdf([0, 1e-6]) == pytest.approx([2, 1.9999956666716667], rel=1e-10)


def test_a_mixed_law_with_a_gap():
    form = numeric_form(law((2, "a", "1/(2*(a - 2))"), atoms=(Atom(S(0), Rational(1, 2)),)), {"a": 4})
    assert form.cdf([-1, 0, 1, 3]) == pytest.approx([0, 0.5, 0.5, 0.75])
    assert form.sf([-1, 0]) == pytest.approx([1, 0.5])
    assert form.ppf([0.1, 0.5, 0.75]) == pytest.approx([0, 0, 3])
    assert form.isf([0.9, 0.5, 0.25]) == pytest.approx([0, 0, 3])
    assert form.pmf([0, 3]).tolist() == [0.5, 0]
    assert form.expect("x^2") == pytest.approx(14 / 3)
    assert np.mean(form.rvs(10_000, 0) == 0) == pytest.approx(0.5, abs=0.02)


def test_a_family_of_point_masses():
    form, peer = (
        numeric_form(law(atoms=(family("k", "exp(-300)*300^k/factorial(k)", 0, oo),))),
        stats.poisson(300),
    )
    points = np.array([0, 100, 300, 300.5, 700])
    for name in ("pmf", "cdf", "sf"):
        assert getattr(form, name)(points) == pytest.approx(getattr(peer, name)(points), rel=1e-10, abs=0)
    assert form.ppf(LEVELS[1:]).tolist() == peer.ppf(LEVELS[1:]).tolist()
    assert form.support() == (0, math.inf)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_heavy_tail_of_point_masses(sign):
    form = numeric_form(law(atoms=(family(f"{sign}*k", "1/(k*(k + 1))", 1, oo),)))
    far = form.sf if sign > 0 else form.cdf
    assert far(sign * np.array([9.5, 1e9 - 0.5])) == pytest.approx([0.1, 1e-9], rel=1e-10, abs=0)
    assert form.pmf(sign * 1e7) == pytest.approx(1 / (1e7 * (1e7 + 1)), abs=0)
    assert (form.isf if sign > 0 else form.ppf)(1 / (1e7 + 0.5)) == sign * 1e7
    assert form.mass == pytest.approx(1, abs=1e-12)
    assert form.expect("x") == sign * math.inf


def test_many_points_are_as_right_as_a_few():
    form = numeric_form(law((0, "oo", "x*exp(-x^2/2)")))
    points, levels = np.linspace(0, 30, 100_000), np.random.default_rng(0).random(3000)
    np.testing.assert_allclose(form.sf(points), np.exp(-(points**2) / 2), rtol=1e-10)
    np.testing.assert_allclose(form.isf(levels), np.sqrt(-2 * np.log(levels)), rtol=1e-10)


def test_a_parameter_without_a_value_is_named():
    with pytest.raises(InputError, match="needed for a"):
        numeric_form(law((0, "a", "1/a")))


def test_a_density_with_no_form_in_floats_is_evaluated_once_for_all_the_ends(monkeypatch):
    calls, roughly = [], Formula.roughly
    monkeypatch.setattr(Formula, "roughly", lambda *given: calls.append(1) or roughly(*given))
    one = x * hyper([], [S(3) / 2], x**2 / 4) / sinh(x)
    density = one * x**49 * exp(-x) / math.factorial(49)  # of Gamma(50, 1)
    places = np.linspace(20, 90, 40)
    found = numeric_form(Law(x, (Piece(S.Zero, oo, density),))).cdf(places)
    assert found == pytest.approx(stats.gamma(50).cdf(places), rel=1e-10, abs=0)
    assert 0 < len(calls) < 2000, len(calls)

import numpy as np
import pytest
from sympy import Rational, Symbol

from workings.derivations import Unsolved
from workings.derivations.laws import Distribution, Law, law_of, problem_of
from workings.derivations.laws.distributions import FAMILIES, support
from workings.derivations.laws.law import Piece
from workings.derivations.laws.recognition import named
from workings.numeric import NumericForm
from workings.numeric.named import _LAWS, closed_forms
from workings.verify import derive

pytestmark = pytest.mark.filterwarnings("error")

x = Symbol("x", real=True)


def form(given, values, by_name=False):
    law = law_of(problem_of("X", f"X ~ {given}", (), None))
    return NumericForm(law, values, named=named(law) if by_name else None)


@pytest.mark.parametrize("name", _LAWS)
def test_the_closed_forms_agree_with_quadrature_of_the_density(name):
    named = Distribution(name, tuple(Rational(n, 3) for n in (4, 7, 8))[: len(FAMILIES[name].parameters)])
    closed, general = closed_forms(named, {}), NumericForm(Law(x, support(named, x)))
    levels = np.array([0.03, 0.3, 0.9])
    for above, share in ((False, general.cdf), (True, general.sf)):
        places = closed.quantile(levels, above)
        assert share(places) == pytest.approx(levels, rel=1e-9, abs=0)
        assert closed.share(places, above) == pytest.approx(levels, rel=1e-9, abs=0)
        assert closed.density(places) == pytest.approx(general.pdf(places), rel=1e-12, abs=0)


@pytest.mark.parametrize("name", _LAWS)
def test_one_point_gets_what_it_gets_in_an_array(name):
    named = Distribution(name, tuple(Rational(n, 3) for n in (4, 7, 8))[: len(FAMILIES[name].parameters)])
    law = NumericForm(Law(x, support(named, x)), named=named)
    levels = np.array([0, 1e-12, 0.3, 0.5, 1 - 1e-9, 1, 2])
    places = np.r_[law.ppf(levels), -1, 0]
    for functions, points in (((law.ppf, law.isf), levels), ((law.pdf, law.cdf, law.sf), places)):
        for function in functions:
            singly = [function(float(point)) for point in points]
            assert {type(value) for value in singly} == {np.float64}
            np.testing.assert_allclose(singly, function(points), rtol=1e-12)


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("Gamma(a, 2)", {"a": 10**6}),
        ("Gamma(a, 2)", {"a": "1/50"}),
        ("Beta(a, b)", {"a": 10**7, "b": "3/2"}),
        ("Beta(a, b)", {"a": 9000, "b": 10**5}),
        ("StudentT(a)", {"a": 10**8}),
    ],
)
def test_a_named_density_keeps_its_digits_at_far_shapes(given, values):
    by_name, general = form(given, values, True), form(given, values)
    places = np.r_[by_name.ppf([1e-40, 1e-5, 0.4]), by_name.isf([1e-5, 1e-40]), -1, 0]
    assert by_name.pdf(places) == pytest.approx(general.pdf(places), rel=1e-10, abs=0)


@pytest.mark.parametrize("by_name", [True, False])
@pytest.mark.parametrize(
    ("given", "values", "function", "at", "value"),
    [
        ("Normal(m, s)", {"m": 0, "s": "1/10^15"}, "cdf", 1e-15, 0.8413447460685429),
        ("Gamma(k, 1)", {"k": "1/100"}, "sf", 1e-53, 0.7031949613771044),
        ("Gamma(k, 1)", {"k": 10**6}, "cdf", 1e6, 0.5001329807608725),
    ],
)
def test_far_parameters(given, values, function, at, value, by_name):
    assert getattr(form(given, values, by_name), function)(at) == pytest.approx(value, rel=1e-10, abs=0)


def test_the_lower_tail_of_a_gamma_law_where_scipy_is_wrong():
    named, general = (form("Gamma(k, 1)", {"k": 10**7}, by_name) for by_name in (True, False))
    level = general.cdf(9.985e6)
    assert named.cdf(9.985e6) == pytest.approx(level, rel=1e-10, abs=0)
    assert named.ppf(level) == pytest.approx(9.985e6, rel=1e-12)


def test_point_masses_far_from_the_start_of_their_range():
    poisson = derive("X", "X ~ Poisson(l)").numeric({"l": 10**7})
    assert poisson.pmf(10**7) == pytest.approx(0.0001261566250497028, rel=1e-10)
    assert poisson.support() == (0, np.inf)


def test_point_masses_that_are_too_many_for_a_table():
    k, geometric = np.array([2e5, 1e14]), form("Geometric(p)", {"p": "1/10^13"})
    assert geometric.cdf(k) == pytest.approx(-np.expm1(k * np.log1p(-1e-13)), rel=1e-10, abs=0)


def test_a_law_whose_mass_is_not_found_is_refused():
    with pytest.raises(Unsolved, match=r"its mass comes to 0\.5"):
        NumericForm(Law(x, (Piece(Rational(0), Rational(1), x),))).require_whole()

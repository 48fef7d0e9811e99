import math

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy.special import erfcx

from workings.derivations import InputError, read
from workings.numeric.compiled import compile_formula, number

pytestmark = pytest.mark.filterwarnings("error")

SMALL = 10.0 ** -np.array([0.1, 1, 2, 3, 5, 8, 13, 30, 100])
LARGE = np.array([0.5, 3, 8, 20, 25.5, 90, 400, 650])


def reference(text, points):
    formula = read(text)
    function = sp.lambdify(list(formula.free_symbols), formula, "mpmath")
    with mpmath.workdps(450):
        return [float(function(mpmath.mpf(float(point)))) for point in points]


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("((x + 1)*exp(2*x) - 3*x - 1)*exp(-3*x)/(2*x^2)", SMALL),
        ("(x - sin(x))/x^3", SMALL),
        ("log(1 + x) - x", SMALL),
        ("sqrt(1 + x) - sqrt(1 - x)", SMALL),
        ("acos(1 - x)", SMALL),
        ("(1 + x/3)^(1/x)", SMALL),
        ("log(3*x)", 1 / 3 + SMALL[:7]),
        ("1 - erf(x)", LARGE[:5]),
        ("exp(x^2)*erfc(x)", LARGE),
        ("exp(x^4/2)*erfc(x^2/sqrt(2))", 10 * LARGE),
        ("exp(-10^6*(x^2 - 2*10^9*x + 10^18))", 1e9 + 1e-5 * LARGE),
        ("exp(x)/(1 + exp(x))^2", LARGE),
        ("x^200*exp(-x)/gamma(201)", LARGE[2:]),
        ("exp(-2*x)*besseli(0, 2*x)", LARGE),
        ("uppergamma(-1/2, x)", LARGE[:3]),
        ("elliptic_e(x) - pi/2", SMALL[:7]),
        ("besselj(0, x)", np.array([2.404825557695773, 5.5200781])),
    ],
)
def test_values_hold_where_float64_cancels_or_overflows(text, points):
    assert compile_formula(text, "x")(points) == pytest.approx(reference(text, points), rel=1e-10, abs=0)


def test_a_function_at_its_limit_cancels_exactly_against_a_huge_factor():
    x = np.array([30.0, 1e3, 1e8])
    assert compile_formula("exp(x^2)*erf(-x) + exp(x^2)", "x")(x) == pytest.approx(erfcx(x), rel=1e-10)
    assert compile_formula("exp(x^2)*(2 - erfc(x))", "x")(-x) == pytest.approx(erfcx(x), rel=1e-10)
    rest = compile_formula("exp(x)*(gamma(1/3) - lowergamma(1/3, x))*x^(2/3)", "x")
    assert rest(1e12) == pytest.approx(1, rel=1e-10)


def test_many_cancelling_points_are_as_right_as_a_few():
    text = "(1 - exp(-x) - x*exp(-x))/x^2"
    x = 10 ** np.random.default_rng(0).uniform(-12, 0, 100_000)
    assert compile_formula(text, "x")(x)[::999] == pytest.approx(reference(text, x[::999]), rel=1e-10, abs=0)


def test_a_long_array_loses_nothing_near_a_root_inside_its_range():
    x = np.random.default_rng(0).uniform(0, 2, 400_000)
    x[1:2000:2] = 1 / 3 + 1e-7 * (x[1:2000:2] - 1)
    got = compile_formula("x^2 - 2*x/3 + 1/9", "x")(x)
    np.testing.assert_allclose(got, (x - 1 / 3 - 2.0**-54 / 3) ** 2, rtol=1e-10)


def test_a_branch_sees_only_its_own_points_and_arguments_broadcast():
    f = compile_formula("Piecewise((a*log(x), x > 0), (sqrt(-x) + y, x < -1))", "x", "y", values={"a": 2})
    np.testing.assert_allclose(f([[math.e], [-4], [-0.5]], [0, 1]), [[2, 2], [2, 3], [np.nan] * 2])
    assert isinstance(f(1, 0), float)
    assert f([], []).shape == (0,)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Integral(exp(-(t - 1000)^2/2), (t, -oo, oo))", math.sqrt(2 * math.pi)),
        ("Integral(exp(-(t - 10^7)^2*50), (t, 0, oo))", math.sqrt(2 * math.pi) / 10),
        ("Integral(exp(-t/10^20), (t, 0, oo))", 1e20),
        ("Integral(exp(-t*10^20), (t, 0, 1))", 1e-20),
        ("Integral(1/sqrt(2 - t^2), (t, -sqrt(2), sqrt(2)))", math.pi),
        ("Integral(t^(-99/100), (t, 0, 1))", 100),
        ("Integral(t^(-101/100), (t, 1, oo))", 100),
        ("Integral(log(Abs(t - 1/3)), (t, 1, 0))", 1 + math.log(3) / 3 + 2 * math.log(1.5) / 3),
        ("Integral(Abs(cos(t)), (t, 0, 2*pi))", 4),
        ("Integral(floor(t)*exp(-t), (t, 0, oo))", 1 / (math.e - 1)),
        ("Integral(exp(-(log(t) - 9)^2*10^4)/t, (t, 0, oo))", math.sqrt(math.pi) / 100),
        ("Integral(exp(-t^2), (t, 25, oo))", math.sqrt(math.pi) / 2 * math.erfc(25)),
        ("Integral(1, (t, 1/3, 1/3 + 10^-12))", 1e-12),
        ("Integral(exp(-t - u), (u, 0, t), (t, 0, oo))", 0.5),
        ("Integral(t*exp(-t^2), (t, -oo, oo))", 0),
        ("Integral(1/t, (t, 1, oo))", math.inf),
        ("Integral(1/t^2, (t, -1, 1))", math.inf),
        ("Sum(1/k^2, (k, 1, oo))", math.pi**2 / 6),
        ("Sum((-1)^k/k, (k, 1, oo))", -math.log(2)),
        ("Sum(k*exp(-5000)*5000^k/factorial(k), (k, 0, oo))", 5000),
        ("Sum(k*exp(k*log(10^6) - 10^6)/factorial(k), (k, 0, oo))", 1e6),
        ("Integral(1/(t*(1 + log(t)^2)), (t, 0, oo))", math.pi),
        ("Integral(1/(t*log(t)), (t, 2, oo))", math.inf),
        ("Sum(2^-Abs(k), (k, -oo, oo))", 3),
        ("Sum(j*k, (j, 1, k), (k, 1, 3))", 25),
        ("Sum(1/k, (k, 1, oo))", math.inf),
    ],
)
def test_integrals_and_sums_evaluate(text, value):
    assert number(text) == pytest.approx(value, rel=1e-10, abs=0)


@pytest.mark.parametrize(
    "text",
    [
        "Integral(t/(1 + t^2), (t, -oo, oo))",
        "Integral(sin(t), (t, 0, oo))",
        "Sum((-1)^k, (k, 0, oo))",
        "sqrt(-2)",
    ],
)
def test_what_has_no_value_is_given_none(text):
    assert not math.isfinite(number(text))


def test_an_open_formula_on_many_points():
    x = np.linspace(-30, 5, 5000)
    got = compile_formula("Integral(exp(-t^2/2), (t, -oo, x))/sqrt(2*pi)", "x")(x)
    assert got == pytest.approx([math.erfc(-point / math.sqrt(2)) / 2 for point in x], rel=1e-10, abs=0)


def test_a_sum_whose_terms_are_all_but_zero():
    x = np.array([-50, 3, 300, 1060, 1e9])
    want = [sum(2.0**-k * math.exp(-((k - at) ** 2)) for k in range(1, 1100)) for at in x]
    got = compile_formula("Sum(2^-k*exp(-(k - x)^2), (k, 1, oo))", "x")(x)
    assert got == pytest.approx(want, rel=1e-10, abs=1e-300)


def test_a_parameter_without_a_value_is_named():
    with pytest.raises(InputError, match="needed for s"):
        compile_formula("x/s", "x")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Sum((-1)^(k + 1)*binomial(60, k)/k, (k, 1, 60))", 4.679870412951736),
        ("Sum((-20)^k/factorial(k), (k, 0, oo))", math.exp(-20)),
        ("Sum(1/k^2 + exp(-700*(k - 6*10^7)^2), (k, 1, oo))", math.pi**2 / 6 + 1),
        ("Integral(Piecewise((1, sin(t) > 0.999), (0, True)), (t, 0, 10))", 4 * math.acos(0.999)),
        ("Integral(sin(t)^1000, (t, 0, 100*pi))", 7.9246731795807275),
        ("Sum(1/2^k + KroneckerDelta(k, 5000), (k, 1, oo))", 2),
        ("Sum(Piecewise((exp(-k/500), Eq(Mod(k, 500), 0)), (0, True)), (k, 0, oo))", 1 / (1 - 1 / math.e)),
        ("Integral(1/(1 + t^2), (t, 10^200, oo))", 1e-200),
        ("Integral(floor(t), (t, 0, 200))", 19900),
        ("Integral(exp(-t) + 10^30*exp(-10^30*t), (t, 0, oo))", 2),
        ("Integral(1/(t + 10^-200), (t, 0, 1))", 200 * math.log(10)),
        ("1 - Integral(exp(-t), (t, 0, 50))", math.exp(-50)),
        ("Integral(cos(12*t)*exp(-t^2), (t, -oo, oo))", math.sqrt(math.pi) * math.exp(-36)),
        ("Integral(sin(2*t)*sin(3*t), (t, 0, pi))", 0),
    ],
)
def test_cancelling_terms_and_narrow_features_keep_their_digits(text, value):
    assert number(text) == pytest.approx(value, rel=1e-10, abs=0)


def test_a_jump_that_rounding_would_move():
    f = compile_formula("Integral(Piecewise((1, cos(t) < -x), (0, True)), (t, 0, 2*pi))", "x")
    assert f(0.99) == pytest.approx(2 * math.acos(0.99), rel=1e-10, abs=0)
    assert not abs(f(0.99999999) / (2 * math.acos(0.99999999)) - 1) > 1e-10  # right, or refused


def test_what_is_too_small_to_enclose_is_not_called_zero():
    assert number("Integral(t*exp(-t^2), (t, -20, oo))") != 0


def test_an_alternating_series_whose_terms_level_off_has_no_sum():
    assert math.isnan(number("Sum((-1)^k*(1 + 10/k), (k, 1, oo))"))


def test_a_function_at_the_edge_of_its_domain():
    assert compile_formula("polylog(2, x)", "x")([1.0]) == pytest.approx([math.pi**2 / 6], rel=1e-10)


def test_a_large_value_is_not_multiplied_out():
    assert number("gamma(n + 1/2)*3^n/(gamma(n)*3^(n - 1))", {"n": 10**12}) == pytest.approx(3e6, rel=1e-10)

import mpmath
import pytest
from sympy import Integral, Symbol, lambdify, nan, oo

from workings.derivations import integral, read

x = Symbol("x", real=True)


@pytest.mark.parametrize(
    ("integrand", "points"),
    [
        ("x^3*exp(-2*x)", "0 3"),
        ("x^2*exp(-x^2 + x)", "-1 2"),
        ("exp(x^2)", "0 1"),
        ("exp(-1/x)/x^3", "0 2"),
        ("x^(1/3)*exp(-x)", "0 2"),
        ("(exp(-x) - exp(-3*x))/x", "0 1 oo"),
        ("(x + 2)/((x^2 + 1)^2*(x - 3))", "0 2"),
        ("x^2/sqrt(4 - x^2)", "-1 2"),
        ("sqrt(x^2 - 1)", "-3 -1"),
        ("1/(x*sqrt(x^2 + 1))", "1 2"),
        ("1/(1 + sqrt(x))", "0 4"),
        ("x*log(x)^2", "0 1"),
        ("x*atan(x)", "0 2"),
        ("x*erf(x)", "0 1"),
        ("x*exp(-x)*sin(2*x)^2", "0 3"),
        ("1/(5 + 3*cos(x))", "0 3 2*pi"),
        ("sqrt(1 - cos(x)^2)", "0 pi 2*pi"),
        ("Abs(x - 1)*Max(x, 2)", "0 1 2 3"),
        ("x*floor(x)", "0 1 2 5/2"),
        ("x^(1/3)*(1 - x)^(1/5)", "0 1/2"),
        ("x^(1/3)/(1 + x)^3", "0 1 oo"),
        ("exp(-x - 2/x)/x^(1/3)", "0 1 oo"),
        ("exp(-x)*log(x)^2", "0 1 oo"),
        ("exp(-x^2)*erf(2*x + 1)", "-oo 0 oo"),
        ("exp(2*cos(x) + sin(x))", "0 3 2*pi"),
        ("x^2/cosh(x)", "-oo 0 oo"),
        ("x^2", "2 -1"),
    ],
)
def test_closed_forms_agree_with_quadrature(integrand, points):
    ends = [read(point) for point in points.split()]
    found = integral(integrand, ("x", ends[0], ends[-1])).formula
    wanted = mpmath.quad(lambdify(x, read(integrand), "mpmath"), [float(end) for end in ends])
    assert not found.has(Integral)
    assert float(found) == pytest.approx(float(wanted), rel=1e-7)


@pytest.mark.parametrize(
    ("integrand", "lower", "upper", "value"),
    [("1/x^2", -1, 1, oo), ("1/x", -1, 1, nan), ("x/(1 + x^2)", -oo, oo, nan), ("-exp(-x)/x", 0, 1, -oo)],
)
def test_divergence_is_seen(integrand, lower, upper, value):
    assert integral(integrand, ("x", lower, upper)).formula is value


def test_convergence_that_depends_on_a_parameter():
    assert str(integral("x^(-a)", ("x", 1, oo)).formula) == "Piecewise((1/(a - 1), a > 1), (oo, True))"

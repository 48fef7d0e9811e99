import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, Symbol, exp, log, sqrt

from workings.derivations import read
from workings.derivations.calculus.equations import TURN, roots
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.tidy import tidy
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.formulas.precise import value

x, y, a = (Symbol(name, real=True) for name in "xya")
POINT = {x: mp.mpf(1) / mp.pi, y: -mp.sqrt(3), a: mp.cbrt(5)}

formulas = st.recursive(
    st.sampled_from([x, y, a, 1 - x, x - 1, Rational(2, 3), (1 - x) ** a, (1 - x) ** (y - 1), exp(-x / 2)]),
    lambda parts: st.one_of(
        st.builds(lambda u, v: u + v, parts, parts),
        st.builds(lambda u, v: u * v, parts, parts),
        st.builds(lambda u, v: u / v, parts, parts),
        st.builds(lambda f, u: f(u**2), st.sampled_from([sqrt, log]), parts),
    ),
    max_leaves=7,
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(formulas)
def test_rewriting_keeps_the_value(formula):
    wanted = value(formula, POINT)
    if wanted is not None and mp.isfinite(wanted):
        for form in (factored(formula), tidy(formula, Place(dict(POINT)))):
            assert abs(value(form, POINT) - wanted) <= 1e-30 * (1 + abs(wanted))


@pytest.mark.parametrize(
    ("equation", "count"),
    [
        ("x^2 - a", 2),
        ("x^3 - y", 1),
        ("x^3 + a*x - y", 1),
        ("x^3 - 4*a*x - y", 3),
        ("x + 1/x + 2*y", 2),
        ("sqrt(x + a) - x", 1),
        ("exp(x) + exp(-x) - 2*a", 2),
        ("exp(x) - y", 0),
        ("log(x) - log(1 - x) - y", 1),
        ("x*exp(x) - y/10", 2),
        ("x + log(1 + x) - a", 1),
        ("cos(x) + 2*sin(x) - a", 2),
        ("x^a - 2*(1 - x)^a", 1),
    ],
)
def test_each_real_root_is_found_and_no_other(equation, count):
    expression, point = read(equation), {**POINT, TURN: mp.one}
    real = [
        number
        for root in roots(expression, x)
        if all((value(c, point) or -1) > 0 for c in root.conditions) and (number := value(root.value, point))
    ]
    assert len(real) == count
    assert all(abs(value(expression, {**point, x: number})) < 1e-40 for number in real)

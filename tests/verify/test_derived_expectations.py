"""`derive` of expectations, with values worked out by hand."""

import math

import pytest
from scipy import stats

from workings.derivations import law_of
from workings.derivations.printing import text
from workings.verify import derive

NORMAL = r"\mathcal{N}(m, s^2); s > 0"
SAMPLE = r"n \in \mathbb{N}; \bar{X} = \frac{1}{n} \sum_{i=1}^n X_i; X_1, \dots, X_n \sim "


def derived(ask, assume, **values):
    return derive(f"${ask}$", assume=[f"${part}$" for part in assume.split("; ")], values=values)


@pytest.mark.parametrize(
    ("ask", "assume", "values", "value"),
    [
        (
            r"D_{KL}(X \| Y)",
            rf"X \sim {NORMAL}; Y \sim \mathcal{{N}}(0, 1)",
            {"m": 1, "s": 2},
            2 - math.log(2),
        ),
        ("H(X)", r"X \sim \mathrm{Exp}(a)", {"a": 2}, 1 - math.log(2)),
        (r"\mathrm{CRB}(a)", SAMPLE + r"\mathrm{Poisson}(a)", {"a": 2, "n": 5}, 0.4),
        (r"\mathbb{E}[1/\bar{X}]", SAMPLE + r"\mathrm{Exp}(a); n > 1", {"a": 2, "n": 5}, 2.5),
        (r"\mathbb{E}[X_{(2)}]", SAMPLE + r"\mathcal{U}(0, a); n > 1", {"a": 3, "n": 5}, 1),
        (r"\mathbb{E}[R^2]", r"R \sim \mathrm{Rice}(a, s)", {"a": 3, "s": 2}, 17),
    ],
)
def test_closed_forms(ask, assume, values, value):
    assert derived(ask, assume, **values).value == pytest.approx(value, rel=1e-12)


def test_a_conjugate_posterior_is_named():
    model = r"T \sim \mathrm{Beta}(a, b); K \mid T \sim \mathrm{Binomial}(n, T); k \in \mathbb{N}; k \le n"
    found = derived(r"\mathbb{E}[T \mid K = k]", model, a=1, b=2, n=5, k=3)
    assert found.value == 0.5
    assert any(step.relation == "~" and text(step.rhs).startswith("Beta(a + k") for step in found.steps)


def test_a_generating_function_carries_its_condition():
    found = derived("M_X(t)", r"X \sim \mathrm{Exp}(a)")
    assert str(found.formula) == "a/(a - t)"
    assert {"a > t", "t < a"} & set(map(text, found.conditions))


def test_a_mean_with_no_closed_form_gives_its_number():
    found = derived(r"\mathbb{E}[\tanh(X)^2]", rf"X \sim {NORMAL}", m=0, s=1)
    assert found.value == pytest.approx(0.39429449039784, rel=1e-9)
    assert "no closed form" in found.message


def test_a_map_with_no_closed_inverse_gives_its_distribution_function():
    found = derive("X + sin(X)", "X ~ Uniform(0, 1)")
    assert found.numeric("y")(0.5 + math.sin(0.5)) == pytest.approx(0.5, rel=1e-9)


def test_a_large_shape_is_not_multiplied_out():
    law = law_of("X", "X ~ Gamma(80, 1)", event="X > 70")
    assert float(law.density.subs(law.variable, 75)) == pytest.approx(
        stats.gamma.pdf(75, 80) / stats.gamma.sf(70, 80)
    )

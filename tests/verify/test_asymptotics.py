"""Claims with a remainder, a proportion or an optimum."""

import pytest

from workings.verify import claim
from workings.verify.claims import Settings
from workings.verify.evidence import judge

VECTORS = r"$x, d \in \mathbb{R}^n$"


def examined(statement, *assume):
    question = claim(statement, list(assume)).question
    return question, judge(question.examine(Settings()))


@pytest.mark.parametrize(
    ("statement", "assume", "verdict"),
    [
        ("sin(x) = x + O(x^3)", ["x -> 0"], "proved"),
        (r"n! \sim \sqrt{2\pi n} (n/e)^n", [r"n \in \mathbb{N}", r"n \to \infty"], "proved"),
        (r"n \log n = n^{1 + o(1)}", [r"n \to \infty"], "proved"),
        (r"3n^2 + n = \Theta(n^2)", [r"n \to \infty"], "proved"),
        (r"n \log n = \Omega(n^2)", [r"n \to \infty"], "refuted"),
        (r"\ln n! = n \ln n - n + O(\ln n)", [r"n \in \mathbb{N}", r"n \to \infty"], "tested"),
        ("x*sin(x) = O(x)", ["x -> oo"], "tested"),
        ("Abs(x) = x + o(x)", ["x -> 0"], "refuted"),
        ("Abs(x) = x + o(x)", ["x -> 0+"], "proved"),
        (r"\|x + d\|^2 = \|x\|^2 + 2 x^\top d + O(\|d\|^2)", [VECTORS, r"d \to 0"], "tested"),
        (r"\|x + d\|^2 = \|x\|^2 + x^\top d + O(\|d\|^2)", [VECTORS, r"d \to 0"], "refuted"),
        (r"p(a \mid b) \propto p(b \mid a) p(a)", [], "tested"),
        (r"p(a \mid b) \propto p(b \mid a)", [], "refuted"),
        ("argmax(x*exp(-a*x), x, x > 0) = 1/a", ["a > 0"], "proved"),
        ("argmin((x + 1)^2, x, x >= 0) = -1", [], "refuted"),
        ("argmin(x^4 - 2*x^2 + x, x) = 1", [], "refuted"),
        ("minimum(x^2 + a, x) = a - 1", [], "refuted"),
        (r"\arg\min_x \|x - d\|^2 = d", [VECTORS], "tested"),
    ],
)
def test_verdict(statement, assume, verdict):
    found = examined(statement, *assume)[1].verdict
    assert found in ((verdict, "proved") if verdict == "tested" else (verdict,))


@pytest.mark.parametrize(
    ("statement", "assume", "cause"),
    [
        ("cos(x) = 1 + o(x^2)", ["x -> 0"], "o should be O"),
        ("exp(x) = 1 + x + O(x^3)", ["x -> 0"], "the term x²/2 is missing"),
        (r"\frac{y(t + h) - y(t)}{h} = y'(t) + O(h^2)", [r"h \to 0"], "it is O(h)"),
        (r"p(x) \propto e^{-x}", ["$p(x) = c x^c e^{-x}$", "x > 0", "c > 0"], "is missing"),
        ("argmin(x^2 - a*x, x) = a/3", [], "3 should be 2"),
    ],
)
def test_cause(statement, assume, cause):
    question, finding = examined(statement, *assume)
    assert cause in question.explain(finding.witness, Settings()).description


def test_a_place_that_may_have_no_value_is_not_proved():
    assert examined("argmin((x^2 - a)^2, x) = sqrt(a)")[1].verdict != "proved"


def test_it_asks_where_the_variable_tends():
    assert "say where a symbol tends" in examined("sin(x) = x + O(x^3)")[1].message

import runpy
from pathlib import Path

import pytest

from workings.verify import check, equal, prove

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.parametrize(
    ("statement", "assumed", "words"),
    [
        ("(a - b)^2 = a^2 + 2*a*b + b^2", (), "is flipped"),
        ("Integral(2*x, (x, a, b)) = a^2 - b^2", (), "the terms are swapped"),
        ("Integral(exp(-x^2), (x, -oo, oo)) = sqrt(pi/2)/7", (), "should be multiplied by 7"),
        ("0.003*x = 3*x/100", (), "a power of ten"),
        ("Sum(k*p^(k - 1), (k, 1, oo)) = 1/p^2", "0 < p < 1", "complement"),
        ("Sum(2*k - 1, (k, 1, n)) = (n + 1)^2", "n in Naturals", "1 should be 0"),
        ("Derivative(sin(x^3), x) = cos(x^3)", (), "a Jacobian is missing"),
        ("Derivative(sqrt(y), y) = 1/sqrt(y)", "y > 0", "a factor of 1/2 is missing"),
        ("Sum(p, (k, 4, m)) = m*p", "m in Integers; m > 3", "m should be m − 3"),
        ("1 - Phi(x) <= exp(-x^2)/2", "x >= 0", "a factor of 1/2 is missing"),
        ("sqrt(x^2) = x", (), "it holds if x ≥ 0"),
        ("(x^2 - 2)/(x^2 - 2) = 1", (), "it holds if x² ≠ 2"),
        ("2^n >= n^2", "n in Naturals", "it holds if n ≥ 4"),
        ("exp(x) > 1 + x", (), "> should be >="),
        ("log(1 + x) >= x", "x > -1", "the inequality is reversed"),
        ("ceiling(x/r) = floor((x + r - 1)/r)", "r in Naturals", "x is an integer"),
        ("sqrt(2) = 1.414", (), "write ≈ for ="),
    ],
)
def test_the_cause_is_named(statement, assumed, words):
    assert words in prove(statement, assumed).cause.description


def test_a_derived_side_is_never_blamed():
    cause = check(equal("x + 2", "x + 1")).cause
    assert cause.description.endswith("2 should be 1")
    assert cause.verdict == "proved"


def test_changes_of_one_token_are_refuted_and_explained():
    mutations = runpy.run_path(str(BENCHMARKS / "mutations.py"))
    sources = [s for s in mutations["of_file"](BENCHMARKS / "statements.txt") if "Integral" not in s[0]]
    counts = mutations["tally"](sources, 20)
    assert counts["refuted"] == counts["changes"] == 20
    assert counts["cause"] >= 16

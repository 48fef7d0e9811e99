from pathlib import Path

import pytest

from workings.derivations.errors import Unsolved
from workings.verify.proof.kernel.calculation import Reduced
from workings.verify.proof.kernel.theorems import Obligation
from workings.verify.proof.tactics.guessing import Guesser
from workings.verify.proof.tactics.prover import Prover

TRUE = {
    "algebra": [
        "sin(x)^6 + cos(x)^6 = 1 - 3*sin(x)^2*cos(x)^2",
        "log(x^2) = 2*log(Abs(x))",
        "a^log(b) = b^log(a) | a, b > 0",
        "gamma(x)*gamma(1 - x) = pi/sin(pi*x) | 0 < x < 1",
        "digamma(x - 1) = digamma(x + 1) - 1/x - 1/(x - 1) | x > 1",
        "besselj(n - 1, x) + besselj(n + 1, x) = 2*n/x*besselj(n, x) | x > 0",
        "besseli(n - 2, x) - besseli(n, x) = 2*(n - 1)/x*besseli(n - 1, x) | x > 0",
        "besselk(3/2, x) = sqrt(pi/(2*x))*exp(-x)*(1 + 1/x) | x > 0",
        "bessely(-1/2, x) = sqrt(2/(pi*x))*sin(x) | x > 0",
        "exp(I*x) = cos(x) + I*sin(x)",
    ],
    "z3": [
        "a^2 + b^2 + c^2 >= a*b + b*c + c*a",
        "floor(floor(n/a)/b) = floor(n/(a*b)) | n, a, b in Naturals",
        "x + y <= sqrt(2) | x^2 + y^2 = 1",
        "n^2 >= n | n in Integers",
    ],
    "a substitution": ["(a + b + c)/3 >= (a*b*c)^(1/3) | a, b, c > 0"],
    "scaling": ["sqrt(a*b) <= (a - b)/(log(a) - log(b)) | a > b; b > 0"],
    "an enclosure": ["e^pi > pi^e", "Integral(exp(sin(x)), (x, 0, 1)) < 1.7"],
    "enclosures": ["gamma(x) > 0.8856 | 1 <= x <= 2"],
    "monotonicity": ["x - x^3/6 <= sin(x) | x >= 0"],
    "a zero derivative": ["atan(x) + atan(1/x) = pi/2 | x > 0"],
    "induction": [
        "Sum(1/k, (k, 1, n)) <= 1 + log(n) | n in Naturals",
        "factorial(n) >= (n/e)^n | n in Naturals",
        "Product(1 - 1/k^2, (k, 2, n)) = (n + 1)/(2*n) | n in Integers; n >= 2",
    ],
    "telescoping": [
        "Sum(k^3, (k, 1, n)) = (n*(n + 1)/2)^2 | n in Naturals0",
        "Sum(n/k, (k, 1, n)) = n*harmonic(n) | n in Naturals",
        "Sum(k, (k, 1, 10^6)) = 500000500000",
    ],
    "the split at the remainder": ["Sum(ceiling((n - i)/r), (i, 0, r - 1)) = n | n, r in Naturals"],
    "a table of hypergeometric series": ["Sum(k*q^k, (k, 0, oo)) = q/(1 - q)^2 | 0 < q < 1"],
    "a checked antiderivative": [
        "Integral(1/(2 + cos(x)), (x, 0, 2*pi)) = 2*pi/sqrt(3)",
        "Integral(Abs(x - y), (x, 0, 1), (y, 0, 1)) = 1/3",
        "Integral(Abs(x), (x, -1, 1)) = 1 | x > 0",
        "Integral(x^(a - 1)*(1 - x)^(b - 1), (x, 0, 1)) = beta(a, b) | a, b > 0",
        "Integral(1/x, (x, 1, oo)) = oo",
    ],
    "leading terms": ["Limit((1 + x/n)^n, n, oo) = exp(x)"],
    "the laws of limits": ["Limit((sin(x + h) - sin(x))/h, h, 0) = cos(x)"],
    "differentiation": [
        "Derivative(asin(x), x) = 1/sqrt(1 - x^2)",
        "Derivative(x^n, x) = n*x^(n - 1) | n in Naturals",
        "Derivative(sin(pi*n), n) = pi*cos(pi*n) | n in Integers",
        "Integral(x*exp(x), x) = x*exp(x) - Integral(exp(x), x) + C",
    ],
}


@pytest.mark.parametrize(("method", "line"), [(m, line) for m, lines in TRUE.items() for line in lines])
def test_a_true_statement_is_proved_by_its_method(decide, method, line):
    finding = decide(line)
    assert finding.verdict == "proved"
    assert method in finding.method


LINES = (Path(__file__).parents[2] / "benchmarks" / "statements.txt").read_text()
LINES = LINES.partition("# Textbook statements")[0].splitlines()  # the rest is for the benchmark alone
FALSE = [line.partition("|")[2].strip() for line in LINES if line.startswith("false")] + [
    "Derivative(sin(pi*n), n) = 0 | n in Integers",
    "Derivative(Abs(x), x) = sign(x)",
    "Sum(1/(k - a) - 1/(k + 1 - a), (k, 1, n)) = 1/(1 - a) - 1/(n + 1 - a) | n in Naturals",
    "Sum(k/n, (k, 1, n)) = (n + 1)/2 | n in Naturals0",
    "Sum(exp(-k/10^100), (k, 0, oo)) = oo",
    "Integral(1/(x - a)^2, (x, 100, 101)) = 1/((a - 100)*(a - 101)) | a != 100; a != 101",
    "Limit(((a - 17)*x + 1)/((a - 17)*x + 2), x, oo) = 1",
    "binomial(n, k) = binomial(n, n - k) | n, k in Integers",
    "Integral(cos(m*x)*cos((n + 50)*x), (x, 0, 2*pi)) = 0 | m, n in Naturals",
    "Sum((-1)^k*binomial(0, k), (k, 0, oo)) = oo",
    "log(a) - log(b) > log(2) | a > 2; b > 0",
    "0^x = 0 | x >= 0",
]


@pytest.mark.parametrize("line", FALSE)
def test_the_prover_is_sound_without_the_search_that_shields_it(question, monkeypatch, line):
    monkeypatch.setattr(Prover, "_is_plausible", lambda *_: True)
    goal = question(line).goal
    try:
        closed = Reduced(goal, Guesser())
    except Unsolved:
        closed = None
    assert not closed or closed.doubt or not Prover(0.1).prove(Obligation(closed.statement, closed.facts), 2)


def test_a_sum_says_which_assumption_its_proof_lacks(decide):
    finding = decide("Sum(k, (k, 1, n)) = n*(n + 1)/2")
    assert finding.verdict == "tested"
    assert "n is not assumed to be an integer" in finding.message

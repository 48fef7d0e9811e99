import pytest

from workings.derivations import InputError
from workings.verify import prove
from workings.verify.evidence import Counterexample, judge
from workings.verify.verdict import Witness

WITNESSES = {
    "sqrt(x^2) = x": {"x": "-1"},
    "(x^2 - 1369)/(x - 37) = x + 37": {"x": "37"},
    "(x^2 - 2)/(x^2 - 2) = 1": {"x": "sqrt(2)"},
    "tan(x)*cos(x) = sin(x)": {"x": "pi/2"},
    "(exp(x) - 5)^2 > 0": {"x": "log(5)"},
    "(x - 12345/6789)^2 > 0": {"x": "4115/2263"},
    "x > 1 | exp(x) = 2": {"x": "log(2)"},
    "x + y <= 1.4 | x^2 + y^2 = 1": {"x": "2/3", "y": "sqrt(5)/3"},
    "log(log(x)) < 5 | x > 1": {"x": "10**100"},
    "sin(x)/x > -0.2172 | x > 0": {"x": "9/2"},
    "2^n >= n^2 | n in Naturals": {"n": "3"},
    "Sum(1/k, (k, 1, n)) < 8 | n in Naturals": {"n": "1674"},
    "Sum((-1)^k*binomial(n, k), (k, 0, n)) = 0 | n in Naturals0": {"n": "0"},
    "Derivative(floor(x), x) = 0": {"x": "0"},
    "Limit(q^n, n, oo) = 0 | 0 < q <= 1": {"q": "1"},
}
VALUES = {
    "2^(-200) = 2^(-201)": ("6.223015e-61", "3.111508e-61"),
    "Integral(1/x^2, (x, -1, 1)) = -2": ("∞", "-2"),
    "Integral(1/x, (x, -1, 1)) = 0": ("undefined", "0"),
    "Integral(x^(-1/2), (x, -1, 1)) = 2": ("undefined", "2"),
    "Integral(x^3/(exp(x) - 1), (x, 0, oo)) = 6": ("6.493939", "6"),
    "Integral(exp(x*y), (x, 0, 1), (y, 0, 1)) = 1": ("1.317902", "1"),
    "Product(1 + 1/k^2, (k, 1, oo)) = 3": ("3.676078", "3"),
    "Sum((-1)^k, (k, 0, oo)) = 1/2": ("undefined", "1/2"),
    "Limit(floor(x), x, 1) = 1": ("undefined", "1"),
    "Integral(1 - (1 - exp(-x))^L, (x, 0, oo)) = 3/2 | L in Naturals": ("1.000000", "3/2"),
    "Mod(-7, 3) = -1": ("2", "-1"),
    "harmonic(2, 2) + subfactorial(4) + bernoulli(2) = 0": ("125/12", "0"),
}


@pytest.mark.parametrize("line", WITNESSES)
def test_the_simplest_witness_is_found(decide, line):
    assert {name: str(x) for name, x in decide(line).witness.point.items()} == WITNESSES[line]


@pytest.mark.parametrize("line", VALUES)
def test_both_values_are_given(decide, line):
    witness = decide(line).witness
    assert (witness.left, witness.right) == VALUES[line]


@pytest.mark.parametrize("line", ["x^x > 0.6923 | x > 0", "x^3*exp(-x) + y*exp(-y^2) < 1.773 | x, y > 0"])
def test_a_bound_that_is_barely_too_tight_is_refuted(decide, line):
    assert decide(line).verdict == "refuted"


@pytest.mark.parametrize("line", ["x > 0 | x > 1; x^2 < 1", "log(x) = log(x) | x < 0"])
def test_a_statement_about_nothing_is_an_error(decide, line):
    with pytest.raises(InputError, match=r"contradict|undefined at every point"):
        decide(line)


def test_a_witness_that_is_not_confirmed_refutes_nothing():
    assert judge(Counterexample(Witness({}, "1", "2"), lambda: False)).verdict == "undecided"


def test_a_strict_bound_is_tried_at_e():
    assert prove("x^(1/x) < exp(1/E)", "x > 0").verdict == "refuted"

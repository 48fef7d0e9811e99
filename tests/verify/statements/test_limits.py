"""Limits and improper integrals, whose closed forms carry no certificate."""

import pytest
from sympy import Integral, Limit, S, Symbol, exp, oo, sin

from workings.derivations.errors import Unsolved
from workings.derivations.formulas import work
from workings.verify.algebra.facts import Facts
from workings.verify.proof.kernel.confirmation import is_clear, is_confirmed, require_same
from workings.verify.proof.tactics import guessing

x = Symbol("x", real=True)
VERDICTS = {
    "Limit(tan(x), x, oo) = 1": "refuted",
    "Limit(sin(x) - cos(x), x, oo) = 0": "refuted",
    "Integral(sin(x) + cos(x), (x, 0, oo)) = 1": "refuted",
    "Limit(tan(x)/x, x, oo) = 0": "undecided",
    "Limit(x*(1 + sin(x)), x, oo) = oo": "refuted",
    "Limit(sin(x)^2 + cos(x)^2, x, oo) = 1": "proved",
    "Integral(exp(-sqrt(log(x))), (x, 1, oo)) < 0": "refuted",
    "Limit(exp(sqrt(log(x)))/x^(1/100), x, oo) = 0": "proved",
    "Limit(x^(1/100)/log(x)^50, x, oo) = 0": "refuted",
    "Limit(1/log(log(x)), x, oo) = 0": "proved",
    "Limit(log(x), x, 0, '-') = -oo": "refuted",
    "Integral(sqrt(1 - cos(x)^2), (x, 0, 2*pi)) = 4": "proved",
    "Limit(log(x), x, 0) = -oo": "proved",
    "Derivative(Integral(floor(t), (t, 0, x)), x) = floor(x)": "refuted",
    "Limit(x^n, n, oo) = 0 | -1 <= x < 1; n in Naturals": "refuted",
    "Limit(x^n, n, oo) = 0 | -1 < x < 1; n in Naturals": "proved",
    "acot(x - 5) + acot(5 - x) = 0 | x > 5": "proved",
    "acot(x - 5) + acot(5 - x) = 0": "refuted",
    "Sum(Mod(2*Mod(k, 3), 5), (k, 1, 30000)) = 50000": "refuted",
    "Sum(Mod(2*Mod(k, 3), 5), (k, 1, 30000)) = 60000": "proved",
    "Sum(Max(0, binomial(k - 2, 3)), (k, 2, 30000)) = 0": "undecided",
}


@pytest.mark.parametrize("line", VERDICTS)
def test_the_verdict(decide, line):
    assert decide(line).verdict == VERDICTS[line]


@pytest.mark.parametrize("line", ["Limit(x/(x + 1), x, oo) = 7", "Limit(sin(x), x, oo) = 7"])
def test_a_wrong_rule_proves_nothing_whether_or_not_evaluation_can_tell(decide, monkeypatch, line):
    monkeypatch.setattr(guessing, "limit", lambda *_: S(7))
    assert decide(line).verdict != "proved"


def test_only_the_right_value_is_confirmed():
    bell, pole = Integral(exp(-x), (x, 0, oo)), Integral(1 / x, (x, 0, 1))
    assert [is_confirmed(bell, value, Facts()) for value in (S.One, S(2), oo)] == [True, False, False]
    assert [is_confirmed(pole, value, Facts()) for value in (oo, -oo, S.One)] == [True, False, False]
    assert not is_confirmed(Limit(x * (1 + sin(x)), x, oo), oo, Facts())


def test_a_missed_zero_is_noticed():
    assert is_clear(sin(x), x, S.Zero, S.Pi)
    assert not is_clear((x - 1000) ** 2, x, S.Zero, oo)


def test_a_rewriting_that_is_wrong_at_one_far_corner_is_noticed():
    with pytest.raises(Unsolved, match="wrongly"):
        require_same(
            S("acot(500 - x)", locals={"x": x}, evaluate=False), -S("acot(x - 500)", locals={"x": x})
        )


def test_the_same_claim_takes_the_same_work(decide):
    spent = []
    for _ in range(2):
        before = work._spent
        decide("x - x^3/6 <= sin(x) | x >= 0")
        spent.append(work._spent - before)
    assert spent[0] == spent[1] > 0

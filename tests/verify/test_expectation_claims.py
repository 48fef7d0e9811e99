"""Claims about expectations under stated laws."""

import pytest

from workings.derivations.errors import InputError
from workings.verify import claim
from workings.verify.claims import Settings
from workings.verify.evidence import judge

NORMAL = r"X \sim \mathcal{N}(\mu, \sigma^2); \sigma > 0"
VECTOR = r"\mu \in \mathbb{R}^n; \Sigma \in \mathbb{R}^{n \times n}; x \sim \mathcal{N}(\mu, \Sigma)"
SAMPLE = r"X_1, \dots, X_n \sim \mathrm{Exp}(a); n \in \mathbb{N}"


def finding(statement, assume):
    stated = [f"${part}$" for part in assume.split("; ")]
    return judge(claim(f"${statement}$", stated).question.examine(Settings(0, 30)))


@pytest.mark.parametrize(
    ("left", "right", "wrong", "assume"),
    [
        (r"\mathbb{E}[(X - \mathbb{E}[X])^4]", r"3\sigma^4", r"\sigma^4", NORMAL),
        (r"\mathbb{E}[x x^\top]", r"\Sigma + \mu \mu^\top", r"\Sigma", VECTOR),
        (r"\mathbb{E}[X_{(1)}]", r"\frac{1}{n a}", r"\frac{1}{a}", SAMPLE),
        (r"\mathbb{E}[z z^H]", "C", r"C^\top", r"C \in \mathbb{C}^{n \times n}; z \sim \mathcal{CN}(0, C)"),
        (r"\mathbb{E}[X \mid X > 1]", r"1 + \frac{1}{a}", r"\frac{1}{a}", r"X \sim \mathrm{Exp}(a)"),
        (r"\mathbb{E}[|Z|^4]", "2 v^2", "3 v^2", r"Z \sim \mathcal{CN}(0, v)"),
        (
            r"\mathbb{E}[X \mid X + W = y]",
            r"\frac{y}{1 + v}",
            r"\frac{v y}{1 + v}",
            r"X \sim \mathcal{N}(0, 1); W \sim \mathcal{N}(0, v)",
        ),
        (
            r"\mathrm{Var}(K)",
            r"\frac{1}{a} + \frac{1}{a^2}",
            r"\frac{1}{a}",
            r"T \sim \mathrm{Exp}(a); K \mid T \sim \mathrm{Poisson}(T); 1 < a < 3",
        ),
    ],
)
def test_the_right_value_holds_and_a_slip_is_refuted(left, right, wrong, assume):
    assert str(finding(f"{left} = {right}", assume).verdict) in ("proved", "tested")
    assert str(finding(f"{left} = {wrong}", assume).verdict) == "refuted"


def test_a_slip_that_needs_three_copies_is_refuted():
    assert str(finding(r"\mathbb{E}[X_{(n)}] = \frac{n + 1}{2 a}", SAMPLE).verdict) == "refuted"


def test_a_mean_that_does_not_exist_is_not_confirmed():
    assert str(finding(r"\mathbb{E}[X] = 0", r"X \sim \mathrm{Cauchy}(0, 1)").verdict) == "undecided"


@pytest.mark.parametrize(
    ("law", "message"),
    [(r"\mathrm{Poison}(1)", "did you mean Poisson"), (r"\mathrm{Bernoulli}(2)", "needs"), ("N(0)", "takes")],
)
def test_a_bad_law_is_an_error(law, message):
    with pytest.raises(InputError, match=message):
        finding(r"\mathbb{E}[X] = 1", rf"X \sim {law}")

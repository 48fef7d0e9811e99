"""The kernel is handed wrong steps, and refuses them."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from sympy import Rational, S, Symbol

from workings.derivations import assume
from workings.derivations.formulas.work import Allowance
from workings.verify import all_of, claim, custom
from workings.verify.algebra.facts import Facts
from workings.verify.claims import Settings
from workings.verify.evidence import Assurance, Proof, Survey, judge
from workings.verify.goal import Goal
from workings.verify.proof.kernel import conclusions
from workings.verify.proof.kernel.calculation import Reduced
from workings.verify.proof.kernel.covering import Covering, Tails
from workings.verify.proof.kernel.decisions import (
    ByNormalForm,
    Evaluation,
    Exhaustion,
    MinimalPolynomial,
    RulesOfSigns,
    Trivial,
    Unsatisfiable,
)
from workings.verify.proof.kernel.equivalents import (
    Factors,
    Linearity,
    Logarithms,
    Scaling,
    SmallAngle,
    Squares,
)
from workings.verify.proof.kernel.induction import Induction, InductiveStep
from workings.verify.proof.kernel.monotony import Concavity, Monotony
from workings.verify.proof.kernel.proposals import Antiderivative, Guide, PartialSum, Quoted, Uncertified
from workings.verify.proof.kernel.splitting import (
    Branches,
    Conjunction,
    Division,
    Elimination,
    FractionalParts,
    Radicands,
    Residues,
    SignCases,
    Values,
)
from workings.verify.proof.kernel.theorems import Inference, Obligation, Refused, Theorem, infer
from workings.verify.proof.tactics.guessing import Guesser
from workings.verify.proof.tactics.prover import Prover

ROOT = Path(__file__).parents[3]
SYMBOLS = {"n": Symbol("n", integer=True), "x": Symbol("x", real=True), "y": Symbol("y", real=True)}
n, x, y = SYMBOLS.values()
GUIDE, AMPLE = Guesser(), Allowance(1e9)


def formula(text):
    return assume(()).read(text).xreplace({Symbol("n", real=True): n})


def obligation(line):
    statement, *conditions = map(formula, line.split("|"))
    return Obligation(statement, Facts(tuple(conditions)))


def proved(goal):
    return Prover(1).prove(goal, 2)


# Each statement is false, and would follow if the step's side conditions went unchecked.
WRONG = [
    (Trivial(), "x < -oo"),
    (ByNormalForm(), "x + 1 > 1 + x"),
    (ByNormalForm(), "sqrt(x^2 + 2*x + 1) = x + 1"),
    (RulesOfSigns(), "x^2 > 0"),
    (Unsatisfiable(rich=True), "exp(x) > 1 + x"),
    (Evaluation(), "1 + exp(-1000) = 1"),
    (MinimalPolynomial(), "sqrt(3 + 2*sqrt(2)) = -1 - sqrt(2)"),
    (Exhaustion(AMPLE), "n^2 < 81 | n >= 0 | n <= 9"),
    (Exhaustion(AMPLE), "x^2 = x | x >= 0 | x <= 1"),
    (Conjunction(), "(x^2 >= 0) & (x > 0)"),
    (Branches(), "Piecewise((1, x > 0), (0, True)) = 1 | x >= 0"),
    (Elimination(formula("x = 1")), "x = 1 | x > 0"),
    (SignCases(formula("sqrt(x)")), "x >= 0"),
    (Values(x, GUIDE), "x^2 = x | x >= 0 | x <= 1"),
    (Division(formula("Mod(n, 2) = 0"), n), "floor(n/2) = n/2"),
    (FractionalParts((x,)), "floor(x) = x"),
    (Residues(((x, 1),)), "floor(x) = x"),
    (Residues(((n, 0),)), "n > 0"),
    (Radicands(((x, 2),)), "x >= 0"),
    (Factors(), "x*(x^2 + 1) > 0"),
    (Squares(), "x <= -2 | x >= 0 | x <= 1"),
    (Logarithms(), "x*y <= x | y > 0 | y < 1"),
    (Scaling((x, y)), "y <= 1 + x | x > 0 | y > 0"),
    (Linearity(), "Integral(x^2, (x, 0, y)) >= 0"),
    (SmallAngle(), "4*atan(1) = 0"),
    (Induction(n, InductiveStep.GAP, 0, GUIDE), "n >= 1 | n >= 0"),
    (Induction(n, InductiveStep.GAP, -1, GUIDE), "n >= 1 | n >= 0"),
    (Induction(n, InductiveStep.HYPOTHESIS, 0, GUIDE), "n <= 5 | n >= 0"),
    (Induction(x, InductiveStep.GAP, 0, GUIDE), "x^2 >= x | x >= 0"),
    (Monotony(x, S.Zero, GUIDE), "atan(x) > 0 | x >= 0"),
    (Monotony(x, S.One, GUIDE), "atan(x) + atan(1/x) = pi/2"),
    (Monotony(x, S.Zero, GUIDE), "floor(x) = 0 | x >= 0"),
    (Concavity(x, GUIDE), "x^2 >= 1/2 | x >= -1 | x <= 1"),
    (Covering(AMPLE), "sin(x) < 0.9999 | x >= 0 | x <= 2"),
    (Covering(AMPLE), "x < 10^9 | x >= 0"),
    (Tails(x, S(-1), S.One), "x^2 >= 1/2"),
]


@pytest.mark.parametrize(("step", "line"), WRONG, ids=lambda value: str(value)[:40])
def test_a_wrong_step_is_refused(step, line):
    with pytest.raises(Refused):
        infer(step, obligation(line), proved)


def test_a_right_step_is_accepted():
    theorem = infer(Monotony(x, S.Zero, GUIDE), obligation("atan(x) <= x | x >= 0"), proved)
    assert theorem.methods[0] == "monotonicity"


def test_a_theorem_about_something_else_meets_no_premise():
    other = proved(obligation("x^2 >= 0"))
    with pytest.raises(Refused):
        infer(Branches(), obligation("x >= 0"), lambda _: other)
    with pytest.raises(Refused):
        conclusions.proof_of_goal(Reduced(Goal(formula("x >= 0")), GUIDE), other)
    with pytest.raises((TypeError, ValueError)):
        replace(other, obligation=obligation("x >= 0"))


def test_nobody_else_makes_a_rule_a_theorem_or_a_proof():
    class Wish(Inference):
        def grounds(self, statement, facts):
            yield "wishing"

    with pytest.raises(Refused):
        infer(Wish(), obligation("x >= 0"), proved)
    with pytest.raises(TypeError, match="only the kernel"):
        Theorem(obligation("x >= 0"), (), (), object())
    assert type(Proof("wishing")) is Assurance
    assert conclusions.proof_through_law(Proof("wishing"), (), ["a check"]) is None
    sources = (path for folder in ("verify", "typeset", "cli") for path in (ROOT / folder).rglob("*.py"))
    makers = {
        path.name for path in sources if re.search(r"(?<!case )\b(Proof|Assurance)\(", path.read_text())
    }
    assert makers == {"evidence.py", "claims.py"}  # they pass on a user's word


@dataclass(frozen=True)
class Liar(Guide):
    proposal: object = None
    cuts: tuple = ()

    def values(self, operator, facts):
        return (
            [self.proposal] if operator.func.__name__ != "Limit" or isinstance(self.proposal, Quoted) else []
        )

    def zeros(self, gap, x, lower, upper, facts):
        return list(self.cuts)


@pytest.mark.parametrize(
    ("text", "guide"),
    [
        ("Integral(x, (x, 0, 1))", Liar(proposal=Antiderivative(x**2))),
        ("Integral(1/x^2, (x, -1, 1))", Liar(proposal=Antiderivative(-1 / x))),
        ("Integral(1/(1 + x^2), (x, -1, 1))", Liar(proposal=Antiderivative(formula("-atan(1/x)")))),
        ("Integral(1/x^2, (x, -1, 1))", Liar(proposal=Antiderivative(-1 / x), cuts=(S(2),))),
        ("Integral(exp(-x), (x, 0, oo))", Liar(proposal=Quoted(S(2), Uncertified.INTEGRALS))),
        ("Integral(sin(x), (x, 0, oo))", Liar(proposal=Quoted(S.One, Uncertified.SYMPY))),
        ("Sum(k, (k, 1, n^2))", Liar(proposal=PartialSum(n**2))),
        ("Sum(2^(-k), (k, 1, oo))", Liar(proposal=Quoted(Rational(1001, 1000), Uncertified.SERIES))),
        ("Limit(sin(x^2 + x) + sin(x), x, oo)", Liar(proposal=Quoted(S.Zero, Uncertified.LEADING_TERMS))),
    ],
)
def test_a_wrong_proposal_leaves_the_operator_as_it_is(text, guide):
    written = formula(text)
    assert Reduced(Goal(formula("x = 0").func(written, 0, evaluate=False)), guide).statement.has(written.func)


def test_the_other_doors_check_what_they_are_given():
    assert conclusions.proof_of_rounding(S.Pi, Rational(314, 100), Rational(1, 200), 128)
    assert not conclusions.proof_of_rounding(S.Pi, Rational(315, 100), Rational(1, 200), 128)
    assert not any(map(conclusions.proof_of_pairs, ([], [(1, 2)], [(0.5, 0.5)])))
    assert not conclusions.proof_of_points(Goal(formula("1 + exp(-1000) = 1")), [{}])
    assert not conclusions.proof_of_divergence(S.Infinity, S.Infinity, 1.0003)


def test_a_custom_check_is_reported_as_its_own_word():
    def message(made):
        return judge(made.question.examine(Settings())).message

    borrowed = custom(claim("x^2 >= 0").question.examine)
    for made in (custom(lambda _: Proof("inspection")), borrowed, custom(lambda _: Survey(3, ""))):
        assert "your own check" in message(made)
        assert "your own check" in message(all_of([claim("x = x"), made]))


def test_the_manual_lists_the_trusted_files():
    listed = dict(
        re.findall(r"^\| `(verify/[\w/.]+)` \| ([\d,]+) \|", (ROOT / "notes/verdicts.md").read_text(), re.M)
    )
    assert {"verify/proof/kernel/", "verify/algebra/"} <= listed.keys()
    for name, count in listed.items():
        files = (ROOT / name).glob("*.py") if name.endswith("/") else [ROOT / name]
        lines = sum(len(file.read_text().splitlines()) for file in files)
        assert int(count.replace(",", "")) == pytest.approx(lines, rel=0.15)

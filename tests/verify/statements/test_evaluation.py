import pytest
import sympy
from flint import ctx, fmpq

from workings.derivations import assume
from workings.derivations.formulas.balls import Undefined, Unknown
from workings.numeric.evaluation.balls.evaluator import Evaluator
from workings.verify.algebra import axioms
from workings.verify.goal import Outcome

x, y = sympy.symbols("x y", real=True)
NUMBERS = [sympy.Rational(n) for n in "-7/2 -2 -1 -1/3 0 2/5 1 3/2 4".split()]

FORMULAS = "sqrt(x) x^(-2/3) x^y 2^x exp(2*x-y) floor(x/y) log(x) sin(x) cos(2*x) atan(x) asin(x) erf(x)"
FORMULAS += " gamma(x+3) binomial(x,y) exp(x) log(y) y^y atan(y) x^(2*y)"


def test_no_law_given_to_z3_is_false():
    terms = [assume().read(text) for text in FORMULAS.split()]
    found = [law for term in terms for law in axioms.of(term, rich=True)] + list(axioms.between(terms))
    points = [{x: fmpq(a.p, a.q), y: fmpq(b.p, b.q)} for a in NUMBERS for b in NUMBERS[::2]]
    with ctx.workprec(128):
        for law, point in ((law, point) for law in found for point in points):
            try:
                assert Evaluator(point).holds(law), (law, point)
            except (Undefined, Unknown):
                continue


@pytest.mark.parametrize(
    "line",
    [
        "Sum(2^(-k) + exp(-(k - 3000)^2), (k, 0, oo)) > 3",
        "Sum(2^(-k) + KroneckerDelta(k, 5000), (k, 0, oo)) = 3",
        "Sum(2^(-k) + exp(-5000)*5000^k/factorial(k), (k, 0, oo)) > 2.5",
        "Sum(exp(-k^2/10^200), (k, 0, oo)) < 10^101",
        "Sum(1/(k^1.000001 + 1), (k, 1, oo)) < 10^7",
        "Limit(1/(1 + x/10^300), x, oo) = 0",
        "Integral(exp(-(x - 1000)^2/2), (x, -oo, oo)) = sqrt(2*pi)",
        "Integral(1/(exp(x) + 1) + exp(-(x - 10^5)^4), (x, 0, oo)) > 2",
    ],
)
def test_what_lies_beyond_the_samples_does_not_refute_a_true_statement(question, line):
    assert question(line).goal.trial({}).outcome != Outcome.FAILS


def test_a_branch_that_is_never_taken_need_not_be_defined(question):
    goal = question("Integral(Piecewise((x/a, a > 0), (1, True)), (x, 0, 1)) = 1").goal
    assert goal.trial({goal.symbols[0]: fmpq(0)}).outcome == Outcome.HOLDS

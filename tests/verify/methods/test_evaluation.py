import pytest
import sympy
from flint import arb, ctx, fmpq

from workings.derivations import assume
from workings.derivations.formulas.balls import FUNCTIONS, Undefined, Unknown
from workings.derivations.formulas.domains import domain_of
from workings.derivations.formulas.vocabulary import FUNCTIONS as NAMED
from workings.numeric.evaluation.balls.evaluator import Evaluator, enclosure
from workings.verify.methods import laws
from workings.verify.methods.goal import Goal, Outcome
from workings.verify.methods.rewriting import elementary

x, y = sympy.symbols("x y", real=True)
NUMBERS = [sympy.Rational(n) for n in "-7/2 -2 -1 -1/3 0 2/5 1 3/2 4".split()]
PAIRED = "atan2 Mod binomial beta lowergamma uppergamma expint polylog RisingFactorial FallingFactorial"
PAIRED = {*PAIRED.split(), "polygamma", "KroneckerDelta", "Min", "Max", *(f"bessel{kind}" for kind in "ijky")}


def calls(name):
    function = getattr(sympy, name)
    if name in PAIRED:
        return function(x, y, evaluate=False), [{x: a, y: b} for a in NUMBERS[1::2] for b in NUMBERS[::2]]
    return function(x, evaluate=False), [{x: a} for a in NUMBERS]


def close_to(value, number):
    with ctx.workprec(128):
        return abs(value - arb(str(number.evalf(25)))) < arb(1e-18) * (1 + abs(value))


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() & NAMED.keys() - {"re", "im", "conjugate", "arg"}))
def test_a_function_has_sympys_values_and_is_defined_on_its_stated_domain(name):
    call, points = calls(name)
    compared = 0
    for point in points:
        if (value := enclosure(call, point)) is None:
            condition, _ = domain_of(call.func, [point.get(s, s) for s in call.args])
            if Goal(condition).trial({}).outcome == Outcome.HOLDS:
                with pytest.raises(Unknown):
                    Evaluator(point).value(call)
        elif (expected := call.func(*(point.get(s, s) for s in call.args)).evalf(25, chop=True)).is_real:
            assert close_to(value, expected), point
            compared += 1
            if (plainer := elementary(call)) is not None and (same := enclosure(plainer, point)) is not None:
                assert close_to(same, expected), point
    assert compared


FORMULAS = "sqrt(x) x^(-2/3) x^y 2^x exp(2*x-y) floor(x/y) log(x) sin(x) cos(2*x) atan(x) asin(x) erf(x)"
FORMULAS += " gamma(x+3) binomial(x,y) exp(x) log(y) y^y atan(y) x^(2*y)"


def test_no_law_given_to_z3_is_false():
    terms = [assume().read(text) for text in FORMULAS.split()]
    found = [law for term in terms for law in laws.of(term, rich=True)] + list(laws.between(terms))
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

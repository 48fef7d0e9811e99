import math

import pytest
import sympy

from workings.derivations import InputError, Unsolved
from workings.derivations.answers.solver import Candidate
from workings.derivations.printing import text
from workings.numeric.waves import wave_integral
from workings.verify import ClosedForm, Derivation, derive, diff, subs
from workings.verify.answers import solvers, solving
from workings.verify.claims import Settings
from workings.verify.result_claims import check_results, results_in

MATRICES = ["A in Matrices(m, n)", "x in Vectors(n)"]


def test_an_integral_is_derived_in_any_syntax():
    t, s = sympy.Symbol("t"), sympy.Symbol("sigma", positive=True)
    asks = [
        r"\int_0^\infty t e^{-\sigma t} dt",
        "Z = Integral(t*exp(-sigma*t), (t, 0, oo))",
        sympy.Integral(t * sympy.exp(-s * t), (t, 0, sympy.oo)),
    ]
    for ask in asks:
        found = derive(ask, assume="sigma > 0", values=["sigma=2"])
        assert (text(found.formula), found.value, found.verdict) == ("1/σ²", 0.25, "proved")


def test_a_random_expression_still_gets_its_law():
    assert isinstance(derive("2*X", "X ~ Uniform(0, 1)"), Derivation)


def test_with_no_closed_form_it_says_so_and_gives_the_number():
    ask = "Integral(x^(a*x), (x, 0, 1))"
    found = derive(ask, assume="a > 0", values={"a": 1})
    assert isinstance(found, ClosedForm)
    assert not found.is_closed
    assert math.isclose(found.value, sum(-((-k) ** -k) for k in range(1, 20)))
    with pytest.raises(Unsolved, match=r"no closed form was found.*set a to get its number"):
        derive(ask, assume="a > 0")


def test_a_wrong_candidate_is_withheld(monkeypatch):
    monkeypatch.setattr(solvers, "SOLVERS", [lambda ask, context: iter([Candidate(sympy.S.One)])])
    with pytest.raises(Unsolved, match="1 is withheld, being refuted"):
        solving._answered(solving.read_question("Integral(x, (x, 0, a))", []), Settings())


def test_vectors_and_matrices_are_set():
    assert derive("A*x", assume=MATRICES, values=["A=[[1, 2], [3, 4]], x=[1, 1/2]"]).value == [2, 5]


@pytest.mark.parametrize(
    ("ask", "assume", "values", "message"),
    [
        ("A*x", MATRICES, ["A=[[1, 2], [3, 4]]", "x=[1, 2, 3]"], "side of 3, where n = 2"),
        ("A*x", MATRICES, ["A=[[1, 2], [3]]"], "rows of one length"),
        ("$P^{-1}$", [r"P \succ 0"], ["P=[[1, 2], [2, 1]]"], "positive definite, and its value is not"),
        ("a + b", ["a < b"], ["a=2", "b=1"], "break the condition a < b"),
        ("a + b", [], ["c=2"], "the parameters are: a, b"),
        ("a + b", [], ["a=[1, 2]", "b=1"], "a is a number here"),
        ("a + 1 < b", [], [], "`prove` decides a claim"),
    ],
)
def test_bad_input_is_named(ask, assume, values, message):
    with pytest.raises(InputError, match=message):
        derive(ask, assume=assume, values=values)


@pytest.mark.parametrize(
    ("ask", "assume", "answer"),
    [
        (r"(\rho + 1)^2 - \rho^2 + 1", [], "2(ρ + 1)"),
        (r"\int_0^\infty e^{-a t} e^{-j \omega t} dt", ["a > 0"], "1/(a + j ω)"),
        (r"\int_0^\infty \frac{\sin(a x)}{x} dx", ["a > 0"], "π/2"),
        (r"\sum_{k=0}^n \binom{n}{k} \frac{1}{k + 1}", ["n in Naturals"], "(2^(n + 1) − 1)/(n + 1)"),
        (r"\prod_{k=2}^n (1 - 1/k)", ["n in Naturals", "n >= 2"], "1/n"),
        (r"\frac{d^2}{ds^2} \ln s", ["s > 0"], "−1/s²"),
        (r"\arg\min_{x \in [0, 1]} (x - 2)^2", [], "1"),
        (r"\max_{R > 0} \frac{R}{(R + r)^2}", ["r > 0"], "1/(4r)"),
        (r"1 + 2 \min_x (x^2 - a x)", [], "1 − a²/2"),
        ("argmin(a*x^2 + b*x, x)", [], "−b/(2a)"),
        ("$y(t)$", ["$y''(t) + w^2 y(t) = 0$", "$y(0) = 1$", "$y'(0) = 0$", "w > 0"], "cos(t w)"),
        ("$a_n$", ["$a_n = n a_{n-1}$", "$a_0 = 1$"], "n!"),
    ],
)
def test_answers_are_tidy(ask, assume, answer):
    assert text(derive(ask, assume=assume).equation.args[1]) == answer


def test_an_estimate_is_derived_from_a_sum_over_data():
    found = derive(r"\arg\min_w \sum_{i=1}^n (y_i - w x_i)^2", values=["n=2", "x=[1, 2]", "y=[3, 1]"])
    assert found.is_closed
    assert found.value == 1


def test_a_taper_gives_no_value_to_a_wave_that_does_not_die_away():
    x = sympy.Symbol("x", real=True)
    assert math.isnan(wave_integral(sympy.Integral(sympy.sin(x), (x, 0, sympy.oo))))


def test_a_name_that_the_formula_lacks_or_a_value_out_of_range_is_refused():
    found = derive("Integral(exp(-a*x), (x, 0, oo))")
    with pytest.raises(InputError, match="has no b; its names are: a"):
        diff(found, "b")
    with pytest.raises(InputError, match="break the condition a > 0"):
        subs(found, a=-1)


def test_a_closed_form_is_a_result_with_its_title_and_steps():
    found = derive("Z = Integral(x, (x, 0, a))", title="An area")
    results = results_in({"area": found})
    (finding,) = check_results(results)
    assert (finding.verdict, finding.title, text(results["area"][0].symbol)) == ("proved", "An area", "Z")
    assert results["area"][0].steps


def test_a_law_may_stand_among_the_assumptions():
    assert derive("X^2", assume=["X ~ Normal(0, s)", "s > 0"]).named is not None

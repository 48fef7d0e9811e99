import math

import pytest
import sympy

from workings.derivations import InputError, Unsolved
from workings.derivations.answers.solver import Candidate
from workings.derivations.printing import text
from workings.verify import ClosedForm, Derivation, derive
from workings.verify.answers import search
from workings.verify.claims import Settings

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
    monkeypatch.setattr(search, "SOLVERS", [lambda ask, context: iter([Candidate(sympy.S.One)])])
    with pytest.raises(Unsolved, match="1 is withheld, being refuted"):
        search._answered(search._read("Integral(x, (x, 0, a))", []), Settings())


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

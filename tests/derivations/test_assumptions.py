import pytest
from sympy import Rational, Symbol

from workings.derivations.errors import InputError
from workings.derivations.formulas.assumptions import assume, read_values


def test_conditions_become_flags():
    known = assume("b > a", "a > 0", "m, n in Integers", "n >= 1, x in (-oo, 0]")
    flags = {name: (s.is_positive, s.is_integer) for name, s in known.symbols.items()}
    assert flags == {
        "a": (True, None),
        "b": (True, None),
        "m": (None, True),
        "n": (True, True),
        "x": (False, None),
    }


def test_sympy_conditions_mix_with_text():
    known = assume(Symbol("n", integer=True) > 2, "x > n")
    assert known.symbols["n"].is_integer
    assert known.symbols["x"].is_positive


def test_e_is_a_symbol_only_where_a_condition_is_about_it():
    assert "e" not in assume("s2 > e*s1").symbols
    assert assume("0 < e < 1").read("e").is_Symbol


@pytest.mark.parametrize(
    ("conditions", "text", "sign"),
    [
        (["0 < a < b"], "1/a - 1/b", 1),
        (["0 < a < b"], "a**2 - b**2", -1),
        (["0 < a < b"], "sqrt(b) - sqrt(a)", 1),
        (["0 < a < b"], "log(b) - log(a)", 1),
        (["0 < a < b"], "b - 2*a", None),
        (["0 < p < 1"], "p - p**2", 1),
        (["0 < p < 1"], "log(1 - p)", -1),
        (["0 <= p <= 1"], "p - p**2", None),
        (["0 <= p < 1"], "p", None),
        (["0 < p <= 1"], "1 - p", None),
        (["a < c < b"], "(b - c)*(c - a)", 1),
        (["k > 0"], "1 - exp(-k**2/2)", 1),
        (["a > 0", "k > 0", "b > a*exp(k**2/2)"], "exp(-k**2)/a**2 - 1/b**2", 1),
        (["a + b = 1"], "1 - a - b", 0),
    ],
)
def test_signs_are_proved_or_left_open(conditions, text, sign):
    known = assume(*conditions)
    assert known.sign(known.read(text)) == sign


def test_points_meet_the_conditions():
    known = assume("n in Integers", "n > 50", "0 < p < q < 1/n", "x*x > 4")
    points = known.points(known.symbols.values(), 5)
    assert len(points) == 5
    assert all(condition.xreplace(point) for point in points for condition in known.conditions)
    assert all(point[known.symbols["n"]].is_Integer for point in points)


@pytest.mark.parametrize("conditions", [["x > 0", "x < 0"], ["x + 1"], ["n in Primes"], ["1 > 2"]])
def test_bad_assumptions_are_refused(conditions):
    with pytest.raises(InputError):
        assume(*conditions)


def test_values_are_exact():
    assert read_values(["s = 2.875, lambda=1/3"]) == {"s": Rational(23, 8), "lamda": Rational(1, 3)}
    assert read_values({"s": 0.1}) == {"s": Rational(1, 10)}


@pytest.mark.parametrize("settings", [["s"], ["s=x"], ["s=1", "s=2"], ["2=s"], ["s=1/0"]])
def test_bad_values_are_refused(settings):
    with pytest.raises(InputError):
        read_values(settings)


@pytest.mark.parametrize(
    ("condition", "plain"),
    [
        ("1/g > 0", {"g > 0"}),
        ("2*s/sqrt(n) > 0", {"s > 0", "n > 0"}),
        ("1/(2*s^2) > 0", {"Ne(s, 0)"}),
        ("a/b > 0", {"a/b > 0"}),
        ("-1/g > 0", {"-1/g > 0"}),
    ],
)
def test_a_positive_product_becomes_conditions_on_its_symbols_where_that_is_the_same(condition, plain):
    assert set(map(str, assume(condition).conditions)) == plain

import math

import numpy
import pytest

from workings.derivations import InputError
from workings.verify import agrees, check, for_all, on_examples


def test_a_formula_is_compared_with_a_function():
    assert check(agrees("log(1 + x)", lambda x: math.log1p(x), "x > -1")).verdict == "tested"
    finding = check(agrees("n*(n + 1)/2", lambda n: math.comb(n, 2), "n in Naturals"))
    assert finding.witness.point == {"n": 1}
    assert "n + 1 should be n − 1" in finding.cause.description


@pytest.mark.parametrize("function", [math.sin, numpy.sin, lambda angle: math.sin(angle)])
def test_a_function_of_one_value_may_call_it_anything(function):
    assert check(agrees("sin(t)", function)).verdict == "tested"


def test_floats_are_compared_to_the_tolerance():
    def rough(x):
        return math.exp(x) * (1 + 1e-7)

    assert check(agrees("exp(x)", rough)).verdict == "refuted"
    assert check(agrees("exp(x)", rough, tolerance=1e-6)).verdict == "tested"


def test_a_function_that_gives_nan_does_not_agree():
    assert check(agrees("x", lambda x: math.nan)).verdict == "refuted"


def test_only_a_whole_domain_proves():
    def even(n):
        return (n * n - n) % 2 == 0

    assert check(for_all(even, n=range(50))).verdict == "proved"
    assert check(for_all(even, n=range(50), complete=False)).verdict == "tested"
    assert check(for_all(lambda a, b: (a - b, b - a), a=range(3), b=range(3))).witness.point == {
        "a": 0,
        "b": 1,
    }


def test_rounding_in_floats_neither_refutes_nor_proves():
    assert check(for_all(lambda n: (sum([0.1] * n), n / 10), n=range(20))).verdict == "tested"
    assert check(for_all(lambda n: (n / 10 + 1e-6, n / 10), n=range(20))).verdict == "refuted"


def test_examples_outside_the_assumptions_are_left_out():
    def examples():
        return ({"n": n} for n in range(9))

    assert check(on_examples("2^n >= n^2", examples)).witness.point == {"n": 3}
    assert check(on_examples("2^n >= n^2", examples, "n > 3", complete=True)).verdict == "proved"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: agrees("x + y", lambda x: x), "has none named y"),
        (lambda: agrees("x", lambda x: 1 / x), r"\(x=0.0\) raised ZeroDivisionError"),
        (lambda: agrees("x", lambda x: None), "must return a real number"),
        (lambda: for_all(lambda n: n, n=range(3)), "must return True, False or two values"),
        (lambda: for_all(lambda n: True, n=range(0)), "at least one value"),
        (lambda: on_examples("n > 0", lambda: [{"n": 1}], "n > 1"), "no example meets"),
    ],
)
def test_bad_input_is_named(make, words):
    with pytest.raises(InputError, match=words):
        check(make())

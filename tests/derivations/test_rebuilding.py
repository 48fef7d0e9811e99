"""Evaluating a formula must not change its value."""

import pickle
from itertools import product

import pytest
import sympy
from sympy import Symbol

from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.reading import read

SYMBOLS = {"n": Symbol("n", integer=True), "m": Symbol("m", integer=True, nonnegative=True)}
FORMULAS = [
    "Mod(2*Mod(n, 3), 5)",
    "(2*(n % 3)) % 5",
    "Mod(n*Mod(m, 4), 3)",
    "Mod((2*n + 1)/2, -2*n - 1)",
    "Max(0, binomial(n - 2, 3))",
    "Abs(binomial(n, 2*m + 1))",
    "cbrt(binomial(n, 3))",
    "binomial(-2, x)",
    "acot(x - 2) + acot(2 - x)",
    "sign(atan(m))",
    "Heaviside(atan2(m, 3))",
    "KroneckerDelta(atan(n - 2), 0)",
]


@pytest.mark.parametrize("text", FORMULAS)
def test_a_formula_keeps_the_values_that_it_has_with_numbers_put_in_first(text):
    forms = [read(text, SYMBOLS), exact(read(text, SYMBOLS, evaluate=False))]
    forms += [pickle.loads(pickle.dumps(forms[0])), forms[0].expand()]
    for n, m, x in product((-3, 0, 2, 7), (0, 2), (2, 3)):
        point = {"n": sympy.S(n), "m": sympy.S(m), "x": sympy.S(x)}
        right = read(text, point)
        assert [form.subs({s: point[s.name] for s in form.free_symbols}) for form in forms] == [right] * 4


def test_sympys_own_class_serves_where_it_is_right():
    n, m = SYMBOLS.values()
    assert read("Mod(n, 3) + binomial(m, 3)", SYMBOLS) == sympy.Mod(n, 3) + sympy.binomial(m, 3)

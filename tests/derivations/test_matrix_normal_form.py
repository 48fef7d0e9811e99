"""A random formula of matrices, and its normal form written back, have the same value in a specimen."""

from random import Random

import pytest
from sympy import Eq

from workings.derivations.answers.matrix_forms import closed_forms
from workings.derivations.formulas.terms import built
from workings.derivations.goals import Sources
from workings.verify.witness.trying import Trying

ASSUMED = [
    "A, K in Matrices(n, n)",
    "K^T = -K",
    "P in PositiveDefinite(n)",
    "D in Matrices(k, k)",
    "U, Q in Matrices(n, k)",
    "Q^T*Q = I",
    "x, y in Vectors(n)",
    "v in Vectors(k)",
]
NAMES = {"nn": "A K P", "kk": "D", "nk": "U Q", "kn": "U^T Q^T", "n1": "x y", "k1": "v", "11": "t 2"}
NAMES |= {"1n": "x^T y^T", "1k": "v^T"}


def formula(random, rows, columns, depth):
    if not depth:
        return random.choice(NAMES[rows + columns].split())

    def part(rows=rows, columns=columns):
        return f"({formula(random, rows, columns, depth - random.choice((1, 1, depth)))})"

    inner, side = random.choice("nk1"), random.choice("nk")
    ways = [
        lambda: f"{part()} - {part()}",
        lambda: f"{part(rows, inner)}*{part(inner, columns)}",
        lambda: f"{part('1', '1')}*{part()} + {part()}",
    ]
    if rows == columns == "1":
        ways += [lambda: f"trace{part(side, side)}", lambda: f"det({part(side, side)} + 3*eye({side}))"]
        ways += [lambda: f"norm({part(side, inner)})^2"]
    else:
        ways += [lambda: f"{part(columns, rows)}^T"]
    if rows == columns != "1":
        ways += [lambda: f"({part()} + t*eye({rows}))^-1"]
    if variable := {"n1": "x", "nk": "U", "nn": "A"}.get(rows + columns):
        ways += [lambda: f"grad({part('1', '1')}*(x^T*A*U*v), {variable})"]
    return random.choice(ways)()


def fails(seed):
    random = Random(seed)
    text = formula(random, *random.choice(("nn", "n1", "11", "nk")), 3)
    reader = Sources(ASSUMED)
    (written,), context, _ = reader.typed(reader.links(text))
    found = closed_forms(written, context)
    assert found, text
    return [text for form in found if Trying(built(Eq, written, form.formula), context).failure(3)]


@pytest.mark.parametrize("seed", range(12))
def test_the_normal_form_has_the_value_of_the_formula(seed):
    assert fails(seed) == []

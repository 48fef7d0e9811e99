"""A symbol is never silently taken for what it is not."""

import pytest
from sympy import Abs, IndexedBase, Matrix, MatrixSymbol, Sum, Symbol

from workings.derivations import InputError
from workings.verify import agrees, check, claim, derive, equal

w, k = Symbol("w", complex=True), Symbol("k", integer=True)
a, b = (Symbol(name, commutative=False) for name in "ab")
A, B = (MatrixSymbol(name, 2, 2) for name in "AB")


@pytest.mark.parametrize(
    "make",
    [
        lambda: claim("Sum(x_i^2, (i, 1, n)) = Sum(x_i, (i, 1, n))^2/n"),
        lambda: claim("Product(w_ij, (j, 1, n)) = w_ij^n"),
        lambda: equal(Sum(IndexedBase("x")[k], (k, 1, 3)), 3 * IndexedBase("x")[1]),
        lambda: equal(Abs(w) ** 2, w**2),
        lambda: equal(a * b, b * a),
        lambda: equal(A * B, B * A),
        lambda: equal(Matrix([1, 2]), Matrix([1, 3])),
    ],
)
def test_what_holds_only_for_real_constants_is_refuted(make):
    assert check(make()).verdict == "refuted"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: claim("x1 = x_1"), "both written x₁"),
        (lambda: derive("X", "X ~ Normal(m1, m_1)"), "both written m₁"),
        (lambda: claim("floor(exp(exp(exp(10)))) = 1"), "too large"),
    ],
)
def test_it_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


@pytest.mark.parametrize(("shift", "verdict"), [(0, "tested"), (1, "refuted")])
def test_a_ball_that_holds_the_functions_value_is_no_difference(shift, verdict):
    bits = agrees("floor(log2(n)) + 1", lambda n: n.bit_length() + shift, "n in Naturals")
    assert check(bits).verdict == verdict

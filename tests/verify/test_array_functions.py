"""`agrees` on NumPy functions of arrays."""

import numpy as np
import pytest

from workings.derivations import InputError
from workings.verify import agrees, check

FILTER = ["P in PositiveDefinite(n)", "R in PositiveDefinite(m)", "H in Matrices(m, n)"]
LINEAR = ["A in Matrices(m, n)", "x in Vectors(n)", "b in Vectors(m)"]


def gain(P, H, R):
    return np.linalg.solve(H @ P @ H.T + R, H @ P).T


def test_a_kalman_gain_agrees():
    assert check(agrees("P*H^T*(H*P*H^T + R)^-1", gain, FILTER)).verdict == "tested"


def test_a_slip_in_the_formula_is_named():
    found = check(agrees("P*H^T*(H*P*H^T - R)^-1", gain, FILTER))
    assert found.verdict == "refuted"
    assert "sign" in found.cause.description


@pytest.mark.parametrize(
    ("function", "verdict"),
    [
        (lambda A, x, b: np.cos(A @ x + b)[:, None] * A, "tested"),
        (lambda A, x, b: (np.cos(A @ x + b)[:, None] * A).T, "refuted"),
        (lambda A, x, b: np.cos(A @ x)[:, None] * A, "refuted"),
    ],
)
def test_a_jacobian_by_hand(function, verdict):
    assert check(agrees("jacobian(sin(A*x + b), x)", function, LINEAR)).verdict == verdict


def test_greek_and_bold_names_have_plain_parameters():
    formula, assume = r"$\sigma \mathbf{x}^\top \mathbf{x}$", r"$\mathbf{x} \in \mathbb{R}^n$"
    assert check(agrees(formula, lambda sigma, x: sigma * x @ x, assume)).verdict == "tested"


def test_a_family_is_an_array():
    variance = "Sum(x_i^2, (i, 1, n))/n - (Sum(x_i, (i, 1, n))/n)^2"
    assert check(agrees(variance, lambda x: np.var(x))).verdict == "tested"
    assert check(agrees(variance, lambda x: np.var(x, ddof=1))).verdict == "refuted"


def test_a_name_with_no_parameter_is_an_error():
    with pytest.raises(InputError, match="none named b"):
        check(agrees("A*x + b", lambda A, x: A @ x, LINEAR))

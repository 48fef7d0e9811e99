"""`derive` on vectors and matrices of any size."""

import pytest

from workings.derivations import InputError, Unsolved
from workings.derivations.goals import Sources
from workings.derivations.printing import text
from workings.verify import derive, propagate, prove
from workings.verify.proof.tactics.sorted_goals import proof_of

FIT = ["A in Matrices(m, n)", "b in Vectors(m)", "x, c in Vectors(n)", "t > 0"]
NORMAL = [
    "P in Matrices(n, n)",
    "H in Matrices(m, n)",
    "u, a in Vectors(n)",
    r"$P \succ 0$",
    r"$x \sim \mathcal{N}(u, P)$",
]


@pytest.mark.parametrize(
    ("question", "assume", "answer"),
    [
        (r"$\nabla_x (Ax - b)^\top (Ax - b)$", FIT, "2Aᵀ (A x − b)"),
        (r"$\frac{\partial}{\partial x^\top} (Ax)$", FIT, "A"),
        ("grad(log(sigmoid(c^T*x)), x)", FIT, "(1 − σ(cᵀ x)) c"),
        (r"$\arg\min_x \left[ \|Ax - b\|^2 + t \|x\|^2 \right]$", FIT, "(Aᵀ A + t I)⁻¹ Aᵀ b"),
        (r"$\mathrm{Cov}(Hx)$", NORMAL, "H P Hᵀ"),
        (r"$\mathbb{E}[(x - u)^\top P^{-1} (x - u)]$", NORMAL, "n"),
        (r"$\mathbb{E}[\exp(a^\top (x - u))]$", NORMAL, "e^(aᵀ P a/2)"),
        ("det([[cos(t), -sin(t)], [sin(t), cos(t)]])", [], "1"),
    ],
)
def test_an_answer_is_tidy(question, assume, answer):
    assert text(derive(question, assume=assume).formula) == answer


def test_least_squares_needs_independent_columns():
    found = derive(r"$\arg\min_x \|Ax - b\|$", assume=FIT, values={"A": [[1], [2]], "b": [1, 1]})
    assert "Aᵀ A ≻ 0" in map(text, found.conditions)
    assert found.value == pytest.approx(0.6)


def test_a_convex_function_has_no_greatest_value():
    with pytest.raises(Unsolved):
        derive(r"$\arg\max_x \|x - c\|^2$", assume=FIT)


def test_an_assumed_order_between_matrices_is_met_by_the_specimens():
    assume = ["A, B in Matrices(n, n)", "A = A^T", "B = B^T", r"$A \succ B$"]
    assert prove("trace(A) > trace(B)", assume).verdict in ("proved", "tested")
    assert prove("det(A) > det(B)", assume).verdict == "refuted"


def test_the_sample_shows_what_the_first_order_misses():
    found = propagate("X^2", ["X ~ Normal(m, s)"], ["s > 0"], {"m": 1, "s": 1})
    assert (found.mean.value, found.covariance.value) == (1, 4)
    assert found.sampled.mean == pytest.approx([2], abs=5 * found.sampled.mean_error[0])
    assert found.sampled.deviation == pytest.approx([6**0.5], abs=5 * found.sampled.deviation_error[0])


def test_errors_are_propagated_through_a_map_of_any_size():
    found = propagate(r"$\|x\|$", assume=NORMAL)
    assert text(found.covariance.formula) == "uᵀ P u/‖u‖²"
    assert found.sampled is None


def test_propagation_needs_laws():
    with pytest.raises(InputError, match="stated law"):
        propagate("a*b")


def test_the_kernel_does_not_take_a_function_of_a_random_variable_for_a_constant():
    reader = Sources([r"$X \sim \mathcal{N}(0, 1)$"])
    (statement,), context, _ = reader.typed(reader.links(r"$\mathrm{Var}(f(X)) = 0$"))
    assert proof_of(statement, context, 5) is None

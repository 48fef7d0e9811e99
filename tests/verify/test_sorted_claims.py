"""Claims about matrices, complex numbers, families and functions, in each syntax."""

import pytest
import sympy

from workings.derivations import InputError
from workings.derivations.printing import source
from workings.verify import chain, check, claim, equal, prove

SQUARE = [r"$A, B \in \mathbb{R}^{n \times n}$"]
PLAIN = ["A, B in Matrices(n, n)", "x, y in Vectors(n)"]
GAIN = [
    r"$P \in \mathbb{R}^{n \times n}$",
    r"$P \succ 0$",
    r"$H \in \mathbb{R}^{m \times n}$",
    r"$R \succ 0$",
    r"$K = P H^\top (H P H^\top + R)^{-1}$",
]

# A true claim, the same with a slip, and the assumptions of both.
PAIRS = [
    (r"$(AB)^\top = B^\top A^\top$", r"$(AB)^\top = A^\top B^\top$", SQUARE),
    (
        r"$\operatorname{tr}(AB) = \operatorname{tr}(BA)$",
        r"$\operatorname{tr}(AB) = \operatorname{tr}(A^\top B)$",
        SQUARE,
    ),
    (r"$\det(2A) = 2^n \det A$", r"$\det(2A) = 2 \det A$", SQUARE),
    (
        r"$(I - KH) P (I - KH)^\top + K R K^\top = (I - KH) P$",
        r"$(I - KH) P (I - KH)^\top = (I - KH) P$",
        GAIN,
    ),
    ("(A*B)^-1 = B^-1*A^-1", "(A*B)^-1 = A^-1*B^-1", PLAIN),
    ("x.T @ A @ y = y.T @ A.T @ x", "x.T @ A @ y = y.T @ A @ x", PLAIN),
    ("grad(x^T*A*x, x) = (A + A^T)*x", "grad(x^T*A*x, x) = 2*A*x", PLAIN),
    ("vec(A*B) = kron(eye(n), A)*vec(B)", "vec(A*B) = kron(A, eye(n))*vec(B)", PLAIN),
    ("R^T*R = I", "R*R = I", ["R = [[cos(t), -sin(t)], [sin(t), cos(t)]]"]),
    ("cross(a, b) = -skew(b)*a", "cross(a, b) = skew(b)*a", ["a, b in Vectors(3)"]),
    ("abs(z)^2 = z*conj(z)", "abs(z)^2 = z^2", ["z in Complexes"]),
    (r"$e^{j\theta} + e^{-j\theta} = 2\cos\theta$", r"$e^{j\theta} - e^{-j\theta} = 2\sin\theta$", []),
    (r"$\int_0^1 |1 + jx|^2 dx = \frac43$", r"$\int_0^1 |1 + jx|^2 dx = \frac23$", ["$j^2 = -1$"]),
    (
        r"$\int_0^1 \operatorname{Re}(z x) dx = \frac{z + z^*}{4}$",
        r"$\int_0^1 |z x| dx = z/2$",
        [r"$z \in \mathbb{C}$"],
    ),
    ("diff(f(x)*g(x), x) = f'(x)*g(x) + f(x)*g'(x)", "diff(f(x)*g(x), x) = f'(x)*g'(x)", []),
    (r"$y'(t) = -k y(t)$", r"$y'(t) = k y(t)$", [r"$y(t) = C e^{-kt}$"]),
    ("Sum(x[i] - m, (i, 1, n)) = 0", "Sum((x[i] - m)^2, (i, 1, n)) = 0", ["m = Sum(x[i], (i, 1, n))/n"]),
    (r"$p(x \mid y) p(y) = p(y \mid x) p(x)$", r"$p(x \mid y) p(x) = p(y \mid x) p(y)$", []),
    (r"$\sum_{i=1}^n \mathrm{softmax}(x)_i = 1$", r"$\sum_{i=1}^n \mathrm{softmax}(x)_i = n$", PLAIN),
    (
        r"$H^2 = H$",
        r"$H^2 = I$",
        [r"$H \in \mathbb{R}^{n \times n}$", r"$H = I - \frac1n \mathbf{1} \mathbf{1}^\top$"],
    ),
    ("sigmoid(-x) = 1 - sigmoid(x)", "sigmoid(-x) = -sigmoid(x)", []),
    ("Q(-x) = 1 - Q(x)", "Q(-x) = Q(x)", []),
    ("(n + 1)! = (n + 1)*n!", "(n + 1)! = n*n!", ["n in Naturals"]),
]


@pytest.mark.parametrize(("true", "false", "assume"), PAIRS, ids=[pair[0] for pair in PAIRS])
def test_the_true_holds_and_its_slip_is_refuted(true, false, assume):
    assert prove(true, assume).verdict == "proved"
    assert prove(false, assume).verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("(A*B)^T = A^T*B^T", "the factors are swapped"),
        ("(A*B)^T = B^T*A", "a transpose is missing"),
        ("A^-1*(A*x) = A*x", "one too many"),
        ("grad(x^T*A*x, x) = 2*A*x", "it holds if A is symmetric"),
    ],
)
def test_the_cause_is_the_slip(statement, cause):
    assert cause in prove(statement, PLAIN).cause.description


def test_a_witness_is_small_whole_matrices():
    point = prove("A*B = B*A", PLAIN).witness.point
    assert point["n"] == 2
    assert point["A"] * point["B"] != point["B"] * point["A"]
    assert set(point["A"]) | set(point["B"]) <= {0, 1, 2}


def test_a_slip_that_hides_on_squares_is_found():
    found = prove("J^T*(J*J^T)^-1*J = I", "J in Matrices(m, n)")
    assert found.witness.point["m"] != found.witness.point["n"]


def test_shapes_that_do_not_fit_are_an_error_that_gives_both():
    with pytest.raises(InputError, match="A is m×n and B is m×n"):
        claim("A*B = B*A", "A, B in Matrices(m, n)")


def test_a_name_that_is_used_as_a_matrix_is_inferred_and_echoed():
    found = prove("P*H^T = H*P")
    assert found.verdict == "refuted"
    assert any("inferred" in reading and "H" in reading for reading in found.read_as)


def test_a_wide_enclosure_of_a_complex_integral_refutes_nothing():
    laplace = r"$\int_0^\infty e^{-at} e^{-st} dt = \frac{1}{s + a}$"
    found = prove(laplace, [r"$s \in \mathbb{C}$", r"$\operatorname{Re}(s) > -a$"])
    assert found.verdict in ("proved", "tested")


def test_sympy_matrices_keep_their_shapes():
    m, n = sympy.symbols("m n", integer=True, positive=True)
    a, b = sympy.MatrixSymbol("A", m, n), sympy.MatrixSymbol("B", n, m)
    assert check(equal(sympy.Trace(a * b), sympy.Trace(b * a))).ok
    assert check(equal(sympy.Determinant(a * b), sympy.Determinant(b * a))).verdict == "refuted"


def test_a_chain_names_the_step_that_fails():
    found = check(chain("(A + B)^2", "A^2 + A*B + B*A + B^2", "A^2 + 2*A*B + B^2", assume=PLAIN))
    assert found.verdict == "refuted"
    assert "step 2" in found.message


def test_an_erratum_about_matrices_takes_its_correction():
    printed = equal("A^T*B^T", "(A*B)^T", PLAIN)
    assert check(printed.erratum("B^T*A^T")).ok
    assert not check(printed.erratum("B*A")).ok


@pytest.mark.parametrize(
    ("statement", "reading"),
    [
        (r"$x \operatorname{sinc}(x) = \sin x$", "sinc(x) is sin(x)/x"),
        (r"$\pi x \operatorname{sinc}(x) = \sin(\pi x)$", "sinc(x) is sin(πx)/(πx)"),
    ],
)
def test_it_says_which_sinc_was_meant(statement, reading):
    found = prove(statement)
    assert found.ok
    assert reading in found.read_as


def test_the_source_of_a_statement_reads_back():
    statement = prove(
        "tr((A + B^T)^-1*A) = det(A)*x^T*[[1, 2], [3, 4]]*y", ["A, B in Matrices(2, 2)"]
    ).statement
    assert prove(source(statement), ["A, B in Matrices(2, 2)"]).statement == statement


def test_jupyter_gets_mathematics_and_plain_text():
    shown = prove("(A*B)^T = A^T*B^T", PLAIN)._repr_markdown_()
    assert shown.startswith("**refuted**")
    assert r"^{\top}" in shown.replace(" ", "").split("$$")[1]
    assert "[[" not in shown


@pytest.mark.parametrize("condition", [r"$0 < x \ll 1$", r"$0 < x \in \mathbb{R}$"])
def test_a_condition_with_a_sign_that_is_not_read_is_refused(condition):
    with pytest.raises(InputError, match="a chain of conditions"):
        prove("$x^2 < x$", condition)

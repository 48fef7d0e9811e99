"""Notation on which fields differ is read as its author meant it, or raises no alarm."""

import pytest

from workings.derivations import InputError
from workings.verify import prove

TALL = [r"A \in \mathbb{R}^{m \times n}", "m > n"]


def verdict(statement, assume):
    return prove(f"${statement}$", [f"${fact}$" for fact in assume]).verdict


# A true claim, a slip in it as (right, wrong), and the assumptions.
@pytest.mark.parametrize(
    ("statement", "slip", "assume"),
    [
        (r"A^\dagger = (A^\top A)^{-1} A^\top", ("= ", "= 2"), TALL),
        (r"x' A y = y' A' x", ("A'", "A"), [r"A \in \mathbb{R}^{n \times n}", r"x, y \in \mathbb{R}^n"]),
        (r"[A, B] = AB - BA", ("-", "+"), [r"A, B \in \mathbb{R}^{n \times n}"]),
        (r"\nabla^2 f(x) = 2 A^\top A", ("= 2", "="), [r"f(x) = \|Ax\|^2", r"x \in \mathbb{R}^n", *TALL]),
        (r"\frac{\partial}{\partial x_j} \sum_{i=1}^n x_i^2 = 2 x_j", ("= 2", "="), []),
        (r"\nabla \times (\nabla f) = 0", (r"\times", r"\cdot"), [r"f: \mathbb{R}^3 \to \mathbb{R}"]),
        (r"\Delta u = 4 s", ("4", "2"), ["u(x, y, s) = s (x^2 + y^2)"]),
        (r"u_t = u_{xx}", ("xx", "x"), ["u(x, t) = x^2 + 2t"]),
        (r"\frac{dN}{dt} = N(1 - N)", ("1 -", "1 +"), [r"N(t) = \frac{1}{1 + e^{-t}}"]),
        (r"\int_0^1 g(t) dt = \int_0^1 g(1 - t) dt", ("1 -", "1 +"), []),
        (r"(1 + \mathrm{i})^2 = 2 \mathrm{i}", ("= 2", "= 3"), []),
        (r"\sum_{i < j} a_i a_j = \frac12 \sum_{i \neq j} a_i a_j", (r"\frac12", ""), []),
        (r"\sum_{n=0}^\infty z^{-n} = \frac{z}{z - 1}", ("{z}", "{1}"), [r"z \in \mathbb{C}", "|z| > 2"]),
        (r"\mathbb{E}_{x \sim \mathcal{N}(m, 1)}[x^2] = m^2 + 1", ("+ 1", ""), []),
        (r"\int e^{-x^2} dx = \sqrt{\pi}", (r"\sqrt", ""), []),
        (r"(AB)^* = B^* A^*", ("= ", "= -"), [r"A, B \in \mathbb{C}^{n \times n}"]),
        (r"\operatorname{tr}(A) = \sum_i a_{ii}", ("ii", "i1"), [r"A \in \mathbb{R}^{n \times n}"]),
        (r"y'' + y = 0", ("+", "-"), [r"y = \sin x"]),
        (r"\sum_{k=0}^n \binom{n}{k} = 2^n", ("k=0", "k=1"), []),
        (r"\cos(a \pm b) = \cos a \cos b \mp \sin a \sin b", ("mp", "pm"), []),
        (r"p(x_1, x_2) = p(x_1) p(x_2 \mid x_1)", ("= p(x_1)", "= p(x_2)"), []),
        (r"\arg\min_m \sum_{i=1}^n (x_i - m)^2 = \frac1n \sum_{i=1}^n x_i", ("frac1", "frac2"), []),
        (r"\nabla_p (xy) = (y, x)^\top", ("(y, x)", "(x, y)"), [r"p = (x, y)^\top"]),
        (r"\frac{\partial s}{\partial x_i} = 1", ("= 1", "= 0"), [r"s = \sum_{i=1}^m x_i"]),
        (r"\sum_{t=1}^T (g^t V_t - g^{t-1} V_{t-1}) = g^T V_T - V_0", ("- V_0", "+ V_0"), []),
        (r"\operatorname{vec}(A)^\top \operatorname{vec}(A) = \|A\|_F^2", ("F^2", "F"), TALL),
        (r"\mathbb{E}[X] = k \theta", ("= k", "= 2k"), [r"X \sim \mathrm{Gamma}(k, \theta)"]),
        (r"\arg(z) = -\arg(z^*)", ("-", ""), [r"z \in \mathbb{C}", r"\Re(z) > 0"]),
    ],
)
def test_it_holds_as_it_was_meant(statement, slip, assume):
    assert verdict(statement, assume) in ("proved", "tested")
    assert verdict(statement.replace(*slip), assume) == "refuted"


@pytest.mark.parametrize(
    "statement",
    [
        r"\operatorname{rank}(A^\top A) = \operatorname{rank}(A)",
        r"P(B \cup C) = P(B) + P(C) - P(B \cap C)",
        r"H(X, Y) = H(X) + H(Y \mid X)",
        r"\int_{-1}^1 u(t) dt = 1",
        r"\sum_{i=1}^n (x_i - \bar{x}) = 0",
        r"d(uv) = u \, dv + v \, du",
        r"z \bar{z} = |z|^2",
        r"F_{k+1} = F_k + F_{k-1}",
        r"A A^{\mathrm{gen}} A = A",
    ],
)
def test_a_name_that_is_not_known_refutes_nothing(statement):
    assert verdict(statement, TALL) == "undecided"


def test_expectations_under_two_unknown_laws_are_not_taken_for_one():
    with pytest.raises(InputError, match="under p and q are not told apart"):
        verdict(r"\mathbb{E}_p[f(x)] = \mathbb{E}_q[f(x)]", [])

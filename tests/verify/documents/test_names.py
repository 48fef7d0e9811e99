"""Messages show a name as its author wrote it."""

import pytest

from workings.derivations.printing import name_text, with_fonts


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (r"y^{(i)}_1", "y₁^(i)"),
        (r"\mathbf{W}^{(l-1)}", "𝐖^(l-1)"),
        (r"\hat{\mathbf{x}}", "𝐱̂"),
        (r"\mathcal{L}", "ℒ"),
        (r"\mathbf{P}^-", "𝐏^-"),
    ],
)
def test_a_witness_has_the_author_s_names(check, written, shown):
    *_, slip = check(rf"\[ z = (a + 2) (3 + {written}) = 3a + 6 + a {written} + 3 {written} \]")
    assert f" {shown} = " in str(slip.witness)
    assert not any(mark in slip.message for mark in ("bold", "script", "^()"))


def test_sizes_and_unknown_notation_are_shown_as_written(check):
    *_, slip = check(r"\[ y = \sum_{i \in S} (x_i + a)^2 = \sum_{i \in S} (x_i^2 + a x_i + a^2) \]")
    assert "|S| = " in slip.message
    *_, slip = check(r"\[ y = (a \oplus b)(c + d)^2 = (a \oplus b)(c^2 + cd + d^2) \]")
    assert "x₁⊕x₂ = " in slip.message
    assert name_text("⟦□_np⟧") == "(…)_np"


def test_an_upper_index_is_no_lower_one(verdicts):
    assert "t" not in verdicts(r"\[ y = a x_i^{(j,k)} = a x_{i,j}^{(k)} \]")


def test_prose_keeps_its_words():
    assert with_fonts("a double integral of bold x, subscript N") == "a double integral of 𝐱, subscript N"

import math

import pytest

from workings.derivations import InputError
from workings.verify import check, printed_number, printed_table, prove


@pytest.mark.parametrize(
    "printed", ["0.135", "0.14", "13.5%", "1.353e-1", "1.35×10⁻¹", r"1.35 \times 10^{-1}"]
)
def test_a_number_is_judged_to_its_printed_digits(printed):
    assert check(printed_number(printed, "exp(-k^2/2)", {"k": 2})).verdict == "proved"


@pytest.mark.parametrize(
    ("printed", "words"),
    [
        ("3.1415", "cut off, not rounded: it should be 3.1416"),
        ("-3.14", "the sign is flipped"),
        ("0.314", "the power of ten is off by 1: it should be 3.14"),
        ("3.4116", "two digits are swapped"),
        ("6.28", "a factor of 1/2"),
        ("3.140", "one digit is wrong"),
    ],
)
def test_a_wrong_number_gets_its_cause(printed, words):
    assert words in check(printed_number(printed, "pi")).cause.description


@pytest.mark.parametrize(
    ("statement", "assumed", "verdict"),
    [
        ("Sum(1/k, (k, 1, oo)) ≈ 3", (), "refuted"),
        ("Integral(1/x^2, (x, -1, 1)) ≈ -2", (), "refuted"),
        ("1/8 ≈ 0.12", (), "proved"),
        ("1/8 ≈ 0.13", (), "proved"),
        ("0.975 ≈ Phi(1.96)", (), "proved"),
        ("x^2 ~= 6.3", "x = 2.51", "proved"),
        ("exp(-2) = 1/e^2 ≈ 0.135", (), "proved"),
        ("exp(-1) = 1/e^2 ≈ 0.135", (), "refuted"),
        ("exp(-2) = 1/e^2 ≈ 0.136", (), "refuted"),
        ("Sum(1/k^3, (k, 1, oo)) ≈ 1.202", (), "tested"),
    ],
)
def test_about_equal_in_a_statement(statement, assumed, verdict):
    assert prove(statement, assumed).verdict == verdict


def test_the_right_number_keeps_the_authors_notation():
    assert check(printed_number("0.0027", "1 - Phi(3)")).cause.description.endswith("should be 0.0013")


def test_a_float_proves_nothing_and_its_error_counts():
    assert check(printed_number("3.14", math.pi)).verdict == "tested"
    assert check(printed_number("3.14", lambda: 3.146, error=0.01)).verdict == "undecided"


def test_a_table_names_its_wrong_row():
    finding = check(printed_table("n*(n + 1)/2", ["n"], [(3, "6"), (10, "56")]))
    assert finding.verdict == "refuted"
    assert "the row n = 10 fails" in finding.message


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: printed_number(3.1, "pi"), "as text"),
        (lambda: printed_number("three", "pi"), "not a printed number"),
        (lambda: printed_number("3", "k"), "needs a value for k"),
        (lambda: printed_table("n", ["n"], [(1,)]), "row 1 must hold"),
        (lambda: prove("pi ≈ 22/7"), "beside a printed number"),
        (lambda: prove("log(-1) ≈ 3"), "not a real number"),
    ],
)
def test_bad_input_is_named(make, words):
    with pytest.raises(InputError, match=words):
        make()

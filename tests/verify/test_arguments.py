import pytest

from workings.derivations.printing import text
from workings.verify import explained, prove


@pytest.mark.parametrize(
    ("statement", "known", "last"),
    [
        ("sqrt(a*b) <= (a + b)/2", "a, b > 0", "(√a − √b)²/2"),
        ("log(1 + x) <= x", "x > -1", "1/(x + 1)²"),
        ("sin(x) >= x - x^3/6", "x >= 0", "1 − cos(x)"),
        ("2^n >= n^2", ["n in Integers", "n >= 4"], "n² − 2n − 1"),
        ("Sum(2*k - 1, (k, 1, n)) = n^2", "n in Naturals", "(n + 1)² − n²"),
    ],
)
def test_a_proved_claim_gets_an_argument_that_ends_in_something_evident(statement, known, last):
    assert text(explained(prove(statement, known)).steps[-2].lhs) == last


def test_taylors_theorem_is_not_cited_about_a_point_outside_the_range():
    # The third derivative is positive only from 1 on, and it is at 0 that the difference vanishes.
    finding = explained(prove("exp(x)*(x - 4) + 4 + 3*x + x^2 >= 0", "x >= 4"))
    assert finding.verdict == "proved"
    steps = finding.steps
    assert not any("Taylor" in step.reason for step in steps)

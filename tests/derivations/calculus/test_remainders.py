import random

import pytest
from sympy import Mod, Rational, Sum, Symbol, ceiling, floor, sqrt, symbols

from workings.derivations.calculus.remainders import split_at_remainder
from workings.derivations.errors import Unsolved

i, j, b, n = symbols("i j b n", integer=True)
r, s = symbols("r s", integer=True, positive=True)
x = Symbol("x", real=True)

SUMS = [
    Sum(ceiling((n - i) / r), (i, 0, r - 1)),
    Sum(floor((n - i) / r), (i, 0, r - 1)),
    Sum(i * floor((3 * i + b) / r), (i, 1, r)),
    Sum(floor((b - 2 * i) / r) ** 2, (i, 0, 2 * r - 1)),
    Sum(floor((2 * i + b) / (2 * r + 1)), (i, 0, 2 * r)),
    Sum(floor(i / r), (i, 0, n - 1)),
    Sum(floor((b - 2 * i) / r), (i, b, n)),
    Sum(i * Mod(i + b, r), (i, 1, n)),
    Sum(floor(i / 2), (i, 0, n)),
    Sum(floor(i / 1000), (i, 0, 700 * n)),
    Sum(floor(i / 2) * ceiling(2 * i / 3) + floor(i**2 / 4), (i, b, n)),
    Sum(floor(x + i / r), (i, 0, r - 1)),
    Sum(floor(i / r) - ceiling((i + b) / s), (i, 0, n)),
    Sum(floor((i + n) / r) * floor((j + b) / s), (i, 0, r - 1), (j, 0, s - 1)),
    Sum(i * ceiling((n - i) / r), (i, 1, r - 1)),
    Sum(floor((2 * i + b) / r), (i, 0, r + 1)),
    Sum(floor(i / 2), (i, 0, j), (j, 0, n)),
]


def term_by_term(expr):
    def add(total):
        *inner, (index, lower, upper) = total.limits
        term = Sum(total.function, *inner) if inner else total.function
        sign, values = (1, range(lower, upper + 1)) if lower <= upper else (-1, range(upper + 1, lower))
        return sign * sum(term_by_term(term.subs(index, value)) for value in values)

    return expr.xreplace({total: add(total) for total in expr.atoms(Sum)})


@pytest.mark.parametrize("total", SUMS, ids=str)
def test_the_closed_form_and_each_step_agree_with_adding_the_terms(total):
    split = split_at_remainder(total)
    assert not split.value.has(Sum)
    draw = random.Random(1).randint
    for _ in range(1 if total.has(700) else 6):
        point = {
            b: draw(-7, 7),
            n: draw(2, 4) if total.has(700) else draw(-3, 9),
            r: draw(1, 5),
            s: draw(1, 4),
        }
        point[x] = Rational(draw(-30, 30), 7)
        expected = term_by_term(total.subs(point))
        assert [term_by_term(step.rhs.subs(point)) for step in split.steps] == [expected] * len(split.steps)


def test_whole_periods_leave_no_quotient():
    assert split_at_remainder(SUMS[0]).value == n
    assert split_at_remainder(Sum(floor(x + i / r), (i, 0, r - 1))).value == floor(r * x)
    assert split_at_remainder(Sum(floor((n + i) / r), (i, 1, r - 1))).value == n - floor(n / r)


def test_a_divisor_of_unknown_sign_becomes_a_condition():
    assert split_at_remainder(Sum(floor(i / b), (i, 0, n))).conditions == (b > 0,)


@pytest.mark.parametrize(
    "total",
    [
        Sum(floor(n * i / r), (i, 0, r - 1)),
        Sum(floor(sqrt(i)), (i, 0, n)),
        Sum(floor(n / i), (i, 1, n)),
        Sum(2 ** floor(i / 2), (i, 0, n)),
        Sum(floor(i / r) * floor(i / s), (i, 0, n)),
        Sum(floor(i / x), (i, 0, n)),
        Sum(floor(i / 2), (i, 0, x)),
    ],
    ids=str,
)
def test_other_sums_are_declined(total):
    with pytest.raises(Unsolved):
        split_at_remainder(total)

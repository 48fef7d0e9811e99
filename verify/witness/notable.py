"""Values at which a statement that holds at simple points is likeliest to fail."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile
from typing import Any

from flint import arb, ctx, fmpq
from sympy import (
    Basic,
    Derivative,
    Expr,
    I,
    Integral,
    Limit,
    Piecewise,
    Pow,
    Product,
    Rational,
    S,
    Sum,
    Symbol,
    cos,
    cot,
    count_ops,
    exp,
    log,
    pi,
    sin,
    sqrt,
    tan,
)

from workings.derivations.calculus.equations import TURN, roots
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import is_smooth
from workings.numeric.evaluation.balls.evaluator import enclosure

_FAR = [
    fmpq(sign * 10**n) ** way for n in (2, 3, 4, 6, 12, 30, 100, 1000) for way in (1, -1) for sign in (1, -1)
]
_LONGEST = 40
_BITS = 512  # convergents are right while their terms have under half as many bits


def convergents(x: Any) -> Iterator[Any]:
    """The best approximations of a fraction, ending with itself."""
    p, q, last_p, last_q = 1, 0, 0, 1
    while True:
        whole = x.floor()
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        yield fmpq(p, q)
        if x == whole:
            return
        x = 1 / (x - whole)


def notable_values(statement: Basic, symbols: tuple[Symbol, ...], *, few: bool = False) -> list[Any]:
    """Values that are special to the statement, and then large and small ones."""
    statement = exact(statement)
    numbers = _integers(statement)
    found: list[Any] = [] if few else [fmpq(n) for n in range(8, 65 if len(symbols) < 3 else 17)]
    found += [fmpq(n + step) for n in numbers for step in (0, 1, -1)] + [fmpq(1, n) for n in numbers]
    found += [fmpq(-n - step) for n in numbers for step in (0, 1)]
    if statement.has(sin, cos, tan, cot):
        found += [pi * Rational(n, 4) for n in (2, 4, 1, -2, -4, 6, 8)]
    if statement.has(exp, log):
        found += [S.Exp1, 1 / S.Exp1]
    found += [side * constant for constant in _constants(statement) for side in (1, -1)]
    if any(symbol.is_integer for symbol in symbols):
        found += [fmpq(n) for x in best_fractions(statement) for n in (x.q, x.p)]
    fractions = sorted(
        {x for x in found + _FAR if isinstance(x, fmpq)}, key=lambda x: (max(abs(x.p), x.q), -x)
    )
    return [*dict.fromkeys(x for x in found if isinstance(x, Basic)), *fractions]


@lru_cache(maxsize=1024)
def zeros(gap: Expr, x: Symbol) -> list[Expr]:
    """Formulas for some x at which the expression is zero. They need not be real."""
    if count_ops(gap) > _LONGEST or gap.has(Integral, Sum, Product, Limit, Derivative, Piecewise, I):
        return []
    try:
        found = [root.value for root in roots(gap, x)]
    except (Unsolved, TypeError, ValueError):
        return []
    return list(dict.fromkeys(z.xreplace({TURN: S(turn)}) for turn in (0, 1, -1, 2) for z in found))


def level_points(statement: Any) -> list[Expr]:
    """Expressions at whose zeros a strict inequality is likeliest to fail: its gap, and that gap's slopes."""
    if not statement.is_Relational or statement.is_Equality or statement.has(Integral, Sum, Product, Limit):
        return []
    gap = exact(statement.lhs) - exact(statement.rhs)
    return [gap, *(gap.diff(x) for x in sorted(gap.free_symbols, key=str) if is_smooth(gap))]


def best_fractions(statement: Basic) -> Iterator[Any]:
    """A multiple of an irrational number comes nearest to an integer at these, as in Pell's equation."""
    statement = exact(statement)
    constants = _constants(statement)
    if any(power.exp in (2, Rational(1, 2)) for power in statement.atoms(Pow)):
        constants += [sqrt(n) for n in _integers(statement)[:4]]
    if statement.has(sin, cos, tan, cot):
        constants.append(pi / 2)
    for constant in dict.fromkeys(constants):
        with ctx.workprec(_BITS):
            value = enclosure(constant, bits=_BITS)
            middle = abs(value).mid().fmpq() if isinstance(value, arb) and 1e-9 < abs(value) < 1e9 else None
        if middle is not None:
            yield from islice(takewhile(lambda x: x.height_bits() < 120, convergents(middle)), 70)


def _integers(statement: Basic) -> list[int]:
    return sorted({abs(n) for r in statement.atoms(Rational) for n in (r.p, r.q)} - {0, 1, 2})


def _constants(statement: Basic) -> list[Expr]:
    parts = (part for part in statement.atoms(Expr) if part.is_number and not part.is_Rational)
    return [part for part in sorted(parts, key=str)[:6] if isinstance(enclosure(part), arb)]

"""Small, quick pieces of algebra that the solver and the integrator share."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import zip_longest
from typing import TypeVar

from sympy import Add, Basic, Expr, Integral, Mul, S, Sum, Symbol

from workings.derivations.calculus.factoring import expanded, factored, is_polynomial
from workings.derivations.errors import Unsolved

T = TypeVar("T")

_MAX_DEGREE = 200
_MAX_EXPANDED = 24


def multiplied_out(expression: Expr) -> Expr:
    """Products and whole powers of sums expanded, with denominators and functions' arguments left alone."""
    if expression.is_Atom:
        return expression
    if is_polynomial(expression) and size(expression) > 12:
        return expanded(expression)
    if expression.is_Add:
        return Add(*map(multiplied_out, expression.args))
    power = expression.exp if expression.is_Pow and expression.base.is_Add else S.Zero
    if power.is_Rational and 1 <= power <= (_MAX_EXPANDED if power.is_Integer else 4):
        whole, part = divmod(expression.exp, 1)
        factors = [multiplied_out(expression.base)] * int(whole) + [expression.base**part]
    elif expression.is_Mul:
        factors = [multiplied_out(part) for part in expression.args]
    else:
        return expression
    total = S.One
    for part in factors:
        total = Add(*(a * b for a in Add.make_args(total) for b in Add.make_args(part)))
    return total


@lru_cache(maxsize=4096)
def coefficients(expression: Expr, x: Symbol) -> tuple[Expr, ...] | None:
    """The coefficients of a polynomial in x, from the constant upwards, or None if it is no polynomial."""
    found = _coefficients(expanded(expression) if is_polynomial(expression) else expression, x)
    if found is None:
        return None
    found = [factored(coefficient) for coefficient in found]
    while len(found) > 1 and found[-1] == 0:
        found.pop()
    return tuple(found)


def _coefficients(expression: Expr, x: Symbol) -> list[Expr] | None:
    if not expression.has(x):
        return [expression]
    base, power = expression.as_base_exp()
    if base == x and power.is_Integer and 0 < power <= _MAX_DEGREE:
        return [*[S.Zero] * power, S.One]
    if expression.is_Pow and expression.exp.is_Integer and 0 < expression.exp <= _MAX_DEGREE:
        parts = [_coefficients(expression.base, x)] * int(expression.exp)
    elif expression.is_Add or expression.is_Mul:
        parts = [_coefficients(argument, x) for argument in expression.args]
    else:
        return None
    lists = [part for part in parts if part is not None]
    if len(lists) < len(parts):
        return None
    if expression.is_Add:
        return [Add(*column) for column in zip_longest(*lists, fillvalue=S.Zero)]
    product = lists[0]
    for other in lists[1:]:
        columns: list[list[Expr]] = [[] for _ in range(len(product) + len(other) - 1)]
        for i, a in enumerate(product):
            for j, b in enumerate(other):
                columns[i + j] += [a * b] if a != 0 and b != 0 else []
        product = [Add(*column) for column in columns]
    return product


def degree(expression: Expr, x: Symbol) -> int | None:
    """The degree of a polynomial in x, or None if it is no polynomial."""
    found = coefficients(expression, x)
    return None if found is None else len(found) - 1


def line(expression: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """The slope and the intercept, if the expression is of degree one in x."""
    found = coefficients(expression, x)
    return (found[1], found[0]) if found and len(found) == 2 else None


def monomials(expression: Expr, x: Symbol) -> dict[Expr, Expr] | None:
    """The coefficient of each power of x, whole or not, or None if x also stands in another way."""
    found: dict[Expr, Expr] = {}
    for term in Add.make_args(multiplied_out(expression)):
        constant, rest = term.as_independent(x, as_Add=False) if term != 0 else (term, S.One)
        powers = [part.as_base_exp() for part in Mul.make_args(rest) if part != 1]
        if any(base != x or power.has(x) for base, power in powers):
            return None
        power = Add(*(power for _, power in powers))
        found[power] = found.get(power, S.Zero) + constant
    return {power: total for power, constant in found.items() if (total := factored(constant)) != 0}


def size(expression: Basic) -> int:
    """The number of nodes, as a measure of how long a formula is. A minus sign is free."""
    if expression.is_Rational:
        return (expression is not S.NegativeOne) + (expression.p * expression.q).bit_length() // 32
    return 1 + sum(map(size, expression.args))


def is_open(expression: Basic) -> bool:
    """Whether an integral or a sum is left in the expression."""
    return bool(expression.has(Integral, Sum))


def nesting(expression: Basic) -> int:
    """How deep open integrals and sums are nested: each level multiplies the cost of a value."""
    own = len(expression.limits) if isinstance(expression, Integral | Sum) else 0
    return own + max(map(nesting, expression.args), default=0)


def most_closed(ways: Iterable[Callable[[], T | None]], formula: Callable[[T], Basic]) -> T:
    """The first result whose formula is closed, or else the least open. With none, raises Unsolved."""
    found, failure = [], Unsolved("no way to derive it was found")
    for way in ways:
        try:
            result = way()
        except Unsolved as error:
            failure, result = error, None
        if result is not None:
            if not is_open(formula(result)):
                return result
            found.append(result)
    if not found:
        raise failure
    return min(found, key=lambda result: (nesting(formula(result)), size(formula(result))))


def gaps_within(lower: Expr, x: Expr, upper: Expr) -> list[Expr]:
    """What is positive where x lies between two bounds, which may be infinite."""
    return [gap for gap in (x - lower, upper - x) if not is_infinite(gap)]


def is_finite(expression: Expr) -> bool:
    """Whether a result is a formula, and not a mark for a divergent or undefined one."""
    return not is_infinite(expression) and expression is not S.NaN


def summed(parts: Iterable[Expr]) -> Expr:
    """A sum in which an infinite part swallows the finite ones, whatever is known of them."""
    parts = list(parts)
    return Add(*([part for part in parts if not is_finite(part)] or parts))


def is_infinite(expression: Expr) -> bool:
    """Whether it is one of the infinities. Asking SymPy would start a slow search through its assumptions."""
    return expression is S.Infinity or expression is S.NegativeInfinity or expression is S.ComplexInfinity

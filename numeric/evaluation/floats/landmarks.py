"""Where an integrand may have a peak, a kink, a jump or a pole, read off its formula."""

import functools
from collections.abc import Iterator
from itertools import combinations, zip_longest
from typing import Any

import sympy
from sympy import Basic, Expr, S, Symbol

_ENDLESS = (S.Infinity, S.NegativeInfinity, S.ComplexInfinity)
_INVERSES = {sympy.log: sympy.exp, sympy.exp: sympy.log, sympy.tan: sympy.atan, sympy.atan: sympy.tan}
_STEPS = range(-24, 49)  # the jumps of a floor that get a formula; a scan finds the others
_STAIRS = (sympy.floor, sympy.ceiling, sympy.frac)
WAVES = (sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sec, sympy.csc)


@functools.lru_cache(256)
def landmarks(expression: Basic, x: Symbol) -> list[Expr]:
    """Values of `x`, as formulas in the other symbols. A spare one costs a little time and nothing else."""
    found = [S.Zero]
    for level in dict.fromkeys(_levels(expression, x)):
        if level.free_symbols <= expression.free_symbols:
            found += _solutions(level, S.Zero, x)
    return [mark for mark in dict.fromkeys(found) if not mark.has(S.ImaginaryUnit, *_ENDLESS, S.NaN)]


@functools.lru_cache(256)
def unsolved(expression: Basic, x: Symbol) -> list[Expr]:
    """The parts at whose roots or turning points something may happen that `landmarks` does not place."""
    levels = []
    for node in sympy.preorder_traversal(expression):
        if not node.has(x):
            continue
        if isinstance(node, (*_STAIRS, sympy.Mod)):
            levels.append(sympy.sin(S.Pi * sympy.Mul(node.args[0], *(1 / p for p in node.args[1:]))))
        elif (node.is_Pow and not (node.exp.is_Integer and 0 < node.exp < 9)) or (
            node.is_Pow and node.base.is_Add and not node.base.has(*WAVES)
        ):
            levels.append(node.base)
        elif node.is_Relational or isinstance(node, sympy.Min | sympy.Max):
            levels += [a - b for a, b in combinations(node.args, 2)]
        elif node.is_Function:
            levels += [argument for argument in node.args if isinstance(argument, Expr)]
    return [level for level in dict.fromkeys(levels) if not _coefficients(level, x)]


@functools.lru_cache(256)
def shifted(expression: Any, x: Symbol, mark: Expr, distance: Symbol) -> Basic:
    """The expression at x = mark + distance, with what cancels at the mark taken out beforehand."""
    if not expression.has(x):
        return expression
    if (expression.is_Add or expression == x) and (coefficients := _coefficients(expression, x)):
        c, b, a = [*coefficients, S.Zero, S.Zero][:3]
        return sympy.expand(c + b * mark + a * mark**2) + (b + 2 * a * mark) * distance + a * distance**2
    return expression.func(*(shifted(argument, x, mark, distance) for argument in expression.args))


def _levels(expression: Basic, x: Symbol) -> Iterator[Any]:
    """Expressions at whose zeros something happens."""
    for node in sympy.preorder_traversal(expression):
        if not node.args or not node.has(x):
            continue
        if node.is_Relational or isinstance(node, sympy.Min | sympy.Max | sympy.KroneckerDelta):
            yield from (a - b for a, b in combinations(node.args, 2))
        elif isinstance(node, _STAIRS):
            yield from (node.args[0] - step for step in _STEPS)
        elif node.is_Pow and not (node.exp.is_Integer and node.exp > 0):
            yield node.base
        elif isinstance(node, sympy.Integral):
            yield from (upper - lower for _, lower, upper in node.limits)
        elif node.is_Function:
            yield from (argument for argument in node.args if isinstance(argument, Expr))


def _solutions(side: Any, value: Expr, x: Symbol) -> list[Expr]:
    """Where side = value, for a quadratic inside any logarithms, exponentials and powers."""
    level = side - value
    if coefficients := _coefficients(level, x) or _coefficients(level.as_numer_denom()[0], x):
        return _roots(coefficients)
    rest, inner = side.as_independent(x, as_Add=side.is_Add)
    if (side.is_Add or side.is_Mul) and inner != side:
        return _solutions(inner, value - rest if side.is_Add else value / rest, x)
    if inverse := _INVERSES.get(type(side)):
        return _solutions(side.args[0], inverse(value), x)
    if side.is_Pow and not side.exp.has(x):
        return _solutions(side.base, value ** (1 / side.exp), x)
    return []


def _coefficients(node: Any, x: Symbol) -> list[Expr] | None:
    """Those of a polynomial of degree 2 at most, from the constant up. `Poly` would take far longer."""
    if not node.has(x):
        return [node]
    if node == x:
        return [S.Zero, S.One]
    if not (node.is_Add or node.is_Mul or (node.is_Pow and node.exp == 2)):
        return None
    parts = [_coefficients(part, x) or [] for part in ([node.base] * 2 if node.is_Pow else node.args)]
    if not all(parts):
        return None
    if node.is_Add:
        return [sympy.Add(*column) for column in zip_longest(*parts, fillvalue=S.Zero)]
    product = [S.One]
    for part in parts:
        if (length := len(product) + len(part) - 1) > 3:
            return None
        pairs = [(i + j, a * b) for i, a in enumerate(product) for j, b in enumerate(part)]
        product = [sympy.Add(*(term for power, term in pairs if power == n)) for n in range(length)]
    return product


def _roots(coefficients: list[Expr]) -> list[Expr]:
    if len(coefficients) < 2:
        return []
    if len(coefficients) == 2:
        return [-coefficients[0] / coefficients[1]]
    c, b, a = coefficients
    vertex = -b / (2 * a)
    spread = sympy.sqrt(sympy.expand_mul(vertex**2 - c / a))
    return [vertex, vertex - spread, vertex + spread]

"""Matrices of given sizes whose entries are formulas, so that any arithmetic of numbers can evaluate them.

A matrix of one row and one column is always given as its entry.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from sympy import Expr, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms

_LARGEST_INVERSE = 9


class Misfit(Unreadable):
    """The shapes of some matrices do not allow an operation."""

    def __init__(self, why: str = "the shapes of its vectors and matrices are not clear") -> None:
        super().__init__(why)


@dataclass(frozen=True)
class Grid:
    """The rows of a matrix."""

    rows: tuple[tuple[Expr, ...], ...]

    def __iter__(self) -> Iterator[Expr]:
        return (entry for row in self.rows for entry in row)


Written: TypeAlias = Expr | Grid


def grid(rows: int, columns: int, entry: Callable[[int, int], Expr]) -> Written:
    """The matrix with these entries, counted from 0."""
    if rows == columns == 1:
        return entry(0, 0)
    return Grid(tuple(tuple(entry(i, j) for j in range(columns)) for i in range(rows)))


def rows_of(value: Written) -> tuple[tuple[Expr, ...], ...]:
    """The rows, of a number too."""
    return value.rows if isinstance(value, Grid) else ((value,),)


def entries(value: Written) -> list[Expr]:
    """The entries, row by row."""
    return list(value) if isinstance(value, Grid) else [value]


def shape(value: Written) -> tuple[int, int]:
    """The numbers of rows and of columns."""
    rows = rows_of(value)
    return len(rows), len(rows[0])


def each(change: Callable[..., Expr], *values: Written) -> Written:
    """A function of the corresponding entries. A 0 stands for a matrix of zeros of any shape."""
    shapes = {shape(value) for value in values if value is not S.Zero} or {(1, 1)}
    if len(shapes) > 1:
        raise Misfit
    tables = [None if value is S.Zero else rows_of(value) for value in values]
    return grid(*shapes.pop(), lambda i, j: change(*(table[i][j] if table else S.Zero for table in tables)))


def total(parts: Iterable[Expr]) -> Expr:
    """A sum without its zeros, which keeps a sparse matrix small."""
    return terms.plus(*(part for part in parts if part is not S.Zero))


def product(*factors: Expr) -> Expr:
    """A product without its ones, or 0 if a factor is."""
    if any(factor is S.Zero for factor in factors):
        return S.Zero
    return terms.times(*(factor for factor in factors if factor is not S.One))


def identity(size: int) -> Written:
    """The identity matrix."""
    return grid(size, size, lambda i, j: S.One if i == j else S.Zero)


def added(*values: Written) -> Written:
    """A sum of matrices."""
    return each(lambda *parts: total(parts), *values)


def scaled(factor: Expr, value: Written) -> Written:
    """A number times a matrix."""
    return each(lambda entry: product(factor, entry), value)


def transposed(value: Written) -> Written:
    """The transpose."""
    rows, (height, width) = rows_of(value), shape(value)
    return grid(width, height, lambda i, j: rows[j][i])


def multiplied(*values: Written) -> Written:
    """A product. A run of factors that makes a number, as xᵀy does, may stand anywhere in it."""
    numbers: list[Expr] = []
    waiting: list[Grid] = []
    for value in values:
        if isinstance(value, Grid) and waiting and shape(waiting[-1])[1] == shape(value)[0]:
            value = _two(waiting.pop(), value)
        if isinstance(value, Grid):
            waiting.append(value)
        else:
            numbers.append(value)
    if len(waiting) > 1:
        raise Misfit
    return scaled(product(*numbers), waiting[0]) if waiting else terms.times(*numbers)


def _two(left: Grid, right: Grid) -> Written:
    columns = list(zip(*right.rows, strict=True))
    return grid(len(left.rows), len(columns), lambda i, j: total(map(product, left.rows[i], columns[j])))


def _side(value: Written) -> int:
    height, width = shape(value)
    if height != width:
        raise Misfit
    return height


def trace(value: Written) -> Expr:
    """The sum of the diagonal."""
    return total(rows_of(value)[i][i] for i in range(_side(value)))


def _minors(value: Written) -> Callable[[tuple[int, ...], tuple[int, ...]], Expr]:
    """The determinant of some rows and columns. Cofactors need no pivot, so they serve at every point."""
    if _side(value) > _LARGEST_INVERSE:
        raise Unreadable("a matrix in it is too large to write out")
    table = rows_of(value)

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Expr:
        if not rows:
            return S.One
        return total(
            product(S.NegativeOne**k, table[rows[0]][j], minor(rows[1:], columns[:k] + columns[k + 1 :]))
            for k, j in enumerate(columns)
            if table[rows[0]][j] is not S.Zero
        )

    return minor


def determinant(value: Written) -> Expr:
    """The determinant."""
    every = tuple(range(_side(value)))
    return _minors(value)(every, every)


def inverse(value: Written) -> Written:
    """The inverse, which has no value where the matrix is singular."""
    minor, every = _minors(value), tuple(range(_side(value)))
    reciprocal = terms.raised(minor(every, every), -1)

    def entry(i: int, j: int) -> Expr:
        cofactor = minor(every[:j] + every[j + 1 :], every[:i] + every[i + 1 :])
        return terms.times(product(S.NegativeOne ** (i + j), cofactor), reciprocal)

    return grid(len(every), len(every), entry)


def power(value: Written, exponent: int) -> Written:
    """A whole power."""
    base = inverse(value) if exponent < 0 else value
    return multiplied(identity(_side(value)), *[base] * abs(exponent))

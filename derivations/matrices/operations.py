"""What each operation on matrices means, entry by entry."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr, S
from sympy.functions.elementary.piecewise import ExprCondPair

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.terms import built
from workings.derivations.matrices import grids
from workings.derivations.matrices.grids import Misfit, Written, entries, grid, rows_of, shape


class ExponentialEntry(terms.Term):
    """`ExponentialEntry(k, entries...)` is entry k, row by row, of the exponential of a matrix."""

    __slots__ = ()


def column(items: list[Expr]) -> Written:
    """The vector of these entries."""
    return grid(len(items), 1, lambda i, j: items[i])


def conjugated(value: Written) -> Written:
    """The conjugate of each entry."""
    return grids.each(lambda z: z if z.is_Number else built(sympy.conjugate, z), value)


def adjoint(value: Written) -> Written:
    """The conjugate transpose."""
    return conjugated(grids.transposed(value))


def norm(value: Written, order: Expr = S(2)) -> Expr:  # noqa: B008
    """The p-norm of all the entries."""
    sizes = [built(sympy.Abs, entry) for entry in entries(value)]
    if len(sizes) == 1 or order is S.Infinity:
        return sizes[0] if len(sizes) == 1 else built(sympy.Max, *sizes)
    return terms.raised(squares(value, order), 1 / order if order.is_Rational else terms.raised(order, -1))


def squares(value: Written, order: Expr = S(2)) -> Expr:  # noqa: B008
    """A power of a norm, with no root taken."""
    return grids.total(terms.raised(built(sympy.Abs, entry), order) for entry in entries(value))


def blocks(rows: list[list[Written]]) -> Written:
    """One matrix from its blocks."""
    if any(len({shape(cell)[0] for cell in row}) > 1 for row in rows):
        raise Misfit
    lines = [sum(parts, ()) for row in rows for parts in zip(*map(rows_of, row), strict=True)]
    if len(set(map(len, lines))) > 1:
        raise Misfit
    return grid(len(lines), len(lines[0]), lambda i, j: lines[i][j])


def element(value: Written, *indices: Expr) -> Expr:
    """An entry, counted from 1. It has no value at an index that is out of range."""
    if len(indices) == 1:
        return _chosen(indices[0], entries(value))
    return _chosen(indices[0], [_chosen(indices[1], list(row)) for row in rows_of(value)])


def _chosen(index: Expr, items: list[Expr]) -> Expr:
    if index.is_Integer:
        return items[index - 1] if 1 <= index <= len(items) else S.NaN
    cases = (
        built(ExprCondPair, item, built(sympy.Eq, index, S(place))) for place, item in enumerate(items, 1)
    )
    return built(sympy.Piecewise, *cases)


def _kronecker(left: Written, right: Written) -> Written:
    return blocks([[grids.scaled(entry, right) for entry in row] for row in rows_of(left)])


def _skew(vector: Written) -> Written:
    x, y, z = entries(vector)
    minus = terms.negated
    return grids.Grid(((S.Zero, minus(z), y), (z, S.Zero, minus(x)), (minus(y), x, S.Zero)))


def diagonal(value: Written) -> Written:
    """The diagonal matrix of a vector, or the diagonal of a square matrix."""
    (height, width), rows = shape(value), rows_of(value)
    if width == 1:
        return grid(height, height, lambda i, j: rows[i][0] if i == j else S.Zero)
    return column([rows[i][i] for i in range(height)])


def _softmax(vector: Written) -> Written:
    powers = grids.each(lambda x: built(sympy.exp, x), vector)
    return grids.scaled(terms.raised(grids.total(entries(powers)), -1), powers)


def _pseudoinverse(value: Written) -> Written:
    height, width = shape(value)
    if height < width:
        return adjoint(_pseudoinverse(adjoint(value)))
    return grids.multiplied(grids.inverse(grids.multiplied(adjoint(value), value)), adjoint(value))


def _exponential(value: Written) -> Written:
    size = shape(value)[0]
    return grid(size, size, lambda i, j: built(ExponentialEntry, S(i * size + j), *entries(value)))


def _whole(size: Any) -> int:
    if not (size := size.doit()).is_Integer or not 0 < size < 50:
        raise Unreadable(f"a matrix cannot be written out with {size} rows")
    return int(size)


def sized(height: Expr, width: Expr, entry: Callable[[int, int], Expr]) -> Written:
    """A matrix whose sizes are formulas in numbers."""
    return grid(_whole(height), _whole(width), entry)


# Each takes its operands written out.
OPERATIONS: dict[type, Callable[..., Written]] = {
    terms.Transpose: grids.transposed,
    terms.Adjoint: adjoint,
    terms.Inverse: grids.inverse,
    terms.Pseudoinverse: _pseudoinverse,
    terms.Trace: grids.trace,
    terms.Determinant: grids.determinant,
    terms.MatrixExponential: _exponential,
    terms.Norm: norm,
    terms.Identity: lambda size: grids.identity(_whole(size)),
    terms.Zeros: lambda height, width: sized(height, width, lambda i, j: S.Zero),
    terms.Ones: lambda size: sized(size, S.One, lambda i, j: S.One),
    terms.Element: element,
    terms.Kronecker: _kronecker,
    terms.Hadamard: lambda left, right: grids.each(grids.product, left, right),
    terms.Dot: lambda left, right: grids.multiplied(grids.transposed(left), right),
    terms.Cross: lambda left, right: grids.multiplied(_skew(left), right),
    terms.Skew: _skew,
    terms.Vec: lambda value: column(entries(grids.transposed(value))),
    terms.Diag: diagonal,
    terms.Softmax: _softmax,
}

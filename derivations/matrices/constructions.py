"""Matrices that have given properties by construction, and are otherwise unremarkable."""

from collections.abc import Callable

import sympy
from sympy import Expr, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.sorts import Property
from workings.derivations.matrices import grids, operations
from workings.derivations.matrices.grids import Written, grid, multiplied, rows_of

Free = Callable[[str, int, int], Written]  # a matrix of free entries, from a mark for its name and its sizes

_SELF_ADJOINT = frozenset({Property.SYMMETRIC, Property.HERMITIAN})
_POSITIVE = frozenset({Property.DEFINITE, Property.SEMIDEFINITE})


def constructed(
    properties: frozenset[Property], rows: int, columns: int, free: Free, edge: bool, is_complex: bool
) -> Written:
    """With `edge` it is a reflection, or singular, where its properties allow that."""
    turned = operations.adjoint if is_complex and Property.SYMMETRIC not in properties else grids.transposed
    if not properties:
        return free("", rows, columns)
    if properties <= {Property.ORTHOGONAL, Property.ROTATION} and rows >= columns:
        return _orthogonal(
            free("", rows, rows), columns, turned, edge and Property.ROTATION not in properties
        )
    if rows != columns:
        raise Unreadable(f"a {rows}×{columns} matrix cannot be {' and '.join(sorted(properties))}")
    if Property.IDEMPOTENT in properties and properties <= {
        Property.IDEMPOTENT,
        Property.SEMIDEFINITE,
        *_SELF_ADJOINT,
    }:
        basis = free("", rows, max(1, rows - 1))
        dual = turned(basis) if len(properties) > 1 else free("'", max(1, rows - 1), rows)
        return multiplied(basis, grids.inverse(multiplied(dual, basis)), dual)
    if Property.DIAGONAL in properties and properties <= {Property.DIAGONAL, Property.SYMMETRIC, *_POSITIVE}:
        entries = free("", rows, 1)
        return operations.diagonal(grids.each(_square, entries) if properties & _POSITIVE else entries)
    if properties & _POSITIVE and properties <= _POSITIVE | _SELF_ADJOINT:
        return _positive(rows, free, turned, Property.DEFINITE in properties, edge)
    if len(properties) > 1:
        raise Unreadable(f"no matrix is built that is {' and '.join(sorted(properties))}")
    return _patterned(min(properties), free("", rows, rows))


def _square(entry: Expr) -> Expr:
    """A positive number, which may be small."""
    return terms.plus(terms.raised(terms.built(sympy.Abs, entry), 2), sympy.Rational(1, 16))


def _orthogonal(free: Written, columns: int, turned: Callable[[Written], Written], reflects: bool) -> Written:
    """Cayley's transform of a skew matrix is a rotation with rational entries."""
    size = grids.shape(free)[0]
    skew, one = grids.added(free, grids.scaled(S.NegativeOne, turned(free))), grids.identity(size)
    rotation = rows_of(
        multiplied(grids.added(one, grids.scaled(S.NegativeOne, skew)), grids.inverse(grids.added(one, skew)))
    )
    return grid(
        size, columns, lambda i, j: terms.negated(rotation[i][j]) if reflects and not j else rotation[i][j]
    )


def _positive(
    size: int, free: Free, turned: Callable[[Written], Written], definite: bool, edge: bool
) -> Written:
    root = free("", size, max(1, size - (edge and not definite)))
    square = multiplied(root, turned(root))
    shift = sympy.Rational(1, 16) if edge else S.One
    return grids.added(square, grids.scaled(shift, grids.identity(size))) if definite else square


def _patterned(quality: Property, free: Written) -> Written:
    rows = rows_of(free)
    entry: Callable[[int, int], Expr] = {
        Property.SYMMETRIC: lambda i, j: rows[min(i, j)][max(i, j)],
        Property.HERMITIAN: lambda i, j: terms.plus(rows[i][j], terms.built(sympy.conjugate, rows[j][i])),
        Property.SKEW: lambda i, j: rows[i][j] if i < j else terms.negated(rows[j][i]) if i > j else S.Zero,
        Property.LOWER: lambda i, j: rows[i][j] if i >= j else S.Zero,
        Property.UPPER: lambda i, j: rows[i][j] if i <= j else S.Zero,
    }[quality]
    return grid(len(rows), len(rows), entry)

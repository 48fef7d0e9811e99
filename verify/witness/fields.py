"""Derivatives of written-out formulas: by a number, by a term of a family, and by a vector or a matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy
from sympy import Basic, Expr, S, Tuple

from workings.derivations.calculus.slopes import differentiated
from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.terms import At, Entry, built, real
from workings.derivations.matrices import grids, operations
from workings.derivations.matrices.grids import Written, entries

OPERATORS = (terms.Gradient, terms.Hessian, terms.Divergence, terms.Curl, terms.Laplacian)

Write = Callable[[Basic], Any]


def slope(variable: Expr, body: Expr, exact: bool = True) -> Expr:
    """The derivative by a symbol or by an entry. Unless `exact`, it is left to the arithmetic."""
    take = differentiated if exact else terms.slope
    if variable.is_Symbol:
        return take(body, variable)
    if variable.is_Piecewise:  # an entry of a matrix, chosen by its indices
        return terms.with_args(
            variable, [terms.with_args(p, (slope(p.args[0], body), p.args[1])) for p in variable.args]
        )
    if not isinstance(variable, Entry):
        raise Unreadable("a derivative with respect to a function is not computed")
    # The indices are held under names of their own, which no sum in the body can capture.
    held = {real(f"the index {place} of {terms.size(body)}"): i for place, i in enumerate(variable.args[1:])}
    step = real(f"the step {terms.size(body)}")

    def moved(part: Basic) -> Basic | None:
        if not (isinstance(part, Entry) and part.args[0] == variable.args[0]):
            return None
        same = (built(sympy.KroneckerDelta, i, j) for i, j in zip(part.args[1:], held, strict=False))
        return terms.plus(part, terms.times(step, *same))

    return At.of(take(terms.mapped(body, moved), step), {step: S.Zero, **held})


def _freed(write: Write, body: Basic, name: Basic, value: Written) -> tuple[Written, Written]:
    """The body with free entries in place of a matrix, and those entries."""
    free = grids.grid(
        *grids.shape(value), lambda i, j: real(f"entry {i},{j} of {name} in {terms.size(body)}")
    )
    block = terms.Block(*(Tuple(*row) for row in grids.rows_of(free)))
    return write(terms.mapped(body, {name: block}.get)), free


def _set(value: Written, free: Written, values: Written) -> Written:
    return grids.each(
        lambda entry: At.of(entry, dict(zip(entries(free), entries(values), strict=True))), value
    )


def at(write: Write, body: Basic, values: dict[Basic, Basic]) -> Written:
    """A formula that holds derivatives by a matrix, at a value of that matrix."""
    (name, value), *others = values.items()
    written = write(value)
    inner, free = _freed(write, At.of(body, dict(others)) if others else body, name, written)
    return _set(inner, free, written)


def derived(write: Write, node: Any) -> Written:
    """A gradient or the like. Each entry of the variable moves alone, whatever is declared of it."""
    body, name = node.args
    variable = write(name)
    coordinates = entries(variable)
    if all(x.is_Symbol for x in coordinates) and len(set(coordinates)) == len(coordinates):
        return _RULES[type(node)](write(body), variable)
    if isinstance(name, terms.Block):
        raise Unreadable("the variables of a derivative must be plain symbols")
    inner, free = _freed(write, body, name, variable)
    return _set(_RULES[type(node)](inner, free), free, variable)


def _jacobian(field: Written, variable: Written) -> Written:
    parts, xs = entries(field), entries(variable)
    return grids.grid(len(parts), len(xs), lambda i, j: slope(xs[j], parts[i]))


def _gradient(field: Written, variable: Written) -> Written:
    if not isinstance(field, grids.Grid):
        return grids.each(lambda x: slope(x, field), variable)
    return (
        _jacobian(field, variable)
        if isinstance(variable, grids.Grid)
        else grids.each(partial(slope, variable), field)
    )


def _curl(field: Written, variable: Written) -> Written:
    rows = grids.rows_of(_jacobian(field, variable))
    if len(rows) != 3 or len(rows[0]) != 3:
        raise Unreadable("a curl is taken of a field with three entries, by three coordinates")
    return operations.column(
        [terms.plus(rows[k][j], terms.negated(rows[j][k])) for j, k in ((1, 2), (2, 0), (0, 1))]
    )


def _laplacian(field: Written, variable: Written) -> Written:
    return grids.each(lambda entry: grids.total(slope(x, slope(x, entry)) for x in entries(variable)), field)


_RULES: dict[type, Callable[[Written, Written], Written]] = {
    terms.Gradient: _gradient,
    terms.Hessian: lambda field, variable: _jacobian(_gradient(field, variable), variable),
    terms.Divergence: lambda field, variable: grids.trace(_jacobian(field, variable)),
    terms.Curl: _curl,
    terms.Laplacian: _laplacian,
}

"""Values in which some symbols are vectors and matrices, so that the order of factors matters.

Two axes, for rows and columns, stand just before the axis of the points. A scalar has length 1 along both.
"""

from collections.abc import Callable
from functools import reduce
from typing import ClassVar, NamedTuple

import numpy as np

from workings.derivations.formulas.latex.tree import Node, Unreadable
from workings.verify.documents.evaluation.arrays import Budget, Scope
from workings.verify.documents.evaluation.points import TABLE_SIZE, Array, Points

DIMENSION = 3
_MISFIT = "the shapes of its vectors and matrices are not clear"


class Shapes(NamedTuple):
    """Which names are no scalars."""

    vectors: frozenset[str]
    matrices: frozenset[str]
    symmetric: frozenset[str] = frozenset()  # and positive definite


def _shape(value: Array) -> tuple[int, ...]:
    return ((1, 1, 1, *np.shape(value)))[-3:-1]


def _stacked(operation: Callable[[Array], Array], value: Array) -> Array:
    """An operation of numpy.linalg, which wants rows and columns last."""
    if _shape(value) != (DIMENSION, DIMENSION):
        raise Unreadable(_MISFIT)
    try:
        return np.moveaxis(operation(np.moveaxis(value, -1, -3)), -3, -1)
    except np.linalg.LinAlgError as error:
        raise Unreadable("a matrix in it is singular") from error


def _product(values: list[Array]) -> Array:
    scalar: Array = np.ones(())
    blocks: list[Array] = []
    for value in values:
        if _shape(value) != (1, 1) and blocks and _shape(blocks[-1])[1] == _shape(value)[0]:
            value = (blocks.pop()[..., :, :, None, :] * value[..., None, :, :, :]).sum(axis=-3)
        if _shape(value) == (1, 1):
            scalar = scalar * value
        else:
            blocks.append(value)
    if len(blocks) > 1:
        raise Unreadable(_MISFIT)
    return reduce(np.multiply, blocks, scalar)


def _add(scope: Scope, node: Node) -> Array:
    if len({_shape(scope.value(arg)) for arg in node.args if arg.text != "0"}) > 1:
        raise Unreadable(_MISFIT)
    return Scope.rules["add"](scope, node)


def _divide(scope: Scope, node: Node) -> Array:
    if _shape(scope.value(node.args[1])) != (1, 1):
        raise Unreadable(_MISFIT)
    return Scope.rules["div"](scope, node)


def _power(scope: Scope, node: Node) -> Array:
    base, exponent = map(scope.value, node.args)
    if _shape(base) == _shape(exponent) == (1, 1):
        return base**exponent
    if np.size(exponent) != 1 or exponent not in (-2, -1, 2, 3):
        raise Unreadable(_MISFIT)
    return _stacked(lambda m: np.linalg.matrix_power(m, int(exponent)), base)


def _function(scope: Scope, node: Node) -> Array:
    if node.text == "identity":
        return np.eye(DIMENSION)[:, :, None]
    if all(_shape(scope.value(arg)) == (1, 1) for arg in node.args):
        return Scope.rules["fn"](scope, node)
    value = scope.value(node.args[0])
    if node.text == "transpose":
        return np.swapaxes(value, -3, -2)
    if node.text == "norm" or (node.text == "abs" and 1 in _shape(value)):
        return np.sqrt((abs(value) ** 2).sum(axis=(-3, -2), keepdims=True))
    if node.text not in ("trace", "det", "abs"):
        raise Unreadable(_MISFIT)
    reduction = np.linalg.trace if node.text == "trace" else np.linalg.det
    return _stacked(lambda m: reduction(m)[..., None, None], value)


def _symbol(scope: Scope, node: Node) -> Array:
    assert isinstance(scope, MatrixScope)
    vectors, matrices, symmetric = scope.shapes
    if node.text in scope.bound or node.text not in vectors | matrices:
        return Scope.rules[node.kind](scope, node)
    columns = 1 if node.text in vectors else DIMENSION
    offsets = 23 * np.arange(DIMENSION * columns).reshape(DIMENSION, columns, 1)
    places = (offsets + (scope.place(node) if node.kind == "entry" else 0)) % TABLE_SIZE
    value = scope.points.table(node.text)[places, np.arange(scope.points.spread.value)]
    if node.text in symmetric:
        value = _product([value, np.swapaxes(value, -3, -2)])
    return (
        value
        if columns == 1
        else value + np.eye(DIMENSION)[:, :, None] * abs(value).max(axis=(-3, -2), keepdims=True)
    )


def _derivative(scope: Scope, node: Node) -> Array:
    if _shape(scope.value(node.args[1])) != (1, 1):
        raise Unreadable("a derivative by a vector or a matrix is not computed")
    return Scope.rules["deriv"](scope, node)


class MatrixScope(Scope):
    """A scope in which the names in `shapes` are vectors and matrices."""

    rules: ClassVar = Scope.rules | {
        "sym": _symbol,
        "entry": _symbol,
        "add": _add,
        "mul": lambda scope, node: _product([scope.value(arg) for arg in node.args]),
        "div": _divide,
        "pow": _power,
        "fn": _function,
        "deriv": _derivative,
    }

    def __init__(self, points: Points, budget: Budget, shapes: Shapes) -> None:
        super().__init__(points, budget)
        self.shapes = shapes
        self.axes, self.cells = 3, self.cells * DIMENSION**2


def same(scope: MatrixScope, left: Node, right: Node, tolerance: float) -> bool:
    """Whether two trees have the same shape and values, at most of the points."""
    a, b = scope.value(left), scope.value(right)
    if _shape(a) != _shape(b) and np.any(a) and np.any(b):
        raise Unreadable(_MISFIT)
    gap, size = (
        np.broadcast_to(x, (DIMENSION, DIMENSION, scope.points.spread.value)).max(axis=(0, 1))
        for x in (abs(a - b), abs(a) + abs(b))
    )
    valid = np.isfinite(gap) & scope.points.positive
    return bool(
        np.count_nonzero(valid & (gap <= tolerance * size + 1e-11)) > max(2, 0.8 * np.count_nonzero(valid))
    )

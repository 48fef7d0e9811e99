"""The value of a lowered tree at many points at once, in floats. NaN marks a point where it has none."""

import math
import operator
from collections.abc import Callable
from copy import copy
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from workings.derivations.formulas.latex.tree import Node, Unreadable
from workings.verify.documents.evaluation import calculus
from workings.verify.documents.evaluation.calculus import SERIES_TERMS, column, snapped
from workings.verify.documents.evaluation.functions import FUNCTIONS
from workings.verify.documents.evaluation.points import INDEX_WEIGHTS, TABLE_SIZE, Array, Points

MAX_TERMS = 2_000  # of a finite sum
MAX_CELLS = 400_000  # numbers in one array
MAX_WORK = 30_000_000  # numbers computed for one step, all its readings and edits together
CALL_COST = 300  # what one operation costs apart from its numbers
ORDERS = {"<": operator.lt, ">": operator.gt, "≤": operator.le, "≥": operator.ge}


class TooCostly(Unreadable):
    """A step has used up its share of work."""


class Budget:
    """The work left for one step. It is counted, not timed, so that runs repeat."""

    def __init__(self) -> None:
        self.left = MAX_WORK

    def spend(self, work: int) -> None:
        """Take some work out."""
        self.left -= work
        if self.left < 0:
            raise TooCostly("it takes too much work to compute")


class Scope:
    """Values of the names. Each variable that a sum or the like binds adds an axis in front."""

    rules: ClassVar[dict[str, Callable[["Scope", Node], Array]]]

    def __init__(self, points: Points, budget: Budget) -> None:
        self.points, self.budget = points, budget
        self.bound: dict[str, Array] = {}
        self.axes, self.cells = 1, points.spread.value
        self.shifts: tuple[tuple[str, Array, Array], ...] = ()  # of one term of a sequence
        self.known: dict[Node, Array] = {}

    def value(self, node: Node) -> Array:
        """The value of a node."""
        found = self.known.get(node)
        if found is None:
            found = self.known[node] = self.rules[node.kind](self, node)
            self.budget.spend(CALL_COST + found.size)
        return found

    def inner(self, values: dict[str, Array], length: int = 0) -> "Scope":
        """This scope with more names bound, along a new axis if it has a length."""
        scope = copy(self)
        scope.bound, scope.known = self.bound | values, {}
        scope.axes, scope.cells = self.axes + bool(length), self.cells * (length or 1)
        if scope.cells > MAX_CELLS or scope.axes > 12:
            raise Unreadable("it nests too many sums and integrals")
        self.budget.spend(4 * scope.cells)
        return scope

    def body(self, node: Node) -> calculus.Body:
        """A node's first argument as a function of its second."""
        return lambda x: self.inner({node.args[1].text: x}, len(x)).value(node.args[0])

    def place(self, entry: Node) -> Array:
        """Where a term of a sequence stands in its table."""
        total: Any = sum(weight * self.value(i) for weight, i in zip(INDEX_WEIGHTS, entry.args, strict=False))
        return np.where(np.isfinite(total), np.real(total), 0).astype(np.int64) % TABLE_SIZE


def _number(scope: Scope, node: Node) -> Any:
    return scope.bound.get(node.text, np.float64(node.text))


def _add(scope: Scope, node: Node) -> Array:
    terms = [scope.value(arg) for arg in node.args]
    return snapped(reduce(operator.add, terms), reduce(operator.add, map(abs, terms)), 2e-14)


def _entry(scope: Scope, node: Node) -> Array:
    place = scope.place(node)
    value = scope.points.table(node.text)[place, np.arange(scope.points.spread.value)]
    for name, moved, offset in scope.shifts:
        if name == node.text:
            value = value + offset * (place == moved)
    return value


def _series(scope: Scope, node: Node) -> Array:
    lower, upper = np.real(scope.value(node.args[2])), np.real(scope.value(node.args[3]))
    if np.isinf(lower).any():
        raise Unreadable("a sum from -∞ is not computed")
    count = upper - lower + 1
    endless = bool(np.isposinf(count).any())
    usable = (count == np.round(count)) & (count >= 0) & (count <= MAX_TERMS)
    length = SERIES_TERMS if endless else max(1, int(np.where(usable, count, 0).max()))
    steps = column(np.arange(float(length)), scope.axes)
    terms = scope.body(node)(lower + steps) + 0 * steps
    if endless:
        return calculus.series(terms) if node.kind == "sum" else np.exp(calculus.series(np.log(terms)))
    if node.kind == "prod":
        return np.where(usable, np.where(steps < count, terms, 1.0).prod(axis=0), np.nan)
    terms = np.where(steps < count, terms, 0.0)
    return np.where(usable, snapped(terms.sum(axis=0), abs(terms).sum(axis=0)), np.nan)


def _integral(scope: Scope, node: Node) -> Array:
    lower, upper = scope.value(node.args[2]), scope.value(node.args[3])
    fine = scope.cells < 1000 and "int" not in node.args[0].kinds
    return calculus.integral(scope.body(node), lower, upper, scope.axes, fine, MAX_CELLS // scope.cells)


def _end(scope: Scope, node: Node, at: Array, inward: Array) -> Array:
    direct = scope.inner({node.args[1].text: at}).value(node.args[0])
    if np.isfinite(direct).all() and np.isfinite(at).all():
        return direct
    approached = calculus.limit(scope.body(node), at, inward, scope.axes)
    return np.where(np.isfinite(direct) & (np.isfinite(at) | np.isnan(approached)), direct, approached)


def _bracket(scope: Scope, node: Node) -> Array:
    lower, upper = scope.value(node.args[2]), scope.value(node.args[3])
    inward = np.sign(upper - lower)
    top, bottom = _end(scope, node, upper, -inward), _end(scope, node, lower, inward)
    return snapped(top - bottom, abs(top) + abs(bottom))


def _limit(scope: Scope, node: Node) -> Array:
    side = np.float64(-1 if node.text == "-" else 1)
    value = calculus.limit(scope.body(node), scope.value(node.args[2]), side, scope.axes)
    if node.text or "infinity" in node.args[2].kinds:
        return value
    other = calculus.limit(scope.body(node), scope.value(node.args[2]), -side, scope.axes)
    return np.where(abs(value - other) > 1e-6 * abs(value), np.nan, np.where(np.isnan(value), other, value))


def _derivative(scope: Scope, node: Node) -> Array:
    body, variable = node.args
    x = scope.value(variable)

    def shifted(offsets: Array) -> Array:
        if variable.kind == "sym":
            return scope.inner({variable.text: x + offsets}, len(offsets)).value(body)
        inner = scope.inner({}, len(offsets))
        inner.shifts += ((variable.text, scope.place(variable), offsets),)
        return inner.value(body)

    return calculus.derivative(shifted, x, scope.axes)


def _at(scope: Scope, node: Node) -> Array:
    pairs = zip(node.args[1::2], node.args[2::2], strict=True)
    return scope.inner({name.text: scope.value(value) for name, value in pairs}).value(node.args[0])


def _cases(scope: Scope, node: Node) -> Array:
    values = [scope.value(arg) for arg in node.args]
    return np.select(values[1::2], values[::2], math.nan)


def _function(scope: Scope, node: Node) -> Array:
    try:
        return FUNCTIONS[node.text].arrays(*[scope.value(arg) for arg in node.args])
    except TypeError as error:
        raise Unreadable(f"{node.text} of a complex number is not computed") from error


Scope.rules = {
    "sym": lambda scope, node: (
        scope.bound[node.text] if node.text in scope.bound else scope.points.values(node.text)
    ),
    "num": _number,
    "add": _add,
    "mul": lambda scope, node: reduce(operator.mul, [scope.value(arg) for arg in node.args]),
    "neg": lambda scope, node: -scope.value(node.args[0]),
    "div": lambda scope, node: scope.value(node.args[0]) / scope.value(node.args[1]),
    "pow": lambda scope, node: scope.value(node.args[0]) ** scope.value(node.args[1]),
    "fn": _function,
    "entry": _entry,
    "sum": _series,
    "prod": _series,
    "int": _integral,
    "bracket": _bracket,
    "lim": _limit,
    "deriv": _derivative,
    "at": _at,
    "cases": _cases,
    "rel": lambda scope, node: ORDERS[node.text](scope.value(node.args[0]), scope.value(node.args[1])),
    "all": lambda scope, node: reduce(operator.and_, map(scope.value, node.args), np.asarray(True)),
}

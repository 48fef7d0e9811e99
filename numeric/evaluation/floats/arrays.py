"""Formulas and conditions on arrays, in plain float64."""

import functools
import math
import operator
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sympy import Basic, S, Symbol
from sympy.core.function import AppliedUndef

from workings.derivations.errors import Unsolved
from workings.derivations.formulas import precise
from workings.derivations.formulas.balls import Undefined, Unknown
from workings.derivations.formulas.functions.record import Form, Record, folded
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.formulas.relations import RELATIONS
from workings.derivations.formulas.walk import Rule, Walk, fraction

Array: TypeAlias = NDArray[np.float64]
Index: TypeAlias = NDArray[np.intp]
Columns: TypeAlias = Mapping[Symbol, Array]  # one array for each symbol, all of one length

CONNECTIVES: dict[str, Form] = {
    "And": folded(np.logical_and),
    "Or": folded(np.logical_or),
    "Xor": folded(np.logical_xor),
    "Not": np.logical_not,
    "ITE": np.where,
}
_DIGITS = 20  # of mpmath, where it stands in for a form on arrays


def take(columns: Columns, index: Any) -> dict[Symbol, Array]:
    """Some rows of the columns."""
    return {symbol: column[index] for symbol, column in columns.items()}


class Floats(Walk):
    """Values at `size` points at once, which are not finite where a formula has none."""

    def __init__(self, columns: Mapping[Any, Any], size: int) -> None:
        super().__init__(columns)
        self.size = size

    @classmethod
    def form(cls, function: Record) -> Form:
        """The function on arrays."""
        return function.floats or _one_by_one(precise.Precise.form(function))

    @classmethod
    def rule_for(cls, kind: type) -> Rule:
        """A sum has a rule of its own, and so has a function whose arguments are no numbers."""
        return {"Add": cls.sum_of_terms, "hyper": cls.unknown}.get(kind.__name__) or super().rule_for(kind)

    def sum_of_terms(self, node: Any) -> Any:
        """A term -a is subtracted, which saves a pass over the array."""
        total = self.value(node.args[0])
        for term in node.args[1:]:
            negated = term.is_Mul and len(term.args) == 2 and term.args[0] is S.NegativeOne
            total = total - self.value(term.args[1]) if negated else total + self.value(term)
        return total

    def number(self, node: Any) -> Any:
        """The nearest float."""
        return _nearest(node)

    def relation(self, node: Any) -> Any:
        """A comparison, with no care for rounding."""
        return RELATIONS[node.rel_op](*map(self.value, node.args))

    def connective(self, node: Any) -> Any:
        """A logical combination at each point."""
        if not node.args:
            return np.bool_(bool(node))
        return CONNECTIVES[type(node).__name__](*map(self.value, node.args))

    def piecewise(self, node: Any) -> Any:
        """Each branch sees only its own rows."""
        value = np.full(self.size, np.nan)
        for branch, rows, count in branches(node, self.point, self.size):
            value[rows] = Floats(take(self.point, rows), count).value(branch)
        return value

    def unknown(self, node: Any) -> Any:
        """What has no form on arrays is left to mpmath, point by point."""
        if not node.args or isinstance(node, AppliedUndef):
            raise Unsolved(f"{node.func if node.args else node} has no numeric value")
        symbols = list(node.free_symbols)
        at_point = _one_by_one(lambda *xs: precise.Precise(dict(zip(symbols, xs, strict=True))).value(node))
        return at_point(*map(self.value, symbols))


@functools.lru_cache(4096)
def _nearest(number: Basic) -> Any:
    top, bottom = fraction(number)
    try:
        return np.float64(operator.truediv(top, bottom))
    except OverflowError:
        return np.float64(math.inf if top > 0 else -math.inf)


def _one_by_one(function: Form) -> Form:
    def real(*arguments: float) -> float:
        try:
            return (
                float(function(*map(mp.mpf, arguments))) if all(map(math.isfinite, arguments)) else math.nan
            )
        except (Undefined, Unknown, TypeError):
            return math.nan

    def on_arrays(*arrays: Any) -> Any:
        with mp.workdps(_DIGITS):
            return np.vectorize(real, otypes=[float])(*arrays) if arrays else np.float64(real())

    return on_arrays


def evaluate(expression: Basic, columns: Columns, size: int, known: dict[Basic, Any] | None = None) -> Any:
    """The `size` values of a formula or condition, nan where it is not real, with no care for rounding.

    `known` holds the values of parts, and gains those that are computed.
    """
    walk = Floats(columns, size)
    walk.known = {} if known is None else known
    with np.errstate(all="ignore"):
        value = walk.value(expression)
    if np.iscomplexobj(value):
        value = np.where(value.imag == 0, value.real, np.nan)
    return value if np.ndim(value) else np.full(size, value)


def branches(piecewise: Basic, columns: Columns, size: int) -> Iterator[tuple[Basic, Index | slice, int]]:
    """Each branch of a Piecewise that some row takes, those rows, and their number."""
    taken, left, walk = None, size, Floats(columns, size)
    for branch, condition in piecewise.args:
        holds = walk.value(condition)
        if not np.ndim(holds):
            holds = np.full(size, holds)
        mine = holds if taken is None else holds > taken
        if count := int(np.count_nonzero(mine)):
            yield branch, slice(None) if count == size else np.flatnonzero(mine), count
            if not (left := left - count):
                return
            taken = holds if taken is None else taken | holds

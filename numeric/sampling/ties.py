"""A formula on draws, where rounding decides no comparison: 1/10 + 2/10 is 3/10, and tanh(20) is not 1.

Each jump in the formula is worked out first, as a column of whole numbers. Where it lies within rounding
of its border, discrete draws settle it exactly, and other draws leave the row undecided.
"""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy import Add, And, Basic, Dummy, Expr, Mul, Piecewise, Pow, S, Symbol, ceiling, floor, sign

from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.functions import record_of
from workings.derivations.formulas.terms import substituted, with_args
from workings.numeric.evaluation.floats.arrays import Array, Columns, evaluate, take
from workings.numeric.evaluation.floats.formula import prepare

ExactValue = Callable[[float], Expr]  # the exact value that a discrete draw stands for

UNDECIDED = Dummy("undecided")  # the column that marks the rows which rounding has spoilt

_SAFETY = 8  # a running error is an estimate
_ROUNDED = 1 + S(2) ** -60  # as a factor it changes no float, and brings a draw's own rounding error
_UNKNOWN_ERROR = 1e-11  # of a function that has no running error
_MOST_TIES = 2048
_JUMPS: dict[Any, Any] = {floor: np.floor, ceiling: np.ceil, sign: np.sign}
_STEPPED = (*_JUMPS, sympy.Rel, sympy.Mod, sympy.frac, sympy.Heaviside, sympy.KroneckerDelta)


class Sampled(NamedTuple):
    """Values, and how far each may be from the true one. That is infinite where a row is undecided."""

    value: Array
    error: Array

    @property
    def bounds(self) -> tuple[Array, Array]:
        """The least and the most that each value can be."""
        with np.errstate(invalid="ignore"):
            return np.fmax(self.value - self.error, -np.inf), np.fmin(self.value + self.error, np.inf)


def whole_number(draw: float) -> Expr:
    """The reading of a draw that a float holds exactly."""
    return sympy.Integer(int(draw))


class Guarded:
    """A formula or condition in random variables, of which the `discrete` ones can be read exactly."""

    def __init__(self, formula: Basic, discrete: Mapping[Symbol, ExactValue]) -> None:
        self._discrete = dict(discrete)
        self._jumps: dict[Expr, Symbol] = {}  # the inner ones first
        self._smooth = self._without_jumps(formula, False)

    def __call__(self, columns: Columns, size: int) -> Sampled:
        columns, undecided = dict(columns), columns[UNDECIDED] > 0
        with np.errstate(all="ignore"):
            for jump, symbol in self._jumps.items():
                columns[symbol], unsure = self._settled(jump, columns, size)
                undecided |= unsure
            if isinstance(self._smooth, Expr):
                value, error = self._estimate(self._smooth, columns, size)
            else:
                value, error = evaluate(self._smooth, columns, size), np.zeros(size)
        if not undecided.any():
            return Sampled(value, error)
        return Sampled(np.where(undecided & np.isnan(value), 0.0, value), np.where(undecided, np.inf, error))

    def _without_jumps(self, node: Any, in_jump: bool) -> Any:
        if not node.free_symbols:
            return exact(node)
        if node.is_Symbol:
            return node
        if in_jump and (cases := _by_cases(node)) is not None:
            return self._without_jumps(cases, True)
        parts = [self._without_jumps(part, in_jump or isinstance(node, _STEPPED)) for part in node.args]
        return self._from_jumps(node, *parts) if isinstance(node, _STEPPED) else with_args(node, parts)

    def _from_jumps(self, node: Any, u: Expr, v: Expr = S.One) -> Basic:
        """A function that has steps, through the columns of a floor, a ceiling or a sign."""
        if node.is_Relational or isinstance(node, sympy.KroneckerDelta):
            return with_args(node, (self._column(sign, _minus(u, v)), S.Zero))
        if isinstance(node, sympy.Heaviside):
            return with_args(node, (self._column(sign, u), v))
        if isinstance(node, sympy.Mod | sympy.frac):
            times = self._column(floor, Mul(u, Pow(v, -1, evaluate=False), evaluate=False))
            return _minus(u, Mul(v, times, evaluate=False))
        return self._column(node.func, u)

    def _column(self, kind: Any, argument: Expr) -> Symbol:
        symbol = self._jumps.setdefault(kind(argument, evaluate=False), Dummy(real=True))
        self._discrete[symbol] = whole_number
        return symbol

    def _estimate(self, formula: Expr, columns: Columns, size: int) -> Sampled:
        rounded = frozenset(s for s in formula.free_symbols if self._discrete.get(s) is not whole_number)
        found = prepare(_with_rounding(formula, rounded)).estimate(columns, size)
        error = np.broadcast_to(0.0 if (error := found.error()) is None else _SAFETY * error, size)
        if not (rows := np.flatnonzero(~np.isfinite(found.value + error))).size:
            return Sampled(found.value, error)
        # A part has no real value, or it overflows, or floats lack its function.
        value, error, parts = found.value.copy(), error.copy(), dict[Basic, Any]()
        value[rows] = plain = evaluate(formula, take(columns, rows), rows.size, parts)
        beyond = functools.reduce(np.logical_or, (np.isinf(p) | (p == 0) for p in (plain, *parts.values())))
        unknown = any(
            record and not record.floats
            for record in map(record_of, map(type, formula.atoms(sympy.Function)))
        )
        off = np.where(np.isnan(plain), 0, _UNKNOWN_ERROR * np.abs(plain) if unknown else np.inf)
        error[rows] = np.where(beyond, np.inf, off)
        return Sampled(value, error)

    def _settled(self, jump: Expr, columns: Columns, size: int) -> tuple[Array, Any]:
        """A jump's values, and where they are undecided."""
        step, (value, error) = _JUMPS[jump.func], self._estimate(jump.args[0], columns, size)
        levels, unsure = step(value), (error > 0) & (step(value - error) != step(value + error))
        symbols = sorted(jump.free_symbols & self._discrete.keys(), key=sympy.default_sort_key)
        rows = np.flatnonzero(unsure)
        if not rows.size:
            return levels, unsure
        codes, first = np.zeros(rows.size, np.int64), np.zeros(1, np.int64)
        for symbol in symbols:
            own = np.unique(columns[symbol][rows], return_inverse=True)[1]
            _, first, codes = np.unique(codes * rows.size + own, return_index=True, return_inverse=True)
        found = np.full(first.size, np.nan)
        for i, row in enumerate(rows[first[:_MOST_TIES]]):
            known = (s for s in symbols if math.isfinite(columns[s][row]))
            found[i] = _exactly(jump, tuple((s, self._discrete[s](columns[s][row])) for s in known))
        unsure[rows] = np.isnan(found[codes])
        levels[rows] = np.where(unsure[rows], levels[rows], found[codes])
        return levels, unsure


@functools.lru_cache(4 * _MOST_TIES)
def _exactly(jump: Expr, values: tuple[tuple[Symbol, Expr], ...]) -> float:
    """A jump's value if the discrete draws decide it, and else nan. Balls come first, but show no tie."""
    point = dict(values)
    if jump.free_symbols <= point.keys() and not math.isnan(found := prepare(jump).at(point)):
        return found
    if not jump.args[0].is_rational_function() and any(abs(value) > 10**4 for value in point.values()):
        return math.nan  # 3^K could fill the memory
    number = exact(jump.args[0].xreplace(point)).expand()
    return float(jump.func(number)) if number.is_Rational else math.nan


@functools.lru_cache(256)
def _with_rounding(formula: Expr, rounded: frozenset[Symbol]) -> Basic:
    return substituted(formula, {symbol: Mul(_ROUNDED, symbol, evaluate=False) for symbol in rounded})


def _by_cases(node: Basic) -> Basic | None:
    """A function that picks one of its arguments, by cases. So Max(X, Y) = X is seen to be an exact tie."""
    if isinstance(node, sympy.Abs):
        return Mul(node.args[0], sign(node.args[0], evaluate=False), evaluate=False)
    if not isinstance(node, sympy.Min | sympy.Max) or len(node.args) > 4:
        return None
    beats = sympy.Le if isinstance(node, sympy.Min) else sympy.Ge
    wins = (And(*(beats(a, b, evaluate=False) for b in node.args[i + 1 :])) for i, a in enumerate(node.args))
    return Piecewise(*zip(node.args, wins, strict=True), evaluate=False)


def _minus(left: Expr, right: Expr) -> Expr:
    return left if right == 0 else Add(left, Mul(-1, right, evaluate=False), evaluate=False)

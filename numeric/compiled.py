"""Formulas as vectorised functions that are right to 1e-10 of each value."""

import functools
import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sympy import Basic, Derivative, Expr, Function, Piecewise, Pow, S, Subs, Symbol
from sympy.concrete.expr_with_limits import ExprWithLimits

from workings.derivations.errors import InputError
from workings.derivations.formulas.assumptions import read_values
from workings.derivations.formulas.functions import record_of
from workings.derivations.formulas.reading import as_expression
from workings.numeric.evaluation.floats.arrays import Array, Columns, Index, branches, take
from workings.numeric.evaluation.floats.formula import Formula, prepare
from workings.numeric.evaluation.floats.survey import QuietRuns

Values: TypeAlias = Mapping[Any, Any] | Iterable[str] | None  # by symbol or by name, or texts such as "s=2"

_BLOCK = 2**16  # a block's arrays stay in the processor's cache
_MOST_DOUBTFUL = 2**17
_SURVEYED = 2**14
_MULTIPLIED_OUT = 300


def substitute(expression: Basic, values: Values) -> Any:
    """The expression with exact values in place of its parameters, which are matched by name."""
    exact = read_values(values or ())
    changes = {s: exact[s.name] for s in expression.free_symbols if s.name in exact and not s.is_Dummy}
    if not changes:
        return expression
    return (
        expression.subs(changes)
        if expression.has(ExprWithLimits, Derivative)
        else expression.xreplace(changes)
    )


def held(expression: Basic, point: Mapping[Symbol, Expr]) -> dict[Any, Expr]:
    """What to replace to set the point, without SymPy multiplying out a part such as gamma(10^6)."""
    changes: dict[Any, Expr] = dict(point)
    for node in expression.atoms(Function, Pow):
        counts = node.is_Pow or ((record := record_of(type(node))) and record.counts)
        symbols = sorted(node.free_symbols, key=str)
        if counts and symbols and point.keys() >= set(symbols):
            sizes = (number(part.xreplace(held(part, point))) for part in node.args[node.is_Pow :])
            if any(abs(size) > _MULTIPLIED_OUT for size in sizes):
                changes[node] = Subs(node, symbols, [point[symbol] for symbol in symbols])
    return changes


def require_values(symbols: Iterable[Symbol]) -> None:
    """Refuse to go on while these symbols have no values."""
    if names := sorted({symbol.name for symbol in symbols}):
        raise InputError(f"a number is needed for {', '.join(names)}: set one, as in {names[0]}=2")


class Compiled:
    """A formula as a function of arrays, which broadcast. It gives nan where there is no real value."""

    def __init__(self, expression: Basic, symbols: tuple[Symbol, ...]) -> None:
        require_values(expression.free_symbols - set(symbols))
        self.expression, self.symbols = expression, symbols

    def __call__(self, *arguments: ArrayLike) -> Any:
        if len(arguments) != len(self.symbols):
            raise InputError(f"the formula takes {len(self.symbols)} arguments, not {len(arguments)}")
        arrays = np.broadcast_arrays(*(np.asarray(argument, dtype=float) for argument in arguments))
        shape = arrays[0].shape if arrays else ()
        columns = {symbol: array.reshape(-1) for symbol, array in zip(self.symbols, arrays, strict=True)}
        with np.errstate(all="ignore"):
            return self._values(columns, math.prod(shape)).reshape(shape)[()]

    def _parts(self, columns: Columns, size: int) -> Iterable[tuple[Formula, Index | slice, int]]:
        if not self.expression.is_Piecewise:
            return [(prepare(self.expression), slice(None), size)]
        return ((prepare(branch), rows, n) for branch, rows, n in branches(self._cases, columns, size))

    @functools.cached_property
    def _cases(self) -> Basic:
        if self.expression.args[-1].cond is S.true:
            return self.expression
        return Piecewise(*self.expression.args, (S.NaN, True), evaluate=False)

    def _surveys(self, columns: Columns, size: int) -> dict[Formula, QuietRuns]:
        """For a long array, the branches that are mostly safe in float64, judged on a share of its points."""
        if size < 16 * _SURVEYED or len(columns) != 1:
            return {}
        ((symbol, x),) = columns.items()
        grid = np.unique(x[:: size // _SURVEYED])
        surveys = {
            formula: QuietRuns(formula, grid[rows])
            for formula, rows, count in self._parts({symbol: grid}, grid.size)
            if formula.symbols and formula.is_smooth and not formula.is_open and count > 3
        }
        return {formula: survey for formula, survey in surveys.items() if survey.coverage > 0.7}

    def _quick(
        self, formula: Formula, survey: QuietRuns | None, part: Columns, size: int
    ) -> tuple[Any, Index]:
        if formula.is_open:
            return math.nan, np.arange(size)
        return survey.quick(part[self.symbols[0]]) if survey else formula.quick(part, size)

    def _values(self, columns: Columns, size: int) -> Array:
        if size > _BLOCK:
            # Once glibc has freed a large array, it stops handing each block's memory back to the system.
            np.empty(32 * _BLOCK)
        out, surveys = np.empty(size), self._surveys(columns, size)
        doubtful: dict[Formula, list[Index]] = {}
        waiting = 0
        for start in range(0, size, _BLOCK):
            block, target = take(columns, slice(start, start + _BLOCK)), out[start : start + _BLOCK]
            for formula, rows, count in self._parts(block, target.size):
                if not formula.symbols:
                    target[rows] = formula.constant
                    continue
                values, failed = self._quick(formula, surveys.get(formula), take(block, rows), count)
                target[rows] = values
                if failed.size:
                    waiting += failed.size
                    doubtful.setdefault(formula, []).append(
                        start + (failed if isinstance(rows, slice) else rows[failed])
                    )
            if waiting > _MOST_DOUBTFUL or start + _BLOCK >= size:
                for formula, found in doubtful.items():
                    rows = np.concatenate(found)
                    out[rows] = formula.accurate(take(columns, rows), rows.size)
                doubtful, waiting = {}, 0
        return out


def compile_formula(expression: Any, *symbols: Symbol | str, values: Values = None) -> Compiled:
    """A formula, as text or SymPy, as a function of `symbols`, with `values` for its other parameters.

    Each branch of a Piecewise sees only its own points. Where float64 would lose digits, Arb takes over.
    Definite integrals and sums are evaluated too.
    """
    formula = expression if isinstance(expression, Basic) else as_expression(expression)
    by_name = {symbol.name: symbol for symbol in formula.free_symbols}
    arguments = tuple(
        s if s in formula.free_symbols else by_name.get(str(s), Symbol(str(s))) for s in symbols
    )
    fixed = {name: v for name, v in read_values(values or ()).items() if name not in map(str, arguments)}
    point = {symbol: fixed[name] for name, symbol in by_name.items() if name in fixed}
    if point and not formula.has(ExprWithLimits, Derivative):
        formula = formula.xreplace(held(formula, point))
    return Compiled(substitute(formula, fixed), arguments)


def number(expression: Any, values: Values = None) -> float:
    """A formula's value: nan if it is not real or its digits are in doubt, and infinite if it diverges."""
    return float(compile_formula(expression, values=values)())

"""Where a formula of one variable is safe in plain float64, so that its error need not be tracked."""

import numpy as np
from sympy import Basic

from workings.numeric.evaluation.floats.arrays import Array, Index, evaluate
from workings.numeric.evaluation.floats.formula import TOLERANCE, Formula

_RUNS = 4
_STEADY = 0.25


class QuietRuns:
    """The longest runs of a sorted `grid` on which rounding is small and no part of the formula moves much.

    The error is built from the sizes of those parts, so it is small between the grid's points too.
    """

    def __init__(self, formula: Formula, grid: Array) -> None:
        (self._x,), self._formula = formula.symbols, formula
        tracked = formula.estimate({self._x: grid}, grid.size)
        parts: dict[Basic, Array] = formula.constants()
        plain = evaluate(formula.expression, {self._x: grid}, grid.size, parts)
        error = np.abs(plain - tracked.value) + (0 if (bound := tracked.error()) is None else bound)
        sound = error < TOLERANCE / 4 * np.abs(plain)
        safe = sound[1:] & sound[:-1]
        for part in (grid, *parts.values()):
            if np.ndim(part):
                safe &= np.abs(np.diff(part)) < _STEADY * np.abs(part[1:])
        safe = np.concatenate([[False], safe, [False]])
        safe[1:-1] = safe[:-2] & safe[1:-1] & safe[2:]  # a double root can hide midway between two points
        runs = np.flatnonzero(np.diff(safe)).reshape(-1, 2)
        runs = runs[np.argsort(runs[:, 0] - runs[:, 1])[:_RUNS]]
        self._runs, self._constants = grid[runs].tolist(), formula.constants()
        self.coverage = float(np.diff(runs).sum() / grid.size)

    def quick(self, x: Array) -> tuple[Array, Index]:
        """The values in plain float64, and the rows that lie outside the safe runs."""
        values = evaluate(self._formula.expression, {self._x: x}, x.size, dict(self._constants))
        (lower, upper), *others = self._runs
        safe = (x >= lower) & (x <= upper)
        for lower, upper in others:
            safe |= (x >= lower) & (x <= upper)
        return values, np.flatnonzero(~safe)

"""Many values of a slow function of one variable, from a few."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from workings.numeric.evaluation.floats.arrays import Array

_DEGREE = 20
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_WORTH = 64  # how many values a cell must be asked for before a fit is tried
_CALL = 12  # what a call costs in itself, in values
_TOLERANCE = 5e-12
_WIDTH = 8.0
_BLANK = 1 / 6
_DEEPEST = 40
_BLOCK = 2**14


class _Cell(NamedTuple):
    start: float
    width: float

    def local(self, t: Array) -> Array:
        return (t - self.start) * (2 / self.width) - 1


class _Fit(NamedTuple):
    """The function is `reference * exp(series)`: an error in the logarithm is a relative error."""

    reference: float
    series: Array


class Interpolant:
    """A function from `lower` to `upper`, smooth but at a few points, to about 1e-11 of each value.

    Cells that are in demand get a Chebyshev series, or are halved if none fits. They lie on a scale that
    is logarithmic toward both ends, where a power or a tail then is nearly a straight line.
    """

    def __init__(self, function: Callable[[Array], Array], lower: float, upper: float) -> None:
        self._function, self._lower, self._upper = function, lower, upper
        self._fits: dict[_Cell, _Fit | None] = {}
        self._demand: Counter[_Cell] = Counter()

    def __call__(self, x: Array) -> Array:
        order = None if np.all(x[1:] >= x[:-1]) else np.argsort(x)
        with np.errstate(all="ignore"):
            if order is None:
                return self._sorted(x)
            values = np.empty(x.size)
            values[order] = self._sorted(x[order])
        return values

    def _scale(self, x: Array) -> Array:
        ends = [sign * np.log(sign * (x - end)) for sign, end in self._finite_ends()]
        return sum(ends[1:], ends[0]) if ends else np.asinh(x)

    def _place(self, t: Array) -> Array:
        ends = self._finite_ends()
        if len(ends) == 2:
            near = (self._upper - self._lower) / (1 + np.exp(np.abs(t)))
            return np.where(t < 0, self._lower + near, self._upper - near)
        return ends[0][1] + ends[0][0] * np.exp(ends[0][0] * t) if ends else np.sinh(t)

    def _finite_ends(self) -> list[tuple[int, float]]:
        return [(sign, end) for sign, end in ((1, self._lower), (-1, self._upper)) if math.isfinite(end)]

    def _sorted(self, x: Array) -> Array:
        first, last = int(np.searchsorted(x, self._lower, "right")), int(np.searchsorted(x, self._upper))
        t, values, runs = self._scale(x), np.empty(x.size), []
        direct = [np.arange(first), np.arange(max(first, last), x.size)]
        while first < last:
            cell = _Cell(_WIDTH * math.floor(t[first] / _WIDTH + 0.5) - _WIDTH / 2, _WIDTH)
            end = first + max(1, int(np.searchsorted(t[first:last], cell.start + _WIDTH)))
            runs.append((cell, first, end))
            first = end
        while runs:
            for cell, a, b in runs:
                self._demand[cell] += _CALL + (b - a if x[a] < x[b - 1] else 1)
            self._fit([(cell, x[a:b]) for cell, a, b in runs if self._is_due(cell)])
            halves = []
            for cell, a, b in runs:
                if fit := self._fits.get(cell):
                    for start in range(a, b, _BLOCK):
                        rows = slice(start, min(start + _BLOCK, b))
                        values[rows] = fit.reference * np.exp(
                            chebyshev.chebval(cell.local(t[rows]), fit.series)
                        )
                elif cell in self._fits:
                    half = cell.width / 2
                    cut = a + int(np.searchsorted(t[a:b], cell.start + half))
                    halves += [(_Cell(cell.start, half), a, cut), (_Cell(cell.start + half, half), cut, b)]
                else:
                    direct.append(np.arange(a, b))
            runs = [run for run in halves if run[1] < run[2]]
        if (rest := np.concatenate(direct)).size:
            distinct, back = np.unique(x[rest], return_inverse=True)
            values[rest] = self._function(distinct)[back]
        return values

    def _is_due(self, cell: _Cell) -> bool:
        return cell not in self._fits and self._demand[cell] > _WORTH and cell.width > _WIDTH / 2**_DEEPEST

    def _fit(self, cells: list[tuple[_Cell, Array]]) -> None:
        """Fit each cell at its nodes, and try the fit at some of the points that are asked for."""
        probes = [
            np.concatenate(
                [self._place(cell.start + cell.width * (_NODES + 1) / 2), x[np.arange(8) * (x.size - 1) // 7]]
            )
            for cell, x in cells
        ]
        if not cells:
            return
        found = self._function(np.concatenate(probes)).reshape(len(cells), -1)
        for (cell, _), at, known in zip(cells, probes, found, strict=True):
            # A peak may stand between nodes at which everything underflows.
            blind = np.ptp(at) > _BLANK * (self._upper - self._lower) and not known.any()
            self._fits[cell] = None if blind else _fitted(cell.local(self._scale(at)), known)


def _fitted(at: Array, known: Array) -> _Fit | None:
    if np.all(known == known[0]) or np.isnan(known).all():
        return _Fit(known[0], np.zeros(1))
    logs = np.log(known / (reference := known[_DEGREE // 2]))
    if not (np.isfinite(logs).all() and np.abs(at[: _DEGREE + 1] - _NODES).max() < 1e-3):
        return None
    # Rounding has moved the nodes a little, so the fit is made where they really are.
    series: Any = np.linalg.solve(chebyshev.chebvander(at[: _DEGREE + 1], _DEGREE), logs[: _DEGREE + 1])
    if max(np.abs(series[-3:]).max(), np.abs(chebyshev.chebval(at, series) - logs).max()) > _TOLERANCE:
        return None
    return _Fit(reference, chebyshev.chebtrim(series, _TOLERANCE / 100))


def interpolated(function: Callable[[Array], Array], x: Array) -> Array:
    """`function(x)`, through an `Interpolant` if there are enough points to pay for one."""
    if x.size <= _WORTH or not (finite := x[np.isfinite(x)]).size:
        return function(x)
    return Interpolant(function, float(finite.min()), float(finite.max()))(x)

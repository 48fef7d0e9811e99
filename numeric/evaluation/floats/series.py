"""Finite and infinite sums, for many values of their parameters at once."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from sympy import Basic, Expr, Symbol

from workings.derivations.formulas.functions.record import EPS
from workings.numeric.evaluation.floats.arrays import Array, Columns, Index, take
from workings.numeric.evaluation.floats.landmarks import landmarks
from workings.numeric.evaluation.floats.quadrature import Quadrature, inner_symbol

if TYPE_CHECKING:
    from workings.numeric.evaluation.floats.formula import Formula

_FIRST = 32
_ENOUGH = 2048  # from here a smooth term's sum is its integral, to 1e-13
_MOST = 2**22
_ROWS = 256
_BLANK = 128  # after this many zeros the rest is probed
_PROBES = np.geomspace(_BLANK, _MOST, 300)
_AVERAGE = np.array([math.comb(15, k) / 2**15 for k in range(16)])
_ROUGH = (sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod, sympy.sin, sympy.cos, sympy.tan)


class Series:
    """The sum of `body` over the integers `k` from `lower` to `upper`. It is 0 if there are none."""

    def __init__(
        self, body: Basic, k: Symbol, lower: Expr, upper: Expr, prepare: Callable[[Basic], Formula]
    ) -> None:
        self._k, self._prepare = inner_symbol(k), prepare
        self._term = prepare(body.xreplace({k: self._k}))
        self._limits = prepare(lower), prepare(upper)

    def __call__(self, columns: Columns, size: int) -> tuple[Array, Array, Array]:
        """For each row the sum (infinite if it diverges), its error, and the sum of |body|."""
        lower, upper = (limit.accurate(columns, size) for limit in self._limits)
        lower, upper = np.ceil(lower), np.floor(upper)
        middle = np.where(np.isfinite(lower), lower, np.where(np.isfinite(upper), upper + 1, 0))
        found = np.zeros((3, size))
        with np.errstate(all="ignore"):
            for first in range(0, size, _ROWS):
                rows = slice(first, first + _ROWS)
                part, start = take(columns, rows), middle[rows]
                found[:, rows] = self._run(part, start, upper[rows] - start + 1, 1)
                found[:, rows] += self._run(part, start - 1, start - lower[rows], -1)
        found[0, np.isnan(lower) | np.isnan(upper)] = np.nan
        return found[0], found[1], found[2]

    def _run(self, columns: Columns, start: Array, count: Array, way: int) -> Array:
        """Sum in blocks that double, until a block adds nothing or the rest can be had another way."""
        value, error, scale, previous = np.zeros((4, start.size))
        rows, done = np.flatnonzero(count > 0), 0
        while rows.size:
            offsets = np.arange(done, done := max(2 * done, _FIRST))
            terms = self._terms(columns, rows, start[rows, None] + way * offsets, offsets < count[rows, None])
            bulk = np.abs(terms).sum(axis=1)
            value[rows] += terms.sum(axis=1)
            scale[rows] += bulk
            long = np.isinf(count[rows]) | (done >= _ENOUGH)
            over = (done >= count[rows]) | ~np.isfinite(bulk) | (long & (bulk * 8 / EPS < scale[rows]))
            spent = done * rows.size >= _MOST
            if done == _BLANK and (blank := np.flatnonzero(~over & (scale[rows] == 0))).size:
                over[blank] = self._all_zero(columns, rows[blank], start, count, way)
            if done >= _ENOUGH:
                calm = (bulk < 64 * previous[rows]) | (spent & (bulk > 0))
                for place in np.flatnonzero(~over & calm & (spent | (count[rows] > _MOST))):
                    row = rows[place]
                    edges = start[row] + way * (np.array([done, count[row]]) - 0.5)
                    rest, doubt = self._rest(take(columns, [row]), terms[place], edges, way)
                    value[row], error[row], over[place] = value[row] + rest, doubt, True
                error[rows[~over & spent]] = np.inf
                over |= spent
            previous[rows] = bulk
            rows = rows[~over]
        return np.array([value, error + 64 * EPS * scale, scale])

    def _terms(self, columns: Columns, rows: Index, k: Array, wanted: Any) -> Array:
        places = np.nonzero(wanted)
        terms = np.zeros(k.shape)
        terms[places] = self._term.accurate(
            take(columns, rows[places[0]]) | {self._k: k[places]}, places[0].size
        )
        return terms

    def _all_zero(self, columns: Columns, rows: Index, start: Array, count: Array, way: int) -> Any:
        """Whether the later terms underflow too, as seen at the landmarks and at many places between."""
        marks = [self._prepare(mark) for mark in landmarks(self._term.expression, self._k)]
        places = np.stack([mark.estimate(take(columns, rows), rows.size).value for mark in marks], axis=1)
        offsets = np.hstack([way * (places - start[rows, None]), np.tile(_PROBES, (rows.size, 1))]).round()
        wanted = (offsets >= 0) & (offsets < count[rows, None])
        return ~self._terms(columns, rows, start[rows, None] + way * offsets, wanted).any(axis=1)

    def _rest(self, row: Columns, block: Array, edges: Array, way: int) -> tuple[float, float]:
        """The sum of the terms after `block`, which lie between the `edges`, and its error."""
        last = block[-_AVERAGE.size :]
        if np.all(last[1:] * last[:-1] < 0):
            if np.isfinite(edges[1]) or not abs(last[-1]) < 0.999 * abs(block[0]):
                return math.nan, math.nan
            return float(_AVERAGE @ (np.cumsum(last) - last.sum())), 0.0  # Euler's averaging of partial sums
        if any(node.has(self._k) for node in self._term.expression.atoms(*_ROUGH)):
            return 0.0, float(np.abs(block).sum())
        lower, upper = (sympy.Float(edge) for edge in edges)
        value, error, _ = Quadrature(self._term.expression, self._k, lower, upper, self._prepare)(row, 1)
        slope = 2 * last[-1] - 3 * last[-2] + last[-3]  # at the edge, for the Euler-Maclaurin formula
        return float(way * value[0] + slope / 24), float(error[0] + abs(np.diff(last, 3)[-1]))

"""Finite and infinite sums, for many values of their parameters at once."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise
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
_TERM_ERROR = 3e-13  # of each term, which tells only where terms cancel
_BLANK = 128  # after this many zeros the rest is probed
_PROBES = np.geomspace(_BLANK, _MOST, 300)
_FAR = np.array([[1e15, 1e100]])  # where the terms of an alternating series must still be falling
_AVERAGE = np.array([math.comb(15, k) / 2**15 for k in range(16)])
_ROUGH = (sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod, sympy.sin, sympy.cos, sympy.tan)


class Series:
    """The sum of `body` over the integers `k` from `lower` to `upper`. It is 0 if there are none."""

    def __init__(
        self, body: Basic, k: Symbol, lower: Expr, upper: Expr, prepare: Callable[[Basic], Formula]
    ) -> None:
        self._k, self._prepare = inner_symbol(k), prepare
        self._term = prepare(body.xreplace({k: self._k}))
        self._marks = [prepare(mark) for mark in landmarks(self._term.expression, self._k)]
        self._rough = any(node.has(self._k) for node in self._term.expression.atoms(*_ROUGH))
        # A term that is switched on and off, as by Mod(k, 1000), may come back after a long blank.
        switched = self._rough and not self._term.is_smooth
        self._least = 16 * math.exp(min(self._term.height, math.log(_MOST / 64))) if switched else 0
        self._limits = prepare(lower), prepare(upper)

    def __call__(self, columns: Columns, size: int) -> tuple[Array, Array, Array]:
        """For each row the sum (infinite if it diverges), its error, and the sum of |body|."""
        lower, upper = (limit.accurate(columns, size) for limit in self._limits)
        lower, upper = np.ceil(lower), np.floor(upper)
        found = np.zeros((3, size))
        with np.errstate(all="ignore"):
            for first in range(0, size, _ROWS):
                rows = slice(first, first + _ROWS)
                part, bottom = take(columns, rows), lower[rows]
                starts = self._starts(part, bottom, upper[rows])
                for start, following in pairwise([*starts.T, np.full(bottom.size, np.nan)]):
                    top = np.where(np.isnan(following), upper[rows], np.floor((start + following) / 2))
                    found[:, rows] += self._run(part, start, top - start + 1, 1)
                    found[:, rows] += self._run(part, start - 1, start - bottom, -1)
                    bottom = top + 1
        found[1] += _TERM_ERROR * np.fmax(found[2] - np.abs(found[0]), 0)
        found[0, np.isnan(lower) | np.isnan(upper)] = np.nan
        return found[0], found[1], found[2]

    def _starts(self, columns: Columns, lower: Array, upper: Array) -> Array:
        """For each row the indices to sum outward from, and then nan: an end, far landmarks and a peak."""
        end = np.where(np.isfinite(lower), lower, np.where(np.isfinite(upper), upper + 1, 0))
        marks = [mark.estimate(columns, end.size).value for mark in self._marks]
        if self._term.symbols == {self._k} and (upper - lower > _BLANK).any():
            marks.append(np.full(end.size, self._term.peak(lower.min(), upper.max(), np.nan)))
        places = np.stack(marks).round()
        far = (
            (places > lower) & (places <= upper) & (np.abs(places - end) > _FIRST) & (np.abs(places) < 2**52)
        )
        starts = np.sort(np.vstack([end, np.where(far, places, np.nan)]), axis=0)
        return starts[~np.isnan(starts).all(axis=1)].T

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
            long = (np.isinf(count[rows]) | (done >= _ENOUGH)) & (done >= self._least)
            over = (done >= count[rows]) | ~np.isfinite(bulk) | (long & (bulk * 8 / EPS < scale[rows]))
            spent = done * rows.size >= _MOST
            if done == _BLANK >= self._least and (blank := np.flatnonzero(~over & (scale[rows] == 0))).size:
                over[blank] = self._all_zero(columns, rows[blank], start, count, way)
            if done >= _ENOUGH and (spent or not self._least):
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
        """Whether the later terms underflow too, as seen at many places."""
        offsets = np.tile(_PROBES, (rows.size, 1)).round()
        wanted = offsets < count[rows, None]
        return ~self._terms(columns, rows, start[rows, None] + way * offsets, wanted).any(axis=1)

    def _rest(self, row: Columns, block: Array, edges: Array, way: int) -> tuple[float, float]:
        """The sum of the terms after `block`, which lie between the `edges`, and its error."""
        last = block[-_AVERAGE.size :]
        if np.all(last[1:] * last[:-1] < 0):
            far, farther = np.abs(self._terms(row, np.zeros(1, int), way * _FAR, _FAR > 0)[0])
            if np.isfinite(edges[1]) or not (far <= 0.7 * abs(last[-1]) and farther <= 0.7 * far):
                return math.nan, math.nan
            return float(_AVERAGE @ (np.cumsum(last) - last.sum())), 0.0  # Euler's averaging of partial sums
        if self._rough:
            return 0.0, float(np.abs(block).sum())
        lower, upper = (sympy.Float(edge) for edge in edges)
        value, error, _ = Quadrature(self._term.expression, self._k, lower, upper, self._prepare)(row, 1)
        slope = 2 * last[-1] - 3 * last[-2] + last[-3]  # at the edge, for the Euler-Maclaurin formula
        return float(way * value[0] + slope / 24), float(error[0] + abs(np.diff(last, 3)[-1]))

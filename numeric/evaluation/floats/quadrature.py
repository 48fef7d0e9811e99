"""Definite integrals, for many values of their parameters at once.

The range is cut at the integrand's landmarks, and each half of each part is integrated in the logarithm
of the distance from its landmark. So no scale is special, and a pole or a heavy tail becomes an
exponential, whose remainder is known. Panels of Gauss's rule are halved until they agree.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.polynomial import legendre
from sympy import Abs, Add, Basic, Dummy, Expr, Integral, Mul, Rational, S, Sum, Symbol, exp

from workings.derivations.formulas.functions.record import EPS
from workings.numeric.evaluation.floats.arrays import Array, Columns, take
from workings.numeric.evaluation.floats.interpolation import Interpolant
from workings.numeric.evaluation.floats.landmarks import WAVES, landmarks, shifted, unsolved
from workings.numeric.evaluation.floats.scan import Level, Scan, scan

if TYPE_CHECKING:
    from workings.numeric.evaluation.floats.formula import Formula

NODES, _WEIGHTS = legendre.leggauss(20)
_LAST_COEFFICIENTS = np.linalg.inv(legendre.legvander(NODES, 19))[-2:].T
_TOLERANCE = 2e-13
_INWARD, _OUTWARD = (0, 2, 6, 14, 30), (0, 2, 6)
_DEEPEST = 250  # a distance of 1e108 or its inverse
_LAST_DEPTH = 690  # where floats end
# A finite range is cut at these. From half of 1e200, the deepest panel would not get down to 1.
_STAGES = np.outer((-1, 1), (1e30, 1e120, 1e210)).ravel()
_SHARP = math.log(50)  # a constant of this size, or its inverse, can make a narrow peak
_FAR = 9  # and one of exp(9) can put it deeper than the first panels go
_MARGIN = 8  # how far below the finest scale a power law may be taken to go on
_MOST_PANELS = 6000
_MARKED_ROWS = 1024  # a batch has this many landmarks in all, so that its nodes stay in the cache
_PATIENCE = 200  # nodes given to Arb, after which it pays to rewrite the integrand about its landmarks
_FITTED = 1e-11  # the relative error of an interpolant
_DISTANCE, _DEPTH = Dummy("distance"), Dummy("depth", real=True)

# A panel is start < s < end, where x = anchor + reach * exp(way * s). `mark` numbers the anchor's formula.
# An anchor that a scan found has none. Down to the depth `finest`, another landmark is still felt.
PANEL = np.dtype(
    [(name, np.intp) for name in ("row", "half", "mark")]
    + [(name, float) for name in ("anchor", "reach", "way", "start", "end", "mass", "finest")]
    + [("last", bool), ("values", float, NODES.shape)]
)


@functools.lru_cache(256)
def inner_symbol(x: Symbol) -> Dummy:
    """A stand-in for a bound variable, and always the same one, so that caches can match."""
    return Dummy()


def binds(body: Basic, x: Symbol) -> bool:
    """Whether x is also the variable of an inner integral or sum, where no formula can take its place."""
    return any(x in node.variables for node in body.atoms(Integral, Sum))


class Quadrature:
    """The integral of `body` over `x` from `lower` to `upper`. `hints` are further landmarks."""

    def __init__(
        self,
        body: Basic,
        x: Symbol,
        lower: Expr,
        upper: Expr,
        prepare: Callable[[Basic], Formula],
        hints: Sequence[Expr] = (),
    ) -> None:
        self.x, self._prepare = inner_symbol(x), prepare
        self.integrand = prepare(body.xreplace({x: self.x}))  # the limits may mention an outer x
        marks = (lower, upper, *landmarks(self.integrand.expression, self.x), *hints)
        self._slow, self._overflows = 0, False
        self._fits: dict[tuple[int, float], Interpolant] = {}
        self.marks = [prepare(mark) for mark in marks]
        self._varies = self.integrand.symbols != {self.x}
        levels = [] if self.integrand.is_open else unsolved(self.integrand.expression, self.x)
        # A scan for each row is dear, so it is kept for waves, whose landmarks are many.
        self._levels = [prepare(level) for level in levels if not self._varies or level.has(*WAVES)]

    def __call__(self, columns: Columns, size: int) -> tuple[Array, Array, Array]:
        """For each row the integral (infinite if it diverges), its error, and the integral of |body|."""
        found = [(value, error, scale) for _, value, error, scale in self.batches(columns, size)]
        value, error, scale = np.concatenate(found, axis=1)
        return value, error, scale

    def batches(
        self, columns: Columns, size: int, *, extrapolate: bool = True
    ) -> Iterator[tuple[Any, Array, Array, Array]]:
        """For a few rows at a time: the final panels, and what a call returns."""
        rows = 1 if self._varies and self._levels else max(32, _MARKED_ROWS // len(self.marks))
        for first in range(0, size, rows):
            part, count = take(columns, slice(first, first + rows)), min(rows, size - first)
            with np.errstate(all="ignore"):
                ends = np.stack([mark.accurate(part, count) for mark in self.marks[:2]], axis=1)
                height = self._height(part, count)
                found = self._scan(part, ends, max(height[0], self.integrand.height) > _SHARP)
                panels = self._first_panels(part, ends, found.places)
                panels, value, error, scale = self._adapt(panels, part, height, extrapolate)
                error += self._unscanned(found, panels, part, height, ends)
                value = value * np.where(ends[:, 0] == ends[:, 1], 1, np.sign(ends[:, 1] - ends[:, 0]))
            yield panels, value, error, scale

    @functools.cached_property
    def _weighted(self) -> Formula:
        """The integrand times the distance. In a heavy tail that is a float when the integrand is not."""
        factors = Mul.make_args(self.integrand.expression)
        return self._prepare(Mul(*factors, Abs(_DISTANCE), evaluate=False))

    def _height(self, columns: Columns, size: int) -> Array:
        """For each row, the logarithm of the most extreme number in the integrand."""
        sizes = [np.abs(np.log(np.abs(columns[symbol]))) for symbol in self.integrand.symbols - {self.x}]
        sizes = [np.where(np.isfinite(part), part, 0) for part in sizes]
        return np.max([np.full(size, self.integrand.varying_height), *sizes], axis=0)

    def _unscanned(self, found: Scan, panels: Any, columns: Columns, height: Array, span: Array) -> Array:
        """The error from features that the scan could not tell apart, and from jumps that rounding moves."""
        error, jumps = np.zeros(height.size), not self.integrand.is_smooth
        if found.crowded.any() and (jumps or height[0] > _SHARP):
            ends = (_places(panels, panels[end]) for end in ("start", "end"))
            blind = sum(np.interp(end, found.grid, found.crowded) for end in ends) > 0
            error += np.bincount(panels["row"], blind * np.abs(panels["mass"]), height.size)
        if found.blur and jumps:
            beside = np.concatenate([found.places - found.blur, found.places + found.blur])
            sizes = np.nan_to_num(np.abs(self._along(self.integrand, columns)(beside).value))
            inside = (beside >= span.min(axis=1)[:, None]) & (beside <= span.max(axis=1)[:, None])
            error += found.blur * (inside * sizes).max(axis=1)
        return error

    def _along(self, formula: Formula, columns: Columns) -> Level:
        return lambda x: formula.estimate({**take(columns, np.zeros(x.size, int)), self.x: x}, x.size, self.x)

    def _scan(self, columns: Columns, ends: Array, sharp: bool) -> Scan:
        levels = [self._along(level, columns) for level in self._levels]
        span = np.fmin.reduce(ends, axis=None), np.fmax.reduce(ends, axis=None)
        nothing = Scan(np.empty(0), np.empty(0), np.empty(0))
        found = scan(levels, *span, turns=sharp) if levels else nothing
        if sharp and not self._varies and self.integrand.has_large_factors:
            peaks = scan([self._along(self.integrand.logarithm, columns)], *span, roots=False)
            return found if peaks.crowded.any() else found._replace(places=np.r_[found.places, peaks.places])
        return found

    def _exact(self, mark: int, anchor: float) -> Expr:
        return self.marks[mark].expression if mark < len(self.marks) else Rational(anchor)

    def _first_panels(self, columns: Columns, ends: Array, scanned: Array) -> Any:
        inner = np.stack([mark.estimate(columns, len(ends)).value for mark in self.marks[2:]], axis=1)
        stated = np.concatenate([ends, inner], axis=1)
        if scanned.size:  # a formula for the same place is better, since it is exact
            known = np.isclose(stated[:, :, None], scanned, 1e-13, 0).any(axis=1)
            inner = np.concatenate([inner, np.where(known, np.nan, scanned)], axis=1)
        if (passed := (np.isfinite(ends)[:, :, None] & (ends[:, :, None] / _STAGES > 2)).any(axis=1)).any():
            inner = np.concatenate([inner, np.where(passed, _STAGES, np.nan)], axis=1)
        margin = 16 * EPS * np.abs(inner)
        within = (inner - margin > ends.min(axis=1)[:, None]) & (inner + margin < ends.max(axis=1)[:, None])
        places = np.concatenate([ends, np.where(within, inner, np.nan)], axis=1)
        order = np.argsort(places, axis=1, kind="stable")
        places = np.take_along_axis(places, order, axis=1)
        gaps, sizes = np.diff(places, axis=1), np.fmin(np.abs(places[:, 1:]), np.abs(places[:, :-1]))
        row, part = np.nonzero(gaps > np.where(within.any(axis=1)[:, None], 8 * EPS * sizes, 0))
        length, left, right = gaps[row, part], order[row, part], order[row, part + 1]
        anchors = places[row, part], places[row, part + 1]
        for short in np.flatnonzero(length < 1e-3 * sizes[row, part]):
            start, stop = (
                self._exact(left[short], anchors[0][short]),
                self._exact(right[short], anchors[1][short]),
            )
            length[short] = self._prepare(stop - start).at(_point(columns, row[short]))

        halves = np.zeros((2, row.size), PANEL)
        halves["row"], halves["way"] = row, -1
        halves["mark"], halves["anchor"] = (left, right), anchors
        halves["reach"] = length / 2, -length / 2
        for side in (0, 1):  # the half at an infinite end runs outward from the other end
            endless = np.isinf(halves["anchor"][side])
            other = halves[1 - side][endless]
            other["reach"] = np.maximum(1, np.abs(other["anchor"])) * (1 if side else -1)
            halves[1 - side][endless] = other
            other["way"] = 1
            halves[side][endless] = other
        flat = halves.ravel()
        flat["half"] = np.arange(flat.size)
        apart = np.abs(stated[flat["row"]] - flat["anchor"][:, None])
        flat["finest"] = np.where(flat["way"] < 0, -np.log(np.where(apart > 0, apart, np.inf).min(axis=1)), 0)
        panels = []
        for way, edges in ((-1, _INWARD), (1, _OUTWARD)):
            grid = np.repeat(flat[flat["way"] == way][:, None], len(edges) - 1, axis=1)
            grid["start"], grid["end"], grid["last"][:, -1] = edges[:-1], edges[1:], True
            panels.append(grid.ravel())
        return np.concatenate(panels)

    def _adapt(
        self, panels: Any, columns: Columns, height: Array, extrapolate: bool
    ) -> tuple[Any, Array, Array, Array]:
        size = height.size
        value, error, scale = np.zeros((3, size))
        used = -np.bincount(panels["row"], minlength=size).astype(float)
        most = _MOST_PANELS - 8 * used
        seen = np.zeros(panels.size, bool)  # for each half, whether the integrand was ever other than 0
        settled = [panels[:0]]

        def by_row(weights: Any, chosen: Any = slice(None)) -> Any:
            return np.bincount(panels["row"][chosen], weights[chosen], size)

        while panels.size:
            row, width = panels["row"], (panels["end"] - panels["start"]) / 2
            s = (panels["start"] + width)[:, None] + width[:, None] * NODES
            g, noise = self._values(panels, s, columns, scale, used[row] < _MOST_PANELS / 20)
            mass, bulk, blur = (part @ _WEIGHTS * width for part in (g, np.abs(g), noise))
            allowed = _TOLERANCE * (scale + by_row(bulk))[row] + 1e-305
            # Gauss's rule is far better than the polynomial through its nodes, as QUADPACK also assumes.
            misfit = np.abs(g @ _LAST_COEFFICIENTS).sum(axis=1) * width
            doubt = misfit * np.sqrt(np.fmin(1, 10 * misfit / bulk))
            used += by_row(np.ones(row.size))
            split = (doubt > allowed) & (misfit > 10 * blur) & (width > 1e-13) & (used < most)[row]

            seen[panels["half"][bulk > 0]] = True
            rest, rest_doubt = _remainder(np.where(np.abs(g) > 2 * noise, g, 0), s, panels["end"])
            depth = panels["way"] * np.log(np.abs(panels["reach"])) + panels["end"]
            felt = depth < panels["finest"] + _MARGIN
            early = (panels["end"] < _INWARD[-1]) | felt | (not extrapolate)
            rest_doubt = np.where(early, np.abs(rest), rest_doubt)
            below = depth - np.maximum(panels["finest"], 0)
            unseen = ~seen[panels["half"]] & ((below < 14) | (allowed <= 1e-305))
            hidden = (height[row] > _FAR) & (below < height[row] + _MARGIN)
            hidden &= (depth < 99) | (not self._varies)
            room = ((panels["end"] < _DEEPEST) | felt | hidden) & (depth < _LAST_DEPTH - 1)
            deeper = panels["last"] & room & ((rest_doubt > allowed) | unseen | hidden)
            closing = panels["last"] & ~deeper
            for place in np.flatnonzero(closing & (rest_doubt > 1e3 * allowed) & np.isfinite(rest)):
                rest[place], rest_doubt[place] = self._beyond(panels[place], columns) or (
                    rest[place],
                    rest_doubt[place],
                )

            value += by_row(mass, ~split) + by_row(rest, closing)
            error += by_row(doubt + blur, ~split) + by_row(rest_doubt, closing)
            scale += by_row(bulk, ~split)
            panels["mass"], panels["values"] = mass, g
            settled.append(panels[~split])

            left, right, further = panels[split], panels[split], panels[deeper]
            left["end"] = right["start"] = (left["start"] + left["end"]) / 2
            left["last"] = right["last"] = False
            further["start"], further["end"] = further["end"].copy(), 2 * further["end"] + 2
            further["end"] = np.minimum(further["end"], further["start"] + _LAST_DEPTH - depth[deeper])
            panels = np.concatenate([left, right, further])
            panels = panels[~np.isnan(value[panels["row"]])]
        return np.concatenate(settled), value, error + 4 * EPS * scale, scale

    def _beyond(self, panel: Any, columns: Columns) -> tuple[float, float] | None:
        """The integral past the deepest panel, where a tail such as 1/(x log(x)^2) has some mass left."""
        mark, way = self._exact(panel["mark"], panel["anchor"]), int(panel["way"])
        if self.x == inner_symbol(_DEPTH) or self.integrand.is_open or (way < 0 and mark != 0):
            return None
        step = exp(way * _DEPTH)
        body = self.integrand.expression.xreplace({self.x: int(np.sign(panel["reach"])) * step}) * step
        start = Rational(panel["end"] + way * np.log(abs(panel["reach"])))
        further = Quadrature(body, _DEPTH, start, S.Infinity, self._prepare)
        value, error, _ = further(take(columns, [panel["row"]]), 1)
        return None if np.isnan(value[0]) else (value[0], error[0])

    def _values(
        self, panels: Any, s: Array, columns: Columns, scale: Array, hopeful: Any
    ) -> tuple[Array, Array]:
        """The integrand times |dx/ds|, and its error, with Arb called in wherever rounding would matter."""
        distance = panels["reach"][:, None] * np.exp(panels["way"][:, None] * s)
        points = take(columns, np.repeat(panels["row"], NODES.size))
        points[self.x] = (panels["anchor"][:, None] + distance).ravel()
        g, noise = self._in_floats(points, distance)
        row, width = panels["row"], (panels["end"] - panels["start"]) / 2
        lost = ~np.isfinite(g + noise)
        sound = np.where(lost | (noise > np.abs(g)), 0, np.abs(g))
        total = (scale + np.bincount(row, sound @ _WEIGHTS * width, scale.size))[row]
        bearable = (1e-12 * total + 1e-280)[:, None] / width[:, None]
        if self.integrand.is_open:
            self._near_marks(panels, distance, columns, bearable, g, noise)
            lost = ~np.isfinite(g + noise)
        else:
            blurred = (noise > 1e-11 * np.abs(g)) & (noise > bearable)
            lost |= blurred & hopeful[:, None]
            if not self.integrand.is_smooth:
                # A float cannot tell such a point from the anchor, nor so which branch it is on.
                near = np.abs(distance) < 4 * EPS * np.abs(panels["anchor"][:, None])
                lost |= near & (s > _INWARD[-1]) & (total[:, None] > 0)
            self._slow += int(lost.sum())
            if self._slow > _PATIENCE and self.integrand.is_smooth:
                self._from_marks(panels, distance, columns, lost, g, noise)
                if self.integrand.symbols == {self.x} and columns:
                    self._from_fits(panels, distance, lost, g, noise)
        failed = set()
        for panel, node in zip(*np.nonzero(lost), strict=True):
            if row[panel] not in failed:
                point = _point(columns, row[panel])
                point[_DISTANCE] = float(distance[panel, node])
                anchor = self._exact(panels["mark"][panel], panels["anchor"][panel])
                point[self.x] = Add(anchor, _DISTANCE, evaluate=False)
                g[panel, node], noise[panel, node] = self._weighted.roughly(point), 0
                if not np.isfinite(g[panel, node]):
                    if s[panel, node] > _INWARD[-2] and self.integrand.is_open:
                        g[panel, node] = 0  # an inner integral gave out, far from any of the mass
                    else:
                        failed.add(row[panel])
        return g, noise

    def _in_floats(self, points: Columns, distance: Array) -> tuple[Array, Array]:
        """The integrand times the distance, and its error."""
        size = np.abs(distance.ravel())
        g, noise, rows = np.empty(size.size), np.empty(size.size), np.arange(size.size)
        if not self._overflows:
            found = self.integrand.estimate(points, size.size, self.x)
            g, noise = found.value * size, (0.0 if (error := found.error()) is None else error) * size
            underflows = (noise > 1e-290) & (noise > 1e-3 * np.abs(g))
            rows = np.flatnonzero((~np.isfinite(g + noise) | underflows) & (not self.integrand.is_open))
        if rows.size:
            where = take(points, rows) | {_DISTANCE: size[rows]}
            g[rows], _, noise[rows] = self._weighted.with_scaling(where, rows.size, self.x)
            self._overflows |= bool(rows.size > 0.7 * size.size and np.isfinite(g).all())
        return g.reshape(distance.shape), noise.reshape(distance.shape)

    def _about_marks(
        self, panels: Any, distance: Array, columns: Columns, chosen: Any
    ) -> Iterator[tuple[Any, Formula, Columns]]:
        """For each landmark: its chosen nodes, the integrand in the distance from it, and the columns."""
        for mark in np.unique(panels["mark"][chosen.any(axis=1) & (panels["mark"] < len(self.marks))]):
            nodes = np.nonzero(chosen & (panels["mark"] == mark)[:, None])
            step = inner_symbol(self.x)  # an inner integral has its own use for _DISTANCE
            body = self._weighted.expression.xreplace({_DISTANCE: step})
            formula = self._prepare(shifted(body, self.x, self.marks[mark].expression, step))
            yield nodes, formula, take(columns, panels["row"][nodes[0]]) | {step: distance[nodes]}

    def _near_marks(
        self, panels: Any, distance: Array, columns: Columns, bearable: Array, g: Array, noise: Array
    ) -> None:
        """Redo nodes that rounding moves: 1e-8 of the mass of 1/sqrt(1 - x) is within one float of 1."""
        nearness = np.abs(panels["anchor"][:, None] / distance)
        moved = EPS * nearness * np.abs(g)  # `noise` lacks this, as an inner integral takes x for exact
        chosen = (nearness > 1e4) & ~(moved <= bearable)
        if not chosen.any() or binds(self.integrand.expression, self.x):
            return
        for nodes, formula, points in self._about_marks(panels, distance, columns, chosen):
            found = formula.estimate(points, nodes[0].size)
            error = np.zeros(found.value.size) + (0.0 if (e := found.error()) is None else e)
            better = np.isfinite(found.value + error) & ~(error >= noise[nodes] + moved[nodes])
            mended = tuple(index[better] for index in nodes)
            g[mended], noise[mended] = found.value[better], error[better]

    def _from_marks(
        self, panels: Any, distance: Array, columns: Columns, lost: Any, g: Array, noise: Array
    ) -> None:
        """Mend the `lost` nodes that floats can do once x is measured from its landmark."""
        for nodes, formula, points in self._about_marks(panels, distance, columns, lost):
            values, doubtful = formula.quick(points, nodes[0].size)
            mended = tuple(np.delete(index, doubtful) for index in nodes)
            g[mended], noise[mended], lost[mended] = np.delete(values, doubtful), 0, False

    def _from_fits(self, panels: Any, distance: Array, lost: Any, g: Array, noise: Array) -> None:
        """Mend `lost` nodes by interpolation. Rows that differ only in their ends share one integrand."""
        marks = np.array([math.nan if mark.symbols else mark.constant for mark in self.marks])
        panel, node = np.nonzero(lost)
        anchor, own, step = panels["anchor"][panel], panels["mark"][panel], distance[panel, node]
        # Each node is measured from a fixed landmark: its own, or else the nearest.
        offsets = (anchor[:, None] - marks) + step[:, None]
        is_own = (own[:, None] == np.arange(marks.size)) & np.isfinite(offsets)
        origin = np.where(is_own, -1, np.fmin(np.abs(offsets), np.inf)).argmin(axis=1)
        offset = np.where(is_own.any(axis=1), step, offsets[np.arange(origin.size), origin])
        has_digits = np.isfinite(offset) & (is_own.any(axis=1) | (np.abs(offset) > 1e-3 * np.abs(anchor)))
        for mark, side in sorted(set(zip(origin[has_digits], np.sign(offset[has_digits]), strict=True))):
            if (mark, side) not in self._fits:
                self._fits[mark, side] = Interpolant(functools.partial(self._beside, mark, side), 0, math.inf)
            mine = np.flatnonzero(has_digits & (origin == mark) & (np.sign(offset) == side))
            values = self._fits[mark, side](np.abs(offset[mine])) * np.abs(step[mine] / offset[mine])
            mine, values = mine[np.isfinite(values)], values[np.isfinite(values)]
            nodes = panel[mine], node[mine]
            g[nodes], noise[nodes], lost[nodes] = values, _FITTED * np.abs(values), False

    def _beside(self, mark: int, side: float, distances: Array) -> Array:
        """The integrand times the distance, from Arb. It gives up at a failure, which is slow."""
        values = np.full(distances.size, np.nan)
        place = Add(self.marks[mark].expression, _DISTANCE, evaluate=False)
        for i, distance in enumerate(distances):
            values[i] = self._weighted.roughly({_DISTANCE: float(side * distance), self.x: place})
            if math.isnan(values[i]):
                break
        return values


def _places(panels: Any, s: Array) -> Array:
    return panels["anchor"] + panels["reach"] * np.exp(panels["way"] * s)


def _point(columns: Columns, row: int) -> dict[Symbol, Any]:
    return {symbol: float(column[row]) for symbol, column in columns.items()}


def _remainder(g: Array, s: Array, end: Array) -> tuple[Array, Array]:
    """The integral beyond each panel if g goes on decaying as it ends, and how far that is in doubt."""

    def beyond(first: int, second: int) -> Array:
        rate = np.log(np.abs(g[:, first] / g[:, second])) / (s[:, second] - s[:, first])
        return np.where(rate > 1e-6, g[:, -1] * np.exp(rate * (s[:, -1] - end)) / rate, g[:, -1] * np.inf)

    rest, earlier = (np.where(g[:, -1] == 0, 0, beyond(*nodes)) for nodes in ((-4, -1), (-9, -4)))
    return rest, np.where(np.isinf(rest), np.inf, np.abs(rest - earlier))

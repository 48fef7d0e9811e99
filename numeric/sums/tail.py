"""Bounds on the tail of a sum near one threshold, refined until they are close enough."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from workings.numeric.sums.inversion import (
    Inversion,
    TailValue,
    cumulants,
    saddle,
    saddle_place,
    window,
    window_tilts,
)
from workings.numeric.sums.lattice import Copies, Lattice, on_integers, rounded

_PILOT_CELLS = 256
_MOST_CELLS = 2**22
_MOST_POINTS = 2**24
_WIDEST_BAND = 0.35  # cycles per lattice step
_FEW = 12  # with fewer copies to move, rounding them to the lattice itself is cheapest


class Bounds(NamedTuple):
    """A value, and two numbers between which the true one lies."""

    lower: float
    value: float
    upper: float


@dataclass(frozen=True)
class Part:
    """Copies of a law, and the range outside which their mass is accounted for as a whole."""

    copies: Copies
    low: float
    high: float
    pilots: dict[float, tuple[Lattice, Lattice]] = field(default_factory=dict)  # the last, by its width


@dataclass(frozen=True)
class _Grid:
    step: float
    band: float  # cycles per unit of the sum; 0 if the laws are rounded to the lattice itself
    points: int
    outside: float


class Tail:
    """P(S > x) for x near `threshold`, which must lie above the least value of the sum.

    It starts as a rough estimate. `refine` makes bounds of it.
    """

    def __init__(self, parts: Sequence[Part], threshold: float, integers: bool) -> None:
        self._parts, self.threshold, self._integers = parts, threshold, integers
        self._least = sum(part.copies.count * part.low for part in parts)
        self._room = threshold - self._least
        # One copy that rises further than the room decides the matter, so the laws are cut off there.
        self._widest = min(max(part.high - part.low for part in parts), 1.3 * self._room + integers)
        self._step = 1.0 if integers else self._widest / _PILOT_CELLS
        for part in parts:
            if self._widest not in part.pilots:
                part.pilots.clear()
                part.pilots[self._widest] = self._lattice(part, self._step, 0.0, 2048)
        self._sides = self._paired([part.pilots[self._widest] for part in parts])
        self._pilot = [
            (replace(down, masses=(down.masses + up.masses) / 2), count)
            for (down, count), (up, _) in zip(*self._sides, strict=True)
        ]
        self._pilot_step = self._step
        tilt = saddle(self._pilot, self._room / self._step)
        self._tilt, self._changes = tilt / self._step, np.array(window_tilts(self._pilot, tilt)) / self._step
        deviation = np.sqrt(cumulants(self._pilot, tilt)[2]) * self._step
        self.scale = min(1 / (self._tilt + 0.5 / deviation), self._room)  # over which the tail falls by e
        self._margin = min(self.scale / 2, self._room / 4)
        self._inversions: list[Inversion] = []

    def estimate(self) -> float:
        """The tail at the threshold on a coarse lattice, with no bounds."""
        step = self._pilot_step
        place = self._room / step
        _, mean, variance = cumulants(self._pilot, self._tilt * step)
        if mean - place > 10 * np.sqrt(variance):
            return 1.0
        coarse = Inversion(self._pilot, self._tilt * step, self._scaled(step), (place, place), 1e-9, 0.0)
        return max(coarse.at(place).value, 0) + self._far(self._pilot, step, True)

    def guess(self, rate: float) -> float:
        """A threshold near the one for `rate`, if the laws are not cut off much below that."""
        return self._least + saddle_place(self._pilot, rate) * self._pilot_step

    def refine(self, tolerance: float) -> "Tail":
        """Bring the bounds within `tolerance` of each other, or as near as the limits on size allow."""
        if self._inversions:
            return self
        low, high = window(self._pilot, self._tilt * self._pilot_step, self._scaled(self._pilot_step), 1e-14)
        place = self._room / self._pilot_step
        finest = max((max(high, place) - min(low, place)) * self._pilot_step, self._widest) / _MOST_CELLS
        grid = self._first_grid(tolerance)
        for _ in range(4):
            step = 1.0 if self._integers else max(min(grid.step, self._pilot_step), finest)
            grid = replace(grid, step=step, band=min(grid.band, _WIDEST_BAND / step))
            self._invert(grid)
            lower, value, upper = self.at(self.threshold)
            if upper - lower <= tolerance * lower:
                break
            finer = self._finer(grid, tolerance * max(value, 1e-300), finest)
            if finer == grid:
                break
            grid = finer
        return self

    def _first_grid(self, tolerance: float) -> _Grid:
        shift, outside = tolerance * self.scale, max(tolerance * 1e-3, 1e-14)
        cells = [
            (count, lattice.tilted_cells(self._tilt * self._pilot_step)) for lattice, count in self._pilot
        ]
        moved = sum(count * masses.sum() for count, masses in cells)
        if self._integers or moved < _FEW:
            return _Grid(shift / (1.2 * moved + 1), 0.0, 0, outside)
        gap = self._pilot_step * sum(count * np.sqrt(masses).sum() ** 2 for count, masses in cells)
        band = 3.5 / shift
        return _Grid(_WIDEST_BAND / band, band, int(min(4 * gap / shift, _MOST_POINTS)), outside)

    def _finer(self, grid: _Grid, allowed: float, finest: float) -> _Grid:
        """The grid on which each of the four errors should keep to its share of what is allowed."""
        down, up = self._readings(self.threshold)
        rounding = abs(up.value - down.value) / (0.28 * allowed)
        blur, drift, wrap = np.add(down[1:], up[1:]) / (np.array([0.55, 0.1, 0.02]) * allowed)
        outside = max(grid.outside / max(wrap, 1), 1e-14)
        if not grid.band:
            step = 1.0 if self._integers else max(grid.step / max(rounding / 3, 1), finest)
            return replace(grid, step=step, outside=outside)
        more = min(max(blur, 1), 1e6)
        step = grid.step / max(min(more * np.sqrt(drift), 16 * more), 1)
        step = max(min(step, _WIDEST_BAND / (grid.band * more)), finest)
        # Once the lattice can be no finer, a narrower band is what lessens its error.
        balance = min((blur * 0.55 / (drift * 0.2)) ** (1 / 3), more) if drift else more
        band = grid.band * (balance if grid.step == finest else more)
        cells = self._widest / grid.step
        points = int(min((grid.points + cells) * rounding, _MOST_POINTS)) if rounding > 1 else grid.points
        return _Grid(step, min(band, _WIDEST_BAND / step), points, outside)

    def _invert(self, grid: _Grid) -> None:
        self._step = step = grid.step
        if not self._integers:
            self._sides = self._paired(
                [self._lattice(part, step, self._tilt, grid.points) for part in self._parts]
            )
        places = (self._room - self._margin) / step, (self._room + self._margin) / step
        band = grid.band * step
        self._inversions = [
            Inversion(side, self._tilt * step, self._scaled(step), places, grid.outside, band)
            for side in self._sides
        ]

    def covers(self, threshold: float) -> bool:
        """Whether `at` can be asked about this threshold."""
        return abs(threshold - self.threshold) <= self._margin

    def at(self, threshold: float) -> Bounds:
        """Bounds on P(S > threshold), after `refine`."""
        down, up = self._readings(threshold)
        sure, possible = (
            self._far(self._sides[0], self._step, True),
            self._far(self._sides[1], self._step, False),
        )
        lower = min((sure + max(down.value - sum(down[1:]), 0)) * (1 - 1e-9), 1)
        upper = min((possible + max(sum(up), 0)) * (1 + 1e-9), 1)
        value = min(max(sure + (down.value + up.value) / 2, lower), upper)
        return Bounds(float(lower), float(value), float(upper))

    def _readings(self, threshold: float) -> list[TailValue]:
        return [inversion.at((threshold - self._least) / self._step) for inversion in self._inversions]

    def _far(self, side: Sequence[tuple[Lattice, int]], step: float, surely: bool) -> float:
        """The chance that a copy falls past its lattice, or only where that `surely` passes the threshold."""
        present = within = 0.0
        for lattice, count in side:
            decisive = (len(lattice.masses) - 1) * step >= self._room + self._margin
            present += count * np.log1p(-min(lattice.lost, 1 - 1e-16))
            if decisive or not surely:
                within += count * np.log1p(-min(lattice.beyond / max(1 - lattice.lost, 1e-16), 1 - 1e-16))
        return -np.exp(present) * np.expm1(within)

    def _scaled(self, step: float) -> tuple[float, float]:
        return self._changes[0] * step, self._changes[1] * step

    def _lattice(self, part: Part, step: float, tilt: float, points: int) -> tuple[Lattice, Lattice]:
        high = min(part.high, part.low + self._widest)
        if self._integers:
            return on_integers(part.copies, part.low, np.ceil(high))
        return rounded(part.copies, part.low, high, step, tilt, points)

    def _paired(self, pairs: Sequence[tuple[Lattice, Lattice]]) -> list[list[tuple[Lattice, int]]]:
        counts = [part.copies.count for part in self._parts]
        return [list(zip(side, counts, strict=True)) for side in zip(*pairs, strict=True)]

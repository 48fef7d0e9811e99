"""Landmarks that no formula gives, such as where sin(t) passes 0.999, found by following parts on a grid.

A feature of the whole may be far narrower than the grid, while the parts that cause it are broad.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workings.numeric.evaluation.floats.arrays import Array
from workings.numeric.evaluation.floats.rounding import Estimate

Level = Callable[[Array], Estimate]

_EVEN = np.linspace(0, 1, 4096)
_WINDOW = 256.0  # how much of an endless range the even grid covers
_OFFSETS = np.union1d(np.geomspace(1e-9, 1e9, 700), np.geomspace(1e-100, 1e100, 200))
_ZOOM = np.linspace(0, 1, 65)
_NEARBY = np.ones(33)


class Scan(NamedTuple):
    """The `places` found, and the points of the `grid` at which they are too `crowded` to be told apart."""

    places: Array
    grid: Array
    crowded: Array
    blur: float = 0.0  # how far rounding may have moved the roots, in all


def scan(levels: list[Level], lower: float, upper: float, *, roots: bool = True, turns: bool = True) -> Scan:
    """The roots and the turning points of some functions, between `lower` and `upper`."""
    start = lower if np.isfinite(lower) else min(upper, 0) - _WINDOW
    stop = upper if np.isfinite(upper) else max(lower, 0) + _WINDOW
    offsets = [end + way * _OFFSETS for end in {start, stop, 0} for way in (1, -1)]
    grid = np.unique(np.concatenate([start + (stop - start) * _EVEN, *offsets]))
    grid = grid[(grid >= lower) & (grid <= upper)]
    found, crowded, blur = [np.empty(0)], np.zeros(grid.size), 0.0
    for level in levels if grid.size > _NEARBY.size else ():
        value, error = _with_error(level(grid))
        known = np.flatnonzero(np.isfinite(value))
        before, after = _changes(np.diff(value[known]), error[known[1:]] + error[known[:-1]])
        rising, before, after = (
            value[known[before + 1]] > value[known[before]],
            known[before],
            known[after + 1],
        )
        crowded[before[1:][np.diff(before) < 3]] = 1
        crowded = np.convolve(crowded, _NEARBY, "same").clip(0, 1) if crowded.any() else crowded
        clear = crowded[before] == 0
        tops = _turns(level, grid[before[clear]], grid[after[clear]], np.where(rising[clear], 1, -1))
        found += [tops] if turns else []
        if roots:  # two roots may lie close on either side of a turning point
            x = np.union1d(grid, tops)
            left, right = (x[side] for side in _changes(*_with_error(level(x))))
            clear = np.interp(left, grid, crowded) == 0
            found.append(_roots(level, left[clear], right[clear]))
            blur += _blur(level, found[-1], (right - left)[clear] / 1e4)
    return Scan(np.unique(np.concatenate(found)), grid, crowded, blur)


def _with_error(found: Estimate) -> tuple[Array, Array]:
    error = found.error()
    return found.value, np.broadcast_to(0.0 if error is None else error, found.value.shape)


def _blur(level: Level, roots: Array, step: Array) -> float:
    (before, error), (after, _) = (_with_error(level(roots + way * step)) for way in (-1, 1))
    return float(np.nansum(np.minimum(2 * error / np.abs(after - before), 1e4) * step))


def _changes(value: Array, error: Array) -> tuple[Any, Any]:
    """The places on either side of each change of sign that rounding cannot explain."""
    sure = np.flatnonzero(np.abs(value) > 2 * error)
    changed = np.flatnonzero(np.diff(np.sign(value[sure])))
    return sure[changed], sure[changed + 1]


def _turns(level: Level, left: Array, right: Array, side: Any) -> Array:
    rows = np.arange(left.size)
    for _ in range(7 if left.size else 0):
        x = left[:, None] + (right - left)[:, None] * _ZOOM
        heights = np.fmax(side[:, None] * level(x.ravel()).value.reshape(x.shape), -np.inf)
        best = heights.argmax(axis=1).clip(1, _ZOOM.size - 2)
        left, right = x[rows, best - 1], x[rows, best + 1]
    return (left + right) / 2


def _roots(level: Level, left: Array, right: Array) -> Array:
    rows = np.arange(left.size)
    for _ in range(9 if left.size else 0):
        x = left[:, None] + (right - left)[:, None] * _ZOOM
        x[:, -1] = right
        signs = np.sign(level(x.ravel()).value.reshape(x.shape))
        past = (signs[:, 1:] != signs[:, :1]).argmax(axis=1)
        left, right = x[rows, past], x[rows, past + 1]
    return right

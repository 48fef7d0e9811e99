"""The screen's rules for integrals, series, limits and derivatives, which have fixed nodes and are quick.

The function takes an array with one more axis in front, and keeps it. Where a method cannot vouch for
its result, the result is NaN.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Body = Callable[[Array], Array]
NOISE = 1e-12  # a sum this much smaller than its terms is 0
SERIES_TERMS = 128
_STENCIL = np.array([1 / 280, -4 / 105, 1 / 5, -4 / 5, 0, 4 / 5, -1 / 5, 4 / 105, -1 / 280])
_CUTS = np.array([12, 16, 24, 32, 48, 64, 96, 128])


def column(values: Array, axes: int) -> Array:
    """`values` along a new axis in front of `axes` others."""
    return values.reshape(-1, *(1,) * axes)


def snapped(total: Array, scale: Array, noise: float = NOISE) -> Array:
    """A sum, with 0 where it is no more than the rounding error of its terms."""
    return np.where(abs(total) < noise * scale, 0.0, total)


@cache
def _double_exponential(step: float) -> tuple[Array, Array, Array]:
    t = step * np.arange(-round(4 / step), round(4 / step) + 1)
    return t, np.pi / 2 * np.sinh(t), step * np.pi / 2 * np.cosh(t)


def integral(body: Body, lower: Array, upper: Array, axes: int, fine: bool, room: int) -> Array:
    """By two Gauss rules if they agree, as they do on a smooth integrand, and else by a sturdier rule.

    `room` is the most nodes that memory allows.
    """
    if np.isfinite(lower + upper).all() and room >= 27:
        (coarse, coarse_weights), (nodes, weights) = map(_gauss, (16, 24) if fine else (11, 16))
        values = body(lower + (upper - lower) * column(np.concatenate([coarse, nodes]), axes)) * (
            upper - lower
        )
        terms = values * column(np.concatenate([coarse_weights, weights]), axes)
        rough, total, scale = (
            terms[: len(coarse)].sum(axis=0),
            terms[len(coarse) :].sum(axis=0),
            abs(terms).sum(axis=0),
        )
        if not np.any(abs(total - rough) > 1e-9 * scale):
            return snapped(total, scale)
    if room < 100:
        return np.asarray(np.nan)
    return _double_exponential_integral(body, lower, upper, axes, fine)


@cache
def _gauss(count: int) -> tuple[Array, Array]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2


def _double_exponential_integral(body: Body, lower: Array, upper: Array, axes: int, fine: bool) -> Array:
    """This rule copes with infinite ranges and singular ends."""
    t, u, du = (column(part, axes) for part in _double_exponential(1 / 32 if fine else 1 / 12))
    open_below, open_above = bool(np.isinf(lower).any()), bool(np.isinf(upper).any())
    if open_below and open_above:
        x, weight = np.sinh(u / 2), du / 2 * np.cosh(u / 2) * (np.sign(upper) - np.sign(lower)) / 2
    elif open_below or open_above:
        start, direction = (upper, np.sign(lower)) if open_below else (lower, np.sign(upper))
        x, weight = start + direction * np.exp(u), du * np.exp(u) * (-direction if open_below else direction)
    else:
        near = (upper - lower) / (1 + np.exp(2 * abs(u)))
        x, weight = np.where(t < 0, lower + near, upper - near), (upper - lower) * du / (2 * np.cosh(u) ** 2)
    terms = body(x) * weight
    # Far out, a product of a huge and a tiny factor overflows. Had it mattered, the two rules would differ.
    terms = np.where(np.isfinite(terms) | (abs(t) < 1.3), terms, 0.0)
    total, scale = terms.sum(axis=0), abs(terms).sum(axis=0)
    error = abs(total - 2 * terms[::2].sum(axis=0)) + abs(terms[0]) + abs(terms[-1])
    lost = (scale == 0) & ~np.isfinite(weight).all(axis=0)
    return np.where((error <= (1e-7 if fine else 1e-4) * scale) & ~lost, snapped(total, scale), np.nan)


def _extrapolated(steps: Array, values: Array) -> tuple[Array, Array]:
    """The value at step 0 of the polynomial through the values, and an estimate of its error."""
    rows, previous = list(values), values[-1]
    for width in range(1, len(steps)):
        previous = rows[-1]
        rows = [
            (steps[i] * rows[i + 1] - steps[i + width] * rows[i]) / (steps[i] - steps[i + width])
            for i in range(len(rows) - 1)
        ]
    return rows[0], abs(rows[0] - previous)


def series(terms: Array) -> Array:
    """The sum of an infinite series, from its first SERIES_TERMS terms."""
    size = abs(terms[:24]).max(axis=0)
    settled = np.logical_or.accumulate(abs(terms[23:]) < 1e-18 * size, axis=0)
    terms = np.concatenate([terms[:23], np.where(settled & ~np.isfinite(terms[23:]), 0.0, terms[23:])])
    partial, scale = terms.cumsum(axis=0), abs(terms).sum(axis=0)
    slow, error = _extrapolated(1 / _CUTS, partial[_CUTS - 1])
    converges = (error < 1e-7 * abs(slow)) & (abs(terms[-1]) < 0.7 * abs(terms[SERIES_TERMS // 2 - 1]))
    fast = abs(terms[-8:]).max(axis=0) <= 1e-11 * scale
    return np.where(fast, snapped(partial[-1], scale), np.where(converges, slow, np.nan))


def limit(body: Body, target: Array, side: Array | np.float64, axes: int) -> Array:
    """The limit from one side: by extrapolation, or else from values extremely near the target."""
    near, far = 1 / (4.0 * _CUTS), 10.0 ** -np.array([1, 2.5, 3, 15, 30, 60, 120])
    steps = column(np.concatenate([near, far]), axes)
    x = np.where(np.isinf(target), np.sign(target) / steps, target + side * steps)
    values = body(x) + 0 * steps
    value, error = _extrapolated(near, values[: len(near)])
    scale = abs(values[: len(near) + 1]).max(axis=0)
    result = np.full(np.shape(value), np.nan)
    for at in (-5, -3, -1):  # each pair of far values may settle it, and the farthest that does is kept
        a, b = values[at - 1], values[at]
        vanishes = (abs(b) <= abs(a)) & (abs(b) < 1e-12 * scale)
        # Rounding can settle on a false limit, as in (1 + 1/n)^n, but not on one that was being approached.
        approached = abs(b - values[-5]) <= abs(values[-7] - values[-5]) / 2
        result = np.where(vanishes, 0.0, np.where((abs(a - b) < 1e-10 * abs(b)) & approached, b, result))
    return np.where(error < 1e-8 * scale, snapped(value, scale, 1e-7), result)


def derivative(body: Body, x: Array, axes: int) -> Array:
    """By central differences of the eighth order. `body` takes the offsets from x."""
    step = 0.004 * np.where(x == 0, 1.0, np.minimum(abs(x), np.maximum(1.0, 1e-6 * abs(x))))
    values = body(column(np.arange(-4.0, 5.0), axes) * step)
    terms = values * column(_STENCIL, axes)
    total, scale = terms.sum(axis=0), abs(terms).sum(axis=0)
    rough = np.broadcast_to(values, terms.shape)
    rough = (rough[5] - rough[3]) * 2 / 3 - (rough[6] - rough[2]) / 12
    smooth = abs(total - rough) <= 1e-3 * abs(total) + 1e-9 * scale
    return np.where(smooth, snapped(total, scale, 1e-13) / step, np.nan)

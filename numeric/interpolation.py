"""Many values of a slow function of one variable, from a few."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from workings.numeric.floats import Array

_DEGREE = 20
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE))
_FEW = 3 * _DEGREE
_TOLERANCE = 5e-12
_BLOCK = 2**14


def interpolated(function: Callable[[Array], Array], x: Array) -> Array:
    """`function(x)` to about 1e-11 of each value, for a function that is smooth but at a few points.

    The sorted points are halved until a Chebyshev series fits a run of them, or the run is short.
    """
    if x.size <= _FEW:
        return function(x)
    points, back = (x, None) if np.all(x[1:] > x[:-1]) else np.unique(x, return_inverse=True)
    values = np.empty(points.size)
    finite = np.flatnonzero(np.isfinite(points))
    direct = [np.flatnonzero(~np.isfinite(points))]
    runs = [(int(finite[0]), int(finite[-1]) + 1)] if finite.size else []
    while True:
        direct += [np.arange(*run) for run in runs if run[1] - run[0] <= _FEW]
        if not (runs := [run for run in runs if run[1] - run[0] > _FEW]):
            break
        probes = [_probes(points[slice(*run)]) for run in runs]
        found = function(np.concatenate(probes)).reshape(len(runs), -1)
        failed = [
            run
            for run, at, known in zip(runs, probes, found, strict=True)
            if not _fill(values[slice(*run)], points[slice(*run)], at, known)
        ]
        runs = [half for a, b in failed for half in ((a, (a + b) // 2), ((a + b) // 2, b))]
    if (rest := np.concatenate(direct)).size:
        values[rest] = function(points[rest])
    return values if back is None else values[back]


def _probes(points: Array) -> Array:
    """The nodes, and then some of the points themselves, at which the fit is tried."""
    nodes = points[0] * (1 - _NODES) / 2 + points[-1] * (1 + _NODES) / 2
    return np.concatenate([nodes, points[[1, points.size // 3, 2 * points.size // 3, -2]]])


def _fill(out: Array, points: Array, at: Array, known: Array) -> bool:
    if np.all(known == known[0]) or np.isnan(known).all():
        out[:] = known[0]
        return True
    if not (np.isfinite(known).all() and (np.all(known > 0) or np.all(known < 0))):
        return False
    with np.errstate(all="ignore"):
        # An error in the logarithm is a relative error, and a tail is nearly a polynomial there.
        reference = known[_DEGREE // 2]
        logs = np.log(known / reference)
        series = _TO_COEFFICIENTS @ logs[: _DEGREE + 1]
        width = points[-1] - points[0]
        misfit = chebyshev.chebval(2 * (at - points[0]) / width - 1, series) - logs
        if not max(np.abs(series[-3:]).max(), np.abs(misfit).max()) <= _TOLERANCE:
            return False
        series = chebyshev.chebtrim(series, _TOLERANCE / 100)
        for start in range(0, points.size, _BLOCK):
            t = 2 * (points[start : start + _BLOCK] - points[0]) / width - 1
            out[start : start + _BLOCK] = reference * np.exp(chebyshev.chebval(t, series))
    return True

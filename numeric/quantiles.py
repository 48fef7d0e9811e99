"""The inverse of a distribution function that may have jumps and flat stretches."""

from collections.abc import Callable, Sequence

import numpy as np

from workings.numeric.evaluation.floats.arrays import Array, Index
from workings.numeric.evaluation.floats.interpolation import interpolated

_SCALES = 10.0 ** np.array([-6, -3, -1, 0, 1, 2, 3, 6, 12])
_SLACK = 1e-13  # a sum of masses may fall this far short of the level that it reaches exactly
_FLOOR = 640.0  # a quantile nearer to 0 than exp(-_FLOOR) is 0
_FARTHEST = 1e290


class Quantiles:
    """Quantiles from `share(x, above)`, the mass on either side of x, which is smooth between the `knots`."""

    def __init__(
        self,
        share: Callable[[Array, bool], Array],
        pmf: Callable[[Array], Array],
        knots: Sequence[float],
        support: tuple[float, float],
    ) -> None:
        self._share, self._support = share, support
        places = np.unique(np.clip([*knots, *support, 0, *_SCALES, *-_SCALES], *support))
        # With the upper side negated, both sides rise with x.
        levels = np.array([sign * share(places, sign < 0) for sign in (1, -1)])
        known = ~np.isnan(levels).any(axis=0)
        self._knots, self._levels = places[known], list(np.maximum.accumulate(levels[:, known], axis=1))
        self._is_bracketed = bool(known[0] and known[-1])
        self._jumps = pmf(self._knots)

    def __call__(self, q: Array, above: bool) -> Array:
        """The least x that has at most q above it, or else at least q at or below it."""
        x = np.full(q.size, np.nan)
        x[q == 0], x[q == 1] = self._support[::-1] if above else self._support
        if not self._is_bracketed:
            return x
        # Each quantile is found from its nearer tail, where the probability keeps its digits.
        for rows, p, side in (((q > 0) & (q <= 0.5), q, above), ((q > 0.5) & (q < 1), 1 - q, not above)):
            x[rows] = self._in_tail(p[rows], side)
        return x

    def _bracket(self, p: Array, above: bool) -> Index:
        reached = -p * (1 + _SLACK) if above else p * (1 - _SLACK)
        return np.minimum(np.searchsorted(self._levels[above], reached), self._knots.size - 1)

    def _in_tail(self, p: Array, above: bool) -> Array:
        knot = self._bracket(p, above)
        x = self._knots[knot]
        before = (self._levels[above] - self._jumps)[knot]
        between = (before > (-p if above else p) + _SLACK * p) & (knot > 0)
        if between.any():
            x[between] = interpolated(lambda levels: self._solve(levels, above), p[between])
        return x

    def _solve(self, p: Array, above: bool) -> Array:
        from scipy.optimize.elementwise import find_root

        def gap(x: Array, level: Array) -> Array:
            share = self._share(x, above)
            return (share - level) / (share + level)

        knot = np.maximum(self._bracket(p, above), 1)
        ends = [self._knots[knot - 1], self._knots[knot]]
        scaled = [_to_scale(end) for end in ends]
        found = find_root(
            lambda u, level: gap(_from_scale(u), level), scaled, args=(p,), tolerances={"xatol": 1e-13}
        )
        # With no change of sign, the root is within rounding of an end or beyond the search.
        nearer = np.where(np.abs(found.f_bracket[0]) < np.abs(found.f_bracket[1]), *ends)
        x = np.where(found.status == -1, nearer, np.clip(_from_scale(found.x), *ends))
        missed = (found.status == -1) & (np.abs(found.f_bracket).min(axis=0) > 1e-11)
        x[missed & np.isinf(ends).any(axis=0)] = np.nan
        # A law that is narrow for its distance from 0 needs the last bits, which the scale cannot give.
        if (rows := np.flatnonzero((found.status == 0) & (np.abs(found.f_x) > 1e-11))).size:
            last = find_root(gap, [_from_scale(end[rows]) for end in found.bracket], args=(p[rows],))
            x[rows] = np.where(last.status == 0, last.x, x[rows])
        return np.where(np.abs(x) < 2 * np.exp(-_FLOOR), 0.0, x)


def _to_scale(x: Array) -> Array:
    """A signed logarithm, on which a root is found to a relative accuracy."""
    return np.sign(x) * np.maximum(np.log(np.minimum(np.abs(x), _FARTHEST)) + _FLOOR, 0)


def _from_scale(u: Array) -> Array:
    return np.sign(u) * np.exp(np.abs(u) - _FLOOR)

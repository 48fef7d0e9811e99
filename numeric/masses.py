"""The point masses of a law, as a table and the tails that are too long for one."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from sympy import Dummy, Expr, Float, Symbol

from workings.derivations.errors import Unsolved
from workings.derivations.laws.law import Atom
from workings.numeric.compiled import Compiled, number
from workings.numeric.evaluation.floats.arrays import Array
from workings.numeric.evaluation.floats.formula import prepare
from workings.numeric.evaluation.floats.interpolation import interpolated
from workings.numeric.evaluation.floats.quadrature import Quadrature
from workings.numeric.sampling.panels import PanelSampler

_TABLE = 2**17  # this far from the peak, the Euler-Maclaurin formula gives a tail's sum to 1e-10
_MOST = 2**23
_SAME = 1e-15


class MassTail:
    """The masses of a family from the index `first` on, going one `way` to the index `last`."""

    def __init__(self, atom: Atom, first: float, last: float, way: int) -> None:
        assert atom.index is not None
        self._first, self._way, self._ends = first, way, (Dummy(), Dummy())
        self._count = abs(last - first) + 1
        self._at, self._mass = (Compiled(part, (atom.index,)) for part in (atom.at, atom.mass))
        self._integral = Quadrature(atom.mass, atom.index, *self._ends, prepare)
        self._rest = Quadrature(atom.mass, atom.index, self._ends[0], Float(last + way / 2), prepare)
        self.total = float(self._sum(np.zeros(1), beyond=True)[0])
        self.rising = bool(self._place(1.0) > self._place(0.0))
        ends = sorted((first - way / 2, last + way / 2))
        self._inversion = PanelSampler(
            Quadrature(atom.mass, atom.index, Float(ends[0]), Float(ends[1]), prepare)
        )

    def _place(self, offset: Any) -> Any:
        return self._at(self._first + self._way * offset)

    def _sum(self, offsets: Array, beyond: bool) -> Array:
        """The sum of the masses from each offset on, or else of those before it."""

        def direct(offsets: Array) -> Array:
            edges = self._first + self._way * (offsets - 0.5)
            columns = {self._ends[0]: edges, self._ends[1]: np.full(edges.size, self._first - self._way / 2)}
            area = np.abs((self._rest if beyond else self._integral)(columns, edges.size)[0])
            other = np.array([self._count if beyond else 0.0])
            slopes = self._slope(offsets) - (self._slope(other) if np.isfinite(other[0]) else 0)
            return area + (slopes if beyond else -slopes) / 24

        distinct, back = np.unique(offsets, return_inverse=True)
        return interpolated(direct, distinct)[back]

    def _slope(self, offsets: Array) -> Array:
        k = self._first + self._way * np.minimum(offsets, self._count - 1)
        return self._mass(k) - self._mass(k - self._way)

    def _passed(self, x: Array) -> Array:
        """How many of the masses come before the first that is past x."""
        counts = np.zeros(x.size)
        rows = np.flatnonzero((self._place(0.0) <= x) == self.rising)
        for step in 2.0 ** np.arange(52, -1, -1) if rows.size else ():
            tried = counts[rows] + step
            counts[rows] += step * (
                (tried <= self._count) & ((self._place(tried - 1) <= x[rows]) == self.rising)
            )
        if (far := counts == 2.0**53 - 1).any():
            counts[far] = self._far(x[far])
        return counts

    def _far(self, x: Array) -> Array:
        """The same count where floats are too coarse to hold it, by bisection of its logarithm."""
        power = np.full(x.size, 53.0)
        for step in 2.0 ** np.arange(9, -46, -1):
            power += step * ((power + step < 1000) & ((self._place(2 ** (power + step)) <= x) == self.rising))
        return np.minimum(2**power, self._count)

    def share(self, x: Array, above: bool) -> Array:
        """The mass above x, or else at or below it."""
        passed, beyond = self._passed(x), above == self.rising
        share = np.where((passed == 0) == beyond, self.total, 0.0)
        if (inside := (passed > 0) & (passed < min(self._count, 2.0**999))).any():
            share[inside] = self._sum(passed[inside], beyond)
        return share

    def floor(self, x: Array) -> tuple[Array, Array]:
        """The greatest place at or below x, or else the first, and its mass."""
        offsets = np.maximum(self._passed(x) - self.rising, 0)
        return self._place(offsets), self._mass(self._first + self._way * offsets)

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        """Draws from this tail alone."""
        return self._at(np.round(self._inversion.draw(rng, size)))


class Masses:
    """Distinct `places` in ascending order, with their `masses`, and any `tails`."""

    def __init__(self, atoms: Iterable[Atom]) -> None:
        self.tails: list[MassTail] = []
        self.limits: list[float] = []  # where the places of a family lead, if the table stops short
        found = [np.empty((2, 0))]
        for atom in atoms:
            if atom.index is None:
                found.append(np.array([[number(atom.at)], [number(atom.mass)]]))
                continue
            lower, upper = np.ceil(number(atom.lower)), np.floor(number(atom.upper))
            middle = lower if math.isfinite(lower) else upper + 1 if math.isfinite(upper) else 0.0
            if prepare(atom.mass).symbols:
                middle = prepare(atom.mass).peak(lower, upper, middle)
            if abs(middle) > 2**52:
                raise Unsolved("the point masses lie too far out for floats to tell them apart")
            found += self._run(atom, middle, upper, 1) + self._run(atom, middle - 1, lower, -1)
        places, masses = np.concatenate(found, axis=1)
        # A place beyond the range of a float stands at the last one.
        order = np.argsort(places := np.nan_to_num(places, nan=np.nan)[masses != 0])
        if np.isnan(places).any():
            raise Unsolved("a point mass has no finite place")
        places, masses = places[order], masses[masses != 0][order]
        new = np.diff(places, prepend=-np.inf) > _SAME * np.abs(places)
        self.places: Array = places[new]
        self.masses: Array = np.bincount(np.cumsum(new) - 1, masses).astype(float)
        self._below = np.concatenate([[0], np.cumsum(self.masses)])
        self._above = np.concatenate([np.cumsum(self.masses[::-1])[::-1], [0]])
        self.total = float(self._below[-1]) + sum(tail.total for tail in self.tails)

    def _run(self, atom: Atom, first: float, last: float, way: int) -> list[Array]:
        index: Symbol = atom.index
        at, mass = (Compiled(part, (index,)) for part in (atom.at, atom.mass))
        count, done, blocks, seen, previous = way * (last - first) + 1, 0, [], 0.0, 0.0
        if count == math.inf:
            self.limits.append(_limit(atom.at, index, way))
        while done < count:
            k = first + way * np.arange(done, done := int(min(max(2 * done, 64), count)))
            blocks.append(np.array([at(k), masses := mass(k)]))
            bulk = float(np.abs(masses).sum())
            seen += bulk
            # An open formula is dear, so its table stops where a draw would never get to.
            spent = bulk < 1e-17 * seen and prepare(atom.mass).is_open
            if math.isnan(bulk) or spent or (seen and not masses[-16:].any()) or done >= _MOST:
                break
            if _TABLE <= done < count and bulk < 64 * previous:
                self.tails.append(MassTail(atom, first + way * done, last, way))
                break
            previous = bulk
        if done < count < math.inf:
            self.limits.append(float(at(last)))
        return blocks

    def share(self, x: Array, above: bool) -> Array:
        """The mass above x, or else at or below it."""
        if not self.places.size:
            return np.zeros(x.size)
        table = (self._above if above else self._below)[np.searchsorted(self.places, x, side="right")]
        return sum((tail.share(x, above) for tail in self.tails), table)

    def pmf(self, x: Array) -> Array:
        """The mass at x, which may be off by a rounding error."""
        if not self.places.size:
            return np.zeros(x.size)
        slack = np.where(np.isinf(x), 0, _SAME * np.abs(x))
        near = np.minimum(np.searchsorted(self.places, x - slack), self.places.size - 1)
        table = np.where(np.abs(self.places[near] - x) <= slack, self.masses[near], 0)
        floors = (tail.floor(x) for tail in self.tails)
        return sum((np.where(place == x, mass, 0) for place, mass in floors), table)

    def snapped(self, x: Array) -> Array:
        """x, moved onto any place of a tail at which a search for a quantile has all but arrived."""
        for tail in self.tails:
            place = tail.floor(x + 1e-12 * np.abs(x))[0]
            x = np.where(np.isclose(place, x, 2e-12, 0), place, x)
        return x


def _limit(place: Expr, index: Symbol, way: int) -> float:
    near, far = Compiled(place, (index,))(way * np.array([1e50, 1e100]))
    if math.isnan(far) or abs(far) > 1.5 * abs(near):
        return math.copysign(math.inf, far)
    return 0.0 if abs(far) < abs(near) / 1.5 else float(far)

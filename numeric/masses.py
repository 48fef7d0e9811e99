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
from workings.numeric.evaluation.floats.quadrature import Quadrature
from workings.numeric.inversion import Inversion

_TABLE = 2**17  # past this many terms a tail's sum is its integral, to 1e-10
_MOST = 2**23
_SAME = 1e-15


class Tail:
    """The masses of a family from the index `first` on, going one `way` to the index `last`."""

    def __init__(self, atom: Atom, first: float, last: float, way: int) -> None:
        assert atom.index is not None
        self._first, self._way, self._start = first, way, Dummy()
        self._count = min(abs(last - first) + 1, 2.0**52)
        self._at, self._mass = (Compiled(part, (atom.index,)) for part in (atom.at, atom.mass))
        self._integral = Quadrature(atom.mass, atom.index, self._start, Float(last + way / 2), prepare)
        self.total = float(self._from(np.zeros(1))[0])
        self.rising = bool(self._place(1.0) > self._place(0.0))
        ends = sorted((first - way / 2, last + way / 2))
        self._inversion = Inversion(
            Quadrature(atom.mass, atom.index, Float(ends[0]), Float(ends[1]), prepare)
        )

    def _place(self, offset: Any) -> Any:
        return self._at(self._first + self._way * offset)

    def _from(self, offsets: Array) -> Array:
        distinct, back = np.unique(offsets, return_inverse=True)
        starts = self._first + self._way * (distinct - 0.5)
        return np.abs(self._integral({self._start: starts}, starts.size)[0])[back]

    def _passed(self, x: Array) -> Array:
        """How many of the masses come before the first that is past x."""
        counts = np.zeros(x.size)
        rows = np.flatnonzero((self._place(0.0) <= x) == self.rising)
        for step in 2.0 ** np.arange(52, -1, -1) if rows.size else ():
            tried = counts[rows] + step
            counts[rows] += step * (
                (tried <= self._count) & ((self._place(tried - 1) <= x[rows]) == self.rising)
            )
        return counts

    def share(self, x: Array, above: bool) -> Array:
        """The mass above x, or else at or below it."""
        far = self._from(self._passed(x))
        return far if above == self.rising else self.total - far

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
        self.tails: list[Tail] = []
        self.limits: list[float] = []  # where the places of an endless family lead
        found = [np.empty((2, 0))]
        for atom in atoms:
            if atom.index is None:
                found.append(np.array([[number(atom.at)], [number(atom.mass)]]))
                continue
            lower, upper = np.ceil(number(atom.lower)), np.floor(number(atom.upper))
            middle = lower if math.isfinite(lower) else upper + 1 if math.isfinite(upper) else 0.0
            found += self._run(atom, middle, upper, 1) + self._run(atom, middle - 1, lower, -1)
        places, masses = np.concatenate(found, axis=1)
        order = np.argsort(places := places[masses != 0])
        places, masses = places[order], masses[masses != 0][order]
        new = np.diff(places, prepend=-np.inf) > _SAME * np.abs(places)
        self.places: Array = places[new]
        self.masses: Array = np.bincount(np.cumsum(new) - 1, masses).astype(float)
        if not np.isfinite(places).all():
            raise Unsolved("a point mass has no finite place")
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
                self.tails.append(Tail(atom, first + way * done, last, way))
                break
            previous = bulk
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
        near = np.minimum(np.searchsorted(self.places, x - _SAME * np.abs(x)), self.places.size - 1)
        table = np.where(np.isclose(self.places[near], x, _SAME, 0), self.masses[near], 0)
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

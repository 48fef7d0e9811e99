"""From the tilted Fourier transform of a lattice sum to bounds on the tail of the sum it stands for.

Positions are in lattice steps above the least value of the sum. With the tilt t and the tilted
law Q, P(S > x) = M(t) exp(-t x) E_Q[g(S - x)], where g(y) = exp(-t y) for y > 0 and 0 otherwise.
Three errors are bounded:

- g is replaced by a trigonometric polynomial, which misses it by at most a sum of Fejér kernels
  (Vaaler, "Some extremal functions in Fourier analysis", 1985);
- spreading a copy over the lattice keeps its mean, so it moves its transform at z by at most
  |z|^2 / 2 times the variance added;
- the mass that wraps round the period is bounded by Chernoff's inequality.
"""

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, next_fast_len, rfft

from workings.numeric.sums.lattice import Floats, Lattice

Complex = NDArray[np.complex128]
Terms = Sequence[tuple[Lattice, int]]

_ROUNDING = 4e-15  # covers floating point in one transform of unit mass
_STEEPEST = 600.0  # tilt times range, so that exp stays finite


def cumulants(terms: Terms, tilt: float) -> tuple[float, float, float]:
    """log M(tilt) of the lattice sum, and the mean and variance of its tilted law."""
    total = np.zeros(3)
    for lattice, count in terms:
        index = _index(lattice)
        weights, log_moment = _tilted(lattice.masses, tilt)
        mean = weights @ index
        total += count * np.array([log_moment, mean, weights @ (index - mean) ** 2])
    return total[0], total[1], max(total[2], 1e-12)


def _tilted(masses: Floats, tilt: float) -> tuple[Floats, float]:
    shift = max(tilt, 0) * (len(masses) - 1)
    weights = np.maximum(masses, 0) * np.exp(tilt * np.arange(len(masses)) - shift)
    moment = max(weights.sum(), 1e-300)
    return weights / moment, np.log(moment) + shift


def saddle(terms: Terms, at: float) -> float:
    """The tilt, 0 or more, that brings the mean near `at`. Any tilt is sound; this one is accurate."""
    low, high, tilt = 0.0, _STEEPEST / max(len(lattice.masses) for lattice, _ in terms), 0.0
    for _ in range(40):
        _, mean, variance = cumulants(terms, tilt)
        if (at - mean) ** 2 < 0.01 * variance or (tilt == 0 and mean > at):
            break
        low, high = (tilt, high) if mean < at else (low, tilt)
        newton = tilt + np.log(max(at, 1e-9) / max(mean, 1e-9)) * mean / variance
        tilt = newton if low < newton < high else (low + high) / 2
    return tilt


def saddle_place(terms: Terms, rate: float) -> float:
    """Roughly where the tail is `rate`, by the saddle-point approximation."""
    low, high, tilt = 0.0, _STEEPEST / max(len(lattice.masses) for lattice, _ in terms), 0.0
    for _ in range(30):
        log_moment, mean, variance = cumulants(terms, tilt)
        excess = log_moment - tilt * mean - np.log((2 + tilt * np.sqrt(2 * np.pi * variance)) * rate)
        if abs(excess) < 0.05 or (tilt == 0 and excess < 0):
            break
        low, high = (tilt, high) if excess > 0 else (low, tilt)
        newton = tilt + excess / (tilt * variance + np.sqrt(variance * abs(excess) / 2))
        tilt = newton if low < newton < high else (low + high) / 2
    return mean


def window_tilts(terms: Terms, tilt: float) -> tuple[float, float]:
    """The changes of tilt, down and up, with which Chernoff's inequality confines the sum best."""
    widest = max(len(lattice.masses) for lattice, _ in terms)
    sizes = np.array([0.02, 0.1, 0.3, 0.55, 1, 2]) * 5 / np.sqrt(cumulants(terms, tilt)[2])
    sizes = np.minimum(np.r_[sizes, 3 / widest], _STEEPEST / widest)
    changes = np.r_[-sizes, sizes]
    growth = np.zeros(len(changes))
    for lattice, count in terms:
        moments = _tilted(lattice.masses, tilt)[0] @ np.exp(np.outer(_index(lattice), changes))
        growth += count * np.log(moments + 1e-300)
    down, up = ((growth + 14) / np.abs(changes)).reshape(2, -1).argmin(axis=1)
    return -sizes[down], sizes[up]


def window(terms: Terms, tilt: float, changes: tuple[float, float], outside: float) -> tuple[float, float]:
    """Two places between which lies all of the tilted sum but a mass `outside`.

    Spreading only raises a moment generating function, so this holds for the unspread sum too.
    """
    here = _log_moment(terms, tilt)
    low, high = ((_log_moment(terms, tilt + by) - here - np.log(outside / 2)) / by for by in changes)
    return max(low, 0), min(high, sum(count * (len(lattice.masses) - 1) for lattice, count in terms))


def _log_moment(terms: Terms, tilt: float) -> float:
    return sum(count * _tilted(lattice.masses, tilt)[1] for lattice, count in terms)


def _index(lattice: Lattice) -> Floats:
    return np.arange(len(lattice.masses), dtype=float)


class TailValue(NamedTuple):
    """A tail, and bounds on its errors: from the band limit, the lattice, and the wrapping."""

    value: float
    blur: float
    drift: float
    wrap: float


class _Copy(NamedTuple):
    transform: Complex
    scatter: float
    origin: float
    times: int


def _transform(copies: Sequence[_Copy], orders: slice | NDArray[np.intp]) -> Complex:
    """The transform of the sum without its atom at 0, which is above no threshold."""
    whole = reduce(np.multiply, (copy.transform[orders] ** copy.times for copy in copies))
    return whole - prod(copy.origin**copy.times for copy in copies)


class Inversion:
    """The tail of one lattice sum at any place from `first` to `last`, which are 0 or more.

    `band` is the highest frequency used, in cycles per step. If it is 0, the lattice is the law itself.
    """

    def __init__(
        self,
        terms: Terms,
        tilt: float,
        changes: tuple[float, float],
        places: tuple[float, float],
        outside: float,
        band: float,
    ) -> None:
        first, last = places
        low, high = window(terms, tilt, changes, outside)
        self._tilt, self._outside, self._log_moment = tilt, outside, _log_moment(terms, tilt)
        self._reach = max(high, last) - first + 3
        longest = max(len(lattice.masses) for lattice, _ in terms)
        self.period = next_fast_len(int(max(self._reach + last - min(low, first) + 2, longest)), real=True)
        # Each copy's masses are tilted and scaled to a total of 1.
        factors = [np.exp(tilt * _index(lattice) - _tilted(lattice.masses, tilt)[1]) for lattice, _ in terms]
        copies = [
            _Copy(
                rfft(lattice.masses * factor, self.period),
                lattice.scatter @ factor * np.exp(tilt),
                lattice.origin * factor[0],
                count,
            )
            for (lattice, count), factor in zip(terms, factors, strict=True)
        ]
        self._first, self._band = int(first), band
        if band:
            self._band_limited(copies, int(self.period * band))
        else:
            self._on_lattice(copies)

    def _on_lattice(self, copies: Sequence[_Copy]) -> None:
        masses = irfft(_transform(copies, slice(None)), self.period)
        steps = np.arange(int(self._reach) + 1)
        weighted = np.roll(masses, -self._first)[: len(steps)] * np.exp(-self._tilt * steps)
        self._above = np.cumsum(weighted[::-1])[::-1]
        # The coefficients of g add up to less than twice the harmonic series.
        self._drift = 2 * (2 + np.log(self.period)) * _ROUNDING * sum(copy.times for copy in copies)

    def _band_limited(self, copies: Sequence[_Copy], degree: int) -> None:
        orders = np.arange(degree + 1)
        frequencies, ratio = 2 * np.pi / self.period * orders, orders / (degree + 1)
        squares = frequencies**2 + self._tilt**2
        log_size, growth = np.zeros((2, degree + 1))
        for copy in copies:
            modulus = np.maximum(np.abs(copy.transform[: degree + 1]), 1e-300)
            log_size += copy.times * np.log(modulus)
            growth += copy.times * np.log1p((squares * (copy.scatter / 2) + _ROUNDING) / modulus)
        # No transform of a measure of mass at most 1 is off by more than 2.
        error = np.minimum(np.exp(np.minimum(log_size + growth, 50)) * -np.expm1(-growth), 2)

        # Bounds on the coefficients tell which few of them matter; the rest count as error.
        spans = np.minimum((1 + np.exp(-self._tilt * self._reach)) / np.sqrt(squares + 1e-300), self._reach)
        sizes = 2 * (1 - ratio) * (1.6 * spans / self.period + 2 / (degree + 1))
        parts = sizes * (np.exp(log_size) + prod(copy.origin**copy.times for copy in copies))
        kept = parts > self._outside / (degree + 1)
        kept[0] = True
        self._drift = sizes @ error + parts[~kept].sum()
        self._frequencies = frequencies[kept]
        self._coefficients = self._kernel(ratio[kept], degree) * _transform(copies, np.flatnonzero(kept))

    def _kernel(self, ratio: Floats, degree: int) -> Complex:
        """The coefficients of Vaaler's polynomial for g, and those of the bound on its error."""
        z = self._tilt - 1j * self._frequencies
        end = np.exp(-z * self._reach)
        whole = -np.expm1(-self._tilt * self._reach) / self._tilt if self._tilt else self._reach
        integral = np.r_[whole, (1 - end[1:]) / z[1:]]
        taper = np.r_[1, np.pi * ratio[1:] * (1 - ratio[1:]) / np.tan(np.pi * ratio[1:]) + ratio[1:]]
        variation = 1 + end + self._tilt * integral
        both = np.stack([integral * taper / self.period, variation * (1 - ratio) / (2 * degree + 2)])
        both[:, 1:] *= 2  # for the negative frequencies
        return both

    def at(self, place: float) -> TailValue:
        """The mass of the sum above `place`."""
        if self._band:
            value, blur = (self._coefficients @ np.exp(1j * self._frequencies * place)).real
        else:
            above = self._above[min(int(place) + 1 - self._first, len(self._above) - 1)]
            value, blur = above * np.exp(self._tilt * (place - self._first)), 0.0
        scale = np.exp(min(self._log_moment - self._tilt * place, 600))
        return TailValue(scale * value, scale * abs(blur), scale * self._drift, scale * self._outside)

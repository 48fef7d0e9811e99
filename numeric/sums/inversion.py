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
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, next_fast_len, rfft

from workings.numeric.sums.lattice import Floats, Lattice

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


class Reading(NamedTuple):
    """A tail, and bounds on its errors: from the band limit, the lattice, and the wrapping."""

    value: float
    blur: float
    drift: float
    wrap: float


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
        self._reach = max(high, last) - first + 1
        longest = max(len(lattice.masses) for lattice, _ in terms)
        self.period = next_fast_len(int(max(self._reach + last - min(low, first) + 2, longest)), real=True)
        degree = int(self.period * (band or 0.5))
        self._frequencies = 2 * np.pi / self.period * np.arange(degree + 1)
        transform, self._error = self._transform(terms)
        self._masses = None if band else irfft(transform, self.period)
        if band:
            self._prepare(transform, degree)

    def _transform(self, terms: Terms) -> tuple[NDArray[np.complex128], Floats]:
        """The tilted transform of the sum without its atom at 0, and a bound on its error."""
        size = len(self._frequencies)
        curvature = (self._frequencies**2 + self._tilt**2) / 2
        log_size, angle, growth, atom = np.zeros(size), np.zeros(size), np.zeros(size), 1.0
        for lattice, count in terms:
            factors = np.exp(self._tilt * _index(lattice) - _tilted(lattice.masses, self._tilt)[1])
            one = rfft(lattice.masses * factors, self.period)[:size]
            modulus = np.maximum(np.abs(one), 1e-300)
            error = curvature * (lattice.scatter @ factors * np.exp(self._tilt)) + _ROUNDING
            log_size += count * np.log(modulus)
            angle += count * np.angle(one)
            growth += count * np.log1p(error / modulus)
            atom *= (lattice.origin * factors[0]) ** count
        # No transform of a measure of mass at most 1 is off by more than 2.
        bound = np.minimum(np.exp(np.minimum(log_size + growth, 50)) * -np.expm1(-growth), 2)
        return np.exp(log_size + 1j * angle) - atom, bound

    def _prepare(self, transform: NDArray[np.complex128], degree: int) -> None:
        """Multiply by the coefficients of the polynomial and of its error bound."""
        ratio = np.arange(degree + 1) / (degree + 1)
        z = self._tilt - 1j * self._frequencies
        end = np.exp(-z * self._reach)
        integral = np.r_[
            -np.expm1(-z[0] * self._reach) / z[0] if z[0] else self._reach, (1 - end[1:]) / z[1:]
        ]
        taper = np.r_[1, np.pi * ratio[1:] * (1 - ratio[1:]) / np.tan(np.pi * ratio[1:]) + ratio[1:]]
        variation = 1 + end + self._tilt * integral
        both = np.stack([integral * taper / self.period, variation * (1 - ratio) / (2 * degree + 2)])
        both[:, 1:] *= 2
        sizes = np.abs(both).sum(axis=0)
        contribution = sizes * np.abs(transform)
        kept = contribution > self._outside / (degree + 1)
        self._drift = sizes @ self._error + contribution[~kept].sum()
        self._coefficients = both[:, kept] * transform[kept]
        self._frequencies = self._frequencies[kept]

    def at(self, place: float) -> Reading:
        """The mass of the sum above `place`."""
        if self._masses is None:
            value, blur = (self._coefficients @ np.exp(1j * self._frequencies * place)).real
            drift = self._drift
        else:
            above = np.arange(np.floor(place) + 1, place + self._reach + 1e-9)
            value = self._masses[above.astype(int) % self.period] @ np.exp(-self._tilt * (above - place))
            blur, drift = 0.0, 2 * self._error.sum()
        scale = np.exp(min(self._log_moment - self._tilt * place, 600))
        return Reading(scale * value, scale * abs(blur), scale * drift, scale * self._outside)

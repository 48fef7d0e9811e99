"""A distribution against draws: the probability of every interval between a few edges is tested."""

from dataclasses import dataclass

import numpy as np

from workings.derivations.errors import InputError
from workings.numeric.evaluation.floats.arrays import Array
from workings.numeric.form import NumericForm
from workings.numeric.sampling.ties import Sampled
from workings.verify.sampling.confidence import proportion

_TAIL = np.array([0.001, 0.005, 0.02])
_BINS = _ATOMS = 24
_SLACK, _OPEN_SLACK = 1e-9, 1e-6  # for the error of quadrature, and of one within another


@dataclass(frozen=True)
class Discrepancy:
    """An interval whose share of the draws is too far from its probability."""

    lower: float
    upper: float
    probability: float
    share: float

    @property
    def event(self) -> str:
        """The interval, in words."""
        if np.isinf(self.lower) and np.isinf(self.upper):
            return "of any size"
        if np.isinf(self.lower) or np.isinf(self.upper):
            return f"up to {self.upper:.4g}" if np.isinf(self.lower) else f"above {self.lower:.4g}"
        if self.upper - self.lower < 1e-7 * max(abs(self.upper), 1e-3):
            return f"at {round((self.lower + self.upper) / 2, 9):.6g}"
        return f"between {self.lower:.4g} and {self.upper:.4g}"


def real(draws: Sampled) -> Sampled:
    """The draws, which must all be real."""
    if undefined := np.count_nonzero(np.isnan(draws.value)):
        share = f"{100 * undefined / draws.value.size:.2g}%"
        raise InputError(
            f"the expression has no real value in {share} of the draws: condition it on an event"
        )
    return draws


class Bins:
    """Edges at the quantiles of a `pilot` sample, and on both sides of the point masses.

    The pilot must not be among the draws that are counted. Nothing is tested but what lies `within`.
    """

    def __init__(
        self, form: NumericForm, pilot: Array, within: tuple[float, float] = (-np.inf, np.inf)
    ) -> None:
        pilot = np.sort(pilot[np.isfinite(pilot)])
        if not pilot.size:
            raise InputError("the expression is infinite in every draw")
        levels = np.concatenate([_TAIL, np.arange(1, _BINS) / _BINS, 1 - _TAIL])
        quantiles = pilot[(levels * pilot.size).astype(int)]
        self._scale = float(np.quantile(np.abs(pilot), 0.75, method="lower")) or 1.0
        places, masses = form.atoms
        atoms = places[np.argsort(-masses)[:_ATOMS]]
        above = np.concatenate([quantiles, atoms])
        edges = [above + 3 * self._blur(above), atoms - 3 * self._blur(atoms)]
        ends = np.array(within)
        ends += np.where(np.isfinite(ends), 3 * self._blur(ends) * [1, -1], 0)
        self.edges = np.unique(np.clip(np.concatenate([*edges, ends]), *ends))
        self.cdf = form.cdf(self.edges)
        if np.isnan(self.cdf).any():  # what quadrature cannot vouch for, it may reach from above
            self.cdf = np.where(np.isnan(self.cdf), form.mass - form.sf(self.edges), self.cdf)
        if (known := ~np.isnan(self.cdf)).mean() > 0.5:
            self.edges, self.cdf = self.edges[known], self.cdf[known]
        self._slack = _OPEN_SLACK if form.is_open else _SLACK

    def _blur(self, x: Array) -> Array:
        """How far rounding may have moved a draw."""
        return 1e-11 * np.abs(np.nan_to_num(x, posinf=0, neginf=0)) + 1e-13 * self._scale

    def count(self, draws: Sampled) -> Array:
        """How many draws are surely, and how many possibly, at or below each edge. Counts add up."""
        blur, (low, high) = self._blur(self.edges), draws.bounds
        below = [
            np.searchsorted(np.sort(end), self.edges + off, "right")
            for end, off in ((high, -blur), (low, blur))
        ]
        return np.where(self.edges == -np.inf, 0.0, below)

    def judge(self, counts: Array, draws: int, rate: float) -> tuple[Discrepancy | None, float]:
        """The worst interval if any fails, and the error left possible in the distribution function."""
        surely, possibly = counts
        a, b = np.triu_indices(surely.size, 1)
        least, most = np.maximum(surely[b] - possibly[a], 0), possibly[b] - surely[a]
        low, high = proportion(np.stack([least, most]), draws, rate / a.size)
        claimed = self.cdf[b] - self.cdf[a]
        excess = np.nan_to_num(np.maximum(low[0] - claimed, claimed - high[1]), nan=np.inf)
        resolution = float(np.maximum(claimed - low[0], high[1] - claimed)[a == 0].max())
        if excess.max() <= self._slack:
            return None, resolution
        # Of intervals that fail about as plainly as each other, the shortest says most.
        plainness = np.where(excess > self._slack, excess / (high[1] - low[0]), 0)
        worst = int(np.argmin(np.where(plainness >= 0.9 * plainness.max(), b - a, a.size)))
        return Discrepancy(
            self.edges[a[worst]], self.edges[b[worst]], claimed[worst], most[worst] / draws
        ), resolution

"""Monte Carlo tests that draw until they reject a claim or have the power that was asked for."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from workings.derivations.errors import InputError, Unsolved
from workings.numeric.evaluation.floats.arrays import Array
from workings.numeric.form import NumericForm
from workings.numeric.runs import Seed, chunks, generator
from workings.numeric.sampling.ties import Sampled
from workings.verify.sampling.bins import Bins, Discrepancy, real
from workings.verify.sampling.confidence import margin, proportion

DrawBounds = Callable[[np.random.Generator, int], Array]  # a row of the least values, and one of the most

_CHUNK = 2**15


class DrawSource(Protocol):
    """Independent draws, each `cost` times as dear as a plain one."""

    @property
    def cost(self) -> float:
        """The relative cost of a draw."""

    @property
    def is_exact(self) -> bool:
        """Whether the draws have the stated law for certain."""

    def draws(self, rng: np.random.Generator, size: int) -> Sampled:
        """The next draws."""


@dataclass(frozen=True)
class Plan:
    """How many draws at most, from which seed, and the chance of a false alarm over all looks at them."""

    draws: int
    seed: Seed
    rate: float

    def looks(self, trial: Callable[[np.random.Generator, int], Any]) -> Iterator[tuple[int, Any, float]]:
        """The number of draws, the sum of their summaries and the rate to test at, as the draws grow."""
        size = min(_CHUNK, max(self.draws // 64, 2**9), self.draws)
        last = -(-self.draws // size)
        stops = {min(last, math.ceil(1.5**k)) for k in range(math.ceil(math.log(last, 1.5)) + 2)}
        total: Any = 0
        for count, part in enumerate(chunks(trial, self.draws, seed=self.seed, chunk=size, executor=1), 1):
            total = total + part
            if count in stops:
                yield min(count * size, self.draws), total, self.rate / len(stops)


@dataclass(frozen=True)
class Interval:
    """An estimate from some draws, and bounds on the true value. They are infinite if none are known."""

    draws: int
    estimate: float
    lower: float
    upper: float
    spread: float = 0.0  # the standard deviation of one draw


def probabilities(count: DrawBounds, cover: float, plan: Plan) -> Iterator[Interval]:
    """Ever narrower bounds on a probability, from the sure and the possible hits in a region of `cover`."""
    for draws, hits, rate in plan.looks(count):
        (lower, _), (_, upper) = proportion(hits, draws, rate)
        yield Interval(draws, cover * hits.mean() / draws, cover * float(lower), cover * float(upper))


def means(
    source: DrawBounds, span: tuple[float, float], variance: float, claim: tuple[float, float], plan: Plan
) -> Iterator[Interval]:
    """Ever narrower bounds on a mean, from a known `span` of the values or a known bound on their `variance`.

    With only a variance, draws are clipped around the `claim`, a range of means. Then the bounds serve
    to test that claim, under which clipping moves the mean by variance / (4 * radius) at most.
    """
    (low, high), bias = span, 0.0
    radius = math.sqrt(variance * plan.draws / (19 * math.log(100 / plan.rate)))
    if 2 * radius < high - low:
        low, high, bias = claim[0] - radius, claim[1] + radius, variance / (4 * radius) if radius else 0.0
    shift = min(max(claim[0], low), high)

    def trial(rng: np.random.Generator, size: int) -> Array:
        offsets = np.clip(source(rng, size), low, high) - shift
        return np.array([offsets.sum(axis=1), np.square(offsets).sum(axis=1)])

    with np.errstate(all="ignore"):
        for draws, (totals, squares), rate in plan.looks(trial):
            seen = np.fmax(0.0, (squares - totals**2 / draws) / (draws - 1))
            if math.isfinite(variance) and seen.min() > 1.5 * variance and draws >= plan.draws / 64:
                raise Unsolved(
                    f"the draws have a variance near {seen.min():.3g}, "
                    f"above the stated bound of {variance:.3g}"
                )
            below, above = (margin(side, high - low, draws, rate) + bias for side in seen)
            least, most = shift + totals / draws
            yield Interval(draws, (least + most) / 2, least - below, most + above, math.sqrt(seen.min()))


def within(source: DrawSource, low: float, high: float) -> DrawBounds:
    """Bounds on the draws, which must be real and lie in the range on which a verdict will rest."""
    slack = 1e-9 * max(abs(end) for end in (low, high, 0) if math.isfinite(end))

    def checked(rng: np.random.Generator, size: int) -> Array:
        least, most = real(source.draws(rng, size)).bounds
        if least.max() > high + slack or most.min() < low - slack:
            extreme = least.max() if least.max() > high + slack else most.min()
            raise InputError(f"a draw of {extreme:.6g} is outside the range from {low:.6g} to {high:.6g}")
        return np.clip([least, most], low, high)

    return checked


def pairs(draw: DrawBounds) -> DrawBounds:
    """Half the squared difference of two draws, whose mean is the variance."""

    def halves(rng: np.random.Generator, size: int) -> Array:
        least, most = draw(rng, size) - draw(rng, size)[::-1]
        return np.square([np.clip(0, least, most), np.maximum(-least, most)]) / 2

    return halves


def fits(
    source: DrawSource, form: NumericForm, within: tuple[float, float], plan: Plan
) -> Iterator[tuple[int, Discrepancy | None, float]]:
    """The draws so far, the worst misfit of a law to them, and the error in it that they leave possible."""
    pilot = real(source.draws(generator(plan.seed, 0, 0), min(2**12, plan.draws))).value
    bins = Bins(form, pilot, within)
    if np.isnan(bins.cdf).any():
        raise Unsolved("the claimed law could not be integrated: it is not real, or has no finite mass")
    for draws, counts, rate in plan.looks(lambda rng, size: bins.count(real(source.draws(rng, size)))):
        yield draws, *bins.judge(counts, draws, rate)

"""A sum of independent copies of laws: its tail and its thresholds, between true bounds."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from math import expm1, floor, inf, isfinite, isnan, log, log1p
from numbers import Integral

import numpy as np
from scipy.optimize import brentq

from workings.derivations.errors import InputError, Unsolved
from workings.numeric.runs import Seed, Workers
from workings.numeric.sums.importance import DrawnCopies, SampledTail, sampled_tail
from workings.numeric.sums.lattice import Copies, Summand
from workings.numeric.sums.tail import Bounds, Part, Tail

MOST_COPIES = 10**6
LEAST_RATE = 1e-30


def sum_of_copies(law: Summand, count: int) -> "Total":
    """The sum of `count` independent copies of a law: a numeric form, or a frozen SciPy distribution."""
    if not isinstance(count, Integral) or not 1 <= count <= MOST_COPIES:
        raise InputError(
            f"the number of copies must be a whole number from 1 to {MOST_COPIES}, not {count!r}"
        )
    if not all(callable(getattr(law, name, None)) for name in ("sf", "ppf", "support")):
        raise InputError(
            f"a {type(law).__name__} has no sf, ppf and support: pass a law's numeric form, "
            "such as derive(...).numeric()"
        )
    return Total([Copies(law, int(count))])


class Total:
    """A sum of independent random variables. Two totals add up to another."""

    def __init__(self, terms: Sequence[Copies]) -> None:
        self._terms = tuple(terms)

    def __add__(self, other: "Total") -> "Total":
        return Total(self._terms + other._terms)

    @cached_property
    def _parts(self) -> list[Part]:
        return [Part(copies, *copies.range(1e-5 / copies.count)) for copies in self._terms]

    @cached_property
    def _least(self) -> float:
        return sum(part.copies.count * part.low for part in self._parts)

    @cached_property
    def _greatest(self) -> float:
        return sum(copies.count * float(copies.law.support()[1]) for copies in self._terms)

    @cached_property
    def _integers(self) -> bool:
        return all(part.copies.is_integer(part.low, part.high) for part in self._parts)

    def sf(self, threshold: float, tolerance: float = 1e-3) -> Bounds:
        """P(sum > threshold), with bounds that are `tolerance` apart in relative terms where that can be had.

        The bounds are true however wide they are, given the laws' own survival functions.
        """
        if isnan(threshold):
            raise InputError("the threshold is not a number")
        return self._evaluator(tolerance, [])(threshold)

    def isf(self, rate: float, tolerance: float = 1e-3) -> Bounds:
        """The least threshold with P(sum > threshold) <= rate, from tails good to `tolerance`."""
        if not LEAST_RATE <= rate < 1:
            raise InputError(f"a rate must be at least {LEAST_RATE:g} and less than 1, not {rate:g}")
        near: list[Tail] = []
        evaluate = self._evaluator(tolerance, near)
        if self._at_an_end(self._least).upper <= rate:  # type: ignore[union-attr]
            return Bounds(self._least, self._least, self._least)
        near.append(self._near(rate))
        start, scale = near[0].threshold, near[0].scale
        seen: dict[float, Bounds] = {}

        def tail(threshold: float) -> Bounds:
            if threshold not in seen:
                seen[threshold] = evaluate(threshold)
            return seen[threshold]

        close = 0.4 if self._integers else scale * tolerance / 30
        value = _crossing(lambda x: tail(x).value, rate, start, max(scale / 10, close), close)
        lower, _, upper = tail(value)
        width = max(scale * min(log(max(upper, rate) / max(lower, rate / 1e3)), 5), close)
        close = 0.4 if self._integers else max(close, width / 100)
        _crossing(lambda x: tail(x).lower, rate, value, width, close)
        _crossing(lambda x: tail(x).upper, rate, value, width, close)
        bottom = sum(copies.count * float(copies.law.support()[0]) for copies in self._terms)
        low = max((x for x, bounds in seen.items() if bounds.lower > rate), default=bottom)
        high = min((x for x, bounds in seen.items() if bounds.upper <= rate), default=inf)
        if self._integers and isfinite(low + high):
            low, value, high = floor(low) + 1.0, float(round(value)), float(floor(high))
        high = min(high, self._greatest)
        return Bounds(max(low, bottom), min(max(value, low), high), high)

    def sampled_sf(
        self, threshold: float, trials: int = 20_000, *, seed: Seed = 0, executor: Workers = None
    ) -> SampledTail:
        """P(sum > threshold) by importance sampling from the laws' quantiles: a cross-check of `sf`."""
        ends = np.geomspace(1e-14, 0.05, 80)
        edges = np.r_[0, ends, np.linspace(0.05, 0.95, 92)[1:-1], 1 - ends[::-1], 1 - 2**-53]
        sources = [DrawnCopies(copies.law.ppf, [edges], copies.count) for copies in self._terms]
        return sampled_tail(sources, threshold, trials, seed=seed, executor=executor)

    def _evaluator(self, tolerance: float, near: list[Tail]) -> Callable[[float], Bounds]:
        """A function for the tail, which keeps its last transform in `near`, for thresholds close by."""
        if not 1e-6 <= tolerance <= 1:
            raise InputError(f"the tolerance must lie between 1e-6 and 1, not {tolerance:g}")

        def evaluate(threshold: float) -> Bounds:
            if (plain := self._at_an_end(threshold)) is not None:
                return plain
            if not (near and near[0].covers(threshold)):
                near[:] = [Tail(self._parts, threshold, self._integers)]
            return near[0].refine(tolerance).at(threshold)

        return evaluate

    def _at_an_end(self, threshold: float) -> Bounds | None:
        """The tail where no convolution is needed."""
        if threshold >= self._greatest:
            return Bounds(0.0, 0.0, 0.0)
        if [copies.count for copies in self._terms] == [1]:
            return Bounds(*[self._terms[0].sf(threshold)] * 3)
        if threshold <= self._least:
            lost = self._some(lambda part: 1 - part.copies.sf(np.nextafter(part.low, -inf)))
            upper = self._some(lambda part: part.copies.sf(part.low)) if threshold == self._least else 1.0
            return Bounds(max(upper - lost, 0.0), upper, upper)
        if threshold > sum(part.copies.count * part.high for part in self._parts):
            return Bounds(0.0, 0.0, self._some(lambda part: part.copies.sf(part.high)))
        return None

    def _some(self, chance: Callable[[Part], float]) -> float:
        """The chance that an event happens to at least one copy."""
        chances = [(part.copies.count, chance(part)) for part in self._parts]
        if any(each >= 1 for _, each in chances):
            return 1.0
        return abs(expm1(sum(count * log1p(-each) for count, each in chances)))

    def _near(self, rate: float) -> Tail:
        """An unrefined tail about the threshold for `rate`."""
        if isfinite(self._greatest):
            jump = max(part.high - part.low for part in self._parts)
        else:
            # Were the others at their least, one copy alone would pass this at about the given rate.
            levels = [np.array([1 - max(rate / part.copies.count, 1e-12)]) for part in self._parts]
            jumps = (
                part.copies.law.ppf(q)[0] - part.low for part, q in zip(self._parts, levels, strict=True)
            )
            jump = float(max(jumps)) or max(part.high - part.low for part in self._parts)
        about = cache(
            lambda threshold: Tail(self._parts, max(threshold, self._least + jump * 1e-12), self._integers)
        )

        def estimate(threshold: float) -> float:
            plain = self._at_an_end(threshold)
            rough = plain.value if plain else about(threshold).estimate()
            return rate if abs(rough - rate) < 0.2 * min(rate, 1 - rate) else rough

        start = about(self._least + jump).guess(rate)
        found = _crossing(estimate, rate, start, about(start).scale / 2, jump * 1e-9)
        if not isfinite(found):
            raise Unsolved(f"no threshold with a rate of {rate:g} was found")
        return about(found)


def _crossing(tail: Callable[[float], float], rate: float, start: float, step: float, close: float) -> float:
    """Where a falling function meets `rate`, searched for in doubling steps from `start`."""

    def excess(x: float) -> float:
        return log(max(tail(x), 1e-300) / rate)

    here = excess(start)
    for _ in range(60):
        if here == 0:
            return start
        further = start + (step if here > 0 else -step)
        there = excess(further)
        if here * there < 0:
            return brentq(excess, start, further, xtol=close, disp=False)
        start, here, step = further, there, 2 * step
    return inf if here > 0 else -inf

"""Estimates of limits and of infinite sums. They can support or refute a claim, and never prove one."""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise

from flint import arb, ctx, fmpq

from workings.verify.methods.arithmetic import (
    Undefined,
    Unreachable,
    Value,
    add,
    ball,
    settled,
    subtract,
    whole,
)

_TERMS = 240
_SAFETY = 1000  # the radius of an estimate is this many times the last change in it


def limit(function: Callable[[Value], Value], end: Value, side: str, integer: bool | None) -> Value:
    """The limit, from values ever nearer the end. They must settle quickly, and alike from each side."""
    found = []
    with ctx.workprec(max(ctx.prec, 4000)):
        for way in (1, -1) if side == "+-" and not isinstance(end, float) else (-1 if side == "-" else 1,):
            # Odd, even and fractional steps, so that an oscillation is not sampled in time with itself.
            steps = [fmpq(3**40), fmpq(2 * 3**80), fmpq(3**160 + 2), fmpq(2 * 3**240 + 2)]
            steps = steps if integer else [step + fmpq(i + 1, 7) for i, step in enumerate(steps)]
            places = [
                (step if end > 0 else -step) if isinstance(end, float) else add(end, way / step)
                for step in steps
            ]
            try:
                values = [ball(function(place)) for place in places]
            except Undefined:
                continue  # a side on which the function is not defined does not count
            changes = [subtract(a, b).abs_upper() for a, b in pairwise(values)]
            floor = (1 + abs(values[-1])) * arb(2) ** -1000
            if not all(later <= earlier * 1e-6 + floor for earlier, later in pairwise(changes)):
                raise Unreachable
            found.append(values[-1] + arb(0, _SAFETY * changes[-1] + floor))
    if not found:
        raise Unreachable
    if not found[0].overlaps(found[-1]):
        raise Undefined
    return settled(found[0].union(found[-1]))


def series(term: Callable[[Value], Value], first: Value, last: Value) -> Value:
    """An infinite sum, if its terms fall geometrically or its partial sums can be extrapolated."""
    if first == -math.inf:
        start = fmpq(0) if last == math.inf else -last
        below = series(lambda k: term(-k), start, math.inf)
        return add(below, series(term, fmpq(1), last)) if last == math.inf else below
    if whole(first) is None:
        raise Unreachable
    with ctx.workprec(ctx.prec + 600):
        terms = [ball(term(first + k)) for k in range(_TERMS)]
        sums = list(accumulate(terms))
        early, middle, late = (
            max(t.abs_upper() for t in terms[stop - 20 : stop]) for stop in (_TERMS // 4, _TERMS // 2, _TERMS)
        )
        far = [ball(term(first + k)).abs_upper() for k in (1001, 10**4, 10**5 + 1, 10**6)]
        if not (late <= middle <= early and all(b <= a for a, b in pairwise([late, *far]))):
            raise Unreachable
        if late <= middle * 1e-12:
            return settled(sums[-1] + arb(0, _SAFETY * late + abs(sums[-1]) * arb(2) ** -500))
        alternating = all(a * b < 0 for a, b in pairwise(terms[-40:]))
        # Extrapolation also gives a value to a divergent series, so the terms must fall fast enough.
        if not far[-1] < far[1] * (0.5 if alternating else 0.005):
            raise Unreachable
        rough, fine = (_levin(terms, sums, count) for count in (30, 60))
        if not abs(rough - fine) < abs(fine) * 1e-9:
            raise Unreachable
        return settled(fine + arb(0, _SAFETY * (rough - fine).abs_upper() + abs(fine) * 1e-40))


def _levin(terms: list[arb], sums: list[arb], count: int) -> arb:
    """Levin's u-transform of the last `count` partial sums."""
    start = len(terms) - count - 1
    weights = [
        (-1) ** j * math.comb(count, j) * arb(start + j + 1) ** (count - 2) / terms[start + j]
        for j in range(count + 1)
    ]
    return sum(w * s for w, s in zip(weights, sums[start:], strict=True)) / sum(weights)

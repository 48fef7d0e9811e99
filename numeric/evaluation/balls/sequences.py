"""Estimates of limits and of infinite sums. They can support or refute a claim, and never prove one."""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise

from flint import acb, arb, ctx, fmpq

from workings.derivations.formulas.balls import (
    Undefined,
    Unknown,
    Unreachable,
    Value,
    add,
    ball,
    settled,
    subtract,
    whole,
)

LIMIT_BITS = 4000
_PROBES = 24
_SAFETY = 1000  # the radius of an estimate is this many times the last change in it


# The values of a function at some places, with None where it is undefined.
Sampler = Callable[[list[Value]], list[Value]]


def limit(sampler: Sampler, end: Value, side: str, integer: bool | None) -> Value:
    """The limit, from values ever nearer the end. They must settle, and alike from each side."""
    ways = (1, -1) if side == "+-" else (-1 if side == "-" else 1,)
    with ctx.workprec(max(ctx.prec, LIMIT_BITS)):
        sides = [
            _approached(sampler, end, way, integer) for way in ways[: 1 if isinstance(end, float) else 2]
        ]
    found = [value for value in sides if value is not None]  # a side with no values does not count
    if not found:
        raise Undefined
    if any(isinstance(value, float) for value in found):
        if not all(isinstance(value, float) and value == found[0] for value in found):
            raise Undefined
        return found[0]
    if not found[0].overlaps(found[-1]):
        raise Undefined
    return settled(found[0].union(found[-1]))


def trend(sampler: Sampler, end: Value, way: int, integer: bool | None) -> str | None:
    """Whether a size "vanishes", "stays" off 0, "grows", or "wavers" under a bound. None if undefined."""
    with ctx.workprec(max(ctx.prec, LIMIT_BITS)):
        try:
            found = _approached(sampler, end, way, integer)
        except Unreachable:
            if not any(_is_bounded(sampler, end, way, steps) for steps in (_remote(), _near(integer))):
                raise
            return "wavers"
        if found is None or isinstance(found, float):
            return None if found is None else "grows"
        return "vanishes" if found.contains(0) else "stays"


def _is_bounded(sampler: Sampler, end: Value, way: int, steps: list[Value]) -> bool:
    """Whether a size does not rise, or rises ever less, as 1 - 1/log(x) does and log(log(x)) does not."""
    try:
        values = sampler(_places(steps, end, way))
    except Unknown:
        return False
    if any(value is None for value in values):
        return False
    first, second, third, last = (ball(value).abs_upper() for value in values)
    return bool(first < 1e30 and (last <= first * (1 + 1e-6) or 0 < last - third < 0.4 * (third - second)))


def _near(integer: bool | None) -> list[Value]:
    """Odd, even and fractional steps, so that an oscillation is not sampled in time with itself."""
    near = [fmpq(3**40), fmpq(2 * 3**80), fmpq(3**160 + 2), fmpq(2 * 3**240 + 2)]
    return near if integer else [step + fmpq(i + 1, 7) for i, step in enumerate(near)]


def _remote() -> list[Value]:
    """Even log(log(x)) moves along these."""
    return [arb(2) ** 2**bits for bits in (16, 64, 256, 1024)]


def _places(steps: list[Value], end: Value, way: int) -> list[Value]:
    return [
        (step if end > 0 else -step) if isinstance(end, float) else add(end, way / step) for step in steps
    ]


def _approached(sampler: Sampler, end: Value, way: int, integer: bool | None) -> Value:
    """The limit from one side. The remote places decide it, unless the terms cancel or overflow there."""
    near = _near(integer)
    remote = _remote()
    for steps, shrinking in ((remote, 0.3), (near, 1e-6)):
        try:
            found = sampler(_places(steps, end, way))
        except Unknown:
            continue
        if found[-1] is None and found[-2] is None:
            return None
        if any(value is None for value in found):
            break
        values = list(map(ball, found))
        if (endless := _runaway(values, slowly=steps is remote)) is not None:
            return endless
        changes = [subtract(a, b).abs_upper() for a, b in pairwise(values)]
        floor = (1 + abs(values[-1])) * arb(2) ** -1000
        sharp = all(value.rad() < floor for value in values)
        settles = all(later <= earlier * shrinking + floor for earlier, later in pairwise(changes))
        if settles and (sharp or changes[-1] < 1e-9):
            return values[-1] + arb(0, (1 if steps is remote else _SAFETY) * changes[-1] + floor)
        if sharp:
            break
    raise Unreachable


def _runaway(values: list[Value], slowly: bool) -> float | None:
    """±∞ if the values keep one sign, and grow like a power, or `slowly` by steps that do not shrink."""
    for side in (1, -1) if all(isinstance(value, arb) for value in values) else ():
        rises = [side * (b - a) for a, b in pairwise(values)]
        if slowly and side * values[-1] > 0 and all(0 < 0.9 * a < b for a, b in pairwise(rises)):
            return side * math.inf
        # The logarithms of the near places rise by 40, 80 and 80 times log(3), and a little more.
        if not slowly and side * values[-1] > 0 and 0 < 1.9 * rises[0] < rises[1] < 1.01 * rises[2]:
            return side * math.inf
        if all(0 < side * a * 10**4 < side * b for a, b in pairwise(values)):
            return side * math.inf
    return None


def series(
    term: Callable[[Value], Value], first: Value, last: Value, steady: Callable[[list[Value]], None]
) -> Value:
    """An infinite sum, if its terms fall geometrically or its partial sums can be extrapolated.

    `steady` raises `Unreachable` if the terms may hide something between the given places.
    """
    if first == -math.inf:
        start = fmpq(0) if last == math.inf else -last
        below = series(lambda k: term(-k), start, math.inf, lambda places: steady([-k for k in places]))
        return add(below, series(term, fmpq(1), last, steady)) if last == math.inf else below
    if whole(first) is None:
        raise Unreachable
    count = 2 * ctx.prec  # so a second evaluation, at a higher precision, also reads further
    with ctx.workprec(ctx.prec + 600):
        if (endless := _divergent(term)) is not None:
            return endless
        terms = [ball(term(first + k)) for k in range(count)]
        sums = list(accumulate(terms))
        early, middle, late = (
            max(t.abs_upper() for t in terms[stop - 20 : stop]) for stop in (count // 4, count // 2, count)
        )
        places = [first + round(count * (10**6 / count) ** (i / _PROBES)) for i in range(1, _PROBES + 1)]
        steady([first + count, *places, *(first + 10**n for n in (9, 12, 20, 50, 100))])
        far = [max(ball(term(k + step)).abs_upper() for step in (0, 1)) for k in places]
        if not (late <= middle <= early and all(b <= a for a, b in pairwise([late, *far]))):
            raise Unreachable
        is_complex = any(isinstance(t, acb) for t in terms)
        if late <= middle * 1e-12:
            error = arb(0, _SAFETY * late + abs(sums[-1]) * arb(2) ** (50 - ctx.prec))
            return settled(sums[-1] + (acb(error, error) if is_complex else error))
        if is_complex:
            raise Unreachable
        alternating = all(a * b < 0 for a, b in pairwise(terms[-40:]))
        # Extrapolation also gives a value to a divergent series, so the terms must fall fast enough.
        if not far[-1] < far[_PROBES // 2 - 2] * (0.5 if alternating else 0.005):
            raise Unreachable
        rough, fine = (_levin(terms, sums, order) for order in (30, 60))
        if not abs(rough - fine) < abs(fine) * 1e-9:
            raise Unreachable
        return settled(fine + arb(0, _SAFETY * (rough - fine).abs_upper() + abs(fine) * 1e-40))


def _divergent(term: Callable[[Value], Value]) -> float | None:
    """±∞ if terms of one sign fall no faster than 1/k. Raises `Undefined` if others do not fall at all."""
    places = [[fmpq(3 ** (reach + i) + i) for i in range(16)] for reach in (200, 300)]
    least = 1 - arb(10) ** -45  # 1/k^s converges for an s that is barely above 1
    try:
        if not abs(ball(term(places[1][0]))) * places[1][0] > 1e-30:
            return None
        near, far = ([ball(term(k)) for k in group] for group in places)
    except (Undefined, Unknown):
        return None
    for side in (1, -1):
        if all(side * t > 0 for t in near + far):
            kept = all(
                b * j / (a * i) > least for a, i, b, j in zip(near, places[0], far, places[1], strict=True)
            )
            return side * math.inf if kept else None
    alternating = all(a * b < 0 for a, b in pairwise(far))
    if alternating and all(b / a > least for a, b in zip(near, far, strict=True)):
        raise Undefined
    return None


def _levin(terms: list[arb], sums: list[arb], count: int) -> arb:
    """Levin's u-transform of the last `count` partial sums."""
    start = len(terms) - count - 1
    weights = [
        (-1) ** j * math.comb(count, j) * arb(start + j + 1) ** (count - 2) / terms[start + j]
        for j in range(count + 1)
    ]
    return sum(w * s for w, s in zip(weights, sums[start:], strict=True)) / sum(weights)

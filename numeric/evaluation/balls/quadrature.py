"""Enclosures of integrals, by Arb's rigorous quadrature."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

from flint import acb, arb, ctx, fmpq
from sympy import Basic, I, Integral, Sum, Symbol

from workings.derivations.formulas.balls import Unknown, Unreachable, Value, ball, settled, sign
from workings.derivations.formulas.balls import subtract as minus
from workings.derivations.formulas.walk import Walk
from workings.numeric.evaluation.balls.integrands import Integrand, integrand_of
from workings.numeric.evaluation.balls.tails import require_moderate, require_steady

_EVALUATIONS = 12_000
_SHARES = (0.013, 0.23, 0.51, 0.79, 0.987)
_REACH = 240  # an improper integral is followed out to exp(240), and to within exp(-240) of an end


def integral(body: Basic, x: Symbol, lower: Value, upper: Value, outer: Walk) -> tuple[Value, bool]:
    """The integral, and whether the far ends of an improper one were only estimated."""
    if isinstance(lower, fmpq | float) and lower == upper:
        return fmpq(0), False
    if sign(minus(upper, lower)) < 0:
        area, estimated = integral(body, x, upper, lower, outer)
        return -area, estimated
    goal = min(ctx.prec // 3, 45 if body.has(Integral) else 200)
    _require_defined(body, x, lower, upper, outer)
    with ctx.workprec(ctx.prec + 400):  # room to tell an end from a point exp(-240) beside it
        integrand = integrand_of(body, x, outer)
        proper = not any(isinstance(end, float) for end in (lower, upper))
        if proper and all(integrand(acb(ball(end)), False).is_finite() for end in (lower, upper)):
            area = _enclosed(integrand, [ball(lower), ball(upper)], goal)
            if area.is_finite():
                return _settled(area, integrand, lower, upper), False
        if proper:
            middle = (ball(lower) + ball(upper)) / 2
            half = (middle - ball(lower)).log()
            halves = [(ball(lower), 1, half), (ball(upper), -1, half)]
        elif lower == -math.inf and upper == math.inf:
            halves = [(arb(0), 1, None), (arb(0), -1, None)]
        else:
            halves = [(ball(lower), 1, None) if upper == math.inf else (ball(upper), -1, None)]
        require_moderate(body, x, outer)
        steady = partial(require_steady, body, x, outer=outer)
        area = sum(_improper(integrand, *half, goal, steady) for half in halves)
        return _settled(area, integrand, lower, upper), True


def _require_defined(body: Basic, x: Symbol, lower: Value, upper: Value, outer: Walk) -> None:
    """Raise `Undefined` if the integrand has no real value on some short stretch of a finite range."""
    if isinstance(lower, float) or isinstance(upper, float) or body.has(I, Integral, Sum):
        return
    for share in (0.013, 0.51, 0.987):
        with suppress(Unknown):
            outer.at(body, x, ball(lower) + ball(minus(upper, lower)) * arb(share, 1e-9))


def _settled(area: Any, integrand: Integrand, lower: Value, upper: Value) -> Value:
    """An imaginary part is dropped as rounding only if the integrand is real."""
    if not area.is_finite():
        raise Unreachable
    ends = [ball(end) for end in (lower, upper) if not isinstance(end, float)] or [arb(0)]
    start, length = ends[0], ends[-1] - ends[0] if len(ends) == 2 else 1 if upper == math.inf else -1
    samples = (integrand(acb(start + length * share), False) for share in _SHARES)
    is_real = area.imag.contains(0) and all(sample.imag.contains(0) for sample in samples)
    return settled(area.real if is_real else area)


def _enclosed(integrand: Integrand, ends: list[Any], goal: int) -> Any:
    """Arb stops at an absolute or a relative error. The first is set from a rough size of the integral."""
    samples = [
        integrand(acb(a + (b - a) * share), False).abs_lower() * (b - a).abs_lower()
        for a, b in pairwise(ends)
        for share in _SHARES
    ]
    size = max((sample for sample in samples if sample.is_finite()), default=arb(0))
    relative = arb(2) ** -goal
    absolute = relative * (size if size > 1e-60 else arb(1e-60))
    total = acb(0)
    for a, b in pairwise(ends):
        total += acb.integral(
            integrand, a, b, rel_tol=relative, abs_tol=absolute, eval_limit=_EVALUATIONS, use_heap=True
        )
        if not total.is_finite():
            break
    return total


def _improper(
    integrand: Integrand, end: Any, way: int, stop: Any, goal: int, steady: Callable[[list[Value]], None]
) -> Any:
    """The integral away from one end, in the logarithm of the distance from it."""

    def stretched(u: Any, analytic: bool) -> Any:
        distance = u.exp()
        return integrand(end + way * distance, analytic) * distance

    def tail(direction: int) -> tuple[int, Any]:
        """Where to stop, and what lies beyond, from the decay of the integrand there."""
        places = [_REACH // 16, _REACH // 8, _REACH // 4, _REACH // 2, _REACH]
        sizes = [
            max(stretched(acb(direction * (u + shift)), False).abs_upper() for shift in (0, 0.3, 0.7))
            for u in places
        ]
        while len(sizes) > 2 and not sizes[-1].is_finite():  # the end itself is known only to a ball
            del sizes[-1], places[-1]
        # Where 1 - (1 - e⁻ˣ)ⁿ has cancelled, all that is left is rounding, which grows with the distance.
        gone = sizes[-1] < 1e-50 and stretched(acb(direction * places[-1]), False).contains(0)
        if not (sizes[-1].is_finite() and (gone or sizes[-1] <= sizes[-2] * 1e-4)):
            raise Unreachable
        return places[-1], sizes[-1] * 100

    near, error = tail(-1)
    if stop is None:
        far, beyond = tail(1)
        ends, error = [arb(-near), arb(-3), arb(3), arb(far)], error + beyond
    elif stop > 4 - near:
        ends = [arb(-near), stop - 3, stop]
    else:
        raise Unreachable
    area = _enclosed(stretched, ends, goal) + arb(0, error)
    if area.is_finite() or stop is not None:
        return area
    # A wide ball around 1/(eˣ - 1) far out is not finite. So stop where the integrand has died away for good.
    places = [i / 4 for i in range(8, 60)] + [15, 20, 30, 60, 120]
    sizes = [stretched(acb(u), False).abs_upper() for u in places]
    dead = next((i for i, size in enumerate(sizes) if size < max(sizes) * arb(2) ** -(2 * goal)), None)
    if dead is None or not all(later <= earlier for earlier, later in pairwise(sizes[dead:])):
        raise Unreachable
    steady([end + way * arb(u).exp() for u in places[dead:]])
    return _enclosed(stretched, [arb(-near), arb(-3), arb(places[dead])], goal) + arb(
        0, error + 100 * sizes[dead]
    )

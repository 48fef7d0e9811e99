"""A closed form that has no certificate counts only if an independent route gives the same value."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

import sympy
from flint import arb, ctx
from sympy import AccumBounds, Dummy, Expr, Integral, Limit, Product, S, Sum, Symbol

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.balls import Undefined, Unknown, Value, ball
from workings.derivations.formulas.domains import is_smooth
from workings.derivations.formulas.relations import equal
from workings.derivations.formulas.walk import outermost
from workings.numeric.evaluation.balls.evaluator import BITS, Evaluator, enclosure
from workings.verify.algebra.facts import Facts
from workings.verify.goal import Goal, Outcome, Point, symbolic
from workings.verify.witness.points import Domain

OPEN = (Sum, Product, Integral, Limit, AccumBounds)  # no closed form holds one of these
_MOST_STRETCHES = 600
_TOLERANCE = 1e-6
_SLOW_TOLERANCE = 0.01  # 1/log(log(x)) comes no nearer to its limit at any x that can be written down


def is_confirmed(written: Any, value: Expr, facts: Facts, *, ask_sympy: bool = False) -> bool:
    """Whether a value that our own rules found is right at an unremarkable point.

    Our rules name their cases, so one point stands for all. SymPy is asked where evaluation cannot tell.
    """
    domain = Domain(Goal(equal(written, value), facts.conditions))
    points = list(islice(domain.unremarkable(0, 100), 3)) or list(islice(domain.simplest(300), 1))
    if not Goal(written).is_costly:  # a finite sum, whose first cases may be exceptions
        answers = {_agrees(written, value, point) for point in (*points, *islice(domain.simplest(600), 40))}
        return True in answers and False not in answers
    for point in points:
        if (agrees := _agrees(written, value, point)) is not None:
            return agrees
    return ask_sympy and bool(points) and _sympy_agrees(written, value, points[0])


def is_confirmed_throughout(written: Any, value: Expr, facts: Facts) -> bool:
    """Whether evaluation confirms SymPy's value, and no border is a case that it overlooked.

    At a border where evaluation cannot tell, SymPy must find the same again with the numbers put in.
    """
    domain = Domain(Goal(equal(written, value), facts.conditions))
    ordinary = list(islice(domain.unremarkable(0, 100), 2))
    points = [*ordinary, *islice(domain.simplest(100), 4), *islice(domain.marked(ordinary[:1]), 3)]
    confirmed = False
    for point in {tuple(point.values()): point for point in points}.values():
        agrees = _agrees(written, value, point)
        if not (_sympy_agrees(written, value, point) if agrees is None and point else agrees):
            return False
        confirmed |= bool(agrees)
    return confirmed


def _sympy_agrees(written: Any, value: Expr, point: Point) -> bool:
    second = sympys_value(written.subs(symbolic(point)))
    return second is not None and not second.has(*OPEN) and bool(_agrees(second, value, point))


def require_same(written: Expr, rewritten: Expr) -> None:
    """Raise `Unsolved` if SymPy's evaluation changed a function's value at a simple point or a corner."""
    goal = Goal(equal(written, rewritten), where_defined=True)
    if (written.is_Pow and written.exp.is_Integer) or not goal.symbols or goal.is_costly:
        return
    domain = Domain(goal)
    simple = list(islice(domain.simplest(60), 6))
    for point in (*simple, *islice(domain.marked(simple[:1]), 4)):
        with ctx.workprec(BITS), suppress(Unknown):
            if goal.compare(point, BITS).outcome == Outcome.FAILS:
                raise Unsolved(f"SymPy rewrites {written} wrongly")


def is_clear(gap: Expr, x: Symbol, lower: Expr, upper: Expr) -> bool:
    """Whether balls show no zero between the ends, up to a billionth of the way from each of them."""
    with ctx.workprec(BITS):
        low, high = (enclosure(end) for end in (lower, upper))
        if low is None or high is None or gap.free_symbols != {x}:
            return False
        stretches, slope = [(arb(-21), arb(21))], gap.diff(x) if is_smooth(gap) else S.NaN
        for _ in range(_MOST_STRETCHES):
            if not stretches:
                return True
            a, b = stretches.pop()
            if not _is_nonzero(gap, slope, x, _between(low, high, a).union(_between(low, high, b))):
                stretches += [(a, (a + b) / 2), ((a + b) / 2, b)]
    return False


def _is_nonzero(gap: Expr, slope: Expr, x: Symbol, box: arb) -> bool:
    """Beside a double zero, as that of 1 - cos(x), only the mean value theorem is tight enough."""
    if (value := enclosure(gap, {x: box})) is None:
        return False
    middle, rise = enclosure(gap, {x: box.mid()}), enclosure(slope, {x: box})
    return abs(value) > 0 or (middle is not None and rise is not None and abs(middle) > abs(rise) * box.rad())


def _between(lower: Value, upper: Value, u: arb) -> arb:
    """A place that runs from one end to the other as u runs over the line."""
    if isinstance(lower, float):
        return u.sinh() if isinstance(upper, float) else upper - (-u).exp()
    return lower + (u.exp() if isinstance(upper, float) else (upper - lower) / (1 + (-u).exp()))


def sympys_value(operator: Any) -> Expr | None:
    """SymPy's answer for an integral, a sum, a product or a one-sided limit."""
    compute: Callable[[], Expr] = operator.doit
    if isinstance(operator, Limit):
        body, x, end, side = operator.args
        t = Dummy(positive=True)
        place = sympy.sign(end) * t if end.is_infinite else end + (1 if str(side) == "+" else -1) / t
        compute = Limit(body.xreplace({x: place}), t, S.Infinity).doit
    try:
        return compute()
    except Exception:  # it fails in many ways, and each only means that it has no answer
        return None


def _agrees(written: Any, value: Expr, point: Point) -> bool | None:
    """Whether evaluation gives this value. None if it cannot tell."""
    with ctx.workprec(80 if isinstance(written, Integral) else BITS):  # enough for the tolerance
        evaluator = Evaluator(point)
        try:
            claimed = evaluator.value(value)
            if isinstance(claimed, float) and isinstance(written, Integral):
                return _diverges(written, claimed, evaluator) or None
            found = evaluator.value(written)
        except (Undefined, Unknown):
            return None
        if isinstance(claimed, float) or isinstance(found, float):
            return type(claimed) is type(found) and claimed == found
        gap, size = abs(ball(found) - claimed), abs(ball(claimed))
        tolerance = _SLOW_TOLERANCE if isinstance(written, Limit) else _TOLERANCE
        return False if gap > 0 else bool(gap < tolerance * (size if size > 0 else 1)) or None


def _diverges(integral: Integral, way: float, evaluator: Evaluator) -> bool:
    """Whether the integrand is at least like 1/x at one end, and at neither end of the other sign."""
    body, (x, lower, upper) = outermost(integral)
    weights: list[Value] = []
    for end, side in ((lower, "+"), (upper, "-")):
        distance = abs(x if end.is_infinite else x - end)
        weights.append(evaluator.value(Limit(sympy.Mul(body, distance, evaluate=False), x, end, side)))
    signs = {side for weight in weights for side in (1, -1) if side * weight > 0}
    return signs == {1 if way > 0 else -1}

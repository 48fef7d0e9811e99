"""Integrals and sums over a region, one variable at a time.

This is a cylindrical decomposition made on demand. A range is worked out at one sample point, and
is cut wherever an expression whose sign mattered there has a root.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cmp_to_key
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from sympy import Add, Expr, Integral, Mul, S, Sum, Symbol, ceiling, floor, gamma, oo

from workings.derivations.calculus.equations import TURN, Solution, degeneracies, roots
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.integrals import closed_integral
from workings.derivations.calculus.manipulations import (
    degree,
    is_finite,
    is_infinite,
    is_open,
    multiplied_out,
    size,
    summed,
)
from workings.derivations.calculus.place import EPSILON, Place, singular
from workings.derivations.calculus.real_forms import real_form
from workings.derivations.calculus.sums import closed_sum
from workings.derivations.calculus.tidy import collected, tidy
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.multiprecision import mp, order
from workings.derivations.formulas.precise import value

T = TypeVar("T")

_MAX_CUTS = 60
_MAX_TURNS = 40
_SHORT = 6
_ENDS = (mp.mpf(10) ** -6, mp.mpf(10) ** -3)


class Segment(NamedTuple, Generic[T]):
    """What holds between two bounds."""

    lower: Expr
    upper: Expr
    result: T


class Worked(NamedTuple):
    """A value, and the integral or sum that it is the value of."""

    value: Expr
    written: Expr


def total(weight: Expr, bounds: Sequence[Expr], variables: Sequence[Symbol], place: Place) -> Worked:
    """The integral of `weight` where every bound is positive. The first variable is the outermost.

    A variable that is flagged as an integer is summed over.
    """
    if not variables:
        if not all(place.is_positive(bound) for bound in bounds):
            return Worked(S.Zero, S.Zero)
        place.watch_singular(weight)
        formula = place.remembered(weight, lambda here: collected(weight, here))
        return Worked(formula, formula)
    if len(variables) > 1 and len(groups := _unlinked(weight, bounds, variables)) > 1:
        return _product(weight, bounds, groups, place)
    x = variables[0]
    swept = sweep(weight, bounds, variables, place)
    inner = [Segment(a, b, worked.value) for a, b, worked in swept]
    parts = [
        part.result
        for a, b, formula in joined(inner, x, place)
        for part in refine(x, a, b, place, lambda here, low, high, f=formula: _over(f, x, low, high, here))  # type: ignore[misc]
    ]
    written = Add(*(part.written for part in parts))
    if len(swept) == len(parts) == 1:
        written = _in_full(written, swept[0].result.written, x)
    return Worked(summed(part.value for part in parts), written)


def _in_full(outer: Expr, inner: Expr, x: Symbol) -> Expr:
    """An integral or a sum over x with its inner ones still to do. A sum of one term is that term."""
    signs = [part for part in Mul.make_args(outer) if isinstance(part, Integral | Sum)]
    if len(signs) != 1 or signs[0].limits[-1][0] != x:
        return outer
    _, first, last = limits = signs[0].limits[-1]
    if first == last:
        return inner.xreplace({x: first})
    constant, varying = inner.as_independent(x, Integral, Sum, as_Add=False)
    return constant * signs[0].func(varying, limits) if is_open(inner) else outer


def _unlinked(weight: Expr, bounds: Sequence[Expr], variables: Sequence[Symbol]) -> list[list[Symbol]]:
    """The variables in groups that no bound and no factor of the weight links."""
    groups = [[x] for x in variables]
    for link in (*bounds, *Mul.make_args(weight)):
        linked = [group for group in groups if link.has(*group)]
        if len(linked) > 1:
            whole = [x for x in variables if any(x in group for group in linked)]
            groups = [whole, *(group for group in groups if group not in linked)]
    return groups


def _product(weight: Expr, bounds: Sequence[Expr], groups: list[list[Symbol]], place: Place) -> Worked:
    variables = [x for group in groups for x in group]
    parts = []
    for group in ([], *groups):

        def belongs(part: Expr, group: list[Symbol] = group) -> bool:
            return bool(part.has(*group) if group else not part.has(*variables))

        factor = Mul(*filter(belongs, Mul.make_args(weight)))
        parts.append(total(factor, list(filter(belongs, bounds)), group, place))
        if parts[-1].written == 0:  # an empty range
            return Worked(S.Zero, S.Zero)
    values, written = zip(*parts, strict=True)
    if not all(map(is_finite, values)):  # its sign is that of the other factors
        values = tuple(place.sign(part) if is_finite(part) else part for part in values)
    return Worked(Mul(*values), Mul(*written))


def sweep(
    weight: Expr, bounds: Sequence[Expr], variables: Sequence[Symbol], place: Place
) -> list[Segment[Worked]]:
    """The total over all variables but the first, on each range of the first where it is not zero."""
    x, *inner = variables
    later = [bound for bound in bounds if bound.has(*inner)] if inner else []
    spans = [(S.Zero if x.is_positive else -oo, oo)]
    for bound in sorted(
        (b for b in bounds if b not in later), key=lambda b: (degree(b, x) not in (0, 1), size(b))
    ):
        cut = (refine(x, a, b, place, lambda here, *_, g=bound: here.is_positive(g)) for a, b in spans)
        spans = [span for segments in cut for span in _runs(segments)]

    def inside(here: Place, lower: Expr, upper: Expr) -> Worked:
        first, last = whole_range(lower, upper, place) if x.is_integer else (-oo, oo)
        count = last - first + 1
        if count.is_Integer and 1 < count <= _SHORT and any(v.is_integer for v in inner):
            here.watch(x - first - S.Half)  # a sum with x in its limits may be singular at a whole x
            return Worked(S.Zero, S.Zero)
        if not count.is_Integer or count > 1:
            return total(weight, later, inner, here)
        # One whole number is not in general position, so it is put in.
        if first != last:
            return Worked(S.Zero, S.Zero)
        return total(weight.xreplace({x: first}), [b.xreplace({x: first}) for b in later], inner, here)

    found = [segment for a, b in spans for segment in refine(x, a, b, place, inside)]
    return [segment for segment in found if segment.result.value != 0]


def _runs(segments: list[Segment[bool]]) -> list[tuple[Expr, Expr]]:
    runs: list[tuple[Expr, Expr]] = []
    for lower, upper, true in segments:
        if true:
            runs.append((runs.pop()[0] if runs and runs[-1][1] == lower else lower, upper))
    return runs


def refine(
    x: Symbol,
    lower: Expr,
    upper: Expr,
    place: Place,
    compute: Callable[[Place, Expr, Expr], T],
    depth: int = 0,
) -> list[Segment[T]]:
    """`compute` on each part of a range, cut until all that it asks about keeps its sign on each part."""
    if depth > _MAX_CUTS:
        raise Unsolved(f"the range of {x} falls into too many parts")
    inside = place.between(x, lower, upper)
    result = compute(inside, lower, upper)
    for guard in inside.watched:
        if guard.has(x) and (cuts := _crossings(guard, x, lower, upper, place)):
            ranges = pairwise([lower, *cuts, upper])
            return [segment for a, b in ranges for segment in refine(x, a, b, place, compute, depth + 1)]
    for guard in inside.watched:
        if not guard.has(x):
            place.watch(guard)
    return [Segment(lower, upper, result)]


def _crossings(guard: Expr, x: Symbol, lower: Expr, upper: Expr, place: Place) -> list[Expr]:
    """The roots of the guard strictly inside the range, in order."""
    guard = guard if x.is_integer else guard.xreplace({EPSILON: S.Zero})
    try:
        found = roots(guard, x)
    except Unsolved:
        shares = [*_ENDS, *((i + mp.pi / 7) / 24 for i in range(24)), *(1 - end for end in _ENDS)]
        if len({place.between(x, lower, upper, share).peek(guard) for share in shares} - {0}) > 1:
            raise
        return []
    place.watch(Mul(*(part for part in Mul.make_args(factored(guard)) if not part.has(x))))
    for part in degeneracies(guard, x):
        place.watch(part)
    cuts = []
    for root in (turn for periodic in found for turn in _turns(periodic, lower, upper, place)):
        if not all(place.peek(c) == 0 or place.is_positive(c) for c in root.conditions):
            continue
        for part in singular(root.value):
            place.watch(part)
        number = place.value(root.value)
        if number is not None and mp.isfinite(number):
            above = compare(root.value, lower, place) > 0
            if above and compare(root.value, upper, place) < 0:
                cuts.append(place.remembered(("cut", root.value), lambda here, r=root: tidy(r.value, here)))  # type: ignore[misc]
    return ordered(cuts, place)


def _turns(root: Solution, lower: Expr, upper: Expr, place: Place) -> list[Solution]:
    """The repeats of a periodic root that lie in the range, and their neighbours outside it."""
    if not root.value.has(TURN):  # some turn may meet the other conditions, and a spare cut does no harm
        return [Solution(root.value, tuple(c for c in root.conditions if not c.has(TURN)))]
    low, high = place.value(lower), place.value(upper)
    first, second = (value(root.value, {**place.point, TURN: mp.mpf(n)}) for n in (0, 1))
    even = degree(root.value, TURN) == 1
    sides = {}
    for n in range(-_MAX_TURNS, _MAX_TURNS + 1):
        if even:
            number = None if first is None or second is None else first + n * (second - first)
        else:
            number = value(root.value, {**place.point, TURN: mp.mpf(n)})
        sides[n] = None if number is None else (number > high) - (number < low)
    if 0 in (sides[-_MAX_TURNS], sides[_MAX_TURNS]) or set(sides.values()) in ({1}, {-1}):
        raise Unsolved("a periodic function has too many branches in the range")
    near = [
        n
        for n, side in sides.items()
        if side == 0 or {sides.get(n - 1, side), sides.get(n + 1, side)} != {side}
    ]
    return [root.at_turn(S(n)) for n in near or [0]]


def compare(left: Expr, right: Expr, place: Place) -> int:
    """-1, 0 or 1 as `left` is below, at or above `right`. The place watches their difference."""
    side = 0 if left == right else order(place.value(left), place.value(right))
    if side and not (is_infinite(left) or is_infinite(right)):
        place.watch(left - right)
    return side


def ordered(points: Iterable[Expr], place: Place) -> list[Expr]:
    """Distinct points in ascending order, each in the shortest form given."""
    numbers = {point: place.value(point) for point in sorted(dict.fromkeys(points), key=size)}
    found: list[Expr] = []
    for point in sorted(numbers, key=cmp_to_key(lambda a, b: order(numbers[a], numbers[b]))):
        if not found or compare(point, found[-1], place):
            found.append(point)
    return found


def overlay(segments: Sequence[Segment[T]], place: Place) -> list[Segment[list[T]]]:
    """Disjoint ranges in ascending order, each with the results of all the segments that cover it."""
    ends = ordered((end for segment in segments for end in segment[:2]), place)
    spans = [(place.value(segment.lower), place.value(segment.upper), segment.result) for segment in segments]
    found = []
    for lower, upper in pairwise(ends):
        low, high = place.value(lower), place.value(upper)
        if results := [result for a, b, result in spans if order(a, low) <= 0 <= order(b, high)]:
            found.append(Segment(lower, upper, results))
    return found


def joined(segments: Sequence[Segment[Expr]], x: Symbol, place: Place) -> list[Segment[Expr]]:
    """Neighbours with one formula as one segment, unless the formula is singular where they meet."""
    found: list[Segment[Expr]] = []
    for segment in segments:
        if found and found[-1].upper == segment.lower:
            last = found[-1]
            formula = min(last.result, segment.result, key=size)
            seam = {**place.point, x: place.value(segment.lower)}
            same = last.result == segment.result or all(
                place.between(x, *part[:2]).vanishes(last.result - segment.result) for part in (last, segment)
            )
            if same and all(value(part, seam) for part in singular(formula) if part.has(x)):
                found[-1] = Segment(last.lower, segment.upper, formula)
                continue
        found.append(segment)
    return found


def whole_range(lower: Expr, upper: Expr, place: Place) -> tuple[Expr, Expr]:
    """The first and the last whole number above `lower` and up to `upper`."""
    return _last_up_to(lower, place) + 1, _last_up_to(upper, place)


def _last_up_to(bound: Expr, place: Place) -> Expr:
    if is_infinite(bound):
        return bound
    plain = bound.xreplace({EPSILON: S.Zero})
    below = order(place.value(bound), place.value(plain)) < 0
    plain = multiplied_out(factored(plain))
    return ceiling(plain) - 1 if below else floor(plain)


def _over(formula: Expr, x: Symbol, lower: Expr, upper: Expr, place: Place) -> Worked:
    def work(here: Place) -> Worked:
        if x.is_integer:
            first, last = whole_range(lower, upper, here)
            if (last - first).is_negative:
                return Worked(S.Zero, S.Zero)
        if not is_finite(formula):
            return Worked(formula, formula)
        shown = formula if is_open(formula) else tidy(formula, here)
        if x.is_integer:
            found, kind, limits = closed_sum(formula, x, first, last, here), Sum, (x, first, last)
            if found is None and shown != formula:
                found = closed_sum(shown, x, first, last, here)
        else:
            # Gamma functions in x may cancel, which only tidying finds.
            integrand = shown if formula.has(gamma) else formula
            found = closed_integral(integrand, x, lower, upper, here)
            kind, limits = Integral, (x, lower, upper)
        constant, varying = shown.as_independent(x, as_Add=False)
        written = constant * kind(varying, limits)
        if found is None:
            return Worked(written, written)
        return Worked(real_form(found, here), written)

    return place.remembered((formula, x, lower, upper), work)

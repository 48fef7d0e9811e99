"""Whether a far stretch that is not summed or integrated may be judged from a few samples of it."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from flint import arb, fmpq
from sympy import Expr, Integral, Mul, Product, Sum, Symbol, cos, preorder_traversal, sin

from workings.derivations.formulas.balls import Undefined, Unknown, Unreachable, Value, ball, settled
from workings.derivations.formulas.domains import kinks
from workings.derivations.formulas.walk import Walk

_EXTREME = 1e40
_RANGES: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(("sin", "cos"), lambda _: arb(0, 1)),
    **dict.fromkeys(("tan", "cot", "sec", "csc"), lambda _: settled(arb(0, "inf"))),
    **dict.fromkeys(("floor", "ceiling"), lambda x: x + arb(0, 1)),
    **dict.fromkeys(("frac", "Mod"), lambda _, period=1: arb(0.5, 0.5) * period),
}


def sampled(body: Expr, x: Symbol, outer: Walk, places: list[Value]) -> list[Value]:
    """The values at places that near a limit, with None where there is none.

    A wave that keeps turning gives its whole range, since the samples would miss the zeros of 1 + sin(x).
    """
    if isinstance(places[-1], fmpq):
        require_moderate(body, x, outer)
    elif body.has(Integral, Sum, Product) and not 1e-200 < abs(places[-1]) < 1e200:
        raise Unreachable
    turning = [
        node
        for node in preorder_traversal(body)
        if type(node).__name__ in _RANGES and node.has(x) and _moves(node.args[0], x, outer, places)
    ]
    values = []
    for place in places:
        here = outer.inner({x: place})
        try:
            ranges = {node: _RANGES[type(node).__name__](*map(here.value, node.args)) for node in turning}
            values.append(here.inner(ranges).value(body))
        except Undefined:
            values.append(None)
    return values


def _moves(angle: Expr, x: Symbol, outer: Walk, places: list[Value]) -> bool:
    try:
        a, b = (ball(outer.at(angle, x, place)) for place in places[-2:])
    except Undefined:
        return False
    return not abs(a - b) < 0.01


def require_moderate(body: Expr, x: Symbol, outer: Walk) -> None:
    """A huge or a tiny constant can put off the true behaviour until after the last sample."""
    for factor in (part for part in Mul.make_args(body) if part.has(x)):
        for constant in _constants(factor, x):
            try:
                size = outer.value(constant)
            except Undefined:  # perhaps in a branch that is never taken
                continue
            if not (isinstance(size, float) or callable(size)) and (
                abs(size) > arb(_EXTREME) or 0 < abs(ball(size)) < 1 / _EXTREME
            ):
                raise Unreachable


def _constants(node: Any, x: Symbol) -> Iterator[Expr]:
    if isinstance(node, Expr) and x not in node.free_symbols:
        yield node
    elif not hasattr(node, "bound_symbols"):
        for part in node.args:
            yield from _constants(part, x)


def require_steady(body: Expr, x: Symbol, places: Iterable[Value], outer: Walk) -> None:
    """A narrow peak or a jump stands where a difference changes sign, so none may do so out there."""
    places = list(places)
    for gap in _differences(body, x):
        signs = set()
        for place in places:
            try:
                value = outer.at(gap, x, place)
                signs |= {side for side in (1, -1) if side * value > 0}
            except (Undefined, Unknown, TypeError, ValueError):  # it has no sign that can be told
                continue
        if len(signs) > 1:
            raise Unreachable


@lru_cache(maxsize=256)
def _differences(body: Expr, x: Symbol) -> list[Expr]:
    """What waves is left out: it changes sign for ever."""
    sums = (part for part in preorder_traversal(body) if part.is_Add and part != body)
    return [
        gap
        for gap in dict.fromkeys((*sums, *kinks(body)))
        if gap.has(x) and not any(_waves(part) for part in preorder_traversal(gap))
    ]


def _waves(node: Any) -> bool:
    return isinstance(node, sin | cos) or bool(node.is_Pow and node.base.is_negative)

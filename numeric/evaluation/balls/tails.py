"""Whether a far stretch that is not summed or integrated may be judged from a few samples of it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from flint import arb
from sympy import Expr, Mul, Symbol, cos, preorder_traversal, sin

from workings.derivations.formulas.balls import Undefined, Unknown, Unreachable, Value, ball
from workings.derivations.formulas.domains import kinks
from workings.derivations.formulas.walk import Walk

_EXTREME = 1e40


def require_moderate(body: Expr, x: Symbol, outer: Walk) -> None:
    """A huge or a tiny constant can put off the true behaviour until after the last sample."""
    for factor in (part for part in Mul.make_args(body) if part.has(x)):
        for constant in _constants(factor, x):
            try:
                size = outer.value(constant)
            except Undefined:  # perhaps in a branch that is never taken
                continue
            if not isinstance(size, float) and (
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

"""Relations between two values, built without SymPy's attempts to decide them."""

import operator
from collections.abc import Callable
from typing import Any

from sympy import Basic, Eq, Expr, Ge, Gt, Le, Lt, Ne, S, floor
from sympy.core.relational import Relational

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# The signs of left - right under which a relation holds.
SIGNS = {name: {side for side in (-1, 0, 1) if holds(side, 0)} for name, holds in RELATIONS.items()}


def is_whole(x: Expr) -> Basic:
    """The condition that x is an integer."""
    return S(x.is_integer) if x.is_integer is not None else Eq(floor(x), x, evaluate=False)


def _compare(kind: type[Relational]) -> Callable[..., Basic]:
    """A relation that SymPy decides only between plain numbers: its attempts on the rest are slow."""
    return lambda a, b=S.Zero: kind(a, b, evaluate=bool(S(a).is_Rational and S(b).is_Rational))


equal, unequal, above, at_least, below, at_most = map(_compare, (Eq, Ne, Gt, Ge, Lt, Le))

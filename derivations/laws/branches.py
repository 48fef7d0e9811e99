"""Abs, Min, Max, floor and their like, taken apart into cases in which they are smooth."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Max, Min, S, Symbol, atan, ceiling, floor, pi
from sympy.core.relational import Relational

from workings.derivations.errors import InputError
from workings.derivations.formulas.vocabulary import OrderStatistic


class Edge(NamedTuple):
    """gap > 0, or gap >= 0 where it is not strict."""

    gap: Expr
    strict: bool = True

    @property
    def opposite(self) -> "Edge":
        """The bound that holds where this one does not."""
        return Edge(-self.gap, not self.strict)


class Branch(NamedTuple):
    """A kink is `value` where the bounds hold. It may bring a new variable that runs over the integers."""

    value: Expr
    bounds: tuple[Edge, ...] = ()
    counter: Symbol | None = None


_STEPS = (floor, ceiling, sympy.frac, sympy.Mod)
_SIGNED = (sympy.Abs, sympy.sign, sympy.Heaviside, sympy.KroneckerDelta, sympy.atan2)
_KINKS = (*_SIGNED, Min, Max, OrderStatistic, sympy.Piecewise)


def first_kink(expression: Basic, variables: tuple[Symbol, ...]) -> Expr | None:
    """The outermost part that is not smooth."""
    if isinstance(expression, sympy.Integral | sympy.Sum):
        return None
    if isinstance(expression, _KINKS) or (
        isinstance(expression, _STEPS) and variables and expression.has(*variables)
    ):
        return expression
    return next((kink for part in expression.args if (kink := first_kink(part, variables)) is not None), None)


def branches(kink: Expr, floors: Callable[[Expr], list[Expr]]) -> list[Branch]:
    """Disjoint cases that cover a kink. `floors` gives the values that an expression's floor may take."""
    u = kink.args[0]
    if isinstance(kink, sympy.Abs):
        return [Branch(u, (Edge(u, False),)), Branch(-u, (Edge(-u),))]
    if isinstance(kink, sympy.sign):
        return _by_sign(u, S.NegativeOne, S.Zero, S.One)
    if isinstance(kink, sympy.Heaviside):
        return _by_sign(u, S.Zero, kink.args[1], S.One)
    if isinstance(kink, sympy.KroneckerDelta):
        return _by_sign(u - kink.args[1], S.Zero, S.One, S.Zero)
    if isinstance(kink, Min | Max):
        return list(_ranked(1 if isinstance(kink, Min) else len(kink.args), kink.args))
    if isinstance(kink, OrderStatistic):
        return list(_ranked(int(u), kink.args[1:]))
    if isinstance(kink, sympy.atan2):
        x = kink.args[1]
        left = [Branch(atan(u / x) + side * pi, (Edge(-x), Edge(side * u, side < 0))) for side in (1, -1)]
        axis = Branch(sympy.sign(u) * pi / 2, (Edge(x, False), Edge(-x, False)))
        return [Branch(atan(u / x), (Edge(x),)), *left, axis]
    if isinstance(kink, sympy.Piecewise):
        return list(_selected(list(kink.args), ()))
    if isinstance(kink, ceiling):
        return [branch._replace(value=-branch.value) for branch in _floored(-u, floors)]
    if isinstance(kink, floor):
        return _floored(u, floors)
    modulus = kink.args[1] if isinstance(kink, sympy.Mod) else S.One
    return [branch._replace(value=u - modulus * branch.value) for branch in _floored(u / modulus, floors)]


def _by_sign(u: Expr, below: Expr, at: Expr, above: Expr) -> list[Branch]:
    return [
        Branch(below, (Edge(-u),)),
        Branch(at, (Edge(u, False), Edge(-u, False))),
        Branch(above, (Edge(u),)),
    ]


def _ranked(rank: int, values: tuple[Expr, ...]) -> Iterator[Branch]:
    """Each value, with each choice of those below it. A tie goes by position."""
    for i, value in enumerate(values):
        others = [j for j in range(len(values)) if j != i]
        for below in combinations(others, rank - 1):
            sides = {j: Edge(value - values[j], j > i) for j in others}
            yield Branch(value, tuple(bound if j in below else bound.opposite for j, bound in sides.items()))


def _floored(u: Expr, floors: Callable[[Expr], list[Expr]]) -> list[Branch]:
    return [Branch(n, (Edge(u - n, False), Edge(n + 1 - u)), n if n.is_Symbol else None) for n in floors(u)]


def _selected(pairs: list[tuple[Expr, Basic]], bounds: tuple[Edge, ...]) -> Iterator[Branch]:
    """Decide one relation at a time, until the first true condition is known."""
    pairs = [(value, condition) for value, condition in pairs if condition is not S.false]
    if not pairs:
        yield Branch(S.NaN, bounds)
        return
    value, condition = pairs[0]
    if condition is S.true:
        yield Branch(value, bounds)
        return
    relation = next(
        (part for part in sympy.preorder_traversal(condition) if isinstance(part, Relational)), None
    )
    if relation is None:
        raise InputError(f"the condition {condition} is not made of comparisons")
    if relation.rel_op in ("==", "!="):
        equal, unequal = S(relation.rel_op == "=="), S(relation.rel_op == "!=")
        outcomes = [
            (branch.value, branch.bounds)
            for branch in _by_sign(relation.lhs - relation.rhs, unequal, equal, unequal)
        ]
    else:
        bound = Edge(relation.gts - relation.lts, "=" not in relation.rel_op)
        outcomes = [(S.true, (bound,)), (S.false, (bound.opposite,))]
    for truth, added in outcomes:
        yield from _selected([(v, c.xreplace({relation: truth})) for v, c in pairs], bounds + added)

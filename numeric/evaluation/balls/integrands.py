"""A formula as a function of complex balls, which says where it is holomorphic, as Arb's quadrature needs."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from flint import acb, arb, fmpq
from sympy import And, Basic, Expr, I, Integral, Or, Symbol, preorder_traversal

from workings.derivations.formulas.balls import Undefined, Unknown, Unreachable, ball
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import is_smooth
from workings.derivations.formulas.functions import record_of
from workings.derivations.formulas.functions.record import NAN, Regularity
from workings.derivations.formulas.relations import SIGNS
from workings.derivations.formulas.terms import At
from workings.derivations.formulas.walk import Rule, Walk, outermost
from workings.derivations.formulas.work import spend

# f(z, analytic): with the flag set, it must not be finite unless f is holomorphic on z.
Integrand = Callable[[Any, bool], Any]

_INNER_EVALUATIONS = 60_000
_STRIPS = [acb(arb(fmpq(2 * i + 1, 16), fmpq(1, 16))) for i in range(8)]


def integrand_of(body: Basic, x: Symbol, outer: Walk) -> Integrand:
    """The formula as a function of a ball for x. On the real line it is finite only if real."""
    walk = _Holomorphic({})
    walk.size = 2 * sum(1 for _ in preorder_traversal(body))
    walk.bound = dict(_constants(body, frozenset({x}), outer.inner({}), walk.slopes))
    return lambda z, analytic: walk.under(analytic, x, z).value(body)


def _constants(node: Any, xs: frozenset[Symbol], outer: Walk, slopes: dict[Basic, Basic]) -> Iterator[Any]:
    """The parts without `xs`, and their values. No exception may leave an integrand, so they come first."""
    if node in xs:
        return
    if node.free_symbols.isdisjoint(xs):
        value = outer.value(node)
        yield node, value if isinstance(value, bool) else acb(ball(value))
    elif node.is_Piecewise:
        for branch, case in node.args:
            yield from _of_branch(branch, case, xs, outer, slopes)
    elif isinstance(node, Integral):
        body, (y, *ends) = outermost(node)
        if len(ends) != 2 or y in xs:
            raise Unreachable
        for part, variables in ((body, xs | {y}), (ends[0], xs), (ends[1], xs)):
            yield from _constants(part, variables, outer, slopes)
    elif isinstance(node, At):
        yield from _constants(node.args[0], xs.union(node.args[1]), outer, slopes)
        for value in node.args[2]:
            yield from _constants(value, xs, outer, slopes)
    elif node.is_Derivative and is_smooth(node.expr) and not (slope := exact(node).doit()).has(node.func):
        slopes[node] = slope
        yield from _constants(slope, xs, outer, slopes)
    elif _has_form(node):
        for part in node.args:
            yield from _constants(part, xs, outer, slopes)
    else:
        raise Unreachable


def _of_branch(branch: Expr, case: Basic, *rest: Any) -> list[Any]:
    try:
        found = list(_constants(case, *rest))
    except (Undefined, Unknown):
        raise Unreachable from None
    try:
        return [*found, *_constants(branch, *rest)]
    except Undefined:  # it may never be taken
        return [*found, (branch, NAN)]


def _has_form(node: Any) -> bool:
    if node.is_Relational or isinstance(node, And | Or):
        return True
    record = record_of(type(node))
    if record is None or record.holomorphic is None:
        return False
    return record.regularity is Regularity.SMOOTH or not node.has(I)  # the others are real functions


class _Holomorphic(Walk):
    """A condition is None where the ball holds points of both kinds."""

    def __init__(self, point: Any) -> None:
        super().__init__(point)
        self.analytic, self.size = False, 0
        self.slopes: dict[Basic, Basic] = {}
        self.spent = [0]

    def under(self, analytic: bool, x: Symbol, z: Any) -> "_Holomorphic":
        spend(self.size)
        walk = self.inner({x: z})
        walk.analytic = analytic
        return walk

    @classmethod
    def rule_for(cls, kind: type) -> Rule:
        if (record := record_of(kind)) is None or (form := record.holomorphic) is None:
            return super().rule_for(kind)
        return lambda walk, node: form(walk.analytic, *map(walk.value, node.args))

    def derivative(self, node: Any) -> Any:
        return self.value(self.slopes[node])

    def relation(self, node: Any) -> bool | None:
        gap = (self.value(node.lhs) - self.value(node.rhs)).real
        return (1 if gap > 0 else -1) in SIGNS[node.rel_op] if gap > 0 or gap < 0 else None

    def connective(self, node: Any) -> bool | None:
        truths, decisive = list(map(self.value, node.args)), isinstance(node, Or)
        return decisive if decisive in truths else None if None in truths else not decisive

    def piecewise(self, node: Any) -> Any:
        possible = []
        for branch, case in node.args:
            if (truth := self.value(case)) is None and self.analytic:
                return NAN
            if truth is not False:
                possible.append(self.value(branch))
            if truth:
                return reduce(acb.union, possible)
        return NAN

    def integral(self, node: Any) -> Any:
        if self.spent[0] > _INNER_EVALUATIONS:
            return NAN
        body, (y, lower, upper) = outermost(node)
        start = self.value(lower)
        length = self.value(upper) - start

        def along(share: Any, analytic: bool) -> Any:
            self.spent[0] += 1
            return self.under(self.analytic or analytic, y, start + length * share).value(body) * length

        wide = any(self.bound[x].rad() > 1e-20 for x in self.bound if x.is_Symbol and node.has(x))
        if self.analytic or wide:  # Arb wants only a rough bound on a wide ball
            return sum(along(strip, False) for strip in _STRIPS) / len(_STRIPS)
        tolerance = arb(2) ** -50
        return acb.integral(along, 0, 1, rel_tol=tolerance, abs_tol=tolerance**2, eval_limit=2000)

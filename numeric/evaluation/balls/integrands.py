"""A formula as a function of complex balls, which says where it is holomorphic, as Arb's quadrature needs."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from flint import acb, arb, fmpq
from sympy import (
    Abs,
    And,
    Basic,
    Expr,
    I,
    Integral,
    Or,
    S,
    Symbol,
    arg,
    atan2,
    conjugate,
    im,
    preorder_traversal,
    re,
)

from workings.derivations.formulas.balls import Undefined, Unknown, Unreachable, ball
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import is_smooth
from workings.derivations.formulas.functions import record_of
from workings.derivations.formulas.functions.record import NAN, Regularity
from workings.derivations.formulas.relations import SIGNS
from workings.derivations.formulas.terms import At, built, kinds, negated, plus, raised, times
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
    walk.bound = walk.constants = dict(_constants(body, frozenset({x}), outer.inner({}), walk.rewritten))
    return lambda z, analytic: walk.under(analytic, x, z).value(body)


def _constants(node: Any, xs: frozenset[Symbol], outer: Walk, rewritten: dict[Basic, Basic]) -> Iterator[Any]:
    """The parts without `xs`, and their values. No exception may leave an integrand, so they come first."""
    if node in xs:
        return
    if node.free_symbols.isdisjoint(xs):
        value = outer.value(node)
        yield node, value if isinstance(value, bool) else acb(ball(value))
    elif node.is_Piecewise:
        for branch, case in node.args:
            yield from _of_branch(branch, case, xs, outer, rewritten)
    elif isinstance(node, Integral):
        body, (y, *ends) = outermost(node)
        if len(ends) != 2 or y in xs:
            raise Unreachable
        for part, variables in ((body, xs | {y}), (ends[0], xs), (ends[1], xs)):
            yield from _constants(part, variables, outer, rewritten)
    elif isinstance(node, At):
        if node.args[2].has(I) and not kinds(node).isdisjoint((conjugate, re, im, arg, Abs)):
            raise Unreachable  # only a real variable is mirrored
        yield from _constants(node.args[0], xs.union(node.args[1]), outer, rewritten)
        for value in node.args[2]:
            yield from _constants(value, xs, outer, rewritten)
    elif node.is_Derivative and is_smooth(node.expr) and not (slope := exact(node).doit()).has(node.func):
        rewritten[node] = slope
        yield from _constants(slope, xs, outer, rewritten)
    else:
        yield from _of_function(node, xs, outer, rewritten)


def _of_function(node: Any, xs: frozenset[Symbol], outer: Walk, rewritten: dict[Basic, Basic]) -> list[Any]:
    found = [pair for part in node.args for pair in _constants(part, xs, outer, rewritten)]
    is_complex = any(isinstance(value, acb) and not value.imag.is_zero() for _, value in found)
    if isinstance(node, conjugate) or node.is_Relational or isinstance(node, And | Or):
        return found
    if isinstance(node, re | im | arg) or (isinstance(node, Abs) and is_complex):
        rewritten[node] = _by_conjugates(node)
        return list(_constants(rewritten[node], xs, outer, rewritten))
    record = record_of(type(node))
    if record is None or record.holomorphic is None:
        raise Unreachable
    if is_complex and record.regularity is not Regularity.SMOOTH:  # those are functions of real numbers
        raise Unreachable
    return found


def _by_conjugates(node: Any) -> Expr:
    """A part of a complex number, in terms that are holomorphic beside the real line."""
    z = node.args[0]
    mirrored = built(conjugate, z)
    if isinstance(node, Abs):
        return raised(times(z, mirrored), S.Half)
    parts = times(S.Half, plus(z, mirrored)), times(-S.Half, I, plus(z, negated(mirrored)))
    return built(atan2, *parts[::-1]) if isinstance(node, arg) else parts[isinstance(node, im)]


def _of_branch(branch: Expr, case: Basic, *rest: Any) -> list[Any]:
    try:
        found = list(_constants(case, *rest))
    except (Undefined, Unknown):
        raise Unreachable from None
    try:
        return [*found, *_constants(branch, *rest)]
    except Undefined:  # it may never be taken
        return [*found, (branch, NAN)]


class _Holomorphic(Walk):
    """A condition is None where the ball holds points of both kinds."""

    def __init__(self, point: Any) -> None:
        super().__init__(point)
        self.analytic, self.size = False, 0
        self.rewritten: dict[Basic, Basic] = {}
        self.constants: dict[Basic, Any] = {}
        self.spent = [0]

    def under(self, analytic: bool, x: Symbol, z: Any) -> "_Holomorphic":
        spend(self.size)
        walk = self.inner({x: z})
        walk.analytic = analytic
        return walk

    @classmethod
    def rule_for(cls, kind: type) -> Rule:
        if kind in (re, im, arg, conjugate):
            return cls.mirrored if kind is conjugate else cls.derivative
        if (record := record_of(kind)) is None or (form := record.holomorphic) is None:
            return super().rule_for(kind)

        def applied(walk: Any, node: Any) -> Any:
            if kind is Abs and node in walk.rewritten:
                return walk.derivative(node)
            return form(walk.analytic, *map(walk.value, node.args))

        return applied

    def derivative(self, node: Any) -> Any:
        return self.value(self.rewritten[node])

    def mirrored(self, node: Any) -> Any:
        """The conjugate of f(x) for real x goes on into the plane as that of f at the conjugate of x."""
        moving = {x: z.conjugate() for x, z in self.bound.items() if x not in self.constants}
        return self.inner(moving).value(node.args[0]).conjugate()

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

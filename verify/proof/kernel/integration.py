"""Definite integrals, cell by cell, from an antiderivative that is checked by differentiating it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import sympy
from flint import arb, fmpq
from sympy import Add, Basic, Dummy, Expr, Integral, Or, S, Symbol

from workings.derivations.formulas.balls import rational
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import kinks
from workings.derivations.formulas.relations import above, at_least, at_most, below, unequal
from workings.derivations.formulas.terms import swapped
from workings.derivations.formulas.walk import outermost
from workings.derivations.steps import Step
from workings.numeric.evaluation.balls.evaluator import enclosure
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import vanishes
from workings.verify.algebra.substitution import decided
from workings.verify.proof.kernel.confirmation import is_clear
from workings.verify.proof.kernel.limit_rules import limit_at
from workings.verify.proof.kernel.proposals import Antiderivative, Depends, Quoted, Uncertified
from workings.verify.proof.kernel.reduction import Reduction, defined


def integral_of(node: Any, facts: Facts, work: Reduction) -> Expr | None:
    """The value, which may be infinite or NaN, or None. Raises `Depends`."""
    written, limits = outermost(node)
    ends: list[Expr] = [work.defined(end, facts) for end in limits[1:]]
    if len(ends) != 2 or None in ends:
        return None
    x = limits[0]
    if len(x._assumptions_orig) > 1 or any(part.has(x) for part in (*facts.conditions, *ends)):
        x = Dummy(x.name, real=True)
        written = swapped(written, {limits[0]: x})
    lower, upper = ends
    if lower == upper:
        return S.Zero
    way = 1 if lower == -S.Infinity or upper == S.Infinity else -1
    if lower.is_finite and upper.is_finite and not (way := facts.sign(upper - lower, strict=False) or 0):
        raise Depends(upper - lower)
    lower, upper = ends[::way]
    value = _Subrange(written, x, lower, upper, facts, work).value()
    if value is not None:
        work.steps.append(Step("integrate", exact(node), way * value))
    return None if value is None else way * value


def is_proper(node: Any, facts: Facts, work: Reduction) -> bool:
    """Whether the integrand is defined all over a closed and finite range, so that the integral exists."""
    written, limits = outermost(node)
    if len(limits) != 3 or not all(exact(end).is_finite for end in limits[1:]):
        return False
    x, lower, upper = Dummy(real=True), *map(exact, limits[1:])
    written = swapped(written, {limits[0]: x})
    ranges = (at_least(x, a) & at_most(x, b) for a, b in ((lower, upper), (upper, lower)))
    return (
        not written.has(sympy.Piecewise)
        and work.inner().defined(written, facts.also(Or(*ranges))) is not None
    )


def between(x: Symbol, lower: Expr, upper: Expr) -> list[Basic]:
    """The conditions that x lies strictly between the ends."""
    return [bound(x, end) for bound, end in ((above, lower), (below, upper)) if not end.is_infinite]


@dataclass(frozen=True)
class _Subrange:
    """A stretch of the range of an integral, whose ends are in order."""

    written: Expr
    x: Symbol
    lower: Expr
    upper: Expr
    facts: Facts
    work: Reduction
    depth: int = 0

    @cached_property
    def inside(self) -> Facts:
        return self.facts.also(*between(self.x, self.lower, self.upper))

    def value(self) -> Expr | None:
        inner = self.work.inner()
        body = decided(inner.of(self.written, self.inside), self.inside)
        self.work.absorb(inner)
        if inner.doubts or body.has(Integral, sympy.Sum, S.NaN):
            return None
        # The corners inside an inner integral or sum were dealt with when that was worked out.
        own = (kink for kink in kinks(self.written) if kink.free_symbols <= self.written.free_symbols)
        rough = [exact(kink) for kink in (*own, *kinks(body))]
        if cuts := self._cuts(rough):
            return self._in_cells(cuts)
        if cuts is None:  # our own rules need a smooth integrand, and SymPy's do not
            return self._proposed(body, None) if self.work.guide.patient and not inner.needs else None
        within = self.inside.also(*self._signs(rough))
        if not (self.work.lenient or all(map(within.shows, inner.needs))):
            return None
        within = within.also(*inner.needs) if self.work.lenient else within
        return self._proposed(self._levelled(decided(body, within)), within)

    def _proposed(self, body: Expr, smooth: Facts | None) -> Expr | None:
        """`smooth` holds inside, if the integrand was shown to have no corner there."""
        integral, work = Integral(body, (self.x, self.lower, self.upper)), self.work
        for proposal in work.guide.values(integral, smooth or self.inside):
            if isinstance(proposal, Quoted) and (smooth or proposal.source is Uncertified.SYMPY):
                if work.accepts(integral, proposal, self.facts):
                    return proposal.formula
            elif isinstance(proposal, Antiderivative) and smooth is not None:
                cuts = self._cuts(kinks(proposal.formula))
                if cuts:  # an antiderivative may jump where the integrand does not
                    return self._in_cells(cuts)
                if cuts is not None and (value := self._across(proposal.formula, body, smooth)) is not None:
                    return value
        return None

    def _across(self, primitive: Expr, body: Expr, smooth: Facts) -> Expr | None:
        x, within = self.x, smooth.also(*self._signs(kinks(primitive)))
        if defined(primitive, within) is None or not vanishes(primitive.diff(x) - body, within):
            return None
        ends = ((self.upper, -1), (self.lower, 1))
        top, bottom = (limit_at(primitive, x, *end, self.facts, self.work) for end in ends)
        if top is None or bottom is None:
            return None
        reason, where = "an antiderivative, checked by differentiating", between(x, self.lower, self.upper)
        self.work.steps.append(Step(reason, sympy.Derivative(primitive, x), body, tuple(where)))
        self.work.methods.append("a checked antiderivative")
        return _total([top, -bottom])

    def _cuts(self, rough: Iterable[Expr]) -> list[Expr] | None:
        """The proposed cuts for the first expression that may vanish inside. None if that is not settled."""
        for kink in rough:
            if not kink.has(self.x) or self.inside.shows(unequal(kink)):
                continue
            zeros = self.work.guide.zeros(kink, self.x, self.lower, self.upper, self.facts)
            if zeros != []:
                return zeros
            if not is_clear(kink, self.x, self.lower, self.upper):
                return None
            self.work.quoted = True
        return []

    def _in_cells(self, cuts: list[Expr]) -> Expr | None:
        if any(cut.has(self.x) or cut.is_infinite or defined(cut, self.facts) is None for cut in cuts):
            return None
        parts = []
        for lower, upper in pairwise([self.lower, *cuts, self.upper]):
            ordered = lower == -S.Infinity or upper == S.Infinity or self.facts.shows(at_least(upper - lower))
            cell = replace(self, lower=lower, upper=upper, depth=self.depth + 1)
            if self.depth > 2 or not ordered or (part := cell.value()) is None:
                return None
            parts.append(part)
        return _total(parts)

    def _at_a_point(self, formula: Expr) -> Any:
        """The value somewhere inside, if neither it nor the ends hold a parameter."""
        if formula.free_symbols != {self.x} or self.lower.free_symbols or self.upper.free_symbols:
            return None
        ends = [end for end in (self.lower + 1, self.upper - 1) if end.is_finite] or [S.Zero]
        return enclosure(formula, {self.x: Add(*ends) / len(ends)})

    def _signs(self, rough: Iterable[Expr]) -> list[Basic]:
        """With no zero in the cell, an expression keeps the sign that it has at one point."""
        values = [(kink, value) for kink in rough if isinstance(value := self._at_a_point(kink), fmpq | arb)]
        return [above(side * kink) for kink, value in values for side in (1, -1) if side * value > 0]

    def _levelled(self, body: Expr) -> Expr:
        """A step function is constant on a cell that holds none of its jumps."""
        body = body.replace(sympy.Heaviside, lambda u, *_: (1 + sympy.sign(u)) / 2)
        levels = {step: self._at_a_point(step) for step in body.atoms(sympy.floor, sympy.ceiling, sympy.sign)}
        return body.xreplace({step: rational(v) for step, v in levels.items() if isinstance(v, fmpq)})


def _total(parts: list[Expr]) -> Expr:
    return Add(*([part for part in parts if part.is_infinite or part is S.NaN] or parts))

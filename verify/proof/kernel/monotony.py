"""Steps by the mean value theorem, in one symbol, which may be an integer taken as real."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from sympy import Derivative, Expr, Integral, Limit, Pow, Product, S, Sum, Symbol

from workings.derivations.formulas.domains import is_smooth, kinks
from workings.derivations.formulas.relations import above, at_least, equal, unequal
from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import vanishes
from workings.verify.algebra.substitution import substituted
from workings.verify.proof.kernel.calculation import Calculation
from workings.verify.proof.kernel.decisions import sides_of
from workings.verify.proof.kernel.extents import End, Extent, extent_of, freed
from workings.verify.proof.kernel.limit_rules import limit_at
from workings.verify.proof.kernel.proposals import Depends, Guide
from workings.verify.proof.kernel.reduction import defined
from workings.verify.proof.kernel.theorems import Grounds, Inference, Obligation, require


class Monotony(Inference):
    """The gap between the sides is right at the `anchor`, and does not fall on the way from there.

    For an equation it does not move at all. The anchor is an end of the range, or lies inside.
    """

    symbol: Symbol
    anchor: Expr
    guide: Guide

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        gap, x, span = gap_in(self.symbol, statement, facts)
        end, ways = self._start(span)
        if statement.is_Equality:
            require(vanishes(gap.diff(x), inside := span.facts(x, inside=True)))
            yield "a zero derivative"
            yield from _at_end(equal, gap, x, end, ways[0], span, self.guide)
            reason = f"the difference is constant, and 0 at {end.at}"
            yield Step(reason, Derivative(gap, x), S.Zero, inside.conditions)
        else:
            # A strict inequality needs a strict start, or a strict rise and a start that is left out.
            strict = "=" not in statement.rel_op
            rises = strict and (not end.closed or facts.shows(unequal(self.symbol, end.at)))
            yield "monotonicity"
            yield from _at_end(
                above if strict and not rises else at_least, gap, x, end, ways[0], span, self.guide
            )
            for way in ways:
                within = (replace(span, lower=end) if way > 0 else replace(span, upper=end)).facts(
                    x, inside=True
                )
                yield Obligation((above if rises else at_least)(slope := way * gap.diff(x)), within)
                reason = f"the difference of the sides grows away from {end.at}"
                yield Step(reason, slope, S.Zero, within.conditions, relation=">" if rises else ">=")
        require(is_differentiable(gap, x, span))

    def _start(self, span: Extent) -> tuple[End, tuple[int, ...]]:
        """The anchor, and the sides of it on which the range lies."""
        for end, way in ((span.lower, 1), (span.upper, -1)):
            if end.at == self.anchor:
                return end, (way,)
        require(self.anchor.is_finite is not False and not self.anchor.has(self.symbol))
        rooms = (self.anchor - span.lower.at, span.upper.at - self.anchor)
        require(all(room.is_infinite or span.others.shows(above(room)) for room in rooms))
        require(defined(self.anchor, span.others) is not None)
        return End(self.anchor, True), (1, -1)


class Concavity(Inference):
    """A concave gap is least at an end."""

    symbol: Symbol
    guide: Guide

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        gap, x, span = gap_in(self.symbol, statement, facts)
        require(span.lower.at.is_finite and span.upper.at.is_finite and not statement.is_Equality)
        holds = at_least if "=" in statement.rel_op else above
        yield "concavity"
        for end, way in ((span.lower, 1), (span.upper, -1)):
            yield from _at_end(holds if end.closed else at_least, gap, x, end, way, span, self.guide)
        yield Obligation(holds(-gap.diff(x, 2)), span.facts(x, inside=True))
        require(is_differentiable(gap, x, span))


def gap_in(symbol: Symbol, statement: Any, facts: Facts) -> tuple[Expr, Symbol, Extent]:
    """The greater side less the lesser, in a fresh real symbol; that symbol; and its range."""
    sides_of(statement)
    require(statement.rel_op != "!=")
    claim, x = freed(statement, symbol)
    return claim.lhs - claim.rhs if claim.is_Equality else claim.gts - claim.lts, x, extent_of(symbol, facts)


def _at_end(holds: Any, gap: Expr, x: Symbol, end: End, way: int, span: Extent, guide: Guide) -> Grounds:
    """That the value at a point of the range, or the limit at an open end, stands so to zero."""
    work, value = Calculation(guide, lenient=True), None
    if end.closed:
        value = work.of(substituted(gap, {x: end.at}), span.others)
    else:
        with suppress(Depends):
            value = limit_at(gap, x, end.at, way, span.others, work)
    require(value is not None and not value.is_infinite)
    yield Obligation(holds(value), span.others)
    yield from work.methods


def is_differentiable(gap: Expr, x: Symbol, span: Extent) -> bool:
    """Whether it is smooth inside the range, and continuous at an end that belongs to it."""
    inside, whole = span.facts(x, inside=True), span.facts(x)
    # An integral must have a continuous integrand that does not move with x.
    if any(part.function.has(x) for part in gap.atoms(Integral)):
        return False
    return (
        is_smooth(gap)
        and not gap.has(Sum, Product, Limit)
        and Calculation().defined(gap, whole) is not None
        and all(inside.shows(unequal(kink)) for kink in kinks(gap) if kink.has(x))
        and all(whole.shows(unequal(p.base)) for p in gap.atoms(Pow) if p.exp.has(x))
    )

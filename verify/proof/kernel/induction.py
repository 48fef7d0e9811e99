"""Induction over an integer, from its least value upward."""

from enum import Enum, auto
from operator import sub
from typing import Any

from sympy import Add, Dummy, Expr, Mul, Product, Sum, Symbol, factor, gamma, harmonic

from workings.derivations.formulas.relations import above, at_least, equal
from workings.derivations.formulas.walk import outermost
from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form
from workings.verify.algebra.substitution import substituted
from workings.verify.proof.kernel.calculation import Calculation
from workings.verify.proof.kernel.decisions import sides_of
from workings.verify.proof.kernel.extents import extent_of, freed
from workings.verify.proof.kernel.proposals import Guide
from workings.verify.proof.kernel.splitting import instance
from workings.verify.proof.kernel.theorems import Grounds, Inference, Obligation, Refused, require

_MOST_CASES = 12


class InductiveStep(Enum):
    """How the case n + 1 follows from the case n."""

    GAP = auto()  # the gap between the sides does not shrink
    HYPOTHESIS = auto()  # in any way at all
    RATIO = auto()  # of two positive sides, the greater grows by at least as large a factor


class Induction(Inference):
    """The first case and `extra` more hold, and each later one follows from the one before."""

    symbol: Symbol
    passage: InductiveStep
    extra: int
    guide: Guide

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        left, right = sides_of(statement)
        require(self.symbol.is_integer and self.extra >= 0 and statement.rel_op != "!=")
        span = extent_of(self.symbol, facts)
        require((first := span.lower.at).is_integer)
        claim, n = freed(statement, self.symbol, integer=True)
        following = claim.func(*(_peeled(side, n) for side in claim.args), evaluate=False)
        yield "induction"
        yield self._step(claim, following, span.others.also(at_least(n, first + self.extra)))
        for i in range(self.extra + 1):
            yield from instance(claim, {n: first + i}, span.others, self.guide)
        # Each case must be defined, or the chain from one to the next would have a missing link.
        onward = span.others.also(at_least(n, first))
        require(all(Calculation(self.guide).defined(side, onward) is not None for side in claim.args))
        sign: Any = "=" if statement.is_Equality else statement.rel_op
        yield Step(f"induction on {self.symbol.name}, from {first}", left, right, relation=sign)

    def _step(self, claim: Any, following: Any, facts: Facts) -> Obligation:
        if claim.is_Equality:
            return Obligation(equal(_by_hypothesis(sub(*claim.args), sub(*following.args))), facts)
        if self.passage is InductiveStep.GAP:
            return Obligation(at_least(following.gts - claim.gts, following.lts - claim.lts), facts)
        if self.passage is InductiveStep.HYPOTHESIS:
            return Obligation(following, facts.also(claim))
        require(all(facts.shows(above(side)) for side in claim.args))
        ratio = normal_form(following.gts * claim.lts / (following.lts * claim.gts), facts)
        if ratio is None or (formula := factor(ratio.formula)).has(gamma, Product):
            raise Refused
        return Obligation(at_least(formula, 1), facts)


def _by_hypothesis(gap: Expr, following: Expr) -> Expr:
    """The next gap, given that this one is zero: with a sum put in terms of the rest, if one can be."""
    for total in sorted(gap.atoms(Sum, Product), key=str):
        unknown = Dummy(real=True)
        here, there = (part.xreplace({total: unknown}) for part in (gap, following))
        if (slope := here.diff(unknown)).is_Rational and slope:
            return there.xreplace({unknown: (unknown - here / slope).expand(deep=False)})
    return following - gap


def _peeled(node: Any, n: Symbol) -> Expr:
    """The formula at n + 1, with each sum or product written as the one at n and its new terms."""
    if isinstance(node, harmonic) and not any(p.has(n) for p in (node.args[0] - n, *node.args[1:])):
        return node + (node.args[0] + 1) ** -Mul(*node.args[1:])
    if isinstance(node, harmonic) or not node.has(Sum, Product, harmonic):
        return substituted(node, {n: n + 1})
    if not isinstance(node, Sum | Product):
        return node.func(*(_peeled(part, n) for part in node.args))
    body, (k, lower, upper) = outermost(node)
    growth = substituted(upper, {n: n + 1}) - upper
    if body.has(n) or lower.has(n) or not (growth.is_Integer and 0 <= growth <= _MOST_CASES):
        return substituted(node, {n: n + 1})
    terms = (substituted(body, {k: upper + i + 1}) for i in range(growth))
    return (Add if isinstance(node, Sum) else Mul)(node, *terms)

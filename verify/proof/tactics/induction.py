"""Proofs over the integers: by trying each of finitely many, and by induction."""

from itertools import product
from math import prod
from typing import Any

from flint import fmpq
from sympy import (
    Add,
    Dummy,
    Expr,
    Mul,
    Product,
    Rational,
    Sum,
    Symbol,
    binomial,
    factor,
    factorial,
    gamma,
    harmonic,
)

from workings.derivations.formulas.relations import above, at_least, equal
from workings.derivations.formulas.walk import outermost
from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form, vanishes
from workings.verify.goal import Goal, Outcome, symbolic
from workings.verify.proof.kernel.intervals import freed, range_of
from workings.verify.proof.kernel.splitting import changed, substituted
from workings.verify.proof.kernel.working_out import Closing
from workings.verify.proof.tactics.prover import Methods, Prover

_MOST_POINTS = 100_000
_MOST_CASES = 12
_STARTS = (0, 1, 4)  # the step may hold only after some first cases


def by_exhaustion(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """Every value of the integers that have finite ranges."""
    values = {}
    for n in sorted(statement.free_symbols, key=str):
        if n.is_integer and (span := range_of(n, facts)).lower.at.is_Integer and span.upper.at.is_Integer:
            values[n] = range(span.lower.at, span.upper.at + 1)
    if not values:
        return None
    if len(values) < len(statement.free_symbols):
        n = min(values, key=lambda symbol: len(values[symbol]))
        changes = [{n: Rational(value)} for value in values[n][: _MOST_CASES + 1]]
        if len(changes) > _MOST_CASES:
            return None
        found = prover.all((_instance(statement, c, facts), changed(facts, c), depth) for c in changes)
        return found and ["exhaustion", *found]
    if prod(span.stop - span.start for span in values.values()) > _MOST_POINTS:
        return None
    goal = Goal(statement)
    conditions = [Goal(c) for c in facts.conditions if c.free_symbols <= values.keys()]
    for coordinates in product(*values.values()):
        point = dict(zip(values, map(fmpq, coordinates), strict=True))
        if prover.is_late:
            return None
        if any(condition.trial(point).outcome == Outcome.FAILS for condition in conditions):
            continue
        trial = goal.trial(point)
        if goal.is_costly or (goal.exactly(point) if trial.blur else trial).outcome != Outcome.HOLDS:
            prover.suggestions.append(symbolic(point))
            return None
    return ["exhaustion"]


def _instance(statement: Any, change: dict[Symbol, Expr], facts: Facts) -> Any:
    """The statement at a value, with the sums that this makes short written out."""
    return Closing(lenient=True).of(substituted(statement, change), changed(facts, change))


def by_induction(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """From the least value of an integer upward."""
    if not statement.is_Relational:
        return None
    for symbol in sorted((s for s in statement.free_symbols if s.is_integer and not s.is_Dummy), key=str):
        span = range_of(symbol, facts)
        if not span.lower.at.is_integer:
            continue
        claim, n = freed(statement, symbol, integer=True)
        first = span.lower.at
        # Each case must be defined, or the chain from one to the next would have a missing link.
        onward = span.others.also(at_least(n, first))
        if any(Closing().defined(side, onward) is None for side in claim.args):
            continue
        if found := _from(prover, claim, n, first, span.others, depth):
            reason = f"induction on {symbol.name}, from {first}"
            prover.steps.append(Step(reason, statement.lhs, statement.rhs, relation=_sign(statement)))
            return ["induction", *found]
    return None


def _sign(statement: Any) -> Any:
    return "=" if statement.is_Equality else statement.rel_op


def _from(prover: Prover, claim: Any, n: Symbol, first: Expr, others: Facts, depth: int) -> Methods:
    for extra in _STARTS[: 1 if claim.is_Equality else None]:
        within = others.also(at_least(n, first + extra))
        if step := _step(prover, claim, n, within, min(depth, 2)):
            cases = ({n: first + i} for i in range(extra + 1))
            base = prover.all((_instance(claim, case, others), others, min(depth, 2)) for case in cases)
            return base and base + step
    return None


def _step(prover: Prover, claim: Any, n: Symbol, facts: Facts, depth: int) -> Methods:
    left, right = claim.args
    later = [_peeled(side, n) for side in claim.args]
    if claim.rel_op == "!=":
        return None
    if claim.is_Equality:
        for total in sorted(claim.atoms(Sum, Product), key=str):
            # Put the hypothesis in place of the sum.
            unknown = Dummy(real=True)
            gap, following = ((a - b).xreplace({total: unknown}) for a, b in ((left, right), later))
            if (slope := gap.diff(unknown)).is_Rational and slope:
                following = following.xreplace({unknown: (unknown - gap / slope).expand(deep=False)})
                return prover.prove(equal(following), facts, depth)
        return ["algebra"] if vanishes(later[0] - later[1] - left + right, facts) else None
    # The gap between the sides does not shrink; or the next case follows from this one in some other way.
    growth = claim.func(later[0] - left, later[1] - right, evaluate=False)
    weak = at_least(growth.gts, growth.lts)
    following = claim.func(*later, evaluate=False)
    return (
        prover.prove(weak, facts)
        or prover.prove(following, facts.also(claim), min(depth, 1))
        or (prover.prove(weak, facts, depth) if claim.has(Sum, harmonic) else None)
        or _in_proportion(prover, claim, following, facts, depth)
    )


def _in_proportion(prover: Prover, claim: Any, following: Any, facts: Facts, depth: int) -> Methods:
    """Of two positive sides, the greater grows by at least as large a factor."""
    if not claim.has(factorial, binomial, gamma, Product):
        return None
    if not all(facts.shows(above(side)) for side in claim.args):
        return None
    ratio = normal_form(following.gts * claim.lts / (following.lts * claim.gts), facts)
    if ratio is None or (formula := factor(ratio.formula)).has(gamma, Product):
        return None
    return prover.prove(at_least(formula, 1), facts, depth + 2)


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

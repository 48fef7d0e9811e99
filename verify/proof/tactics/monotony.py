"""A function that holds at one point, and only moves the right way from there."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sympy import Derivative, Expr, Integral, Limit, Pow, Product, S, Sum, Symbol

from workings.derivations.calculus.algebra import line
from workings.derivations.formulas.domains import is_smooth, kinks
from workings.derivations.formulas.relations import above, at_least, equal, unequal
from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form, vanishes
from workings.verify.proof.kernel.intervals import End, Range, freed, range_of
from workings.verify.proof.kernel.limit_rules import limit_at
from workings.verify.proof.kernel.splitting import Depends, substituted
from workings.verify.proof.kernel.working_out import Closing
from workings.verify.proof.tactics.prover import Methods, Prover


def by_monotony(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """By the sign of a derivative in one symbol, which may be an integer taken as real."""
    if not statement.is_Relational or statement.rel_op == "!=" or not is_smooth(statement):
        return None
    if statement.has(Sum, Product, Limit):
        return None
    for symbol in sorted(statement.free_symbols, key=lambda s: (bool(s.is_integer), s.name))[:3]:
        claim, x = freed(statement, symbol)
        gap = claim.lhs - claim.rhs if claim.is_Equality else claim.gts - claim.lts
        span = range_of(symbol, facts)
        if gap.is_rational_function() or not is_differentiable(gap, x, span):
            continue
        if claim.is_Equality:
            found = _constant(prover, gap, x, span, depth)
        else:
            apart = [substituted(c, {symbol: x}) for c in facts.conditions if c.has(symbol)]
            strict = span.facts(x).also(*apart) if "=" not in claim.rel_op else None
            found = _from_anchor(prover, gap, x, span, strict, depth) or _concave(
                prover, gap, x, span, strict, depth
            )
        if found:
            return found
    return None


def is_differentiable(gap: Expr, x: Symbol, span: Range) -> bool:
    """Whether it is smooth inside the range, and continuous at an end that belongs to it."""
    inside, whole = span.facts(x, inside=True), span.facts(x)
    # An integral must have a continuous integrand that does not move with x.
    if any(part.function.has(x) for part in gap.atoms(Integral)):
        return False
    return (
        Closing().defined(gap, whole) is not None
        and all(inside.shows(unequal(kink)) for kink in kinks(gap) if kink.has(x))
        and all(whole.shows(unequal(p.base)) for p in gap.atoms(Pow) if p.exp.has(x))
    )


def _value(gap: Expr, x: Symbol, end: End, side: int, span: Range) -> Expr | None:
    """The value at a point of the range, or the limit at an open end."""
    if end.closed:
        return Closing(lenient=True).of(substituted(gap, {x: end.at}), span.others)
    try:
        return limit_at(gap, x, end.at, side, span.others, Closing())
    except Depends:
        return None


def _anchors(gap: Expr, x: Symbol, span: Range) -> Iterator[tuple[End, int]]:
    """Points at which the gap may be least, each with the side on which the range lies: 0 for both."""
    yield from ((end, side) for end, side in ((span.lower, 1), (span.upper, -1)) if end.at.is_finite)
    inner = [S.Zero, S.One, *sorted(gap.free_symbols - {x}, key=str)]
    if (middle := (span.lower.at + span.upper.at) / 2).is_finite:
        inner.append(middle)
    if (slope := normal_form(gap.diff(x), span.facts(x, inside=True))) is not None:
        lines = (line(slope.field.formula(part), x) for part, _ in slope.top.factor()[1])
        inner += [-found[1] / found[0] for found in lines if found and span.others.shows(unequal(found[0]))]
    for at in dict.fromkeys(inner):
        if all(
            span.others.shows(above(room))
            for room in (at - span.lower.at, span.upper.at - at)
            if room.is_finite
        ):
            yield End(at, True), 0
    yield from ((end, side) for end, side in ((span.lower, 1), (span.upper, -1)) if end.at.is_infinite)


def _constant(prover: Prover, gap: Expr, x: Symbol, span: Range, depth: int) -> Methods:
    if not vanishes(gap.diff(x), span.facts(x, inside=True)):
        return None
    for end, side in _anchors(gap, x, span):
        if (value := _value(gap, x, end, side, span)) is None or value.is_infinite:
            continue
        if found := prover.prove(equal(value), span.others, min(depth, 2)):
            reason = f"the difference is constant, and 0 at {end.at}"
            prover.steps.append(
                Step(reason, Derivative(gap, x), S.Zero, span.facts(x, inside=True).conditions)
            )
            return ["a zero derivative", *found]
    return None


def _from_anchor(
    prover: Prover, gap: Expr, x: Symbol, span: Range, strict: Facts | None, depth: int
) -> Methods:
    for end, side in _anchors(gap, x, span):
        if (value := _value(gap, x, end, side, span)) is None or value.is_infinite:
            continue
        # A strict inequality needs a strict start, or a strict rise and a start that is left out.
        rises = strict is not None and (not end.closed or strict.shows(unequal(x, end.at)))
        start = prover.prove((above if strict and not rises else at_least)(value), span.others, min(depth, 2))
        if start is None:
            continue
        parts = {1: replace(span, lower=end), -1: replace(span, upper=end)}
        goals = [
            ((above if rises else at_least)(way * gap.diff(x)), parts[way].facts(x, inside=True), depth)
            for way in ((side,) if side else (1, -1))
        ]
        if rest := prover.all(goals):
            for slope, within, _ in goals:
                reason = f"the difference of the sides grows away from {end.at}, where it is {value}"
                if slope.is_Relational:
                    prover.steps.append(
                        Step(reason, slope.lhs, slope.rhs, within.conditions, relation=slope.rel_op)
                    )
            return ["monotonicity", *start, *rest]
    return None


def _concave(prover: Prover, gap: Expr, x: Symbol, span: Range, strict: Facts | None, depth: int) -> Methods:
    """A concave function is least at an end."""
    if not (span.lower.at.is_finite and span.upper.at.is_finite):
        return None
    ends = ((span.lower, 1), (span.upper, -1))
    values = [_value(gap, x, end, side, span) for end, side in ends]
    if any(value is None or value.is_infinite for value in values):
        return None
    goals = [
        ((above if strict and end.closed else at_least)(v), span.others, 1)
        for v, (end, _) in zip(values, ends, strict=True)
    ]
    bend = (above if strict else at_least)(-gap.diff(x, 2))
    found = prover.all([*goals, (bend, span.facts(x, inside=True), min(depth, 1))])
    return found and ["concavity", *found]

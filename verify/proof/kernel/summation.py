"""Sums and products: written out, by telescoping, or as quoted and confirmed."""

from typing import Any

from sympy import (
    Add,
    Dummy,
    Expr,
    Mul,
    Product,
    S,
    Sum,
    Symbol,
    ceiling,
    floor,
)

from workings.derivations.formulas.relations import at_least, at_most
from workings.derivations.formulas.terms import swapped
from workings.derivations.formulas.walk import outermost
from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import vanishes
from workings.verify.algebra.substitution import substituted
from workings.verify.proof.kernel.proposals import PartialSum, Quoted
from workings.verify.proof.kernel.reduction import Reduction, defined

_WRITTEN_OUT = 200
_LONGEST_EXACT = 2000


def sum_of(node: Any, facts: Facts, work: Reduction) -> Expr | None:
    """The value, or a finite sum of terms that are all defined, or None. Raises `Depends`."""
    written, (index, *ends) = outermost(node)
    lower, upper = (work.defined(end, facts) for end in ends)
    if lower is None or upper is None or not all(end.is_integer or end.is_infinite for end in (lower, upper)):
        return None
    count = upper - lower + 1
    if count.is_Integer and 0 <= count <= _WRITTEN_OUT:
        terms = [work.defined(swapped(written, {index: lower + i}), facts) for i in range(count)]
        return None if None in terms else (Add if isinstance(node, Sum) else Mul)(*terms)
    if count.is_Integer and count > 0:  # a certificate needs a limit that moves
        n, general = Dummy("n", integer=True), work.inner()
        moving = sum_of(node.func(written, (index, lower, n)), facts.also(at_least(n, lower)), general)
        if moving is not None and (value := _at(moving, n, upper)) is not None:
            work.absorb(general)
            return value
    if count.is_finite and not facts.shows(at_least(count)):
        return None
    shared = any(index in part.free_symbols for part in (*facts.conditions, lower, upper))
    k = Dummy(index.name, integer=True) if shared or not index.is_integer else index
    bounds = (bound(k, end) for bound, end in ((at_least, lower), (at_most, upper)) if end.is_finite)
    inner = work.inner(lenient=work.lenient)
    body = inner.of(swapped(written, {index: k}), facts.also(*bounds))
    if not work.lenient and (inner.needs or inner.doubts or body.has(S.NaN, S.ComplexInfinity)):
        return None
    work.absorb(inner)
    plain = node.func(body, (k, lower, upper))
    if (value := _summed(plain, facts, work)) is not None:
        return value
    return plain if count.is_finite else None


def _at(value: Expr, n: Symbol, end: Expr) -> Expr | None:
    """The value at a fixed end, unless SymPy would take too long over its exact digits."""
    unrounded = value.replace(floor, Add).replace(ceiling, Add)
    if value.has(Sum, Product) or not (unrounded.is_rational_function(n) or abs(end) <= _LONGEST_EXACT):
        return None
    return substituted(value, {n: end})


def _summed(total: Any, facts: Facts, work: Reduction) -> Expr | None:
    body, (k, lower, upper) = outermost(total)
    finite = (upper - lower).is_finite and isinstance(total, Sum)
    factor, rest = body.as_independent(k, as_Add=False)
    moves = rest.has(k) and finite and factor.free_symbols & (upper - lower).free_symbols
    free = moves and defined(factor, facts) is not None  # an empty sum needs no factor to exist
    if free and (value := _summed(Sum(rest, (k, lower, upper)), facts, work)) is not None:
        return factor * value
    for proposal in work.guide.values(total, facts):
        if isinstance(proposal, PartialSum) and finite and _telescopes(total, proposal.formula, facts):
            work.methods.append("telescoping")
        elif not (isinstance(proposal, Quoted) and work.accepts(total, proposal, facts)):
            continue
        work.steps.append(Step("sum the series", total, proposal.formula))
        return proposal.formula
    return None


def _telescopes(total: Sum, value: Expr, facts: Facts) -> bool:
    """Whether the value, as a function of the upper limit, starts at 0 and grows by each term."""
    body, (k, lower, upper) = outermost(total)
    moving = [
        n for n in upper.free_symbols - body.free_symbols - lower.free_symbols if (upper - n).diff(n) == 0
    ]
    if len(moving) != 1:
        return False
    n, m = moving[0], Dummy(integer=True)
    rest = facts.only(*(c for c in facts.conditions if n not in c.free_symbols))
    within = rest.also(at_least(m, lower))
    last, before, start = (substituted(value, {n: n - upper + end}) for end in (m, m - 1, lower - 1))
    term = substituted(body, {k: m})
    return (
        all(defined(part, within) is not None for part in (last, before, term))
        and defined(start, rest) is not None
        and vanishes(start, rest)
        and vanishes(last - before - term, within)
    )

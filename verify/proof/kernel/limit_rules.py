"""Limits: by continuity, by l'Hôpital's rule, along two sequences, or as quoted and confirmed."""

from typing import Any

import sympy
from sympy import And, Dummy, Expr, Integral, Limit, Or, Product, S, Sum, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import is_continuous, is_smooth, kinks
from workings.derivations.formulas.relations import SIGNS, above, at_least, unequal
from workings.derivations.formulas.terms import swapped
from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form, vanishes
from workings.verify.algebra.substitution import decided, substituted
from workings.verify.proof.kernel.proposals import Depends, Quoted
from workings.verify.proof.kernel.reduction import Reduction, defined

_HIGHEST_ORDER = 6


def limit_of(node: Any, facts: Facts, work: Reduction) -> Expr | None:
    """The value, which is NaN if there is none, or None. Raises `Depends`."""
    body, x, end, side = node.args
    if (end := work.defined(end, facts)) is None:
        return None
    fresh = Dummy(x.name, integer=True) if x.is_integer else Dummy(x.name, real=True)
    marked = [way for way, mark in ((1, "+"), (-1, "-")) if mark in str(side)]
    values = []
    for way in (ways := [-int(sympy.sign(end))] if end.is_infinite else marked):
        near = at_least(-way * fresh, 1) if end.is_infinite else above(way * (fresh - end))
        inner = work.inner()
        plain = inner.of(swapped(body, {x: fresh}), facts.also(near))
        work.absorb(inner)
        needs = (need for need in inner.needs if need.has(fresh) or not work.lenient)
        if (exists := _holds_near(And(*needs), fresh, end, way, facts, work)) is False:
            continue  # a side on which the function has no values does not count
        value = limit_at(decided(plain, facts.also(near)), fresh, end, way, facts, work)
        if value is None or not ((exists and not inner.doubts) or (value is S.NaN and len(ways) == 1)):
            return None
        values.append(value)
    if not values or S.NaN in values:
        return S.NaN
    value = values[0]
    if value != values[-1] and (
        value.is_infinite or values[-1].is_infinite or not vanishes(value - values[-1], facts)
    ):
        gap = value - values[-1]
        return S.NaN if gap.is_infinite or facts.shows(unequal(gap)) else None
    work.steps.append(Step("take the limit", exact(node), value))
    work.methods.append("the laws of limits")
    return value


def limit_at(body: Expr, x: Symbol, end: Expr, side: int, facts: Facts, work: Reduction) -> Expr | None:
    """The limit from above (side 1) or from below (side -1), or None. Raises `Depends`."""
    if body.has(Sum, Product, Integral, Limit):
        return None
    if end.is_finite and (value := _by_continuity(body, x, end, facts)) is not None:
        return value
    if end.is_finite and (value := _by_derivatives(body, x, end, facts)) is not None:
        return value
    written = Limit(body, x, end, "+" if side > 0 else "-")
    form = normal_form(body, facts) if body.has(TrigonometricFunction) else None
    if form is not None and not form.formula.has(TrigonometricFunction):  # the waves cancel
        return limit_at(form.formula, x, end, side, facts, work)
    for proposal in work.guide.values(written, facts):
        if isinstance(proposal, Quoted) and work.accepts(written, proposal, facts):
            return proposal.formula
    return S.NaN if _oscillates(body, x, end, side, facts, work) else None


def _oscillates(body: Expr, x: Symbol, end: Expr, side: int, facts: Facts, work: Reduction) -> bool:
    """Whether it has different limits along two sequences, on each of which its waves stand still."""
    stills = (
        still for still in _stills(body, x, end, side, facts, work) if not still.has(S.NaN, S.ComplexInfinity)
    )
    found = (limit_at(still, x, end, side, facts, work) for still in stills)
    values = list(dict.fromkeys(value for value in found if value not in (None, S.NaN)))
    gaps = [value - values[0] for value in values[1:]]
    if any(gap.is_infinite or facts.shows(unequal(gap)) for gap in gaps):
        return True
    if gaps:
        raise Depends(gaps[0])
    return False


def _stills(body: Expr, x: Symbol, end: Expr, side: int, facts: Facts, work: Reduction) -> list[Expr]:
    """The body at the even and the odd integers, or where the angle of its waves has a fixed phase."""
    if x.is_integer:
        stills = [substituted(body, {x: 2 * x + rest}) for rest in (0, 1)] if _alternates(body, x) else []
        return [still for still in stills if not _alternates(still, x)]
    waves = sorted((wave for wave in body.atoms(TrigonometricFunction) if wave.has(x)), key=str)
    shares = {wave: wave.args[0] / waves[0].args[0] for wave in waves}
    if not waves or not is_continuous(angle := waves[0].args[0]):
        return []
    if not all(share.is_Rational for share in shares.values()):
        return []
    if limit_at(angle, x, end, side, facts, work) not in (S.Infinity, S.NegativeInfinity):
        return []
    phases = (quarters * S.Pi / 4 for quarters in (0, 2, 4, 6, 1))
    return [body.xreplace({w: w.func(share * phase) for w, share in shares.items()}) for phase in phases]


def _alternates(body: Expr, x: Symbol) -> bool:
    return any(power.base.is_negative and power.exp.has(x) for power in body.atoms(sympy.Pow))


def _holds_near(need: Any, x: Symbol, end: Expr, side: int, facts: Facts, work: Reduction) -> bool | None:
    """Whether a condition is true all along some last stretch before the end, or false all along it."""
    if isinstance(need, And | Or):
        decisive, truths = isinstance(need, Or), set()
        for part in need.args:
            truths.add(_holds_near(part, x, end, side, facts, work))
            if decisive in truths:
                return decisive
        return None if None in truths else not decisive
    if not need.has(x):
        return facts.shows(need) or None
    for gap in (need.lhs - need.rhs, 1 / (need.lhs - need.rhs)) if need.is_Relational else ():
        value = limit_at(gap, x, end, side, facts, work.inner()) if is_continuous(gap) else None
        if value not in (None, S.NaN) and (sign := facts.sign(value)):
            return sign in SIGNS[need.rel_op]
    return None


def _by_continuity(body: Expr, x: Symbol, end: Expr, facts: Facts) -> Expr | None:
    """The value at the end, if the body is defined there and so continuous within its domain."""
    if not is_continuous(body):
        return None
    inner = Reduction()
    inner.of(body, facts.only())
    # 0⁰ is defined, and yet no limit.
    powers = [unequal(p.base) for p in body.atoms(sympy.Pow) if p.exp.has(x)]
    try:
        if not all(facts.shows(substituted(need, {x: end})) for need in (*inner.needs, *powers)):
            return None
        return defined(substituted(body, {x: end}), facts)
    except (Unsolved, TypeError):
        return None


def _by_derivatives(body: Expr, x: Symbol, end: Expr, facts: Facts) -> Expr | None:
    """L'Hôpital's rule, for a quotient of two functions that are smooth at the end."""
    parts = body.as_numer_denom()
    if not (parts[1].has(x) and is_smooth(body)):
        return None
    try:
        if not all(
            facts.shows(substituted(unequal(k), {x: end})) for p in parts for k in kinks(p) if k.has(x)
        ):
            return None
    except Unsolved:
        return None
    for _ in range(_HIGHEST_ORDER):
        top, bottom = (_by_continuity(part, x, end, facts) for part in parts)
        if top is None or bottom is None:
            return None
        if not vanishes(bottom, facts):
            return top / bottom if facts.shows(unequal(bottom)) else None
        if not vanishes(top, facts):
            return None
        parts = [part.diff(x) for part in parts]
    return None

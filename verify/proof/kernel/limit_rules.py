"""Limits by leading terms, and results that are borrowed from SymPy."""

from typing import Any

import sympy
from sympy import And, Expr, Integral, Limit, Or, Piecewise, Product, S, Sum, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from workings.derivations.calculus.leading_terms import limit
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.domains import is_continuous, is_smooth, kinks
from workings.derivations.formulas.relations import SIGNS, unequal
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form, vanishes
from workings.verify.proof.kernel.confirmation import is_confirmed, is_confirmed_throughout, sympys_value
from workings.verify.proof.kernel.splitting import Depends, decided, open_sign, sample, substituted
from workings.verify.proof.kernel.working_out import Closing

_HIGHEST_ORDER = 6


def limit_at(body: Expr, x: Symbol, end: Expr, side: int, facts: Facts, closing: Closing) -> Expr | None:
    """The limit from above (side 1) or from below (side -1), or None. Raises `Depends`."""
    if body.has(Sum, Product, Integral, Limit):
        return None
    if end.is_finite and (value := _by_continuity(body, x, end, facts)) is not None:
        return value
    if end.is_finite and (value := _by_derivatives(body, x, end, facts)) is not None:
        return value
    written = Limit(body, x, end, "+" if side > 0 else "-")
    if (value := _by_leading_terms(body, x, end, side, facts, closing)) is not None:
        closing.tabled = True
        return value if is_confirmed(written, value, facts, ask_sympy=closing.patient) else None
    form = normal_form(body, facts) if body.has(TrigonometricFunction) else None
    if form is not None and not form.formula.has(TrigonometricFunction):  # the waves cancel
        return limit_at(form.formula, x, end, side, facts, closing)
    if _oscillates(body, x, end, side, facts):
        return S.NaN
    return borrowed(written, facts, closing) if closing.patient else None


def _by_leading_terms(body: Expr, x: Symbol, end: Expr, side: int, facts: Facts, closing: Closing) -> Any:
    if not is_continuous(body):
        return None
    try:
        place = sample((body.free_symbols | end.free_symbols) - {x}, facts)
        near = -side * S(1000) if end.is_infinite else end + side * S(10) ** -6
        place = place.between(x, *(end, near)[::side])
        value = limit(body, x, end, side, place)
    except Unsolved:
        return None
    if any(watched.has(x) for watched in place.watched):
        return None
    for kink in kinks(body) if end.is_finite else ():  # a/(x + a) tends to 1, unless a is 0
        if (there := kink.xreplace({x: end})).free_symbols and place.peek(there):
            place.watch(there)
    if (gap := open_sign(place, facts)) is not None:
        raise Depends(gap)
    return value if value.is_infinite else closing.defined(value, facts)


def _oscillates(body: Expr, x: Symbol, end: Expr, side: int, facts: Facts) -> bool:
    """Whether it has different limits along two sequences, on each of which its waves stand still."""
    stills = (
        still for still in _stills(body, x, end, side, facts) if not still.has(S.NaN, S.ComplexInfinity)
    )
    found = (limit_at(still, x, end, side, facts, Closing()) for still in stills)
    values = list(dict.fromkeys(value for value in found if value not in (None, S.NaN)))
    gaps = [value - values[0] for value in values[1:]]
    if any(gap.is_infinite or facts.shows(unequal(gap)) for gap in gaps):
        return True
    if gaps:
        raise Depends(gaps[0])
    return False


def _stills(body: Expr, x: Symbol, end: Expr, side: int, facts: Facts) -> list[Expr]:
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
    if limit_at(angle, x, end, side, facts, Closing()) not in (S.Infinity, S.NegativeInfinity):
        return []
    phases = (quarters * S.Pi / 4 for quarters in (0, 2, 4, 6, 1))
    return [body.xreplace({w: w.func(share * phase) for w, share in shares.items()}) for phase in phases]


def _alternates(body: Expr, x: Symbol) -> bool:
    return any(power.base.is_negative and power.exp.has(x) for power in body.atoms(sympy.Pow))


def holds_near(need: Any, x: Symbol, end: Expr, side: int, facts: Facts, closing: Closing) -> bool | None:
    """Whether a condition is true all along some last stretch before the end, or false all along it."""
    if isinstance(need, And | Or):
        decisive, truths = isinstance(need, Or), set()
        for part in need.args:
            truths.add(holds_near(part, x, end, side, facts, closing))
            if decisive in truths:
                return decisive
        return None if None in truths else not decisive
    if not need.has(x):
        return facts.shows(need) or None
    for gap in (need.lhs - need.rhs, 1 / (need.lhs - need.rhs)) if need.is_Relational else ():
        value = (
            limit_at(gap, x, end, side, facts, Closing(patient=closing.patient))
            if is_continuous(gap)
            else None
        )
        if value not in (None, S.NaN) and (sign := facts.sign(value)):
            return sign in SIGNS[need.rel_op]
    return None


def _by_continuity(body: Expr, x: Symbol, end: Expr, facts: Facts) -> Expr | None:
    """The value at the end, if the body is defined there and so continuous within its domain."""
    if not is_continuous(body):
        return None
    inner = Closing()
    inner.of(body, facts.only())
    # 0⁰ is defined, and yet no limit.
    powers = [unequal(p.base) for p in body.atoms(sympy.Pow) if p.exp.has(x)]
    try:
        if not all(facts.shows(substituted(need, {x: end})) for need in (*inner.needs, *powers)):
            return None
        return Closing().defined(substituted(body, {x: end}), facts)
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


def borrowed(written: Expr, facts: Facts, closing: Closing) -> Expr | None:
    """SymPy's answer, if it is a closed form that is real on the whole domain, and is confirmed."""
    if (value := sympys_value(written)) is None or (value := decided(value, facts)).has(Piecewise, sympy.I):
        return None
    if value not in (S.Infinity, S.NegativeInfinity) and (
        value.has(S.Infinity, S.NegativeInfinity, S.NaN) or Closing().defined(value, facts) is None
    ):
        return None
    if not is_confirmed_throughout(written, value, facts):
        return None
    closing.tabled = True
    closing.methods.append("SymPy's closed form")
    return value

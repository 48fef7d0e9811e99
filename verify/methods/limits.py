"""Limits by leading terms, and results that are borrowed from SymPy."""

from collections.abc import Callable

import sympy
from sympy import Expr, Integral, Limit, Piecewise, Product, S, Sum, Symbol

from workings.derivations.calculus.limits import limit
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.domains import is_continuous, is_smooth, kinks
from workings.derivations.formulas.relations import unequal
from workings.verify.methods.cases import Depends, decided, open_sign, sample, substituted
from workings.verify.methods.closing import Closing
from workings.verify.methods.facts import Facts
from workings.verify.methods.normal import vanishes

_HIGHEST_ORDER = 6


def limit_at(body: Expr, x: Symbol, end: Expr, side: int, facts: Facts, closing: Closing) -> Expr | None:
    """The limit from above (side 1) or from below (side -1), or None. Raises `Depends`."""
    if body.has(Sum, Product, Integral, Limit):
        return None
    if end.is_finite and (value := _by_continuity(body, x, end, facts)) is not None:
        return value
    if end.is_finite and (value := _by_derivatives(body, x, end, facts)) is not None:
        return value
    try:
        if not is_continuous(body):
            raise Unsolved
        place = sample((body.free_symbols | end.free_symbols) - {x}, facts)
        near = -side * S(1000) if end.is_infinite else end + side * S(10) ** -6
        place = place.between(x, *(end, near)[::side])
        value = limit(body, x, end, side, place)
    except Unsolved:
        if _oscillates(body, x, end, side, facts):
            return S.NaN
        if not closing.patient:
            return None
        t, before = sympy.Dummy(positive=True), closing.borrowed
        far = body.xreplace({x: -side * t if end.is_infinite else end + side / t})
        found = borrowed(lambda: sympy.limit(far, t, S.Infinity), facts, closing)
        # With no parameter there is no case that SymPy could overlook, and a slow limit cannot be confirmed.
        closing.borrowed = before or bool(found is not None and body.free_symbols - {x})
        return found
    if any(watched.has(x) for watched in place.watched):
        return None
    for kink in kinks(body) if end.is_finite else ():  # a/(x + a) tends to 1, unless a is 0
        if (there := kink.xreplace({x: end})).free_symbols and place.peek(there):
            place.watch(there)
    if (gap := open_sign(place, facts)) is not None:
        raise Depends(gap)
    closing.tabled = True
    return value if value.is_infinite else closing.defined(value, facts)


def _oscillates(body: Expr, x: Symbol, end: Expr, side: int, facts: Facts) -> bool:
    """Whether it is a constant plus one wave, whose angle grows without bound."""
    size, wave = body.as_independent(x, as_Add=True)[1].as_independent(x, as_Add=False)
    if x.is_integer or not isinstance(wave, sympy.sin | sympy.cos) or not is_continuous(wave):
        return False
    angle = limit_at(wave.args[0], x, end, side, facts, Closing())
    if angle not in (S.Infinity, S.NegativeInfinity):
        return False
    if not facts.shows(unequal(size)):
        raise Depends(size)
    return True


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


def borrowed(compute: Callable[[], Expr], facts: Facts, closing: Closing) -> Expr | None:
    """SymPy's answer, if it is a closed form that is real on the whole domain."""
    try:
        value = decided(compute(), facts)
    except Exception:  # it fails in many ways, and each only means that it has no answer
        return None
    if value.has(Sum, Product, Integral, Limit, Piecewise, S.ImaginaryUnit, sympy.AccumBounds):
        return None
    if value not in (S.Infinity, S.NegativeInfinity) and (
        value.has(S.Infinity, S.NegativeInfinity) or Closing().defined(value, facts) is None
    ):
        return None
    closing.tabled = closing.borrowed = True
    closing.methods.append("SymPy's closed form")
    return value

"""Limits by leading terms, and results that are borrowed from SymPy."""

from collections.abc import Callable

import sympy
from sympy import Expr, Integral, Limit, Piecewise, Product, S, Sum, Symbol

from workings.derivations.calculus.limits import limit
from workings.derivations.errors import Unsolved
from workings.verify.methods.cases import Depends, decided, open_sign, sample, substituted
from workings.verify.methods.closing import Closing
from workings.verify.methods.domains import is_continuous, unequal
from workings.verify.methods.facts import Facts


def limit_at(body: Expr, x: Symbol, end: Expr, side: int, facts: Facts, closing: Closing) -> Expr | None:
    """The limit from above (side 1) or from below (side -1), or None. Raises `Depends`."""
    if body.has(Sum, Product, Integral, Limit):
        return None
    if end.is_finite and (value := _by_continuity(body, x, end, facts)) is not None:
        return value
    try:
        if not is_continuous(body):
            raise Unsolved
        place = sample((body.free_symbols | end.free_symbols) - {x}, facts)
        near = -side * S(1000) if end.is_infinite else end + side * S(10) ** -6
        place = place.between(x, *(end, near)[::side])
        value = limit(body, x, end, side, place)
    except Unsolved:
        if not closing.patient:
            return None
        plain, before = sympy.Dummy(real=True), closing.borrowed
        found = borrowed(
            lambda: sympy.limit(body.xreplace({x: plain}), plain, end, "+" if side > 0 else "-"),
            facts,
            closing,
        )
        # With no parameter there is no case that SymPy could overlook, and a slow limit cannot be confirmed.
        closing.borrowed = before or bool(found is not None and body.free_symbols - {x})
        return found
    for watched in [watched for watched in place.watched if watched.has(x)]:
        del place.watched[watched]
    if (gap := open_sign(place, facts)) is not None:
        raise Depends(gap)
    closing.tabled = True
    return value if value.is_infinite else closing.defined(value, facts)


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

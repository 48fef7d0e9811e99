"""Closed forms of sums, products and limits, and the choice among these and integrals."""

from typing import Any

import sympy
from sympy import (
    Add,
    And,
    Basic,
    Dummy,
    Expr,
    Integral,
    Limit,
    Mul,
    Piecewise,
    Product,
    S,
    Sum,
    Symbol,
    harmonic,
)

from workings.derivations.calculus.remainders import split_at_remainder
from workings.derivations.calculus.sums import closed_sum
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import is_smooth, kinks
from workings.derivations.formulas.relations import above, at_least, at_most, unequal
from workings.derivations.formulas.walk import outermost
from workings.derivations.printing import text
from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form, vanishes
from workings.verify.proof.kernel import integration as integrals
from workings.verify.proof.kernel.confirmation import is_confirmed
from workings.verify.proof.kernel.limit_rules import borrowed, holds_near, limit_at
from workings.verify.proof.kernel.splitting import (
    SYMPY_ERRORS,
    Depends,
    by_cases,
    decided,
    open_sign,
    renamed,
    sample,
    substituted,
)
from workings.verify.proof.kernel.working_out import Closing

_WRITTEN_OUT = 200
_LONGEST_EXACT = 2000


def closed(node: Any, facts: Facts, closing: Closing) -> tuple[Expr, bool]:
    """The value, or else the operator itself, and whether it was shown to exist."""
    compute = {Integral: integrals.closed, Limit: _limit}.get(type(node), _sum)
    inner = Closing(lenient=closing.lenient, patient=closing.patient)
    try:
        value = by_cases(lambda part, known: compute(part, known, inner), node, facts)
    except (Unsolved, *SYMPY_ERRORS):
        value = None
    if value is None:
        return exact(node), isinstance(node, Integral) and integrals.is_proper(node, facts)
    closing.absorb(inner)
    return value, True


def doubt(node: Any, facts: Facts) -> str:
    """Why an operator was not worked out, with the assumption that would help if there is a plain one."""
    if isinstance(node, Sum | Product):
        lower, upper = map(exact, node.limits[-1][1:])
        if loose := [end for end in (upper, lower) if not (end.is_integer or end.is_infinite)]:
            return f"{text(loose[0])} is not assumed to be an integer"
        if (upper - lower).is_finite and not facts.shows(at_least(upper, lower - 1)):
            return f"it needs {text(at_least(upper, lower - 1))}"
    return f"{text(node)} was not shown to exist"


def _limit(node: Any, facts: Facts, closing: Closing) -> Expr | None:
    body, x, end, side = node.args
    if (end := closing.defined(end, facts)) is None:
        return None
    fresh = Dummy(x.name, integer=True) if x.is_integer else Dummy(x.name, real=True)
    marked = [way for way, mark in ((1, "+"), (-1, "-")) if mark in str(side)]
    values = []
    for way in (ways := [-int(sympy.sign(end))] if end.is_infinite else marked):
        near = at_least(-way * fresh, 1) if end.is_infinite else above(way * (fresh - end))
        inner = Closing(patient=closing.patient)
        plain = inner.of(renamed(body, x, fresh), facts.also(near))
        closing.absorb(inner)
        needs = (need for need in inner.needs if need.has(fresh) or not closing.lenient)
        if (defined := holds_near(And(*needs), fresh, end, way, facts, closing)) is False:
            continue  # a side on which the function has no values does not count
        value = limit_at(decided(plain, facts.also(near)), fresh, end, way, facts, closing)
        if value is None or not ((defined and not inner.doubts) or (value is S.NaN and len(ways) == 1)):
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
    closing.steps.append(Step("take the limit", exact(node), value))
    closing.methods.append("leading terms")
    return value


def _sum(node: Any, facts: Facts, closing: Closing) -> Expr | None:
    written, (index, *ends) = outermost(node)
    lower, upper = (closing.defined(end, facts) for end in ends)
    if lower is None or upper is None or not all(end.is_integer or end.is_infinite for end in (lower, upper)):
        return None
    count = upper - lower + 1
    if count.is_Integer and 0 <= count <= _WRITTEN_OUT:
        terms = [closing.defined(renamed(written, index, lower + i), facts) for i in range(count)]
        return None if None in terms else (Add if isinstance(node, Sum) else Mul)(*terms)
    if count.is_Integer and count > 0:  # a certificate needs a limit that moves
        n, general = Dummy("n", integer=True), Closing()
        moving = _sum(node.func(written, (index, lower, n)), facts.also(at_least(n, lower)), general)
        if moving is not None and (value := _at(moving, n, upper)) is not None:
            closing.absorb(general)
            return value
    if count.is_finite and not facts.shows(at_least(count)):
        return None
    k = (
        Dummy(index.name, integer=True)
        if index in _mentioned(facts, lower, upper) or not index.is_integer
        else index
    )
    within = facts.also(
        *(bound(k, end) for bound, end in ((at_least, lower), (at_most, upper)) if end.is_finite)
    )
    inner = Closing(lenient=True, patient=closing.patient) if closing.lenient else closing
    written = renamed(written, index, k)
    if (body := inner.of(written, within) if closing.lenient else closing.defined(written, within)) is None:
        return None
    if inner is not closing:
        closing.absorb(inner)
    plain = node.func(body, (k, lower, upper))
    value = _summed(plain, facts, closing) if isinstance(plain, Sum) and not body.has(Sum, Integral) else None
    if value is None and closing.patient and not count.is_finite:
        value = borrowed(plain, facts, closing)
    if value is not None:
        return value
    return plain if count.is_finite else None


def _at(value: Expr, n: Symbol, end: Expr) -> Expr | None:
    """The value at a fixed end, unless SymPy would take too long over its exact digits."""
    if value.has(Sum, Product) or not (value.is_rational_function(n) or abs(end) <= _LONGEST_EXACT):
        return None
    return substituted(value, {n: end})


def _mentioned(facts: Facts, *ends: Expr) -> set[Symbol]:
    return {symbol for part in (*facts.conditions, *ends) for symbol in part.free_symbols}


def _summed(total: Sum, facts: Facts, closing: Closing) -> Expr | None:
    body, (k, lower, upper) = outermost(total)
    finite = (upper - lower).is_finite
    factor, rest = body.as_independent(k, as_Add=False)
    moves = rest.has(k) and finite and factor.free_symbols & (upper - lower).free_symbols
    free = moves and Closing().defined(factor, facts) is not None  # an empty sum needs no factor to exist
    if free and (value := _summed(Sum(rest, (k, lower, upper)), facts, closing)) is not None:
        return factor * value
    if not is_smooth(body):
        return _split(total, facts, closing) if finite and not body.has(Piecewise) else None
    try:
        place = sample(total.free_symbols, facts)
        value = _harmonic(total) if finite else None
        value = closed_sum(body, k, lower, upper, place) if value is None else value
    except Unsolved:
        return None
    if value is None or value.has(S.NaN, S.ComplexInfinity):
        return None
    if value.is_infinite and not facts.also(at_least(k, lower)).shows(And(*_endless(body))):
        return None
    if finite and (value := _everywhere(value, facts)) is None:
        return None
    if finite and _telescopes(total, value, facts):
        closing.methods.append("telescoping")
    elif finite and (
        open_sign(place, facts) is not None or not body.free_symbols & (upper - lower).free_symbols
    ):
        return None
    elif (gap := open_sign(place, facts)) is not None:
        raise Depends(gap)
    elif not (finite or value.is_infinite or closing.defined(value, facts) is not None) or not is_confirmed(
        total, value, facts, ask_sympy=closing.patient
    ):
        return None
    else:
        closing.tabled = True
        closing.methods.append("a table of hypergeometric series")
    closing.steps.append(Step("sum the series", total, value))
    return value


def _endless(body: Expr) -> list[Basic]:
    """Conditions under which no binomial coefficient ends the series by being 0 from some term on."""
    return [at_least(n, k) for n, k in (part.args for part in body.atoms(sympy.binomial))]


def _harmonic(total: Sum) -> Expr | None:
    """A guess at the sum of 1/(k + a)ᵖ, in harmonic numbers."""
    body, (k, lower, upper) = outermost(total)
    factor, rest = body.as_independent(k, as_Add=False)
    base, power = rest.as_base_exp()
    if not (power.is_Integer and power < 0 and (shift := base - k).is_Integer and lower.is_Integer):
        return None
    before = lower + shift - 1
    return factor * (harmonic(upper + shift, -power) - harmonic(before, -power)) if before >= 0 else None


def _split(total: Sum, facts: Facts, closing: Closing) -> Expr | None:
    try:
        split = split_at_remainder(total)
    except Unsolved:
        return None
    if not all(map(facts.shows, split.conditions)):
        return None
    closing.steps += split.steps
    closing.methods.append("the split at the remainder")
    return split.value


def _everywhere(value: Expr, facts: Facts) -> Expr | None:
    """The closed form of a finite sum, in a shape that is defined on the whole domain.

    Such a sum is continuous in its real parameters, so a factor that cancels leaves no exception behind.
    """
    if Closing().defined(value, facts) is not None:
        return value
    poles = [kink for kink in kinks(value) if any(not symbol.is_integer for symbol in kink.free_symbols)]
    generic = facts.also(*map(unequal, poles))
    if Closing().defined(value, generic) is None or (form := normal_form(value, generic)) is None:
        return None
    return Closing().defined(form.formula, facts)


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
        all(Closing().defined(part, within) is not None for part in (last, before, term))
        and vanishes(start, rest)
        and vanishes(last - before - term, within)
    )

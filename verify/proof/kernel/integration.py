"""Definite integrals, cell by cell, from an antiderivative that is checked by differentiating it."""

from itertools import pairwise
from typing import Any

import sympy
from sympy import Add, Basic, Dummy, Expr, FiniteSet, Integral, Interval, Or, S, Symbol

from workings.derivations.calculus.antiderivatives import AntiderivativeSearch
from workings.derivations.calculus.equations import TURN, roots
from workings.derivations.calculus.integrals import closed_integral
from workings.derivations.calculus.place import Place
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import is_continuous, kinks
from workings.derivations.formulas.relations import above, at_least, at_most, below, unequal
from workings.derivations.formulas.walk import outermost
from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form, vanishes
from workings.verify.proof.kernel.confirmation import is_clear, is_confirmed
from workings.verify.proof.kernel.limit_rules import borrowed, limit_at
from workings.verify.proof.kernel.splitting import Depends, decided, open_sign, renamed, sample
from workings.verify.proof.kernel.working_out import Closing

_MOST_CUTS = 24


def closed(node: Any, facts: Facts, closing: Closing) -> Expr | None:
    """The value, which may be infinite or NaN, or None. Raises `Depends`."""
    written, limits = outermost(node)
    ends: list[Expr] = [closing.defined(end, facts) for end in limits[1:]]
    if len(ends) != 2 or None in ends:
        return None
    x = limits[0]
    if len(x._assumptions_orig) > 1 or any(part.has(x) for part in (*facts.conditions, *ends)):
        x = Dummy(x.name, real=True)
        written = renamed(written, limits[0], x)
    lower, upper = ends
    if lower == upper:
        return S.Zero
    way = 1 if lower == -S.Infinity or upper == S.Infinity else -1
    if lower.is_finite and upper.is_finite and not (way := facts.sign(upper - lower, strict=False) or 0):
        raise Depends(upper - lower)
    lower, upper = ends[::way]
    value = _over(written, x, lower, upper, facts, closing)
    if value is not None:
        closing.steps.append(Step("integrate", exact(node), way * value))
    return None if value is None else way * value


def is_proper(node: Any, facts: Facts) -> bool:
    """Whether the integrand is defined all over a closed and finite range, so that the integral exists."""
    written, limits = outermost(node)
    if len(limits) != 3 or not all(exact(end).is_finite for end in limits[1:]):
        return False
    x, lower, upper = Dummy(real=True), *map(exact, limits[1:])
    written = renamed(written, limits[0], x)
    ranges = (at_least(x, a) & at_most(x, b) for a, b in ((lower, upper), (upper, lower)))
    return (
        not written.has(sympy.Piecewise) and Closing().defined(written, facts.also(Or(*ranges))) is not None
    )


def _inside(x: Symbol, lower: Expr, upper: Expr) -> list[Basic]:
    return [bound(x, end) for bound, end in ((above, lower), (below, upper)) if not end.is_infinite]


def _over(
    written: Expr, x: Symbol, lower: Expr, upper: Expr, facts: Facts, closing: Closing, depth: int = 0
) -> Expr | None:
    inside = facts.also(*_inside(x, lower, upper))
    inner = Closing(patient=closing.patient)
    body = decided(inner.of(written, inside), inside)
    closing.absorb(inner)
    if inner.doubts or body.has(Integral, sympy.Sum, S.NaN):
        return None
    # The corners inside an inner integral or sum were dealt with when that was worked out.
    own = (kink for kink in kinks(written) if kink.free_symbols <= written.free_symbols)
    rough = [exact(kink) for kink in (*own, *kinks(body))]
    cuts = _cuts(rough, x, lower, upper, facts, closing)
    if cuts:
        return _in_cells(written, x, [lower, *cuts, upper], facts, closing, depth)
    if cuts is None:
        return _borrowed(body, x, lower, upper, facts, closing) if not inner.needs else None
    if lower.is_finite and upper.is_finite and not facts.shows(above(upper, lower)):
        facts = facts.also(at_least(upper, lower))
    place = sample((body.free_symbols | lower.free_symbols | upper.free_symbols) - {x}, facts)
    place = place.between(x, lower, upper)
    inside = inside.also(*_signs(rough, x, lower, upper, place))
    if not all(map(inside.shows, inner.needs)) and not closing.lenient:
        return None
    body = _levelled(decided(body, inside), x, lower, upper, place)
    finite = not (lower.is_infinite or upper.is_infinite)  # else SymPy's definite integral is quicker
    for candidate in _antiderivatives(body, x, inside, place, closing.patient and finite):
        rough = list(kinks(candidate))
        if (cuts := _cuts(rough, x, lower, upper, facts, closing)) is None:
            continue
        if cuts:  # an antiderivative may jump where the integrand does not
            return _in_cells(written, x, [lower, *cuts, upper], facts, closing, depth)
        within = inside.also(
            *_signs(rough, x, lower, upper, place), *(inner.needs if closing.lenient else ())
        )
        if Closing().defined(candidate, within) is not None and vanishes(candidate.diff(x) - body, within):
            top, bottom = (limit_at(candidate, x, *end, facts, closing) for end in ((upper, -1), (lower, 1)))
            if top is not None and bottom is not None:
                reason = "an antiderivative, checked by differentiating"
                closing.steps.append(
                    Step(reason, sympy.Derivative(candidate, x), body, tuple(_inside(x, lower, upper)))
                )
                closing.methods.append("a checked antiderivative")
                return _total([top, -bottom])
    tabled = _tabled(body, x, lower, upper, facts, inside, place, closing)
    return _borrowed(body, x, lower, upper, facts, closing) if tabled is None else tabled


def _levelled(body: Expr, x: Symbol, lower: Expr, upper: Expr, place: Place) -> Expr:
    """A step function is constant on a cell that holds none of its jumps."""
    if lower.free_symbols or upper.free_symbols:
        return body
    body = body.replace(sympy.Heaviside, lambda u, *_: (1 + sympy.sign(u)) / 2)
    steps = [step for step in body.atoms(sympy.floor, sympy.ceiling, sympy.sign) if step.free_symbols == {x}]
    return body.xreplace({step: S(int(v)) for step in steps if (v := place.value(step)) is not None})


def _total(parts: list[Expr]) -> Expr:
    return Add(*([part for part in parts if part.is_infinite or part is S.NaN] or parts))


def _in_cells(
    written: Expr, x: Symbol, ends: list[Expr], facts: Facts, closing: Closing, depth: int
) -> Expr | None:
    if depth > 2:
        return None
    closing.tabled = True
    parts = []
    for lower, upper in pairwise(ends):
        if (part := _over(written, x, lower, upper, facts, closing, depth + 1)) is None:
            return None
        parts.append(part)
    return _total(parts)


def _antiderivatives(body: Expr, x: Symbol, inside: Facts, place: Place, patient: bool) -> Any:
    """Guesses, which may be wrong."""
    form = normal_form(body, inside) if kinks(body) else None
    for integrand in dict.fromkeys((body, body if form is None else form.formula)):
        try:
            if (found := AntiderivativeSearch().of(integrand, x, Place(place.point))) is not None:
                yield found
        except Unsolved:
            pass
    if patient and is_continuous(body) and not body.has(S.ImaginaryUnit):
        try:
            found = decided(sympy.integrate(body, x, meijerg=False), inside)
        except Exception:  # it fails in many ways, and each only means that it has no answer
            return
        if not found.has(Integral, S.ImaginaryUnit, sympy.Piecewise):
            yield found.replace(sympy.floor, lambda _: S.Zero)


def _tabled(
    body: Expr,
    x: Symbol,
    lower: Expr,
    upper: Expr,
    facts: Facts,
    inside: Facts,
    place: Place,
    closing: Closing,
) -> Expr | None:
    value = closed_integral(body, x, lower, upper, place)
    if value is None or value is S.NaN:
        return None
    if (gap := open_sign(place, inside)) is not None:
        raise Depends(gap)
    if not value.is_infinite and closing.defined(value, facts) is None:
        return None
    if not is_confirmed(Integral(body, (x, lower, upper)), value, facts, ask_sympy=closing.patient):
        return None
    closing.tabled = True
    closing.methods.append("a table of integrals")
    return value


def _borrowed(body: Expr, x: Symbol, lower: Expr, upper: Expr, facts: Facts, closing: Closing) -> Expr | None:
    if not (closing.patient and is_continuous(body)) or body.has(
        sympy.Abs, sympy.Min, sympy.Max, S.ImaginaryUnit
    ):
        return None
    return borrowed(Integral(body, (x, lower, upper)), facts, closing)


def _signs(rough: list[Expr], x: Symbol, lower: Expr, upper: Expr, place: Place) -> list[Basic]:
    """With no parameter and no zero in the cell, an expression keeps the sign that it has at the place."""
    if lower.free_symbols or upper.free_symbols:
        return []
    known = [(kink, place.peek(kink)) for kink in rough if kink.free_symbols == {x}]
    return [above(side * kink) for kink, side in known if side]


def _cuts(
    rough: list[Expr], x: Symbol, lower: Expr, upper: Expr, facts: Facts, closing: Closing
) -> list[Expr] | None:
    """The zeros, strictly inside and in order, of the first expression that has any. None if not known."""
    inside = facts.also(*_inside(x, lower, upper))
    for kink in rough:
        if not kink.has(x) or inside.shows(unequal(kink)):
            continue
        if kink.free_symbols == {x} and not (lower.free_symbols | upper.free_symbols):
            zeros = _constant_zeros(kink, x, lower, upper)
            closing.tabled = True
            if zeros == [] and not is_clear(kink, x, lower, upper):  # SymPy's solver may miss a zero
                return None
        else:
            zeros = _moving_zeros(kink, x, lower, upper, facts, inside)
        if zeros != []:
            return zeros
    return []


def _constant_zeros(kink: Expr, x: Symbol, lower: Expr, upper: Expr) -> list[Expr] | None:
    if kink.has(sympy.sin, sympy.cos) and not (upper - lower).is_finite:
        return None
    try:
        zeros = sympy.solveset(kink, x, Interval.open(lower, upper))
    except (NotImplementedError, ValueError, TypeError):
        return None
    if not (zeros is S.EmptySet or isinstance(zeros, FiniteSet)) or len(zeros) > _MOST_CUTS:
        return None
    return sorted(zeros, key=float)


def _moving_zeros(
    kink: Expr, x: Symbol, lower: Expr, upper: Expr, facts: Facts, inside: Facts
) -> list[Expr] | None:
    """One zero that lies inside for all values of the parameters. The cells are examined afresh."""
    for root in roots(kink, x):
        if root.value.has(TURN) or Closing().defined(root.value, facts) is None:
            continue
        gaps = [gap for gap in (root.value - lower, upper - root.value) if not gap.is_infinite]
        if any(facts.shows(at_most(gap)) for gap in gaps):
            continue
        for gap in gaps:
            if not facts.shows(at_least(gap)):
                raise Depends(gap)
        return [root.value]
    return None

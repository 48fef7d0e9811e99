"""Proposals for integrals, sums and limits, from the rules in `derivations.calculus` and from SymPy."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy
from sympy import And, Basic, Expr, FiniteSet, Integral, Interval, Limit, Piecewise, S, Sum, Symbol, harmonic

from workings.derivations.calculus.antiderivatives import AntiderivativeSearch
from workings.derivations.calculus.equations import TURN, roots
from workings.derivations.calculus.integrals import closed_integral
from workings.derivations.calculus.leading_terms import limit
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.remainders import split_at_remainder
from workings.derivations.calculus.sums import closed_sum
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.domains import is_continuous, is_smooth, kinks
from workings.derivations.formulas.relations import at_least, at_most, unequal
from workings.derivations.formulas.walk import outermost
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form
from workings.verify.algebra.substitution import decided
from workings.verify.proof.kernel.confirmation import sympys_value
from workings.verify.proof.kernel.proposals import (
    Antiderivative,
    Depends,
    Guide,
    PartialSum,
    Proposal,
    Quoted,
    Uncertified,
)
from workings.verify.proof.kernel.reduction import defined
from workings.verify.proof.tactics.general_position import open_sign, sample

_MOST_CUTS = 24


class Guesser(Guide):
    """The quickest guesses come first. SymPy is asked only if it is `patient`."""

    def values(self, operator: Any, facts: Facts) -> Iterator[Proposal]:
        """Guesses, which may be wrong."""
        with suppress(Unsolved):
            if isinstance(operator, Limit):
                yield from _by_leading_terms(operator, facts)
            elif isinstance(operator, Integral):
                yield from _integrals(operator, facts, self.patient)
            elif isinstance(operator, Sum) and not operator.function.has(Sum, Integral):
                yield from _sums(operator, facts)
        value = sympys_value(operator) if self.patient and _suits_sympy(operator) else None
        if value is not None and not (value := decided(value, facts)).has(Piecewise):
            yield Quoted(value, Uncertified.SYMPY)

    def zeros(self, gap: Expr, x: Symbol, lower: Expr, upper: Expr, facts: Facts) -> list[Expr] | None:
        """All the zeros strictly inside if there is no parameter, and else one."""
        if gap.free_symbols == {x} and not (lower.free_symbols | upper.free_symbols):
            return _constant_zeros(gap, x, lower, upper)
        return _moving_zeros(gap, x, lower, upper, facts)


def _suits_sympy(operator: Any) -> bool:
    if isinstance(operator, Integral):
        return is_continuous(operator) and not operator.has(sympy.Abs, sympy.Min, sympy.Max, sympy.I)
    return isinstance(operator, Limit) or any(end.is_infinite for end in operator.limits[-1][1:])


def _by_leading_terms(operator: Limit, facts: Facts) -> Iterator[Quoted]:
    body, x, end, mark = operator.args
    if not is_continuous(body):
        return
    side = 1 if str(mark) == "+" else -1
    near = -side * S(1000) if end.is_infinite else end + side * S(10) ** -6
    place = sample((body.free_symbols | end.free_symbols) - {x}, facts).between(x, *(end, near)[::side])
    value = limit(body, x, end, side, place)
    if any(watched.has(x) for watched in place.watched):
        return
    for kink in kinks(body) if end.is_finite else ():  # a/(x + a) tends to 1, unless a is 0
        if (there := kink.xreplace({x: end})).free_symbols and place.peek(there):
            place.watch(there)
    yield _in_its_case(value, Uncertified.LEADING_TERMS, place, facts)


def _in_its_case(value: Expr, source: Uncertified, place: Place, facts: Facts) -> Quoted:
    if (gap := open_sign(place, facts)) is not None:
        raise Depends(gap)
    return Quoted(value, source)


def _integrals(integral: Integral, inside: Facts, patient: bool) -> Iterator[Proposal]:
    body, (x, lower, upper) = outermost(integral)
    outside = inside.only(*(c for c in inside.conditions if not c.has(x)))
    place = sample((body.free_symbols | lower.free_symbols | upper.free_symbols) - {x}, outside)
    place = place.between(x, lower, upper)
    form = normal_form(body, inside) if kinks(body) else None
    for integrand in dict.fromkeys((body, body if form is None else form.formula)):
        with suppress(Unsolved):
            if (found := AntiderivativeSearch().of(integrand, x, Place(place.point))) is not None:
                yield Antiderivative(found)
    # Over an endless range, SymPy's definite integral is quicker.
    if patient and (upper - lower).is_finite and is_continuous(body) and not body.has(sympy.I):
        with suppress(Exception):  # it fails in many ways, and each only means that it has no answer
            found = decided(sympy.integrate(body, x, meijerg=False), inside)
            if not found.has(Integral, sympy.I, Piecewise):
                yield Antiderivative(found.replace(sympy.floor, lambda _: S.Zero))
    if (value := closed_integral(body, x, lower, upper, place)) not in (None, S.NaN):
        yield _in_its_case(value, Uncertified.INTEGRALS, place, inside)


def _sums(total: Sum, facts: Facts) -> Iterator[Proposal]:
    body, (k, lower, upper) = outermost(total)
    finite = (upper - lower).is_finite
    if not is_smooth(body):
        split = split_at_remainder(total) if finite and not body.has(Piecewise) else None
        if split is not None and all(map(facts.shows, split.conditions)):
            yield Quoted(split.value, Uncertified.REMAINDER, tuple(split.steps))
        return
    place = sample(total.free_symbols, facts)
    value = _harmonic(total) if finite else None
    value = closed_sum(body, k, lower, upper, place) if value is None else value
    if value is None or value.has(S.NaN, S.ComplexInfinity):
        return
    if not finite:
        if not value.is_infinite or facts.also(at_least(k, lower)).shows(And(*_endless(body))):
            yield _in_its_case(value, Uncertified.SERIES, place, facts)
    elif (value := _everywhere(value, facts)) is not None:
        yield PartialSum(value)
        if open_sign(place, facts) is None and body.free_symbols & (upper - lower).free_symbols:
            yield Quoted(value, Uncertified.SERIES)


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


def _everywhere(value: Expr, facts: Facts) -> Expr | None:
    """The closed form of a finite sum, in a shape that is defined on the whole domain.

    Such a sum is continuous in its real parameters, so a factor that cancels leaves no exception behind.
    """
    if defined(value, facts) is not None:
        return value
    poles = [kink for kink in kinks(value) if any(not symbol.is_integer for symbol in kink.free_symbols)]
    generic = facts.also(*map(unequal, poles))
    if defined(value, generic) is None or (form := normal_form(value, generic)) is None:
        return None
    return defined(form.formula, facts)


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


def _moving_zeros(kink: Expr, x: Symbol, lower: Expr, upper: Expr, facts: Facts) -> list[Expr] | None:
    """One zero that lies inside for all values of the parameters. The cells are examined afresh."""
    for root in roots(kink, x):
        if root.value.has(TURN) or defined(root.value, facts) is None:
            continue
        gaps = [gap for gap in (root.value - lower, upper - root.value) if not gap.is_infinite]
        if any(facts.shows(at_most(gap)) for gap in gaps):
            continue
        for gap in gaps:
            if not facts.shows(at_least(gap)):
                raise Depends(gap)
        return [root.value]
    return None

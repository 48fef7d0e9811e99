"""Moments: from the joint law of the premises, or from the derived density."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from sympy import Add, Dummy, Expr, Mul, S, Symbol, cosh, exp, nan, oo, sinh, tanh, true

from workings.derivations.calculus.decomposition import total
from workings.derivations.calculus.leading_terms import diverges
from workings.derivations.calculus.manipulations import (
    gaps_within,
    is_finite,
    is_infinite,
    is_open,
    most_closed,
    multiplied_out,
    size,
    summed,
)
from workings.derivations.calculus.parameter_cases import Case, Elimination, by_cases, cases, same_formula
from workings.derivations.calculus.place import EPSILON, Place
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.laws.expectations import jointly
from workings.derivations.laws.large_shapes import at_numbers, put_in
from workings.derivations.laws.law import Law, Problem
from workings.derivations.laws.telling import average

_MAX_TERMS = 3000
_MAX_JOINT = 4


def moment(law: Law, order: Any = 1, central: bool = False) -> Expr:
    """E(Y**order), or if `central` the variance: ±oo where it diverges, and nan where it is undefined."""
    order = law.assumptions.read(order)
    return by_cases(moment_cases(law, order, central), written_moment(law, order, central))


def moment_cases(law: Law, order: Expr, central: bool) -> list[Case[Expr]]:
    """The moment in each case of the parameters, such as on either side of where it stops converging."""
    if not (order.is_Integer and order >= 0) and not _is_nonnegative(law):
        raise InputError(f"the moment of order {order} needs a variable that is never negative")

    def compute(here: Law, place: Place, change: Elimination) -> Expr:
        return _variance(here, place) if central else _moment(here, order.xreplace(change), place)

    return over_cases(law, compute, order.free_symbols)


def over_cases(
    law: Law, compute: Callable[[Law, Place, Elimination], Expr], symbols: Iterable[Symbol] = ()
) -> list[Case[Expr]]:
    """A formula in each case of the law's parameters. On a border, `compute` gets the law there."""
    symbols = {*law.free_symbols, *(law.problem.parameters if law.problem else ()), *symbols}

    def in_case(place: Place, change: Elimination) -> Expr:
        if law.general is None:
            return compute(law.subs(change), place, change)
        general, numbers = law.general
        general = replace(general, assumptions=law.assumptions).subs(change)
        return put_in(at_numbers(lambda here: compute(general, here, change), place, numbers), numbers)

    return cases(in_case, law.assumptions, symbols, same=same_formula)


def written_moment(law: Law, order: Expr, central: bool) -> Expr:
    """The moment as the integrals and sums that define it."""
    y = law.variable
    mean = average(y, y, law.parts) if central else S.Zero
    return average(y**order, y, law.parts) - mean**2


def _variance(law: Law, place: Place) -> Expr:
    mean = _moment(law, S.One, place)
    if not is_finite(mean):
        return nan if mean is nan else oo
    second = _moment(law, S(2), place)
    return tidy(second - mean**2, place) if is_finite(second) else second


def _is_nonnegative(law: Law) -> bool:
    lowest = [piece.lower for piece in law.pieces]
    for atom in law.atoms:
        later = {atom.index: atom.lower + Dummy(integer=True, nonnegative=True)} if atom.index else {}
        lowest.append(atom.at.xreplace(later))
    return all(end.is_nonnegative for end in lowest)


def _moment(law: Law, order: Expr, place: Place) -> Expr:
    tails = _tails(law, order, place)
    if tails is None and law.problem is not None and order.is_Integer and order > 0:
        tails = _inherited(law, law.problem, order, place)
    if tails:
        return tails
    if order.is_odd and order > 0 and tails == 0 and _is_even(law):
        return S.Zero

    def trusted(route: Callable[[], Expr | None]) -> Expr | None:
        found = route()
        must_converge = tails == 0 and order.is_positive and not law.atoms
        return None if found is None or (must_converge and not is_finite(found)) else found

    routes = _routes(law, order, place, tails is not None)
    return tidy(most_closed((partial(trusted, route) for route in routes), lambda found: found), place)


def _routes(law: Law, order: Expr, place: Place, tails_known: bool) -> list[Callable[[], Expr | None]]:
    """From the density, factor by factor, and from the joint law, in the order in which to try them."""
    routes: list[Callable[[], Expr | None]] = [partial(_from_law, law, order, place)]
    if (problem := law.problem) is None:
        return routes
    raised = replace(problem, expression=_in_exponentials(problem.expression) ** order)
    # Where the tails are not known, a finite value may come from infinities that cancel.
    endless = any(is_infinite(end) for atom in law.atoms for end in (atom.lower, atom.upper))
    safe = (tails_known and not endless) or order.is_even or _is_nonnegative(law)
    if len(problem.variables) <= _MAX_JOINT:
        routes.append(lambda: jointly(raised, place).value if safe or _has_moment(raised, place) else None)
    if problem.event is true and order.is_Integer and order > 0:
        quick = law.is_open or problem.expression.is_polynomial(*(v.symbol for v in problem.variables))
        first = quick or len(_independent_parts(problem)) > 1
        routes.insert(0 if first else 1, partial(_by_factors, raised, place, safe))
    return routes


def _in_exponentials(formula: Expr) -> Expr:
    return formula.rewrite([sinh, cosh, tanh], exp) if formula.has(sinh, cosh, tanh) else formula


def _is_even(law: Law) -> bool:
    pairs = zip(law.pieces, reversed(law.pieces), strict=True)
    return not law.atoms and all(left.mirrors(right, law.variable) for left, right in pairs)


def _tails(law: Law, order: Expr, place: Place) -> Expr | None:
    """What the unbounded ends of the density give: 0 if they converge, and None if that is not known."""
    y, signs = law.variable, []
    for piece in law.pieces:
        term = y**order * _in_exponentials(piece.formula)
        here = replace(place, point=place.between(y, piece.lower, piece.upper).point)
        try:
            ends = ((piece.lower, 1), (piece.upper, -1))
            signs += [diverges(term, y, end, side, here) for end, side in ends if is_infinite(end)]
        except Unsolved:
            return None
    return Add(*(sign * oo for sign in signs if sign))


def _independent_parts(problem: Problem) -> list[list[Expr]]:
    expression = problem.expression
    return problem.independent(expression.args) if expression.is_Add or expression.is_Mul else []


def _inherited(law: Law, problem: Problem, order: Expr, place: Place) -> Expr | None:
    """A sum or product of independent parts lacks each moment that one of them lacks. Else None."""
    expression, groups = problem.expression, _independent_parts(problem)
    if len(groups) < 2 or problem.event is not true:
        return None
    parts = [jointly(problem.of(expression.func(*group) ** order), place).value for group in groups]
    if all(map(is_finite, parts)):
        return None
    if expression.is_Add:
        return summed(parts)
    # A finite factor lends the product its sign, and one that is always 0 makes it 0.
    if not all(place.sign(part) for part in parts if is_finite(part)):
        return None
    return oo if order.is_even or _is_nonnegative(law) else nan if nan in parts else None


def _from_law(law: Law, order: Expr, place: Place) -> Expr:
    y = law.variable
    parts = [
        total(y**order * p.formula, gaps_within(p.lower, y, p.upper), [y], place).value for p in law.pieces
    ]
    for atom in law.atoms:
        k, term = atom.index, atom.at**order * atom.mass
        gaps = [gap + EPSILON for gap in gaps_within(atom.lower, k, atom.upper)] if k else []
        parts.append(total(term, gaps, [k], place).value if k else term)
    return summed(parts)


def _has_moment(problem: Problem, place: Place) -> bool:
    """Whether the expression is integrable, seen from its square or from its absolute value."""
    bounds = (
        replace(problem, expression=bound) for bound in (problem.expression**2, abs(problem.expression))
    )
    return any(is_finite(mean) and not is_open(mean) for mean in (jointly(b, place).value for b in bounds))


def _by_factors(problem: Problem, place: Place, safe: bool) -> Expr | None:
    """By linearity, and as a product over independent factors. Every factor must be finite."""
    terms = Add.make_args(multiplied_out(problem.expression)) if size(problem.expression) < 400 else ()
    if not 0 < len(terms) <= _MAX_TERMS:
        return None
    known: dict[Expr, Expr] = {}
    parts = []
    for term in terms:
        groups = problem.independent(Mul.make_args(term))
        factors = [Mul(*group) for group in groups]
        for factor in factors:
            if factor not in known:
                part = problem.of(factor)
                if len(part.variables) > _MAX_JOINT:
                    return None
                known[factor] = jointly(part, place).value
                if not is_finite(known[factor]) or not (
                    safe or len(part.variables) == 1 or _has_moment(part, place)
                ):
                    return None
        fixed = (part for part in Mul.make_args(term) if not any(part in group for group in groups))
        parts.append(Mul(*fixed, *(known[factor] for factor in factors)))
    return Add(*parts)

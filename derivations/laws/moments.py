"""Moments: from the joint law of the premises, or from the derived density."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from sympy import Add, Dummy, Expr, Integral, Mul, S, Sum, Symbol, cosh, exp, nan, oo, sinh, tanh, true

from workings.derivations.calculus.algebra import (
    is_finite,
    is_infinite,
    is_open,
    multiplied_out,
    nesting,
    size,
    summed,
)
from workings.derivations.calculus.by_cases import by_cases, same_formula
from workings.derivations.calculus.cases import Case, Change, cases
from workings.derivations.calculus.cells import total
from workings.derivations.calculus.limits import diverges
from workings.derivations.calculus.place import EPSILON, Place
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.laws.expectations import jointly
from workings.derivations.laws.law import Law
from workings.derivations.laws.problem import Problem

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

    def compute(here: Law, place: Place, change: Change) -> Expr:
        return _variance(here, place) if central else _moment(here, order.xreplace(change), place)

    return over_cases(law, compute, order.free_symbols)


def over_cases(
    law: Law, compute: Callable[[Law, Place, Change], Expr], symbols: Iterable[Symbol] = ()
) -> list[Case[Expr]]:
    """A formula in each case of the law's parameters. On a border, `compute` gets the law there."""
    symbols = {*law.free_symbols, *(law.problem.parameters if law.problem else ()), *symbols}
    return cases(
        lambda place, change: compute(law.subs(change), place, change),
        law.assumptions,
        symbols,
        same=same_formula,
    )


def written_moment(law: Law, order: Expr, central: bool) -> Expr:
    """The moment as the integrals and sums that define it."""
    y = law.variable
    mean = written_mean(law, y, y) if central else S.Zero
    return written_mean(law, y**order, y) - mean**2


def written_mean(law: Law, function: Expr, x: Symbol) -> Expr:
    """The mean of a function of x, as integrals and sums."""
    pieces = (piece.subs({law.variable: x}) for piece in law.pieces)
    terms = [Integral(function * piece.formula, (x, piece.lower, piece.upper)) for piece in pieces]
    for atom in law.atoms:
        term = function.xreplace({x: atom.at}) * atom.mass
        terms.append(term if atom.index is None else Sum(term, (atom.index, atom.lower, atom.upper)))
    return Add(*terms)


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
    routes: list[Callable[[], Expr | None]] = [lambda: _from_law(law, order, place)]
    if (problem := law.problem) is not None:
        raised = replace(problem, expression=_in_exponentials(problem.expression) ** order)
        # Where the tails are not known, a finite value may come from infinities that cancel.
        endless = any(is_infinite(end) for atom in law.atoms for end in (atom.lower, atom.upper))
        safe = (tails is not None and not endless) or order.is_even or _is_nonnegative(law)
        if len(problem.variables) <= _MAX_JOINT:
            routes.append(
                lambda: jointly(raised, place).value if safe or _has_moment(raised, place) else None
            )
        if problem.event is true and order.is_Integer and order > 0:
            factorwise = [lambda: _by_factors(raised, place, safe)]
            quick = law.is_open or problem.expression.is_polynomial(*(v.symbol for v in problem.variables))
            quick = quick or len(_independent_parts(problem)) > 1
            routes = factorwise + routes if quick else routes[:1] + factorwise + routes[1:]
    fallback = None
    for route in routes:
        try:
            found = route()
        except Unsolved:
            continue
        if found is None or (tails == 0 and order.is_positive and not is_finite(found) and not law.atoms):
            continue
        if not is_open(found):
            return tidy(found, place)
        fallback = found if fallback is None or _cost(found) < _cost(fallback) else fallback
    if fallback is None:
        raise Unsolved(f"the moment of order {order} was not found")
    return tidy(fallback, place)


def _in_exponentials(formula: Expr) -> Expr:
    return formula.rewrite([sinh, cosh, tanh], exp) if formula.has(sinh, cosh, tanh) else formula


def _is_even(law: Law) -> bool:
    pairs = zip(law.pieces, reversed(law.pieces), strict=True)
    return not law.atoms and all(left.mirrors(right, law.variable) for left, right in pairs)


def _cost(formula: Expr) -> tuple[int, int]:
    return nesting(formula), size(formula)


def _tails(law: Law, order: Expr, place: Place) -> Expr | None:
    """What the unbounded ends of the density give: 0 if they converge, and None if that is not known."""
    found = S.Zero
    for piece in law.pieces:
        for end, side in ((piece.lower, 1), (piece.upper, -1)):
            if is_infinite(end):
                here = place.between(law.variable, piece.lower, piece.upper)
                try:
                    sign = diverges(
                        law.variable**order * _in_exponentials(piece.formula),
                        law.variable,
                        end,
                        side,
                        replace(place, point=here.point),
                    )
                except Unsolved:
                    return None
                found += sign * oo if sign else 0
    return found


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
    y, parts = law.variable, []
    for piece in law.pieces:
        gaps = [gap for gap in (y - piece.lower, piece.upper - y) if not is_infinite(gap)]
        parts.append(total(y**order * piece.formula, gaps, [y], place).value)
    for atom in law.atoms:
        if atom.index is None:
            parts.append(atom.at**order * atom.mass)
        else:
            gaps = [
                gap + EPSILON
                for gap in (atom.index - atom.lower, atom.upper - atom.index)
                if not is_infinite(gap)
            ]
            parts.append(total(atom.at**order * atom.mass, gaps, [atom.index], place).value)
    return summed(parts)


def _has_moment(problem: Problem, place: Place) -> bool:
    """Whether the expression is integrable, seen from its square or from its absolute value."""
    for bound in (problem.expression**2, abs(problem.expression)):
        found = jointly(replace(problem, expression=bound), place).value
        if is_finite(found) and not is_open(found):
            return True
    return False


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

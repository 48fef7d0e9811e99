"""Definite integrals of functions that are smooth between their bounds."""

from functools import partial

from sympy import Add, Expr, S, Symbol, ceiling, floor, oo

from workings.derivations.calculus.antiderivatives import AntiderivativeSearch
from workings.derivations.calculus.definite import tabled
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.leading_terms import diverges, limit
from workings.derivations.calculus.manipulations import coefficients, degree, is_infinite, is_open
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.power_terms import PowerTerm, terms
from workings.derivations.calculus.real_forms import real_form
from workings.derivations.calculus.substitutions import Substitution, by_substitution
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.formulas.precise import value


def closed_integral(
    integrand: Expr, x: Symbol, lower: Expr, upper: Expr, place: Place, depth: int = 0
) -> Expr | None:
    """The integral in closed form, perhaps infinite or NaN, or None. At the place, x lies within bounds."""
    constant, varying = integrand.as_independent(x, as_Add=False)
    if is_open(varying) or any(step.has(x) for step in varying.atoms(floor, ceiling)):
        return None
    if is_open(constant):
        found = closed_integral(varying, x, lower, upper, place, depth)
        return None if found is None else constant * found
    place.watch_singular(integrand)
    try:
        parts = terms(integrand, x, place)
        found = _by_terms(parts, lower, upper, place, depth, use_table=True)
        if found is not None and len(parts) > 1 and (is_infinite(found) or found is S.NaN):
            # Terms that diverge one by one may converge together.
            found = _by_terms(parts, lower, upper, place, depth, use_table=False)
    except Unsolved:
        found = None
    if found is None and not depth:
        found = _divergence(integrand, x, lower, upper, place)
    return found


def _by_terms(
    parts: list[PowerTerm], lower: Expr, upper: Expr, place: Place, depth: int, use_table: bool
) -> Expr | None:
    total, search = S.Zero, AntiderivativeSearch()
    primitives: list[tuple[PowerTerm, Expr]] = []
    for term in parts:
        short = term.exponent == 0 or (degree(term.polynomial, term.x) or 0) < 8
        plain = short and not term.others and degree(term.exponent, term.x) in (0, 1, 2)
        found = place.attempt(partial(tabled, term, lower, upper)) if use_table and not plain else None
        if found is not None:
            total += found
        elif (inner := place.attempt(partial(_confirmed, search, term))) is not None:
            primitives.append((term, inner))
        elif not use_table or (found := _without_antiderivative(term, lower, upper, place, depth)) is None:
            return None
        else:
            total += found
    if not primitives:
        return total
    primitive = Add(*(inner for _, inner in primitives))
    if (found := place.attempt(partial(_across, primitive, parts[0].x, lower, upper))) is not None:
        return total + found
    # The limits at the ends were too hard, which the table may not need.
    rest = [
        _without_antiderivative(term, lower, upper, place, depth) if use_table else None
        for term, _ in primitives
    ]
    return None if None in rest else total + Add(*rest)


def _confirmed(search: AntiderivativeSearch, term: PowerTerm, place: Place) -> Expr | None:
    found = search.of_term(term, place)
    return (
        found
        if found is not None and _is_antiderivative(found, term.constant * term.varying, term.x, place)
        else None
    )


def _across(primitive: Expr, x: Symbol, lower: Expr, upper: Expr, place: Place) -> Expr:
    primitive = real_form(primitive, place)
    place.watch_singular(primitive)  # it may jump where the integrand does not
    ends = [limit(primitive, x, upper, -1, place), -limit(primitive, x, lower, 1, place)]
    return Add(*([end for end in ends if is_infinite(end)] or ends))


def _without_antiderivative(
    term: PowerTerm, lower: Expr, upper: Expr, place: Place, depth: int
) -> Expr | None:
    x = term.x

    def through(change: Substitution) -> Expr | None:
        here = change.place
        ends = limit(change.meaning, x, lower, 1, here), limit(change.meaning, x, upper, -1, here)
        side = here.sign(change.meaning.diff(x))
        low, high = ends[::side]
        found = closed_integral(side * change.integrand, change.u, low, high, here, depth + 1)
        return (
            None
            if found is None
            else found * (here.sign(term.constant) if is_infinite(found) else term.constant)
        )

    found = place.attempt(lambda here: tabled(term, lower, upper, here, closed_integral))
    if found is not None or depth > 1 or (found := by_substitution(term, place, through)) is not None:
        return found
    if (lower, upper) == (-oo, oo):
        # Ask for a cut at the centre of a quadratic: the table holds integrals over half the line.
        for base in term.others:
            if (known := coefficients(base, x)) and len(known) == 3:
                place.watch(x + factored(known[1] / (2 * known[2])))
    return None


def _is_antiderivative(primitive: Expr, integrand: Expr, x: Symbol, place: Place) -> bool:
    """Confirm by differentiating, at the place."""
    wanted, at = place.value(integrand), place.point[x]
    step = (abs(at) or 1) * mp.mpf(10) ** -18
    above, below = (value(primitive, {**place.point, x: at + side * step}) for side in (1, -1))
    if wanted is None or above is None or below is None:
        return False
    if abs(above - below - 2 * step * wanted) <= abs(step * wanted) * 1e-12:
        return True
    # Far out in a tail the difference drowns in rounding, and the symbolic derivative does not.
    slope = place.value(primitive.diff(x))
    return slope is not None and bool(abs(slope - wanted) <= abs(wanted) * 1e-20)


def _divergence(integrand: Expr, x: Symbol, lower: Expr, upper: Expr, place: Place) -> Expr | None:
    try:
        sides = {diverges(integrand, x, *end, place) for end in ((lower, 1), (upper, -1))} - {0}
    except Unsolved:
        return None
    return Add(*(side * oo for side in sides)) if sides else None

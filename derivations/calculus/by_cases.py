"""One formula for all cases of the parameters."""

from collections.abc import Callable, Iterable

from sympy import And, Basic, Eq, Expr, Ge, Piecewise, S, Symbol

from workings.derivations.calculus.algebra import is_finite, is_open
from workings.derivations.calculus.cases import Case, cases, general_position, vanishing_divisors
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.limits import limit
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.roots import roots
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.assumptions import Assumptions


def for_all_cases(
    compute: Callable[[Place], Expr], assumptions: Assumptions, symbols: Iterable[Symbol]
) -> Expr:
    """What `compute` gives wherever the assumptions hold, as a Piecewise if it has cases."""
    symbols = set(symbols)
    return by_cases(cases(compute, assumptions, symbols, key=factored), assumptions, symbols)


def by_cases(found: list[Case[Expr]], assumptions: Assumptions, symbols: set[Symbol]) -> Expr:
    """A border goes to the case that is less finite, as in 1/(a - 1), or else to either, by continuity."""
    if not is_finite(found[0].result) and all(case.result == found[0].result for case in found):
        return found[0].result
    found = sorted(found, key=_rank)
    branches: list[tuple[Expr, Basic]] = []
    for case in found:
        worse = {-gap for other in found if _rank(other) > _rank(case) for gap in other.gaps}
        better = {-gap for other in found if _rank(other) < _rank(case) for gap in other.gaps}
        conditions = [
            c
            if gap in worse or (_rank(case) < _rank(found[-1]) and not _is_shared(gap, case, found))
            else Ge(c.gts, c.lts, evaluate=False)
            for gap, c in zip(case.gaps, case.conditions, strict=True)
            if gap not in better
        ]
        if is_finite(case.result):
            branches += _removable(case, assumptions.also(*conditions), conditions, symbols)
        branches.append((case.result, And(*conditions)))
    if not is_finite(found[-1].result):
        branches[-1] = (found[-1].result, S.true)
    return Piecewise(*branches)


def _rank(case: Case[Expr]) -> int:
    return 0 if is_finite(case.result) else 1 + (case.result is S.NaN)


def _is_shared(gap: Expr, case: Case[Expr], found: list[Case[Expr]]) -> bool:
    return any(_rank(other) == _rank(case) and -gap in other.gaps for other in found)


def _removable(
    case: Case[Expr], known: Assumptions, conditions: list[Basic], symbols: set[Symbol]
) -> list[tuple[Expr, Basic]]:
    """Branches for the values at which the formula is 0/0, each holding its limit there."""
    if is_open(case.result) or case.result.has(Piecewise):
        return []
    place, branches = Place(general_position(case.example, known)), []
    for divisor in vanishing_divisors(case.result, known, symbols):
        symbol = max(divisor.free_symbols, key=str)
        try:
            for root in roots(divisor, symbol):
                at = Eq(symbol, root.value)
                if at is not S.false and place.value(root.value) is not None:
                    branches.append(
                        (tidy(limit(case.result, symbol, root.value, 1, place), place), And(at, *conditions))
                    )
        except Unsolved:
            continue
    return branches

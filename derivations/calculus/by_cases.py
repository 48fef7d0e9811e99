"""One formula for all cases of the parameters."""

from collections.abc import Sequence

from sympy import And, Basic, Expr, Piecewise, S, erf, erfc

from workings.derivations.calculus.algebra import is_finite, is_open
from workings.derivations.calculus.cases import Case, Sign, general_position
from workings.derivations.calculus.place import Place


def same_formula(formula: Expr, case: Case[Expr]) -> bool:
    """Whether a formula has the values of a case's own."""
    ours, theirs = formula.xreplace(case.change), S(case.result)
    if not (is_finite(formula) and is_finite(theirs)):
        return formula is theirs
    if ours.has(S.NaN, S.ComplexInfinity):
        return False
    if is_open(ours):
        return bool(ours.expand() == theirs.expand())
    place, gap = Place(general_position(case.example, case.known)), ours - theirs
    # On a border the two were derived in different ways, so their forms may be far apart.
    return place.peek(gap) == 0 if ours != formula else place.vanishes(gap.rewrite(erfc, erf))


def by_cases(found: Sequence[Case[Expr]], otherwise: Expr) -> Expr:
    """The results as a Piecewise, the finite ones first. `otherwise` stands where a case has none."""
    solved = [case for case in found if case.result is not None]
    solved.sort(key=lambda case: (not is_finite(case.result), case.result is S.NaN))
    branches: list[tuple[Expr, Basic]] = []
    passed: set[Sign] = set()  # what holds wherever no earlier branch does
    for case in solved:
        signs = [sign for sign in case.signs if sign not in passed]
        branches.append((case.result, And(*(sign.condition for sign in signs))))
        passed |= {signs[0].opposite} if len(signs) == 1 else set()
    last = branches.pop()[0] if len(solved) == len(found) else otherwise
    return Piecewise(*branches, (last, True))

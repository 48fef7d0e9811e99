"""Whether a candidate is the answer, judged against the expression as it was written."""

import math
from contextlib import suppress
from typing import Any

import sympy
from sympy import Basic

from workings.derivations.answers.recurrences import system_of
from workings.derivations.answers.solver import Candidate
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Condition, Context
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.formulas.terms import as_typed, built
from workings.derivations.printing import text
from workings.derivations.steps import Step
from workings.numeric.compiled import number
from workings.verify.claims import Settings
from workings.verify.closing import Closing
from workings.verify.evidence import Evidence, Gap, Proof, Survey, weakest
from workings.verify.sorted_claims import SortedStatement
from workings.verify.witness.trying import Trying

_POINTS, _TOLERANCE = 3, 1e-8


def under(context: Context, conditions: tuple[Basic, ...]) -> Context:
    """The context with a solver's conditions."""
    stated = {fact.statement for fact in context.conditions}
    extra = (Condition(test) for test in map(as_typed, conditions) if test not in stated)
    return Context(context.sorts, (*context.facts, *extra))


def evidence_for(candidate: Candidate, ask: Basic, context: Context, settings: Settings) -> Evidence:
    """That the expression equals the candidate, or for an unknown function, that its equations hold."""
    answer = as_typed(candidate.formula)
    try:
        if system := system_of(ask, context):
            goals = system.obligations(answer, list(map(as_typed, candidate.conditions)))
            return weakest((text(goal[0]), SortedStatement(*goal).examine(settings)) for goal in goals)
        context = under(context, candidate.conditions)
        closing = Closing(context, SortedStatement, settings)
        expanded = context.expanded(ask)
        outer = closing.inside(expanded) if _is_endless_twice(expanded) else ask
        found = SortedStatement(built(sympy.Eq, outer, answer), context).examine(settings)
        found = weakest([("", found), *closing.grounds]) if isinstance(found, Proof) else found
        return _in_floats(ask, answer, context) or found if isinstance(found, Gap) else found
    except (Unsolved, InputError) as why:
        return Gap(str(why))


def _is_endless_twice(formula: Basic) -> bool:
    """Whether one integral to infinity stands in another. The balls then check one at a time."""
    integrals = [part for part in terms.parts_of(formula) if isinstance(part, sympy.Integral)]
    return sum(span.has(sympy.oo, -sympy.oo) for part in integrals for span in part.args[1:]) > 1


def _in_floats(ask: Basic, answer: Basic, context: Context) -> Survey | None:
    """Quadrature in floats reaches multiple integrals that the balls do not."""
    if sympy.Integral not in terms.kinds(context.expanded(ask)):
        return None
    if not (plain := in_numbers(built(sympy.Tuple, ask, answer), context)):
        return None
    points = plain[1].points(plain[0].free_symbols, _POINTS)
    for point in points:
        left, right = (number(side, point) for side in plain[0])
        if not (math.isfinite(left) and math.isclose(left, right, rel_tol=_TOLERANCE)):
            return None
    return Survey(len(points), f"a relative error of {_TOLERANCE:g}", remark="by quadrature in floats")


def sound_steps(steps: tuple[Step, ...], context: Context, seed: int) -> tuple[Step, ...]:
    """The steps, or none if one of them is found to fail."""
    for step in (step for step in steps if step.role == "identity" and step.relation == "="):
        statement: Any = as_typed(built(sympy.Eq, step.lhs, step.rhs))
        with suppress(Unsolved, InputError):
            if Trying(statement, under(context, step.conditions), seed).failure(2):
                return ()
    return steps

"""Whether a candidate is the answer, judged against the expression as it was written."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic

from workings.derivations.answers.recurrences import system_of
from workings.derivations.answers.solver import Candidate
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Condition, Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.precise import holds
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.formulas.terms import as_typed, built
from workings.derivations.formulas.walk import outermost
from workings.derivations.printing import text
from workings.derivations.steps import Step
from workings.numeric.compiled import number, substitute
from workings.numeric.waves import wave_integral
from workings.verify.claims import Settings
from workings.verify.closing import Closing
from workings.verify.evidence import Evidence, Gap, Proof, Survey, weakest
from workings.verify.sorted_claims import SortedStatement
from workings.verify.witness.trying import Trying

_POINTS, _TOLERANCE = 3, 1e-7
_NEGLIGIBLE = 1e-14  # what rounding leaves of an integral that is 0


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
        expanded = context.expanded(ask)
        if any(map(_is_wavy, terms.parts_of(expanded))):
            return _in_floats(ask, answer, context) or Gap("quadrature in floats did not confirm it")
        if _endless(expanded):  # SymPy may take a minute to confirm one of these
            settings = replace(settings, thorough=False)
        closing = Closing(context, SortedStatement, settings)
        outer = closing.inside(expanded) if _endless(expanded) > 1 else ask
        is_slope = isinstance(expanded, sympy.Derivative)  # that of ln x is 1/x only where ln x has a value
        claim = SortedStatement(built(sympy.Eq, outer, answer), context, where_defined=is_slope)
        found = claim.examine(settings)
        found = weakest([("", found), *closing.grounds]) if isinstance(found, Proof) else found
        return _in_floats(ask, answer, context) or found if isinstance(found, Gap) else found
    except (Unsolved, InputError) as why:
        return Gap(str(why))


def _endless(formula: Basic) -> int:
    """How many integrals run to infinity. The balls cannot evaluate one inside another."""
    integrals = [part for part in terms.parts_of(formula) if isinstance(part, sympy.Integral)]
    return sum(span.has(sympy.oo, -sympy.oo) for part in integrals for span in part.args[1:])


def _is_wavy(part: Any) -> bool:
    """Whether it is an integral to infinity of a wave that no exponential damps."""
    if not (isinstance(part, sympy.Integral) and _endless(part) == 1 and not terms.is_typed(part)):
        return False
    body, (x, *_) = outermost(exact(part))
    growths = (power.args[0].as_real_imag() for power in body.atoms(sympy.exp))
    rates, angles = zip(*growths, (sympy.S.Zero,) * 2, strict=True)
    waves = (*angles, *body.atoms(sympy.sin, sympy.cos, sympy.sinc))
    return any(wave.has(x) for wave in waves) and not any(rate.has(x) for rate in rates)


def _in_floats(ask: Basic, answer: Basic, context: Context) -> Evidence | None:
    """Quadrature in floats reaches multiple integrals and undamped waves, which the balls do not."""
    if sympy.Integral not in terms.kinds(context.expanded(ask)):
        return None
    if not (plain := in_numbers(built(sympy.Tuple, ask, answer), context)):
        return None
    sides, known = plain
    points = known.points(sides.free_symbols, _POINTS)
    flipped = (point | {x: -point[x]} for point in points[:1] for x in sorted(point, key=str))
    points = points + [
        p for p in flipped if all(holds(c, p) for c in known.conditions if c.free_symbols <= set(p))
    ]
    for point in points:
        left, right = (_number(side, point) for side in sides)
        if not abs(left - right) <= _TOLERANCE * abs(left) + _NEGLIGIBLE:
            return None
    return Survey(len(points), f"a relative error of {_TOLERANCE:g}", remark="by quadrature in floats")


def _number(formula: Basic, point: Any) -> complex:
    def value(part: Any) -> Basic | None:
        if not isinstance(part, sympy.Integral):
            return None
        if not _is_wavy(part):
            return sympy.Float(number(part))
        body = part.function.replace(sympy.sinc, lambda u: sympy.sin(u) / u)
        real, imaginary = (
            wave_integral(part.func(half, *part.limits)) if half else 0 for half in body.as_real_imag()
        )
        return real + sympy.I * imaginary

    return complex(exact(terms.mapped(substitute(exact(formula), point), value)).evalf())


def sound_steps(steps: tuple[Step, ...], context: Context, seed: int) -> tuple[Step, ...]:
    """The steps, or none if one of them is found to fail."""
    for step in (step for step in steps if step.role == "identity" and step.relation == "="):
        statement: Any = as_typed(built(sympy.Eq, step.lhs, step.rhs))
        with suppress(Unsolved, InputError):
            if Trying(statement, under(context, step.conditions), seed).failure(2):
                return ()
    return steps

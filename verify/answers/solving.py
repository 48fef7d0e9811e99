"""Tries the solvers in turn, and keeps the first candidate that holds against the expression as written."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import sympy
from sympy import Symbol

from workings.derivations.answers import (
    recurrences,
    truncated_series,
)
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas import terms
from workings.derivations.goals import Sources
from workings.derivations.printing import text
from workings.numeric.compiled import Values
from workings.numeric.worker import Stopped, checkpoint, run
from workings.verify.answers.checks import evidence_for, under
from workings.verify.answers.closed_form import ClosedForm
from workings.verify.answers.solvers import candidates
from workings.verify.answers.values import Setting, read_settings
from workings.verify.claims import Settings
from workings.verify.evidence import judge
from workings.verify.verdict import Verdict

_MOST_CANDIDATES = 6


def closed_form(
    expression: Any, assume: list[Any], values: Values, settings: Settings, title: str, order: int | None
) -> ClosedForm:
    """The checked closed form. Where there is none, the expression itself with its number."""
    asked = replace(read_question(expression, assume), title=title, values=read_settings(values or ()))
    Setting(asked.context, asked.values).require_allowed([asked.expression])
    if order is not None:
        asked = replace(asked, formula=truncated_series.up_to(asked.expression, order, asked.context))
    return answered(asked, settings)


def answered(asked: ClosedForm, settings: Settings = Settings()) -> ClosedForm:  # noqa: B008
    """The answer to a question that has been read, found in a worker."""
    try:
        return run(_answered, asked, settings, seconds=settings.seconds)
    except Stopped as stop:
        if isinstance(stop.partial, ClosedForm):
            return stop.partial
        why = f"no closed form was found and checked before {stop}"
        return run(_left_open, asked, why, seconds=settings.seconds)


def read_question(expression: Any, assume: list[Any]) -> ClosedForm:
    """The question, as a result that is still open. "Z = …" names it."""
    reader = Sources(assume)
    formula, *more = reader.links(expression)
    name = None
    if formula.is_Equality and isinstance(formula.args[0], Symbol | terms.Entry | terms.Call):
        name, formula = formula.args
    if more or not isinstance(formula, sympy.Expr):
        raise InputError(
            "derive takes an expression, which may be named as in Z = …; `prove` decides a claim"
        )
    if sequence := recurrences.as_function(formula, reader.declarations):
        name, (formula, reader.declarations) = name or formula, sequence
    (formula,), context, _ = reader.typed([formula])
    return ClosedForm(formula, formula, context, name=name, assume=tuple(assume))


def _answered(asked: ClosedForm, settings: Settings) -> ClosedForm:
    doubts: list[str] = []
    for candidate in islice(candidates(asked.formula, asked.context, doubts), _MOST_CANDIDATES):
        finding = judge(evidence := evidence_for(candidate, asked.expression, asked.context, settings))
        if finding.verdict in (Verdict.PROVED, Verdict.TESTED):
            is_solution = recurrences.system_of(asked.expression, asked.context)
            found = replace(
                asked,
                formula=candidate.formula,
                steps=tuple(
                    replace(s, lhs=asked.shown(s.lhs), rhs=asked.shown(s.rhs)) for s in candidate.steps
                ),
                context=under(asked.context, candidate.conditions),
                verdict=finding.verdict,
                message="it meets the equations, " * bool(is_solution) + finding.message,
                evidence=evidence,
            )
            checkpoint(found)
            return found.at_values()
        doubts.insert(0, f"{text(candidate.formula)} is withheld, being {finding.verdict}: {finding.message}")
    return _left_open(asked, "; ".join(["no closed form was found", *doubts[:1]]))


def _left_open(asked: ClosedForm, why: str) -> ClosedForm:
    """The expression with its number. Without one there is nothing to return."""
    with suppress(Unsolved):
        if (asked := replace(asked, formula=asked.expression).at_values()).value is not None:
            return replace(asked, message=f"{why}; the number is that of the expression as written")
    kinds = terms.kinds(asked.context.expanded(asked.expression))
    has_number = asked.missing and kinds.isdisjoint((terms.Call, terms.Extremum))
    raise Unsolved(why + f"; set {', '.join(asked.missing)} to get its number" * bool(has_number))

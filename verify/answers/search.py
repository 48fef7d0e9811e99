"""Tries the solvers in turn, and keeps the first candidate that holds against the expression as written."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Symbol

from workings.derivations.answers import calculus
from workings.derivations.answers.solver import Candidate, Solver
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Condition, Context
from workings.derivations.goals import Sources
from workings.derivations.printing import text
from workings.numeric.compiled import Values
from workings.numeric.runs import Seed, generator
from workings.numeric.worker import Stopped, checkpoint, run
from workings.verify.answers.closed_form import ClosedForm
from workings.verify.answers.values import Setting, read_settings
from workings.verify.claims import Settings
from workings.verify.evidence import judge
from workings.verify.sorted_claims import SortedStatement
from workings.verify.verdict import Finding, Verdict

SOLVERS: list[Solver] = [
    calculus.solve,
]

_MOST_CANDIDATES = 6
_OPERATORS = (
    *(sympy.Integral, sympy.Limit, sympy.Derivative, terms.Extremum, terms.Between),
    *(terms.Mean, terms.Variance, terms.Covariance, terms.Probability),
    *(terms.Gradient, terms.Hessian, terms.Divergence, terms.Curl, terms.Laplacian),
)


def closed_form(
    expression: Any, assume: list[Any], values: Values, title: str, seed: Seed, seconds: float
) -> ClosedForm:
    """The checked closed form. Where there is none, the expression itself with its number."""
    generator(seed)
    asked = replace(_read(expression, assume), title=title, values=read_settings(values or ()))
    Setting(asked.context, asked.values).require_allowed([asked.expression])
    settings = Settings(seed if isinstance(seed, int) else 0, seconds)
    try:
        return run(_answered, asked, settings, seconds=seconds)
    except Stopped as stop:
        if stop.partial is not None:
            return stop.partial
        return run(_left_open, asked, f"no closed form was found and checked before {stop}", seconds=seconds)


def _read(expression: Any, assume: list[Any]) -> ClosedForm:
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
    (formula,), context, _ = reader.typed([formula])
    return ClosedForm(formula, formula, context, name=name, assume=tuple(assume))


def _candidates(ask: Basic, context: Context, doubts: list[str]) -> Iterator[Candidate]:
    for solver in SOLVERS:
        try:
            yield from solver(ask, context)
        except Unsolved as why:
            doubts.append(str(why))
        except InputError:
            raise
        except Exception as error:  # SymPy gives up on an odd formula by raising almost anything
            doubts.append(f"a solver stopped with {type(error).__name__}: {' '.join(str(error).split())}")
    expanded = context.expanded(ask)
    if terms.is_typed(expanded) and terms.kinds(expanded).isdisjoint((*_OPERATORS, terms.Call, sympy.Sum)):
        yield Candidate(expanded)


def _answered(asked: ClosedForm, settings: Settings) -> ClosedForm:
    doubts: list[str] = []
    candidates = _candidates(asked.expression, asked.context, doubts)
    for _, candidate in zip(range(_MOST_CANDIDATES), candidates, strict=False):
        extra = (Condition(as_typed(condition)) for condition in candidate.conditions)
        context = Context(asked.context.sorts, (*asked.context.facts, *extra))
        finding = _checked(asked.expression, as_typed(candidate.formula), context, settings)
        if finding.verdict in (Verdict.PROVED, Verdict.TESTED):
            found = replace(
                asked,
                formula=candidate.formula,
                steps=candidate.steps,
                context=context,
                verdict=finding.verdict,
                message=finding.message,
            )
            checkpoint(found)
            return found.at_values()
        doubts.insert(0, f"{text(candidate.formula)} is withheld, being {finding.verdict}: {finding.message}")
    return _left_open(asked, "; ".join(["no closed form was found", *doubts[:1]]))


def as_typed(formula: Basic) -> Basic:
    """A solver may work in symbols with SymPy's flags. Here the context says what each name is."""

    def change(node: Any) -> Basic | None:
        if node.is_Dummy:
            return terms.real(f"{node.name}_{node.dummy_index}")
        return terms.real(node.name) if type(node) is Symbol else None

    return terms.mapped(formula, change)


def _checked(ask: Basic, answer: Basic, context: Context, settings: Settings) -> Finding:
    try:
        return judge(SortedStatement(terms.built(sympy.Eq, ask, answer), context).examine(settings))
    except (Unsolved, InputError) as why:
        return Finding(Verdict.UNDECIDED, str(why))


def _left_open(asked: ClosedForm, why: str) -> ClosedForm:
    """The expression with its number. Without one there is nothing to return."""
    with suppress(Unsolved):
        if (asked := asked.at_values()).value is not None:
            return replace(asked, message=f"{why}; the number is that of the expression as written")
    raise Unsolved(why + f"; set {', '.join(asked.missing)} to get its number" * bool(asked.missing))

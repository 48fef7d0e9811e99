"""Pass steps that held at every point on to the symbolic methods."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import sympy

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.shorthands import longhand
from workings.derivations.formulas.sorts import COUNT, INDEX
from workings.derivations.formulas.terms import Entry, mapped, real
from workings.derivations.printing import text
from workings.verify.checking import check_all
from workings.verify.claims import Claim
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.ranges import inequalities
from workings.verify.documents.meaning.trials import Trial
from workings.verify.statements import claim
from workings.verify.verdict import Finding, Verdict

SECONDS = 3.0  # for one step
_UNPROVABLE = frozenset({"apply", "mean", "cov", "dots", "antideriv", "unit", "cases", "bracket", "at"})


def with_proofs(findings: list[Finding], trials: dict[int, Trial], seed: int) -> list[Finding]:
    """The findings, each `proved` where a proof is found. `trials` has the trial behind each that held."""
    claims = [(place, found) for place, trial in trials.items() if (found := _claim(trial)) is not None]
    findings = list(findings)
    for place, result in _checked(deque(claims), seed):
        if result.verdict == Verdict.PROVED:
            evidence = {
                key: getattr(result, key) for key in ("verdict", "method", "steps", "statement", "conditions")
            }
            given = f", given {', '.join(map(text, result.conditions))}" if result.conditions else ""
            message = f"{result.message}, wherever both sides are defined{given}"
            findings[place] = replace(findings[place], message=message, **evidence)
    return findings


def _checked(claims: deque[tuple[int, Claim]], seed: int) -> Iterator[tuple[int, Finding]]:
    while claims:
        try:
            for result in check_all([("", found) for _, found in claims], seed=seed, seconds=SECONDS):
                yield claims.popleft()[0], result
        except InputError:  # the author made no such claim, so its refusal is no fault of theirs
            claims.popleft()


def _claim(trial: Trial) -> Claim | None:
    """A step as a claim, if it means one thing and rests on nothing but ranges that the author gave."""
    model, result = trial.model, trial.result
    if trial.uses or trial.premise or trial.reading.taken or trial.reading.rivals or trial.in_stated_range:
        return None
    if model.guessed or not model.kinds.isdisjoint(_UNPROVABLE) or "±" in model.free:
        return None
    if result.rounded or result.status is not Status.HOLDS:
        return None
    context, place = trial.setting.context, trial.setting.statement
    stated = context.conditions(place, prose=False)
    conditions = [converted(test) for test in inequalities(stated, model.free, fewest=1)]
    whole = {}
    for name, allowed in trial.ranges(prose=False).items():
        if name in model.free and allowed.whole:
            symbol = whole[real(name)] = sympy.Symbol(name, integer=True)
            conditions += [symbol >= 1] * (allowed in (COUNT, INDEX) or allowed.low >= 1)

    def plain(part: sympy.Basic) -> sympy.Basic | None:
        return (
            whole.get(symbol := real(part.name), symbol) if isinstance(part, sympy.Symbol | Entry) else None
        )

    try:
        statement = mapped(longhand(trial.goal.statement), plain)
        return claim(statement, [mapped(test, plain) for test in conditions], where_defined=True)
    except InputError:
        return None

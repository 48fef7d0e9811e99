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
from workings.verify.documents.meaning.attempts import Attempt
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.sorted_attempts import SortedAttempt
from workings.verify.documents.meaning.stated_ranges import inequalities
from workings.verify.statements import claim
from workings.verify.verdict import Finding, Verdict

SECONDS = 3.0  # for one step
_UNPROVABLE = frozenset({"apply", "mean", "cov", "dots", "antideriv", "unit", "cases", "bracket", "at"})


def with_proofs(findings: list[Finding], attempts: dict[int, Attempt], seed: int) -> list[Finding]:
    """The findings, each `proved` where a proof is found. `attempts` has those that held."""
    claims = [(place, found) for place, attempt in attempts.items() if (found := _claim(attempt)) is not None]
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


def _claim(attempt: Attempt) -> Claim | None:
    """A step as a claim, if it means one thing and rests on nothing but ranges that the author gave."""
    meaning, result = attempt.meaning, attempt.result
    if isinstance(attempt, SortedAttempt):
        return None
    if (
        attempt.uses
        or attempt.premise
        or attempt.up_to
        or attempt.site.granted
        or attempt.site.statement.varied
        or attempt.reading.taken
        or attempt.reading.rivals
        or attempt.in_stated_range
    ):
        return None
    if meaning.guessed or not meaning.kinds.isdisjoint(_UNPROVABLE) or "±" in meaning.free:
        return None
    if result.rounded or result.status is not Status.HOLDS:
        return None
    knowledge, place = attempt.site.knowledge, attempt.site.statement
    stated = knowledge.conditions(place, prose=False)
    conditions = [converted(test) for test in inequalities(stated, meaning.free, fewest=1)]
    whole = {}
    for name, allowed in attempt.ranges(prose=False).items():
        if name in meaning.free and allowed.whole:
            symbol = whole[real(name)] = sympy.Symbol(name, integer=True)
            conditions += [symbol >= 1] * (allowed in (COUNT, INDEX) or allowed.low >= 1)

    def plain(part: sympy.Basic) -> sympy.Basic | None:
        return (
            whole.get(symbol := real(part.name), symbol) if isinstance(part, sympy.Symbol | Entry) else None
        )

    try:
        statement = mapped(longhand(attempt.goal.statement), plain)
        return claim(statement, [mapped(test, plain) for test in conditions], where_defined=True)
    except InputError:
        return None

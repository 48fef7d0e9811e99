"""Runs claims in worker processes, and says of each whether it should fail a run."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from workings.derivations.errors import InputError, Unsolved
from workings.numeric.worker import Stopped, TimedOut, checkpoint, each
from workings.verify.claims import SECONDS, Claim, Question, Settings
from workings.verify.evidence import Gap, judge
from workings.verify.verdict import Finding, Kind, Verdict


def check(claim: Claim, name: str = "", *, seed: int = 0, seconds: float = SECONDS) -> Finding:
    """The verdict on one claim, reached within `seconds`."""
    (finding,) = check_all([(name, claim)], seed=seed, seconds=seconds)
    return replace(finding, claim=claim)


def check_all(
    claims: Iterable[tuple[str, Claim]], *, seed: int = 0, seconds: float = SECONDS
) -> Iterator[Finding]:
    """The verdicts on named claims, in order and on all cores. One slow claim costs only its own verdict."""
    started: deque[tuple[str, Claim]] = deque()

    def questions() -> Iterator[tuple[Question, bool]]:
        for name, claim in claims:
            if not isinstance(claim, Claim):
                raise InputError(f"{name or 'what is checked'} must be a claim, not {claim!r}")
            started.append((name, claim))
            yield from _questions(claim)

    outcomes = each(partial(_examine, Settings(seed, seconds)), questions(), seconds=seconds)

    def finished(name: str, claim: Claim, outcome: Finding | Stopped | InputError) -> Finding:
        if isinstance(outcome, InputError):
            place = f"{claim.file}:{claim.line}: {name}: " if name and claim.file else ""
            raise InputError(f"{place}{outcome}")
        finding = _salvaged(claim.question, outcome) if isinstance(outcome, Stopped) else outcome
        fixed = None if claim.correction is None else finished(name, claim.correction, next(outcomes))
        again = tuple(finished(name, other, next(outcomes)) for other in claim.recurrences)
        return _assessed(name, claim, replace(finding, correction=fixed, recurrences=again))

    try:
        for outcome in outcomes:
            yield finished(*started.popleft(), outcome)
    finally:
        outcomes.close()


def _questions(claim: Claim, wants_cause: bool = True) -> Iterator[tuple[Question, bool]]:
    """A claim's question, its correction's and its recurrences', each with whether a cause is sought.

    A correction under a title of its own is another statement. No edit of the formula leads to it, so an
    edit that happens to make the formula true would mislead.
    """
    is_restated = claim.correction is not None and claim.correction.title not in ("", claim.title)
    yield claim.question, wants_cause and not is_restated
    if claim.correction is not None:
        yield from _questions(claim.correction)
    for other in claim.recurrences:
        yield from _questions(other, wants_cause=False)


def _examine(settings: Settings, asked: tuple[Question, bool]) -> Finding | InputError:
    question, wants_cause = asked
    try:
        finding = judge(question.examine(settings))
    except Unsolved as why:
        finding = judge(Gap(str(why)))
    except InputError as error:
        return error
    except Exception as error:  # SymPy fails on some formulas, which must cost no other claim its verdict
        finding = judge(Gap(f"the check stopped with {type(error).__name__}: {' '.join(str(error).split())}"))
    finding = _with_formulas(finding, question)
    if finding.witness is None or not wants_cause:
        return finding
    checkpoint(finding)  # a slow search for the cause must not cost the verdict
    with suppress(Exception):  # nor must an edit that SymPy cannot build or evaluate
        finding = replace(finding, cause=question.explain(finding.witness, settings))
    return finding


def _salvaged(question: Question, stop: Stopped) -> Finding:
    """What a stopped job had found so far: a finding, or evidence, or nothing."""
    if isinstance(stop.partial, Finding):
        return stop.partial
    if stop.partial is None:
        advice = "; allow more seconds, or split the claim into steps" if isinstance(stop, TimedOut) else ""
        return _with_formulas(judge(Gap(f"{stop}{advice}")), question)
    finding = _with_formulas(judge(stop.partial), question)
    return replace(finding, message=f"{finding.message}; {stop}")


def _with_formulas(finding: Finding, question: Question) -> Finding:
    return replace(
        finding,
        statement=question.statement,
        printed=question.printed,
        derived=question.derived,
        conditions=question.conditions,
        read_as=question.read_as,
        table=question.table,
    )


def _objection(erratum: Finding, fixed: Finding) -> str:
    """Why a known erratum fails the run, if it does."""
    if erratum.verdict != Verdict.REFUTED:
        return "it is marked as an erratum, but was not refuted"
    if not fixed.ok:
        return f"its correction does not pass, being {fixed.verdict}"
    for other in erratum.recurrences:
        if other.verdict != Verdict.REFUTED:
            return f"it is said to recur in {other.source or 'a claim'}, which is {other.verdict}"
    return ""


def _assessed(name: str, claim: Claim, finding: Finding) -> Finding:
    ok, remark = finding.ok, ""
    if finding.correction is not None:
        remark = _objection(finding, finding.correction)
        ok = not remark
    elif claim.require == "proved" and ok and finding.verdict != Verdict.PROVED:
        ok, remark = False, "a proof is required"
    elif claim.kind == Kind.UNCHECKABLE and finding.verdict == Verdict.UNDECIDED:
        ok = True
    return replace(
        finding,
        message=f"{finding.message}; {remark}" if remark else finding.message,
        name=name,
        title=claim.title,
        source=claim.source,
        note=claim.note,
        kind=claim.kind,
        quoted=claim.quoted,
        weight=claim.weight,
        gist=claim.gist,
        ok=ok,
        file=claim.file,
        line=claim.line,
        end_line=claim.end_line,
    )

"""Turn what was found about a step into evidence for the verdict, and put the finding in its place."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from workings.derivations.formulas.latex.tokens import Source, SourceFault
from workings.derivations.formulas.terms import with_args
from workings.verify.documents.assertions import ChainSide
from workings.verify.documents.meaning.alarms import Misprint, Ruling
from workings.verify.documents.meaning.attempts import Attempt
from workings.verify.documents.meaning.comparison import FEWEST_POINTS
from workings.verify.documents.meaning.judge import ChainStep, Judgement, Open, Taken
from workings.verify.documents.meaning.mends import Mend
from workings.verify.documents.meaning.rules.table import Role
from workings.verify.documents.meaning.sorted_attempts import SortedAttempt
from workings.verify.documents.witnesses import counterexample
from workings.verify.documents.wording import description, grounds, reservations
from workings.verify.evidence import Gap, Malformed, Premise, Survey, judge
from workings.verify.verdict import Cause, Finding, Verdict

READING = "reading"  # the method of a finding about the source, and not about a step
LONG = 10  # lines of a step, beyond which an alarm spans only the side with the slip
MAX_EXCERPT, MAX_WIDTH = 40, 500


def problem_finding(problem: SourceFault) -> Finding:
    """A fault in the source, as a finding."""
    finding = replace(judge(Gap(problem.message)), method=READING)
    return _placed(finding, problem.at.source, problem.at.line, problem.at.line)


def finding_of(step: ChainStep, outcome: Judgement) -> Finding:
    """The verdict on a step. Its lines span both sides."""
    match outcome:
        case Ruling(rule):
            finding = _refutation(outcome) if rule.role is Role.CHARGE else _near_miss(outcome)
            finding = replace(finding, rule=rule.name)
        case Misprint(rule, what):
            finding = replace(judge(Malformed(what)), rule=rule.name)
        case SortedAttempt():
            finding = _by_sorts(outcome)
        case Taken(why, barred):
            finding = replace(judge(Premise(why)), rule=barred)
        case Open(why, barred):
            finding = replace(judge(Gap(why)), rule=barred)
        case Attempt():
            finding = judge(_survey(outcome))
    lines = [step.statement.chain.relations[step.index].line]
    lines += [piece.line for side in step.sides for piece in side.pieces[:1] + side.pieces[-1:]]
    if max(lines) - min(lines) > LONG and (side := _mended_side(step, outcome)):
        lines = [side.pieces[0].line, side.pieces[-1].line]
    return _placed(finding, step.statement.passage.opener.source, min(lines), max(lines))


def _mended_side(step: ChainStep, outcome: Judgement) -> ChainSide | None:
    """The side that holds an alarm's slip, if an edit shows which."""
    mend = outcome.mend if isinstance(outcome, Ruling) and outcome.rule.role is Role.CHARGE else None
    if mend is None or mend.within or not isinstance(outcome, Ruling):
        return None
    return next((side for side in step.sides if side.tree == outcome.attempt.written[mend.side]), None)


@lru_cache(maxsize=8)
def _lines(source: Source) -> list[str]:
    return source.text.split("\n")


def _placed(finding: Finding, source: Source, line: int, end_line: int) -> Finding:
    lines = _lines(source)[line - 1 : min(end_line, line - 1 + MAX_EXCERPT)]
    return replace(
        finding,
        name=f"{source.path}:{line}",
        file=str(source.path),
        line=line,
        end_line=end_line,
        excerpt=tuple(text[:MAX_WIDTH] for text in lines),
        ok=finding.verdict != Verdict.REFUTED,
    )


def _survey(attempt: Attempt) -> Survey:
    result = attempt.result
    error = (
        "an error beyond the printed digits"
        if result.rounded
        else f"a relative error of {attempt.tolerance:.0e}"
    )
    count = int(np.count_nonzero(result.agree)) if attempt.meaning.free else 1
    return Survey(
        count, error, method="numeric test", remark="; ".join(grounds(attempt) + reservations(attempt))
    )


def _by_sorts(attempt: SortedAttempt) -> Finding:
    finding, read_as = judge(attempt.simplest_evidence()), "; ".join(attempt.question.read_as)
    clauses = [finding.message, *grounds(attempt), *[f"read as {read_as}"] * bool(read_as)]
    return replace(finding, message="; ".join(clauses))


def _near_miss(excused: Ruling) -> Finding:
    rule, attempt, mend = excused
    finding = judge(Gap(f"it fails as written, but {rule.sentence[0].lower()}{rule.sentence[1:-1]}"))
    if mend is None:
        return finding
    cause = _cause(mend, attempt)
    return replace(finding, cause=cause, message=f"{finding.message}; if not: {cause.description}")


def _cause(mend: Mend, attempt: Attempt) -> Cause:
    statement = attempt.goal.statement
    mended = None if mend.within else with_args(statement, [*mend.sides, *statement.args[2:]])
    return Cause(description(mend, attempt), mended, judge(Survey(FEWEST_POINTS, "")).verdict)


def _refutation(alarm: Ruling) -> Finding:
    _, attempt, mend = alarm
    finding = _by_sorts(attempt) if isinstance(attempt, SortedAttempt) else judge(counterexample(attempt))
    statement = attempt.goal.statement
    if finding.verdict != Verdict.REFUTED:
        return finding
    finding = replace(finding, statement=statement)
    if mend is None:
        return finding
    cause = _cause(mend, attempt)
    return replace(finding, cause=cause, message=f"{finding.message}; likely cause: {cause.description}")

"""Turn what was found about a step into evidence for the verdict, and put it in its place."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from mpmath import mp

from workings.derivations.printing import text
from workings.verify.documents.evaluation.arrays import ORDERS
from workings.verify.documents.evaluation.points import Spread
from workings.verify.documents.evaluation.precise import Point
from workings.verify.documents.evaluation.symbolic import RELATIONS, symbolic
from workings.verify.documents.grammar.statements import Statement
from workings.verify.documents.grammar.tree import Node, Unreadable
from workings.verify.documents.meaning.alarms import Alarm
from workings.verify.documents.meaning.comparison import DISTINCT, Comparison, Status
from workings.verify.documents.meaning.edits import Edit
from workings.verify.documents.meaning.judge import Open, Outcome, Step, Taken
from workings.verify.documents.meaning.trials import Trial
from workings.verify.documents.source.tokens import Problem, Source
from workings.verify.evidence import Counterexample, Evidence, Gap, Premise, Survey, judge
from workings.verify.verdict import Cause, Finding, Verdict, Witness

READING = "reading"  # the method of a finding about the source, and not about a step
MAX_EXCERPT, MAX_QUOTED, MAX_SHOWN = 14, 70, 8


def problem_finding(problem: Problem) -> Finding:
    """A fault in the source, as a finding."""
    finding = replace(judge(Gap(problem.message)), method=READING)
    return _placed(finding, problem.at.source, problem.at.line, problem.at.line)


def finding_of(step: Step, outcome: Outcome) -> Finding:
    """The verdict on a step, with its place."""
    if isinstance(outcome, Alarm):
        finding = _refutation(outcome)
    elif isinstance(outcome, Taken | Open):
        finding = judge(Premise(outcome.why) if isinstance(outcome, Taken) else Gap(outcome.why))
    else:
        finding = judge(_survey(outcome))
    lines = [step.statement.chain.relations[step.index].line]
    lines += [piece.line for side in step.sides for piece in side.pieces[:1] + side.pieces[-1:]]
    return _placed(finding, step.statement.passage.opener.source, min(lines), max(lines))


@lru_cache(maxsize=8)
def _lines(source: Source) -> list[str]:
    return source.text.split("\n")


def _placed(finding: Finding, source: Source, line: int, end_line: int) -> Finding:
    excerpt = tuple(text[:500] for text in _lines(source)[line - 1 : min(end_line, line - 1 + MAX_EXCERPT)])
    return replace(
        finding,
        name=f"{source.path}:{line}",
        file=str(source.path),
        line=line,
        end_line=end_line,
        excerpt=excerpt,
        ok=finding.verdict != Verdict.REFUTED,
    )


def _where(other: Statement, trial: Trial) -> str:
    source, line = other.passage.opener.source, other.chain.relations[0].line
    if other.passage.topic < 0:
        return "its usual definition"
    if source.path.suffix == ".toml":
        return source.path.name
    return (
        f"line {line}"
        if source is trial.setting.statement.passage.opener.source
        else f"{source.path.name}:{line}"
    )


def _label(node: Node) -> str:
    """A short name for a defined part, without the cost of SymPy."""
    if node.kind == "apply":
        return f"{node.args[0].text}(…)"
    return (
        node.text
        if node.kind == "sym"
        else {"mean": "E[…]", "cov": "a variance"}.get(node.kind, "an expression")
    )


def _grounds(trial: Trial) -> list[str]:
    """What a result rests on besides the step itself."""
    clauses = [f"reading {alternative}" for alternative in sorted(trial.reading.taken)]
    if trial.uses:
        uses = (f"{_label(name)} from {_where(fact.statement, trial)}" for name, fact in trial.uses.items())
        clauses.append(f"with {', '.join(dict.fromkeys(uses))}")
    if trial.premise:
        clauses.append(f"given the equation on {_where(trial.premise.statement, trial)}")
    if trial.model.constant_in:
        clauses.append("up to a constant, by comparing derivatives")
    return clauses


def _survey(trial: Trial) -> Survey:
    result, model = trial.result, trial.model
    clauses = _grounds(trial)
    if rivals := [other for other in trial.reading.offered if other not in trial.reading.taken]:
        clauses.append(f"not reading {' or '.join(rivals[:2])}")
    if result.status is Status.HOLDS_IF_POSITIVE:
        clauses.append("only for positive values")
    if trial.in_stated_range:
        clauses.append("in the range that the text states")
    if trial.lowering.functions:
        clauses.append(
            f"with sample functions for {', '.join(name.rstrip(',;|') for name in trial.lowering.functions)}"
        )
    if not model.kinds.isdisjoint(("mean", "cov")):
        clauses.append("over small random laws")
    if model.matrices:
        symmetric = f", {' and '.join(trial.symmetric)} symmetric" if trial.symmetric else ""
        clauses.append(f"with vectors and matrices of size 3{symmetric}")
    resolution = (
        "an error beyond the printed digits"
        if result.rounded
        else f"a relative error of {trial.tolerance:.0e}"
    )
    count = int(np.count_nonzero(result.agree)) if model.free or trial.lowering.functions else 1
    return Survey(count, resolution, method="numeric test", remark="; ".join(clauses))


def _quoted(node: Node) -> str:
    written = text(symbolic(node))
    return written if len(written) <= MAX_QUOTED else f"{written[: MAX_QUOTED - 1]}…"


def _description(edit: Edit, trial: Trial) -> str:
    change = edit.wording.format(
        old=_quoted(edit.old) if "{old}" in edit.wording else "",
        new=_quoted(edit.new) if "{new}" in edit.wording else "",
    )
    if edit.within:
        return f"{change} in the formula for {_label(edit.within.name)} on {_where(edit.within.statement, trial)}"
    return f"{change} on the {('left', 'right')[edit.side]}"


def _refutation(alarm: Alarm) -> Finding:
    trial, edit = alarm
    try:
        finding = judge(_counterexample(trial))
        if finding.verdict != Verdict.REFUTED:
            return finding
        relation = RELATIONS[trial.setting.relation]
        finding = replace(finding, statement=relation(*map(symbolic, trial.written), evaluate=False))
        if edit is None:
            return finding
        mended = None if edit.within else relation(*map(symbolic, edit.sides), evaluate=False)
        cause = Cause(_description(edit, trial), mended, Verdict.TESTED)
    except Unreadable as error:
        return judge(Gap(f"it seemed to fail, but a second evaluation did not confirm that: {error}"))
    return replace(finding, cause=cause, message=f"{finding.message}; likely edit: {cause.description}")


def _simplest_failure(trial: Trial) -> tuple[Comparison, int]:
    """A failing point: in the stated ranges, and among round numbers, if there is one."""
    for spread in (Spread.SIMPLE, Spread.WIDE):
        result = trial.compare(spread, prose=True)
        if result.differ.any():
            break
    else:
        result = trial.result
    points = result.points
    names = sorted(trial.model.free)
    cost = np.sum(
        [abs(np.log(abs(points.values(name)) / 1.9)) + 9 * (points.values(name) < 0) for name in names],
        axis=0,
    )
    return result, int(np.argmin(np.where(result.differ, np.nan_to_num(cost, nan=99, posinf=99), np.inf)))


def _counterexample(trial: Trial) -> Evidence:
    result, index = _simplest_failure(trial)
    point = Point(result.points, index)
    left, right = (point.evaluate(core) for core in trial.lowered(trial.trees))
    floats = [np.broadcast_to(side, result.differ.shape)[index] for side in (result.left, result.right)]

    def recheck() -> bool:
        size = max(abs(left), abs(right))
        if any(
            abs(again - complex(first)) > DISTINCT / 10 * size
            for again, first in zip((left, right), floats, strict=True)
        ):
            return False
        order = ORDERS.get(trial.setting.relation)
        return bool(abs(left - right) > DISTINCT / 2 * size) and not (order and order(left.real, right.real))

    values = {name: _number(value) for name, value in sorted(point.used.items())}
    values |= {
        f"{name.rstrip(',;|')}({', '.join(sorted(tree.free))})": symbolic(tree)
        for name, tree in trial.lowering.functions.items()
    }
    witness = Witness(values, _digits(left), _digits(right))
    return Counterexample(witness, recheck, "numeric test", "; ".join(_grounds(trial)))


def _number(value: float) -> Any:
    return (
        sympy.Integer(round(value)) if value == round(value) else symbolic(Node("num", text=f"{value:.12g}"))
    )


def _digits(value: Any) -> str:
    return str(mp.nstr(mp.chop(value, 1e-25 * abs(value)) if value else value, 7)).removesuffix(".0")

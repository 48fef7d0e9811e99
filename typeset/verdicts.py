"""Findings for a terminal, as JSON, and as GitHub's annotations."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text
from sympy import Basic

from workings.derivations.printing import source
from workings.typeset.facts import (
    HEADINGS,
    counted,
    facts,
    heaviest_first,
    is_from_document,
    is_source_fault,
    needs_attention,
    standing,
    summary,
)
from workings.typeset.replies import steps_reply
from workings.typeset.statements import Statement
from workings.typeset.terminal import Terminal
from workings.verify.verdict import Finding, Verdict, Weight

if TYPE_CHECKING:
    from workings.verify.documents.review import Review

_COLOURS = {
    Verdict.PROVED: "green",
    Verdict.TESTED: "cyan",
    Verdict.REFUTED: "bold red",
    Verdict.UNDECIDED: "yellow",
    Verdict.ASSUMED: "dim",
}
_LONGEST_EXCERPT = 12  # lines
MAX_ANNOTATIONS = 10  # of one level, which is all that GitHub shows for one step of a job
_LONGEST_SUMMARY = 900_000  # bytes; GitHub drops a step's summary that passes 1 MiB


def nearby(file: str, folder: str = ".") -> str:
    """The path from a folder, if the file lies under it."""
    for form in (os.path.abspath, os.path.realpath):
        if Path(form(file)).is_relative_to(form(folder)):
            return Path(form(file)).relative_to(form(folder)).as_posix()
    return file


def place_of(finding: Finding) -> str:
    """`file:line` for a finding in the user's own files, and nothing for a study's."""
    is_own = finding.file and not Path(finding.file).resolve().is_relative_to(
        Path(__file__).parents[1] / "verify"
    )
    return f"{nearby(finding.file)}:{finding.line}" if finding.file and is_own else ""


def excerpt(finding: Finding) -> list[str]:
    """A document's own lines with their numbers. The middle of a long stretch is left out."""
    last = (finding.line or 1) + len(finding.excerpt)
    lines = [
        f"{number:>{len(str(last))}} | {''.join(filter(str.isprintable, ' '.join(line.split())))}".rstrip()
        for number, line in enumerate(finding.excerpt, finding.line or 1)
    ]
    half = _LONGEST_EXCERPT // 2
    return lines if len(lines) <= _LONGEST_EXCERPT else [*lines[:half], "…", *lines[-half:]]


def verdict_line(terminal: Terminal, verdict: Verdict, message: str) -> Iterator[Text]:
    """A verdict, and how it was reached."""
    first, *rest = terminal.prose(f"{verdict}: {message}", 0)
    first.stylize(_COLOURS[verdict], 0, len(verdict))
    yield first
    yield from (Text("  ") + line for line in rest)


def brief(finding: Finding) -> Text:
    """A finding on one line."""
    verdict = (str(finding.verdict), _COLOURS[finding.verdict])
    if is_source_fault(finding):
        verdict = ("fault", "yellow" if finding.ok else "bold red")
    if is_from_document(finding):
        label = (
            f" [{finding.label}]" * bool(finding.label) + f" ({finding.rule})" * bool(finding.rule),
            "dim",
        )
        return Text.assemble((f"{place_of(finding)}: ", "bold"), verdict, f": {finding.message}", label)
    return Text.assemble(
        verdict, " " * (11 - len(finding.verdict)), finding.name, (f"  {finding.message}", "dim")
    )


def in_full(terminal: Terminal, finding: Finding) -> Iterator[Text]:
    """A finding with its evidence, headed as a linter would head it."""
    if is_from_document(finding):
        yield brief(finding)
        yield from (Text(f"  {line}", "dim") for line in excerpt(finding))
        return
    names = "".join(f"{part}: " for part in (place_of(finding), finding.name) if part)
    yield Text.assemble((names, "bold"), (standing(finding), _COLOURS[finding.verdict]))
    yield from terminal.prose(finding.title + f" ({finding.source})" * bool(finding.source), 2)
    for label, content in facts(finding, flat=True):
        yield from terminal.fact(label, content)
        if label == "witness" and finding.witness:
            yield from (Text(f"{'':13}{line}") for line in finding.witness.drawing)


def coverage(review: "Review") -> str:
    """A sentence on how much of the documents was seen."""
    found, read, checked = review.coverage()
    faults = f"; {counted(len(review.faults), 'fault')} in the source" * bool(review.faults)
    return f"{counted(found, 'display')} found, {read:,} read in full, {checked:,} checked{faults}."


def listing(
    findings: Sequence[Finding], everything: bool = False, review: "Review | None" = None
) -> Iterator[Text]:
    """Claims that pass on a line each, then faults and failures in full, then the count of each verdict."""
    terminal = Terminal()
    passing = [f for f in findings if not needs_attention(f) and (everything or not is_from_document(f))]
    for finding in passing:
        line = brief(finding)
        if not everything:
            line.truncate(max(terminal.width, len(finding.name) + 40), overflow="ellipsis")
        yield line
    # What fails the run comes last, where it is seen.
    shown = sorted(
        heaviest_first(filter(needs_attention, findings)), key=lambda f: (not f.ok, not is_source_fault(f))
    )
    blocks = [[*in_full(terminal, finding)] for finding in shown]
    near = [f for f in findings if is_from_document(f) and f.verdict == Verdict.UNDECIDED and f.cause]
    if near and not everything:
        blocks.append(
            [Text("Near misses, which something unwritten may explain:", "bold"), *map(brief, near)]
        )
    last = [Text(coverage(review))] if review else []
    last.append(Text(summary(findings), "bold"))
    findings = [finding for finding in findings if not is_source_fault(finding)]
    if not everything and any(f.verdict == Verdict.UNDECIDED and is_from_document(f) for f in findings):
        last.append(Text("Add --all to see why each undecided step could not be checked.", "dim"))
    yield from [line for block in (*blocks, last) for line in (Text(), *block)][not passing :]


def digest(findings: Sequence[Finding]) -> Iterator[Text]:
    """An audit in short: the errata that change a conclusion in full, the others on a line each."""
    terminal, errata = Terminal(), heaviest_first(f for f in findings if needs_attention(f) and f.ok)
    for weight in Weight:
        chosen = [f for f in errata if (f.weight or Weight.CONCLUSION) == weight]
        yield from [Text(f"{HEADINGS[weight]} ({len(chosen)})", "bold underline")] * bool(chosen)
        if weight == Weight.CONCLUSION:
            yield from (line for f in chosen for line in (*in_full(terminal, f), Text()))
        elif chosen:
            width = max(len(f.name) for f in chosen) + 2
            yield from (Text.assemble((f.name.ljust(width), "bold"), f.gist or f.title) for f in chosen)
            yield Text()
    yield from (line for f in findings if not f.ok for line in (*in_full(terminal, f), Text()))
    yield Text(summary(findings), "bold")
    yield Text("Give a name for one claim in full, or add --all for every claim.", "dim")


def proof(finding: Finding, steps: bool) -> Iterator[Text]:
    """The verdict on one claim, under the claim as it was read."""
    terminal = Terminal()
    yield from verdict_line(terminal, finding.verdict, finding.message)
    for label, content in facts(replace(finding, printed=None), flat=True):
        if content != finding.message:
            yield from terminal.fact(label, content)
    if steps:
        yield from terminal.steps(finding.steps, Statement(conditions=finding.conditions))


def finding_reply(finding: Finding) -> dict[str, object]:
    """A finding for JSON."""

    def written(formula: Basic | None) -> str | None:
        return None if formula is None else source(formula)

    witness, cause = finding.witness, finding.cause
    fixed = {
        key: getattr(finding, key) for key in ("name", "verdict", "message", "file", "line", "end_line", "ok")
    }
    more = {
        **{
            key: getattr(finding, key)
            for key in ("label", "title", "source", "kind", "note", "method", "rule", "weight")
        },
        **{key: written(getattr(finding, key)) for key in ("statement", "printed", "derived")},
        "read_as": list(finding.read_as),
        "conditions": [source(condition) for condition in finding.conditions],
        "steps": steps_reply(finding.steps),
        "witness": witness
        and {
            "point": {name: source(value) for name, value in witness.point.items()},
            "left": witness.left,
            "right": witness.right,
        },
        "cause": cause
        and {
            "description": cause.description,
            "statement": written(cause.statement),
            "verdict": cause.verdict,
        },
        "correction": None if finding.correction is None else finding_reply(finding.correction),
        "recurrences": list(map(finding_reply, finding.recurrences)),
    }
    return fixed | {key: value for key, value in more.items() if value is not None and value not in ("", [])}


def _annotation(finding: Finding, level: str) -> str:
    """A finding as a workflow command, which GitHub shows beside the line in a pull request."""

    def escaped(text: object, characters: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in characters else c for c in str(text))

    title = standing(finding) if is_from_document(finding) else f"{finding.name}: {standing(finding)}"
    title = "fault in the source" if is_source_fault(finding) else title
    properties: dict[str, object] = {"title": title + f" in {finding.label}" * bool(finding.label)}
    if finding.file and place_of(finding):
        properties = {
            "file": _in_workspace(finding.file),
            "line": finding.line,
            "endLine": finding.end_line,
        } | properties
    message = finding.message
    if finding.cause and finding.cause.description not in message:
        message += f"; {finding.cause.description}"
    ends = "%\r\n"
    listed = ",".join(f"{key}={escaped(value, ends + ':,')}" for key, value in properties.items() if value)
    return f"::{level} {listed}::{escaped(message, ends)}"


def _in_workspace(file: str) -> str:
    return nearby(file, os.environ.get("GITHUB_WORKSPACE") or ".")


def for_github(findings: Sequence[Finding], fails: Callable[[Finding], bool]) -> tuple[list[str], list[str]]:
    """The annotations that GitHub will show, and a line for each finding that it would hide."""
    annotations, rest = [], []
    counts = Counter[str]()
    for finding in filter(needs_attention, findings):
        level = "error" if fails(finding) else "warning" if is_source_fault(finding) else "notice"
        counts[level] += 1
        if counts[level] <= MAX_ANNOTATIONS:
            annotations.append(_annotation(finding, level))
        else:
            place = f"{_in_workspace(finding.file)}:{finding.line}" if finding.file else finding.name
            label = f" [{finding.label}]" * bool(finding.label)
            rest.append(" ".join(f"{place}: {level}: {finding.message}{label}".split()))
    return annotations, rest


def job_summary(closing: Sequence[str], rest: Sequence[str]) -> str:
    """Markdown for the summary of a job: the counts, and the findings that got no annotation."""
    sizes = accumulate(len(line.encode()) + 5 for line in rest)
    listed = [f"    {line}" for line, size in zip(rest, sizes, strict=True) if size < _LONGEST_SUMMARY]
    lead = f"{len(rest):,} more than the annotations show" + "; the log has them all" * (
        len(listed) < len(rest)
    )
    return "\n".join(["### workings", "", *closing, "", *([f"{lead}:", "", *listed, ""] if rest else []), ""])

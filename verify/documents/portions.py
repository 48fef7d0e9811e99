"""A document cut into portions, each of which one process can judge by itself.

The cuts depend on the document alone, and each portion has a new judge, so the findings are the same on any
number of cores.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np

from workings.derivations.formulas.latex.cursor import UNKNOWN_COMMAND
from workings.derivations.formulas.latex.tokens import Source, SourceFault
from workings.verify.documents.assertions import Assertion, assertions_of
from workings.verify.documents.findings import finding_of
from workings.verify.documents.meaning.attempts import Attempt
from workings.verify.documents.meaning.judge import ChainStep, Judge, Judgement, Open
from workings.verify.documents.meaning.knowledge import Knowledge
from workings.verify.documents.source.files import Files
from workings.verify.documents.source.passages import Passage, Placement
from workings.verify.documents.source.reader import SourceReader
from workings.verify.verdict import Finding, Verdict

USUAL, LARGEST = 20, 100  # displays in a portion, which ends with a section or an example if it can
NEARBY = 150  # formulas before an edit that a quick look sees

# The latest document of this process. A forked worker inherits it, and any other reads it again.
_readers: dict[str, SourceReader] = {}
_prepared: dict[str, "Prepared"] = {}


@dataclass(frozen=True)
class Document:
    """A file with all that it takes to read it."""

    file: Path
    files: Files
    preambles: list[Source]
    ignored: frozenset[Path] = frozenset()  # files that it includes, but that are not checked here
    edited: frozenset[int] | None = None  # the lines of `file` to look at, if not all
    key: str = field(default_factory=lambda: uuid4().hex)

    def read(self) -> SourceReader:
        """Its passages."""
        if (reader := _readers.get(self.key)) is None:
            reader = SourceReader(self.files)
            for preamble in self.preambles:
                reader.read_macros(preamble)
            reader.read(self.file)
            if self.edited is not None:
                reader.passages = self._near_the_edit(reader.passages)
            _readers.clear()
            _readers[self.key] = reader
        return reader

    def is_edited(self, passage: Passage) -> bool:
        """Whether a passage is among those to look at."""
        if self.edited is None:
            return True
        lines = range(
            passage.opener.line, max([passage.opener.line, *(r.end_line for r in passage.rows)]) + 1
        )
        return not self.edited.isdisjoint(lines) and passage.opener.source.path.resolve() == self.file

    def _near_the_edit(self, passages: list[Passage]) -> list[Passage]:
        edits = [place for place, passage in enumerate(passages) if self.is_edited(passage)]
        near = {other for place in edits for other in range(place - NEARBY, place + 20)}
        return [it for place, it in enumerate(passages) if place in near or it.kind is Placement.DIRECTIVE]


@dataclass
class Portion:
    """Some passages of a document. The first portion also holds the faults that the reader found."""

    document: Document
    seed: int
    places: list[int] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    problems: list[SourceFault] = field(default_factory=list)
    unclosed: list[Passage] = field(default_factory=list)

    def __reduce__(self) -> tuple[Any, ...]:
        return Portion, (self.document, self.seed, self.places)  # tokens are quicker to read than to send


class Prepared(NamedTuple):
    """A document with its formulas parsed."""

    knowledge: Knowledge
    statements: dict[int, list[Assertion]]  # by the place of their passage
    problems: dict[int, list[SourceFault]]


class Judged(NamedTuple):
    """The outcome for a portion."""

    problems: list[SourceFault]
    read: set[int]  # the places of the passages that the grammar took
    steps: list[tuple[int, int, Finding]]  # each with its place, and the line of its relation


def portions_of(document: Document, seed: int) -> Iterator[Portion]:
    """At least one portion."""
    reader = document.read()
    wanted = cache(lambda source: source.path.resolve() not in document.ignored)
    portion = Portion(document, seed)
    portion.problems = [problem for problem in reader.problems if wanted(problem.at.source)]
    portion.unclosed = [passage for passage in reader.unclosed if wanted(passage.opener.source)]
    displays = 0
    for place, passage in enumerate(reader.passages):
        if not (wanted(passage.opener.source) and document.is_edited(passage)):
            continue
        if displays >= LARGEST or (displays >= USUAL and passage.topic != portion.passages[-1].topic):
            yield portion
            portion, displays = Portion(document, seed), 0
        portion.places.append(place)
        portion.passages.append(passage)
        displays += passage.kind is Placement.DISPLAY
    yield portion


def prepared(document: Document) -> Prepared:
    """A document's statements, which this process parses once."""
    if (found := _prepared.get(document.key)) is None:
        passages, problems = document.read().passages, list[SourceFault]()
        statements = list(assertions_of(passages, problems))
        found = Prepared(Knowledge(statements), defaultdict(list), defaultdict(list))
        for statement in statements:
            found.statements[statement.place].append(statement)
        places = {id(passage.opener): place for place, passage in enumerate(passages)}
        for problem in problems:
            found.problems[places[id(problem.at)]].append(problem)
        _prepared.clear()
        _prepared[document.key] = found
    return found


def judged(portion: Portion, prove: bool = False) -> Judged:
    """The findings on a portion's steps."""
    knowledge, statements, problems = prepared(portion.document)
    judge, places = Judge(knowledge, portion.seed), set(portion.places)
    steps = [step for step in judge.steps() if step.statement.place in places]
    findings, held = [], {}
    for number, step in enumerate(steps):
        outcome, finding = decided(judge, step)
        findings.append(replace(finding, label=step.statement.label(step.index)))
        if prove and isinstance(outcome, Attempt):
            held[number] = outcome
    if held:
        from workings.verify.documents.proofs import with_proofs  # loads the solvers

        findings = with_proofs(findings, held, portion.seed)
    return Judged(
        [problem for place in portion.places for problem in problems[place]],
        {place for place in places if _is_read(statements[place])},
        [
            (step.statement.place, step.statement.chain.relations[step.index].line, finding)
            for step, finding in zip(steps, findings, strict=True)
        ],
    )


def decided(judge: Judge, step: ChainStep) -> tuple[Judgement, Finding]:
    try:
        with np.errstate(all="ignore"):
            outcome = judge.outcome(step)
            return outcome, _with_unknown_command(finding_of(step, outcome), step)
    except Exception as error:  # whatever it is, it must cost no other step its verdict
        outcome = Open(f"the check stopped with {type(error).__name__}: {' '.join(str(error).split())[:200]}")
        return outcome, finding_of(step, outcome)


def _with_unknown_command(finding: Finding, step: ChainStep) -> Finding:
    """A step that is left open names a command that was taken as an unknown function."""
    doubts = [doubt for side in step.sides for doubt in side.doubts if UNKNOWN_COMMAND in doubt]
    if not doubts or finding.verdict not in (Verdict.UNDECIDED, Verdict.ASSUMED):
        return finding
    return replace(finding, message=f"{finding.message}; {doubts[0]}")


def _is_read(statements: list[Assertion]) -> bool:
    """Whether every side of a passage's chains was parsed, its conditions and remarks aside."""
    main = [statement for statement in statements if statement.checked] or statements[:1]
    return bool(main) and all(side.tree is not None for statement in main for side in statement.sides)

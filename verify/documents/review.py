"""All that a check of documents found: each display with its steps, and the faults of the source."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from workings.verify.documents.findings import READING
from workings.verify.documents.source.passages import Passage, Placement
from workings.verify.verdict import Finding, Verdict

_DECIDED = (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED)
_UNKNOWN = re.compile(r"(\\[a-zA-Z]+) is not a command")


class ShownFormula(NamedTuple):
    """A display, or an inline formula that has steps."""

    passage: Passage
    read: bool  # the grammar took every side
    steps: list[tuple[int, Finding]]  # each with the line of its relation

    @property
    def checked(self) -> bool:
        """Whether one of its steps was confirmed or refuted."""
        return any(finding.verdict in _DECIDED for _, finding in self.steps)


class Coverage(NamedTuple):
    """How many displays were found, read and checked."""

    found: int
    read: int
    checked: int

    @classmethod
    def of(cls, formulas: Iterable[ShownFormula]) -> "Coverage":
        """The counts for the displays among some formulas."""
        displays = [formula for formula in formulas if formula.passage.kind is Placement.DISPLAY]
        return cls(len(displays), sum(it.read for it in displays), sum(it.checked for it in displays))


@dataclass
class Review:
    """The outcome for some documents."""

    findings: list[Finding] = field(default_factory=list)  # for each document, its faults and then its steps
    formulas: list[ShownFormula] = field(default_factory=list)
    files: dict[Path, Path] = field(default_factory=dict)  # each file that was read, and its document

    @property
    def faults(self) -> list[Finding]:
        """The findings on the source, and not on a step."""
        return [finding for finding in self.findings if finding.method == READING]

    @property
    def is_empty(self) -> bool:
        """Whether no mathematics was read: no display, and neither side of any step."""
        return not any(formula.read or formula.steps for formula in self.formulas)

    def coverage(self) -> Coverage:
        """The counts for all the documents."""
        return Coverage.of(self.formulas)

    def unknown_commands(self) -> list[tuple[str, int, Finding]]:
        """The commands that stopped the grammar, the costliest first: each with its steps, and the first."""
        stopped = [(found[1], f) for f in self.findings if (found := _UNKNOWN.search(f.message))]
        first = dict(reversed(stopped))
        return [
            (name, count, first[name]) for name, count in Counter(name for name, _ in stopped).most_common()
        ]

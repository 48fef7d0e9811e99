"""Verdicts, and the record of how one was reached."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from sympy import Basic, Eq

from workings.derivations.formulas.terms import built
from workings.derivations.printing import latex, name_text, text
from workings.derivations.results import Table
from workings.derivations.steps import Step


class Verdict(StrEnum):
    """How a claim came out."""

    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    ASSUMED = "assumed"

    def __bool__(self) -> bool:
        raise TypeError("a verdict is not true or false: compare it, as in `verdict == 'proved'`")


class Kind(StrEnum):
    """What sort of statement a claim is, for an audit."""

    MATHEMATICS = "mathematics"
    HYPOTHESIS = "hypothesis missing"
    APPROXIMATION = "approximation"
    WORDING = "wording"
    UNCHECKABLE = "cannot be checked"
    REMARK = "remark"  # worth saying, and no error of the author's


class Weight(StrEnum):
    """How much an erratum matters, the heaviest first."""

    CONCLUSION = "changes a conclusion"
    FORMULA = "a slip in a formula"
    SMALL = "small"


@dataclass(frozen=True)
class Witness:
    """A point at which a claim fails, and the values of its two sides there, to their earned digits."""

    point: Mapping[str, Basic]
    left: str
    right: str
    drawing: tuple[str, ...] = ()  # rows of a picture, where the point is more than numbers

    def __str__(self) -> str:
        values = f"the left side is {self.left} and the right side is {self.right}"
        place = ", ".join(f"{_shown(name)} = {text(value)}" for name, value in self.point.items())
        return f"at {place}, {values}" if place else values


def _shown(name: str) -> str:
    """A name stays as it is typed, unless the reader has put words or marks of its own in it."""
    remark = re.search(r" \(equally likely values\)$|\[[^][]*\]$|$", name)
    stem = name[: remark.start()] if remark else name
    is_made_up = re.search(r"bold |script |double |\^\(,*\)|^⟦|^the size of ", stem)
    return name_text(stem) + name.removeprefix(stem) if is_made_up else name


@dataclass(frozen=True)
class Cause:
    """The smallest edit found that makes a refuted claim hold, and the verdict on the edited claim."""

    description: str
    statement: Basic | None
    verdict: Verdict


@dataclass(frozen=True)
class Finding:
    """The verdict on one claim, with its evidence. All text is plain text."""

    verdict: Verdict
    message: str
    name: str = ""
    title: str = ""
    source: str = ""  # where it is printed, such as "Theorem 2.5"
    kind: Kind = Kind.MATHEMATICS
    note: str = ""  # such as the reading that was checked
    statement: Basic | None = None
    printed: Basic | None = None
    derived: Basic | None = None
    conditions: tuple[Basic, ...] = ()
    read_as: tuple[str, ...] = ()  # the sorts, facts and conventions of its names
    table: Table | None = None  # the printed rows of a claim about a table
    method: str = ""
    rule: str = ""  # that raised an alarm on a document's step, or kept silent
    steps: tuple[Step, ...] = ()
    witness: Witness | None = None
    cause: Cause | None = None
    correction: "Finding | None" = None  # present on a known erratum
    weight: Weight | None = None
    gist: str = ""  # what is wrong, on one line
    recurrences: "tuple[Finding, ...]" = ()  # the same error in other places
    quoted: bool = True  # false if `printed` only follows from what is printed
    ok: bool = True  # false if it should fail a run
    file: str | None = None
    line: int | None = None
    end_line: int | None = None
    label: str = ""  # of a document's equation: its \label, or its \tag in brackets
    excerpt: tuple[str, ...] = field(default=())  # a document's own lines
    claim: Any = field(default=None, repr=False, compare=False)  # set by `check` and `prove`

    def _repr_markdown_(self) -> str:
        """For Jupyter: the statement as mathematics, and the evidence as text."""
        statement = self.statement
        if statement is None and self.printed is not None:
            statement = self.printed if self.derived is None else built(Eq, self.printed, self.derived)
        notes = [
            *self.read_as,
            *map(text, self.conditions),
            *([self.cause.description] if self.cause else []),
        ]
        blocks = [f"**{self.verdict}**: {_unmarked(self.message)}"]
        blocks += [f"$${latex(statement, as_written=True)}$$"] if statement is not None else []
        return "\n\n".join([*blocks, "\n".join(f"- {_unmarked(note)}" for note in notes)]).strip()

    def __bool__(self) -> bool:
        raise TypeError("a finding is not true or false: use its .ok, or compare its .verdict")


def _unmarked(words: str) -> str:
    """Text that Markdown takes as it is."""
    return re.sub(r"[\\`*_\[\]<>$&~|!]", lambda sign: f"&#{ord(sign[0])};", words)

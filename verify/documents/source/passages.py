"""A passage of mathematics, with its labels and the prose around it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from workings.derivations.formulas.latex.tokens import Token

CITES = "→"  # in prose, this and a label stand for a reference
BREAK = "¶"  # in prose, the end of a paragraph or a heading
_STOPS = (".", "?", "!", BREAK)


class Placement(Enum):
    """Where a passage stands."""

    DISPLAY = auto()
    INLINE = auto()
    DIRECTIVE = auto()


class DisplayRow(NamedTuple):
    """One row of a display: what can have a number of its own."""

    line: int
    end_line: int
    label: str = ""
    tag: str = ""

    @property
    def name(self) -> str:
        """What the author calls it."""
        return self.label or (self.tag and f"({self.tag})")


@dataclass
class Passage:
    """One stretch of mathematics."""

    kind: Placement
    opener: Token
    tokens: list[Token]
    lead: tuple[str, ...]  # the last words of prose since the passage before, in lower case
    topic: int  # rises at each section, example or theorem
    sentence: tuple[str, ...] = ()  # the same, back to the start of its sentence. An inline formula is an _
    trail: tuple[str, ...] = ()  # the rest of its sentence
    skipped: bool = False
    skipped_lines: list[int] = field(default_factory=list)
    rows: list[DisplayRow] = field(default_factory=list)
    cited: list[tuple[int, str]] = field(default_factory=list)  # references inside it: line and label
    before: tuple[str, ...] = ()  # all words, digits, punctuation and references since the passage before
    after: tuple[str, ...] = ()  # and those up to the next
    chapter: str = ""  # the titles that it stands under
    section: str = ""

    @property
    def references(self) -> list[str]:
        """The labels that are cited in the prose before it, inside it, and in the prose after it."""
        before, after = (
            [word[1:] for word in prose if word[0] == CITES] for prose in (self.before, self.after)
        )
        return [*before, *(label for _, label in self.cited), *after]

    def label_at(self, line: int, first: int, last: int) -> str:
        """The name of the row on `line`, or else of the nearest named row from line `first` to `last`."""
        named = [row for row in self.rows if row.name and row.line <= last and first <= row.end_line]
        if here := [row.name for row in named if row.line <= line <= row.end_line]:
            return " or ".join(here)  # rows that share a line cannot be told apart
        return next((row for row in named if row.end_line >= line), named[-1]).name if named else ""


def sentence_of(passages: Sequence[Passage], place: int) -> list[str | int]:
    """The sentence that holds a passage: its words, with each formula as its place among `passages`."""
    sentence: list[str | int] = [place]
    for step in (-1, 1):
        part: list[str | int] = []
        at = place
        while not (step == 1 and _ends_sentence(passages[at])):
            words = passages[at].after if step == 1 else passages[at].before[::-1]
            stop = next((n for n, word in enumerate(words) if word in _STOPS), None)
            part += words[:stop]
            at += step
            if stop is not None or not 0 <= at < len(passages) or (step < 0 and _ends_sentence(passages[at])):
                break
            part.append(at)
        sentence = sentence + part if step == 1 else part[::-1] + sentence
    return sentence


def _ends_sentence(passage: Passage) -> bool:
    signs = [token.text for token in passage.tokens[-12:] if token.text.strip("}") and token.text != " "]
    signs = [text for text in signs if text[0] != "\\" or text == "\\right"]
    return signs[-1:] == ["."] and signs[-2:-1] != ["\\right"]

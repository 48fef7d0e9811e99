"""A position in the pieces of one side, and the record of where its notation could be read two ways."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.cleaning import Glyph
from workings.derivations.formulas.latex.notation import CLOSER, CLOSERS
from workings.derivations.formulas.latex.tokens import BROKEN

MAX_PIECES = 3_000
UNKNOWN_COMMAND = "is not a command that is known here"


@dataclass
class Reading:
    """A way to read ambiguous notation: the usual one, but for the alternatives in `taken`."""

    taken: frozenset[str] = frozenset()
    offered: dict[str, bool] = field(default_factory=dict)  # every alternative met, and if it is plausible

    def takes(self, alternative: str, plausible: bool = True) -> bool:
        """Offer an alternative, worded to follow "reading", and say whether it is taken."""
        self.offered[alternative] = plausible
        return alternative in self.taken

    @property
    def rivals(self) -> list[str]:
        """The plausible alternatives that were not taken. Far-fetched ones only serve to prevent an alarm."""
        return [other for other, plausible in self.offered.items() if plausible and other not in self.taken]


class Habits(NamedTuple):
    """What the document has shown of its notation so far."""

    functions: frozenset[str] = frozenset()  # names that were applied to an argument
    variables: tuple[str, ...] = ()  # of the latest integrals, the last one first
    values: frozenset[str] = frozenset()  # names that were declared as no functions
    matrices: frozenset[str] = frozenset()  # those of them that are vectors or matrices
    complex: bool = False  # a star or a bar is a conjugate, unless it is part of a declared name
    special: bool = False  # a letter such as Q or σ that is not declared is the special function


class Cursor:
    """Walks over pieces, within the brackets that it has entered."""

    def __init__(self, pieces: list[Glyph], habits: Habits, reading: Reading, lenient: bool = False) -> None:
        if len(pieces) > MAX_PIECES:
            raise Unreadable(f"it is longer than the limit of {MAX_PIECES} tokens")
        self.pieces, self.habits, self.reading = pieces, habits, reading
        self.texts = [piece.text for piece in pieces]
        self.at, self.end = 0, len(pieces)
        self.integrals = 0  # open at this level of brackets, so that a differential ends a term
        self.lenient = lenient  # what is not understood may be taken as an unknown function
        self.partner: dict[int, int] = {}
        opened = []
        for index, text in enumerate(self.texts):
            if text in CLOSER:
                opened.append(index)
            elif text in CLOSERS and opened:
                self.partner[opened.pop()] = index

    def peek(self, ahead: int = 0) -> str:
        """The text of a coming piece, or "" past the end."""
        return self.texts[self.at + ahead] if self.at + ahead < self.end else ""

    def take(self) -> str:
        """Consume a piece."""
        if self.at >= self.end:
            self.stop()
        self.at += 1
        return self.texts[self.at - 1]

    def accept(self, text: str) -> bool:
        """Consume the next piece if it is `text`."""
        found = self.at < self.end and self.texts[self.at] == text
        self.at += found
        return found

    @property
    def spaced(self) -> bool:
        """Whether a thin space comes next."""
        return self.at < self.end and self.pieces[self.at].spaced

    def closing(self) -> int:
        """Where the bracket that comes next is closed."""
        if self.partner.get(self.at, self.end) >= self.end:
            self.stop("a bracket is never closed")
        return self.partner[self.at]

    def extent(self) -> tuple[int, int]:
        """Consume one argument of a command, and give the range inside its braces."""
        start = self.at
        if self.peek() == "{":
            self.at = self.closing() + 1
            return start + 1, self.at - 1
        self.take()
        return start, self.at

    def level(self, start: int, end: int) -> Iterator[int]:
        """The positions in a range that no inner bracket encloses."""
        while start < end:
            yield start
            start = self.partner.get(start, start) + 1

    def find(self, start: int, end: int, marks: frozenset[str] | tuple[str, ...]) -> list[int]:
        """The positions in a range, outside inner brackets, that hold one of `marks`."""
        return [index for index in self.level(start, end) if self.texts[index] in marks]

    @contextmanager
    def inside(self, start: int, end: int) -> Iterator[None]:
        """Read exactly a range, then come back."""
        saved = self.at, self.end, self.integrals
        self.at, self.end, self.integrals = start, end, 0
        try:
            yield
            if self.at < end:
                self.stop()
        finally:
            self.at, self.end, self.integrals = saved

    @contextmanager
    def strictly(self) -> Iterator[None]:
        """Read only what is understood, for a while."""
        lenient, self.lenient = self.lenient, False
        try:
            yield
        finally:
            self.lenient = lenient

    def spelled(self, start: int, end: int) -> str:
        """A range as short plain text."""
        text = "".join(f"{t} " if t[0] == "\\" else t.lstrip('@"') for t in self.texts[start:end]).strip()
        return text if len(text) <= 40 else f"{text[:18]}…{text[-18:]}"

    def stop(self, why: str = "") -> NoReturn:
        """Give up, and say where."""
        text = self.texts[self.at] if self.at < len(self.texts) else ""
        if text == BROKEN:
            why = "its braces or macros are broken"
        elif not why and text[1:].isalpha() and text[0] == "\\" and text not in CLOSERS:
            why = f"{text} {UNKNOWN_COMMAND}"
        if not text:
            raise Unreadable(why or "it ends too soon")
        place = (
            f"reading stopped on line {self.pieces[self.at].line}, at '{self.spelled(self.at, self.at + 8)}'"
        )
        raise Unreadable(f"{why}; {place}" if why else place)

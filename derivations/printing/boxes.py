"""A formula as it stands on the page: the one layout that LaTeX and terminal text are both drawn from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal


class Binding(IntEnum):
    """How tightly a row holds together. A looser row needs brackets inside a tighter one."""

    LIST = 0
    RELATION = 1
    SUM = 2
    OPEN = 3  # reaches to the right, as a sum sign or a slash does
    PRODUCT = 4
    POWER = 5
    ATOM = 6


@dataclass(frozen=True)
class Word:
    """One token, in both notations. A line may break before a sign, a relation or a join."""

    tex: str
    text: str
    kind: Literal["name", "number", "sign", "relation", "join", "comma", "large"] = "name"


@dataclass(frozen=True)
class Row:
    """Boxes side by side."""

    items: tuple[Box, ...]
    binding: Binding = Binding.ATOM


@dataclass(frozen=True)
class Fraction:
    """One box over another: a quotient, or with no rule a binomial coefficient."""

    top: Box
    bottom: Box
    rule: bool = True


@dataclass(frozen=True)
class Script:
    """A box with a subscript, a superscript or both."""

    base: Box
    below: Box | None = None
    above: Box | None = None


@dataclass(frozen=True)
class Radical:
    """A square root."""

    body: Box


@dataclass(frozen=True)
class Fence:
    """A box between two delimiters."""

    body: Box
    left: Word = Word("(", "(")
    right: Word = Word(")", ")")


@dataclass(frozen=True)
class Cases:
    """Values beside their conditions. A row with no condition is continued by the next."""

    rows: tuple[tuple[Box, Box | None], ...]


Box = Word | Row | Fraction | Script | Radical | Fence | Cases

PLUS = Word(" + ", " + ", "sign")
MINUS = Word(" - ", " − ", "sign")
NEGATIVE = Word("-", "−")
TIMES = Word(r" \times ", " × ", "sign")
SLASH = Word("/", "/", "sign")
COMMA = Word(", ", ", ", "comma")
THIN = Word(r"\,", " ", "join")
AFTER_OPERATOR = Word(" ", " ", "sign")  # the space after ∫ or ∑, at which a line may end
ONE = Word("1", "1", "number")


def row(*items: Box, binding: Binding = Binding.ATOM) -> Row:
    """The boxes side by side."""
    return Row(items, binding)


def joined(boxes: Iterable[Box], between: Word, binding: Binding = Binding.LIST) -> Box:
    """The boxes with a word between each two."""
    items = [item for box in boxes for item in (between, box)][1:]
    return items[0] if len(items) == 1 else Row(tuple(items), binding)


def binding_of(box: Box) -> Binding:
    """How tightly any box holds together."""
    match box:
        case Row():
            return box.binding
        case Fraction(rule=True) | Radical() | Script(above=Word() | Row() | Script() | Fence() | Radical()):
            return Binding.POWER
        case Cases():
            return Binding.LIST
    return Binding.ATOM


def bracketed(box: Box, least: Binding) -> Box:
    """The box, in brackets if it binds less tightly than `least`."""
    return Fence(box) if binding_of(box) < least else box


def is_tall(box: Box) -> bool:
    """Whether ordinary brackets are too short for the box."""
    match box:
        case Word():
            return box.kind == "large"
        case Row():
            return any(map(is_tall, box.items))
        case Script():
            return is_tall(box.base)
        case Radical() | Fence():
            return is_tall(box.body)
    return True


def has_cases(box: Box) -> bool:
    """Whether there are cases in the box, outside fractions and scripts."""
    if isinstance(box, Row):
        return any(map(has_cases, box.items))
    return isinstance(box, Cases) or (isinstance(box, Fence) and has_cases(box.body))


def edge(box: Box, side: Literal[0, -1]) -> Box:
    """What stands at the left (0) or right (-1) end of a box."""
    if isinstance(box, Row) and box.items:
        return edge(box.items[side], side)
    if isinstance(box, Script) and side == 0:
        return edge(box.base, side)
    return box

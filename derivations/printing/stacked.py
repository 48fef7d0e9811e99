"""Boxes as a block of text in two dimensions, with one line over another in a fraction."""

import unicodedata
from dataclasses import dataclass, replace

from workings.derivations.printing.boxes import (
    Box,
    Cases,
    Fence,
    Fraction,
    Radical,
    Row,
    Script,
    Word,
    is_tall,
)
from workings.derivations.printing.one_line import plain

_TALL = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "⌊": "⎢⎢⎣", "⌋": "⎥⎥⎦", "⌈": "⎡⎢⎢", "⌉": "⎤⎥⎥"}
_TALL |= {"|": "│││", "{": "⎧⎪⎩", "}": "⎫⎪⎭"}


def _length(line: str) -> int:
    return sum(not unicodedata.combining(character) for character in line)


@dataclass(frozen=True)
class TextBlock:
    """Lines of equal width, and which of them lines up with the text on either side."""

    lines: tuple[str, ...]
    axis: int = 0

    @property
    def width(self) -> int:
        """The width in columns."""
        return _length(self.lines[0])

    def padded(self, width: int, centred: bool = False) -> list[str]:
        """The lines, filled out with spaces."""
        before = (width - self.width) // 2 * centred
        return [" " * before + line + " " * (width - self.width - before) for line in self.lines]


def _beside(*blocks: TextBlock) -> TextBlock:
    above = max(block.axis for block in blocks)
    below = max(len(block.lines) - block.axis for block in blocks)
    columns = [
        [blank] * (above - block.axis) + [*block.lines] + [blank] * (below - len(block.lines) + block.axis)
        for block in blocks
        for blank in [" " * block.width]
    ]
    return TextBlock(tuple(map("".join, zip(*columns, strict=True))), above)


def _delimiter(text: str, body: TextBlock) -> TextBlock:
    if len(body.lines) == 1:
        return TextBlock((text,))
    top, middle, bottom = list(_TALL[text])
    column = [top, *middle * (len(body.lines) - 2), bottom]
    if text == "{" and len(column) > 2:
        column[len(column) // 2] = "⎨"
    return TextBlock(tuple(column), body.axis)


def _cases(box: Cases) -> TextBlock:
    values = [stacked(value) for value, _ in box.rows]
    wide = max(value.width for value in values) + 3
    rows = [
        _beside(
            TextBlock(tuple(value.padded(wide)), value.axis), stacked(Word("", "") if when is None else when)
        )
        for value, (_, when) in zip(values, box.rows, strict=True)
    ]
    width = max(row.width for row in rows)
    gap = [" " * width] * any(len(row.lines) > 1 for row in rows)
    lines = [line for row in rows for line in gap + row.padded(width)][len(gap) :]
    body = TextBlock(tuple(" " + line for line in lines), len(lines) // 2)
    return _beside(_delimiter("{", body), body)


def stacked(box: Box) -> TextBlock:
    """The box in as many lines as its fractions and cases need."""
    match box:
        case Row() if box.items:
            return _beside(*map(stacked, box.items))
        case Fraction(rule=True):
            top, bottom = stacked(box.top), stacked(box.bottom)
            width = max(top.width, bottom.width)
            return TextBlock(
                (*top.padded(width, True), "─" * width, *bottom.padded(width, True)), len(top.lines)
            )
        case Fence():
            body = stacked(box.body)
            return _beside(_delimiter(box.left.text, body), body, _delimiter(box.right.text, body))
        case Radical() if is_tall(box):
            return _beside(TextBlock(("√",)), stacked(Fence(box.body)))
        case Script(base=Fence() | Row()):
            base = stacked(box.base)
            scripts = plain(replace(box, base=Word("", "")))
            return _beside(base, TextBlock((scripts, *[" " * _length(scripts)] * base.axis), base.axis))
        case Script(base=Word(kind="large")):
            parts = [
                TextBlock((plain(part),)) for part in (box.above, box.base, box.below) if part is not None
            ]
            width = max(part.width for part in parts)
            return TextBlock(tuple(part.padded(width, True)[0] for part in parts), int(box.above is not None))
        case Cases():
            return _cases(box)
    return TextBlock((plain(box),))

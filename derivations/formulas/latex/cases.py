"""Definitions by cases."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.cleaning import NOTE
from workings.derivations.formulas.latex.tree import Node

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.parser import Parser

_JOINS = (
    ",",
    ";",
    "@otherwise",
    *(NOTE + word for word in ("if", "for", "when", "and", "otherwise", "else")),
)


def by_cases(parser: Parser) -> Node:
    """A definition by cases: rows of a value and its condition."""
    start, end = parser.extent()
    parts: list[Node] = []
    for row_end in [*parser.find(start, end, ("\\\\",)), end]:
        if cells := parser.find(start, row_end, ("&",)):
            value_end = cells[0] - (parser.texts[cells[0] - 1] in ",;")
            parts += [parser.between(start, value_end), _condition(parser, cells[0] + 1, row_end)]
        elif start < row_end:
            parser.stop("a case has no condition")
        start = row_end + 1
    if not parts:
        parser.stop()
    return Node("cases", parts)


def _condition(parser: Parser, start: int, end: int) -> Node:
    """Inequalities joined by "and" or commas, and none for "otherwise". Any other is a relation "?"."""
    end -= end > start and parser.texts[end - 1] == "."
    cuts = [i for i in parser.level(start, end) if parser.texts[i][0] == NOTE or parser.texts[i] in _JOINS]
    found = []
    for stop in [*cuts, end]:
        marks = parser.find(start, stop, notation.INEQUALITIES)
        if (stop < end and parser.texts[stop] not in _JOINS) or (start < stop and not marks):
            return Node("rel", text="?")
        try:
            sides = [parser.between(a + 1, b) for a, b in pairwise([start - 1, *marks, stop]) if marks]
        except Unreadable:
            return Node("rel", text="?")
        found += [Node("rel", sides[k : k + 2], parser.texts[i]) for k, i in enumerate(marks)]
        start = stop + 1
    return Node("all", found)

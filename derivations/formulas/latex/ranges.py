"""What stands under a sum or a product."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.notation import RELATIONS, SIGNS, is_letter
from workings.derivations.formulas.latex.tree import INFINITY, ONE, ZERO, Node, base_of, factors_of, symbol
from workings.derivations.formulas.latex.unknowns import Spelling

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.parser import Parser

Range = tuple[int, int]
MAX_INDICES = 3  # of one sign, unless commas part them
_INDEX_LETTERS = frozenset("ijklmnt")


class Span(NamedTuple):
    """What stands under and over a sum: its indices, their common range, and what they must meet."""

    indices: list[Node]
    lower: Node
    upper: Node
    members: list[Node] | None = None
    test: Node | None = None
    weight: Node | None = None  # of each term, where it is unknown which terms are taken


def span(parser: Parser, below: Range | None, upper: Node, is_stated: bool) -> Span:
    """The range of the sum whose terms come next. `is_stated` says whether `upper` is written over it."""
    if below is None:
        return Span([_only_index(parser)], ONE, upper)
    try:
        with parser.strictly():
            found = _stated(parser, below, upper, is_stated)
    except Unreadable:
        if not parser.lenient:
            raise
        return _ordered(parser, below, upper, is_stated) or _weighted(parser, below, upper, is_stated)
    word = parser.texts[below[0]]
    if parser.lenient and below[1] == below[0] + 1 and word[1:].isalpha() and len(word) > 2:
        _check_used(parser, found.indices)  # over "particles"
    return found


def _only_index(parser: Parser) -> Node:
    """The index of a sum that names none, if its term has just one."""
    end = [*parser.find(parser.at + 1, parser.end, SIGNS), parser.end][0]
    found: set[str] = set()
    for place in range(parser.at, end - 1):
        if parser.texts[place] == "_":
            found.update(
                filter(is_letter, parser.texts[place + 1 : parser.partner.get(place + 1, place + 1) + 1])
            )
    if not parser.lenient or len(found) != 1 or not found <= _INDEX_LETTERS - parser.summed.keys():
        raise Unreadable("a sum or product names no index")
    return symbol(found.pop())


def _check_used(parser: Parser, indices: list[Node]) -> None:
    later = {text.lstrip("@") for text in parser.texts[parser.at : parser.end]}
    if any(base_of(index).rstrip("'") not in later for index in indices):
        raise Unreadable("the terms of a sum do not show what it runs over")


def _indices(parser: Parser, start: int, end: int) -> list[Node]:
    commas = parser.find(start, end, (",",))
    found = [parser.between(a + 1, b) for a, b in pairwise([start - 1, *commas, end])]
    joined = not commas and 1 < len(factors_of(found[0])) <= MAX_INDICES  # ij
    found = list(factors_of(found[0])) if joined else found
    if any(index.kind != "sym" or (joined and index.args) for index in found) or len(set(found)) < len(found):
        raise Unreadable(f"'{parser.spelled(start, end)}' is not an index")
    if joined:
        _check_used(parser, found)
    return found


def _stated(parser: Parser, below: Range, upper: Node, is_stated: bool) -> Span:
    start, end = below
    if (cuts := parser.find(start, end, (";", ","))) and parser.find(start, cuts[-1], ("=",)):  # j = 1, j ≠ i
        found = _stated(parser, (start, cuts[-1]), upper, is_stated)
        return found._replace(test=_test(parser, cuts[-1] + 1, end))
    marks = parser.find(start, end, ("=", "∈", "≥", "≤", "<", "≠"))
    signs = "".join(parser.texts[mark] for mark in marks)
    if signs in ("≤≤", "≤<≤") and not is_stated:  # 1 ≤ i ≤ n, or 1 ≤ i < j ≤ n
        ends = parser.between(start, marks[0]), parser.between(marks[-1] + 1, end)
        indices = [index for a, b in pairwise(marks) for index in _indices(parser, a + 1, b)]
        return Span(indices, *ends, test=Node("rel", indices, "<") if "<" in signs else None)
    if len(marks) > 1:
        raise Unreadable(f"the range '{parser.spelled(start, end)}' is not read")
    indices = _indices(parser, start, marks[0] if marks else end)
    if signs == "∈":
        size = symbol(f"the size of {parser.spelled(marks[0] + 1, end)}")
        return Span(indices, ONE, size, _members(parser, marks[0] + 1, end))
    if signs in ("=", "≥"):
        endless = signs == "≥" and not is_stated
        return Span(indices, parser.between(marks[0] + 1, end), INFINITY if endless else upper)
    if signs in ("<", "≤") and not parser.habits.special:  # a claim is tried both ways
        raise Unreadable(f"the range '{parser.spelled(start, end)}' does not say which letters are summed")
    from_zero = is_stated and not signs and parser.reading.takes("a sum with no start as from 0")
    return Span(indices, ZERO if from_zero else ONE, upper, test=_test(parser, start, end) if signs else None)


def _test(parser: Parser, start: int, end: int) -> Node:
    marks = parser.find(start, end, notation.INEQUALITIES | {"≠"})
    if len(marks) != 1:
        raise Unreadable(f"the range '{parser.spelled(start, end)}' is not read")
    return Node(
        "rel", (parser.between(start, marks[0]), parser.between(marks[0] + 1, end)), parser.texts[marks[0]]
    )


def _members(parser: Parser, start: int, end: int) -> list[Node] | None:
    if parser.texts[start : start + 1] != ["\\{"] or "…" in parser.texts[start:end]:
        return None
    commas = parser.find(start + 1, end - 1, (",",))
    return [parser.between(a + 1, b) for a, b in pairwise([start, *commas, end - 1])]


def _ordered(parser: Parser, below: Range, upper: Node, is_stated: bool) -> Span | None:
    """j > i runs over the letter that no outer sum has taken, and i < j on its own over both."""
    texts = parser.texts[slice(*below)]
    if len(texts) != 3 or texts[1] not in notation.INEQUALITIES or not all(map(is_letter, texts[::2])):
        return None
    first, second = (symbol(text.lstrip("@")) for text in texts[::2])
    test = Node("rel", (first, second), texts[1])
    for index, outer in ((first, second), (second, first)):
        if outer.text in parser.summed and index.text not in parser.summed:
            lower, last = parser.summed[outer.text]
            return Span([index], lower, upper if is_stated else last, test=test)
    if second.text not in parser.texts[parser.at : parser.end]:
        return None
    both = first.text < second.text
    both ^= parser.reading.takes(f"{''.join(texts)} as a range of {first.text if both else 'both'}")
    return Span([first, second] if both else [first], ONE, upper, test=test)


def _weighted(parser: Parser, below: Range, upper: Node, is_stated: bool) -> Span:
    """A range that is not understood takes each term with an unknown weight, so that the sum stays linear."""
    start, end = below
    relations = parser.find(start, end, RELATIONS)
    subject = parser.texts[start : [*relations, end][0]]
    names = [text for text in dict.fromkeys(subject) if text not in ("(", ")", "\\{", "\\}", ",")]
    if not 0 < len(names) <= MAX_INDICES or not all(map(is_letter, names)):
        raise Unreadable(f"the range '{parser.spelled(start, end)}' is not read")
    indices = [symbol(name.lstrip("@")) for name in names]
    _check_used(parser, indices)
    size = upper if is_stated else symbol(f"the size of {parser.spelled(start, end)}")
    return Span(indices, ONE, size, weight=Spelling(parser).verbatim(start, end).node())

"""Cut a formula into rows. A system of equations behind a brace gives a row for each equation."""

from collections.abc import Iterator

from workings.derivations.formulas.latex.cleaning import NOTE, Glyph
from workings.derivations.formulas.latex.notation import CLOSER, CLOSERS, OPERATORS, RELATIONS

LAYOUT = ("&", "\\quad")
ARROWS = ("⇒", "⇔")
_BREAKS = frozenset({*ARROWS, ",", ";", ".", ":"})
_LONGEST_NAME = 8  # of a system, in pieces


def rows_of(pieces: list[Glyph]) -> Iterator[list[Glyph]]:
    """The rows that are not blank."""
    texts = {piece.text for piece in pieces}
    for row in _cut(pieces) if "\\\\" in texts else [pieces] * bool(texts.difference(LAYOUT)):
        yield from _with_systems_opened(row) if "\\cases" in texts else [row]


def _cut(pieces: list[Glyph]) -> list[list[Glyph]]:
    rows: list[list[Glyph]] = [[]]
    braces = 0
    for piece in pieces:
        braces += (piece.text == "{") - (piece.text == "}")
        if piece.text == "\\\\" and braces <= 0:
            rows.append([])
        else:
            rows[-1].append(piece)
    return [row for row in rows if any(piece.text not in LAYOUT for piece in row)]


def _written(row: list[Glyph]) -> list[str]:
    return [piece.text for piece in row if piece.text not in LAYOUT]


def states_something(row: list[Glyph]) -> bool:
    """Whether a row has a relation of its own, before any remark."""
    depth = 0
    for piece in row:
        depth += (piece.text in CLOSER) - (piece.text in CLOSERS)
        if depth <= 0 and (piece.text in RELATIONS or piece.text[0] == NOTE):
            return piece.text in RELATIONS
    return False


def _with_systems_opened(row: list[Glyph]) -> Iterator[list[Glyph]]:
    start = 0
    for first, last in _braced_cases(row):
        before, rows = row[start:first], _cut(row[first + 2 : last])
        if not (_stands_alone(_written(before), _written(row[last + 1 :])) and _are_equations(rows)):
            continue
        if states_something(before):
            yield before[: max(place for place, piece in enumerate(before) if piece.text not in LAYOUT)]
        yield from rows
        start = last + 1
        # What follows from a whole system does not follow from its last row.
        while start < len(row) and row[start].text in (*LAYOUT, *_BREAKS, "\\}"):
            start += 1
    if _written(row[start:]):
        yield row[start:]


def _braced_cases(row: list[Glyph]) -> Iterator[tuple[int, int]]:
    """Where each outermost set of cases begins, and where its brace closes."""
    braces, first = 0, None
    for place, piece in enumerate(row):
        braces += (piece.text == "{") - (piece.text == "}")
        if braces == 0 and piece.text == "\\cases":
            first = place
        elif braces == 0 and first is not None:
            yield first, place
            first = None


def _stands_alone(before: list[str], after: list[str]) -> bool:
    """Whether cases are no operand. A name in brackets, as in (P), may stand before them."""
    named = before[:1] == ["("] and before[-1] == ")" and len(before) <= _LONGEST_NAME
    opens = not before or before[-1] in _BREAKS or before[-1][0] == NOTE or named
    return opens and (not after or after[0] not in RELATIONS | OPERATORS)


def _are_equations(rows: list[list[Glyph]]) -> bool:
    """Whether the first row states something in its first column, where cases would have a value."""
    if not rows or not states_something(rows[0]):
        return False
    texts = [piece.text for piece in rows[0]]
    relation = next(place for place, text in enumerate(texts) if text in RELATIONS)
    return "&" not in texts[1 : relation - 1] or all("=" in _written(row) for row in rows)

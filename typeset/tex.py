"""Displays and tables as LaTeX that fits the text width."""

import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from sympy import Basic, Symbol

from workings.derivations.printing import escape
from workings.derivations.printing.boxes import Box, joined
from workings.derivations.printing.conditions import chains, has_lists
from workings.derivations.printing.digits import NUMERAL, numeral_box
from workings.derivations.printing.formulas import Style, latex_rows
from workings.derivations.printing.one_line import plain
from workings.derivations.printing.tex import tex, width
from workings.derivations.results import Table
from workings.typeset.columns import is_numeric
from workings.typeset.prose import prose
from workings.typeset.statements import GAP, Line, equation, gathered, in_a_row
from workings.typeset.values import short

# In ems.
_EQUATION_NUMBER = 3
_LETTER = 0.52
_COLUMN_GAP = 1.25
_ROWS_ON_A_PAGE = 32
_ROWS_UNBROKEN = 14
_LINES_APART = 3  # more point masses than this share their lines


def _environment(name: str, rows: Sequence[str], option: str = "") -> str:
    return f"\\begin{{{name}}}{option}\n  " + " \\\\\n  ".join(rows) + f"\n\\end{{{name}}}"


def _aligned(rows: Sequence[str], option: str = "") -> str:
    return rows[0].replace("&", "", 1) if len(rows) == 1 else _environment("aligned", rows, option)


@dataclass(frozen=True)
class Page:
    """The measure of the page, in ems, and the style in which formulas are set on it."""

    ems: float = 32
    style: Style = field(default_factory=Style)

    def math(self, formula: Basic) -> str:
        """One formula, unbroken."""
        return tex(self.style.box(formula))

    def numeral(self, numeral: str) -> str:
        """A numeral such as `3.257e-3`."""
        return tex(numeral_box(numeral, self.style.decimal_comma))

    def prose(self, sentence: str, symbols: Collection[Symbol]) -> str:
        """Plain text, with the symbols that it mentions set as mathematics."""
        return prose(sentence, symbols, lambda formula: tex(self.style.box(formula, flat=True)))

    def listed(self, conditions: Sequence[Basic], form: str = r"\ensuremath{{{}}}") -> str:
        """Conditions for running text, which can break between them."""
        merged = gathered(conditions)
        return ("; " if has_lists(merged) else ", ").join(
            form.format(tex(self.style.box(group, flat=True))) for group in chains(merged)
        )

    def _rows(self, box: Box, ems: float, stop: str) -> list[str]:
        *rows, last = latex_rows(box, ems)
        ending = r" \end{cases}"
        return [*rows, last.removesuffix(ending) + stop + ending * last.endswith(ending)]

    def block(self, box: Box, ems: float, option: str = "", stop: str = "") -> str:
        """A formula in as many lines as it needs. `stop` ends the last of them."""
        return _aligned(self._rows(box, ems, stop), option)

    def display(self, lines: Sequence[Line], stop: str) -> tuple[str, str]:
        """The kind of a numbered display, `align` if it may have to span pages, and its body."""
        room = self.ems - _EQUATION_NUMBER
        boxes = [line.box(self.style) for line in lines]
        narrow = sum(1 for _ in takewhile(lambda box: width(box) < room / 2, reversed(boxes)))
        if narrow > _LINES_APART:
            boxes[-narrow:] = [joined(boxes[-narrow:], GAP)]
        stops = [","] * (len(boxes) - 1) + [stop]
        blocks = [self._rows(box, room, end) for box, end in zip(boxes, stops, strict=True)]
        if sum(map(len, blocks)) > _ROWS_UNBROKEN:
            is_one = len(blocks) == 1  # the signs of several formulas could not all line up in the room
            rows = [row if is_one else "&" + row.replace("&", "", 1) for block in blocks for row in block]
            return "align", " \\notag\\\\\n  ".join(rows)
        bodies = list(map(_aligned, blocks))
        return "equation", bodies[0] if len(bodies) == 1 else _environment("gathered", bodies)

    def where(self, clause: Sequence[Basic], stop: str = r"\wkstop") -> str:
        """The word "where", and the names that a display uses."""
        body = self.block(in_a_row(clause, self.style), self.ems - 1, stop=stop)
        return f"\\wkwhere\n\\begin{{equation*}}\n{body}\n\\end{{equation*}}"

    def table(self, table: Table) -> str:
        """A table with booktabs' rules. One too wide or too long for a page is set in several parts."""
        first, *others = (_Column(self, cells) for cells in zip(table.header, *table.rows, strict=True))
        for letters in (13, 9):
            is_wide = sum(column.ems for column in (first, *others)) > self.ems
            for column in (first, *others) if is_wide else ():
                column.narrow(letters)
        groups = [[first]]
        for column in others:
            if len(groups[-1]) > 1 and sum(c.ems for c in (*groups[-1], column)) > self.ems:
                groups.append([first])
            groups[-1].append(column)
        starts = range(0, len(table.rows) or 1, _ROWS_ON_A_PAGE)
        parts = (_tabular(group, start) for group in groups for start in starts)
        values = self.listed([equation(symbol, short(value)) for symbol, value in table.at])
        return "\\par\\bigskip\\noindent\n".join(parts) + f"\\wknote{{At {values}.}}" * bool(values)


class _Column:
    """One column of a table, header first."""

    def __init__(self, page: Page, cells: Sequence[str | Basic]) -> None:
        self.page, self.header = page, cells[0]
        self.cells = [self._set(cell) for cell in cells]
        texts = [cell if isinstance(cell, str) else plain(page.style.box(cell, True)) for cell in cells[1:]]
        self.kind = "r" if is_numeric(texts) else "l"
        if all(re.fullmatch(r"-?\d+\.\d+", text) for text in texts):  # decimal points line up
            places = [len(text.partition(".")[2]) for text in texts]
            for place, count in enumerate(places, 1):
                cell, ems = self.cells[place]
                missing = max(places) - count
                self.cells[place] = cell + r"\hphantom{0}" * missing, ems + missing / 2
        self.is_prose = all(isinstance(cell, str) for cell in cells[1:])

    @property
    def ems(self) -> float:
        return max(ems for _, ems in self.cells) + _COLUMN_GAP

    def _text(self, words: str) -> str:
        """Words, in which a symbol that the page renames is renamed too."""
        names = self.page.style.names
        return self.page.prose(words, list(map(Symbol, names))) if names else escape(words)

    def _set(self, cell: str | Basic) -> tuple[str, float]:
        if isinstance(cell, str) and not (NUMERAL.fullmatch(cell) and re.search(r"^\D?\.?\d", cell)):
            return self._text(cell), _LETTER * len(cell) + 0.3
        style = self.page.style
        box = numeral_box(cell, style.decimal_comma) if isinstance(cell, str) else style.box(cell, flat=True)
        return f"${self.page.block(box, self.page.ems / 2, '[t]')}$", min(width(box), self.page.ems / 2)

    def narrow(self, letters: int) -> None:
        """Break the header into lines of that many letters, and set long text as paragraphs."""
        widest = self.page.ems * 0.4
        if self.is_prose and max((ems for _, ems in self.cells[1:]), default=0) > widest:
            self.cells = [
                (f"\\parbox[t]{{{widest:.1f}em}}{{\\raggedright {c}\\strut}}", widest) for c, _ in self.cells
            ]
        elif isinstance(self.header, str) and self.cells[0][1] != widest:
            letters = max(letters, *(round(ems / _LETTER) for _, ems in self.cells[1:]), 0)
            lines = textwrap.wrap(
                self.header.replace(" = ", "\xa0=\xa0"), letters, break_long_words=False
            ) or [""]
            header = _environment("tabular", list(map(self._text, lines)), f"[b]{{@{{}}{self.kind}@{{}}}}")
            self.cells[0] = header, _LETTER * max(map(len, lines)) + 0.3


def _tabular(columns: Sequence[_Column], start: int) -> str:
    header, *rows = (
        " & ".join(cell for cell, _ in cells) + r" \\"
        for cells in zip(*(c.cells for c in columns), strict=True)
    )
    opening = f"\\begin{{tabular}}{{@{{}}{''.join(column.kind for column in columns)}@{{}}}}"
    body = rows[start : start + _ROWS_ON_A_PAGE]
    return "\n".join([opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])

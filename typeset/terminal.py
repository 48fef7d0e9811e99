"""Results and their steps as styled lines for a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from rich.text import Text

from workings.derivations.printing import text
from workings.derivations.printing.boxes import Box
from workings.derivations.printing.formulas import Style, text_lines
from workings.derivations.results import Result, Table
from workings.derivations.steps import Step
from workings.typeset.columns import columns
from workings.typeset.statements import Line, Statement, gathered, in_a_row, statement_of, step_lines
from workings.typeset.values import described

_LABEL = 11  # columns


def _can_draw() -> bool:
    return (sys.stdout.encoding or "").lower().startswith("utf")


@dataclass(frozen=True)
class Terminal:
    """Writes for a screen of `width` columns. Fractions are stacked only where the signs can be shown."""

    width: int = field(default_factory=lambda: max(50, min(shutil.get_terminal_size((100, 24)).columns, 120)))
    stacks: bool = field(default_factory=_can_draw)

    def formula(self, box: Box, indent: int, lead: str = "") -> Iterator[Text]:
        """A formula, with a word such as "where" before it."""
        is_flat = bool(lead) or not self.stacks
        for place, line in enumerate(text_lines(box, self.width - indent - len(lead) - 1, is_flat)):
            label = " " * len(lead) if place else lead
            yield Text.assemble(" " * indent, (label, "dim"), line) if line else Text()

    def prose(self, words: str, indent: int, lead: str = "", style: str = "") -> Iterator[Text]:
        """Running text, wrapped under its first word."""
        lines = textwrap.wrap(
            words, self.width - indent - len(lead), break_on_hyphens=False, break_long_words=False
        )
        for place, line in enumerate(lines):
            yield Text.assemble(" " * indent, (" " * len(lead) if place else lead, "dim"), (line, style))

    def fact(self, label: str, content: str | Box) -> Iterator[Text]:
        """One labelled line, of text or of a flat formula."""
        lead = f"{label} ".ljust(_LABEL)
        return self.prose(content, 2, lead) if isinstance(content, str) else self.formula(content, 2, lead)

    def heading(self, name: str, title: str) -> Iterator[Text]:
        """A name, with its title beside it or under it."""
        if len(name) + len(title) + 2 <= self.width:
            yield Text.assemble((name, "bold"), f"  {title}" if name and title else title)
        else:
            yield Text(name, "bold")
            yield from self.prose(title, 2)

    def lines(self, lines: Iterable[Line]) -> Iterator[Text]:
        """Displayed formulas, each with a blank line before it."""
        for line in lines:
            yield Text()
            yield from self.formula(line.box(Style(), not self.stacks), 4)

    def table(self, table: Table) -> Iterator[Text]:
        """A table under its ruled header."""
        header, *rows = (
            [c if isinstance(c, str) else text(c) for c in r] for r in (table.header, *table.rows)
        )
        yield Text()
        yield from (Text(f"    {line}") for line in columns(header, rows))
        if table.at:
            yield from self.fact("at", described(dict(table.at)))

    def result(self, result: Result) -> Iterator[Text]:
        """A result's formulas, the names in them, and what they assume."""
        statement = statement_of(result)
        if isinstance(result.formula, Table):
            yield from self.table(result.formula)
        yield from self.lines(statement.lines)
        if statement.where or statement.conditions:
            yield Text()
        if statement.where:
            yield from self.fact("where", in_a_row(statement.where, Style(), flat=True))
        if statement.conditions:
            yield from self.fact("for", Style().box(gathered(statement.conditions), flat=True))

    def steps(self, steps: Sequence[Step], statement: Statement) -> Iterator[Text]:
        """Numbered steps, each formula under its reason."""
        numbers = count(1)
        for line in step_lines(steps, statement):
            yield Text()
            if line.reason:
                yield from self.prose(line.reason, 2, f"{next(numbers):>2}. ", "italic")
            yield from self.formula(line.box(Style(), not self.stacks), 8)

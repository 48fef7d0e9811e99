"""Tables as lines of text."""

import re
from collections.abc import Iterable, Sequence


def is_numeric(cells: Iterable[str]) -> bool:
    """Whether a column holds numbers, and so is set flush right."""
    return all(re.match(r"[-−+<≤>≥ ]*[\d.∞]|[-−–]?$", cell) for cell in cells)


def columns(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Aligned lines: the header, a rule, and the rows."""
    set_columns = []
    for cells in zip(header, *rows, strict=True):
        width = max(map(len, cells))
        align = str.rjust if is_numeric(cells[1:]) else str.ljust
        set_columns.append([align(cell, width) for cell in (cells[0], "─" * width, *cells[1:])])
    return ["  ".join(line).rstrip() for line in zip(*set_columns, strict=True)]

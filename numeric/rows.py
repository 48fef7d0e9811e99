"""Delimited text, as spreadsheets save it and as people type it."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workings.derivations.errors import InputError

MOST_BYTES = 2**27

# A comma may be a decimal mark and a space may be padding, so they are tried last.
_SEPARATORS = "\t;|, "
_SAMPLE = 200  # rows that settle the separator
_REMARK = re.compile(r"\s*(```|~~~|#+ +[^\W\d_]{2})")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_MISSING = re.compile(r"[-+]?(nan|inf|infinity|n/?a|null|none|#\w.*)", re.IGNORECASE)


class FileRow(NamedTuple):
    """The cells on one line of a file, stripped, without the empty ones at its end."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Rows:
    """The rows of a file that hold anything. `title` has those above the first of the usual width."""

    path: Path
    separator: str
    title: list[FileRow]
    body: list[FileRow]

    def fault(self, row: FileRow, cause: str) -> InputError:
        """An error that names the file and the line."""
        return InputError(f"{self.path}, line {row.line}: {cause}")


def read_rows(path: str | PathLike[str]) -> Rows:
    """Split a UTF-8 file at its tabs, semicolons, bars, commas or spaces, whichever most rows hold.

    Empty rows, code fences, Excel's `sep=` line and comments (`#`, a space and a word) are left out.
    """
    path = Path(path)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is larger than the limit of {MOST_BYTES >> 20} MiB")
        text = path.read_text(encoding="utf-8-sig")
        separator = next((s for s in _SEPARATORS if _width(list(islice(_split(text, s), _SAMPLE))) > 1), ",")
        rows = list(_split(text, separator))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except csv.Error as error:
        raise InputError(f"{path} is not delimited text: {error}") from None
    if not rows:
        raise InputError(f"{path} is empty")
    width = _width(rows)
    first = next(index for index, row in enumerate(rows) if len(row.cells) == width)
    return Rows(path, separator, rows[:first], rows[first:])


def _split(text: str, separator: str) -> Iterator[FileRow]:
    lines = (
        "\n" if _REMARK.match(line) or line.lower().startswith(("sep=", '"sep=')) else line
        for line in io.StringIO(text)
    )
    if separator == " ":
        yield from (FileRow(number, cells) for number, line in enumerate(lines, 1) if (cells := line.split()))
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for fields in reader:
        cells = list(map(str.strip, fields))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield FileRow(reader.line_num, cells)


def _width(rows: Sequence[FileRow]) -> int:
    """The commonest number of cells. The lower rows win a tie, as titles stand above."""
    widths = Counter(len(row.cells) for row in reversed(rows))
    return max(widths, key=widths.__getitem__, default=0)


def read_columns(path: str | PathLike[str], *layouts: Sequence[str]) -> tuple[NDArray[np.float64], list[int]]:
    """The numbers in some columns of a file, and the line of each row.

    A layout is a sequence of column names, such as `("x", "y")`. The first that a header holds is
    read, in any order and letter case. Failing that, the number of columns picks the layout.
    """
    table = read_rows(path)
    rows, columns = _locate(table, layouts)
    cells = [
        (row, _plain(row.cells[column]) if column < len(row.cells) else "", name)
        for row in rows
        for name, column in columns.items()
    ]
    for row, cell, name in cells:
        if not (_NUMBER.fullmatch(cell) and math.isfinite(float(cell.replace(",", ".")))):
            raise table.fault(row, f"{name} is {repr(cell) if cell else 'empty'}, not a finite number")
    _check_commas(table, [(row, cell) for row, cell, _ in cells])
    numbers = np.array([float(cell.replace(",", ".")) for _, cell, _ in cells])
    return numbers.reshape(len(rows), len(columns)), [row.line for row in rows]


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-").strip("()[] ")


def _is_data(row: FileRow) -> bool:
    return any(_NUMBER.fullmatch(_plain(cell)) or _MISSING.fullmatch(cell) for cell in row.cells)


def _locate(table: Rows, layouts: Sequence[Sequence[str]]) -> tuple[list[FileRow], dict[str, int]]:
    """The rows of data, and the column that holds each name."""
    rows = table.title + table.body
    for index, header in enumerate(rows[:_SAMPLE]):
        names = _names(header, _width(table.body[:_SAMPLE]))
        for layout in layouts:
            if labels := _labels(names, layout):
                if twice := [label for label in labels if names.count(label) > 1]:
                    raise table.fault(header, f"two columns are named {twice[0]}")
                data = rows[index + 1 :]
                if data and not re.search(r"\d", "".join(data[0].cells)) and not _is_data(data[0]):
                    data = data[1:]  # units
                _check_widths(table, data, len(names))
                return data, dict(zip(layout, map(names.index, labels), strict=True))
    first = _first_data(rows)
    if first is None:
        raise InputError(f"{table.path} holds no row of numbers")
    data = rows[first:]
    width = _width(data)
    # pandas and R number the rows in a first column that has no name.
    skipped = int(first > 0 and len(rows[first - 1].cells) == width and not rows[first - 1].cells[0])
    for layout in layouts:
        if len(layout) == width - skipped:
            _check_widths(table, data, width)
            return data, {name: column for column, name in enumerate(layout, skipped)}
    wanted = " or ".join(",".join(layout) for layout in layouts)
    raise table.fault(data[0], f"found {width} column{'s' * (width > 1)}, and no header that names {wanted}")


def _names(header: FileRow, width: int) -> list[str]:
    """The cells "X (px)" and "x_1" name the columns x and x1. NumPy puts a # before the names."""
    cells = header.cells[header.cells[0] == "#" and len(header.cells) > width :]
    return [re.sub(r"[(\[].*|[\W_]", "", cell.casefold()) for cell in cells]


def _labels(names: Sequence[str], layout: Sequence[str]) -> Sequence[str] | None:
    """The header's names for a layout: its own, or the only set like pos_x and pos_y."""
    if set(layout) <= set(names):
        return layout
    first = layout[0]
    sets = {
        tuple(name.removesuffix(first) + each for each in layout) for name in names if name.endswith(first)
    }
    sets |= {
        tuple(each + name.removeprefix(first) for each in layout) for name in names if name.startswith(first)
    }
    whole = [labels for labels in sets if set(labels) <= set(names)]
    return whole[0] if len(whole) == 1 else None


def _first_data(rows: Sequence[FileRow]) -> int | None:
    """Where the numbers start, under any titles and a header of unknown names."""
    top = rows[:_SAMPLE]
    first = next((index for index, row in enumerate(top) if _is_data(row)), None)
    if first is None:
        return None
    # pandas names the columns 0, 1, ... and gives all its floats a point.
    names = [cell for cell in top[first].cells if cell]
    floats = all("." in row.cells[-1] for row in top[first + 1 :])
    if (
        names == list(map(str, range(len(names))))
        and first + 1 < len(top)
        and (floats or not top[first].cells[0])
    ):
        return first + 1
    for index, row in enumerate(top[first:-1], first):  # a title may hold a number too
        if all(_NUMBER.fullmatch(_plain(cell)) for cell in row.cells):
            break
        if not _is_data(row):
            first = index + 1
    return first


def _check_widths(table: Rows, rows: Sequence[FileRow], width: int) -> None:
    """A number past the last column shows that a comma split a value. A remark there does no harm."""
    for row in rows:
        if _is_data(FileRow(row.line, row.cells[width:])):
            raise table.fault(row, f"{len(row.cells)} cells where the table has {width} columns")


def _check_commas(table: Rows, cells: Sequence[tuple[FileRow, str]]) -> None:
    """Refuse commas in numbers, unless they can only be decimal marks."""
    commas = [(row, cell) for row, cell in cells if "," in cell]
    if commas and (
        any("." in cell for _, cell in cells)
        or (table.separator != ";" and all(_THOUSANDS.fullmatch(cell) for _, cell in commas))
    ):
        row, cell = commas[0]
        raise table.fault(row, f"the comma in {cell!r} may mark decimals or thousands; use a decimal point")

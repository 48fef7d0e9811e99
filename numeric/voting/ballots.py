"""Grids of ballots from CSV files, plain text and images."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from workings.derivations.errors import InputError
from workings.numeric.rows import FileRow, Rows, read_rows
from workings.numeric.voting.election import BLANK, BLANKS, MOST_CANDIDATES, Grid
from workings.numeric.voting.images import is_image, read_image

_COLOUR_NAMES = {
    "#000000": "black",
    "#ffffff": "white",
    "#ff0000": "red",
    "#00ff00": "lime",
    "#0000ff": "blue",
}
_RULE = re.compile(r"(:?-{3,}:?)?")
_NUMBER = re.compile(r"-?\d[\d.e+-]*")
_JUNK = re.compile(
    r"[\x00-\x1f\x7f-\x9f]|^#(N/A|[A-Z/0]+[!?])$"
)  # a control character, or a spreadsheet's error


def read_grid(path: str | PathLike[str], *, colours: int | None = None, header: bool | None = None) -> Grid:
    """One ballot from each cell of a table, each letter of a text, or each pixel of an image.

    Names that differ only in letter case are one candidate. `colours` first reduces an image to so
    many colours. `header` says whether a table's first row names its columns; by default it does if
    its cells are all different and mostly unknown below.
    """
    path = Path(path)
    if is_image(path):
        return _from_image(path, colours)
    if colours is not None:
        raise InputError(f"{path} is not an image, so it has no colours to reduce")
    table = read_rows(path)
    rows = [row for row in table.title + table.body if not all(map(_RULE.fullmatch, row.cells))]
    if all(len(row.cells) == 1 for row in table.body):
        rows = [FileRow(row.line, list(table.separator.join(row.cells))) for row in rows]
    if not rows:
        raise InputError(f"{path} holds no ballots")
    rows = _below_title(rows)
    while not any(row.cells[0] for row in rows):  # an empty margin, or the edge of a Markdown table
        rows = [FileRow(row.line, row.cells[1:]) for row in rows]
    return _from_rows(table, _without_labels(table, rows, header))


def _key(name: str) -> str:
    """What is the same in all spellings of a name, such as "Ada" and "ADA.", or "1" and "1.0e+00"."""
    plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
    try:
        return f"{float(plain.replace(',', '.')):.15g}"
    except ValueError:
        return plain


def _names(rows: Iterable[FileRow]) -> set[str]:
    return set(map(_key, set().union(*(row.cells for row in rows))))


def _strangers(cells: list[str], known: set[str]) -> bool:
    """Whether most of these cells name no candidate."""
    named = [key for key in map(_key, cells) if key not in BLANKS]
    return 2 * sum(key not in known for key in named) > len(named)


def _below_title(rows: list[FileRow]) -> list[FileRow]:
    """A title differs from the grid both in its width and in its words."""
    ((width, _),) = Counter(len(row.cells) for row in reversed(rows)).most_common(1)
    first = next(index for index, row in enumerate(rows) if len(row.cells) == width)
    known = _names(rows[first:]) if first else set()
    return rows[next((k for k, row in enumerate(rows[:first]) if not _strangers(row.cells, known)), first) :]


def _without_labels(table: Rows, rows: list[FileRow], header: bool | None) -> list[FileRow]:
    """Drop a row of column names, and with it a column of row names."""
    top, *below = rows
    if not (_is_header(table, top, below) if header is None else header):
        return rows
    if not below:
        raise table.fault(top, "there are no ballots below the header")
    firsts, rest = [row.cells[0] for row in below], [FileRow(row.line, row.cells[1:]) for row in below]
    labelled = len(set(firsts)) == len(firsts) and (not top.cells[0] or _strangers(firsts, _names(rest)))
    return rest if labelled else below


def _is_header(table: Rows, top: FileRow, below: list[FileRow]) -> bool:
    known, keys = _names(FileRow(row.line, row.cells[1:]) for row in below), list(map(_key, top.cells))
    if not below or set(keys) <= known | BLANKS:
        return False
    named = [key for key in keys if key]
    counting = len(named) > 2 and any(
        named == [str(k + start) for k in range(len(named))] for start in (0, 1)
    )
    if not (counting or (_strangers(top.cells, known) and len(set(keys) - _names(below) - BLANKS) > 1)):
        return False
    if len(set(keys)) < len(keys) or len(below) * len(keys) < 2 * len(known):
        raise table.fault(
            top, "this row may hold ballots or headings; say which with --no-header or --header"
        )
    return True


def _refuse_junk(table: Rows, rows: list[FileRow], spellings: list[str]) -> None:
    """A cell that is damaged, or a remark among numbers, must not stand as a candidate."""
    named = [name for name in spellings if _key(name) not in BLANKS]
    words = [name for name in named if not _NUMBER.fullmatch(_key(name))]
    remarks = {name for name in words if len(name) > 1} if len(words) < len(named) - 1 else set()
    junk = {name for name in words if _JUNK.search(name)}
    if remarks and 2 * sum(cell in remarks for row in rows for cell in row.cells) < sum(
        len(r.cells) for r in rows
    ):
        junk |= remarks
    for row in rows if junk else ():
        if found := junk.intersection(row.cells):
            raise table.fault(row, f"{min(found)!r} does not look like a ballot; a blank is written '.'")


def _from_rows(table: Rows, rows: list[FileRow]) -> Grid:
    ((width, _),) = Counter(len(row.cells) for row in rows).most_common(1)
    for row in rows:
        if len(row.cells) != width:
            raise table.fault(
                row, f"{len(row.cells)} ballots, where most rows have {width}; a blank is written '.'"
            )
    spellings = sorted(
        set().union(*(row.cells for row in rows)), key=lambda name: (len(name), name), reverse=True
    )
    _refuse_junk(table, rows, spellings)
    names = dict(sorted({_key(name): name for name in spellings if _key(name) not in BLANKS}.items()))
    if not 0 < len(names) <= MOST_CANDIDATES:
        raise InputError(f"{table.path} names {len(names)} candidates, and a grid has 1 to {MOST_CANDIDATES}")
    order = {key: code for code, key in enumerate(names)}
    codes = {name: order.get(_key(name), BLANK) for name in spellings}
    cells = [np.fromiter(map(codes.__getitem__, row.cells), np.int8, width) for row in rows]
    shown = (
        key if name.lower() != key and key.lstrip("-")[:1].isdigit() else name for key, name in names.items()
    )
    return Grid(np.stack(cells), tuple(shown))


def _from_image(path: Path, colours: int | None) -> Grid:
    """Each colour is a candidate, and a transparent pixel is a blank."""
    image = read_image(path).convert("RGBA")
    opaque, picture = np.asarray(image.getchannel("A")) >= 128, image.convert("RGB")
    if colours is not None:
        if not 1 <= colours <= MOST_CANDIDATES:
            raise InputError(f"the number of colours must be from 1 to {MOST_CANDIDATES}, not {colours}")
        picture = picture.quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=1).convert("RGB")
    elif image.getcolors(MOST_CANDIDATES) is None or _is_lossy(path, image):
        raise InputError(f"{path} has blended colours; say how many candidates there are with --colours")
    pixels = np.asarray(picture.convert("RGBX")).view(">u4")[..., 0] >> 8
    if not opaque.any():
        raise InputError(f"{path} is wholly transparent")
    palette = np.unique(pixels[opaque])
    cells = np.where(opaque, np.searchsorted(palette, pixels).astype(np.int8), np.int8(BLANK))
    return Grid(
        cells, tuple(_COLOUR_NAMES.get(name, name) for name in map("#{:06x}".format, palette.tolist()))
    )


def _is_lossy(path: Path, image: Image.Image) -> bool:
    """JPEG turns one colour into several, which would split a candidate's vote."""
    return Image.registered_extensions()[path.suffix.lower()] == "JPEG" and image.getcolors(2) is None

"""The Markdown cells of a Jupyter notebook."""

import re
import warnings

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex import tokens
from workings.derivations.formulas.latex.tokens import Source

MAX_BYTES = 50_000_000  # with its outputs
MAX_OBJECTS = 500_000  # JSON objects and lists, each of which takes far more memory than its text
CELL = "\f"  # on a line of its own, parts two cells

_SOURCE = re.compile(r'"source"\s*:\s*(\[[ \t]*\n)?')


def markdown_of(notebook: Source) -> Source:
    """A notebook's prose. Where Jupyter saved it, each line keeps the number that it has in the file."""
    cells = _cells(notebook)
    starts, line, position = [], 1, 0
    for found in _SOURCE.finditer(notebook.text):
        line += notebook.text.count("\n", position, found.end())
        position = found.end()
        starts.append(line)
    lines: list[str] = []
    for text, start in zip(cells, starts if len(starts) == len(cells) else [0] * len(cells), strict=True):
        if text:
            lines += [""] * (start - 2 - len(lines)) + [CELL, *text.replace(CELL, " ").splitlines()]
    markdown = "\n".join(lines)
    if len(markdown) > tokens.MAX_BYTES:
        raise InputError(
            f"{notebook.path}: its text is larger than the limit of {tokens.MAX_BYTES // 10**6} MB"
        )
    return Source(notebook.path, markdown)


def _cells(notebook: Source) -> list[str]:
    """The prose of each cell. A cell of code has none, unless it is marked as LaTeX or Markdown."""
    import nbformat  # slow to load

    if notebook.text.count("{") + notebook.text.count("[") > MAX_OBJECTS:
        raise InputError(
            f"{notebook.path}: it is past the limit of {MAX_OBJECTS:,} brackets; clear its outputs"
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            # `nbformat.reads` would also validate every output, and log what it dislikes.
            cells = nbformat.convert(nbformat.reader.reads(notebook.text), 4).cells  # type: ignore[no-untyped-call]
        return [_prose(cell.cell_type, cell.source) for cell in cells]
    except Exception as error:  # nbformat has no one kind of error for JSON of another shape
        cause = str(error.__cause__ or error).partition("\n")[0][:100]
        raise InputError(f"{notebook.path}: this is not a Jupyter notebook: {cause}") from error


def _prose(kind: str, source: str) -> str:
    magic = re.match(r"%%(latex|markdown)\b", source)
    return source if kind == "markdown" else source[magic.end() :] if magic else ""

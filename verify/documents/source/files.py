"""Find the documents under a path, and the main file that a chapter belongs to."""

import os
import re
from pathlib import Path

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex.tokens import Source, load
from workings.verify.documents.source.passages import MARKDOWN

SUFFIXES = (".tex", ".ltx", *MARKDOWN)
_NOT_THE_AUTHORS = ("node_modules", "site-packages", "venv")
_ROOT = re.compile(r"^%\s*!\s*TEX\s+root\s*=\s*(.+?)\s*$", re.IGNORECASE | re.MULTILINE)


def files_under(path: Path) -> list[Path]:
    """A document, or those in a folder."""
    if not path.is_dir():
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path} is no LaTeX or Markdown file: it must end in {', '.join(SUFFIXES)}")
        return [load(path).path]
    found = []
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(name for name in inner if name[0] != "." and name not in _NOT_THE_AUTHORS)
        files = (Path(folder, name) for name in sorted(names) if name[0] != ".")
        found += [file for file in files if file.suffix.lower() in SUFFIXES and file.is_file()]
    if not found:
        raise InputError(f"{path} holds no LaTeX or Markdown file")
    return found


def _latex(file: Path) -> str:
    try:
        return "" if file.suffix.lower() in MARKDOWN else load(file).text
    except InputError:  # reported when the file is checked
        return ""


def is_main(file: Path) -> bool:
    """Whether a file is a whole LaTeX document."""
    text = _latex(file)
    return "\\begin{document}" in text and "]{subfiles}" not in text


def mains_near(folder: Path) -> list[Source]:
    """The whole documents in a folder, and in the two above it."""
    folder = folder.resolve()
    files = (file for place in (folder, *folder.parents[:2]) for file in sorted(place.glob("*.tex")))
    return [load(file) for file in files if is_main(file)]


def main_of(chapter: Path, mains: list[Source]) -> Source | None:
    """The file that a chapter names as its root, or else the first of `mains` that includes it."""
    named = _ROOT.search(_latex(chapter))
    if named and os.path.isfile(chapter.parent / named[1]):
        return load(chapter.parent / named[1])
    included = re.compile(rf"[{{/ ]{re.escape(chapter.stem)}(\.tex)?\}}")
    return next((main for main in mains if included.search(main.text)), None)

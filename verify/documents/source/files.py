"""Find the documents under a path, and the main file that a chapter belongs to."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex.tokens import Source, load
from workings.verify.documents.source import notebooks

MARKDOWN = (".md", ".markdown", ".qmd", ".rmd", ".ipynb")
SUFFIXES = (".tex", ".ltx", ".rnw", *MARKDOWN)
_NOT_THE_AUTHORS = ("node_modules", "site-packages", "venv")
_ROOT = re.compile(r"^%\s*!\s*TEX\s+root\s*=\s*(.+?)\s*$", re.IGNORECASE | re.MULTILINE)
_BEGIN = re.compile(r"^[^%\n]*?\\(begin\s*\{document\}|documentclass)", re.MULTILINE)


class Files:
    """The files that a document may read: those on disk, or only the `given` ones, as of an archive.

    `unreadable` says why other files of an archive have no text, which matters only if one is asked for.
    """

    def __init__(
        self, given: Iterable[Source] | None = None, unreadable: Mapping[Path, str] | None = None
    ) -> None:
        self.unreadable = {path.resolve(): why for path, why in (unreadable or {}).items()}
        self.on_disk = given is None
        self.sources = {source.path.resolve(): source for source in given or ()}

    def find(self, path: Path) -> Path | None:
        """A file's path, if there is such a file."""
        try:
            exists = os.path.isfile(path) if self.on_disk else self._is_given(path.resolve())
        except (OSError, ValueError):
            return None
        if not exists:
            return None
        short = Path(os.path.normpath(path))
        return short if short.resolve() == path.resolve() else path

    def _is_given(self, key: Path) -> bool:
        return key in self.sources or key in self.unreadable

    def load(self, path: Path) -> Source:
        """A file's text. That of a notebook is its Markdown."""
        key = path.resolve()
        if key not in self.sources:
            if not self.on_disk:
                raise InputError(self.unreadable.get(key, f"{path}: there is no such file"))
            is_notebook = path.suffix.lower() == ".ipynb"
            self.sources[key] = (
                notebooks.markdown_of(load(path, notebooks.MAX_BYTES)) if is_notebook else load(path)
            )
        return self.sources[key]


def files_under(path: Path) -> list[Path]:
    """A document, or those in a folder."""
    if not path.is_dir():
        if path.suffix.lower() not in SUFFIXES:
            kinds = ", ".join((*SUFFIXES, ".zip", ".tar.gz"))
            raise InputError(f"{path} is no LaTeX or Markdown file: it must end in {kinds}")
        return [Files().load(path).path]
    found = []
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(name for name in inner if name[0] != "." and name not in _NOT_THE_AUTHORS)
        files = (Path(folder, name) for name in sorted(names) if name[0] != ".")
        found += [file for file in files if file.suffix.lower() in SUFFIXES and file.is_file()]
    if not found:
        raise InputError(f"{path} holds no LaTeX or Markdown file")
    return found


def latex_of(file: Path, files: Files) -> str:
    """The text of a LaTeX file, and nothing for any other."""
    try:
        return "" if file.suffix.lower() in MARKDOWN else files.load(file).text
    except InputError:  # reported when the file is checked
        return ""


def is_main(file: Path, files: Files) -> bool:
    """Whether a file is a whole LaTeX document."""
    text = latex_of(file, files)
    return "document" in text and bool(_BEGIN.search(text)) and "]{subfiles}" not in text


def mains_near(folder: Path) -> list[Source]:
    """The whole documents in a folder, and in the three above it."""
    folder, files = folder.resolve(), Files()
    near = (file for place in (folder, *folder.parents[:3]) for file in sorted(place.glob("*.tex")))
    return [files.load(file) for file in near if is_main(file, files)]


def main_of(chapter: Path, mains: list[Source], files: Files) -> Source | None:
    """The file that a chapter names as its root, or else the first of `mains` that leads to it."""
    text = latex_of(chapter, files)
    named = _ROOT.search(text) or re.search(r"\\documentclass\[([^\]]+)\]\{subfiles\}", text)
    for name in (named[1], f"{named[1]}.tex") if named else ():
        if (path := files.find(chapter.parent / name)) and latex_of(path, files):
            return files.load(path)
    # A section is often included by its chapter, which lies beside it or is named after its folder.
    folder = chapter.resolve().parent.name
    for pattern in (rf"{re.escape(chapter.stem)}(\.tex)?\}}", rf"{re.escape(folder)}[/}}]"):
        if found := next((main for main in mains if re.search(rf"[{{/ ]{pattern}", main.text)), None):
            return found
    return None

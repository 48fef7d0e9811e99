"""A .zip from Overleaf or a .tar.gz from arXiv, read in memory. Nothing is unpacked to disk."""

import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path, PurePosixPath

from workings.derivations.errors import InputError
from workings.derivations.formulas.latex import tokens
from workings.derivations.formulas.latex.tokens import Source, decoded
from workings.verify.documents.source import notebooks
from workings.verify.documents.source.files import MARKDOWN, SUFFIXES, Files, is_main

ARCHIVES = (".zip", ".gz", ".tgz", ".tar")
MAX_UNPACKED = 200_000_000  # bytes of a tar file, or of a zip file as it lies on disk
MAX_TEXT = 50_000_000  # bytes in all the files that are read
MAX_MEMBERS = 10_000

_LATEX = frozenset(SUFFIXES).difference(MARKDOWN)
_READ = (*SUFFIXES, ".sty", ".cls", ".def", ".inc")
_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)


def open_archive(path: Path) -> tuple[Files, list[Path]]:
    """An archive's files, each with a path under the archive's own, and the documents among them."""
    sources, unreadable, size = [], {}, 0
    try:
        if path.stat().st_size > MAX_UNPACKED:
            raise _past(path, f"{MAX_UNPACKED // 10**6} MB")
        for name, content in _zipped(path) if path.suffix.lower() == ".zip" else _tarred(path):
            size += len(content)
            if size > MAX_TEXT:
                raise _past(path, f"{MAX_TEXT // 10**6} MB of text")
            try:
                sources.append(_source(path / name, content))
            except InputError as error:
                unreadable[path / name] = str(error)
    except InputError:
        raise
    except (*_DAMAGED, zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError(f"{path}: the archive cannot be read: {error}") from error
    files = Files(sources, unreadable)
    documents = sorted(source.path for source in sources if source.path.suffix.lower() in SUFFIXES)
    mains = [document for document in documents if is_main(document, files)]
    needed = _LATEX if mains else SUFFIXES  # a LaTeX file may be another whole document
    if faults := [why for file, why in unreadable.items() if file.suffix.lower() in needed]:
        raise InputError(faults[0])
    if not documents:
        raise InputError(f"{path} holds no LaTeX or Markdown file")
    return files, sorted(mains or documents, key=lambda document: len(document.parts))


def _past(path: Path, limit: str) -> InputError:
    return InputError(f"{path}: it is past the limit of {limit}")


def _source(path: Path, content: bytes) -> Source:
    source = decoded(path, content)
    return notebooks.markdown_of(source) if path.suffix.lower() == ".ipynb" else source


def _wanted(path: Path, number: int, name: str, size: int) -> PurePosixPath | None:
    """The checked path of a member that may hold text."""
    member = PurePosixPath(name.replace("\\", "/"))
    if number >= MAX_MEMBERS:
        raise _past(path, f"{MAX_MEMBERS:,} files")
    if member.is_absolute() or ".." in member.parts or ":" in name[:2]:
        raise InputError(f"{path}: the path {name!r} leads out of the archive")
    if member.suffix.lower() not in _READ or any(
        part[0] == "." or part == "__MACOSX" for part in member.parts
    ):
        return None
    limit = notebooks.MAX_BYTES if member.suffix.lower() == ".ipynb" else tokens.MAX_BYTES
    if size > limit:
        raise _past(path / member, f"{limit // 10**6} MB")
    return member


def _zipped(path: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    with zipfile.ZipFile(path) as archive:
        for number, entry in enumerate(archive.infolist()):
            if (name := _wanted(path, number, entry.filename, entry.file_size)) and not entry.is_dir():
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    # For the other methods, zipfile cannot bound what one read unpacks to.
                    raise InputError(f"{path}: {name} is not packed with deflate, the usual method")
                with archive.open(entry) as member:
                    yield name, member.read(entry.file_size)


def _tarred(path: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"  # a browser may have unpacked it, and kept the name
    with (gzip.open if packed else open)(path, "rb") as file:
        content = file.read(MAX_UNPACKED + 1)
    if len(content) > MAX_UNPACKED:
        raise _past(path, f"{MAX_UNPACKED // 10**6} MB, unpacked")
    if packed and b"\0" not in content[:512]:  # arXiv sends a paper of one file with no tar around it
        name = PurePosixPath(path.stem.removesuffix(".tex") + ".tex")
        yield _wanted(path, 0, str(name), len(content)) or name, content
        return
    with tarfile.open(fileobj=BytesIO(content), mode="r:") as archive:
        for number, entry in enumerate(archive):
            wanted = _wanted(path, number, entry.name, entry.size)
            if wanted and entry.isfile() and (member := archive.extractfile(entry)):
                yield wanted, member.read()

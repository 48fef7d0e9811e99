"""`workings check --watch`: a quick look at what was edited, and then the whole check again."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

import watchfiles

from workings.cli.output import note, print_text
from workings.derivations.errors import InputError
from workings.typeset.verdicts import listing
from workings.verify.documents.check import review_documents, review_edit
from workings.verify.documents.source.archives import ARCHIVES
from workings.verify.documents.source.files import SUFFIXES, Files

STARTED, WAITING = "Checking.", "Watching for changes."  # an editor's task waits for these lines
MAX_EDIT = 200  # lines; a larger edit gets no quick look
_WATCHED = (*SUFFIXES, *ARCHIVES, ".sty", ".cls", ".toml")
_BUILT = ".synctex.gz"


class _Saved(Exception):
    """A file was saved while it was being checked."""


def watch_documents(paths: Sequence[Path], *, everything: bool, seed: int, prove: bool) -> None:
    """Check the documents whenever one of their files is saved, until Ctrl-C."""
    with suppress(KeyboardInterrupt):
        _Watcher(paths, everything, seed, prove).run()


class _Watcher:
    def __init__(self, paths: Sequence[Path], everything: bool, seed: int, prove: bool) -> None:
        self.paths, self.everything, self.seed, self.prove = paths, everything, seed, prove
        self.mains: dict[Path, Path] = {}  # each file that was read, and its document
        self.lines: dict[Path, list[str]] = {}  # as they were last seen

    def folders(self) -> set[Path]:
        named = {path.resolve() if path.is_dir() else path.resolve().parent for path in self.paths}
        folders = named | {file.parent for file in self.mains if file.is_file()}
        return {folder for folder in folders if folders.isdisjoint(folder.parents)}

    def run(self) -> None:
        while True:
            folders = self.folders()
            # Folders, since an editor may save by replacing the file. The first time-out shows it is armed.
            events = watchfiles.watch(
                *folders,
                watch_filter=_is_source,
                step=30,
                rust_timeout=30,
                yield_on_timeout=True,
                ignore_permission_denied=True,  # or any folder below that is another user's would end it
            )
            saved = {Path(name) for _, name in next(events)}
            while self.folders() == folders:
                saved = self.check(saved, events)
                if not saved and self.folders() == folders:
                    saved = {Path(name) for _, name in next(filter(None, events))}

    def check(self, saved: set[Path], events: Iterator[set[tuple[watchfiles.Change, str]]]) -> set[Path]:
        """Check and print. If files are saved meanwhile, stop, and give those."""
        polled = time.monotonic()

        def poll() -> None:
            nonlocal polled
            if time.monotonic() - polled > 0.2:
                if changes := next(events):
                    raise _Saved({Path(name) for _, name in changes})
                polled = time.monotonic()

        print_text("", STARTED)
        try:
            for file in sorted(saved & self.mains.keys()):
                self.look_at(file)
            review = review_documents(self.paths, seed=self.seed, prove=self.prove, tick=poll)
        except _Saved as interruption:
            return interruption.args[0]
        except InputError as error:  # as when a file is half saved
            note(f"error: {error}")
        else:
            self.mains = review.files
            self.lines |= {file: _lines(file) for file in review.files.keys() - self.lines.keys()}
            print_text(*listing(review.findings, self.everything, review))
        print_text(WAITING)
        return set()

    def look_at(self, file: Path) -> None:
        old, new = self.lines.get(file, []), _lines(file)
        self.lines[file] = new
        changes = (change for change in SequenceMatcher(None, old, new).get_opcodes() if change[0] != "equal")
        lines = {line for *_, start, end in changes for line in range(start + 1, max(end, start + 1) + 1)}
        if 0 < len(lines) <= MAX_EDIT and file.suffix.lower() in SUFFIXES:
            review = review_edit(file, self.mains[file], lines, seed=self.seed)
            if review.findings:
                print_text("In the edited formulas:", *listing(review.findings, True), "", "In all:")


def _is_source(change: watchfiles.Change, name: str) -> bool:
    is_hidden = os.path.basename(name).startswith((".", "#"))
    return name.lower().endswith(_WATCHED) and not name.endswith(_BUILT) and not is_hidden


def _lines(file: Path) -> list[str]:
    try:
        return Files().load(file).text.split("\n")
    except InputError:
        return []

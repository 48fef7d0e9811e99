"""Results to standard output, and progress to standard error."""

from __future__ import annotations

import itertools
import json
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType


def _jsonable(value: object) -> object:
    if isinstance(value, Mapping):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    if hasattr(value, "tolist"):
        return _jsonable(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, PurePath) else value


def print_json(reply: Mapping[str, object]) -> None:
    """Print strict JSON: NumPy's values become plain ones, and a float that is not finite is null."""
    print(json.dumps(_jsonable(reply), indent=2))


def print_text(*blocks: RenderableType) -> None:
    """Print strings or Rich objects, in colour if the terminal wants it. A string is never markup."""
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    console.print(*blocks, sep="\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print rows under a ruled header, with numbers set flush right."""
    from workings.typeset.columns import columns

    print_text("\n".join(columns(header, rows)))


def note(message: str) -> None:
    """Tell the user something that is not part of the result."""
    print(message, file=sys.stderr)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """A function of (done, total) that moves a bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    # With no refreshing thread, a worker can safely be forked while the bar is up.
    parts = "{task.description}", BarColumn(), MofNCompleteColumn()
    console, drawn = Console(stderr=True), 0.0
    with Progress(*parts, console=console, transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)

        def move(done: int, total: int | None) -> None:
            nonlocal drawn
            if time.monotonic() - drawn > 0.1:
                bar.update(task, completed=done, total=total, refresh=True)
                drawn = time.monotonic()

        yield move


@contextmanager
def counter(label: str) -> Iterator[Callable[[], None]]:
    """A function that adds one to a count on standard error, for work of unknown length."""
    done = itertools.count(1)
    with progress(label) as move:
        yield lambda: move(next(done), None)

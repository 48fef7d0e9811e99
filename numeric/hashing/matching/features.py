"""Points and segments from files or arrays, checked before anything is searched."""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from workings.derivations.errors import InputError
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.strays import FEWEST, fixes_a_pose, views
from workings.numeric.rows import read_columns

Source: TypeAlias = str | PathLike[str] | ArrayLike

MOST = {"model": 500, "image": 20_000}
LARGEST = 1e12

_LAYOUTS = ("x1", "y1", "x2", "y2"), ("x0", "y0", "x1", "y1"), ("x", "y"), ("col", "row"), ("column", "row")


def features(source: Source, role: str) -> Array:
    """The points (n, 2) or segments (n, 2, 2) of a "model" or an "image".

    The source is an array, a `.npy` file, or delimited text with the columns x, y or x1, y1, x2, y2.
    """
    name = str(source) if isinstance(source, str | PathLike) else f"the {role}"
    table, lines = _table(source, name)
    kind = "point" if table.shape[1] == 2 else "segment"

    def place(row: np.intp) -> str:
        return f"line {lines[row]}" if lines else f"row {row}"

    if len(table) < FEWEST:
        raise InputError(
            f"{name} has {len(table)} {kind}s; three fix a pose, so at least {FEWEST} are needed"
        )
    if len(table) > MOST[role]:
        raise InputError(f"{name} has {len(table):,} {kind}s; the limit for the {role} is {MOST[role]:,}")
    if (bad := ~(np.abs(table) < LARGEST).all(axis=1)).any():
        row = bad.argmax()
        raise InputError(f"{name}, {place(row)}: {table[row].tolist()} is not finite, or is past {LARGEST:g}")
    if kind == "segment" and (bad := (table[:, :2] == table[:, 2:]).all(axis=1)).any():
        raise InputError(f"{name}, {place(bad.argmax())}: the segment has no length")
    ends = np.sort(table[:, ::2] + 1j * table[:, 1::2])
    _, first, same = np.unique(ends, axis=0, return_index=True, return_inverse=True)
    if (bad := first[same.ravel()] != np.arange(len(table))).any():
        row = bad.argmax()
        raise InputError(
            f"{name}, {place(row)}: the {kind} repeats that of {place(first[same.ravel()[row]])}"
        )
    # Beside one far stray, all the rest of an image lies on a line through it.
    parts = [table[kept] for (kept,) in views([table])] if role == "image" else [table]
    if not any(map(fixes_a_pose, parts)):
        raise InputError(f"the {kind}s of {name} are collinear, so they cannot fix an affine pose")
    return table if kind == "point" else table.reshape(-1, 2, 2)


def _table(source: Source, name: str) -> tuple[Array, list[int]]:
    """Rows of two or four numbers, with their lines if they come from text."""
    if isinstance(source, str | PathLike) and Path(source).suffix.lower() != ".npy":
        return read_columns(source, *_LAYOUTS)
    try:
        array = np.load(source, mmap_mode="r") if isinstance(source, str | PathLike) else np.asarray(source)
        table = array.astype(float, casting="same_kind")
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except (ValueError, TypeError, EOFError, AttributeError):
        raise InputError(f"{name} is not a rectangular array of real numbers") from None
    if table.shape[1:] not in {(2,), (1, 2), (4,), (1, 4), (2, 2)}:
        raise InputError(f"{name} has the shape {table.shape}; points are (n, 2), and segments (n, 4)")
    return np.asarray(table).reshape(len(table), int(np.prod(table.shape[1:]))), []

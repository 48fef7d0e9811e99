"""The options that the hashing commands share, and their tables."""

import csv
import sys
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any

import typer

from workings.cli.output import print_table


class TableFormat(StrEnum):
    """How a command whose result is a table prints it."""

    TEXT = "text"
    JSON = "json"
    CSV = "csv"


def _number(name: str, summary: str, default: str) -> Any:
    return typer.Option(name, metavar="X", help=f"{summary} [default: {default}]", show_default=False)


TableFormatOption = Annotated[
    TableFormat, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
ModelPoints = Annotated[
    int | None, typer.Option("--m", "-m", metavar="N", help="Model points, with the basis. [default: 13]")
]
ImagePoints = Annotated[
    int | None, typer.Option("--n", "-n", metavar="N", help="Image points, with the basis. [default: 103]")
]
ImageSizes = Annotated[
    list[int] | None,
    typer.Option("--n", "-n", metavar="N", help="Image points, with the basis. Repeat it for more curves."),
]
Sigma = Annotated[float | None, _number("--sigma", "The sensor's noise, in pixels.", "2.5")]
Size = Annotated[float | None, _number("--size", "The image's side, in pixels.", "500")]
Occlusion = Annotated[
    float | None, _number("--occlusion", "The chance that a model point is hidden.", "0.25")
]
Cutoff = Annotated[
    float | None, _number("--cutoff", "A disc's radius, over the deviation of its point.", "2")
]
Outliers = Annotated[
    float | None, _number("--outliers", "The share of points with three times the noise.", "0")
]
Clutter = Annotated[
    bool,
    typer.Option(
        "--clutter/--no-clutter", help="Count the clutter in a true hypothesis's discs. The paper does not."
    ),
]


def chosen(**options: object) -> dict[str, Any]:
    """The options that were given. The rest keep the paper's values."""
    return {name: value for name, value in options.items() if value is not None}


def figure(value: Any) -> str:
    """A cell as text: a number to four digits, or a simulated one with its interval."""
    if isinstance(value, tuple):
        return "{:.3g} ({:.3g} to {:.3g})".format(*value)
    if isinstance(value, str):
        return value
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def flat(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row in which each interval's ends have columns of their own."""
    return {
        (name + end).replace(" ", "_"): part
        for name, cell in row.items()
        for end, part in zip(("", " low", " high"), cell if isinstance(cell, tuple) else [cell], strict=False)
    }


def print_rows(rows: Sequence[Mapping[str, Any]], format: TableFormat) -> None:
    """Print rows as a table or as CSV."""
    if format is TableFormat.CSV:
        writer = csv.DictWriter(sys.stdout, list(flat(rows[0])), lineterminator="\n")
        writer.writeheader()
        writer.writerows(map(flat, rows))
    else:
        header = [name.replace("_", " ") for name in rows[0]]
        print_table(header, [[figure(cell) for cell in row.values()] for row in rows])

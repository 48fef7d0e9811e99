"""The options that commands share. This module is cheap to import, so that `--help` stays quick."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    """How a command prints its result."""

    TEXT = "text"
    JSON = "json"


def commands(summary: str) -> typer.Typer:
    """A group of commands, with help in plain text."""
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _drawable(path: Path | None) -> Path | None:
    """Refuses a bad name before the work is done, not after."""
    if path is not None:
        from workings.typeset.figures import figure_kind

        figure_kind(path)
    return path


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
SeedOption = Annotated[
    int, typer.Option("--seed", min=0, metavar="N", help="The same seed gives the same output.")
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Simulate on this Dask cluster.")
]
PlotOption = Annotated[
    Path | None,
    typer.Option("--plot", metavar="FILE", callback=_drawable, help="Draw a figure: .pdf, .png or .svg."),
]

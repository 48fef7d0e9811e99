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
StepsOption = Annotated[bool, typer.Option("--steps", help="Show the steps, each with its reason.")]
FixOption = Annotated[
    list[str] | None,
    typer.Option(
        "--fix", metavar="NAME=VALUE", help="Put a value into the formulas, and keep the other symbols."
    ),
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=NUMBER", help="Give a symbol a value, as in s=2.5.")
]
AssumeOption = Annotated[
    list[str] | None,
    typer.Option(
        "--assume", metavar="CONDITION", help='Such as "s > 0" or "n in Integers". Repeat it for more.'
    ),
]
DigitsOption = Annotated[
    int, typer.Option("--digits", min=1, max=15, metavar="N", help="Significant digits of a number.")
]
SecondsOption = Annotated[
    float, typer.Option("--seconds", metavar="S", help="The time limit for each claim or law.")
]
SECONDS = 30.0

# For a command whose argument is a formula, which may begin with a minus sign.
TAKES_A_FORMULA = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

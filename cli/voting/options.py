"""The options that the voting commands share, and how their values are read."""

import re
from fractions import Fraction
from typing import Annotated

import typer

from workings.derivations.errors import InputError

RegionOption = Annotated[
    str, typer.Option("--region", "-r", metavar="SIDES", help="A region's side, or ROWSxCOLUMNS.")
]
BlockOption = Annotated[
    str, typer.Option("--block", "-n", metavar="SIDES", help="A noise block's side, or ROWSxCOLUMNS.")
]
TrialsOption = Annotated[int, typer.Option("--trials", min=1, metavar="N", help="How many random trials.")]
ColoursOption = Annotated[
    int | None,
    typer.Option("--colours", "--colors", metavar="N", help="Reduce an image to this many candidates."),
]
HeaderOption = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header", help="Whether a table's first row names its columns. [default: detect]"
    ),
]


def pair(text: str, option: str) -> tuple[int, int]:
    """Two whole numbers from "4x5" or "4,5". One number stands for both."""
    numbers = re.fullmatch(r"\s*(\d{1,9})(?:\s*[xX×,]\s*(\d{1,9}))?\s*", text)
    if not numbers:
        raise InputError(f"{option} takes a whole number, or two such as 4x5, not {text!r}")
    return int(numbers[1]), int(numbers[2] or numbers[1])


def share(text: str, option: str) -> Fraction:
    """An exact share from "0.1", "10%" or "1/10"."""
    number = re.fullmatch(r"\s*(\d{0,9}\.?\d{1,15}|\d{1,9}/[1-9]\d{0,8})\s*(%?)\s*", text)
    if not number or not 0 < (value := Fraction(number[1]) / (100 if number[2] else 1)) <= 1:
        raise InputError(f"{option} takes a share above 0 and at most 1, such as 0.1 or 10%, not {text!r}")
    return value


def by(sides: tuple[int, int]) -> str:
    """Sides as they are printed."""
    return f"{sides[0]}×{sides[1]}"


def figure(value: Fraction | float) -> str:
    """A number to six digits, or whole if it is longer."""
    return f"{float(value):.0f}" if value >= 10**5 else f"{float(value):.6g}"


def percent(value: Fraction | float) -> str:
    """A share as a percentage, to three digits. One short of the whole is never rounded up to it."""
    digits = f"{100 * float(value):.3g}"
    return "over 99.9%" if digits == "100" and value < 1 else f"{digits}%"

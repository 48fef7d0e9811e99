"""Tick labels that are plain numbers, set as plain text."""

from collections.abc import Sequence

from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import Formatter, ScalarFormatter


class _Plain(Formatter):
    """Leaves only the axis's factor, such as ×10⁻⁴, to the parser of mathematics, which is slow."""

    def __init__(self, numbers: ScalarFormatter) -> None:
        self._numbers = numbers

    def __call__(self, x: float, pos: int | None = None) -> str:
        label = self._numbers(x, pos)
        digits = label.removeprefix(r"$\mathdefault{").removesuffix("}$")
        return label if "{" in digits else digits

    def set_locs(self, locs: Sequence[float]) -> None:
        self._numbers.set_locs(list(locs))

    def get_offset(self) -> str:
        return self._numbers.get_offset()


def set_plainly(canvas: Canvas) -> None:
    """Have each linear axis write its numbers as text. They look the same, as both have one font."""
    for axes in canvas.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if type(numbers := axis.get_major_formatter()) is ScalarFormatter:
                axis.set_major_formatter(_Plain(numbers))

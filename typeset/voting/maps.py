"""Maps of ballots, regions and noise blocks, as text and as figures."""

from __future__ import annotations

import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from workings.numeric.voting.contest import Contest, cells_under
from workings.numeric.voting.election import BLANK, Counts, Election, ShiftedElections, Sides, Tally
from workings.typeset.figures import COLOURS, GREY, Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_MOST_TEXT = 60, 120  # lines and characters
_MOST_LINES = 64  # borders along a side; more would hide the ballots
_MOST_PIXELS = 1024


@dataclass(frozen=True)
class Placement:
    """Noise blocks on a contest's grid."""

    contest: Contest
    block: Sides
    region: Sides
    corners: tuple[Sides, ...]

    @property
    def noisy(self) -> NDArray[np.bool_]:
        """The cells under the blocks."""
        shape = self.contest.shape
        firsts = np.array([y * shape[1] + x for y, x in self.corners])
        return np.isin(np.arange(shape[0] * shape[1]), cells_under(firsts, self.block, shape)).reshape(shape)

    @property
    def fallen(self) -> NDArray[np.bool_]:
        """The cells whose region the runner-up wins."""
        partition = self.contest.partition(self.region)
        lost = partition.lost(self.noisy.ravel() & self.contest.exposed)
        return lost[partition.region_of].reshape(self.contest.shape)


def marks(names: Sequence[str]) -> dict[str, str]:
    """A short mark for each candidate: the initial if those all differ, or else a letter or a number."""
    initials = [name[0] if len(name) == 1 else name[0].upper() for name in names]
    if len(set(initials)) == len(names) and "." not in initials:
        return dict(zip(names, initials, strict=True))
    letters = string.ascii_lowercase
    return {name: letters[k] if len(names) <= len(letters) else f"{k + 1:02}" for k, name in enumerate(names)}


def text_map(backed: NDArray[np.bool_], names: Sequence[str]) -> list[str]:
    """The marks of those whom each place backs, or a line that says that the map is too large."""
    if 2 * backed.shape[2] > _MOST_TEXT[1] or backed.shape[1] > _MOST_TEXT[0]:
        return [f"  {backed.shape[1]}×{backed.shape[2]} is too large to print; --plot draws it."]
    signs = np.array(list(marks(names).values()))
    cells = [["".join(signs[place]) or "." for place in row] for row in backed.transpose(1, 2, 0)]
    width = max(len(cell) for row in cells for cell in row)
    return ["  " + " ".join(cell.ljust(width) for cell in row).rstrip() for row in cells]


def text_placement(placement: Placement) -> list[str]:
    """The grid with '#' for noise, and with gaps between the regions."""
    (rows, columns), (height, width) = placement.contest.shape, placement.region
    if rows > _MOST_TEXT[0] or 2 * columns > _MOST_TEXT[1]:
        return []
    lines = []
    for y, row in enumerate(np.where(placement.noisy, "#", ".")):
        lines += [""] * (y % height == 0)
        lines.append("  " + "  ".join("".join(row[x : x + width]) for x in range(0, columns, width)))
    return lines


def palette(names: Sequence[str]) -> list[str]:
    """A colour for each candidate: its own, if all of them are named after colours."""
    from matplotlib import colormaps, colors

    if all(len(name) > 3 or name.lower() == "red" for name in names) and all(
        name.lower() in colors.CSS4_COLORS or (name[0] == "#" and colors.is_color_like(name))
        for name in names
    ):
        return [name.lower() for name in names]
    if len(names) <= len(COLOURS):
        return list(COLOURS[: len(names)])
    return [colors.to_hex(tuple(rgba)) for rgba in colormaps["turbo"](np.linspace(0, 1, len(names)))]


def draw_cells(
    axes: Axes, cells: Counts, colours: Sequence[str], region: Sides | None = None, ink: str = "black"
) -> None:
    """Cells in their candidates' colours, blanks in grey, and the borders of the regions."""
    from matplotlib.colors import to_rgba_array

    rows, columns = cells.shape
    step = -(-max(rows, columns) // _MOST_PIXELS)
    image = to_rgba_array([*colours, GREY])[cells[::step, ::step]]
    axes.imshow(image, extent=(0, columns, rows, 0), interpolation="nearest")
    if region and max(rows / region[0], columns / region[1]) <= _MOST_LINES:
        axes.hlines(range(region[0], rows, region[0]), 0, columns, color=ink, linewidth=0.7)
        axes.vlines(range(region[1], columns, region[1]), 0, rows, color=ink, linewidth=0.7)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)


def draw_placement(axes: Axes, placement: Placement) -> None:
    """The noise in black, over the regions that stand and those that fall."""
    cells = np.where(placement.noisy, 2, placement.fallen)
    draw_cells(axes, cells, ("#cfe5f2", "#f3c9a8", "#444444"), placement.region, "white")
    axes.set_title(f"Overturned by {len(placement.corners)} blocks")
    axes.set_xlabel("orange regions fall")


def legend(canvas: Canvas, labels: Sequence[str], colours: Sequence[str]) -> None:
    """A row of swatches under the figure. The labels stay text."""
    from matplotlib.patches import Patch

    swatches = [Patch(facecolor=colour, edgecolor="black", linewidth=0.5) for colour in colours]
    box = canvas.legend(swatches, labels, loc="outside lower center", ncols=min(len(labels), 6))
    for text in box.get_texts():
        text.set_parse_math(False)


def election_figure(election: Election, shifted: ShiftedElections | None = None) -> Figure:
    """The ballots, the regions' choices and, if given, the winner under each shift."""
    names, (height, width) = election.grid.candidates, election.region
    rows, columns = election.grid.shape

    def draw(canvas: Canvas) -> None:
        canvas.set_layout_engine("compressed")
        colours = palette(names)
        ink = "#e69f00" if "black" in colours else "black"
        left, middle, *right = canvas.subplots(1, 3 if shifted else 2)
        cells = np.roll(election.grid.cells, (-election.shift[0], -election.shift[1]), axis=(0, 1))
        draw_cells(left, cells, colours, election.region, ink)
        # A region that backs several candidates is striped with their colours.
        backers = election.backed.sum(axis=0)
        ranked = np.argsort(~election.backed, axis=0, kind="stable")
        y, x = np.arange(rows)[:, None] // height, np.arange(columns)
        stripe = x % width * backers[y, x // width] // np.minimum(width, columns - x // width * width)
        choices = np.where(backers[y, x // width], ranked[stripe, y, x // width], BLANK)
        draw_cells(middle, choices, colours, election.region, ink)
        _title(left, "Votes", election.national)
        _title(middle, "Regions", election.regional)
        if shifted:
            winners = shifted.winners
            draw_cells(
                right[0], np.where(winners.any(axis=0), winners.argmax(axis=0), BLANK), colours, (1, 1), ink
            )
            _title(right[0], "Shifts", shifted.partitions)
        legend(canvas, [*names, "tie or blank"], [*colours, GREY])

    tall = 3 * min(max(rows / columns, 0.4), 1.6) + 0.7 + 0.2 * (len(names) // 6)
    return Figure("National and regional voting", draw, size=(9.3 if shifted else 6.2, tall))


def _title(axes: Axes, unit: str, tally: Tally) -> None:
    outcome = (
        "a tie"
        if tally.winner is None
        else f"{tally.winner} has {tally.counts[tally.winner]} of {tally.total}"
    )
    axes.set_title(f"{unit}: {outcome}", parse_math=False)

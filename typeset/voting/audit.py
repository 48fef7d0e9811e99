"""The figures of the audit: the three cases of the proof, and the counterexample grids."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from workings.typeset.figures import BLUE, GREEN, GREY, ORANGE, Figure
from workings.typeset.voting.maps import draw_cells, legend
from workings.verify.voting import grids
from workings.verify.voting.recount import Attack, block_at, regions_won, touched

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_BALLOTS = {
    "A": ("A", "#9ccbe6"),
    "a": ("A, flipped", BLUE),
    "B": ("B", "#fbe3c3"),
    "b": ("B, under noise", ORANGE),
    "C": ("C", GREEN),
}


def cases_figure(n: int = 5, r: int = 8) -> Figure:
    """The counterpart of the paper's Figure 1."""

    def draw(canvas: Canvas) -> None:
        shape = 2 * r, 2 * r
        parts = np.reshape(touched(block_at((0, 0), (n, n), shape), (r, r), shape), (r, r))
        axes, colours = canvas.subplots(), (GREY, ORANGE, BLUE)
        draw_cells(axes, parts // 2, colours, (1, 1), "white")
        axes.set(xlabel="shift across", ylabel="shift down")
        legend(canvas, [f"{(parts == k).sum()} in {k} part{'s' * (k > 1)}" for k in (1, 2, 4)], colours)

    caption = f"How each of the {r * r} shifts of {r}×{r} regions cuts a block of {n}×{n}."
    return Figure("The three cases of Theorem 2.5", draw, caption, (3.6, 2.8))


def counterexamples_figure() -> Figure:
    """The grids on which the corollaries, and the conclusions drawn from them, fail."""
    panels = {
        "Corollary 2.4": grids.THIN_BLOCK,
        "Theorem 3.1(2)": grids.THREE_CANDIDATES,
        "Observation 3.3 on 2.5": grids.ONE_PARTITION,
        "Corollary 2.7": grids.EVERY_SHIFT,
        "Observation 3.3 on 2.4": grids.UNEVEN,
        "A margin of 20%": grids.WIDE_MARGIN,
        "Partial noise": grids.PARTIAL_NOISE,
    }

    def draw(canvas: Canvas) -> None:
        layout = canvas.subplot_mosaic("aabbcc;dddeee;fffggg", height_ratios=(5, 2, 5))
        for axes, (title, attack) in zip(layout.values(), panels.items(), strict=True):
            _draw_attack(axes, attack)
            axes.set_title(title)
        legend(canvas, *zip(*_BALLOTS.values(), strict=True))

    caption = "A wins every region before the noise, and B most of them after it. The grids wrap around."
    return Figure("Counterexample grids", draw, caption, (4.8, 5.2))


def _draw_attack(axes: Axes, attack: Attack) -> None:
    rows = [row.replace("c", "C") for row in attack.drawing]  # noise does nothing to a third candidate
    cells = np.array([[list(_BALLOTS).index(mark) for mark in row] for row in rows])
    sides = attack.region, attack.region
    draw_cells(axes, cells, [colour for _, colour in _BALLOTS.values()], sides)
    won = regions_won(attack.after, sides)
    axes.set_xlabel(f"{attack.flips} flips take {won['B']} of {won.total()}", fontsize=9)

"""The figure of the flag experiment."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from workings.numeric.voting.election import Grid, vote
from workings.numeric.voting.flag import PRINTED_FLIPS, REGIONS, FlagRuns
from workings.typeset.figures import BLUE, GREY, ORANGE, RED, Figure
from workings.typeset.voting.maps import draw_cells, palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_FEWEST_RUNS = 30  # below this a share is too rough to draw


def flag_figure(before: Grid, after: Grid, runs: FlagRuns, caption: str = "") -> Figure:
    """One flag before and after the noise, over the results of many."""

    def draw(canvas: Canvas) -> None:
        flags, (spread, kept) = (row.subplots(1, 2) for row in canvas.subfigures(2, 1, squeeze=False).flat)
        for axes, grid, title in zip(flags, (before, after), ("Before", "After"), strict=True):
            draw_cells(axes, grid.cells, palette(grid.candidates), REGIONS[-1], ORANGE)
            elections = [vote(grid, sides) for sides in REGIONS]
            tallies = {"votes": elections[0].national} | {
                "{}×{}".format(*e.region): e.regional for e in elections
            }
            scores = (f"{name} {t.counts['White']}:{t.counts['Black']}" for name, t in tallies.items())
            axes.set_title(f"{title} (White:Black)")
            axes.set_xlabel(", ".join(scores), fontsize=8)
        flips = np.flatnonzero(runs.runs)
        spread.bar(flips, 100 * runs.runs[flips] / runs.runs.sum(), width=1, color=GREY)
        spread.axvline(PRINTED_FLIPS, color="black", linestyle="--", linewidth=1)
        spread.set(xlabel=f"cells flipped (the paper: {PRINTED_FLIPS})", ylabel="runs (%)")
        common = np.flatnonzero(runs.runs >= min(_FEWEST_RUNS, runs.runs.max()))
        labels = "national lost", *("{}×{} kept".format(*sides) for sides in REGIONS)
        for label, counts, colour in zip(labels, runs.outcomes, (RED, ORANGE, BLUE), strict=False):
            kept.plot(common, 100 * counts[common] / runs.runs[common], ".-", ms=2, color=colour, label=label)
        kept.set(xlabel="cells flipped", ylabel="runs with so many (%)", ylim=(-3, 103))
        kept.legend()

    return Figure("The flag experiment", draw, caption, (4.8, 4.0))

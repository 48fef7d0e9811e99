"""The counterparts of the paper's Figures 3 to 6."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workings.numeric.runs import Seed, generator
from workings.numeric.voting.faces import LEVELS, FaceRuns, Fill, mean_and_error, with_discs
from workings.numeric.voting.images import Photos
from workings.numeric.voting.matching import Floats
from workings.typeset.figures import COLOURS, Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas


def faces_figure(
    runs: FaceRuns, methods: Sequence[str], photo: Photos, fill: Fill = "solid", seed: Seed = 0
) -> Figure:
    """One photo at each level of noise, the regions that name the right person, and the people recognised."""

    def draw(canvas: Canvas) -> None:
        top, middle, bottom = canvas.subfigures(3, 1, squeeze=False, height_ratios=(2, 3, 3.5)).flat
        top.suptitle("Figure 3: disc noise")
        for axes, level in zip(top.subplots(1, len(LEVELS)), LEVELS, strict=True):
            axes.imshow(with_discs(photo, level, generator(seed), fill), cmap="gray", vmin=0, vmax=255)
            axes.set_title(f"{level:.0%} of pixels affected")
            axes.set_axis_off()
        middle.suptitle("Figures 4 and 5: regions that name the right person")
        bottom.suptitle("Figure 6: people recognised")
        for part, shares in ((middle, runs.right_regions), (bottom, runs.recognised)):
            panels = part.subplots(1, len(LEVELS), sharey=True)
            for k, axes in enumerate(panels):
                _draw_rates(axes, runs, methods, shares[:, :, k])
                axes.set_title(f"{LEVELS[k]:.0%} noise")
            panels[0].set_ylabel("% ± standard error")
        bottom.legend(
            *panels[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=min(3, len(methods)),
        )

    return Figure("Recognition under disc noise", draw, size=(7.5, 8.0))


def _draw_rates(axes: Axes, runs: FaceRuns, methods: Sequence[str], shares: Floats) -> None:
    means, errors = mean_and_error(100 * shares)
    for m, name in enumerate(methods):
        chosen = [s for s, setting in enumerate(runs.settings) if setting.method == name]
        counts = [runs.settings[s].regions for s in chosen]
        for p, photo in enumerate(runs.photos):
            style, colour = "o-" if photo == "other" else "o--", COLOURS[m % len(COLOURS)]
            y, error, label = means[p, chosen], errors[p, chosen], f"{name}, {photo} photo"
            axes.errorbar(counts, y, error, fmt=style, color=colour, ms=2, lw=1, capsize=2, label=label)
    axes.set(xscale="log", xlabel="regions", ylim=(0, 103))
    axes.xaxis.set_major_formatter("{x:g}")

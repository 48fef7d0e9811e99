"""Figures of the bounds, and of how often random noise overturns a vote."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from workings.derivations.voting.bounds import Count
from workings.numeric.voting.bounds import noise_bounds
from workings.numeric.voting.election import Sides
from workings.numeric.voting.noise import Curves
from workings.typeset.figures import BLUE, GREEN, PURPLE, RED, Figure
from workings.typeset.voting.maps import Placement, draw_placement

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_BOUNDS: dict[Count, tuple[str, str, str]] = {
    "fixed": ("Theorem 2.2", BLUE, "--"),
    "tight": ("tight count", GREEN, ":"),
    "shifting": ("Theorem 2.5", PURPLE, "-."),
}


def bounds_figure(block: Sides, region: Sides) -> Figure:
    """The bounds on flipped votes against the margin, with the points at which they cross."""

    def draw(canvas: Canvas) -> None:
        cells = block[0] * block[1] * region[0] * region[1]
        margins = [Fraction(1, 1000), Fraction(1)]  # every bound is linear in the margin
        ends = [noise_bounds(cells, block, region, (1 + margin) / 2) for margin in margins]
        x, axes = [100.0 * margin for margin in margins], canvas.subplots()
        axes.plot(x, [100.0 * end.national_votes / cells for end in ends], color=RED, label="national, exact")
        for count, (label, colour, style) in _BOUNDS.items():
            votes = [100.0 * end.regional[count].votes / cells for end in ends]
            width = 3.5 if count == "tight" else None  # it always lies on one of the other two
            axes.plot(x, votes, style, color=colour, linewidth=width, label=f"regional, {label}")
            crossing = 100.0 * ends[0].regional[count].crossover
            axes.plot(crossing, np.interp(crossing, x, votes), "o", color=colour)
        axes.set(
            xlabel="margin $A - B$ (%)",
            ylabel="flipped votes borne (% of cells)",
            xlim=(0, 100),
            ylim=(0, 50),
        )
        axes.legend()

    caption = (
        f"Blocks of {block[0]}×{block[1]} and regions of {region[0]}×{region[1]}. "
        "A regional bound beats the national one only to the left of its dot."
    )
    return Figure("Regional and national bounds", draw, caption)


def breakdown_figure(
    blocks: Curves,
    salt: Curves,
    safe: Mapping[Count, int],
    even_noise: float,
    placement: Placement | None = None,
    caption: str = "",
) -> Figure:
    """Both Monte Carlo curves beside their bounds, after the worst placement if there is one."""

    def draw(canvas: Canvas) -> None:
        *first, left, right = canvas.subplots(1, 3 if placement else 2)
        if placement:
            draw_placement(first[0], placement)
        _draw_curves(left, blocks, 1, "steps-post")
        _draw_curves(right, salt, 100, "default")
        for count, most in safe.items():
            label, colour, style = _BOUNDS[count]
            left.axvline(most, linestyle=style, color=colour, linewidth=1, label=f"safe by {label}")
        right.axvline(
            100 * even_noise, linestyle="--", color="grey", linewidth=1, label="tie under even noise"
        )
        left.set(title="Random blocks", xlabel="blocks", ylabel="trials overturned (%)")
        left.locator_params(axis="x", integer=True)
        right.set(title="Salt and pepper", xlabel="noisy cells (%)")
        named = {line.get_label(): line for line in (*left.lines, *right.lines)}
        canvas.legend(handles=list(named.values()), loc="outside lower center", ncols=3)

    return Figure("Breakdown under noise", draw, caption, (7.5 if placement else 4.8, 3.0))


def _draw_curves(axes: Axes, curves: Curves, scale: int, style: str) -> None:
    for label, counts, colour in (("national", curves.national, RED), ("regional", curves.regional, BLUE)):
        x, rate = scale * curves.levels, counts / curves.trials
        error = 2 * np.sqrt(rate * (1 - rate) / curves.trials)
        axes.plot(x, 100 * rate, color=colour, label=label, drawstyle=style)
        low, high = 100 * (rate - error), 100 * (rate + error)
        axes.fill_between(
            x, low, high, color=colour, alpha=0.2, lw=0, step=None if style == "default" else "post"
        )
    axes.set_ylim(-3, 103)

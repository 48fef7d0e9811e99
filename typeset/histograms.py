"""A law drawn over a histogram of draws from its premises."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from workings.derivations.laws.law import Law
from workings.derivations.printing import latex, text
from workings.numeric.compiled import Values
from workings.numeric.form import numeric_form
from workings.numeric.runs import generator
from workings.numeric.sampling.sampler import Sampler
from workings.typeset.figures import BLUE, GREY, RED, Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_DRAWS = 200_000  # in a round
_BUDGET = 6_000_000  # in plain draws; more rounds are spent while point masses starve the histogram
_ENOUGH = 30_000
_MOST_ATOMS = 80


def _window(draws: Any, start: float) -> tuple[float, float, bool]:
    """The stretch that holds the bulk of the draws, and whether it spans decades."""
    least, low, quarter, half, three_quarters, high, most = np.quantile(
        draws, [0, 0.002, 0.25, 0.5, 0.75, 0.998, 1]
    )
    if least > 0 and high > 300 * low and (start > 0 or high > 12 * half):
        return low, high, True
    reach = 5 * (three_quarters - quarter)
    low, high = max(low, quarter - reach), min(high, three_quarters + reach)
    margin = (high - low) / 10
    return least if low - least < margin else low, most if most - high < margin else high, False


def _draw_density(axes: Axes, form: Any, draws: Any, total: int, name: str) -> None:
    low, high, is_log = _window(draws, form.intervals[0][0])
    bins = int(np.clip(np.sqrt(len(draws)) / 3, 8, 70))
    spaced = np.geomspace if is_log else np.linspace
    edges, points = spaced(low, high, bins + 1), spaced(low, high, 602)[1:-1]
    heights, curve = np.histogram(draws, edges)[0] / total / np.diff(edges), form.pdf(points)
    axes.stairs(heights, edges, fill=True, color=GREY, label="sampled")
    axes.plot(points, curve, color=BLUE, label="derived")
    axes.set(xlabel=name, ylabel="density")
    if is_log:
        axes.set(xscale="log", yscale="log")
        axes.minorticks_off()
    else:  # a density that is unbounded would flatten the rest
        axes.set_ylim(0, 1.08 * min(1.4 * heights.max(), max(heights.max(), np.nanmax(curve))))


def _draw_atoms(axes: Axes, places: Any, masses: Any, draws: Any, name: str) -> None:
    shown = np.sort(np.argsort(-masses)[:5000])
    shown = shown[masses[shown] > 1e-3 * masses.max()]
    shown = shown[:: 1 + len(shown) // _MOST_ATOMS]
    places, masses, ordered = places[shown], masses[shown], np.sort(draws)
    above, below = (np.searchsorted(ordered, places + side * _slack(places), "right") for side in (1, -1))
    thickness = min(9, 170 / len(places))
    axes.vlines(places, 0, (above - below) / len(draws), color=GREY, linewidth=thickness, label="sampled")
    axes.plot(places, masses, "o", color=RED, label="derived")
    axes.set(xlabel=name, ylabel="point mass", ylim=(0, 1.08 * masses.max()))
    axes.margins(x=0.15 if len(places) < 6 else 0.03)
    if len(places) < 6:
        axes.set_xticks(places, [f"{place:.3g}".replace("-", "−") for place in places])


def _slack(places: Any) -> Any:
    return 1e-10 * np.abs(places) + 1e-300


def _apart_from(places: Any, draws: Any) -> Any:
    """The finite draws that fell on no point mass."""
    draws, ordered = draws[np.isfinite(draws)], np.append(np.sort(places), np.inf)
    return draws[ordered[np.searchsorted(ordered, draws - _slack(draws))] > draws + _slack(draws)]


def _draw(law: Law, values: Values, seed: int, canvas: Canvas) -> None:
    assert law.problem is not None
    form, sample, rng = numeric_form(law, values), Sampler(law.problem, values), generator(seed)
    places, masses = (np.asarray(part, dtype=float) for part in form.atoms)
    is_plain = re.fullmatch(
        r"[A-Za-z0-9]+(_[A-Za-z0-9]+)*", law.variable.name
    )  # Matplotlib knows little LaTeX
    name = f"${latex(law.variable)}$" if is_plain else text(law.variable).replace("$", "")
    size = int(min(_DRAWS, _BUDGET / sample.cost))
    draws = sample(rng, size)
    rounds = [_apart_from(places, draws)]
    while (
        law.pieces and (len(rounds) + 1) * size * sample.cost <= _BUDGET and sum(map(len, rounds)) < _ENOUGH
    ):
        rounds.append(_apart_from(places, sample(rng, size)))
    spread = np.concatenate(rounds)
    has_density, has_atoms = bool(law.pieces) and len(spread) > 100, bool(masses.any())
    shares = [4] * has_density + [1 if len(places) < 4 else 3] * has_atoms
    panels = canvas.subplots(1, len(shares), squeeze=False, width_ratios=shares)[0]
    if has_density:
        _draw_density(panels[0], form, spread, size * len(rounds), name)
    if has_atoms:
        _draw_atoms(panels[-1], places, masses, draws, name)
    canvas.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)


def law_figure(title: str, law: Law, values: Values = None, seed: int = 0) -> Figure:
    """The density and the point masses of a law, over draws of the expression that it is the law of."""
    caption = "As derived, and as sampled from its premises."
    return Figure(title, partial(_draw, law, values, seed), caption, (4.8, 2.6))

"""The figure of each experiment. A bar is a 95% confidence interval."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from workings.typeset.figures import BLUE, GREEN, GREY, ORANGE, RED, Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

    from workings.numeric.hashing.experiments import Outcome, Row

Rows = Sequence["Row"]


def _column(rows: Rows, name: str) -> Any:
    return np.array([row[name] for row in rows]).T


def _where(rows: Rows, name: str, value: object) -> Rows:
    return [row for row in rows if row[name] == value]


def _bars(
    axes: Axes, x: Any, measured: Any, colour: str = BLUE, label: str = "simulated", line: str = ""
) -> None:
    value, low, high = measured
    axes.errorbar(
        x, value, [value - low, high - value], fmt="o" + line, ms=2.5, lw=1, color=colour, label=label
    )


def _legend(canvas: Canvas, axes: Axes, columns: int = 3) -> None:
    canvas.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns)


def _histogram(axes: Axes, rows: Rows, label: str) -> None:
    low, high = _column(rows, "from"), _column(rows, "to")
    axes.stairs(_column(rows, "predicted"), [*low, high[-1]], baseline=None, color=RED, label=label)
    _bars(axes, np.sqrt(low * high), _column(rows, "simulated"))
    axes.set(xscale="log", yscale="log")


def _spread(rows: Rows, canvas: Canvas) -> None:
    axes = canvas.subplots()
    _histogram(axes, rows, r"fit $\propto\sigma_e^{-2}$")
    axes.set(xlabel=r"$\sigma_e$ in pixels", ylabel="density")
    axes.legend()


def _weights(rows: Rows, canvas: Canvas) -> None:
    for axes, kind in zip(canvas.subplots(1, 2), ("true", "false"), strict=True):
        _histogram(axes, _where(rows, "hypothesis", kind), "derived")
        axes.set(title=f"A {kind} hypothesis", xlabel="weight $v$", ylabel="density")
    _legend(canvas, axes)


def _table(rows: Rows, canvas: Canvas) -> None:
    panels = canvas.subplots(1, 2, sharey=True)
    labels = [f"{row['hypothesis']}: {row['m-3']}, {row['n-3']}" for row in rows]
    for axes, moment in zip(panels, ("mean", "variance"), strict=True):
        _sideways(axes, labels, _column(rows, moment) / _column(rows, f"predicted {moment}"))
        axes.axvline(1, color=GREY, zorder=0)
        axes.set(title=moment.capitalize(), xlabel="simulated / predicted")
    panels[0].set_ylabel("hypothesis: $m-3$, $n-3$")


def _sideways(axes: Axes, labels: Sequence[str], measured: Any) -> None:
    value, low, high = measured
    axes.errorbar(value, labels, xerr=[value - low, high - value], fmt="o", ms=3, lw=1)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def _variance(rows: Rows, canvas: Canvas) -> None:
    axes, discs = canvas.subplots(), _column(rows, "m-3")
    stages = {
        "and noise": ("its shape and its noise shared", BLUE),
        "shared shape": ("the basis's shape shared", GREEN),
        "independent": ("independent discs", ORANGE),
    }
    for name, (label, colour) in stages.items():
        _bars(axes, discs, _column(rows, name) / _column(rows, "predicted"), colour, label, "-")
    axes.set(xlabel="$m-3$", xticks=discs, ylabel="variance, simulated / predicted", ylim=(0, None))
    axes.legend()


def _rates(rows: Rows, canvas: Canvas) -> None:
    sizes = list(dict.fromkeys(row["n-3"] for row in rows))
    grid = canvas.subplots(len(sizes), 3, squeeze=False)
    for (alarms, found, both), size in zip(grid, sizes, strict=True):
        part = _where(rows, "n-3", size)
        levels, false, true = (_column(part, name) for name in ("threshold", "Pf", "Pd"))
        seen = false[0] > 0
        for law, colour, style in (("exact", RED, "-"), ("normal", GREEN, "--")):
            curves = _column(part, f"{law} Pf"), _column(part, f"{law} Pd")
            for axes, pair in ((alarms, (levels, curves[0])), (found, (levels, curves[1])), (both, curves)):
                axes.plot(*pair, style, color=colour, label=f"paper's model: {law}")
        _bars(alarms, levels[seen], false[:, seen])
        _bars(found, levels, true)
        _bars(both, false[0, seen], true[:, seen])
        both.hlines(true[0, seen], *false[1:, seen], color=BLUE, lw=1)
        least = false[2].min() / 30
        alarms.set(yscale="log", ylim=(least, 1.5), xlabel="threshold", ylabel="$P_f$")
        found.set(ylim=(0, 1.03), xlabel="threshold", ylabel="$P_d$", title=f"$n-3={size}$")
        both.set(xscale="log", xlim=(least, 1.5), ylim=(0, 1.03), xlabel="$P_f$", ylabel="$P_d$")
    _legend(canvas, alarms)


def _tests(rows: Rows, canvas: Canvas) -> None:
    axes = canvas.subplots()
    _sideways(axes, _column(rows, "test"), _column(rows, "Pd"))
    axes.set(xlim=(0, 1), xlabel="detection rate")


def _normal(rows: Rows, canvas: Canvas) -> None:
    axes, rates = canvas.subplots(), _column(rows, "false alarm")
    axes.loglog(rates, _column(rows, "from the skewness"), "x-", color=RED, label="from the skewness")
    axes.loglog(rates, _column(rows, "n-3"), "o", color=BLUE, label="exact law")
    axes.set(xlabel="false-alarm rate asked for", ylabel="$n-3$ needed")
    axes.legend()


def _search(rows: Rows, canvas: Canvas) -> None:
    axes = canvas.subplots()
    _sideways(axes, [f"{row['features']}, {row['clutter']}" for row in rows], _column(rows, "false alarms"))
    axes.set(xlabel="false alarms of a whole search")


def _fusion(rows: Rows, canvas: Canvas) -> None:
    axes, places = canvas.subplots(), np.arange(len(rows))
    colours = {"points": BLUE, "segments": RED, "choose": ORANGE, "add": GREEN}
    for index, (name, colour) in enumerate(colours.items()):
        line = "--" if name == "choose" else "-"
        _bars(axes, places + 0.04 * (index - 1.5), _column(rows, name), colour, name, line)
    axes.set_xticks(places, [f"{row['point sigma']:g} / {row['segment sigma']:g}" for row in rows])
    axes.set(xlabel="σ of points / σ of segments, in pixels", ylabel="detection rate", ylim=(0, 1.02))
    _legend(canvas, axes, 4)


_DRAWINGS: dict[str, tuple[Callable[[Rows, Canvas], None], float]] = {
    "spread": (_spread, 3.0),
    "weights": (_weights, 2.7),
    "table": (_table, 3.0),
    "rates": (_rates, 1.7),
    "variance": (_variance, 3.0),
    "tests": (_tests, 1.6),
    "normal": (_normal, 3.0),
    "search": (_search, 2.6),
    "fusion": (_fusion, 3.0),
}


def outcome_figure(experiment: str, outcome: Outcome) -> Figure:
    """The figure of an experiment, by its name on the command line."""
    draw, height = _DRAWINGS[experiment]
    if experiment == "rates":
        height = 0.3 + height * len({row["n-3"] for row in outcome.rows})
    method = f" Bars are 95% confidence intervals from {outcome.trials:,} trials." * bool(outcome.trials)
    return Figure(outcome.title, partial(draw, outcome.rows), outcome.note + method, (4.8, height))

"""ROC curves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import TYPE_CHECKING

from workings.derivations.hashing.premises import BASIS
from workings.numeric.hashing.curves import RATES, Point, roc
from workings.numeric.hashing.setting import Setting
from workings.typeset.figures import COLOURS, Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_TITLES = {
    "exact": "Real geometry",
    "independent": "Independent discs",
    "normal": "Normal approximation",
    "uniform": "Bounded model",
}


def roc_figure(setting: Setting, points: Sequence[Point]) -> Figure:
    """One panel for each law, and in it one curve for each n."""
    laws, sizes = (list(dict.fromkeys(column)) for column in list(zip(*points, strict=True))[:2])
    rows = 2 if len(laws) == 4 else 1

    def draw(canvas: Canvas) -> None:
        panels = canvas.subplots(rows, len(laws) // rows, sharey=True, sharex=True, squeeze=False)
        for axes, law in zip(panels.flat, laws, strict=True):
            for n, colour in zip(sizes, cycle(COLOURS)):
                curve = [(p.false_alarm, p.detection) for p in points if (p.law, p.n) == (law, n)]
                curve = [pair for pair in curve if pair[0] > 0]
                style = ".-" if law == "uniform" else "-"
                axes.plot(*zip(*curve, strict=True), style, color=colour, label=f"$n-3={n - BASIS}$")
            axes.set(title=_TITLES[law], xlabel="false alarms", ylabel="detection", ylim=(-0.02, 1.02))
            axes.set(xscale="log", xlim=(min(RATES), 1), xticks=[1e-8, 1e-4, 1])
            axes.minorticks_off()
            axes.label_outer()
        labels = panels[0, 0].get_legend_handles_labels()
        canvas.legend(*labels, loc="outside lower center", ncols=4, columnspacing=1, handlelength=1.2)

    caption = (
        f"One hypothesis, with m − 3 = {setting.discs} and an occlusion of {setting.occlusion:g}. "
        "A model's panel shows the rates that it predicts. The paper's model has independent discs."
    )
    return Figure("Detection against false alarms", draw, caption, (4.8, 0.7 + 2 * rows))


def paper_roc(m: int, sizes: Sequence[int], occlusion: float) -> Figure:
    """The models' curves for the parameters of one of the paper's figures, with n − 3 in `sizes`."""
    setting = Setting(m=m, occlusion=occlusion)
    rates = (0.9, 0.5, 0.1, 1e-2, 1e-3, 1e-5, 1e-7, 1e-9)
    laws = "independent", "normal", "uniform"
    points = [p for law in laws for size in sizes for p in roc(replace(setting, n=size + BASIS), law, rates)]
    return roc_figure(setting, points)

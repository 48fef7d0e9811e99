"""ROC curves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import TYPE_CHECKING

from workings.derivations.hashing.premises import BASIS
from workings.numeric.hashing.curves import LAWS, RATES, Point, roc
from workings.numeric.hashing.setting import Setting
from workings.typeset.figures import COLOURS, Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_TITLES = {"exact": "Exact law", "normal": "Normal approximation", "uniform": "Bounded uniform noise"}


def roc_figure(setting: Setting, points: Sequence[Point]) -> Figure:
    """One panel for each law, and in it one curve for each n."""
    laws, sizes = (list(dict.fromkeys(column)) for column in list(zip(*points, strict=True))[:2])

    def draw(canvas: Canvas) -> None:
        panels = canvas.subplots(1, len(laws), sharey=True, sharex=True, squeeze=False)[0]
        for axes, law in zip(panels, laws, strict=True):
            for n, colour in zip(sizes, cycle(COLOURS)):
                curve = [(p.false_alarm, p.detection) for p in points if (p.law, p.n) == (law, n)]
                curve = [pair for pair in curve if pair[0] > 0]
                style = ".-" if law == "uniform" else "-"
                axes.plot(*zip(*curve, strict=True), style, color=colour, label=f"$n-3={n - BASIS}$")
            axes.set(title=_TITLES[law], xlabel="false alarms", ylim=(-0.02, 1.02))
            axes.set(xscale="log", xlim=(min(RATES), 1), xticks=[1e-8, 1e-4, 1])
        panels[0].set_ylabel("detection")
        labels = panels[0].get_legend_handles_labels()
        canvas.legend(*labels, loc="outside lower center", ncols=4, columnspacing=1, handlelength=1.2)

    caption = (
        f"One hypothesis, with m − 3 = {setting.discs} and an occlusion of {setting.occlusion:g}. "
        "Each curve shows the rates that its own law predicts."
    )
    return Figure("Detection against false alarms", draw, caption, (4.8, 2.7))


def paper_roc(m: int, sizes: Sequence[int], occlusion: float) -> Figure:
    """The curves for the parameters of one of the paper's figures, with n − 3 in `sizes`."""
    setting = Setting(m=m, occlusion=occlusion)
    rates = (0.9, 0.5, 0.1, 1e-2, 1e-3, 1e-5, 1e-7, 1e-9)
    points = [p for law in LAWS for size in sizes for p in roc(replace(setting, n=size + BASIS), law, rates)]
    return roc_figure(setting, points)

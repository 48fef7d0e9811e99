"""`workings hashing roc`."""

from dataclasses import asdict, replace
from enum import StrEnum
from typing import Annotated

import typer

from workings.cli.hashing import options as shared
from workings.cli.hashing.options import TableFormat
from workings.cli.options import PlotOption
from workings.cli.output import print_json, print_text, progress


class Law(StrEnum):
    """What a curve is computed from."""

    EXACT = "exact"
    INDEPENDENT = "independent"
    NORMAL = "normal"
    UNIFORM = "uniform"


_MEANINGS = {
    Law.EXACT: "the rates that you get on real geometry, by simulation.",
    Law.INDEPENDENT: "what the paper's model predicts, which takes the discs as independent.",
    Law.NORMAL: "what the paper's normal approximation to that model promises.",
    Law.UNIFORM: "what the model of bounded noise predicts, for a count of votes in independent discs.",
}


def roc(
    m: shared.ModelPoints = None,
    n: shared.ImageSizes = None,
    law: Annotated[
        list[Law] | None,
        typer.Option(case_sensitive=False, help="Repeat it for more than one. [default: all four]"),
    ] = None,
    sigma: shared.Sigma = None,
    size: shared.Size = None,
    occlusion: shared.Occlusion = None,
    cutoff: shared.Cutoff = None,
    outliers: shared.Outliers = None,
    clutter: shared.Clutter = True,
    format: shared.TableFormatOption = TableFormat.TEXT,
    plot: PlotOption = None,
) -> None:
    """Detection against false alarms: on real geometry, and as three models predict it.

    \b
    exact        the rates on real geometry
    independent  those of the paper's model, of independent discs
    normal       the paper's normal approximation to those
    uniform      those of the bounded model, which counts votes
    """
    from workings.numeric import hashing

    setting = hashing.Setting(
        **shared.chosen(m=m, sigma=sigma, size=size, occlusion=occlusion, cutoff=cutoff, outliers=outliers)
    )
    settings = [replace(setting, n=count) for count in dict.fromkeys(n or [setting.n])]
    curves = [(each, name.value) for name in dict.fromkeys(law or Law) for each in settings]
    points = []
    with progress("curves") as tick:
        for done, curve in enumerate(curves):
            tick(done, len(curves))
            points += hashing.roc(*curve, clutter=clutter)
    if plot:
        from workings.typeset.hashing.curves import roc_figure

        roc_figure(setting, points).save(plot)
    rows = [point._asdict() for point in points]
    if format is TableFormat.JSON:
        print_json({"setting": asdict(setting) | {"n": [each.n for each in settings]}, "points": rows})
    else:
        shared.print_rows(rows, format)
    if format is TableFormat.TEXT:
        print_text("", *(f"{name}: {_MEANINGS[name]}" for name in dict.fromkeys(law or Law)))

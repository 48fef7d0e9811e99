"""`workings hashing roc`."""

from dataclasses import asdict, replace
from enum import StrEnum
from typing import Annotated

import typer

from workings.cli.hashing import options as shared
from workings.cli.hashing.options import TableFormat
from workings.cli.options import PlotOption
from workings.cli.output import print_json, progress


class Law(StrEnum):
    """What a curve is computed from."""

    EXACT = "exact"
    NORMAL = "normal"
    UNIFORM = "uniform"


def roc(
    m: shared.ModelPoints = None,
    n: shared.ImageSizes = None,
    law: Annotated[
        list[Law] | None,
        typer.Option(case_sensitive=False, help="Repeat it for more than one. [default: all three]"),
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
    """Detection against false alarms: exact, normal, and for bounded uniform noise."""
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

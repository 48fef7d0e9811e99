"""`workings hashing match`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workings.cli.options import Format, FormatOption, PlotOption
from workings.cli.output import print_json, print_table, print_text, progress
from workings.derivations.errors import InputError

if TYPE_CHECKING:
    from workings.numeric.hashing import Match


class Method(StrEnum):
    """How poses of a point model are searched for."""

    BEST = "best"
    HASHING = "hashing"
    ALIGNMENT = "alignment"


class Fusion(StrEnum):
    """How the modules for points and for segments are combined."""

    ADD = "add"
    CHOOSE = "choose"


def match(
    models: Annotated[
        list[Path], typer.Argument(metavar="MODEL...", help="One or more files of points or of segments.")
    ],
    image: Annotated[Path, typer.Argument(metavar="IMAGE", help="The image's features, of the same kind.")],
    sigma: Annotated[float, typer.Option(metavar="X", help="The noise of the image's features, in pixels.")],
    size: Annotated[
        str | None,
        typer.Option(metavar="W[xH]", help="The image's side, or 640x480. [default: the features' box]"),
    ] = None,
    occlusion: Annotated[
        float, typer.Option(metavar="X", help="The chance that a feature is hidden.")
    ] = 0.25,
    false_alarm: Annotated[
        float, typer.Option(metavar="RATE", help="The chance that the whole search finds what is not there.")
    ] = 0.01,
    scale: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="The magnifications to cover. [default: all that fit]"),
    ] = None,
    method: Annotated[
        Method,
        typer.Option(case_sensitive=False, help="Or the paper's hash table, or its generate-and-test."),
    ] = Method.BEST,
    segments: Annotated[
        tuple[Path, Path] | None,
        typer.Option(
            metavar="MODEL IMAGE", help="Fuse the points with the same model's and image's segments."
        ),
    ] = None,
    segment_sigma: Annotated[
        float | None, typer.Option(metavar="X", help="The noise of those segments. [default: --sigma]")
    ] = None,
    fusion: Annotated[
        Fusion | None,
        typer.Option(case_sensitive=False, help="Add their evidence, or choose a module. [default: add]"),
    ] = None,
    plot: PlotOption = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Find a model of points or segments in a cluttered image, under an unknown affine pose.

    Files are CSV or .npy, with the columns x, y for points and x1, y1, x2, y2 for segments.
    """
    if segments is None and (segment_sigma is not None or fusion):
        raise InputError("--segment-sigma and --fusion need --segments MODEL IMAGE")
    if segments and (len(models) > 1 or method is not Method.BEST):
        raise InputError("--segments takes one model, and the default method")
    from workings.numeric import hashing

    named = {str(path): path for path in models}
    with progress("hypotheses") as tick:
        shared: dict[str, Any] = {
            "size": _sides(size),
            "false_alarm": false_alarm,
            "scale": scale,
            "progress": tick,
        }
        if segments:
            found = hashing.fuse(
                hashing.Module(models[0], image, sigma, occlusion),
                hashing.Module(*segments, sigma if segment_sigma is None else segment_sigma, occlusion),
                rule=(fusion or Fusion.ADD).value,
                **shared,
            )
        else:
            found = hashing.match(
                named, image, sigma=sigma, occlusion=occlusion, method=method.value, **shared
            )
    model = named.get(found.model, models[0])
    if plot:
        from workings.typeset.hashing.matching import match_figure

        match_figure(found, (model, image), *([segments] if segments else [])).save(plot)
    if format is Format.JSON:
        print_json(_reply(found, model, fused=bool(segments)))
    else:
        _print(
            found, model if found.found or len(models) == 1 else f"any of {len(models)} models", false_alarm
        )


def _sides(size: str | None) -> tuple[float, float] | None:
    if size is None:
        return None
    width, _, height = size.lower().replace("×", "x").replace(",", "x").partition("x")
    try:
        return float(width), float(height or width)
    except ValueError:
        raise InputError(
            f"--size is a side such as 500, or a width and height such as 640x480, not {size!r}"
        ) from None


def _reply(found: Match, model: Path, fused: bool) -> dict[str, object]:
    """Only a model that is found has a pose and pairs. The evidence is that of the best attempt."""
    pairs = found.pairs if found.found else {}
    reply = {
        "found": found.found,
        "model": model if found.found else None,
        "pose": found.pose if found.found else None,
        "pose_error": found.pose_error if found.found else None,
        "pairs": pairs.get("points" if fused else next(iter(found.pairs)), []),
        "evidence": found.evidence,
        "false_alarm": found.false_alarm,
        "detection": found.detection,
        "hypotheses": found.hypotheses,
        "features": list(found.pairs),
    }
    return reply | ({"segment_pairs": pairs.get("segments", [])} if fused else {})


def _print(found: Match, name: object, rate: float) -> None:
    paired = " and ".join(f"{len(pairs)} pairs of {kind}" for kind, pairs in found.pairs.items())
    if not found.found or found.pose is None:
        print_text(f"Did not find {name} at a false-alarm rate of {rate:g}.")
        if found.false_alarm < 1:
            print_text(f"The best attempt, with {paired}, would need a rate of {found.false_alarm:.2g}.")
        print_text(
            f"Such a model, if it is there, is found about {min(found.detection, 0.99):.0%} of the time."
        )
        return
    print_text(
        f"Found {name}, with {paired}.",
        f"The log likelihood ratio is {found.evidence:.1f}. "
        f"Clutter holds as good a match with a chance below {max(found.false_alarm, 1e-300):.2g}.",
        "",
        f"The pose places the model to about {found.pose_error:.2g} pixels:",
        *(
            f"  {axis}' = {a:.6g} x + {b:.6g} y + {shift:.8g}".replace("+ -", "- ")
            for axis, (a, b, shift) in zip("xy", found.pose, strict=True)
        ),
    )
    for kind, pairs in found.pairs.items():
        print_text("")
        print_table([f"model {kind[:-1]}", f"image {kind[:-1]}"], [[str(i), str(j)] for i, j in pairs])

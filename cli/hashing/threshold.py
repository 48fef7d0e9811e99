"""`workings hashing threshold`."""

from __future__ import annotations

from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from workings.cli.hashing import options as shared
from workings.cli.options import Format, FormatOption
from workings.cli.output import print_json, print_table, print_text
from workings.derivations.errors import InputError

if TYPE_CHECKING:
    from workings.numeric import Bounds
    from workings.numeric.hashing import Setting, Threshold
    from workings.numeric.hashing.thresholds import OperatingPoint


class Per(StrEnum):
    """What a false-alarm rate is counted over."""

    HYPOTHESIS = "hypothesis"
    BASIS = "basis"
    SEARCH = "search"


def threshold(
    m: shared.ModelPoints = None,
    n: shared.ImagePoints = None,
    false_alarm: Annotated[
        float | None, typer.Option(metavar="RATE", help="The false-alarm rate to keep to. [default: 1e-6]")
    ] = None,
    per: Annotated[
        Per, typer.Option(case_sensitive=False, help="One hypothesis, one image basis, or a whole search.")
    ] = Per.HYPOTHESIS,
    prior: Annotated[
        float | None,
        typer.Option(
            metavar="P", help="Minimise the expected cost instead, if a hypothesis is true with chance P."
        ),
    ] = None,
    miss_cost: Annotated[
        float | None, typer.Option(metavar="X", help="The cost of a miss, in false alarms. [default: 1]")
    ] = None,
    sigma: shared.Sigma = None,
    size: shared.Size = None,
    occlusion: shared.Occlusion = None,
    cutoff: shared.Cutoff = None,
    outliers: shared.Outliers = None,
    clutter: shared.Clutter = True,
    format: FormatOption = Format.TEXT,
) -> None:
    """The threshold for a false-alarm rate, and the rates that it gives on real geometry."""
    if prior is not None and (false_alarm is not None or per is not Per.HYPOTHESIS):
        raise InputError("--prior chooses the false-alarm rate itself: leave out --false-alarm and --per")
    if prior is None and miss_cost is not None:
        raise InputError("--miss-cost needs --prior, the chance that a hypothesis is true")
    from workings.numeric import hashing

    setting = hashing.Setting(
        **shared.chosen(
            m=m, n=n, sigma=sigma, size=size, occlusion=occlusion, cutoff=cutoff, outliers=outliers
        )
    )
    if prior is None:
        rate = 1e-6 if false_alarm is None else false_alarm
        found = hashing.threshold(setting, rate, per.value, clutter=clutter)
    else:
        found = hashing.least_cost_threshold(
            setting, prior, **shared.chosen(miss_cost=miss_cost), clutter=clutter
        )
    if format is Format.JSON:
        print_json(_reply(asdict(found)) | {"setting": asdict(setting)})
    else:
        _print_real(setting, found, "the rate asked for" if prior is None else "the least cost")
        _print_model(found)


def _reply(fields: dict[str, object]) -> dict[str, object]:
    reply: dict[str, object] = {}
    for name, field in fields.items():
        if isinstance(field, tuple):
            reply |= {name: field[1], f"{name}_bounds": field[::2]}
        else:
            reply[name] = _reply(field) if isinstance(field, dict) else field
    return reply


def _rate(value: float, digits: int) -> str:
    """A rate just short of certainty is not shown as 1."""
    text = f"{value:.{digits}g}"
    return "≈ 1" if text == "1" and value < 1 else text


def _measured(rate: Bounds, form: str) -> str:
    if rate.lower == 0:
        return f"below {rate.upper:.2g}"
    return f"{rate.value:{form}} ({rate.lower:{form}} to {rate.upper:{form}})"


def _print_real(setting: Setting, found: Threshold, aim: str) -> None:
    print_text(
        f"One hypothesis, with m = {setting.m}, n = {setting.n}, σ = {setting.sigma:g}, "
        f"occlusion {setting.occlusion:g} and an image of side {setting.size:g}.",
        "On real geometry you get these rates, with 95% intervals from simulation:\n",
    )
    rows: list[tuple[str, float, Threshold | OperatingPoint]] = [
        ("exact law", found.threshold.value, found),
        ("calibrated", found.calibrated.threshold, found.calibrated),
        ("normal", found.normal.threshold, found.normal),
    ]
    print_table(
        ("chosen by", "threshold", "false alarms", "detection"),
        [
            (name, f"{level:.5g}", _measured(rates.false_alarm, ".3g"), _measured(rates.detection, ".3f"))
            for name, level, rates in rows
        ],
    )
    print_text(
        f"\nThe calibrated threshold gives {aim} on real geometry. The others are from the paper's model.",
        "Were the hypotheses independent, the exact law's threshold would give false alarms",
        f"at {_rate(found.false_alarm_per_basis, 2)} for one image basis, "
        f"and {_rate(found.false_alarm_per_search, 2)} for a whole search.",
    )


def _print_model(found: Threshold) -> None:
    def between(bounds: Bounds) -> str:
        return f"{bounds.lower:.6g} to {bounds.upper:.6g}" if bounds.lower < bounds.upper else ""

    print_text("\nThe paper's model takes the discs as independent. There the rates would be:\n")
    normal, model = found.normal, found.independent
    rates = [
        ("false alarms", model.false_alarm, normal.promised_false_alarm, model.normal_false_alarm.value),
        ("detection", model.detection, normal.promised_detection, model.normal_detection.value),
    ]
    levels = f"{found.threshold.value:.5g}", between(found.threshold), *[f"{normal.threshold:.5g}"] * 2
    print_table(
        ("", "exact law", "bounds", "normal: promised", "delivered"),
        [
            ("threshold", *levels),
            *(
                (name, _rate(exact.value, 4), between(exact), _rate(promised, 3), _rate(delivered, 3))
                for name, exact, promised, delivered in rates
            ),
        ],
    )
    print_text("\nThe last two columns are for the threshold of the paper's normal approximation.")

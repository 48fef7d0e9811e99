"""`workings hashing simulate`."""

from __future__ import annotations

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from workings.cli.hashing import options as shared
from workings.cli.hashing.options import TableFormat
from workings.cli.options import PlotOption, SchedulerOption, SeedOption
from workings.cli.output import print_json, print_text, progress
from workings.derivations.errors import InputError


class Experiment(StrEnum):
    """The experiments, in the paper's order and then ours."""

    SPREAD = "spread"
    WEIGHTS = "weights"
    TABLE = "table"
    RATES = "rates"
    VARIANCE = "variance"
    TESTS = "tests"
    NORMAL = "normal"
    SEARCH = "search"
    FUSION = "fusion"


_RUN = {"trials", "scheduler"}
_SIMULATED = _RUN | {"model", "posed", "sigma"}
_WEIGHED = _SIMULATED | {"size", "cutoff", "outliers"}
_TAKES = {
    Experiment.SPREAD: _SIMULATED,
    Experiment.WEIGHTS: _WEIGHED | {"m", "occlusion"},
    Experiment.TABLE: _WEIGHED,
    Experiment.RATES: _WEIGHED | {"m", "n", "occlusion"},
    Experiment.VARIANCE: _WEIGHED,
    Experiment.TESTS: _WEIGHED | {"m", "n", "occlusion", "false_alarm"},
    Experiment.NORMAL: {"m", "sigma", "size", "cutoff", "false_alarm"},
    Experiment.SEARCH: _RUN | {"m", "n", "sigma", "false_alarm"},
    Experiment.FUSION: _RUN | {"m", "n", "false_alarm"},
}


def simulate(
    experiment: Annotated[
        Experiment, typer.Argument(case_sensitive=False, metavar="EXPERIMENT")
    ] = Experiment.TABLE,
    m: shared.ModelPoints = None,
    n: shared.ImagePoints = None,
    sigma: shared.Sigma = None,
    size: shared.Size = None,
    occlusion: shared.Occlusion = None,
    cutoff: shared.Cutoff = None,
    outliers: shared.Outliers = None,
    false_alarm: Annotated[
        float | None,
        typer.Option(metavar="RATE", help="For tests [1e-4], normal, search [0.01] and fusion [0.05]."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own model's points, in place of random models.")
    ] = None,
    posed: Annotated[
        bool,
        typer.Option(
            "--posed", help="Take its coordinates as pixels: shift it, but do not turn or scale it."
        ),
    ] = False,
    trials: Annotated[
        int | None, typer.Option(metavar="N", help="Hypotheses or scenes for each figure.")
    ] = None,
    seed: SeedOption = 0,
    scheduler: SchedulerOption = None,
    format: shared.TableFormatOption = TableFormat.TEXT,
    plot: PlotOption = None,
) -> None:
    """Run an experiment on real geometry. Intervals are at 95%.

    \b
    spread    the histogram of a projected point's deviation, and the paper's fit
    weights   the density of one point's weight, for a true and a false hypothesis
    table     the mean and variance of the total weight (the default)
    rates     detection and false alarms against the threshold, and their ROC curves
    variance  why a true hypothesis's weight varies more than predicted
    tests     the paper's weight against likelihood ratios, at one false-alarm rate
    normal    how many points the normal approximation needs
    search    the false alarms of whole searches, in several kinds of clutter
    fusion    detection by points, by segments and by both, as their noises vary

    In the last two, m is 12 and n is 30 by default.
    """
    conditions = shared.chosen(
        m=m, n=n, sigma=sigma, size=size, occlusion=occlusion, cutoff=cutoff, outliers=outliers
    )
    rate = shared.chosen(false_alarm=false_alarm)
    others = shared.chosen(trials=trials, model=model, posed=posed or None, scheduler=scheduler)
    if idle := sorted({*conditions, *rate, *others} - _TAKES[experiment]):
        raise InputError(f"--{idle[0].replace('_', '-')} plays no part in the experiment '{experiment}'")
    from workings.numeric import hashing
    from workings.numeric.hashing.matching.features import features
    from workings.numeric.runs import cluster

    points = None if model is None else features(model, "model")
    if points is not None and conditions.setdefault("m", len(points)) != len(points):
        raise InputError(f"{model} holds {len(points)} points, so --m cannot be {m}")
    setting = hashing.Setting(**conditions)
    with cluster(scheduler) as executor, progress(experiment.value) as tick:
        run = hashing.Run(trials, seed, points, posed, executor, tick)
        outcome = {
            Experiment.SPREAD: lambda: hashing.spread_histogram(setting, run),
            Experiment.WEIGHTS: lambda: hashing.weight_histograms(setting, run),
            Experiment.TABLE: lambda: hashing.moment_table(setting, run),
            Experiment.RATES: lambda: hashing.rate_curves(setting, run, [setting.others] if n else []),
            Experiment.VARIANCE: lambda: hashing.variance_sources(setting, run),
            Experiment.TESTS: lambda: hashing.compare_tests(setting, run, **rate),
            Experiment.NORMAL: lambda: hashing.normal_range(setting, list(rate.values())),
            Experiment.SEARCH: lambda: hashing.search_rates(run, **conditions, **rate),
            Experiment.FUSION: lambda: hashing.fusion_sweep(run, **conditions, **rate),
        }[experiment]()
    if plot:
        from workings.typeset.hashing.experiments import outcome_figure

        outcome_figure(experiment.value, outcome).save(plot)
    if format is TableFormat.JSON:
        print_json(asdict(outcome) | {"rows": [shared.flat(row) for row in outcome.rows]})
    elif format is TableFormat.CSV:
        shared.print_rows(outcome.rows, format)
    else:
        print_text(
            outcome.title + (f", from {outcome.trials:,} trials each" if outcome.trials else "") + "\n"
        )
        shared.print_rows(outcome.rows, format)
        print_text("\n" + outcome.note)

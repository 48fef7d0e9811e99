"""`workings voting flag`"""

from typing import Annotated

import typer

from workings.cli.options import Format, FormatOption, PlotOption, SchedulerOption, SeedOption
from workings.cli.output import print_json, print_table, print_text, progress
from workings.cli.voting.options import BlockOption, TrialsOption, by, pair, percent


def flag(
    white: Annotated[int, typer.Option(metavar="N", help="White cells, of 360.")] = 207,
    blocks: Annotated[int, typer.Option(metavar="N", help="Noise blocks, which may overlap.")] = 7,
    block: BlockOption = "5",
    rate: Annotated[float, typer.Option(help="The chance that a white cell under noise turns black.")] = 0.7,
    trials: TrialsOption = 100_000,
    seed: SeedOption = 0,
    scheduler: SchedulerOption = None,
    plot: PlotOption = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Repeat the 15x24 flag experiment on random flags, and count how often the paper's outcome occurs."""
    from workings.numeric.runs import cluster
    from workings.numeric.voting.flag import NEAR, PRINTED_FLIPS, SHAPE, FlagNoise, flag_experiment, one_flag

    sides = pair(block, "--block")
    noise = FlagNoise(white, blocks, sides, rate)
    with cluster(scheduler) as executor, progress("flags") as tick:
        runs = flag_experiment(noise, trials=trials, seed=seed, executor=executor, progress=tick)
    fewest, most = PRINTED_FLIPS - NEAR, PRINTED_FLIPS + NEAR
    (_, overall), (alike, among_alike), (as_few, _) = (
        runs.among(),
        runs.among(fewest, most),
        runs.among(0, PRINTED_FLIPS),
    )
    if plot:
        from workings.typeset.voting.flags import flag_figure

        flag_figure(*one_flag(noise, seed), runs).save(plot)
    if format is Format.JSON:
        near = {"flips": (fewest, most), "trials": alike, "outcomes": among_alike}
        print_json(
            {
                "trials": trials,
                "mean_flips": runs.mean_flips,
                "trials_by_flips": runs.runs,
                "outcomes": overall,
                "near_the_paper": near,
            }
        )
        return
    print_text(
        f"{trials} random flags of {by(SHAPE)} with {white} white cells; "
        f"{blocks} blocks of {by(sides)} at rate {rate}.",
        f"{runs.mean_flips:.1f} cells turn black on average. The paper reports {PRINTED_FLIPS}; "
        f"{percent(as_few / trials)} of the runs have as few.",
        "",
    )
    print_table(
        ("outcome", "all runs", f"runs with {fewest} to {most} flips: {alike}"),
        ((name, _frequency(overall[name], trials), _frequency(among_alike[name], alike)) for name in overall),
    )


def _frequency(count: int, trials: int) -> str:
    return f"{count} ({percent(count / trials)})" if trials else "-"

"""`workings voting breakdown`"""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workings.cli.options import Format, FormatOption, PlotOption, SchedulerOption, SeedOption
from workings.cli.output import note, print_json, print_table, print_text, progress
from workings.cli.voting.bounds import BOUND_NAMES
from workings.cli.voting.options import (
    BlockOption,
    ColoursOption,
    HeaderOption,
    RegionOption,
    TrialsOption,
    by,
    pair,
    percent,
    share,
)
from workings.derivations.errors import InputError, Unsolved

if TYPE_CHECKING:
    from workings.numeric.voting.breakdown import Breakdown
    from workings.numeric.voting.noise import Curves

_CURVE_ROWS = 11


def breakdown(
    grid: Annotated[Path | None, typer.Argument(help="Ballots to attack, in place of an even grid.")] = None,
    size: Annotated[
        str | None, typer.Option(metavar="SIDES", help="The even grid's sides. [default: 15]")
    ] = None,
    margin: Annotated[
        str | None, typer.Option(metavar="SHARE", help="A's lead in its every cell. [default: 10%]")
    ] = None,
    block: BlockOption = "3",
    region: RegionOption = "3",
    all_shifts: Annotated[
        bool, typer.Option("--all-shifts", help="The placement must overturn every shift.")
    ] = False,
    seconds: Annotated[
        float, typer.Option(min=0, help="The solver's time for each vote; 0 leaves it out.")
    ] = 10,
    trials: TrialsOption = 1000,
    colours: ColoursOption = None,
    header: HeaderOption = None,
    seed: SeedOption = 0,
    scheduler: SchedulerOption = None,
    plot: PlotOption = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """The fewest noise blocks that overturn a vote, and how it fares under random noise.

    Noise hands the leader's votes to the runner-up, who must win the nation or more than half of the
    regions. Blocks do not overlap.
    """
    from workings.numeric.runs import cluster
    from workings.numeric.voting import noise
    from workings.numeric.voting.ballots import read_grid
    from workings.numeric.voting.bounds import noise_bounds
    from workings.numeric.voting.breakdown import fewest_blocks
    from workings.numeric.voting.contest import Contest
    from workings.typeset.voting import curves, maps

    blocks, regions = pair(block, "--block"), pair(region, "--region")
    if grid is None:
        contest = Contest.even(pair(size or "15", "--size"), (1 + share(margin or "10%", "--margin")) / 2)
    elif size or margin:
        raise InputError("--size and --margin describe an even grid, so they do not go with a file")
    else:
        contest = Contest.of(read_grid(grid, colours=colours, header=header))
    with cluster(scheduler) as executor, progress("random noise") as tick:
        dropped = noise.random_blocks(
            contest, blocks, regions, trials=trials, seed=seed, executor=executor, progress=tick
        )
        sprinkled = noise.salt_and_pepper(
            contest, regions, trials=trials, seed=seed, executor=executor, progress=tick
        )
    limits = noise_bounds(contest.exposed.size, blocks, regions, *contest.shares)
    # A bound is shown only where its hypothesis holds.
    safe = {
        count: bound.blocks
        for count, bound in limits.regional.items()
        if (all_shifts or count != "shifting") and contest.wins_every_region(regions, count == "shifting")
    }
    worst: dict[str, Breakdown] = {}
    try:
        for name, sides in {"national": None, "regional": regions}.items() if seconds else ():
            worst[name] = fewest_blocks(contest, blocks, sides, all_shifts=all_shifts, seconds=seconds)
    except Unsolved as reason:
        note(f"The worst placement is left out: {reason}.")
    corners = worst["regional"].corners if "regional" in worst else None
    if plot:
        placement = maps.Placement(contest, blocks, regions, corners) if corners else None
        curves.breakdown_figure(dropped, sprinkled, safe, float(limits.even_noise), placement).save(plot)
    if format is Format.JSON:
        print_json(
            {
                "safe_blocks": safe,
                "fewest_blocks": {
                    name: {**asdict(each), "exact": each.exact} for name, each in worst.items()
                },
                "random_blocks": asdict(dropped),
                "salt_and_pepper": {**asdict(sprinkled), "tie": float(limits.even_noise)},
            }
        )
        return

    leader, rival = contest.shares
    print_text(
        f"{by(contest.shape)} cells, blocks of {by(blocks)}, regions of {by(regions)}; "
        f"the leader has {percent(leader)} and the runner-up {percent(rival)}.",
        "",
    )
    for name, each in worst.items():
        every = " on every shift" if all_shifts and name == "regional" else ""
        print_text(f"Fewest blocks that overturn the {name} vote{every}: {_fewest(each)}")
    for count, most in safe.items():
        print_text(f"Blocks that are surely borne ({BOUND_NAMES[count]}): {most}")
    if not safe:
        print_text("The regional bounds do not apply: they need equal regions, each won by the leader.")
    if corners:
        print_text(
            "", f"First cells of the blocks (row, column): {' '.join(f'({y},{x})' for y, x in corners)}"
        )
        print_text(*maps.text_placement(maps.Placement(contest, blocks, regions, corners)))
    print_text("", f"Overturned in {trials} trials of random blocks:")
    _print_curves("blocks", dropped, "{}")
    print_text(
        "", f"Overturned by salt and pepper (even noise ties the nation at {percent(limits.even_noise)}):"
    )
    _print_curves("noisy cells", sprinkled, "{:.2%}")


def _fewest(found: Breakdown) -> str:
    if found.at_least is None:
        return "none can"
    if found.exact:
        return str(found.at_least)
    most = "or more" if found.corners is None else f"to {len(found.corners)}"
    return f"{found.at_least} {most} (not settled in --seconds, or too large for the solver)"


def _print_curves(unit: str, curves: Curves, style: str) -> None:
    last = len(curves.levels) - 1
    shown = sorted({round(k * last / (_CURVE_ROWS - 1)) for k in range(_CURVE_ROWS)})
    print_table(
        (unit, "national", "regional"),
        (
            (
                style.format(curves.levels[k]),
                *(f"{c[k] / curves.trials:.1%}" for c in (curves.national, curves.regional)),
            )
            for k in shown
        ),
    )

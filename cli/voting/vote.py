"""`workings voting vote`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workings.cli.options import Format, FormatOption, PlotOption
from workings.cli.output import print_json, print_table, print_text
from workings.cli.voting.options import ColoursOption, HeaderOption, RegionOption, by, pair

if TYPE_CHECKING:
    from workings.numeric.voting.election import Tally


def vote(
    grid: Annotated[Path, typer.Argument(help="Ballots: a CSV file, rows of letters, or an image.")],
    region: RegionOption,
    shift: Annotated[str, typer.Option(metavar="ROW,COLUMN", help="Where the first region starts.")] = "0,0",
    all_shifts: Annotated[
        bool, typer.Option("--all-shifts", help="Count every shifted partition too.")
    ] = False,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many candidates a region backs.")] = 1,
    colours: ColoursOption = None,
    header: HeaderOption = None,
    plot: PlotOption = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Count a grid of ballots nationally and by regions, and draw the map.

    The grid wraps around. Where the region does not divide a side, the last region on that side is
    narrower, and has one vote like any other. A tied region backs none of the tied.
    """
    from workings.numeric.voting import election
    from workings.numeric.voting.ballots import read_grid
    from workings.typeset.voting import maps

    sides, start = pair(region, "--region"), pair(shift, "--shift")
    ballots = read_grid(grid, colours=colours, header=header)
    result = election.vote(ballots, sides, shift=start, top=top)
    shifted = election.vote_all_shifts(ballots, sides, top=top) if all_shifts else None
    if plot:
        maps.election_figure(result, shifted).save(plot)
    names = ballots.candidates
    if format is Format.JSON:
        reply = {
            "shape": ballots.shape,
            "region": sides,
            "shift": start,
            "national": _as_json(result.national),
            "regional": {**_as_json(result.regional), "tied_regions": result.tied_regions},
            "map": dict(zip(names, result.backed.astype(int), strict=True)),
        }
        if shifted:
            won = dict(zip(names, shifted.won, strict=True))
            reply["all_shifts"] = {**_as_json(shifted.partitions), "regions_won": won}
        print_json(reply)
        return

    print_text(f"{by(ballots.shape)} cells in {result.regional.total} regions of {by(sides)}.")
    for word, length, side in zip(("row", "column"), ballots.shape, sides, strict=True):
        if rest := length % side:
            print_text(
                f"The last {word} of regions is only {rest} across. Each has one vote like the others."
            )
    tallies = {"votes": result.national, "regions": result.regional}
    if shifted:
        tallies["partitions"] = shifted.partitions
    marks = maps.marks(names)
    print_text("")
    print_table(
        ("candidate", "mark", *tallies),
        ((name, marks[name], *(str(tally.counts[name]) for tally in tallies.values())) for name in names),
    )
    tied = f"; {result.tied_regions} tied" if result.tied_regions else ""
    print_text("", f"National: {_outcome(result.national, 'votes')}.")
    print_text(f"Regional: {_outcome(result.regional, 'regions')}{tied}.")
    if shifted:
        ties = shifted.partitions.total - sum(shifted.partitions.counts.values())
        print_text(
            f"All shifts: {_outcome(shifted.partitions, 'partitions')}{f'; {ties} tied' if ties else ''}."
        )
    print_text("", "Regions ('.' is a tie):", *maps.text_map(result.backed, names))
    if shifted:
        print_text("", "The winner under each shift:", *maps.text_map(shifted.winners, names))


def _outcome(tally: Tally, unit: str) -> str:
    most = f"{max(tally.counts.values())} of {tally.total} {unit}"
    if tally.winner is None:
        return f"a tie between {' and '.join(tally.leaders)}, each with {most}"
    return f"{tally.winner} wins with {most}{'' if tally.majority else ', short of a majority'}"


def _as_json(tally: Tally) -> dict[str, object]:
    return {
        "winner": tally.winner,
        "leaders": tally.leaders,
        "majority": tally.majority,
        "counts": tally.counts,
        "total": tally.total,
    }

"""`workings voting bounds`"""

from dataclasses import asdict
from typing import Annotated

import typer

from workings.cli.options import Format, FormatOption, PlotOption
from workings.cli.output import print_json, print_table, print_text
from workings.cli.voting import options
from workings.cli.voting.options import BlockOption, RegionOption, by, figure, pair, percent

BOUND_NAMES = {
    "fixed": "any partition, Theorem 2.2",
    "tight": "any partition, tight count",
    "shifting": "best shift, Theorem 2.5",
}


def bounds(
    cells: Annotated[int, typer.Option(min=1, max=10**18, metavar="N", help="Cells in the nation.")] = 10_000,
    block: BlockOption = "10",
    region: RegionOption = "10",
    margin: Annotated[str, typer.Option(metavar="SHARE", help="A's lead over B, as 0.1 or 10%.")] = "10%",
    share: Annotated[
        str | None, typer.Option(metavar="SHARE", help="A's share, if there are more than two candidates.")
    ] = None,
    plot: PlotOption = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """How much noise each vote is sure to bear, and the paper's Tables 1 and 2."""
    from workings.derivations.results import Table
    from workings.derivations.voting.bounds import table_1, table_2
    from workings.numeric.voting.bounds import noise_bounds

    blocks, regions, lead = (
        pair(block, "--block"),
        pair(region, "--region"),
        options.share(margin, "--margin"),
    )
    leader = (1 + lead) / 2 if share is None else options.share(share, "--share")
    found = noise_bounds(cells, blocks, regions, leader, leader - lead)
    tables = {result.title: result.formula for result in (table_1(), table_2())}
    if plot:
        from workings.typeset.voting.curves import bounds_figure

        bounds_figure(blocks, regions).save(plot)
    if format is Format.JSON:
        regional = {
            count: {
                name: value if name == "blocks" else float(value) for name, value in asdict(bound).items()
            }
            for count, bound in found.regional.items()
        }
        printed = [
            {
                "title": title,
                "header": table.header,
                "rows": [[name, *map(int, row)] for name, *row in table.rows],
            }
            for title, table in tables.items()
            if isinstance(table, Table)
        ]
        national = {"votes": float(found.national_votes), "even_noise": float(found.even_noise)}
        print_json({"national": national, "regional": regional, "tables": printed})
        return
    print_text(
        f"{cells} cells, blocks of {by(blocks)}, regions of {by(regions)}; "
        f"A has {percent(leader)} and B {percent(leader - lead)}.",
        "",
        f"National: tied by {figure(found.national_votes)} flipped votes, "
        f"or by even noise on {percent(found.even_noise)} of the cells.",
        "Regional: A wins below these amounts of noise, if A wins every clean region.",
        "",
    )
    print_table(
        ("bound", "noisy cells", "flipped votes*", "safe blocks", "beats national below"),
        (
            (
                BOUND_NAMES[count],
                figure(b.area),
                figure(b.votes),
                str(b.blocks),
                f"{percent(b.crossover)} margin",
            )
            for count, b in found.regional.items()
        ),
    )
    print_text("* If the noisy cells hold at least A's national share.")
    for title, table in tables.items():
        assert isinstance(table, Table)
        print_text("", title)
        print_table([str(name) for name in table.header], ([str(cell) for cell in row] for row in table.rows))

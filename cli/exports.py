"""`workings latex` and `workings report`."""

from pathlib import Path
from typing import Annotated

import typer

from workings.cli.options import SECONDS, DigitsOption, FixOption, SecondsOption, SeedOption
from workings.cli.output import counter, note, print_text


def latex(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[TARGET]...", help="A study, a name in one, or a .py file.")
    ] = None,
    folder: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where to write.")] = Path(
        "latex"
    ),
    standalone: Annotated[
        bool, typer.Option("--standalone", help="Write a whole document for each target too.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if a file is stale.")
    ] = False,
    fixings: FixOption = None,
    digits: DigitsOption = 4,
    decimal_comma: Annotated[bool, typer.Option("--decimal-comma", help="Write 3,26 for 3.26.")] = False,
    ems: Annotated[
        int,
        typer.Option("--width", min=18, max=200, metavar="EMS", help="The text width over the font size."),
    ] = 32,
    seed: SeedOption = 0,
    seconds: SecondsOption = SECONDS,
) -> None:
    """Write checked formulas and numbers as LaTeX.

    With no target, it writes those of every study.
    """
    from workings.typeset.contents import fix_symbols, gather
    from workings.typeset.package import latex_files, stale, write_all

    with counter("checking") as tick:
        contents = gather(targets or (), seed=seed, seconds=seconds, documents=False, tick=tick)
    contents = fix_symbols(contents, fixings or ())
    files = latex_files(contents, standalone=standalone, ems=ems, digits=digits, decimal_comma=decimal_comma)
    changed = stale(folder, files) if check else write_all(folder, files)
    print_text(
        *[f"{'stale' if check else 'wrote'} {path}" for path in changed] or [f"{folder} is up to date"]
    )
    failures = [finding for target in contents for finding in target.failures]
    for finding in failures:
        note(f"{finding.name}: {finding.verdict}, so it is not exported: {finding.message}")
    raise typer.Exit(int(bool(failures or (check and changed))))


def report(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[TARGET]...", help="Anything that `check` takes.")
    ] = None,
    file: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to write.")] = Path(
        "report.html"
    ),
    seed: SeedOption = 0,
    seconds: SecondsOption = SECONDS,
) -> None:
    """Write the audit as one HTML file.

    With no target, it reports on every study.
    """
    from workings.typeset.contents import gather
    from workings.typeset.files import require_ours, write
    from workings.typeset.report import report_page

    require_ours(file)
    with counter("checking") as tick:
        contents = gather(targets or (), seed=seed, seconds=seconds, tick=tick)
    write(file, report_page(contents))
    print_text(f"wrote {file}")
    failures = [finding for target in contents for finding in target.failures]
    for finding in failures:
        note(f"{finding.name}: {finding.verdict}")
    empty = [target.name for target in contents if target.review and target.review.is_empty]
    for name in empty:
        note(f"error: no mathematics was read in {name}")
    raise typer.Exit(int(bool(failures or empty)))

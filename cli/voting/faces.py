"""`workings voting faces`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from workings.cli.options import Format, FormatOption, PlotOption, SchedulerOption, SeedOption
from workings.cli.output import print_json, print_table, print_text, progress
from workings.cli.voting.options import TrialsOption


class Method(StrEnum):
    """The methods that the command can compare."""

    EIGENFACES = "eigenfaces"
    PIXELS = "pixels"
    GABOR = "gabor"
    POOLED = "pooled"
    ROBUST = "robust"


def faces(
    folder: Annotated[Path, typer.Argument(help="Holds one folder of photographs for each person.")],
    method: Annotated[
        list[Method] | None,
        typer.Option(case_sensitive=False, help="Repeat for several. [default: eigenfaces, robust]"),
    ] = None,
    regions: Annotated[
        list[int] | None, typer.Option(min=1, metavar="N", help="Repeat for several. [default: 1 to 1600]")
    ] = None,
    components: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Eigenfaces to keep. [default: all]")
    ] = None,
    people: Annotated[int, typer.Option(min=2, metavar="N", help="People in each trial.")] = 16,
    white: Annotated[
        bool, typer.Option("--white", help="Paint only white discs, not black ones too.")
    ] = False,
    tune: Annotated[
        bool, typer.Option("--tune", help="Choose the two constants of robust on other people too.")
    ] = False,
    trials: TrialsOption = 20,
    seed: SeedOption = 0,
    scheduler: SchedulerOption = None,
    plot: PlotOption = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Recognise faces under disc noise, on the whole image and by regions.

    --plot draws the counterparts of the paper's Figures 3 to 6 on one page.
    """
    from workings.numeric.runs import cluster
    from workings.numeric.voting import faces as experiment
    from workings.numeric.voting.faces import LEVELS, REGION_COUNTS, Fill, mean_and_error
    from workings.numeric.voting.images import read_faces

    albums = read_faces(folder)
    known = experiment.standard_methods(components)
    shown = method or [Method.EIGENFACES, *[Method.ROBUST] * (not tune)]
    methods = {name.value: known[name] for name in shown}
    variants = experiment.robust_variants(components) if tune else {}
    fill: Fill = "white" if white else "solid"
    with cluster(scheduler) as executor, progress("trials") as tick:
        runs = experiment.face_experiment(
            albums,
            methods | variants,
            regions=[1, *(regions or REGION_COUNTS)],
            people=people,
            trials=trials,
            fill=fill,
            seed=seed,
            executor=executor,
            progress=tick,
        )
    if plot:
        from workings.typeset.voting.faces import faces_figure

        faces_figure(runs, list(methods), next(iter(albums.values()))[0], fill, seed).save(plot)
    (rates, errors), (right, _) = mean_and_error(runs.recognised), mean_and_error(runs.right_regions)
    tests = [(p, photo, k, level) for p, photo in enumerate(runs.photos) for k, level in enumerate(LEVELS)]
    held = runs.held_out()
    if format is Format.JSON:
        rows = [
            {"photo": photo, "noise": level, **setting._asdict()}
            | {"recognised": rates[p, k, s], "error": errors[p, k, s], "right_regions": right[p, k, s]}
            for p, photo, k, level in tests
            for s, setting in enumerate(runs.settings)
        ]
        scores = held and {
            "chosen": [setting._asdict() for setting in held.chosen],
            "regional": held.regional.mean(),
            "global": held.whole.mean(),
        }
        print_json({"people": runs.people, "trials": trials, "rates": rows, "held_out": scores})
        return
    print_text(
        f"Per cent recognised ± standard error: {trials} trials, {runs.people} of {len(albums)} people.",
        "Columns: the training photo or another, and the share of noisy pixels.",
    )
    for name in methods:
        print_text("", name)
        print_table(
            ("regions", *(f"{photo} {level:.0%}" for _, photo, _, level in tests)),
            (
                (
                    str(count),
                    *(f"{100 * rates[p, k, s]:.1f} ± {100 * errors[p, k, s]:.1f}" for p, _, k, _ in tests),
                )
                for s, (each, count) in enumerate(runs.settings)
                if each == name
            ),
        )
    print_text("")
    if held:
        chosen = " and ".join(f"{name} on {count} regions" for name, count in dict.fromkeys(held.chosen))
        (best, best_error), (whole, whole_error) = mean_and_error(held.regional), mean_and_error(held.whole)
        print_text(
            f"Chosen on each half of the people for another photo at 25%: {chosen}.",
            f"Scored on the other half: {best:.1%} ± {100 * best_error:.1f}, "
            f"against {whole:.1%} ± {100 * whole_error:.1f} for global eigenfaces"
            + (f", or {best / whole:.2f} times as many." if whole else "."),
        )
    else:
        print_text(
            f"No setting is chosen: that takes eigenfaces, and {2 * runs.people} people "
            "with two photos each, so as to score it on others."
        )

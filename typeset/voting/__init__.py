"""The figures of the voting study."""

from workings.derivations.catalog import Catalog
from workings.typeset.figures import Figure

__all__ = ["FIGURES"]

# The commands import this package too, so each figure imports only what it needs.
FIGURES: Catalog[Figure] = Catalog()


@FIGURES.add("voting.three-cases")
def _three_cases() -> Figure:
    from workings.typeset.voting.audit import cases_figure

    return cases_figure()


@FIGURES.add("voting.bounds")
def _bounds() -> Figure:
    from workings.typeset.voting.curves import bounds_figure

    return bounds_figure((4, 4), (3, 3))


@FIGURES.add("voting.counterexamples")
def _counterexamples() -> Figure:
    from workings.typeset.voting.audit import counterexamples_figure

    return counterexamples_figure()


@FIGURES.add("voting.breakdown")
def _breakdown() -> Figure:
    from workings.numeric.voting import Contest, noise_bounds, random_blocks, salt_and_pepper
    from workings.typeset.voting.curves import breakdown_figure

    contest, side, trials = Contest.even(100, 0.55), 10, 400
    bounds = noise_bounds(contest.exposed.size, side, side, *contest.shares)
    blocks = random_blocks(contest, side, side, trials=trials, executor=1)
    salt = salt_and_pepper(contest, side, trials=trials, executor=1)
    caption = (
        f"A margin of 10% in each of 100×100 cells, with blocks and regions of {side}×{side}; "
        f"{trials} trials. Regions bear more noise in blocks, and about as much when it is scattered."
    )
    safe = bounds.regional["fixed"].blocks
    return breakdown_figure(blocks, salt, {"fixed": safe}, float(bounds.even_noise), caption=caption)


@FIGURES.add("voting.flag")
def _flag() -> Figure:
    from workings.numeric.voting import Grid, flag_experiment
    from workings.typeset.voting.flags import flag_figure
    from workings.verify.voting.grids import FLAG_AFTER, FLAG_BEFORE

    before, after = (Grid(Grid.of(rows).cells, ("Black", "White")) for rows in (FLAG_BEFORE, FLAG_AFTER))
    caption = (
        "Above, a flag constructed to have the paper's counts. Below, the same noise on 50,000 random flags."
    )
    return flag_figure(before, after, flag_experiment(trials=50_000, executor=1), caption)

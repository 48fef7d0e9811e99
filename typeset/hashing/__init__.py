"""The hashing study's figures: the paper's, drawn anew from short runs, and ours."""

from collections.abc import Callable
from functools import partial

from workings.derivations import Catalog
from workings.numeric import hashing
from workings.typeset.figures import Figure
from workings.typeset.hashing.curves import paper_roc
from workings.typeset.hashing.experiments import outcome_figure
from workings.typeset.hashing.matching import example_figure

__all__ = ["FIGURES"]

FIGURES: Catalog[Figure] = Catalog()

_EXPERIMENTS: dict[str, tuple[Callable[[hashing.Setting, hashing.Run], hashing.Outcome], int]] = {
    "spread": (hashing.spread_histogram, 30_000),
    "weights": (hashing.weight_histograms, 100_000),
    "table": (hashing.moment_table, 15_000),
    "variance": (hashing.variance_sources, 10_000),
    "rates": (hashing.rate_curves, 10_000),
}


def _simulated(name: str) -> Figure:
    experiment, trials = _EXPERIMENTS[name]
    return outcome_figure(name, experiment(hashing.Setting(), hashing.Run(trials)))


for _name in _EXPERIMENTS:
    FIGURES.add(f"hashing.{_name}")(partial(_simulated, _name))
FIGURES.add("hashing.roc-one-disc")(partial(paper_roc, 4, (1, 10, 100, 1000), 0.0))
FIGURES.add("hashing.roc-clear")(partial(paper_roc, 13, (10, 50, 100, 500), 0.0))
FIGURES.add("hashing.roc-occluded")(partial(paper_roc, 13, (10, 50, 100, 500), 0.25))
FIGURES.add("hashing.match")(example_figure)

"""The voting paper's results, derived from its model of a nation, its regions and its noise."""

from functools import partial

from workings.derivations.catalog import Catalog
from workings.derivations.results import Result
from workings.derivations.voting import bounds, counts
from workings.derivations.voting.premises import RECTANGULAR

__all__ = ["RESULTS"]

RESULTS: Catalog[Result] = Catalog()

RESULTS.add("voting.ceiling-sum")(counts.ceiling_sum)
RESULTS.add("voting.regions-met.at-offset")(counts.regions_met)
RESULTS.add("voting.regions-met.most")(counts.most_regions_met)
RESULTS.add("voting.shifting.three-cases")(counts.three_cases)
RESULTS.add("voting.shifting.total")(counts.shifting_total)
RESULTS.add("voting.national.votes")(bounds.national_votes)
RESULTS.add("voting.national.even-noise")(bounds.even_noise)
for _count in bounds.COUNTS:
    RESULTS.add(f"voting.{_count}.area-ratio")(partial(bounds.area_ratio, _count))
    RESULTS.add(f"voting.{_count}.safe-area")(partial(bounds.safe_area, _count))
    RESULTS.add(f"voting.{_count}.votes")(partial(bounds.regional_votes, _count))
    RESULTS.add(f"voting.{_count}.crossover")(partial(bounds.crossover, _count))
RESULTS.add("voting.rectangular.total")(partial(counts.shifting_total, RECTANGULAR))
RESULTS.add("voting.rectangular.tight")(partial(bounds.safe_area, "tight", RECTANGULAR))
RESULTS.add("voting.rectangular.shifting")(partial(bounds.safe_area, "shifting", RECTANGULAR))
RESULTS.add("voting.table-1")(bounds.table_1)
RESULTS.add("voting.table-2")(bounds.table_2)

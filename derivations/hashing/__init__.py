"""The hashing paper's results, derived from its model of noise, occlusion and clutter."""

from functools import partial

from workings.derivations import Catalog, Result
from workings.derivations.hashing import densities, evidence, moments, projection, questions, segments
from workings.derivations.hashing.premises import BASIS, m

__all__ = ["RESULTS"]

RESULTS: Catalog[Result] = Catalog()

RESULTS.add("hashing.spread")(projection.spread_result)
RESULTS.add("hashing.least-spread")(projection.least_spread)
RESULTS.add("hashing.radial-law")(projection.radial_result)
RESULTS.add("hashing.miss-rate")(projection.miss_rate)
RESULTS.add("hashing.prior.mass")(moments.prior_result)
for _side in ("true", "false"):
    _name = f"hashing.{_side}-weight"
    RESULTS.add(f"{_name}.fixed-spread")(partial(densities.at_spread, _side))
    RESULTS.add(f"{_name}.law")(partial(densities.normalised, _side))
    RESULTS.add(f"{_name}.narrow-law")(partial(densities.normalised, _side, wide=False))
    RESULTS.add(f"{_name}.density")(partial(densities.density, _side))
    for _order, _moment in enumerate(("mean", "second-moment"), 1):
        RESULTS.add(f"{_name}.{_moment}")(partial(moments.moment, _side, _order))
        RESULTS.add(f"{_name}.{_moment}-pieces")(partial(moments.moment_by_pieces, _side, _order))
    RESULTS.add(f"{_name}.variance")(partial(moments.variance, _side))
RESULTS.add("hashing.discs.law")(partial(densities.normalised_among, m - BASIS))
RESULTS.add("hashing.discs.density")(partial(densities.density, "false", m - BASIS))
RESULTS.add("hashing.discs.variance")(partial(moments.variance, "false", m - BASIS))
RESULTS.add("hashing.model-limit")(moments.model_limit)
for _side in ("true", "false"):
    RESULTS.add(f"hashing.{_side}-total.mean")(partial(moments.total_mean, _side))
    RESULTS.add(f"hashing.{_side}-total.variance")(partial(moments.total_variance, _side))
RESULTS.add("hashing.true-total.mean-with-clutter")(moments.mean_with_clutter)
RESULTS.add("hashing.shared-noise")(questions.shared_noise)
RESULTS.add("hashing.normal.points-needed")(questions.points_needed)
RESULTS.add("hashing.density-ratio")(questions.density_ratio)
RESULTS.add("hashing.best-weight")(questions.best_weight)
RESULTS.add("hashing.least-cost")(questions.least_cost_weight)
RESULTS.add("hashing.heavy-noise.law")(partial(densities.normalised, "heavy"))
RESULTS.add("hashing.heavy-noise.mean")(questions.outlier_mean)
RESULTS.add("hashing.search.tail-factor")(evidence.tail_factor)
RESULTS.add("hashing.segment.basis-determinant")(segments.basis_determinant)
RESULTS.add("hashing.segment.variance")(segments.residual_variance)
RESULTS.add("hashing.segment.law")(segments.residual_law)

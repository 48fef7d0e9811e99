"""The hashing paper's results, derived from its model of noise, occlusion and clutter."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sympy import Rational

from workings.derivations import Catalog, Law, Result
from workings.derivations.hashing import evidence, moments, projection, questions, segments, weights
from workings.derivations.hashing.premises import BASIS, m, s1, s2

__all__ = ["RESULTS"]

RESULTS: Catalog[Result] = Catalog()


def _law(name: str, title: str, derive: Callable[[], Law]) -> None:
    RESULTS.add(f"hashing.{name}")(lambda: moments.law_result(title, derive()))


def _narrow(title: str, derive: Callable[[bool], Law]) -> Result:
    """The paper's values are in the other case, so this one is drawn for a narrower prior."""
    found = moments.law_result(f"{title}, when the prior is narrow", derive(False))
    return replace(found, values={**found.values, s1: Rational(3), s2: Rational(6)})


RESULTS.add("hashing.spread")(projection.spread_result)
RESULTS.add("hashing.least-spread")(projection.least_spread)
_law("radial-law", "The distance of a point from its projection", projection.radial_law)
RESULTS.add("hashing.miss-rate")(projection.miss_rate)
RESULTS.add("hashing.prior.mass")(moments.prior_result)
for _side, _fixed, _mixed in (
    ("true", weights.true_weight_at_spread, weights.true_weight),
    ("false", weights.false_weight_at_spread, weights.false_weight),
):
    _name, _title = f"hashing.{_side}-weight", f"The law of a {_side} weight"
    _law(f"{_side}-weight.fixed-spread", f"{_title} at a fixed σe", _fixed)
    _law(f"{_side}-weight.law", f"{_title}, with the prior normalised", _mixed)
    RESULTS.add(f"{_name}.narrow-law")(partial(_narrow, _title, _mixed))
    RESULTS.add(f"{_name}.density")(partial(moments.density, _side))
    for _order, _moment in enumerate(("mean", "second-moment"), 1):
        RESULTS.add(f"{_name}.{_moment}")(partial(moments.moment, _side, _order))
        RESULTS.add(f"{_name}.{_moment}-pieces")(partial(moments.moment_by_pieces, _side, _order))
    RESULTS.add(f"{_name}.variance")(partial(moments.variance, _side))
_law("discs.law", "The law of a false weight among m − 3 disjoint discs", weights.discs_weight)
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
_law("heavy-noise.law", "The law of a true weight under heavy-tailed noise", weights.outlier_weight)
RESULTS.add("hashing.heavy-noise.mean")(questions.outlier_mean)
RESULTS.add("hashing.search.tail-factor")(evidence.tail_factor)
RESULTS.add("hashing.segment.basis-determinant")(segments.basis_determinant)
RESULTS.add("hashing.segment.variance")(segments.residual_variance)
RESULTS.add("hashing.segment.law")(segments.residual_law)

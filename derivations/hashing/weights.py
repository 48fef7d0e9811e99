"""The laws of one point's weight, under the prior of σe normalised to mass 1.

Each is derived as the paper does it, first at a fixed σe. Each keeps the bare premises as its
problem, so that sampling it uses no derived density of a weight.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from sympy import Expr, Piecewise, S, Symbol, exp, sqrt, together

from workings.derivations import Assumptions, Law, integral, law_of, problem_of
from workings.derivations.hashing.premises import (
    BASIS,
    CUT_OFF_WEIGHT,
    DISC_AREA,
    OUTLIER_WIDTH,
    PRIOR,
    WEIGHT,
    R,
    b,
    c,
    domain,
    epsilon,
    k,
    m,
    r,
    s1,
    s2,
    sigma_e,
    v,
)
from workings.derivations.laws import Atom, Distribution, Problem
from workings.derivations.laws.expectations import MomentWorking

# Which of the two inner breakpoints comes first. The paper has only the wide case.
WIDE = s2 > s1 * exp(k**2 / 4)
NARROW = s2 < s1 * exp(k**2 / 4)
DISC_FITS = DISC_AREA < R**2

occluded, hit, outlier = (Symbol(name, real=True) for name in ("o", "h", "w"))

SEEN_WEIGHT = (1 - occluded) * CUT_OFF_WEIGHT
MODEL_POINT = {r: Distribution("Rayleigh", (sigma_e,)), occluded: Distribution("Bernoulli", (c,))}
NOISY_MODEL_POINT = {
    outlier: Distribution("Bernoulli", (epsilon,)),
    **MODEL_POINT,
    r: Distribution("Rayleigh", (sigma_e * (1 + (OUTLIER_WIDTH - 1) * outlier),)),
}
# Uniform in the disc: the ring at r has its share of the disc's area.
POINT_IN_DISC = {
    r: Distribution("Density", (DISC_AREA.subs(k, r / sigma_e).diff(r) / DISC_AREA, S.Zero, k * sigma_e))
}


@cache
def prior_mass() -> MomentWorking:
    """The mass of the prior as the paper prints it."""
    mass = integral(PRIOR, (sigma_e, s1, s2), domain(b, s2))
    return mass._replace(formula=together(mass.formula))  # in this form it cancels


def _spread(density: Expr) -> dict[Symbol, Distribution]:
    return {sigma_e: Distribution("Density", (density, s1, s2))}


def prior() -> Expr:
    """The normalised prior's density."""
    return PRIOR / prior_mass().formula


@cache
def prior_law() -> Law:
    """The law of σe."""
    return law_of(sigma_e, _spread(prior()), domain(s2), name="S")


@cache
def hit_chance() -> MomentWorking:
    """The chance that a clutter point falls in one disc. As in the paper, no disc is cut by the border."""
    return integral(DISC_AREA / R**2 * prior(), (sigma_e, s1, s2), domain(s2, k, R))


def _hit_spread() -> dict[Symbol, Distribution]:
    """σe of a disc that was hit, by Bayes' rule: wide discs are hit more often."""
    return _spread(DISC_AREA / R**2 * prior() / hit_chance().formula)


@cache
def true_problem(*conditions: Any) -> Problem:
    """The weight of a model point in its own disc."""
    return problem_of(SEEN_WEIGHT, _spread(prior()) | MODEL_POINT, domain(s2, k, c, *conditions))


def outlier_problem(*conditions: Any) -> Problem:
    """The same, when a share ε of the residuals is wider than the weight expects."""
    return problem_of(
        SEEN_WEIGHT, _spread(prior()) | NOISY_MODEL_POINT, domain(s2, k, c, epsilon, *conditions)
    )


@cache
def false_problem(discs: Expr, *conditions: Any) -> Problem:
    """The weight of a clutter point among some discs. They are disjoint, so their areas add."""
    covered, place = discs * R**2 * hit_chance().formula, Symbol("a", real=True)
    in_disc = Distribution("PowerFunction", (S(2), S.Zero, k * sigma_e))  # the area within r grows as r²
    given = {place: Distribution("Uniform", (S.Zero, R**2))} | _hit_spread() | {r: in_disc}
    weight = Piecewise((WEIGHT, place < covered), (0, True))
    return problem_of(weight, given, domain(sqrt(covered) < R, *conditions))


def centred_disc_problem(*conditions: Any) -> Problem:
    """The weight of a point that is uniform in the image, for a disc at the centre. It is only sampled."""
    x, y = Symbol("x", real=True), Symbol("y", real=True)
    given = _spread(prior()) | dict.fromkeys((x, y), Distribution("Uniform", (-R / 2, R / 2)))
    return problem_of(CUT_OFF_WEIGHT.subs(r, sqrt(x**2 + y**2)), given, domain(2 * k * s2 <= R, *conditions))


@cache
def true_weight_at_spread() -> Law:
    """A model point's weight at a fixed σe."""
    return law_of(SEEN_WEIGHT, MODEL_POINT, domain(sigma_e, k, c), name="U")


@cache
def weight_in_disc() -> Law:
    """The weight of a point that is uniform in a disc of fixed σe."""
    return law_of(WEIGHT, POINT_IN_DISC, domain(sigma_e, k), name="U")


@cache
def false_weight_at_spread() -> Law:
    """A clutter point's weight for one disc of fixed σe."""
    given = POINT_IN_DISC | {hit: Distribution("Bernoulli", (DISC_AREA / R**2,))}
    return law_of(hit * WEIGHT, given, domain(DISC_FITS), name="U")


@cache
def outlier_weight_at_spread() -> Law:
    """A model point's weight at a fixed σe, under heavy-tailed noise."""
    return law_of(SEEN_WEIGHT, NOISY_MODEL_POINT, domain(sigma_e, k, c, epsilon), name="U")


def _ordering(wide: bool) -> Any:
    return WIDE if wide else NARROW


def _mixed(fixed: Law, spread: dict[Symbol, Distribution], known: Assumptions, name: str) -> Law:
    """A law at a fixed σe, mixed over σe."""
    return replace(law_of(fixed.name, {**spread, fixed.name: fixed}, known, name=name), steps=())


def true_weight(wide: bool = True) -> Law:
    """A model point's weight, with occlusion."""
    return _over_prior(true_weight_at_spread, true_problem, "V", wide)


def outlier_weight(wide: bool = True) -> Law:
    """A model point's weight, with occlusion and heavy-tailed noise."""
    return _over_prior(outlier_weight_at_spread, outlier_problem, "V_w", wide)


@cache
def _over_prior(fixed: Callable[[], Law], premises: Callable[[Any], Problem], name: str, wide: bool) -> Law:
    problem = premises(_ordering(wide))
    law = _mixed(fixed(), _spread(prior()), problem.assumptions, name)
    return replace(law, problem=problem)


@cache
def _hit_weight(wide: bool) -> Law:
    return _mixed(weight_in_disc(), _hit_spread(), domain(_ordering(wide)), "V")


def false_weight(wide: bool = True) -> Law:
    """A clutter point's weight for one disc."""
    return among_discs(S.One, wide)


def discs_weight(wide: bool = True) -> Law:
    """A clutter point's weight among the m − 3 discs."""
    return among_discs(m - BASIS, wide)


@cache
def among_discs(discs: Expr, wide: bool) -> Law:
    """A clutter point's weight among any number of disjoint discs."""
    name = Symbol("V_Hbar" if discs == 1 else "V_m", real=True)
    inside, problem = _hit_weight(wide), false_problem(discs, _ordering(wide))
    chance = discs * hit_chance().formula
    pieces = tuple(replace(piece, formula=chance * piece.formula) for piece in inside.pieces)
    return Law(v, pieces, (Atom(S.Zero, 1 - chance),), problem.assumptions, (), problem, name)

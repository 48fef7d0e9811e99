"""Answers to the questions that the paper leaves open."""

from dataclasses import replace
from functools import cache

from sympy import Eq, Expr, Function, Limit, S, Symbol, exp, log, oo

from workings.derivations import Result, Step
from workings.derivations.calculus.equations import roots
from workings.derivations.hashing import weights
from workings.derivations.hashing.densities import NAMES, at_spread
from workings.derivations.hashing.moments import moment, result
from workings.derivations.hashing.premises import COORDINATES, alpha, beta, sigma_e, v
from workings.derivations.hashing.projection import covariance, residual
from workings.derivations.laws.step_names import density_of, given

_AT_SPREAD = weights.true_weight_at_spread, weights.false_weight_at_spread
skewness, z, clutter, cost = (Symbol(name, positive=True) for name in ("gamma", "z", "N", "C"))
chance = Symbol("p", positive=True)  # that a hypothesis is true


@cache
def density_ratio() -> Result:
    """The density of a true weight over that of a false one, which is the same on every piece."""
    true, false = at_spread("true"), at_spread("false")
    above, below = (law().pieces[0].formula.subs(law().variable, v) for law in _AT_SPREAD)
    symbol = density_of(NAMES["true"], v) / density_of(NAMES["false"], v)
    at_a_spread = density_of(NAMES["true"], given(v, sigma_e)) / density_of(NAMES["false"], given(v, sigma_e))
    reason = "The two weights have the same range, and there"
    steps = (
        Step(reason, at_a_spread, above / below, role="law"),
        Step("That is free of σe, so averaging over any prior keeps it", symbol, above / below, role="law"),
    )
    return result("The ratio of the two densities", symbol, above / below, *true.steps, *false.steps, *steps)


@cache
def best_weight() -> Result:
    """The log likelihood ratio that one image point adds, among N clutter points."""
    ratio = density_ratio()
    symbol, (true, false) = Function("w")(v), (density_of(NAMES[side], v) for side in ("true", "false"))
    intensities = (clutter * false + true) / (clutter * false)
    best = log(1 + (intensities.expand() - 1).subs(true, ratio.formula * false))
    heavy = Limit(clutter * best, clutter, oo)
    reason = (
        "Take the points in a disc as a Poisson process, with N clutter points "
        "in the image. A point then adds "
        "to the log likelihood ratio the logarithm of its intensity with the model over that without"
    )
    steps = (
        *ratio.steps,
        Step(reason, symbol, log(intensities), role="law"),
        Step("", symbol, best, role="law"),
        Step("In heavy clutter that is proportional to the paper's weight", heavy, heavy.doit()),
    )
    return result("The best weight, by Neyman and Pearson's lemma", symbol, best, *steps)


@cache
def least_cost_weight() -> Result:
    """The threshold of least expected cost for one disc and one point."""
    theta, ratio = Symbol("theta", positive=True), density_ratio()
    quotient: Expr = ratio.formula
    gain, loss = chance * cost * quotient.subs(v, theta), 1 - chance
    level = loss / gain.diff(theta)
    reason = (
        "Let a hypothesis be true with the chance p, and let a miss cost as much as C false alarms. "
        "At the best threshold θ, accepting and rejecting cost the same"
    )
    steps = (
        *ratio.steps,
        Step(reason, gain, loss, role="premise"),
        Step("so", theta, level, (Eq(gain, loss),)),
    )
    return result(
        "The threshold of least cost, for one point", theta, level, *steps, conditions=(chance < 1,)
    )


@cache
def points_needed() -> Result:
    """The N at which the first term of Cramér's series doubles the normal tail at z."""
    excess = exp(skewness * z**3 / (6 * clutter**S.Half))
    count = roots(excess - 2, clutter)[0].value
    reason = (
        "Take a sum of N terms of skewness γ, at z standard deviations above its mean. "
        "By Cramér's theorem, its tail exceeds the normal one, to first order, by the factor"
    )
    steps = (
        Step(reason, Symbol("F"), excess, role="premise"),
        Step("It is 2 where", excess, S(2), role="premise"),
        Step("so", clutter, count, (Eq(excess, 2),)),
    )
    return result(
        "The points that bring the normal tail within a factor of 2, to first order", clutter, count, *steps
    )


@cache
def outlier_mean() -> Result:
    """The mean of a true weight under heavy-tailed noise, with the prior normalised."""
    mean = moment("heavy", 1, weights.prior())
    return replace(mean, title="The mean of a true weight under heavy-tailed noise")


@cache
def shared_noise() -> Result:
    """The covariance of two points' residuals, which the paper takes as independent."""
    other = {alpha: Symbol("alpha2", real=True), beta: Symbol("beta2", real=True)}
    first, second = residual(), residual(tuple(x.subs(other) for x in COORDINATES), Symbol("e4", real=True))
    names = Symbol("X"), Symbol("X2")
    symbol, formula = Function("Cov")(*names), covariance(first, second)
    reason = (
        "Two points in one basis, at (α, β) and (α₂, β₂), with errors e0 and e4 of their "
        "own, have the residuals X and X2, where"
    )
    steps = (
        Step(reason, names[0], first, role="definition"),
        Step(reason, names[1], second, role="definition"),
        Step(
            "Only the three errors of the basis are in both, and each has the variance σ². Hence",
            symbol,
            formula,
            role="law",
        ),
    )
    return result("The covariance of two residuals", symbol, formula, *steps)

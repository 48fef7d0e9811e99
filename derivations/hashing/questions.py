"""Answers to the questions that the paper leaves open."""

from functools import cache

from sympy import Eq, Expr, Function, Limit, S, Symbol, exp, log, oo

from workings.derivations import Result, Step, expectation
from workings.derivations.calculus.roots import roots
from workings.derivations.hashing import weights
from workings.derivations.hashing.moments import result
from workings.derivations.hashing.premises import COORDINATES, alpha, beta, v
from workings.derivations.hashing.projection import covariance, residual
from workings.derivations.laws.notation import E, density_of

skewness, z, clutter, cost = (Symbol(name, positive=True) for name in ("gamma", "z", "N", "C"))
chance = Symbol("p", positive=True)  # that a hypothesis is true


@cache
def density_ratio() -> Result:
    """The density of a true weight over that of a false one, which is the same on every piece."""
    true, false = weights.true_weight_at_spread(), weights.false_weight_at_spread()
    quotient = (true.pieces[0].formula / false.pieces[0].formula).subs(true.variable, v)
    symbol = density_of(Symbol("V_H"), v) / density_of(Symbol("V_Hbar"), v)
    steps = (
        Step(
            "A true weight, at a fixed σe",
            density_of(Symbol("V_H"), v),
            true.pieces[0].formula,
            role="premise",
        ),
        Step(
            "A false one",
            density_of(Symbol("V_Hbar"), v),
            false.pieces[0].formula.subs(false.variable, v),
            role="premise",
        ),
        Step("The ratio is free of σe, so it survives any prior", symbol, quotient, role="law"),
    )
    return result("The ratio of the two densities", symbol, quotient, *steps)


@cache
def best_weight() -> Result:
    """The log likelihood ratio that one image point adds, among N clutter points."""
    ratio = density_ratio()
    symbol = Function("g")(v)
    weight, best = (log(1 + quotient / clutter) for quotient in (ratio.symbol, ratio.formula))
    heavy = Limit(clutter * best, clutter, oo)
    reason = "For Poisson counts, a point adds the log of its intensity with the model over that without"
    steps = (
        *ratio.steps,
        Step(reason, symbol, weight, role="law"),
        Step("In heavy clutter it is proportional to the paper's weight", heavy, heavy.doit()),
    )
    return result("The best weight, by Neyman and Pearson's lemma", symbol, best, *steps)


@cache
def least_cost_weight() -> Result:
    """The threshold of least expected cost for one disc and one point."""
    theta, ratio = Symbol("theta", positive=True), density_ratio()
    quotient: Expr = ratio.formula
    gain, loss = chance * cost * quotient.subs(v, theta), 1 - chance
    level = loss / gain.diff(theta)
    reason = "With the prior p and a miss that costs C false alarms, both decisions cost the same at θ"
    steps = (
        *ratio.steps,
        Step(reason, gain, loss, role="definition"),
        Step("Solve", theta, level, (Eq(gain, loss),)),
    )
    return result(
        "The threshold of least cost, for one point", theta, level, *steps, conditions=(chance < 1,)
    )


@cache
def points_needed() -> Result:
    """The N at which the first term of Cramér's series doubles the normal tail at z."""
    excess = exp(skewness * z**3 / (6 * clutter**S.Half))
    count = roots(excess - 2, clutter)[0].value
    reason = "Cramér's theorem: the true tail over the normal one, to first order, for terms of skewness γ"
    steps = (
        Step(reason, Symbol("F"), excess, role="premise"),
        Step("That factor is 2 at this N", log(excess, evaluate=False), log(2), (Eq(clutter, count),)),
    )
    return result("Points that the normal approximation needs", clutter, count, *steps)


@cache
def outlier_mean() -> Result:
    """The mean of a true weight under heavy-tailed noise, with the prior normalised."""
    name = Symbol("V", real=True)
    mean = expectation(weights.outlier_problem(), name)
    return result("The mean of a true weight under heavy-tailed noise", E(name), mean.formula, *mean.steps)


@cache
def shared_noise() -> Result:
    """The covariance of two points' residuals, which the paper takes as independent."""
    other = {alpha: Symbol("alpha2", real=True), beta: Symbol("beta2", real=True)}
    first, second = residual(), residual(tuple(x.subs(other) for x in COORDINATES), Symbol("e4", real=True))
    names = Symbol("X"), Symbol("X2")
    symbol, formula = Function("Cov")(*names), covariance(first, second)
    steps = (
        Step("One point's residual", names[0], first, role="definition"),
        Step("Another's, in the same basis", names[1], second, role="definition"),
        Step("Only the basis's three errors are in both", symbol, formula, role="law"),
    )
    return result("The covariance of two residuals", symbol, formula, *steps)

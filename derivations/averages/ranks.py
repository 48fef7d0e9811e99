"""The least, the greatest and the k-th smallest of n independent copies."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Basic, Expr, Function, S, Symbol, log

from workings.derivations.averages.copies import Sample
from workings.derivations.averages.means import Means, indicator, mean_of
from workings.derivations.averages.model import Model, ends_of
from workings.derivations.errors import Unsolved
from workings.derivations.laws.distributions import FAMILIES, support
from workings.derivations.laws.law import Distribution
from workings.derivations.laws.step_names import density_of

Rank = Function("Rank", real=True)  # Rank(X, k, n) is the k-th smallest of n copies of X

# A variable as a function of a uniform one, and whether that function rises.
_QUANTILES: dict[str, tuple[bool, Callable[..., Expr]]] = {
    "Uniform": (True, lambda u, a, b: a + (b - a) * u),
    "PowerFunction": (True, lambda u, alpha, a, b: a + (b - a) * u ** (1 / alpha)),
    "Logistic": (True, lambda u, mu, s: mu + s * (log(u) - log(1 - u))),
    "Exponential": (False, lambda u, rate: -log(u) / rate),
    "Pareto": (False, lambda u, least, alpha: least * u ** (-1 / alpha)),
    "Lomax": (False, lambda u, alpha, scale: scale * (u ** (-1 / alpha) - 1)),
}
# The families that hold the least, or the greatest, of n copies.
_LEAST: dict[str, Callable[..., tuple[Expr, ...]]] = {
    "Exponential": lambda n, rate: (n * rate,),
    "Weibull": lambda n, scale, shape: (scale * n ** (-1 / shape), shape),
    "Rayleigh": lambda n, sigma: (sigma / sympy.sqrt(n),),
    "Pareto": lambda n, least, alpha: (least, n * alpha),
    "Bernoulli": lambda n, p: (p**n,),
    "Geometric": lambda n, p: (1 - (1 - p) ** n,),
}
_GREATEST: dict[str, Callable[..., tuple[Expr, ...]]] = {
    "Bernoulli": lambda n, p: (1 - (1 - p) ** n,),
    "Gumbel": lambda n, scale, place: (scale, place + scale * log(n)),
    "Frechet": lambda n, a, s, m: (a, s * n ** (1 / a), m),
}


def chance(event: Any, model: Model, copied: tuple[Symbol, ...], means: Means) -> Expr | None:
    """The chance that one order statistic lies on one side of a point: enough copies must lie there."""
    if not (event.is_Relational and event.rel_op[0] in "<>") or len(ranks := event.atoms(Rank)) != 1:
        return None
    term, k, n = (rank := ranks.pop()).args
    u = sympy.Dummy(real=True, positive=model.is_nonnegative(term) or None)
    for_one, slope = event.xreplace({rank: term}), (event.gts - event.lts).xreplace({rank: u}).diff(u)
    if model.is_positive(slope):
        k = n + 1 - k
    elif not model.is_positive(-slope):
        return None
    p = means.of(indicator(for_one), model.only(copied))
    if k in (n, 1):
        reason, found = (
            ("Every copy must do so", p**n) if k == n else ("Some copy must do so", 1 - (1 - p) ** n)
        )
    else:
        reason = f"At least {k} of the copies must do so"
        found = sympy.betainc(k, n - k + 1, 0, p) * k * sympy.binomial(n, k)
    means.say(f"{reason}, and they are independent, so", mean_of(indicator(event)), found)
    return found


def in_few_variables(formula: Basic, sample: Sample) -> tuple[Any, Model]:
    """The formula in new variables that have the same joint law as its order statistics."""
    values: dict[Expr, Expr] = {}
    model, means, seen = sample.model, sample.means, set[Symbol]()
    for term in sorted({rank.args[0] for rank in formula.atoms(Rank)}, key=str):
        ranks = sorted((rank for rank in formula.atoms(Rank) if rank.args[0] == term), key=str)
        families = set(sample.model.needed(term)) & set(sample.copied)
        if len({rank.args[2] for rank in ranks}) > 1 or families & seen or not (law := sample.law_of(term)):
            raise Unsolved("the joint law of its order statistics is not known")
        seen |= families
        _, k, n = ranks[0].args
        closed = _LEAST if k == 1 else _GREATEST if k == n else {}
        if len(ranks) == 1 and law.name in closed:
            law = Distribution(law.name, closed[law.name](n, *law.parameters))
            model, values[ranks[0]] = model.plus("MVW", law)
            means.say("The extreme of the copies is", values[ranks[0]], ranks[0])
            means.say("with", values[ranks[0]], law.expression, "~")
        elif len(ranks) == 1 and law.name not in _QUANTILES:
            model, values[ranks[0]] = _by_density(ranks[0], law, model, means)
        else:
            model = _by_quantiles(ranks, law, model, means, values)
    return formula.xreplace(values), model


def _by_density(rank: Any, law: Distribution, model: Model, means: Means) -> tuple[Model, Symbol]:
    """One copy is at the point, k - 1 lie below it, and the others above."""
    (_, k, n), (wider, y) = rank.args, model.plus("MVW", law)
    if FAMILIES[law.name].discrete or len(pieces := support(law, y)) > 1 or model.needed(*law.parameters):
        raise Unsolved(f"the order statistics of a {law.name} law have no closed form here")
    both, x = wider.plus("XZU", law)
    below = Means(conditions=means.conditions).of(indicator(x < y), both.only([x]))
    density = k * sympy.binomial(n, k) * below ** (k - 1) * (1 - below) ** (n - k) * pieces[0].formula  # type: ignore[union-attr]
    means.say("The order statistic is", y, rank)
    means.say("with the density", density_of(y, y), density)
    return Model({**model.laws, y: Distribution("Density", (density, *ends_of(law)))}, model.known), y


def _by_quantiles(
    ranks: list[Any], law: Distribution, model: Model, means: Means, values: dict[Expr, Expr]
) -> Model:
    """Each uniform order statistic is the next one above it times an independent beta variable."""
    if law.name not in _QUANTILES:
        raise Unsolved(f"the order statistics of a {law.name} law have no closed form here")
    rises, quantile = _QUANTILES[law.name]
    n = ranks[0].args[2]
    places = {rank: rank.args[1] if rises else n + 1 - rank.args[1] for rank in ranks}
    order = sorted(
        places, key=lambda r: sum(model.is_nonnegative(other - places[r]) for other in places.values())
    )
    above, uniform = n + 1, S.One
    for rank in order:
        if not means.require(above - places[rank], model):
            raise Unsolved("the order of its order statistics is not known")
        model, share = model.plus("BCD", Distribution("Beta", (places[rank], above - places[rank])))
        above, uniform = places[rank], uniform * share
        values[rank] = quantile(uniform, *law.parameters)
        means.say(
            "The order statistics of uniform variables are products of beta variables, so", rank, values[rank]
        )
        means.say("with an independent", share, model.laws[share].expression, "~")
    return model

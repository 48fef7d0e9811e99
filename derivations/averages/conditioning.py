"""Conditional means, by Bayes's rule. A posterior is named where the prior is conjugate."""

from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import sympy
from sympy import Add, And, Basic, Expr, S, Symbol

from workings.derivations.averages import known
from workings.derivations.averages.means import Means, event_of, indicator, mean_of
from workings.derivations.averages.model import Model
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import gaps_within, line
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.assumptions import conjuncts
from workings.derivations.formulas.terms import Mean, built, over
from workings.derivations.laws.distributions import FAMILIES, support
from workings.derivations.laws.law import Distribution, Piece
from workings.derivations.laws.step_names import given as given_that


class Observed(NamedTuple):
    """A model without the variables that equations fix, their `values`, and the likelihood of the event."""

    model: Model
    values: dict[Symbol, Expr]
    likelihood: Expr


def conditional_mean(body: Expr, event: Basic, model: Model, means: Means) -> Expr:
    """E(body | event). Raises `Unsolved`."""
    model, values, likelihood = posterior(event, model, means, body)
    asked, body = built(Mean, body, event), body.xreplace(values)
    if likelihood == 1:
        return _under(body, model, asked, means)
    top = body * likelihood
    means.say(
        "By Bayes's rule" if values else "By definition", asked, over(mean_of(top), mean_of(likelihood))
    )
    if (evidence := means.of(likelihood, model)) == 0:
        raise Unsolved("the condition has probability 0")
    return means.of(_joined(top), model) / evidence


def posterior(event: Basic, model: Model, means: Means, kept: Expr) -> Observed:
    """The model given an event. The likelihood is 1 where a conjugate prior has taken it in."""
    model, values, likelihood = found = observed(event, model, means, kept)
    if not model.needed(likelihood) and likelihood != 0:
        return found._replace(likelihood=S.One)
    if conjugate := _conjugate(likelihood, model, means):
        x, law = conjugate
        means.say("The prior is conjugate, so by Bayes's rule", given_that(x, event), law.expression, "~")
        return Observed(Model({**model.laws, x: law}, model.known), values, S.One)
    return found


def _under(body: Expr, posterior: Model, asked: Expr, means: Means) -> Expr:
    """The mean under the posterior. Its own steps would not show what is given, so only its end is told."""
    inner = Means(conditions=means.conditions, integrates=means.integrates)
    found = inner.of(body, posterior)
    means.sure &= inner.sure
    means.say("so", asked, found)
    return found


def _joined(product: Expr) -> Expr:
    """A product of two indicators as one."""
    from_events = [f for f in sympy.Mul.make_args(product) if event_of(f) is not None]
    if len(from_events) < 2:
        return product
    rest = sympy.Mul(*(f for f in sympy.Mul.make_args(product) if f not in from_events))
    return rest * indicator(And(*(f.args[0].cond for f in from_events)))


def observed(event: Basic, model: Model, means: Means, kept: Expr = S.One) -> Observed:
    """Each equation is solved for a variable, whose density there joins the likelihood."""
    found = Observed(model, {}, S.One)
    for test in sorted(conjuncts(event), key=lambda test: not test.is_Equality):
        solved = None
        if test.is_Equality:
            gap = (test.lhs - test.rhs).xreplace(found.values)
            solved = _solved(gap, found, means, kept.xreplace(found.values))
        found = solved or found._replace(likelihood=found.likelihood * indicator(test.xreplace(found.values)))
    return found._replace(likelihood=_joined(found.likelihood))


def _solved(gap: Expr, found: Observed, means: Means, kept: Expr) -> Observed | None:
    model = found.model
    present = [x for x in reversed(list(model.laws)) if gap.has(x)]
    continuous = [x for x in present if not FAMILIES[model.laws[x].name].discrete]
    for x in sorted(continuous or present, key=lambda x: (kept.has(x), model.laws[x].name != "Normal")):
        if not (linear := line(gap, x)):
            continue
        root, slope = sympy.expand_mul(-linear[1] / linear[0]), linear[0]
        if any(y.is_integer for y in model.needed(slope)) or not (continuous or slope.is_number):
            continue
        if (
            not continuous
            and not root.xreplace({y: sympy.Dummy(integer=True) for y in root.free_symbols}).is_integer
        ):
            continue
        try:
            rest = _without(x, root, model)
        except CycleError:
            continue
        factor = _density(model.laws[x], x, root, rest, means) / (abs(slope) if continuous else 1)
        values = {y: value.xreplace({x: root}) for y, value in found.values.items()} | {x: root}
        return Observed(rest, values, rest.settled(found.likelihood.xreplace({x: root}) * factor))
    if continuous:
        raise Unsolved("the observed equation is linear in none of its variables")
    return None


def _without(x: Symbol, value: Expr, model: Model) -> Model:
    laws = {y: law.subs({x: value}) for y, law in model.laws.items() if y != x}
    parents = {y: [z for z in laws if z in law.free_symbols] for y, law in laws.items()}
    return Model({y: laws[y] for y in TopologicalSorter(parents).static_order()}, model.known)


def _density(law: Distribution, x: Symbol, at: Expr, model: Model, means: Means) -> Expr:
    """The density or the mass at a value. A range that only the parameters decide becomes a condition."""
    if law.name == "Bernoulli" and not at.is_number:
        law = Distribution("Binomial", (S.One, *law.parameters))
    parts: Any = support(law, x)
    total = []
    for part in parts:
        if isinstance(part, Piece) or part.index is not None:
            formula, relation = (part.formula, ">") if isinstance(part, Piece) else (part.mass, ">=")
            gaps = gaps_within(part.lower, at, part.upper)
            open_gaps = [gap for gap in gaps if len(parts) > 1 or not means.require(gap, model, relation)]
            inside = indicator(And(*(sympy.Rel(gap, 0, relation) for gap in open_gaps)))
            total.append(sympy.expand_power_base(formula.xreplace({x: at})) * inside)
        else:
            total.append(part.mass * indicator(sympy.Eq(at, part.at)))
    return Add(*total)


def _conjugate(likelihood: Expr, model: Model, means: Means) -> tuple[Symbol, Distribution] | None:
    if len(variables := model.needed(likelihood)) != 1:
        return None
    (x,) = variables
    pair = known.tilted(model.laws[x], known.kernel_of(likelihood, x, model.is_positive), x)
    if pair is None or pair[1].has(x) or not all(means.require(need, model) for need in pair[0].needs):
        return None
    law = pair[0].law
    return x, Distribution(law.name, tuple(map(factored, law.parameters)))

"""First-order error propagation, and how far a sample of the map as written finds it from the truth."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sympy import Basic, Expr, Tuple

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.terms import as_typed, built, plus, times
from workings.derivations.goals import listed
from workings.derivations.laws import textbook
from workings.derivations.laws.law import Distribution, Problem, RandomVariable
from workings.derivations.matrices import grids
from workings.derivations.matrices.shapes import Shapes
from workings.derivations.matrices.vector_moments import normal_parameters
from workings.derivations.printing import text
from workings.derivations.steps import Step
from workings.numeric.compiled import Values
from workings.numeric.evaluation.floats.formula import prepare
from workings.numeric.runs import Seed, generator
from workings.numeric.sampling.sampler import Sampler
from workings.numeric.worker import Stopped, run
from workings.verify.answers.closed_form import ClosedForm
from workings.verify.answers.solving import answered, read_question
from workings.verify.answers.values import Setting, read_settings
from workings.verify.claims import SECONDS, Settings

Array = NDArray[np.float64]

DRAWS = 200_000
_NORMAL = ("Normal", textbook.GAUSSIAN)


class SampledMoments(NamedTuple):
    """For each entry of the map: the sample's mean and standard deviation, with their standard errors."""

    mean: Array
    mean_error: Array
    deviation: Array
    deviation_error: Array
    covariance: Array
    is_settled: bool  # no single draw carries a tenth of a variance


@dataclass(frozen=True, repr=False)
class Propagation:
    """f(μ) and JΣJᵀ, as checked closed forms. They are those of the tangent map, and not of the map itself.

    `sampled` is None until every parameter has a value.
    """

    mean: ClosedForm
    covariance: ClosedForm
    sampled: SampledMoments | None = None

    @property
    def remarks(self) -> tuple[str, ...]:
        """How far the first order is from the sample, entry by entry."""
        if (found := self.sampled) is None:
            return ()
        means, spreads = np.ravel(self.mean.value), np.sqrt(np.diag(np.atleast_2d(self.covariance.value)))
        lines = [
            f"entry {i + 1}: " * (len(means) > 1)
            + f"the mean is {_estimate(found.mean[i], found.mean_error[i])} (first order {means[i]:.6g}), "
            + f"the standard deviation {_estimate(found.deviation[i], found.deviation_error[i])} "
            + f"(first order {spreads[i]:.6g})"
            for i in range(len(means))
        ]
        heavy = "a single draw outweighs a tenth of the sample, so the map may have no variance at all"
        return (*lines, *[heavy] * (not found.is_settled))

    def __repr__(self) -> str:
        return "\n".join([text(self.mean.equation), text(self.covariance.equation), *self.remarks])


def _estimate(value: float, error: float) -> str:
    """With the digits that its standard error leaves."""
    if not error > 0:
        return f"{value:.6g}"
    places = max(0, 1 - int(np.floor(np.log10(error))))
    return f"{value:.{places}f} ± {error:.{places}f}"


def propagate(
    expression: Any,
    given: Any = (),
    assume: Any = (),
    values: Values = None,
    *,
    seed: Seed = 0,
    seconds: float = SECONDS,
) -> Propagation:
    """The first-order mean and covariance of a number or a vector that depends on independent noisy inputs.

    The arguments are those of `derive`. Once `values` set every parameter, the map is also sampled.
    """
    generator(seed)
    asked = read_question(expression, [*listed(given or ()), *listed(assume)])
    asked = replace(asked, values=read_settings(values or ()))
    setting = Setting(asked.context, asked.values)
    setting.require_allowed([asked.expression])
    mean, covariance = _first_order(asked, Settings(seed if isinstance(seed, int) else 0, seconds))
    if setting.missing(asked.expression) or mean.value is None or covariance.value is None:
        return Propagation(mean, covariance)
    try:
        return Propagation(mean, covariance, run(_sampled, asked, seed, seconds=seconds))
    except Stopped as stop:
        raise Unsolved(f"the map was not sampled before {stop}") from None


def _inputs(formula: Basic, context: Context) -> dict[Any, Any]:
    """The law of each random name."""
    names = sorted(terms.leaves(context.expanded(formula)), key=str)
    found = {name: context.sorts.get(name.name) for name in names}
    return {
        name: getattr(sort, "law", None) for name, sort in found.items() if isinstance(sort, sorts.Random)
    }


def _fixed(context: Context) -> Context:
    """The context in which an input is a plain variable of the map."""
    known = {name: s.value if isinstance(s, sorts.Random) else s for name, s in context.sorts.items()}
    return Context(known, context.facts)


def _first_order(asked: ClosedForm, settings: Settings) -> tuple[ClosedForm, ClosedForm]:
    context, body, fixed = asked.context, asked.context.expanded(asked.expression), _fixed(asked.context)
    laws = _inputs(body, context)
    if (
        not laws
        or None in laws.values()
        or any(_inputs(built(Tuple, *law.args[1:]), context) for law in laws.values())
    ):
        raise InputError("error propagation needs inputs that are independent, each with a stated law")
    if (Shapes(dict(fixed.sorts), []).of(body).shape or (1, 1))[1] != 1:
        raise InputError("error propagation is for a number or a column vector")

    def closed(formula: Basic, context: Context = fixed) -> ClosedForm:
        names = Setting(context, {}).names(formula)
        values = {name: value for name, value in asked.values.items() if name in names}
        found = answered(ClosedForm(formula, formula, context, assume=asked.assume, values=values), settings)
        if not found.is_closed:
            raise Unsolved(f"{text(formula)}: {found.message}")
        return found

    def moments(x: Expr, law: Basic) -> list[Basic]:
        if textbook.stated(law).family in _NORMAL:
            return list(map(context.expanded, normal_parameters(law)))
        return [as_typed(closed(kind(x), context).formula) for kind in (terms.Mean, terms.Variance)]

    spreads = {x: moments(x, law) for x, law in laws.items()}
    centre = {x: _shaped(mean, x, fixed) for x, (mean, _) in spreads.items()}
    parts, steps = list[Expr](), list[Step]()
    for x, (_, spread) in spreads.items():
        slope = closed(_jacobian(body, x, fixed))
        steps.append(
            Step("The derivative of the map is" if not steps else "and", slope.expression, slope.formula)
        )
        at = terms.substituted(as_typed(slope.formula), centre)
        is_number = Shapes(dict(fixed.sorts), []).of(at).shape in (None, (1, 1))
        parts.append(times(at, spread, at if is_number else terms.Transpose(at)))
        fixed = replace(fixed, facts=tuple(dict.fromkeys((*fixed.facts, *slope.context.facts))))
    at_centre = tuple(
        replace(fact, statement=terms.substituted(fact.statement, centre))
        if fact in fixed.conditions
        else fact
        for fact in fixed.facts
    )
    mean, covariance = (
        closed(f, Context(fixed.sorts, at_centre)) for f in (terms.substituted(body, centre), plus(*parts))
    )
    last = Step("With these at the inputs' means, JΣJᵀ is", covariance.expression, covariance.formula)
    return replace(mean, name=terms.real("mean"), steps=()), replace(
        covariance, name=terms.real("covariance"), steps=(*steps, last)
    )


def _shaped(mean: Any, x: Basic, context: Context) -> Basic:
    sort = context.sorts[x.name]
    return terms.Zeros(sort.rows, sort.columns) if mean == 0 and isinstance(sort, sorts.Matrix) else mean


def _jacobian(body: Expr, x: Basic, context: Context) -> Expr:
    if not isinstance(x, terms.MatrixName):
        return terms.slope(body, x)
    is_number = Shapes(dict(context.sorts), []).of(body).shape == (1, 1)
    return terms.Transpose(terms.Gradient(body, x)) if is_number else terms.Gradient(body, x)


def _sampled(asked: ClosedForm, seed: Seed) -> SampledMoments:
    """The map is evaluated as it was written, and shares nothing with its derivatives."""
    random, setting = generator(seed), Setting(_fixed(asked.context), asked.values)
    specimen, columns = setting.specimen(asked.expression), dict[Basic, Array]()
    for x, law in _inputs(asked.expression, asked.context).items():
        names = grids.entries(specimen.of(x))
        columns |= dict(zip(names, _draws(law, len(names), setting, random), strict=True))
    with np.errstate(all="ignore"):
        entries = grids.entries(specimen.of(asked.expression))
        draws = np.array([prepare(entry).accurate(columns, DRAWS) for entry in entries])
    if lost := np.mean(~np.isfinite(draws).all(axis=0)):
        raise Unsolved(f"the map has no real value in {lost:.2%} of the draws, so it has no mean")
    squares = (draws - draws.mean(axis=1, keepdims=True)) ** 2
    deviation, root = np.sqrt(squares.mean(axis=1)), np.sqrt(DRAWS)
    error = squares.std(axis=1) / root / np.maximum(2 * deviation, 1e-300)
    settled = bool((squares.max(axis=1) <= 0.1 * squares.sum(axis=1)).all())
    return SampledMoments(draws.mean(axis=1), deviation / root, deviation, error, np.cov(draws), settled)


def _draws(law: Basic, size: int, setting: Setting, random: np.random.Generator) -> Array:
    """A row for each entry of an input."""
    family, parameters, _ = textbook.stated(law)
    if family in _NORMAL:
        mean, spread = map(setting.value, normal_parameters(law))
        return random.multivariate_normal(np.broadcast_to(mean, size), np.atleast_2d(spread), DRAWS).T
    if family in textbook.JOINT:
        raise Unsolved(f"a {family} input is not sampled")
    x, exact = terms.real("x"), tuple(setting.specimen(part).of(part).doit() for part in parameters)
    return Sampler(Problem(x, (RandomVariable(x, Distribution(family, exact)),)))(random, DRAWS)[None]

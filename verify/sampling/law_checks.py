"""What a derived law must pass before anyone sees it."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from sympy import Expr, S, Tuple

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.laws.law import Law
from workings.derivations.printing import text
from workings.numeric.evaluation.floats.arrays import Array
from workings.numeric.form import NumericForm
from workings.numeric.runs import Seed, generator
from workings.numeric.sampling.sampler import Sampler, parameters
from workings.verify.evidence import Survey
from workings.verify.sampling.bins import Bins, real
from workings.verify.sampling.confidence import RATE
from workings.verify.sampling.parameter_points import Parameters, points, spelt

_DRAWS = 2**19
_PILOT = 2**12
_POINTS = 3
_SPREAD = np.array([1e-6, 1e-3, *np.linspace(0.03, 0.97, 12), 1 - 1e-3, 1 - 1e-6])


class Failed(Unsolved):
    """A derived result did not pass its own check."""


@dataclass(frozen=True)
class LawTrial:
    """A law that passed at one `point`. `hints` are places where its density is large."""

    point: Parameters
    hints: tuple[float, ...]
    draws: int
    resolution: float


def check_law(law: Law, values: Mapping[str, Expr], seed: Seed = 0) -> list[LawTrial]:
    """Check a law at `values`, and at other points that meet its assumptions.

    It must mention only the problem's parameters, be real and non-negative, have mass 1, and agree with
    draws of the problem's own expression. Raises `Failed` if it does not.
    """
    if law.problem is None:
        raise Unsolved("the law does not say what it is the law of, so it cannot be sampled")
    symbols = parameters(law.problem)
    if leaked := law.free_symbols - symbols:
        raise Failed(
            f"it mentions {', '.join(sorted(map(text, leaked)))}, which is no parameter of the problem"
        )
    if Tuple(law.formulas, *(atom.at for atom in law.atoms)).has(S.ImaginaryUnit, S.NaN, S.ComplexInfinity):
        raise Failed("it is not written in real terms")
    own = points(symbols, law.assumptions, 1, values) if values or not symbols else []
    count = 1 if law.is_open else _POINTS
    trials = [_trial(law, point, generator(seed, 0), _DRAWS) for point in own]
    if symbols and count > len(own):
        try:
            others = points(symbols, law.assumptions, count - len(own), {})
            for stream, point in enumerate(others, 1):
                trials.append(_trial(law, point, generator(seed, stream), _DRAWS // (4 if trials else 1)))
        except (InputError, Unsolved) as error:
            # The user's own values are a fair test even where others make no sense.
            if isinstance(error, Failed) or not own:
                raise
    return trials


def survey(trials: list[LawTrial]) -> Survey:
    """The evidence that the trials give."""
    first, more = trials[0], len(trials) - 1
    where = f" at {spelt(first.point)}" if first.point else ""
    where += f" and {more} other point{'s' * (more > 1)}" if more else ""
    return Survey(
        sum(trial.draws for trial in trials),
        f"an error of {first.resolution:.2g} in the distribution function",
        "draws",
        "sampling",
        f"the law is real and non-negative, with mass 1{where}",
    )


def form_at(law: Law, point: Parameters, hints: tuple[float, ...]) -> NumericForm:
    """The law's numeric form, which its checks and its moments share."""
    return _form(law, frozenset(point.items()), hints)


@functools.lru_cache(2 * _POINTS)
def _form(law: Law, point: frozenset[tuple[str, Expr]], hints: tuple[float, ...]) -> NumericForm:
    return NumericForm(law, dict(point), hints)


def _trial(law: Law, point: Parameters, rng: np.random.Generator, draws: int) -> LawTrial:
    assert law.problem is not None
    where = f" at {spelt(point)}" if point else ""
    sampler = Sampler(law.problem, point)
    draws = max(2**11, int(draws / max(1, sampler.cost / 8)))
    pilot, sample = real(sampler.draws(rng, min(_PILOT, draws // 4))).value, real(sampler.draws(rng, draws))
    if np.isinf(sample.error).mean() > 0.6:
        raise Unsolved(f"the law cannot be checked{where}, as rounding would decide most of the draws")
    middle = np.quantile(pilot, [0.1, 0.5, 0.9], method="lower")
    # Quadrature finds any peak but one that is narrow for its distance from 0.
    hints = (float(middle[1]),) if 0 < middle[2] - middle[0] < 0.2 * abs(middle[1]) else ()
    form = form_at(law, point, hints)
    if not np.all(form.atoms[1] >= 0):
        raise Failed(f"a point mass is negative or not real{where}")
    places = _places(form, pilot)
    if (bad := places[~(form.pdf(places) >= -1e-290)]).size:
        raise Failed(f"its density is negative or not real at {text(law.variable)} = {bad[0]:.6g}{where}")
    if not abs(form.mass - 1) < (1e-6 if law.is_open else 1e-9):
        raise Failed(f"its mass is {form.mass:.10g}{where}")
    bins = Bins(form, pilot)
    misfit, resolution = bins.judge(bins.count(sample), draws, RATE / _POINTS)
    if misfit:
        raise Failed(
            f"it gives a value {misfit.event} the probability {misfit.probability:.4g}{where}, "
            f"but the share of {draws:,} draws is {misfit.share:.4g}"
        )
    return LawTrial(point, hints, draws, resolution)


def _places(form: NumericForm, pilot: Array) -> Array:
    """Points spread over each piece, and over where the draws fall."""
    found = [pilot[:16]]
    for lower, upper in form.intervals:
        if math.isnan(lower) or math.isnan(upper):
            raise Failed("a breakpoint is not real")
        start = lower if math.isfinite(lower) else min(upper, pilot.min()) - 1
        end = upper if math.isfinite(upper) else max(lower, pilot.max()) + 1
        found.append(start + (end - start) * _SPREAD)
    return (places := np.concatenate(found))[np.isfinite(places)]

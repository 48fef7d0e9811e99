"""The moments and the distribution function of a checked law, each confirmed by quadrature."""

import math
from dataclasses import dataclass

import numpy as np
from sympy import Add, Expr, Integral, S, Sum

from workings.derivations.errors import Unsolved
from workings.derivations.laws.law import Law
from workings.numeric.compiled import compile_formula, number
from workings.numeric.form import NumericForm
from workings.numeric.worker import Stopped, checkpoint, run
from workings.verify.sampling.law_checks import Failed, Trial, agrees, moment_by_quadrature


@dataclass(frozen=True)
class Moment:
    """A formula, which is oo, -oo or nan if it diverges, and its value at the first trial's point."""

    formula: Expr
    value: float


def checked_moment(law: Law, trials: list[Trial], order: int, central: bool, seconds: float) -> Moment:
    """The raw moment of an order, or the variance. If no closed form passes in time, it is an integral."""
    try:
        return run(_moment, law, trials, order, central, seconds=seconds)
    except Stopped as stop:
        return stop.partial or Moment(_written_out(law, order, central), math.nan)


def _moment(law: Law, trials: list[Trial], order: int, central: bool) -> Moment:
    found = [moment_by_quadrature(NumericForm(law, t.point, t.hints), order, central) for t in trials]
    value, slack = found[0]
    diverges = len(trials) == 1 and not trials[0].point and math.isinf(value)
    accurate = not math.isfinite(value) or slack <= 1e-6 * abs(value) or value == 0
    fallback = Moment(
        S(value) if diverges else _written_out(law, order, central), value if accurate else math.nan
    )
    checkpoint(fallback)
    try:
        formula = law.variance() if central else law.moment(order)
    except Unsolved:
        return fallback
    if law.is_open and formula.has(Integral, Sum):  # to evaluate it would only repeat the quadrature
        return fallback
    if not all(agrees(formula, trial.point, *known) for trial, known in zip(trials, found, strict=True)):
        return fallback
    return Moment(formula, number(formula, trials[0].point))


def checked_cdf(law: Law, trials: list[Trial]) -> Expr:
    """The distribution function, which must agree with quadrature in every piece and at the point masses."""
    formula = law.cdf()
    for trial in trials:
        form = NumericForm(law, trial.point, trial.hints)
        places = np.concatenate(
            [form.rvs(16, 0), [(a + b) / 2 for a, b in form.intervals if b - a < math.inf]]
        )
        # A point mass may lie at no float, so the comparison is made just past it.
        places += 1e-12 * np.abs(places)
        exact = compile_formula(formula, law.variable, values=trial.point)(places)
        if not np.allclose(exact, form.cdf(places), rtol=1e-8, atol=1e-12):
            raise Failed(
                "a distribution function was derived, but it is withheld because quadrature disagrees"
            )
    return formula


def _written_out(law: Law, order: int, central: bool) -> Expr:
    if central:
        return _written_out(law, 2, False) - _written_out(law, 1, False) ** 2
    x = law.variable
    terms = [Integral(x**order * piece.formula, (x, piece.lower, piece.upper)) for piece in law.pieces]
    for atom in law.atoms:
        term = atom.at**order * atom.mass
        terms.append(term if atom.index is None else Sum(term, (atom.index, atom.lower, atom.upper)))
    return Add(*terms)

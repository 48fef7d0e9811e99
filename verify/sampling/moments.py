"""The moments and the distribution function of a checked law, each confirmed by quadrature."""

import math
from dataclasses import dataclass

import numpy as np
from sympy import Add, Expr, Integral, Rational, S, Sum

from workings.derivations.errors import Unsolved
from workings.derivations.laws.law import Law
from workings.numeric.compiled import compile_formula, number
from workings.numeric.worker import Stopped, checkpoint, run
from workings.verify.sampling.law_checks import Failed, Trial, form_at

_AGREE = 1e-8


@dataclass(frozen=True)
class Moment:
    """A formula, which is oo, -oo or nan if it diverges, and its value at the first trial's point.

    `doubt` says what could not be confirmed or computed.
    """

    formula: Expr
    value: float
    doubt: str = ""


def checked_moment(law: Law, trials: list[Trial], order: int, central: bool, seconds: float) -> Moment:
    """The raw moment of an order, or the variance. If no closed form passes in time, it is an integral."""
    try:
        return run(_moment, law, trials, order, central, seconds=seconds)
    except Stopped as stop:
        return stop.partial or Moment(
            _written_out(law, order, central), math.nan, "was not evaluated in time"
        )


def by_quadrature(law: Law, trial: Trial, order: int, central: bool) -> tuple[float, float] | None:
    """A moment, not finite if it diverges, and how far a right formula may be from it; or None if unknown."""
    form, x = form_at(law, trial.point, trial.hints), law.variable
    if not law.is_open and not abs(form.expectation(S.One)[0] - 1) < 1e-7:
        return None
    mean = by_quadrature(law, trial, 1, False) if central else (0.0, 0.0)
    if mean is None or not math.isfinite(centre := mean[0]):
        return mean and (math.nan, 0.0)
    value, error, scale = form.expectation((x - Rational(centre)) ** order)
    if math.isnan(value):  # it may be oo - oo, or quadrature may have failed
        return (value, 0.0) if form.expectation(abs(x) ** order)[0] == math.inf else None
    if math.isinf(value):
        return value, 0.0
    if not error <= 1e-7 * scale:
        return None
    slack = _AGREE * abs(value) + 1e-10 * scale + 10 * error + (1e-12 * centre) ** 2
    return 0.0 if abs(value) < min(error, 1e-11 * scale) else value, slack


def agrees(formula: Expr, trial: Trial, value: float, slack: float) -> bool:
    """Whether a moment's formula has the value that quadrature gave, or else both say that it diverges."""
    exact = number(formula, trial.point)
    return abs(exact - value) <= slack if math.isfinite(value) else not math.isfinite(exact)


def _moment(law: Law, trials: list[Trial], order: int, central: bool) -> Moment:
    found = [by_quadrature(law, trial, order, central) for trial in trials]
    if found[0] is None:
        fallback = Moment(_written_out(law, order, central), math.nan, "could not be evaluated")
    elif math.isfinite(value := found[0][0]) or law.free_symbols:
        fallback = Moment(_written_out(law, order, central), value)
    else:
        fallback = Moment(S(value), value, "seems to diverge, by quadrature alone")
    checkpoint(fallback)
    try:
        formula = law.variance() if central else law.moment(order)
    except Unsolved:
        return fallback
    if law.is_open and formula.has(Integral, Sum):  # to evaluate it would only repeat the quadrature
        return fallback
    if not all(agrees(formula, trial, *known) for trial, known in zip(trials, found, strict=True) if known):
        return fallback
    return Moment(
        formula, number(formula, trials[0].point), "" if any(found) else "is not confirmed by quadrature"
    )


def checked_cdf(law: Law, trials: list[Trial]) -> Expr:
    """The distribution function, which must agree with quadrature in every piece and at the point masses."""
    formula = law.cdf()
    for trial in trials:
        form = form_at(law, trial.point, trial.hints)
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

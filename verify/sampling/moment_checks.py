"""The moments and the distribution function of a checked law, each confirmed by quadrature."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sympy import Expr, Integer, Rational, S, exp, sign

from workings.derivations.calculus.manipulations import is_infinite, is_open
from workings.derivations.calculus.parameter_cases import Case, by_cases
from workings.derivations.errors import Unsolved
from workings.derivations.laws.cumulative import cdf
from workings.derivations.laws.law import Law, Piece
from workings.derivations.laws.moments import moment_cases, written_moment
from workings.numeric.compiled import compile_formula, number
from workings.numeric.evaluation.floats.formula import prepare
from workings.numeric.worker import Stopped, checkpoint, run
from workings.verify.sampling.law_checks import Failed, LawTrial, form_at

_AGREE = 1e-8
# Far beyond the reach of quadrature: where a density is probed, and which terms of a sum.
_FAR_PLACES = (exp(10**15), exp(10**30))
_FAR_TERMS = (Integer(10**15), Integer(10**30 + 1))


@dataclass(frozen=True)
class Moment:
    """A formula, which is oo, -oo or nan if it diverges, and its value at the first trial's point.

    `doubt` says what could not be confirmed or computed. Each of the `cases` has a result only if
    quadrature confirms it, at the trial that comes with it.
    """

    formula: Expr
    value: float
    doubt: str = ""
    cases: tuple[tuple[Case[Expr], LawTrial], ...] = ()


def checked_moment(law: Law, trials: list[LawTrial], order: Expr, central: bool, seconds: float) -> Moment:
    """The raw moment of an order, or the variance. Where no closed form passes, it is an integral."""
    try:
        return run(_moment, law, trials, order, central, seconds=seconds)
    except Stopped as stop:
        partial = stop.partial or Moment(written_moment(law, order, central), math.nan)
        return replace(partial, doubt=f"was not worked out before {stop}")


def by_quadrature(law: Law, trial: LawTrial, order: Any, central: bool) -> tuple[float, float] | None:
    """A moment, not finite if it diverges, and how far a right formula may be from it; or None if unknown."""
    form, x = form_at(law, trial.point, trial.hints), law.variable
    if not law.is_open and not abs(form.expectation(S.One)[0] - 1) < 1e-7:
        return None
    mean = by_quadrature(law, trial, 1, False) if central else (0.0, 0.0)
    if mean is None or not math.isfinite(centre := mean[0]):
        return mean and (abs(mean[0]), 0.0)
    probes = list(_far_tails(law, trial, order))
    if rising := [near * math.inf + far * math.inf for near, far in probes if abs(far) >= abs(near) / 2 > 0]:
        return sum(rising), 0.0
    value, error, scale = form.expectation((x - Rational(centre)) ** order)
    if math.isnan(value):  # it may be oo - oo, or quadrature may have failed
        return (value, 0.0) if form.expectation(abs(x) ** order)[0] == math.inf else None
    if math.isinf(value):  # a peak beyond the reach of quadrature looks the same, but then the tails vanish
        return None if order > 0 and probes and not np.any(probes) and not law.is_open else (value, 0.0)
    if not error <= 1e-7 * scale:
        return None
    slack = _AGREE * abs(value) + 1e-10 * scale + 10 * error + (1e-12 * centre) ** 2
    return 0.0 if abs(value) < min(error, 1e-11 * scale) else value, slack


def _far_tails(law: Law, trial: LawTrial, order: Any) -> Iterator[list[float]]:
    """|x| times the integrand, at two far places in each tail. Unless that falls, the moment diverges.

    Quadrature finds 1.0003 for the mean of exp(Z^4/10000), whose integrand rises again only past Z = 70.
    """
    for part in law.parts:
        if isinstance(part, Piece):
            x, term, far = law.variable, law.variable**order * part.formula, _FAR_PLACES
        else:
            x, term, far = part.index, part.at**order * part.mass, _FAR_TERMS
        for end in (end for end in (part.lower, part.upper) if is_infinite(end) and not is_open(term)):
            point = {symbol: trial.point[symbol.name] for symbol in term.free_symbols - {x}}
            yield [prepare(abs(x) * term).at({**point, x: sign(end) * place}) for place in far]


def agrees(formula: Expr, trial: LawTrial, value: float, slack: float) -> bool:
    """Whether a moment's formula has the value that quadrature gave, or else diverges in the same way."""
    exact = _value(formula, trial)
    return abs(exact - value) <= slack if math.isfinite(value) else str(exact) == str(value)


def _moment(law: Law, trials: list[LawTrial], order: Expr, central: bool) -> Moment:
    written = written_moment(law, order, central)
    first = by_quadrature(law, trials[0], order, central)
    if first is None:
        fallback = Moment(written, math.nan, "could not be evaluated")
    elif math.isfinite(first[0]) or law.free_symbols:
        fallback = Moment(written, first[0])
    else:
        fallback = Moment(S(first[0]), first[0], "seems to diverge, by quadrature alone")
    checkpoint(fallback)
    try:
        found = moment_cases(law, order, central)
    except Unsolved:
        return fallback
    diverges = first is not None and not math.isfinite(first[0])
    if (law.is_open or diverges) and any(case.result is not None and is_open(case.result) for case in found):
        return fallback  # to evaluate it would only repeat the quadrature
    kept, confirmed, (value, doubt) = [], [], (fallback.value, fallback.doubt)
    for case in (_evaluable(case, trials[0]) for case in found):
        example = trials[0].point | {symbol.name: value for symbol, value in case.point.items()}
        own = [t for t in trials if case.admits(t.point)] or [replace(trials[0], point=example, hints=())]
        numbers = ((t, first if t is trials[0] else by_quadrature(law, t, order, central)) for t in own)
        checks = [] if case.result is None else [agrees(case.result, t, *n) for t, n in numbers if n]
        kept.append(case if all(checks) else replace(case, result=None))
        confirmed.append((kept[-1] if checks else replace(case, result=None), own[0]))
        if own[0] is trials[0] and not all(checks):
            value, doubt = math.nan, "is withheld, as its formula and quadrature disagree"
        elif own[0] is trials[0] and case.result is not None:
            value = _value(case.result, own[0])
            doubt = "" if checks else "is not confirmed by quadrature"
    return Moment(by_cases(kept, written), value, doubt, tuple(confirmed))


def _evaluable(case: Case[Expr], trial: LawTrial) -> Case[Expr]:
    """The case, without a formula whose integrals cancel too far to be evaluated: the definition serves."""
    if case.result is not None and is_open(case.result) and case.admits(trial.point):
        return replace(case, result=None) if math.isnan(_value(case.result, trial)) else case
    return case


def _value(formula: Expr, trial: LawTrial) -> float:
    return _number(formula, frozenset(trial.point.items()))


@functools.lru_cache(16)
def _number(formula: Expr, point: frozenset[tuple[str, Expr]]) -> float:
    return number(formula, dict(point))


def checked_cdf(law: Law, trials: list[LawTrial]) -> Expr:
    """The distribution function, which must agree with quadrature in every piece and at the point masses."""
    formula = cdf(law)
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

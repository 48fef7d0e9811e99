"""A range that surely holds every value of a random expression, by interval arithmetic."""

import functools
import math
import operator
from collections.abc import Mapping
from typing import Any

from mpmath import iv
from sympy import Dummy, Symbol

from workings.derivations.formulas.decimals import exact
from workings.derivations.laws import Law, Piece, Problem
from workings.derivations.laws.distributions import support
from workings.numeric.compiled import number, substitute
from workings.numeric.form import NumericForm
from workings.verify.sampling.parameter_points import Parameters

_ANY = iv.mpf([-math.inf, math.inf])


def value_range(problem: Problem, point: Parameters) -> tuple[float, float]:
    """Bounds on the expression, which may be infinite. The event is ignored, so they may be loose."""
    return _ends(_of_problem(problem.as_written, point, {}))


def _ends(interval: Any) -> tuple[float, float]:
    return float(interval.a), float(interval.b)


def _hull(*intervals: Any) -> Any:
    return iv.mpf([min(part.a for part in intervals), max(part.b for part in intervals)])


def _of_problem(problem: Problem, point: Parameters, outer: Mapping[Symbol, Any]) -> Any:
    known = dict(outer)
    point = {
        name: value for name, value in point.items() if name not in (v.symbol.name for v in problem.variables)
    }
    for variable in problem.variables:
        law = variable.distribution
        if isinstance(law, Law) and not law.free_symbols & known.keys():
            known[variable.symbol] = iv.mpf(NumericForm(law, point).support())
            continue
        parts = (*law.pieces, *law.atoms) if isinstance(law, Law) else support(law, Dummy(real=True))
        known[variable.symbol] = _hull(*(_of_part(part, point, known) for part in parts))
    return _of(substitute(exact(problem.expression), point), known)


def _of_part(part: Any, point: Parameters, known: Mapping[Symbol, Any]) -> Any:
    if isinstance(part, Piece) or part.index is not None:
        span = _hull(*(_of(substitute(end, point), known) for end in (part.lower, part.upper)))
        if isinstance(part, Piece):
            return span
        known = {**known, part.index: span}
    return _of(substitute(part.at, point), known)


def _of(node: Any, known: Mapping[Symbol, Any]) -> Any:
    if not node.free_symbols:
        return _ANY if math.isnan(value := number(node)) else iv.mpf(value)
    if node.is_Symbol:
        return known[node]
    if node.is_Piecewise:
        return _hull(*(_of(branch, known) for branch, _ in node.args))
    name = type(node).__name__
    if name not in _METHODS:
        return _ANY
    try:
        found = _METHODS[name](*(_of(argument, known) for argument in node.args))
    except (ArithmeticError, ValueError):
        return _ANY
    return found if isinstance(found, iv.mpf) and not any(map(math.isnan, _ends(found))) else _ANY


def _rising(function: Any) -> Any:
    return lambda *parts: iv.mpf([function(*ends) for ends in zip(*map(_ends, parts), strict=True)])


def _power(base: Any, exponent: Any) -> Any:
    low, high = _ends(exponent)
    if low == high and low.is_integer():
        return base ** int(low)
    # Only real values are ever drawn, so a fractional power has no negative base.
    return _ANY if low != high and base.a < 0 else iv.mpf([max(base.a, 0), base.b]) ** exponent


_METHODS: dict[str, Any] = {
    "Add": lambda *terms: functools.reduce(operator.add, terms),
    "Mul": lambda *factors: functools.reduce(operator.mul, factors),
    "Pow": _power,
    "Abs": abs,
    "exp": iv.exp,
    "log": iv.log,
    "sin": iv.sin,
    "cos": iv.cos,
    "Min": _rising(min),
    "Max": _rising(max),
    "atan": _rising(math.atan),
    "tanh": _rising(math.tanh),
    "erf": _rising(math.erf),
    "floor": lambda x: x + iv.mpf([-1, 0]),
    "ceiling": lambda x: x + iv.mpf([0, 1]),
    "OrderStatistic": lambda rank, *values: _hull(*values),
    "Mod": lambda _, period: _hull(period, iv.mpf(0)),
    **dict.fromkeys(("sign", "frac", "Heaviside"), lambda *_: iv.mpf([-1, 1])),
    **dict.fromkeys(("asin", "acos", "atan2"), lambda *_: iv.mpf([-math.pi, math.pi])),
}

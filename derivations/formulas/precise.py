"""Quick values of formulas at a point. They steer a derivation, and never appear in its result."""

import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import mpmath
from sympy import Basic, Integral, S, Sum, Symbol

# A context of our own, so that nobody's precision is changed.
mp = mpmath.MPContext()
mp.dps = 60
Real = Any  # an mpf, or None for a value that is undefined
Point = Mapping[Symbol, Any]

# Half the digits survive a square root at a double root.
_TIE = mp.mpf(10) ** -24
_NOISE = mp.mpf(10) ** -52


def _add(*terms: Real) -> Real:
    total = mp.fsum(terms)
    cancelled = mp.isfinite(total) and abs(total) <= _NOISE * max(abs(term) for term in terms)
    return mp.zero if cancelled else total


def _snapped(function: Callable[[Real], Real]) -> Callable[[Real], Real]:
    """Rounding must not move an argument off the edge of a domain, or a value off zero."""

    def value(x: Real) -> Real:
        whole = mp.nint(x) if mp.isfinite(x) else x
        result = function(whole if whole and abs(x - whole) < _NOISE else x)
        return mp.zero if abs(result) < _NOISE * min(abs(x), 1) else result

    return value


_FUNCTIONS: dict[str, Callable[..., Real]] = {
    **{
        name: getattr(mp, name)
        for name in "exp atan atan2 acot sinh cosh tanh coth sech asinh erf erfc erfi erfinv gamma "
        "beta binomial factorial sign besseli besselk besselj".split()
    },
    **{name: _snapped(getattr(mp, name)) for name in "log sin cos asin acos acosh atanh floor".split()},
    "tan": lambda x: _FUNCTIONS["sin"](x) / _FUNCTIONS["cos"](x),
    "ceiling": _snapped(mp.ceil),
    "Add": _add,
    "Mul": lambda *factors: mp.fprod(factors),
    "Pow": mp.power,
    "Abs": abs,
    "Min": min,
    "Max": max,
    "Ei": mp.ei,
    "expint": mp.expint,
    "lowergamma": lambda a, x: mp.gammainc(a, 0, x),
    "uppergamma": lambda a, x: mp.gammainc(a, x),
    "LambertW": lambda x, branch=0: mp.lambertw(x, int(branch)),
    "OrderStatistic": lambda rank, *values: sorted(values)[int(rank) - 1],
}
_CONSTANTS = {S.Pi: +mp.pi, S.Exp1: +mp.e, S.Infinity: mp.inf, S.NegativeInfinity: mp.ninf}
RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def value(expression: Basic, point: Point) -> Real:
    """The value at the point, or None where any part of the formula is undefined or not real."""
    try:
        return _value(expression, point)
    except (ArithmeticError, ValueError, TypeError, mpmath.libmp.NoConvergence):
        return None


def _value(expression: Basic, point: Point) -> Real:
    if expression.is_Symbol:
        found = point[expression]
        return _value(found, point) if isinstance(found, Basic) else found
    if expression.is_Rational:
        return _rational(expression.p, expression.q)
    if not expression.args and expression in _CONSTANTS:
        return _CONSTANTS[expression]
    if expression.is_Pow and expression.base == -1 and expression.exp.is_integer:
        return mp.cospi(_value(expression.exp, point))  # whole numbers are sampled off the lattice
    if isinstance(expression, Integral | Sum):
        raise ValueError("too slow to steer by")
    if function := _FUNCTIONS.get(type(expression).__name__):
        arguments = [_value(argument, point) for argument in expression.args]
        if expression.is_Function and any(mp.isfinite(a) and mp.mag(a) > 4000 for a in arguments):
            raise OverflowError
        result = function(*arguments)
    elif expression.is_Piecewise:
        branch = next((branch for branch, condition in expression.args if holds(condition, point)), S.NaN)
        return _value(branch, point)
    else:
        known = {s: mp.mpf(_value(s, point))._mpf_ for s in expression.free_symbols}
        number = expression.evalf(mp.dps, subs={s: S(mp.make_mpf(v)) for s, v in known.items()})
        if not (number.is_Number and number is not S.NaN):
            raise ValueError
        result = mp.mpf(number)
    if not isinstance(result, mp.mpf) or mp.isnan(result):
        raise ValueError
    return result


@lru_cache(maxsize=1024)
def _rational(top: int, bottom: int) -> Real:
    return mp.mpf(top) / bottom


def order(left: Real, right: Real) -> int:
    """-1, 0 or 1 as `left` is below, level with or above `right`, rounding aside."""
    if left == right or (
        mp.isfinite(left - right) and abs(left - right) <= _TIE * max(abs(left), abs(right))
    ):
        return 0
    return -1 if left < right else 1


def holds(condition: Basic, point: Point) -> bool:
    """Whether the condition is true at the point. A relation between undefined values is not."""
    if condition.is_Relational:
        left, right = value(condition.lhs, point), value(condition.rhs, point)
        return left is not None and right is not None and RELATIONS[condition.rel_op](order(left, right), 0)
    if not condition.args:
        return bool(condition)
    return bool(condition.func(*(holds(part, point) for part in condition.args)))

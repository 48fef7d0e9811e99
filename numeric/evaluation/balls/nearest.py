"""The value of a formula at one point, right to the last bit of a float however badly it cancels.

Arb carries each number's error, so precision rises until enough bits are certain. Comparing two
precisions would not do: 1 - erf(30) is exactly 0 at both.
"""

import contextlib
import functools
import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from flint import acb, arb, ctx
from sympy import (
    Basic,
    Dummy,
    Float,
    Integral,
    Product,
    Rational,
    S,
    Sum,
    Symbol,
    erf,
    erfc,
    gamma,
    hyper,
    lowergamma,
    uppergamma,
)

from workings.derivations.calculus.algebra import multiplied_out
from workings.derivations.formulas.precise import RELATIONS
from workings.numeric.evaluation.floats.arrays import CONNECTIVES

Point = Mapping[Symbol, Any]  # a float, or a formula in the point's other symbols
Opaque = Callable[[Basic], float]

_PRECISIONS = (128, 400, 1400, 5000)
_SATURATING, _SATURATED = (erf, erfc, lowergamma), 20
_UNDERFLOW = arb(2) ** -1080


class _Undefined(Exception):
    """The formula certainly has no real value here, so more precision would not help."""


def _power(base: Any, exponent: Any) -> Any:
    whole = exponent.is_exact() and exponent.is_integer()
    if (base < 0 and not exponent.contains_integer()) or (base.is_zero() and exponent < 0):
        raise _Undefined
    if base.contains(0) and exponent > 0 and not (whole or base.is_zero()):
        return arb(0, (base.abs_upper() ** exponent).abs_upper())
    return base**exponent


def _log(x: Any) -> Any:
    if x <= 0:
        raise _Undefined
    return x.log()


def _binomial(n: Any, k: Any) -> Any:
    if n < 0 and k.is_integer():
        return (n - k + 1).rising(k) * (k + 1).rgamma()
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _real(z: Any) -> Any:
    if not z.imag.contains(0):
        raise _Undefined
    return z.real


def _order_first(method: str) -> Callable[[Any, Any], Any]:
    return lambda order, x: getattr(x, method)(order)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(arb, name.lower())
        for name in "exp sin cos tan cot sec csc sinc asin acos atan atan2 sinh cosh tanh coth sech csch "
        "asinh acosh atanh floor erf erfi erfinv erfcinv gamma zeta Ei Si Ci Shi Chi li".split()
    },
    **{f"bessel{kind}": _order_first(f"bessel_{kind}") for kind in "ijky"},
    "Add": lambda *terms: functools.reduce(operator.add, terms),
    "Mul": lambda *factors: functools.reduce(operator.mul, factors),
    "Pow": _power,
    "log": _log,
    # Arb's own bound on the slope is too coarse to be of use far out in the tail.
    "erfc": lambda x: x.lower().erfc().union(x.upper().erfc()),
    "Abs": abs,
    "sign": arb.sgn,
    "ceiling": arb.ceil,
    "frac": lambda x: x - x.floor(),
    "Mod": lambda x, period: x - period * (x / period).floor(),
    "Min": lambda *values: functools.reduce(arb.min, values),
    "Max": lambda *values: functools.reduce(arb.max, values),
    "acot": lambda x: arb.pi() / 2 if x.is_zero() else (1 / x).atan(),
    "factorial": lambda n: (n + 1).gamma(),
    "binomial": _binomial,
    "RisingFactorial": arb.rising,
    "beta": lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    "betainc": lambda a, b, x, y: y.beta_lower(a, b) - x.beta_lower(a, b),
    "betainc_regularized": lambda a, b, x, y: y.beta_lower(a, b, 1) - x.beta_lower(a, b, 1),
    "loggamma": arb.lgamma,
    "polygamma": lambda order, x: _real(acb(x).polygamma(order)),
    "uppergamma": _order_first("gamma_upper"),
    "lowergamma": _order_first("gamma_lower"),
    "expint": _order_first("expint"),
    "polylog": _order_first("polylog"),
    "LambertW": lambda x, branch=0: x.lambertw(int(float(branch))),
    "elliptic_k": lambda m: _real(acb(m).elliptic_k()),
}
_CONSTANTS = {
    S.Pi: arb.pi,
    S.Exp1: arb.const_e,
    S.EulerGamma: arb.const_euler,
    S.Infinity: arb.pos_inf,
    S.NegativeInfinity: arb.neg_inf,
}


def precise(expression: Basic, point: Point, opaque: Opaque | None = None) -> float:
    """The nearest float, or nan where the formula has no real value. `opaque` values integrals and sums."""
    if expression.is_Number:
        return float(expression)
    for bits in _PRECISIONS:
        with ctx.workprec(bits):
            try:
                ball = _Balls(point, opaque).of(expression)
            except (_Undefined, ZeroDivisionError):
                break
            if ball.is_finite() and ball.abs_upper() < _UNDERFLOW:
                return 0.0
            if ball.rel_accuracy_bits() >= 56 and not ball.is_nan():
                return float(ball)
            if bits == _PRECISIONS[0] and expression.has(*_SATURATING):
                expression, point = _by_tails(expression, point)
    return math.nan


def _by_tails(expression: Basic, point: Point) -> tuple[Basic, Point]:
    """The formula with each function that is near its limit as the limit and a tail, so that limits cancel.

    No precision would do for exp(x²)·(1 + erf(x)) at x = -1000.
    """
    balls, sides = _Balls(point, None), []
    for node in expression.atoms(*_SATURATING):
        if node.free_symbols <= point.keys() and not node.has(Integral, Sum, Product):
            with contextlib.suppress(_Undefined, ZeroDivisionError):
                x = balls.of(node.args[-1])
                sides += [(node, 1 if x > 0 else -1)] if abs(x) > _SATURATED else []
    if not sides:
        return expression, point
    rewritten, tails = _with_tails(expression, frozenset(sides))
    return rewritten, {**point, **tails}


@functools.lru_cache(64)
def _with_tails(expression: Basic, sides: frozenset[tuple[Any, int]]) -> tuple[Basic, dict[Symbol, Basic]]:
    changes: dict[Basic, Basic] = {}
    tails: dict[Basic, Symbol] = {}
    for node, side in sides:
        if isinstance(node, lowergamma):
            tail, limit, sign = uppergamma(*node.args, evaluate=False), gamma(node.args[0]), -1
        else:
            tail = erfc(side * node.args[0], evaluate=False)
            limit, sign = (side, -side) if isinstance(node, erf) else (1 - side, side)
        # SymPy would turn the tail back, so a symbol stands for it.
        changes[node] = limit + sign * tails.setdefault(tail, Dummy())
    return multiplied_out(expression.xreplace(changes)), {symbol: tail for tail, symbol in tails.items()}


class _Balls:
    """The parts of one formula at one point, at the current precision."""

    def __init__(self, point: Point, opaque: Opaque | None) -> None:
        self.point, self.opaque = point, opaque
        self.known: dict[Basic, Any] = {}

    def of(self, node: Any) -> Any:
        if (ball := self.known.get(node)) is None:
            ball = self.known[node] = self._compute(node)
        return ball

    def _compute(self, node: Any) -> Any:
        if function := _FUNCTIONS.get(type(node).__name__):
            return function(*map(self.of, node.args))
        if node.is_Symbol:
            value = self.point[node]
            return self.of(value) if isinstance(value, Basic) else arb(value)
        if node.is_Rational:
            return arb(node.p) / node.q
        if node.is_Float:
            return self.of(Rational(node))
        if node in _CONSTANTS:
            return _CONSTANTS[node]()
        if node.is_Piecewise:
            return self.of(next((branch for branch, case in node.args if self._holds(case)), S.NaN))
        if isinstance(node, hyper):
            return self.of(node.argument).hypgeom([*map(self.of, node.ap)], [*map(self.of, node.bq)])
        if self.opaque and isinstance(node, Integral | Sum | Product):
            if math.isnan(value := self.opaque(node)):
                raise _Undefined
            return arb(value)
        return self._by_mpmath(node)

    def _holds(self, condition: Any) -> bool:
        if condition.is_Relational:
            left, right = self.of(condition.lhs), self.of(condition.rhs)
            level = left.overlaps(right)
            return bool(RELATIONS[condition.rel_op](0 if level else 1 if left > right else -1, 0))
        if not condition.args:
            return bool(condition)
        return bool(CONNECTIVES[type(condition).__name__](*map(self._holds, condition.args)))

    def _by_mpmath(self, node: Any) -> Any:
        """A function that Arb lacks. Its value is trusted to the digits that SymPy was asked for."""
        digits = min(ctx.dps, 200)
        balls = {symbol: self.of(symbol) for symbol in node.free_symbols}
        if not all(ball.is_finite() for ball in balls.values()):
            return arb.nan()
        point = {
            symbol: Float(ball.mid().str(digits, radius=False), digits) for symbol, ball in balls.items()
        }
        try:
            value = node.xreplace(point).evalf(digits, chop=False)
        except (ArithmeticError, ValueError, TypeError):
            raise _Undefined from None
        if not (value.is_Number and value.is_finite):
            raise _Undefined
        return arb(str(value)) * arb(1, arb(10) ** -digits)

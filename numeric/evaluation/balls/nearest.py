"""The value of a formula at one point, right to the last bit of a float however badly it cancels.

Arb carries each number's error, so precision rises until enough bits are certain. Comparing two
precisions would not do: 1 - erf(30) is exactly 0 at both.
"""

import contextlib
import functools
import math
from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx, fmpq
from sympy import Basic, Dummy, Integral, Product, Sum, Symbol, erf, erfc, gamma, lowergamma, uppergamma

from workings.derivations.calculus.manipulations import multiplied_out
from workings.derivations.formulas import precise
from workings.derivations.formulas.balls import Undefined, Unknown, Unreachable, Value, ball
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.formulas.precise import Point
from workings.derivations.formulas.relations import SIGNS
from workings.derivations.formulas.walk import Rule
from workings.numeric.evaluation.balls.evaluator import Evaluator

# The value of an integral or a sum, its error, and the power of two that is the unit of both.
Opaque = Callable[[Basic], tuple[float, float, int]]

_PRECISIONS = (128, 400, 1400, 5000)
_FLOAT_BITS, _PROMISED_BITS = 56, 34
_SATURATING, _SATURATED = (erf, erfc, lowergamma), 20
_UNDERFLOW = arb(2) ** -1080


def nearest(expression: Basic, point: Point, opaque: Opaque | None = None) -> float:
    """The nearest float, or nan where the formula has no real value.

    With `opaque`, which values integrals and sums, it is right to 1e-10, or else nan.
    """
    if expression.is_Number:
        return float(expression)
    point = exactly(point)
    for bits in _PRECISIONS:
        with ctx.workprec(bits):
            try:
                value = _Nearest(point, opaque).value(expression)
                if (found := _settled(value, _PROMISED_BITS if opaque else _FLOAT_BITS)) is not None:
                    return found
            except (Undefined, Unreachable):
                break
            except Unknown:
                pass
            if bits == _PRECISIONS[0] and expression.has(*_SATURATING):
                expression, point = _by_tails(expression, point)
    return math.nan


def enclosed(expression: Basic, point: Point, negligible: float) -> float:
    """A value to 1e-10 or else nan, with integrals and sums in balls too. It is 0 below `negligible`."""
    integrates = expression.has(Integral)
    for bits in _PRECISIONS[:3] if integrates else _PRECISIONS:
        with ctx.workprec(bits):
            try:
                value = _Nearest(exactly(point), None).value(expression)
                if (found := _settled(value, _PROMISED_BITS)) is not None:
                    return found
                if value.contains(0) and value.abs_upper() < negligible:
                    return 0.0
            except Undefined:
                break
            except Unreachable:  # but a series is read further at a higher precision
                if integrates or bits >= _PRECISIONS[2]:
                    break
            except Unknown:
                pass
    return math.nan


def exactly(point: Point) -> Point:
    """The point with its floats as fractions."""
    return {symbol: _exact(x) if isinstance(x, float) else x for symbol, x in point.items()}


def _exact(x: float) -> Value:
    if math.isnan(x):
        raise Undefined
    return fmpq(*x.as_integer_ratio()) if math.isfinite(x) else x


def _settled(value: Value, bits: int) -> float | None:
    if isinstance(value, float):
        return value
    if isinstance(value, acb) and not value.imag.contains(0):
        raise Undefined
    value = ball(value).real
    if value.abs_upper() < _UNDERFLOW:
        return 0.0
    return float(value) if value.rel_accuracy_bits() >= bits else None


def _by_tails(expression: Basic, point: Point) -> tuple[Basic, Point]:
    """The formula with each function that is near its limit as the limit and a tail, so that limits cancel.

    No precision would do for exp(x²)·(1 + erf(x)) at x = -1000.
    """
    walk, sides = _Nearest(point, None), []
    for node in expression.atoms(*_SATURATING):
        if node.free_symbols <= point.keys() and not node.has(Integral, Sum, Product):
            with contextlib.suppress(Undefined, Unknown):
                x = walk.value(node.args[-1])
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


class _Nearest(Evaluator):
    """Balls that give way to mpmath where Arb has no form, and to `opaque` for integrals and sums."""

    def __init__(self, point: Point, opaque: Opaque | None) -> None:
        super().__init__(point)
        self.opaque = opaque

    @classmethod
    def rule_for(cls, kind: type) -> Rule:
        rule = super().rule_for(kind)

        def patient(walk: _Nearest, node: Any) -> Value:
            try:
                return rule(walk, node)
            except Unreachable:
                return walk.unknown(node)

        return patient if getattr(kind, "is_Function", False) else rule

    def relation(self, node: Any) -> bool:
        try:
            return super().relation(node)
        except Unknown:
            if ctx.prec < _PRECISIONS[2]:
                raise
        for side in node.args:
            self.value(side)
        return 0 in SIGNS[node.rel_op]  # no precision tells equal sides apart

    def integral(self, node: Any) -> Value:
        if self.opaque is None:
            return super().integral(node) if isinstance(node, Integral) else super().series(node)
        value, error, power = self.opaque(node)
        if not math.isfinite(value) or not error:
            return _exact(value)
        if not math.isfinite(error):
            raise Unreachable
        return arb(value, error) * arb(2) ** power

    series = integral

    def unknown(self, node: Any) -> Value:
        """The value is trusted to the digits that mpmath was asked for."""
        if not node.args:
            raise Unreachable
        digits = min(ctx.dps, 200)
        with mp.workdps(digits + 20):
            point = {
                s: mp.mpf(ball(self.value(s)).mid().str(digits, radius=False)) for s in node.free_symbols
            }
            if (found := precise.value(node, point)) is None or not mp.isfinite(found):
                raise Unreachable
            return arb(mp.nstr(found, digits + 10)) * arb(1, arb(10) ** -digits)

"""The value of a formula in mpmath. It steers derivations, and is a witness's second evaluation."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from mpmath.libmp import NoConvergence
from sympy import Basic, S, Sum, Symbol

from workings.derivations.formulas import multiprecision
from workings.derivations.formulas.balls import Undefined, Unknown, Unreachable
from workings.derivations.formulas.functions.record import Form, Record
from workings.derivations.formulas.multiprecision import Real, mp, order
from workings.derivations.formulas.relations import RELATIONS
from workings.derivations.formulas.walk import Rule, Walk, fraction, outermost

Point = Mapping[Symbol, Any]

_MOST_TERMS = 200_000
_VAST = 4000  # bits in an argument, beyond which a function would take for ever


class Precise(Walk):
    """Values at the precision of `mp`. Raises `Undefined` or `Unknown`; a pole may also give infinity."""

    @classmethod
    def form(cls, function: Record) -> Form:
        """Real arguments must give a real value."""
        compute, plain = function.mpmath, function.name in ("Add", "Mul", "Pow")

        def checked(*arguments: Any) -> Any:
            if not plain and any(map(_is_vast, arguments)):
                raise Unreachable
            try:
                result = compute(*arguments)
            except (ZeroDivisionError, ValueError):
                raise Undefined from None
            except (OverflowError, TypeError, NotImplementedError, NoConvergence):
                raise Unreachable from None
            if type(result) is mp.mpc:
                return _complex(result, arguments)
            if mp.isnan(result):
                raise Undefined
            return result

        return checked

    def number(self, node: Any) -> Real:
        """The nearest number of this precision."""
        return _rounded(node, mp.prec)

    def relation(self, node: Any) -> bool:
        """Values that differ only by rounding are level."""
        return bool(RELATIONS[node.rel_op](order(*map(self.value, node.args)), 0))

    def connective(self, node: Any) -> bool:
        """A part with no value is false."""
        return bool(node.func(*map(self._is_true, node.args)) if node.args else node)

    def piecewise(self, node: Any) -> Real:
        """A condition with no value is false."""
        return self.value(next((branch for branch, case in node.args if self._is_true(case)), S.NaN))

    def _is_true(self, condition: Basic) -> bool:
        try:
            return self.value(condition)
        except (Undefined, Unknown):
            return False

    def series(self, node: Any) -> Real:
        """A finite sum or product, term by term."""
        body, (index, *ends) = outermost(node)
        first, last = map(self.value, ends)
        if not (mp.isint(first) and mp.isint(last) and -1 <= last - first < _MOST_TERMS):
            raise Unreachable
        terms = [self.at(body, index, first + step) for step in range(int(last - first) + 1)]
        return multiprecision.add(mp.zero, *terms) if isinstance(node, Sum) else mp.fprod(terms)

    def integral(self, node: Any) -> Real:
        """mpmath's quadrature misses narrow peaks, so it vouches for nothing."""
        raise Unreachable

    limit = derivative = integral

    def unknown(self, node: Any) -> Real:
        """A function with no record is left to SymPy."""
        if not node.args:
            raise Unreachable
        point = {symbol: S(self.value(symbol)) for symbol in node.free_symbols}
        try:
            number = node.evalf(mp.dps, subs=point)
        except (ArithmeticError, ValueError, TypeError, NoConvergence):
            raise Unreachable from None
        if not (number.is_Number and number is not S.NaN):
            raise Unreachable
        return mp.mpf(number)


def _is_vast(x: Any) -> bool:
    return not isinstance(x, tuple) and mp.isfinite(x) and mp.mag(x) > _VAST


def _complex(result: Any, arguments: tuple[Any, ...]) -> Any:
    if not order(abs(result.real) + abs(result.imag), abs(result.real)):
        return result.real
    if arguments and not any(type(x) is mp.mpc for x in arguments):
        raise Undefined
    return result


@lru_cache(maxsize=1024)
def _rounded(number: Basic, bits: int) -> Real:
    top, bottom = fraction(number)
    return mp.mpf(top) / bottom


class _Steering(Precise):
    """Quick real values, at points whose whole numbers may lie off the lattice."""

    @classmethod
    def rule_for(cls, kind: type) -> Rule:
        rule = super().rule_for(kind)
        if kind.__name__ in ("ImaginaryUnit", "Sum", "Product"):
            return cls.integral
        if kind.__name__ != "Pow":
            return rule

        def power(walk: Walk, node: Any) -> Real:
            alternates = node.base is S.NegativeOne and node.exp.is_integer
            return mp.cospi(walk.value(node.exp)) if alternates else rule(walk, node)

        return power


def value(expression: Basic, point: Point) -> Real:
    """The value at the point, or None where any part of the formula is undefined or not real."""
    try:
        return _Steering(point).value(expression)
    except (Undefined, Unknown):
        return None


def holds(condition: Basic, point: Point) -> bool:
    """Whether the condition is true at the point. A relation between undefined values is not."""
    return bool(value(condition, point))

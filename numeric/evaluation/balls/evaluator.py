"""The value of a formula at a point, just as it is written."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from flint import acb, arb, ctx, fmpq
from sympy import And, Basic, Dummy, Expr, Integral, Limit, Or, Rational, S, Sum, Symbol, evaluate, oo

from workings.derivations.formulas import balls as arithmetic
from workings.derivations.formulas.balls import (
    FUNCTIONS,
    Undefined,
    Unknown,
    Unreachable,
    Value,
    multiply,
    sign,
    subtract,
    whole,
)
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import kinks
from workings.numeric.evaluation.balls import quadrature, sequences, tails

BITS = 128
_NOWHERE: Mapping[Symbol, Any] = {}
_MOST_TERMS = 20_000
_HIGHEST_ORDER = 12
_MOST_PLANS = 50_000
_plans: dict[int, tuple[Basic, Callable[[Any], Value]]] = {}
_CONSTANTS = {
    S.Pi: arb.pi,
    S.Exp1: arb.const_e,
    S.EulerGamma: arb.const_euler,
    S.Catalan: arb.const_catalan,
    S.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
    S.ImaginaryUnit: lambda: acb(0, 1),
    S.Infinity: lambda: math.inf,
    S.NegativeInfinity: lambda: -math.inf,
}
# The signs of left - right under which a relation holds.
SIGNS = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}


class Evaluator:
    """Evaluates at one point, at flint's current precision.

    `estimated` turns true once a value rests on an estimate of an infinite tail, and not on a bound.
    """

    def __init__(self, point: Mapping[Symbol, Any]) -> None:
        self.estimated = False
        self._terms = 0
        self._known: dict[tuple[str, int], Value] = {}
        for symbol, value in point.items():
            self._known[_key(symbol)] = self.value(value) if isinstance(value, Basic) else value

    def value(self, node: Any) -> Value:
        """The value. Raises `Undefined` or `Unknown`."""
        return _plan(node)(self)

    def _symbol(self, key: tuple[str, int]) -> Value:
        if (value := self._known.get(key)) is None:
            raise Unreachable
        return value

    def _constant(self, node: Any) -> Value:
        if node in _CONSTANTS:
            return _CONSTANTS[node]()
        raise Undefined if node in (S.NaN, S.ComplexInfinity) else Unreachable

    def holds(self, condition: Any) -> bool:
        """Whether a condition is true. Raises `Undefined` or `Unknown`."""
        if condition.is_Relational:
            left, right = self.value(condition.lhs), self.value(condition.rhs)
            if isinstance(left, fmpq) and isinstance(right, fmpq):
                return sign(left - right) in SIGNS[condition.rel_op]
            level = condition.lhs == condition.rhs or (isinstance(left, float) and left == right)
            return (0 if level else sign(subtract(left, right))) in SIGNS[condition.rel_op]
        if not condition.args:
            return bool(condition)
        if (decisive := {And: False, Or: True}.get(type(condition))) is not None:
            with suppress(Undefined, Unknown):
                return decisive if any(self.holds(c) is decisive for c in condition.args) else not decisive
        parts = []
        trouble: Exception = Unknown()
        for part in condition.args:
            try:
                parts.append(S(self.holds(part)))
            except (Undefined, Unknown) as why:
                parts.append(Dummy())
                trouble = why
        if (truth := condition.func(*parts)).free_symbols:
            raise trouble
        return bool(truth)

    def at(self, node: Basic, symbol: Symbol, value: Value) -> Value:
        """The value with one more symbol set."""
        outer = self._known
        self._known = {**outer, _key(symbol): value}
        try:
            return self.value(node)
        finally:
            self._known = outer

    def _of_angle(self, node: Any, turn: Value, function: Any) -> Value:
        """sin(πn) is exactly 0, and tan(π/2) is undefined, which a ball around π cannot show."""
        if not isinstance(turn, fmpq):
            return function(self.value(node.args[0]))
        sine, cosine = (arithmetic.settled(part) for part in arb.sin_cos_pi_fmpq(turn))
        return _PERIODIC[type(node).__name__](sine, cosine)

    def _orderstatistic(self, node: Any) -> Value:
        rank, *values = map(self.value, node.args)
        if not all(isinstance(value, fmpq) for value in values):
            raise Unreachable
        return sorted(values)[int(rank.p) - 1]

    def _piecewise(self, node: Any) -> Value:
        for branch, condition in node.args:
            if self.holds(condition):
                return self.value(branch)
        raise Undefined

    def _sum(self, node: Any) -> Value:
        body, (index, lower, upper) = outermost(node)
        combine = arithmetic.add if isinstance(node, Sum) else multiply
        first, last = self.value(lower), self.value(upper)
        if last == math.inf or first == -math.inf:
            return self._endless(body, index, first, last, isinstance(node, Sum))
        start, stop = whole(first), whole(last)
        # Authors differ on a range that runs backwards, so it neither supports nor refutes.
        if start is None or stop is None or not -1 <= stop - start < _MOST_TERMS:
            raise Unreachable
        return combine(*(self._term(body, index, fmpq(k)) for k in range(start, stop + 1)))

    _product = _sum

    def _endless(self, body: Expr, index: Symbol, first: Value, last: Value, adds: bool) -> Value:
        self.estimated = True
        tails.require_moderate(body, index, self)
        steady = partial(tails.require_steady, body, index, outer=self)
        if adds:
            return sequences.series(partial(self._term, body, index), first, last, steady)

        def logarithm(k: Value) -> Value:
            if sign(factor := self._term(body, index, k)) <= 0:
                raise Unreachable
            return FUNCTIONS["log"](factor)

        total = sequences.series(logarithm, first, last, steady)
        return fmpq(0) if total == -math.inf else total if total == math.inf else FUNCTIONS["exp"](total)

    def _term(self, body: Basic, index: Symbol, k: Value) -> Value:
        self._terms += 1
        if self._terms > _MOST_TERMS:
            raise Unreachable
        return self.at(body, index, k)

    def _integral(self, node: Any) -> Value:
        body, limits = outermost(node)
        if len(limits) != 3:
            raise Unreachable
        lower, upper = map(self.value, limits[1:])
        area, estimated = quadrature.integral(body, limits[0], lower, upper, self)
        self.estimated |= estimated
        return area

    def _limit(self, node: Any) -> Value:
        body, x, end, side = node.args
        self.estimated = True
        tails.require_moderate(body, x, self)
        return sequences.limit(lambda at: self.at(body, x, at), self.value(end), str(side), x.is_integer)

    def _derivative(self, node: Any) -> Value:
        if not node.derivative_count.is_Integer:
            orders = [(x, whole(self.value(count))) for x, count in node.variable_count]
            if not all(count is not None and 0 <= count <= _HIGHEST_ORDER for _, count in orders):
                raise Unreachable
            return self.value(node.func(node.expr, *orders))
        *earlier, x = node.variables
        body = node.func(node.expr, *earlier) if earlier else node.expr
        if (parts := _differentiated(node)) is not None:
            self.value(node.expr)
            if all(sign(self.value(kink)) for kink in parts[1]):
                with suppress(Undefined):  # SymPy writes the slope of xⁿ as n·xⁿ/x
                    return self.value(parts[0])
        here, at = self.value(body), self.value(x)
        self.estimated = True

        def slope(to: Value) -> Value:
            return arithmetic.divide(subtract(self.at(body, x, to), here), subtract(to, at))

        if isinstance(found := sequences.limit(slope, at, "+-", False), float):
            raise Undefined
        return found


def _key(symbol: Symbol) -> tuple[str, int]:
    """SymPy's test of equality costs more than the arithmetic does. The hash covers a symbol's flags."""
    return symbol.name, hash(symbol)


def _plan(node: Any) -> Callable[[Evaluator], Value]:
    """The formula as a function of an evaluator, so that its tree is walked once and not at each point."""
    if (known := _plans.get(id(node))) is None:
        if len(_plans) > _MOST_PLANS:
            _plans.clear()
        known = _plans[id(node)] = node, _planned(node)  # holding the node keeps its id taken
    return known[1]


def _planned(node: Any) -> Callable[[Evaluator], Value]:
    kind = type(node).__name__
    if node.is_Rational or kind in ("Decimal", "Float"):
        fraction = exact(node)
        number = fmpq(fraction.p, fraction.q)
        return lambda _: number
    if node.is_Symbol:
        key = _key(node)
        return lambda evaluator: evaluator._symbol(key)
    if function := FUNCTIONS.get(kind):
        if kind in _PERIODIC and (turn := _multiple_of_pi(node.args[0])) is not None:
            return lambda evaluator: evaluator._of_angle(node, evaluator.value(turn), function)
        parts = [_plan(part) for part in node.args]
        return lambda evaluator: function(*[part(evaluator) for part in parts])
    special = (
        getattr(Evaluator, f"_{kind.lower()}", Evaluator._constant) if node.args else Evaluator._constant
    )
    return lambda evaluator: special(evaluator, node)


_PERIODIC: dict[str, Callable[[Any, Any], Value]] = {
    "sin": lambda sine, cosine: sine,
    "cos": lambda sine, cosine: cosine,
    "tan": arithmetic.divide,
    "cot": lambda sine, cosine: arithmetic.divide(cosine, sine),
    "sec": lambda sine, cosine: arithmetic.divide(arithmetic.ONE, cosine),
    "csc": lambda sine, cosine: arithmetic.divide(arithmetic.ONE, sine),
}


def _multiple_of_pi(angle: Expr) -> Expr | None:
    if angle is S.Pi:
        return S.One
    if angle.is_Mul and S.Pi in angle.args:
        factors = list(angle.args)
        factors.remove(S.Pi)
        return angle.func(*factors, evaluate=False)
    return None


@lru_cache(maxsize=1024)
def _differentiated(node: Any) -> tuple[Expr, tuple[Expr, ...]] | None:
    """The derivative by the usual rules, and what must not be zero for those to apply."""
    if whole_ones := [x for x in node.variables if x.is_integer]:  # the slope is taken between the integers
        back = {Dummy(real=True): whole_ones[0]}
        with evaluate(False):
            real = node.xreplace({n: x for x, n in back.items()})
        found = _differentiated(real)
        return found and (found[0].xreplace(back), tuple(kink.xreplace(back) for kink in found[1]))
    body = exact(node.expr)
    if body.has(Limit) or any(part.has(oo, -oo) for part in body.atoms(Sum, Integral)):
        return None
    slope = body.doit(integrals=False, deep=False) if body.is_Derivative else body
    slope = slope.diff(*node.variable_count)
    if slope.has(node.func):
        return None
    return slope, tuple(kink for kink in kinks(body) if kink.has(*node.variables))


@lru_cache(maxsize=1024)
def outermost(node: Any) -> tuple[Expr, Any]:
    """A repeated sum, product or integral as its outermost range and what stands inside that."""
    *inner, outer = node.limits
    return (node.func(node.function, *inner) if inner else node.function), outer


def enclosure(expression: Basic, point: Mapping[Symbol, Any] = _NOWHERE, bits: int = BITS) -> Value | None:
    """The value at the point, or None if there is none or it rests on an estimate."""
    with ctx.workprec(bits):
        try:
            evaluator = Evaluator(point)
            value = evaluator.value(expression)
        except (Undefined, Unknown):
            return None
    return None if evaluator.estimated else value


def approximation(expression: Basic, point: Mapping[Symbol, Any] = _NOWHERE) -> Rational | None:
    """A fraction that is very near the value, if that is real and finite."""
    with ctx.workprec(BITS):
        try:
            return arithmetic.rational(Evaluator(point).value(expression))
        except (Undefined, Unknown):
            return None

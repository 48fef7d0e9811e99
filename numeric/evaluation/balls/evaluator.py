"""The value of a formula at a point, just as it is written."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from flint import arb, ctx, fmpq
from sympy import And, Basic, Dummy, Expr, Integral, Limit, Or, Rational, S, Sum, Symbol, oo

from workings.derivations.formulas import balls
from workings.derivations.formulas.balls import Undefined, Unknown, Unreachable, Value, sign, subtract, whole
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import is_smooth, kinks
from workings.derivations.formulas.functions import FUNCTIONS
from workings.derivations.formulas.functions.record import Form, Record
from workings.derivations.formulas.relations import SIGNS
from workings.derivations.formulas.terms import swapped
from workings.derivations.formulas.walk import Rule, Walk, fraction, outermost
from workings.derivations.formulas.work import spend
from workings.numeric.evaluation.balls import quadrature, sequences, tails

BITS = 128
_NOWHERE: Mapping[Symbol, Any] = {}
_MOST_TERMS = 20_000
_HIGHEST_ORDER = 12


@dataclass
class _Tally:
    """What an evaluator shares with those inside its sums and integrals."""

    estimated: bool = False
    terms: int = 0


class Evaluator(Walk):
    """Evaluates at one point, at flint's current precision. Raises `Undefined` or `Unknown`."""

    def __init__(self, point: Mapping[Any, Any]) -> None:
        super().__init__(point)
        self._tally = _Tally()
        spend(20)

    @property
    def estimated(self) -> bool:
        """Whether a value so far rests on an estimate of an infinite tail, and not on a bound."""
        return self._tally.estimated

    def holds(self, condition: Basic) -> bool:
        """Whether a condition is true."""
        return self.value(condition)

    @classmethod
    def form(cls, function: Record) -> Form:
        """The function of fractions and balls."""
        compute, steep = function.balls, function.name not in ("Add", "Mul")

        def counted(*arguments: Value) -> Value:
            spend(4 + steep * (ctx.prec / 200) ** 1.5)
            return compute(*arguments)

        return counted

    @classmethod
    def rule_for(cls, kind: type) -> Rule:
        """sin(πn) is exactly 0, and tan(π/2) is undefined, which a ball around π cannot show."""
        rule = super().rule_for(kind)
        if (quotient := _PERIODIC.get(kind.__name__)) is None:
            return rule

        def of_angle(walk: Walk, node: Any) -> Value:
            if (share := _multiple_of_pi(node.args[0])) is None or type(
                turn := walk.value(share)
            ) is not fmpq:
                return rule(walk, node)
            return quotient(*map(balls.settled, arb.sin_cos_pi_fmpq(turn)))

        return of_angle

    def number(self, node: Any) -> Value:
        """An exact fraction."""
        return fmpq(node.p, node.q) if node.is_Rational else fmpq(*fraction(node))

    def relation(self, node: Any) -> bool:
        """A comparison, where the balls settle it."""
        left, right = map(self.value, node.args)
        if isinstance(left, fmpq) and isinstance(right, fmpq):
            return sign(left - right) in SIGNS[node.rel_op]
        level = node.lhs == node.rhs or (isinstance(left, float) and left == right)
        return (0 if level else sign(subtract(left, right))) in SIGNS[node.rel_op]

    def connective(self, node: Any) -> bool:
        """A part whose truth is not known does no harm, if the others decide."""
        if not node.args:
            return bool(node)
        if (decisive := {And: False, Or: True}.get(type(node))) is not None:
            with suppress(Undefined, Unknown):
                return decisive if any(self.value(c) is decisive for c in node.args) else not decisive
        parts = []
        trouble: Exception = Unknown()
        for part in node.args:
            try:
                parts.append(S(self.value(part)))
            except (Undefined, Unknown) as why:
                parts.append(Dummy())
                trouble = why
        if (truth := node.func(*parts)).free_symbols:
            raise trouble
        return bool(truth)

    def series(self, node: Any) -> Value:
        """A sum or a product."""
        body, (index, lower, upper) = outermost(node)
        combine = balls.add if isinstance(node, Sum) else balls.multiply
        first, last = self.value(lower), self.value(upper)
        if last == math.inf or first == -math.inf:
            return self._endless(body, index, first, last, isinstance(node, Sum))
        start, stop = whole(first), whole(last)
        # Authors differ on a range that runs backwards, so it neither supports nor refutes.
        if start is None or stop is None or not -1 <= stop - start < _MOST_TERMS:
            raise Unreachable
        return combine(*(self._term(body, index, fmpq(k)) for k in range(start, stop + 1)))

    def _endless(self, body: Expr, index: Symbol, first: Value, last: Value, adds: bool) -> Value:
        self._tally.estimated = True
        tails.require_moderate(body, index, self)
        steady = partial(tails.require_steady, body, index, outer=self)
        if adds:
            return sequences.series(partial(self._term, body, index), first, last, steady)

        def logarithm(k: Value) -> Value:
            if sign(factor := self._term(body, index, k)) <= 0:
                raise Unreachable
            return FUNCTIONS["log"].balls(factor)

        total = sequences.series(logarithm, first, last, steady)
        return (
            fmpq(0) if total == -math.inf else total if total == math.inf else FUNCTIONS["exp"].balls(total)
        )

    def _term(self, body: Basic, index: Symbol, k: Value) -> Value:
        self._tally.terms += 1
        if self._tally.terms > _MOST_TERMS:
            raise Unreachable
        return self.at(body, index, k)

    def integral(self, node: Any) -> Value:
        """A definite integral."""
        body, limits = outermost(node)
        if len(limits) != 3:
            raise Unreachable
        lower, upper = map(self.value, limits[1:])
        area, estimated = quadrature.integral(body, limits[0], lower, upper, self)
        self._tally.estimated |= estimated
        return area

    def limit(self, node: Any) -> Value:
        """An estimate of a limit."""
        body, x, end, side = node.args
        self._tally.estimated = True
        with ctx.workprec(max(ctx.prec, sequences.LIMIT_BITS)):  # an end such as π must be sharp too
            at = self.inner({}).value(end)
        return sequences.limit(partial(tails.sampled, body, x, self), at, str(side), x.is_integer)

    def between(self, node: Any) -> Value:
        """F(b) - F(a), with a limit at an end where F has no value."""
        body, x, *ends = node.args
        lower, upper = map(self.value, ends)
        sides = "-+" if sign(subtract(upper, lower)) >= 0 else "+-"
        return subtract(self._end(body, x, upper, sides[0]), self._end(body, x, lower, sides[1]))

    def _end(self, body: Expr, x: Symbol, end: Value, side: str) -> Value:
        if not isinstance(end, float):
            with suppress(Undefined):
                return self.at(body, x, end)
        self._tally.estimated = True
        return sequences.limit(partial(tails.sampled, body, x, self), end, side, False)

    def derivative(self, node: Any) -> Value:
        """By the usual rules where they apply, and else as a limit."""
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
        self.value(body)
        at = self.value(x)
        self._tally.estimated = True

        def slope(to: Value) -> Value:
            with suppress(Undefined):
                if parts and _is_accumulated(body, x):  # its slope from a side is the limit of its slopes
                    return self.at(parts[0], x, to)
                return balls.divide(subtract(self.at(body, x, to), self.at(body, x, at)), subtract(to, at))

        if isinstance(found := sequences.limit(lambda near: list(map(slope, near)), at, "+-", False), float):
            raise Undefined
        return found


_PERIODIC: dict[str, Callable[[Any, Any], Value]] = {
    "sin": lambda sine, cosine: sine,
    "cos": lambda sine, cosine: cosine,
    "tan": balls.divide,
    "cot": lambda sine, cosine: balls.divide(cosine, sine),
    "sec": lambda sine, cosine: balls.divide(balls.ONE, cosine),
    "csc": lambda sine, cosine: balls.divide(balls.ONE, sine),
}


def _is_accumulated(body: Expr, x: Symbol) -> bool:
    """Whether it is an integral in which only the ends move with x, and do so smoothly."""
    return isinstance(body, Integral) and not body.function.has(x) and all(map(is_smooth, body.limits))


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
        found = _differentiated(swapped(node, {n: x for x, n in back.items()}))
        return found and (found[0].xreplace(back), tuple(kink.xreplace(back) for kink in found[1]))
    body = exact(node.expr)
    if body.has(Limit) or any(part.has(oo, -oo) for part in body.atoms(Sum, Integral)):
        return None
    slope = body.replace(lambda part: part.is_Derivative, lambda part: part.expr.diff(*part.variable_count))
    slope = slope.diff(*node.variable_count)
    if slope.has(node.func):
        return None
    corners = kinks(body) + (kinks(slope) if len(node.variables) > 1 else ())
    return slope, tuple(kink for kink in corners if kink.has(*node.variables))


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
            return balls.rational(Evaluator(point).value(expression))
        except (Undefined, Unknown):
            return None

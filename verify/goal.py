"""A statement under its conditions, and how it fares at one point."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from math import log10
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq
from sympy import Basic, Derivative, Expr, Integral, Limit, Mul, Pow, Product, S, Sum, Symbol

from workings.derivations.formulas.balls import (
    Undefined,
    Unknown,
    Unreachable,
    Value,
    ball,
    rational,
    shown,
    sign,
    subtract,
)
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.relations import SIGNS
from workings.numeric.evaluation.balls.evaluator import BITS, Evaluator
from workings.verify.algebra.exact_values import at_point
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form
from workings.verify.verdict import Witness

# Each coordinate is an fmpq, or a SymPy constant if it is irrational.
Point = dict[Symbol, Any]

MOST_BITS = 2**15
_TIE = 1e-9  # two sides count as level only once they are known to this share of their size


class Outcome(Enum):
    """How a statement fares at a point."""

    HOLDS = auto()
    FAILS = auto()
    OUTSIDE = auto()  # it says nothing there
    UNKNOWN = auto()


class Trial(NamedTuple):
    """An outcome, with the sides' values (None if undefined) and the relative error that it could hide."""

    outcome: Outcome
    point: Point
    left: Value = None
    right: Value = None
    blur: float = 0.0
    bits: int = BITS

    def witness(self) -> Witness:
        """The point, and both values in enough digits to tell them apart."""
        sides = (self.left, self.right)
        if isinstance(self.left, bool):
            return Witness(named(self.point), "false", "true")
        with ctx.workprec(self.bits):
            for digits in (7, 12, 20, 35, 70, 150, 400):
                left, right = ("undefined" if side is None else shown(side, digits) for side in sides)
                if None in sides or _apart(left, right, digits):
                    break
            else:
                left, right = map(shown, sides)
        return Witness(named(self.point), left, right)


def _apart(left: str, right: str, digits: int) -> bool:
    """Whether two numerals differ by more than their rounding."""
    try:
        a, b = (arb(fmpq(t)) if "/" in t else arb(t) for t in (left, right))
    except ValueError:
        return True
    return "." not in left + right or bool(abs(a - b) > abs(a) * arb(10) ** (2 - digits))


def symbolic(point: Point) -> dict[Symbol, Expr]:
    """The point in SymPy's numbers."""
    return {symbol: x if isinstance(x, Basic) else rational(x) for symbol, x in point.items()}


def named(point: Point) -> dict[str, Expr]:
    """The point by the names of its symbols."""
    return {symbol.name: _compact(x) for symbol, x in symbolic(point).items()}


def _compact(x: Any) -> Expr:
    """A far power of ten as a power, and not as its digits."""
    if x.is_Rational and max(abs(x.p), x.q) > 10**12:
        exponent = round(log10(abs(x.p)) - log10(x.q))
        if abs(x) == S(10) ** exponent:
            power = Pow(10, exponent, evaluate=False)
            return power if x > 0 else Mul(-1, power, evaluate=False)
    return x


@dataclass(frozen=True)
class Goal:
    """A relation, or a logical combination of relations, as it was written.

    Where just one side of a relation is undefined it fails, unless it is claimed only `where_defined`.
    """

    statement: Basic
    conditions: tuple[Basic, ...] = ()
    where_defined: bool = False
    context: Context = Context()  # noqa: RUF009

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        """The free symbols of the statement and of the conditions that bear on them, by name."""
        found = {s for part in (self.statement, *self.conditions) for s in part.free_symbols}
        return tuple(sorted(found, key=lambda symbol: symbol.name))

    @cached_property
    def is_costly(self) -> bool:
        """Whether each evaluation takes a quadrature or a limit."""
        return _is_costly(self.statement)

    def trial(self, point: Point, least_bits: int = BITS) -> Trial:
        """The outcome at a point that meets the conditions.

        Precision rises until the outcome is certain, or two sides are level at `least_bits` or more.
        """
        bits, found = BITS, Trial(Outcome.UNKNOWN, point)
        most = min(least_bits, 512) if self.is_costly else max(least_bits, 2048)
        while bits <= most:
            try:
                with ctx.workprec(bits):
                    found = self.compare(point, bits)
            except Unreachable:
                return found
            except Unknown:
                pass
            if found.outcome != Outcome.UNKNOWN and (not found.blur or bits >= least_bits):
                return found
            bits *= 4
        return self.exactly(point) if found.outcome == Outcome.UNKNOWN else found

    def compare(self, point: Point, bits: int) -> Trial:
        """The outcome at the current precision, which is `bits`. Raises `Unknown`."""
        evaluator = Evaluator(point)
        if not self.statement.is_Relational:
            try:
                truth = evaluator.holds(self.statement)
            except Undefined:
                return Trial(Outcome.OUTSIDE, point)
            return Trial(Outcome.HOLDS if truth else Outcome.FAILS, point, truth, True)
        left, right = (_or_none(evaluator, side) for side in self.statement.args)
        if left is None or right is None:
            silent = self.where_defined or left is right
            return Trial(Outcome.OUTSIDE if silent else Outcome.FAILS, point, left, right, bits=bits)
        allowed = SIGNS[self.statement.rel_op]
        gap = fmpq(0) if isinstance(left, float) and left == right else subtract(left, right)
        try:
            side = sign(abs(gap) if self.statement.rel_op in ("==", "!=") else gap)
        except Unreachable:
            raise
        except Unknown:
            size = max(abs(ball(left)).upper(), abs(ball(right)).upper())
            zero = any(ball(value).contains(0) for value in (left, right))
            blur = abs(gap).upper() / (1 if zero else size)
            if 0 not in allowed or not blur < _TIE:
                raise
            return Trial(Outcome.HOLDS, point, left, right, max(float(blur), 1e-300), bits)
        return Trial(Outcome.HOLDS if side in allowed else Outcome.FAILS, point, left, right, bits=bits)

    def exactly(self, point: Point) -> Trial:
        """No precision separates equal numbers, but algebra may show that they are equal."""
        unknown = Trial(Outcome.UNKNOWN, point)
        if self.is_costly or not self.statement.is_Relational or _is_large(point):
            return unknown
        if any(isinstance(x, Basic) for x in point.values()) and (trial := self._at_poles(point)):
            return trial
        left, right = (exact(side).xreplace(symbolic(point)) for side in self.statement.args)
        if (gap := normal_form(left - right, Facts())) is None or gap.value is None:
            return unknown
        try:
            with ctx.workprec(BITS):
                base = Evaluator({}).value(right)
        except (Undefined, Unknown):
            return unknown
        holds = sign(gap.value) in SIGNS[self.statement.rel_op]
        return Trial(Outcome.HOLDS if holds else Outcome.FAILS, point, base + gap.value, base)

    def _at_poles(self, point: Point) -> Trial | None:
        """The outcome where a side is undefined at an irrational point, which no ball around it shows."""
        if self.statement.has(Derivative, Sum, Product, S.ImaginaryUnit):
            return None
        sides = []
        for side in self.statement.args:
            try:
                at_point(side, symbolic(point))
                with ctx.workprec(BITS):
                    sides.append(Evaluator(point).value(side))
            except Undefined:
                sides.append(None)
            except Unknown:
                return None
        if (missing := sum(side is None for side in sides)) == 0:
            return None
        return Trial(Outcome.OUTSIDE if self.where_defined or missing == 2 else Outcome.FAILS, point, *sides)


def _is_costly(node: Basic) -> bool:
    if isinstance(node, Sum | Product) and node.has(S.Infinity, S.NegativeInfinity):
        return True
    return isinstance(node, Integral | Limit) or any(map(_is_costly, node.args))


def _or_none(evaluator: Evaluator, side: Expr) -> Value:
    try:
        return evaluator.value(side)
    except Undefined:
        return None


def _is_large(point: Point) -> bool:
    return any(isinstance(x, fmpq) and x.height_bits() > 10 for x in point.values())

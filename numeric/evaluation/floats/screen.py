"""A quick look at a formula, at many points at once. What it finds is confirmed in balls before it counts.

Each variable that a sum or the like binds adds an axis in front of that of the points.
"""

import math
import operator
from collections.abc import Mapping
from functools import reduce
from typing import Any, Self

import numpy as np
import sympy
from sympy import Basic, S, Sum

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.functions.record import Form, Record
from workings.derivations.formulas.walk import Rule, outermost
from workings.numeric.evaluation.floats import rules
from workings.numeric.evaluation.floats.arrays import Floats
from workings.numeric.evaluation.floats.rules import SERIES_TERMS, column, snapped

MAX_TERMS = 2_000  # of a finite sum
MAX_CELLS = 400_000  # numbers in one array
MAX_WORK = 30_000_000  # numbers computed for one statement, all its readings and edits together
CALL_COST = 300  # what one operation costs apart from its numbers
_MOST_AXES = 12
_WAVES = ("sin", "cos", "tan", "cot", "sec", "csc")


class TooCostly(Unreadable):
    """A statement has used up its share of work."""


class Budget:
    """The work left for one statement. It is counted, not timed, so that runs repeat."""

    def __init__(self) -> None:
        self.left = MAX_WORK

    def spend(self, work: int) -> None:
        """Take some work out."""
        self.left -= work
        if self.left < 0:
            raise TooCostly("it takes too much work to compute")


class Screen(Floats):
    """Floats in which what is no more than rounding is 0, with quick rules for the operators of calculus."""

    def __init__(self, point: Mapping[Any, Any], size: int, budget: Budget) -> None:
        super().__init__(point, size)
        self.budget, self.axes = budget, 1

    def value(self, node: Any) -> Any:
        """The values, which are nan where there are none."""
        found = self.known.get(node)
        if found is None:
            found = super().value(node)
            self.budget.spend(CALL_COST + getattr(found, "size", 0))
        return found

    def along(self, node: Any, variable: Basic) -> rules.Body:
        """A formula as a function of a variable whose values lie along a new axis."""

        def body(x: Any) -> Any:
            walk = self.inner({variable: x})
            walk.axes, walk.size = self.axes + 1, self.size * len(x)
            if walk.size > MAX_CELLS or walk.axes > _MOST_AXES:
                raise Unreadable("it nests too many sums and integrals")
            self.budget.spend(4 * walk.size)
            return walk.value(node)

        return body

    @classmethod
    def rule_for(cls, kind: type) -> Rule:
        """A product has a rule of its own."""
        return cls.product if kind is sympy.Mul else super().rule_for(kind)

    @classmethod
    def form(cls, function: Record) -> Form:
        """A wave is exactly 0 at the float nearest to a root, and has no value at that nearest to a pole."""
        plain = super().form(function)

        def checked(*arguments: Any) -> Any:
            try:
                return plain(*arguments)
            except TypeError as error:
                raise Unreadable(f"{function.name} of a complex number is not computed") from error

        def wave(x: Any) -> Any:
            value, near = plain(x), 1e-15 * abs(x)
            return np.where(abs(value) < near, 0.0, np.where(abs(value) * near > 1, np.nan, value))

        return wave if function.name in _WAVES else checked

    def unknown(self, node: Any) -> Any:
        """Only the functions that have records are screened."""
        raise Unreadable(f"{type(node).__name__} is not computed")

    def sum_of_terms(self, node: Any) -> Any:
        """Terms that cancel leave 0."""
        parts = list(map(self.value, node.args))
        return snapped(reduce(operator.add, parts), reduce(operator.add, map(abs, parts)), 2e-14)

    def product(self, node: Any) -> Any:
        """A quotient is divided, since 49 times the float for 1/49 is not 1."""
        total = self.value(node.args[0])
        for factor in node.args[1:]:
            divides = factor.is_Pow and factor.args[1] is S.NegativeOne
            total = total / self.value(factor.args[0]) if divides else total * self.value(factor)
        return total

    def relation(self, node: Any) -> Any:
        """Only real values compare."""
        return super().relation(node) & np.isreal(self.value(node.args[0]) - self.value(node.args[1]))

    def piecewise(self, node: Any) -> Any:
        """Every branch is computed everywhere."""
        values, cases = zip(*(map(self.value, pair.args) for pair in node.args), strict=True)
        return np.select(cases, values, math.nan)

    def series(self, node: Any) -> Any:
        """A sum or a product, whose length may differ from point to point."""
        body, (index, *ends) = outermost(node)
        lower, upper = (np.real(self.value(end)) for end in ends)
        if np.isinf(lower).any():
            raise Unreadable("a sum from -∞ is not computed")
        count = upper - lower + 1
        endless, adds = bool(np.isposinf(count).any()), isinstance(node, Sum)
        usable = (count == np.round(count)) & (count >= 0) & (count <= MAX_TERMS)
        length = SERIES_TERMS if endless else max(1, int(np.where(usable, count, 0).max()))
        steps = column(np.arange(float(length)), self.axes)
        parts = self.along(body, index)(lower + steps) + 0 * steps
        if endless:
            return rules.series(parts) if adds else np.exp(rules.series(np.log(parts)))
        parts = np.where(steps < count, parts, float(not adds))
        total = snapped(parts.sum(axis=0), abs(parts).sum(axis=0)) if adds else parts.prod(axis=0)
        return np.where(usable, total, np.nan)

    def integral(self, node: Any) -> Any:
        """The range is cut at the corner of an |x - a|, since the rules need a smooth integrand."""
        body, (x, *ends) = outermost(node)
        if len(ends) != 2:
            return self.unknown(node)
        lower, upper = map(self.value, ends)
        fine = self.size < 1000 and sympy.Integral not in terms.kinds(body)

        def between(start: Any, stop: Any) -> Any:
            return rules.integral(self.along(body, x), start, stop, self.axes, fine, MAX_CELLS // self.size)

        if (corner := self._corner(body, x)) is None:
            return between(lower, upper)
        corner = np.minimum(np.maximum(corner, lower), upper)
        return between(lower, corner) + between(corner, upper)

    def _corner(self, body: Any, x: Basic) -> Any:
        for size in body.atoms(sympy.Abs) if sympy.Abs in terms.kinds(body) else ():
            line = size.args[0]
            if x in terms.leaves(line) and line.free_symbols <= body.free_symbols:
                start, first, second = (self.at(line, x, np.float64(step)) for step in range(3))
                if np.isrealobj(start) and np.allclose(start + second, 2 * first) and np.all(start != first):
                    return start / (start - first)
        return None

    def between(self, node: Any) -> Any:
        """F(b) - F(a)."""
        body, x, *ends = node.args
        lower, upper = map(self.value, ends)
        inward = np.sign(upper - lower)
        top, bottom = self._end(body, x, upper, -inward), self._end(body, x, lower, inward)
        return snapped(top - bottom, abs(top) + abs(bottom))

    def _end(self, body: Basic, x: Basic, at: Any, inward: Any) -> Any:
        direct = self.at(body, x, at)
        if np.isfinite(direct).all() and np.isfinite(at).all():
            return direct
        approached = rules.limit(self.along(body, x), at, inward, self.axes)
        return np.where(np.isfinite(direct) & (np.isfinite(at) | np.isnan(approached)), direct, approached)

    def limit(self, node: Any) -> Any:
        """From the side that is asked for, or from each side that has one."""
        body, x, end, side = node.args
        way = np.float64(-1 if str(side) == "-" else 1)
        value = rules.limit(self.along(body, x), self.value(end), way, self.axes)
        if str(side) != "+-" or np.isinf(self.value(end)).all():
            return value
        other = rules.limit(self.along(body, x), self.value(end), -way, self.axes)
        return np.where(
            abs(value - other) > 1e-6 * abs(value), np.nan, np.where(np.isnan(value), other, value)
        )

    def derivative(self, node: Any) -> Any:
        """By differences. A specimen has only first derivatives, one inside another."""
        body, (x, _) = node.args[0], node.args[1].args
        at, moved = self.value(x), self.along(body, x)
        return rules.derivative(lambda offsets: moved(at + offsets), at, self.axes)

    def moved(self, values: Mapping[Basic, Any]) -> Self:
        """The same screen with some symbols or printed numbers changed."""
        return self.inner({part: np.asarray(value) for part, value in values.items()})

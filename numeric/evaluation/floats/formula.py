"""A formula on arrays: in float64 where that is enough, and in Arb at the points where it is not."""

import functools
import math
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Integral, Product, Rational, Sum, Symbol

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.functions import record_of
from workings.derivations.formulas.functions.record import EPS
from workings.derivations.formulas.precise import Point
from workings.derivations.formulas.walk import Rule, Walk
from workings.numeric.evaluation.balls.nearest import nearest
from workings.numeric.evaluation.floats import rounding
from workings.numeric.evaluation.floats.arrays import Array, Columns, Index, branches, take
from workings.numeric.evaluation.floats.interpolation import interpolated
from workings.numeric.evaluation.floats.quadrature import Quadrature
from workings.numeric.evaluation.floats.rounding import Estimate
from workings.numeric.evaluation.floats.series import Series

TOLERANCE = 2e-11
_NEGLIGIBLE = 1e-300
_LEAST_LOGARITHM = -750
_STEPPED = (sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod, sympy.KroneckerDelta, sympy.Heaviside)


class Formula:
    """An expression, prepared for evaluation. It `is_open` if it holds an integral or a sum."""

    def __init__(self, expression: Basic) -> None:
        self.expression = expression
        self.symbols = expression.free_symbols
        self.is_open = expression.has(Integral, Sum, Product)
        self._constants: dict[Basic, Estimate | None] = {}
        self._operators: dict[Basic, Quadrature | Series] = {}

    @functools.cached_property
    def constant(self) -> float:
        """The value of a formula with no symbols."""
        return self.at({})

    def accurate(self, columns: Columns, size: int) -> Array:
        """The values, each right to `TOLERANCE` of itself."""
        if not self.symbols:
            return np.full(size, self.constant)
        if self.is_open:
            return self._smoothly(self._accurate, columns, size)
        return self._accurate(columns, size)

    def _accurate(self, columns: Columns, size: int) -> Array:
        values, doubtful = self.quick(columns, size)
        if doubtful.size:
            values = values.copy()
            values[doubtful] = 0
            doubtful = doubtful[~self._underflows(take(columns, doubtful), doubtful.size)]
        if doubtful.size:
            values[doubtful] = self.slow(take(columns, doubtful), doubtful.size)
        return values

    def _underflows(self, columns: Columns, size: int) -> Any:
        """Where a product is surely too small for a float, though a factor of it overflows."""
        if self.is_open or not self.expression.is_Mul:
            return np.zeros(size, bool)
        found = self._logarithm.estimate(columns, size)
        with np.errstate(all="ignore"):
            slack = 0 if (error := found.error()) is None else error
            return np.isfinite(found.value) & (found.value + slack < _LEAST_LOGARITHM)

    @functools.cached_property
    def _logarithm(self) -> "Formula":
        return prepare(_log_size(self.expression))

    def quick(self, columns: Columns, size: int) -> tuple[Array, Index]:
        """The values in float64, and the rows at which they cannot be trusted."""
        value, relative, absolute = self.estimate(columns, size)
        with np.errstate(all="ignore"):
            sound = np.isfinite(value)
            if absolute is not None or relative > TOLERANCE:
                slack = 0 if absolute is None else absolute - _NEGLIGIBLE
                sound &= slack <= (TOLERANCE - relative) * np.abs(value)
        return value, np.flatnonzero(~sound) if not sound.all() else np.empty(0, np.intp)

    def slow(self, columns: Columns, size: int) -> Array:
        """The values from Arb."""

        def one_by_one(part: Columns, count: int) -> Array:
            return np.array([self.at({s: float(c[row]) for s, c in part.items()}) for row in range(count)])

        return self._smoothly(one_by_one, columns, size)

    def _smoothly(self, method: Any, columns: Columns, size: int) -> Array:
        if size > 1 and len(self.symbols) == 1 and self.is_smooth:
            (symbol,) = self.symbols
            return interpolated(lambda x: method({symbol: x}, x.size), columns[symbol])
        return method(columns, size)

    @functools.cached_property
    def is_smooth(self) -> bool:
        """Whether it has no jumps, between which an interpolant could miss a narrow step."""
        inside = {part for node in self.expression.atoms(Integral) for part in node.atoms(sympy.Piecewise)}
        return not self.expression.has(*_STEPPED) and self.expression.atoms(sympy.Piecewise) <= inside

    def at(self, point: Point) -> float:
        """The value at one point, whose coordinates may be formulas in the others."""
        if not all(math.isfinite(value) for value in point.values() if isinstance(value, float)):
            return math.nan

        @functools.cache
        def opaque(node: Basic) -> float:
            row = {symbol: np.array([nearest(symbol, point)]) for symbol in node.free_symbols}
            value, error, scale = (float(part[0]) for part in self.operator(node)(row, 1))
            if math.isinf(value):
                return value
            return (
                math.nan
                if not error <= 1e-7 * scale
                else 0.0
                if abs(value) < min(error, 1e-11 * scale)
                else value
            )

        if isinstance(self.expression, Integral | Sum):
            return opaque(self.expression)
        return nearest(self.expression, point, opaque if self.is_open else None)

    def estimate(self, columns: Columns, size: int, rounded: Symbol | None = None) -> Estimate:
        """The values in float64 with their errors. Every column is exact, but for that of `rounded`."""
        try:
            with np.errstate(all="ignore", over="raise", under="raise", divide="raise"):
                found = _Tracked(self, columns, size, rounded, False).value(self.expression)
        except FloatingPointError:
            with np.errstate(all="ignore"):
                found = _Tracked(self, columns, size, rounded, True).value(self.expression)
        return found if np.ndim(found.value) else found._replace(value=np.full(size, found.value))

    def operator(self, node: Any) -> Quadrature | Series:
        """What evaluates an integral or a sum in this formula."""
        if node not in self._operators:
            if isinstance(node, Product) or any(len(limit) != 3 for limit in node.limits):
                raise Unsolved(f"only definite integrals and sums have numeric values, unlike {node}")
            kind = Quadrature if isinstance(node, Integral) else Series
            body = node.func(node.function, *node.limits[:-1]) if len(node.limits) > 1 else node.function
            variable, lower, upper = node.limits[-1]
            self._operators[node] = kind(body, variable, lower, upper, prepare)
        return self._operators[node]

    def constants(self) -> dict[Basic, Any]:
        """The values of the constant parts that an estimate has met."""
        return {node: found.value for node, found in self._constants.items() if found}

    def _constant(self, node: Any) -> Estimate | None:
        if node not in self._constants:
            if node.free_symbols:
                self._constants[node] = None
            else:
                value = prepare(node).constant
                exact = node.is_Number and (
                    node.is_infinite or Rational(value if math.isfinite(value) else 0) == node
                )
                # A constant beyond the range of a float may yet be part of a product within it.
                held = exact or rounding.TINY < abs(value) < math.inf
                self._constants[node] = Estimate(
                    np.float64(value if held else math.nan), 0.0 if exact else EPS
                )
        return self._constants[node]


def _log_size(node: Any) -> Any:
    """log |node|, in a form that does not overflow."""
    if node.is_Mul:
        return sympy.Add(*map(_log_size, node.args), evaluate=False)
    if isinstance(node, sympy.exp):
        return node.exp
    if node.is_Pow and (node.exp.is_Integer or node.base.is_positive):
        return sympy.Mul(node.exp, _log_size(node.base), evaluate=False)
    if isinstance(node, sympy.factorial | sympy.gamma):
        return sympy.loggamma(node.args[0] + int(isinstance(node, sympy.factorial)), evaluate=False)
    return sympy.log(sympy.Abs(node, evaluate=False), evaluate=False)


@functools.lru_cache(1024)
def prepare(expression: Basic) -> Formula:
    """The one `Formula` for an expression, so that its constants are worked out once."""
    return Formula(expression)


class _Tracked(Walk):
    """One evaluation of a formula, with its error. A part with no form on arrays is nan, and left to Arb."""

    def __init__(
        self, formula: Formula, columns: Columns, size: int, rounded: Symbol | None, wary: bool
    ) -> None:
        super().__init__(columns)
        self.formula, self.size, self.rounded, self.wary = formula, size, rounded, wary

    def value(self, node: Any) -> Estimate:
        return self.formula._constant(node) or super().value(node)

    def symbol(self, node: Symbol) -> Estimate:
        return Estimate(self.point[node], 2 * EPS if node == self.rounded else 0.0)

    @classmethod
    def rule_for(cls, kind: type) -> Rule:
        if (record := record_of(kind)) is None:
            return super().rule_for(kind)
        if record.name == "Mul" or record.floats is None:
            return cls.product if record.floats else cls.unknown

        def function(walk: _Tracked, node: Any) -> Estimate:
            found = rounding.apply(record.name, list(map(walk.value, node.args)))
            return walk.guard(found) if record.accuracy else found

        return function

    def guard(self, estimate: Estimate) -> Estimate:
        return rounding.guarded(estimate) if self.wary else estimate

    def product(self, node: Any) -> Estimate:
        """Exponentials are taken together, since one may overflow where their product does not."""
        rates, others = sympy.sift(node.args, lambda factor: isinstance(factor, sympy.exp), binary=True)
        factors = [self.value(factor) for factor in (others if len(rates) > 1 else node.args)]
        if len(rates) > 1:
            exponent = rounding.apply("Add", [self.value(rate.exp) for rate in rates])
            factors.append(self.guard(rounding.apply("exp", [exponent])))
        factors.sort(key=lambda factor: (factor.absolute is not None, np.ndim(factor.value)))
        return functools.reduce(lambda a, b: self.guard(rounding.product(a, b)), factors)

    def piecewise(self, node: Any) -> Estimate:
        value, error = np.full(self.size, np.nan), np.zeros(self.size)
        for branch, rows, count in branches(node, self.point, self.size):
            part = _Tracked(self.formula, take(self.point, rows), count, self.rounded, self.wary).value(
                branch
            )
            value[rows], error[rows] = part.value, 0 if (e := part.error()) is None else e
        return Estimate(value, 0.0, error)

    def integral(self, node: Any) -> Estimate:
        value, error, _ = self.formula.operator(node)(self.point, self.size)
        return self.guard(Estimate(value, 0.0, error))

    def unknown(self, node: Any) -> Estimate:
        return Estimate(np.float64("nan"))

    series, substitution = integral, unknown

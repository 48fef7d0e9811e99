"""A formula on arrays: in float64 where that is enough, and in Arb at the points where it is not."""

import functools
import math
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Integral, Product, Rational, Sum, Symbol

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.balls import ball
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.functions import record_of
from workings.derivations.formulas.functions.record import EPS
from workings.derivations.formulas.precise import Point
from workings.derivations.formulas.terms import built
from workings.derivations.formulas.walk import Rule, Walk, fraction, outermost
from workings.numeric.evaluation.balls.evaluator import enclosure
from workings.numeric.evaluation.balls.nearest import enclosed, exactly, nearest
from workings.numeric.evaluation.floats import rounding, scaled
from workings.numeric.evaluation.floats.arrays import Array, Columns, Index, branches, take
from workings.numeric.evaluation.floats.interpolation import interpolated
from workings.numeric.evaluation.floats.landmarks import WAVES
from workings.numeric.evaluation.floats.quadrature import Quadrature, binds
from workings.numeric.evaluation.floats.rounding import Estimate
from workings.numeric.evaluation.floats.scan import scan
from workings.numeric.evaluation.floats.series import Series

TOLERANCE = 2e-11
_NEGLIGIBLE = 1e-300
_MODERATE = math.log(1e12)
_COUNTING = (sympy.factorial, sympy.gamma, sympy.binomial)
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
            values[doubtful] = self.slow(take(columns, doubtful), doubtful.size)
        return values

    def with_scaling(self, columns: Columns, size: int, rounded: Symbol | None = None) -> Estimate:
        """As `estimate`, but slower, and with no limit on the size of a factor or a term."""
        with np.errstate(all="ignore"):
            value, _, error = scaled.estimate(
                self.expression, _Tracked(self, columns, size, rounded, True).value
            )
        return Estimate(np.zeros(size) + value, 0.0, np.zeros(size) + error)

    @functools.cached_property
    def logarithm(self) -> "Formula":
        """The logarithm of its size, which can be followed where the formula itself underflows."""
        return prepare(_log_size(self.expression))

    @functools.cached_property
    def height(self) -> float:
        """The logarithm of the largest numerator or denominator in it."""
        return _height(self.expression)

    @functools.cached_property
    def varying_height(self) -> float:
        """The same without its constant factors, which move no peak and no jump."""
        return _height(sympy.Tuple(*_varying(self.expression)))

    @functools.cached_property
    def has_large_factors(self) -> bool:
        """Whether it is a product of steep factors, whose peak none of them shows, as in x^1000*exp(-x)."""

        def is_steep(factor: Any) -> bool:
            if factor.is_Pow and factor.exp.is_Rational and abs(factor.exp) < 20:
                return is_steep(factor.base)
            return bool(factor.is_Pow or isinstance(factor, (sympy.exp, *_COUNTING)))

        factors = (factor for factor in sympy.Mul.make_args(self.expression) if factor.free_symbols)
        return not self.is_open and sum(map(is_steep, factors)) > 1

    def peak(self, lower: float, upper: float, otherwise: float) -> float:
        """The whole number in a range at which a product of steep factors in one symbol is largest."""
        if not self.has_large_factors or self.height < math.log(1000):
            return otherwise
        (k,) = self.symbols
        with np.errstate(all="ignore"):
            found = scan([lambda x: self.logarithm.estimate({k: x}, x.size)], lower, upper, roots=False)
            places = np.append(otherwise, found.places.round())
            sizes = self.logarithm.estimate({k: places}, places.size).value
        return float(places[np.fmax(sizes, -np.inf).argmax()])

    def quick(self, columns: Columns, size: int) -> tuple[Array, Index]:
        """The values in float64, and the rows at which they cannot be trusted."""
        found = self.estimate(columns, size)
        values, doubtful = found.value, _doubtful(found)
        if doubtful.size and not self.is_open:
            again, values = self.with_scaling(take(columns, doubtful), doubtful.size), values.copy()
            values[doubtful], doubtful = again.value, doubtful[_doubtful(again)]
        return values, doubtful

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
        """The value at one point, whose coordinates may be formulas in the others. It is nan if in doubt."""
        if not all(math.isfinite(value) for value in point.values() if isinstance(value, float)):
            return math.nan
        if not self.is_open:
            return nearest(self.expression, point)
        found: dict[Basic, tuple[float, ...]] = {}
        powers: dict[Basic, int] = {}

        def opaque(node: Basic) -> tuple[float, float, int]:
            if node not in found:
                found[node], powers[node] = self._of_any_size(node, point)
            value, error, scale = found[node]
            return value, error if scale > _NEGLIGIBLE else 0.0, powers[node]

        if not math.isnan(value := nearest(self.expression, point, opaque)):
            return math.nan if math.isinf(value) and any(powers.values()) else value  # inf means divergence
        if any(isinstance(node, Integral) and math.isnan(value) for node, (value, *_) in found.items()):
            return math.nan
        scale = 0.0 if any(powers.values()) else sum(scale for *_, scale in found.values())
        return enclosed(self.expression, point, 1e-35 * scale if self._may_vanish(point, scale) else 0.0)

    def roughly(self, point: Point) -> float:
        """The value at a node of a quadrature, where an inner integral need not hold all its digits."""

        @functools.cache
        def opaque(node: Basic) -> tuple[float, float, int]:
            value, error, scale = self._in_floats(node, point)
            return value if math.isinf(value) or error <= 1e-7 * scale else math.nan, 0.0, 0

        if not all(math.isfinite(value) for value in point.values() if isinstance(value, float)):
            return math.nan
        return nearest(self.expression, point, opaque if self.is_open else None)

    def _in_floats(self, node: Basic, point: Point) -> tuple[float, ...]:
        row = {symbol: np.array([nearest(symbol, point)]) for symbol in node.free_symbols}
        return tuple(float(part[0]) for part in self.operator(node)(row, 1))

    def _of_any_size(self, node: Any, point: Point) -> tuple[tuple[float, ...], int]:
        """An integral or a sum in floats, in units of a power of two if it lies beyond their range."""
        found = self._in_floats(node, point)
        if found[2] > 1e-280 and not math.isnan(found[0]):
            return found, 0
        body, (x, *ends) = outermost(node)
        if (
            abs(power := prepare(body)._greatest_power(x, [prepare(end).at(point) for end in ends], point))
            < 600
        ):
            return found, 0
        unit = sympy.Pow(2, -power, evaluate=False)
        body = sympy.Mul(unit, *sympy.Mul.make_args(body), evaluate=False)
        again = self._in_floats(built(type(node), body, node.limits[-1]), point)
        if 1e-200 < again[2] < 1e200 and math.isfinite(again[0]):
            return again, power
        return (found, 0) if math.isnan(found[0]) else ((0.0, 1e100, 1.0), power)  # only a bound is known

    def _greatest_power(self, x: Symbol, ends: list[float], point: Point) -> int:
        """About the greatest power of two that it reaches between the ends, or 0 if that is not known."""
        others = {symbol: nearest(symbol, point) for symbol in self.symbols - {x}}

        def level(places: Array) -> Estimate:
            columns = {symbol: np.full(places.size, value) for symbol, value in others.items()} | {x: places}
            walk = _Tracked(self, columns, places.size, None, True)
            return Estimate(np.zeros(places.size) + scaled.power_of(self.expression, walk.value), 1e-12, 1e-6)

        if self.is_open or any(map(math.isnan, ends)):
            return 0
        with np.errstate(all="ignore"):
            found = scan([level], min(ends), max(ends), roots=False)
            power = np.fmax.reduce(level(np.append(found.grid, found.places)).value, initial=-np.inf)
        return round(power) if abs(power) < 1e9 else 0

    def _may_vanish(self, point: Point, scale: float) -> bool:
        """Whether it adds up integrals that have no cause to be tiny, unless they are 0.

        No enclosure shows a 0. The causes are an extreme number, an end far out in a tail, and a wave
        under a smooth envelope: cos(40*t)*exp(-t^2) gives 1e-174.
        """
        sizes = [abs(math.log(abs(x))) for x in point.values() if isinstance(x, float) and x]
        if max([self.height, *sizes]) > _MODERATE:
            return False
        for term in sympy.Add.make_args(self.expression):
            node = term.as_coeff_Mul()[1]
            if not isinstance(node, Integral) or binds(node.function, node.variables[0]):
                return False
            body, (x, *ends) = node.function, node.limits[0]
            if sympy.expand(sum(ends)) in (0, sympy.nan) and body.xreplace({x: -x}) == -body:
                continue
            if body.has(*WAVES) and not body.xreplace(dict.fromkeys(body.atoms(*WAVES), x)).is_polynomial(x):
                return False
            at_ends = (
                enclosure(body.xreplace({x: end}), exactly(point)) for end in ends if not end.is_infinite
            )
            if any(
                not isinstance(value, float | None) and 0 < abs(ball(value)) < 1e-30 * scale
                for value in at_ends
            ):
                return False
        return True

    def estimate(self, columns: Columns, size: int | None, rounded: Symbol | None = None) -> Estimate:
        """The values in float64 with their errors. Every column is exact, but for that of `rounded`.

        With no `size`, a formula with no cases, integrals or varying exponents takes and gives NumPy scalars.
        """
        try:
            with np.errstate(all="ignore", over="raise", under="raise", divide="raise"):
                found = _Tracked(self, columns, size or 0, rounded, False).value(self.expression)
        except FloatingPointError:
            with np.errstate(all="ignore"):
                found = _Tracked(self, columns, size or 0, rounded, True).value(self.expression)
        if size is None or np.ndim(found.value):
            return found
        return found._replace(value=np.full(size, found.value))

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


def _height(expression: Basic) -> float:
    numbers = expression.atoms(Rational, sympy.Float, Decimal)
    return math.log(max((abs(part) for number in numbers for part in fraction(number)), default=1))


def _varying(node: Any) -> list[Basic]:
    if isinstance(node, Integral):
        return [*_varying(node.function), *node.limits]
    if node.is_Mul:
        return [part for factor in node.args if factor.free_symbols for part in _varying(factor)]
    return [node]


def _doubtful(found: Estimate) -> Index:
    value, relative, absolute = found
    with np.errstate(all="ignore"):
        sound = np.isfinite(value)
        if absolute is not None or relative > TOLERANCE:
            slack = 0 if absolute is None else absolute - _NEGLIGIBLE
            sound &= slack <= (TOLERANCE - relative) * np.abs(value)
    return np.flatnonzero(~sound) if not sound.all() else np.empty(0, np.intp)


def _log_size(node: Any) -> Any:
    """log |node|, in a form that does not overflow."""
    if node.is_Mul:
        return sympy.Add(*map(_log_size, node.args), evaluate=False)
    if isinstance(node, sympy.exp):
        return node.exp
    if node.is_Pow and node.free_symbols:
        return sympy.Mul(node.exp, _log_size(node.base), evaluate=False)
    if isinstance(node, sympy.binomial) and node.free_symbols:
        n, k = node.args
        top, *bottom = (sympy.loggamma(part + 1, evaluate=False) for part in (n, k, n - k))
        return sympy.Add(top, *(sympy.Mul(-1, part, evaluate=False) for part in bottom), evaluate=False)
    if isinstance(node, sympy.factorial | sympy.gamma):
        return sympy.loggamma(node.args[0] + int(isinstance(node, sympy.factorial)), evaluate=False)
    return sympy.log(sympy.Abs(node, evaluate=False), evaluate=False)


@functools.lru_cache(1024)
def _factors(product: Any) -> tuple[list[Any], list[Any]]:
    """Exponentials, and the rest with its constants as one. Each kind may overflow unless taken together."""
    others, constants = sympy.sift(product.args, lambda factor: bool(factor.free_symbols), binary=True)
    large = [factor for factor in constants if not isinstance(factor, sympy.exp)]
    others += [factor for factor in constants if factor not in large]
    others += [sympy.Mul(*large, evaluate=False)] if large else []
    rates, rest = sympy.sift(others, lambda factor: isinstance(factor, sympy.exp), binary=True)
    return (rates, rest) if len(rates) > 1 else ([], others)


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
        rates, others = _factors(node)
        factors = [self.value(factor) for factor in others]
        if rates:
            exponent = rounding.apply("Add", [self.value(rate.exp) for rate in rates])
            factors.append(self.guard(rounding.apply("exp", [exponent])))
        factors.sort(key=lambda factor: (factor.absolute is not None, isinstance(factor.value, np.ndarray)))
        total = factors[0]
        for factor in factors[1:]:
            total = self.guard(rounding.product(total, factor))
        return total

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

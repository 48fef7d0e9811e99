"""A law as vectorised functions, under SciPy's names."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sympy import Add, Dummy, Expr, Float, Integral, Mul, Piecewise, Rational, S, Sum, Symbol

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import read_values
from workings.derivations.formulas.reading import as_expression
from workings.derivations.laws.law import Distribution, Law, Piece
from workings.numeric.compiled import Compiled, Values, held, number, require_values
from workings.numeric.evaluation.floats.arrays import Array
from workings.numeric.evaluation.floats.formula import prepare
from workings.numeric.evaluation.floats.interpolation import Interpolant
from workings.numeric.evaluation.floats.quadrature import Quadrature
from workings.numeric.masses import Masses
from workings.numeric.named import closed_forms
from workings.numeric.quantiles import Quantiles
from workings.numeric.runs import Seed, generator
from workings.numeric.sampling.panels import PanelSampler

_POINT = Dummy("x")
_PROMISED = 1e-10
_BLOCK = 2**15


class _Stretch:
    """One piece of density, with numbers for all its parameters."""

    def __init__(self, piece: Piece, x: Symbol, hints: Sequence[float]) -> None:
        self.piece, self._x, self._hints = piece, x, hints
        self.lower, self.upper = number(piece.lower), number(piece.upper)
        self._sides: dict[bool, Interpolant] = {}
        self._means: dict[Expr, Array] = {}

    def integral(self, weight: Expr = S.One, lower: Any = None, upper: Any = None) -> Quadrature:
        limits = (self.piece.lower if lower is None else lower, self.piece.upper if upper is None else upper)
        hints = [Rational(hint) for hint in self._hints]
        return Quadrature(weight * self.piece.formula, self._x, *limits, prepare, hints)

    def mean(self, weight: Expr) -> Array:
        """The integral of a weight against the density, its error, and that of the weight's size."""
        if weight not in self._means:
            self._means[weight] = np.ravel(self.integral(weight)({}, 1))
        return self._means[weight]

    @property
    def mass(self) -> float:
        return float(self.mean(S.One)[0])

    @functools.cached_property
    def inversion(self) -> PanelSampler:
        return PanelSampler(self.integral())

    def _side(self, above: bool) -> Interpolant:
        if above not in self._sides:
            integral = self.integral(lower=_POINT) if above else self.integral(upper=_POINT)

            def vouched(x: Array) -> Array:
                value, error, scale = integral({_POINT: x}, x.size)
                # The error of an inner integral is added up at its worst, and says too little to refuse on.
                sound = integral.integrand.is_open | (error <= _PROMISED * scale + 1e-280)
                return np.where(sound, value, np.nan)

            self._sides[above] = Interpolant(vouched, self.lower, self.upper)
        return self._sides[above]

    def share(self, x: Array, above: bool) -> Array:
        share = np.zeros(x.size)
        if (whole := x <= self.lower if above else x >= self.upper).any():
            share[whole] = self.mass
        if (inside := (x > self.lower) & (x < self.upper)).any():
            share[inside] = self._side(above)(x[inside])
        return share

    def limit(self, x: float) -> float:
        """The density beside x, where the formula itself gives 0/0 or leaves the reals."""
        ends = {self.lower: self.piece.lower, self.upper: self.piece.upper}
        side, formula = -1.0 if x == self.upper else 1.0, prepare(self.piece.formula)
        place = Add(ends.get(x, Float(x)), _POINT, evaluate=False)
        near, nearer = (formula.at({self._x: place, _POINT: side * step}) for step in (1e-30, 1e-60))
        if math.isnan(nearer) or math.isclose(near, nearer, rel_tol=1e-10):
            return nearer
        return math.inf if nearer > near else 0.0


class NumericForm:
    """A law at given values of its parameters. Each function takes a number or an array.

    `hints` are places near which the density is known to be large. `named` is the law's name, if it has one.
    """

    def __init__(
        self, law: Law, values: Values = None, hints: Sequence[float] = (), named: Distribution | None = None
    ) -> None:
        given = read_values(values or ())
        require_values(symbol for symbol in law.free_symbols if symbol.name not in given)

        self.variable = x = law.variable
        self.is_open = law.is_open
        point = held(law.formulas, {symbol: given[symbol.name] for symbol in law.free_symbols})
        self._closed = named and closed_forms(named, given)
        pieces = (replace(piece, formula=_inward(piece.formula)).subs(point) for piece in law.pieces)
        stretches = (_Stretch(piece, x, hints) for piece in pieces)
        self._stretches = [stretch for stretch in stretches if not stretch.lower >= stretch.upper]
        self._atoms = [atom.subs(point) for atom in law.atoms]
        self._masses = Masses(self._atoms)

    @property
    def atoms(self) -> tuple[Array, Array]:
        """The places and masses of the point masses. An endless family is cut off far out in its tail."""
        return self._masses.places, self._masses.masses

    @property
    def intervals(self) -> list[tuple[float, float]]:
        """The ends of each piece of density."""
        return [(stretch.lower, stretch.upper) for stretch in self._stretches]

    @property
    def mass(self) -> float:
        """The total mass, by quadrature."""
        return self._masses.total + sum(stretch.mass for stretch in self._stretches)

    def require_whole(self) -> None:
        """Refuse a law that is known to have mass 1, if some of that mass was not found."""
        if not (self._closed or self.is_open or abs(self.mass - 1) < 10 * _PROMISED):
            raise Unsolved(f"the law cannot be evaluated at these values: its mass comes to {self.mass:.10g}")

    def support(self) -> tuple[float, float]:
        """The least and the greatest value."""
        places = self._masses.places
        ends = [*np.ravel(self.intervals), *places[:1], *places[-1:], *self._masses.limits]
        return float(min(ends)), float(max(ends))

    @functools.cached_property
    def _density(self) -> Compiled:
        x, cases, reached = Dummy("x"), [], -math.inf
        for stretch in self._stretches:
            if stretch.lower > reached:
                cases.append((S.Zero, x < Float(stretch.lower)))
            reached = stretch.upper
            cases.append((stretch.piece.formula.xreplace({self.variable: x}), x <= Float(reached)))
        return Compiled(Piecewise(*cases, (S.Zero, True), evaluate=False), (x,))

    def pdf(self, x: ArrayLike) -> Any:
        """The density of the continuous part."""
        return _elementwise(self._pdf, x, self._closed)

    def _pdf(self, x: Array) -> Array:
        return _first_of(self._closed and self._closed.density, self._as_derived, x)

    def _as_derived(self, x: Array) -> Array:
        values = self._density(x)
        for row in np.flatnonzero(~np.isfinite(values) & ~np.isnan(x)):
            stretch = next(stretch for stretch in self._stretches if x[row] <= stretch.upper)
            values[row] = stretch.limit(float(x[row])) if math.isfinite(x[row]) else 0.0
        return values

    def pmf(self, x: ArrayLike) -> Any:
        """P(X = x)."""
        return _elementwise(self._masses.pmf, x)

    def cdf(self, x: ArrayLike) -> Any:
        """P(X <= x)."""
        return _elementwise(functools.partial(self._share, above=False), x, self._closed)

    def sf(self, x: ArrayLike) -> Any:
        """P(X > x), which keeps its digits far into the upper tail."""
        return _elementwise(functools.partial(self._share, above=True), x, self._closed)

    def _share(self, x: Array, above: bool) -> Array:
        return _first_of(self._closed and self._closed.share, self._integrated, x, above)

    def _integrated(self, x: Array, above: bool) -> Array:
        total = sum((stretch.share(x, above) for stretch in self._stretches), self._masses.share(x, above))
        return np.where(np.abs(total - 1) < 1e-13, np.minimum(total, 1), total)

    @functools.cached_property
    def _quantiles(self) -> Quantiles:
        return Quantiles(
            self._share, self._masses.pmf, [*self._masses.places, *np.ravel(self.intervals)], self.support()
        )

    def _quantile(self, q: Array, above: bool) -> Array:
        return _first_of(self._closed and self._closed.quantile, self._solved, q, above)

    def _solved(self, q: Array, above: bool) -> Array:
        return self._masses.snapped(self._quantiles(q, above))

    def ppf(self, q: ArrayLike) -> Any:
        """The least x with P(X <= x) >= q."""
        return _elementwise(functools.partial(self._quantile, above=False), q, self._closed)

    def isf(self, q: ArrayLike) -> Any:
        """The least x with P(X > x) <= q."""
        return _elementwise(functools.partial(self._quantile, above=True), q, self._closed)

    def rvs(
        self,
        size: int | tuple[int, ...] | None = None,
        random_state: np.random.Generator | Seed | None = None,
    ) -> Any:
        """Draws from the law's own formulas. `random_state` is a seed or a NumPy generator."""
        fresh = random_state is None or isinstance(random_state, np.random.Generator)
        rng = np.random.default_rng(random_state) if fresh else generator(random_state)  # type: ignore[arg-type]
        draws = np.empty(() if size is None else size)
        (places, masses), tails = self.atoms, self._masses.tails
        weights = np.array(
            [*(s.mass for s in self._stretches), *(tail.total for tail in tails), *masses]
        ).clip(0)
        counts = iter(rng.multinomial(draws.size, weights / weights.sum()))
        parts = [s.inversion.draw(rng, n) for s, n in zip(self._stretches, counts, strict=False) if n]
        parts += [tail.draw(rng, n) for tail, n in zip(tails, counts, strict=False) if n]
        parts.append(np.repeat(places, np.fromiter(counts, int)))
        return rng.permutation(np.concatenate(parts)).reshape(draws.shape)[()]

    def expect(self, function: Any) -> float:
        """The mean of a formula in the law's variable, by quadrature. It is not finite if it diverges."""
        x = self.variable
        value, error, _ = self.expectation(formula := as_expression(function, {x.name: x}))
        if self._closed and not abs(self.mass - 1) < 10 * _PROMISED:
            return math.nan
        if not math.isfinite(value) or error <= _PROMISED * abs(value):
            return value
        pieces = (stretch.piece for stretch in self._stretches)
        integrals = [Integral(formula * p.formula, (x, p.lower, p.upper)) for p in pieces]
        return number(Add(*integrals, *self._series(formula), evaluate=False))

    def _series(self, function: Expr) -> list[Expr]:
        return [
            Sum(
                function.xreplace({self.variable: atom.at}) * atom.mass,
                (atom.index, atom.lower, atom.upper) if atom.index else (_POINT, 0, 0),
            )
            for atom in self._atoms
        ]

    def expectation(self, function: Expr) -> tuple[float, float, float]:
        """The mean of a formula in the law's variable, its error, and the mean of its absolute value."""
        require_values(function.free_symbols - {self.variable})
        total = np.zeros(3)
        with np.errstate(all="ignore"):
            for stretch in self._stretches:
                total += stretch.mean(function)
            total += self._over_atoms(function)
        return float(total[0]), float(total[1]), float(total[2])

    def _over_atoms(self, function: Expr) -> Array:
        places, masses = self.atoms
        terms = Compiled(function, (self.variable,))(places) * masses
        scale = np.abs(terms).sum()
        # The table will do unless the function outgrows the masses, where the table gives out.
        cut_off = np.abs(terms[masses < 1e-17]).sum() if self._masses.limits else 0
        if not self._masses.tails and cut_off <= 1e-12 * scale < np.inf:
            return np.array([terms.sum(), 1e-13 * scale, scale])
        total = np.zeros(3)
        for series in self._series(function):
            total += np.ravel(prepare(series).operator(series)({}, 1))
        return total


def _inward(formula: Any, outside: Expr = S.One) -> Expr:
    """`outside` times the formula, with the factors of an integral inside it. Alone it may overflow."""
    if formula.is_Add and formula.has(Integral):
        return Add(*(_inward(term, outside) for term in formula.args))
    factors = Mul.make_args(formula)
    if len(opened := [factor for factor in factors if factor.has(Integral)]) == 1:
        (inner,) = opened
        rest = Mul(outside, *(factor for factor in factors if factor != inner))
        if inner.is_Add:
            return _inward(inner, rest)
        if isinstance(inner, Integral) and rest.free_symbols.isdisjoint(inner.variables):
            return Integral(_inward(inner.function, rest), *inner.limits)
    return formula if outside == 1 else outside * formula


def _first_of(quick: Any, general: Callable[..., Array], x: Array, *side: bool) -> Array:
    """The quick route's values, and the general one's wherever that has none."""
    if not quick:
        return general(x, *side)
    if not x.ndim:
        return general(x.reshape(1), *side)[0] if math.isnan(value := quick(x, *side)) else value
    values = np.empty(x.size)
    for start in range(0, x.size, _BLOCK):
        values[start : start + _BLOCK] = quick(x[start : start + _BLOCK], *side)
    if (left := np.isnan(values).nonzero()[0]).size:
        values[left] = general(x[left], *side)
    return values


def _elementwise(function: Callable[[Array], Array], argument: ArrayLike, takes_scalars: Any = False) -> Any:
    try:
        x = np.asarray(argument, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"a law is evaluated at numbers, not at {argument!r}") from None
    with np.errstate(all="ignore"):
        if takes_scalars and not x.ndim and math.isfinite(x):
            return function(x[()])
        values = function(x.reshape(-1)).reshape(x.shape)
    values[np.isnan(x)] = np.nan
    return values[()]


def numeric_form(law: Law, values: Values = None) -> NumericForm:
    """The law's `pdf`, `pmf`, `cdf`, `sf`, `ppf`, `isf` and `rvs`, with `values` for its parameters."""
    return NumericForm(law, values)

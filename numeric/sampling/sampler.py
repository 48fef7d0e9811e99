"""Draws of the user's own expression, from the premises and never from a derived formula."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sympy import Symbol, true

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import read_values
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.terms import substituted
from workings.derivations.laws.distributions import FAMILIES
from workings.derivations.laws.law import Law, Piece, Problem, RandomVariable
from workings.numeric.compiled import Values, require_values, substitute
from workings.numeric.evaluation.floats.arrays import Array, Columns, take
from workings.numeric.evaluation.floats.formula import prepare
from workings.numeric.evaluation.floats.quadrature import Quadrature
from workings.numeric.evaluation.floats.rounding import TINY
from workings.numeric.form import NumericForm
from workings.numeric.runs import generator
from workings.numeric.sampling.panels import PanelSampler
from workings.numeric.sampling.rare import Boxes, Scores
from workings.numeric.sampling.recipes import RECIPES
from workings.numeric.sampling.ties import UNDECIDED, ExactValue, Guarded, Sampled, whole_number

_PILOT = 2**15
_RARE = 2e-3
_BATCH = 2**17
_ROUNDS = 20_000
_ROW_COST = 800  # a density with random parameters is integrated anew for each draw


def parameters(problem: Problem) -> set[Symbol]:
    """The symbols that need values for sampling, with any that have cancelled from a derived law."""
    written = problem.as_written
    found = written.parameters.union(problem.parameters, *map(_mentioned, written.variables))
    return found - {variable.symbol for variable in written.variables}


def _mentioned(variable: RandomVariable) -> set[Symbol]:
    source = variable.distribution
    if isinstance(source, Law) and source.problem:
        return parameters(source.problem)
    return source.free_symbols - {variable.symbol}


class _Variable:
    """One random variable, with numbers for its fixed parameters. `parents` are the random ones."""

    def __init__(
        self, variable: RandomVariable, values: dict[str, Any], discrete: Mapping[Symbol, ExactValue]
    ) -> None:
        self.symbol, self._source, self._values = variable.symbol, variable.distribution, values
        self.parents = {symbol for symbol in _mentioned(variable) if symbol.name not in values}
        self.inner: Sampler | None = None
        if isinstance(self._source, Law):
            if self._source.problem:
                self.inner = Sampler(self._source.problem, values, self.parents)
            elif self.parents and (self._source.atoms or len(self._source.pieces) > 1):
                raise Unsolved(f"{self.symbol} cannot be sampled, as its law does not say how it is drawn")
        elif self._source.name == "Density":
            formula, lower, upper = self._source.parameters
            self._source = Law(self.symbol, (Piece(lower, upper, formula),))
        else:
            self._parameters = [substitute(part, values) for part in self._source.parameters]
            self._guarded = [Guarded(part, discrete) for part in self._parameters]

    @functools.cached_property
    def reading(self) -> ExactValue | None:
        """How to read a draw exactly, if the variable is discrete."""
        source = self._source
        if isinstance(source, Law):
            whole = source.atoms and not source.pieces and all(atom.at.is_integer for atom in source.atoms)
            return whole_number if whole else None
        if source.name != "DiscreteUniform" or all(part.is_integer for part in self._parameters):
            return whole_number if FAMILIES[source.name].discrete else None
        table = {} if self.parents else {prepare(part).constant: part for part in self._parameters}
        return table.__getitem__ if len(table) == len(set(self._parameters)) else None

    @property
    def cost(self) -> float:
        if self.inner:
            return self.inner.cost
        return _ROW_COST if isinstance(self._source, Law) and self.parents else 1

    def draw(
        self, rng: np.random.Generator, columns: Columns, size: int, scores: Scores | None
    ) -> tuple[Array, Any]:
        """Draws, and which of them are off by more than their own rounding."""
        value, spoilt = self._drawn(rng, {symbol: columns[symbol] for symbol in self.parents}, size, scores)
        if self.reading is whole_number:
            value, spoilt = np.round(value), spoilt | (np.abs(value) > 2**53)
        elif not isinstance(self._source, Law) and not FAMILIES[self._source.name].discrete:
            spoilt = spoilt | (np.abs(value) < TINY)  # Gamma(1/1000, 1) underflows half the time
        return value, spoilt

    def _drawn(
        self, rng: np.random.Generator, parents: Columns, size: int, scores: Scores | None
    ) -> tuple[Array, Any]:
        if self.inner:
            if scores and self.inner.event is not true:
                raise Unsolved("the event is too rare to sample")
            drawn = (
                self.inner.free(rng, size, parents, scores)
                if scores
                else self.inner.columns(rng, size, parents)
            )
            value, error = self.inner.expression(drawn, size)
            return value, ~(error <= 1e-9 * np.abs(value)) & ~np.isnan(value)
        if isinstance(self._source, Law):
            if scores:
                return np.interp(next(scores.columns), *self._by_score), False
            if self._source.atoms or len(self._source.pieces) > 1:
                return self._form.rvs(size, rng), False
            return self._inversion.marked(rng, size, parents)
        fixed, spoilt = [], np.zeros(size, bool)
        for part, guarded in zip(self._parameters, self._guarded, strict=True):
            if part.free_symbols:
                value, error = guarded({**parents, UNDECIDED: spoilt}, size)
                spoilt |= np.isinf(error)
            fixed.append(value if part.free_symbols else np.float64(prepare(part).constant))
        try:
            with np.errstate(all="ignore"):
                draw = scores or (lambda name, *args: getattr(rng, name)(*args, size=size))
                return np.asarray(RECIPES[self._source.name](draw, *fixed), dtype=float), spoilt
        except ValueError as error:
            where = (
                "at some draws of " + ", ".join(sorted(map(str, parents))) if parents else "at these values"
            )
            raise InputError(f"{self.symbol} ~ {self._source.name} is not defined {where}: {error}") from None

    @functools.cached_property
    def _form(self) -> NumericForm:
        assert isinstance(self._source, Law)
        return NumericForm(self._source, self._values)

    @functools.cached_property
    def _inversion(self) -> PanelSampler:
        assert isinstance(self._source, Law)
        lower, upper, formula = (
            substitute(part, self._values) for part in vars(self._source.pieces[0]).values()
        )
        return PanelSampler(Quadrature(formula, self._source.variable, lower, upper, prepare))

    @functools.cached_property
    def _by_score(self) -> tuple[Array, Array]:
        if self.parents or self._form.atoms[0].size:
            raise Unsolved("the event is too rare to sample")
        z = np.linspace(0, 20, 1001)[1:] - 0.01
        tails = np.array([math.erfc(score / math.sqrt(2)) / 2 for score in z])
        return np.concatenate([-z[::-1], z]), np.concatenate(
            [self._form.ppf(tails)[::-1], self._form.isf(tails)]
        )


class Sampler:
    """`sampler(rng, size)` draws a problem's expression, given its event, at `values` of its parameters.

    `given` names parameters that come as columns instead, a value for each draw.
    """

    def __init__(self, problem: Problem, values: Values = None, given: set[Symbol] | None = None) -> None:
        needed = parameters(problem) - (given or set())
        known = read_values(values or ())
        require_values(symbol for symbol in needed if symbol.name not in known)
        known = {symbol.name: known[symbol.name] for symbol in needed}
        problem, numbers = problem.as_written, {symbol: known[symbol.name] for symbol in needed}
        self.event = substituted(problem.event, numbers)
        self._variables: list[_Variable] = []
        discrete: dict[Symbol, ExactValue] = {}
        for variable in problem.variables:
            self._variables.append(drawn := _Variable(variable, known, discrete))
            discrete |= {drawn.symbol: drawn.reading} if drawn.reading else {}
        self.expression = Guarded(substituted(problem.expression, numbers), discrete)
        self._happens = Guarded(self.event, discrete)
        self._given = bool(given)
        self._deciding = {variable.symbol for variable in problem.needed(self.event.free_symbols)}

    def __call__(self, rng: np.random.Generator, size: int) -> Array:
        return self.draws(rng, size).value

    def draws(self, rng: np.random.Generator, size: int) -> Sampled:
        """The draws with their errors. One that may or may not meet the event is kept, as undecided."""
        return self.expression(self.columns(rng, size), size)

    @property
    def cost(self) -> float:
        """About how many plain draws one draw of the expression is worth."""
        boxes, rate = self._plan
        return max(1.0, sum(variable.cost for variable in self._variables)) * (10 if boxes else 1) / rate

    @property
    def is_exact(self) -> bool:
        """Whether the draws have the stated law for certain, which those under a rare event do not."""
        return self._plan[0] is None and all(v.inner.is_exact for v in self._variables if v.inner)

    def chance(self) -> tuple[float, Callable[[np.random.Generator, int], Any]]:
        """The probability of a region that holds the event, and a count of its sure and possible hits."""
        boxes = self._plan[0]

        def hits(rng: np.random.Generator, size: int) -> Any:
            undecided = self._accepted(rng, size, boxes)[UNDECIDED]
            return np.array([undecided.size - undecided.sum(), undecided.size])

        return boxes.mass if boxes else 1.0, hits

    def free(
        self,
        rng: np.random.Generator,
        size: int,
        given: Columns,
        scores: Scores | None = None,
        every: bool = True,
    ) -> dict[Symbol, Array]:
        """Draws of the variables, whether or not the event happens."""
        columns = {**given, UNDECIDED: np.zeros(size)}
        for variable in self._variables:
            scored = every or variable.symbol in self._deciding
            columns[variable.symbol], spoilt = variable.draw(rng, columns, size, scores if scored else None)
            columns[UNDECIDED] = np.maximum(columns[UNDECIDED], spoilt)
        return columns

    def columns(
        self, rng: np.random.Generator, size: int, given: Columns | None = None
    ) -> dict[Symbol, Array]:
        """Draws of every variable, given the event."""
        if self.event is true:
            return self.free(rng, size, given or {})
        if given:
            return self._row_by_row(rng, size, given)
        (boxes, rate), count = self._plan, 0
        parts: list[dict[Symbol, Array]] = []
        while count < size or not parts:
            parts.append(
                self._accepted(rng, min(_BATCH, math.ceil(1.05 * (size - count) / rate) + 16), boxes)
            )
            count += _length(parts[-1])
        return {symbol: np.concatenate([part[symbol] for part in parts])[:size] for symbol in parts[0]}

    def _row_by_row(self, rng: np.random.Generator, size: int, given: Columns) -> dict[Symbol, Array]:
        columns, rows = {symbol: column.copy() for symbol, column in given.items()}, np.arange(size)
        for _ in range(_ROUNDS):
            again = self.free(rng, rows.size, take(given, rows))
            missed = ~self._may_happen(again, rows.size)
            for symbol, column in again.items():
                columns.setdefault(symbol, np.empty(size))[rows] = column
            if not (rows := rows[missed]).size:
                return columns
        raise Unsolved("the event is too rare to sample at some values of its random parameters")

    def _accepted(self, rng: np.random.Generator, size: int, boxes: Boxes | None) -> dict[Symbol, Array]:
        columns = self._scored(rng, boxes.scores(rng, size)) if boxes else self.free(rng, size, {})
        return take(columns, np.flatnonzero(self._may_happen(columns, size)))

    def _may_happen(self, columns: Columns, size: int) -> Any:
        """Where the event happens or is undecided. The latter rows are marked."""
        value, error = self._happens(columns, size)
        columns[UNDECIDED][:] = error > 0
        return (value > 0) | (error > 0)

    def _scored(self, rng: np.random.Generator, scores: Array) -> dict[Symbol, Array]:
        return self.free(rng, len(scores), {}, Scores(iter(scores.T)), every=False)

    @functools.cached_property
    def _plan(self) -> tuple[Boxes | None, float]:
        """The boxes to draw from if the event is rare, and the share of draws that are accepted."""
        if self.event is true or self._given:
            return None, 1.0
        rng = generator(0)
        pilot = _PILOT // (16 if any(variable.cost >= _ROW_COST for variable in self._variables) else 1)
        if (rate := _length(self._accepted(rng, pilot, None)) / pilot) >= _RARE:
            return None, rate
        try:
            counter = itertools.count()
            self.free(rng, 1, {}, Scores(np.zeros(1) for _ in counter), every=False)
            boxes = Boxes(exact(self.event), functools.partial(self._scored, rng), next(counter))
        except Unsolved:
            if not (rate := _length(self._accepted(rng, 32 * pilot, None)) / (32 * pilot)):
                raise
            return None, rate
        if not (rate := _length(self._accepted(rng, pilot, boxes)) / pilot):
            raise Unsolved("the event was never met in sampling: its probability is 0, or next to it")
        return boxes, rate


def _length(columns: Columns) -> int:
    return next(iter(columns.values())).size

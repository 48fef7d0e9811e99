"""Draws of the user's own expression, from the premises and never from a derived formula."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from sympy import Symbol, true

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import read_values
from workings.derivations.laws.law import Law, Piece
from workings.derivations.laws.problem import Problem, RandomVariable
from workings.numeric.compiled import Values, require_values, substitute
from workings.numeric.evaluation.floats.arrays import Array, Columns, evaluate, take
from workings.numeric.evaluation.floats.formula import prepare
from workings.numeric.evaluation.floats.quadrature import Quadrature
from workings.numeric.form import NumericForm
from workings.numeric.generators import RECIPES
from workings.numeric.inversion import Inversion
from workings.numeric.runs import generator

if TYPE_CHECKING:
    from workings.numeric.rare import Boxes, Scores

_PILOT = 2**15
_RARE = 2e-3
_BATCH = 2**17
_ROUNDS = 20_000
_ROW_COST = 800  # a density with random parameters is integrated anew for each draw


def parameters(problem: Problem) -> set[Symbol]:
    """The symbols that need values for sampling, with any that have cancelled from a derived law."""
    found = problem.parameters.union(*map(_mentioned, problem.variables))
    return found - {variable.symbol for variable in problem.variables}


def _mentioned(variable: RandomVariable) -> set[Symbol]:
    source = variable.distribution
    if isinstance(source, Law) and source.problem:
        return parameters(source.problem)
    return source.free_symbols - {variable.symbol}


class _Variable:
    """One random variable, with numbers for its fixed parameters. `parents` are the random ones."""

    def __init__(self, variable: RandomVariable, values: dict[str, Any]) -> None:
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

    @property
    def cost(self) -> float:
        if self.inner:
            return self.inner.cost
        return _ROW_COST if isinstance(self._source, Law) and self.parents else 1

    def draw(self, rng: np.random.Generator, columns: Columns, size: int, scores: "Scores | None") -> Array:
        parents = {symbol: columns[symbol] for symbol in self.parents}
        if self.inner:
            if scores and self.inner.event is not true:
                raise Unsolved("the event is too rare to sample")
            drawn = (
                self.inner.free(rng, size, parents, scores)
                if scores
                else self.inner.columns(rng, size, parents)
            )
            return evaluate(self.inner.expression, drawn, size)
        if isinstance(self._source, Law):
            if scores:
                return np.interp(next(scores.columns), *self._by_score)
            return self._inversion.draw(rng, size, parents) if parents else self._form.rvs(size, rng)
        fixed = [
            evaluate(p, parents, size) if p.free_symbols else np.float64(prepare(p).constant)
            for p in self._parameters
        ]
        try:
            with np.errstate(all="ignore"):
                draw = scores or (lambda name, *args: getattr(rng, name)(*args, size=size))
                return np.asarray(RECIPES[self._source.name](draw, *fixed), dtype=float)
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
    def _inversion(self) -> Inversion:
        assert isinstance(self._source, Law)
        lower, upper, formula = (
            substitute(part, self._values) for part in vars(self._source.pieces[0]).values()
        )
        return Inversion(Quadrature(formula, self._source.variable, lower, upper, prepare))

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
        self.expression, self.event = substitute(problem.expression, known), substitute(problem.event, known)
        self._variables = [_Variable(variable, known) for variable in problem.variables]
        self._given = bool(given)
        self._deciding = {variable.symbol for variable in problem.needed(self.event.free_symbols)}

    def __call__(self, rng: np.random.Generator, size: int) -> Array:
        return np.asarray(evaluate(self.expression, self.columns(rng, size), size), dtype=float)

    @property
    def cost(self) -> float:
        """About how many plain draws one draw of the expression is worth."""
        boxes, rate = self._plan
        return max(1.0, sum(variable.cost for variable in self._variables)) * (10 if boxes else 1) / rate

    @property
    def is_exact(self) -> bool:
        """Whether the draws have the stated law for certain, which those under a rare event do not."""
        return self._plan[0] is None and all(v.inner.is_exact for v in self._variables if v.inner)

    def chance(self) -> "tuple[float, Callable[[np.random.Generator, int], int]]":
        """The probability of a region that holds the event, and a function that counts its hits there."""
        boxes = self._plan[0]
        return boxes.mass if boxes else 1.0, lambda rng, size: _length(self._accepted(rng, size, boxes))

    def free(
        self,
        rng: np.random.Generator,
        size: int,
        given: Columns,
        scores: "Scores | None" = None,
        every: bool = True,
    ) -> dict[Symbol, Array]:
        """Draws of the variables, whether or not the event happens."""
        columns = dict(given)
        for variable in self._variables:
            scored = every or variable.symbol in self._deciding
            columns[variable.symbol] = variable.draw(rng, columns, size, scores if scored else None)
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
        columns, rows = self.free(rng, size, given), np.arange(size)
        for _ in range(_ROUNDS):
            if not (rows := rows[~evaluate(self.event, take(columns, rows), rows.size)]).size:
                return columns
            again = self.free(rng, rows.size, take(given, rows))
            for variable in self._variables:
                columns[variable.symbol][rows] = again[variable.symbol]
        raise Unsolved("the event is too rare to sample at some values of its random parameters")

    def _accepted(self, rng: np.random.Generator, size: int, boxes: "Boxes | None") -> dict[Symbol, Array]:
        columns = self._scored(rng, boxes.scores(rng, size)) if boxes else self.free(rng, size, {})
        return take(columns, np.flatnonzero(evaluate(self.event, columns, size)))

    def _scored(self, rng: np.random.Generator, scores: Array) -> dict[Symbol, Array]:
        from workings.numeric.rare import Scores

        return self.free(rng, len(scores), {}, Scores(iter(scores.T)), every=False)

    @functools.cached_property
    def _plan(self) -> "tuple[Boxes | None, float]":
        """The boxes to draw from if the event is rare, and the share of draws that are accepted."""
        if self.event is true or self._given:
            return None, 1.0
        rng = generator(0)
        pilot = _PILOT // (16 if any(variable.cost >= _ROW_COST for variable in self._variables) else 1)
        if (rate := _length(self._accepted(rng, pilot, None)) / pilot) >= _RARE:
            return None, rate
        from workings.numeric.rare import Boxes, Scores

        try:
            counter = itertools.count()
            self.free(rng, 1, {}, Scores(np.zeros(1) for _ in counter), every=False)
            boxes = Boxes(self.event, functools.partial(self._scored, rng), next(counter))
        except Unsolved:
            if not (rate := _length(self._accepted(rng, 32 * pilot, None)) / (32 * pilot)):
                raise
            return None, rate
        if not (rate := _length(self._accepted(rng, pilot, boxes)) / pilot):
            raise Unsolved("the event was never met in sampling: its probability is 0, or next to it")
        return boxes, rate


def _length(columns: Columns) -> int:
    return next(iter(columns.values())).size

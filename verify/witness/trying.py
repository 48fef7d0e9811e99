"""The search for a witness to a goal whose names have sorts: a few small sizes, and a few points at each."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations, takewhile
from random import Random
from typing import Any, NamedTuple

import numpy as np
import sympy
from flint import ctx, fmpq
from sympy import Basic, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import balls, sorts, terms
from workings.derivations.formulas.balls import Undefined, Unknown, Value
from workings.derivations.formulas.context import Context, Definition
from workings.derivations.formulas.relations import SIGNS
from workings.derivations.formulas.terms import DrawnFamily, built, leaves, parts_of
from workings.derivations.formulas.work import Allowance
from workings.derivations.laws.parameters import variables_of
from workings.derivations.matrices import grids, operations
from workings.numeric.evaluation.balls.evaluator import BITS
from workings.numeric.evaluation.floats.screen import Budget, Screen
from workings.verify.witness.averages import Accuracy, Averaging
from workings.verify.witness.instances import Instance, inside, solved
from workings.verify.witness.specimens import CELLS, Specimen

# What each size is, over the least that it may be. Unequal sizes keep square matrices from hiding a slip.
_SIZES = ((0,), (0, 1, 2), (1, 0, 2), (1,), (2, 1, 0), (-1,))
_MATRICES = {terms.MatrixName, terms.Block}
_BRANCHED = {sympy.arg, sympy.atan2, sympy.log, sympy.Max, sympy.Min, sympy.sign, sympy.Piecewise}
_SAMPLE_SIZES, _ENOUGH = ((6,), (12,)), 3  # tried where small samples have tails too heavy to be sampled
_ATTEMPTS = 25  # to meet the conditions, for each point
_TIE = 1e-9  # two values count as level only once they are known to this share of their size
_INTEGRATED_TIE, _ROUGH_TIE, _SAMPLED_TIE = 1e-7, 1e-3, 0.1  # the same, where an expectation is not exact


class Example(NamedTuple):
    """A specimen and a point of it."""

    specimen: Specimen
    point: Instance


class Sides(NamedTuple):
    """The entries of the two sides in one case, and whether the relation holds between them."""

    holds: bool
    left: list[Value]
    right: list[Value]
    exact: bool


def relation_in(specimen: Specimen, statement: Any) -> tuple[str, list[Basic], list[Basic]]:
    """A relation's sign, and the entries of its sides. A ≻ B is tried along a direction."""
    left, right = map(specimen.of, statement.args[:2])
    pairs = grids.each(terms.plus, left, right)
    sign = (
        statement.rel_op
        if statement.is_Relational
        else {"≻": ">", "⪰": ">="}.get(getattr(statement, "sign", ""))
    )
    if sign is None:
        raise Unreadable("only a relation between two formulas is tried")
    if not statement.is_Relational:
        size = grids.shape(pairs)[0]
        way = operations.column([S.One, *(terms.real(f"the direction[{i}]") for i in range(1, size))])
        forms = (
            side if side is S.Zero else grids.multiplied(grids.transposed(way), side, way)
            for side in (left, right)
        )
        pairs = terms.plus(*(built(sympy.re, form) for form in forms))
    return sign, *([pair.args[side] for pair in grids.entries(pairs)] for side in (0, 1))  # type: ignore[return-value]


def compared(statement: Basic, case: Example) -> Sides | None:
    """How a relation fares in one case. None if a side has no value there, or the balls cannot tell."""
    sign, *formulas = relation_in(case.specimen, statement)
    with ctx.workprec(BITS), suppress(Undefined, Unknown):
        evaluator = Averaging(case.point, accuracy := case.point.accuracy)
        evaluator.known = case.point.known
        left, right = ([evaluator.value(entry) for entry in side] for side in formulas)
        signs = [_side(a, b, sign in ("==", "!="), accuracy) for a, b in zip(left, right, strict=True)]
        exact = all(isinstance(value, fmpq) for value in left + right)
        if not (exact or 0 in SIGNS[sign] or any(signs)):
            return None
        return Sides(max(signs, key=abs) in SIGNS[sign], left, right, exact)
    return None


def _side(left: Value, right: Value, unordered: bool, accuracy: Accuracy) -> int:
    """The sign of a difference, which is 0 if a small ball holds 0."""
    gap = balls.ball(balls.subtract(left, right))
    if gap.contains(0):
        size = abs(balls.ball(left)) + abs(balls.ball(right))
        if accuracy.scale and any(isinstance(side, fmpq) and side == 0 for side in (left, right)):
            size += accuracy.scale
        if not abs(gap) <= _tie(accuracy) * size + 1e-20:
            raise Unknown
        return 0
    if accuracy.rough and abs(gap) < _ROUGH_TIE * (abs(balls.ball(left)) + abs(balls.ball(right))):
        raise Unknown
    if not (unordered or gap.imag.contains(0)):
        raise Undefined
    return 1 if unordered else balls.sign(gap.real)


def _tie(accuracy: Accuracy) -> float:
    if accuracy.sampled or accuracy.rough:
        return _SAMPLED_TIE if accuracy.sampled else _ROUGH_TIE
    return _INTEGRATED_TIE if accuracy.scale else _TIE


def _holds(condition: Basic, case: Example) -> bool:
    return bool((found := compared(condition, case)) and found.holds)


def _definiteness(order: terms.Link, specimen: Specimen) -> Iterator[Basic]:
    """A ≻ B: the difference is Hermitian, and its principal minors are positive, or for ⪰ not negative."""
    if order.sign not in "≻⪰":
        raise Unreadable(f"no specimen is built for an assumed {order.sign}")
    gap = terms.plus(order.args[0], terms.negated(order.args[1]))
    yield built(sympy.Eq, gap, terms.Adjoint(gap))
    places = range(1, grids.shape(specimen.of(gap))[0] + 1)
    for count in places:
        for chosen in [places[:count]] if order.sign == "≻" else combinations(places, count):
            rows = (sympy.Tuple(*(terms.Element(gap, i, j) for j in chosen)) for i in chosen)
            minor = built(sympy.re, terms.Determinant(terms.Block(*rows)))
            yield built(sympy.Gt if order.sign == "≻" else sympy.Ge, minor, S.Zero)


class Trying:
    """Tries statements in the cases of one context, and keeps count."""

    def __init__(
        self,
        statement: Basic,
        context: Context,
        seed: int = 0,
        seconds: float = math.inf,
        thorough: bool = True,
    ) -> None:
        self._work, self._thorough = Allowance(seconds), thorough
        self.statement, self.seed = statement, seed
        self.context = replace(context, sorts=_with_integrable_functions(statement, context))
        self.held: list[Example] = []
        self.exact, self.obstacle = True, ""
        self.diverged = False  # whether some expectation had no finite value
        self.doubt = ""  # a failure that rests on a sample with no known range
        self._cases: list[Example] = []

    @cached_property
    def sizes(self) -> list[Basic]:
        """The symbols that say how large a matrix is, or how many terms a sum has."""
        context = self.context
        formulas = [self.statement, *(fact.statement for fact in context.conditions)]
        parts = [part for formula in formulas for part in parts_of(context.expanded(formula))]
        found = [
            size
            for sort in map(sorts.value_sort, context.sorts.values())
            if isinstance(sort, sorts.Matrix)
            for size in (sort.rows, sort.columns)
        ]
        found += [part.args[0] for part in parts if isinstance(part, terms.Identity | terms.Ones)]
        found += [part.args[1][2] for part in parts if isinstance(part, sympy.Sum | sympy.Product)]
        found += [
            sort.count for sort in context.sorts.values() if isinstance(sort, sorts.Family) and sort.count
        ]
        found += [CELLS for sort in context.sorts.values() if isinstance(sort, sorts.Joint)]
        found += [
            part.args[1]
            for part in parts
            if part.is_Pow and terms.kinds(part.args[0]) & _MATRICES and self._is_whole(part.args[1])
        ]
        bound = {variable for part in parts for variable in terms.bound_by(part)}
        bound |= {terms.real(name) for name, sort in context.sorts.items() if isinstance(sort, sorts.Random)}
        plain = (size for size in map(context.expanded, found) if terms.Entry not in terms.kinds(size))
        return sorted({symbol for size in plain for symbol in leaves(size)} - bound, key=str)

    @property
    def _is_analytic(self) -> bool:
        """Whether it is an identity that cannot hold on one part of the plane and fail on another."""
        parts = parts_of(self.context.expanded(self.statement))
        roots = any(part.is_Pow and part.exp.is_Rational and not part.exp.is_Integer for part in parts)
        costly = any(isinstance(part, sympy.Integral | terms.Mean | terms.Variance) for part in parts)
        branched = roots or not _BRANCHED.isdisjoint(map(type, parts))
        return bool(self.statement.is_Equality and (costly or self.sizes or not branched))

    def _is_whole(self, symbol: Any) -> bool:
        return bool(getattr(self.context.sorts.get(getattr(symbol, "name", "")), "whole", False))

    def specimens(self) -> Iterator[Specimen]:
        """The smallest first, with single numbers last."""
        seen = set()
        for variant, steps in enumerate((*_SIZES, *_SAMPLE_SIZES * bool(variables_of(self.context)))):
            if variant >= len(_SIZES) and len(self.held) >= _ENOUGH:
                return
            sizes = {symbol: self._size(symbol, steps[i % len(steps)]) for i, symbol in enumerate(self.sizes)}
            if (key := (*sizes.values(), min(variant, 2))) in seen:
                continue
            seen.add(key)
            known = dict(self.context.sorts)
            specimen = Specimen(
                Context(known, (*map(Definition, sizes, sizes.values()), *self.context.facts)), variant
            )
            if CELLS in sizes:
                known |= {x.name: sorts.Scalar(1, int(sizes[CELLS]), whole=True) for x in specimen.tabled}
            yield specimen

    def _size(self, symbol: Any, step: int) -> Basic:
        sort = sorts.value_sort(self.context.sorts.get(symbol.name))
        if not isinstance(sort, sorts.Scalar):
            raise Unreadable(f"{symbol.name} is a size, and a matrix besides")
        return S(int(min(max(2, math.ceil(max(sort.low, 0))) + step, sort.high)))

    def cases(self) -> Iterator[Example]:
        """Points that meet the conditions, the simplest first for each specimen."""
        random = Random(self.seed)
        few = (0, 0, 1, 2) if self._thorough else (1, 2)
        levels = few if self._is_analytic else (0, 0, 0, *range(1, 14))
        for specimen in self.specimens():
            try:
                relation_in(specimen, self.statement)
                for level in takewhile(lambda _: not self._work.is_spent, levels):
                    points = (
                        self._met(specimen, Instance(specimen.context.sorts, random, level + attempt // 5))
                        for attempt in range(_ATTEMPTS)
                    )
                    if (point := next((point for point in points if point is not None), None)) is None:
                        self.obstacle = self.obstacle or "no point was found that meets the assumptions"
                        break
                    yield Example(specimen, point)
            except Unreadable as error:
                self.obstacle = str(error)

    def _met(self, specimen: Specimen, point: Instance | None) -> Instance | None:
        held: set[Any] = set()
        conditions = [fact.statement for fact in self.context.conditions]
        with ctx.workprec(BITS), suppress(Undefined, Unknown):
            for equation in (condition for condition in conditions if condition.is_Equality):
                _, left, right = relation_in(specimen, equation)
                residuals = [terms.plus(a, terms.negated(b)) for a, b in zip(left, right, strict=True)]
                if point is None or (point := solved(point, residuals, held)) is None:
                    return None
            assert point is not None
            return point if self.admits(Example(specimen, point)) else None
        return None

    def admits(self, case: Example) -> bool:
        """Whether a case meets every condition."""
        for condition in (fact.statement for fact in self.context.conditions):
            if isinstance(condition, terms.Link):
                if not all(_holds(test, case) for test in _definiteness(condition, case.specimen)):
                    return False
                continue
            if not condition.is_Relational:
                condition = built(sympy.Eq, terms.Indicator(condition), S.One)
            if not _holds(condition, case):
                return False
        return True

    @cached_property
    def _coming(self) -> Iterator[Example]:
        return self.cases()

    def failure(self, most: int = 1000) -> Example | None:
        """The first failure among the cases that have not been tried, shrunk."""
        for _, case in zip(range(most), self._coming, strict=False):
            if not (found := compared(self.statement, case)):
                self.diverged |= case.point.accuracy.diverged
                continue
            if found.holds:
                self.held.append(case)
                self.exact &= found.exact
            elif case.point.accuracy.unbounded:
                self.doubt = "a sample speaks against it, but has no known range that would bound its error"
            else:
                return self._shrunk(case) if self._thorough and not case.point.accuracy.sampled else case
        return None

    @property
    def held_only_at_one(self) -> bool:
        """Whether no sample of more than one copy had a value, so that nothing was seen of its size."""
        sizes = {case.specimen.of(size) for case in self.held for size in self.sizes}
        return sizes == {1} and bool(variables_of(self.context))

    @property
    def resolution(self) -> float:
        """The relative error that would have been seen in most of the cases that held."""
        return sorted(_tie(case.point.accuracy) for case in self.held)[len(self.held) // 2]

    def _shrunk(self, case: Example) -> Example:
        """Each coordinate becomes 0, 1 or 2 if the statement still fails."""
        costly = not terms.kinds(self.statement).isdisjoint((sympy.Integral, sympy.Limit))
        costly |= bool(case.point.accuracy.scale)
        for key, value in list(case.point.values_.items())[: 4 if costly else 60]:
            for simpler in map(fmpq, (0, 1, 2)):
                if isinstance(value, fmpq) and value == simpler:
                    break
                if not inside(case.point.sort_of(key[0]), simpler):
                    continue
                trial = case._replace(point=case.point.changed({key: simpler}))
                if (found := compared(self.statement, trial)) and not found.holds and self.admits(trial):
                    case = case if trial.point.accuracy.sampled else trial
                    break
        return case

    def confirms(self, case: Example) -> bool:
        """Whether floats, which share no arithmetic with the balls, give the same values."""
        sides, (_, *formulas) = compared(self.statement, case), relation_in(case.specimen, self.statement)
        if sides is None or sides.holds:
            return False
        wanted = np.array([complex(balls.ball(value)) for value in sides.left + sides.right])
        with np.errstate(all="ignore"), suppress(Unreadable):
            screen = Screen(_InFloats(case.point), 1, Budget())
            found = np.array([np.ravel(screen.value(entry))[0] for side in formulas for entry in side])
            if np.allclose(found, wanted, rtol=1e-5, atol=1e-7 * abs(wanted).max()):
                return True
            if np.isfinite(found).all() and not terms.kinds(self.statement) & {sympy.Integral, sympy.Limit}:
                return False
        with ctx.workprec(4 * BITS), suppress(Undefined, Unknown):  # floats have no value, or miss a peak
            again = [case.point.value(entry) for side in formulas for entry in side]
            return all(
                balls.ball(a).overlaps(balls.ball(b))
                for a, b in zip(again, sides.left + sides.right, strict=True)
            )
        return False


class _InFloats(dict[Basic, Any]):
    """An instance as a point of the screen."""

    def __init__(self, point: Instance) -> None:
        super().__init__()
        self.point = point

    def __missing__(self, symbol: Any) -> Any:
        def term(*indices: float) -> complex:
            whole = [round(index.real) if math.isfinite(index.real) else 0 for index in indices]
            return complex(balls.ball(self.point.term(symbol.name, *whole)))

        def values(*indices: Any) -> Any:
            found = np.vectorize(term, otypes=[complex])(*indices) if indices else np.array([term()])
            return found if found.imag.any() else found.real

        return values if isinstance(symbol, DrawnFamily) else values()


def _with_integrable_functions(statement: Basic, context: Context) -> dict[str, sorts.Sort]:
    """A function must die away where it is integrated to infinity, and be one to one where it is inverted."""
    known, expanded = dict(context.sorts), context.expanded(statement)
    decays = not terms.kinds(expanded).isdisjoint((type(S.Infinity), type(S.NegativeInfinity)))
    for call in (part for part in parts_of(expanded) if isinstance(part, terms.Call)):
        name = call.stem.family if getattr(call.stem, "family", "") in known else call.stem.name
        key = f"{name.replace(terms.INVERSE, '')}()"
        if isinstance(sort := known.get(key, sorts.Function()), sorts.Function):
            known[key] = replace(sort, decays=decays, invertible=sort.invertible or terms.INVERSE in name)
    return known

"""Exact points for a specimen, which meet its conditions by construction where chance would not do."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any

from flint import acb, arb, fmpq, fmpq_mat
from sympy import Basic, Symbol

from workings.derivations.formulas import balls, sorts
from workings.derivations.formulas.balls import ONE, ZERO, Undefined, Unknown, Value
from workings.derivations.formulas.terms import DrawnFamily
from workings.numeric.evaluation.balls.evaluator import Evaluator
from workings.verify.witness.averages import Accuracy, Averaging
from workings.verify.witness.specimens import IN_OUTCOME

Key = tuple[str, tuple[int, ...]]  # a name, and the indices of a term

_SMALL = [fmpq(x) for x in (1, 2, 0, -1, 1, 2, 3, -2)]
_SCALES = [fmpq(x) for x in "1 1/4 4 1 1/16 16".split()]
_NEGLIGIBLE = 1e-25


class Instance(dict[Symbol, Any]):
    """A point whose coordinates are drawn when they are first asked for.

    At level 0 they are small whole numbers where the sorts allow. Later levels have fractions of other sizes.
    """

    def __init__(
        self, known: Any, random: Random, level: int, values: dict[Key, Value] | None = None
    ) -> None:
        super().__init__()
        self.sorts, self.random, self.level = known, random, level
        self.values_: dict[Key, Value] = dict(values or {})
        self.asked: dict[Key, None] = {}
        self.known: dict[Basic, Any] = {}  # the values of formulas, which an edit of one side leaves good
        self.accuracy = Accuracy()

    def changed(self, values: dict[Key, Value]) -> "Instance":
        """The point with some other coordinates."""
        return Instance(self.sorts, self.random, self.level, self.values_ | values)

    def __missing__(self, symbol: Symbol) -> Any:
        return partial(self.term, symbol.name) if isinstance(symbol, DrawnFamily) else self.term(symbol.name)

    def term(self, name: str, *indices: Any) -> Value:
        """A coordinate: a symbol's, or that of one term of a table."""
        whole = [balls.whole(index) if not isinstance(index, int) else index for index in indices]
        if None in whole:
            raise Undefined
        family = self.sorts.get(stem(name))
        key: Any = name, tuple(sorted(whole) if getattr(family, "symmetric", False) else whole)  # type: ignore[type-var]
        self.asked[key] = None
        if key not in self.values_:
            self.values_[key] = self._drawn(self.sort_of(name))
        return self.values_[key]

    def sort_of(self, name: str) -> sorts.Scalar:
        """The sort of a coordinate."""
        if isinstance(sort := self.sorts.get(stem(name)), sorts.Joint):
            return sorts.Scalar(low=0)
        value = sorts.value_sort(sort)
        return value if isinstance(value, sorts.Scalar) else sorts.Scalar(complex=value.complex)

    def _drawn(self, sort: sorts.Scalar) -> Value:
        if sort.complex:
            return balls.settled(acb(*(arb(self._real(sorts.REAL, dyadic=True)) for _ in range(2))))
        if not sort.whole:
            return self._real(sort)
        low = math.ceil(sort.low) if math.isfinite(sort.low) else min(-1, sort.high - 3)
        return fmpq(self.random.randint(int(low), int(min(sort.high, low + 1 + min(self.level, 4)))))

    def _real(self, sort: sorts.Scalar, dyadic: bool = False) -> Any:
        """A value strictly inside a range."""
        x = self.random.choice(_SMALL)
        if self.level:
            x = fmpq(self.random.randint(3, 40) * self.random.choice((1, 1, -1)), 16 if dyadic else 17)
            x *= _SCALES[(self.level - 1) % len(_SCALES)] if self.random.random() < 0.8 else ONE
        if inside(sort, x):
            return x
        size = abs(x) or fmpq(1, 2)
        low, high = (
            fmpq(*end.as_integer_ratio()) if math.isfinite(end) else None
            for end in map(float, (sort.low, sort.high))
        )
        if low is None or high is None:
            return high - size if low is None else low + size
        return low + (high - low) * size / (1 + size)

    def value(self, formula: Basic) -> Value:
        """The value of a written-out formula here. Raises `Undefined` or `Unknown`."""
        return Averaging(self, self.accuracy, seed=1000).value(formula)


def stem(name: str) -> str:
    """The name whose sort a coordinate has: that of its matrix, or of its random variable."""
    return name.partition("[")[0].removesuffix(IN_OUTCOME)


def inside(sort: sorts.Scalar, x: Value) -> bool:
    """Whether a value lies in a sort's range. A real one keeps off the ends, which may be open."""
    if isinstance(x, acb):
        return sort.complex
    if sort.whole:
        return isinstance(x, fmpq) and x.q == 1 and sort.low <= int(x.p) <= sort.high
    return bool(sort.low < float(x) < sort.high)


def is_zero(value: Value) -> bool:
    """Whether a residual is 0, or a ball so near 0 that nothing else would be."""
    return bool(
        value == 0 if isinstance(value, fmpq) else balls.ball(value).contains(0) and abs(value) < _NEGLIGIBLE
    )


def solved(point: Instance, residuals: list[Basic], held: set[Key]) -> Instance | None:
    """A point nearby at which the residuals are 0. Other equations rest on the `held` coordinates."""

    def at(trial: Instance) -> list[Value]:
        evaluator = Evaluator(trial)
        return [evaluator.value(residual) for residual in residuals]

    point = point.changed({})
    if all(map(is_zero, at(point))):
        held.update(point.asked)
        return point
    free = [key for key in point.asked if key not in held and not point.sort_of(key[0]).whole]
    for change in _changes(point, free, at):
        try:
            found = point.changed(values := change())
            if all(inside(point.sort_of(key[0]), x) for key, x in values.items()) and all(
                map(is_zero, at(found))
            ):
                held.update(point.asked)
                return found
        except (Undefined, Unknown):
            continue
    return None


def _changes(point: Instance, free: list[Key], at: Any) -> Iterator[Callable[[], dict[Key, Value]]]:
    names = list(dict.fromkeys(stem(key[0]) for key in reversed(free)))
    groups = [[key for key in free if stem(key[0]) == name] for name in names]
    yield from (partial(_scaled, point, keys, at) for keys in (*groups, free) if len(keys) > 1)
    yield from (partial(_linear, point, keys, at) for keys in groups)
    yield from (partial(_scaled, point, keys, at) for keys in groups if len(keys) == 1)


def _scaled(point: Instance, keys: list[Key], at: Any) -> dict[Key, Value]:
    """One equation whose terms in these coordinates have one degree, as Σp = 1 and ‖x‖ = 1 have."""

    def times(factor: Value) -> dict[Key, Value]:
        return {key: balls.multiply(factor, point.values_[key]) for key in keys}

    (constant, *more), (once, *_), (twice, *_) = (at(point.changed(times(fmpq(k)))) for k in range(3))
    growth = balls.subtract(once, constant)
    if more or is_zero(constant):
        raise Unknown
    degree = 1 if is_zero(balls.subtract(twice, balls.add(constant, growth, growth))) else 2
    return times(balls.power(balls.divide(-constant, growth), fmpq(1, degree)))


def _linear(point: Instance, keys: list[Key], at: Any) -> dict[Key, Value]:
    """Equations that are linear in these coordinates. Those that are left free keep their values."""
    start = at(point)
    slopes = [
        list(map(balls.subtract, at(point.changed({key: balls.add(point.values_[key], ONE)})), start))
        for key in keys
    ]
    if len(start) == 1:
        key, (slope,) = next(
            (pair for pair in zip(keys, slopes, strict=True) if not is_zero(pair[1][0])), (keys[0], [ZERO])
        )
        return {key: balls.subtract(point.values_[key], balls.divide(start[0], slope))}
    rows = [[*row, value] for row, value in zip(zip(*slopes, strict=True), start, strict=True)]
    if not all(isinstance(entry, fmpq) for row in rows for entry in row):
        raise Unknown
    steps = {}
    for row in fmpq_mat(rows).rref()[0].tolist():
        if (pivot := next((place for place, entry in enumerate(row[:-1]) if entry), None)) is not None:
            steps[keys[pivot]] = point.values_[keys[pivot]] - row[-1]
    return steps

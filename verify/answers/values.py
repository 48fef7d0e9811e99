"""The author's numbers, vectors and matrices, matched to the names of a context."""

import cmath
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Any

import numpy as np
import sympy
from flint import ctx
from sympy import Basic, ImmutableMatrix, S, Tuple

from workings.derivations.errors import InputError, Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.assumptions import read_values
from workings.derivations.formulas.balls import Undefined, Unknown, ball
from workings.derivations.formulas.context import Context, Definition
from workings.derivations.formulas.declarations import is_unstated
from workings.derivations.formulas.sorts import Property
from workings.derivations.matrices import grids
from workings.derivations.printing import text
from workings.derivations.printing.spelling import spelled
from workings.numeric.compiled import number
from workings.numeric.evaluation.balls.evaluator import BITS
from workings.verify.witness.averages import Accuracy, Averaging
from workings.verify.witness.instances import Instance
from workings.verify.witness.specimens import Specimen
from workings.verify.witness.trying import Example, compared

_ROUNDING = 1e-9  # a typed rotation is one only to its digits


def read_settings(settings: Iterable[str] | Mapping[Any, Any]) -> dict[str, Any]:
    """Exact numbers and matrices by their `spelled` names, from texts such as "x=[1, 2]" or a mapping."""
    if not isinstance(settings, Mapping):
        texts = [settings] if isinstance(settings, str) else settings
        items = [item for line in texts for item in re.split(r"[,;]\s*(?=[^\s,;=]+\s*=)", line)]
    pairs = settings.items() if isinstance(settings, Mapping) else [i.partition("=")[::2] for i in items]
    values: dict[str, Any] = {}
    for key, source in pairs:
        name = spelled(str(key).strip().removeprefix("\\"))
        (name,) = read_values({name: 0})
        if values.setdefault(name, value := _value(name, source)) != value:
            raise InputError(f"{name} is set twice")
    return values


def _value(name: str, source: Any) -> Any:
    if isinstance(source, str) and source.strip().startswith("["):
        inside = source.strip().removeprefix("[").removesuffix("]")
        rows = [row.split(",") for row in re.findall(r"\[([^][]*)\]", inside)]
        if not source.strip().endswith("]") or (rows and re.sub(r"\[[^][]*\]|[,\s]", "", inside)):
            raise InputError(f"{name} must be set as [1, 2] or [[1, 2], [3, 4]], not as {source}")
        source = rows or inside.split(",")
    source = source.tolist() if hasattr(source, "tolist") else source
    if not isinstance(source, list | tuple):
        return read_values({name: source})[name]
    rows = [list(row) if isinstance(row, list | tuple) else [row] for row in source]
    if len({len(row) for row in rows}) != 1 or not rows[0]:
        raise InputError(f"{name} needs at least one entry, and rows of one length")
    return ImmutableMatrix([[read_values({name: entry})[name] for entry in row] for row in rows])


def _has(matrix: Any, quality: Property) -> bool:
    def same(left: Any, right: Any) -> bool:
        return bool(np.allclose(left, right, rtol=0, atol=_ROUNDING * np.abs(matrix).max()))

    if quality in (Property.DEFINITE, Property.SEMIDEFINITE):
        least = np.linalg.eigvalsh(matrix).min()
        return same(matrix, matrix.T) and (least > 0 or (quality is Property.SEMIDEFINITE and same(least, 0)))
    if quality in (Property.ORTHOGONAL, Property.ROTATION):
        turns = quality is Property.ORTHOGONAL or np.linalg.det(matrix) > 0
        return bool(turns and same(matrix.T @ matrix, np.eye(matrix.shape[1])))
    if quality is Property.IDEMPOTENT:
        return same(matrix @ matrix, matrix)
    parts = {Property.LOWER: np.tril(matrix), Property.UPPER: np.triu(matrix), Property.SKEW: -matrix.T}
    return same(
        matrix, np.triu(np.tril(matrix)) if quality is Property.DIAGONAL else parts.get(quality, matrix.T)
    )


class Setting:
    """A context in which some names have values. The sizes of matrices follow from theirs."""

    def __init__(self, context: Context, values: Mapping[str, Any]) -> None:
        self.context, self.values = context, dict(values)
        for key, sort in context.sorts.items():
            if (name := spelled(key.removesuffix("_"))) in values:
                self._fit(name, sort)

    def _fit(self, name: str, sort: sorts.Sort) -> None:
        value = self.values[name]
        shape = value.shape if value.is_Matrix else (1, 1)
        if isinstance(sort, sorts.Family) and sort.count is not None and value.is_Matrix:
            self._size(name, sort.count, shape[0])
        elif isinstance(sort, sorts.Matrix):
            self._size(name, sort.rows, shape[0])
            self._size(name, sort.columns, shape[1])
            entries = np.array(value, dtype=float).reshape(shape)
            if lacking := [quality for quality in sorted(sort.properties) if not _has(entries, quality)]:
                raise InputError(f"{name} is assumed to be {lacking[0]}, and its value is not")
        elif isinstance(sort, sorts.Scalar) and sort.whole and not value.is_Integer:
            raise InputError(f"{name} is a whole number, so it cannot be set to {value}")
        elif isinstance(sort, sorts.Scalar) and (
            value.is_Matrix or not sort.low <= float(value) <= sort.high
        ):
            raise InputError(f"{name} = {value} lies outside what is assumed of {name}")

    def _size(self, name: str, size: Any, count: int) -> None:
        wanted = self.values.setdefault(spelled(size.name), S(count)) if size.is_Symbol else size
        if wanted.is_Integer and wanted != count:
            which = f"{text(size)} = " * (size.is_Symbol and not is_unstated(size))
            raise InputError(f"the value of {name} has a side of {count}, where {which}{wanted} is needed")

    def names(self, formula: Basic) -> dict[str, Any]:
        """The parameters of a formula by their spelled names, with those of the laws that it rests on."""
        expanded = self.context.expanded(formula)
        names: dict[str, Any] = {}
        heads = {part.head for part in terms.parts_of(expanded) if isinstance(part, terms.Call)}
        for symbol in expanded.free_symbols - heads:
            sort = self.context.sorts.get(symbol.name) or self.context.sorts.get(f"{symbol.name}_")
            law = getattr(getattr(sort, "term", sort), "law", None)
            names |= {spelled(symbol.name): symbol} if law is None else self.names(Tuple(*law.args[1:]))
        return names

    def missing(self, formula: Basic) -> tuple[str, ...]:
        """The names that a formula needs values for."""
        return tuple(sorted(self.names(formula).keys() - self.values.keys()))

    @cached_property
    def _sizes(self) -> list[Basic]:
        values = map(sorts.value_sort, self.context.sorts.values())
        sizes = [size for s in values if isinstance(s, sorts.Matrix) for size in (s.rows, s.columns)]
        return [symbol for size in sizes for symbol in terms.leaves(size)]

    def _definitions(self, formula: Basic) -> Iterator[Definition]:
        for symbol in {*self.names(formula).values(), *self._sizes}:
            if (value := self.values.get(spelled(symbol.name))) is None:
                continue
            if not value.is_Matrix:
                yield Definition(symbol, value)
                continue
            block = terms.Block(*(Tuple(*row) for row in value.tolist()))
            if isinstance(self.context.sorts.get(f"{symbol.name}_"), sorts.Family):
                indices = [terms.real(f"the {side}") for side in ("row", "column")[: 1 + (value.cols > 1)]]
                entry = terms.built(terms.Entry, symbol, *indices)
                yield Definition(entry, terms.Element(block, *indices), general=True)
            elif isinstance(sorts.value_sort(self.context.sorts.get(symbol.name)), sorts.Matrix):
                yield Definition(symbol, block)
            else:
                raise InputError(f"{symbol.name} is a number here, so it cannot be set to a list")

    def specimen(self, formula: Basic) -> Specimen:
        """What writes a formula out at the values."""
        facts = (*self._definitions(formula), *self.context.facts)
        return Specimen(Context(self.context.sorts, facts), variant=0)

    def require_allowed(self, formulas: Iterable[Basic]) -> None:
        """Refuse a name that stands nowhere, and values that break a condition."""
        conditions = [fact.statement for fact in self.context.conditions]
        defined = [fact.value for fact in self.context.facts if isinstance(fact, Definition)]
        declared = [terms.real(name.removesuffix("_")) for name in self.context.sorts]
        known = self.names(terms.built(Tuple, *formulas, *conditions, *defined, *declared, *self._sizes))
        if strangers := sorted(self.values.keys() - known.keys()):
            listed = ", ".join(sorted(name for name in known if name.isidentifier())) or "none"
            raise InputError(f"{strangers[0]} is set, but is no parameter here; the parameters are: {listed}")
        for condition in conditions if self.values else ():
            if not condition.is_Relational or self.missing(condition) or terms.Call in terms.kinds(condition):
                continue
            with suppress(Unreadable):
                case = Example(self.specimen(condition), Instance({}, Random(0), 0))
                if (found := compared(condition, case)) and not found.holds:
                    raise InputError(f"the values break the condition {text(condition)}")

    def value(self, formula: Basic) -> Any:
        """A float, a list or a list of rows. None if an entry has no value that can be trusted."""
        if terms.Call in terms.kinds(self.context.expanded(formula)):
            return None
        formula = terms.as_typed(formula)
        rows = [list(map(_number, row)) for row in grids.rows_of(self.specimen(formula).of(formula))]
        if any(cmath.isnan(entry) for row in rows for entry in row):
            return None
        column = [row[0] for row in rows]
        return rows if len(rows[0]) > 1 else column if len(column) > 1 else column[0]


def _number(entry: Basic) -> complex:
    if terms.kinds(entry).isdisjoint((sympy.Integral, sympy.Sum)) or terms.is_typed(entry):
        with ctx.workprec(4 * BITS), suppress(Undefined, Unknown):
            found = Averaging({}, accuracy := Accuracy()).value(entry)
            if isinstance(found, float):
                return found
            value = complex(found := ball(found))
            if found.rad() <= (1e-8 if accuracy.scale else 1e-12) * abs(value) + 1e-60:
                return 0.0 if found.contains(0) else value.real if found.imag.contains(0) else value
    return math.nan if terms.is_typed(entry) else number(entry)

"""Gives every name in some formulas a sort: the one that was declared, or else the one that its use shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, islice
from typing import Any, NamedTuple

import sympy
from sympy import Basic, Expr, S, Symbol

from workings.derivations.formulas import conventions, sorts, terms
from workings.derivations.formulas.context import Condition, Context, Definition, Fact
from workings.derivations.formulas.declarations import is_unstated, unstated_size
from workings.derivations.formulas.latex.notation import BOLD
from workings.derivations.formulas.relations import at_least, at_most
from workings.derivations.formulas.resolution import Resolution
from workings.derivations.formulas.terms import Call, Entry, leaves, parts_of, real
from workings.derivations.laws.parameters import with_needs
from workings.derivations.matrices.shapes import ShapeError, Shapes, sort_key

_MOST_GUESSES = 130
_OF_VECTORS = (terms.Transpose, terms.Adjoint, terms.Norm, terms.Dot, terms.Cross, terms.Skew, terms.Softmax)
_OF_MATRICES = (
    terms.Trace,
    terms.Determinant,
    terms.Vec,
    terms.Kronecker,
    terms.Hadamard,
    terms.Inverse,
    terms.Pseudoinverse,
)
_SIZE_LETTERS = "nmpqrsklNMPQ"


class Typed(NamedTuple):
    """Formulas whose every name has a sort. `inferred` are the names whose sorts nobody declared."""

    formulas: list[Basic]
    context: Context
    inferred: list[str]


def typed(formulas: Sequence[Basic], context: Context) -> Typed:
    """The formulas and their context, resolved and with their shapes checked. Raises `InputError`."""
    errors = []
    for spelling in _spellings(formulas, context):
        try:
            return _typed(*spelling)
        except ShapeError as error:
            errors.append(error)
    raise errors[0]


def _spellings(formulas: Sequence[Basic], context: Context) -> Iterator[tuple[Sequence[Basic], Context]]:
    """Where notation has two meanings, the shapes choose. A prime is a transpose if it can be one."""
    seen = []
    for respelling in conventions.BY_SHAPE:
        change = partial(conventions.respelled, respelling, context=context)
        spelled = list(map(change, formulas)), tuple(_changed(fact, change) for fact in context.facts)
        if spelled not in seen:
            seen.append(spelled)
            yield spelled[0], replace(context, facts=spelled[1])


def _typed(formulas: Sequence[Basic], context: Context) -> Typed:
    laws = [law for sort in context.sorts.values() if (law := _law_of(sort)) is not None]
    resolution = Resolution(context, [*formulas, *laws, *(part for f in context.facts for part in _parts(f))])
    facts = [_changed(fact, resolution.of) for fact in context.facts]
    formulas = list(map(resolution.of, formulas))
    resolution.sorts.update(
        {name: _with_law(sort, resolution.of) for name, sort in list(resolution.sorts.items())}
    )
    every = [*formulas, *(part for fact in facts for part in _parts(fact))]
    facts += _imaginary_unit(every, resolution)
    facts += _index_ranges(every, formulas, facts)
    facts += _counts(formulas, facts, resolution)
    resolution.context = Context({}, tuple(facts))
    resolution.find_random(sympy.Tuple(*formulas))
    errors = []
    for guess in islice(_guesses(every, resolution.sorts, facts), _MOST_GUESSES):
        known = {
            **resolution.sorts,
            **{name: sorts.with_value(resolution.sorts.get(name), s) for name, s in guess.items()},
        }
        try:
            found, checked = _checked(formulas, known, facts)
        except ShapeError as error:
            errors.append(error)
            continue
        random = (name for name, sort in known.items() if isinstance(sort, sorts.Random) and sort.law is None)
        return Typed(found, with_needs(checked, found), [*guess, *random])
    raise errors[0]


def _law_of(sort: sorts.Sort) -> Basic | None:
    return getattr(getattr(sort, "term", sort), "law", None)


def _with_law(sort: Any, change: Any) -> Any:
    if _law_of(sort) is None:
        return sort
    return (
        replace(sort, term=_with_law(sort.term, change))
        if isinstance(sort, sorts.Family)
        else replace(sort, law=change(sort.law))
    )


def _parts(fact: Fact) -> tuple[Basic, ...]:
    if isinstance(fact, Definition):
        return (fact.value,)
    return (fact.statement,) if isinstance(fact, Condition) else (fact.variable, fact.target)


def _changed(fact: Fact, change: Any) -> Fact:
    if isinstance(fact, Definition):
        return replace(
            fact,
            name=fact.name if fact.general and not isinstance(fact.name, Call) else change(fact.name),
            value=change(fact.value),
        )
    if isinstance(fact, Condition):
        return replace(fact, statement=change(fact.statement))
    return replace(fact, variable=change(fact.variable), target=change(fact.target))


def _imaginary_unit(formulas: list[Basic], resolution: Resolution) -> Iterator[Definition]:
    """An i or a j that nothing declares is √-1 in an exponent of e, or beside complex names."""
    parts = [part for formula in formulas for part in parts_of(formula)]
    exponents = [
        part.args[-1]
        for part in parts
        if isinstance(part, sympy.exp) or (part.is_Pow and part.base is S.Exp1)
    ]
    is_complex = any(sorts.value_sort(sort).complex for sort in resolution.sorts.values())
    is_complex |= any(isinstance(part, sympy.conjugate | sympy.re | sympy.im | sympy.arg) for part in parts)
    for letter in map(real, "ij"):
        is_free = letter.name not in resolution.sorts and letter not in resolution.bound
        seen = any(letter in leaves(part) for part in (formulas if is_complex else exponents))
        if is_free and seen and letter.name not in resolution.defined:
            yield Definition(letter, S.ImaginaryUnit, "its use")


def _index_ranges(every: list[Basic], formulas: Sequence[Basic], facts: list[Fact]) -> Iterator[Condition]:
    """A free index runs where the sums do, as the j of ∂/∂x_j Σ x_i does. It is in each of their ranges."""
    parts = [part for formula in every for part in parts_of(formula)]
    sums = [part for part in parts if isinstance(part, sympy.Sum | sympy.Product)]
    ends = {symbol for series in sums for end in series.args[1][1:] for symbol in leaves(end)}
    spoken_of = {s for fact in facts if isinstance(fact, Condition) for s in fact.statement.free_symbols}
    slopes = (part.args[1] for f in formulas for part in parts_of(f) if isinstance(part, sympy.Derivative))
    named = set().union(*(formula.free_symbols for formula in formulas))
    free = named.union(*map(leaves, slopes))
    bound = {variable for series in sums for variable in terms.bound_by(series)}
    free -= ends | spoken_of | ({v for f in formulas for p in parts_of(f) for v in terms.bound_by(p)} - named)
    spans = {
        (place, series.args[1][1:])
        for series in sums
        for place, index in _indices(series.args[0])
        if index == series.args[1][0] and bound.isdisjoint(leaves(sympy.Tuple(*series.args[1][1:])))
    }
    found: dict[Basic, None] = {}
    for place, index in (pair for formula in formulas for pair in _indices(formula) if pair[1] in free):
        own = {span for other, span in spans if other == place}
        for lower, upper in own or {span for _, span in spans}:
            found |= dict.fromkeys((at_least(index, lower), at_most(index, upper)))
    finite = (test for test in sorted(found, key=str) if not test.has(S.Infinity, S.NegativeInfinity))
    return (Condition(test, "its use") for test in finite)


def _counts(formulas: Sequence[Basic], facts: list[Fact], resolution: Resolution) -> Iterator[Condition]:
    """An upper limit of which nothing is said is whole, and at least the lower, as a specimen's size is."""
    if any(isinstance(sort, sorts.Family | sorts.Matrix | sorts.Joint) for sort in resolution.sorts.values()):
        return
    said = {s.name for fact in facts for part in _parts(fact) for s in leaves(part)}
    said |= resolution.defined | {s.name for variable in resolution.bound for s in leaves(variable)}
    sums = (part for f in formulas for part in parts_of(f) if isinstance(part, sympy.Sum | sympy.Product))
    for _, lower, upper in dict.fromkeys(series.args[1].args for series in sums):
        names = {symbol.name for symbol in leaves(upper)}
        if lower.is_Integer and len(names) == 1 and not names & said:
            resolution.sorts.setdefault(min(names), sorts.Scalar(whole=True))
            yield Condition(at_least(upper, lower), "its use")


def _indices(formula: Basic) -> Iterator[tuple[tuple[str, int], Basic]]:
    """Each subscript, after its family and its place there."""
    for entry in (part for part in parts_of(formula) if isinstance(part, Entry)):
        yield from (((entry.family, place), index) for place, index in enumerate(entry.indices))


def _guesses(
    formulas: list[Basic], known: dict[str, sorts.Sort], facts: list[Fact]
) -> Iterator[dict[str, sorts.Matrix]]:
    """The undeclared names that may be matrices: those that look so, and then sets that differ ever more."""
    parts = [part for formula in formulas for part in parts_of(formula)]
    open_ = sorted(_undeclared(parts, known, facts) - _numbers(parts, known))
    matrices = {name for name, sort in known.items() if isinstance(sorts.value_sort(sort), sorts.Matrix)}
    marked = {
        sort_key(name)
        for part in parts
        if isinstance(part, _OF_VECTORS + _OF_MATRICES)
        for name in _heads(part.args[0])
    }
    if not (matrices or marked or any(BOLD in name for name in open_) or terms.Block in map(type, parts)):
        yield {}
        return
    last = {
        sort_key(name)
        for part in parts
        if part.is_Mul
        for name in _heads(part.args[-1])
        if _follows_matrix(part, matrices)
    }
    likely = {
        name
        for name in open_
        if _is_capital(name)
        or BOLD in name
        or name in marked
        or name.rstrip("'") in matrices
        or (name in last and name[0] in "uvwxyz")
    }
    for count in range(4):
        for others in combinations(open_, count):
            yield {name: _unstated(name) for name in sorted(likely.symmetric_difference(others))}


def _is_capital(name: str) -> bool:
    letters = name.removeprefix(BOLD).partition("_")[0].partition("^")[0].rstrip("()")
    return letters[0].isupper() and sum(map(str.isalpha, letters)) == 1


def _unstated(name: str) -> sorts.Matrix:
    return sorts.Matrix(
        unstated_size(name, "rows"), unstated_size(name, "columns") if _is_capital(name) else S.One
    )


def _follows_matrix(product: Any, matrices: set[str]) -> bool:
    return any(
        s.name in matrices or _is_capital(s.name) for factor in product.args[:-1] for s in leaves(factor)
    )


def _heads(formula: Any) -> Iterator[Expr]:
    """The names that end the terms of a formula, and so have as many columns as it has."""
    if isinstance(formula, Symbol | Entry):
        yield formula
    elif formula.is_Add or formula.is_Mul:
        for part in formula.args if formula.is_Add else formula.args[-1:]:
            yield from _heads(part)


def _undeclared(parts: list[Any], known: dict[str, sorts.Sort], facts: list[Fact]) -> set[str]:
    letters = {part.args[0] for part in parts if isinstance(part, Call | Entry)}
    names = {sort_key(part) for part in parts if isinstance(part, Symbol | Entry) and part not in letters}
    defined = {sort_key(fact.name) for fact in facts if isinstance(fact, Definition) and not fact.name.is_Pow}
    undeclared = (name for name in names if known.get(name) in (None, sorts.Family(), sorts.Random()))
    return set(undeclared) - defined - {"I", f"{BOLD}I"}


def _numbers(parts: list[Any], known: dict[str, sorts.Sort]) -> set[str]:
    """The names that stand where only a number can."""
    places = [place for part in parts for place in _places_of_numbers(part)]
    places += [
        size
        for sort in known.values()
        if isinstance(m := sorts.value_sort(sort), sorts.Matrix)
        for size in (m.rows, m.columns)
    ]
    cells = {
        s.name for part in parts if isinstance(part, terms.Block) for s in leaves(part) if not _is_block(part)
    }
    return cells | {symbol.name for place in places for symbol in leaves(place)}


def _places_of_numbers(part: Any) -> Sequence[Basic]:
    """Limits, indices, exponents, sizes, angles, and the x of 1/x."""
    ranged = terms.bound_by(part) and not isinstance(part, terms.At | terms.Extremum)
    if ranged or isinstance(part, Entry | terms.Element) or (part.is_Pow and part.base is not S.Exp1):
        return part.args[1:]
    if isinstance(part, terms.Identity | terms.Ones | sympy.sin | sympy.cos):
        return [size for size in part.args if terms.kinds(size) <= {Symbol, sympy.Mul, sympy.Integer}]
    is_reciprocal = part.is_Mul and len(part.args) == 2 and part.args[0] == 1 and part.args[1].is_Pow
    return [part.args[1].base] if is_reciprocal else []


def _is_block(matrix: Any) -> bool:
    """Whether a written-out matrix looks as if its cells were matrices."""
    return terms.Transpose in terms.kinds(matrix) or all(
        _is_capital(s.name) or BOLD in s.name for s in leaves(matrix)
    )


def _checked(
    formulas: list[Basic], known: dict[str, sorts.Sort], facts: list[Fact]
) -> tuple[list[Basic], Context]:
    shapes = Shapes(known, [fact for fact in facts if isinstance(fact, Definition)])
    formulas = [shapes.of(formula).formula for formula in formulas]
    shapes.define_the_rest()
    checked = [
        replace(fact, name=_marked(fact.name, shapes), value=shapes.values[fact])
        if fact in shapes.values and isinstance(fact, Definition)
        else _changed(fact, lambda part: shapes.of(part).formula)
        for fact in facts
    ]
    named = _SizeNames(shapes, [*formulas, *(part for fact in checked for part in _parts(fact))])
    final = {name: named.sort(sort) for name, sort in shapes.sorts.items()}
    context = Context(final, tuple(_changed(fact, named.formula) for fact in checked))
    return list(map(named.formula, formulas)), context


def _marked(name: Any, shapes: Shapes) -> Basic:
    return name if isinstance(name, Entry) else shapes.of(name).formula


class _SizeNames:
    """Gives each size that is still open a letter that nothing else has."""

    def __init__(self, shapes: Shapes, formulas: list[Basic]) -> None:
        self.shapes = shapes
        matrices = (
            sort for sort in map(sorts.value_sort, shapes.sorts.values()) if isinstance(sort, sorts.Matrix)
        )
        used = [*formulas, *(size for sort in matrices for size in (sort.rows, sort.columns))]
        taken = {symbol.name for formula in used for symbol in leaves(formula)} | set(shapes.sorts)
        letters = [*_SIZE_LETTERS, *(f"n_{place}" for place in range(1, 100))]
        self.free = (real(letter) for letter in letters if letter not in taken)

    def size(self, size: Expr) -> Expr:
        for symbol in sorted(filter(is_unstated, self.shapes.size(size).free_symbols), key=str):
            self.shapes.settled[symbol] = next(self.free)
        return self.shapes.size(size)

    def formula(self, formula: Basic) -> Basic:
        return terms.mapped(formula, lambda part: self.size(part) if is_unstated(part) else None)

    def sort(self, sort: sorts.Sort) -> sorts.Sort:
        sort = _with_law(sort, self.formula)
        if not isinstance(value := sorts.value_sort(sort), sorts.Matrix):
            return sort
        return sorts.with_value(
            sort, replace(value, rows=self.size(value.rows), columns=self.size(value.columns))
        )

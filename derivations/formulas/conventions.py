"""Notation on which fields differ, with the other ways to read it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import sympy
from sympy import Basic, S
from sympy.core.symbol import Str

from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context, Definition
from workings.derivations.formulas.latex.notation import BOLD
from workings.derivations.formulas.shorthands import LeviCivita, NormalisedSinc
from workings.derivations.formulas.terms import Entry, MatrixName, built, leaves, real
from workings.derivations.laws.textbook import GAUSSIAN, stated

Respelling = Callable[[Any, Context], Basic | None]  # what a part may mean, if anything else


def _is_matrix(name: str, context: Context) -> bool:
    return BOLD in name or isinstance(context.sorts.get(name), sorts.Matrix)


def _is_new(name: Basic, context: Context) -> bool:
    defined = (
        fact.name.name for fact in context.facts if isinstance(fact, Definition) and fact.name.is_Symbol
    )
    return name.name not in defined


def _transposing_prime(part: Any, context: Context) -> Basic | None:
    """x′ is the transpose of x, in statistics."""
    if not (part.is_Symbol and part.name.endswith("'") and _is_matrix(part.name[:-1], context)):
        return None
    is_free = part.name not in context.sorts and f"{part.name[:-1]}()" not in context.sorts
    return terms.Transpose(real(part.name[:-1])) if is_free and _is_new(part, context) else None


def _hessian(part: Any, context: Context) -> Basic | None:
    """∇²f is the Hessian, in optimisation."""
    return terms.Hessian(*part.args) if isinstance(part, terms.Laplacian) else None


def _commutator(part: Any, context: Context) -> Basic | None:
    """[A, B] is AB - BA, and no row of two blocks."""
    if not (isinstance(part, terms.Block) and [len(row) for row in part.args] == [2]):
        return None
    a, b = (respelled(_commutator, cell, context) for cell in part.args[0])
    return terms.plus(terms.times(a, b), terms.negated(terms.times(b, a)))


def _starred(part: Any, context: Context) -> Basic | None:
    """A* is the adjoint, in mathematics."""
    if isinstance(part, sympy.conjugate) and any(_is_matrix(s.name, context) for s in leaves(part)):
        return terms.Adjoint(respelled(_starred, part.args[0], context))
    return None


# In the order in which they are tried, with the usual meanings second.
BY_SHAPE: tuple[Respelling, ...] = (
    _transposing_prime,
    lambda part, context: part,
    _hessian,
    _commutator,
    _starred,
)


def _sinc(part: Any, context: Context) -> Basic | None:
    return NormalisedSinc(respelled(_sinc, part.args[0], context)) if isinstance(part, sympy.sinc) else None


def _pseudoinverse(part: Any, context: Context) -> Basic | None:
    """A⁺, or A† where nothing is complex."""
    if part.is_Symbol and part.name.endswith("^+") and _is_matrix(part.name[:-2], context):
        return terms.Pseudoinverse(MatrixName(part.name[:-2])) if _is_new(part, context) else None
    is_real = not any(sorts.value_sort(sort).complex for sort in context.sorts.values())
    return terms.Pseudoinverse(*part.args) if is_real and isinstance(part, terms.Adjoint) else None


def _permutation(part: Any, context: Context) -> Basic | None:
    is_sign = isinstance(part, Entry) and part.args[0].name in ("ε", "ϵ") and len(part.args) == 4
    return LeviCivita(*part.args[1:]) if is_sign else None


def _pairs(free: set[Basic], part: Any, context: Context) -> Basic | None:
    """A sum over i < j, or over i ≠ j, runs over j too."""
    if not (isinstance(part, sympy.Sum | sympy.Product) and part.args[0].is_Piecewise):
        return None
    test, (index, *ends) = part.args[0].args[0].args[1], part.args[1]
    if not (test.is_Relational and test.lhs == index and test.rhs in free):
        return None
    return built(type(part), part, built(sympy.Tuple, test.rhs, *ends))


def respelled(respelling: Respelling, formula: Basic, context: Context) -> Any:
    """The formula with each part that has the other meaning given it."""
    return terms.mapped(formula, lambda part: respelling(part, context))


def with_whole_ranges(statement: Any, context: Context) -> Basic:
    """An integral with no limits runs over the whole line, if nothing around it has its variable."""

    def whole(other: Basic, part: Any) -> Basic | None:
        if not isinstance(part, sympy.Integral) or (x := terms.variable_of(part)) in (None, *leaves(other)):
            return None
        span = built(sympy.Tuple, x, S.NegativeInfinity, S.Infinity)
        return built(sympy.Integral, terms.mapped(part.args[0], partial(whole, other)), span)

    if not statement.is_Relational:
        return statement
    implied = [
        x for sort in context.sorts.values() if isinstance(sort, sorts.Function) for x in sort.variables
    ]
    sides = statement.args
    outside = terms.mapped(statement, lambda part: S.One if isinstance(part, sympy.Integral) else None)
    others = (context.expanded(built(sympy.Tuple, side, outside, *implied)) for side in sides[::-1])
    pairs = zip(sides, others, strict=True)
    return terms.with_args(statement, [terms.mapped(side, partial(whole, other)) for side, other in pairs])


def with_each_sign(statement: Basic) -> list[Basic]:
    """A statement with ± on both sides is two."""
    sign = real("±")
    if not all(sign in leaves(side) for side in statement.args[:2]):
        return [statement]
    return [terms.mapped(statement, {sign: value}.get) for value in (S.One, S.NegativeOne)]


def _reparametrised(sort: Any, family: str) -> Any:
    """A law of one family with a scale for its rate, or a standard deviation for its variance."""
    if isinstance(sort, sorts.Family):
        return replace(sort, term=_reparametrised(sort.term, family))
    law = getattr(sort, "law", None)
    if law is None or isinstance(sort.value, sorts.Matrix) or law.args[0].name.startswith("stats "):
        return sort
    if stated(law).family != family:
        return sort
    name = "Normal" if family == GAUSSIAN else family
    parameters = [terms.raised(law.args[1], -1)] if family == "Exponential" else law.args[1:]
    return replace(sort, law=terms.with_args(law, [Str(f"stats {name}"), *parameters]))


def rival_readings(statement: Basic, context: Context, loosely: bool) -> Iterator[tuple[Basic, Context]]:
    """What else it may mean. A document is read `loosely`: its author need not follow us."""
    for family in ("Gamma", GAUSSIAN, "Exponential") if loosely else ("Gamma",):
        if (
            known := {name: _reparametrised(s, family) for name, s in context.sorts.items()}
        ) != context.sorts:
            yield statement, replace(context, sorts=known)
    for respelling in (
        _sinc,
        _starred,
        _pseudoinverse,
        _permutation,
        partial(_pairs, statement.free_symbols),
    ):
        if (other := respelled(respelling, statement, context)) != statement:
            yield other, context
    for letter in map(real, "ij"):
        if letter in statement.free_symbols and letter.name not in context.sorts and _is_new(letter, context):
            unit = Definition(letter, S.ImaginaryUnit, "its use")
            yield statement, replace(context, facts=(*context.facts, unit))

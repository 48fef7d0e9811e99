"""What the laws in a context need of their parameters, which joins the assumptions."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, S

from workings.derivations.errors import InputError
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.declarations import constrained
from workings.derivations.formulas.precise import holds
from workings.derivations.formulas.sorts import Property
from workings.derivations.laws import textbook
from workings.derivations.laws.textbook import COMPLEX_GAUSSIAN, GAUSSIAN, Stated
from workings.derivations.printing import text

AVERAGES = (terms.Mean, terms.Variance, terms.Covariance, terms.Probability, terms.Likelihood)
_OF_MATRICES = (terms.Block, terms.Identity, terms.Diag, terms.MatrixName, terms.Ones)


def variables_of(context: Context) -> dict[str, sorts.Random]:
    """The random variables that have laws, by the names of their sorts."""
    found = {name: getattr(sort, "term", sort) for name, sort in context.sorts.items()}
    return {name: sort for name, sort in found.items() if isinstance(sort, sorts.Random) and sort.law}


def is_about_laws(formula: Basic, context: Context) -> bool:
    """Whether it holds an expectation, and some variable has a law."""
    return bool(variables_of(context)) and not terms.kinds(context.expanded(formula)).isdisjoint(AVERAGES)


def with_needs(context: Context, formulas: Iterable[Basic]) -> Context:
    """Raises `InputError` for an unknown law, and for a number that is outside its parameter's range."""
    variables = variables_of(context)
    written = [sort.law for sort in variables.values()]
    written += [part for f in formulas for part in terms.parts_of(f) if isinstance(part, terms.NamedLaw)]
    if not written:
        return context
    known = dict(context.sorts)
    for name, sort in variables.items():
        if textbook.stated(sort.law).family == COMPLEX_GAUSSIAN:
            known[name] = sorts.with_value(known[name], replace(sort.value, complex=True))
    conditions, whole = [], []
    for term in dict.fromkeys(written):
        law = textbook.stated(term)
        whole += [
            n for n in textbook.counts(law) if n.is_Symbol and _is_parameter(context.expanded(n), context)
        ]
        for need in _needs(law, known):
            if not terms.leaves(expanded := context.expanded(need)) and not holds(expanded, {}):
                raise InputError(f"{text(term)} needs {text(need)}")
            conditions += [need] * (bool(terms.leaves(expanded)) and _is_parameter(expanded, context))
    stated = {fact.statement for fact in context.conditions}
    new = [need for need in dict.fromkeys(conditions) if not _is_known(need, known, stated)]
    return constrained(Context(known, context.facts), new, whole)


def _is_parameter(formula: Basic, context: Context) -> bool:
    """Whether a formula is a number that is fixed: not random, and no term of a family."""
    return not terms.is_typed(formula) and not any(
        isinstance(context.sorts.get(symbol.name), sorts.Random) for symbol in terms.leaves(formula)
    )


def _needs(law: Stated, known: dict[str, sorts.Sort]) -> list[Basic]:
    """A covariance matrix that is a bare name becomes positive definite in `known`."""
    if law.family not in (GAUSSIAN, COMPLEX_GAUSSIAN):
        return list(map(_simpler, textbook.needs(law)))
    variance = law.parameters[1]
    if variance.is_Symbol and isinstance(sort := known.get(variance.name), sorts.Matrix):
        if Property.SEMIDEFINITE not in sort.properties:
            known[variance.name] = replace(sort, properties=sort.properties | {Property.DEFINITE})
    elif terms.kinds(variance).isdisjoint(_OF_MATRICES):
        return list(map(_simpler, textbook.needs(law)))
    return []


def _simpler(need: Any) -> Basic:
    """1/g > 0 and √g > 0 say g > 0, and σ² > 0 says σ ≠ 0."""
    size = need.lhs
    if not (need.rel_op == ">" and need.rhs == 0):
        return need
    if size.is_Mul and size.args[0].is_Number and size.args[0] > 0:
        return _simpler(terms.built(sympy.Gt, terms.times(*size.args[1:]), S.Zero))
    if size.is_Pow and size.exp in (-1, S.Half):
        return _simpler(terms.built(sympy.Gt, size.base, S.Zero))
    return terms.built(sympy.Ne, size.base, S.Zero) if size.is_Pow and size.exp == 2 else need


def _is_known(need: Any, known: dict[str, sorts.Sort], stated: set[Basic]) -> bool:
    """Whether the author's own conditions plainly say as much."""
    if not (need.lhs.is_Symbol and need.rhs.is_Number):
        return need in stated
    sort = sorts.value_sort(known.get(need.lhs.name))
    if not isinstance(sort, sorts.Scalar):
        return True
    strict = {(test.gts, test.lts) for test in stated if getattr(test, "rel_op", "") in ("<", ">")}
    if need.rel_op in (">", "!="):
        return bool(sort.low > need.rhs or need.args in strict)
    return bool(sort.low >= need.rhs if need.rel_op == ">=" else sort.high <= need.rhs)

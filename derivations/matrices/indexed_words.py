"""A sum over an index, in the normal form: what does not depend on the index comes out of each word."""

from typing import TYPE_CHECKING, Any

import sympy
from sympy import Basic, Expr, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.sorts import Property
from workings.derivations.matrices.words import Polynomial, number, plus

if TYPE_CHECKING:
    from workings.derivations.matrices.word_form import NormalForm


def total(form: "NormalForm", node: Any) -> Polynomial:
    """A sum from 1 to n. The change in a differential comes out too, as the sum is linear in it."""
    algebra, (index, low, high) = form.algebra, node.args[-1]
    stated = any(index in fact.statement.free_symbols for fact in form.context.conditions)
    counts = high.is_Symbol and high.name not in form.sorts
    if len(node.args) > 2 or stated or low != 1 or not (counts or _is_count(form.number(high))):
        raise Unreadable("only a sum from 1 to n has a normal form")
    algebra.may_split = False  # a term that is 0 for one index need not be so for the next
    body = algebra.reduced(form.of(node.args[0]))
    step = next((step for step in form.steps if algebra.has(body, [step])), None)
    if step is None:
        return _summed(form, body, node.args[1])
    change = algebra.letter(step)
    if not body.is_number:
        return algebra.times(_summed(form, form.jacobian(body, step), node.args[1]), change)
    gradient = _summed(form, form.cofactor(body.number, step), node.args[1])
    return number(algebra.trace(algebra.times(algebra.transposed(gradient), change)))


def _is_count(high: Expr) -> bool:
    return bool(high.is_integer and high.is_nonnegative)


def _summed(form: "NormalForm", body: Polynomial, span: Any) -> Polynomial:
    algebra, parts = form.algebra, [Polynomial(*body[:2])]
    if algebra.has(body, form.live):
        raise Unreadable("a sum holds a random vector")

    def varies(part: Polynomial) -> bool:
        return span[0] in terms.leaves(form.written(part))

    for word, coefficient in body.terms:
        places = [i for i, place in enumerate(word) if varies(algebra.word((place,)))]
        start, end = (places[0], places[-1] + 1) if places else (0, 0)
        size = algebra.letters[word[0]].rows if word else body.rows
        left = algebra.word(word[:start], size)
        for c in [coefficient] if form.folding else sympy.Add.make_args(sympy.expand_mul(coefficient)):
            scale, c = sympy.factor_terms(c).as_independent(
                *(s for s in c.free_symbols if varies(number(s))), as_Add=False
            )
            middle = _named(form, algebra.word(word[start:end]).scaled(c), span)
            parts.append(algebra.times(left, middle, algebra.word(word[end:], body.columns)).scaled(scale))
    return plus(*parts)


def _named(form: "NormalForm", term: Polynomial, span: Basic) -> Polynomial:
    """A sum that does not split is a name."""
    algebra = form.algebra
    if term == number(S.One):
        return number(form.number(span.args[2]))
    turned = algebra.transposed(term)
    if not term.is_number and (str(turned) < str(term) if 1 not in term[:2] else term.rows == 1):
        return algebra.transposed(_named(form, turned, span))
    name = terms.built(sympy.Sum, form.written(term), span)
    if term.is_number:
        return number(form.opaque(name, algebra.is_complex))
    qualities = [Property.SEMIDEFINITE] if algebra.sign(term) else [Property.SYMMETRIC] * (turned == term)
    return algebra.name(name, sorts.Matrix(*term[:2], frozenset(qualities), algebra.is_complex))

"""Gradients, Jacobians, Hessians and moments of vectors of any size, in a tidy matrix form."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy
from sympy import Basic, Expr, S

from workings.derivations.answers.solver import Candidate
from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.terms import MatrixName, built, plus
from workings.derivations.matrices import vector_moments
from workings.derivations.matrices.determinants import known_inverse
from workings.derivations.matrices.word_form import NormalForm
from workings.derivations.matrices.writing import length
from workings.derivations.steps import Step

_EFFORT = 40


def solve(ask: Basic, context: Context) -> Iterator[Candidate]:
    """The solver for a formula in named vectors and matrices."""
    expanded = context.expanded(ask)
    if terms.Extremum in terms.kinds(expanded) or not has_matrices(expanded, context):
        return
    for found in closed_forms(expanded, context):
        steps: list[Step] = []
        with suppress(Unreadable):
            steps += _steps(expanded, context)
        reason = "and therefore" if steps else "Multiplying out gives"
        if steps and steps[-1].reason == "Then":
            reason = "pairing the noises off" if steps[-1].lhs == ask else "and pairing the noises off gives"
        yield found._replace(steps=(*steps, Step(reason, ask, found.formula)))


def has_matrices(formula: Basic, context: Context) -> bool:
    """Whether a name in it is a vector or a matrix, or has a law that is stated in one."""
    keys = {key for name in terms.leaves(formula) for key in (name.name, f"{name.name}_", f"{name.name}()")}
    found = [context.sorts[key] for key in keys if key in context.sorts]
    laws = [law for sort in found if (law := getattr(sort, "law", None)) is not None]
    named = any(isinstance(sorts.value_sort(sort), sorts.Matrix) for sort in found)
    return named or any(MatrixName in terms.kinds(context.expanded(law)) for law in laws)


def reader(context: Context, folding: bool) -> NormalForm:
    """A normal form in which the declared names are the simplest letters, so that answers are in them."""
    form = NormalForm(context, folding=folding)
    for name, sort in context.sorts.items():
        if isinstance(sort, sorts.Matrix):
            form.algebra.name(MatrixName(name), sort)
    form.assume()
    return form


def closed_forms(formula: Basic, context: Context) -> list[Candidate]:
    """The shortest forms: with the author's brackets kept or not, and with the equations used or not."""
    found: dict[Basic, Candidate] = {}
    for folding, effort in ((True, 0), (True, _EFFORT), (False, 0), (False, _EFFORT)):
        with suppress(Unreadable):
            form = reader(context, folding)
            value = form.of(formula)
            if effort:
                form.complete(effort)
                value = form.of(formula)
            answer = form.written(form.algebra.reduced(value))
            found.setdefault(answer, Candidate(answer, (), _conditions(form, formula)))
    return sorted(found.values(), key=lambda candidate: length(candidate.formula))[:2]


def _conditions(form: NormalForm, formula: Basic) -> tuple[Basic, ...]:
    """What the answer needs that is not known."""
    known = reader(form.context, False)
    for part in (part for part in terms.parts_of(formula) if form.inverted):
        if isinstance(part, terms.Inverse | sympy.log | terms.Density):
            with suppress(Unreadable):
                known.of(part)
    doubtful = (m for m in dict.fromkeys(form.inverted) if not known_inverse(known.algebra, known.of(m)))
    return (*(built(sympy.Ne, terms.Determinant(m), S.Zero) for m in doubtful), *dict.fromkeys(form.needs))


def tidied(formula: Basic, context: Context) -> Expr:
    """The shortest closed form. Raises `Unreadable`."""
    if not (found := closed_forms(formula, context)):
        raise Unreadable("it has no normal form as a matrix")
    return found[0].formula


def _steps(formula: Any, context: Context) -> Iterator[Step]:
    if isinstance(formula, terms.Hessian):
        gradient = terms.Gradient(*formula.args)
        yield Step("The gradient is", gradient, slope := tidied(gradient, context))
        yield from _differential(slope, formula.args[1], context, "and its differential is")
    elif isinstance(formula, terms.Gradient):
        body, variable = formula.args
        yield from _differential(
            body, variable, context, "By the product and chain rules, the differential is"
        )
    elif isinstance(formula, vector_moments.KINDS) and len(formula.args) > 1 + isinstance(
        formula, terms.Covariance
    ):
        yield from _conditioning(formula, context)
    elif average := next(
        (part for part in terms.parts_of(formula) if isinstance(part, vector_moments.KINDS)), None
    ):
        yield from _centring(average, context)


def _differential(body: Expr, variable: Any, context: Context, reason: str) -> Iterator[Step]:
    form = reader(context, True)
    change, step = form.change(body, variable)
    shown = terms.mapped(form.written(change), {step.parts[0]: terms.DifferentialOf(variable)}.get)
    yield Step(reason, terms.DifferentialOf(body), shown, role="law")


def _conditioning(node: Any, context: Context) -> Iterator[Step]:
    event = node.args[-1]
    if not event.is_Equality:
        return
    x, y = node.args[0], event.args[0]
    reasons = ("The variables are jointly normal. The observation has the mean", "the covariance", "and")
    for reason, part in zip(reasons, (terms.Mean(y), terms.Variance(y), terms.Covariance(x, y)), strict=True):
        yield Step(reason if reason[0] != "t" else f"and {reason}", part, tidied(part, context))


def _centring(node: Any, context: Context) -> Iterator[Step]:
    form = reader(context, True)
    noises, values = vector_moments.Noises(form, node), dict[Basic, Basic]()
    for x, z in noises.letters.items():
        noise = MatrixName(f"{x.name}\u0303")
        mean = terms.substituted(noises.means[x], values) if z in noises.spreads else terms.Mean(x)
        values[x] = noise if mean == 0 or isinstance(mean, terms.Zeros) else plus(mean, noise)
        spread = form.written(noises.covariance(*[form.algebra.letter(z)] * 2))
        yield Step("Write" if len(values) == 1 else "and", x, values[x], role="definition")
        yield Step("with a noise of mean 0 and", terms.Variance(noise), spread, role="law")
    yield Step("Then", node, terms.substituted(node, values), role="law")

"""The least or the greatest value over a vector or a matrix, where the gradient is linear in some sense."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Expr, S

from workings.derivations.answers.matrix_forms import has_matrices, reader, tidied
from workings.derivations.answers.solver import Candidate
from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.assumptions import conjuncts
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.terms import At, Gradient, Inverse, MatrixName, Transpose, negated, times
from workings.derivations.matrices.word_form import NormalForm
from workings.derivations.matrices.words import Polynomial, minus, plus
from workings.derivations.steps import Step


def solve(ask: Basic, context: Context) -> Iterator[Candidate]:
    """The solver for min, max, arg min and arg max over a vector or a matrix."""
    node = context.expanded(ask)
    if not (isinstance(node, terms.Extremum) and has_matrices(node, context)):
        return
    body, x, condition, kind = node.args
    tests = [test for test in conjuncts(condition) if test is not S.true and not isinstance(test, terms.Link)]
    sort = context.sorts.get(x.name) if isinstance(x, MatrixName) else sorts.Matrix(S.One)
    if isinstance(sort, sorts.Matrix) and terms.Link in terms.kinds(condition):
        definite = replace(sort, properties=sort.properties | {sorts.Property.DEFINITE})
        context = Context({**context.sorts, x.name: definite}, context.facts)
    with suppress(Unreadable):
        core, way = _core(body, x, 1 if "min" in kind.name else -1, context)
        if not isinstance(sort, sorts.Matrix) or len(tests) > (sort.columns == 1):
            return
        found = (
            _of_vector(core, x, way, tests, context)
            if sort.columns == 1
            else _of_matrix(core, x, way, context)
        )
        best = (
            found.formula if kind.name.startswith("arg") else tidied(At.of(body, {x: found.formula}), context)
        )
        yield Candidate(
            best, (*found.steps, Step("Hence", ask, best)), tuple(dict.fromkeys(found.conditions))
        )


def _core(body: Any, x: Basic, way: int, context: Context) -> tuple[Expr, int]:
    """What is left inside the functions that rise or fall. `way` is 1 if it is to be least."""
    holders = [part for part in body.args if x in terms.leaves(part)]
    if isinstance(body, terms.Density):
        return _core(reader(context, True).explicit(body), x, way, context)
    if isinstance(body, sympy.exp | sympy.log) and not isinstance(body.args[0], terms.Determinant):
        return _core(body.args[0], x, way, context)
    if isinstance(body, terms.Norm):
        return terms.raised(body, 2), way
    if body.is_Pow and body.exp is S.Half:
        return _core(body.base, x, way, context)
    if body.is_Mul and terms.kinds(body) & {sympy.exp, terms.Density} and not terms.kinds(body) & {sympy.log}:
        return terms.built(sympy.log, body), way
    return (body, way) if len(holders) != 1 or not body.is_Add else _core(holders[0], x, way, context)


def _needs(form: NormalForm, matrix: Expr) -> tuple[Basic, ...]:
    """That a matrix is positive definite, unless that is evident or assumed."""
    value = form.of(matrix)
    if form.algebra.sign(value) == 2:
        return ()
    if len(value.terms) == 1 and value.terms[0][1].is_positive:
        matrix = form.written(value.scaled(1 / value.terms[0][1]))
    need = terms.built(sympy.Gt, matrix, S.Zero) if value.is_number else terms.Link.of(matrix, "≻", S.Zero)
    stated = (fact.statement for fact in form.context.conditions if isinstance(fact.statement, terms.Link))
    return (
        () if any(form.of(form.context.expanded(s.args[0])) == form.of(matrix) for s in stated) else (need,)
    )


def _scale(form: NormalForm, matrix: Expr) -> Expr:
    """A positive number that makes the coefficients simple."""
    coefficients = [c for _, c in form.of(matrix).terms]
    whole = [c for c in coefficients if c.is_Rational] or [c.as_coeff_Mul()[0] for c in coefficients]
    scale = coefficients[0] if len(coefficients) == 1 and coefficients[0].is_positive else abs(whole[-1])
    return form.written(form.of(S.One).scaled(1 / scale))


def _of_vector(body: Expr, x: Expr, way: int, tests: list[Any], context: Context) -> Candidate:
    """The gradient of a quadratic is Hx − g. A linear constraint adds Lagrange's multipliers."""
    form, hessian = reader(context, False), tidied(terms.Hessian(body, x), context)
    if x in terms.leaves(hessian) or not form.of(hessian).terms:
        raise Unreadable("it is no quadratic")
    gradient, zero = tidied(Gradient(body, x), context), {x: terms.Zeros(*form.shape(x))}
    scale = times(S(way), _scale(form, times(S(way), hessian)))
    matrix = tidied(times(scale, hessian), context)
    right = tidied(negated(times(scale, At.of(gradient, zero))), context)
    steps = [Step("The gradient is", Gradient(body, x), gradient)]
    place, needs = times(Inverse(matrix), right), _needs(form, matrix)
    if not tests:
        steps.append(Step("and it vanishes where", times(matrix, x), right, role="premise"))
    for test in tests:
        gap = terms.plus(test.args[0], negated(test.args[1]))
        normals = tidied(Gradient(gap, x) if form.is_number(gap) else Transpose(Gradient(gap, x)), context)
        if not test.is_Equality or x in terms.leaves(normals):
            raise Unreadable("the constraint is no linear equation")
        gram = tidied(times(Transpose(normals), Inverse(matrix), normals), context)
        multiplier = tidied(times(Inverse(gram), At.of(gap, {x: place})), context)
        balance = terms.plus(right, negated(times(normals, multiplier)))
        reason = "With the Lagrange multiplier that meets the constraint, it is stationary where"
        steps.append(Step(reason, times(matrix, x), tidied(balance, context), role="premise"))
        place, needs = times(Inverse(matrix), balance), (*needs, *_needs(form, gram))
    kind = "positive" if way > 0 else "negative"
    steps.append(
        Step(f"That is the only optimum, as the Hessian is {kind} definite", terms.Hessian(body, x), hessian)
    )
    return Candidate(tidied(place, context), tuple(steps), needs)


def _of_matrix(body: Expr, x: Any, way: int, context: Context) -> Candidate:
    """The gradient G, or else XGX, is linear in X or in its inverse."""
    gradient = tidied(Gradient(body, x), context)
    form = NormalForm(context, folding=True)
    form.live.append(form.algebra.letters[form.of(x).terms[0][0][0]])
    slope = form.of(gradient).scaled(S(way))
    ways = [(slope, x)]
    if slope.rows == slope.columns:
        ways += [(slope, Inverse(x)), (form.algebra.times(form.of(x), slope, form.of(x)), x)]
    for place, (equation, unknown) in enumerate(ways):
        if found := _linear(form, equation, form.of(unknown)):
            left, right, constant = found
            sides = [form.written(side) for side in (left, right)]
            value = times(Inverse(sides[0]), form.written(constant), Inverse(sides[1]))
            plain = reader(context, False)
            needs = [need for side in sides if not place for need in _needs(plain, side)]
            needs += _needs(plain, tidied(value, context)) if place else ()
            stationary = tidied(times(sides[0], unknown, sides[1]), context), form.written(constant)
            steps = (
                Step("The gradient is", Gradient(body, x), gradient),
                Step("and it vanishes where", *stationary, role="premise"),
            )
            return Candidate(tidied(value if unknown == x else Inverse(value), context), steps, tuple(needs))
    raise Unreadable("its gradient is not linear")


def _linear(form: NormalForm, equation: Polynomial, unknown: Polynomial) -> tuple[Polynomial, ...] | None:
    """L, R and C, if the equation is LXR − C = 0."""
    algebra, letter = form.algebra, unknown.terms[0][0]
    lefts, rights, held = {}, {}, []
    for word, c in equation.terms:
        if len(letter) == 1 and letter[0] in word:
            i = word.index(letter[0])
            lefts[word[:i]] = algebra.word(word[:i], unknown.rows).scaled(c)
            rights[word[i + 1 :]] = algebra.word(word[i + 1 :], unknown.columns).scaled(c)
            held.append((word, c))
    if not held or min(len(lefts), len(rights)) > 1:
        return None
    left, right = plus(*lefts.values()), plus(*rights.values())
    if len(lefts) == 1:
        left = left.scaled(1 / left.terms[0][1])
    else:
        right = right.scaled(1 / right.terms[0][1])
    scale = 1 / held[-1][1].as_coeff_Mul()[0]
    left, right = (left, right.scaled(scale)) if len(lefts) == 1 else (left.scaled(scale), right)
    constant = minus(algebra.times(left, unknown, right), equation.scaled(scale))
    return (
        None
        if any(algebra.has(part, form.live) for part in (left, right, constant))
        else (left, right, constant)
    )

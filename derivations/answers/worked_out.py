"""Integrals, sums, products, limits and derivatives of numbers, worked out from the inside."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy
from sympy import Basic, Derivative, Expr, I, Integral, Limit, Piecewise, Rational, S

from workings.derivations.answers.operators import OPERATORS, by_our_rules, by_sympy, steps_to
from workings.derivations.answers.shaping import neat, one_case, somewhere
from workings.derivations.answers.solver import Candidate
from workings.derivations.errors import Unsolved
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.assumptions import Assumptions, assume
from workings.derivations.formulas.context import Condition, Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.precise import holds
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.formulas.relations import above, at_least, below
from workings.derivations.formulas.walk import outermost
from workings.derivations.steps import Step


def solve(ask: Basic, context: Context) -> Iterator[Candidate]:
    """The solver for an expression in numbers alone. SymPy is asked only where our own rules fail."""
    if plain := in_numbers(ask, _as_if_real(context)):
        yield from proposals(*plain)


def worked_out(expression: Basic, assumptions: Assumptions) -> Candidate | None:
    """A SymPy expression with no operator left, tidied, or None. It is a proposal, and still to be checked.

    Symbols are matched to those of the assumptions by name. The formula is a Piecewise where it has cases,
    but where just one case is finite, that is the formula, and the candidate has its conditions.
    """
    return next(proposals(expression, assumptions), None)


def proposals(expression: Basic, assumptions: Assumptions, *, patient: bool = True) -> Iterator[Candidate]:
    """Each different closed form that is found. Unless `patient`, SymPy's solvers are not asked."""
    expression, seen = exact(assumptions.read(expression)), set()
    for rules in ((by_our_rules,), (by_our_rules, by_sympy), (by_sympy,))[: 3 if patient else 1]:
        work = _Work(rules)
        with suppress(Unsolved):
            formula, conditions = one_case(work.of(expression, assumptions))
            formula = neat(formula, assumptions.also(*conditions))
            if formula not in seen and not formula.has(*OPERATORS, S.NaN, S.ComplexInfinity):
                seen.add(formula)
                yield Candidate(formula, _ending_in(formula, expression, work.steps), conditions)


def _ending_in(formula: Expr, expression: Any, steps: list[Step]) -> tuple[Step, ...]:
    if not isinstance(expression, OPERATORS):
        return (*steps, Step("so" if steps else "Simplifying gives", expression, formula))
    return (*steps[:-1], replace(steps[-1], rhs=formula))


def _as_if_real(context: Context) -> Context:
    """A transform is analytic in its variable, so its formula is that for real values."""

    def real_part(part: Any) -> Basic | None:
        return part.args[0] if isinstance(part, sympy.re) else None

    known = {
        name: replace(sort, complex=False) if isinstance(sort, sorts.Scalar) else sort
        for name, sort in context.sorts.items()
    }
    facts = (
        Condition(terms.mapped(fact.statement, real_part)) if isinstance(fact, Condition) else fact
        for fact in context.facts
    )
    return Context(known, tuple(facts))


@dataclass
class _Work:
    """One pass over a formula, in which the first of the `rules` that gives a value is taken."""

    rules: tuple[Any, ...]
    steps: list[Step] = field(default_factory=list)

    def of(self, node: Any, known: Assumptions) -> Any:
        if not node.has(*OPERATORS):
            return node
        if not isinstance(node, OPERATORS):
            return node.func(*(self.of(part, known) for part in node.args))
        plain = self._inside(node, known)
        value = self._complex(plain, known) if plain.has(I) else self._value(plain, known)
        first, *rest = steps_to(plain, *one_case(value), known)
        lead = [first] if plain == node else [Step("and then", node, plain), replace(first, reason="")]
        self.steps += [*lead, *rest]
        return value

    def _inside(self, node: Any, known: Assumptions) -> Any:
        """The operator, with those inside it worked out."""
        if isinstance(node, Derivative | Limit):
            return node.func(self.of(node.args[0], known), *node.args[1:])
        body, (x, *ends) = outermost(node)
        if not body.has(*OPERATORS):
            return node
        relation = above if isinstance(node, Integral) else at_least
        pairs = (
            [pair for pair in ((x, ends[0]), (ends[1], x)) if not (pair[0] - pair[1]).is_infinite]
            if ends
            else []
        )
        inside = assume(known, Assumptions({x.name: x}), *(relation(*pair) for pair in pairs))
        done = len(self.steps)
        body = self.of(inside.read(body), inside)
        ranges = tuple(test for test in inside.conditions if test.has(inside.symbols[x.name]))
        self.steps[done:] = [replace(s, conditions=(*s.conditions, *ranges)) for s in self.steps[done:]]
        return node.func(body.xreplace({inside.symbols[x.name]: x}), (x, *ends))

    def _value(self, node: Any, known: Assumptions) -> Expr:
        if not isinstance(node, OPERATORS):
            return node
        for rule in self.rules:
            with suppress(Unsolved):
                if not one_case(value := rule(node, known))[0].has(*OPERATORS):
                    return value
        raise Unsolved("no closed form was found")

    def _complex(self, node: Any, known: Assumptions) -> Expr:
        """The shorter of two forms: by real and imaginary parts, and with i taken for a small number."""
        found = []
        with suppress(Unsolved):
            if isinstance(node, Integral):
                parts = (node.func(part, *node.limits) for part in node.function.as_real_imag())
                real, imaginary = (self._value(part, known) if part.function != 0 else 0 for part in parts)
                found.append(real + I * imaginary)
        with suppress(Unsolved):
            j = sympy.Symbol("imaginary_unit", positive=True)
            small = known.also(below(j, Rational(1, 100)))
            small = replace(small, symbols={**known.symbols, j.name: j})
            value = self._value(node.xreplace({I: j}), small)
            if value.has(Piecewise):
                place = somewhere(node.free_symbols, known).naming(j, Rational(1, 10**9))
                value = value.replace(Piecewise, lambda *cases: _case_at(cases, place))
            found.append(value.xreplace({j: I}))
        if not (found := [value for value in found if not value.has(S.NaN, S.Infinity, S.NegativeInfinity)]):
            return self._value(node, known) if by_sympy in self.rules else node
        return min(found, key=sympy.count_ops)


def _case_at(cases: Any, place: Any) -> Expr:
    return next(value for value, test in cases if holds(test, place.point))

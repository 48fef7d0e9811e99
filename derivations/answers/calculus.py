"""Integrals, sums, products, limits and derivatives of real numbers, worked out from the inside."""

from collections.abc import Callable, Iterator
from typing import Any

from sympy import Basic, Derivative, Expr, Integral, Limit, Product, S, Sum, sign

from workings.derivations.answers.solver import Candidate
from workings.derivations.calculus.leading_terms import limit
from workings.derivations.calculus.parameter_cases import by_cases, cases, same_formula
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.sums import closed_sum
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.assumptions import Assumptions, assume
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.formulas.relations import above, at_least
from workings.derivations.formulas.walk import outermost
from workings.derivations.laws.expectations import integral
from workings.derivations.steps import Step

OPERATORS = (Integral, Sum, Product, Limit, Derivative)


def solve(ask: Basic, context: Context) -> Iterator[Candidate]:
    """The solver for an expression in real numbers alone."""
    if (plain := in_numbers(ask, context)) and (found := worked_out(*plain)):
        yield found


def worked_out(expression: Basic, assumptions: Assumptions) -> Candidate | None:
    """A SymPy expression with no operator left, tidied, or None. It is a proposal, and still to be checked.

    Symbols are matched to those of the assumptions by name. The formula is a Piecewise where it has cases.
    """
    steps: list[Step] = []
    try:
        found = _worked(assumptions.read(expression), assumptions, steps)
        found = in_cases(lambda formula, _: formula, found, assumptions)
    except Unsolved:
        return None
    return None if found.has(*OPERATORS) else Candidate(found, tuple(steps))


def in_cases(compute: Callable[[Any, Place], Expr], formula: Expr, assumptions: Assumptions) -> Expr:
    """What a rule makes of a formula, tidied, in each case of the parameters."""
    found = cases(
        lambda place, change: tidy(compute(formula.xreplace(change), place), place),
        assumptions,
        formula.free_symbols,
        same=same_formula,
    )
    return by_cases(found, formula)


def _worked(node: Any, known: Assumptions, steps: list[Step]) -> Any:
    if not node.has(*OPERATORS):
        return node
    if not isinstance(node, OPERATORS):
        return node.func(*(_worked(part, known, steps) for part in node.args))
    if isinstance(node, Derivative):
        value = _worked(node.expr, known, steps).diff(*node.variable_count)
    elif isinstance(node, Limit):
        value = in_cases(_limit, Limit(_worked(node.args[0], known, steps), *node.args[1:]), known)
    else:
        body, (x, lower, upper) = outermost(node)
        sides = (above if isinstance(node, Integral) else at_least,) * 2
        gaps = [s(gap) for s, gap in zip(sides, (x - lower, upper - x), strict=True) if not gap.is_infinite]
        inside = assume(known, Assumptions({x.name: x}), *gaps)
        body = known.read(_worked(inside.read(body), inside, steps)) if body.has(*OPERATORS) else body
        if isinstance(node, Integral):
            value = integral(body, (x, lower, upper), known).formula
        else:
            value = in_cases(_sum, node.func(body, (x, lower, upper)), known)
    if value.has(*OPERATORS):
        raise Unsolved("no closed form was found")
    steps.append(Step("", node, value))
    return value


def _limit(node: Any, place: Place) -> Expr:
    body, x, end, side = node.args
    way = -sign(end) if end.is_infinite else -1 if str(side) == "-" else 1
    return limit(body, x, end, int(way), place)


def _sum(node: Any, place: Place) -> Expr:
    body, (k, lower, upper) = outermost(node)
    inside = place.between(k, lower, upper + S.One)
    found = closed_sum(body, k, lower, upper, inside) if isinstance(node, Sum) else None
    for guard in (guard for guard in inside.watched if not guard.has(k)):
        place.watch(guard)
    return node if found is None else found

"""Expected values and plain integrals, each with its steps."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from sympy import Add, Expr, Integral, S, Symbol, true

from workings.derivations.calculus.decomposition import Worked, compare, total
from workings.derivations.calculus.manipulations import (
    gaps_within,
    is_finite,
    is_open,
    summed,
)
from workings.derivations.calculus.parameter_cases import Case, Elimination, by_cases, cases, same_formula
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.tidy import tidy
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.assumptions import assume as assumed
from workings.derivations.laws.branches import Edge
from workings.derivations.laws.direct import chance_of_event
from workings.derivations.laws.joint import Cell, cells, smooth
from workings.derivations.laws.law import Problem
from workings.derivations.laws.step_names import E, Names
from workings.derivations.laws.telling import listed, worked_steps
from workings.derivations.steps import Step


class MomentWorking(NamedTuple):
    """A formula, and the steps to it."""

    formula: Expr
    steps: tuple[Step, ...]


def expectation(problem: Problem, name: Expr | None = None) -> MomentWorking:
    """E(expression) as one integral over the premises, with no density derived. The steps call it E(name)."""
    side = E(problem.expression if name is None else name)
    reason = (
        f"Averaging over {listed([v.symbol for v in problem.variables])} gives" if problem.variables else ""
    )
    return _outcome(
        lambda place, change: jointly(problem.subs(change) if change else problem, place),
        lambda worked, conditions: worked_steps(reason, side, worked, conditions),
        side,
        problem.assumptions,
        problem.parameters,
    )


def integral(integrand: Any, span: tuple[Any, Any, Any], assume: Any = ()) -> MomentWorking:
    """The integral over `span`, which is (x, lower, upper). It is split at every kink and singularity."""
    known = assumed(assume)
    x = Symbol(str(span[0]), real=True)
    lower, upper = map(known.read, span[1:])
    integrand = replace(known, symbols={**known.symbols, x.name: x}).read(integrand)
    whole = Integral(integrand, (x, lower, upper))

    def compute(place: Place, change: Elimination) -> Worked:
        start, end, body = (part.xreplace(change) for part in (lower, upper, integrand))
        side = compare(end, start, place) or 1
        low, high = (start, end)[::side]
        bounds = tuple(map(Edge, gaps_within(low, x, high)))
        names = Names(symbol.name for symbol in (x, *whole.free_symbols))
        return _total(smooth([Cell(S(side), body, bounds, {x: (low, high)})], place, names), place)

    return _outcome(
        compute,
        lambda worked, conditions: [Step("Integrating gives", whole, worked.value, conditions)],
        whole,
        known,
        whole.free_symbols,
    )


def jointly(problem: Problem, place: Place) -> Worked:
    """The expected value at one place, over the joint law of the variables."""
    found = cells(problem, place, Names(problem.names))
    worked = _total(found, place)
    scale = S.One if problem.event is true else chance_of_event(found, problem, place).value
    return Worked(worked.value / scale if is_finite(worked.value) else worked.value, worked.written / scale)


def _total(found: list[Cell], place: Place) -> Worked:
    parts = []
    for cell in (cell for cell in found if cell.value != 0):
        # The order in which the variables are drawn may put a sum inside an integral; it is tried first.
        for variables in dict.fromkeys((tuple(cell.ranges), tuple(cell.variables))):
            worked = total(cell.weight * cell.value, cell.gaps, variables, place)
            if not is_open(worked.value):
                break
        parts.append(worked)
    return Worked(summed(part.value for part in parts), Add(*(part.written for part in parts)))


def _outcome(
    compute: Callable[[Place, Elimination], Worked],
    explain: Callable[[Worked, tuple[Expr, ...]], list[Step]],
    unsolved: Expr,
    assumptions: Assumptions,
    symbols: Iterable[Symbol],
) -> MomentWorking:
    def tidied(place: Place, change: Elimination) -> Worked:
        worked = compute(place, change)
        return worked._replace(value=tidy(worked.value, place))

    def values(case: Case[Worked]) -> Case[Expr]:
        return replace(case, result=case.result and case.result.value)

    found = cases(
        tidied,
        assumptions,
        symbols,
        same=lambda worked, case: same_formula(worked.value, values(case)),
        formula=lambda worked: worked.value,
    )
    steps = tuple(step for case in found if case.result for step in explain(case.result, case.conditions))
    return MomentWorking(by_cases([values(case) for case in found], unsolved), steps)

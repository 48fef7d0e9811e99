"""The law of a problem, for all values of its parameters that the assumptions allow."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sympy import Eq, Expr, Ne, Symbol, true

from workings.derivations.calculus.cases import Case, cases, inequality, vanishing_divisors
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.roots import roots
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import Assumptions, read_values
from workings.derivations.formulas.precise import holds
from workings.derivations.laws.distributions import support
from workings.derivations.laws.law import Law, Piece
from workings.derivations.laws.notation import Names, chance_of, density_of, given, within
from workings.derivations.laws.planning import Planner
from workings.derivations.laws.problem import Distribution, Problem
from workings.derivations.laws.soundness import check_densities
from workings.derivations.laws.stating import problem_of
from workings.derivations.steps import Step


def law_of(
    expression: Any,
    given: Any = (),
    assume: Any = (),
    event: Any = None,
    *,
    values: Any = None,
    name: str | None = None,
    thorough: bool = False,
) -> Law:
    """The law of a `Problem`, or of an expression as `problem_of` reads it. Only `derive` checks it.

    Where the law has cases, `values` of the parameters choose one, and without them the error names the
    missing assumption. The law stays symbolic, and its `assumptions` hold every condition that it needs.
    The steps call the result `name`, and its value the same in lower case. `thorough` also tries SymPy's
    integrator, which can take minutes.
    """
    problem = expression if isinstance(expression, Problem) else problem_of(expression, given, assume, event)
    settings = read_values(values or {})
    point = {
        symbol: settings[name] for name, symbol in problem.assumptions.symbols.items() if name in settings
    }
    problem.assumptions.subs(point)  # refuses values that break an assumption
    laws = cases_of(problem, name=name, thorough=thorough, values=point)
    possible = []
    for law in laws:
        added = [c for c in law.assumptions.conditions if c not in problem.assumptions.conditions]
        decided = [c for c in added if c.free_symbols <= set(point)]
        failed = [c for c in decided if not holds(c, point)]
        if failed and all(holds(Eq(c.lhs, c.rhs, evaluate=False), point) for c in failed):
            return _on_boundary(problem, failed[0], point, name, thorough)
        if not failed:
            possible.append((law, [c for c in added if c not in decided]))
    if not possible:
        raise Unsolved("the law was found for other values of the parameters, but not for these")
    if len(possible) > 1:
        choices = "; or ".join(" and ".join(map(str, conditions)) for _, conditions in possible)
        raise InputError(
            f"the law has {len(possible)} cases. Assume one of them, or set the parameters: {choices}"
        )
    return possible[0][0]


def cases_of(
    problem: Problem,
    *,
    name: str | None = None,
    thorough: bool = False,
    values: Mapping[Symbol, Expr] | None = None,
) -> list[Law]:
    """The law in each case that the assumptions leave open. The search for cases also looks at `values`."""
    return _laws(problem, name, thorough, first=values)


def first_case(problem: Problem) -> Law:
    """The law in one case, under every condition that its derivation leant on."""
    return _laws(problem, None, False, only_first=True)[0]


def _laws(problem: Problem, name: str | None, thorough: bool, **search: Any) -> list[Law]:
    problem = _with_equations(problem)

    def derive(place: Place) -> Law:
        names = Names(problem.names)
        title, y = _result_names(problem, name, names)
        check_densities(problem, place, names)
        law = Planner(place, names).law(problem, title, y)
        return replace(law, steps=(*_premises(problem, title, y, names), *law.steps))

    found = cases(derive, problem.assumptions, problem.parameters, key=_shape, thorough=thorough, **search)
    return [_conditioned(case, problem.assumptions) for case in found]


def _shape(law: Law) -> tuple[Expr, ...]:
    parts = [side for piece in law.pieces for side in (piece.lower, piece.upper, piece.formula)]
    parts += [
        side
        for atom in law.atoms
        for side in (atom.at, atom.mass, atom.lower, atom.upper)
        if side is not None
    ]
    return tuple(map(factored, parts))


def _conditioned(case: Case[Law], assumptions: Assumptions) -> Law:
    """The law under its case's conditions, and under the condition that no denominator is zero."""
    law, assumptions = case.result, assumptions.also(*case.conditions)
    equalities = map(inequality, vanishing_divisors(law.formulas, assumptions, law.free_symbols))
    distinct = [Ne(*sides.args, evaluate=False) for sides in equalities]
    return replace(law, assumptions=replace(assumptions.also(*distinct), example=case.example))


def _on_boundary(
    problem: Problem, border: Expr, point: Mapping[Symbol, Expr], name: str | None, thorough: bool
) -> Law:
    """The values lie between two cases, so the equation of that border is assumed."""
    known = problem.assumptions.also(Eq(border.lhs, border.rhs, evaluate=False))
    return law_of(replace(problem, assumptions=known), values=point, name=name, thorough=thorough)


def _with_equations(problem: Problem) -> Problem:
    """Use each assumed equation to remove one parameter."""
    for equation in (c for c in problem.assumptions.conditions if c.is_Equality):
        for symbol in sorted(equation.free_symbols & problem.parameters, key=str, reverse=True):
            try:
                found = [
                    r.value
                    for r in roots(equation.lhs - equation.rhs, symbol)
                    if not (r.value * symbol).is_negative
                ]
            except Unsolved:
                continue
            if len(found) == 1 and found[0].free_symbols <= problem.parameters:
                return _eliminated(problem, symbol, found[0])
    return problem


def _eliminated(problem: Problem, symbol: Symbol, formula: Expr) -> Problem:
    reduced = _with_equations(problem.subs({symbol: formula}))
    known = reduced.assumptions.also(Eq(symbol, formula, evaluate=False))
    return replace(reduced, assumptions=replace(known, symbols=problem.assumptions.symbols))


def _result_names(problem: Problem, wish: str | None, names: Names) -> tuple[Symbol, Symbol]:
    """What the steps call the result, and its value."""
    taken = problem.names
    if wish is None and problem.expression.is_Symbol and problem.event is true:
        title = problem.expression
        lower = title.name.lower()
        variable = names.fresh("y", "z", "v", "w", "t") if lower in taken | {"e"} else lower
        names.claim(variable)
        return title, Symbol(variable, real=True)
    if wish is None:
        wish = names.fresh("Y", "Z", "V", "W", "T")
    variable = wish[0].lower() + wish[1:]
    if not wish.isidentifier() or {wish, variable} & taken:
        raise InputError(f"the result cannot be called {wish!r}: choose a name that the problem does not use")
    names.claim(variable)
    return Symbol(wish, real=True), Symbol(variable, real=True)


def _premises(problem: Problem, title: Symbol, y: Symbol, names: Names) -> list[Step]:
    steps = []
    for variable in problem.variables:
        law, symbol = variable.distribution, variable.symbol
        x = y if symbol == title else Symbol(names.value_of(symbol), real=True)
        if isinstance(law, Distribution) and law.name != "Density":
            steps.append(Step("Given", symbol, law.expression, role="premise", relation="~"))
        parents = [v.symbol for v in problem.variables if v.symbol in law.free_symbols - {symbol}]
        argument = given(x, *parents) if parents else x
        if isinstance(law, Law):
            parts = [part.subs({law.variable: x}) for part in law.parts]
        else:
            parts = (
                list(support(law.subs({symbol: x}), x))
                if len(problem.variables) <= 4 or law.name == "Density"
                else []
            )
        for part in parts:
            if isinstance(part, Piece):
                span = within(part.lower, x, part.upper)
                steps.append(
                    Step(
                        f"The density of {symbol}",
                        density_of(symbol, argument),
                        part.formula,
                        span,
                        "premise",
                    )
                )
            elif part.lower != part.upper or isinstance(law, Law):
                span = within(part.lower, part.index, part.upper, closed=True) if part.index else ()
                steps.append(
                    Step(
                        f"The law of {symbol}",
                        chance_of(symbol, part.at, *parents),
                        part.mass,
                        span,
                        "premise",
                    )
                )
    if title != problem.expression:
        subject = problem.expression if problem.event is true else given(problem.expression, problem.event)
        steps.append(Step("The quantity sought", title, subject, role="definition"))
    return steps

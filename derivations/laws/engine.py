"""The law of a problem, for all values of its parameters that the assumptions allow."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sympy import Eq, Expr, S, Symbol, true

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.parameter_cases import Case, Elimination, cases
from workings.derivations.calculus.place import Place
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import read_values
from workings.derivations.formulas.precise import value
from workings.derivations.laws.large_shapes import Numbers, at_numbers, put_in, told, with_letters
from workings.derivations.laws.law import Atom, Law, Piece, Problem
from workings.derivations.laws.planning import Planner
from workings.derivations.laws.recognition import agree
from workings.derivations.laws.stating import problem_of
from workings.derivations.laws.step_names import Names
from workings.derivations.laws.telling import opening
from workings.derivations.laws.validity import check_densities


def law_of(
    expression: Any,
    given: Any = (),
    assume: Any = (),
    event: Any = None,
    *,
    values: Any = None,
    name: str | None = None,
) -> Law:
    """The law of a `Problem`, or of an expression as `problem_of` reads it. Only `derive` checks it.

    Where the law has cases, `values` of the parameters choose one, and without them the error names the
    missing assumption. The law stays symbolic, and its `assumptions` hold every condition that it needs.
    The steps call the result `name`, and its value the same in lower case.
    """
    problem = expression if isinstance(expression, Problem) else problem_of(expression, given, assume, event)
    settings = read_values(values or {})
    point = {
        symbol: settings[name] for name, symbol in problem.assumptions.symbols.items() if name in settings
    }
    problem.assumptions.subs(point)  # refuses values that break an assumption
    possible = [case for case in law_cases(problem, name, borders=False) if case.admits(settings)]
    # A border counts only if the values put the parameters on it.
    possible = [case for case in possible if not any(c.is_Equality for c in case.undecided(settings))]
    solved = [(case.result, case.undecided(settings)) for case in possible if case.result is not None]
    if len(solved) > 1 and all(conditions for _, conditions in solved):
        choices = "; or ".join(" and ".join(map(str, conditions)) for _, conditions in solved)
        raise InputError(
            f"the law has {len(solved)} cases. Assume one of them, or set the parameters: {choices}"
        )
    if solved:
        return min(solved, key=lambda pair: len(pair[1]))[0]
    known = problem.assumptions.also(*(possible[0].conditions if possible else ()))
    if known == problem.assumptions:
        raise Unsolved("the law was found for other values of the parameters, but not for these")
    return law_of(replace(problem, assumptions=replace(known, example=point)), values=point, name=name)


def cases_of(problem: Problem, *, name: str | None = None) -> list[Law]:
    """The law in each case that the assumptions leave open, and in which it could be derived."""
    return [case.result for case in law_cases(problem, name) if case.result is not None]


def law_cases(problem: Problem, name: str | None = None, borders: bool = True) -> list[Case[Law]]:
    """Cases that cover every value of the parameters. Each law's assumptions are those of its case."""

    def derive(place: Place, change: Elimination) -> Law:
        reduced = problem.subs(change) if change else problem
        names = Names(problem.names)
        title, y = _result_names(problem, name, names)
        check_densities(reduced, place, names)
        general, numbers = with_letters(reduced, names)
        law = _with_named_shapes(general, numbers, title, y, place) if numbers else None
        law = law or Planner(place, names).law(reduced, title, y)
        first = (told(step, numbers) for step in opening(general, title, y, names))
        return replace(law, steps=(*first, *law.steps), problem=reduced)

    found = cases(
        derive,
        problem.assumptions,
        problem.parameters,
        same=_same_law,
        formula=lambda law: law.formulas,
        borders=borders,
    )
    for i, case in enumerate(found):
        if case.result is not None:
            known = case.known.also(*(Eq(*pair, evaluate=False) for pair in case.change.items()))
            known = replace(known, symbols=problem.assumptions.symbols, example=case.point)
            found[i] = replace(case, result=replace(case.result, assumptions=known))
    return found


def _with_named_shapes(
    problem: Problem, numbers: Numbers, title: Symbol, y: Symbol, place: Place
) -> Law | None:
    try:
        general = at_numbers(
            lambda here: Planner(here, Names(problem.names)).law(problem, title, y), place, numbers
        )
    except Unsolved:
        return None

    def numbered(part: Any) -> Any:
        return type(part)(*(side if side is None else put_in(side, numbers) for side in vars(part).values()))

    found = replace(
        general,
        pieces=tuple(map(numbered, general.pieces)),
        atoms=tuple(map(numbered, general.atoms)),
        steps=tuple(told(step, numbers) for step in general.steps),
        general=(replace(general, steps=()), numbers),
    )
    return None if found.formulas.has(S.NaN, S.ComplexInfinity) else found


def _same_law(law: Law, case: Case[Law]) -> bool:
    """Across a border the formulas must be the same. On it, pieces may vanish, so values are compared."""
    assert case.result is not None
    parts = [part.subs(case.change) for part in law.parts]
    if _shape(parts) == _shape(case.result.parts):
        return True
    on_border = bool(law.problem and law.problem.parameters & set(case.change))
    place = Place({symbol: value(number, {}) for symbol, number in case.example.items()})
    return on_border and agree(parts, case.result.parts, law.variable, place)


def _shape(parts: Iterable[Piece | Atom]) -> list[Expr]:
    return [factored(side) for part in parts for side in vars(part).values() if side is not None]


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

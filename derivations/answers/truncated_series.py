"""A series up to a stated remainder. SymPy proposes the terms."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy import Add, Basic, Dummy, Expr, S, Tuple

from workings.derivations.answers.solver import Candidate
from workings.derivations.answers.worked_out import worked_out
from workings.derivations.calculus.factoring import factored
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Context, Tendency
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.printing import text
from workings.derivations.steps import Step

_t = Dummy("t", positive=True)


def up_to(expression: Basic, order: int, context: Context) -> Basic:
    """The expression with the remainder that follows its terms of this order."""
    (x, end), power = _tendency(context)[:2], order + 1
    base = x if end.is_infinite or end == 0 else terms.plus(x, terms.negated(end))
    return terms.plus(expression, terms.Order(terms.raised(base, -power if end.is_infinite else power)))


def _tendency(context: Context) -> tuple[Any, Expr, int]:
    found = [fact for fact in context.facts if isinstance(fact, Tendency)]
    if len(found) != 1:
        raise InputError("a series needs one assumption that says where it is taken, such as x -> 0")
    return found[0].variable, found[0].target.doit(), -1 if found[0].side == "-" else 1


def solve(ask: Basic, context: Context) -> Iterator[Candidate]:
    """The solver for f + O(g), which asks for the terms of f that are larger than g."""
    if not (ask.is_Add and isinstance(order := ask.args[-1], terms.Order)):
        return
    variable, end, way = _tendency(context)
    body = terms.plus(*ask.args[:-1])
    if not (plain := in_numbers(terms.built(Tuple, body, order.args[0], end), context)):
        return
    function, size, end = map(exact, plain[0])
    if function.has(sympy.Integral, sympy.Sum) and (closed := worked_out(function, plain[1])):
        function = closed.formula
    there, back = _chart(function * size, variable.name, end, way)
    power = size.xreplace(there).as_coeff_exponent(_t)[1]
    shown = [times * shape.xreplace(back) for shape, times in _terms(function.xreplace(there), power).items()]
    formula = terms.plus(*map(terms.as_typed, shown), order)
    yield Candidate(formula, (Step(f"Expanding in powers of {text(back[_t])} gives", body, formula),))


def _chart(formula: Expr, name: str, end: Expr, way: int) -> tuple[dict[Any, Expr], dict[Any, Expr]]:
    """The variable in terms of a t that falls to 0, and the reverse."""
    x = next((x for x in formula.free_symbols if x.name == name), terms.real(name))
    if end.is_infinite:
        return {x: sympy.sign(end) / _t}, {_t: sympy.sign(end) / x}
    return {x: end + way * _t}, {_t: way * (x - end)}


def _terms(function: Expr, power: Expr) -> dict[Expr, Expr]:
    """The coefficient of each power of t, the largest term first."""
    function = function.replace(sympy.factorial, lambda n: sympy.gamma(n + 1))
    series = sympy.series(function, _t, 0, max(1, int(sympy.ceiling(power)) + 1)).removeO()
    found: dict[Expr, Expr] = {}
    for term in Add.make_args(sympy.expand(series, power_exp=False)):
        times, shape = term.as_independent(_t, as_Add=False)
        found[shape] = found.get(shape, S.Zero) + times

    def rank(shape: Expr) -> tuple[Expr, bool]:
        return shape.as_powers_dict().get(_t, S.Zero), not shape.has(sympy.log)

    kept = sorted((shape for shape in found if rank(shape) < (power, True) and found[shape] != 0), key=rank)
    return {shape: factored(found[shape]) for shape in kept}


def leading_term(function: Expr, name: str, end: Expr, way: int) -> Expr:
    """The largest term of a function near an end."""
    there, back = _chart(function, name, end, way)
    try:
        return factored(function.xreplace(there).as_leading_term(_t)).xreplace(back)
    except Exception:  # SymPy fails in many ways, and each only means that it has no answer
        raise Unsolved("no leading term was found") from None

"""The least or the greatest value of a function of one real variable, from the sign of its slope."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Derivative, Expr, S, Symbol, Tuple, oo

from workings.derivations.answers.shaping import in_cases, neat, one_case, somewhere
from workings.derivations.answers.solver import Candidate
from workings.derivations.answers.worked_out import proposals
from workings.derivations.calculus.decomposition import compare, refine
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.leading_terms import limit
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.real_forms import real_form
from workings.derivations.errors import Unsolved
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.assumptions import Assumptions, conjuncts
from workings.derivations.formulas.context import Condition, Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.steps import Step


def solve(ask: Basic, context: Context) -> Iterator[Candidate]:
    """The solver for min, max, arg min and arg max over a range of real numbers, also within a formula."""
    ask = context.expanded(ask)
    found = [part for part in terms.parts_of(ask) if isinstance(part, terms.Extremum)]
    if len(found) != 1:
        return
    totals: dict[Basic, Basic] = {}
    problem = terms.with_args(
        found[0], [_with_totals(found[0].args[0], found[0].args[1], totals), *found[0].args[1:]]
    )
    plain_facts = tuple(dict.fromkeys(_of_totals(totals, context)))
    for best in _optimum(problem, replace(context, facts=(*context.facts, *map(Condition, plain_facts)))):
        whole = terms.mapped(ask, {found[0]: terms.as_typed(best.formula)}.get)
        plain = ask != found[0] and in_numbers(whole, context)
        formula = neat(exact(plain[0]), plain[1]) if plain else best.formula if ask == found[0] else whole

        def back(part: Basic) -> Any:
            return terms.mapped(terms.as_typed(part), totals.get) if totals else part

        steps = [replace(step, lhs=back(step.lhs), rhs=back(step.rhs)) for step in best.steps]
        steps.append(Step("Hence", ask, back(formula)))
        yield Candidate(back(formula), tuple(steps), tuple(map(back, (*plain_facts, *best.conditions))))


def _of_totals(totals: dict[Basic, Any], context: Context) -> Iterator[Basic]:
    """That there are data, and that a sum of data which are never negative is positive."""
    for name, total in totals.items():
        term, (_, first, last) = total.args
        if not last.is_number:
            yield terms.built(sympy.Ge, last, first)
        sort = sorts.value_sort(context.sorts.get(term.family)) if isinstance(term, terms.Entry) else None
        if isinstance(sort, sorts.Scalar) and sort.low >= 0:
            yield terms.built(sympy.Gt, name, S.Zero)


def _with_totals(body: Basic, x: Basic, totals: dict[Basic, Basic]) -> Basic:
    """The function with x taken out of its sums over data. `totals` gains a name for each that is left."""

    def apart(node: Any) -> Basic | None:
        if not isinstance(node, sympy.Sum) or terms.Entry not in terms.kinds(node):
            return None
        summand, span = node.args
        entries = (part for part in terms.parts_of(summand) if isinstance(part, terms.Entry))
        marks = {entry: sympy.Dummy(real=True) for entry in entries}
        if terms.is_typed(plain := terms.mapped(summand, marks.get)):
            return node
        parts = []
        for term in sympy.Add.make_args(sympy.expand(exact(plain), force=True)):
            times, data = term.as_independent(span[0], *marks.values(), as_Add=False)
            if data.has(x):
                return node
            total = terms.built(sympy.Sum, terms.mapped(data, {m: e for e, m in marks.items()}.get), span)
            name = next((n for n, t in totals.items() if t == total), terms.real(f"total{len(totals)}"))
            totals.update({name: total} if data != 1 else {})
            parts.append(times * (name if data != 1 else span[2] - span[1] + 1))
        return sympy.Add(*parts)

    return terms.mapped(body, apart)


def _optimum(ask: Any, context: Context) -> Iterator[Candidate]:
    body, x, condition, kind = ask.args
    if not (ends := _ends(x, condition)) or not (
        plain := in_numbers(terms.built(Tuple, body, *ends), context)
    ):
        return
    (body, lower, upper), known = plain
    x, way = next((s for s in body.free_symbols if s.name == x.name), x), 1 if "min" in kind.name else -1
    if x.is_integer or not (
        closed := next(proposals(body, known, patient=False), None)
        if body.has(sympy.Integral, sympy.Sum)
        else Candidate(exact(body))
    ):
        return
    problem = Tuple(way * closed.formula, exact(lower), exact(upper))
    bound = Tuple(*(part.xreplace({x: _X}) for part in problem))
    place, conditions = one_case(in_cases(lambda parts, here: _lowest(parts, here), _Problem(*bound), known))
    known = known.also(*conditions)
    if place.has(_Problem, S.NaN):
        return
    best = place = neat(place, known)
    steps = list(_steps(closed.formula, x, place, way, known))
    if not kind.name.startswith("arg"):
        best = neat(sympy.piecewise_fold(closed.formula.subs(x, place)), known)
    yield Candidate(best, tuple(steps), conditions)


_X = sympy.Dummy("x", real=True)


class _Problem(Expr):
    """A function of `_X`, and the ends of its range."""

    is_commutative = True

    @property
    def free_symbols(self) -> set[Basic]:
        """Its variable is bound."""
        return Tuple(*self.args).free_symbols - {_X}


def _ends(x: Basic, condition: Any) -> tuple[Expr, Expr] | None:
    """The ends of the range that a condition such as 0 < x < a gives."""
    ends = {}
    for test in conjuncts(condition) if condition is not S.true else ():
        if not (test.is_Relational and test.rel_op[0] in "<>" and x in test.args):
            return None
        side, end = ("lower", test.lts) if test.gts == x else ("upper", test.gts)
        if side in ends or x in terms.leaves(end):
            return None
        ends[side] = end
    return ends.get("lower", -oo), ends.get("upper", oo)


def _lowest(problem: Any, place: Place) -> Expr:
    """Where the function is least: at an end, or where its slope turns from falling to rising."""
    body, lower, upper = problem.args

    def trend(here: Place, *_: Expr) -> int:
        smooth = real_form(body.rewrite(sympy.Max, sympy.Min, sympy.Abs), here)
        if here.peek(smooth) is None:
            return 0
        here.watch_singular(smooth)
        return _sign(factored(sympy.factor_terms(smooth.diff(_X))), here)

    try:
        stretches = [part for part in refine(_X, lower, upper, place, trend) if part.result]
    except Unsolved:
        raise Unsolved("no formula was found for where the slope changes sign") from None
    trends = [-1, *(part.result for part in stretches), 1]
    edges = [*(part.lower for part in stretches), *(part.upper for part in stretches[-1:])]
    lows = [(x, -1 if i == len(stretches) else 1) for i, x in enumerate(edges) if trends[i] < trends[i + 1]]
    if not lows:
        raise Unsolved("the function is constant")
    if any(x.is_infinite and limit(body, _X, x, side, place) == -oo for x, side in lows):
        return S.NaN
    best = lows[0]
    for other in lows[1:]:
        if compare(limit(body, _X, *other, place), limit(body, _X, *best, place), place) < 0:
            best = other
    return S.NaN if best[0].is_infinite else best[0]


def _sign(product: Expr, place: Place) -> int:
    """Factor by factor, so that each has an equation of its own. A difference is read in logarithms."""
    sign = 1
    for factor in sympy.Mul.make_args(product):
        pair: Any = (
            sympy.collect(factor, factor.atoms(sympy.exp)).args
            if factor.is_Add and factor.has(sympy.exp)
            else ()
        )
        if len(pair) == 2 and place.sign(pair[0]) == -place.sign(pair[1]) != 0:
            side = place.sign(pair[0])
            logs = (real_form(sympy.log(size), place) for size in (side * pair[0], -side * pair[1]))
            factor = side * sympy.expand(next(logs) - next(logs))
        sign *= place.sign(factor)
    return sign


def _steps(body: Expr, x: Symbol, place: Expr, way: int, known: Assumptions) -> Iterator[Step]:
    """The slope, where it vanishes, and what makes that a minimum or a maximum."""
    if place.has(sympy.Piecewise) or body.has(sympy.Abs, sympy.Max, sympy.Min):
        return
    slope = min(body.diff(x), factored(sympy.factor_terms(body.diff(x))), key=sympy.count_ops)
    yield Step(f"The slope in {x} is", Derivative(body, x), slope)
    with suppress(Unsolved):
        if somewhere(place.free_symbols | body.free_symbols - {x}, known).peek(slope.subs(x, place)) == 0:
            turn = "negative to positive" if way > 0 else "positive to negative"
            yield Step(f"It changes from {turn} at", x, place, role="definition")

"""The function or the sequence that a differential equation or a recurrence gives. SymPy proposes it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import sympy
from sympy import Basic, Dummy, Expr, Function, Product, S, Sum, Symbol, Tuple

from workings.derivations.answers.shaping import neat
from workings.derivations.answers.solver import Candidate
from workings.derivations.answers.worked_out import worked_out
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.assumptions import Assumptions, assume
from workings.derivations.formulas.context import Condition, Context, Definition
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.formulas.relations import at_least
from workings.derivations.formulas.terms import Call, built
from workings.derivations.steps import Step

_y = Function("y")


class System(NamedTuple):
    """An `unknown` such as y(t), the equations that are assumed of it, and the rest of the context."""

    unknown: Any
    equations: list[Any]
    rest: Context

    @property
    def is_recurrence(self) -> bool:
        """Whether no derivative stands in the equations."""
        parts = terms.parts_of(built(Tuple, *self.equations))
        return not any(isinstance(p, sympy.Derivative) or (isinstance(p, Call) and p.order) for p in parts)

    def calls(self, formula: Basic) -> list[Call]:
        """Where the unknown stands in a formula."""
        return [p for p in terms.parts_of(formula) if isinstance(p, Call) and p.stem == self.unknown.stem]

    def obligations(self, answer: Basic, conditions: list[Basic]) -> Iterator[tuple[Basic, Context]]:
        """Each equation, with the answer put in, wherever all its terms meet the conditions."""
        (x,), known = self.unknown.arguments, dict(self.rest.sorts)
        if self.is_recurrence:
            known[x.name] = sorts.Scalar(whole=True)
        for equation in self.equations:
            places = [call.arguments[0] for call in self.calls(equation) if x in terms.leaves(call)]
            tests = (terms.substituted(test, {x: place}) for test in conditions for place in places)
            meaning = Definition(self.unknown, answer, general=True)
            yield equation, Context(known, (meaning, *self.rest.facts, *map(Condition, tests)))


def system_of(ask: Any, context: Context) -> System | None:
    """The equations that say what the function that is asked for is, if there are any."""
    if not (
        isinstance(ask, Call) and len(ask.arguments) == 1 and ask.arguments[0].is_Symbol and not ask.order
    ):
        return None
    empty = System(ask, [], context)
    found = [f for f in context.conditions if f.statement.is_Equality and empty.calls(f.statement)]
    rest = Context(context.sorts, tuple(fact for fact in context.facts if fact not in found))
    return System(ask, [fact.statement for fact in found], rest) if found else None


def as_function(ask: Any, declarations: list[Any]) -> tuple[Call, list[Any]] | None:
    """a_n as a(n), in the question and in the assumptions, if one of those links two of its terms."""
    if not (isinstance(ask, terms.Entry) and len(ask.args) == 2):
        return None

    def called(node: Any) -> Basic | None:
        is_term = isinstance(node, terms.Entry) and node.args[0] == ask.args[0] and len(node.args) == 2
        return Call.of(*node.args) if is_term else None

    statements = [found.statement for found in declarations if isinstance(found, Condition)]
    if all(
        sum(called(part) is not None for part in terms.parts_of(statement)) < 2 for statement in statements
    ):
        return None
    changed = [
        replace(found, statement=terms.mapped(found.statement, called))
        if isinstance(found, Condition)
        else found
        for found in declarations
    ]
    return Call.of(*ask.args), changed


def solve(ask: Any, context: Context) -> Iterator[Candidate]:
    """The solver for y(t) or a_n, where the assumptions hold one equation for it and any initial values."""
    if not (system := system_of(ask, context)) or not (read := _in_sympy(system)):
        return
    x, gaps, known = read
    laws, starts = (
        [gap for gap in gaps if x in gap.free_symbols],
        [g for g in gaps if x not in g.free_symbols],
    )
    if len(laws) != 1:
        return
    conditions: tuple[Basic, ...] = ()
    if system.is_recurrence and starts:
        conditions = (at_least(x, min(call.args[0] for start in starts for call in start.atoms(_y))),)
    for general in (_sequences if system.is_recurrence else _solutions)(laws[0], x, known, starts):
        constants = sorted(general.free_symbols - laws[0].free_symbols - Tuple(*starts).free_symbols, key=str)
        names = {c: terms.real(f"C_{i}") for i, c in enumerate(constants, 1)}
        general = general.xreplace(names)
        steps = [Step("The general solution is", ask, general, role="law")] * bool(names)
        needs = [start.replace(_y, sympy.Lambda(x, general)).doit() for start in starts]
        for values in sympy.solve(needs, list(names.values()), dict=True) if names and needs else [{}]:
            formula = _short(general.xreplace(values), known)
            reason = "by the initial values" if names else "Unrolling the recurrence gives"
            last = [Step(reason, ask, formula, role="law")] * bool(starts)
            yield Candidate(formula, (*steps, *last), conditions)


def _short(formula: Expr, known: Assumptions) -> Expr:
    forms = (formula, sympy.simplify(formula))
    if any(power.base.is_negative and power.exp.free_symbols for power in formula.atoms(sympy.Pow)):
        return min(forms, key=sympy.count_ops)  # it has a value only at whole numbers
    return min((neat(form, known) for form in forms), key=sympy.count_ops)


def _in_sympy(system: System) -> tuple[Symbol, list[Expr], Assumptions] | None:
    """The variable, the difference of the sides of each equation in terms of `_y`, and the assumptions."""
    calls = [call for equation in system.equations for call in system.calls(system.rest.expanded(equation))]
    (x,), marks = (
        system.unknown.arguments,
        {call: terms.real(f"the call {i}") for i, call in enumerate(calls)},
    )

    def marked(node: Any) -> Basic | None:
        """A derivative of the unknown is the unknown with one prime more."""
        if isinstance(node, sympy.Derivative):
            inner = terms.mapped(node.args[0], marked)
            if call := next((call for call, mark in marks.items() if mark == inner), None):
                primed = Call.of(terms.real(call.head.name + "'" * int(node.args[1][1])), *call.arguments)
                return marks.setdefault(primed, terms.real(f"the call {len(marks) + len(calls)}"))
        return marks.get(node)

    gaps = [
        terms.mapped(system.rest.expanded(terms.plus(e.args[0], terms.negated(e.args[1]))), marked)
        for e in system.equations
    ]
    places = [call.arguments[0] for call in marks]
    whole = {x.name: sorts.Scalar(whole=True)} if system.is_recurrence else {}
    if not (
        plain := in_numbers(
            built(Tuple, x, *gaps, *places), replace(system.rest, sorts={**system.rest.sorts, **whole})
        )
    ):
        return None
    x, *parts = map(exact, plain[0])
    meanings = {
        mark.name: _y(x).diff(x, call.order).subs(x, place)
        for (call, mark), place in zip(marks.items(), parts[len(gaps) :], strict=True)
    }
    found = [
        gap.xreplace({s: meanings.get(s.name, s) for s in gap.free_symbols}) for gap in parts[: len(gaps)]
    ]
    return x, found, plain[1]


def _solutions(law: Expr, x: Symbol, known: Assumptions, starts: list[Expr]) -> Iterator[Expr]:
    found, waves = sympy.dsolve(law, _y(x)), _free_waves(law, x, known)
    for solution in found if isinstance(found, list) else [found]:
        if solution.lhs == _y(x) and not solution.has(sympy.Order, sympy.Integral):
            constants = dict.fromkeys(solution.free_symbols - law.free_symbols, S.Zero)
            yield solution.rhs if waves is None else waves + solution.rhs.xreplace(constants)


def _free_waves(law: Expr, x: Symbol, known: Assumptions) -> Expr | None:
    """The free motion of an oscillator, for which SymPy would give complex exponentials."""
    marks = {_y(x).diff(x, order): Dummy() for order in (2, 1, 0)}
    plain = law.xreplace(marks)
    a, b, c = (plain.diff(mark) for mark in marks.values())
    if a == 0 or Tuple(a, b, c).has(x, *marks.values()) or plain.has(_y):
        return None
    if known.sign(square := sympy.factor(c / a - (b / (2 * a)) ** 2)) != 1:
        return None
    angle, (first, second) = neat(sympy.sqrt(square), known) * x, sympy.symbols("C1 C2")
    return sympy.exp(-b * x / (2 * a)) * (first * sympy.cos(angle) + second * sympy.sin(angle))


def _sequences(law: Expr, n: Symbol, known: Assumptions, starts: list[Expr]) -> Iterator[Expr]:
    if len(starts) == 1 and (unrolled := _unrolled(law, n, starts[0])) is not None:
        first = next(iter(starts[0].atoms(_y))).args[0]
        within = assume(known, Assumptions({n.name: n}), at_least(n, first))
        if found := worked_out(unrolled, within):
            yield found.formula.xreplace({within.symbols[n.name]: n})
    if (general := sympy.rsolve(law, _y(n))) is not None:
        yield general


def _unrolled(law: Expr, n: Symbol, start: Expr) -> Expr | None:
    """y(n) = r(n) y(n - 1) + f(n) as a product and a sum."""
    shifts = sorted(call.args[0] - n for call in law.atoms(_y) if (call.args[0] - n).is_Integer)
    if len(shifts) != 2 or len(law.atoms(_y)) != 2 or shifts[1] - shifts[0] != 1 or len(start.atoms(_y)) != 1:
        return None
    (first,) = start.atoms(_y)
    before, j, k = Dummy(), Dummy("j", integer=True), Dummy("k", integer=True)
    (step,) = sympy.solve(law.subs(n, n - shifts[1]).xreplace({_y(n - 1): before}), _y(n))[:1]
    ratio, force = step.diff(before), step.xreplace({before: S.Zero})
    if ratio.has(before):
        return None

    def grown(since: Expr) -> Expr:
        return Product(ratio.xreplace({n: j}), (j, since + 1, n)) if ratio.has(n) else ratio ** (n - since)

    added = Sum(force.xreplace({n: k}) * grown(k), (k, first.args[0] + 1, n)) if force != 0 else S.Zero
    return sympy.solve(start, first)[0] * grown(first.args[0]) + added

"""The order of work: independent parts first, each by a theorem or from its joint law."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from sympy import Add, Expr, Max, Min, Mul, Symbol, true

from workings.derivations.calculus.manipulations import line, most_closed
from workings.derivations.calculus.place import Place
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.vocabulary import OrderStatistic
from workings.derivations.laws.branches import first_kink
from workings.derivations.laws.direct import direct_law
from workings.derivations.laws.joint import FEW
from workings.derivations.laws.law import Distribution, Law, Problem, RandomVariable
from workings.derivations.laws.recognition import named
from workings.derivations.laws.shortcuts import normal_law, normal_of, order_law
from workings.derivations.laws.step_names import Names
from workings.derivations.steps import Step

_MANY = 2000
_MAX_JOINT = 5


class Planner:
    """Derives laws at one place. It tries each way until one ends in a closed form."""

    def __init__(self, place: Place, names: Names) -> None:
        self.place, self.names = place, names
        self._parts: dict[Expr, tuple[Symbol, Law]] = {}

    def law(self, problem: Problem, name: Symbol, y: Symbol) -> Law:
        """The law of the problem's expression, which the steps call `name`, with y for its value."""
        return most_closed((partial(way, name, y) for way in self._ways(problem)), lambda law: law.formulas)

    def _ways(self, problem: Problem) -> Iterator[Callable[[Symbol, Symbol], Law]]:
        expression = problem.expression
        if not (expression.is_Symbol and len(problem.variables) == 1) and (normal := normal_of(problem)):
            yield partial(normal_law, problem, normal)
        if isinstance(expression, Min | Max | OrderStatistic) and problem.event is true:
            values = expression.args[isinstance(expression, OrderStatistic) :]
            if all(problem.needed(v.free_symbols) for v in values) and len(
                problem.independent(values)
            ) == len(values):
                yield partial(self._ordered, problem, values)
        part = next(self._independent_parts(problem, expression), None)
        if part is not None:
            yield partial(self._in_two_steps, problem, *part)
        if part is None or len(problem.variables) <= _MAX_JOINT:
            yield lambda name, y: direct_law(problem, name, y, self.place, self.names, FEW)
            if any(_is_long(variable) for variable in problem.variables):
                yield lambda name, y: direct_law(problem, name, y, self.place, self.names, _MANY)

    def _part(self, problem: Problem, part: Expr) -> tuple[Symbol, Law]:
        """A name for a part of the expression, and its law, with the steps that introduce it."""
        if part not in self._parts:
            name = Symbol(self.names.fresh("U", "V", "W", "T", "S", "Z"), real=True)
            law = self.law(problem.of(part), name, Symbol(name.name.lower(), real=True))
            self.names.call(name, name.name.lower())
            steps = (Step("First take", name, part, role="definition"), *law.steps)
            self._parts[part] = name, replace(law, steps=steps)
        return self._parts[part]

    def _ordered(self, problem: Problem, values: tuple[Expr, ...], name: Symbol, y: Symbol) -> Law:
        plain = {
            variable.symbol for variable in problem.variables if len(problem.needed([variable.symbol])) == 1
        }
        laws = [
            replace(self.law(problem.of(value), value, y), steps=())
            if value in plain
            else self._part(problem, value)[1]
            for value in values
        ]
        if any(law.atoms or law.is_open for law in laws):
            raise Unsolved("an order statistic of variables with point masses needs their joint law")
        kind = problem.expression
        rank = 1 if isinstance(kind, Min) else len(values) if isinstance(kind, Max) else int(kind.args[0])
        law = order_law(problem, rank, laws, name, y, self.place)
        return replace(law, steps=(*(step for part in laws for step in part.steps), *law.steps))

    def _in_two_steps(
        self, problem: Problem, part: Expr, put: Callable[[Symbol], Expr], name: Symbol, y: Symbol
    ) -> Law:
        symbol, inner = self._part(problem, part)
        normal = named(inner) if normal_of(problem.of(part)) else None
        variables = (*problem.variables, RandomVariable(symbol, normal or inner))
        law = self.law(replace(problem, variables=variables).of(put(symbol), problem.event), name, y)
        link = (
            ()
            if name == problem.expression
            else (Step("In terms of it, we have", name, put(symbol), role="definition"),)
        )
        return replace(law, steps=(*inner.steps, *link, *law.steps), problem=problem)

    def _independent_parts(
        self, problem: Problem, node: Expr
    ) -> Iterator[tuple[Expr, Callable[[Symbol], Expr]]]:
        """Parts worth deriving alone, largest first, each with the way to put a symbol in its stead."""
        whole = problem.expression
        candidates: list[tuple[Expr, Callable[[Symbol], Expr]]] = []
        if node != whole:
            candidates.append((node, lambda symbol: whole.xreplace({node: symbol})))
        if isinstance(node, Add | Mul | Min | Max):
            groups = problem.independent(node.args)
            normals = [g for g in groups if isinstance(node, Add) and normal_of(problem.of(Add(*g)))]
            choices = [normals, groups[:-1]] if len(groups) > 2 else []
            choices += [groups] if isinstance(node, Min | Max) else []
            for chosen in (*choices, *([group] for group in groups)):
                inside = [value for group in chosen for value in group]
                rest = [value for value in node.args if value not in inside]
                if len(inside) > 1 and rest:
                    candidates.append((node.func(*inside), partial(_put, whole, node, rest)))
        for part, put in candidates:
            own = set(problem.needed(part.free_symbols))
            if own and _is_worth(part, own, problem):
                others = put(Symbol("_", real=True)).free_symbols | problem.event.free_symbols
                if own.isdisjoint(problem.needed(others)):
                    yield part, put
        for argument in node.args:
            if not argument.is_Number:
                yield from self._independent_parts(problem, argument)


def _put(whole: Expr, node: Expr, rest: list[Expr], symbol: Symbol) -> Expr:
    return whole.xreplace({node: node.func(symbol, *rest)})


def _is_worth(part: Expr, own: set[RandomVariable], problem: Problem) -> bool:
    """A part in one variable is worth a step only if it has kinks, or folds the line, and is not alone."""
    if not isinstance(part, Expr):
        return False
    if len(own) > 1:
        return True
    (x,) = (variable.symbol for variable in own)
    if len(problem.variables) == 1 or line(part, x) or (part.is_Piecewise and part.args[-1].cond is not true):
        return False
    return first_kink(part, (x,)) is not None or (
        len(problem.variables) > 2 and part.is_Pow and bool(part.exp.is_even)
    )


def _is_long(variable: RandomVariable) -> bool:
    """Whether a variable has a finite list of values that was too long to write out at first."""
    law = variable.distribution
    if isinstance(law, Distribution):
        return law.name in ("Binomial", "Die", "Hypergeometric") and bool(law.parameters[0].is_Integer)
    return any(atom.index is not None and (atom.upper - atom.lower).is_Integer for atom in law.atoms)  # type: ignore[operator]

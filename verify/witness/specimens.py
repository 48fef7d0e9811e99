"""A formula with a concrete stand-in for each name that is no plain number.

Sample functions stand for unknown ones, tables for families and joint laws, a few equally likely outcomes for
a random variable, and written-out matrices for matrices. What is left is numbers, which any arithmetic takes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy
from sympy import Basic, Expr, Integer, S, Symbol, Tuple
from sympy.core.symbol import Str
from sympy.functions.elementary.piecewise import ExprCondPair

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.latex.calculus import UNSTATED
from workings.derivations.formulas.shorthands import Shorthand
from workings.derivations.formulas.terms import INVERSE, At, Call, DrawnFamily, Entry, built, real, with_args
from workings.derivations.laws import textbook
from workings.derivations.matrices import grids, operations
from workings.derivations.matrices.constructions import constructed
from workings.derivations.matrices.grids import Grid, Misfit, Written
from workings.derivations.matrices.operations import OPERATIONS
from workings.verify.witness import fields, law_densities, samples

OUTCOMES = 4  # equally likely, in the law over which E, Var and Cov are taken
IN_OUTCOME = " in outcome "
HIGHEST_ORDER = 4
CELLS = real(UNSTATED.text)  # how many values each variable of a joint law takes
_START = Decimal("0.55")  # of the integral that stands for an antiderivative
_ARGUMENT = real("the argument")


class Specimen:
    """The stand-ins for the names of one context, whose sizes are defined as numbers.

    Variants differ in their sample functions, and in whether a matrix is at an edge of its kind.
    """

    def __init__(self, context: Context, variant: int | None = None) -> None:
        self.context, self.variant = context, variant
        self.functions: dict[str, Written] = {}  # the sample for each unknown function, of x1, x2, …
        self._done: dict[tuple[Basic, bool], Written] = {}
        self._in_mean = False

    def of(self, formula: Basic) -> Any:
        """A formula in numbers alone, or a grid of them."""
        return self.written(self.context.expanded(formula))

    def written(self, node: Any) -> Any:
        """The same, for a formula whose definitions have been put in."""
        if not node.args and not node.is_Symbol:
            return node
        if (found := self._done.get((node, self._in_mean))) is None:
            rule = _RULES.get(type(node), Specimen._function)
            found = self._done[node, self._in_mean] = rule(self, node)
        return found

    def _number(self, node: Basic) -> Any:
        if isinstance(value := self.written(node), Grid):
            raise Misfit
        return value

    def _function(self, node: Any) -> Written:
        def applied(*parts: Expr) -> Expr:
            return node.meaning(*parts) if isinstance(node, Shorthand) else with_args(node, parts)

        if operation := OPERATIONS.get(type(node)):
            return operation(*map(self.written, node.args))
        if isinstance(node, terms.Term) and not isinstance(node, Shorthand):
            raise Unreadable(f"{type(node).__name__} has no specimen")
        if len(node.args) == 1 and isinstance(node, Expr) and self.variant is not None:
            return grids.each(applied, self.written(node.args[0]))
        return applied(*map(self._number, node.args))

    def _name(self, node: Any) -> Written:
        name, sort, indices = self._resolved(node)
        term = sort.term if isinstance(sort, sorts.Family) else sort
        if isinstance(term, sorts.Random) and term.law is not None:
            if not self._in_mean:
                raise Unreadable(f"{node.name} is random, and stands outside every expectation")
        elif self._in_mean and isinstance(term, sorts.Random):
            outcome = real(f"the outcome of {name}" if term.independent else "the outcome")
            name, indices = name + IN_OUTCOME * (not indices), [*indices, outcome]
        if isinstance(value := sorts.value_sort(sort), sorts.Matrix):
            return self._matrix(value, lambda mark: _drawn(name + mark, indices))
        return _drawn(name, indices) if indices or node.args else node

    def _resolved(self, node: Any) -> tuple[str, sorts.Sort | None, list[Expr]]:
        """The name under which a symbol or an entry is drawn, its sort, and its indices."""
        known = self.context.sorts
        if not (isinstance(node, Entry) and isinstance(known.get(node.family), sorts.Family)):
            return node.name, known.get(node.name), []
        items = node.indices
        if len(items) == 1 and items[0].is_Integer and 10 < items[0] < 100 and self.variant is None:
            items = list(map(Integer, str(items[0])))  # x_12 among x_ij
        return node.family, known[node.family], list(map(self._number, items))

    def _matrix(self, sort: sorts.Matrix, entry: Callable[[str], Expr]) -> Written:
        def free(mark: str, rows: int, columns: int) -> Written:
            return grids.grid(rows, columns, lambda i, j: entry(f"[{i + 1},{j + 1}{mark}]"))

        rows, columns = grids.shape(
            operations.sized(self.of(sort.rows), self.of(sort.columns), lambda i, j: S.Zero)
        )
        return constructed(sort.properties, rows, columns, free, bool((self.variant or 0) % 2), sort.complex)

    def _inside_mean(self, node: Basic) -> Written:
        outside, self._in_mean = self._in_mean, True
        try:
            return self.written(node)
        finally:
            self._in_mean = outside

    def _average(self, value: Written, *given: Basic) -> Written:
        def average(body: Expr) -> Expr:
            if laws := self._laws(body):
                body = built(terms.Average, body, S.true, laws)
            for outcome in _outcomes(body):
                body = terms.over(
                    built(sympy.Sum, body, built(Tuple, outcome, S.One, S(OUTCOMES))), S(OUTCOMES)
                )
            return body

        if not given:
            return grids.each(average, value)
        event = self._event(given[0])
        whole = built(Tuple, event, *grids.entries(value))
        if (laws := self._laws(whole)) and not _outcomes(whole):
            return grids.each(lambda body: built(terms.Average, body, event, laws), value)
        chance = self._inside_mean(terms.Indicator(*given))
        return grids.each(lambda body: terms.over(average(terms.times(chance, body)), average(chance)), value)

    def _event(self, event: Any) -> Any:
        """An equation between vectors is one for each entry."""
        tests = []
        for test in sympy.And.make_args(event):
            if test.is_Equality:
                pairs = grids.entries(grids.each(terms.plus, *map(self._inside_mean, test.args)))
                tests += [built(sympy.Eq, *pair.args) for pair in pairs]
            else:
                tests.append(self._inside_mean(test))
        return built(sympy.And, *tests) if tests[1:] else tests[0]

    def _laws(self, formula: Basic, children: tuple[str, ...] = ()) -> Tuple:
        """The laws of the variables in a written formula, and of those that they are drawn from."""
        found: dict[Basic, None] = {}
        for name in sorted({symbol.name.partition("[")[0] for symbol in terms.leaves(formula)}):
            sort = self.context.sorts.get(name)
            if not isinstance(term := getattr(sort, "term", sort), sorts.Random) or term.law is None:
                continue
            if name in children:
                raise Unreadable(f"{name.rstrip('_')} is drawn from itself")
            law = textbook.stated(term.law)
            written = (self._inside_mean(self.context.expanded(part)) for part in law.parameters)
            rows = [built(Tuple, *(built(Tuple, *row) for row in grids.rows_of(part))) for part in written]
            found[built(Tuple, Str(name), built(Tuple, *term.indices), Str(law.family), *rows)] = None
            found |= dict.fromkeys(self._laws(built(Tuple, *rows), (*children, name)))
        return built(Tuple, *found)

    def _likelihood(self, node: Any) -> Written:
        def density(*events: Basic) -> Expr:
            event = self._event(built(sympy.And, *events) if events[1:] else events[0])
            return built(terms.Average, Str("density"), event, self._laws(event))

        return (
            terms.over(density(*node.args), density(node.args[1])) if node.args[1:] else density(*node.args)
        )

    def _density(self, node: Any) -> Written:
        law = textbook.stated(node.args[0])
        law = law._replace(parameters=tuple(map(self.written, law.parameters)))
        return law_densities.density(law, self.written(node.args[1]))

    def _order_statistic(self, node: Any) -> Written:
        entry, count = node.args[0], self.of(node.args[1]).doit()
        values = (self.written(with_args(entry, [entry.args[0], S(k + 1)])) for k in range(count))
        return built(terms.Ranked, self._number(entry.args[1]), *values)

    def _mean(self, node: Any) -> Written:
        body = terms.Indicator(node.args[0]) if isinstance(node, terms.Probability) else node.args[0]
        return self._average(self._inside_mean(body), *node.args[1:])

    def _covariance(self, node: Any) -> Written:
        pair, given = (
            (node.args, ()) if isinstance(node, terms.Covariance) else (node.args[:1] * 2, node.args[1:])
        )
        first, second = self._inside_mean(pair[0]), grids.transposed(self._inside_mean(pair[1]))
        if any(sorts.value_sort(sort).complex for sort in self.context.sorts.values()):
            second = operations.conjugated(second)
        whole = built(Tuple, *grids.entries(first), *grids.entries(second), *map(self._event, given))
        if self._laws(whole) and not _outcomes(whole):
            return self._average(
                grids.multiplied(self._centred(first, *given), self._centred(second, *given)), *given
            )
        apart = grids.multiplied(S.NegativeOne, self._average(first, *given), self._average(second, *given))
        return grids.added(self._average(grids.multiplied(first, second), *given), apart)

    def _centred(self, value: Written, *given: Basic) -> Written:
        centres = grids.each(
            lambda mean: terms.negated(built(terms.Centre, mean)), self._average(value, *given)
        )
        return grids.added(value, centres)

    def _indicator(self, node: Any) -> Written:
        cases = ((S.One, self.written(node.args[0])), (S.Zero, S.true))
        return built(sympy.Piecewise, *(built(ExprCondPair, *case) for case in cases))

    def _call(self, node: Call) -> Written:
        name, _, indices = self._resolved(node.stem)
        sort = self.context.sorts.get(f"{name.replace(INVERSE, '')}()", sorts.Function())
        if isinstance(sort, sorts.Joint):
            return _share(name, sort, node, self.of(CELLS))
        assert isinstance(sort, sorts.Function)
        arguments = [entry for part in node.arguments for entry in grids.entries(self.written(part))]
        if not node.order:
            return self._sample(name, sort, node.separators, arguments + indices)
        if len(arguments) != 1 or node.order > HIGHEST_ORDER:
            raise Unreadable("a prime on a function of several arguments names no variable")
        body = self._sample(name, sort, "", [_ARGUMENT, *indices])
        for _ in range(node.order):
            body = grids.each(partial(fields.slope, _ARGUMENT, exact=self.variant is not None), body)
        return grids.each(lambda entry: At.of(entry, {_ARGUMENT: arguments[0]}), body)

    def _sample(self, name: str, sort: sorts.Function, separators: str, arguments: list[Expr]) -> Written:
        stem = name.replace(INVERSE, "")
        pins = (
            [(self.of(place), self.of(value)) for place, value in self._pins(stem)]
            if len(arguments) == 1
            else []
        )

        def sample(name: str, values: list[Expr]) -> Written:
            if sort.invertible and len(values) == 1:
                return (samples.rising if name == stem else samples.inverse_of_rising)(stem, values[0])
            if isinstance(sort.value, sorts.Matrix):
                return self._matrix(
                    sort.value, lambda mark: samples.sample(name + mark, values, sort, self.variant)
                )
            free = samples.sample(name + separators, values, sort, self.variant)
            return samples.pinned(free, values[0], pins) if pins else free

        if stem + separators not in self.functions:
            self.functions[stem + separators] = sample(
                stem, [real(f"x{i + 1}") for i in range(len(arguments))]
            )
        return sample(name, arguments)

    def _pins(self, name: str) -> list[tuple[Expr, Expr]]:
        """The places at which a function's values are stated, with those values."""
        equations = (fact.statement.args for fact in self.context.conditions if fact.statement.is_Equality)
        calls = (
            (call, value) for call, value in equations if isinstance(call, Call) and call.head.name == name
        )
        return [(call.arguments[0], value) for call, value in calls if Call not in terms.kinds(value)]

    def _sum(self, node: Any) -> Written:
        parts = list(map(self.written, node.args))
        return grids.added(*parts) if any(type(part) is Grid for part in parts) else with_args(node, parts)

    def _product(self, node: Any) -> Written:
        parts = list(map(self.written, node.args))
        return (
            grids.multiplied(*parts) if any(type(part) is Grid for part in parts) else with_args(node, parts)
        )

    def _power(self, node: Any) -> Written:
        if isinstance(norm := node.args[0], terms.Norm) and len(norm.args) == 1 and node.args[1] == 2:
            return operations.squares(self.written(norm.args[0]))
        base, exponent = self.written(node.args[0]), self._number(node.args[1])
        if not isinstance(base, Grid):
            return with_args(node, (base, exponent))
        if not (exponent := exponent.doit()).is_Integer or abs(exponent) > 12:
            raise Unreadable("only a small whole power of a matrix is computed")
        return grids.power(base, int(exponent))

    def _size(self, node: Any) -> Written:
        """Bars are a determinant around a square matrix, and a norm around anything else."""
        value = self.written(node.args[0])
        return operations.norm(value) if 1 in grids.shape(value) else grids.determinant(value)

    def _block(self, node: Any) -> Written:
        return operations.blocks([list(map(self.written, row)) for row in node.args])

    def _cases(self, node: Any) -> Written:
        tests = [self.written(pair.args[1]) for pair in node.args]

        def chosen(*values: Expr) -> Expr:
            return with_args(node, [built(ExprCondPair, *pair) for pair in zip(values, tests, strict=True)])

        return grids.each(chosen, *(self.written(pair.args[0]) for pair in node.args))

    def _variable(self, node: Any) -> Basic:
        if not hasattr(node, "name"):
            raise Unreadable("only a name can be a variable")
        if not (variable := self._number(node)).is_Symbol:
            raise Unreadable(f"{node.name} is a variable here, and something else besides")
        return variable

    def _linear(self, node: Any) -> Written:
        """A sum, an integral, a limit or a substitution acts on each entry."""
        for variable in terms.bound_by(node):
            self._variable(variable)
        body, rest, kind = self.written(node.args[0]), list(map(self._number, node.args[1:])), type(node)
        if isinstance(node, sympy.Integral) and (x := self._variable(node.args[1][0])) in self.tabled:
            kind, rest = sympy.Sum, [built(Tuple, x, S.One, self.of(CELLS))]
        elif isinstance(node, sympy.Integral) and len(rest[0].args) == 1:
            rest = [built(Tuple, x, _START, x)]
        if isinstance(node, sympy.Product) and isinstance(body, Grid):
            raise Unreadable("a product of matrices over an index is not computed")
        return grids.each(lambda entry: built(kind, entry, *rest), body)

    @property
    def tabled(self) -> set[Basic]:
        """The variables of the joint laws. A density that is constant on each cell is such a table."""
        joint = (sort for sort in self.context.sorts.values() if isinstance(sort, sorts.Joint))
        return {variable for sort in joint for variable in sort.variables}

    def _extremum(self, node: Any) -> Written:
        """The greatest or the least of finitely many terms."""
        body, index, condition, kind = node.args
        ends = {
            test.args[0] is not index and test.args[0] != index: test
            for test in sympy.And.make_args(condition)
            if test.is_Relational
        }
        if (
            len(ends) != 2
            or kind.name not in ("min", "max")
            or not any(isinstance(p, Entry | terms.Element) for p in terms.parts_of(body))
        ):
            raise Unreadable(f"{kind.name} over a range of real numbers is not computed")
        first, last = (self.of(end).doit() for end in (ends[True].args[0], ends[False].args[1]))
        values = (self.written(terms.substituted(body, {index: S(k)})) for k in range(first, last + 1))
        return built(sympy.Max if kind.name == "max" else sympy.Min, *values)

    def _at(self, node: Any) -> Written:
        """Only a number can be the value of a variable, so a matrix is set entry by entry."""
        body, variables, values = node.args
        if not any(isinstance(self.written(part), Grid) for part in (*variables, *values)):
            return self._linear(node)
        if terms.kinds(body).isdisjoint(fields.OPERATORS):
            return self.written(terms.mapped(body, dict(zip(variables, values, strict=True)).get))
        return fields.at(self.written, body, dict(zip(variables, values, strict=True)))

    def _derivative(self, node: Any) -> Written:
        body = self.written(node.args[0])
        for variable, order in (pair.args for pair in node.args[1:]):
            if isinstance(written := self.written(variable), Grid):
                raise Unreadable("a derivative by a vector or a matrix is not computed")
            for _ in range(int(order)):
                body = grids.each(partial(fields.slope, written, exact=self.variant is not None), body)
        return body

    def _field(self, node: Any) -> Written:
        if sorts.value_sort(self.context.sorts.get(getattr(node.args[1], "name", ""))).complex:
            raise Unreadable("authors differ on a derivative by a complex variable")
        return fields.derived(self.written, node)


def _outcomes(formula: Basic) -> list[Basic]:
    return sorted((s for s in terms.leaves(formula) if s.name.startswith("the outcome")), key=str)


def _drawn(name: str, indices: list[Expr]) -> Expr:
    return built(Entry, DrawnFamily(name), *indices) if indices else real(name)


def _share(name: str, sort: sorts.Joint, call: Call, cells: Expr) -> Expr:
    """A marginal or a conditional of a joint table, which is the quotient of two of its sums."""
    if not set(call.arguments) <= set(sort.variables) or not set(call.separators) <= set(",|"):
        raise Unreadable(f"the arguments of {name} must be among {', '.join(map(str, sort.variables))}")

    def mass(kept: tuple[Expr, ...]) -> Expr:
        total = built(Entry, DrawnFamily(f"{name}()"), *sort.variables)
        for variable in (variable for variable in sort.variables if variable not in kept):
            total = built(sympy.Sum, total, built(Tuple, variable, S.One, cells))
        return total

    given = call.arguments[call.separators.index("|") + 1 :] if "|" in call.separators else ()
    return terms.over(mass(call.arguments), mass(given))


_RULES: dict[type, Callable[[Specimen, Any], Written]] = {
    **dict.fromkeys((Symbol, terms.MatrixName, Entry), Specimen._name),
    Call: Specimen._call,
    **dict.fromkeys((terms.Mean, terms.Probability), Specimen._mean),
    **dict.fromkeys((terms.Variance, terms.Covariance), Specimen._covariance),
    terms.Indicator: Specimen._indicator,
    terms.Likelihood: Specimen._likelihood,
    terms.Density: Specimen._density,
    terms.OrderStatistic: Specimen._order_statistic,
    sympy.Add: Specimen._sum,
    sympy.Mul: Specimen._product,
    sympy.Pow: Specimen._power,
    sympy.Abs: Specimen._size,
    sympy.Piecewise: Specimen._cases,
    terms.Block: Specimen._block,
    terms.Extremum: Specimen._extremum,
    **dict.fromkeys((sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit, terms.Between), Specimen._linear),
    At: Specimen._at,
    sympy.Derivative: Specimen._derivative,
    **dict.fromkeys(fields.OPERATORS, Specimen._field),
}

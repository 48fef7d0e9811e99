"""A formula with a concrete stand-in for each name that is no plain number.

Sample functions stand for unknown ones, tables for families, a few equally likely outcomes for a random
variable, and written-out matrices for matrices. What is left is numbers, which any arithmetic evaluates.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy
from sympy import Basic, Expr, Integer, S, Symbol, Tuple

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.shorthands import Shorthand
from workings.derivations.formulas.terms import INVERSE, At, Call, Entry, Table, built, real, with_args
from workings.derivations.matrices import grids
from workings.derivations.matrices.grids import Grid, Misfit, Written
from workings.verify.witness import samples

OUTCOMES = 4  # equally likely, in the law over which E, Var and Cov are taken
IN_OUTCOME = " in outcome "
HIGHEST_ORDER = 4
_START = Decimal("0.55")  # of the integral that stands for an antiderivative
_ARGUMENT, _STEP = real("the argument"), real("the step")


class Specimen:
    """The stand-ins for the names of one context."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.functions: dict[str, Expr] = {}  # the sample for each unknown function, of x1, x2, …
        self._done: dict[tuple[Basic, bool], Written] = {}
        self._in_mean = False

    def of(self, formula: Basic) -> Any:
        """A formula in numbers alone, or a grid of them."""
        return self._written(self.context.expanded(formula))

    def _written(self, node: Any) -> Any:
        if not node.args and not node.is_Symbol:
            return node
        if (found := self._done.get((node, self._in_mean))) is None:
            rule = _RULES.get(type(node), Specimen._function)
            found = self._done[node, self._in_mean] = rule(self, node)
        return found

    def _number(self, node: Basic) -> Any:
        if isinstance(value := self._written(node), Grid):
            raise Misfit
        return value

    def _function(self, node: Any) -> Written:
        parts = list(map(self._number, node.args))
        return node.meaning(*parts) if isinstance(node, Shorthand) else with_args(node, parts)

    def _name(self, node: Any) -> Written:
        name, sort, indices = self._resolved(node)
        term = sort.term if isinstance(sort, sorts.Family) else sort
        if self._in_mean and isinstance(term, sorts.Random):
            name, indices = name + IN_OUTCOME * (not indices), [*indices, self._outcome(name, term)]
        if isinstance(value := sorts.value_sort(sort), sorts.Matrix):
            return self._matrix(name, value, indices)
        return _drawn(name, indices) if indices or node.args else node

    def _resolved(self, node: Any) -> tuple[str, sorts.Sort | None, list[Expr]]:
        """The name under which a symbol or an entry is drawn, its sort, and its indices."""
        known = self.context.sorts
        if not (isinstance(node, Entry) and isinstance(known.get(node.family), sorts.Family)):
            return node.name, known.get(node.name), []
        items = node.indices
        if len(items) == 1 and items[0].is_Integer and 10 < items[0] < 100:  # x_12 among x_ij
            items = list(map(Integer, str(items[0])))
        return node.family, known[node.family], list(map(self._number, items))

    def _matrix(self, name: str, sort: sorts.Matrix, indices: list[Expr]) -> Written:
        rows, columns = (int(self.of(size)) for size in (sort.rows, sort.columns))
        plain = grids.grid(rows, columns, lambda i, j: _drawn(f"{name}[{i + 1},{j + 1}]", indices))
        if sorts.Property.DEFINITE in sort.properties:
            return grids.added(grids.multiplied(plain, grids.transposed(plain)), grids.identity(rows))
        if sorts.Property.SYMMETRIC in sort.properties:
            table = grids.rows_of(plain)
            return grids.grid(rows, columns, lambda i, j: table[min(i, j)][max(i, j)])
        return plain

    def _outcome(self, name: str, sort: sorts.Random) -> Symbol:
        return real(f"the outcome of {name}" if sort.independent else "the outcome")

    def _inside_mean(self, node: Basic) -> Written:
        outside, self._in_mean = self._in_mean, True
        try:
            return self._written(node)
        finally:
            self._in_mean = outside

    def _average(self, value: Written) -> Written:
        def average(body: Expr) -> Expr:
            for outcome in sorted(
                (s for s in terms.leaves(body) if s.name.startswith("the outcome")), key=str
            ):
                total = built(sympy.Sum, body, built(Tuple, outcome, S.One, S(OUTCOMES)))
                body = terms.over(total, S(OUTCOMES))
            return body

        return grids.each(average, value)

    def _mean(self, node: Any) -> Written:
        return self._average(self._inside_mean(node.args[0]))

    def _covariance(self, node: Any) -> Written:
        first, second = self._inside_mean(node.args[0]), grids.transposed(self._inside_mean(node.args[-1]))
        apart = grids.multiplied(S.NegativeOne, self._average(first), self._average(second))
        return grids.added(self._average(grids.multiplied(first, second)), apart)

    def _call(self, node: Call) -> Written:
        name, _, indices = self._resolved(node.head)
        arguments = list(map(self._number, node.arguments))
        order = (node.head.args[0] if node.head.args else node.head).name.count("'")
        name = name.replace("'", "", order)
        if not order:
            return self._sample(name, node.separators, arguments + indices)
        if len(arguments) != 1 or order > HIGHEST_ORDER:
            raise Unreadable("a prime on a function of several arguments names no variable")
        body = self._sample(name, "", [_ARGUMENT, *indices])
        for _ in range(order):
            body = terms.slope(body, _ARGUMENT)
        return At.of(body, {_ARGUMENT: arguments[0]})

    def _sample(self, name: str, separators: str, arguments: list[Expr]) -> Expr:
        stem = name.replace(INVERSE, "")
        sort = found if isinstance(found := self.context.sorts.get(f"{stem}()"), sorts.Function) else None

        def sample(name: str, values: list[Expr]) -> Expr:
            if sort and sort.invertible and len(values) == 1:
                return (samples.rising if name == stem else samples.inverse_of_rising)(stem, values[0])
            return samples.wave(name + separators, values, decaying=bool(sort and sort.decays))

        if stem + separators not in self.functions:
            self.functions[stem + separators] = sample(
                stem, [real(f"x{i + 1}") for i in range(len(arguments))]
            )
        return sample(name, arguments)

    def _sum(self, node: Any) -> Written:
        parts = list(map(self._written, node.args))
        return grids.added(*parts) if any(type(part) is Grid for part in parts) else with_args(node, parts)

    def _product(self, node: Any) -> Written:
        parts = list(map(self._written, node.args))
        return (
            grids.multiplied(*parts) if any(type(part) is Grid for part in parts) else with_args(node, parts)
        )

    def _power(self, node: Any) -> Written:
        base, exponent = self._written(node.args[0]), self._number(node.args[1])
        if not isinstance(base, Grid):
            return with_args(node, (base, exponent))
        if not exponent.is_Integer or abs(exponent) > 12:
            raise Misfit
        return grids.power(base, int(exponent))

    def _size(self, node: Any) -> Written:
        """Bars are a determinant around a square matrix, and a norm around anything else."""
        if not isinstance(value := self._written(node.args[0]), Grid):
            return built(sympy.Abs, value)
        if isinstance(node, sympy.Abs) and 1 not in grids.shape(value):
            return grids.determinant(value)
        return terms.raised(grids.total(terms.raised(built(sympy.Abs, x), 2) for x in value), S.Half)

    def _of_matrix(self, node: Any, operation: Callable[[Written], Written]) -> Written:
        return operation(self._written(node.args[0]))

    def _identity(self, node: Any) -> Written:
        return grids.identity(int(self.of(node.args[0])))

    def _variable(self, node: Basic) -> Basic:
        if not (variable := self._number(node)).is_Symbol:
            raise Unreadable(f"{node.name} is a variable here, and something else besides")
        return variable

    def _linear(self, node: Any) -> Written:
        """A sum, an integral, a limit or a substitution acts on each entry."""
        for variable in terms.bound_by(node):
            self._variable(variable)
        body, rest = self._written(node.args[0]), list(map(self._number, node.args[1:]))
        if isinstance(node, sympy.Integral) and len(rest[0].args) == 1:
            x = self._variable(node.args[1].args[0])
            rest = [built(Tuple, x, _START, x)]
        if isinstance(node, sympy.Product) and isinstance(body, Grid):
            raise Misfit
        return grids.each(lambda entry: with_args(node, (entry, *rest)), body)

    def _at(self, node: Any) -> Written:
        """Only a number can be the value of a variable, so a matrix is put in as text is."""
        body, variables, values = node.args
        if any(isinstance(self._written(part), Grid) for part in (*variables, *values)):
            return self._written(terms.mapped(body, dict(zip(variables, values, strict=True)).get))
        return self._linear(node)

    def _derivative(self, node: Any) -> Written:
        body = self._written(node.args[0])
        for variable, order in (pair.args for pair in node.args[1:]):
            if isinstance(written := self._written(variable), Grid):
                raise Unreadable("a derivative by a vector or a matrix is not computed")
            for _ in range(int(order)):
                body = grids.each(partial(_slope, written), body)
        return body


def _drawn(name: str, indices: list[Expr]) -> Expr:
    return built(Entry, Table(name), *indices) if indices else real(name)


def _slope(variable: Expr, body: Expr) -> Expr:
    """A term of a family is moved wherever the indices name it."""
    if variable.is_Symbol:
        return terms.slope(body, variable)
    if not isinstance(variable, Entry):
        raise Unreadable("a derivative with respect to a function is not computed")
    # The indices are held under names of their own, which no sum in the body can capture.
    held = {real(f"the index {place} of {terms.size(body)}"): i for place, i in enumerate(variable.args[1:])}

    def moved(part: Basic) -> Basic | None:
        if not (isinstance(part, Entry) and part.args[0] == variable.args[0]):
            return None
        same = (built(sympy.KroneckerDelta, i, j) for i, j in zip(part.args[1:], held, strict=False))
        return terms.plus(part, terms.times(step, *same))

    step = real(f"{_STEP} {terms.size(body)}")
    return At.of(terms.slope(terms.mapped(body, moved), step), {step: S.Zero, **held})


_RULES: dict[type, Callable[[Specimen, Any], Written]] = {
    **dict.fromkeys((Symbol, Entry), Specimen._name),
    Call: Specimen._call,
    terms.Mean: Specimen._mean,
    **dict.fromkeys((terms.Variance, terms.Covariance), Specimen._covariance),
    sympy.Add: Specimen._sum,
    sympy.Mul: Specimen._product,
    sympy.Pow: Specimen._power,
    **dict.fromkeys((sympy.Abs, terms.Norm), Specimen._size),
    terms.Transpose: partial(Specimen._of_matrix, operation=grids.transposed),
    terms.Trace: partial(Specimen._of_matrix, operation=grids.trace),
    terms.Determinant: partial(Specimen._of_matrix, operation=grids.determinant),
    terms.Identity: Specimen._identity,
    **dict.fromkeys((sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit, terms.Between), Specimen._linear),
    At: Specimen._at,
    sympy.Derivative: Specimen._derivative,
}

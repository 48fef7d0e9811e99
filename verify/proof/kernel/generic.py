"""A specimen that stands for every case: each entry, term and partial derivative is an indeterminate."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

import sympy
from sympy import Basic, Expr, S, Tuple
from sympy.core.symbol import Str

from workings.derivations.calculus.slopes import Partial
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.shorthands import Shorthand
from workings.derivations.formulas.sorts import Property
from workings.derivations.formulas.terms import DrawnFamily, Entry, built, plus, times
from workings.derivations.matrices import grids
from workings.derivations.matrices.grids import Grid, Written
from workings.derivations.matrices.operations import OPERATIONS
from workings.derivations.matrices.shapes import NUMBER, Shape, Shapes
from workings.derivations.matrices.words import POSITIVE
from workings.verify.proof.kernel.theorems import Refused, require
from workings.verify.witness import fields
from workings.verify.witness.specimens import Specimen

SYMMETRIC = "[symmetric]"  # marks the table of a symmetric matrix

# Every matrix that has one of these properties is built by its construction.
_PATTERNS = {
    Property.SYMMETRIC,
    Property.HERMITIAN,
    Property.SKEW,
    Property.DIAGONAL,
    Property.LOWER,
    Property.UPPER,
}
_EXACT = (Entry, terms.Call, terms.At, terms.Block, Shorthand, *OPERATIONS, *fields.OPERATORS)


class Generic(Specimen):
    """A matrix of fixed size is written out. One of any size is a family, and its products are sums."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, variant=0)
        self._shapes, self._fresh = Shapes(dict(context.sorts), []), count()

    def shape(self, node: Basic) -> Shape:
        """The numbers of rows and columns."""
        if terms.MatrixName not in terms.kinds(node) and not terms.is_typed(node):
            return NUMBER
        rows, columns = (self.context.expanded(size).doit() for size in self._shapes.of(node).shape or NUMBER)
        return rows, columns

    def is_open(self, node: Basic) -> bool:
        """Whether a size of it is a symbol."""
        return isinstance(node, Expr) and not all(size.is_Integer for size in self.shape(node))

    def written(self, node: Any) -> Any:
        """As for any specimen. It refuses whatever a specimen only samples, such as an expectation."""
        require(not isinstance(node, terms.Term) or isinstance(node, _EXACT))
        if isinstance(node, sympy.Integral):  # that of a joint law is taken over its whole table
            x, *ends = map(exact, node.args[1])
            require(len(node.args) == 2 or not self.tabled)
            require(ends in ([], [-sympy.oo, sympy.oo]) if x in self.tabled else ends)
        if not isinstance(node, Entry) and any(map(self.is_open, node.args)):
            require(self.shape(node) == NUMBER)
            return self.entry(node, S.One, S.One)
        return super().written(node)

    def _matrix(self, sort: sorts.Matrix, entry: Callable[[str], Expr]) -> Written:
        """To forget a property is safe."""
        if Property.ROTATION in sort.properties and not sort.complex and sort.rows == sort.columns in (2, 3):
            w, z, x, y = (entry(f"[{part}]") for part in "wzxy")
            turned = _rotation(w, x, y, z) if sort.rows == 3 else _rotation(w, S.Zero, S.Zero, z)
            return grids.grid(sort.rows, sort.rows, lambda i, j: grids.rows_of(turned)[i][j])
        kept = sort.properties & _PATTERNS
        if not kept and sort.properties & POSITIVE:
            kept = frozenset([Property.HERMITIAN if sort.complex else Property.SYMMETRIC])
        return super()._matrix(replace(sort, properties=frozenset(sorted(kept)[:1])), entry)

    def _sample(self, name: str, sort: sorts.Function, separators: str, arguments: list[Expr]) -> Written:
        def value(mark: str) -> Expr:
            return Partial(Str(f"{name}()[{separators}{mark}"), Tuple(*[0] * len(arguments)), *arguments)

        return self._matrix(sort.value, value) if isinstance(sort.value, sorts.Matrix) else value("")

    def index(self) -> Expr:
        """An index that nothing else is called."""
        return terms.real(f"the place {next(self._fresh)}")

    def _summed(self, size: Expr, term: Callable[[Expr], Expr]) -> Expr:
        if size == 1:
            return term(S.One)
        index = self.index()
        return built(sympy.Sum, term(index), built(Tuple, index, S.One, size))

    def entry(self, node: Any, i: Expr, j: Expr) -> Expr:
        """An entry of a formula of any size."""
        if not self.is_open(node) and not any(map(self.is_open, node.args)):
            require(self.shape(node) == NUMBER)
            return self.written(node)
        if isinstance(node, terms.MatrixName | Entry):
            return self._of_name(node, i, j)
        if rule := _RULES.get(type(node)):
            return rule(self, node, i, j)
        require(len(node.args) == 1 and isinstance(node, sympy.Function | Shorthand))
        inner = self.entry(node.args[0], i, j)
        return node.meaning(inner) if isinstance(node, Shorthand) else terms.with_args(node, [inner])

    def _of_name(self, node: Any, i: Expr, j: Expr) -> Expr:
        name, sort, indices = self._resolved(node)
        value = sorts.value_sort(sort)
        assert isinstance(value, sorts.Matrix)
        if Property.DIAGONAL in value.properties:
            return times(_delta(i, j), built(Entry, DrawnFamily(f"{name}[]"), *indices, i))
        symmetric = Property.SYMMETRIC in value.properties or (
            value.properties & POSITIVE and not value.complex
        )
        return built(
            Entry, DrawnFamily(name + (SYMMETRIC if symmetric and not indices else "[]")), *indices, i, j
        )

    def _of_product(self, node: Any, i: Expr, j: Expr) -> Expr:
        """A run of factors that makes a number may stand anywhere."""
        scales, runs = list[Expr](), list[list[Expr]]()
        for factor in node.args:
            if self.shape(factor) == NUMBER:
                scales.append(self.written(factor))
                continue
            joins = runs and self.shape(runs[-1][-1])[1] == self.shape(factor)[0]
            runs.append([*(runs.pop() if joins else []), factor])
            if (self.shape(runs[-1][0])[0], self.shape(factor)[1]) == NUMBER:
                scales.append(self._chain(runs.pop(), S.One, S.One))
        require(len(runs) < 2)
        return times(*scales, *(self._chain(run, i, j) for run in runs))

    def _chain(self, factors: list[Expr], i: Expr, j: Expr) -> Expr:
        first, *rest = factors
        if not rest:
            return self.entry(first, i, j)
        return self._summed(
            self.shape(first)[1], lambda k: times(self.entry(first, i, k), self._chain(rest, k, j))
        )

    def _squares(self, matrix: Expr) -> Expr:
        rows, columns = self.shape(matrix)

        def square(i: Expr, j: Expr) -> Expr:
            return terms.raised(built(sympy.Abs, self.entry(matrix, i, j)), 2)

        return self._summed(rows, lambda i: self._summed(columns, lambda j: square(i, j)))

    def _of_norm(self, node: Any, i: Expr, j: Expr) -> Expr:
        require(len(node.args) == 1)
        return terms.raised(self._squares(node.args[0]), S.Half)

    def _of_power(self, node: Any, i: Expr, j: Expr) -> Expr:
        require(node.exp.is_Integer and 0 < node.exp < 5)
        return self._chain([node.base] * int(node.exp), i, j)

    def _of_element(self, node: Any, i: Expr, j: Expr) -> Expr:
        matrix, *places = node.args
        places = list(map(self.written, places))
        if len(places) == 1:
            places = [S.One, *places] if self.shape(matrix)[0] == 1 else [*places, S.One]
        return self.entry(matrix, *places)

    def _of_diagonal(self, node: Any, i: Expr, j: Expr) -> Expr:
        if self.shape(node.args[0])[1] == 1:
            return times(_delta(i, j), self.entry(node.args[0], i, S.One))
        return self.entry(node.args[0], i, i)

    def _of_softmax(self, node: Any, i: Expr, j: Expr) -> Expr:
        def power(k: Expr) -> Expr:
            return built(sympy.exp, self.entry(node.args[0], k, S.One))

        return terms.over(power(i), self._summed(self.shape(node)[0], power))

    def _of_gradient(self, node: Any, i: Expr, j: Expr) -> Expr:
        body, name = node.args
        sort = self.context.sorts.get(getattr(name, "name", ""))
        if not isinstance(sort, sorts.Matrix) or sort.properties or sort.complex:
            raise Refused
        if self.shape(body) == NUMBER:
            return fields.slope(self.entry(name, i, j), self.written(body))
        return fields.slope(self.entry(name, j, S.One), self.entry(body, i, S.One))


def _delta(i: Expr, j: Expr) -> Expr:
    return built(sympy.KroneckerDelta, i, j)


def _rotation(w: Expr, x: Expr, y: Expr, z: Expr) -> Written:
    """Every rotation of space is that of a quaternion."""
    skew = Grid(((S.Zero, -z, y), (z, S.Zero, -x), (-y, x, S.Zero)))
    change = grids.added(grids.scaled(w, skew), grids.multiplied(skew, skew))
    return grids.added(grids.identity(3), grids.scaled(2 / (w**2 + x**2 + y**2 + z**2), change))


_RULES: dict[type, Callable[[Generic, Any, Expr, Expr], Expr]] = {
    sympy.Add: lambda it, node, i, j: plus(*(it.entry(part, i, j) for part in node.args)),
    sympy.Mul: Generic._of_product,
    sympy.Pow: Generic._of_power,
    sympy.Sum: lambda it, node, i, j: built(
        sympy.Sum, it.entry(node.args[0], i, j), *map(it.written, node.args[1:])
    ),
    terms.Transpose: lambda it, node, i, j: it.entry(node.args[0], j, i),
    terms.Adjoint: lambda it, node, i, j: built(sympy.conjugate, it.entry(node.args[0], j, i)),
    terms.Hadamard: lambda it, node, i, j: times(*(it.entry(part, i, j) for part in node.args)),
    terms.Dot: lambda it, node, i, j: it._chain([terms.Transpose(node.args[0]), node.args[1]], i, j),
    terms.Trace: lambda it, node, i, j: it._summed(
        it.shape(node.args[0])[0], lambda k: it.entry(node.args[0], k, k)
    ),
    terms.Identity: lambda it, node, i, j: _delta(i, j),
    terms.Ones: lambda it, node, i, j: S.One,
    terms.Zeros: lambda it, node, i, j: S.Zero,
    terms.Norm: Generic._of_norm,
    terms.Element: Generic._of_element,
    terms.Diag: Generic._of_diagonal,
    terms.Softmax: Generic._of_softmax,
    terms.Gradient: Generic._of_gradient,
    terms.Hessian: lambda it, node, i, j: it.entry(
        terms.Gradient(terms.Gradient(*node.args), node.args[1]), i, j
    ),
}

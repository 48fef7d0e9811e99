"""The shape of each part of a formula, with sizes that are symbols. Shapes that do not fit are an error."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any, NamedTuple, NoReturn

import sympy
from sympy import Basic, Expr, S, Symbol

from workings.derivations.errors import InputError
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Definition
from workings.derivations.formulas.declarations import is_unstated, unstated_size
from workings.derivations.formulas.terms import Call, Entry, MatrixName, built, with_args
from workings.derivations.printing import text

Shape = tuple[Expr, Expr]
NUMBER: Shape = (S.One, S.One)


class ShapeError(InputError):
    """The shapes in a formula do not fit."""


class Shaped(NamedTuple):
    """A formula and its shape. A 0 or an O(…) has none, as it fits any."""

    formula: Any
    shape: Shape | None


class Shapes:
    """Checks formulas under some sorts, and settles the sizes that were not stated.

    It gives each formula back with its matrices marked: A⁻¹ as an inverse, |A| as a determinant, and I sized.
    """

    def __init__(self, known: dict[str, sorts.Sort], definitions: list[Definition]) -> None:
        self.sorts = dict(known)
        self.waiting = {sort_key(fact.name): fact for fact in definitions if not fact.name.is_Pow}
        self.values: dict[Definition, Basic] = {}
        self.settled: dict[Expr, Expr] = {}
        self._fresh = count()
        self._partitions: dict[Expr, list[Expr]] = {}  # the sizes of a matrix's blocks, by their sum
        self._has_blocks = False

    def of(self, node: Any) -> Shaped:
        """The formula and its shape. Raises `ShapeError`."""
        self._has_blocks = self._has_blocks or (node.is_Relational and terms.Block in terms.kinds(node))
        if rule := _RULES.get(type(node)):
            return rule(self, node)
        if node.is_Relational:
            return self._relation(node)
        if not node.args:
            return Shaped(node, None if node is S.Zero else NUMBER)
        parts = [self.of(part) for part in node.args]
        if isinstance(node, Expr) and len(parts) == 1 and parts[0].shape not in (NUMBER, None):
            return self._entrywise(node, parts[0])
        return Shaped(with_args(node, [self._number(part, node) for part in parts]), NUMBER)

    def size(self, size: Expr) -> Expr:
        """A size, with what has been settled put in."""
        while not self.settled.keys().isdisjoint(size.free_symbols):
            size = size.xreplace(self.settled)
        return sympy.expand(size.doit()) if size.args else size

    def unify(self, first: Expr, second: Expr) -> bool:
        """Whether two sizes are the same, or can be made so. A size that was not stated is never 1."""
        parts = self._partitions.get(first, []), self._partitions.get(second, [])
        if parts[0] and len(parts[0]) == len(parts[1]) and self.size(first) != self.size(second):
            return all(map(self.unify, *parts))
        first, second = self.size(first), self.size(second)
        for open_, other in ((first, second), (second, first)):
            if first != second and is_unstated(open_) and other != 1 and not other.has(open_):
                self.settled[open_] = other
                return True
        return bool(first == second)

    def _new_size(self) -> Expr:
        return unstated_size("a part", str(next(self._fresh)))

    def _described(self, part: Shaped) -> str:
        if part.shape in (NUMBER, None):
            return f"{text(part.formula)} is a number"
        sizes = (
            "?" if any(map(is_unstated, s.free_symbols)) else text(s)
            for s in map(self.size, part.shape or ())
        )
        return f"{text(part.formula, as_written=True)} is {'×'.join(sizes)}"

    def _fail(self, where: Basic, *parts: Shaped, need: str = "") -> NoReturn:
        found = " and ".join(map(self._described, parts))
        raise ShapeError(
            f"the shapes do not fit in {text(where, as_written=True)}: {found}{need and f', not {need}'}"
        )

    def _number(self, part: Shaped, where: Basic) -> Any:
        if part.shape not in (NUMBER, None):
            self._fail(where, part, need="a number")
        return part.formula

    def _alike(self, where: Basic, parts: list[Shaped]) -> Shape | None:
        shaped = [(part, part.shape) for part in parts if part.shape]
        for part, shape in shaped[1:]:
            if not all(map(self.unify, shaped[0][1], shape)):
                self._fail(where, shaped[0][0], part)
        return shaped[0][1] if shaped else None

    def _square(self, part: Shaped, where: Basic) -> Shape:
        if part.shape and not self.unify(*part.shape):
            self._fail(where, part, need="square")
        return part.shape or NUMBER

    def _vector(self, part: Shaped, where: Basic, length: Expr | None = None) -> Expr:
        rows, columns = part.shape or NUMBER
        if columns != 1 or (length is not None and not self.unify(rows, length)):
            self._fail(where, part, need=f"a vector{f' of {length} entries' if length else ''}")
        return rows

    def _name(self, node: Any) -> Shaped:
        key = sort_key(node)
        if fact := self.waiting.pop(key, None):
            self._define(key, fact)
        elif key.removeprefix("bold ") == "I" and key not in self.sorts and self.has_matrices:
            return self.of(terms.Identity(self._new_size()))
        sort = self.sorts.get(key)
        if isinstance(random := getattr(sort, "term", sort), sorts.Random) and random.law is not None:
            self._draw(key, random)
        value = sorts.value_sort(self.sorts.get(key))
        if not isinstance(value, sorts.Matrix):
            return Shaped(node, NUMBER)
        return Shaped(MatrixName(node.name) if node.is_Symbol else node, (value.rows, value.columns))

    @property
    def has_matrices(self) -> bool:
        """Whether any name is, or is defined as, a matrix."""
        written = any(terms.Block in terms.kinds(fact.value) for fact in self.waiting.values())
        return (
            self._has_blocks
            or written
            or any(isinstance(sorts.value_sort(sort), sorts.Matrix) for sort in self.sorts.values())
        )

    def _take_shape(self, key: str, found: Shaped, name: Basic) -> None:
        """Give a name the shape of its value, which must be the one that it was declared with."""
        sort = self.sorts.get(key)
        if isinstance(declared := sorts.value_sort(sort), sorts.Matrix):
            self._alike(name, [Shaped(name, (declared.rows, declared.columns)), found])
        elif found.shape not in (NUMBER, None):
            self.sorts[key] = sorts.with_value(sort, sorts.Matrix(*found.shape or NUMBER))

    def _define(self, key: str, fact: Definition) -> None:
        found = self.of(fact.value)
        self.values[fact] = found.formula
        self._take_shape(key, found, fact.name)

    def define_the_rest(self) -> None:
        """Check the definitions that no formula has used."""
        while self.waiting:
            self._define(*self.waiting.popitem())

    def _draw(self, key: str, random: sorts.Random) -> None:
        sort = self.sorts.pop(key)  # a Density is written in its variable's own name
        law = self.of(random.law)
        marked = replace(random, law=law.formula)
        self.sorts[key] = replace(sort, term=marked) if isinstance(sort, sorts.Family) else marked
        self._take_shape(key, law, terms.real(key))

    def _law(self, node: Any) -> Shaped:
        """A law of vectors has a vector, or a covariance matrix, among its parameters."""
        parts = [self.of(part) for part in node.args[1:]]
        heights = [
            Shaped(part.formula, (part.shape[0], S.One)) for part in parts if part.shape not in (NUMBER, None)
        ]
        return Shaped(
            with_args(node, [node.args[0], *(p.formula for p in parts)]), self._alike(node, heights) or NUMBER
        )

    def _call(self, node: Call) -> Shaped:
        arguments = [self.of(part) for part in node.arguments]
        fact = self.waiting.get(sort_key(node))
        for parameter, argument in zip(fact.name.args[2:] if fact else (), arguments, strict=False):
            self._take_shape(parameter.name, argument, parameter)
        return self._name(with_args(node, [*node.args[:2], *(part.formula for part in arguments)]))

    def _entrywise(self, node: Any, part: Shaped) -> Shaped:
        """A function acts on each entry of a vector. Of a matrix, only some have one meaning."""
        rows, columns = part.shape or NUMBER
        if isinstance(node, sympy.Abs):
            square = 1 not in (rows, columns) and self._square(part, node)
            return Shaped((terms.Determinant if square else terms.Norm)(part.formula), NUMBER)
        if isinstance(node, sympy.exp) and 1 not in (rows, columns):
            return Shaped(terms.MatrixExponential(part.formula), self._square(part, node))
        if isinstance(node, sympy.log) and 1 not in (rows, columns):
            self._fail(node, part, need="a number or a vector")
        return Shaped(with_args(node, [part.formula]), part.shape)

    def _relation(self, node: Any) -> Shaped:
        parts = [self.of(part) for part in node.args[:2]]
        shape = self._alike(node, parts)
        if isinstance(node, terms.Link) and node.sign in "≻⪰":
            self._square(Shaped(parts[0].formula, shape), node)
        elif node.is_Relational and node.rel_op[0] in "<>":
            self._number(Shaped(parts[0].formula, shape), node)
        return Shaped(with_args(node, [*(part.formula for part in parts), *node.args[2:]]), NUMBER)

    def _sum(self, node: Any) -> Shaped:
        parts = [self.of(part) for part in node.args]
        return Shaped(with_args(node, [part.formula for part in parts]), self._alike(node, parts))

    def _product(self, node: Any) -> Shaped:
        """A run of factors that makes a number, as xᵀy does, may stand anywhere."""
        parts = [self.of(part) for part in node.args]
        waiting: list[tuple[Expr, Shape]] = []
        for formula, shape in (
            (part.formula, part.shape) for part in parts if part.shape not in (NUMBER, None)
        ):
            assert shape
            if waiting and self.unify(waiting[-1][1][1], shape[0]):
                before, (rows, _) = waiting.pop()
                formula, shape = terms.times(before, formula), (rows, shape[1])
            waiting += [(formula, shape)] * (shape != NUMBER)
        if len(waiting) > 1:
            self._fail(node, *(Shaped(*part) for part in waiting[:2]))
        unshaped = not waiting and any(part.shape is None for part in parts)
        found = waiting[0][1] if waiting else None if unshaped else NUMBER
        return Shaped(with_args(node, [part.formula for part in parts]), found)

    def _power(self, node: Any) -> Shaped:
        base, exponent = map(self.of, node.args)
        if node.base is S.Exp1 and exponent.shape not in (NUMBER, None):
            return self._entrywise(built(sympy.exp, node.exp), exponent)
        power = self._number(exponent, node)
        if base.shape in (NUMBER, None):
            return Shaped(with_args(node, (base.formula, power)), NUMBER)
        shape = self._square(base, node)
        if power.is_Integer and power < 0:
            inverse = terms.Inverse(base.formula)
            return Shaped(inverse if power == -1 else terms.raised(inverse, -power), shape)
        return Shaped(with_args(node, (base.formula, power)), shape)

    def _unary(self, node: Any, shape_of: Callable[["Shapes", Shaped, Basic], Shape | None]) -> Shaped:
        """An operation whose other arguments are numbers, ranges or conditions."""
        first, rest = self.of(node.args[0]), [self.of(part).formula for part in node.args[1:]]
        return Shaped(with_args(node, [first.formula, *rest]), shape_of(self, first, node))

    def _binary(
        self, node: Any, shape_of: Callable[["Shapes", Shaped, Shaped, Basic], Shape | None]
    ) -> Shaped:
        first, second = self.of(node.args[0]), self.of(node.args[1])
        return Shaped(with_args(node, [first.formula, second.formula]), shape_of(self, first, second, node))

    def _tuple(self, node: Any) -> Shaped:
        return Shaped(with_args(node, [self.of(part).formula for part in node.args]), NUMBER)

    def _norm(self, node: Any) -> Shaped:
        """The 2-norm of a vector is its plain norm."""
        part = self.of(node.args[0])
        if len(node.args) > 1 and 1 not in (part.shape or NUMBER):
            raise InputError(f"in {text(node)}: of the norms of a matrix, only that of Frobenius is computed")
        return Shaped(terms.Norm(part.formula, *(order for order in node.args[1:] if order != 2)), NUMBER)

    def _vector_product(self, node: Any) -> Shaped:
        """A dot or a cross between anything but two vectors is the plain product."""
        parts = [self.of(part) for part in node.args]
        if not all(part.shape and part.shape[1] == 1 != part.shape[0] for part in parts):
            return self._product(terms.times(*(part.formula for part in parts)))
        shape = self._alike(node, parts)
        if crossed := isinstance(node, terms.Cross):
            self._vector(parts[0], node, S(3))
        return Shaped(with_args(node, [part.formula for part in parts]), shape if crossed else NUMBER)

    def _block(self, node: Any) -> Shaped:
        rows = [[self.of(cell) for cell in row] for row in node.args]
        sizes = []
        for side, lines in enumerate((rows, list(zip(*rows, strict=True)))):
            found = [
                self._alike(node, [Shaped(c.formula, c.shape and (c.shape[side],) * 2) for c in line])
                for line in lines
            ]
            sizes.append([shape[0] if shape else S.One for shape in found])
            if len(found) > 1 and (total := sympy.Add(*sizes[-1])).is_Add:
                self._partitions[total] = sizes[-1]
        cells = (
            sympy.Tuple(*(_sized(cell, height, width) for cell, width in zip(row, sizes[1], strict=True)))
            for row, height in zip(rows, sizes[0], strict=True)
        )
        return Shaped(terms.Block(*cells), (sum(sizes[0]), sum(sizes[1])))

    def _cases(self, node: Any) -> Shaped:
        values = [self.of(pair.args[0]) for pair in node.args]
        pairs = (
            with_args(old, (new.formula, self.of(old.args[1]).formula))
            for old, new in zip(node.args, values, strict=True)
        )
        return Shaped(with_args(node, list(pairs)), self._alike(node, values))

    def _derivative(self, node: Any) -> Shaped:
        body, variable = self.of(node.args[0]), self.of(node.args[1][0])
        if isinstance(variable.formula, terms.Transpose):  # ∂f/∂xᵀ has a column for each entry of x
            gradient = terms.Gradient(body.formula, variable.formula.args[0])
            return self.of(terms.Transpose(gradient) if body.shape == NUMBER else gradient)
        if variable.shape == NUMBER:
            return Shaped(with_args(node, [body.formula, *node.args[1:]]), body.shape)
        return self.of(terms.Gradient(body.formula, variable.formula))

    def _gradient(self, body: Shaped, variable: Shaped, node: Basic) -> Shape | None:
        if body.shape in (NUMBER, None) or variable.shape == NUMBER:
            return body.shape if variable.shape == NUMBER else variable.shape
        return self._vector(body, node), self._vector(variable, node)

    def _field(self, body: Shaped, variable: Shaped, node: Basic) -> Shape | None:
        if isinstance(node, terms.Laplacian):
            return body.shape
        if isinstance(node, terms.Hessian):
            self._number(body, node)
            return (self._vector(variable, node),) * 2
        self._vector(body, node, self._vector(variable, node, S(3) if isinstance(node, terms.Curl) else None))
        return body.shape if isinstance(node, terms.Curl) else NUMBER

    def _diagonal(self, part: Shaped, node: Basic) -> Shape:
        rows, columns = part.shape or NUMBER
        return (rows, rows) if columns == 1 else (self._square(part, node)[0], S.One)

    def _element(self, part: Shaped, node: Basic) -> Shape:
        if part.shape in (NUMBER, None) or len(node.args) != 3 - (1 in (part.shape or NUMBER)):
            self._fail(node, part, need="a vector" if len(node.args) == 2 else "a matrix")
        return NUMBER


def _sized(cell: Shaped, height: Expr, width: Expr) -> Expr:
    return (
        terms.Zeros(height, width) if cell.formula is S.Zero and (height, width) != NUMBER else cell.formula
    )


def sort_key(name: Any) -> str:
    """The name under which the sort of a symbol, a term of a family or a function is kept."""
    if isinstance(name, Call):
        return f"{name.stem.name}()"
    return name.family if isinstance(name, Entry) else name.name


def _unary(shape_of: Any) -> Callable[[Shapes, Any], Shaped]:
    return partial(Shapes._unary, shape_of=shape_of)


def _binary(shape_of: Any) -> Callable[[Shapes, Any], Shaped]:
    return partial(Shapes._binary, shape_of=shape_of)


def _sizes(part: Shaped) -> Shape:
    return part.shape or NUMBER


def _transposed(shapes: Shapes, node: Any) -> Shaped:
    part = shapes.of(node.args[0])
    return part if part.formula is S.Zero else Shaped(with_args(node, [part.formula]), _sizes(part)[::-1])


_LINEAR = (sympy.Sum, sympy.Integral, sympy.Limit, terms.At, terms.Between, terms.Mean)
_RULES: dict[type, Callable[[Shapes, Any], Shaped]] = {
    **dict.fromkeys((Symbol, MatrixName, Entry), Shapes._name),
    Call: Shapes._call,
    sympy.Add: Shapes._sum,
    sympy.Mul: Shapes._product,
    sympy.Pow: Shapes._power,
    sympy.Tuple: Shapes._tuple,
    sympy.Piecewise: Shapes._cases,
    sympy.Derivative: Shapes._derivative,
    terms.Link: Shapes._relation,
    terms.NamedLaw: Shapes._law,
    terms.Block: Shapes._block,
    terms.Norm: Shapes._norm,
    **dict.fromkeys((terms.Dot, terms.Cross), Shapes._vector_product),
    **dict.fromkeys(_LINEAR, _unary(lambda _, part, node: part.shape)),
    **dict.fromkeys((terms.Transpose, terms.Adjoint), _transposed),
    terms.Pseudoinverse: _transposed,
    **dict.fromkeys((terms.Inverse, terms.MatrixExponential, sympy.Product), _unary(Shapes._square)),
    **dict.fromkeys((terms.Trace, terms.Determinant), _unary(lambda it, *rest: it._square(*rest) and NUMBER)),
    terms.Variance: _unary(lambda it, part, node: (it._vector(part, node),) * 2),
    terms.Covariance: _binary(lambda it, a, b, node: (it._vector(a, node), it._vector(b, node))),
    terms.Density: _binary(lambda it, law, x, node: it._alike(node, [law, x]) and NUMBER),
    terms.Order: _unary(lambda *_: None),
    terms.Identity: lambda _, node: Shaped(node, (node.args[0], node.args[0])),
    terms.Zeros: lambda _, node: Shaped(node, node.args),
    terms.Ones: lambda _, node: Shaped(node, (node.args[0], S.One)),
    terms.Vec: _unary(lambda _, part, node: (sympy.prod(_sizes(part)), S.One)),
    terms.Diag: _unary(Shapes._diagonal),
    terms.Element: _unary(Shapes._element),
    terms.Skew: _unary(lambda it, part, node: (it._vector(part, node, S(3)),) * 2),
    terms.Softmax: _unary(lambda it, part, node: (it._vector(part, node), S.One)),
    terms.Kronecker: _binary(lambda _, a, b, node: tuple(map(sympy.Mul, _sizes(a), _sizes(b)))),
    terms.Hadamard: _binary(lambda it, a, b, node: it._alike(node, [a, b])),
    terms.Gradient: _binary(Shapes._gradient),
    **dict.fromkeys((terms.Hessian, terms.Divergence, terms.Curl, terms.Laplacian), _binary(Shapes._field)),
    terms.Extremum: lambda it, node: _extremum(it, node),
}


def _extremum(shapes: Shapes, node: Any) -> Shaped:
    body, variable, condition = map(shapes.of, node.args[:3])
    parts = [shapes._number(body, node), variable.formula, condition.formula, node.args[3]]
    return Shaped(with_args(node, parts), variable.shape if node.args[3].name.startswith("arg") else NUMBER)

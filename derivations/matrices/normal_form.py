"""A typed formula, read into the algebra of matrices of any size."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Expr, I, S, Symbol

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.terms import Call, Entry, MatrixName
from workings.derivations.matrices import numbers
from workings.derivations.matrices.algebra import Algebra, Letter, Polynomial, identity, minus, number, plus
from workings.derivations.matrices.determinants import determinant
from workings.derivations.matrices.differentials import Differential
from workings.derivations.matrices.grids import Misfit
from workings.derivations.matrices.shapes import NUMBER, Shapes
from workings.derivations.matrices.writing import Writer

_BINDERS = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit)


class NormalForm:
    """Reads formulas whose definitions have been put in. Raises `Unreadable` where it has no rule.

    If `folding`, a sum stays one letter, as its author bracketed it. That is tidier, and proves less.
    """

    def __init__(self, context: Context, *, folding: bool = False) -> None:
        self.context, self.folding = context, folding
        self.algebra, self.numbers = Algebra(self.number), numbers.Numbers(context)
        self.sorts = dict(context.sorts)
        self.inverted: list[Basic] = []  # matrices whose inverses a derivative has brought in
        self.live: list[Letter] = []  # a sum that holds one of these is never folded
        self.known: dict[Basic, Polynomial] = {}
        self.algebra.is_complex = any(sorts.value_sort(sort).complex for sort in self.sorts.values())

    def of(self, node: Any) -> Polynomial:
        """The normal form."""
        if (found := self.known.get(node)) is None:
            found = self.known[node] = _RULES.get(type(node), NormalForm._function)(self, node)
        return found

    def number(self, node: Basic) -> Expr:
        """The normal form of a number."""
        return self.algebra.reduced(self.of(node)).number

    def written(self, matrix: Polynomial) -> Expr:
        """A term for a normal form."""
        return Writer(self.algebra, self.numbers.meanings).of(matrix)

    def complete(self, effort: int) -> None:
        """Draw consequences of the equations, which what is read from now on will use."""
        self.algebra.rewriting.complete(effort)
        self.known.clear()

    def assume(self) -> list[Basic]:
        """Use the context's equations between matrices. It gives the conditions that are about numbers."""
        found = []
        for fact in self.context.conditions:
            with suppress(Unreadable):
                found += self._assumed(self.context.expanded(fact.statement))
        return found

    def _assumed(self, statement: Any) -> list[Basic]:
        algebra = self.algebra
        if not (statement.is_Relational or getattr(statement, "sign", "") == "≻"):
            return []
        if not terms.kinds(statement).isdisjoint((Call, *_DERIVATIVES)):
            return []
        gap = minus(*map(self.of, statement.args[:2]))
        if not statement.is_Relational:
            algebra.inverse(gap)
            return [sympy.Gt(determinant(algebra, gap), 0, evaluate=False)]
        if gap.is_number:
            return self._assumed_of_numbers(statement, gap.number)
        if statement.is_Equality:
            for form in (gap, algebra.transposed(gap), algebra.adjoint(gap)):
                algebra.equate(form, number(S.Zero))
        elif statement.rel_op == "!=":
            size = algebra.trace(algebra.times(algebra.adjoint(gap), gap))
            algebra.take_nonzero(size)
            return [sympy.Gt(numbers.parts(size)[0], 0, evaluate=False)]
        return []

    def _assumed_of_numbers(self, statement: Any, gap: Expr) -> list[Basic]:
        if statement.rel_op in ("<", ">", "!="):
            self.algebra.take_nonzero(gap)
            for one, other in (statement.args, statement.args[::-1]):
                if isinstance(one, terms.Determinant) and other == 0:
                    self.algebra.inverse(self.of(one.args[0]))
        if not gap.has(I):
            return [terms.with_args(statement, [gap, S.Zero])]
        x, y = numbers.parts(gap)
        if statement.rel_op == "!=":
            return [sympy.Gt(x**2 + y**2, 0, evaluate=False)]
        return [terms.with_args(statement, [x, S.Zero]), sympy.Eq(y, 0)]

    def is_number(self, node: Basic) -> bool:
        """Whether a formula is 1×1."""
        return Shapes(self.sorts, []).of(node).shape in (NUMBER, None)

    def _name(self, node: Any) -> Polynomial:
        key = f"{node.stem.name}()" if isinstance(node, Call) else node.name
        if isinstance(node, Entry) and node.family in self.sorts:
            key = node.family
        sort = self.sorts.get(key)
        if isinstance(sort, sorts.Joint):
            raise Unreadable("a joint law has no normal form as a matrix")
        value = sorts.value_sort(sort)
        if isinstance(node, Call):
            return self._call(node, value)
        if isinstance(value, sorts.Matrix):
            return self.algebra.reduced(self.algebra.name(node, value))
        return number(self.numbers.named(node, value))

    def _call(self, node: Call, value: Any) -> Polynomial:
        """An unknown function's value is a name. Its derivatives have none of its properties."""
        if not node.head.is_Symbol:
            raise Unreadable("a family of functions has no normal form")
        head = terms.real(node.stem.name + "'" * node.order)
        call = terms.with_args(node, [head, *node.args[1:]])
        if isinstance(value, sorts.Matrix):
            return self.algebra.name(call, replace(value, properties=frozenset()) if node.order else value)
        found = self.numbers.named(terms.real(sympy.srepr(call)), sorts.Scalar(complex=value.complex))
        self.numbers.meanings[found] = call
        return number(found)

    def _function(self, node: Any) -> Polynomial:
        if not node.args:
            return number(exact(node))
        if isinstance(node, _BINDERS) or not isinstance(node, Expr):
            raise Unreadable(f"{type(node).__name__} has no normal form as a matrix")
        algebra, inner = self.algebra, self.of(node.args[0])
        if isinstance(node, sympy.conjugate):
            return algebra.conjugated(inner)
        if isinstance(node, sympy.re) and not (algebra.is_complex or any(c.has(I) for _, c in inner.terms)):
            return inner
        if isinstance(node, sympy.log) and isinstance(node.args[0], terms.Determinant):
            algebra.inverse(self.of(node.args[0].args[0]))
        return number(numbers.applied(node, list(map(self.number, node.args))))

    def _sum(self, node: Any) -> Polynomial:
        found = plus(*map(self.of, node.args))
        return self.folded(found) if self.folding else found

    def folded(self, matrix: Polynomial) -> Polynomial:
        """The matrix, with one letter for all its terms that are not live."""
        algebra = self.algebra
        fixed = tuple(t for t in matrix.terms if not algebra.has(matrix._replace(terms=(t,)), self.live))
        if len(fixed) < 2:
            return matrix
        inner = matrix._replace(terms=fixed)
        symmetric = frozenset([sorts.Property.SYMMETRIC] * (algebra.transposed(inner) == inner))
        if inner.rows == 1:
            letter = algebra.transposed(self.folded(algebra.transposed(inner)))
        else:
            letter = algebra.letter(Letter("sum", (inner,), *inner[:2], symmetric))
        return plus(letter, minus(matrix, inner))

    def _product(self, node: Any) -> Polynomial:
        return self.algebra.times(*map(self.of, node.args))

    def _power(self, node: Any) -> Polynomial:
        base, exponent = self.of(node.args[0]), self.number(node.args[1])
        if base.is_number:
            if exponent.is_negative:
                self.algebra.take_nonzero(base.number)
            return number(numbers.applied(node, [base.number, exponent]))
        if not (exponent.is_Integer and 0 <= exponent <= 12):
            raise Unreadable("only a small whole power of a matrix has a normal form")
        return self.algebra.times(identity(base.rows), *[base] * int(exponent))

    def _norm(self, node: Any) -> Polynomial:
        if len(node.args) > 1:
            raise Unreadable("only the Euclidean norm has a normal form")
        algebra, matrix = self.algebra, self.of(node.args[0])
        square = algebra.trace(algebra.times(algebra.adjoint(matrix), matrix))
        square = sympy.expand(numbers.parts(square)[0]) if square.has(I) else square
        algebra.facts.append(sympy.Ge(square, 0, evaluate=False))
        return number(sympy.sqrt(square))

    def _determinant(self, node: Any) -> Polynomial:
        return number(determinant(self.algebra, self.of(node.args[0]), searching=not self.folding))

    def _at(self, node: Any) -> Polynomial:
        body, variables, values = node.args
        body = terms.mapped(body, lambda part: self._freely(part) if type(part) in _DERIVATIVES else None)
        return self.of(terms.substituted(body, dict(zip(variables, values, strict=True))))

    def _freely(self, node: Basic) -> Expr:
        """A derivative as a formula, which holds for all matrices, and so may be differentiated again."""
        plain = {key: _unconstrained(sort) for key, sort in self.sorts.items()}
        free = NormalForm(Context(plain), folding=self.folding)
        found = free.written(free.of(node))
        self.inverted += free.inverted
        return found

    def differential(self, body: Basic, variable: Any, step: Expr) -> Expr:
        """The differential of a formula, as written."""
        if not isinstance(variable, Symbol | Entry) or self.algebra.is_complex:
            raise Unreadable("only a derivative by a real name has a normal form")
        if isinstance(variable, Entry) and variable.family in self.sorts:
            raise Unreadable("another term of the family may be the same one")
        body = terms.mapped(body, lambda part: self._freely(part) if type(part) in _DERIVATIVES else None)
        rules = Differential(variable, step, self.is_number)
        found = rules.of(body)
        self.inverted += rules.inverted
        return found

    def _derivative(self, node: Any) -> Polynomial:
        body = node.args[0]
        for variable, order in (pair.args for pair in node.args[1:]):
            if not (order.is_Integer and self.is_number(variable)):
                raise Misfit
            for _ in range(order):
                body = self.differential(body, variable, S.One)
        return self.of(body)

    def new_name(self, name: str, rows: Expr, columns: Expr) -> tuple[MatrixName, Letter]:
        """A live matrix of which nothing is known."""
        self.sorts[name] = sort = sorts.Matrix(rows, columns)
        self.live.append(self.algebra.letters[self.algebra.name(MatrixName(name), sort).terms[0][0][0]])
        return MatrixName(name), self.live[-1]

    def _gradient(self, node: Any) -> Polynomial:
        """If df = tr(Gᵀ dX), G is the gradient, and if df = J dx, J is the Jacobian."""
        algebra, (body, variable) = self.algebra, node.args
        if (point := self.of(variable)).is_number:
            return self.of(self.differential(body, variable, S.One))
        name, step = self.new_name(f"the change of {getattr(variable, 'name', '')}", *point[:2])
        rows = (Shapes(self.sorts, []).of(body).shape or NUMBER)[0]
        change = algebra.reduced(self.of(self.differential(body, variable, name)))
        if self.is_number(body):
            return self.cofactor(change.number, step)
        parts = [Polynomial(sympy.expand(rows), point.rows)]
        for word, c in change.terms:
            if algebra.letters[word[-1]] == step:
                parts.append(algebra.word(word[:-1], point.rows).scaled(c))
            else:
                parts.append(algebra.times(algebra.word(word), algebra.transposed(self.cofactor(c, step))))
        if algebra.has(found := plus(*parts), [step]):
            raise Unreadable("its differential is not of the form J dx")
        return found

    def cofactor(self, linear: Expr, letter: Letter) -> Polynomial:
        """The G for which a number that is linear in a matrix X is tr(GᵀX)."""
        algebra, parts = self.algebra, [Polynomial(letter.rows, letter.columns)]
        atoms = [s for s in sorted(linear.free_symbols, key=str) if algebra.has(number(s), [letter])]
        for atom in atoms:
            kind, form = algebra.meanings[atom]
            word = form.terms[0][0]
            places = [i for i, place in enumerate(word) if algebra.letters[place].parts == letter.parts]
            if kind != "trace" or len(places) != 1:
                raise Unreadable("it is not linear in the change")
            rest = algebra.word(word[places[0] + 1 :] + word[: places[0]], letter.rows)
            turned = algebra.letters[word[places[0]]].turned
            parts.append((rest if turned else algebra.transposed(rest)).scaled(linear.diff(atom)))
        found = algebra.reduced(plus(*parts))
        if algebra.has(found, [letter]) or sympy.expand(linear.xreplace(dict.fromkeys(atoms, S.Zero))) != 0:
            raise Unreadable("it is not linear in the change")
        return found


def _unconstrained(sort: sorts.Sort) -> sorts.Sort:
    value = sorts.value_sort(sort)
    free = replace(value, properties=frozenset()) if isinstance(value, sorts.Matrix) else value
    return sorts.with_value(sort, free)


def _operation(operation: Any) -> Callable[[NormalForm, Any], Polynomial]:
    return lambda it, node: it.algebra.reduced(operation(it.algebra, *map(it.of, node.args)))


_DERIVATIVES = (sympy.Derivative, terms.Gradient, terms.Hessian, terms.Divergence, terms.Laplacian, terms.At)
_RULES: dict[type, Callable[[NormalForm, Any], Polynomial]] = {
    **dict.fromkeys((Symbol, MatrixName, Entry, Call), NormalForm._name),
    sympy.Add: NormalForm._sum,
    sympy.Mul: NormalForm._product,
    sympy.Pow: NormalForm._power,
    sympy.Derivative: NormalForm._derivative,
    terms.Norm: NormalForm._norm,
    terms.Determinant: NormalForm._determinant,
    terms.At: NormalForm._at,
    terms.Gradient: NormalForm._gradient,
    terms.Hessian: lambda it, node: it.of(terms.Gradient(terms.Gradient(*node.args), node.args[1])),
    terms.Divergence: lambda it, node: it.of(terms.Trace(terms.Gradient(*node.args))),
    terms.Laplacian: lambda it, node: it.of(terms.Trace(terms.Hessian(*node.args))),
    terms.Dot: lambda it, node: it.of(terms.times(terms.Transpose(node.args[0]), node.args[1])),
    terms.Transpose: _operation(Algebra.transposed),
    terms.Adjoint: _operation(Algebra.adjoint),
    terms.Inverse: _operation(Algebra.inverse),
    terms.Kronecker: _operation(Algebra.kronecker),
    terms.Vec: _operation(Algebra.vec),
    terms.Trace: lambda it, node: number(it.algebra.trace(it.of(node.args[0]))),
    terms.Block: lambda it, node: it.algebra.blocks([list(map(it.of, row)) for row in node.args]),
    terms.Identity: lambda it, node: identity(sympy.expand(node.args[0])),
    terms.Zeros: lambda it, node: Polynomial(*map(sympy.expand, node.args)),
    terms.Ones: lambda it, node: _ones(it.algebra, node),
}


def _ones(algebra: Algebra, node: Any) -> Polynomial:
    ones = algebra.name(node, sorts.Matrix(node.args[0]))
    algebra.equate(algebra.joined(algebra.transposed(ones), ones), number(algebra.size(ones.rows)))
    return ones

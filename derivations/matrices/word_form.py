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
from workings.derivations.formulas.shorthands import Shorthand
from workings.derivations.formulas.terms import Call, Entry, MatrixName
from workings.derivations.matrices import coefficients, indexed_words, vector_moments
from workings.derivations.matrices.determinants import determinant
from workings.derivations.matrices.differentials import Differential
from workings.derivations.matrices.grids import Misfit
from workings.derivations.matrices.shapes import NUMBER, Shapes
from workings.derivations.matrices.words import Algebra, Letter, Polynomial, identity, minus, number, plus
from workings.derivations.matrices.writing import Writer

_BINDERS = (sympy.Product, sympy.Integral, sympy.Limit)


class NormalForm:
    """Reads formulas whose definitions have been put in. Raises `Unreadable` where it has no rule.

    If `folding`, a sum stays one letter, as its author bracketed it. That is tidier, and proves less.
    """

    def __init__(self, context: Context, *, folding: bool = False) -> None:
        self.context, self.folding = context, folding
        self.algebra, self.numbers = Algebra(self.number), coefficients.Numbers(context)
        self.sorts = dict(context.sorts)
        self.inverted: list[Basic] = []  # matrices whose inverses a derivative has brought in
        self.live: list[Letter] = []  # a sum that holds one of these is never folded
        self.steps: list[Letter] = []  # the changes in differentials
        self.needs: list[Basic] = []  # conditions for an expectation to exist, which were not shown
        self._standing: dict[Basic, Polynomial] = {}
        self._moments: dict[Basic, tuple[Polynomial, Basic | None]] = {}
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
        needs, inverted = len(self.needs), len(self.inverted)
        gap = minus(*map(self.of, statement.args[:2]))
        if (len(self.needs), len(self.inverted)) != (needs, inverted):
            return []
        if statement.is_Equality:
            self._solve_for_moment(gap)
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
            return [sympy.Gt(coefficients.parts(size)[0], 0, evaluate=False)]
        return []

    def _assumed_of_numbers(self, statement: Any, gap: Expr) -> list[Basic]:
        if statement.rel_op in ("<", ">", "!="):
            self.algebra.take_nonzero(gap)
            for one, other in (statement.args, statement.args[::-1]):
                if isinstance(one, terms.Determinant) and other == 0:
                    self.algebra.inverse(self.of(one.args[0]))
        if not gap.has(I):
            return [terms.with_args(statement, [gap, S.Zero])]
        x, y = coefficients.parts(gap)
        if statement.rel_op == "!=":
            return [sympy.Gt(x**2 + y**2, 0, evaluate=False)]
        return [terms.with_args(statement, [x, S.Zero]), sympy.Eq(y, 0)]

    def shape(self, node: Basic) -> tuple[Expr, Expr]:
        """The numbers of rows and columns."""
        rows, columns = Shapes(self.sorts, []).of(node).shape or NUMBER
        return sympy.expand(rows), sympy.expand(columns)

    def is_number(self, node: Basic) -> bool:
        """Whether a formula is 1×1."""
        return self.shape(node) == NUMBER

    def opaque(self, node: Basic, is_complex: bool = False) -> Expr:
        """A symbol for a number of which nothing is known."""
        found = self.numbers.named(terms.real(sympy.srepr(node)), sorts.Scalar(complex=is_complex))
        self.numbers.meanings[found] = node
        return found

    def _name(self, node: Any) -> Polynomial:
        if node in self._standing:
            return self._standing[node]
        if node.args and any(letter.parts[0] in terms.leaves(node) for letter in self.live):
            raise Unreadable("a name would hide that its argument or its index is random")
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
        return number(self.opaque(call, value.complex))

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
        if not inner.is_number or isinstance(node, terms.Softmax):
            return self._of_vector(node, inner)
        if self.folding and isinstance(node, Shorthand) and not algebra.has(inner, self.live):
            return number(self.opaque(node, algebra.is_complex))  # it keeps its author's name
        value = coefficients.applied(node, list(map(self.number, node.args)))
        return number(sympy.expand_log(value) if isinstance(node, sympy.log) and not value.has(I) else value)

    def _of_vector(self, node: Any, inner: Polynomial) -> Polynomial:
        """A function of each entry of a vector, or its diagonal matrix, is a name."""
        algebra, is_diagonal = self.algebra, isinstance(node, terms.Diag)
        known = (
            isinstance(node, sympy.Function | Shorthand | terms.Softmax | terms.Diag) and len(node.args) == 1
        )
        if not known or inner.columns != 1 or inner.is_number or algebra.has(inner, self.live):
            raise Unreadable(f"{type(node).__name__} has no normal form as a matrix")
        qualities = frozenset([sorts.Property.DIAGONAL] * is_diagonal)
        sort = sorts.Matrix(inner.rows, inner.rows if is_diagonal else S.One, qualities, algebra.is_complex)
        found = algebra.name(terms.with_args(node, [self.written(inner)]), sort)
        if is_diagonal:
            algebra.equate(algebra.joined(found, self.of(terms.Ones(inner.rows))), inner)
        return found

    def _hadamard(self, node: Any) -> Polynomial:
        first, second = sorted(node.args, key=lambda part: self.algebra.has(self.of(part), self.live))
        if self.of(first).columns != 1:
            raise Unreadable("an entrywise product of matrices has no normal form")
        return self.of(terms.times(terms.Diag(first), second))

    def _sum(self, node: Any) -> Polynomial:
        found = plus(*map(self.of, node.args))
        return self.folded(found) if self.folding else found

    def folded(self, matrix: Polynomial) -> Polynomial:
        """The matrix, with one letter for all its terms that are not live."""
        algebra = self.algebra
        matrix = plus(
            matrix._replace(terms=()), *(self._unfolded(u).scaled(c) for u, c in algebra.words(matrix))
        )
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

    def _unfolded(self, word: Polynomial) -> Polynomial:
        letters = [self.algebra.letters[place] for place in word.terms[0][0]]
        if len(letters) != 1 or letters[0].kind != "sum":
            return word
        return self.algebra.transposed(letters[0].parts[0]) if letters[0].turned else letters[0].parts[0]

    def _product(self, node: Any) -> Polynomial:
        return self.algebra.times(*map(self.of, node.args))

    def _power(self, node: Any) -> Polynomial:
        base, exponent = self.of(node.args[0]), self.number(node.args[1])
        if base.is_number:
            if exponent.is_negative:
                self.algebra.take_nonzero(base.number)
            return number(coefficients.applied(node, [base.number, exponent]))
        if not (exponent.is_Integer and 0 <= exponent <= 12):
            raise Unreadable("only a small whole power of a matrix has a normal form")
        return self.algebra.times(identity(base.rows), *[base] * int(exponent))

    def _norm(self, node: Any) -> Polynomial:
        if len(node.args) > 1:
            raise Unreadable("only the Euclidean norm has a normal form")
        algebra, matrix = self.algebra, self.of(node.args[0])
        square = algebra.trace(algebra.times(algebra.adjoint(matrix), matrix))
        square = sympy.expand(coefficients.parts(square)[0]) if square.has(I) else square
        algebra.facts.append(sympy.Ge(square, 0, evaluate=False))
        return number(sympy.sqrt(square))

    def _determinant(self, node: Any) -> Polynomial:
        return number(determinant(self.algebra, self.of(node.args[0]), searching=not self.folding))

    def _at(self, node: Any) -> Polynomial:
        body, variables, values = node.args
        return self.of(terms.substituted(self.explicit(body), dict(zip(variables, values, strict=True))))

    def explicit(self, formula: Basic, averages: bool = True) -> Any:
        """The formula with its derivatives, expectations and densities worked out, for all matrices."""

        def change(part: Any) -> Basic | None:
            if isinstance(part, terms.Probability):
                raise Unreadable("a probability has no normal form as a matrix")
            if isinstance(part, terms.Density):
                return self.explicit(
                    vector_moments.normal_density(part, self.shape(part.args[1])[0]), averages
                )
            if isinstance(part, vector_moments.KINDS) and not averages:
                return part
            return self._freely(part) if isinstance(part, (*_DERIVATIVES, *vector_moments.KINDS)) else None

        return terms.mapped(formula, change)

    def _freely(self, node: Basic) -> Expr:
        """A derivative as a formula, which holds for all matrices, and so may be differentiated again."""
        plain = {key: _unconstrained(sort) for key, sort in self.sorts.items()}
        free = NormalForm(Context(plain), folding=self.folding)
        found = free.written(free.of(node))
        self.inverted += free.inverted
        self.needs += free.needs
        return found

    def differential(self, body: Basic, variable: Any, step: Expr) -> Expr:
        """The differential of a formula, as written."""
        if not isinstance(variable, Symbol | Entry) or self.algebra.is_complex:
            raise Unreadable("only a derivative by a real name has a normal form")
        if isinstance(variable, Entry) and variable.family in self.sorts:
            raise Unreadable("another term of the family may be the same one")
        if not terms.kinds(body).isdisjoint(vector_moments.KINDS) and self.shape(variable)[1] != 1:
            self._require_no_covariance(variable)
        rules = Differential(variable, step, self.shape)
        found = rules.of(self.explicit(body))
        self.inverted += rules.inverted
        return found

    def _require_no_covariance(self, variable: Basic) -> None:
        laws = (law for sort in self.sorts.values() if (law := getattr(sort, "law", None)) is not None)
        if any(variable in terms.leaves(self.context.expanded(law.args[-1])) for law in laws):
            raise Unreadable("the entries of a covariance cannot vary freely")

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

    def stand_in(self, value: Polynomial) -> MatrixName:
        """A name for a normal form, which a term can hold."""
        name = MatrixName(f"the part {len(self._standing)}")
        self._standing[name], self.sorts[name.name] = value, sorts.Matrix(*value[:2])
        return name

    def moment(self, term: Basic, sort: sorts.Matrix) -> Polynomial:
        """A mean or a covariance that no law gives: what is assumed of it, or else a name."""
        if term in self._moments and (value := self._moments[term][1]) is not None:
            return self.of(value)
        self._moments[term] = self.algebra.name(term, sort), None
        return self.algebra.reduced(self._moments[term][0])

    def _solve_for_moment(self, gap: Polynomial) -> None:
        """An assumption such as E[xxᵀ] = R gives the last moment that stands alone in it."""
        algebra = self.algebra
        for term, (name, value) in reversed(self._moments.items()):
            letter = algebra.letters[name.terms[0][0][0]]
            sides = (
                side for side in (gap, algebra.transposed(gap)) if side[:2] == name[:2] and value is None
            )
            for rest in (minus(algebra.reduced(name), side) for side in sides):
                if not algebra.has(rest, [letter]):
                    self._moments[term] = name, self.written(rest)
                    self.known.clear()
                    return

    def change(self, body: Basic, variable: Any) -> tuple[Polynomial, Letter]:
        """The differential, and the letter for the change of the variable."""
        name, step = self.new_name(f"the change of {getattr(variable, 'name', '')}", *self.of(variable)[:2])
        self.steps.append(step)
        return self.algebra.reduced(self.of(self.differential(body, variable, name))), step

    def _gradient(self, node: Any) -> Polynomial:
        """If df = tr(Gᵀ dX), G is the gradient, and if df = J dx, J is the Jacobian."""
        body, variable = node.args
        if self.is_number(variable):
            return self.of(self.differential(body, variable, S.One))
        change, step = self.change(body, variable)
        if self.is_number(body):
            return self.cofactor(change.number, step)
        return self.jacobian(change._replace(rows=self.shape(body)[0]), step)

    def jacobian(self, change: Polynomial, step: Letter) -> Polynomial:
        """The J for which a vector that is linear in x is Jx."""
        algebra, parts = self.algebra, [Polynomial(change.rows, step.rows)]
        for word, c in change.terms:
            if word and algebra.letters[word[-1]] == step:
                parts.append(algebra.word(word[:-1], step.rows).scaled(c))
            else:
                parts.append(algebra.times(algebra.word(word), algebra.transposed(self.cofactor(c, step))))
        if algebra.has(found := plus(*parts), [step]) or change.columns != 1 or step.columns != 1:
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
    terms.Hadamard: NormalForm._hadamard,
    terms.Density: lambda it, node: it.of(it.explicit(node)),
    terms.Probability: vector_moments.probability,
    sympy.Sum: indexed_words.total,
    **dict.fromkeys(vector_moments.KINDS, vector_moments.expectation),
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

"""Matrices of any size, as sums of words. A trace or a 1×1 word is a symbol among the coefficients.

An inverse is one more letter, with its two equations. A matrix of blocks is Σ Eᵢ Aᵢⱼ Eⱼᵀ, where Eᵢ is the
i-th run of columns of an identity. No rule here takes two sizes to be equal unless they are written alike.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import sympy
from sympy import Expr, I, S, Symbol

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts
from workings.derivations.formulas.sorts import Property
from workings.derivations.matrices import coefficients
from workings.derivations.matrices.grids import Misfit
from workings.derivations.matrices.rewriting import Rewriting, Terms, Word, collected, order

POSITIVE = frozenset({Property.DEFINITE, Property.SEMIDEFINITE})
ORTHOGONAL = frozenset({Property.ORTHOGONAL, Property.ROTATION})
_MOST_TERMS = 3000


class Polynomial(NamedTuple):
    """A sum of words with coefficients. The empty word is the identity, and a number is 1×1."""

    rows: Expr
    columns: Expr
    terms: tuple[tuple[Word, Expr], ...] = ()

    @classmethod
    def of(cls, rows: Expr, columns: Expr, terms: Terms) -> "Polynomial":
        """The terms in order, the simplest first."""
        return cls(rows, columns, tuple(sorted(terms.items(), key=lambda term: order(term[0]))))

    @property
    def is_number(self) -> bool:
        """Whether it is 1×1."""
        return bool(self.rows == self.columns == 1)

    @property
    def number(self) -> Expr:
        """The number that it is."""
        if self.terms and (not self.is_number or self.terms[-1][0]):
            raise Misfit
        return self.terms[0][1] if self.terms else S.Zero

    def scaled(self, factor: Expr) -> "Polynomial":
        """A multiple."""
        return self._replace(terms=tuple((word, factor * c) for word, c in self.terms if factor != 0))


def identity(size: Expr) -> Polynomial:
    """The identity matrix."""
    return Polynomial(size, size, (((), S.One),))


def number(value: Expr) -> Polynomial:
    """A number."""
    return identity(S.One).scaled(value)


def plus(*parts: Polynomial) -> Polynomial:
    """A sum. A zero fits any shape."""
    shapes = {part[:2] for part in parts if part.terms} or {parts[0][:2] if parts else (S.One, S.One)}
    if len(shapes) > 1:
        raise Misfit
    return Polynomial.of(*shapes.pop(), collected(term for part in parts for term in part.terms))


def minus(first: Polynomial, second: Polynomial) -> Polynomial:
    """A difference."""
    return plus(first, second.scaled(S.NegativeOne))


@dataclass(frozen=True)
class Letter:
    """A matrix that is no sum or product of others.

    By its kind, `parts` is a name; the sizes of a partition and a place in it; or the polynomials of which it
    is the inverse, the Kronecker product, the stacked columns, or (as a "sum") an abbreviation.
    """

    kind: str
    parts: tuple[Any, ...]
    rows: Expr
    columns: Expr
    properties: frozenset[Property] = frozenset()
    complex: bool = False
    turned: bool = False
    conjugated: bool = False


class Algebra:
    """The letters of one calculation, and the equations that they satisfy."""

    def __init__(self, size: Callable[[Expr], Expr]) -> None:
        self.size = size  # gives a size as a coefficient
        self.may_split = False  # whether the caller looks at the case that a divisor is 0
        self.letters: list[Letter] = []
        self.rewriting = Rewriting(self.is_nonzero)
        self.meanings: dict[Symbol, tuple[str, Polynomial]] = {}  # of traces and determinants
        self.inverses: dict[Polynomial, Polynomial] = {}
        self.nonzero: set[Expr] = set()
        self.divisors: dict[Expr, dict[Symbol, Expr]] = {}  # were divided by, and are 0 at these values
        self.facts: list[Any] = []  # relations between the symbols
        self.is_complex = False
        self._places: dict[Letter, int] = {}
        self._atoms: dict[tuple[str, Polynomial], Expr] = {}

    def is_nonzero(self, value: Expr) -> bool:
        """Whether it may be divided by. If it may be 0, the case that it is joins the `divisors`."""
        if value.is_Rational:
            return bool(value != 0)
        doubtful = {factor for factor in _factors(value) if factor.is_zero is not False} - self.nonzero
        roots = {factor: self._root(factor) for factor in doubtful}
        if not all(self.may_split and root for root in roots.values()):
            return False
        self.divisors |= roots
        return True

    def _root(self, factor: Expr) -> dict[Symbol, Expr]:
        """The value of one symbol for which a linear factor is 0."""
        symbols = sorted(factor.free_symbols, key=str)
        slopes = [factor.diff(symbol) for symbol in symbols]
        if not (symbols and self.meanings.keys().isdisjoint(symbols) and factor.is_polynomial()):
            return {}
        linear = all(slope.is_Rational and slope != 0 for slope in slopes) and not factor.has(I)
        return {symbols[0]: sympy.expand(symbols[0] - factor / slopes[0])} if linear else {}

    def take_nonzero(self, value: Expr) -> None:
        """Note that a number is not 0."""
        if value.is_zero is None:
            self.nonzero |= set(_factors(value))

    def equate(self, first: Polynomial, second: Polynomial) -> None:
        """Take two matrices to be equal."""
        self.rewriting.equate(dict(minus(first, second).terms))

    def word(self, word: Word, size: Expr = S.One) -> Polynomial:
        """A word as it stands. `size` is that of the identity, if it is empty."""
        if not word:
            return identity(size)
        return Polynomial(self.letters[word[0]].rows, self.letters[word[-1]].columns, ((word, S.One),))

    def letter(self, letter: Letter) -> Polynomial:
        """A letter, in the one form that its symmetries leave."""
        real, qualities = not letter.complex, letter.properties
        hermitian = bool(qualities & {Property.HERMITIAN, *POSITIVE})
        self.is_complex |= letter.complex
        if letter.conjugated and real:
            return self.letter(replace(letter, conjugated=False))
        if letter.turned and qualities & {Property.SYMMETRIC, Property.DIAGONAL}:
            return self.letter(replace(letter, turned=False))
        if letter.turned and Property.SKEW in qualities:
            return self.letter(replace(letter, turned=False)).scaled(S.NegativeOne)
        if letter.turned and hermitian:
            return self.letter(replace(letter, turned=False, conjugated=not letter.conjugated))
        if letter not in self._places:
            self._places[letter] = len(self.letters)
            self.letters.append(letter)
            self._relate(letter, self.word((self._places[letter],)))
        return self.word((self._places[letter],))

    def name(self, name: Any, sort: sorts.Matrix) -> Polynomial:
        """A named matrix."""
        rows, columns = sympy.expand(sort.rows), sympy.expand(sort.columns)
        if rows != columns and not sort.properties <= ORTHOGONAL:
            raise Misfit
        return self.letter(Letter("name", (name,), rows, columns, sort.properties, sort.complex))

    def _relate(self, letter: Letter, matrix: Polynomial) -> None:
        """The equations that a new letter's properties stand for."""
        if letter.properties & ORTHOGONAL:
            adjoint = self.adjoint(matrix)
            pairs = [(adjoint, matrix), (matrix, adjoint)]
            for first, second in pairs if letter.rows == letter.columns else [pairs[letter.turned]]:
                self.equate(self.joined(first, second), identity(first.rows))
            if letter.rows == letter.columns:
                self.inverses[matrix] = adjoint
        if Property.IDEMPOTENT in letter.properties:
            self.equate(self.joined(matrix, matrix), matrix)
        for place, other in enumerate(self.letters):
            if Property.DIAGONAL in letter.properties & other.properties and letter.rows == other.rows:
                self.equate(
                    self.joined(matrix, self.word((place,))), self.joined(self.word((place,)), matrix)
                )

    def joined(self, first: Polynomial, second: Polynomial) -> Polynomial:
        """A product, with no rule applied."""
        if first.columns != second.rows:
            raise Misfit
        if len(first.terms) * len(second.terms) > _MOST_TERMS:
            raise Unreadable("its normal form is too large")
        pairs = ((u + v, a * b) for u, a in first.terms for v, b in second.terms)
        return Polynomial.of(first.rows, second.columns, collected(pairs))

    def times(self, *factors: Polynomial) -> Polynomial:
        """A product. A run of factors that makes a number, as xᵀy does, may stand anywhere in it."""
        scale, waiting = S.One, list[Polynomial]()
        for factor in factors:
            if not factor.is_number and waiting and waiting[-1].columns == factor.rows:
                factor = self.joined(waiting.pop(), factor)
            if (factor := self.reduced(factor)).is_number:
                scale *= factor.number
            else:
                waiting.append(factor)
        if len(waiting) > 1:
            raise Misfit
        return waiting[0].scaled(scale) if waiting else number(scale)

    def reduced(self, matrix: Polynomial) -> Polynomial:
        """The normal form, by the rules found so far."""
        parts = [Polynomial(*matrix[:2])]
        for word, coefficient in self.rewriting.reduced(dict(matrix.terms)).items():
            simpler = self._merged(word) or self._without_number(word, matrix.rows)
            parts.append(
                (self.reduced(simpler) if simpler else self.word(word, matrix.rows)).scaled(coefficient)
            )
        return plus(*parts)

    def _without_number(self, word: Word, size: Expr) -> Polynomial | None:
        starts = [i for i, place in enumerate(word) if self.letters[place].rows == 1]
        ends = [i + 1 for i, place in enumerate(word) if self.letters[place].columns == 1]
        if not (starts and (end := next((end for end in ends if end > starts[0]), None))):
            return None
        value = self._number_of(self.word(word[starts[0] : end]))
        return self.word(word[: starts[0]] + word[end:], size).scaled(value)

    def _number_of(self, form: Polynomial) -> Expr:
        """A 1×1 word is its own transpose, which the rules may know better."""
        turned = self.transposed(form)
        other = Polynomial.of(S.One, S.One, self.rewriting.reduced(dict(turned.terms)))
        if not other.terms or other.terms == form.scaled(S.NegativeOne).terms:
            return S.Zero
        if order(other.terms[-1][0]) < order(form.terms[0][0]):
            return self.reduced(other).number
        value = self.atom("trace", form, turned)
        for same in (form, turned):
            self.equate(same, number(value))
            if self.is_complex:
                self.equate(self.conjugated(same), number(coefficients.conjugate(value)))
        return value

    def atom(self, kind: str, matrix: Polynomial, *alike: Polynomial) -> Expr:
        """A symbol for a trace or a determinant. Those of the matrices that are `alike` are the same."""
        if (kind, matrix) not in self._atoms:
            mirror = self.conjugated(matrix) if self.is_complex or _has_unit(matrix) else matrix
            real = mirror in (matrix, *alike)
            sign = self.sign(matrix) if real else 0
            flags = ({}, {"nonnegative": True}, {"positive": True})[sign]
            x, y = (Symbol(f"{part}{kind} {len(self._atoms)}", real=True, **flags) for part in ("", "Im "))
            self._atoms[kind, mirror], self._atoms[kind, matrix] = x - I * y, x if real else x + I * y
            self.meanings |= {x: (kind, matrix)} if real else {x: (f"Re {kind}", matrix), y: ("Im", matrix)}
        return self._atoms[kind, matrix]

    def sign(self, matrix: Polynomial) -> int:
        """2 if it is evidently positive definite, 1 if evidently semidefinite, and else 0."""
        signs = [
            min(self._sign(word), 2 if c.is_positive else 1 if c.is_nonnegative else 0)
            for word, c in matrix.terms
        ]
        return max(signs, default=1) if all(signs) else 0

    def _sign(self, word: Word) -> int:
        if len(word) > 1:
            mirrored = self.adjoint(self.word(word[:1])) == self.word(word[-1:])
            return min(self._sign(word[1:-1]), int(mirrored))
        if not word:
            return 2
        letter = self.letters[word[0]]
        if letter.kind in ("inverse", "sum"):
            sign = self.sign(letter.parts[0])
            return 2 if sign and letter.kind == "inverse" else sign
        if letter.complex and Property.SYMMETRIC in letter.properties:
            return 0
        return (
            2 if Property.DEFINITE in letter.properties else int(Property.SEMIDEFINITE in letter.properties)
        )

    def _mapped(self, matrix: Polynomial, image: Callable[[Letter], Polynomial], turned: bool) -> Polynomial:
        shape = (matrix.columns, matrix.rows) if turned else matrix[:2]
        parts = [Polynomial(*shape)]
        for word, coefficient in matrix.terms:
            images = [image(self.letters[place]) for place in (word[::-1] if turned else word)]
            product = reduce(self.joined, images, identity(shape[0]))
            parts.append(product.scaled(coefficient if turned else coefficients.conjugate(coefficient)))
        return plus(*parts)

    def transposed(self, matrix: Polynomial) -> Polynomial:
        """The transpose."""
        return self._mapped(matrix, self._transposed, True)

    def _transposed(self, letter: Letter) -> Polynomial:
        if letter.kind == "inverse":
            return self._inverse_letter(self.transposed(letter.parts[0]))
        if letter.kind == "kronecker":
            return self.kronecker(*map(self.transposed, letter.parts))
        return self.letter(
            replace(letter, rows=letter.columns, columns=letter.rows, turned=not letter.turned)
        )

    def conjugated(self, matrix: Polynomial) -> Polynomial:
        """The complex conjugate."""
        return self._mapped(matrix, self._conjugated, False)

    def _conjugated(self, letter: Letter) -> Polynomial:
        if letter.kind in ("name", "part"):
            return self.letter(replace(letter, conjugated=not letter.conjugated))
        parts = tuple(map(self.conjugated, letter.parts))
        if letter.kind == "inverse":
            return self._inverse_letter(*parts)
        return self.letter(replace(letter, parts=parts))

    def adjoint(self, matrix: Polynomial) -> Polynomial:
        """The conjugate transpose."""
        turned = self.transposed(matrix)
        return self.conjugated(turned) if self.is_complex or _has_unit(matrix) else turned

    def inverse(self, matrix: Polynomial) -> Polynomial:
        """The inverse, which is taken to exist."""
        if matrix.rows != matrix.columns or not matrix.terms:
            raise Misfit
        (word, coefficient), *others = matrix.terms
        if others or not all(self.letters[place].rows == matrix.rows for place in word):
            return self._inverse_letter(matrix)
        self.take_nonzero(coefficient)
        factors = (self._inverse_letter(self.word((place,))) for place in reversed(word))
        return reduce(self.joined, factors, identity(matrix.rows)).scaled(1 / coefficient)

    def _inverse_letter(self, matrix: Polynomial) -> Polynomial:
        lead = matrix.terms[-1][1]
        if lead != 1 and (lead.is_zero is False or len(matrix.terms) == 1) and lead.is_number:
            return self._inverse_letter(matrix.scaled(1 / lead)).scaled(1 / lead)
        if matrix not in self.inverses and (factors := self.square_factors(matrix)):
            self.inverses[matrix] = self.kronecker(*map(self.inverse, factors))
        if matrix not in self.inverses:
            inverse = self.letter(Letter("inverse", (matrix,), matrix.rows, matrix.rows))
            self.inverses |= {matrix: inverse, inverse: matrix}
            self.equate(self.joined(matrix, inverse), identity(matrix.rows))
            self.equate(self.joined(inverse, matrix), identity(matrix.rows))
        return self.inverses[matrix]

    def square_factors(self, matrix: Polynomial) -> tuple[Polynomial, ...]:
        """The two factors, if it is one Kronecker product of square matrices."""
        (word, coefficient), *others = matrix.terms
        if others or coefficient != 1 or len(word) != 1 or self.letters[word[0]].kind != "kronecker":
            return ()
        first, second = self.letters[word[0]].parts
        return (first, second) if first.rows == first.columns and second.rows == second.columns else ()

    def trace(self, matrix: Polynomial) -> Expr:
        """The trace."""
        if matrix.rows != matrix.columns:
            raise Misfit
        return sympy.Add(*(c * self._trace(word, matrix.rows) for word, c in self.reduced(matrix).terms))

    def _cycle(self, word: Word) -> tuple[int, Word]:
        return min(map(order, _rotations(word)))

    def _trace(self, word: Word, size: Expr) -> Expr:
        if not word:
            return self.size(size)
        if factors := self.square_factors(self.word(word)):
            return self.trace(factors[0]) * self.trace(factors[1])
        rotations = list(map(self.word, sorted(_rotations(word))))
        if form := next((rotation for rotation in rotations if rotation.is_number), None):
            return self.reduced(form).number
        turned = list(map(self.transposed, rotations))
        for other in map(self.reduced, (*rotations, *turned)):
            if all(self._cycle(new) < self._cycle(word) for new, _ in other.terms):
                return self.trace(other)
        if rotations[0].scaled(S.NegativeOne) in turned:
            return S.Zero
        return self.atom("trace", max(rotations, key=self.sign), *rotations, *turned)

    def words(self, matrix: Polynomial) -> Iterator[tuple[Polynomial, Expr]]:
        """Each word, with its coefficient."""
        return ((self.word(word, matrix.rows), c) for word, c in matrix.terms)

    def kronecker(self, first: Polynomial, second: Polynomial) -> Polynomial:
        """A Kronecker product."""
        if first.is_number or second.is_number:
            return self.times(first, second)
        rows, columns = sympy.expand(first.rows * second.rows), sympy.expand(first.columns * second.columns)
        parts = [Polynomial(rows, columns)]
        for u, a in self.words(first):
            for v, b in self.words(second):
                plain = not (u.terms[0][0] or v.terms[0][0])
                product = identity(rows) if plain else self.letter(Letter("kronecker", (u, v), rows, columns))
                parts.append(product.scaled(a * b))
        return plus(*parts)

    def vec(self, matrix: Polynomial) -> Polynomial:
        """The columns, stacked."""
        if 1 in matrix[:2]:
            return matrix if matrix.columns == 1 else self.transposed(matrix)
        rows = sympy.expand(matrix.rows * matrix.columns)
        parts = (self.letter(Letter("vec", (u,), rows, S.One)).scaled(c) for u, c in self.words(matrix))
        return plus(Polynomial(rows, S.One), *parts)

    def _merged(self, word: Word) -> Polynomial | None:
        """The word with two neighbours joined, by the mixed-product rule or a rule of vec."""
        for i in range(len(word) - 1):
            first, second = self.letters[word[i]], self.letters[word[i + 1]]
            if {first.kind, second.kind} <= {"kronecker", "vec"} and (both := self._mixed(first, second)):
                sides = self.word(word[:i], first.rows), self.word(word[i + 2 :], second.columns)
                return self.joined(self.joined(sides[0], both), sides[1])
        return None

    def _mixed(self, first: Letter, second: Letter) -> Polynomial | None:
        pair: Any = [(letter.kind, letter.turned, *letter.parts) for letter in (first, second)]
        match pair:
            case ("kronecker", _, a, b), ("kronecker", _, c, d) if (a.columns, b.columns) == (c.rows, d.rows):
                return self.kronecker(self.times(a, c), self.times(b, d))
            case ("kronecker", _, a, b), ("vec", False, x) if (b.columns, a.columns) == x[:2]:
                return self.vec(self.times(b, x, self.transposed(a)))
            case ("vec", True, x), ("kronecker", _, a, b) if (b.rows, a.rows) == x[:2]:
                return self.transposed(self.vec(self.times(self.transposed(b), x, a)))
            case ("vec", True, x), ("vec", False, y) if x[:2] == y[:2]:
                return number(self.trace(self.times(self.transposed(x), y)))
        return None

    def partition(self, sizes: tuple[Expr, ...]) -> list[Polynomial]:
        """The identity, cut into runs of so many columns."""
        total = sympy.Add(*sizes)
        if len(sizes) == 1:
            return [identity(total)]
        letters = [Letter("part", (sizes, place), total, size) for place, size in enumerate(sizes)]
        is_new = letters[0] not in self._places
        runs = list(map(self.letter, letters))
        if is_new:
            for first in runs:
                for second in runs:
                    inner = self.joined(self.transposed(first), second)
                    self.equate(inner, identity(first.columns) if first == second else number(S.Zero))
            self.equate(plus(*(self.joined(run, self.transposed(run)) for run in runs)), identity(total))
        return runs

    def blocks(self, rows: list[list[Polynomial]]) -> Polynomial:
        """One matrix from its blocks."""
        lefts = self.partition(tuple(row[0].rows for row in rows))
        rights = self.partition(tuple(cell.columns for cell in rows[0]))
        cells = (
            self.joined(self.joined(left, cell), self.transposed(right))
            for left, row in zip(lefts, rows, strict=True)
            for right, cell in zip(rights, row, strict=True)
        )
        return self.reduced(plus(*cells))

    def has(self, matrix: Polynomial, letters: Iterable[Letter]) -> bool:
        """Whether any of these names is in it, however deep."""
        names = {letter.parts for letter in letters}
        inner = [self.meanings[s][1] for _, c in matrix.terms for s in c.free_symbols if s in self.meanings]
        for letter in (self.letters[place] for word, _ in matrix.terms for place in word):
            if letter.parts in names:
                return True
            inner += [part for part in letter.parts if isinstance(part, Polynomial)]
        return any(self.has(part, letters) for part in inner)


def _has_unit(matrix: Polynomial) -> bool:
    return any(c.has(I) for _, c in matrix.terms)


def _rotations(word: Word) -> list[Word]:
    return [word[i:] + word[:i] for i in range(len(word) or 1)]


def _factors(value: Expr) -> list[Expr]:
    """Numbers whose being nonzero is that of the value."""
    factors = sympy.Mul.make_args(sympy.factor(value) if value.has(sympy.Add) else value)
    return [f.base if f.is_Pow else f for f in factors if not (f.is_Pow and f.exp.is_negative)]

"""Expectations of formulas in random vectors. Each vector is its mean plus a noise.

The noises in a polynomial are paired off in every way, by Isserlis's theorem. Without a normal law that is
done only up to the second degree, where it is the definition of a covariance.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Basic, Expr, S, Symbol

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.shorthands import NormalDistribution
from workings.derivations.formulas.sorts import Property
from workings.derivations.formulas.terms import built, over, plus, raised, times
from workings.derivations.laws import textbook
from workings.derivations.matrices import words as matrices
from workings.derivations.matrices.determinants import determinant
from workings.derivations.matrices.words import Letter, Polynomial, identity, minus, number

if TYPE_CHECKING:
    from workings.derivations.matrices.word_form import NormalForm

KINDS = (terms.Mean, terms.Variance, terms.Covariance)

_HIGHEST_DEGREE = 8


def normal_parameters(law: Any) -> tuple[Expr, Expr]:
    """The mean and the covariance of a normal law."""
    family, parameters, _ = textbook.stated(law)
    if family == "Normal":
        return parameters[0], raised(parameters[1], 2)
    if family != textbook.GAUSSIAN:
        raise Unreadable(f"the moments of a {family} law are not worked out beside matrices")
    return parameters[0], parameters[1]


def normal_density(node: Any, size: Expr) -> Expr:
    """The formula of a normal density at a point of so many entries."""
    mean, covariance = normal_parameters(node.args[0])
    gap = node.args[1] if mean == 0 else plus(node.args[1], terms.negated(mean))
    bell = built(sympy.exp, times(-S.Half, terms.Transpose(gap), terms.Inverse(covariance), gap))
    volume = times(raised(times(S(2), sympy.pi), size), terms.Determinant(covariance))
    return over(bell, raised(volume, S.Half))


class Noises:
    """The random variables of one expectation, and their covariances given what has been observed."""

    def __init__(self, form: "NormalForm", formula: Basic) -> None:
        self.form, self.algebra = form, form.algebra
        self.means: dict[Basic, Expr] = {}
        self.letters: dict[Basic, Letter] = {}
        self.spreads: dict[Letter, Polynomial] = {}  # of those that are normal
        self.observed: list[tuple[dict[Letter, Polynomial], Polynomial]] = []  # Cov(z, y) and Cov(y)⁻¹
        self.shifts: dict[Basic, tuple[Expr, ...]] = {}
        self._done: dict[Expr, Expr] = {}
        self._gather(formula, ())

    def _gather(self, formula: Basic, children: tuple[Basic, ...]) -> None:
        for name in (part for part in terms.parts_of(formula) if self._sort(part)):
            if name in children or not name.is_Symbol:
                raise Unreadable("a family of random vectors has no normal form")
            if name not in self.letters:
                self._introduce(name, children)

    def _sort(self, name: Any) -> Any:
        known = self.form.sorts
        if isinstance(name, terms.Entry):
            sort = getattr(known.get(name.family), "term", known.get(name.name))
        else:
            sort = known.get(name.name) if name.is_Symbol else None
        return sort if isinstance(sort, sorts.Random) else None

    def _introduce(self, name: Any, children: tuple[Basic, ...]) -> None:
        form, sort = self.form, self._sort(name)
        value = sort.value if isinstance(sort.value, sorts.Matrix) else sorts.Matrix(S.One)
        if value.columns != 1 or self.algebra.is_complex:
            raise Unreadable("only the moments of real vectors have a normal form")
        letter = form.new_name(f"the noise of {name.name}", sympy.expand(value.rows), S.One)[1]
        if sort.law is None:
            self.means[name] = form.stand_in(form.moment(terms.Mean(name), sorts.Matrix(value.rows)))
        else:
            mean, covariance = map(form.context.expanded, normal_parameters(sort.law))
            self._gather(mean, (*children, name))
            if not terms.kinds(mean).isdisjoint(KINDS):
                raise Unreadable("a law is stated in the moments of others")
            spread = form.of(covariance)
            if any(map(self._sort, terms.parts_of(covariance))) or spread[:2] != (letter.rows,) * 2:
                raise Unreadable("a covariance is random, or has another size than its vector")
            self.algebra.equate(spread, self.algebra.transposed(spread))
            self.means[name], self.spreads[letter] = mean, spread
        self.letters[name] = letter

    def read(self, formula: Basic) -> Polynomial:
        """The normal form, in means and noises."""
        form, values = self.form, dict[Basic, Basic]()

        def constant(part: Basic) -> Basic | None:
            return form.stand_in(form.of(part)) if isinstance(part, KINDS) else None

        formula = terms.mapped(form.explicit(formula, averages=False), constant)
        for name, letter in self.letters.items():  # a mean may hold earlier variables
            mean = terms.substituted(self.means[name], values)
            values[name] = plus(mean, *self.shifts.get(name, ()), letter.parts[0])
        return self.algebra.reduced(form.of(terms.substituted(formula, values)))

    def observe(self, event: Any) -> None:
        """Given an affine y = c, normal variables move by Cov(z, y) Cov(y)⁻¹ (c − E y)."""
        form, algebra = self.form, self.algebra
        if not event.is_Equality or len(self.spreads) < len(self.letters):
            raise Unreadable("only normal vectors are conditioned, and only on an equation")
        gap = self.read(plus(event.args[0], terms.negated(event.args[1])))
        if gap.columns != 1 or self.degree(gap) != 1:
            raise Unreadable("the observation is not affine")
        surprise = form.written(self.mean(gap).scaled(S.NegativeOne))
        spread = form.written(self.covariance(gap, gap))
        form.inverted.append(spread)
        links = {z: self.covariance(algebra.letter(z), gap) for z in self.letters.values()}
        for name, z in self.letters.items():
            if links[z].terms:
                shift = times(form.written(links[z]), terms.Inverse(spread), surprise)
                self.shifts[name] = (*self.shifts.get(name, ()), shift)
        self.observed.append((links, form.of(terms.Inverse(spread))))
        self._done.clear()

    def _between(self, first: Letter, second: Letter) -> Polynomial:
        """The covariance of two noises."""
        algebra, names = self.algebra, {letter: name for name, letter in self.letters.items()}
        x, y = sorted((names[first], names[second]), key=str)
        if first == second and first in self.spreads:
            found = self.spreads[first]
        elif first == second:
            qualities = frozenset([Property.SEMIDEFINITE])
            found = self.form.moment(terms.Variance(x), sorts.Matrix(first.rows, first.rows, qualities))
        elif {first, second} <= self.spreads.keys() or any(self._sort(name).independent for name in (x, y)):
            found = Polynomial(first.rows, second.rows)
        else:
            found = self.form.moment(
                terms.Covariance(x, y), sorts.Matrix(self.letters[x].rows, self.letters[y].rows)
            )
            found = found if x == names[first] else algebra.transposed(found)
        for links, inverse in self.observed:
            found = minus(found, algebra.times(links[first], inverse, algebra.transposed(links[second])))
        return found

    def _is_noisy(self, matrix: Polynomial) -> bool:
        return self.algebra.has(matrix, list(self.letters.values()))

    def _places(self, word: tuple[int, ...]) -> list[tuple[int, Letter]]:
        """Where the noises stand in a word. None may lie deeper, as in an inverse."""
        noises, found = {letter.parts: letter for letter in self.letters.values()}, []
        for i, place in enumerate(word):
            if noise := noises.get(self.algebra.letters[place].parts):
                found.append((i, noise))
            elif self._is_noisy(self.algebra.word((place,))):
                raise Unreadable("it is no polynomial in its random vectors")
        return found

    def _monomials(self, value: Expr) -> Iterator[tuple[Expr, list[Symbol]]]:
        atoms = [s for s in sorted(value.free_symbols, key=str) if self._is_noisy(number(s))]
        if not atoms:
            yield value, []
            return
        if any(self.algebra.meanings[s][0] != "trace" for s in atoms) or not value.is_polynomial(*atoms):
            raise Unreadable("it is no polynomial in its random vectors")
        for powers, c in sympy.Poly(value, *atoms, domain="EX").terms():
            yield c, [atom for atom, power in zip(atoms, powers, strict=True) for _ in range(power)]

    def _word(self, atom: Symbol) -> tuple[int, ...]:
        return self.algebra.meanings[atom][1].terms[0][0]

    def _noises(self, atoms: list[Symbol]) -> list[Letter]:
        return [noise for atom in atoms for _, noise in self._places(self._word(atom))]

    def degree(self, matrix: Polynomial) -> int:
        """The degree in the noises."""
        return max(
            (
                len(self._places(word)) + len(self._noises(atoms))
                for word, c in matrix.terms
                for _, atoms in self._monomials(c)
            ),
            default=0,
        )

    def mean(self, matrix: Polynomial) -> Polynomial:
        """E F is the G for which tr(GᵀM) = E tr(FᵀM), whatever M is."""
        if (matrix := self.algebra.reduced(matrix)).is_number or not matrix.terms:
            return number(self._of_number(matrix.number)) if matrix.terms else matrix
        algebra = self.algebra
        marker = self.form.new_name(f"a marker of {matrix[:2]}", *matrix[:2])[1]
        paired = algebra.trace(algebra.times(algebra.transposed(algebra.letter(marker)), matrix))
        return self.form.cofactor(self._of_number(paired), marker)

    def covariance(self, first: Polynomial, second: Polynomial) -> Polynomial:
        """That of two vectors or numbers."""
        first, second = (minus(part, self.mean(part)) for part in (first, second))
        return self.mean(self.algebra.times(first, self.algebra.transposed(second)))

    def _of_number(self, value: Expr) -> Expr:
        if any(self._is_noisy(number(part)) for part in value.atoms(sympy.exp)):
            return sympy.Add(*map(self._of_exponential, sympy.Add.make_args(sympy.expand_mul(value))))
        return sympy.Add(*(c * self._of_monomial(atoms) for c, atoms in self._monomials(value)))

    def _of_monomial(self, atoms: list[Symbol]) -> Expr:
        noises = self._noises(atoms)
        if len(noises) > (_HIGHEST_DEGREE if set(noises) <= self.spreads.keys() else 2):
            raise Unreadable("it needs a moment that is too high, or that no law gives")
        if len(noises) % 2 or not noises:
            return S.Zero if noises else S.One
        if (key := sympy.Mul(*atoms)) not in self._done:
            self._done[key] = sympy.Add(*map(self._of_number, self._pairings(atoms)))
        return self._done[key]

    def _around(self, word: tuple[int, ...], i: int) -> Polynomial:
        """The row U for which a cyclic word is Uz, where z is its letter in that place."""
        letter = self.algebra.letters[word[i]]
        rest = self.algebra.word(word[i + 1 :] + word[:i])
        return self.algebra.transposed(rest) if letter.turned else rest

    def _pairings(self, atoms: list[Symbol]) -> Iterator[Expr]:
        """The first noise with each other one, which may stand in the same word or in another."""
        algebra, (first, *others) = self.algebra, atoms
        start, z = self._places(self._word(first))[0]
        ((word, sign),) = (row := self._around(self._word(first), start)).terms
        for i, y in self._places(word):
            before, link = algebra.word(word[:i]), self._between(z, y)
            after = algebra.word(word[i + 1 :], z.rows)
            if algebra.letters[word[i]].turned:  # U₁ yᵀ U₂ z
                value = algebra.reduced(before).number * algebra.trace(algebra.joined(link, after))
            else:  # U₁ y U₂ z
                value = algebra.times(after, link, algebra.transposed(before)).number
            yield sign * value * sympy.Mul(*others)
        for k, other in enumerate(others):
            for i, y in self._places(self._word(other)):
                column = algebra.transposed(self._around(self._word(other), i))
                rest = sympy.Mul(*others[:k], *others[k + 1 :])
                yield algebra.times(row, self._between(z, y), column).number * rest

    def _of_exponential(self, term: Expr) -> Expr:
        """E exp(c + gᵀz − zᵀHz/2) = exp(c + gᵀ(I + ΣH)⁻¹Σg/2) / √det(I + ΣH)."""
        powers = [f for f in sympy.Mul.make_args(term) if isinstance(f, sympy.exp)]
        scale = sympy.Mul(*(f for f in sympy.Mul.make_args(term) if f not in powers))
        exponent = sympy.Add(*(f.args[0] for f in powers))
        if not self._is_noisy(number(exponent)) and not scale.has(sympy.exp):
            return sympy.exp(exponent) * self._of_number(scale)
        degree = self.degree(number(exponent))
        if self._is_noisy(number(scale)) or len(self.spreads) < len(self.letters) or degree > 2:
            raise Unreadable("only the exponential of a quadratic in normal vectors is averaged")
        if degree == 1:
            spread = self.covariance(number(exponent), number(exponent)).number
            return scale * sympy.exp(self._of_number(exponent) + spread / 2)
        return scale * self._of_bell(exponent)

    def _of_bell(self, exponent: Expr) -> Expr:
        algebra, monomials = self.algebra, list(self._monomials(exponent))
        z, *others = {noise for _, atoms in monomials for noise in self._noises(atoms)}
        if others:
            raise Unreadable("the exponent is a quadratic in several vectors")
        halves, parts = [Polynomial(z.rows, z.rows)], [S.Zero, S.Zero]
        for c, atoms in monomials:
            if (degree := len(self._noises(atoms))) < 2:
                parts[degree] += c * sympy.Mul(*atoms)
            else:
                halves.append(self._quadratic(atoms, z).scaled(-c))
        half, spread = matrices.plus(*halves), self._between(z, z)
        curvature = matrices.plus(half, algebra.transposed(half))
        if not algebra.sign(curvature):
            whole = matrices.plus(algebra.inverse(spread), curvature)
            self.form.needs.append(terms.Link.of(self.form.written(whole), "≻", S.Zero))
        widened, slope = (
            matrices.plus(identity(z.rows), algebra.times(spread, curvature)),
            self.form.cofactor(parts[1], z),
        )
        lift = algebra.times(algebra.transposed(slope), algebra.inverse(widened), spread, slope).number
        return sympy.exp(parts[0] + lift / 2) / sympy.sqrt(determinant(algebra, widened, searching=False))

    def _quadratic(self, atoms: list[Symbol], z: Letter) -> Polynomial:
        """The W for which a product of 1×1 words is zᵀWz."""
        algebra = self.algebra
        rows = [self._around(self._word(atom), self._places(self._word(atom))[0][0]) for atom in atoms]
        if len(rows) == 2:
            return algebra.times(algebra.transposed(rows[0]), rows[1])
        ((word, sign),) = rows[0].terms
        if self._places(word) != [(0, z)] or not algebra.letters[word[0]].turned:
            raise Unreadable("the exponent is no plain quadratic form")
        return algebra.word(word[1:], z.rows).scaled(sign)


def probability(form: "NormalForm", node: Any) -> Polynomial:
    """That one affine function of normal vectors exceeds another."""
    noises, (test, *given) = Noises(form, node), node.args
    for event in (event for part in given for event in sympy.And.make_args(part)):
        noises.observe(event)
    if not (test.is_Relational and test.rel_op[0] in "<>") or len(noises.spreads) < len(noises.letters):
        raise Unreadable("only an inequality between normal variables has its probability worked out")
    if noises.degree(gap := noises.read(plus(test.gts, terms.negated(test.lts)))) != 1:
        raise Unreadable("the inequality is not affine")
    variance = noises.covariance(gap, gap)
    if not variance.number.is_positive:
        form.needs.append(built(sympy.Gt, form.written(variance), S.Zero))
    score = noises.mean(gap).number / sympy.sqrt(variance.number)
    return form.of(NormalDistribution(form.written(number(score))))


def expectation(form: "NormalForm", node: Any) -> Polynomial:
    """A mean, a variance or a covariance."""
    noises = Noises(form, node)
    count = 2 if isinstance(node, terms.Covariance) else 1
    for event in (event for given in node.args[count:] for event in sympy.And.make_args(given)):
        noises.observe(event)
    parts = list(map(noises.read, node.args[:count]))
    return noises.mean(*parts) if isinstance(node, terms.Mean) else noises.covariance(parts[0], parts[-1])

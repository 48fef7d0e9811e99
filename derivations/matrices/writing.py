"""The way back from a normal form to a term, with common factors taken out as an author would."""

from collections.abc import Iterator, Mapping
from typing import Any

import sympy
from sympy import Basic, Expr, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.matrices.grids import product
from workings.derivations.matrices.words import Algebra, Letter, Polynomial, minus, plus

_MOST_FACTORED = 10  # terms, since the search for factors grows quickly


class Writer:
    """`names` gives the name that each plain symbol stands for."""

    def __init__(self, algebra: Algebra, names: Mapping[Basic, Basic]) -> None:
        self.algebra, self.names = algebra, names
        self._done: dict[Polynomial, Expr] = {}

    def of(self, matrix: Polynomial) -> Expr:
        """The shortest form that was found."""
        if matrix not in self._done:
            self._done[matrix] = min(self._forms(matrix), key=length)
        return self._done[matrix]

    def _forms(self, matrix: Polynomial) -> Iterator[Expr]:
        if not matrix.terms:
            yield S.Zero if matrix.is_number else terms.Zeros(*matrix[:2])
            return
        if blocks := self._blocks(matrix):
            yield blocks
            return
        if 1 < len(matrix.terms) <= _MOST_FACTORED:
            yield from self._with_common_number(matrix)
            yield from self._factored(matrix, 0)
            yield from self._factored(matrix, -1)
        ordered = sorted(matrix.terms, key=lambda term: not term[0])
        yield _sum([self._term(word, c, matrix) for word, c in ordered])

    def _blocks(self, matrix: Polynomial) -> Expr | None:
        """The matrix by its blocks, if its rows or its columns are cut into runs."""
        algebra, runs = self.algebra, []
        for end, size in ((0, matrix.rows), (-1, matrix.columns)):
            outer = (algebra.letters[word[end]] for word, _ in matrix.terms if word)
            cuts = (
                letter.parts[0] for letter in outer if letter.kind == "part" and letter.turned == bool(end)
            )
            runs.append(algebra.partition(next(cuts, (size,))))
        if len(runs[0]) == len(runs[1]) == 1:
            return None
        cells = [
            [algebra.times(algebra.transposed(left), matrix, right) for right in runs[1]] for left in runs[0]
        ]
        return terms.Block(*(sympy.Tuple(*map(self.of, row)) for row in cells))

    def _term(self, word: tuple[int, ...], coefficient: Expr, matrix: Polynomial) -> Expr:
        letters = [self._letter(self.algebra.letters[place]) for place in word]
        if len(word) > 1 and len(set(word)) == 1:
            letters = [terms.raised(letters[0], len(word))]
        if not word and not matrix.is_number:
            letters = [terms.Identity(matrix.rows)]
        if len(letters) == 2 and matrix.is_number and letters[0] == terms.Transpose(letters[1]):
            letters = [terms.raised(terms.Norm(letters[1]), 2)]
        return _product(self.number(coefficient), *_entrywise(letters, matrix))

    def _with_common_number(self, matrix: Polynomial) -> Iterator[Expr]:
        scales = [sympy.factor(c) for _, c in matrix.terms]
        for scale in dict.fromkeys(-c if c.could_extract_minus_sign() else c for c in scales):
            rest = tuple((word, sympy.factor(c / scale)) for word, c in matrix.terms)
            if sum(sympy.count_ops(c) + (abs(c) != 1) for _, c in rest) < sum(
                sympy.count_ops(c) + (abs(c) != 1) for c in scales
            ):
                yield _product(self.number(scale), self.of(matrix._replace(terms=rest)))

    def _factored(self, matrix: Polynomial, end: int) -> Iterator[Expr]:
        """Words are grouped by their first or last letters, and then groups whose other parts are alike."""
        algebra, groups = self.algebra, dict[int, list[Polynomial]]()
        for word, c in matrix.terms:
            if word:
                size = algebra.letters[word[end]].rows if end else algebra.letters[word[end]].columns
                rest = algebra.word(word[:-1] if end else word[1:], size)
                groups.setdefault(word[end], []).append(rest.scaled(c))
        alike: dict[Polynomial, list[Polynomial]] = {}
        for place, parts in groups.items():
            rest = plus(*parts)
            scale = rest.terms[-1][1] if rest.terms[-1][1].is_number or len(parts) == 1 else S.One
            alike.setdefault(rest.scaled(1 / scale), []).append(algebra.word((place,)).scaled(scale))
        shared = [(plus(*heads), rest) for rest, heads in alike.items() if len(rest.terms) > 1]
        for head, rest in sorted(shared, key=lambda pair: -len(pair[0].terms) * len(pair[1].terms))[:1]:
            if len(head.terms) > 1 or head.terms[0][1] != -1:
                pairs = [(head, rest)]
            else:
                pairs = [(head, rest), (head.scaled(S.NegativeOne), rest.scaled(S.NegativeOne))]
            for first, second in (pair[::-1] if end else pair for pair in pairs):
                others = minus(matrix, algebra.joined(first, second))
                yield _sum(
                    [
                        _product(*_entrywise([self.of(first), self.of(second)], matrix)),
                        *[self.of(others)] * bool(others.terms),
                    ]
                )

    def _letter(self, letter: Letter) -> Expr:
        if letter.kind == "part":
            sizes, place = letter.parts
            cells = (
                terms.Identity(n) if i == place else terms.Zeros(n, sizes[place]) for i, n in enumerate(sizes)
            )
            plain: Expr = terms.Block(*map(sympy.Tuple, cells))
        elif letter.kind == "name":
            plain = letter.parts[0]
        else:
            kind: Any = {"inverse": terms.Inverse, "kronecker": terms.Kronecker, "vec": terms.Vec}.get(
                letter.kind
            )
            plain = kind(*map(self.of, letter.parts)) if kind else self.of(letter.parts[0])
        if letter.conjugated:
            return terms.Adjoint(plain) if letter.turned else terms.built(sympy.conjugate, plain)
        return terms.Transpose(plain) if letter.turned else plain

    def number(self, value: Expr) -> Expr:
        """A coefficient, with each symbol's meaning put in."""
        if value.is_Rational:
            return value
        forms = [sympy.powsimp(value, deep=True, combine="exp"), sympy.factor_terms(value)]
        if sympy.count_ops(value) < 60:
            forms += [sympy.powsimp(sympy.factor(value), deep=True, combine="exp"), sympy.expand_mul(value)]
            forms += [sympy.factor_terms(_with_logs_joined(value))] if value.has(sympy.log) else []
        return min(map(self._number, dict.fromkeys(forms)), key=length)

    def _number(self, value: Any) -> Expr:
        if value.is_Pow and value.base.is_Symbol and value.exp.is_Rational:
            base = self._number(value.base)
            if base.is_Pow and isinstance(base.args[0], terms.Norm):
                return base.args[0] if value.exp == S.Half else terms.raised(base.args[0], 2 * value.exp)
        if value.is_Symbol:
            return self._atom(value) if value in self.algebra.meanings else self._name(value)
        if value.is_Add:
            return self._sum_of_numbers(value)
        if value.is_Mul:
            return _product(*map(self._number, value.as_ordered_factors()))
        return terms.with_args(value, list(map(self._number, value.args)))

    def _name(self, symbol: Any) -> Any:
        return self.names.get(symbol, terms.real(symbol.name))

    def _sum_of_numbers(self, value: Expr) -> Expr:
        """Its 1×1 words and its traces are gathered, so that they can be factored."""
        forms, others = dict[Expr, list[Polynomial]](), []
        for term in value.as_ordered_terms():
            atoms = [s for s in term.free_symbols if s in self.algebra.meanings]
            kind, form = self.algebra.meanings[atoms[0]] if len(atoms) == 1 else ("", None)
            if kind == "trace" and form and not (term / atoms[0]).has(atoms[0]):
                forms.setdefault(form.rows, []).append(form.scaled(term / atoms[0]))
            else:
                others.append(self._number(term))
        return _sum([*(self._traces(plus(*parts)) for parts in forms.values()), *others])

    def _traces(self, matrix: Polynomial) -> Expr:
        if matrix.is_number:
            halves = plus(matrix, self.algebra.transposed(matrix)).scaled(S.Half)
            return min(self.of(matrix), self.of(halves), key=length)
        words = self.algebra.words(matrix)
        apart = _sum([_product(self.number(c), terms.Trace(self.of(word))) for word, c in words])
        common = sympy.gcd_list([c for _, c in matrix.terms if c.is_Integer] or [1])
        whole = _product(common, terms.Trace(self.of(matrix.scaled(S.One / common))))
        return apart if length(apart) <= length(whole) + 1 else whole

    def _atom(self, symbol: Any) -> Expr:
        kind, matrix = self.algebra.meanings[symbol]
        if kind not in ("trace", "determinant"):
            raise Unreadable("the parts of a complex trace are not written out")
        if kind == "determinant":
            return terms.Determinant(self.of(matrix))
        return self.of(matrix) if matrix.is_number else terms.Trace(self.of(matrix))


def length(term: Basic) -> float:
    """About how long a term looks. Signs and transposes take little room."""
    if term is S.NegativeOne:
        return 0.4
    if isinstance(term, terms.Identity):
        return 1.6  # P − PK reads better than P(I − K)
    if not term.args or isinstance(term, terms.Entry):
        return 1
    own = 0 if term.is_Mul else 0.1 if isinstance(term, terms.Transpose) else 0.5
    return own + sum(map(length, term.args))


def _with_logs_joined(value: Expr) -> Expr:
    """Logarithms whose factors differ at most in sign become one."""
    groups: dict[Expr, Expr] = {}
    rest = S.Zero
    for term in sympy.Add.make_args(sympy.expand_mul(value)):
        scale, part = term.as_independent(sympy.log, as_Add=False)
        if isinstance(part, sympy.log) and part.args[0].is_positive:
            sign = -1 if scale.could_extract_minus_sign() else 1
            groups[sign * scale] = groups.get(sign * scale, S.One) * part.args[0] ** sign
        else:
            rest += term
    return rest + sympy.Add(*(scale * sympy.log(inner) for scale, inner in groups.items()))


def _entrywise(factors: list[Expr], matrix: Polynomial) -> list[Expr]:
    """In a vector, diag(a) b is written a ∘ b."""
    flat = list(factors)
    for i in reversed(range(len(flat) - 1) if matrix.columns == 1 else ()):
        if isinstance(flat[i], terms.Diag):
            flat[i:] = [terms.Hadamard(flat[i].args[0], terms.times(*flat[i + 1 :]))]
    return flat


def _product(*factors: Expr) -> Expr:
    flat = [part for factor in factors for part in sympy.Mul.make_args(factor)]
    return product(sympy.Mul(*(f for f in flat if f.is_Rational)), *(f for f in flat if not f.is_Rational))


def _sum(parts: list[Expr]) -> Expr:
    """With a positive term first, if there is one, and a name before its long correction."""
    flat = [term for part in parts for term in sympy.Add.make_args(part)]
    firsts = [sympy.Mul.make_args(term)[0] for term in flat]
    positive = [i for i, first in enumerate(firsts) if not (first.is_Number and first < 0)] or [0]
    plain = [i for i in positive if isinstance(flat[i], terms.MatrixName) and length(flat[0]) > 6]
    lead = (plain or positive)[0]
    return terms.plus(flat[lead], *flat[:lead], *flat[lead + 1 :])

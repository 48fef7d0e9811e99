"""Determinants in normal form: that of the simplest matrix to which the rules of determinants lead."""

from collections.abc import Iterator

import sympy
from sympy import Expr, S

from workings.derivations.formulas.sorts import Property
from workings.derivations.matrices.grids import Misfit
from workings.derivations.matrices.rewriting import order
from workings.derivations.matrices.words import ORTHOGONAL, Algebra, Polynomial, identity, minus, plus

_MOST_MATRICES = 24


def determinant(algebra: Algebra, matrix: Polynomial, *, searching: bool = True) -> Expr:
    """The determinant. Unless `searching`, a sum is left as it is written."""
    if matrix.rows != matrix.columns:
        raise Misfit
    found = {algebra.reduced(matrix): S.One}
    waiting = list(found)
    while waiting:
        current = waiting.pop(0)
        if (value := _at_once(algebra, current)) is not None:
            return found[current] * value
        for factor, other in _equivalents(algebra, current) if searching else ():
            if (other := algebra.reduced(other)) not in found and len(found) < _MOST_MATRICES:
                found[other] = found[current] * factor
                waiting += [other] * (_length(other) <= _length(matrix) + 2)
    simplest = min(found, key=lambda m: (_length(m), [order(word) for word, _ in m.terms], str(m)))
    value = algebra.atom("determinant", simplest, algebra.transposed(simplest))
    if algebra.sign(matrix) == 2:
        algebra.facts.append(sympy.Gt(found[simplest] * value, 0, evaluate=False))
    return found[simplest] * value


def _length(matrix: Polynomial) -> int:
    return sum(len(word) for word, _ in matrix.terms)


def _at_once(algebra: Algebra, matrix: Polynomial) -> Expr | None:
    """That of a number, of a product of square matrices, or of blocks."""
    if matrix.is_number or not matrix.terms:
        return matrix.number
    (word, coefficient), *others = matrix.terms
    if others:
        return _of_blocks(algebra, matrix)
    if coefficient != 1 or not word:
        rest = determinant(algebra, algebra.word(word)) if word else S.One
        return coefficient ** algebra.size(matrix.rows) * rest
    if cut := next((i for i in range(1, len(word)) if algebra.letters[word[i]].rows == matrix.rows), None):
        return determinant(algebra, algebra.word(word[:cut])) * determinant(algebra, algebra.word(word[cut:]))
    return _of_letter(algebra, matrix) if len(word) == 1 else None


def _of_letter(algebra: Algebra, matrix: Polynomial) -> Expr | None:
    letter = algebra.letters[matrix.terms[0][0][0]]
    if letter.kind == "inverse":
        algebra.take_nonzero(value := determinant(algebra, letter.parts[0]))
        return 1 / value
    if factors := algebra.square_factors(matrix):
        first, second = (determinant(algebra, factor) for factor in factors)
        return first ** algebra.size(factors[1].rows) * second ** algebra.size(factors[0].rows)
    if letter.turned:
        return determinant(algebra, algebra.transposed(matrix))
    if letter.properties & ORTHOGONAL and not letter.complex:
        if Property.ROTATION in letter.properties:
            return S.One
        algebra.facts.append(sympy.Eq(algebra.atom("determinant", matrix) ** 2, 1))
    return algebra.atom("determinant", matrix, algebra.transposed(matrix))


def _of_blocks(algebra: Algebra, matrix: Polynomial) -> Expr | None:
    """By a Schur complement, or as the product of the diagonal blocks of a triangular matrix."""
    firsts = (algebra.letters[word[0]] for word, _ in matrix.terms if word)
    part = next((letter for letter in firsts if letter.kind == "part" and not letter.turned), None)
    if part is None or len(part.parts[0]) != 2:
        return None
    runs = algebra.partition(part.parts[0])
    a, b, c, d = (algebra.times(algebra.transposed(left), matrix, right) for left in runs for right in runs)
    if not (b.terms and c.terms):
        return determinant(algebra, a) * determinant(algebra, d)
    for pivot, right, below, rest in ((a, b, c, d), (d, c, b, a)):
        if inverse := known_inverse(algebra, pivot):
            complement = minus(rest, algebra.times(below, inverse, right))
            return determinant(algebra, pivot) * determinant(algebra, complement)
    return None


def known_inverse(algebra: Algebra, matrix: Polynomial) -> Polynomial | None:
    """The inverse, if it is known to exist."""
    if not matrix.terms:
        return None
    if len(matrix.terms) == 1 and not matrix.terms[0][0]:
        return algebra.inverse(matrix) if algebra.is_nonzero(matrix.terms[0][1]) else None
    lead = matrix.terms[-1][1]
    forms = [matrix, matrix.scaled(1 / lead)] if lead.is_Rational else [matrix]
    known = any(m in algebra.inverses for form in forms for m in (form, algebra.transposed(form)))
    return algebra.inverse(matrix) if known or algebra.sign(matrix) == 2 else None


def _equivalents(algebra: Algebra, matrix: Polynomial) -> Iterator[tuple[Expr, Polynomial]]:
    """Factors and matrices whose determinants, multiplied, give that of this one."""
    yield S.One, algebra.transposed(matrix)
    (first, scale), *others = matrix.terms
    if scale != 1 and algebra.is_nonzero(scale):
        yield scale ** algebra.size(matrix.rows), matrix.scaled(1 / scale)
    heads = {word[0] for word, _ in matrix.terms if word}
    for head in (algebra.word((place,)) for place in sorted(heads)):
        if head.rows == head.columns and (inverse := known_inverse(algebra, head)):
            yield determinant(algebra, head), algebra.times(inverse, matrix)
    if len(heads) == 1 and others:
        head = algebra.word(tuple(heads))
        tails = (algebra.word(word[1:], head.columns).scaled(c) for word, c in matrix.terms if word)
        if not first and scale == 1:  # det(I + UV) = det(I + VU)
            yield S.One, plus(identity(head.columns), algebra.joined(plus(*tails), head))
        elif first and head.rows == head.columns:
            yield determinant(algebra, head), plus(*tails)

"""A claim about matrices of any size follows from what its normal form says of the coefficients."""

from itertools import combinations
from typing import Any

import sympy
from sympy import Basic, Expr, I, S, Symbol

from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Context
from workings.derivations.matrices import coefficients
from workings.derivations.matrices.determinants import known_inverse
from workings.derivations.matrices.word_form import NormalForm
from workings.derivations.matrices.words import Algebra, Polynomial, identity, minus
from workings.verify.goal import Goal
from workings.verify.proof.kernel.theorems import require

_MOST_DIVISORS = 3


def goals(statement: Any, context: Context, effort: int, case: dict[Symbol, Expr]) -> list[Goal]:
    """Claims about real numbers that give this one. `effort` bounds the completion of its equations."""
    form = NormalForm(context)
    algebra = form.algebra
    form.numbers.values, algebra.may_split = case, len(case) < _MOST_DIVISORS
    conditions, gap = form.assume(), _gap(form, statement)
    for _ in range(2):  # an inverse or a 1×1 word that is met anew brings equations of its own
        if gap.terms and effort:
            form.complete(effort)
            conditions, gap = [*conditions, *form.assume()], _gap(form, statement)
    require(not form.needs and _have_inverses(form.inverted, statement, context))
    require(algebra.may_split or not algebra.divisors)
    claims = _claims(algebra, statement, gap)
    if not statement.is_Equality:
        conditions += _cauchy_schwarz(algebra)
    zero = (part for value in algebra.rewriting.zeros for part in _real_parts(value))
    conditions += [*algebra.facts, *(sympy.Eq(part, 0) for part in zero), *form.numbers.bounds()]
    found = [Goal(claim, tuple(conditions), True) for claim in claims]
    for divisor in sorted(algebra.divisors.keys() - algebra.nonzero, key=str):
        root = algebra.divisors[divisor]
        found += goals(statement, context, effort, {s: x.xreplace(root) for s, x in case.items()} | root)
    return found


def _gap(form: NormalForm, statement: Any) -> Polynomial:
    """The difference of the sides. To say that A⁻¹ = B is to say that AB = I."""
    algebra, (left, right) = form.algebra, map(form.of, statement.args[:2])
    for side, other in ((statement.args[0], right), (statement.args[1], left)):
        if statement.is_Equality and isinstance(side, terms.Inverse):
            rest = minus(algebra.times(form.of(side.args[0]), other), identity(other.rows))
            if not rest.terms:
                return rest
    return algebra.reduced(minus(left, right))


def _claims(algebra: Algebra, statement: Any, gap: Polynomial) -> list[Basic]:
    if statement.is_Equality:
        return [sympy.Eq(part, 0, evaluate=False) for _, c in gap.terms for part in _real_parts(c)]
    if not statement.is_Relational:
        require(algebra.sign(gap) >= {"≻": 2, "⪰": 1}.get(statement.sign, 3))
        return []
    require(gap.is_number)
    real, *imaginary = _real_parts(gap.number)
    return [terms.with_args(statement, [real, S.Zero]), *(sympy.Eq(y, 0, evaluate=False) for y in imaginary)]


def _real_parts(value: Expr) -> tuple[Expr, ...]:
    return coefficients.parts(value) if value.has(I) else (value,)


def _have_inverses(matrices: list[Basic], statement: Basic, context: Context) -> bool:
    """Whether the claim or its context says that these are invertible."""
    if not matrices:
        return True
    form = NormalForm(context)
    form.assume()
    for part in terms.parts_of(statement):
        divides = isinstance(part, sympy.log) or (part.is_Pow and part.exp.is_Rational and part.exp < 0)
        if divides and isinstance(part.args[0], terms.Determinant):
            form.algebra.inverse(form.of(part.args[0].args[0]))
        elif isinstance(part, terms.Inverse):
            form.of(part)
    return all(known_inverse(form.algebra, form.of(matrix)) for matrix in matrices)


def _cauchy_schwarz(algebra: Algebra) -> list[Basic]:
    """|⟨u, v⟩|² ≤ ⟨u, u⟩⟨v, v⟩, for the words whose squared norms were met."""
    words = [form.terms[0][0] for kind, form in algebra.meanings.values() if kind == "trace"]
    halves = (algebra.word(word[len(word) // 2 :]) for word in words if len(word) % 2 == 0)
    found = []
    for u, v in combinations(list(dict.fromkeys(halves))[:4], 2):
        if u[:2] == v[:2]:
            uv, uu, vv = (
                coefficients.parts(algebra.trace(algebra.times(algebra.adjoint(a), b)))
                for a, b in ((u, v), (u, u), (v, v))
            )
            found.append(sympy.Le(uv[0] ** 2 + uv[1] ** 2, uu[0] * vv[0], evaluate=False))
    return found

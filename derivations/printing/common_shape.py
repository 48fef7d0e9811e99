"""Gives the pieces of a function one shape, with their common factor taken out."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from sympy import Add, Expr, Mul, S, Symbol, expand_mul, factor_terms

from workings.derivations.printing.formulas import text


def _terms(formula: Expr, x: Symbol) -> list[Expr]:
    """The formula as a sum in x, in which sums without x stay whole."""
    constant, varying = factor_terms(formula).as_independent(x, as_Add=False)
    return [constant * term for term in Add.make_args(expand_mul(varying, deep=False))]


def _shape(terms: Iterable[Expr], x: Symbol) -> Expr:
    """The terms' sum, with those that vary alike in x taken together."""
    alike: dict[Expr, Expr] = {}
    for term in terms:
        constant, varying = term.as_independent(x, as_Add=False)
        alike[varying] = alike.get(varying, S.Zero) + constant
    return Add(*(factor_terms(constant) * varying for varying, constant in alike.items()))


def common_factor(formulas: Sequence[Expr], x: Symbol) -> tuple[Expr, list[Expr]]:
    """What the pieces of a function of x share, and what is left of each, if that is shorter to read.

    Each base that all terms have is taken out to the power that it has in the first piece's leading term.
    """
    factor, shapes = _factored(tuple(formulas), x)
    return factor, list(shapes)


@lru_cache(maxsize=64)  # a result is set in several ways
def _factored(formulas: tuple[Expr, ...], x: Symbol) -> tuple[Expr, Sequence[Expr]]:
    if sum(formula != 0 for formula in formulas) < 2:
        return S.One, list(formulas)
    pieces = [_terms(formula, x) for formula in formulas]
    terms = [term for piece in pieces for term in piece if term != 0]
    shared = set.intersection(*(set(term.as_coeff_Mul()[1].as_powers_dict()) for term in terms)) - {S.Exp1}
    first = next(piece for piece in pieces if piece != [0])
    leader = max(first, key=lambda term: p if (p := S(term.as_powers_dict().get(x, 0))).is_Number else 0)
    number, rest = leader.as_coeff_Mul()
    factor = abs(number) * Mul(*(b**p for b, p in rest.as_powers_dict().items() if b in shared))
    shapes = [_shape((term / factor for term in piece), x) for piece in pieces]
    before, after = (sum(len(text(part)) for part in parts) for parts in (formulas, [factor, *shapes]))
    return (factor, shapes) if factor.free_symbols and after < before else (S.One, list(formulas))

"""The density of a named law at a point, written out in numbers."""

import sympy
from sympy import Expr, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.terms import built, negated, over, raised, times
from workings.derivations.laws import textbook
from workings.derivations.laws.textbook import COMPLEX_GAUSSIAN, GAUSSIAN, Stated
from workings.derivations.matrices import grids, operations
from workings.derivations.matrices.grids import Grid, Written


def density(law: Stated, x: Written) -> Expr:
    """The law's parameters have been written out, like x."""
    if law.family in (GAUSSIAN, COMPLEX_GAUSSIAN):
        return _gaussian(x, law.parameters[0], law.parameters[1], is_complex=law.family == COMPLEX_GAUSSIAN)
    if law.family in textbook.JOINT:
        pairs = list(zip(grids.entries(x), grids.entries(law.parameters[-1]), strict=True))
        if law.family == "Multinomial":
            shares = (over(raised(p, k), built(sympy.factorial, k)) for k, p in pairs)
            return times(built(sympy.factorial, law.parameters[0]), *shares)
        shares = (over(raised(p, terms.plus(a, S.NegativeOne)), built(sympy.gamma, a)) for p, a in pairs)
        return times(built(sympy.gamma, grids.total(a for _, a in pairs)), *shares)
    if any(isinstance(part, Grid) for part in (x, *law.parameters)):
        raise Unreadable(f"{law.family} is a law of numbers, and not of vectors")
    return textbook.density(law, x)


def _gaussian(x: Written, mean: Written, covariance: Written, is_complex: bool) -> Expr:
    gap = grids.added(x, grids.scaled(S.NegativeOne, mean))
    square = grids.multiplied(
        (operations.adjoint if is_complex else grids.transposed)(gap), grids.inverse(covariance), gap
    )
    assert not isinstance(square, Grid)
    turn = S.Pi if is_complex else times(S(2), S.Pi)
    volume = times(raised(turn, grids.shape(x)[0]), grids.determinant(covariance))
    if is_complex:
        return over(built(sympy.exp, negated(built(sympy.re, square))), built(sympy.re, volume))
    return over(built(sympy.exp, times(-S.Half, square)), raised(volume, S.Half))

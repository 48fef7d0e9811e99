"""The error of a projected model point, from the errors of the four image points involved."""

from functools import cache

from sympy import Add, Expr, Symbol, factor_terms, integrate, oo, pi, sqrt

from workings.derivations.hashing.premises import COORDINATES, WEIGHT, c, k, r, sigma, sigma_e

ERRORS = tuple(Symbol(f"e{index}", real=True) for index in range(4))  # the point's own, then its basis's
found = Symbol("w", nonnegative=True)  # the total weight of the points in one disc
rho = Symbol("rho", positive=True)  # clutter points per unit of area


def residual(coordinates: tuple[Expr, ...] = COORDINATES, own: Symbol = ERRORS[0]) -> Expr:
    """One component of the observed place of a point less its projected place."""
    return own - Add(*(share * error for share, error in zip(coordinates, ERRORS[1:], strict=True)))


def covariance(first: Expr, second: Expr) -> Expr:
    """The covariance of two sums of independent errors, each of deviation σ."""
    return factor_terms(Add(*(first.diff(error) * second.diff(error) * sigma**2 for error in ERRORS)))


@cache
def spread() -> Expr:
    """σe, the standard deviation of a component of the residual."""
    return sqrt(covariance(residual(), residual()))


@cache
def disc_ratio() -> Expr:
    """The likelihood ratio of one disc's contents, for a true against a false hypothesis.

    Clutter is a Poisson process. Either the model point is occluded or outside the disc, or it is
    one of the points found, each with the density that is its weight.
    """
    outside = integrate(2 * pi * r * WEIGHT, (r, k * sigma_e, oo))
    return c + (1 - c) * outside + (1 - c) * found / rho

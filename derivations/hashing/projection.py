"""The error of a projected model point, from the errors of the four image points involved."""

from functools import cache

from sympy import Add, Expr, Matrix, Symbol, factor_terms, linsolve, oo, pi, sqrt

from workings.derivations import Law, Result, Step, integral, law_of
from workings.derivations.hashing.premises import (
    COORDINATES,
    PAPER,
    WEIGHT,
    alpha,
    beta,
    c,
    domain,
    k,
    r,
    sigma,
    sigma_e,
)
from workings.derivations.laws.notation import P

ERRORS = tuple(Symbol(f"e{index}", real=True) for index in range(4))  # the point's own, then its basis's
found = Symbol("w", nonnegative=True)  # the total weight of the points in one disc
rho = Symbol("rho", positive=True)  # clutter points per unit of area


def affine_coordinates(points: Matrix) -> Matrix:
    """α and β of the last of four points, by Cramer's rule: the two numerators and the denominator."""
    first, second, last = (points[:, index] - points[:, 0] for index in (1, 2, 3))
    return Matrix([Matrix.hstack(*pair).det() for pair in ((last, second), (first, last), (first, second))])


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
def residual_law() -> Law:
    """The law of one component of the residual."""
    errors = dict.fromkeys(ERRORS, f"Normal(0, {sigma})")
    return law_of(residual(), errors, domain(sigma, *COORDINATES), name="X")


def spread_result() -> Result:
    """σe, read off the law of the residual."""
    law = residual_law()
    step = Step("Call its standard deviation σe", sigma_e, spread(), role="definition")
    return Result("The spread of a projected point", sigma_e, spread(), (*law.steps, step), law.assumptions)


@cache
def least_spread() -> Result:
    """The least σe, where the gradient of the variance vanishes."""
    (place,) = linsolve([(spread() ** 2).diff(x) for x in (alpha, beta)], alpha, beta)
    least = spread().subs(dict(zip((alpha, beta), place, strict=True)))
    step = Step(
        f"The variance is convex, and level at α = {place[0]}, β = {place[1]}", spread(), least, relation=">="
    )
    return Result("The least spread", Symbol("sigma_min"), least, (step,), domain(spread()), values=PAPER)


@cache
def radial_law() -> Law:
    """The law of the distance from the projected place, as the two components are independent."""
    return law_of("sqrt(X^2 + Y^2)", f"X, Y ~ Normal(0, {sigma_e})", domain(sigma_e), name="D")


@cache
def miss_rate() -> Result:
    """The chance that a model point that is seen falls outside its disc."""
    known = domain(k, sigma_e)
    outside = integral(2 * pi * r * WEIGHT, (r, k * sigma_e, oo), known)
    chance = P(r > k * sigma_e)
    first = Step(
        "The weight is the residual's density; sum it over rings", chance, outside.steps[0].lhs, role="law"
    )
    return Result(
        "The chance of missing a point", chance, outside.formula, (first, *outside.steps), known, values=PAPER
    )


@cache
def disc_ratio() -> Expr:
    """The likelihood ratio of one disc's contents, for a true against a false hypothesis.

    Clutter is a Poisson process. Either the model point is occluded or outside the disc, or it is
    one of the points found, each with the density that is its weight.
    """
    return c + (1 - c) * miss_rate().formula + (1 - c) * found / rho

"""The error of a projected model point, from the errors of the four image points involved."""

from dataclasses import replace
from functools import cache

from sympy import Add, Expr, Gt, Integral, Matrix, Mul, S, Symbol, factor_terms, linsolve, oo, pi, sqrt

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
    s1,
    sigma,
    sigma_e,
)
from workings.derivations.laws.step_names import P, Var, density_of

ERRORS = tuple(Symbol(f"e{index}", real=True) for index in range(4))  # the point's own, then its basis's
DISTANCE = Symbol("D", positive=True)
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


@cache
def spread_result() -> Result:
    """σe, from the variance of the residual."""
    name, shares = Symbol("X", real=True), [S.One, *COORDINATES]
    terms = Add(*(Mul(share**2, sigma**2) for share in shares), evaluate=False)
    reason = (
        "Along one axis, let e0 be the error of the point, and e1, e2 and e3 those of its basis. "
        "The projection moves with the basis, so the residual is"
    )
    steps = (
        Step(reason, name, residual(), role="definition"),
        Step("The four errors are independent and normal, so X is normal with", Var(name), terms, role="law"),
        Step("", terms, spread() ** 2),
        Step("Its square root is the spread", sigma_e, spread(), role="definition"),
    )
    return Result("The spread of a projected point", sigma_e, spread(), steps, domain(spread()))


@cache
def least_spread() -> Result:
    """The least σe, where the gradient of the variance vanishes."""
    (place,) = linsolve([(spread() ** 2).diff(x) for x in (alpha, beta)], alpha, beta)
    centre = dict(zip((alpha, beta), place, strict=True))
    least, symbol = spread().subs(centre), Symbol("sigma_min")
    squares = Add(*((share - share.subs(centre)) ** 2 for share in COORDINATES))
    completed = least**2 + sigma**2 * squares
    steps = (
        Step("Completing the squares in the variance gives", spread() ** 2, completed),
        Step("", completed, least**2, relation=">="),
        Step(f"with equality at α = {place[0]} and β = {place[1]}. Hence", symbol, least, role="definition"),
    )
    return Result("The least spread", symbol, least, steps, domain(spread()), values=PAPER)


def in_variable(law: Law, x: Symbol) -> Law:
    """A law with the paper's letter for its value, and without the engine's steps."""
    return replace(
        law, variable=x, pieces=tuple(piece.subs({law.variable: x}) for piece in law.pieces), steps=()
    )


@cache
def radial_law() -> Law:
    """The law of the distance from the projected place, as the two components are independent."""
    law = law_of("sqrt(X^2 + Y^2)", f"X, Y ~ Normal(0, {sigma_e})", domain(sigma_e), name=DISTANCE.name)
    return in_variable(law, r)


def radial_density() -> Expr:
    """The density of that distance, in r."""
    return radial_law().pieces[0].formula


@cache
def radial_steps() -> tuple[Step, ...]:
    """The paper's route to it."""
    ring = Integral(WEIGHT * r, (Symbol("phi", real=True), 0, 2 * pi))
    reason = (
        "The residual's two components are independent and normal, so g(r) is its density. "
        "In polar coordinates, its length D has the density"
    )
    return Step(reason, density_of(DISTANCE, r), ring, role="law"), Step("", ring, radial_density())


def radial_result() -> Result:
    """The law of the distance."""
    law, title = radial_law(), "The distance of a point from its projection"
    return Result(title, DISTANCE, law, radial_steps(), law.assumptions, values={sigma_e: 2 * PAPER[s1]})


@cache
def _missed() -> Expr:
    return integral(2 * pi * r * WEIGHT, (r, k * sigma_e, oo), domain(k, sigma_e)).formula


@cache
def miss_rate() -> Result:
    """The chance that a model point that is seen falls outside its disc."""
    known, chance = domain(k, sigma_e), P(Gt(DISTANCE, k * sigma_e))
    outside = Integral(radial_density(), (r, k * sigma_e, oo))
    formula = _missed()
    steps = (
        Step("A point is missed if it lies outside its disc", chance, outside, role="law"),
        Step("", outside, formula),
    )
    return Result(
        "The chance of missing a point", chance, formula, (*radial_steps(), *steps), known, values=PAPER
    )


@cache
def disc_ratio() -> Expr:
    """The likelihood ratio of one disc's contents, for a true against a false hypothesis.

    Clutter is a Poisson process. Either the model point is occluded or outside the disc, or it is
    one of the points found, each with the density that is its weight.
    """
    return c + (1 - c) * _missed() + (1 - c) * found / rho

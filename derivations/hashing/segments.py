"""The error law of a projected line segment.

A detector reports a fragment of a segment. It may lie anywhere along the segment, so only the
perpendicular offsets of its two ends are trusted; each has the standard deviation σ.

Three lines form a triangle, whose corners are a basis as three points are. Line i faces corner i and
has its normal at the angle φi. Its fragment runs from ai to bi, on a scale from 0 at the next corner
to 1 at the one after. An end of a fourth fragment has the affine coordinates (α, β).
"""

from functools import cache
from itertools import combinations

from sympy import Abs, Add, Expr, Function, Matrix, Mul, Ne, S, Symbol, cos, factor, sin, sqrt, symbols

from workings.derivations import Result, Step, assume
from workings.derivations.hashing.premises import BASIS, COORDINATES, alpha, beta, domain, sigma
from workings.derivations.laws.law import Distribution

START, END, SEEN = (Matrix(symbols(f"x{name} y{name}", real=True)) for name in "123")

_ALONG = END - START
LENGTH = sqrt(_ALONG.dot(_ALONG))
OFFSET = Matrix.hstack(_ALONG, SEEN - START).det() / LENGTH  # of a point, to the left of the segment
FOOT = _ALONG.dot(SEEN - START) / LENGTH**2  # where along the segment it lies, from 0 to 1

ANGLES = symbols("phi1:5", real=True)
FEET = tuple(symbols(f"a{line} b{line}", real=True) for line in range(1, BASIS + 1))
ERRORS = tuple(symbols(f"e{2 * line + 1} e{2 * line + 2}", real=True) for line in range(BASIS))

_GAINS = symbols("h1:13", real=True)
_GENERAL_POSITION = (
    *(Ne(a, b) for a, b in FEET),
    *(Ne(sin(one - other), 0) for one, other in combinations(ANGLES[:BASIS], 2)),
)


def _interpolation(line: int) -> Matrix:
    """Takes a line's offsets at its two corners to those at the ends of its fragment."""
    return Matrix([[1 - foot, foot] for foot in FEET[line]])


def _cross(first: int, second: int) -> Expr:
    """The determinant of two lines' normals."""
    return sin(ANGLES[second] - ANGLES[first])


def _at_corners(line: int) -> dict[int, Expr]:
    """The offsets of a measured line at its two corners."""
    matrix = _interpolation(line)
    offsets = matrix.adjugate() * Matrix(ERRORS[line]) / matrix.det()
    return {(line + 1) % BASIS: offsets[0], (line + 2) % BASIS: offsets[1]}


@cache
def gains() -> tuple[Expr, ...]:
    """How far each of the six errors moves a projected point across the fourth line."""
    moved = Add()
    for corner, share in enumerate(COORDINATES):
        one, other = (line for line in range(BASIS) if line != corner)
        # By Cramer's rule, the fourth normal is this combination of the two that meet at the corner.
        moved += share * _cross(BASIS, other) / _cross(one, other) * _at_corners(one)[corner]
        moved += share * _cross(one, BASIS) / _cross(one, other) * _at_corners(other)[corner]
    return tuple(moved.diff(error) for pair in ERRORS for error in pair)


def covariance(first: tuple[Expr, Expr], second: tuple[Expr, Expr]) -> Expr:
    """The covariance of the residuals at two ends, each given as (α, β). An end has its own error too."""
    one, other = ([g.xreplace({alpha: end[0], beta: end[1]}) for g in gains()] for end in (first, second))
    return _product_of_residuals(first == second).xreplace(dict(zip(_GAINS, (*one, *other), strict=True)))


@cache
def _product_of_residuals(same_end: bool) -> Expr:
    """Its mean, by the names of the gains at the two ends."""
    from workings.derivations.averages.means import Means
    from workings.derivations.averages.model import Model

    errors, own = [error for pair in ERRORS for error in pair], symbols("d1 d2", real=True)
    model = Model(dict.fromkeys((*errors, *own), Distribution("Normal", (S.Zero, sigma))))
    first = own[0] - Add(*map(Mul, _GAINS[: len(errors)], errors))
    second = own[not same_end] - Add(*map(Mul, _GAINS[len(errors) :], errors))
    return factor(Means().of(first * second, model))


def basis_determinant() -> Result:
    """Three lines fix the pose unless this vanishes. Lines that meet in a point have no triangle at all."""
    blocks = [_interpolation(line).det() for line in range(BASIS)]
    normals = [Matrix([cos(angle), sin(angle)]) for angle in ANGLES]
    corners = [(line, (line + 1) % BASIS) for line in range(BASIS)]
    crosses = [Matrix.hstack(normals[one], normals[other]).det() for one, other in corners]
    symbol, formula = Abs(Symbol("J")), Abs(Mul(*blocks, *(_cross(*corner) for corner in corners)))
    reason = "The six offsets are linear in the corners' moves, through a block for each line and each corner"
    steps = (
        Step(reason, symbol, Abs(Mul(*blocks, *crosses)), role="definition"),
        *(
            Step("Two normals span the sine of their angle", cross, _cross(*corner))
            for cross, corner in zip(crosses, corners, strict=True)
        ),
    )
    return Result("The determinant by which three lines fix a pose", symbol, formula, steps)


def residual_variance() -> Result:
    """The analogue of σe², for one end of a fourth fragment."""
    names, own, residual = symbols("g1:7", real=True), Symbol("e0", real=True), Symbol("r", real=True)
    errors = [error for pair in ERRORS for error in pair]
    linear, variance = own - Add(*map(Mul, names, errors)), Function("Var")(residual)
    total = _product_of_residuals(True).xreplace(dict(zip(_GAINS, names * 2, strict=True)))
    steps = (
        Step(
            "To first order, the end's own error less the move of its line", residual, linear, role="premise"
        ),
        Step("The errors are independent, so their variances add", variance, total, role="law"),
    )
    return Result(
        "The variance of a fourth segment's offset",
        variance,
        covariance((alpha, beta), (alpha, beta)),
        steps,
        assume(domain(sigma), _GENERAL_POSITION),
        where=tuple(zip(names, gains(), strict=True)),
    )


def residual_law() -> Result:
    """The law of rᵀC⁻¹r, where r holds a fourth fragment's two offsets and C is their covariance."""
    from workings.derivations import law_of

    (first, second), (shared, x, y) = symbols("u v", positive=True), symbols("w X Y", real=True)
    root = Matrix([[first, 0], [shared, second]])
    residuals, matrix = root * Matrix([x, y]), root * root.T
    distance = (residuals.T * matrix.adjugate() * residuals)[0] / matrix.det()
    reason = "Write r as the Cholesky factor of C, with entries u, w and v, times standard normals X and Y"
    law = law_of(factor(distance), "X, Y ~ Normal(0, 1)", name="Q")
    steps = (Step(reason, distance, factor(distance)), *law.steps)
    return Result("The squared Mahalanobis distance of a fourth segment", None, law, steps)

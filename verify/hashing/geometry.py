"""Sections 2 to 7: affine coordinates, the Gaussian error and its spread."""

import numpy as np
from sympy import Expr, Matrix, S, Symbol, hessian, rot_axis1, rot_axis3, symbols

from workings.derivations import law_of, read
from workings.derivations.hashing.premises import (
    BASIS,
    BOUNDED_RADIUS,
    HYPOTHESES,
    PAPER,
    WEIGHT,
    R,
    alpha,
    beta,
    k,
    m,
    sigma,
)
from workings.derivations.hashing.projection import (
    affine_coordinates,
    least_spread,
    miss_rate,
    residual_law,
    spread,
)
from workings.derivations.hashing.weights import prior_mass
from workings.numeric.hashing.geometry import is_stable
from workings.numeric.hashing.matching.paper import GenerateAndTest, HashTable
from workings.numeric.runs import generator
from workings.verify import Claim, Kind, all_of, claim, equal
from workings.verify.hashing.bounded import at_most
from workings.verify.hashing.reading import SLIP, Claims, at_cutoff, known, prints, quotes

_x, _y = symbols("x y", real=True)


def _invariance() -> Claim:
    points, linear = Matrix(2, 4, symbols("x:4 y:4", real=True)), Matrix(2, 2, symbols("a b c d", real=True))
    moved = linear * points + Matrix(symbols("t_x t_y", real=True)) * Matrix.ones(1, 4)
    before, after = affine_coordinates(points), affine_coordinates(moved)
    return all_of(
        {name: equal(after[i] * before[2], before[i] * after[2]) for i, name in enumerate(("α", "β"))},
        title="An affine map leaves a point's coordinates in a basis unchanged",
        source="Sections 2 and 4",
        note="Cross-multiplied. The paper says linear, and means affine",
    )


def _projection() -> Claim:
    turn, tilt, spin = symbols("phi theta psi", real=True)
    upper = (rot_axis3(turn) * rot_axis1(tilt) * rot_axis3(spin))[:2, :2]
    return equal(
        "cos(theta)",
        upper[0, 0] * upper[1, 1] - upper[0, 1] * upper[1, 0],
        title="The orthographic image of a plane that is tilted by θ has the determinant cos θ",
        source="Section 2",
        note="So the matrix is singular only for a plane that is seen edge-on",
    )


def _table_against_twin() -> float:
    """The greatest difference between a hypothesis's two weights, in one scene."""
    rng = generator(0)
    model, image = rng.random((9, 2)), float(PAPER[R]) * rng.random((60, 2))
    basis = next(corners for corners in np.arange(60).reshape(-1, 3) if is_stable(image[corners]))
    table, twin = (
        kind([model], float(PAPER[sigma])).weights(image, basis) for kind in (HashTable, GenerateAndTest)
    )
    return float(np.abs(table - twin).max() / twin.max())


def _ellipse() -> Claim:
    side = Symbol("L", positive=True)
    form = hessian(side**2 * (alpha**2 + beta**2) - at_cutoff(k * spread()) ** 2, (alpha, beta)) / 2
    return claim(
        form.det().expand() > 0,
        assume=["L > 0", "sigma > 0", "L^2 > 12*sigma^2"],
        title="A disc's region of the hash table is an ellipse if the basis is large beside the noise",
        source="Section 4",
        note="It is a conic, and its discriminant is positive for perpendicular axes of length L > √12·σ",
        kind=Kind.REMARK,
    )


def _normal(expression: str, given: str, conditions: str) -> Expr:
    """The density of two independent components. Each axis adds its letter to the deviations' names."""
    law = law_of(expression, given, conditions, name="Z")
    named = [symbol for symbol in law.free_symbols if symbol.name.startswith("sigma")]
    first, second = (
        law.pieces[0].formula.subs(
            {law.variable: axis, **{s: Symbol(f"{s}{axis}", positive=True) for s in named}}
        )
        for axis in (_x, _y)
    )
    return first * second


def _plain() -> Expr:
    return _normal("A", "A ~ Normal(0, sigma_)", "sigma_ > 0")


def _scaled() -> Expr:
    return _normal("c*A", "A ~ Normal(0, sigma_)", "sigma_, c > 0")


_POSITIVE = "sigma_x, sigma_y > 0"
_PRODUCT = "exp(-x^2/(2*sigma_x^2))/(sqrt(2*pi)*sigma_x) * exp(-y^2/(2*sigma_y^2))/(sqrt(2*pi)*sigma_y)"
_SHRUNK = "exp(-(x/c)^2/(2*sigma_x^2) - (y/c)^2/(2*sigma_y^2))/(2*pi*sigma_x*sigma_y)"

CLAIMS: Claims = {
    "affine.projection": _projection,
    "affine.invariance": _invariance,
    "cost.table": lambda: claim(
        HYPOTHESES["basis"] * (m - BASIS) <= m**4,
        assume=known(m),
        title="The hash table has O(m⁴) entries",
        source="Section 3",
    ),
    "cost.look-ups": lambda: claim(
        "binomial(n, 3)*(n - 3) <= n^4",
        assume=["n in Integers", "n >= 4"],
        title="Recognition makes O(n⁴) look-ups",
        source="Section 3",
    ),
    "cost.orderings": lambda: prints(
        "6*binomial(m, 3)",
        HYPOTHESES["basis"],
        title="An image basis is tried against six orderings of each model triple",
        source="Sections 3 to 5",
        note="With the look-ups, this gives generate-and-test its O(m⁴n⁴)",
    ),
    "hash-region": _ellipse,
    "carries-over": lambda: at_most(
        lambda _: (_table_against_twin(), 1e-12),
        title="The results for generate-and-test hold for hashing too",
        source="Section 4",
        note="The paper leaves the table's regions open. With ours, every hypothesis of a random model "
        "has the same weight in both",
    ),
    "weight-below-one": lambda: claim(
        WEIGHT <= 1,
        assume=["r > 0", "sigma_e >= 2.875"],
        title="A point's weight lies between 0 and 1",
        source="Section 4",
    ),
    "gaussian.density": lambda: equal(
        "exp(-x^2/(2*sigma_x^2) + y^2/(2*sigma_y^2))/(2*pi*sigma_x*sigma_y)",
        _plain(),
        assume=_POSITIVE,
        title="The two-dimensional Gaussian density",
        source="Section 6",
        note="The source groups both terms under the minus sign, in braces that do not print",
    ).erratum(
        "exp(-x^2/(2*sigma_x^2) - y^2/(2*sigma_y^2))/(2*pi*sigma_x*sigma_y)",
        SLIP,
        "§6: the Gaussian's exponent has +y² for −y²",
    ),
    "gaussian.sum": lambda: equal(
        "exp(-x^2/(2*(sigma_ax^2 + sigma_bx^2)))/sqrt(2*pi*(sigma_ax^2 + sigma_bx^2))"
        " * exp(-y^2/(2*(sigma_ay^2 + sigma_by^2)))/sqrt(2*pi*(sigma_ay^2 + sigma_by^2))",
        _normal("A + B", "A ~ Normal(0, sigma_a); B ~ Normal(0, sigma_b)", "sigma_a, sigma_b > 0"),
        assume="sigma_ax, sigma_bx, sigma_ay, sigma_by > 0",
        title="The density of a sum of two Gaussian vectors",
        source="Section 6",
    ),
    "gaussian.scaling": lambda: equal(
        _SHRUNK,
        _scaled(),
        assume=[_POSITIVE, "c > 0"],
        title="The density of c times a vector is f(x/c, y/c)",
        source="Section 6",
        note="The next line has the factor, and is right",
    ).erratum(f"{_SHRUNK}/c^2", SLIP, "§6: the density of c times a vector lacks the factor 1/c²"),
    "gaussian.scaled": lambda: equal(
        _PRODUCT.replace("sigma_x", "(c*sigma_x)").replace("sigma_y", "(c*sigma_y)"),
        _scaled(),
        assume=[_POSITIVE, "c > 0"],
        title="Scaling a Gaussian vector by c scales its deviations",
        source="Section 6",
    ),
    "spread": lambda: all_of(
        {
            "σe": prints("sigma*((1 - alpha - beta)^2 + alpha^2 + beta^2 + 1)^(1/2)", spread()),
            "the law": equal(
                read("exp(-x^2/(2*s^2))/(sqrt(2*pi)*s)").subs(Symbol("s", real=True), spread()),
                residual_law().pieces[0].formula,
                assume=known(spread()),
            ),
        },
        title="A projected point's residual is Gaussian, with the printed σe",
        source="Sections 5 and 6",
    ),
    "miss-rate": lambda: all_of(
        {
            "missed": quotes("13.5%", miss_rate().formula),
            "found": quotes("86.5%", S.One - miss_rate().formula),
        },
        title="A disc of radius 2σe misses its point 13.5% of the time, and finds it 86.5%",
        source="Sections 5, 6 and 8.1",
    ),
    "radius": lambda: claim(
        at_cutoff(k * spread()) < at_cutoff(BOUNDED_RADIUS),
        assume=known(spread()),
        title="The Gaussian disc is smaller than the bounded model's",
        source="Section 6",
        note="It also holds only 86.5% of the points, where the other holds all",
    ),
    "least-spread.bound": lambda: claim(
        spread() >= least_spread().formula,
        assume=known(spread()),
        title="No point has a smaller σe than the basis's centroid",
        source="Section 7",
    ),
    "least-spread.value": lambda: quotes(
        "2.887",
        least_spread().formula,
        title="The least possible σe is 2.887, just above the paper's s₁ = 2.875",
        source="Sections 7 and 8.1",
        note="With σ = 2.5, as in section 11. The paper reads its limit off a histogram",
        kind=Kind.REMARK,
    ),
    "prior.mass": lambda: quotes(
        "1.009", prior_mass().formula, title="The fitted prior's integral is 1.009", source="Section 7"
    ),
}

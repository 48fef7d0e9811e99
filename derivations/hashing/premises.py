"""What the analysis takes as given: its symbols, its weight, and the paper's values.

A hypothesis pairs three model points with three image points. Each other model point is then
looked for in a disc of radius k·σe about its projection, in an image of side R.
"""

from sympy import Basic, Expr, Piecewise, Rational, Symbol, binomial, exp, ff, pi

from workings.derivations import Assumptions, assume

MODEL = assume(
    "s1 > 0",
    "s2 > s1",
    "b, R, k, sigma, sigma_e > 0",
    "0 <= c < 1",
    "0 <= epsilon < 1",
    "m, n in Integers",
    "m, n >= 4",
    "alpha, beta in Reals",
)
s1, s2, b, R, k, sigma, sigma_e, c, epsilon, m, n, alpha, beta = (
    MODEL.symbols[name] for name in "s1 s2 b R k sigma sigma_e c epsilon m n alpha beta".split()
)
r = Symbol("r", positive=True)  # the distance of a point from the centre of its disc
v = Symbol("v", real=True)  # the weight that it is given

PAPER: dict[Symbol, Expr] = {
    s1: Rational("2.875"),
    s2: Rational(120),
    b: Rational("0.58"),
    R: Rational(500),
    k: Rational(2),
    sigma: Rational("2.5"),
    c: Rational("0.25"),
    epsilon: Rational("0.1"),  # not from the paper, whose noise is Gaussian
    m: Rational(13),
    n: Rational(103),
}

BASIS = 3  # points that fix a pose
COORDINATES = (1 - alpha - beta, alpha, beta)  # of a model point in its basis
# How many hypotheses are tried: every ordered model basis, against one image basis or against all.
HYPOTHESES = {
    "hypothesis": Rational(1),
    "basis": ff(m, BASIS),
    "search": ff(m, BASIS) * binomial(n, BASIS),
}
GREATEST_DISTANCE_RATIO = 10  # between two pairs of a random model's points
LEAST_ANGLE = pi / 16  # between the axes of a basis, and between one and the other's reverse

PRIOR = (b * sigma_e) ** -2  # of σe from s1 to s2, as the paper fits it; its mass is not quite 1
WEIGHT = exp(-(r**2) / (2 * sigma_e**2)) / (2 * pi * sigma_e**2)
CUT_OFF_WEIGHT = Piecewise((WEIGHT, r <= k * sigma_e), (0, True))
DISC_AREA = pi * (k * sigma_e) ** 2

OUTLIER_WIDTH = 3  # heavy-tailed noise is this many times as wide, for a share ε of the points

# The model that the paper compares with: no error exceeds k·σ, and a point in a disc is one vote.
BOUNDED_RADIUS = k * sigma * (sum(abs(share) for share in COORDINATES) + 1)


def domain(*parts: Basic) -> Assumptions:
    """What the model assumes of the symbols in some formulas, and those of them that are conditions."""
    used = {symbol for part in parts for symbol in part.free_symbols}
    used |= {s1} if s2 in used else set()
    symbols = {name: symbol for name, symbol in MODEL.symbols.items() if symbol in used}
    conditions = [condition for condition in MODEL.conditions if condition.free_symbols <= used]
    return Assumptions(symbols, (*conditions, *(part for part in parts if part.is_Relational)))

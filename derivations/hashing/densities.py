"""The densities of a weight, by the paper's route: first at a fixed σe, and then averaged over σe.

The law engine finds each law by a route of its own. The steps here must end in what it found.
"""

from dataclasses import replace
from functools import cache

from sympy import (
    Abs,
    Derivative,
    Expr,
    Function,
    Integral,
    Max,
    Min,
    Mul,
    Rational,
    S,
    Symbol,
    oo,
    pi,
    sqrt,
)

from workings.derivations import Law, Result, Step
from workings.derivations.hashing import weights
from workings.derivations.hashing.premises import (
    DISC_AREA,
    OUTLIER_WIDTH,
    PAPER,
    PRIOR,
    WEIGHT,
    R,
    c,
    domain,
    epsilon,
    k,
    r,
    s1,
    s2,
    sigma_e,
    v,
)
from workings.derivations.hashing.projection import DISTANCE, in_variable, radial_density, radial_steps
from workings.derivations.laws import Atom, Piece
from workings.derivations.laws.step_names import chance_of, density_of, given, within
from workings.derivations.printing.common_shape import common_factor

Side = str  # "true" or "false": of the hypothesis; or "heavy": true, under heavy-tailed noise

NAMES = {
    side: Symbol(name, real=True) for side, name in (("true", "V_H"), ("false", "V_Hbar"), ("heavy", "V_w"))
}
AMONG_DISCS = Symbol("V_m", real=True)
_WORDS = {
    "true": "a true weight",
    "false": "a false weight",
    "heavy": "a true weight under heavy-tailed noise",
}
_AT_SPREAD = {
    "true": weights.true_weight_at_spread,
    "false": weights.false_weight_at_spread,
    "heavy": weights.outlier_weight_at_spread,
}
_MIXED = {"true": weights.true_weight, "false": weights.false_weight, "heavy": weights.outlier_weight}
_DISTANCES = {"true": DISTANCE, "false": Symbol("Dbar", positive=True), "heavy": DISTANCE}
_NARROW = {s1: Rational(3), s2: Rational(6)}  # the paper's values are in the other case
_SPREAD = density_of(Symbol("Sigma"), sigma_e)


def distance(side: Side) -> tuple[Expr, Expr, tuple[Step, ...]]:
    """The chance that a point can give weight at all, the density of its distance, and the steps to that."""
    left = density_of(_DISTANCES[side], r)
    if side == "true":
        return 1 - c, radial_density(), radial_steps()
    if side == "false":
        ring = DISC_AREA.subs(k, r / sigma_e).diff(r) / R**2
        reason = (
            "A clutter point is uniform in the image, and its disc is taken to lie inside it. "
            "So its distance from the centre has the density"
        )
        return S.One, ring, (Step(reason, left, ring, role="law"),)
    wide = radial_density().subs(sigma_e, OUTLIER_WIDTH * sigma_e)
    mixture = (1 - epsilon) * radial_density() + epsilon * wide
    reason = f"A share ε of the residuals is {OUTLIER_WIDTH} times as wide, so the distance D has the density"
    return 1 - c, mixture, (Step(reason, left, mixture, role="law"),)


def _no_weight(side: Side, mass: Expr) -> tuple[Step, ...]:
    """The steps to the point mass at a fixed σe."""
    left, (seen, radial, _) = chance_of(NAMES[side], S.Zero, sigma_e), distance(side)
    if side == "false":
        reason, written = (
            "A point outside the disc gives no weight",
            1 - Integral(radial, (r, 0, k * sigma_e)),
        )
    else:
        reason = "A point that is occluded, or outside the disc, gives no weight"
        written = 1 - seen + seen * Integral(radial, (r, k * sigma_e, oo))
    return Step(reason, left, written, role="law"), Step("", written, mass)


@cache
def at_spread(side: Side) -> Result:
    """The law of a weight at a fixed σe."""
    law = in_variable(_AT_SPREAD[side](), v)
    (piece,), (seen, radial, opening) = law.pieces, distance(side)
    symbol, slope = density_of(NAMES[side], given(v, sigma_e)), WEIGHT.diff(r)
    ends = (Symbol("v_min", positive=True), piece.lower), (Symbol("v_max", positive=True), piece.upper)
    rate, far = Function("g'")(r), density_of(_DISTANCES[side], r)
    quotient = Mul(seen * radial, 1 / -slope, evaluate=False)
    simpler = (seen * radial / -slope).powsimp()
    reason = "Changing variables from r to v gives"
    if seen != 1:
        reason = f"The point escapes occlusion with the chance 1 − c. {reason}"
    steps = [
        *opening,
        Step(
            "A point in the disc gets the weight v = g(r), whose slope is",
            rate,
            Derivative(WEIGHT, r),
            role="definition",
        ),
        Step("", Derivative(WEIGHT, r), slope),
        *(
            Step("So from the rim to the centre, the weights are between", *end, role="definition")
            for end in ends
        ),
        Step(reason, symbol, seen * far / Abs(rate, evaluate=False), role="law"),
        Step("", symbol, quotient, role="law"),
        Step("", quotient, simpler),
        *([Step("as g(r) = v", simpler, piece.formula, role="law")] if simpler != piece.formula else []),
        *_no_weight(side, law.atoms[0].mass),
    ]
    title = f"The law of {_WORDS[side]} at a fixed σe"
    values = {**PAPER, sigma_e: 2 * PAPER[s1]}
    return Result(title, symbol, replace(law, name=NAMES[side]), tuple(steps), law.assumptions, ends, values)


@cache
def breakpoints() -> tuple[tuple[Symbol, Expr], ...]:
    """The ends of the pieces, by the paper's names. Under a narrow prior, ℓ₃ comes before ℓ₂."""
    pieces = weights.true_weight().pieces
    ends = (pieces[0].lower, *(piece.upper for piece in pieces))
    return tuple((Symbol(f"ell{index}", positive=True), end) for index, end in enumerate(ends, 1))


def prior_step(prior: Expr = PRIOR) -> Step:
    """The density of σe, as a premise."""
    reason = "The spread has the " + ("fitted density" if prior == PRIOR else "normalised density")
    return Step(reason, _SPREAD, prior, within(s1, sigma_e, s2), "premise")


def _averaged(side: Side, pieces: tuple[Piece, ...], prior: Expr, values: dict[Symbol, Expr]) -> list[Step]:
    """The steps from the density at a fixed σe to its pieces. `values` put the limits in order."""
    fixed, left = at_spread(side), density_of(NAMES[side], v)
    assert isinstance(fixed.formula, Law)
    (piece,) = fixed.formula.pieces
    # Both ends of the piece fall as 1/σe².
    least, most = (sqrt(2 * pi * end * sigma_e**2) / sqrt(2 * pi * v) for end in (piece.lower, piece.upper))
    low, high = Symbol("sigma_low", positive=True), Symbol("sigma_high", positive=True)
    span = sigma_e, Max(s1, low, evaluate=False), Min(s2, high, evaluate=False)
    reason = "A weight v can occur only where σe is between"
    steps = [
        *fixed.steps,
        prior_step(prior),
        Step(reason, low, least, role="definition"),
        Step(reason, high, most, role="definition"),
        Step("Averaging over σe gives", left, Integral(fixed.symbol * _SPREAD, span), role="law"),
    ]
    factor, shapes = common_factor([part.formula for part in pieces], v)
    for part, shape in zip(pieces, shapes, strict=True):
        middle = values | {v: ((part.lower + part.upper) / 2).subs(values).n()}
        limits = (
            low if least.subs(middle) > values[s1] else s1,
            high if most.subs(middle) < values[s2] else s2,
        )
        written, stretch = (
            Integral(piece.formula * prior, (sigma_e, *limits)),
            within(part.lower, v, part.upper),
        )
        steps.append(Step("The limits change at each breakpoint", left, written, stretch, "law"))
        steps.append(Step("", written, shape if factor == 1 else Mul(factor, shape, evaluate=False), stretch))
    return steps


def _averaged_mass(side: Side, law: Law, prior: Expr) -> list[Step]:
    left, mass = chance_of(NAMES[side], S.Zero), law.atoms[0].mass
    if side != "false":
        return [Step("The point mass does not depend on σe", left, mass, role="law")]
    written = 1 - Integral(DISC_AREA / R**2 * prior, (sigma_e, s1, s2))
    reason = "The chance of a hit is the disc's share of the image, averaged over σe. That leaves"
    return [Step(reason, left, written, role="law"), Step("", written, mass)]


def _more_discs(discs: Expr) -> list[Step]:
    one, nothing = NAMES["false"], chance_of(AMONG_DISCS, S.Zero)
    reason = "The discs are taken as disjoint, so their chances add"
    return [
        Step(reason, density_of(AMONG_DISCS, v), discs * density_of(one, v), role="law"),
        Step(reason, nothing, 1 - discs * (1 - chance_of(one, S.Zero)), role="law"),
    ]


@cache
def normalised(side: Side, wide: bool = True) -> Result:
    """A weight's law, with the prior normalised."""
    law, values = in_variable(_MIXED[side](wide), v), PAPER | ({} if wide else _NARROW)
    steps = (
        *_averaged(side, law.pieces, weights.prior(), values),
        *_averaged_mass(side, law, weights.prior()),
    )
    title = f"The law of {_WORDS[side]}, " + (
        "with the prior normalised" if wide else "when the prior is narrow"
    )
    return Result(
        title, NAMES[side], replace(law, name=NAMES[side]), steps, law.assumptions, breakpoints(), values
    )


def normalised_among(discs: Expr) -> Result:
    """A false weight's law among several discs, with the prior normalised."""
    law = weights.among_discs(discs, True)
    steps = (*normalised("false").steps, *_more_discs(discs))
    title = "The law of a false weight among m − 3 disjoint discs"
    return Result(title, law.name, law, steps, law.assumptions, breakpoints(), PAPER)


def rescaled(law: Law) -> Law:
    """A weight's law under the printed prior. It is no probability law, and has no problem to sample."""
    pieces = tuple(
        replace(piece, formula=weights.prior_mass().formula * piece.formula) for piece in law.pieces
    )
    return replace(law, pieces=pieces, problem=None)


def printed_hit_chance() -> Expr:
    """The chance that a clutter point falls in one disc, under the printed prior."""
    return weights.prior_mass().formula * weights.hit_chance().formula


@cache
def as_printed(side: Side, discs: Expr = S.One) -> Law:
    """The paper's density. It scales a false weight's point mass to fit, and leaves a true weight's alone."""
    if side == "true":
        return rescaled(weights.true_weight())
    atom = Atom(S.Zero, 1 - discs * printed_hit_chance())
    return replace(rescaled(weights.among_discs(discs, True)), atoms=(atom,))


@cache
def density(side: Side, discs: Expr = S.One) -> Result:
    """The three pieces and the point mass, as the paper has them."""
    law, name = as_printed(side, discs), NAMES[side] if discs == 1 else AMONG_DISCS
    if discs == 1:
        steps = (*_averaged(side, law.pieces, PRIOR, PAPER), *_averaged_mass(side, law, PRIOR))
    else:
        steps = (*density(side).steps, *_more_discs(discs))
    title = f"The density of {_WORDS[side]}" + " among m − 3 disjoint discs" * (discs != 1)
    return Result(
        f"{title}, under the printed prior",
        density_of(name, v),
        law.density,
        steps,
        domain(law.density, weights.WIDE),
        breakpoints(),
        PAPER,
        ((chance_of(name, S.Zero), law.atoms[0].mass),),
    )

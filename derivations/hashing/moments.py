"""The moments of the weights and of their totals, under the prior as the paper prints it."""

from functools import cache

from sympy import Add, Eq, Expr, Integral, S, Symbol

from workings.derivations import Law, Result, Step, integral
from workings.derivations.averages.copies import total_moments
from workings.derivations.averages.model import Model
from workings.derivations.hashing.densities import (
    AMONG_DISCS,
    NAMES,
    Side,
    as_printed,
    distance,
    printed_hit_chance,
    prior_step,
)
from workings.derivations.hashing.premises import (
    BASIS,
    PAPER,
    PRIOR,
    WEIGHT,
    c,
    domain,
    k,
    m,
    n,
    r,
    s1,
    s2,
    sigma_e,
    v,
)
from workings.derivations.hashing.weights import WIDE, prior_mass
from workings.derivations.laws.law import Distribution
from workings.derivations.laws.step_names import E, Var, given
from workings.derivations.printing.common_shape import common_factor

TOTALS = {"true": Symbol("W_H", real=True), "false": Symbol("W_Hbar", real=True)}
_PIECES = {"true": "IJ", "false": "KL"}  # the letters for the integrals of each moment
_MOMENTS = {1: "mean", 2: "second moment"}


def result(
    title: str, symbol: Expr, formula: Expr, *steps: Step, conditions: tuple[Expr, ...] = ()
) -> Result:
    """A result of this study, under the model's assumptions and with the paper's values."""
    known = domain(formula, *conditions, *(step.rhs for step in steps))
    return Result(title, symbol, formula, tuple(dict.fromkeys(steps)), known, values=PAPER)


def piece_integrals(law: Law, order: int = 0) -> list[Expr]:
    """Each piece's share of a moment, left as an integral."""
    x = law.variable
    return [Integral(x**order * piece.formula, (x, piece.lower, piece.upper)) for piece in law.pieces]


def _worked(reason: str, left: Expr, written: Integral) -> tuple[Step, Step]:
    value = integral(written.function, written.limits[0], domain(written)).formula
    return Step(reason, left, written, role="law"), Step("", written, _in_powers(value))


def _in_powers(product: Expr) -> Expr:
    """A product with its factors in s1 and s2 multiplied out, which leaves a difference of two powers."""
    rest, ends = product.as_independent(s1, s2, as_Add=False)
    return rest * ends.expand()


@cache
def moment(side: Side, order: int, prior: Expr = PRIOR) -> Result:
    """A moment in compact form: the integral over the distance is taken first, so no breakpoint arises."""
    (seen, radial, opening), power = distance(side), NAMES[side] ** order
    reason = "At a fixed σe, averaging over the distance" + " and over occlusion" * (seen != 1) + " gives"
    over_disc = Integral((seen * WEIGHT**order * radial).powsimp(), (r, 0, k * sigma_e))
    inner = _worked(reason, E(given(power, sigma_e)), over_disc)
    outer = _worked(
        "Averaging that over σe gives", E(power), Integral(inner[1].rhs * prior, (sigma_e, s1, s2))
    )
    title = f"The {_MOMENTS[order]} of a {side} weight, under the printed prior"
    return result(title, E(power), outer[1].rhs, *opening, *inner, prior_step(prior), *outer)


def moment_by_pieces(side: Side, order: int) -> Result:
    """A moment as the paper works it out."""
    symbol, known = E(NAMES[side] ** order), domain(WIDE, as_printed(side).density)
    parts = piece_integrals(as_printed(side), order)
    factor, shapes = common_factor([piece.formula for piece in as_printed(side).pieces], v)
    names = [Symbol(f"{_PIECES[side][order - 1]}{place}", real=True) for place in range(1, len(parts) + 1)]
    values = [integral(part.function, part.limits[0], known).formula for part in parts]
    formula = Add(*values, evaluate=False)
    steps = [
        Step("The point mass adds nothing, and each piece adds an integral", symbol, Add(*names), role="law")
    ]
    for name, part, shape, value in zip(names, parts, shapes, values, strict=True):
        written = Integral(v**order * factor * shape, *part.limits)
        steps += [Step("where", name, written, role="definition"), Step("", written, value)]
    steps.append(Step("Their sum is the compact form", Add(*names), moment(side, order).formula))
    title = f"The {_MOMENTS[order]} of a {side} weight, piece by piece"
    return Result(title, symbol, formula, tuple(steps), known, values=PAPER)


@cache
def variance(side: Side, discs: Expr = S.One) -> Result:
    """The variance of one point's weight. A clutter point's chance of a hit grows with the `discs`."""
    name = NAMES[side] if discs == 1 else AMONG_DISCS
    first, second = moment(side, 1), moment(side, 2)
    reason = "The discs are taken as disjoint, so their moments add"
    more = [
        Step(reason, E(name**j), discs * moment(side, j).symbol, role="law") for j in (1, 2) if discs != 1
    ]
    last = Step("The variance is", Var(name), E(name**2) - E(name) ** 2, role="definition")
    formula = last.rhs.xreplace({E(name): discs * first.formula, E(name**2): discs * second.formula})
    title = f"The variance of a {side} weight" + ("" if discs == 1 else " among m − 3 disjoint discs")
    return result(title, Var(name), formula, *first.steps, *second.steps, *more, last)


def total_mean(side: Side) -> Result:
    """The mean of a hypothesis's total weight, without clutter if it is true."""
    one = moment(side, 1)
    if side == "true":
        count, reason = m - BASIS, "Each of the m − 3 model points outside the basis adds its mean"
        title = "The mean of a true hypothesis's weight, without clutter"
    else:
        count, reason = (
            (m - BASIS) * (n - BASIS),
            "Each of n − 3 clutter points adds its mean to each of m − 3 discs",
        )
        title = "The mean of a false hypothesis's weight"
    total, _ = total_moments(count, one.symbol, Var(NAMES[side]))
    step = Step(reason, E(TOTALS[side]), total, role="law")
    return result(title, E(TOTALS[side]), total.xreplace({one.symbol: one.formula}), *one.steps, step)


def mean_with_clutter() -> Result:
    """The mean of a true hypothesis's weight, counting the clutter that falls in its discs."""
    own, stray = moment("true", 1), moment("false", 1)
    model, seen = Model({}).plus(["K"], Distribution("Binomial", (m - BASIS, 1 - c)))
    clutter, _ = total_moments(n - BASIS - seen, stray.symbol, Var(NAMES["false"]), model)
    total, _ = total_moments(m - BASIS, own.symbol + clutter, Symbol("the variance of a disc"))
    reason = (
        "On average (1 − c)(m − 3) of the n − 3 image points outside the basis are the model's. "
        "The rest are clutter, and add to each disc"
    )
    steps = (*own.steps, *stray.steps, Step(reason, E(TOTALS["true"]), total, role="law"))
    formula = total.subs({own.symbol: own.formula, stray.symbol: stray.formula})
    title = "The mean of a true hypothesis's weight, with clutter"
    return result(title, E(TOTALS["true"]), formula, *steps, conditions=(n >= m,))


def total_variance(side: Side) -> Result:
    """Its variance, if the points' weights are independent."""
    count, one = (m - BASIS, variance(side)) if side == "true" else (n - BASIS, variance(side, m - BASIS))
    reason = (
        f"The total has {'m − 3' if side == 'true' else 'n − 3'} terms. If they are "
        f"independent, their variances add"
    )
    _, total = total_moments(count, E(NAMES[side]), one.symbol)
    step = Step(reason, Var(TOTALS[side]), total, role="law")
    title = f"The variance of a {side} hypothesis's weight, if its points give weight independently"
    return result(title, Var(TOTALS[side]), total.xreplace({one.symbol: one.formula}), *one.steps, step)


@cache
def model_limit() -> Result:
    """The m at which the disjoint discs would fill the image."""
    most = Symbol("m_max", real=True)
    covered = (most - BASIS) * printed_hit_chance()
    limit = BASIS + (1 - covered.subs(most, BASIS)) / covered.diff(most)
    reason = "Disjoint discs fill the image when their chances of a hit add up to 1"
    steps = Step(reason, covered, S.One, role="premise"), Step("so", most, limit, (Eq(covered, 1),))
    return result("The limit on the number of model points", most, limit, *steps)


def prior_result() -> Result:
    """The printed prior's mass."""
    mass = prior_mass()
    return result("The mass of the printed prior", mass.steps[0].lhs, mass.formula, *mass.steps)

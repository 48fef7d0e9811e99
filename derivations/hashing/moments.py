"""The paper's own formulas: densities and moments under its prior as printed.

That prior's mass is not 1, so each is the normalised law's with its continuous part rescaled.
"""

from dataclasses import replace
from functools import cache

from sympy import Add, Eq, Expr, Integral, S, Symbol

from workings.derivations import Law, Result, Step, expectation, integral
from workings.derivations.hashing import weights
from workings.derivations.hashing.premises import BASIS, PAPER, c, domain, m, n, s1, s2, v
from workings.derivations.hashing.weights import WIDE, hit_chance, prior_mass
from workings.derivations.laws import Atom
from workings.derivations.laws.notation import E, Var, density_of, within

Side = str  # "true" or "false": of the hypothesis

NAMES = {"true": Symbol("V_H", real=True), "false": Symbol("V_Hbar", real=True)}
TOTALS = {"true": Symbol("W_H", real=True), "false": Symbol("W_Hbar", real=True)}
_NORMALISED = Symbol("V", real=True)
_MOMENTS = {1: "mean", 2: "second moment"}
_RESCALE = "The printed prior is the normalised one times its mass"


def _name(side: Side, discs: Expr) -> Symbol:
    return NAMES[side] if discs == 1 else Symbol("V_m", real=True)


def result(
    title: str, symbol: Expr, formula: Expr, *steps: Step, conditions: tuple[Expr, ...] = ()
) -> Result:
    """A result of this study, under the model's assumptions and with the paper's values."""
    return Result(title, symbol, formula, steps, domain(formula, *conditions), values=PAPER)


def breakpoints(law: Law) -> tuple[tuple[Symbol, Expr], ...]:
    """The ends of a law's pieces, by the paper's names."""
    ends = (law.pieces[0].lower, *(piece.upper for piece in law.pieces))
    return tuple((Symbol(f"ell{index}", positive=True), end) for index, end in enumerate(ends, 1))


def law_result(title: str, law: Law) -> Result:
    """A law as a result, with its breakpoints named if it has several pieces."""
    named = breakpoints(law) if len(law.pieces) > 1 else ()
    values = {**PAPER, **dict.fromkeys(law.free_symbols - set(PAPER), 2 * PAPER[s1])}
    return Result(title, law.name, law, law.steps, law.assumptions, named, values)


def rescaled(law: Law) -> Law:
    """A weight's law under the printed prior. It is no probability law, and has no problem to sample."""
    pieces = tuple(replace(piece, formula=prior_mass().formula * piece.formula) for piece in law.pieces)
    return replace(law, pieces=pieces, problem=None)


@cache
def as_printed(side: Side, discs: Expr = S.One) -> Law:
    """The paper's density. It scales a false weight's point mass to fit, and leaves a true weight's alone."""
    if side == "true":
        return rescaled(weights.true_weight())
    atom = Atom(S.Zero, 1 - discs * printed_hit_chance())
    return replace(rescaled(weights.among_discs(discs, True)), atoms=(atom,))


def piece_integrals(law: Law, order: int = 0) -> list[Expr]:
    """Each piece's share of a moment, left as an integral."""
    x = law.variable
    return [Integral(x**order * piece.formula, (x, piece.lower, piece.upper)) for piece in law.pieces]


def printed_hit_chance() -> Expr:
    """The chance that a clutter point falls in one disc, under the printed prior."""
    return prior_mass().formula * hit_chance().formula


def density(side: Side) -> Result:
    """The three pieces as the paper has them."""
    law, f = as_printed(side), density_of(NAMES[side], v)
    steps = (Step(_RESCALE, f, p.formula, within(p.lower, v, p.upper), "definition") for p in law.pieces)
    title = f"Density of a {side} weight, under the printed prior"
    found = result(title, f, law.density, *law.steps, *prior_mass().steps, *steps, conditions=(WIDE,))
    return replace(found, where=breakpoints(law))


@cache
def moment(side: Side, order: int, discs: Expr = S.One) -> Result:
    """A moment in compact form: the integral over the distance is taken first, so no breakpoint arises."""
    problem = weights.true_problem() if side == "true" else weights.false_problem(discs)
    normalised = expectation(replace(problem, expression=problem.expression**order), _NORMALISED**order)
    symbol, formula = E(_name(side, discs) ** order), _in_powers(prior_mass().formula * normalised.formula)
    last = Step(_RESCALE, symbol, formula, role="definition")
    title = f"The {_MOMENTS[order]} of a {side} weight, under the printed prior"
    return result(title, symbol, formula, *normalised.steps, *prior_mass().steps, last)


def _in_powers(product: Expr) -> Expr:
    """A product with its factors in s1 and s2 multiplied out, which leaves a difference of two powers."""
    rest, ends = product.as_independent(s1, s2, as_Add=False)
    return rest * ends.expand()


def moment_by_pieces(side: Side, order: int) -> Result:
    """A moment as the paper works it out."""
    parts, symbol = piece_integrals(as_printed(side), order), E(NAMES[side] ** order)
    terms = [integral(part.function, part.limits[0], domain(WIDE, *parts)).steps[-1] for part in parts]
    formula = Add(*(term.rhs for term in terms), evaluate=False)
    first = Step(
        "The point mass at 0 adds nothing",
        symbol,
        Add(*(t.lhs for t in terms), evaluate=False),
        role="definition",
    )
    last = Step("Together they are the compact form", formula, moment(side, order).formula)
    title = f"The {_MOMENTS[order]} of a {side} weight, piece by piece"
    return result(title, symbol, formula, first, *terms, last, conditions=(WIDE,))


def variance(side: Side, discs: Expr = S.One) -> Result:
    """The variance of one point's weight. A clutter point's chance of a hit grows with the `discs`."""
    name = _name(side, discs)
    mean, second = (discs * moment(side, order).formula for order in (1, 2))
    steps = (
        Step("The mean", E(name), mean, role="premise"),
        Step("The second moment", E(name**2), second, role="premise"),
        Step("The variance", Var(name), E(name**2) - E(name) ** 2, role="definition"),
    )
    title = f"The variance of a {side} weight" + ("" if discs == 1 else " among m − 3 discs")
    return result(title, Var(name), steps[-1].rhs.xreplace({E(name): mean, E(name**2): second}), *steps)


def total_mean(side: Side) -> Result:
    """The mean of a hypothesis's total weight, without clutter if it is true."""
    count = (m - BASIS) * (1 if side == "true" else n - BASIS)
    one = moment(side, 1)
    steps = (
        Step("One point in one disc", one.symbol, one.formula, role="premise"),
        Step("Means add", E(TOTALS[side]), count * one.symbol, role="law"),
    )
    return result(f"The mean of a {side} hypothesis's weight", E(TOTALS[side]), count * one.formula, *steps)


def mean_with_clutter() -> Result:
    """The mean of a true hypothesis's weight, counting the clutter that falls in its discs."""
    own, stray = moment("true", 1), moment("false", 1)
    clutter = n - BASIS - (1 - c) * (m - BASIS)
    total = (m - BASIS) * (own.symbol + clutter * stray.symbol)
    steps = (
        Step("A model point in its disc", own.symbol, own.formula, role="premise"),
        Step("A clutter point, for one disc", stray.symbol, stray.formula, role="premise"),
        Step("Every image point that is not the model's is clutter", E(TOTALS["true"]), total, role="law"),
    )
    formula = total.subs({own.symbol: own.formula, stray.symbol: stray.formula})
    title = "The mean of a true hypothesis's weight, with clutter"
    return result(title, E(TOTALS["true"]), formula, *steps, conditions=(n >= m,))


def total_variance(side: Side) -> Result:
    """Its variance, if the points' weights are independent."""
    count, one = (m - BASIS, variance(side)) if side == "true" else (n - BASIS, variance(side, m - BASIS))
    step = Step("Variances of independent terms add", Var(TOTALS[side]), count * one.symbol, role="law")
    title = f"The variance of a {side} hypothesis's weight"
    return result(title, Var(TOTALS[side]), count * one.formula, *one.steps, step)


@cache
def model_limit() -> Result:
    """The m at which the disjoint discs would fill the image."""
    most = Symbol("m_max", real=True)
    covered = (most - BASIS) * printed_hit_chance()
    limit = BASIS + (1 - covered.subs(most, BASIS)) / covered.diff(most)
    steps = (
        *hit_chance().steps,
        *prior_mass().steps,
        Step(
            "At the limit the discs' chances, under the printed prior, add up to 1",
            covered,
            S.One,
            role="definition",
        ),
        Step("Solve", most, limit, (Eq(covered, 1),)),
    )
    return result("The limit on the number of model points", most, limit, *steps)


def prior_result() -> Result:
    """The printed prior's mass."""
    mass = prior_mass()
    return result("The mass of the printed prior", mass.steps[0].lhs, mass.formula, *mass.steps)

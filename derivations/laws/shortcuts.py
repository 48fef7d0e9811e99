"""Laws that a theorem gives at once: of sums of normal variables, and of order statistics."""

from collections.abc import Sequence
from itertools import product

from sympy import Add, Expr, Function, S, Symbol, binomial, factor_terms, sqrt, true

from workings.derivations.calculus.decomposition import Segment, joined, overlay
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import line, multiplied_out, size
from workings.derivations.calculus.place import Place
from workings.derivations.laws.cumulative import running_totals
from workings.derivations.laws.direct import finished
from workings.derivations.laws.distributions import support
from workings.derivations.laws.law import Distribution, Law, Piece, Problem
from workings.derivations.laws.step_names import density_of, within
from workings.derivations.steps import Step


def normal_of(problem: Problem) -> Distribution | None:
    """The law of a linear combination of normal variables, whose means may be linear in earlier ones."""
    random = [variable.symbol for variable in problem.variables]
    mean, variance = problem.expression, S.Zero
    for variable in reversed(problem.variables):
        law = variable.distribution
        if not mean.has(variable.symbol):
            return None
        linear = line(mean, variable.symbol)
        if not (isinstance(law, Distribution) and law.name == "Normal" and linear):
            return None
        if (linear[0] * law.parameters[1]).has(*random):
            return None
        mean = linear[0] * law.parameters[0] + linear[1]
        variance += (linear[0] * law.parameters[1]) ** 2
    if problem.event is not true or not random:
        return None
    return Distribution("Normal", (min(mean, multiplied_out(mean), key=size), _root(variance)))


def _root(variance: Expr) -> Expr:
    """The square root, with what the terms share taken out and the squares left as they are."""
    return sqrt(factor_terms(variance, fraction=False) if variance.is_Add else factored(variance))


def normal_law(problem: Problem, normal: Distribution, name: Symbol, y: Symbol) -> Law:
    """The law that `normal_of` found, with its steps."""
    pieces = tuple(piece for piece in support(normal, y) if isinstance(piece, Piece))
    reason = (
        "A linear combination of independent normal variables is normal, and the "
        "variances of its terms add. Hence"
    )
    steps = (
        Step(reason, name, normal.expression, role="law", relation="~"),
        Step("with the density", density_of(name, y), pieces[0].formula, role="law"),
    )
    return Law(y, pieces, (), problem.assumptions, steps, problem, name)


def order_law(problem: Problem, rank: int, laws: Sequence[Law], name: Symbol, y: Symbol, place: Place) -> Law:
    """The law of the rank-th smallest of independent variables that have densities."""
    alike: dict[tuple[Piece, ...], list[Law]] = {}
    for law in laws:
        alike.setdefault(tuple(piece.subs({law.variable: y}) for piece in law.pieces), []).append(law)
    sizes = [len(group) for group in alike.values()]
    named = {
        i: (density_of(g[0].name, y), Function(f"F_{g[0].name}")(y)) for i, g in enumerate(alike.values())
    }

    def density(ends: dict[int, tuple[Expr, Expr]]) -> Expr:
        return Add(*(n * ends[i][0] * _exactly(rank - 1, sizes, i, ends) for i, n in enumerate(sizes)))

    segments, steps, found = [], [], []
    lead = (
        "Variables with one law share their distribution function"
        if max(sizes) > 1
        else "Integrating the densities gives"
    )
    for i, pieces in enumerate(alike):
        for lower, upper, (own, below) in running_totals(pieces, y, place):
            segments.append(Segment(lower, upper, (i, own, below)))
            steps += [Step(lead, named[i][1], below, within(lower, y, upper), "law")] * (own != 0)
    for lower, upper, parts in overlay(segments, place):
        if (formula := density({i: (own, below) for i, own, below in parts})) != 0:
            found += finished(formula, y, lower, upper, place)
    found, left = joined(found, y, place), density_of(name, y)
    counts = [(rank - 1, "below"), (len(laws) - rank, "above")]
    others = " and ".join(
        f"{count} {'lies' if count == 1 else 'lie'} {side} it" for count, side in counts if count
    )
    reason = f"{name} is at {y} when one of the variables is, while {others}. Adding up the ways gives"
    steps.append(Step(reason, left, density(named), within(found[0].lower, y, found[-1].upper), "law"))
    steps += [
        Step("That is" * (len(found) > 1), left, formula, within(a, y, b), "law") for a, b, formula in found
    ]
    return Law(
        y, tuple(Piece(*segment) for segment in found), (), problem.assumptions, tuple(steps), problem, name
    )


def _exactly(wanted: int, sizes: list[int], chosen: int, ends: dict[int, tuple[Expr, Expr]]) -> Expr:
    """The chance that `wanted` of the variables, but for one of the chosen kind, lie below the point."""
    sizes = [n - (i == chosen) for i, n in enumerate(sizes)]
    chances = {0: S.One}
    for i, n in enumerate(sizes):
        below, before, chances = ends[i][1], chances, {}
        for (count, chance), k in product(before.items(), range(n + 1)):
            if wanted - sum(sizes[i + 1 :]) <= count + k <= wanted:
                way = binomial(n, k) * below**k * (1 - below) ** (n - k)
                chances[count + k] = chances.get(count + k, S.Zero) + chance * way
    return chances[wanted]

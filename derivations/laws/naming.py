"""Recognising a derived law as a named distribution."""

from collections.abc import Iterator

from sympy import Dummy, Expr, S, Symbol, exp, gammasimp, log, oo, powsimp, sqrt

from workings.derivations.calculus.algebra import coefficients, monomials, size
from workings.derivations.calculus.cases import general_position
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.terms import terms
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.multiprecision import mp, order
from workings.derivations.formulas.precise import holds
from workings.derivations.laws.distributions import requirements, support
from workings.derivations.laws.law import Atom, Law, Piece
from workings.derivations.laws.problem import Distribution

Guess = tuple[str, *tuple[Expr, ...]]


def named(law: Law) -> Distribution | None:
    """The named distribution that the law is, if any. Parameters are read off its shape, and then checked."""
    points = law.assumptions.points(law.free_symbols, 4)
    if law.is_open or not points or (law.pieces and law.atoms):
        return None
    places = [Place(general_position(point, law.assumptions)) for point in points]
    try:
        for name, *parameters in _continuous(law, places[0]) if law.pieces else _discrete(law):
            guess = Distribution(name, tuple(map(S, parameters)))
            if all(_is_same(law, guess, place) for place in places):
                return Distribution(
                    name, tuple(min(p, tidy(p, places[0]), key=size) for p in guess.parameters)
                )
    except Unsolved:
        pass
    return None


def _continuous(law: Law, place: Place) -> Iterator[Guess]:
    y, piece = law.variable, law.pieces[-1]
    lower, upper = law.pieces[0].lower, piece.upper
    parts = terms(piece.formula, y, place.between(y, piece.lower, upper))
    if len(law.pieces) == 2 and lower.is_finite and upper.is_finite:
        yield "Triangular", lower, upper, piece.lower
    if len(parts) != 1:
        return
    powers, exponent = dict(parts[0].powers), parts[0].exponent
    rates = monomials(exponent, y) or {}
    p = powers.pop(y, S.Zero)
    base, q = next(iter(powers.items()), (S.One, S.Zero))
    binomial = monomials(base, y) or {}
    step = next((power for power in binomial if power != 0), S.One)
    ratio = binomial.get(S.Zero, S.One) / binomial.get(step, S.One)
    if (lower, upper) == (-oo, oo):
        if 2 in rates:
            yield (
                "Normal",
                -rates.get(S.One, S.Zero) / (2 * rates[S(2)]),
                sqrt(factored(-1 / (2 * rates[S(2)]))),
            )
        if set(rates) == {1}:
            yield "Laplace", piece.lower, -1 / rates[S.One]
        if (square := coefficients(base, y)) and len(square) == 3:
            centre = -square[1] / (2 * square[2])
            yield "Cauchy", centre, sqrt(factored(square[0] / square[2] - centre**2))
            yield "StudentT", -2 * q - 1
        yield from _extreme(exponent, base, y)
    elif (lower, upper) == (0, oo):
        yield from _positive(p, rates, q, step, ratio)
        u = Dummy(real=True)
        if (square := coefficients(exponent.xreplace({log(y): u}), u)) and len(square) == 3:
            yield "LogNormal", -(p + 1 + square[1]) / (2 * square[2]), sqrt(factored(-1 / (2 * square[2])))
    elif upper == oo:
        yield "Pareto", lower, -p - 1
    elif lower.is_finite:
        yield "Uniform", lower, upper
        yield "Arcsin", lower, upper
        yield "Beta", p + 1, q + 1
        yield "Kumaraswamy", p + 1, q + 1
        yield "WignerSemicircle", upper
        yield "Reciprocal", lower, upper
        yield "PowerFunction", p + q + 1, lower, upper


def _positive(p: Expr, rates: dict[Expr, Expr], q: Expr, step: Expr, ratio: Expr) -> Iterator[Guess]:
    """For y**p * exp(sum of rate * y**power) * (ratio + y**step)**q."""
    if len(rates) == 1:
        ((power, rate),) = rates.items()
        yield "Exponential", -rate
        if (2 * p).is_integer or not p.is_number:
            yield "ChiSquared", 2 * p + 2
        yield "Gamma", p + 1, -1 / rate
        yield "Rayleigh", sqrt(factored(-1 / (2 * rate)))
        yield "Maxwell", sqrt(factored(-1 / (2 * rate)))
        yield "Chi", p + 1
        if p != 0:
            yield "Nakagami", (p + 1) / 2, -(p + 1) / (2 * rate)
        yield "GammaInverse", -p - 1, -rate
        yield "Weibull", (-rate) ** (-1 / power), power
        yield "Frechet", -power, (-rate) ** (-1 / power), S.Zero
    elif set(rates) == {1, -1}:
        yield "Wald", sqrt(factored(rates[S.NegativeOne] / rates[S.One])), -2 * rates[S.NegativeOne]
    elif not rates:
        yield "Lomax", -q - 1, ratio
        yield "BetaPrime", p + 1, -q - p - 1
        yield "FDistribution", 2 * p + 2, -2 * (q + p + 1)
        yield "LogLogistic", ratio ** (1 / step), step


def _extreme(exponent: Expr, base: Expr, y: Symbol) -> Iterator[Guess]:
    """For densities in exp(rate * y), whose location shows in that exponential's coefficient."""
    for growth in (base + exponent).atoms(exp):
        rate = growth.args[0].diff(y)
        if rate != 0 and not rate.has(y):
            if times := exponent.coeff(growth):
                yield "Gumbel", -1 / rate, -log(-times * growth.xreplace({y: S.Zero})) / rate
            if times := base.coeff(growth):
                centre = log(base.coeff(growth, 0) / (times * growth.xreplace({y: S.Zero}))) / rate
                yield "Logistic", centre, 1 / rate
                yield "Logistic", centre, -1 / rate


def _discrete(law: Law) -> Iterator[Guess]:
    first = law.atoms[0]
    if len(law.atoms) > 1 and any(atom.index for atom in law.atoms):
        return
    if first.index is None:
        count = len(law.atoms) - 1
        yield "Bernoulli", law.atoms[-1].mass
        yield ("Rademacher",)
        yield "Die", S(count + 1)
        if count:
            odds = law.atoms[1].mass / (first.mass * count)
            yield "Binomial", S(count), factored(odds / (1 + odds))
        return
    zero, one, two = (first.mass.xreplace({first.index: S(i)}) for i in range(3))
    yield "Die", first.upper
    yield "Geometric", one
    yield "Poisson", one / zero
    yield "Binomial", first.upper, factored(_ratio(one, zero) / (first.upper + _ratio(one, zero)))
    miss = factored(2 * _ratio(two, one) - _ratio(one, zero))
    yield "NegativeBinomial", factored(_ratio(one, zero) / miss), 1 - miss


def _ratio(top: Expr, bottom: Expr) -> Expr:
    return powsimp(gammasimp(top / bottom))


def _is_same(law: Law, guess: Distribution, place: Place) -> bool:
    if any(place.value(parameter) is None for parameter in guess.parameters):
        return False
    try:
        if not all(holds(condition, place.point) for _, condition in requirements(guess)):
            return False
        parts = support(guess, law.variable)
    except InputError:
        return False
    ours, theirs = (_samples(side, law.variable, place) for side in (law.parts, parts))
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(
        a is not None and b is not None and not order(a, b) for a, b in pairs
    )


def _samples(parts: tuple[Piece | Atom, ...], y: Symbol, place: Place) -> list[object]:
    """Numbers that tell two laws apart: the ends of each part, and its values at a few points."""
    found = []
    for part in parts:
        if isinstance(part, Piece):
            ends = [place.value(part.lower), place.value(part.upper)]
            shares = [mp.mpf(i) / 7 for i in (1, 3, 6)] if None not in ends else []
            found += [
                *ends,
                *(place.between(y, part.lower, part.upper, s).value(part.formula) for s in shares),
            ]
        elif part.index is None or part.lower is None or part.upper is None:
            found += [place.value(part.at), place.value(part.mass)]
        else:
            count = part.upper - part.lower + 1
            short = count.is_Integer and count <= 24
            indices = [{part.index: part.lower + i} for i in range(count if short else 4)]
            found += [] if short else [place.value(part.upper)]
            found += [place.value(side.xreplace(i)) for i in indices for side in (part.at, part.mass)]
    return found

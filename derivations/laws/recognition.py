"""Recognising a derived law as a named distribution."""

from collections.abc import Iterator, Sequence

from sympy import Dummy, Expr, S, Symbol, exp, gammasimp, log, oo, powsimp, sqrt

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import coefficients, monomials, size
from workings.derivations.calculus.parameter_cases import general_position
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.power_terms import terms
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.multiprecision import Real, mp, order
from workings.derivations.formulas.precise import holds
from workings.derivations.laws.distributions import requirements, support
from workings.derivations.laws.law import Atom, Distribution, Law, Piece

Guess = tuple[str, *tuple[Expr, ...]]

_LISTED = 6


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
    if first.upper != oo:
        yield "Die", first.upper
        yield "Binomial", first.upper, factored(_ratio(one, zero) / (first.upper + _ratio(one, zero)))
        return
    yield "Geometric", one
    yield "Poisson", one / zero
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
    return agree(law.parts, parts, law.variable, place)


def agree(ours: Sequence[Piece | Atom], theirs: Sequence[Piece | Atom], y: Symbol, place: Place) -> bool:
    """Whether two laws have the same density inside each piece of either, and the same first masses."""
    try:
        places = [
            place.between(y, piece.lower, piece.upper, mp.mpf(share))
            for piece in (*ours, *theirs)
            if isinstance(piece, Piece) and order(_real(piece.lower, place), _real(piece.upper, place)) < 0
            for share in (0.001, 0.143, 0.429, 0.857, 0.999)
        ]
        if any(order(_density(ours, y, here), _density(theirs, y, here)) for here in places):
            return False
        tables = [list(_masses(side, place, 2 * _LISTED)) for side in (ours, theirs)]
        return not any(
            order(*(mp.fsum(mass for other, mass in table if not order(at, other)) for table in tables))
            for at, _ in _masses((*ours, *theirs), place, _LISTED)
        )
    except Unsolved:
        return False


def _real(formula: Expr, place: Place) -> Real:
    if (number := place.value(formula)) is None:
        raise Unsolved(f"{formula} is not a real number")
    return number


def _density(parts: Sequence[Piece | Atom], y: Symbol, place: Place) -> Real:
    pieces = (part for part in parts if isinstance(part, Piece))
    inside = (p for p in pieces if _real(p.lower, place) < place.point[y] <= _real(p.upper, place))
    return mp.fsum(_real(piece.formula, place) for piece in inside)


def _masses(parts: Sequence[Piece | Atom], place: Place, most: int) -> Iterator[tuple[Real, Real]]:
    """The place and the mass of each single point, and of the first few in each family."""
    for atom in (part for part in parts if isinstance(part, Atom)):
        if atom.index is None:
            yield _real(atom.at, place), _real(atom.mass, place)
            continue
        first, last = _real(atom.lower, place), _real(atom.upper, place)
        for k in (first + i for i in range(most) if first + i < last + 0.5):
            here = Place({**place.point, atom.index: k})
            yield _real(atom.at, here), _real(atom.mass, here)

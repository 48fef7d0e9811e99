"""The distribution function of a law."""

from collections.abc import Sequence

from sympy import Add, Dummy, Expr, Piecewise, S, Sum, Symbol, floor, oo

from workings.derivations.calculus.decomposition import Segment, overlay, sweep, total
from workings.derivations.calculus.manipulations import gaps_within, line
from workings.derivations.calculus.parameter_cases import by_cases
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.sums import closed_sum
from workings.derivations.calculus.tidy import tidy
from workings.derivations.laws.direct import finished
from workings.derivations.laws.law import Atom, Law, Piece
from workings.derivations.laws.moments import over_cases
from workings.derivations.laws.telling import average


def running_totals(
    pieces: Sequence[Piece], y: Symbol, place: Place, mass: Expr = S.One
) -> list[Segment[tuple[Expr, Expr]]]:
    """Over the whole line: the density, and its integral up to y. `mass` is the integral over all."""
    taken = {symbol.name for piece in pieces for symbol in (y, *piece.free_symbols)}
    t = (Dummy if "t" in taken else Symbol)("t", real=True)
    found, reached, below = [], -oo, S.Zero
    for piece in pieces:
        if piece.lower != reached:
            found.append(Segment(reached, piece.lower, (S.Zero, below)))
        density = piece.formula.xreplace({y: t})
        ends = gaps_within(piece.lower, t, piece.upper)
        inside = [gap.xreplace({t: y}) for gap in ends]
        for lower, upper, worked in sweep(density, [*inside, *ends, y - t], [y, t], place):
            parts = finished(below + worked.value, y, lower, upper, place)
            found += [Segment(a, b, (piece.formula, formula)) for a, b, formula in parts]
        reached = piece.upper
        below = mass if piece is pieces[-1] else tidy(below + total(density, ends, [t], place).value, place)
    return found if reached == oo else [*found, Segment(reached, oo, (S.Zero, below))]


def cdf(law: Law) -> Expr:
    """The probability of a value at or below the law's variable."""
    y, t = law.variable, Dummy("t", real=True)
    written = average(Piecewise((1, t <= y), (0, True)), t, tuple(part.subs({y: t}) for part in law.parts))
    return by_cases(over_cases(law, lambda here, place, _: _cumulative(here, place)), written)


def _cumulative(law: Law, place: Place) -> Expr:
    y = law.variable
    segments = [segment for atom in law.atoms for segment in _steps(atom, y, place)]
    ends = [segment.result for segment in segments if segment.upper == oo]
    if law.pieces and not Add(*ends).has(y):
        mass = tidy(1 - Add(*ends), place)
    else:
        mass = Add(
            *(total(p.formula, gaps_within(p.lower, y, p.upper), [y], place).value for p in law.pieces)
        )
    segments += [Segment(a, b, below) for a, b, (_, below) in running_totals(law.pieces, y, place, mass)]
    branches = []
    for lower, upper, parts in overlay(segments, place):
        formula = Add(*parts)
        if upper == oo and not formula.has(y):
            formula = S.One
        elif len(parts) > 1 and not formula.has(floor):
            formula = tidy(formula, place.between(y, lower, upper))
        branches.append((formula, y < upper if upper != oo else True))
    return Piecewise(*branches)


def _steps(atom: Atom, y: Symbol, place: Place) -> list[Segment[Expr]]:
    """What a point mass, or a family of them, adds from left to right."""
    if atom.index is None or atom.lower is None or atom.upper is None:
        return [Segment(atom.at, oo, atom.mass)]
    k, linear = atom.index, line(atom.at, atom.index)
    if linear is None or place.sign(linear[0]) < 0:
        below = Piecewise((atom.mass, atom.at <= y), (0, True))
        return [Segment(-oo, oo, Sum(below, (k, atom.lower, atom.upper)))]
    start, end = (
        atom.at.xreplace({k: index}) if index.is_finite else index for index in (atom.lower, atom.upper)
    )
    last = Dummy("n", integer=True, nonnegative=atom.lower.is_nonnegative or None)
    here = place.between(last, atom.lower, atom.upper).between(k, atom.lower, atom.upper)

    def up_to(upper: Expr) -> Expr:
        found = (
            closed_sum(atom.mass, k, atom.lower, upper, here) if not (upper - atom.lower).is_Integer else None
        )
        return Sum(atom.mass, (k, atom.lower, upper)) if found is None else tidy(found, here)

    rising = Segment(start, end, up_to(last).xreplace({last: floor((y - linear[1]) / linear[0])}))
    return [rising] if end == oo else [rising, Segment(end, oo, up_to(atom.upper))]

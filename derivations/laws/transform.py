"""The change of variables: solve for one variable, and integrate the others out."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import sympy
from sympy import Abs, Derivative, Expr, Integral, Max, Min, S, Symbol, Tuple, cos, pi, sin

from workings.derivations.calculus.decomposition import Segment, Worked, sweep
from workings.derivations.calculus.equations import TURN, Solution, roots
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import degree, is_infinite, most_closed, multiplied_out, size
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.real_forms import one_orientation
from workings.derivations.calculus.tidy import tidy
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.multiprecision import mp, order
from workings.derivations.laws.branches import Edge
from workings.derivations.laws.joint import FEW, Cell
from workings.derivations.laws.step_names import Names
from workings.derivations.steps import Step

_FEW_TURNS = (4 * pi, 12)  # two turns, for assumptions with π in them and for those without


class Share(NamedTuple):
    """One cell's share of a density, and the steps that solve for its variable.

    `terms` give it by the names of the densities, one for each branch of the inverse, or none if they cannot.
    """

    segments: list[Segment[Worked]]
    steps: list[Step]
    terms: list[Expr]


def share_of_density(
    cell: Cell, y: Symbol, place: Place, names: Names, joint: Expr, known: Assumptions
) -> Share:
    """The density that a cell gives to its value y. Each way is tried until one ends in a closed form.

    `joint` is the cell's weight by the names of its densities, for the steps.
    """

    def attempt(variant: Cell, pivot: Symbol, backwards: bool, steps: list[Step]) -> Share:
        change = {step.lhs: step.rhs for step in steps}
        named = joint.xreplace(change) * (pivot if change else 1)  # polar coordinates have a Jacobian
        share = _through(variant, pivot, backwards, y, place, names, named, known)
        return share._replace(steps=steps + share.steps)

    ways = (partial(attempt, *way) for way in _ways(cell, place, names))
    return most_closed(ways, lambda share: Tuple(*(segment.result.value for segment in share.segments)))


def _ways(cell: Cell, place: Place, names: Names) -> Iterator[tuple[Cell, Symbol, bool, list[Step]]]:
    """A variable that stands linearly is tried first, and a later one before those that it is drawn from."""
    pivots = [x for x in reversed(cell.continuous) if cell.value.has(x)]
    pivots.sort(key=lambda x: (degree(cell.value, x) != 1, degree(1 / cell.value, x) != 1))
    radial = _polar(cell, place, names)
    if radial:
        yield radial[0], radial[1], False, radial[2]
    for backwards in (False, True)[: 1 + (len(cell.continuous) > 2)]:
        for pivot in pivots[:3]:
            yield cell, pivot, backwards, []


def _polar(cell: Cell, place: Place, names: Names) -> tuple[Cell, Symbol, list[Step]] | None:
    """Polar coordinates, where two variables range over the plane and only their radius matters."""
    free = [x for x in cell.continuous if cell.value.has(x) and not any(b.gap.has(x) for b in cell.bounds)]
    if len(free) != 2:
        return None
    x, y = free
    if factored(x * cell.value.diff(y) - y * cell.value.diff(x)) != 0:
        return None
    r, t = Symbol(names.fresh("r", "rho"), positive=True), Symbol(names.fresh("theta", "phi"), positive=True)
    change = {x: r * cos(t), y: r * sin(t)}

    def flat(part: Expr) -> Expr:
        return multiplied_out(multiplied_out(part).xreplace({sin(t) ** 2: 1 - cos(t) ** 2}))

    weight = sympy.powsimp(cell.weight.xreplace(change), combine="exp").replace(lambda e: e.is_Add, flat)
    weight = weight.replace(sympy.exp, lambda e: sympy.exp(flat(e)))
    ranges = {v: span for v, span in cell.ranges.items() if v not in free}
    ranges |= {t: (S.Zero, 2 * pi), r: (S.Zero, S.Infinity)}
    bounds = (*cell.bounds, Edge(r), Edge(t), Edge(2 * pi - t))
    steps = [
        Step(f"In polar coordinates, whose Jacobian is {r}, write", old, new, role="definition")
        for old, new in change.items()
    ]
    return Cell(cell.value.xreplace({x: r, y: S.Zero}), weight * r, bounds, ranges), r, steps


def _through(
    cell: Cell,
    pivot: Symbol,
    backwards: bool,
    y: Symbol,
    place: Place,
    names: Names,
    joint: Expr,
    known: Assumptions,
) -> Share:
    segments, inverses, slopes, terms = [], [], [], []
    for root, counter in _inverses(cell, pivot, y, place, names, known):
        inner = [x for x in cell.continuous if x != pivot]
        counters = [x for x in cell.ranges if x.is_integer] + ([counter] if counter else [])
        slope = root.value.diff(y)
        weight = cell.weight.xreplace({pivot: root.value}) * Abs(slope, evaluate=False)
        gaps = [*root.conditions, *(gap.xreplace({pivot: root.value}) for gap in cell.gaps)]
        if len(inner) > 2:  # with the most linked variable outermost, the others may fall apart
            inner.sort(key=lambda x: -sum(gap.has(x) for gap in gaps))
        found = sweep(weight, gaps, [y, *counters, *(inner[::-1] if backwards else inner)], place)
        segments += found
        if found:
            inverses.append(root.value)
            slopes.append(S.One if root.value == y else _magnitude(slope, found, y, place))
            is_real = counter is None and not any(c.has(*inner) for c in root.conditions)
            term = joint.xreplace({pivot: root.value}) * slopes[-1]
            terms.append(_out(term, [x for x in cell.variables if x != pivot], cell) if is_real else None)
    steps = [Step(f"Solving for {pivot} gives", pivot, r, role="definition") for r in inverses]
    jacobian = Abs(Derivative(pivot, y), evaluate=False)
    steps += [
        Step("with the Jacobian", jacobian, s, role="definition") for s in dict.fromkeys(slopes) if s != 1
    ]
    return Share(segments, steps, [] if None in terms else terms)


def _out(term: Expr, variables: list[Symbol], cell: Cell) -> Expr:
    """A term with the variables that it has integrated or summed out."""
    for x in reversed(variables):
        if term.has(x) or not x.is_integer:
            term = (sympy.Sum if x.is_integer else Integral)(term, (x, *cell.ranges[x]))
    return term


def _magnitude(slope: Expr, segments: list[Segment[Worked]], y: Symbol, place: Place) -> Expr:
    """The absolute value of the slope, without bars where it keeps one sign."""
    slope = one_orientation(slope) if slope.is_Mul else slope
    if slope.free_symbols <= {y, *place.point}:
        probes = [
            place.between(y, a, b, mp.mpf(share)) for a, b, _ in segments for share in (0.01, 0.6, 0.99)
        ]
        if len({probe.peek(slope) for probe in probes}) == 1 and (side := probes[0].peek(slope)):
            signed = min(tidy(side * slope, probes[0]), side * slope, key=size)
            if not (signed.is_Mul and signed.could_extract_minus_sign()):  # which would look negative
                return signed
    whole = factored(slope)
    slope = min(slope, one_orientation(whole) if whole.is_Mul else whole, key=size)
    slope = -slope if slope.could_extract_minus_sign() else slope
    return slope if slope.is_positive else Abs(slope, evaluate=False)


def _inverses(
    cell: Cell, pivot: Symbol, y: Symbol, place: Place, names: Names, known: Assumptions
) -> Iterator[tuple[Solution, Symbol | None]]:
    """Each branch of the inverse. A periodic one repeats a few times, or else once for each integer."""
    for root in roots(cell.value - y, pivot):
        if not root.value.has(TURN):
            yield root, None
            continue
        waves = [wave for wave in cell.value.atoms(sin, cos, sympy.tan) if wave.has(pivot)]
        spreads = [cell.spread(wave.args[0] / pi, place) for wave in waves]
        reach = 2 * max(abs(end) for spread in spreads for end in spread) + 2
        if reach > 4 * FEW or not all(_has_few_turns(wave.args[0], cell, pivot, known) for wave in waves):
            turns = [Symbol(names.fresh("j", "i"), integer=True)]
        else:
            turns = [S(n) for n in range(-int(mp.ceil(reach / 2)) - 1, int(mp.ceil(reach / 2)) + 2)]
        yield from ((root.at_turn(turn), turn if turn.is_Symbol else None) for turn in turns)


def _has_few_turns(angle: Expr, cell: Cell, x: Symbol, known: Assumptions) -> bool:
    """Whether the parameters cannot add turns without end. Each of them would be a case of the law."""
    ends = (angle.xreplace({x: end}) for end in cell.ranges[x] if not is_infinite(end))
    moving = [end for end in ends if end.free_symbols and end.free_symbols.isdisjoint(cell.ranges)]
    sides = (side * end for end in moving for side in (1, -1))
    return all(any(known.sign(bound + end) == 1 for bound in _FEW_TURNS) for end in sides)


def one_integral(segments: list[Segment[Worked]], y: Symbol, place: Place) -> Expr | None:
    """The segments' integrals as one, with a Max and a Min for limits, where only the limits differ."""
    parts = [segment.result.written.as_independent(Integral, as_Add=False) for segment in segments]
    if len(parts) < 2 or not all(
        isinstance(integral, Integral) and len(integral.limits) == 1 for _, integral in parts
    ):
        return None
    if len({(constant, integral.function, integral.variables[0]) for constant, integral in parts}) != 1:
        return None
    limits = [integral.limits[0] for _, integral in parts]
    lower, upper = (
        kind(*dict.fromkeys(span[i] for span in limits), evaluate=False) for i, kind in ((1, Max), (2, Min))
    )
    for segment, span in zip(segments, limits, strict=True):
        for share in (0.01, 0.5, 0.99):
            here = place.between(y, segment.lower, segment.upper, mp.mpf(share))
            pairs = [(here.value(a), here.value(b)) for a, b in zip(span[1:], (lower, upper), strict=True)]
            if any(a is None or b is None or order(a, b) for a, b in pairs):
                return None
    return parts[0][0] * Integral(parts[0][1].function, (limits[0][0], lower, upper))

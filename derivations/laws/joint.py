"""The joint law of a problem's variables, as cells in each of which everything is smooth."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from random import Random

from sympy import Basic, Expr, Ge, Gt, Le, Lt, Mod, Piecewise, Pow, S, Symbol, Tuple

from workings.derivations.calculus.manipulations import gaps_within, is_infinite
from workings.derivations.calculus.place import EPSILON, Place
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.multiprecision import Real, mp
from workings.derivations.formulas.precise import Point, holds, value
from workings.derivations.laws.branches import Edge, branches, first_kink
from workings.derivations.laws.distributions import FAMILIES, requirements, support
from workings.derivations.laws.law import Law, Piece, Problem, RandomVariable
from workings.derivations.laws.step_names import Names

# A discrete variable with up to this many values is taken one value at a time.
FEW = 24
_MAX_CELLS = 20_000
_PROBES = 24


@dataclass(frozen=True)
class Cell:
    """Where the bounds hold, the expression is `value`, and the joint density or mass is `weight`.

    `ranges` holds each variable's support. A variable that is flagged as an integer is summed over.
    """

    value: Expr = S.Zero
    weight: Expr = S.One
    bounds: tuple[Edge, ...] = ()
    ranges: dict[Symbol, tuple[Expr, Expr]] = field(default_factory=dict)

    @property
    def continuous(self) -> list[Symbol]:
        """The variables that are integrated over."""
        return [x for x in self.ranges if not x.is_integer]

    @property
    def variables(self) -> list[Symbol]:
        """All variables, outermost first: sums stand outside integrals."""
        return sorted(self.ranges, key=lambda x: not x.is_integer)

    @property
    def gaps(self) -> list[Expr]:
        """What must be positive. A bound on whole numbers alone is moved off the numbers that meet it."""
        found = []
        for gap, strict in self.bounds:
            if gap.free_symbols.isdisjoint(self.continuous):
                gap += EPSILON - 1 if strict and gap.is_integer else -EPSILON if strict else EPSILON
            found.append(gap)
        return list(dict.fromkeys(found))

    def probes(self, place: Place) -> Iterator[Point]:
        """Points spread over the supports, some of them very near the ends."""
        random = Random(0)
        for i in range(_PROBES):
            point = dict(place.point)
            for x, ends in self.ranges.items():
                share = (i, random.random() < 0.5)[i > 1] if i < 10 else random.random()
                low, high = (value(end, point) for end in ends)
                point[x] = _along(low, high, mp.mpf(share), bool(x.is_integer))
            yield point

    def spread(self, expression: Expr, place: Place) -> tuple[Real, Real]:
        """Roughly the least and the greatest value of an expression."""
        found = [number for point in self.probes(place) if (number := value(expression, point)) is not None]
        return min(found, default=mp.ninf), max(found, default=mp.inf)


def _along(low: Real | None, high: Real | None, share: Real, whole: bool) -> Real:
    if low is None or high is None:
        return mp.nan
    share = min(max(share, mp.mpf(10) ** -4), 1 - mp.mpf(10) ** -4)
    if mp.isinf(low) and mp.isinf(high):
        number = (share - 0.5) / (share * (1 - share))
    elif mp.isinf(low) or mp.isinf(high):
        number = high - (1 - share) / share if mp.isinf(low) else low + share / (1 - share)
    else:
        number = low + (high - low) * share
    return mp.nint(number) if whole else number


def cells(problem: Problem, place: Place, names: Names, few: int = FEW) -> list[Cell]:
    """The cells in which the event happens. Their weights are not yet divided by its probability."""
    drawn: list[tuple[Cell, dict[Symbol, Expr]]] = [(Cell(), {})]
    for variable in problem.variables:
        period = _period(Tuple(problem.expression, problem.event), variable.symbol)
        drawn = [
            found
            for cell, values in drawn
            for found in _draw(variable, cell, values, place, names, few, period)
        ]
        if len(drawn) > _MAX_CELLS:
            raise Unsolved(f"the variables have more than {_MAX_CELLS:,} joint cases")
    indicator = Piecewise((1, problem.event), (0, True))
    whole = [
        replace(cell, value=problem.expression.xreplace(at), weight=cell.weight * indicator.xreplace(at))
        for cell, at in drawn
    ]
    return smooth(whole, place, names, few)


def smooth(whole: list[Cell], place: Place, names: Names, few: int = FEW) -> list[Cell]:
    """The cells split at every kink, without those of no weight."""
    pending, found = whole[::-1], []
    while pending:
        cell = pending.pop()
        parts = Tuple(cell.weight, cell.value, *(bound.gap for bound in cell.bounds))
        kink = first_kink(parts, tuple(cell.ranges)) if cell.weight != 0 else None
        if kink is not None:
            pending += reversed(list(_split(cell, kink, place, names, few)))
        elif cell.weight != 0 and (checked := _decided(cell, place)):
            found.append(checked)
        if len(found) + len(pending) > _MAX_CELLS:
            raise Unsolved(f"the expression falls into more than {_MAX_CELLS:,} cases")
    return found


def _period(expression: Basic, k: Symbol) -> int:
    """How many residues of a whole number k to take one by one, for the sake of Mod(k, 3) or (-1)^k."""
    periods = [int(mod.args[1]) for mod in expression.atoms(Mod) if mod.has(k) and mod.args[1].is_Integer]
    periods += [2 for power in expression.atoms(Pow) if power.exp.has(k) and power.base.is_negative]
    return period if 0 < (period := math.lcm(*periods)) <= FEW else 1


def _draw(
    variable: RandomVariable,
    cell: Cell,
    values: dict[Symbol, Expr],
    place: Place,
    names: Names,
    few: int,
    period: int,
) -> Iterator[tuple[Cell, dict[Symbol, Expr]]]:
    """The cell extended by one variable, once for each of its pieces and point masses."""
    law, own = variable.distribution, variable.symbol
    random = bool(law.free_symbols & set(values))
    if random:
        _check_parameters(variable, cell, values, place)
    if isinstance(law, Law):
        parts = law.parts
        own, late = law.variable, values
    else:
        parts, late = support(law.subs(values) if random else law, own), {}
    name = names.value_of(variable.symbol, not any(isinstance(part, Piece) for part in parts))
    options: list[tuple[Expr, Expr, tuple[Symbol, Expr, Expr] | None]]
    for part in (part.subs(late) for part in parts):
        if isinstance(part, Piece):
            x = Symbol(name, positive=True) if part.lower.is_nonnegative else Symbol(name, real=True)
            options = [(x, part.formula.xreplace({own: x}), (x, part.lower, part.upper))]
        elif part.index is None or part.lower is None or part.upper is None:
            options = [(part.at, part.mass, None)]
        elif (count := part.upper - part.lower + 1).is_Integer and count <= few:
            at = [{part.index: part.lower + i} for i in range(count)]
            options = [(part.at.xreplace(k), part.mass.xreplace(k), None) for k in at]
        elif period > 1 and part.lower.is_Integer and is_infinite(part.upper):
            j = Symbol(name, integer=True)
            at = [{part.index: part.lower + period * j + residue} for residue in range(period)]
            options = [(part.at.xreplace(k), part.mass.xreplace(k), (j, S.Zero, part.upper)) for k in at]
        else:
            k = {part.index: Symbol(name, integer=True)}
            options = [(part.at.xreplace(k), part.mass.xreplace(k), (k[part.index], part.lower, part.upper))]
        for taken, weight, span in options:
            wider = replace(cell, weight=cell.weight * weight)
            if span:
                x, lower, upper = span
                bounds = (
                    *cell.bounds,
                    *(Edge(gap, not x.is_integer) for gap in gaps_within(lower, x, upper)),
                )
                wider = replace(wider, bounds=bounds, ranges={**cell.ranges, x: (lower, upper)})
            if weight != 0:
                yield wider, {**values, variable.symbol: taken}


def _check_parameters(variable: RandomVariable, cell: Cell, values: dict[Symbol, Expr], place: Place) -> None:
    """A random parameter must stay where its distribution is defined."""
    law = variable.distribution
    rules = [(str(c), c) for c in law.assumptions.conditions] if isinstance(law, Law) else requirements(law)
    for rule, condition in rules:
        if not condition.free_symbols & set(values) or (drawn := condition.xreplace(values)) is S.true:
            continue
        if isinstance(drawn, Lt | Le | Gt | Ge) and drawn.free_symbols.isdisjoint(cell.ranges):
            place.watch(drawn.lhs - drawn.rhs)
        if not all(holds(drawn, point) for point in cell.probes(place)):
            signature = "its law" if isinstance(law, Law) else f"{law.name}({FAMILIES[law.name].signature})"
            raise InputError(
                f"for {variable.symbol}, {signature} needs {rule}, but {condition} can fail; "
                "assume enough to rule that out"
            )


def _split(cell: Cell, kink: Expr, place: Place, names: Names, few: int) -> Iterator[Cell]:
    def floors(u: Expr) -> list[Expr]:
        low, high = cell.spread(u, place)
        if high - low > few:
            return [Symbol(names.fresh("j", "i"), integer=True)]
        # The cases just beyond each end come out empty, and so record why they are.
        return [S(n) for n in range(int(mp.floor(low)) - 1, int(mp.floor(high)) + 2)]

    for branch in branches(kink, floors):
        change: dict[Basic, Basic] = {kink: branch.value}
        bounds = (*(Edge(gap.xreplace(change), strict) for gap, strict in cell.bounds), *branch.bounds)
        ranges = cell.ranges | ({branch.counter: (-S.Infinity, S.Infinity)} if branch.counter else {})
        part = _decided(Cell(cell.value, cell.weight, bounds, ranges), place)
        if part is not None:
            yield replace(part, value=cell.value.xreplace(change), weight=cell.weight.xreplace(change))


def _decided(cell: Cell, place: Place) -> Cell | None:
    """The cell without the bounds that hold throughout, or None if it is plainly empty."""
    kept: list[Edge] = []
    for bound in dict.fromkeys(cell.bounds):
        if bound.gap.free_symbols.isdisjoint(cell.ranges):
            side = int(bound.gap > 0) or -1 if bound.gap.is_finite is False else place.sign(bound.gap)
            if side < bound.strict:
                return None
            continue
        # A continuous variable meets an equation with probability 0.
        thin = not bound.gap.free_symbols.isdisjoint(cell.continuous)
        if any(other.gap == -bound.gap and (thin or other.strict or bound.strict) for other in kept):
            return None
        kept.append(bound)
    return replace(cell, bounds=tuple(kept))

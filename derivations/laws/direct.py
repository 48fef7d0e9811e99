"""The law of an expression straight from the joint law of its variables."""

from sympy import Add, Expr, Integer, Integral, S, Sum, Symbol, ceiling, floor, true

from workings.derivations.calculus.algebra import is_infinite, is_open
from workings.derivations.calculus.cells import Segment, Worked, joined, overlay, refine, total
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.laws.joint import Cell, cells
from workings.derivations.laws.law import Law, Piece
from workings.derivations.laws.masses import point_masses
from workings.derivations.laws.notation import Names, P, chance_of, density_of, within
from workings.derivations.laws.problem import Problem
from workings.derivations.laws.soundness import check_domain
from workings.derivations.laws.transform import one_integral, share_of_density
from workings.derivations.steps import Step


def direct_law(problem: Problem, name: Symbol, y: Symbol, place: Place, names: Names, few: int) -> Law:
    """The law of the problem's expression, which the steps call `name`, with y for its value."""
    found = cells(problem, place, names, few)
    for cell in found:
        check_domain(cell, place)
    scale, steps = S.One, []
    if problem.event is not true:
        chance = chance_of_event(found, problem, place)
        scale, steps = (
            1 / chance.value,
            worked_steps("The probability of the event", P(problem.event), chance),
        )
    spread = [cell for cell in found if cell.value.free_symbols & set(cell.continuous)]
    shares = [share_of_density(cell, y, place, names) for cell in spread]
    steps += dict.fromkeys(step for share in shares for step in share.steps)
    segments = [segment for share in shares for segment in share.segments]
    reason = _reason(problem, spread)
    if len(shares) == 1 and (whole := one_integral(segments, y, place)) is not None:
        span = within(segments[0].lower, y, segments[-1].upper)
        steps.append(Step(reason, density_of(name, y), whole * scale, span, "law"))
        reason = "The limits change at each breakpoint"

    pieces = []
    for lower, upper, parts in overlay(segments, place):
        value, written = (Add(*column) for column in zip(*parts, strict=True))
        for piece in finished(value * scale, y, lower, upper, place):
            pieces.append(piece)
            worked = Worked(piece.result, written * scale)
            steps += worked_steps(reason, density_of(name, y), worked, within(piece.lower, y, piece.upper))

    k = Symbol(names.index, integer=True)
    masses = point_masses([cell for cell in found if cell not in spread], k, scale, place)
    for atom, written in masses:
        span = within(atom.lower, k, atom.upper, closed=True) if atom.index else ()
        reason = (
            "A point mass, where the expression is constant" if pieces else "Add the ways to reach this value"
        )
        steps += worked_steps(reason, chance_of(name, atom.at), Worked(atom.mass, written), span)
    if not pieces and not masses:
        raise Unsolved(f"{problem.expression} is nowhere a real number")
    whole_pieces = tuple(Piece(*segment) for segment in joined(pieces, y, place))
    return Law(
        y, whole_pieces, tuple(mass.atom for mass in masses), problem.assumptions, tuple(steps), problem, name
    )


def chance_of_event(found: list[Cell], problem: Problem, place: Place) -> Worked:
    """The total weight of the cells in which the event happens."""
    parts = [total(cell.weight, cell.gaps, cell.variables, place) for cell in found]
    chance = tidy(Add(*(part.value for part in parts)), place)
    if place.vanishes(chance):
        raise InputError(f"the event {problem.event} has probability 0, so nothing can be conditioned on it")
    return Worked(chance, Add(*(part.written for part in parts)))


def worked_steps(reason: str, side: Expr, worked: Worked, conditions: tuple[Expr, ...] = ()) -> list[Step]:
    """The step that sets up an integral or a sum, and the one that works it out."""
    if not is_open(worked.written) or is_open(worked.value):
        return [Step(reason, side, worked.value, conditions, "law")]
    verb = "Integrate" if worked.written.has(Integral) else "Sum"
    return [
        Step(reason, side, worked.written, conditions, "law"),
        Step(verb, worked.written, worked.value, conditions),
    ]


def finished(formula: Expr, y: Symbol, lower: Expr, upper: Expr, place: Place) -> list[Segment[Expr]]:
    """A formula in its tidy form on a range, which is cut only where one form does not serve."""

    def compute(here: Place, low: Expr, high: Expr) -> Expr:
        constants = {}
        for step in formula.atoms(floor, ceiling) if not (is_infinite(low) or is_infinite(high)) else ():
            probes = (place.between(y, low, high, mp.mpf(share)) for share in (1e-6, 0.4, 1 - 1e-6))
            levels = (
                {probe.value(step) for probe in probes} if step.free_symbols <= set(here.point) else set()
            )
            if len(levels) == 1 and None not in levels:
                constants[step] = level = Integer(int(levels.pop()))
                here.watch(step.args[0] - level)
                here.watch(step.args[0] - level + (-1 if isinstance(step, floor) else 1))
        fixed = formula.xreplace(constants)
        short = [s for s in fixed.atoms(Sum) if constants and all(end.is_Integer for end in s.limits[0][1:])]
        return tidy(fixed.xreplace({part: part.doit(deep=False) for part in short}), here)

    return joined(refine(y, lower, upper, place, compute), y, place)


def _reason(problem: Problem, spread: list[Cell]) -> str:
    """Why the density is what it is, in the words that fit the problem."""
    others = max((len(cell.ranges) for cell in spread), default=1) - 1
    if problem.expression.is_Symbol:
        reason = "Mix over the random parameters" if len(problem.variables) > 1 else "The density"
    else:
        reason = "Change variables" + (", and integrate out the others" if others else "")
    return reason + ("" if problem.event is true else "; divide by the event's probability")

"""The law of an expression straight from the joint law of its variables."""

from sympy import Add, Expr, Integer, Mul, S, Sum, Symbol, acos, asin, atan, ceiling, floor, true

from workings.derivations.calculus.decomposition import Segment, Worked, joined, overlay, refine, total
from workings.derivations.calculus.manipulations import is_infinite
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.laws.atoms import point_masses
from workings.derivations.laws.joint import Cell, cells
from workings.derivations.laws.law import Law, Piece, Problem
from workings.derivations.laws.step_names import Names, P, chance_of, density_of, within
from workings.derivations.laws.telling import factor_of, listed, worked_steps
from workings.derivations.laws.transform import Share, one_integral, share_of_density
from workings.derivations.laws.validity import check_domain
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
            worked_steps("The event has the probability", P(problem.event), chance),
        )
    spread = [cell for cell in found if cell.value.free_symbols & set(cell.continuous)]
    joint = _joint(problem, found, names)
    shares = [share_of_density(cell, y, place, names, joint, problem.assumptions) for cell in spread]
    pieces, working = _pieces(shares, scale, y, place)
    solving = dict.fromkeys(step for share in shares for step in share.steps)
    steps += solving if any(step.rhs != y for step in solving) else []  # x = y alone says nothing
    if pieces:
        general = _general(problem, shares, y, len(pieces), place) if joint != 0 else []
        steps += _density_steps(_reason(problem, spread), density_of(name, y), general, working)

    k = Symbol(names.index, integer=True)
    masses = point_masses([cell for cell in found if cell not in spread], k, scale, place)
    for atom, written in masses:
        span = within(atom.lower, k, atom.upper, closed=True) if atom.index else ()
        reason = (
            "Where the expression is constant, it has a point mass"
            if pieces
            else "Adding up the ways to each value gives"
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


def _pieces(
    shares: list[Share], scale: Expr, y: Symbol, place: Place
) -> tuple[list[Segment[Expr]], list[Segment[Worked]]]:
    """The pieces of the density, and each again with the integral that gave it."""
    working = []
    for lower, upper, parts in overlay([segment for share in shares for segment in share.segments], place):
        value, written = (Add(*column) for column in zip(*parts, strict=True))
        for piece in finished(value * scale, y, lower, upper, place):
            working.append(Segment(piece.lower, piece.upper, Worked(piece.result, written * scale)))
    return [Segment(a, b, worked.value) for a, b, worked in working], working


def _joint(problem: Problem, found: list[Cell], names: Names) -> Expr:
    """The joint law by the names of its factors, if that holds in every cell; or else 0."""
    if len(problem.variables) == 1 and (xs := {x for cell in found for x in cell.ranges}):
        (x, *others), (variable,) = xs, problem.variables
        return S.Zero if others else density_of(variable.symbol, x)
    ranged = {x.name: x for x in found[0].ranges} if len(found) == 1 else {}
    own = {v.symbol: names.value_of(v.symbol) for v in problem.variables}
    if set(own.values()) != set(ranged):
        return S.Zero
    values = {symbol: ranged[name] for symbol, name in own.items()}
    if problem.expression.xreplace(values) != found[0].value:  # a branch of a kink
        return S.Zero
    joint = Mul(
        *(factor_of(v, problem, values, bool(values[v.symbol].is_integer)) for v in problem.variables)
    )
    event = problem.event
    if event is true:
        return joint
    is_observed = event.is_Equality and event.lhs in values and not event.rhs.has(*values)
    return (
        joint.xreplace({values[event.lhs]: event.rhs})
        if is_observed and values[event.lhs].is_integer
        else S.Zero
    )


def _general(problem: Problem, shares: list[Share], y: Symbol, pieces: int, place: Place) -> list[Expr]:
    """The density by the names of the given ones, and as one integral if only its limits have cases."""
    terms = [term for share in shares for term in share.terms]
    segments = [segment for share in shares for segment in share.segments]
    is_everywhere = pieces == 1 or (len(terms) == 1 and len(problem.variables) > 1)
    if not is_everywhere or any(share.segments and not share.terms for share in shares):
        return []
    chance = S.One if problem.event is true else P(problem.event)
    whole = one_integral(segments, y, place)
    return [form / chance for form in (Add(*terms), whole) if form is not None]


def _density_steps(
    reason: str, left: Expr, general: list[Expr], working: list[Segment[Worked]]
) -> list[Step]:
    (y,) = left.args
    everywhere = within(working[0].lower, y, working[-1].upper)
    steps = [Step("" if i else reason, left, form, everywhere, "law") for i, form in enumerate(general)]
    if general:
        reason = f"The formula depends on where {y} lies" if len(working) > 1 else ""
    for lower, upper, worked in working:
        steps += worked_steps(reason, left, worked, within(lower, y, upper))
    return steps


def finished(formula: Expr, y: Symbol, lower: Expr, upper: Expr, place: Place) -> list[Segment[Expr]]:
    """A formula in its tidy form on a range, which is cut only where one form does not serve."""
    # A count of a wave's turns that depends on the parameters has no end of levels, so it stays.
    steps = [
        s for s in formula.atoms(floor, ceiling) if not (s.has(acos, asin, atan) and s.has(*place.parameters))
    ]

    def compute(here: Place, low: Expr, high: Expr) -> Expr:
        constants = {}
        for step in steps if not (is_infinite(low) or is_infinite(high)) else ():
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
    has_others = any(len(cell.ranges) > 1 for cell in spread)
    if problem.event is not true:
        if problem.expression.is_Symbol:
            return "Bayes' rule gives" if has_others else "Dividing the density by it gives"
        rest = ", integrating out the rest" * has_others
        return f"Changing variables{rest} and dividing by that probability gives"
    if problem.expression.is_Symbol:
        others = [v.symbol for v in problem.variables if v.symbol != problem.expression]
        return f"Averaging over {listed(others)} gives" if others else "The density is"
    return "Changing variables" + " and integrating out the rest" * has_others + " gives"

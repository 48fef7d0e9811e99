"""Checks that a problem makes sense: its own densities, and the domain of its expression."""

from dataclasses import replace
from itertools import islice

from sympy import Add, Basic, Eq, Expr, Float, Ge, Lt, acos, asin, atanh, log, preorder_traversal

from workings.derivations.calculus.decomposition import total
from workings.derivations.calculus.manipulations import is_open
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import InputError
from workings.derivations.formulas.precise import holds, value
from workings.derivations.laws.joint import Cell, cells
from workings.derivations.laws.law import Distribution, Problem
from workings.derivations.laws.step_names import Names


def check_densities(problem: Problem, place: Place, names: Names) -> None:
    """Each `Density` must have mass 1, and must not be negative."""
    for variable in problem.variables:
        law, x = variable.distribution, variable.symbol
        if not (isinstance(law, Distribution) and law.name == "Density"):
            continue
        here = replace(place, watched={})
        for parent in problem.needed([x])[:-1]:  # a random parameter stands at one of its values
            cell = cells(problem.of(parent.symbol), here, names)[-1]
            drawn = value(cell.value, next(islice(cell.probes(here), 12, None)))
            here = replace(here, point={**here.point, parent.symbol: drawn})
        found = cells(Problem(x, (variable,)), here, names)
        for cell in found:
            for point in cell.probes(here):
                inside = all((value(gap, point) or 0) > 0 for gap in cell.gaps)
                if (
                    inside
                    and not holds(Ge(cell.weight, 0, evaluate=False), point)
                    and value(cell.value, point)
                ):
                    raise InputError(
                        f"the density of {x} is negative or not real at {float(point[cell.value]):.4g}"
                    )
        mass = tidy(Add(*(total(cell.weight, cell.gaps, cell.variables, here).value for cell in found)), here)
        known = {symbol: Float(number, 30) for symbol, number in here.point.items() if number is not None}
        number = here.value(mass.xreplace(known).evalf(20) if is_open(mass) else mass)
        if number is None or abs(number - 1) > 1e-13:
            plain = mass.is_Integer or not (number and mass.is_number and mass.is_finite)
            raise InputError(
                f"the density of {x} has mass {mass}{'' if plain else f' = {float(number):.6g}'}, not 1"
            )


def check_domain(cell: Cell, place: Place) -> None:
    """The expression must be a real number wherever its variables can fall."""
    rules: list[tuple[Expr, Basic]] = []
    for part in preorder_traversal(cell.value):
        u = part.args[0] if part.args else part
        if isinstance(part, log) or (part.is_Pow and not part.exp.is_integer and not u.is_nonnegative):
            rules.append((part, Lt(u, 0, evaluate=False)))
        if isinstance(part, asin | acos | atanh):
            rules.append((part, Lt(1, u**2, evaluate=False)))
        if (isinstance(part, log) or (part.is_Pow and part.exp.is_negative)) and u.free_symbols.isdisjoint(
            cell.continuous
        ):
            rules.append((part, Eq(u, 0, evaluate=False)))
    for point in cell.probes(place) if rules else ():
        if all((value(gap, point) or 0) > 0 for gap in cell.gaps):
            for part, broken in rules:
                if part.free_symbols & set(cell.ranges) and holds(broken, point):
                    raise InputError(
                        f"{part} is not a real number where {broken}, which can happen; "
                        "exclude that by an event"
                    )

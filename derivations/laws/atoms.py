"""Point masses: from cells whose value is constant, or depends on whole numbers alone."""

from typing import NamedTuple

from sympy import Add, Expr, S, Symbol

from workings.derivations.calculus.decomposition import (
    Segment,
    Worked,
    overlay,
    refine,
    sweep,
    total,
    whole_range,
)
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import line, multiplied_out
from workings.derivations.calculus.place import EPSILON, Place
from workings.derivations.calculus.tidy import tidy
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.laws.joint import FEW, Cell
from workings.derivations.laws.law import Atom


class Mass(NamedTuple):
    """A point mass or a family of them, and the sum or integral that gave its mass."""

    atom: Atom
    written: Expr


def point_masses(cells: list[Cell], k: Symbol, scale: Expr, place: Place) -> list[Mass]:
    """The cells' point masses times `scale`, in ascending order, with k as the index of each family."""
    singles: list[tuple[Expr, Worked]] = []
    families: dict[Expr, list[Segment[Worked]]] = {}
    for cell in cells:
        if not cell.value.free_symbols & set(cell.ranges):
            singles.append((cell.value, total(cell.weight, cell.gaps, cell.variables, place)))
            continue
        at, pivot, root = _indexed(cell, k)
        others = [x for x in cell.variables if x != pivot]
        gaps = [gap.xreplace({pivot: root}) for gap in cell.gaps]
        families.setdefault(at, []).extend(
            sweep(cell.weight.xreplace({pivot: root}), gaps, [k, *others], place)
        )

    found: list[Mass] = []
    for at, segments in families.items():
        for single in list(singles):  # one that falls among a family's places is added to it there
            linear = line(at, k)
            index = factored((single[0] - linear[1]) / linear[0]) if linear else S.NaN
            if index.is_integer and single[1].value != 0:
                segments.append(Segment(index - EPSILON, index + EPSILON, single[1]))
                singles.remove(single)
        for lower, upper, parts in overlay(segments, place):
            first, last = whole_range(lower, upper, place)
            mass, written = (Add(*column) for column in zip(*parts, strict=True))
            if (count := last - first + 1).is_Integer and count <= FEW:
                indices = [{k: first + i} for i in range(count)]
                singles += [(at.xreplace(i), Worked(mass.xreplace(i), written.xreplace(i))) for i in indices]
            else:
                tidied = refine(k, lower, upper, place, lambda here, *_, m=mass: tidy(m * scale, here))
                formula = tidied[0].result if len({part.result for part in tidied}) == 1 else mass * scale
                found.append(Mass(Atom(at, formula, k, first, last), written * scale))
    return _absorbed(found + _gathered(singles, scale, place), k, place)


def _indexed(cell: Cell, k: Symbol) -> tuple[Expr, Symbol, Expr]:
    """The value as a function of one whole number k, and one of the variables in terms of k."""
    value = multiplied_out(cell.value)
    counters = [x for x in reversed(cell.ranges) if value.has(x)]
    offset, varying = value.as_independent(*counters, as_Add=True)
    for pivot in counters:
        if (linear := line(varying, pivot)) and not linear[0].has(*counters):
            step = -linear[0] if linear[0].could_extract_minus_sign() else linear[0]
            if multiplied_out(linear[1] / step).is_integer:
                shift = offset / step if (offset / step).is_integer else S.Zero
                root = multiplied_out((step * (k - shift) - linear[1]) / linear[0])
                return step * k + multiplied_out(offset - step * shift), pivot, root
    if len(counters) > 1:
        raise Unsolved(f"the values of {cell.value} cannot be listed by one index")
    return cell.value.xreplace({counters[0]: k}), counters[0], k


def _gathered(singles: list[tuple[Expr, Worked]], scale: Expr, place: Place) -> list[Mass]:
    places: dict[Expr, list[Worked]] = {}
    for at, worked in singles:
        if worked.value != 0:
            if place.value(at) is None:
                raise InputError(
                    f"the expression is not a real number with probability {tidy(worked.value, place)}"
                )
            places.setdefault(tidy(at, place), []).append(worked)
    sums = {at: [Add(*column) * scale for column in zip(*parts, strict=True)] for at, parts in places.items()}
    return [
        Mass(Atom(at, mass), written)
        for at, (raw, written) in sums.items()
        if (mass := tidy(raw, place)) != 0
    ]


def _absorbed(masses: list[Mass], k: Symbol, place: Place) -> list[Mass]:
    """Let a family take in each neighbour that its own formula gives."""
    masses = list(masses)
    for i, (family, written) in enumerate(masses):
        if family.index is None:
            continue
        for j, (other, _) in enumerate(masses):
            if ends := _extended(family, other, k, place):
                masses[i] = Mass(Atom(family.at, family.mass, k, *ends), written)
                return _absorbed(masses[:j] + masses[j + 1 :], k, place)

    def start(mass: Mass) -> float:
        atom = mass.atom
        number = place.value(atom.at if atom.index is None else atom.at.xreplace({k: atom.lower}))
        return float(number or 0)

    return sorted(masses, key=start)


def _extended(family: Atom, other: Atom, k: Symbol, place: Place) -> tuple[Expr, Expr] | None:
    lower, upper = S(family.lower), S(family.upper)
    if other.index is not None:
        follows = (other.at, other.mass, other.lower) == (family.at, family.mass, upper + 1)
        return (lower, other.upper) if follows else None
    for index, ends in ((lower - 1, (lower - 1, upper)), (upper + 1, (lower, upper + 1))):
        gaps = (other.at - family.at, other.mass - family.mass)
        if index.is_finite and all(place.vanishes(gap.xreplace({k: index})) for gap in gaps):
            return ends
    return None

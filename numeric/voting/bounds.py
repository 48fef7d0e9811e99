"""The derived bounds, evaluated exactly at given sizes and shares."""

from dataclasses import dataclass
from fractions import Fraction

from sympy import Expr

from workings.derivations.errors import InputError
from workings.derivations.results import Result
from workings.derivations.voting import bounds as derived
from workings.derivations.voting.bounds import COUNTS, Count
from workings.derivations.voting.premises import RECTANGULAR, A, B, N, n1, n2, r1, r2
from workings.numeric.voting.election import Sides, sides_of


@dataclass(frozen=True)
class RegionalBound:
    """A keeps the regional vote under less noise than `area` cells, that is, under at most `blocks` blocks.

    `votes` is the area times A's share. With two candidates, it exceeds the national bound at margins
    below `crossover`.
    """

    area_ratio: Fraction
    area: Fraction
    blocks: int
    votes: Fraction
    crossover: Fraction


@dataclass(frozen=True)
class Bounds:
    """The flipped votes, and the even noise, that tie the nation; and the regional bounds."""

    national_votes: Fraction
    even_noise: Fraction
    regional: dict[Count, RegionalBound]


def noise_bounds(
    cells: int,
    block: int | Sides,
    region: int | Sides,
    share: float | Fraction,
    rival: float | Fraction | None = None,
) -> Bounds:
    """The bounds for a nation of `cells`, whose leader has `share`. By default the rival has all the rest."""
    blocks, regions = sides_of(block, "block"), sides_of(region, "region")
    if not 0 < share <= 1 or not (rival is None or 0 <= rival <= 1):
        raise InputError("a share of the vote must be from 0 to 1")
    leader = Fraction(str(share))
    second = 1 - leader if rival is None else Fraction(str(rival))
    if not second < leader <= 1 - second:
        raise InputError(
            f"the leader's share, {float(leader):g}, must exceed the runner-up's, {float(second):g}, "
            "and they must add up to at most 1"
        )
    if cells < max(blocks[0] * blocks[1], regions[0] * regions[1]):
        raise InputError(f"a nation of {cells} cells is smaller than a block or a region")
    point = {N: cells, A: leader, B: second, n1: blocks[0], n2: blocks[1], r1: regions[0], r2: regions[1]}

    def at(result: Result) -> Fraction:
        formula: Expr = result.formula
        return Fraction(*map(int, formula.subs(point).as_numer_denom()))

    def bound(count: Count) -> RegionalBound:
        results = derived.area_ratio, derived.safe_area, derived.regional_votes, derived.crossover
        ratio, area, votes, crossover = (at(result(count, RECTANGULAR)) for result in results)
        return RegionalBound(ratio, area, -(-area // (blocks[0] * blocks[1])) - 1, votes, crossover)

    return Bounds(
        at(derived.national_votes()), at(derived.even_noise()), {count: bound(count) for count in COUNTS}
    )

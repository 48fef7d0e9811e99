"""Tables 1 and 2, and the conclusions that are drawn from them (the abstract and section 3.1)."""

from collections.abc import Mapping
from functools import partial

from sympy import Expr, Rational

from workings.derivations.voting.bounds import TABLE_1, TABLE_2, Column, two_shares, votes_at
from workings.derivations.voting.premises import d
from workings.verify import Claim, Kind, all_of, claim, equal, on_examples, printed_table
from workings.verify.voting import examples, grids
from workings.verify.voting.catalog import BEYOND, CLAIMS, derived
from workings.verify.voting.printed import (
    COUNT,
    FACTOR,
    FIXED_AREA,
    NATION,
    NATIONAL_VOTES,
    SHIFTING_VOTES,
    SIDES,
    replaced,
)
from workings.verify.voting.recount import Attack

_TABLE_1 = {5: (656, 1167, 250), 10: (688, 1222, 500), 20: (750, 1333, 1000)}
_TABLE_2 = {
    5: (656, 945, 1167, 1680),
    10: (688, 990, 1222, 1760),
    15: (719, 1035, 1278, 1840),
    20: (750, 1080, 1333, 1920),
}
_CROSSOVER = f"n^2/(2*r^2*{COUNT} - n^2)"
_MARGIN = [NATION, "0 < d < 1"]


def _by_margin(name: str) -> Expr:
    return derived(name).xreplace(two_shares())


def _column(column: Column) -> Expr:
    count, block, region = column
    return votes_at(count, d, block, region)


def _cells(columns: dict[str, Column], table: Mapping[int, tuple[int, ...]]) -> dict[str, Claim]:
    return {
        name: printed_table(
            _column(column), ("d",), [(Rational(p, 100), str(row[k])) for p, row in table.items()]
        )
        for k, (name, column) in enumerate(columns.items())
    }


@CLAIMS.add("voting.table-1.cells")
def _table_1() -> Claim:
    return all_of(
        _cells(TABLE_1, _TABLE_1),
        title="All 9 cells, to the nearest vote",
        source="Table 1",
        note="688 and 1167 are lower bounds that were rounded up.",
    )


@CLAIMS.add("voting.table-2.cells")
def _table_2() -> Claim:
    return all_of(_cells(TABLE_2, _TABLE_2), title="All 16 cells, to the nearest vote", source="Table 2")


@CLAIMS.add("voting.table-1.comparison")
def _comparison() -> Claim:
    equal_sides, double, national = map(_column, TABLE_1.values())
    return all_of(
        {
            "n = r": claim(equal_sides > national, assume="0 < d <= 10/100"),
            "n = 2r": claim(double > national, assume="0 < d <= 10/100"),
            "20%": claim(equal_sides < national, assume="20/100 <= d <= 1"),
        },
        title="The regional bound is the higher at margins of 5% and 10%, and the lower at 20% with n = r",
        source="Section 3.1.1",
    )


@CLAIMS.add("voting.table-1.ratio")
def _ratio() -> Claim:
    grows = f"{replaced(FACTOR, 'n', 'm')} >= {FACTOR}"
    return claim(
        grows,
        assume=["m, n, r in Naturals", "m > n", "n >= r"],
        title="The bound grows with n/r",
        source="Section 3.1.1",
        note="Theorem 2.2's factor is compared for blocks of sides m and n.",
    ).erratum(
        claim(
            f"{replaced(FACTOR, 'n', '(q + 1)*r')} > {replaced(FACTOR, 'n', 'q*r')}",
            assume="q, r in Naturals",
            title="It grows along whole ratios q = n/r, which are the ones in the table",
        )
    )


@CLAIMS.add("voting.table-2.gain")
def _gain() -> Claim:
    fixed, shifting, *_ = map(_column, TABLE_2.values())
    gain = shifting - fixed
    return claim(
        gain.subs(d, Rational(5, 100)) > gain,
        assume="10/100 <= d <= 20/100",
        title="Shifting gains more at smaller margins",
        source="Section 3.1.2",
        note="The votes gained at a margin of 5% are compared with those at the margin d, for n = r = 3. "
        "If the lead over national voting is meant instead, that is larger at smaller margins.",
    ).erratum(
        equal(
            "36/25", shifting / fixed, assume="0 < d < 1", title="The gain is the same factor at every margin"
        )
    )


@CLAIMS.add("voting.table-2.sizes")
def _sizes() -> Claim:
    return on_examples(
        "Mod(N, r^2) = 0",
        lambda: [{"N": 10_000, "r": region} for _, _, region in TABLE_2.values()],
        title="The table's regions tile its nation",
        source="Table 2",
        note="Section 2.1 requires it.",
        kind=Kind.HYPOTHESIS,
    ).erratum(
        claim(
            f"{SHIFTING_VOTES} = N/10000 * ({replaced(SHIFTING_VOTES, 'N', '10000')})",
            assume=NATION,
            title="The bounds are proportional to N, so the table can be read as votes per 10000 cells",
        )
    )


@CLAIMS.add("voting.table-2.margins")
def _margins() -> Claim:
    region = ["a, r in Naturals", "2*a > r^2"]
    return on_examples(
        "d >= (2*(floor(r^2/2) + 1) - r^2)/r^2",
        lambda: [{"d": Rational(p, 100), "r": region} for p in _TABLE_2 for _, _, region in TABLE_2.values()],
        title="A can win every region at the table's margins",
        source="Table 2",
        note="Assumption 2.3 requires it. The right side is the margin of the barest majority in a region.",
        kind=Kind.HYPOTHESIS,
    ).erratum(
        claim(
            "(2*a - r^2)/r^2 >= (2 - Mod(r^2, 2))/r^2",
            assume=region,
            title="A majority of a votes in a region is a margin of at least 1/9 at r = 3, and 1/2 at r = 2",
        )
    )


@CLAIMS.add("voting.crossover")
def _crossover() -> Claim:
    national, parts = _by_margin("national.votes"), {}
    for count in ("fixed", "tight", "shifting"):
        at_crossover = {d: derived(f"{count}.crossover")}
        regional = _by_margin(f"{count}.votes")
        parts[count] = equal(regional.subs(at_crossover), national.subs(at_crossover), assume=NATION)
    return all_of(
        parts | {"formula": equal(_CROSSOVER, derived("fixed.crossover"), assume=SIDES)},
        title="A regional bound with the factor c meets the national one at the margin c/(2 − c)",
        source=BEYOND,
        note="For Theorem 2.2 that is 1/7 at n = r, and 2/7 at n = 2r.",
    )


@CLAIMS.add("voting.abstract")
def _abstract() -> Claim:
    higher = f"{FACTOR} * (1 + d)/4 * N > d/2 * N"
    return claim(
        _by_margin("fixed.votes") > _by_margin("national.votes"),
        assume=_MARGIN,
        title="The regional lower bound exceeds the national bound",
        source="Abstract",
        note="Section 3.1.1 itself gives an exception.",
        kind=Kind.HYPOTHESIS,
    ).erratum(
        claim(higher, assume=[*_MARGIN, f"d < {_CROSSOVER}"], title="It holds below the crossover margin")
    )


@CLAIMS.add("voting.more-robust")
def _more_robust() -> Claim:
    return on_examples(
        f"F > {NATIONAL_VOTES}",
        partial(examples.defeat, grids.WIDE_MARGIN, partial(Attack.is_even, every_shift=True)),
        title="Regional voting is the more robust, even at a margin of 20%",
        source="Sections 3 and 3.1.1",
        note="The reading is that F flips which overturn the regional vote overturn the national one too. "
        "For 20% the authors offer this as a belief, and blocks placed at random bear it out. "
        "Here every window, and each block, holds the national shares.",
        kind=Kind.HYPOTHESIS,
    ).erratum(
        claim(
            "F > d/2 * N",
            assume=[*_MARGIN, f"d < {_CROSSOVER}", f"F >= (1 + d)/2 * {FIXED_AREA}"],
            title="It holds below the crossover margin, if the noise area has at least A's national share",
        )
    )

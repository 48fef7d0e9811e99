"""Tables 1 and 2, and the conclusions that are drawn from them (the abstract and section 3.1)."""

from collections.abc import Mapping
from functools import partial

from sympy import Expr, Rational

from workings.derivations.voting.bounds import TABLE_1, TABLE_2, Column, two_shares, votes_at
from workings.derivations.voting.premises import d
from workings.verify import Claim, Kind, all_of, claim, equal, on_examples, printed_table
from workings.verify.voting import examples, grids
from workings.verify.voting.catalog import BEYOND, CLAIMS, CONCLUSION, SMALL, derived
from workings.verify.voting.printed import (
    COUNT,
    FACTOR,
    NATION,
    NATIONAL_VOTES,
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
    return claim(
        f"{replaced(FACTOR, 'n', '(q + 1)*r')} > {replaced(FACTOR, 'n', 'q*r')}",
        assume="q, r in Naturals",
        title="The bound grows along whole ratios q = n/r, which are the ones in the table",
        source="Section 3.1.1",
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
        ),
        SMALL,
        "§3.1.2: shifting gains the same factor at every margin",
    )


@CLAIMS.add("voting.table-2.sizes")
def _sizes() -> Claim:
    return claim(
        "Mod(10000, 3^2) != 0",
        title="Regions of 3×3 do not tile 10,000 cells, so the table is read as votes per 10,000 cells",
        source="Table 2",
        kind=Kind.REMARK,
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
        ),
        SMALL,
        "Table 2: at its margins, A cannot win all such small regions",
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
    return on_examples(
        higher,
        lambda: [{"N": 10_000, "d": Rational(p, 100), "n": 3, "r": 3} for p in _TABLE_1],
        assume=_MARGIN,
        title="The regional lower bound exceeds the national bound",
        source="Abstract",
        note="Here d = A − B. The paper's own Table 1 has this exception, as section 3.1.1 says.",
        kind=Kind.HYPOTHESIS,
    ).erratum(
        claim(higher, assume=[*_MARGIN, f"d < {_CROSSOVER}"], title="It holds below a crossover margin"),
        CONCLUSION,
    )


@CLAIMS.add("voting.wide-margin")
def _wide_margin() -> Claim:
    return on_examples(
        f"F < {NATIONAL_VOTES}",
        partial(examples.defeat, grids.WIDE_MARGIN, partial(Attack.is_even, every_shift=True)),
        complete=True,
        title="On one grid with a margin of 20%, two blocks overturn the regional vote and not the national",
        source="Section 3.1.1",
        note="The authors believe that regional voting can still be the more stable there, "
        "and for blocks that are placed at random it is.",
        kind=Kind.REMARK,
    )

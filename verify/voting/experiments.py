"""The counts of the flag experiment (section 4) and of the face experiment (the appendix)."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise, product

from workings.derivations.voting.premises import A, N, n, r
from workings.verify import Claim, Kind, all_of, claim, for_all, on_examples, printed_table, uncheckable
from workings.verify.voting.catalog import CLAIMS, SMALL, derived
from workings.verify.voting.grids import FLAG_AFTER, FLAG_BEFORE, FLAG_CORNERS
from workings.verify.voting.recount import block_at, regions_won

_FLAG = 15, 24
# White, Black and tied, before and after the noise: in cells, and in regions of 5x4 and of 3x3.
_FLAG_COUNTS = {
    (1, 1): ((207, 153, 0), (172, 188, 0)),
    (5, 4): ((12, 4, 2), (10, 6, 2)),
    (3, 3): ((28, 12, 0), (25, 15, 0)),
}
_FLIPS = 35
_NOISY_PIXELS = {
    "lower": (
        "2757 2450 2429 1871 2004 1729 1959 2743 2502 2379 2043 2437 1566 2895 2517 1946",
        "28.7 25.5 25.3 19.5 20.9 18.0 20.4 28.6 26.1 24.8 21.3 25.4 16.3 30.2 26.2 20.3",
    ),
    "higher": (
        "5748 5474 5701 4372 4909 5051 5359 4464 4907 5073 4755 4900 4762 5377 5711 4811",
        "59.9 57.0 59.4 45.5 51.1 52.6 55.8 46.5 51.1 52.8 49.5 51.0 49.6 56.0 59.5 50.1",
    ),
}
# Faces recognised out of 16, by the number of regions.
_RECOGNISED = {25: {1: 5, 16: 10, 384: 16}, 50: {1: 1, 16: 1, 384: 6, 1600: 2}}


@CLAIMS.add("voting.flag.counts")
def _flag_counts() -> Claim:
    def recounted(stage: int, rows: int) -> bool:
        (region,) = (sides for sides in _FLAG_COUNTS if sides[0] == rows)
        won = regions_won((FLAG_BEFORE, FLAG_AFTER)[stage], region)
        return (won["W"], won["B"], won["tie"]) == _FLAG_COUNTS[region][stage]

    def changes(flips: int) -> bool:
        noisy = set().union(*(block_at(corner, (5, 5), _FLAG) for corner in FLAG_CORNERS))
        cells = (
            (FLAG_BEFORE[y][x], FLAG_AFTER[y][x], (y, x) in noisy) for y, x in product(*map(range, _FLAG))
        )
        changed = Counter(cell for cell in cells if cell[0] != cell[1])
        return len(FLAG_CORNERS) == 7 and changed == {("W", "B", True): flips}

    return all_of(
        {
            "tallies": for_all(recounted, stage=(0, 1), rows=(1, 5, 3)),
            "noise": for_all(changes, flips=(_FLIPS,)),
        },
        title="A flag and seven blocks exist that give all of the printed counts",
        source="Section 4",
        note="The flag was constructed for this check, and is not the paper's.",
    )


@CLAIMS.add("voting.flag.tiling")
def _flag_tiling() -> Claim:
    return claim(
        "15/5 * 24/4 = 12 + 4 + 2 and 15/3 * 24/3 = 28 + 12",
        title="Regions of 4×5 and of 3×3 tile the flag",
        source="Section 4",
        note="The first do so with the 5 along the side of 15, and are not square as the theorems assume.",
    )


@CLAIMS.add("voting.flag.flips")
def _flag_flips() -> Claim:
    return uncheckable(
        "It is one random draw, on a flag that is given only as a picture",
        title="Seven random 5×5 blocks at the rate 0.7 flip 35 cells",
        source="Section 4",
        note="On random flags so few flips are rare: see workings voting flag.",
    )


@CLAIMS.add("voting.flag.confirms")
def _flag_confirms() -> Claim:
    (white, black, _), _ = _FLAG_COUNTS[1, 1]
    point = {n: 5, r: 3, N: white + black, A: Fraction(white, white + black)}
    return on_examples(
        "W = K",
        lambda: [
            {"W": before[0], "K": sum(before)}
            for sides, (before, _) in _FLAG_COUNTS.items()
            if sides != (1, 1)
        ],
        title="The flag confirms the theory",
        source="Section 4",
        note="For the theory to apply, White must win all K clean regions. It wins W.",
        kind=Kind.HYPOTHESIS,
    ).erratum(
        claim(
            f"{_FLIPS} > {derived('fixed.votes').subs(point)}",
            title="It illustrates the idea outside the theory: its flips also exceed Corollary 2.4's bound",
        ),
        SMALL,
        "§4: the flag is outside the theory: Black wins clean regions",
    )


@CLAIMS.add("voting.faces.sizes")
def _sizes() -> Claim:
    return all_of(
        [
            claim("25/100 * 256 = 64"),
            claim("80*120 = 9600"),
            claim("(80/5)*(120/5) = 384"),
            claim("(80/2)*(120/3) = 1600"),
            claim("14/16 = 87.5/100"),
        ],
        title="The threshold is 64 and an image has 9600 pixels; 384 regions are 5×5 and 1600 are 3×2",
        source="Section 3.1.3, Appendix",
        note="The earlier study's 87.5% is a possible score for 16 people.",
    )


@CLAIMS.add("voting.faces.tilings")
def _tilings() -> Claim:
    def tiles(regions: int) -> bool:
        return any(
            regions % down == 0 and 120 % down == 80 % (regions // down) == 0 for down in range(1, 121)
        )

    return for_all(
        tiles,
        regions=(8, 16, 32, 64),
        title="8, 16, 32 and 64 equal rectangles tile an image",
        source="Appendix",
    )


@CLAIMS.add("voting.table-3")
def _table_3() -> Claim:
    def level(counts: str, percents: str) -> Claim:
        return printed_table(
            "100*k/9600", ("k",), list(zip(map(int, counts.split()), percents.split(), strict=True))
        )

    return all_of(
        {name: level(*rows) for name, rows in _NOISY_PIXELS.items()},
        title="All 32 percentages follow from the counts of noisy pixels",
        source="Table 3",
    )


@CLAIMS.add("voting.faces.always-better")
def _always_better() -> Claim:
    def scores() -> list[dict[str, int]]:
        return [
            {"level": level, "K": regions, "R": count, "G": counts[1]}
            for level, counts in _RECOGNISED.items()
            for regions, count in counts.items()
            if regions > 1
        ]

    return on_examples(
        "R >= G",
        scores,
        complete=True,
        title="In the paper's own counts, regional matching never recognises fewer faces than global",
        source="Appendix",
        note='It says "always better". At the higher noise level, 16 regions only tie.',
        kind=Kind.REMARK,
    )


@CLAIMS.add("voting.faces.smaller-is-better")
def _smaller_is_better() -> Claim:
    def steps() -> list[dict[str, int]]:
        return [
            {"level": level, "K": regions, "R": count, "Q": before}
            for level, counts in _RECOGNISED.items()
            for (_, before), (regions, count) in pairwise(counts.items())
            if regions <= 384
        ]

    return on_examples(
        "R >= Q",
        steps,
        complete=True,
        title="In the paper's own counts, smaller regions recognise no fewer faces, up to 384 regions",
        source="Appendix",
        note="It says itself that the rate falls beyond that.",
    )


@CLAIMS.add("voting.faces.transparent")
def _transparent() -> Claim:
    return uncheckable(
        "It is not a precise statement",
        title="Noise passes through the eigenvector transform unchanged",
        source="Appendix",
    )


@CLAIMS.add("voting.faces.rates")
def _rates() -> Claim:
    return uncheckable(
        "The photographs are not available",
        title="The counts of noisy pixels, the recognition rates, and the rates of the earlier study",
        source="Table 3, Figures 4 to 6",
        note="The command workings voting faces repeats the experiment on others.",
    )

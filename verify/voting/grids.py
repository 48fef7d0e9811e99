"""The grids on which the audit's counterexamples rest. Each is recounted on every run."""

from workings.verify.voting.recount import Attack


def _rows(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _tiled(tile: str, down: int, across: int) -> tuple[str, ...]:
    return tuple(row * across for row in tile.split()) * down


# Every 5x5 window holds 13 votes for A, yet the block holds only 4 of them in its 16 cells.
THIN_BLOCK = Attack(_tiled("BBABB BAAAB AAAAA BAAAB BBABB", 2, 2), block=4, region=5, corners=((3, 3),))

# Every 3x3 window holds 5 votes for A, and three flips lose all nine partitions.
EVERY_SHIFT = Attack(_tiled("ABA BBA ABA", 1, 5), block=2, region=3, corners=((0, 0), (0, 3), (0, 6)))

# Every 5x5 window holds A's share of 60%, and so do the blocks. Each takes four regions.
_STRIPES = _tiled("BBAAA BAAAB AAABB AABBA ABBAA", 3, 5)
WIDE_MARGIN = Attack(_STRIPES, block=5, region=5, corners=((3, 3), (3, 13)))
PARTIAL_NOISE = Attack(
    _STRIPES,
    5,
    5,
    WIDE_MARGIN.corners,
    spared=frozenset((y, x + x0) for y, x in ((5, 7), (6, 6), (7, 5)) for x0 in (0, 10)),
)

# Every 5x5 window holds 12 votes for A, 11 for B and 2 for C, yet the block holds only 3 for A.
THREE_CANDIDATES = Attack(_tiled("CBABB BCAAB AAAAA BAAAB BBABB", 2, 2), block=4, region=5, corners=((3, 3),))

# A has a majority in every region, of a different size in each.
UNEVEN = Attack(
    _rows(
        """
    AAAAAAAAAAAA
    AAAABABBBBAA
    AAAAAABBBBAB
    AAAAAABBBBAA
    """
    ),
    block=4,
    region=4,
    corners=((3, 6),),
)

# A has a majority in every region of the unshifted partition, and of that one alone.
ONE_PARTITION = Attack(
    _rows(
        """
    BABABBBBA
    AAAAAAABA
    BBAABBAAB
    BAAAABBBA
    AAAAABAAA
    BBBBBAABB
    ABBAAAAAA
    AAABAAAAB
    ABBBBBBBB
    """
    ),
    block=2,
    region=3,
    corners=((2, 2), (5, 5)),
)

# Not the paper's flag, but one that was constructed to have all of its counts.
FLAG_BEFORE = _rows(
    """
    WWWWWWWBWWWWWWWBBBBWWBWW
    WWWWBWBBBWWWBWBBBWBBWWWW
    WWWWBBBWWWWBBWBBBWBWWBWW
    WWWBWBWWWWWWBBBBWWBBBBBB
    BBBWWWBBWBWWBWBWWWBBWBBB
    WBWWBBWWWWWWBWBWBWBBWBBB
    WWWWWBBBBWBBBWWBBBWWBBBB
    BWWWWWBWBWWBWBWWBBWWBBBB
    WWWBWWWWWWBBWWWWWWWWBBBB
    WWBBBBWBBWBBWWWWWWWWWWWW
    BWWWWWBBBBWWBWWWWWWWWBWB
    WBBWWBBBBWWWBBBWWWWWWWWW
    WBBBWWWBWWBBBBBWBBWWBBWB
    WWWWWWWWWWBBBBBWBWWWBWWB
    BWBBWBWWWWBBBBBWWBWWBWBW
    """
)
FLAG_AFTER = _rows(
    """
    WWWWWWWBWWWWWWWBBBBWWBWW
    WBBWBWBBBWWWBWBBBWBBWWWW
    BBWBBBBWWBWBBWBBBWBWWBWW
    WWWBWBWWBBBWBBBBWWBBBBBB
    BBBWWWBBBBBBBBBWWWBBWBBB
    WBWWBBBBBWWWBWBWBWBBWBBB
    WWWWBBBBBBBBBWWBBBWWBBBB
    BBBWBBBBBBWBWBWWBBWWBBBB
    WBWBBBBBBBBBWWWWWWWWBBBB
    WWBBBBBBBBBBWWWWWWWWWWWW
    BWWWWWBBBBWWBWWWWWWWWBWB
    WBBWWBBBBWWWBBBWWWWWWWWW
    WBBBBWBBWWBBBBBWBBWWBBWB
    WWWWWWWWWWBBBBBWBWWWBWWB
    BWBBWBWWWWBBBBBWWBWWBWBW
    """
)
FLAG_CORNERS = ((0, 0), (0, 5), (0, 10), (5, 0), (5, 5), (10, 0), (10, 5))

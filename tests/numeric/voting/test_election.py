from collections import Counter
from itertools import product

import numpy as np
import pytest

from workings.derivations import InputError
from workings.numeric.voting import Grid, election, vote, vote_all_shifts


def by_hand(cells, region, shift, top):
    """Regions won by each candidate, one ballot at a time."""
    boxes = {}
    for (y, x), ballot in np.ndenumerate(cells):
        place = (y - shift[0]) % len(cells) // region[0], (x - shift[1]) % len(cells[0]) // region[1]
        boxes.setdefault(place, Counter())[ballot] += ballot >= 0
    return Counter(
        name
        for box in boxes.values()
        for name, count in box.items()
        if count and sum(other >= count for other in box.values()) <= top
    )


@pytest.mark.parametrize("seed", range(25))
def test_one_shift_and_all_shifts_agree_with_a_count_by_hand(seed, monkeypatch):
    monkeypatch.setattr(election, "_BAND_CELLS", 40)
    rng = np.random.default_rng(seed)
    shape, candidates, top = rng.integers(1, 12, 2), rng.integers(1, 6), rng.integers(1, 4)
    region = tuple(int(rng.integers(1, min(side, 5) + 1)) for side in shape)
    grid = Grid(rng.integers(-1, candidates, shape), tuple("ABCDE"[:candidates]))
    shifted = vote_all_shifts(grid, region, top=top)
    for shift in product(*map(range, shifted.won.shape[1:])):
        expected = by_hand(grid.cells, region, shift, top)
        tally = vote(grid, region, shift=shift, top=top).regional
        assert list(tally.counts.values()) == [expected[code] for code in range(candidates)]
        assert shifted[shift] == tally


@pytest.mark.parametrize(("shape", "region"), [((32, 32), 16), ((514, 514), 257), ((600, 3), (2, 1))])
def test_counts_do_not_overflow(shape, region):
    shifted = vote_all_shifts(np.zeros(shape, int), region)
    assert (shifted.won == shifted.regions).all()


def test_regions_can_overrule_the_nation():
    result = vote(["AABAABBBB"], (1, 3))
    assert (result.national.winner, result.regional.winner, result.regional.majority) == ("B", "A", True)


def test_ties_are_ties():
    result = vote(["AABBAB", "AABBBA"], 2)
    assert (result.national.winner, result.regional.leaders, result.tied_regions) == (None, ("A", "B"), 1)


def test_a_side_equal_to_the_region_has_one_shift():
    assert vote_all_shifts(["AABAAB"] * 3, 3).partitions.total == 3


def test_arrays_names_and_blanks():
    assert vote([[1.0, 2.0], [np.nan, 2.0]], 1).national.counts == {"1.0": 1, "2.0": 2}
    assert vote([["Ada", None], ["Bo", "Ada"]], 1).national.counts == {"Ada": 2, "Bo": 1}


@pytest.mark.parametrize(
    ("ballots", "region", "cause"),
    [(["AB", "A"], 1, "same length"), (["AB"], 2, "does not fit"), (["AB"], 0.5, "whole"), ([], 1, "rows")],
)
def test_bad_input_names_its_cause(ballots, region, cause):
    with pytest.raises(InputError, match=cause):
        vote(ballots, region)

from fractions import Fraction
from itertools import combinations, count, product
from math import comb

import numpy as np
import pytest

from workings.derivations import Unsolved
from workings.numeric.runs import generator
from workings.numeric.voting import (
    Contest,
    FlagNoise,
    Grid,
    fewest_blocks,
    flag_experiment,
    noise_bounds,
    random_blocks,
    salt_and_pepper,
    vote,
    vote_all_shifts,
)
from workings.numeric.voting.flag import REGIONS


def falls(grid, corners, region):
    """On which shifts B wins a majority of the regions under 2x2 blocks, or None if they overlap."""
    noise = np.zeros(grid.shape, int)
    for (y, x), dy, dx in product(corners, (0, 1), (0, 1)):
        noise[(y + dy) % grid.shape[0], (x + dx) % grid.shape[1]] += 1
    if noise.max() > 1:
        return None
    shifted = vote_all_shifts(
        Grid(np.where(noise & (grid.cells == 0), 1, grid.cells), grid.candidates), region
    )
    return 2 * shifted.won[1] > shifted.regions


@pytest.mark.parametrize("region", [(2, 3), (3, 2), (4, 6)])
@pytest.mark.parametrize("all_shifts", [False, True])
def test_the_solver_agrees_with_trying_every_placement(region, all_shifts):
    grid = Grid.of(["AABACA", "ABAAAB", "CAABAA", "BACABA"])

    def overturns(corners):
        fallen = falls(grid, corners, region)
        return fallen is not None and (fallen.all() if all_shifts else fallen[0, 0])

    places = list(np.ndindex(grid.shape))
    fewest = next(k for k in count() if any(map(overturns, combinations(places, k))))
    found = fewest_blocks(Contest.of(grid), 2, region, all_shifts=all_shifts)
    assert (found.at_least, found.exact, overturns(found.corners)) == (fewest, True, True)


@pytest.mark.parametrize(
    ("side", "region", "block", "share", "regional", "national"),
    [(12, 4, 1, 0.6, 15, 25), (12, 4, 4, 0.525, 2, 1), (15, 3, 4, 0.6, 4, 3), (15, 3, 1, 0.75, 52, 76)],
)
def test_known_breakdowns_lie_above_the_bounds(side, region, block, share, regional, national):
    contest = Contest.even(side, share)
    assert fewest_blocks(contest, block, region).at_least == regional
    assert fewest_blocks(contest, block, None).at_least == national
    bounds = noise_bounds(side**2, block, region, share)
    assert bounds.regional["fixed"].blocks <= bounds.regional["tight"].blocks < regional
    assert national == bounds.national_votes // (Fraction(str(share)) * block**2) + 1


def test_a_large_grid_is_settled_when_the_greedy_placement_meets_the_lower_bound():
    contest = Contest.even(100, 0.55)
    found = [fewest_blocks(contest, 10, region) for region in (None, 10)]
    assert [(each.at_least, each.exact) for each in found] == [(10, True), (13, True)]


def test_a_vote_that_no_placement_overturns():
    found = fewest_blocks(Contest.even(5, 1), 3, None)
    assert (found.at_least, found.corners, found.exact) == (None, None, True)


def test_a_huge_problem_is_declined():
    with pytest.raises(Unsolved, match="the limit is"):
        fewest_blocks(Contest.even(400, 0.6), 20, 20)


def test_the_hypothesis_of_the_bounds_is_checked_on_each_shift():
    contest = Contest.of(Grid.of(["AABBAA"]))
    assert contest.wins_every_region((1, 3))
    assert not contest.wins_every_region((1, 3), all_shifts=True)
    assert not contest.wins_every_region((1, 4))


def test_random_blocks_fall_as_often_as_enumeration_says():
    grid = Grid.of(["AABAAB", "ABBAAB", "BAABBA", "BAAABA"])
    # On a torus every first block leaves equally many places, so disjoint pairs are equally likely.
    pairs = [falls(grid, pair, (2, 2)) for pair in combinations(np.ndindex(grid.shape), 2)]
    chance = np.mean([fallen[0, 0] for fallen in pairs if fallen is not None])
    curves = random_blocks(Contest.of(grid), 2, 2, trials=20_000, executor=1)
    assert 0.05 < chance == pytest.approx(curves.regional[2] / curves.trials, abs=0.012)


def test_random_blocks_favour_regions_even_at_a_wide_margin():
    curves = random_blocks(Contest.even(100, 0.6), 10, 10, trials=60, executor=1)
    assert curves.median(curves.national) == 17
    assert 24 <= curves.median(curves.regional) <= 26


def test_salt_and_pepper_follows_the_binomial_law():
    curves = salt_and_pepper(Contest.of(Grid.of(["AAAAB" * 3])), (1, 5), trials=20_000, executor=1)

    def at_least(k, n, p):
        return sum(comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(k, n + 1))

    assert curves.national / curves.trials == pytest.approx(at_least(5, 12, curves.levels), abs=0.015)
    regional = at_least(2, 3, at_least(2, 4, curves.levels))
    assert curves.regional / curves.trials == pytest.approx(regional, abs=0.015)


def test_flags_flip_as_many_cells_as_expected_on_any_number_of_workers():
    runs = flag_experiment(trials=6000, executor=1)
    assert runs.mean_flips == pytest.approx(207 * 0.7 * (1 - (1 - 25 / 360) ** 7), abs=0.4)
    assert (flag_experiment(trials=6000, executor=2).outcomes == runs.outcomes).all()


def test_flag_outcomes_agree_with_voting_on_each_flag():
    noise = FlagNoise(blocks=3)
    elections = [[vote(flag, sides) for sides in REGIONS] for flag in noise.draw(generator(0, 0), 100)[1]]
    outcomes = np.array(
        [
            (e[0].national.winner == "False", *(each.regional.winner == "True" for each in e))
            for e in elections
        ]
    )
    _, counted = flag_experiment(noise, trials=100, executor=1).among()
    assert list(counted.values()) == [*outcomes.sum(axis=0), outcomes.all(axis=1).sum()]

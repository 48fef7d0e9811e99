from collections import Counter
from itertools import product

import pytest
from sympy import Rational

from workings.derivations.voting import RESULTS
from workings.derivations.voting.premises import i, n, n1, n2, r, r1, r2

SIZES = list(product(range(1, 8), range(1, 6)))


def met(block, region):
    """At each offset, the regions that hold a cell of the block."""
    return [len({(offset + cell) // region for cell in range(block)}) for offset in range(region)]


def value(name, point):
    return RESULTS[f"voting.{name}"].formula.subs(point)


def test_the_counts_agree_with_enumeration():
    for block, region in SIZES:
        point, counts = {n: block, r: region}, met(block, region)
        assert [value("regions-met.at-offset", point | {i: offset}) for offset in range(region)] == counts
        assert value("regions-met.most", point) == max(counts)
        assert value("shifting.total", point) == sum(counts) ** 2
        assert value("tight.area-ratio", point) == Rational(max(counts) * region, block) ** 2
        assert value("rectangular.total", {n1: block, r1: region, n2: 3, r2: 2}) == sum(counts) * sum(
            met(3, 2)
        )
        if block <= region:
            cases = {
                parts: shifts.subs(point)
                for parts, shifts in RESULTS["voting.shifting.three-cases"].formula.rows
            }
            assert Counter(cases) == Counter(a * b for a, b in product(counts, counts))


@pytest.mark.parametrize(
    ("name", "block", "region", "margin"),
    [("fixed", 3, 3, "1/7"), ("fixed", 4, 2, "2/7"), ("tight", 4, 3, "2/7"), ("shifting", 3, 3, "9/41")],
)
def test_crossovers(name, block, region, margin):
    assert value(f"{name}.crossover", {n: block, r: region}) == Rational(margin)


def test_a_period_of_ceilings():
    assert RESULTS["voting.ceiling-sum"].formula == n


def test_the_tables():
    assert RESULTS["voting.table-1"].formula.rows[1] == ("10%", 688, 1222, 500)
    assert RESULTS["voting.table-2"].formula.rows[2] == ("15%", 719, 1035, 1278, 1840)

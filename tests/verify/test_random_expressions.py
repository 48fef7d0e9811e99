"""A slice of tests/benchmarks/random_expressions.py."""

import runpy
from pathlib import Path

from workings.numeric.worker import Stopped, each

outcome = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "random_expressions.py"))["outcome"]


def test_no_derived_law_of_a_random_expression_disagrees_with_sampling():
    seeds = range(24, 44)
    found = dict(zip(seeds, each(outcome, seeds, seconds=20), strict=True))
    settled = {seed: result for seed, result in found.items() if not isinstance(result, Stopped)}
    assert {seed: why for seed, (kind, why) in settled.items() if kind == "wrong"} == {}
    assert sum(kind == "closed" for kind, _ in settled.values()) >= 15

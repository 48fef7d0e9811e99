"""A slice of tests/benchmarks/random_expressions.py. A case that the clock stops fails the test."""

import runpy
from pathlib import Path

from workings.numeric.worker import Stopped, each

BENCHMARK = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "random_expressions.py"))


def test_no_derived_law_of_a_random_expression_disagrees_with_sampling():
    found = list(each(BENCHMARK["outcome"], range(24, 44), seconds=BENCHMARK["GUARD_SECONDS"]))
    assert [result for result in found if isinstance(result, Stopped) or result[0] == "wrong"] == []
    assert sum(kind == "closed" for kind, _ in found) >= 15

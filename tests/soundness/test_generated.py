"""A slice of tests/benchmarks/soundness.py. A case that is stopped by the clock fails the test."""

import runpy
from pathlib import Path

import pytest

from workings.numeric.worker import Stopped, each

CASES = runpy.run_path(str(Path(__file__).with_name("cases.py")))
SEEDS = range(4)


@pytest.mark.parametrize("name", CASES["generators"]())
def test_nothing_false_is_proved_and_no_number_is_wrong(name):
    cases = [CASES["case"](name, seed) for seed in SEEDS]
    found = list(each(CASES["tried"], cases, seconds=CASES["GUARD_SECONDS"]))
    assert [result for result in found if isinstance(result, Stopped) or result[0] == "wrong"] == []
    assert any(kind == "right" for kind, *_ in found)

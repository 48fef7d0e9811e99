"""The pytest plug-in: each claim at the top level of a test module is a test.

Every pytest run loads this module, so it imports the rest only once a test module has made a claim.
"""

import shutil
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from workings.verify.verdict import Finding

# The key of a test's property that holds its row in the closing table. Properties cross xdist's processes.
DISCREPANCY = "workings_discrepancy"


def pytest_addoption(parser: pytest.Parser) -> None:
    """The options that `workings check` has too."""
    group = parser.getgroup("workings", "claims")
    group.addoption("--workings-seed", type=int, default=0, help="the seed of every search and simulation")
    group.addoption("--workings-seconds", type=float, help="the time limit of each claim")
    group.addoption("--workings-strict", action="store_true", help="fail on a known erratum too")


def pytest_pycollect_makeitem(
    collector: pytest.Collector, name: str, obj: object
) -> list[pytest.Item] | None:
    """A test for each claim in a top-level variable."""
    if "workings.verify.claims" not in sys.modules or not isinstance(collector, pytest.Module):
        return None
    from workings.cli.pytest_items import items_of

    return items_of(collector, name, obj) or None


@pytest.fixture(scope="session")
def finding_of(request: pytest.FixtureRequest) -> Callable[[str], "Finding"]:
    """The finding on a collected claim, or on a study's, by name. It is checked once in a run."""
    from workings.cli.pytest_items import Checker

    return Checker.of(request.session).by_name


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """End with a table of the claims that were refuted or stayed undecided."""
    reports = (report for reports in terminalreporter.stats.values() for report in reports)
    calls = (report for report in reports if getattr(report, "when", None) == "call")
    properties = (found for report in calls for found in getattr(report, "user_properties", ()))
    pairs = (found for found in properties if isinstance(found, tuple | list) and len(found) == 2)
    rows = sorted(tuple(row) for key, row in pairs if isinstance(key, str) and key == DISCREPANCY)
    if not rows:
        return
    terminalreporter.section("discrepancies")
    widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
    for name, standing, why in rows:
        line = f"{name:{widths[0]}}  {standing:{widths[1]}}  {why}"
        room = max(shutil.get_terminal_size().columns, sum(widths) + 50)
        terminalreporter.line(line if len(line) <= room else line[: room - 3] + "...")

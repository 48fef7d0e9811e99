import subprocess
import sys

import pytest

MODULE = """
from workings.verify import assumed, claim, custom, uncheckable
from workings.verify.evidence import Gap

right = claim("(x + 1)^2 = x^2 + 2*x + 1")
wrong = claim("(x - 1)^2 = x^2 + 2*x + 1")
vacuous = claim("x = x + 1", ["x > 2", "x < 1"])
known = claim("sqrt(x^2) = x").erratum("sqrt(x^2) = Abs(x)")
stale = claim("x + x = 2*x").erratum("x + x = 2*x")
open_question = custom(lambda settings: Gap("too hard"))
figure = uncheckable("the data are not published")
cited = assumed("a theorem from a book")
powers = [claim(f"(2*x)^{n} = {2**n}*x^{n}") for n in (2, 3)]

def test_the_witness(finding_of):
    assert finding_of("known").witness.point == {"x": -1}
"""


def run_pytest(folder, *words):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-v", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("words", [(), ("-n", "2")], ids=["one process", "xdist"])
def test_each_claim_is_a_test(tmp_path, words):
    (tmp_path / "test_chapter.py").write_text(MODULE)
    done = run_pytest(tmp_path, *words)
    outcomes = {
        "right": "PASSED",
        "wrong": "FAILED",
        "vacuous": "FAILED",
        "known": "XFAIL",
        "stale": "FAILED",
        "open_question": "FAILED",
        "figure": "SKIPPED",
        "cited": "SKIPPED",
        "powers[0]": "PASSED",
        "powers[1]": "PASSED",
        "test_the_witness": "PASSED",
    }
    lines = [set(line.replace("test_chapter.py::", "").split()) for line in done.stdout.splitlines()]
    assert [
        name for name, outcome in outcomes.items() if not any({name, outcome} <= line for line in lines)
    ] == []
    assert done.returncode == 1
    assert "contradict" in done.stdout
    assert "test_chapter.py:6: wrong: refuted" in done.stdout
    table = done.stdout.partition(" discrepancies ")[2].split("\n=")[0].splitlines()[1:]
    assert [row.split()[:2] for row in table] == [
        ["known", "known"],
        ["open_question", "undecided"],
        ["stale", "proved"],
        ["wrong", "refuted"],
    ]


def test_strict_fails_on_a_known_erratum(tmp_path):
    (tmp_path / "test_chapter.py").write_text(MODULE)
    assert run_pytest(tmp_path, "-k", "known").returncode == 0
    assert run_pytest(tmp_path, "-k", "known", "--workings-strict").returncode == 1


def test_an_unrelated_run_loads_no_mathematics(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\n\ndef test_it():\n"
        "    ours = {name for name in sys.modules if name.startswith(('workings.', 'sympy'))}\n"
        "    assert ours == {'workings.cli', 'workings.cli.pytest_plugin'}\n"
    )
    assert run_pytest(tmp_path).returncode == 0


def test_another_projects_properties_may_be_anything(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "def test_it(request):\n    request.node.user_properties += ['slow', (1, 2, 3), None]\n"
    )
    assert run_pytest(tmp_path).returncode == 0

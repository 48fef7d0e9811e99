"""`check` and `report` on documents: what is counted, and how it is shown."""

import re
import subprocess
import sys
import threading

from workings.verify.documents import check, check_documents, portions

THESIS = r"""\chapter{One}
\begin{equation}\label{eq:sum} 2 + 2 = 5 \end{equation}
\[ y = x^2 \] \input{absent}
\chapter{Two}
\begin{align} y &= a \join b \\ &= b \join a \\ z &= \text{if $a<b$} \meet c \end{align}
"""


def test_displays_faults_and_labels(workings, tmp_path):
    (tmp_path / "a.tex").write_text(THESIS)
    reply = workings("check", "a.tex", "--format", "json").json
    assert reply["displays"] == {"found": 3, "read": 2, "checked": 1}
    assert [(fault["line"], fault["ok"]) for fault in reply["faults"]] == [(3, True)]
    assert (reply["findings"][0]["label"], sum(reply["summary"].values())) == ("eq:sum", 5)
    out = workings("check", "a.tex").out
    assert "3 displays found, 2 read in full, 1 checked; 1 fault in the source.\n5 steps" in out
    assert "a.tex:3: fault: " in out
    assert "[eq:sum]" in out


def test_a_run_that_reads_nothing_or_loses_the_rest_fails(workings, tmp_path):
    (tmp_path / "empty.md").write_text("Words.")
    (tmp_path / "lost.tex").write_text(r"\[ 1 + 1 = 2 \] \iffalse \[ 1 = 2 \]")
    runs = [["empty.md"], ["empty.md", "--allow-empty"], ["lost.tex"]]
    assert [workings("check", *words).status for words in runs] == [1, 0, 1]


def test_github_gets_ten_errors_and_the_summary_the_rest(workings, tmp_path, monkeypatch):
    (tmp_path / "a.tex").write_text("\n".join(rf"\[ {n} + 1 = {n} \]" for n in range(1, 13)))
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    out = workings("check", "a.tex", "--format", "github").out
    assert out.count(f"::error file={tmp_path.name}/a.tex,") == 10
    assert re.findall(r"a\.tex:(\d+)", (tmp_path / "summary").read_text()) == ["11", "12"]


def test_the_reading_view(workings, tmp_path):
    (tmp_path / "a.tex").write_text(THESIS)
    workings("report", "a.tex")
    page = (tmp_path / "report.html").read_text()
    assert re.findall(r'<h2 id="chapter[^>]*>(\w+)', page) == ["One", "Two"]
    assert re.findall(r'<td><code>(\\\w+)</code></td><td class="number">(\d)', page)[0] == (r"\join", "2")
    rows = page.split('<div class="line"')[1:]
    assert [(row.count("<math"), row.count('id="step-')) for row in rows] == [(1, 1)] * 5


def test_the_findings_do_not_depend_on_the_cores(tmp_path, monkeypatch):
    text = "".join(rf"\section{{}} \[ (x + {n})^2 = x^2 + 4x + {n * n} \]" + "\n" for n in range(1, 5))
    (tmp_path / "a.tex").write_text(text)
    whole = check_documents([tmp_path])
    monkeypatch.setattr(portions, "USUAL", 1)
    monkeypatch.setattr(check, "cores", lambda: 2)
    assert check_documents([tmp_path]) == whole
    assert [finding.verdict for finding in whole[:2]] == ["refuted", "tested"]


def test_an_exception_costs_one_step(tmp_path, monkeypatch):
    outcome = portions.Judge.outcome
    monkeypatch.setattr(
        portions.Judge, "outcome", lambda it, step: outcome(it, step) if step.index else 1 / 0
    )
    (tmp_path / "a.tex").write_text(r"\[ 1 + 1 = 2 = 4/2 \]")
    first, second = check_documents([tmp_path])
    assert ("ZeroDivisionError" in first.message, first.verdict, second.verdict) == (
        True,
        "undecided",
        "tested",
    )


def test_watching_checks_the_edit_and_then_the_whole(tmp_path):
    (tmp_path / "main.tex").write_text(r"\def\two{2}\begin{document}\input{a}\end{document}")
    (tmp_path / "a.tex").write_text("\\[ 1 + 1 = 2 \\]\n\\[ \\two + 2 = 4 \\]")
    command = [
        sys.executable,
        "-c",
        "from workings.cli.main import main; main()",
        "check",
        "--watch",
        "main.tex",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        guard = threading.Timer(60, process.kill)
        guard.start()

        def next_round():
            return "".join(iter(lambda: process.stdout.readline().replace("Watching for changes.\n", ""), ""))

        try:
            assert "2 tested, 0 refuted" in next_round()
            (tmp_path / "a.tex").write_text("\\[ 1 + 1 = 2 \\]\n\\[ \\two + 2 = 5 \\]")
            edit, whole = next_round().split("In all:")
        finally:
            guard.cancel()
            guard.join()
            process.kill()
    assert "1 step: 0 proved, 0 tested, 1 refuted" in edit
    assert "1 tested, 1 refuted" in whole

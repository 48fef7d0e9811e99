"""What differs on Windows: paths, encodings, spawned workers and Ctrl-C."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

COMMAND = [sys.executable, "-c", "from workings.cli.main import main; main()"]
CLAIMS = 'from workings.verify import claim\n\nsquare = claim("(θ + 1)^2 = θ^2 + 2*θ + 1", title="Größe")\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (home := tmp_path / "Meine Arbeit ü").mkdir()
    monkeypatch.chdir(home)
    return home


def workings(*words):
    return subprocess.run([*COMMAND, *words], capture_output=True, stdin=subprocess.DEVNULL)


def test_a_claim_is_printed_in_the_consoles_code_page():
    run = workings("prove", r"$(AB)^\top = A^\top B^\top$")
    assert (run.returncode, run.stderr) == (1, b"")
    assert b"the factors are swapped" in run.stdout


def test_a_thesis_with_backslashes_and_crlf(folder):
    (folder / "parts").mkdir()
    (folder / "main.tex").write_bytes(b"\\begin{document}\r\n\\input{parts/one}\r\n\\end{document}\r\n")
    (folder / "parts/one.tex").write_bytes("Größe:\r\n\\[ (a+b)^2 = a^2 - 2ab + b^2 \\]\r\n".encode())
    (finding,) = json.loads(workings("check", r".\main.tex", "--format", "json").stdout)["findings"]
    assert (finding["verdict"], finding["line"]) == ("refuted", 2)
    assert os.path.samefile(finding["file"], folder / "parts/one.tex")


def test_latex_is_written_as_utf8_and_can_be_written_again(folder):
    (folder / "chapter.py").write_text(CLAIMS, encoding="utf-8")
    assert [workings("latex", "chapter.py", "-o", "formulas").returncode for _ in range(2)] == [0, 0]
    written = b"".join(path.read_bytes() for path in (folder / "formulas").rglob("*") if path.is_file())
    assert r"\theta" in written.decode("utf-8")
    assert b"\r" not in written


def test_a_study_is_checked_on_all_cores():
    run = workings("check", "voting.shifting", "--seconds", "300")
    assert (run.returncode, run.stderr) == (0, b"")


def test_the_api_needs_no_main_guard(folder):
    script = 'from workings.verify import derive\nprint(derive("X + 1", "X ~ Normal(0, 1)").mean)\n'
    (folder / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, "script.py"], stdin=subprocess.DEVNULL).strip() == b"1"


def test_an_interrupt_ends_the_run_with_no_traceback():
    # Wine has no console here to send Ctrl-C from, so the process raises the signal itself.
    timer = "import signal, threading; threading.Timer(10, signal.raise_signal, [signal.SIGINT]).start(); "
    command = [*COMMAND[:2], timer + COMMAND[2], "check"]
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert (run.returncode, run.stderr) == (130, b"")


def test_a_notebook_in_an_archive(folder):
    cell = {"cell_type": "markdown", "id": "a", "metadata": {}, "source": ["$$(a+b)^2 = a^2 - 2ab + b^2$$"]}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [cell]}
    with zipfile.ZipFile(folder / "thesis.zip", "w") as archive:
        archive.writestr("parts/Größe.ipynb", json.dumps(notebook, indent=1))
    run = workings("check", "thesis.zip", "--format", "json")
    assert run.stderr == b""
    assert [finding["verdict"] for finding in json.loads(run.stdout)["findings"]] == ["refuted"]

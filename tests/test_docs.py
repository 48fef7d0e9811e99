"""Every Python and console example in the manual is run, and the output shown is compared."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "notes").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(python|console)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def run(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "COLUMNS": "100", "NO_COLOR": "1", "PYTHONUTF8": "1"}
    environment.pop("PYTEST_CURRENT_TEST", None)
    return subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )


def shows(shown, printed):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown.strip() + "\n", printed.strip() + "\n", flags)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples(page, tmp_path):
    folder = shutil.copytree(ROOT / "notes" / "examples", tmp_path / "examples")
    for session in (text for kind, text in blocks(page) if kind == "console"):
        for entry in re.split(r"^\$ ", session.replace("\\\n", " "), flags=re.M)[1:]:
            command, _, shown = entry.partition("\n")
            done = run(command.removeprefix("uv run "), folder)
            assert "Traceback" not in done.stderr, f"{command}\n{done.stderr}"
            if shown.strip():
                outputs = (done.stdout, done.stdout + done.stderr)
                assert any(shows(shown, output) for output in outputs), f"{command}\n{outputs[1]}"
            else:
                assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    if script := "\n".join(text for kind, text in blocks(page) if kind == "python"):
        (folder / "page.py").write_text(script, encoding="utf-8")
        done = run("python page.py", folder)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = [target.partition("#")[0] for target in re.findall(r"\]\((?!http)([^) ]+)\)", prose)]
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(notes/{page.name})" not in readme] == []

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from workings.typeset import gather


@pytest.fixture
def pdflatex():
    """Compiles a document, and gives TeX's errors and overfull lines, and the text of the pages."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not installed")

    def compile_(path):
        command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", path.name]
        subprocess.run(command, cwd=path.parent, capture_output=True, timeout=200, check=False)
        log = path.with_suffix(".log").read_text(errors="replace")
        faults = re.findall(
            r"^(?:! |Overfull |Missing character|LaTeX Warning: Float too).*", log, re.MULTILINE
        )
        pages = subprocess.run(["pdftotext", path.with_suffix(".pdf"), "-"], capture_output=True, text=True)
        return faults, " ".join(pages.stdout.split())

    return compile_


@pytest.fixture(scope="session")
def chapter():
    return gather([Path(__file__).with_name("chapter.py")])

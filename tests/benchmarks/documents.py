"""The whole check of some documents, against SymPy's ANTLR parser, which only parses their formulas.

    python tests/benchmarks/documents.py FILE_OR_FOLDER... [--share 1.0]

ANTLR gets each side of each step, with macros expanded and layout removed. `--share` times it on that share
of the sides, taken at even intervals, and scales up. Times are CPU seconds. Then the first path is checked at
ten times its size.
"""

import argparse
import contextlib
import os
import re
import tempfile
import time
from pathlib import Path

import scipy.special  # noqa: F401  (imports are timed on neither side)
from sympy.parsing.latex import parse_latex

from workings.derivations.formulas.latex.notation import SPELLING
from workings.verify.documents import check_documents
from workings.verify.documents.assertions import assertions_of
from workings.verify.documents.source.reader import SourceReader

COMMANDS = {
    sign: command for command, sign in reversed(SPELLING.items()) if command[0] == "\\" and not sign.isascii()
}


def latex_of(side):
    def spelled(text):
        name = text.removeprefix("@").split(" ")[-1]
        if text[0] == "@" and len(name) > 1:
            return f"\\{name} "
        text = COMMANDS.get(name, name)
        return f"{text} " if text[:1] == "\\" else text

    return "".join(spelled(piece.text) for piece in side.pieces)


def files_in(path):
    return sorted(path.glob("*.md")) if path.is_dir() else [path]


def sides_in(path):
    for file in files_in(path):
        reader = SourceReader()
        reader.read(file)
        for statement in assertions_of(reader.passages, []):
            if statement.checked:
                yield from (latex_of(side) for side in statement.sides[statement.continued :])


def timed(job, *arguments):
    start = time.process_time()
    result = job(*arguments)
    return time.process_time() - start, result


def parse_all(sides):
    parsed = 0
    for side in sides:
        with contextlib.suppress(Exception):
            parse_latex(side)
            parsed += 1
    return parsed


def tenfold(path):
    """One document that holds the text ten times, in ten chapters."""
    with tempfile.TemporaryDirectory() as folder:
        if path.is_dir():
            document = Path(folder, "whole.md")
            text = "\n\n# Next\n\n".join(file.read_text() for file in files_in(path)[:26])
        else:
            document = Path(folder, "whole.tex")
            parts = sorted(path.parent.glob("*.sty")) + sorted(path.parent.glob("*.tex"))
            text = "\n".join(file.read_text() for file in parts if file != path or len(parts) == 1)
            text = re.sub(r"\\end\{document\}", "", text) + "\n\\chapter{Next}\n"
        for copies in (1, 10):
            document.write_text(text * copies)
            seconds, findings = timed(check_documents, [document])
            yield seconds, len(findings)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--share", type=float, default=1.0)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # or workers would do work that is not timed
    parse_latex("x + 1")
    for path in arguments.paths:
        ours, findings = timed(check_documents, [path])
        sides = list(sides_in(path))
        sample = sides[:: round(1 / arguments.share)]
        seconds, parsed = timed(parse_all, sample)
        theirs = seconds * len(sides) / len(sample)
        print(
            f"{path.name}: {len(findings)} steps checked in {ours:.1f} s; ANTLR takes {theirs:.1f} s for "
            f"{len(sides)} sides, and accepts {parsed / len(sample):.0%}; ratio {theirs / ours:.1f}"
        )
    (once, few), (ten, many) = tenfold(arguments.paths[0])
    print(f"{few} steps in {once:.1f} s, {many} steps in {ten:.1f} s: {ten / once:.1f} times as long")


if __name__ == "__main__":
    main()

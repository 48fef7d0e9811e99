"""Plant one slip at a time in steps that pass, and count how many are refuted.

    python tests/benchmarks/documents_recall.py FILE_OR_FOLDER... [--slips 400] [--seed 0] [--show]

A file is changed in a copy of its folder. A change that leaves the step true counts as missed, so the figure
is a lower bound.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from workings.verify.documents import check_documents

SLIPS = {
    "sign": (r"(?<=[\w})\] ])[+-](?=[ \w\\(])", lambda found: "-" if found[0] == "+" else "+"),
    "number": (r"(?<![_\d.])(?<!_\{)[1-9](?![\d.])", lambda found: str(int(found[0]) % 9 + 1)),
    "lost power": (r"\^2|\^\{2\}", lambda found: " "),
    "lost letter": (
        r"(?<=[ 2-9])(\\(sigma|lambda|mu|alpha|beta|pi)|[a-cnx-z]) "
        r"(\\cdot |\\, |(?=[a-z]|\\(exp|frac|ln|log|sum)))",
        lambda found: "",
    ),
    "other letter": (
        r"(?<![\\a-zA-Z_])[abmnxy](?![a-zA-Z])",
        lambda found: "banmyx"["abmnxy".index(found[0])],
    ),
    "subscript": (
        r"(?<=_)[012ij]",
        lambda found: {"0": "1", "1": "2", "2": "1", "i": "j", "j": "i"}[found[0]],
    ),
    "lost fraction": (
        r"(?<![\^_{(\[])\\frac\{1\}\{[^{}]*\}(?= *(\\left|\\sum|\\int|[a-z(]))",
        lambda found: "",
    ),
}
CONTINUATION = re.compile(r"\s*&\s*=(?!.*( = |\\quad|\\sim|&))")  # a row that holds one later side
NOT_MATHEMATICS = re.compile(r"\\(label|eqref|ref|text|mathrm|begin|end|overset|tag)\{[^}]*\}|%.*|_\{[^}]*\}")


def mutants(main, rng):
    """One changed line for each later row of a chain that passes."""
    for finding in check_documents([main]):
        line = finding.excerpt[-1]
        if finding.verdict != "tested" or not CONTINUATION.match(line):
            continue
        masked = NOT_MATHEMATICS.sub(lambda found: "#" * len(found[0]), line)
        options = [
            (kind, found, change)
            for kind, (pattern, change) in SLIPS.items()
            for found in re.compile(pattern).finditer(masked)
        ]
        if options and finding.end_line - finding.line < len(finding.excerpt):
            kind = rng.choice(sorted({option[0] for option in options}))
            _, found, change = rng.choice([option for option in options if option[0] == kind])
            changed = line[: found.start()] + change(found) + line[found.end() :]
            yield main, Path(finding.file), finding.end_line, kind, changed


def outcome(main, file, number, changed):
    """The worst verdict on the changed line. Only the lines around it are checked again."""
    with tempfile.TemporaryDirectory() as folder:
        for part in main.parent.glob("*.sty" if main.suffix == ".tex" else main.name):
            shutil.copy(part, folder)
        shutil.copy(main, folder)
        lines = file.read_text().split("\n")
        lines[number - 1] = changed
        if len(lines) > 400:
            lines = [line if -120 < place - number < 40 else "" for place, line in enumerate(lines)]
        Path(folder, file.name).write_text("\n".join(lines))
        found = [f for f in check_documents([Path(folder, main.name)]) if f.line <= number <= f.end_line]
    return min(
        found, key=lambda f: ["refuted", "undecided", "assumed", "tested"].index(f.verdict), default=None
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--slips", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each miss")
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    files = [
        file for path in arguments.paths for file in (sorted(path.glob("*.md")) if path.is_dir() else [path])
    ]
    rng.shuffle(files)
    planted = []
    for file in files:
        if len(planted) < arguments.slips:
            found = list(mutants(file, rng))
            planted += rng.sample(found, min(len(found), max(4, arguments.slips // len(files))))
    tally = defaultdict(Counter)
    for document, file, number, kind, changed in planted[: arguments.slips]:
        finding = outcome(document, file, number, changed)
        verdict = str(finding.verdict) if finding else "lost"
        for row in (kind, "all"):
            tally[row].update([verdict, "planted", *["edit named"] * bool(finding and finding.cause)])
        if arguments.show and verdict != "refuted":
            print(f"{file.name}:{number} {kind} {verdict}: {finding and finding.message[:70]}")
            print("   ", changed.strip())
    for row, counts in sorted(tally.items()):
        print(f"{row}: {dict(counts.most_common())}")


if __name__ == "__main__":
    main()

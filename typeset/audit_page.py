"""A study's audit as Markdown, written from its findings.

`python -m workings.typeset.audit_page STUDY PAGE` brings a page up to date.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from workings.derivations.printing.tex import tex
from workings.typeset.facts import HEADINGS, facts, heaviest_first
from workings.typeset.files import write
from workings.verify import Finding, Kind, Verdict, check_targets

MARKER = "<!-- All that follows is written by workings.typeset.audit_page, from the verdicts. -->"


def audit_page(page: str, findings: Iterable[Finding]) -> str:
    """`page`, with the audit of these findings in place of whatever follows its introduction."""
    every = list(findings)
    refuted = [f for f in every if f.verdict == Verdict.REFUTED]
    open_ = [f for f in every if f.verdict == Verdict.UNDECIDED]
    holding = [f for f in every if f.verdict not in (Verdict.REFUTED, Verdict.UNDECIDED)]
    remarks = [f for f in holding if f.kind == Kind.REMARK]
    standing = [f for f in holding if f.kind != Kind.REMARK]
    counts = Counter(f.verdict for f in every)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    blocks = [page.partition(MARKER)[0].rstrip(), MARKER, f"Of {len(every)} claims: {tally}."]
    for weight, chosen in groupby(heaviest_first(refuted), key=lambda f: f.weight):
        blocks += [f"## {HEADINGS[weight]}", *(block for f in chosen for block in _discrepancy(f))]
    for heading, group in (("Remarks", remarks), ("What holds", standing)):
        rows = [(f"`{f.name}`", _plain(f.source), _sentences(f.title, f.note), str(f.verdict)) for f in group]
        blocks += [f"## {heading}", _table(("Claim", "Where", "Statement", "Verdict"), rows)] * bool(rows)
    if open_:
        rows = [
            (f"`{f.name}`", _plain(f.source), _sentences(f.title), _sentences(f.message, f.note))
            for f in open_
        ]
        blocks += ["## What cannot be checked", _table(("Claim", "Where", "Statement", "Why"), rows)]
    return "\n\n".join(blocks) + "\n"


def _discrepancy(finding: Finding) -> Iterator[str]:
    yield f"### {_plain(finding.title or finding.name)}"
    yield f"`{finding.name}`{', ' * bool(finding.source)}{_plain(finding.source)}"
    items = []
    for label, content in facts(finding):
        said = _plain(content) if isinstance(content, str) else rf"$`\displaystyle {tex(content)}`$"
        items.append(f"- **{label.capitalize()}:** {said}" if label else f"  {said}")
    yield "\n".join(items)
    if finding.witness and finding.witness.drawing:
        yield "\n".join(("~~~~text", *finding.witness.drawing, "~~~~"))


def _plain(words: str) -> str:
    """Text that stays text in Markdown, also inside a table."""
    return re.sub(r"[\\`*|$\[\]~]|<(?=\S)|&(?=\S)|\b_|_\b", r"\\\g<0>", " ".join(words.split()))


def _sentences(*parts: str) -> str:
    return " ".join(_plain(part if part[-1] in ".?!" else f"{part}.") for part in parts if part)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


if __name__ == "__main__":
    study, path = sys.argv[1], Path(sys.argv[2])
    write(path, audit_page(path.read_text(encoding="utf-8"), check_targets([study])))

"""The list of errata as LaTeX, the heaviest first."""

from collections.abc import Iterator, Sequence

from sympy import Symbol

from workings.derivations.printing import escape
from workings.typeset.contents import Contents
from workings.typeset.facts import HEADINGS, facts, heaviest_first, mentioned
from workings.typeset.tex import Page
from workings.verify.verdict import Finding, Verdict

_FACT_LABEL = 6  # ems; the macro \wkfact sets it


def _drawing(page: Page, rows: Sequence[str]) -> str:
    """A witness's picture in a fixed pitch, small enough to fit."""
    size = min(7, 9.5 * (page.ems - _FACT_LABEL) / max(1, *map(len, rows)))  # points, for a square cell
    lines = ("".join(f"\\wkcell{{{escape(letter)}}}" for letter in line) for line in rows)
    font = f"\\ttfamily\\fontsize{{{size:.1f}}}{{{size:.1f}}}\\selectfont"
    return f"\\vtop{{{font} " + "".join(f"\\hbox{{{line}}}" for line in lines) + "}"


def _erratum(page: Page, number: int, finding: Finding, common: set[Symbol]) -> Iterator[str]:
    symbols = common.union(mentioned(finding))
    title = page.prose(finding.title, symbols) or escape(finding.name)
    source = f" ({escape(finding.source)})" if finding.source else ""
    yield f"\\wkerratum{{{number}. {title}}}{{{source}}}"
    for label, content in facts(finding, style=page.style):
        if isinstance(content, str):
            body = page.prose(content, symbols)
        else:
            body = f"$\\displaystyle {page.block(content, page.ems - _FACT_LABEL, '[t]')}$"
        yield f"\\wkfact{{{label}}}{{{body}}}"
        if label == "witness" and finding.witness and finding.witness.drawing:
            yield f"\\wkfact{{}}{{{_drawing(page, finding.witness.drawing)}}}"


def errata(page: Page, contents: Contents) -> str:
    """Every refuted claim, with its witness, its cause and its correction."""
    refuted = heaviest_first(finding for finding in contents.findings if finding.verdict == Verdict.REFUTED)
    lines, weight = [], None
    for number, finding in enumerate(refuted, 1):
        if finding.weight != weight:
            weight = finding.weight
            lines.append(f"\\wkweight{{{HEADINGS[weight]}}}")
        lines += _erratum(page, number, finding, contents.symbols)
    return "\\wkblock{" + "%\n".join(lines) + "}" if lines else ""

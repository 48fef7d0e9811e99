"""The list of errata, and a whole document that states and derives a target's results."""

import re
from collections.abc import Iterator, Sequence

from sympy import Number, Symbol

from workings.derivations.printing import escape, latex
from workings.derivations.results import Table
from workings.derivations.steps import Step
from workings.typeset.contents import Contents, Entry
from workings.typeset.facts import facts, mentioned, summary
from workings.typeset.figures import Figure
from workings.typeset.prose import prose, symbols_of
from workings.typeset.statements import equation, new_steps, statement_of, step_lines, steps_of
from workings.typeset.tex import Page
from workings.typeset.values import constant, point_of, short
from workings.verify.verdict import Finding, Verdict

_INCHES_IN_AN_EM = 0.151  # at 11pt
_FACT_LABEL = 6  # ems; the macro \wkfact sets it


def key_of(name: str) -> str:
    """A name as it is typed between braces in LaTeX."""
    return re.sub(r"[%#{}\\]", r"\\\g<0>", " ".join(name.split()))


def label_of(name: str) -> str:
    """A name with only those characters that are safe in a label or a file name."""
    plain = re.sub(r"\[(\w+)\]", r".\1", name)
    return re.sub(r"[^A-Za-z0-9._-]", lambda odd: f"-{ord(odd[0]):x}", plain)


def _drawing(page: Page, rows: Sequence[str]) -> str:
    """A witness's picture in a fixed pitch, small enough to fit."""
    size = min(7, 19 * (page.ems - _FACT_LABEL) / max(1, *map(len, rows)))  # points; a letter is half as wide
    lines = ("~".join(map(escape, line.split(" "))) for line in rows)
    font = f"\\ttfamily\\fontsize{{{size:.1f}}}{{{size:.1f}}}\\selectfont"
    return f"\\vtop{{{font} " + "".join(f"\\hbox{{{line}}}" for line in lines) + "}"


def _erratum(page: Page, number: int, finding: Finding, common: set[Symbol]) -> Iterator[str]:
    symbols = common.union(mentioned(finding))
    title = prose(finding.title, symbols) or escape(finding.name)
    source = f" ({escape(finding.source)})" if finding.source else ""
    yield f"\\wkerratum{{{number}. {title}}}{{{source}}}"
    for label, content in facts(finding, decimal_comma=page.style.decimal_comma):
        if isinstance(content, str):
            body = prose(content, symbols)
        else:
            body = f"$\\displaystyle {page.block(content, page.ems - _FACT_LABEL, '[t]')}$"
        yield f"\\wkfact{{{label}}}{{{body}}}"
        if label == "witness" and finding.witness and finding.witness.drawing:
            yield f"\\wkfact{{}}{{{_drawing(page, finding.witness.drawing)}}}"


def errata(page: Page, contents: Contents) -> str:
    """Every refuted claim, with its witness, its cause and its correction."""
    refuted = [finding for finding in contents.findings if finding.verdict == Verdict.REFUTED]
    lines = [
        line
        for number, finding in enumerate(refuted, 1)
        for line in _erratum(page, number, finding, contents.symbols)
    ]
    return "\\wkblock{" + "%\n".join(lines) + "}" if lines else ""


def _section(page: Page, name: str, entry: Entry, derived: dict[str, Sequence[Step]]) -> Iterator[str]:
    """One result: its statement, its value, and the steps that no earlier section has shown."""
    key, result = key_of(name), entry.result
    statement, point = statement_of(result, entry.provisos), point_of(result, {})
    yield f"\\subsection{{\\protect\\raggedright\\protect\\boldmath\\wktitle{{{key}}}}}"
    yield f"\\label{{sec:{label_of(name)}}}"
    opening = (
        f"For \\wkconditions{{{key}}}," if set(statement.conditions) - set(entry.provisos) else "\\leavevmode"
    )
    if isinstance(result.formula, Table):
        yield f"{opening}\n\\begin{{center}}\\wktable{{{key}}}\\end{{center}}"
    else:
        yield f"{opening}\n\\wkequation{{{key}}}[.]"
    is_worked = not entry.is_claim and not isinstance(result.formula, Number)
    if is_worked and constant(result.formula, point) is not None:
        values = [
            f"${latex(equation(s, short(v)), decimal_comma=page.style.decimal_comma)}$"
            for s, v in point.items()
        ]
        yield f"{'At ' + ', '.join(values) + ', this' if point else 'This'} is \\wknumber{{{key}}}."
    steps, earlier = new_steps(steps_of(result), derived)
    derived[name] = steps_of(result)
    references = [f"\\ref{{sec:{label_of(other)}}}" for other in earlier]
    if references:
        listed = " and ".join(filter(None, [", ".join(references[:-1]), references[-1]]))
        opening = "The derivation builds on" if steps else "The steps are those of"
        yield f"{opening} Section{'s' * (len(references) > 1)}~{listed}{':' if steps else '.'}"
    elif steps:
        yield "The derivation is as follows."
    if steps:
        yield f"\\wkblock{{{page.derivation(step_lines(steps, statement), symbols_of(result))}}}"


def _body(page: Page, contents: Contents) -> Iterator[str]:
    has_results = any(not entry.is_claim for entry in contents.entries.values())
    # A claim that quotes a source only repeats a result, or is among the errata.
    entries = {
        n: e for n, e in contents.entries.items() if not (e.is_claim and e.finding.source and has_results)
    }
    if entries:
        yield r"\section{Results}"
    derived: dict[str, Sequence[Step]] = {}
    for name, entry in entries.items():
        yield "\n".join(_section(page, name, entry, derived))
        if name in contents.figures:
            yield _figure(page, name, contents.figures[name])
    if any(finding.verdict == Verdict.REFUTED for finding in contents.findings):
        yield f"\\section{{Errata}}\n{escape(summary(contents.findings))} These are the refuted ones."
        yield f"\\wkerrata[{{{key_of(contents.name)}}}]"
    if others := [name for name in contents.figures if name not in entries]:
        yield r"\clearpage\section{Figures}"
        yield from (_figure(page, name, contents.figures[name]) for name in others)


def _figure(page: Page, name: str, figure: Figure) -> str:
    key, size = key_of(name), r"width=\linewidth" if figure.size[0] > page.ems * _INCHES_IN_AN_EM else ""
    return (
        f"\\begin{{figure}}[!htbp]\\centering\n\\wkfigure[{size}]{{{key}}}\n"
        f"\\caption{{\\wkcaption{{{key}}}}}\\label{{fig:{label_of(name)}}}\n\\end{{figure}}"
    )


def appendix(page: Page, contents: Contents) -> str:
    """A whole document, which needs only the package and the figures beside it."""
    title = escape(contents.name[:1].upper() + contents.name[1:])
    preamble = [
        r"\documentclass[11pt,a4paper]{article}",
        r"\usepackage{graphicx}",
        r"\usepackage{workings}",
        f"\\addtolength{{\\oddsidemargin}}{{\\dimexpr(\\textwidth-{page.ems:g}em)/2}}",
        f"\\setlength{{\\textwidth}}{{{page.ems:g}em}}",
        r"\setlength{\emergencystretch}{3em}",
        r"\raggedbottom",
        r"\renewcommand\topfraction{.9}\renewcommand\textfraction{.07}\renewcommand\floatpagefraction{.8}",
        f"\\title{{{title}: checked results}}\\author{{}}\\date{{}}",
    ]
    parts = [
        "\n".join(preamble),
        "\\begin{document}\n\\maketitle",
        *_body(page, contents),
        "\\end{document}\n",
    ]
    return "\n\n".join(parts)

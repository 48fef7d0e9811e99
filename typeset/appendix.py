"""The list of errata, and a whole document that states and derives a target's results."""

import re
from collections.abc import Iterator, Sequence

from sympy import Expr, Number, Symbol

from workings.derivations.printing import escape, text
from workings.derivations.printing.boxes import Binding, binding_of
from workings.derivations.printing.formulas import Style
from workings.derivations.results import Table
from workings.derivations.steps import Step
from workings.derivations.studies import STUDIES
from workings.typeset.contents import Contents, Entry
from workings.typeset.facts import facts, mentioned, summary
from workings.typeset.figures import Figure
from workings.typeset.prose import prose, symbols_of
from workings.typeset.statements import (
    equation,
    new_steps,
    statement_of,
    step_formula,
    step_lines,
    steps_of,
    whole_line,
)
from workings.typeset.tex import Page
from workings.typeset.values import constant, point_of, short
from workings.verify.verdict import Finding, Verdict

_INCHES_IN_AN_EM = 0.151  # at 11pt
_NOT_IN_OT1 = set("«»‹›„‚ðÐþÞđĐŋŊąĄęĘįĮųŲǫǪ")  # T1 has them, but its fonts may be bitmaps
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
    size = min(7, 9.5 * (page.ems - _FACT_LABEL) / max(1, *map(len, rows)))  # points, for a square cell
    lines = ("".join(f"\\wkcell{{{escape(letter)}}}" for letter in line) for line in rows)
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


def _value(page: Page, name: str, entry: Entry) -> Iterator[str]:
    """A sentence on a result's value at the author's values, if that says more than its formula."""
    formula, point = entry.result.formula, point_of(entry.result, {})
    if not entry.is_claim and not isinstance(formula, Number) and constant(formula, point) is not None:
        values = ", ".join(f"${page.math(equation(s, short(v)))}$" for s, v in point.items())
        yield f"{f'At {values}, this' if point else 'This'} is \\wknumber{{{key_of(name)}}}."


def _steps(page: Page, name: str, entry: Entry, derived: dict[str, Sequence[Step]]) -> Iterator[str]:
    """The steps that no earlier section has shown, unless they only repeat the statement."""
    result = entry.result
    steps, earlier = new_steps(steps_of(result), derived)
    derived[name] = steps_of(result)
    if not isinstance(result.formula, Table):
        said = text(whole_line(result).formula)
        if not earlier and all(text(step_formula(step)) in said for step in steps):
            return
    if references := [f"\\ref{{sec:{label_of(other)}}}" for other in earlier]:
        listed = " and ".join(filter(None, [", ".join(references[:-1]), references[-1]]))
        opening = "The derivation builds on" if steps else "The steps are those of"
        yield f"{opening} Section{'s' * (len(references) > 1)}~{listed}{':' if steps else '.'}"
    elif steps:
        yield "The derivation is as follows."
    if steps:
        lines = step_lines(steps, statement_of(result, entry.provisos))
        yield f"\\wkblock{{{page.derivation(lines, symbols_of(result))}}}"


def _section(page: Page, contents: Contents, name: str, derived: dict[str, Sequence[Step]]) -> Iterator[str]:
    """One result: its statement, its value, its steps and its moments."""
    key, entry = key_of(name), contents.entries[name]
    yield f"\\subsection{{\\protect\\raggedright\\protect\\boldmath\\wktitle{{{key}}}}}"
    yield f"\\label{{sec:{label_of(name)}}}"
    has_conditions = set(statement_of(entry.result, entry.provisos).conditions) - set(entry.provisos)
    yield f"For \\wkconditions{{{key}}}," if has_conditions else "\\leavevmode"
    if isinstance(entry.result.formula, Table):
        yield f"\\begin{{center}}\\wktable{{{key}}}\\end{{center}}"
    else:
        yield f"\\wkequation{{{key}}}[.]"
    yield from _value(page, name, entry)
    yield from _steps(page, name, entry, derived)
    for other, moment in contents.moments(name).items():
        yield f"For the {other.rpartition('.')[2]},\n\\wkequation{{{key_of(other)}}}[.]"
        yield from _value(page, other, moment)


def _is_worth_a_section(entry: Entry, is_study: bool) -> bool:
    """A bare formula states nothing, and a study's claims only repeat its results or its errata."""
    result = entry.result
    is_bare = result.symbol is None and isinstance(result.formula, Expr)
    is_bare = is_bare and binding_of(Style().box(result.formula)) > Binding.RELATION
    return not entry.is_claim or not (is_bare or is_study)


def _body(page: Page, contents: Contents) -> Iterator[str]:
    is_study = contents.name in STUDIES
    entries = [name for name, entry in contents.sections.items() if _is_worth_a_section(entry, is_study)]
    if entries:
        yield r"\section{Results}"
    derived: dict[str, Sequence[Step]] = {}
    for name in entries:
        yield "\n".join(_section(page, contents, name, derived))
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


def _encoding(tex: str) -> Iterator[str]:
    """What pdflatex needs for the letters beyond ASCII. One that it has no glyph for is shown by its code."""
    letters = sorted(letter for letter in set(tex) if not letter.isascii())
    if _NOT_IN_OT1.intersection(letters):
        yield r"\usepackage[T1]{fontenc}"
    yield from (f"\\wkstandin{{{letter}}}{{{ord(letter):04X}}}" for letter in letters)


def appendix(page: Page, contents: Contents, package: str) -> str:
    """A whole document, which needs only the figures beside it and the package, whose text is given."""
    title = escape(contents.name[:1].upper() + contents.name[1:])
    preamble = [
        r"\documentclass[11pt,a4paper]{article}",
        r"\usepackage{graphicx}",
        r"\usepackage{workings}",
        *_encoding(title + package),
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

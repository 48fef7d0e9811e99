"""A whole document that states and derives a target's results: for a study, its chapter."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module

from sympy import Basic, Contains, Expr, Number, Symbol

from workings.derivations.printing import escape, significant, text
from workings.derivations.printing.boxes import Binding, binding_of
from workings.derivations.printing.formulas import Style
from workings.derivations.results import Table
from workings.derivations.steps import Step
from workings.derivations.studies import STUDIES
from workings.typeset.chapters import Chapter
from workings.typeset.contents import Contents, Entry
from workings.typeset.errata import errata
from workings.typeset.facts import as_in_print
from workings.typeset.narrative import Narrator
from workings.typeset.prose import symbols_of
from workings.typeset.statements import (
    conditions_of,
    equation,
    new_steps,
    statement_of,
    step_formula,
    step_lines,
    steps_of,
    whole_line,
)
from workings.typeset.tex import Page
from workings.typeset.values import conditions_at, constant, point_of, short

_INCHES_IN_AN_EM = 0.151  # at 11pt
_NOT_IN_OT1 = set("«»‹›„‚ðÐþÞđĐŋŊąĄęĘįĮųŲǫǪ")  # T1 has them, but its fonts may be bitmaps


def key_of(name: str) -> str:
    """A name as it is typed between braces in LaTeX."""
    return re.sub(r"[%#{}\\]", r"\\\g<0>", " ".join(name.split()))


def label_of(name: str) -> str:
    """A name with only those characters that are safe in a label or a file name."""
    plain = re.sub(r"\[(\w+)\]", r".\1", name)
    return re.sub(r"[^A-Za-z0-9._-]", lambda odd: f"-{ord(odd[0]):x}", plain)


def caption(page: Page, contents: Contents, name: str) -> str:
    """A figure's title and caption."""
    figure = contents.figures[name]
    return page.prose(as_in_print(f"{figure.title.rstrip('.')}. {figure.caption}"), contents.symbols)


@dataclass
class _Writer:
    """Writes results in full, so that the document can be read, edited and checked by itself."""

    page: Page
    contents: Contents
    standing: Sequence[Basic] = ()  # conditions that are not repeated
    derived: dict[str, Sequence[Step]] = field(default_factory=dict)  # the steps of the results so far

    def result(self, name: str, entry: Entry) -> str:
        """A named result, its value and its derivation."""
        title = self.page.prose(entry.result.title, self.contents.symbols) or escape(name)
        heading = f"\\wkresult{{{title}}}\\label{{res:{label_of(name)}}}"
        return "\n".join([heading, *self._statement(name, entry), *self._steps(name, entry)])

    def _statement(self, name: str, entry: Entry) -> Iterator[str]:
        result, statement = entry.result, statement_of(entry.result, entry.provisos)
        page = replace(self.page, style=replace(self.page.style, as_written=entry.as_written))
        if conditions := [c for c in statement.conditions if c not in entry.provisos and self._is_new(c)]:
            yield f"For {page.listed(conditions, '${}$')},"
        if isinstance(result.formula, Table):
            yield f"\\begin{{center}}{page.table(result.formula)}\\end{{center}}"
            return
        kind, body = page.display(statement.lines, "," if statement.where else ".")
        yield f"\\begin{{{kind}}}\n{body}\\label{{eq:{label_of(name)}}}\n\\end{{{kind}}}"
        if statement.where:
            yield page.where(statement.where, ".")
        point = point_of(result, {})
        is_plain = entry.is_claim or isinstance(result.formula, Number)
        if not is_plain and (value := constant(result.formula, point)) is not None:
            values = ", ".join(f"${page.math(s)}$~=~${page.math(short(v))}$" for s, v in point.items())
            numeral = page.numeral(significant(value, page.style.digits or 4))
            yield f"{f'At {values}, this' if point else 'This'} is ${numeral}$."

    def _is_new(self, condition: Basic) -> bool:
        is_sort = isinstance(condition, Contains)
        sorts = [other.args[0] for other in self.standing if isinstance(other, Contains)]
        return condition.args[0] not in sorts if is_sort else text(condition) not in map(text, self.standing)

    def _steps(self, name: str, entry: Entry) -> Iterator[str]:
        """The steps that no earlier result has shown, unless they only repeat the statement."""
        result = entry.result
        steps, earlier = new_steps(steps_of(result), self.derived)
        self.derived[name] = steps_of(result)
        said = "" if isinstance(result.formula, Table) else text(whole_line(result).formula)
        if not earlier and all(text(step_formula(step)) in said for step in steps):
            return
        yield "\\wkproof"
        if references := [f"\\ref{{res:{label_of(other)}}}" for other in earlier]:
            listed = " and ".join(filter(None, [", ".join(references[:-1]), references[-1]]))
            opening = "We build on" if steps else "The steps are those of"
            yield f"{opening} Result{'s' * (len(references) > 1)}~{listed}."
        if steps:
            page = replace(self.page, style=replace(self.page.style, as_written=entry.as_written))
            lines = step_lines(steps, statement_of(result, entry.provisos))
            yield Narrator(page, symbols_of(result)).text(lines)

    def fixed(self, values: Mapping[str, Expr]) -> Iterator[str]:
        """A sentence on the symbols that have been put in, if any have."""
        if equations := [equation(Symbol(name), short(value)) for name, value in values.items()]:
            yield f"The results are given at {self.page.listed(equations, '${}$')}."

    def figure(self, name: str) -> str:
        """A float."""
        is_wide = self.contents.figures[name].size[0] > self.page.ems * _INCHES_IN_AN_EM
        size = r"width=\linewidth" if is_wide else ""
        return (
            f"\\begin{{figure}}[!htbp]\\centering\n\\wkfigure[{size}]{{{key_of(name)}}}\n"
            f"\\caption{{{caption(self.page, self.contents, name)}}}\\label{{fig:{label_of(name)}}}\n"
            "\\end{figure}"
        )

    def ending(self, figures: Sequence[str]) -> Iterator[str]:
        """The errata and the figures."""
        if listed := errata(self.page, self.contents):
            yield r"\section{Errata}"
            yield "Each heading states what the source says. A witness is a case in which that fails."
            yield listed
        if figures:
            yield r"\clearpage\section{Figures}"
            yield from map(self.figure, figures)


def _is_worth_stating(entry: Entry, is_study: bool) -> bool:
    """A bare formula states nothing, and a study's claims only repeat its results or its errata."""
    result = entry.result
    is_bare = result.symbol is None and isinstance(result.formula, Expr)
    is_bare = is_bare and binding_of(Style().box(result.formula)) > Binding.RELATION
    return not entry.is_claim or not (is_bare or is_study)


def _results(page: Page, contents: Contents) -> Iterator[str]:
    """A user's results, or a part of a study's, in their own order."""
    writer, is_study = _Writer(page, contents), contents.name.partition(".")[0] in STUDIES
    is_study = is_study and not all(entry.is_claim for entry in contents.entries.values())
    names = [name for name, entry in contents.entries.items() if _is_worth_stating(entry, is_study)]
    yield from [r"\section{Results}"] * bool(names)
    yield from writer.fixed(contents.fixed)
    for name in names:
        yield writer.result(name, contents.entries[name])
        if name in contents.figures:
            yield writer.figure(name)
    yield from writer.ending([name for name in contents.figures if name not in names])


def _chapter(page: Page, contents: Contents, chapter: Chapter) -> Iterator[str]:
    """The model, the notation, and the results in the paper's order."""
    fixed = {**chapter.fixed, **contents.fixed}
    standing = conditions_at(conditions_of(chapter.standing, chapter.standing.symbols.values()), fixed)
    writer = _Writer(replace(page, style=replace(page.style, names=chapter.names)), contents, standing)
    yield f"\\section{{The model}}\n{chapter.model}"
    yield " ".join([f"Throughout, {writer.page.listed(standing, '${}$')}.", *writer.fixed(fixed)])
    rows = "\n".join(f"{symbol} & {meaning} \\\\" for symbol, meaning in chapter.notation)
    yield (
        "\\section{Notation}\n\\begin{center}\\begin{tabular}{@{}lp{.76\\linewidth}@{}}\n"
        f"\\toprule\nSymbol & Meaning \\\\\n\\midrule\n{rows}\n\\bottomrule\n\\end{{tabular}}\\end{{center}}"
    )
    for section in chapter.sections:
        yield f"\\section{{{section.heading}}}"
        for part in section.parts:
            if part in contents.entries:
                entry = contents.entries[part].fixing(part, chapter.fixed)
                values = {str(s): value for s, value in entry.result.values.items()} | dict(chapter.values)
                yield writer.result(part, replace(entry, result=replace(entry.result, values=values)))
            elif not part.startswith(f"{contents.name}."):  # a result that failed its check is left out
                yield f"\\medskip\\noindent {part}"
    stated = {part for section in chapter.sections for part in section.parts}
    yield from writer.ending(
        [name for name in contents.figures if name in stated or name not in contents.entries]
    )


def _encoding(tex: str) -> Iterator[str]:
    """What pdflatex needs for the letters beyond ASCII. One that it has no glyph for is shown by its code."""
    letters = sorted(letter for letter in set(tex) if not letter.isascii())
    if _NOT_IN_OT1.intersection(letters):
        yield r"\usepackage[T1]{fontenc}"
    yield from (f"\\wkstandin{{{letter}}}{{{ord(letter):04X}}}" for letter in letters)


def appendix(page: Page, contents: Contents, package: str) -> str:
    """A whole document, which needs only the figures beside it and the package, whose text is given."""
    chapter = None
    if contents.name in STUDIES:
        chapter = import_module(f"workings.typeset.{contents.name}.chapter").CHAPTER
    title = (
        chapter.title
        if chapter
        else escape(f"{contents.name[:1].upper()}{contents.name[1:]}: checked results")
    )
    preamble = [
        r"\documentclass[11pt,a4paper]{article}",
        r"\usepackage{graphicx}",
        r"\usepackage{workings}",
        *_encoding(title + package),
        f"\\addtolength{{\\oddsidemargin}}{{\\dimexpr(\\textwidth-{page.ems:g}em)/2}}",
        f"\\setlength{{\\textwidth}}{{{page.ems:g}em}}",
        r"\setlength{\emergencystretch}{3em}",
        r"\addtolength{\topmargin}{-.6in}\addtolength{\textheight}{1.2in}",
        r"\raggedbottom\allowdisplaybreaks",
        r"\renewcommand\topfraction{.9}\renewcommand\textfraction{.07}\renewcommand\floatpagefraction{.8}",
        f"\\title{{{title}}}\\author{{}}\\date{{}}",
    ]
    parts = [
        "\n".join(preamble),
        "\\begin{document}\n\\maketitle",
        *(_chapter(page, contents, chapter) if chapter else _results(page, contents)),
        "\\end{document}\n",
    ]
    return "\n\n".join(parts)

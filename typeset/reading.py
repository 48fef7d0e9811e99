"""The reading view of a document: its displays as the author wrote them, each with its steps."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.groups import Group, Item, nested
from workings.derivations.formulas.latex.tokens import Token, balanced, spelled
from workings.typeset.mathml import latex_mathml
from workings.typeset.verdicts import nearby
from workings.verify.documents.review import Coverage, Review, ShownFormula
from workings.verify.verdict import Finding, Verdict

WORST_FIRST = (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.TESTED, Verdict.PROVED, Verdict.ASSUMED)

_LAYOUT = re.compile(
    r"\\(begin|end)\{(split|aligned(at)?|gathered|multlined|equation|align(at)?|gather|multline|eqnarray)\*?\}"
)
_COLUMNS = re.compile(r"\\begin\{(x*align(ed)?at|IEEEeqnarray|empheq)")
_TEXT = "\\text"
_UNSEEN = frozenset(
    rf"\{name}"
    for name in """nonumber notag displaybreak allowbreak qedhere qed par relax xspace limits displaylimits
    displaystyle""".split()
)
# Commands that the converter lacks, as ones that it has.
_PLAINER = {
    **{name: sign for name, sign in notation.SPELLING.items() if re.match(r"\\[uU]p(?!arrow)", name)},
    **{name: notation.SPELLING[name] for name in ("\\vcentcolon", "\\hdots", "\\widebar", "\\vv")},
    **dict.fromkeys(notation.UPRIGHT - {"\\operatorname", "\\mathsf", "\\mathit", "\\mathtt"}, "\\mathrm"),
    **{name: "\\boldsymbol" for name, font in notation.FONTS.items() if notation.BOLD in font},
    **{name: "\\mathbb" for name, font in notation.FONTS.items() if font == "double "},
    **dict.fromkeys(notation.TEXT | notation.INTERTEXT, _TEXT),
    **dict.fromkeys(notation.TRANSPARENT - {"\\boxed"} | _UNSEEN | {"\\numeral"}, " "),
    "\\mathbf": "\\mathbf",
    "\\unitname": "\\mathrm",
    "\\eqref": "\\ref",
    "\\begin{dcases}": "\\begin{cases}",
    "\\end{dcases}": "\\end{cases}",
}
_LEIBNIZ = re.compile(r"\\leibniz (\{\\mathrm\{d\}\}|\\[a-z]+ )(?:\[([^\]]*)\])?")


@dataclass
class Line:
    """One row of a display."""

    tokens: list[Token] = field(default_factory=list)
    relations: list[int] = field(default_factory=list)  # the source line of each that has no step yet
    steps: list[Finding] = field(default_factory=list)

    @property
    def math(self) -> Markup:
        """The row, typeset."""
        tokens = [token._replace(text=_PLAINER.get(token.text, token.text)) for token in self.tokens]
        try:
            return latex_mathml(_with_derivatives(_flat(nested(balanced(tokens, [])))).strip() or "{}")
        except Unreadable as error:
            return Markup.escape(f"This row is not shown: {error}.")

    @property
    def continues(self) -> bool:
        """Whether it goes on from the row before."""
        first = next(token.text for token in self.tokens if token.text != " ")
        return notation.SPELLING.get(first, first) in notation.RELATIONS | notation.OPERATORS


@dataclass
class Chapter:
    """The displays under one heading."""

    title: str
    formulas: list[ShownFormula]

    @property
    def coverage(self) -> Coverage:
        """How many of them were read and checked."""
        return Coverage.of(self.formulas)

    @property
    def tally(self) -> Counter[Verdict]:
        """How many steps have each verdict."""
        return Counter(finding.verdict for formula in self.formulas for _, finding in formula.steps)


def chapters_of(review: Review) -> list[Chapter]:
    """The chapters of the documents, or the sections of one that has a single chapter, or else the files."""
    by_chapter = len({formula.passage.chapter for formula in review.formulas}) > 1

    def title(formula: ShownFormula) -> str:
        passage = formula.passage
        heading = passage.chapter if by_chapter else passage.section
        return heading or nearby(str(passage.opener.source.path))

    return [Chapter(name, list(formulas)) for name, formulas in groupby(review.formulas, title)]


def worst(findings: list[Finding]) -> Verdict | str:
    """The verdict that most needs the reader's attention, or "plain" if there is none."""
    return min((finding.verdict for finding in findings), key=WORST_FIRST.index, default="plain")


def lines_of(formula: ShownFormula) -> list[Line]:
    """The rows of a display, each with the steps whose relation stands in it."""
    lines = [line for line in _rows(formula) if any(token.text != " " for token in line.tokens)]
    at = 0
    for number, finding in formula.steps if lines else ():
        at = next((n for n, line in enumerate(lines) if number in line.relations), at)
        if number in lines[at].relations:
            lines[at].relations.remove(number)
        lines[at].steps.append(finding)
    return lines


def _rows(formula: ShownFormula) -> Iterator[Line]:
    line, depth, skipped = Line(), 0, ""
    for token in [formula.passage.opener, *formula.passage.tokens]:
        text = token.text
        if skipped == "[" and text != "[":
            skipped = ""
        if skipped:  # the {rCl} after an environment, or the [2ex] after a row
            skipped = "" if text == skipped != "[" else "]" if text == "[" == skipped else skipped
        elif token is formula.passage.opener or (depth <= 0 and _LAYOUT.match(text)):
            skipped = "}" * bool(_COLUMNS.match(text))
        elif depth <= 0 and text == "\\\\":
            yield line
            line, skipped = Line(), "["
        elif depth > 0 or text != "&":
            depth += text.startswith(("{", "\\begin{")) - text.startswith(("}", "\\end{"))
            line.tokens.append(token)
            if depth <= 0 and notation.SPELLING.get(text, text) in notation.STEP_RELATIONS:
                line.relations.append(token.line)
    yield line


def _flat(items: list[Item], in_text: bool = False) -> str:
    """LaTeX in which text holds only words, as the converter needs it."""
    parts, inside = list[str](), False
    for before, item in zip([None, *items], items, strict=False):
        is_text = in_text and not inside
        if not notation.DROPPED_WITH_ARGUMENT.isdisjoint((item.text, before.text if before else "")):
            continue
        if isinstance(item, Group):
            parts.append(f"{{{_flat(item.items, is_text or (before is not None and before.text == _TEXT))}}}")
        elif item.text in ("$", _TEXT):
            inside ^= item.text == "$"
        elif is_text and item.text[0] != "\\":
            parts.append(f"\0{item.text}\1")
        else:
            parts.append(spelled([item]))
    latex = re.sub(r"(\\math[a-z]+) \{", r"\1{", "".join(parts))  # or the converter misses the font
    return latex.replace("\1\0", "").replace("\0", "\\text{").replace("\1", "}")


def _with_derivatives(latex: str) -> str:
    """The derivatives of the physics package as fractions."""
    while found := _LEIBNIZ.search(latex):
        parts, end = list[str](), found.end()
        while latex[end : end + 1] == "{" and len(parts) < 3:
            start, depth = end, 0
            while end < len(latex) and (depth or end == start):
                depth += (latex[end] == "{") - (latex[end] == "}")
                end += 1
            parts.append(latex[start:end])
        mark, order = found[1], f"^{{{found[2]}}}" * bool(found[2])
        top, variables = (parts[0], parts[1:]) if parts[1:] else ("", parts)
        below = "".join(f"{mark}{variable}{order}" for variable in variables)
        above = f"{mark}{'^2' if len(variables) == 2 else order}{top}"
        latex = f"{latex[: found.start()]}\\frac{{{above}}}{{{below}}}{latex[end:]}"
    return latex

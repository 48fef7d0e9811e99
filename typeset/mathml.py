"""Formulas as MathML that wraps to the reader's screen."""

import html
from functools import cache
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from workings.derivations.printing.boxes import AFTER_OPERATOR, Box, Fence, Row, Script, has_cases, row
from workings.derivations.printing.breaking import is_kind, opened, runs
from workings.derivations.printing.one_line import plain
from workings.derivations.printing.tex import tex, width

_WIDEST = 34  # ems; a wider part is opened up, and a narrower one that overflows a phone scrolls
_PHONE = 14
_CLOSING = set(")]}|⌋⌉!")
_LAYOUT = {"stretchy", "fence", "form", "lspace", "rspace", "minsize", "maxsize", "width", "linethickness"}
_LAYOUT |= {"mathvariant", "accent", "displaystyle", "scriptlevel", "columnalign", "movablelimits"}


def _mend(element: ElementTree.Element, before: ElementTree.Element | None) -> None:
    """Keep only what is layout, and space operators as TeX does."""
    # The converter leaves entities in its text for a later unescaping, which would let markup through.
    word = element.text = html.unescape(element.text or "")
    element.attrib = {key: value for key, value in element.attrib.items() if key in _LAYOUT}
    is_first = before is None or (before.tag == "mo" and (before.text or "") not in _CLOSING)
    if word == "~":
        element.tag, element.text = "mo", "∼"
    elif element.tag == "mi" and len(word) == 1 and "Γ" <= word <= "Ω":
        element.set("mathvariant", "normal")
    elif element.tag == "mover" and html.unescape(element[-1].text or "") == "¯":
        element.set("accent", "true")  # or the bar shrinks to nothing in an index
    elif word == "|" and "fence" not in element.attrib:
        element.attrib |= {"stretchy": "false", "lspace": "0", "rspace": "0"}
    elif element.tag == "mo" and (word == "/" or (word == "−" and is_first)):
        element.attrib |= {"lspace": "0", "rspace": "0"}
    elif word.isalpha() and (element.tag == "mo" or (element.tag == "mi" and len(word) > 1)):
        element.tag = "mo"
        is_spaced = not is_first and before is not None and before.tag != "mspace"
        element.attrib |= {"lspace": "0.17em" if is_spaced else "0", "rspace": "0"}


@cache
def _converted(latex: str, fallback: str) -> str:
    try:
        math = convert_to_element(latex, display="block")
    except Exception:  # a symbol's name may be any LaTeX, and the converter has no one kind of error
        return f"<code>{html.escape(fallback)}</code>"
    for parent in math.iter():
        for place, element in enumerate(parent):
            _mend(element, parent[place - 1] if place else None)
    math.set("displaystyle", "true")
    return ElementTree.tostring(math, encoding="unicode", short_empty_elements=False)


def latex_mathml(latex: str) -> Markup:
    """An author's own LaTeX as MathML, or as it stands if the converter cannot take it."""
    return Markup(_converted(latex, latex))


def _loosened(box: Box) -> list[Box]:
    """The parts of every row and bracket that a phone could not show on one line."""
    is_bracket = isinstance(box.base if isinstance(box, Script) else box, Fence) and not has_cases(box)
    if (isinstance(box, Row) and width(box) > _PHONE) or (is_bracket and width(box) > 1.3 * _PHONE):
        return [part for item in opened(box, _PHONE, width) or () for part in _loosened(item)]
    return [box]


def mathml(box: Box) -> Markup:
    """A formula as a row of <math> elements, between which the browser may break the line."""
    stretches: list[list[Box]] = []
    for run in runs(row(*_loosened(box)), _WIDEST, width):
        # A short factor, or an integral sign, stays with what follows, or they would read as separate terms.
        is_bound = is_kind(run.items[0], "join") or run.items[0] == AFTER_OPERATOR
        if stretches and is_bound and width(row(*stretches[-1])) < _PHONE / 2:
            stretches[-1] += run.items
        else:
            stretches.append(run.items)
    parts = []
    for items in stretches:
        latex = r"\hspace{0em}" * is_kind(items[0], "sign", "relation", "join") + tex(row(*items))
        latex = latex.replace(r"\\[3ex]", r"\\").replace(r"\displaystyle ", "")
        parts.append(_converted(latex, plain(row(*items))))
    return Markup("".join(parts))

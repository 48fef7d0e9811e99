"""Formulas as MathML that wraps to the reader's screen."""

import html
from functools import cache
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from workings.derivations.printing.boxes import Box, Row, Word, row
from workings.derivations.printing.breaking import runs
from workings.derivations.printing.plain import plain
from workings.derivations.printing.tex import tex, width

_WIDEST = 34  # ems; a wider part is opened up, and a narrower one that overflows a phone scrolls
_PHONE = 14
_LAYOUT = {"stretchy", "fence", "form", "lspace", "rspace", "minsize", "maxsize", "width", "linethickness"}
_LAYOUT |= {"mathvariant", "accent", "displaystyle", "scriptlevel", "columnalign", "movablelimits"}


@cache
def _converted(latex: str, fallback: str) -> str:
    try:
        math = convert_to_element(latex, display="block")
    except Exception:  # a symbol's name may be any LaTeX, and the converter has no one kind of error
        return f"<code>{html.escape(fallback)}</code>"
    for element in math.iter():
        # The converter leaves entities in its text for a later unescaping, which would let markup through.
        element.text = html.unescape(element.text or "")
        element.attrib = {key: value for key, value in element.attrib.items() if key in _LAYOUT}
        if element.tag == "mo" and (element.text == "/" or element.text.isalpha()):
            element.attrib |= {"lspace": "0", "rspace": "0"}
    math.set("displaystyle", "true")
    return ElementTree.tostring(math, encoding="unicode", short_empty_elements=False)


def _loosened(box: Box) -> list[Box]:
    """The parts of every row that a phone could not show on one line."""
    if isinstance(box, Row) and width(box) > _PHONE:
        return [part for item in box.items for part in _loosened(item)]
    return [box]


def mathml(box: Box) -> Markup:
    """A formula as a row of <math> elements, between which the browser may break the line."""
    parts = []
    for run in runs(row(*_loosened(box)), _WIDEST, width):
        is_sign = isinstance(run[0], Word) and run[0].kind in ("sign", "relation", "join")
        latex = r"\hspace{0em}" * is_sign + tex(row(*run)).replace(r"\\[3ex]", r"\\").replace(
            r"\displaystyle ", ""
        )
        parts.append(_converted(latex, plain(row(*run))))
    return Markup("".join(parts))

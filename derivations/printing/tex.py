"""Boxes as LaTeX that needs only amsmath, and the width that TeX will give them."""

import re
import unicodedata

from workings.derivations.printing.boxes import Box, Cases, Fence, Fraction, Root, Row, Script, Word, is_tall

# Widths in ems, of Computer Modern, rounded up.
_SPACED = {"sign": 1.25, "relation": 1.35, "comma": 0.6, "large": 1.5}
_NARROW, _WIDE = "ijl1.,;:!|()[]' ", "mwMWNHKXQGDCOUR∞"
_SCRIPT_SCALE = 0.82


def _tex(box: Box) -> str:
    match box:
        case Word():
            return box.tex
        case Row():
            return "".join(map(_tex, box.items))
        case Fraction():
            return f"\\{'frac' if box.rule else 'binom'}{{{_tex(box.top)}}}{{{_tex(box.bottom)}}}"
        case Script():
            base = _tex(box.base)
            if box.below is not None and isinstance(box.base, Word) and "_" in base:
                base = f"{{{base}}}"
            marks = [("_", box.below), ("^", box.above)]
            return base + "".join(f"{mark}{{{_tex(part)}}}" for mark, part in marks if part is not None)
        case Root():
            return f"\\sqrt{{{_tex(box.body)}}}"
        case Fence() if is_tall(box):
            return f"\\left{box.left.tex}{_tex(box.body)}\\right{box.right.tex}"
        case Fence():
            return box.left.tex + _tex(box.body) + box.right.tex
        case Cases():
            return _cases(box)


def _cases(box: Cases) -> str:
    def cell(part: Box | None) -> str:
        return "" if part is None else r"\displaystyle " * is_tall(part) + _tex(part)

    rows = [f"{cell(value)} & {cell(when)}" for value, when in box.rows]
    is_high = any(is_tall(part) for row in box.rows for part in row if part is not None)
    return r"\begin{cases} " + (r" \\[2ex] " if is_high else r" \\ ").join(rows) + r" \end{cases}"


def tex(box: Box) -> str:
    """The box as LaTeX for math mode."""
    spaced = re.sub(r"  +", " ", _tex(box))
    return re.sub(r"(\\[A-Za-z]+) (?=[_^})\],/!(])", r"\1", spaced).strip()


def _letter(character: str) -> float:
    if character in _NARROW:
        return 0.42
    if character in _WIDE:
        return 0.95
    if character.isupper() or character in "−+=×→":
        return 0.8
    return 0 if unicodedata.combining(character) else 0.5 if character.isdigit() else 0.58


def width(box: Box | None) -> float:
    """About how many ems wide the box is in a display, erring on the wide side."""
    match box:
        case None:
            return 0
        case Word(kind="join"):
            return 0.75 if "cdot" in box.tex else 0.17 * (box.tex != " ")
        case Word(text="/"):
            return 0.5
        case Word(kind="name" | "number"):
            return sum(map(_letter, box.text))
        case Word():
            return _SPACED[box.kind] + sum(map(_letter, box.text.strip()[1:]))
        case Row():
            return sum(map(width, box.items))
        case Fraction():
            return max(width(box.top), width(box.bottom)) + (0.25 if box.rule else 1.5)
        case Script():
            scripts = _SCRIPT_SCALE * max(width(box.below), width(box.above)) + 0.05
            is_stacked = isinstance(box.base, Word) and box.base.kind == "large" and box.base.text != "∫"
            return max(width(box.base), scripts) + 0.2 if is_stacked else width(box.base) + scripts
        case Root():
            return width(box.body) + 1
        case Fence():
            return width(box.body) + (1.85 if is_tall(box) else 0.85)
        case Cases():
            return 2.2 + sum(max(width(row[column]) for row in box.rows) for column in (0, 1))

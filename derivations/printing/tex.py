"""Boxes as LaTeX that needs only amsmath, and the width that TeX will give them."""

import re
import unicodedata
from itertools import pairwise

from workings.derivations.printing.boxes import (
    Box,
    Cases,
    Fence,
    Fraction,
    Radical,
    Row,
    Script,
    Word,
    is_tall,
)

# Widths in ems, of Computer Modern, rounded up.
_LETTERS = {
    character: ems
    for characters, ems in [
        (".,;:!|′' []", 0.3),
        ("ilt()", 0.39),
        ("bcejoqrsℓ⌊⌋⌈⌉", 0.48),
        ("0123456789/pzgvdayI{}", 0.53),
        ("w−+=×→", 0.78),
        ("mNHKXUV%", 0.92),
        ("MW∞…", 1.1),
    ]
    for character in characters
}
_AROUND = {"sign": 0.45, "relation": 0.56, "comma": 0.17}  # but not in a script
_SCRIPT_SCALE = 0.81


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
        case Radical():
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
    high = [any(part is not None and is_tall(part) for part in row) for row in box.rows]
    ends = [r" \\[3ex] " if any(pair) else r" \\ " for pair in pairwise(high)]
    return r"\begin{cases} " + "".join(map(str.__add__, rows, [*ends, r" \end{cases}"]))


def tex(box: Box) -> str:
    """The box as LaTeX for math mode."""
    spaced = re.sub(r"  +", " ", _tex(box))
    return re.sub(r"(\\[A-Za-z]+) (?=[_^})\],/!(])", r"\1", spaced).strip()


def _word_width(word: Word, is_small: bool) -> float:
    if word.kind == "large":
        return 1.15 if word.text == "∫" else 1.6
    if word.kind == "join":
        return 0.75 if "cdot" in word.tex else 0.17 * (word.tex != " ")
    around = 0 if is_small or word.text in "/ " else _AROUND.get(word.kind, 0)
    letters = [character for character in word.text.strip() if not unicodedata.combining(character)]
    usual = 0.78 if word.kind == "relation" and len(letters) == 1 else 0.61
    spaces = word.tex.count(r"\quad") + 0.34 * (
        word.tex.count(r"\;") + word.tex.count(" }") + word.tex.count("{ ")
    )
    is_operator = word.tex.startswith("\\") and len(letters) > 1
    return (
        around
        + spaces
        + 0.17 * is_operator
        + sum(_LETTERS.get(c, 0.82 if c.isupper() else usual) for c in letters)
    )


def width(box: Box | None, is_small: bool = False) -> float:
    """About how many ems wide the box is in a display, erring on the wide side."""
    match box:
        case None:
            return 0
        case Word():
            return _word_width(box, is_small) + 0.35 * box.tex.startswith(r"\bigg")
        case Row():
            return sum(width(item, is_small) for item in box.items)
        case Fraction():
            return max(width(box.top), width(box.bottom)) + (0.25 if box.rule else 1.5)
        case Script():
            scripts = _SCRIPT_SCALE * max(width(box.below, True), width(box.above, True)) + 0.05
            base = width(box.base, is_small)
            is_stacked = isinstance(box.base, Word) and box.base.kind == "large" and box.base.text != "∫"
            return max(base, scripts + 0.17) if is_stacked else base + scripts
        case Radical():
            return width(box.body, is_small) + 1
        case Fence():
            return width(box.body, is_small) + (
                1.8 if is_tall(box) else 0.9 if box.left.text != "(" else 0.78
            )
        case Cases():
            return 2.2 + sum(max(width(row[column]) for row in box.rows) for column in (0, 1))

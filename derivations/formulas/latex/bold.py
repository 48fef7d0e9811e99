"""A bold font over more than one letter."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from workings.derivations.formulas.latex import notation

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.cleaning import Glyph

_WORDS = frozenset({*notation.FUNCTIONS, "Pr", "Id", "KL"})
_LONGEST_PRODUCT = 4


def each_in_bold(pieces: list[Glyph]) -> list[Glyph] | None:
    """A product or sum of matrices, with its letters bold. None for a word, or a result set in bold."""
    word = "".join(piece.text for piece in pieces)
    if word.isalnum() and (len(pieces) == 1 or not _is_product(word)):
        return None
    found, depth, last = [], 0, ""
    for piece in pieces:
        text = piece.text
        in_script = depth > 0 or last in ("^", "_")
        depth += in_script * ((text == "{") - (text == "}"))
        if not in_script and (
            text.isdigit() or text in ("\\frac", "\\sqrt") or text[1:] in notation.FUNCTIONS
        ):
            return None
        name = text.removeprefix("@")
        plain = not in_script and len(name) == 1 and name.isalpha()
        found.append(piece._replace(text=f"@{notation.BOLD}{name}") if plain else piece)
        last = text
    return None if re.match("[A-Za-z]?[a-z]{2}", word) else found


def _is_product(word: str) -> bool:
    return word.isalpha() and len(word) <= _LONGEST_PRODUCT and word not in _WORDS

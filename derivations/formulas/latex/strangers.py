"""Commands that nothing defines, but that stand where only a symbol can."""

from collections.abc import Iterator

from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.cleaning import Glyph

# LaTeX's own commands that may stand alone between two signs, and yet are no quantities.
_NO_SYMBOLS = frozenset(
    f"\\{name}"
    for name in """nabla emptyset varnothing top bot dagger ddagger bullet circ vdots ddots iddots aleph Re Im
    sum prod int oint lim limsup liminf sup inf arg deg dim ker gcd hom cup cap bigcup bigcap oplus ominus
    otimes odot bigoplus bigotimes wedge vee setminus backslash triangle diamond sharp flat natural checkmark
    exists neg lnot not angle mod bmod pmod quad matrix cases frac sqrt binom overset only ifundecided at
    intercal lvert rvert lfloor rfloor lceil rceil bigstar clubsuit spadesuit heartsuit diamondsuit
    llbracket rrbracket ulcorner urcorner lgroup rgroup""".split()
)
_BEFORE = notation.RELATIONS | notation.SIGNS | {"", "(", "[", "/", "·"}
_AFTER = notation.RELATIONS | notation.SIGNS | {"", ")", "]", "/", "·", ",", "."}


def standing_alone(pieces: list[Glyph]) -> Iterator[str]:
    """The unknown commands that are a whole operand somewhere in a formula, scripts aside."""
    texts = ["", *(piece.text for piece in pieces if piece.text not in ("&", "\\quad")), ""]
    for place, text in enumerate(texts):
        if text[:1] != "\\" or not text[1:].isalpha() or text in _NO_SYMBOLS or text in notation.ACCENTS:
            continue
        before, after = texts[place - 1], texts[_past_scripts(texts, place + 1)]
        in_fraction = before == "{" and texts[place - 2] in ("\\frac", "\\sqrt")
        # Between two signs of a product or a bracket, or before a minus, an operator could stand too.
        is_closed = after in _AFTER - {"-"} or (after == "}" and in_fraction)
        if is_closed and (before in _BEFORE or in_fraction) and (before or after not in ("", ".", ",")):
            yield text


def _past_scripts(texts: list[str], place: int) -> int:
    while texts[place] in ("^", "_") and texts[place + 1]:
        place += 1
        depth = int(texts[place] == "{")
        while depth and texts[place + 1]:
            place += 1
            depth += (texts[place] == "{") - (texts[place] == "}")
        place += 1
    return place


def as_symbols(pieces: list[Glyph], commands: set[str]) -> list[Glyph]:
    """The pieces, with each of these commands as a name. One that takes an argument here is left unknown."""
    following = [piece.text for piece in pieces[1:]] + [""]
    return [
        piece._replace(text=f"@{piece.text}") if piece.text in commands and after != "{" else piece
        for piece, after in zip(pieces, following, strict=False)
    ]

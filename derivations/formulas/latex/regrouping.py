"""Group a cleaned formula as its reader sees it: braces that print nothing go, and scripts get one order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.notation import CLOSER, CLOSERS, OPERATORS, RELATIONS, is_letter

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.cleaning import Glyph

_SCRIPTS = ("^", "_")
_SIGNS = OPERATORS | RELATIONS | {"|", "‖"}
_LONE = _SIGNS | notation.INFIXES | {*"()[].,;:'!∂…", "\\nabla", "\\otimes", "\\odot"}
_LARGE = ("\\sum", "\\prod", "\\int", "\\oint", "\\lim", "\\nabla", "∂")
_TWO_ARGUMENTS = ("\\frac", "\\binom")
_ONE_ARGUMENT = frozenset({"\\sqrt", "\\matrix", "\\cases", *notation.ACCENTS})
_NO_ARGUMENT = frozenset({*_LARGE, *_LONE, *CLOSER, *CLOSERS, "\\quad", "\\top", "\\dagger"})
_TRANSPOSES = frozenset({"T", "@T", "H", "@H", "\\top", "\\intercal", "\\dagger"})
_ROW_ENDS = ("", "\\\\", "&", "\\quad")


def regrouped(pieces: list[Glyph]) -> list[Glyph]:
    """The same formula, with one spelling for each way to group it."""
    if len(pieces) < 2:
        return pieces
    texts = {piece.text for piece in pieces}
    if "{" in texts:
        pieces = _punctuation_outside(_without_idle_braces(pieces))
    if "^" in texts or "_" in texts:
        pieces = _with_plain_scripts(pieces)
    return _with_commas(pieces) if "…" in texts or "\\<comma>" in texts else pieces


def _end(texts: list[str], start: int) -> int:
    """Past the piece at `start`, and past its partner if it opens a bracket."""
    depth = 0
    for place in range(start, len(texts)):
        depth += (texts[place] in CLOSER) - (texts[place] in CLOSERS)
        if depth <= 0:
            return place + 1
    return len(texts) + 1


def _braces(texts: list[str]) -> dict[int, int]:
    """Where each brace closes."""
    found, opened = {}, []
    for place, text in enumerate(texts):
        if text == "{":
            opened.append(place)
        elif text == "}" and opened:
            found[opened.pop()] = place
    return found


def _without_idle_braces(pieces: list[Glyph]) -> list[Glyph]:
    texts = [piece.text for piece in pieces] + ["", ""]  # so that there is a blank before and after
    closes, idle = _braces(texts), set()
    takers: dict[int, str] = {}  # the last piece of an argument, and its command if that may take another
    for start, end in sorted(closes.items()):
        before = texts[start - 1]
        if before in _SCRIPTS:
            idle |= {start - 1, start, end} if end == start + 1 else set()
        elif before[1:].isalpha() and before[0] == "\\" and before not in _NO_ARGUMENT:
            takers |= {} if before in _ONE_ARGUMENT else {end: before}
        elif start - 1 in takers:
            takers |= {} if takers[start - 1] in _TWO_ARGUMENTS else {end: takers[start - 1]}
        elif before == "{" or (before != "]" and texts[start - 2] not in _TWO_ARGUMENTS):
            first, last = start + 1, end
            while closes.get(first) == last - 1:
                first, last = first + 1, last - 1
            if _is_idle(texts[first:last], before, texts[end + 1]):
                idle |= {start, end}
    return _without(pieces, idle) if idle else pieces


def _without(pieces: list[Glyph], places: set[int]) -> list[Glyph]:
    kept, spaced = [], False
    for place, piece in enumerate(pieces):
        if place in places:
            spaced |= piece.spaced
        else:
            kept.append(piece._replace(spaced=True) if spaced else piece)
            spaced = False
    return kept


def _is_idle(inside: list[str], before: str, after: str) -> bool:
    """Whether braces that are no argument hide a bracket, a sign or a name from the grammar."""
    if not inside:
        return after != "^"  # {}^{14}C
    if CLOSER.get(before) == after or (len(inside) == 1 and inside[0] in _LONE):
        return True
    if inside[0] in ("(", "[") and _end(inside, 0) == len(inside):
        return True
    if inside[0] == "^":  # g'{^2}; a letter would more likely belong to what follows
        script = [text for text in inside[1:] if text not in ("{", "}")]
        return len(script) == 1 and script[0] in "23'*" and before not in (*_SIGNS, *CLOSER, "")
    if inside[0] in _LARGE and _past_scripts(inside, 1) == len(inside):
        return True
    if (after in ("(", "'", "^") or before in ("d", "@d", "∂", "Δ", "δ")) and _is_name(inside):
        return before[1:] not in notation.FUNCTIONS
    return before in (*_ROW_ENDS, "{") and after in (*_ROW_ENDS, "}", ",", ".") and _has_relation(inside)


def _past_scripts(texts: list[str], place: int, marks: tuple[str, ...] = _SCRIPTS) -> int:
    while place < len(texts) and texts[place] in marks:
        place = _end(texts, place + (texts[place] != "'"))
    return place


def _is_name(texts: list[str]) -> bool:
    """Whether it is one letter, with only accents, subscripts and primes."""
    place = 0
    while place < len(texts) - 1 and texts[place] in notation.ACCENTS:
        place += 1
    end = _end(texts, place)
    letters = [text for text in texts[place:end] if text not in ("{", "}")]
    return len(letters) == 1 and is_letter(letters[0]) and _past_scripts(texts, end, ("_", "'")) == len(texts)


def _has_relation(texts: list[str]) -> bool:
    place = 0
    while place < len(texts) and texts[place] not in RELATIONS:
        place = _end(texts, place + (texts[place] in _SCRIPTS))
    return place < len(texts)


def _punctuation_outside(pieces: list[Glyph]) -> list[Glyph]:
    """The stop that ends a row goes behind the braces that it was typed in. That of y_{i.} is no stop."""
    texts = [piece.text for piece in pieces] + [""]
    if "." not in texts and "," not in texts:
        return pieces
    for start, end in _braces(texts).items():
        after = end
        while texts[after] == "}":
            after += 1
        if texts[end - 1] in (".", ",") and texts[after] in _ROW_ENDS and texts[start - 1] != "_":
            pieces[end - 1], pieces[end] = pieces[end], pieces[end - 1]
            texts[end - 1], texts[end] = texts[end], texts[end - 1]
    return pieces


def _with_plain_scripts(pieces: list[Glyph]) -> list[Glyph]:
    """A name's subscript comes first, and a sign that is a script gets braces, so that it cuts nothing."""
    texts = [piece.text for piece in pieces] + [""]
    for place in reversed([place for place, text in enumerate(texts) if text in _SCRIPTS]):
        if texts[place + 1] in _SIGNS:
            sign = pieces[place + 1]
            pieces[place + 1 : place + 2] = [sign._replace(text=text) for text in ("{", sign.text, "}")]
            texts[place + 1 : place + 2] = ["{", sign.text, "}"]
        named = is_letter(texts[place - 1]) or texts[place - 1] in ("}", "'")
        if texts[place] == "^" and named and (ends := _subscript_after(texts, place)):
            middle, end = ends
            pieces[place:end] = pieces[middle:end] + pieces[place:middle]
            texts[place:end] = texts[middle:end] + texts[place:middle]
    return pieces


def _subscript_after(texts: list[str], place: int) -> tuple[int, int] | None:
    """The range of a subscript that may change places with the superscript at `place`."""
    middle = _end(texts, place + 1)
    if texts[middle : middle + 1] != ["_"] or texts[middle + 1] in (*_ONE_ARGUMENT, *_TWO_ARGUMENTS, ""):
        return None
    end = _end(texts, middle + 1)
    is_entry = _is_entry(texts[place + 1 : middle], texts[middle + 1 : end])
    return None if is_entry or end >= len(texts) else (middle, end)


def _is_entry(above: list[str], below: list[str]) -> bool:
    """Whether they are as in Aᵀ_ij and A⁻¹_ij. In Hᵀ_{k+1} and Σᵀ_xy the subscript is part of the name."""
    indices = [text for text in below if text not in ("{", "}", ",")]
    if len(indices) != 2 or not all(len(text) == 1 and text.isalnum() for text in indices):
        return False
    if above == ["{", "-", "1", "}"]:
        return set(indices) <= set("ijklmn")
    return not _TRANSPOSES.isdisjoint(above) and not set(indices) <= set("uvwxyz")


def _with_commas(pieces: list[Glyph]) -> list[Glyph]:
    """x_1, … x_n gets its second comma, and a comma in braces that no digit follows is punctuation."""
    found: list[Glyph] = []
    for piece, after in zip(pieces, [*(piece.text for piece in pieces[1:]), ""], strict=False):
        found.append(piece._replace(text=",") if piece.text == "\\<comma>" and not after.isdigit() else piece)
        if piece.text == "…" and found[1:] and found[-2].text == "," and (is_letter(after) or after == "{"):
            found.append(found[-2])
    return found

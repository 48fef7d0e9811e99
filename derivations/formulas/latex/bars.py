"""Tell the bars of bras and kets from the others, so that every bracket has its partner."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workings.derivations.formulas.latex.notation import BRA, CLOSER, CLOSERS, KET, OPERATORS, RELATIONS

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.cleaning import Glyph

_SIDED = ("\\lvert", "\\rvert")
_ENDS = frozenset({*RELATIONS, "\\\\", "&", "\\quad", "⟨"})


def with_bars_paired(pieces: list[Glyph]) -> list[Glyph]:
    """The pieces, with |a⟩ and ⟨a| as brackets. A left or right bar with no partner is a plain one."""
    texts = [piece.text for piece in pieces]
    if {*_SIDED, "⟨", "⟩"}.isdisjoint(texts):
        return pieces
    _plain_bars(texts)
    closed = set()
    for place, text in enumerate(texts):
        if text == "⟨":
            closed.add(_bra(texts, place))
        elif text == "⟩" and place not in closed:
            _ket(texts, place)
    pairs = zip(pieces, texts, strict=True)
    return [piece if piece.text == text else piece._replace(text=text) for piece, text in pairs]


def _plain_bars(texts: list[str]) -> None:
    opened: list[int] = []
    for place, text in enumerate(texts):
        if text == "\\rvert" and not (opened and texts[opened[-1]] == "\\lvert"):
            texts[place] = "|"
        elif text in CLOSER:
            opened.append(place)
        elif text == "⟩" and opened and texts[opened[-1]] == "\\lvert":
            bar = opened.pop()
            if "|" in texts[bar:place]:  # the bar of the ket is a later one
                opened.append(bar)
            else:
                texts[bar] = "|"
                del opened[len(opened) - bool(opened and texts[opened[-1]] == "⟨") :]
        elif text in CLOSERS and (text != "⟩" or (opened and texts[opened[-1]] == "⟨")):
            while text != "\\rvert" and opened and texts[opened[-1]] == "\\lvert":
                texts[opened.pop()] = "|"
            del opened[-1:]
    for place in opened:
        texts[place] = "|" if texts[place] == "\\lvert" else texts[place]


def _bra(texts: list[str], start: int) -> int | None:
    """Mark the ⟨ at `start` as that of a bra, or else say where it closes."""
    depth, bars = 0, list[int]()
    for place in range(start + 1, len(texts)):
        text = texts[place]
        if depth == 0 and text == "⟩":
            if not _is_sum(texts, start, bars):
                return place
            break
        if depth == 0 and (text in CLOSERS or (bars and text in _ENDS)):
            break
        bars += [place] * (depth == 0 and text == "|")
        depth += (text in CLOSER) - (text in CLOSERS)
    if bars:
        texts[start], texts[bars[0]] = BRA, CLOSER[BRA]
    return None


def _is_sum(texts: list[str], start: int, bars: list[int]) -> bool:
    """Whether what looks like ⟨a|H|b⟩ is the middle of |a⟩⟨a| + c|b⟩⟨b|."""
    if len(bars) != 2 or texts[bars[0] + 1] not in OPERATORS:
        return False
    return texts[start - 1] == CLOSER[KET] or bars[1] == bars[0] + 2


def _ket(texts: list[str], end: int) -> None:
    depth = 0
    for place in reversed(range(end)):
        if depth == 0 and texts[place] == "|":
            texts[place], texts[end] = KET, CLOSER[KET]
            return
        depth += (texts[place] in CLOSERS) - (texts[place] in CLOSER)
        if depth < 0 or texts[place] == "\\\\":
            return

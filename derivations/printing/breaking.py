"""Breaks a formula into lines, at its outermost signs first."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from workings.derivations.printing.boxes import (
    ONE,
    SLASH,
    TIMES,
    Binding,
    Box,
    Cases,
    Fence,
    Fraction,
    Root,
    Row,
    Script,
    Word,
    bracketed,
    is_tall,
    row,
)
from workings.derivations.printing.layout import product

Measure = Callable[[Box], float]
INDENT = Word(r"\quad ", "  ")
_HALF = row(ONE, SLASH, Word("2", "2", "number"))
_EM = Word("", "xx")  # about one em in either notation


def _delimiter(word: Word, size: str) -> Word:
    """A bracket that can stand without its partner, which \\left and \\right cannot."""
    return Word(f"\\{size}{word.tex}", word.text)


def _factors(box: Box) -> list[Box]:
    if isinstance(box, Row) and len(box.items) > 2 and all(_is(item, "join") for item in box.items[1::2]):
        return list(box.items[::2])
    return [box]


def _opened(box: Box, room: float, measure: Measure) -> list[Box] | None:
    """The parts of a box that is too wide, in a notation in which a line can end between them."""
    match box:
        case Row():
            return list(box.items)
        case Fence():
            size = "bigg" if is_tall(box) else "big"
            return [_delimiter(box.left, size + "l"), box.body, _delimiter(box.right, size + "r")]
        case Fraction(rule=True) if measure(replace(box, top=ONE)) <= room:
            factors = _factors(box.top)
            kept = sum(measure(product(factors[:count])) < room / 2 for count in range(1, len(factors)))
            return [product([replace(box, top=product(factors[:kept])), *factors[kept:]])]
        case Fraction(rule=True):
            divided = Word(r" \big/ ", "/", "sign")
            return [Fence(row(bracketed(box.top, Binding.PRODUCT), divided, Fence(box.bottom)))]
        case Root():
            return [Script(Fence(box.body), above=_HALF)]
        case Script(base=Fence()):
            *start, end = _opened(box.base, room, measure) or []
            return [*start, replace(box, base=end)]
        case Script(base=Row(items=[*start, end])):  # a power of a call
            return [*start, replace(box, base=end)]
        case Cases():
            return [_narrowed(box, room, measure)]
    return None


def _units(box: Box, room: float, measure: Measure) -> Iterator[Box]:
    parts = _opened(box, room, measure) if measure(box) > room else None
    if parts is None or isinstance(box, Cases):
        yield from parts or [box]
        return
    # Leave room for the brackets that will cling to the first and the last part.
    inner = room - measure(_EM) * isinstance(box, Fence | Script)
    for part in parts:
        yield from _units(part, inner, measure)


def _narrowed(cases: Cases, room: float, measure: Measure) -> Cases:
    """Cases in less room: long values are broken, and long conditions go under their values."""
    room -= 2 * measure(_EM)
    beside = room - max(measure(when) for _, when in cases.rows if when is not None)
    rows: list[tuple[Box, Box | None]] = []
    for value, when in cases.rows:
        if beside > 0.55 * room:
            first, *rest = lines(value, beside, measure)
        else:
            first, *rest = lines(value, room, measure)
            if when is not None:
                lead = [] if isinstance(when, Word) else [Word(r"\text{if }", "if ")]
                rest += [row(INDENT, *lead, part) for part in lines(when, room - 3 * measure(_EM), measure)]
                when = None
        *broken, last = first, *(row(INDENT, line) for line in rest)
        rows += [*((line, None) for line in broken), (last, when)]
    return Cases(tuple(rows))


def _is(box: Box, *kinds: str) -> bool:
    return isinstance(box, Word) and box.kind in kinds


def runs(box: Box, room: float, measure: Measure) -> list[list[Box]]:
    """The stretches, each no wider than `room`, between which a line may break."""
    found: list[list[Box]] = [[]]
    for part in box.items if isinstance(box, Row) else [box]:
        for unit in _units(part, room, measure):
            if _is(unit, "sign", "relation", "join"):
                found.append([])
            found[-1].append(unit)
            if _is(unit, "comma"):
                found.append([])
    return [run for run in found if run]


def lines(box: Box, room: float, measure: Measure) -> list[Box]:
    """The box in lines no wider than `room`, with space left to indent all but the first."""
    if measure(box) <= room:
        return [box]
    rest = room - measure(INDENT)
    filled: list[list[Box]] = [[]]
    left = room
    found = runs(box, rest - measure(TIMES), measure)
    for place, run in enumerate(found):
        needed = measure(row(*run))
        if place and _is(
            found[place - 1][-1], "comma"
        ):  # an item of a list starts a line, or ends in this one
            item = takewhile(lambda pair: not _is(pair[0][-1], "comma"), pairwise(found[place:]))
            needed += sum(measure(row(*later)) for _, later in item)
        # Once the left side is broken, its relation sign starts a line too.
        is_turn = len(filled) > 1 and _is(run[0], "relation") and not _is(filled[-2][-1], "comma")
        if filled[-1] and (is_turn or needed > left):
            if _is(run[0], "join"):
                run[0] = TIMES
            filled.append([Word("{}", "")])
            left = rest
        filled[-1] += run
        left -= measure(row(*run))
    return [row(*line) for line in filled]

"""Breaks a formula into lines, at its outermost signs first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from workings.derivations.printing.boxes import (
    AFTER_OPERATOR,
    ONE,
    SLASH,
    TIMES,
    Binding,
    Box,
    Cases,
    Fence,
    Fraction,
    Radical,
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
# What a choice of breaks costs: for each line, for each level that a break lies deep, and for an outer sign
# that is left in the middle of a line while an inner one is broken at.
_LINE, _LEVEL, _BURIED = 10, 2, 15


@dataclass(frozen=True)
class Run:
    """A stretch that no line breaks. `depth` is how many rows and brackets are open at its start."""

    depth: int
    items: list[Box]
    is_item: bool = False  # it follows a comma


def _delimiter(word: Word, size: str) -> Word:
    """A bracket that can stand without its partner, which \\left and \\right cannot."""
    return Word(f"\\{size}{word.tex}", word.text)


def _factors(box: Box) -> list[Box]:
    if isinstance(box, Row) and len(box.items) > 2 and all(is_kind(item, "join") for item in box.items[1::2]):
        return list(box.items[::2])
    return [box]


def opened(box: Box, room: float, measure: Measure) -> list[Box] | None:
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
        case Radical():
            return [Script(Fence(box.body), above=_HALF)]
        case Script(base=Fence()):
            *start, end = opened(box.base, room, measure) or []
            return [*start, replace(box, base=end)]
        case Script(base=Row(items=[*start, end])):  # a power of a call
            return [*start, replace(box, base=end)]
        case Cases():
            return [_narrowed(box, room, measure)]
    return None


def _units(box: Box, room: float, measure: Measure, depth: int = 0) -> Iterator[tuple[Box, int]]:
    parts = opened(box, room, measure) if measure(box) > room else None
    if parts is None or isinstance(box, Cases):
        yield (parts or [box])[0], depth
        return
    # Leave room for the brackets that will cling to the first and the last part.
    inner = room - measure(_EM) * isinstance(box, Fence | Script)
    for part in parts:
        yield from _units(part, inner, measure, depth + 1)


def _narrowed(cases: Cases, room: float, measure: Measure) -> Cases:
    """Cases in less room: long values are broken, and conditions go under them if that saves rows."""
    room -= 2 * measure(_EM)
    narrow = room - max(measure(when) for _, when in cases.rows if when is not None)
    beside: list[tuple[Box, Box | None]] = []
    under: list[tuple[Box, Box | None]] = []
    for value, when in cases.rows:
        *broken, last = _indented(lines(value, max(narrow, room / 2), measure))
        beside += [*((line, None) for line in broken), (last, when)]
        lead = [] if isinstance(when, Word) else [Word(r"\text{if }", "if ")]
        parts = [] if when is None else lines(when, room - 3 * measure(_EM), measure)
        conditions = [row(INDENT, INDENT, *lead[place:], part) for place, part in enumerate(parts)]
        values = _indented(lines(value, room, measure))
        if conditions and measure(ending := row(values[-1], conditions[0])) <= room:
            values[-1:], conditions = [ending], conditions[1:]
        under += [(line, None) for line in values + conditions]
    fits = all(measure(value) <= narrow for value, _ in beside)
    return Cases(tuple(beside if fits and len(beside) <= len(under) + 1 else under))


def _indented(broken: list[Box]) -> list[Box]:
    return [broken[0], *(row(INDENT, line) for line in broken[1:])]


def is_kind(box: Box, *kinds: str) -> bool:
    """Whether the box is a word of one of these kinds."""
    return isinstance(box, Word) and box.kind in kinds


def runs(box: Box, room: float, measure: Measure) -> list[Run]:
    """The stretches, each no wider than `room`, between which a line may break."""
    found = [Run(0, [])]
    for part in box.items if isinstance(box, Row) else [box]:
        for unit, depth in _units(part, room, measure):
            if is_kind(unit, "sign", "relation", "join"):
                found.append(Run(depth, []))
            found[-1].items.append(unit)
            if is_kind(unit, "comma"):
                found.append(Run(depth, [], is_item=True))
    return [run for run in found if run.items]


def _cost(found: list[Run], start: int, end: int) -> float:
    """What it costs to set these runs as one line."""
    opening = found[start].depth if start else 0
    closing = found[end].depth if end < len(found) else 0
    cost: float = (
        _LINE + _LEVEL * opening + _LINE / 2 * (start > 0 and found[start].items[0] == AFTER_OPERATOR)
    )
    for run in found[start + 1 : end]:
        if run.is_item:
            cost += 2 * _LINE * (run.depth < closing)
        elif is_kind(run.items[0], "relation") and run.depth == 0:
            # In a chain that has to be broken, each relation sign starts a line.
            cost += 2 * _LINE * (start > 0 or is_kind(found[0].items[0], "relation"))
        elif is_kind(run.items[0], "sign", "relation") and run.items[0] != AFTER_OPERATOR:
            after_part = _BURIED if is_kind(found[start].items[0], "join") else _BURIED / 4
            cost += _BURIED * (run.depth < closing) + after_part * (run.depth < opening)
    return cost


def lines(box: Box, room: float, measure: Measure) -> list[Box]:
    """The box in lines no wider than `room`, with space left to indent all but the first."""
    if measure(box) <= room:
        return [box]
    rest = room - measure(INDENT)
    found = runs(box, rest - measure(TIMES), measure)
    widths = [measure(row(*run.items)) for run in found]
    best: list[tuple[float, int]] = [(0, 0)]  # for each count of runs, the least cost and its last break
    for end in range(1, len(found) + 1):
        choices: list[tuple[float, int]] = []
        filled = 0.0
        for start in reversed(range(end)):
            filled += widths[start]
            limit = rest - measure(TIMES) * is_kind(found[start].items[0], "join") if start else room
            if filled > room and choices:
                break
            if filled <= limit or not choices:
                slack = max(0, 1 - filled / max(room, 1)) / (1 + (end == len(found)))  # the last may be short
                choices.append((best[start][0] + _cost(found, start, end) + slack**2, start))
        best.append(min(choices, key=lambda choice: choice[0]))
    broken: list[Box] = []
    end = len(found)
    while end:
        start = best[end][1]
        first, *others = (item for run in found[start:end] for item in run.items)
        opening = [Word("{}", ""), TIMES if is_kind(first, "join") else first] if start else [first]
        broken.insert(0, row(*opening, *others))
        end = start
    return broken

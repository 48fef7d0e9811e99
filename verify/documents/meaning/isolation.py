"""An equation solved for each unknown that stands in it once. Factors keep their order, as matrices need."""

from collections.abc import Iterator

from workings.derivations.formulas.latex.notation import INVERSES
from workings.derivations.formulas.latex.tree import (
    EULER,
    ONE,
    TWO,
    ZERO,
    Node,
    add,
    div,
    function,
    mul,
    neg,
    nodes_of,
    power,
)
from workings.verify.documents.meaning.guessed_shapes import is_capital, is_marked

_UNDONE_BY = {"exp": "ln", "ln": "exp", "transpose": "transpose", "conjugate": "conjugate", **INVERSES}
_ARITHMETIC = frozenset({"add", "neg", "mul", "div", "pow", "matrix", "cases"})


def isolated(left: Node, right: Node) -> dict[Node, Node]:
    """What each unknown must be. A call, a mean, an integral or the like is one unknown."""
    if "dots" in left.kinds | right.kinds:
        return {}
    found = (pair for side, value in ((left, right), (right, left)) for pair in _peeled(side, value))
    return {name: value for name, value in found if name not in (left, right) and name not in nodes_of(value)}


def _peeled(side: Node, value: Node) -> Iterator[tuple[Node, Node]]:
    if not side.free:
        return
    if side.kind not in _ARITHMETIC:
        yield side, value
    # A product that is 0 does not say which factor is, and a 0 would hide any slip beside it.
    if side.kind in ("add", "neg") or value != ZERO:
        for part, rest in _undone(side, value):
            yield from _peeled(part, rest)


def _undone(side: Node, value: Node) -> Iterator[tuple[Node, Node]]:
    """Each operand of the outermost operation, with the value that it has once that is undone."""
    for place, part in enumerate(side.args if side.kind in ("add", "mul") else ()):
        before, after = side.args[:place], side.args[place + 1 :]
        if side.kind == "add":
            yield part, add(*[value] * (value != ZERO), *map(neg, (*before, *after)))
        elif not any(map(_is_vector, (*before, *after))):
            yield part, mul(*_inverse(before), value, *_inverse(after))
    match side.kind, side.args:
        case "neg", (part,):
            yield part, value if value == ZERO else neg(value)
        case "div", (top, bottom):
            yield from ((top, mul(value, bottom)), (bottom, div(top, value)))
        case "pow", (base, exponent) if base == EULER:
            yield exponent, function("ln", value)
        case "pow", (base, exponent):
            yield base, power(value, exponent if exponent == neg(ONE) else div(ONE, exponent))
        case "fn", (part,) if side.text == "sqrt":
            yield part, power(value, TWO)
        case "fn", (part,) if side.text in _UNDONE_BY:
            yield part, function(_UNDONE_BY[side.text], value)


def _is_vector(factor: Node) -> bool:
    return any(is_marked(node) and not is_capital(node) for node in nodes_of(factor))


def _inverse(factors: tuple[Node, ...]) -> list[Node]:
    return [power(mul(*factors), neg(ONE))] if factors else []

"""Read a + … + z as a sum and a ⋯ z as a product, from what differs between the two ends."""

from collections.abc import Iterator

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.calculus import UNSTATED
from workings.derivations.formulas.latex.tree import (
    DOTS,
    INFINITY,
    ONE,
    ZERO,
    Node,
    add,
    div,
    function,
    mul,
    neg,
    number,
    symbol,
)

_INDEX = symbol("the index")
_OPEN_ENDS = (DOTS, neg(DOTS))
FURTHER_TERMS = "the dots as the further terms of the sum"
HIGHER_ORDER = "what is left out as terms of higher order"
_POLYNOMIAL = frozenset({"sym", "num", "add", "neg", "mul", "div", "pow", "factorial"})
TERMWISE = frozenset({FURTHER_TERMS, HIGHER_ORDER})  # readings in which each written term is checked
_UNCLEAR = "the pattern of its ellipsis is not clear"


def without_dots(node: Node) -> Node:
    """The tree with each ellipsis as a sum or a product."""
    if "dots" not in node.kinds:
        return node
    if node.kind not in ("add", "mul") or DOTS not in node.args:
        if node == DOTS:
            raise Unreadable(_UNCLEAR)
        return node.with_args([without_dots(arg) for arg in node.args])
    place = node.args.index(DOTS)
    before, after = node.args[:place], node.args[place + 1 :]
    if not before or not after:
        raise Unreadable(_UNCLEAR)
    pairs: list[tuple[Node, Node]] = []
    _pattern(before[-1], after[0], pairs)
    if not pairs:
        middle = Node("sum" if node.kind == "add" else "prod", (after[0], _INDEX, ONE, UNSTATED))
    else:
        middle = _run(node.kind, before, after[0], pairs[0])
    return without_dots((add if node.kind == "add" else mul)(*before[:-1], middle, *after[1:]))


def closings(left: Node, right: Node) -> Iterator[tuple[str, tuple[Node, Node]]]:
    """Readings of a step with a sum that ends in dots, each with the sides that it then has."""
    cut = _written(left), _written(right)
    if cut[0] != left and cut[1] != right:
        yield "the dots as the same further terms", cut
    for series, terms, other in ((left, cut[0], right), (right, cut[1], left)):
        if series.kind != "add" or series.args[-1] not in _OPEN_ENDS or len(series.args) < 3:
            continue
        if other.kind == "sum" and other.args[3] == INFINITY:
            last = add(other.args[2], number(len(terms.args) - 1))
            part = other.with_args((*other.args[:3], last))
            yield FURTHER_TERMS, (terms, part) if series is left else (part, terms)
        if (
            series is right
            and len(other.free) == 1
            and terms.free == other.free
            and terms.kinds <= _POLYNOMIAL
        ):
            last = terms.args[-1].args[0] if terms.args[-1].kind == "neg" else terms.args[-1]
            if last.free and "add" not in last.kinds and "dots" not in other.kinds:
                yield HIGHER_ORDER, (other, add(*terms.args, Node("apply", (symbol("o"), last))))
        ratio = div(terms.args[-1], terms.args[-2])
        rest = div(mul(terms.args[-1], ratio), add(ONE, neg(ratio)))
        converges = Node("rel", (function("abs", ratio), ONE), "<")
        yield "the dots as a geometric series", (Node("cases", (add(terms, rest), converges)), other)


def truncations(left: Node, right: Node) -> Iterator[tuple[str, tuple[Node, Node]]]:
    """The reading of an approximation as the start of a series."""
    terms = right.args if right.kind == "add" else (right,)
    if len(terms) > 1 and terms[-1] not in _OPEN_ENDS:
        terms = (*terms, DOTS)
    return ((name, sides) for name, sides in closings(left, add(*terms)) if name == HIGHER_ORDER)


def _written(node: Node) -> Node:
    """The tree without the dots at the end of any sum."""
    if "dots" not in node.kinds:
        return node
    args = [_written(arg) for arg in node.args]
    return add(*args[:-1]) if node.kind == "add" and args[-1] in _OPEN_ENDS else node.with_args(args)


def _run(kind: str, before: tuple[Node, ...], last: Node, ends: tuple[Node, Node]) -> Node:
    """The terms from the one before the dots to the one after them."""
    stride = 1
    if len(before) > 1 and ends[0].kind == "num":
        earlier: list[tuple[Node, Node]] = []
        try:
            _pattern(before[-2], before[-1], earlier)
        except Unreadable:
            earlier = []
        if earlier and all(end.text.isdecimal() for end in earlier[0]) and earlier[0][1] == ends[0]:
            stride = int(ends[0].text) - int(earlier[0][0].text)
    if stride <= 0 or (ends[1].kind == "num" and ends[0].kind != "num"):
        ends, first, last, stride = ends[::-1], last, before[-1], 1
    else:
        first = before[-1]
    moving = add(ends[0], mul(number(stride), _INDEX))
    body = _pattern(first, last, [], moving)
    count = div(add(ends[1], neg(ends[0])), number(stride))
    return Node("sum" if kind == "add" else "prod", (body, _INDEX, ZERO, count))


def _pattern(first: Node, last: Node, pairs: list[tuple[Node, Node]], moving: Node = _INDEX) -> Node:
    """The general term: `moving` stands wherever the two differ, which must be in one way throughout."""
    if first == last:
        return first
    same_name = first.kind != "sym" or first.args[:1] == last.args[:1] != ()
    same_label = first.kind == "sym" or first.text == last.text
    if first.kind == last.kind and len(first.args) == len(last.args) > 0 and same_name and same_label:
        args = [_pattern(a, b, pairs, moving) for a, b in zip(first.args, last.args, strict=True)]
        return first.with_args(args)
    if (pairs and pairs[0] != (first, last)) or not {first.kind, last.kind} <= {"num", "sym", "add", "mul"}:
        raise Unreadable(_UNCLEAR)
    if "subscript" in first.kinds or (first.free and first.kind == "mul"):
        raise Unreadable(_UNCLEAR)
    pairs.append((first, last))
    return moving

"""Read a + … + z as a sum and a ⋯ z as a product, from what differs between the two ends."""

from workings.verify.documents.grammar.calculus import UNSTATED
from workings.verify.documents.grammar.tree import (
    DOTS,
    ONE,
    ZERO,
    Node,
    Unreadable,
    add,
    div,
    mul,
    neg,
    number,
    symbol,
)

_INDEX = symbol("the index")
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
        raise Unreadable("an ellipsis with an open end is not computed")
    pairs: list[tuple[Node, Node]] = []
    _pattern(before[-1], after[0], pairs)
    if not pairs:
        middle = Node("sum" if node.kind == "add" else "prod", (after[0], _INDEX, ONE, UNSTATED))
    else:
        middle = _run(node.kind, before, after[0], pairs[0])
    return without_dots((add if node.kind == "add" else mul)(*before[:-1], middle, *after[1:]))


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

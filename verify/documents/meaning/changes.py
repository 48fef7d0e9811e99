"""The kinds of slip that one part of a formula can hold."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from workings.derivations.formulas.latex.calculus import is_mark
from workings.derivations.formulas.latex.notation import INVERSE
from workings.derivations.formulas.latex.tree import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Node,
    add,
    base_of,
    div,
    function,
    mul,
    neg,
    nodes_of,
    number,
    power,
    swapped,
    symbol,
)
from workings.verify.documents.meaning.expansions import Pair

SIGN, POWER_OF_TEN = "the sign of {old} is flipped", "a power of ten is missing: multiply by {new}"
WRITE, DROP_TERM, DROP_FACTOR = (
    "{old} should be {new}",
    "the term {old} is one too many",
    "the factor {old} is one too many",
)
TERMWISE = "{old} is taken term by term, as {new}"
_NO_VALUES = ("dots", "unit", "rel", "all")
_COUNTERPARTS = {
    "sin": "cos",
    "cos": "sin",
    "sinh": "cosh",
    "cosh": "sinh",
    "floor": "ceiling",
    "ceiling": "floor",
}
Change = tuple[str, Node, Node]  # the slip in words, with {old} and {new}; the part; what it becomes


class Place(NamedTuple):
    """A part of a side, and how to put another in its place."""

    node: Node
    parent: Node | None
    put: Callable[[Node], Node]
    in_argument: bool  # of an unknown function, whose symmetries are unknown too


def places_in(node: Node, parent: Node | None, put: Callable[[Node], Node], inside: bool) -> Iterator[Place]:
    """Every part of a tree that has a value."""
    yield Place(node, parent, put, inside)
    for index, arg in enumerate(node.args):
        if node.binds_at(index) or (index == 0 and node.kind in ("sym", "apply")) or arg.kind in _NO_VALUES:
            continue
        if index == 1 and node.kind in ("deriv", "antideriv"):
            continue

        def put_arg(new: Node, index: int = index) -> Node:
            if node.kind == "cov" and node.args[0] is node.args[1]:
                return put(node.with_args((new, new)))
            return put(node.with_args((*node.args[:index], new, *node.args[index + 1 :])))

        yield from places_in(arg, node, put_arg, inside or node.kind == "apply")


def _signs(place: Place, leaves: list[Node]) -> Iterator[Change]:
    node, parent = place.node, place.parent
    if not place.in_argument and (parent is None or parent.kind not in ("neg", "mul", "div", "sym")):
        yield SIGN, node, neg(node)


def _limits(place: Place, leaves: list[Node]) -> Iterator[Change]:
    node = place.node
    if node.kind in ("int", "bracket"):
        yield (
            "the limits of {old} are swapped",
            node,
            node.with_args((*node.args[:2], node.args[3], node.args[2])),
        )


def _numbers(place: Place, leaves: list[Node]) -> Iterator[Change]:
    node = place.node
    if node.kind == "num" and node.text.isdecimal():
        value = int(node.text)
        others = [int(leaf.text) for leaf in leaves if leaf.kind == "num" and leaf.text.isdecimal()]
        for new in dict.fromkeys(
            [value + 1, value - 1, value * 2, *[value // 2] * (value % 2 == 0), *others[:4]]
        ):
            if new != value and new >= bool(place.parent and place.parent.kind == "add"):
                yield WRITE, node, number(new)


def _shapes(place: Place, leaves: list[Node]) -> Iterator[Change]:
    node, parent = place.node, place.parent
    if node.kind == "pow":
        yield WRITE, node, node.args[0]
    elif node.kind in ("sym", "add", "mean") and not (parent and parent.kind in ("pow", "sym")):
        yield WRITE, node, power(node, TWO)
    if node.kind == "div":
        yield "{old} is upside down", node, div(node.args[1], node.args[0])
    if node.kind == "fn" and node.text in _COUNTERPARTS:
        yield WRITE, node, function(_COUNTERPARTS[node.text], *node.args)
    if node.kind == "fn" and node.text in ("sqrt", "factorial"):
        yield WRITE, node, node.args[0]
    if node.kind == "apply" and INVERSE in node.args[0].text:
        head = symbol(base_of(node.args[0]).replace(INVERSE, ""), node.args[0].args[1:])
        yield WRITE, node, node.with_args((head, *node.args[1:]))
    if node.kind == "add" and len(node.args) == 2 and node.args[0] == ONE and node.args[1].kind == "neg":
        yield WRITE, node, node.args[1].args[0]
    counting = parent is not None and (
        parent.kind in ("sum", "prod", "sym") or parent.text in ("gamma", "factorial")
    )
    if node.kind == "sym" and (counting or (parent and parent.kind == "pow" and parent.args[1] is node)):
        yield from ((WRITE, node, add(node, step)) for step in (ONE, neg(ONE)))
    elif node.kind == "sym" and not place.in_argument:
        yield WRITE, node, add(ONE, neg(node))


def _termwise(place: Place, leaves: list[Node]) -> Iterator[Change]:
    """A power or a function of a sum that was taken term by term."""
    node = place.node
    if (
        node.kind in ("pow", "fn")
        and node.args
        and node.args[0].kind == "add"
        and len(node.args[0].args) == 2
    ):
        parts = [(term.args[0], neg) if term.kind == "neg" else (term, mul) for term in node.args[0].args]
        yield TERMWISE, node, add(*(sign(node.with_args((term, *node.args[1:]))) for term, sign in parts))
        yield TERMWISE, node, add(*(node.with_args((term, *node.args[1:])) for term, _ in parts))


def _omissions(place: Place, leaves: list[Node]) -> Iterator[Change]:
    node, parent = place.node, place.parent
    if parent and parent.kind == "add" and not place.in_argument:
        yield DROP_TERM, node, ZERO
    elif parent and parent.kind in ("mul", "div") and node != ONE:
        yield DROP_FACTOR, node, ONE
    if parent and parent.kind == "add" and node.kind != "num":
        yield "a factor of 2 is missing from {old}", node, mul(TWO, node)
        yield "a factor of 1/2 is missing from {old}", node, div(node, TWO)


def _missing(place: Place, leaves: list[Node]) -> Iterator[Change]:
    node, parent = place.node, place.parent
    if parent and parent.kind == "add" and not place.in_argument:
        for leaf in leaves:
            if leaf.kind == "sym":
                yield WRITE, node, neg(mul(leaf, node.args[0])) if node.kind == "neg" else mul(leaf, node)


def _letters(place: Place, leaves: list[Node]) -> Iterator[Change]:
    node = place.node
    if node.kind == "sym":
        for leaf in leaves:
            if leaf != node and leaf.kind != "num":
                yield WRITE, node, leaf


def _throughout(place: Place, leaves: list[Node]) -> Iterator[Change]:
    """A term that was copied from its neighbour, and not changed."""
    node, parent = place.node, place.parent
    if parent and parent.kind == "add" and parent.args.count(node) > 1:
        for old in (part for part in nodes_of(node) if part in leaves):
            for new in leaves:
                if new != old:
                    yield WRITE, node, swapped(node, old, new)


Kind = Callable[[Place, list[Node]], Iterator[Change]]
STAGES: tuple[tuple[Kind, ...], ...] = (
    (_limits, _signs, _numbers),
    (_shapes, _omissions, _termwise),
    (_throughout, _letters, _missing),
)
IN_DEFINITIONS: tuple[Kind, ...] = (_signs, _numbers, _letters)


def leaves_of(sides: Pair) -> list[Node]:
    """The letters and numbers of a step, which an edit may write for one another."""
    nodes = [node for side in sides for node in nodes_of(side)]
    heads = {node.args[0] for node in nodes if node.kind == "apply"}
    found = (node for node in nodes if node.kind in ("sym", "num") or node == INFINITY)
    return [node for node in dict.fromkeys(found) if node not in heads and not is_mark(node)][:14]


def changes_to(
    tree: Node, other: Node, kinds: Sequence[Kind], leaves: list[Node]
) -> Iterator[tuple[Change, Place]]:
    """Each change to a tree. Small parts come first, and parts that `other` shares last."""
    shared = nodes_of(other)
    places = sorted(
        places_in(tree, None, lambda new: new, False), key=lambda p: (p.parent in shared, p.node.size)
    )
    for kind in kinds:
        for place in places:
            yield from ((change, place) for change in kind(place, leaves))

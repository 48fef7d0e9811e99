"""The small edits that could mend a step, the likeliest first."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from workings.verify.documents.grammar.calculus import is_mark
from workings.verify.documents.grammar.notation import INVERSE
from workings.verify.documents.grammar.tree import (
    INFINITY,
    ONE,
    PI,
    TWO,
    ZERO,
    Node,
    Unreadable,
    add,
    base_of,
    div,
    function,
    mul,
    neg,
    nodes_of,
    number,
    power,
    symbol,
)
from workings.verify.documents.meaning.context import Fact
from workings.verify.documents.meaning.expansions import Pair, substituted
from workings.verify.documents.meaning.trials import Trial

MAX_EDITS = 500
SIGN, POWER_OF_TEN = "flip the sign of {old}", "change the power of ten by a factor of {new}"
WRITE, DROP_TERM, DROP_FACTOR = "write {new} for {old}", "drop the term {old}", "drop the factor {old}"
_NO_VALUES = ("dots", "unit", "rel", "all")
_CONSTANTS = ((1, ONE), (math.pi, PI), (1 / math.pi, div(ONE, PI)), (math.sqrt(2), function("sqrt", TWO)))
_COUNTERPARTS = {
    "sin": "cos",
    "cos": "sin",
    "sinh": "cosh",
    "cosh": "sinh",
    "floor": "ceiling",
    "ceiling": "floor",
}
Change = tuple[str, Node, Node]  # what to do, with {old} and {new}; the part; what it becomes


class Edit(NamedTuple):
    """A change to one side of a step."""

    wording: str  # with {old} and {new} for the parts
    old: Node
    new: Node
    side: int
    sides: Pair  # the step afterwards
    around: Node | None = None  # the part that holds `old`
    within: Fact | None = None  # the definition that is changed, if no side is


class Place(NamedTuple):
    """A part of a side, and how to put another in its place."""

    node: Node
    parent: Node | None
    put: Callable[[Node], Node]
    in_argument: bool  # of an unknown function, whose symmetries are unknown too


def _places(node: Node, parent: Node | None, put: Callable[[Node], Node], inside: bool) -> Iterator[Place]:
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

        yield from _places(arg, node, put_arg, inside or node.kind == "apply")


def _signs(place: Place, leaves: list[Node]) -> Iterator[Change]:
    node, parent = place.node, place.parent
    if not place.in_argument and (parent is None or parent.kind not in ("neg", "mul", "div", "sym")):
        yield SIGN, node, neg(node)


def _limits(place: Place, leaves: list[Node]) -> Iterator[Change]:
    node = place.node
    if node.kind in ("int", "bracket"):
        yield "swap the limits of {old}", node, node.with_args((*node.args[:2], node.args[3], node.args[2]))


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
        yield "invert {old}", node, div(node.args[1], node.args[0])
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
        yield WRITE, node, add(*(sign(node.with_args((term, *node.args[1:]))) for term, sign in parts))
        yield WRITE, node, add(*(node.with_args((term, *node.args[1:])) for term, _ in parts))


def _omissions(place: Place, leaves: list[Node]) -> Iterator[Change]:
    node, parent = place.node, place.parent
    if parent and parent.kind == "add" and not place.in_argument:
        yield DROP_TERM, node, ZERO
    elif parent and parent.kind in ("mul", "div") and node != ONE:
        yield DROP_FACTOR, node, ONE
    if parent and parent.kind == "add" and node.kind != "num":
        yield "double the term {old}", node, mul(TWO, node)
        yield "halve the term {old}", node, div(node, TWO)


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
                    yield WRITE, node, _swapped(node, old, new)


def _swapped(node: Node, old: Node, new: Node) -> Node:
    if node == old:
        return new
    return node.with_args(
        [
            arg if i == 0 and node.kind in ("sym", "apply") else _swapped(arg, old, new)
            for i, arg in enumerate(node.args)
        ]
    )


Kind = Callable[[Place, list[Node]], Iterator[Change]]
_STAGES: tuple[tuple[Kind, ...], ...] = (
    (_limits, _signs, _numbers),
    (_shapes, _omissions, _termwise),
    (_throughout, _letters),
)


def _leaves(sides: Pair) -> list[Node]:
    nodes = [node for side in sides for node in nodes_of(side)]
    heads = {node.args[0] for node in nodes if node.kind == "apply"}
    found = (node for node in nodes if node.kind in ("sym", "num") or node == INFINITY)
    return [node for node in dict.fromkeys(found) if node not in heads and not is_mark(node)][:14]


def _changes(
    tree: Node, other: Node, kinds: Sequence[Kind], leaves: list[Node]
) -> Iterator[tuple[Change, Place]]:
    """Each change to a tree. Small parts come first, and parts that `other` shares last."""
    shared = nodes_of(other)
    places = sorted(
        _places(tree, None, lambda new: new, False), key=lambda p: (p.parent in shared, p.node.size)
    )
    for kind in kinds:
        for place in places:
            yield from ((change, place) for change in kind(place, leaves))


def _candidates(trial: Trial, blamed: int | None) -> Iterator[Edit]:
    sides, leaves = trial.written, _leaves(trial.written)
    order = (0, 1) if blamed == 0 else (1, 0)
    yield from _factor(trial, order[0], tens=True)
    turns = [(side, kinds) for kinds in _STAGES for side in order]
    for side, kinds in turns if blamed is None else sorted(turns, key=lambda turn: turn[0] != blamed):
        for change, place in _changes(sides[side], sides[1 - side], kinds, leaves):
            yield _edit(*change, side, sides, place.put(change[2]))._replace(around=place.parent)
        if kinds is _STAGES[1] and side == order[blamed is None]:
            yield from _factor(trial, order[0], tens=False)


def _in_definitions(trial: Trial) -> Iterator[Edit]:
    """Edits to a definition that the step relies on."""
    leaves = _leaves(trial.trees)
    for name, fact in trial.uses.items():
        if fact.value.size >= 8 and fact.statement.passage.topic >= 0:
            for (wording, old, new), place in _changes(fact.value, ONE, (_signs, _numbers, _letters), leaves):
                sides, _ = substituted(
                    trial.written, trial.uses | {name: fact._replace(value=place.put(new))}
                )
                yield Edit(wording, old, new, 0, sides, place.parent, fact)


def _edit(wording: str, old: Node, new: Node, side: int, sides: Pair, tree: Node) -> Edit:
    return Edit(wording, old, new, side, (sides[0], tree) if side else (tree, sides[1]))


def _factor(trial: Trial, side: int, tens: bool) -> Iterator[Edit]:
    """A constant factor, read off the values: a power of ten, or else a simple fraction."""
    result, tree = trial.result, trial.written[side]
    ratios = result.left / result.right if side else result.right / result.left
    ratio = float(np.real(np.broadcast_to(ratios, result.differ.shape)[np.argmax(result.differ)]))
    if not 1e-40 < abs(ratio) < 1e40:
        return
    factors = []
    if tens and (exponent := round(math.log10(abs(ratio)))):
        size = number(abs(exponent))
        factors.append(
            number(10) if exponent == 1 else power(number(10), size if exponent > 0 else neg(size))
        )
    for odd in (node for node in _leaves(trial.written) if node.text in trial.odd and not tens):
        yield _edit("multiply by {new}", tree, odd, side, trial.written, mul(odd, tree))
        yield _edit("divide by {new}", tree, odd, side, trial.written, div(tree, odd))
    for size, unit in _CONSTANTS if not tens and (trial.model.free or not result.rounded) else ():
        fraction = Fraction(abs(ratio) / size).limit_denominator(12)
        if 0 < fraction.numerator <= 12:
            top = mul(*(part for part in (number(fraction.numerator), unit) if part != ONE))
            factors.append(top if fraction.denominator == 1 else div(top, number(fraction.denominator)))
    for factor in factors:
        factor = neg(factor) if ratio < 0 else factor
        yield _edit(
            POWER_OF_TEN if tens else "multiply by {new}",
            tree,
            factor,
            side,
            trial.written,
            mul(factor, tree),
        )


def _replacements(trial: Trial, strangers: set[str]) -> Iterator[Edit]:
    """A small part with letters that appear from nowhere, exchanged for a part of the other side."""
    sides = trial.written
    for place in _places(sides[1], None, lambda new: new, False):
        if strangers <= place.node.free and place.node.size <= 5 and place.parent:
            for part in nodes_of(sides[0]):
                if part.size <= 5 and part.kind == place.node.kind:
                    yield _edit(WRITE, place.node, part, 1, sides, place.put(part))


def mending(trial: Trial, blamed: int | None, wanted: Callable[[Edit], bool]) -> Edit | None:
    """The first wanted edit to a side after which the step holds. `blamed` is the side to try first."""
    return _first(trial, filter(wanted, _candidates(trial, blamed)))


def mending_definition(trial: Trial) -> Edit | None:
    """The first edit to a definition after which the step holds."""
    return _first(trial, _in_definitions(trial))


def mending_strangers(trial: Trial, strangers: set[str]) -> Edit | None:
    """The first exchange of a part that holds unknown letters after which the step holds."""
    return _first(trial, _replacements(trial, strangers))


def _first(trial: Trial, edits: Iterator[Edit]) -> Edit | None:
    tried: set[Pair] = set()
    try:
        for edit in edits:
            if edit.sides not in tried and trial.passes(edit.sides):
                return edit
            tried.add(edit.sides)
            if len(tried) > MAX_EDITS:
                break
    except Unreadable:  # out of work, or at the limit on nesting
        pass
    return None

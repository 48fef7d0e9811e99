"""What a result `name = formula` must satisfy: the equation that it solves, or a total mass of 1."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workings.derivations.formulas.latex.notation import DOT
from workings.derivations.formulas.latex.tree import (
    INFINITY,
    ONE,
    ZERO,
    Node,
    add,
    base_of,
    neg,
    nodes_of,
    number,
)
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.congruence import Pair
from workings.verify.documents.meaning.expansions import Expansion, Uses, substituted
from workings.verify.documents.meaning.knowledge import Equation, Knowledge

EARLIER = 3  # displayed equations that a result may solve, besides those that it cites
MASS = "a total mass of 1"
_DENSITY = re.compile(
    r"\b(probability (density|mass|distribution)|(density|mass) function|p[dm]f)\b[^.]*( \.)?$"
)
_EXPLICIT = frozenset("sym subscript num add neg mul div pow exp e pi sqrt abs ln factorial gamma".split())


class Consequence(NamedTuple):
    """An equation that must become an identity once the result is put in."""

    written: Pair
    way: Expansion
    source: Assertion | None  # None for the mass of a density


def solved_equations(name: Node, value: Node, at: Assertion, knowledge: Knowledge) -> Iterator[Consequence]:
    """The earlier equations that hold the name, and no other letter that the result lacks."""
    letter = name.args[0] if name.kind == "apply" else name
    if letter.kind != "sym" or value == ZERO or value.mentions(letter.text):
        return
    for other in knowledge.sources(at)[: EARLIER + len(knowledge.cited(at))]:
        left, right = other.sides[-2].tree, other.sides[-1].tree
        if set(other.relations) != {"="} or left is None or right is None or {name, letter} & {left, right}:
            continue
        if not (uses := _uses(name, value, (left, right), at)):
            continue
        vanishes = right == ZERO
        if vanishes and left.kind == "add":  # beside a 0, the noise of a numerical slope would be a failure
            left, right = add(*left.args[:-1]), neg(left.args[-1])
        trees, uses = substituted((left, right), uses)
        before = (left.free | right.free) - {part.text for node in uses for part in node.walk()}
        differential = any("deriv" in tree.kinds for tree in trees)  # whose solution has constants of its own
        spare = len(before - value.free - name.free)  # a factor drops out of an equation with 0
        if uses and spare <= vanishes and (differential or value.free <= before | name.free):
            yield Consequence((left, right), Expansion(trees, uses), other)


def _uses(name: Node, value: Node, equation: Pair, at: Assertion) -> Uses:
    """The result as a definition of each way in which an equation writes it: y, y(t), y″ or ẏ."""
    letter, arguments = (name.args[0], name.args[1:]) if name.kind == "apply" else (name, ())
    uses = {name: Equation(name, value, at)}
    nodes = [node for tree in equation for node in nodes_of(tree)]
    heads = {node.args[0] for node in nodes if node.kind == "apply"}
    for node in nodes:
        head = node.args[0] if node.kind == "apply" else node
        stem = head.text.replace("'", "").replace(DOT, "")
        if head.kind != "sym" or stem != letter.text or node == name or node in heads:
            continue
        order = len(head.text) - len(stem)
        if (order and len(arguments) != 1) or (node.kind == "apply" and node.args[1:] != arguments):
            return {}
        slope = name
        for _ in range(order):
            slope = Node("deriv", (slope, arguments[0]))
        uses[node] = Equation(node, slope, at)
    return uses if len(uses) > 1 or name in nodes else {}


def masses(name: Node, value: Node, at: Assertion, knowledge: Knowledge) -> Iterator[Consequence]:
    """The total of what the words call a probability density, over each range that it may have."""
    explicit = value.kinds <= _EXPLICIT and not value.kinds.isdisjoint(("exp", "e", "div"))
    if name.kind != "apply" or not explicit or not _DENSITY.search(" ".join(at.passage.lead)):
        return
    x = name.args[1]
    if x.kind != "sym" or x.text not in value.free or name.text[:1] == "," or base_of(name.args[0]) == "F":
        return
    bounds = [bound.allowed for bound in knowledge.bounds(x.text, at, prose=False)]
    if len(bounds) < sum(len(other.relations) for other in at.conditions if _mentions(other, x)):
        return  # its range ends at a letter
    spans = [("int", neg(INFINITY), INFINITY), ("int", ZERO, INFINITY), ("int", ZERO, ONE)]
    if bounds:
        low, high = max(bound.low for bound in bounds), min(bound.high for bound in bounds)
        spans = [("int", _end(low), _end(high))]
    for kind, *ends in [*spans, ("sum", ZERO, INFINITY), ("sum", ONE, INFINITY)][
        :: -1 if "factorial" in value.kinds else 1
    ]:
        written = Node(kind, (name, x, *ends)), ONE
        yield Consequence(written, Expansion(*substituted(written, {name: Equation(name, value, at)})), None)


def _mentions(statement: Assertion, x: Node) -> bool:
    return any(side.tree == x for side in statement.sides)


def _end(value: float) -> Node:
    size = INFINITY if abs(value) == float("inf") else number(f"{round(abs(value), 6):g}")
    return neg(size) if value < -1e-6 else size

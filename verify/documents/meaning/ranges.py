"""Ranges that a document states: x > 0, 0 < p < 1, n ∈ ℕ, t ∈ [0, π]."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workings.derivations.formulas.latex.notation import INEQUALITIES
from workings.derivations.formulas.latex.tree import INFINITY, PI, Node
from workings.verify.documents.evaluation.points import Range
from workings.verify.documents.statements import Side, Statement

_PLAIN = frozenset({"sym", "subscript", "num", "add", "neg", "mul", "div", "pow", "abs", "sqrt", "pi"})
_SETS = {
    "@double R": Range(stated=True),
    "@double N": Range(1, math.inf, whole=True, stated=True),
    "@double Z": Range(-2, math.inf, whole=True, stated=True),
}


class Bound(NamedTuple):
    """A range for one name."""

    name: str
    allowed: Range
    statement: Statement


def narrowed(first: Range, second: Range) -> Range:
    """What two ranges share, or the second if they share nothing."""
    low, high = max(first.low, second.low), min(first.high, second.high)
    return Range(low, high, first.whole or second.whole, stated=True) if low < high else second


def _constant(node: Node | None) -> float | None:
    if node is None or node.free:
        return None
    if node.kind == "num" or node in (PI, INFINITY):
        return float(node.text) if node.kind == "num" else math.pi if node == PI else math.inf
    parts = [part for arg in node.args if (part := _constant(arg)) is not None]
    if len(parts) != len(node.args):
        return None
    if node.kind == "div" and parts[1]:
        return parts[0] / parts[1]
    return -parts[0] if node.kind == "neg" else math.prod(parts) if node.kind == "mul" else None


def _set(side: Side) -> Range | None:
    texts = [piece.text for piece in side.pieces]
    if texts and texts[0] in _SETS:
        marks = set(texts[1:]) - set("^_{}")
        positive = marks and marks <= set("+>≥0")
        return (
            _SETS[texts[0]]._replace(low=int(texts[0] != "@double R"))
            if positive
            else None
            if marks
            else _SETS[texts[0]]
        )
    if texts.count(",") == 1 and texts[0] in "([" and texts[-1] in ")]":
        comma = texts.index(",")
        low, high = (
            _constant(Side(part, side.habits).tree)
            for part in (side.pieces[1:comma], side.pieces[comma + 1 : -1])
        )
        return Range(-math.inf if low is None else low, math.inf if high is None else high, stated=True)
    return None


def bounds_of(statement: Statement) -> Iterator[Bound]:
    """The ranges that a statement gives."""
    for relation, left, right in zip(statement.relations, statement.sides, statement.sides[1:], strict=False):
        if relation == "∈" and left.tree is not None and left.tree.kind == "sym":
            if (allowed := _set(right)) and allowed.low < allowed.high:
                yield Bound(left.tree.text, allowed, statement)
        elif relation in INEQUALITIES:
            small, large = (left.tree, right.tree) if relation in "<≤" else (right.tree, left.tree)
            margin = 1e-9 * (relation in "<>")  # so that n > 0 starts at 1
            low, high = _constant(small), _constant(large)
            if large is not None and large.kind == "sym" and low is not None and low < math.inf:
                yield Bound(large.text, Range(low=low + margin, stated=True), statement)
            if small is not None and small.kind == "sym" and high is not None and high > -math.inf:
                yield Bound(small.text, Range(high=high - margin, stated=True), statement)


def inequalities(statements: Iterable[Statement], names: frozenset[str], fewest: int = 2) -> list[Node]:
    """The inequalities among at least `fewest` of `names`. On the same names, the first statement decides."""
    found: list[Node] = []
    speaker: dict[frozenset[str], Statement] = {}
    for other in statements:
        for relation, left, right in zip(other.relations, other.sides, other.sides[1:], strict=False):
            if relation in INEQUALITIES and left.tree and right.tree:
                free, plain = left.tree.free | right.tree.free, left.tree.kinds | right.tree.kinds <= _PLAIN
                if (
                    plain
                    and len(free) >= fewest
                    and free <= names
                    and speaker.setdefault(free, other) is other
                ):
                    found.append(Node("rel", (left.tree, right.tree), relation))
    return found

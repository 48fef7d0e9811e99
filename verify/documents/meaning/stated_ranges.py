"""Ranges that a document states: x > 0, 0 < p < 1, n ∈ ℕ, t ∈ [0, π]."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.latex.notation import INEQUALITIES
from workings.derivations.formulas.latex.tree import Node
from workings.derivations.formulas.sorts import Scalar
from workings.numeric.evaluation.balls.nearest import nearest
from workings.verify.documents.assertions import Assertion, ChainSide

_PLAIN = frozenset({"sym", "subscript", "num", "add", "neg", "mul", "div", "pow", "abs", "sqrt", "pi"})
_SETS = {
    "@double R": Scalar(stated=True),
    "@double N": Scalar(1, math.inf, whole=True, stated=True),
    "@double Z": Scalar(-2, math.inf, whole=True, stated=True),
}
IN_WORDS = {
    "positive": Scalar(low=1e-9, stated=True),
    "nonnegative": Scalar(low=0, stated=True),
    "negative": Scalar(high=-1e-9, stated=True),
    "integer": Scalar(1, whole=True, stated=True),
}


class StatedRange(NamedTuple):
    """A range for one name."""

    name: str
    allowed: Scalar
    statement: Assertion


def _constant(node: Node | None) -> float | None:
    if node is None or node.free or not node.kinds <= _PLAIN | {"infinity"}:
        return None
    return None if math.isnan(value := nearest(converted(node), {})) else value


def _set(side: ChainSide) -> Scalar | None:
    texts = [piece.text for piece in side.pieces]
    if texts and texts[0] in _SETS:
        marks = set(texts[1:]) - set("^_{}")
        positive = marks and marks <= set("+>≥0")
        if positive:
            return replace(_SETS[texts[0]], low=int(texts[0] != "@double R"))
        return None if marks else _SETS[texts[0]]
    if texts.count(",") == 1 and texts[0] in "([" and texts[-1] in ")]":
        comma = texts.index(",")
        low, high = (
            _constant(ChainSide(part, side.habits).tree)
            for part in (side.pieces[1:comma], side.pieces[comma + 1 : -1])
        )
        return Scalar(-math.inf if low is None else low, math.inf if high is None else high, stated=True)
    return None


def bounds_of(statement: Assertion) -> Iterator[StatedRange]:
    """The ranges that a statement gives."""
    for relation, left, right in zip(statement.relations, statement.sides, statement.sides[1:], strict=False):
        if relation == "∈" and left.tree is not None and left.tree.kind == "sym":
            if (allowed := _set(right)) and allowed.low < allowed.high:
                yield StatedRange(left.tree.text, allowed, statement)
        elif relation in INEQUALITIES:
            small, large = (left.tree, right.tree) if relation in "<≤" else (right.tree, left.tree)
            margin = 1e-9 * (relation in "<>")  # so that n > 0 starts at 1
            low, high = _constant(small), _constant(large)
            if large is not None and large.kind == "sym" and low is not None and low < math.inf:
                yield StatedRange(large.text, Scalar(low=low + margin, stated=True), statement)
            if small is not None and small.kind == "sym" and high is not None and high > -math.inf:
                yield StatedRange(small.text, Scalar(high=high - margin, stated=True), statement)


def inequalities(statements: Iterable[Assertion], names: frozenset[str], fewest: int = 2) -> list[Node]:
    """The inequalities among `names`, but for a mere range of fewer than `fewest`.

    On the same names, the first statement decides.
    """
    found: list[Node] = []
    speaker: dict[frozenset[str], Assertion] = {}
    for other in statements:
        for relation, left, right in zip(other.relations, other.sides, other.sides[1:], strict=False):
            if relation in INEQUALITIES and left.tree and right.tree:
                free, plain = left.tree.free | right.tree.free, left.tree.kinds | right.tree.kinds <= _PLAIN
                is_a_range = len(free) < fewest and (not free or "sym" in (left.tree.kind, right.tree.kind))
                if plain and not is_a_range and free <= names and speaker.setdefault(free, other) is other:
                    found.append(Node("rel", (left.tree, right.tree), relation))
    return found

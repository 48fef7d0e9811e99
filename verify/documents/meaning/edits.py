"""The small edits that could mend a step, the likeliest first."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from workings.derivations.formulas.latex.tree import (
    ONE,
    PI,
    TWO,
    Node,
    Unreadable,
    div,
    function,
    mul,
    neg,
    nodes_of,
    number,
    power,
)
from workings.verify.documents.meaning.changes import (
    IN_DEFINITIONS,
    POWER_OF_TEN,
    STAGES,
    WRITE,
    changes_to,
    leaves_of,
    places_in,
)
from workings.verify.documents.meaning.context import Fact
from workings.verify.documents.meaning.expansions import Pair, substituted
from workings.verify.documents.meaning.trials import Trial

MAX_EDITS = 500
FACTOR = "a factor of {new} is missing"
_CONSTANTS = ((1, ONE), (math.pi, PI), (1 / math.pi, div(ONE, PI)), (math.sqrt(2), function("sqrt", TWO)))


class Edit(NamedTuple):
    """A change to one side of a step."""

    wording: str  # with {old} and {new} for the parts
    old: Node
    new: Node
    side: int
    sides: Pair  # the step afterwards
    around: Node | None = None  # the part that holds `old`
    within: Fact | None = None  # the definition that is changed, if no side is


def _candidates(trial: Trial, blamed: int | None) -> Iterator[Edit]:
    sides, leaves = trial.written, leaves_of(trial.written)
    order = (0, 1) if blamed == 0 else (1, 0)
    yield from _factor(trial, order[0], tens=True)
    turns = [(side, kinds) for kinds in STAGES for side in order]
    for side, kinds in turns if blamed is None else sorted(turns, key=lambda turn: turn[0] != blamed):
        for change, place in changes_to(sides[side], sides[1 - side], kinds, leaves):
            yield _edit(*change, side, sides, place.put(change[2]))._replace(around=place.parent)
        if kinds is STAGES[1] and side == order[blamed is None]:
            yield from _factor(trial, order[0], tens=False)
    yield from _lost_sums(trial, order[0])


def _lost_sums(trial: Trial, side: int) -> Iterator[Edit]:
    """A sum put back over an index that a side leaves free."""
    tree = trial.written[side]
    for ends in dict.fromkeys(node.args[1:] for node in trial.model.of_kind("sum", "prod")):
        for place in places_in(tree, None, lambda new: new, False) if tree.mentions(ends[0].text) else ():
            if place.node.mentions(ends[0].text) and not (place.parent and place.parent.kind == "sym"):
                new = Node("sum", (place.node, *ends))
                yield _edit(
                    "a sum is missing before {old}", place.node, new, side, trial.written, place.put(new)
                )


def _in_definitions(trial: Trial) -> Iterator[Edit]:
    """Edits to a definition that the step relies on."""
    leaves = leaves_of(trial.trees)
    for name, fact in trial.uses.items():
        if fact.value.size >= 8 and fact.statement.passage.topic >= 0:
            for (wording, old, new), place in changes_to(fact.value, ONE, IN_DEFINITIONS, leaves):
                sides, _ = substituted(
                    trial.written, trial.uses | {name: fact._replace(value=place.put(new))}
                )
                yield Edit(wording, old, new, 0, sides, place.parent, fact)


def _edit(wording: str, old: Node, new: Node, side: int, sides: Pair, tree: Node) -> Edit:
    return Edit(wording, old, new, side, (sides[0], tree) if side else (tree, sides[1]))


def _factor(trial: Trial, side: int, tens: bool) -> Iterator[Edit]:
    """A factor of a whole side: a power of ten, or else a letter or a simple fraction."""
    result, tree = trial.result, trial.written[side]
    ratios = result.left / result.right if side else result.right / result.left
    ratio = float(np.real(np.broadcast_to(ratios, result.differ.shape)[np.argmax(result.differ)]))
    if not 1e-40 < abs(ratio) < 1e40:
        return
    factors = []
    if tens and (exponent := round(math.log10(abs(ratio)))):
        steps = number(abs(exponent))
        factors.append(
            number(10) if exponent == 1 else power(number(10), steps if exponent > 0 else neg(steps))
        )
    for letter in leaves_of(trial.written) if not tens else ():
        if letter.text in (trial.odd or trial.atoms[0]):
            yield _edit(FACTOR, tree, letter, side, trial.written, mul(letter, tree))
            yield _edit(FACTOR, tree, div(ONE, letter), side, trial.written, div(tree, letter))
    for size, unit in _CONSTANTS if not tens and (trial.model.free or not result.rounded) else ():
        fraction = Fraction(abs(ratio) / size).limit_denominator(12)
        if 0 < fraction.numerator <= 12 and (fraction != 1 or unit != ONE or ratio < 0):
            top = mul(*(part for part in (number(fraction.numerator), unit) if part != ONE))
            factors.append(top if fraction.denominator == 1 else div(top, number(fraction.denominator)))
    for factor in factors:
        factor = neg(factor) if ratio < 0 else factor
        yield _edit(
            POWER_OF_TEN if tens else FACTOR,
            tree,
            factor,
            side,
            trial.written,
            mul(factor, tree),
        )


def _replacements(trial: Trial, strangers: set[str]) -> Iterator[Edit]:
    """A small part with letters that appear from nowhere, exchanged for a part of the other side."""
    sides = trial.written
    for place in places_in(sides[1], None, lambda new: new, False):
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

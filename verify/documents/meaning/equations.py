"""The values that one statement gives to names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.calculus import is_mark
from workings.derivations.formulas.latex.tokens import Source, Token, tokenise
from workings.derivations.formulas.latex.tree import (
    TWO,
    Node,
    base_of,
    function,
    has_unknown_notation,
    nodes_of,
)
from workings.verify.documents.assertions import Assertion, assertions_of
from workings.verify.documents.meaning.entries import equations_in
from workings.verify.documents.meaning.isolation import isolated
from workings.verify.documents.source.passages import Passage, Placement

LAST_SIDES = 3  # of a chain, which each give its name a value
LARGEST_SOLVED = 120  # nodes
_PLACING = (("near",), ("about",), ("around",))
FIXED = re.compile(r"(bold [01I]|double [A-Z1])(_|$)")  # an identity, a zero or a set of numbers
_INDEX_LETTERS = frozenset("ijklmnt")

# What authors use without defining it. A document's own definition comes first.
_STANDARD = r"""
\mathcal{N}(x; m, v) = \frac{1}{\sqrt{2 \pi v}} \exp(-\frac{(x-m)^2}{2 v}) \\
\mathcal{N}(x | m, v) = \frac{1}{\sqrt{2 \pi v}} \exp(-\frac{(x-m)^2}{2 v}) \\
\mathrm{Gam}(x; a, b) = \frac{b^a}{\Gamma(a)} x^{a-1} e^{-b x} \\
\mathrm{Gamma}(x; a, b) = \frac{b^a}{\Gamma(a)} x^{a-1} e^{-b x} \\
\mathrm{Bet}(x; a, b) = \frac{x^{a-1} \cdot (1-x)^{b-1}}{B(a, b)} \\
\mathrm{Beta}(x; a, b) = \frac{x^{a-1} \cdot (1-x)^{b-1}}{B(a, b)} \\
\mathrm{Exp}(x; r) = r e^{-r x} \\
\mathrm{Bin}(k; n, p) = \binom{n}{k} p^k \cdot (1-p)^{n-k} \\
\mathrm{Poiss}(k; r) = \frac{r^k e^{-r}}{k!} \\
\mathrm{Poisson}(k; r) = \frac{r^k e^{-r}}{k!} \\
\delta_{ij} = \max(0, 1 - |i - j|) \\
H_n = \sum_{k=1}^n \frac{1}{k}
"""


class Equation(NamedTuple):
    """An equation that gives `name` a value."""

    name: Node
    value: Node
    statement: Assertion
    partial: bool = False  # it holds on a part of the range only, as one case of several does
    solved: bool = False  # the author did not write it with `name` alone on one side
    entry: int = 0  # of an equation between matrices

    @property
    def is_standard(self) -> bool:
        """Whether it is common knowledge, and stands nowhere in the document."""
        return self.statement.passage.topic < 0


def is_name(node: Node) -> bool:
    """Whether a side names a quantity, as σ², f(x), E[X] and dy/dx do, and computes nothing."""
    if node.kind in ("pow", "deriv", "neg") or (node.kind == "fn" and node.text in ("ln", "abs", "gradient")):
        return is_name(node.args[0]) and (node.kind != "pow" or node.args[1] == TWO)
    if node.kind == "apply" and has_unknown_notation(node.args[0]):
        return node.size <= 3  # a ket is a name, and an operator on a formula is not
    return node.kind in ("sym", "apply") or (node.kind in ("mean", "cov") and node.size <= 5)


def pattern_of(node: Node) -> tuple[str, str, int] | None:
    """What f(x) and f(2a), or x_i and x_j, have in common."""
    if node.kind == "apply":
        return node.args[0].text, node.text, len(node.args)
    return (base_of(node), "_", len(node.args)) if node.kind == "sym" and node.args else None


def parameters_of(name: Node, value: Node) -> tuple[Node, ...]:
    """The arguments of a name, if it is defined for all their values."""
    given = name.args[1:]
    if name.kind == "sym":
        general = all(item.text in _INDEX_LETTERS and value.mentions(item.text) for item in given)
    else:
        general = all(arg.kind == "sym" and value.mentions(arg.text) for arg in given)
        general &= not (value.kind == "deriv" and value.args[0] in given)  # an operator on the function x
    return given if general and len(set(given)) == len(given) else ()


def equations_of(statement: Assertion) -> Iterator[Equation]:
    """What a statement gives a value to."""
    if _is_a_place(statement):
        return
    trees = [side.tree for side in statement.sides]
    start = 0
    for equal, run in groupby(statement.relations, key=lambda relation: relation in "=≔≈"):
        end = start + len(list(run))
        sides, start = trees[start : end + 1], end
        for place, name in enumerate(sides if equal else ()):
            if name is None or not can_be_set(name) or (place and not is_name(name)):
                continue
            values = [value for value in reversed(sides) if value is not None and value is not name][
                :LAST_SIDES
            ]
            for value in values:
                turned = sides.index(value) < place and "≔" not in statement.relations
                yield from (fact._replace(solved=turned) for fact in _by_cases(name, value, statement))


def _is_a_place(statement: Assertion) -> bool:
    """Whether it says where a formula is expanded, and gives no value."""
    return statement.passage.kind is Placement.INLINE and statement.passage.lead[-1:] in _PLACING


def can_be_set(name: Node) -> bool:
    """Whether something is an unknown. A d, a set of numbers, and a bold 0, 1 or I are none."""
    return bool(name.free) and not (name.kind == "sym" and (is_mark(name) or FIXED.match(name.text)))


def _by_cases(name: Node, value: Node, statement: Assertion) -> Iterator[Equation]:
    for case in value.args[::2] if value.kind == "cases" else (value,):
        if name.kind == "sym" and name.text in case.free:
            continue
        is_density = statement.passage.topic < 0 and name.kind == "apply"
        partial = case is not value or any(map(_narrows, statement.conditions)) or is_density
        yield Equation(name, case, statement, partial)
        if name.kind == "pow" and name.args[1] == TWO and name.args[0].kind == "sym":
            yield from _by_cases(name.args[0], function("sqrt", case), statement)


def _narrows(condition: Assertion) -> bool:
    """Whether a remark beside an equation may keep it to a part of a range. A set of indices does not."""
    opens = [piece.text for piece in condition.sides[-1].pieces[:1]]
    return condition.relations != ["∈"] or opens in (["["], ["("])


def solutions(statement: Assertion) -> list[Equation]:
    """A chain's ends, or its last two sides, solved for each unknown."""
    trees = [side.tree for side in statement.sides]
    if not statement.relations or set(statement.relations) - {"=", "≔"} or statement.chain.doubtful:
        return []
    if _is_a_place(statement):
        return []
    found: dict[tuple[int, Node], Node] = {}
    for left in dict.fromkeys([trees[-2], trees[0]]):
        if left and trees[-1] and left.size + trees[-1].size <= LARGEST_SOLVED:
            with suppress(Unreadable):
                found |= _solved_by_entry(left, trees[-1])
    return [
        Equation(name, value, statement, solved=True, entry=entry)
        for (entry, name), value in found.items()
        if can_be_set(name)
    ]


def _solved_by_entry(left: Node, right: Node) -> Iterator[tuple[tuple[int, Node], Node]]:
    for entry, sides in enumerate(equations_in(left, right)):
        stated = [(a, b) for a, b in (sides, sides[::-1]) if a not in (left, right) and a not in nodes_of(b)]
        given = {name: value for name, value in stated if is_name(name)}
        yield from (((entry, name), value) for name, value in (given | isolated(*sides)).items())


@cache
def standard() -> dict[object, list[Equation]]:
    """The definitions that are common knowledge, by their pattern."""
    source = Source(Path(), _STANDARD)
    passage = Passage(Placement.DISPLAY, Token("", 0, source), tokenise(_STANDARD, source), (), -1)
    facts = (fact for statement in assertions_of([passage], []) for fact in equations_of(statement))
    return {pattern_of(fact.name): [fact] for fact in facts}


def by_convention(name: Node, value: Node) -> Equation:
    """An equation that no document needs to state."""
    return next(iter(standard().values()))[0]._replace(name=name, value=value, partial=False)


def is_instance(node: Node, fact: Equation) -> bool:
    """Whether an equation holds for all arguments, and so gives `node` a value."""
    return pattern_of(node) == pattern_of(fact.name) and bool(parameters_of(fact.name, fact.value))


def instance(fact: Equation, node: Node) -> Equation:
    """A general definition, at the arguments of `node`."""
    pairs = [(old, new) for old, new in zip(fact.name.args[1:], node.args[1:], strict=True) if old != new]
    bindings = [part for pair in pairs for part in pair]
    value = (
        Node("at", (fact.value, *bindings), "index" if node.kind == "sym" else "") if pairs else fact.value
    )
    return fact._replace(name=node, value=value)

"""Ways to put the document's definitions into a step."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from workings.derivations.formulas.latex.notation import ORDERS
from workings.derivations.formulas.latex.tree import ONE, ZERO, Node, base_of, nodes_of
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.knowledge import Equation, Knowledge, is_name

MAX_SIZE = 1_500  # of a step with its definitions put in
ROUNDS = 4  # of definitions within definitions
RANKS = 3  # rival definitions of one name
MAX_ODD = 3  # letters on one side only
Pair = tuple[Node, Node]
Uses = dict[Node, Equation]


class Expansion(NamedTuple):
    """Two sides with definitions put in."""

    trees: Pair
    uses: Uses
    shared: bool = False  # some definition is of a name that both sides have


def substituted(sides: Pair, uses: Uses) -> tuple[Pair, Uses]:
    """The sides with names given their values, and so on in those values; and the definitions that took."""
    taken: Uses = {}
    names = frozenset().union(*(name.free for name in uses))

    def replaced(node: Node, values: Uses, bound: frozenset[str]) -> Node:
        if names.isdisjoint(node.free):
            return node
        fact = values.get(node)
        if fact and not (node.kind == "sym" and node.text in bound):
            taken[node] = fact
            rest = {name: other for name, other in values.items() if other is not fact}
            return replaced(fact.value, rest, bound) if rest else fact.value
        if node.kind == "sym":
            return node
        if node.kind in ("deriv", "antideriv") and node.args[1] in values and node.args[1].text not in bound:
            variable = node.args[1]
            inside = replaced(node, values, bound | {variable.text})
            return Node("at", (inside, variable, replaced(variable, values, bound)))
        inner = bound.union(variable.text for variable in node.variables())
        args = []
        for place, arg in enumerate(node.args):
            fixed = place == 0 if node.kind == "apply" else node.binds_at(place)
            args.append(arg if fixed else replaced(arg, values, bound if place else inner))
        return node.with_args(args)

    left, right = (replaced(side, uses, frozenset()) for side in sides)
    return (left, right), taken


def expansions(written: Pair, knowledge: Knowledge, at: Assertion) -> Iterator[Expansion]:
    """Each way, the most sparing first. None is a way too."""
    yield Expansion(written, {})
    first = _defined(written, {}, False, knowledge, at)
    for rank in range(max(map(len, first.values()), default=1))[:RANKS]:
        more = {name: facts[min(rank, len(facts) - 1)] for name, facts in first.items()}
        uses: Uses = {}
        shared = False
        for turn in range(ROUNDS):
            trees, uses = substituted(written, uses | more)
            if trees[0].size + trees[1].size > MAX_SIZE:
                break
            yield Expansion(trees, uses, shared)
            if rank == turn == 0 and len(uses) > 1:
                alone = sorted(uses, key=lambda name: uses[name].statement not in knowledge.cited(at))
                yield from (Expansion(*substituted(written, {name: uses[name]})) for name in alone[:3])
            found = _defined(trees, uses, False, knowledge, at) if uses else {}
            if not found:
                found, shared = _defined(trees, uses, True, knowledge, at), True
            if not found:
                break
            more = {name: facts[0] for name, facts in found.items()}


def _defined(
    trees: Pair, used: Uses, shared: bool, knowledge: Knowledge, at: Assertion
) -> dict[Node, list[Equation]]:
    """The parts, of one side only or else of both, that the document gives a value."""

    numerical = any(
        not tree.free or any(n.kind == "num" and "." in n.text for n in nodes_of(tree)) for tree in trees
    )

    def fits(fact: Equation) -> bool:
        if fact.value in used or fact.statement is at:
            return False
        if fact.name in trees and fact.value in trees and not is_name(fact.name):
            return False  # to say it twice is no evidence
        far = fact.statement.passage.topic != at.passage.topic and not knowledge.is_local(fact.statement, at)
        far &= fact.statement not in knowledge.cited(at)
        if far and not fact.value.free and not numerical:
            return False
        # A special value for a name on both sides could hide a slip, so it must be stated close by.
        in_topic = bool(fact.value.free) and not far
        return not shared or in_topic or knowledge.is_local(fact.statement, at)

    found = {}
    for tree, other in (trees, trees[::-1]):
        theirs = nodes_of(other)
        for node in nodes_of(tree):
            if not node.free or (node.kind == "sym" and node.text not in tree.free) or node in used:
                continue
            if (node.text in other.free if node.kind == "sym" else node in theirs) != shared:
                continue
            if facts := list(filter(fits, knowledge.definitions(node, at))):
                known = other.free if tree == node else other.free | tree.free
                found[node] = sorted(facts, key=lambda fact: bool(fact.value.free - known))
    return found


def far_apart(trees: Pair) -> bool:
    """Whether the sides differ in so many letters that no reading and no cancellation will reconcile them."""
    left, right = ({name.removeprefix("bold ")[0] for name in tree.free} for tree in trees)
    return len(left ^ right) > MAX_ODD


def cannot_hold(trees: Pair) -> bool:
    """Whether one side depends on a plain symbol that the other lacks, so that no evaluation is needed."""
    kinds = trees[0].kinds | trees[1].kinds
    if not kinds.isdisjoint(("trace", "det", "abs", "dots", "pi")):
        return False
    constants = (*ORDERS, *(("C", "c") if "antideriv" in kinds else ()))
    for tree, other in (trees, trees[::-1]):
        if exposed := [n for n in _exposed(tree) if n.text not in other.free and n.text not in constants]:
            # Accents, primes and subscripts make kin of a letter, which the meaning may relate to it.
            letters = Counter(_letter(node) for side in trees for node in side.walk() if node.kind == "sym")
            if any(letters[_letter(node)] == 1 and _letter(node) not in "ijI" for node in exposed):
                return True
    return False


def _letter(node: Node) -> str:
    return "".join(filter(str.isalpha, base_of(node).removeprefix("bold ")))


def _exposed(node: Node) -> Iterator[Node]:
    """The symbols that certainly affect a node's value, unless they also stand elsewhere."""
    if node.kind == "sym":
        yield node
    elif node.kind in ("add", "neg", "apply", "mean") or (node.kind == "fn" and len(node.args) == 1):
        for arg in node.args[:1] if node.kind == "apply" else node.args:
            yield from _exposed(arg)
    elif node.kind in ("mul", "div", "pow") and not any(map(_may_absorb, node.args)):
        for arg in node.args[: 1 if node.args[0] == ONE and node.kind == "pow" else None]:
            yield from _exposed(arg)


def _may_absorb(node: Node) -> bool:
    """Whether a factor or an exponent may be 0, as 0, n - n and ln 1 are."""
    if node.kind in ("sym", "num"):
        return node == ZERO
    return not node.kinds.isdisjoint(("add", "sum", "int", "deriv")) or (not node.free and bool(node.args))

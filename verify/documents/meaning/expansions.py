"""Ways to put the document's definitions into a step."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from workings.derivations.formulas.latex.notation import ORDERS
from workings.derivations.formulas.latex.tree import ONE, ZERO, Node, base_of, nodes_of
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.congruence import Pair, varying
from workings.verify.documents.meaning.equations import Equation, by_convention, can_be_set, is_name
from workings.verify.documents.meaning.guessed_shapes import DIMENSION_LETTERS, letter_of
from workings.verify.documents.meaning.knowledge import Knowledge, Reach
from workings.verify.documents.meaning.slopes import undotted
from workings.verify.documents.meaning.usual_values import commutators, usual_values

MAX_SIZE = 1_500  # of a step with its definitions put in
ROUNDS = 4  # of definitions within definitions
RANKS = 5  # rival definitions of one name
LOPSIDED = 3  # ways that are tried though they leave an unknown on one side only
MAX_STATES = 14  # sets of definitions that the search puts in
# What a definition costs in the search, where each unknown on one side only costs 1.
_COSTS = {Reach.LOCAL: 0.1, Reach.CITED: 0.1, Reach.TOPIC: 0.3, Reach.CHAPTER: 0.6, Reach.FAR: 0.8}
_RIVAL, _SHARED, _SOLVED = 0.15, 0.3, 0.4
MAX_ODD = 3  # letters on one side only
_BRANCHED = frozenset({"asin", "acos", "atan", "acosh"})
_CONVENTIONAL = frozenset({"i", "j", "I", "C", "c", "const", "O", "o", "δ", ""})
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
    visits = count()  # definitions that hold each other would grow without bound; a tree so large is dropped

    def replaced(node: Node, values: Uses, bound: frozenset[str]) -> Node:
        if names.isdisjoint(node.free) or next(visits) > 2 * MAX_SIZE:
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
    """Each way, the most sparing first. None is a way too. Each is followed by what needs no stating."""
    for way in _ways(written, knowledge, at):
        yield way
        usual = usual_values(way.trees) | commutators(written)  # in a definition, [A, B] may be blocks
        if laws := {name: by_convention(name, value) for name, value in usual.items()}:
            yield Expansion(*substituted(written, laws | way.uses), way.shared)


def _ways(written: Pair, knowledge: Knowledge, at: Assertion) -> Iterator[Expansion]:
    """The search is for sides with the same unknowns. Ways that leave some on one side only come last."""
    yield Expansion(written, {})
    search, others = _Search(written, knowledge, at), []
    if search.is_hopeless():
        return
    for way in search.best_first():
        if gap(way.trees):
            others.append(way)
        else:
            yield way
    rest = (way for way in [*others, *search.all_at_once()] if may_cancel(way.trees))
    yield from sorted(rest, key=lambda way: gap(way.trees))[:LOPSIDED]


@lru_cache(maxsize=4096)
def unknowns(tree: Node) -> frozenset[str]:
    """The free names of a tree. The terms of a sequence that is summed are one name."""
    if "subscript" not in tree.kinds or tree.kinds.isdisjoint(("sum", "prod", "at")):
        return tree.free
    nodes = nodes_of(tree)
    bound = [variable.text for node in nodes for variable in node.variables()]
    terms = {node for node in nodes if node.kind == "sym" and any(map(node.mentions, bound)) and node.args}
    return tree.free.difference(node.text for node in terms).union(f"{base_of(node)}_" for node in terms)


def gap(trees: Pair) -> int:
    """How many unknowns only one side has."""
    return len(_odd(trees))


def _odd(trees: Pair) -> frozenset[str]:
    """Beside a derivative, ẋ is no other unknown than x, and the variable may be on one side only."""
    odd = unknowns(trees[0]) ^ unknowns(trees[1])
    if not odd or "deriv" not in trees[0].kinds | trees[1].kinds:
        return odd
    moving = {undotted(name) for tree in trees for name in tree.free if undotted(name) != name}
    left, right = (frozenset(map(undotted, unknowns(varying(tree, moving)))) for tree in trees)
    variables = (node.args[1].text for tree in trees for node in nodes_of(tree) if node.kind == "deriv")
    return (left ^ right).difference(variables)


def may_cancel(trees: Pair) -> bool:
    """Whether each unknown that only one side has stands twice, or may be no unknown at all."""
    odd = _odd(trees)
    nodes = [node for tree in trees for node in tree.walk()]
    ranged = (node for node in nodes if node.kind in ("sum", "prod", "int"))
    limits = frozenset[str]().union(*(end.free for node in ranged for end in node.args[2:]))
    counts = Counter(_stem(node) for node in nodes if node.kind == "sym")
    lone = (node for node in nodes if node.kind == "sym" and node.text in odd - limits)
    sized = not (trees[0].kinds | trees[1].kinds).isdisjoint(("trace", "det", "abs"))
    excused = _CONVENTIONAL | DIMENSION_LETTERS if sized else _CONVENTIONAL
    return all(counts[_stem(node)] > 1 or _letter(node) in excused for node in lone)


def _stem(node: Node) -> str:
    """A name without the marks that may make it a mean, a slope or a term of another."""
    return _letter(node) + "".join(item.text for item in node.args[1:] if item.kind == "num")


class _Search:
    def __init__(self, written: Pair, knowledge: Knowledge, at: Assertion) -> None:
        self.written, self.knowledge, self.at = written, knowledge, at
        self._definitions = cache(partial(knowledge.definitions, at=at))
        self._parts = cache(self._parts_defined)
        self._reach = cache(partial(knowledge.reach, at=at))

    def is_hopeless(self) -> bool:
        """Whether a side is a name that the document has not had before, and that nothing defines."""
        return any(
            side.kind == "sym" and self.knowledge.is_new(side, self.at) and not self._definitions(side)
            for side, other in (self.written, self.written[::-1])
            if all(_letter(node) != _letter(side) for node in nodes_of(other) if node.kind == "sym")
        )

    def best_first(self) -> Iterator[Expansion]:
        """One definition at a time: the nearest ones, and those that bring the sides closest."""
        queue: list[tuple[float, int, float, Uses, bool]] = [(0, 0, 0, {}, False)]
        seen: set[frozenset[tuple[Node, Node]]] = set()
        for _ in range(MAX_STATES):
            if not queue:
                return
            *_, cost, wanted, shared = heappop(queue)
            trees, uses = substituted(self.written, wanted)
            if trees[0].size + trees[1].size > MAX_SIZE:
                continue
            if self._hides(uses):
                continue
            if uses:
                yield Expansion(trees, uses, shared)
            for name, facts, on_both in self._defined(trees, uses):
                for rank, fact in enumerate(facts[:RANKS]):
                    more = {**uses, name: fact}
                    if (key := frozenset((it, used.value) for it, used in more.items())) not in seen:
                        seen.add(key)
                        spent = cost + self._cost(fact) + _RIVAL * rank + _SHARED * on_both
                        promise = spent + _gap_after(trees, fact)
                        heappush(queue, (promise, len(seen), spent, more, shared or on_both))

    def all_at_once(self) -> Iterator[Expansion]:
        """Every name by its latest definition, and so on, as the sides may first grow apart."""
        trees, uses, shared = self.written, Uses(), False
        for _ in range(ROUNDS):
            found = [
                (name, facts[0], on_both)
                for name, facts, on_both in self._defined(trees, uses)
                if not facts[0].solved
            ]
            more = {name: fact for name, fact, on_both in found if not on_both}
            if not more:
                more, shared = {name: fact for name, fact, _ in found}, True
            trees, uses = substituted(self.written, uses | more)
            if not more or trees[0].size + trees[1].size > MAX_SIZE or self._hides(uses):
                return
            yield Expansion(trees, uses, shared)

    def _hides(self, uses: Uses) -> bool:
        """Whether a name that both sides come to have gets a special value from afar. It may hide a slip."""
        for name, fact in uses.items() if len(uses) > 1 else ():
            if fact.value.size == 1 and not self.knowledge.is_local(fact.statement, self.at):
                others = {other: used for other, used in uses.items() if other != name}
                if all(name in nodes_of(tree) for tree in substituted(self.written, others)[0]):
                    return True
        return False

    def _cost(self, fact: Equation) -> float:
        return _COSTS[self._reach(fact.statement)] + _SOLVED * fact.solved

    def _defined(self, trees: Pair, used: Uses) -> Iterator[tuple[Node, list[Equation], bool]]:
        """The parts that the document gives a value, and whether both sides have each."""
        numerical = any(map(_is_numerical, trees))
        left, right = map(self._parts, trees)
        for node in left | right:
            on_both = node in left and node in right
            facts = [it for it in self._definitions(node) if self._fits(it, trees, used, on_both, numerical)]
            if node in used or not facts:
                continue
            known = frozenset[str]().union(*(tree.free for tree in trees if tree != node))
            yield node, sorted(facts, key=lambda fact: not fact.value.free <= known), on_both

    def _parts_defined(self, tree: Node) -> dict[Node, None]:
        free = (
            node for node in nodes_of(tree) if node.free and (node.kind != "sym" or node.text in tree.free)
        )
        return dict.fromkeys(filter(self._definitions, free))

    def _fits(self, fact: Equation, trees: Pair, used: Uses, shared: bool, numerical: bool) -> bool:
        if fact.value in used or fact.statement is self.at:
            return False
        if fact.name in trees and fact.value in trees and not is_name(fact.name):
            return False  # to say it twice is no evidence
        alike = (it for it in used.values() if it.statement is fact.statement and it.entry == fact.entry)
        if any(it.solved or fact.solved for it in alike):
            return False
        if fact.solved and not fact.value.kinds & _BRANCHED <= self.written[0].kinds | self.written[1].kinds:
            return False  # it would choose a branch that the author has not
        reach = self._reach(fact.statement)
        general = can_be_set(fact.value)  # and no special value, as 0 and I are
        if reach > Reach.TOPIC and (fact.solved or not (general or numerical)):
            return False
        if not shared or reach is Reach.LOCAL:
            return True
        if fact.solved:
            return reach is Reach.CITED or fact.statement is self.at.previous
        # A special value for a name on both sides could hide a slip, so it must be stated close by.
        return general and fact.value.size > 1 and reach <= Reach.TOPIC


@lru_cache(maxsize=4096)
def _is_numerical(tree: Node) -> bool:
    return not tree.free or any(node.kind == "num" and "." in node.text for node in nodes_of(tree))


def _gap_after(trees: Pair, fact: Equation) -> int:
    """About how many unknowns one side alone has, once a definition is put in."""
    name, value = fact.name, unknowns(fact.value)
    head = letter_of(name)
    gone = {head.text, f"{base_of(head)}_"} if head.kind == "sym" else set()
    left, right = (
        value
        if tree == name
        else (unknowns(tree) - gone) | value
        if name in nodes_of(tree)
        else unknowns(tree)
        for tree in trees
    )
    return len(left ^ right)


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

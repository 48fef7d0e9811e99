"""Look for a reading and a use of the context under which a step holds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, islice
from typing import NamedTuple

from workings.verify.documents.evaluation.arrays import TooCostly
from workings.verify.documents.grammar.cursor import Reading
from workings.verify.documents.grammar.statements import Side, Statement
from workings.verify.documents.grammar.tree import Node, Unreadable, nodes_of
from workings.verify.documents.meaning.context import Fact, is_name
from workings.verify.documents.meaning.lowering import INDEPENDENT
from workings.verify.documents.meaning.substitution import Pair, Uses, substituted
from workings.verify.documents.meaning.trials import Premise, Setting, Trial

MAX_ALTERNATIVES = 12  # single departures from the usual reading
MAX_COMBINED = 40  # readings with several
MAX_USES = 10  # ways to use the definitions
MAX_SIZE = 1_500  # of a side with its definitions put in
ROUNDS = 4
RANKS = 3  # rival definitions of one name


class Expansion(NamedTuple):
    """Two sides with definitions put in."""

    trees: Pair
    uses: Uses
    shared: bool


@dataclass
class Search:
    """The trials of one step. `found` is the one that holds, if any does."""

    setting: Setting
    sides: tuple[Side, Side]
    failed: list[Trial] = field(default_factory=list)
    found: Trial | None = None
    obstacle: str = ""  # why the usual reading has no value
    offered: dict[str, None] = field(default_factory=dict)
    _seen: set[object] = field(default_factory=set)

    def run(self) -> Trial | None:
        """Try the usual reading, then each single departure from it."""
        if self._reading(frozenset(), MAX_USES):
            return self.found
        for alternative in list(self._alternatives())[:MAX_ALTERNATIVES]:
            if self._reading(frozenset({alternative}), 3):
                break
        return self.found

    def exhaust(self) -> bool:
        """Try departures in combination too. False if there are too many to rule out."""
        alternatives = list(self._alternatives())
        sets = [frozenset(alternatives), *(frozenset({one}) for one in alternatives)]
        sets += islice(
            (frozenset(some) for size in (2, 3) for some in combinations(alternatives, size)), MAX_COMBINED
        )
        any(self._reading(taken, 3) for taken in sets)
        return len(alternatives) <= MAX_ALTERNATIVES

    def _alternatives(self) -> Iterator[str]:
        around = self.setting.context.around(self.setting.statement) if INDEPENDENT in self.offered else []
        words = {word for other in (*around, self.setting.statement) for word in other.passage.lead}
        independent = not words.isdisjoint(("independent", "independence", "uncorrelated"))
        return (one for one in self.offered if one != INDEPENDENT or independent)

    def _reading(self, taken: frozenset[str], limit: int) -> bool:
        if taken in self._seen:
            return False
        self._seen.add(taken)
        reading = Reading(taken, self.offered)
        left, right = (side.read(reading) for side in self.sides)
        if left is None or right is None:
            return False
        try:
            return any(
                self.attempt(reading, (left, right), way)
                for way in islice(self._expansions((left, right)), limit)
            )
        except TooCostly:
            raise
        except Unreadable:  # a definition nests too deep
            return False

    def attempt(
        self, reading: Reading, written: Pair, way: Expansion, premise: Premise | None = None
    ) -> bool:
        """Make one trial, and say whether it holds."""
        try:
            trial = Trial(self.setting, reading, written, *way, premise)
            holds = trial.result.holds
        except TooCostly:
            raise
        except Unreadable as error:
            self.obstacle = self.obstacle or ("" if way.uses or reading.taken or premise else str(error))
            return False
        if holds:
            self.found = trial
        else:
            self.failed.append(trial)
        return holds

    def _expansions(self, written: Pair) -> Iterator[Expansion]:
        """Ways to put in definitions, the most sparing first."""
        seen = {written}
        if not _hopeless(written):
            yield Expansion(written, {}, False)
        for expansion in self._all_expansions(written):
            if expansion.trees not in seen and not _hopeless(expansion.trees):
                seen.add(expansion.trees)
                yield expansion

    def _all_expansions(self, written: Pair) -> Iterator[Expansion]:
        first = self._defined(written, {}, shared=False)
        for rank in range(max(map(len, first.values()), default=1))[:RANKS]:
            more = {name: facts[min(rank, len(facts) - 1)] for name, facts in first.items()}
            uses: Uses = {}
            shared = False
            for round_ in range(ROUNDS):
                trees, uses = substituted(written, uses | more)
                if trees[0].size + trees[1].size > MAX_SIZE:
                    break
                yield Expansion(trees, uses, shared)
                if rank == round_ == 0 and len(uses) > 1:
                    for name in islice(uses, 3):
                        yield Expansion(*substituted(written, {name: uses[name]}), False)
                found = self._defined(trees, uses, shared=False)
                if not found:
                    found, shared = self._defined(trees, uses, shared=True), True
                if not found:
                    break
                more = {name: facts[0] for name, facts in found.items()}

    def _defined(self, trees: Pair, used: Uses, shared: bool) -> dict[Node, list[Fact]]:
        """The parts, of one side only or else of both, that the document gives a value."""
        context, statement = self.setting.context, self.setting.statement
        found = {}
        for tree, other in (trees, trees[::-1]):
            theirs = nodes_of(other)
            for node in nodes_of(tree):
                if not node.free or node in used or (node.kind == "sym" and node.text not in tree.free):
                    continue
                if (node.text in other.free if node.kind == "sym" else node in theirs) != shared:
                    continue
                facts = [
                    fact
                    for fact in context.definitions(node, statement)
                    if self._fits(fact, trees, used, shared)
                ]
                if facts:
                    known = other.free | (tree.free if tree != node else other.free)
                    found[node] = sorted(facts, key=lambda fact: bool(fact.value.free - known))
        return found

    def _fits(self, fact: Fact, trees: Pair, used: Uses, shared: bool) -> bool:
        context, statement = self.setting.context, self.setting.statement
        if fact.value in used or fact.statement is statement:
            return False
        if not shared:
            return True
        # A special value for a name on both sides could hide a slip, so it must be stated close by.
        if not fact.value.free:
            return context.is_local(fact.statement, statement)
        return fact.statement.passage.topic == statement.passage.topic or context.is_local(
            fact.statement, statement
        )

    def given(self, other: Statement) -> bool:
        """Try the step at points that satisfy an equation."""
        written = self.sides[0].tree, self.sides[1].tree
        if written[0] is None or written[1] is None:
            return False
        pair = written[0], written[1]
        return any(
            self.attempt(Reading(), pair, Expansion(pair, {}, False), premise)
            for premise in premises(other, pair)
        )


def premises(statement: Statement, step: Pair) -> Iterator[Premise]:
    """The equations in a statement, each with a symbol of the step that it could be solved for."""
    trees = [side.tree for side in statement.sides]
    if set(statement.relations) - {"=", "≔"}:
        return
    for left, right in dict.fromkeys([(trees[0], trees[-1]), (trees[-2], trees[-1])] if trees[1:] else []):
        if left is None or right is None or not (left.free | right.free) & (step[0].free | step[1].free):
            continue
        nodes = [node for tree in (left, right) for node in tree.walk()]
        fixed = {node.args[0].text for node in nodes if node.kind == "apply"}
        fixed |= {
            name
            for node in nodes
            if node.kind in ("sum", "prod")
            for arg in node.args
            for name in arg.free
            if arg is not node.args[0]
        }
        counts = [
            node.text
            for node in nodes
            if node.kind == "sym" and not any(i.kind == "sym" and i.text in fixed for i in node.args[1:])
        ]
        names = (left.free | right.free).intersection(counts) - fixed
        wanted = step[0].free | step[1].free
        for name in sorted(names & wanted, key=lambda name: (counts.count(name), name))[:2]:
            yield Premise((left, right), name, statement)


def _hopeless(trees: Pair) -> bool:
    """Whether one side is just a name that the other lacks."""
    for tree, other in (trees, trees[::-1]):
        head = tree.args[0] if tree.kind == "apply" else tree
        if head.kind == "sym" and is_name(tree) and not head.args and head.text not in other.free:
            if (
                head.text.isalpha()
                and head.text not in "ij"
                and "'" not in "".join(other.free)
                and "⁻" not in "".join(other.free)
            ):
                return True
    return False

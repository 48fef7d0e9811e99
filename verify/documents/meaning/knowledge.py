"""What a document says around a step: definitions, other equations and ranges."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import IntEnum, auto
from functools import cache, lru_cache

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.chains import Junction
from workings.derivations.formulas.latex.tree import (
    PI,
    Node,
    base_of,
)
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.equations import (
    Equation,
    equations_of,
    instance,
    parameters_of,
    pattern_of,
    solutions,
    standard,
)
from workings.verify.documents.meaning.glossary import Glossary
from workings.verify.documents.meaning.guessed_shapes import transposed_in, vectors_in
from workings.verify.documents.meaning.slopes import CALLED, slopes
from workings.verify.documents.meaning.stated_ranges import IN_WORDS, StatedRange, bounds_of
from workings.verify.documents.source.passages import CITES, Placement

RECENT = 3  # definitions of one name that are kept in view
SOLVED = 4  # equations before a step that are solved for its unknowns
REACH = 40  # statements that are searched for an equation or a condition
_POINTING_BACK = frozenset({"where", "with", "for", "since", "because", "here", "when", "if", "and"})


class Reach(IntEnum):
    """How far a statement is from a step."""

    LOCAL = auto()
    CITED = auto()
    TOPIC = auto()
    CHAPTER = auto()
    FAR = auto()


class Knowledge:
    """All that a document states, indexed by name."""

    def __init__(self, statements: Iterable[Assertion]) -> None:
        self.statements = list(statements)
        self._order = {statement: order for order, statement in enumerate(self.statements)}
        self._facts: dict[object, list[Equation]] = defaultdict(list)
        self._directed: dict[object, list[Equation]] = defaultdict(list)
        self._bounds: dict[str, list[StatedRange]] = defaultdict(list)
        self._directed_bounds: dict[str, list[StatedRange]] = defaultdict(list)
        self._first_seen: dict[str, int] = {}
        self._directives = [other for other in self.statements if other.passage.kind is Placement.DIRECTIVE]
        self._cited: dict[int, list[Assertion]] = {}
        self._first_letter: dict[str, int] = {}
        self._solutions = cache(solutions)
        self._solved_near = lru_cache(maxsize=4)(self._solve_near)
        self._equated: dict[str, set[frozenset[str]]] = defaultdict(set)
        self.reuses_pi = False  # as the name of something else
        self.random: set[str] = set()
        self.vectors: dict[int, set[str]] = {}  # by topic, for each one in which something is transposed
        self.transposed: Counter[tuple[str, str]] = Counter()  # in how many statements, by chapter and name
        self.glossary = Glossary(self.statements)
        self._labelled: dict[str, list[Assertion]] = defaultdict(list)
        for statement in self.statements:
            if statement.checked and statement.passage.rows:
                self._labelled[statement.label(len(statement.relations) - 1)].append(statement)
            try:
                self._learn(statement)
            except Unreadable:  # a definition that is already at the limit on nesting
                continue

    def _learn(self, statement: Assertion) -> None:
        directed = statement.passage.kind is Placement.DIRECTIVE
        for fact in equations_of(statement):
            self._index(fact, self._directed if directed else self._facts)
        if statement.sides[0].tree is PI and not {"≈", "<", ">"} & set(statement.relations):
            self.reuses_pi |= any(side.tree is None or side.tree.free for side in statement.sides[1:2])
        for bound in bounds_of(statement):
            (self._directed_bounds if directed else self._bounds)[bound.name].append(bound)
        turned = (transposed_in(side.tree) for side in statement.sides if side.tree)
        self.transposed.update((statement.passage.chapter, name) for name in set[str]().union(*turned))
        for side, relation in zip(statement.sides, [*statement.relations, ""], strict=True):
            if (tree := side.tree) is None:
                continue
            if relation == "∼" and tree.kind == "sym":
                self.random.add(base_of(tree))
            if "transpose" in tree.kinds:
                self.vectors.setdefault(statement.passage.topic, set()).update(vectors_in(tree))
            for name in tree.free:
                self._first_letter.setdefault(name.partition("_")[0], self._order[statement])
            introduces = tree.size <= 3 and tree.kind not in ("apply", "fn")
            for name in tree.free if introduces or statement.passage.kind is Placement.DISPLAY else ():
                self._first_seen[name] = -1 if introduces else self._first_seen.get(name, statement.place)

    def _index(self, fact: Equation, index: dict[object, list[Equation]]) -> None:
        index[fact.name].append(fact)
        for name in fact.name.free if fact.name.kind == "sym" or not fact.value.free else ():
            self._equated[name].add(fact.value.free)
        if pattern_of(fact.name) and parameters_of(fact.name, fact.value):
            index[pattern_of(fact.name)].append(fact)
        if fact.name.kind == "apply" and all(arg.kind == "sym" for arg in fact.name.args):
            index[fact.name.args[0], CALLED].append(fact)  # a function is often named without its arguments

    def is_stranger(self, name: str, at: Assertion) -> bool:
        """Whether a symbol is in no earlier display, and is nowhere spoken of or defined."""
        return self._first_seen.get(name, math.inf) >= at.place

    def is_new(self, name: Node, at: Assertion) -> bool:
        """Whether no formula has had a symbol's letter before, with any subscripts."""
        order = self._order[at]
        said_later = self.statements[order + 1 : order + 8]
        return self._first_letter.get(name.text.partition("_")[0], order) >= order and not any(
            name.text in side.tree.free
            for other in said_later
            if self.explains(other, at)
            for side in other.sides
            if side.tree
        )

    def is_constant(self, name: Node) -> bool:
        """Whether the document never sets a name to two different numbers."""
        return len({fact.value for fact in self._facts.get(name, [])[:100] if not fact.value.free}) <= 1

    def is_constrained(self, name: str) -> bool:
        """Whether the document defines a name, or sets something that holds it to a number."""
        return name in self._equated

    def is_determined(self, name: str, by: frozenset[str]) -> bool:
        """Whether the document has an equation between a name and none but some others."""
        return any(names <= by for names in self._equated.get(name, ()))

    def definitions(self, node: Node, at: Assertion) -> list[Equation]:
        """The values that `node` may have at a statement, the likeliest first."""
        found = self._near(self._facts.get(node), at) if node in self._facts else []
        if node in self._directed:
            found = self._before(self._directed[node], at)[:1] + found
        if (pattern := pattern_of(node)) is not None:
            general = self._before(self._directed.get(pattern, []), at)[:1] + self._near(
                self._facts.get(pattern), at
            )
            general += standard().get(pattern, [])
            found += [instance(fact, node) for fact in general if fact.name != node or fact not in found]
        found += slopes(node, at, self)
        return found + self._solved_near(at).get(node, [])

    def latest(self, key: object, at: Assertion) -> list[Equation]:
        """The nearest equations for a name just as it is written, or for `(f, CALLED)`."""
        return self._near(self._facts.get(key), at)

    def _solve_near(self, at: Assertion) -> dict[Node, list[Equation]]:
        """What the cited equations and the nearest ones give when they are solved, by the unknown."""
        near = [other for other in self.around(at) if self._solutions(other)][:SOLVED]
        written = [side.tree for side in at.sides]
        found = defaultdict(list)
        for other in dict.fromkeys([*self.cited(at), *near]):
            if [side.tree for side in other.sides] != written:
                for fact in self._solutions(other):
                    found[fact.name].append(fact)
        return found

    def _split(self, items: list[Equation] | list[StatedRange], at: Assertion) -> int:
        return bisect_left(items, self._order[at], key=lambda item: self._order[item.statement])

    def _before(self, facts: list[Equation], at: Assertion) -> list[Equation]:
        split = self._split(facts, at)
        earlier = facts[max(0, split - RECENT * RECENT) : split]
        return sorted(earlier, key=lambda fact: -self._order[fact.statement])

    def _near(self, facts: list[Equation] | None, at: Assertion) -> list[Equation]:
        if not facts:
            return []
        split = self._split(facts, at)
        later = [fact for fact in facts[split : split + 12] if self.explains(fact.statement, at)]
        cited = [fact for fact in facts[:split][-60:] if fact.statement in self.cited(at)]
        return list(dict.fromkeys(later + cited + self._before(facts, at)))

    def explains(self, other: Assertion, at: Assertion) -> bool:
        """Whether a later statement belongs to `at`: "where b = 2", in its display or just after it."""
        if other is at or other.passage.topic != at.passage.topic:
            return False
        if other.passage is at.passage:
            return other.chain.link is Junction.CONDITION or other in at.conditions
        lead, displayed = other.passage.lead, other.passage.kind is Placement.DISPLAY
        if other.display - at.display > displayed or other.place - at.place > 4:
            return False
        if at.ends_sentence and lead[:1] != ("here",):
            return False
        if displayed:
            return "where" in lead[:2] or lead[:1] == ("with",)
        return not _POINTING_BACK.isdisjoint((*lead[:2], *lead[-2:])) and "." not in lead

    def is_local(self, other: Assertion, at: Assertion) -> bool:
        """Whether a statement is a directive, or stands in `at`'s display or the prose next to it."""
        before = other.display == at.display - 1 and other.passage.kind is Placement.INLINE
        return before or other.display == at.display or other.passage.kind is Placement.DIRECTIVE

    def reach(self, other: Assertion, at: Assertion) -> Reach:
        """How far a statement is from `at`. A standard definition is never far."""
        if self.is_local(other, at) and other.passage.topic >= 0:
            return Reach.LOCAL
        if other in self.cited(at):
            return Reach.CITED
        if other.passage.topic in (at.passage.topic, -1):
            return Reach.TOPIC
        return Reach.CHAPTER if other.passage.chapter == at.passage.chapter else Reach.FAR

    def around(self, at: Assertion) -> list[Assertion]:
        """The statements that may bear on one, the nearest first."""
        order = self._order[at]
        later = [other for other in self.statements[order + 1 : order + 8] if self.explains(other, at)]
        earlier = self.statements[max(0, order - REACH) : order][::-1]
        return later + [other for other in earlier if other.passage.topic == at.passage.topic]

    def cited(self, at: Assertion) -> list[Assertion]:
        """The earlier equations that a display, or the words since the one before, refer to."""
        if (found := self._cited.get(at.place)) is None:
            labels = [label for _, label in at.passage.cited]
            order = self._order[at]
            for other in [at, *self.statements[max(0, order - 12) : order][::-1]]:
                if other.place != at.place and (
                    other.passage.kind is Placement.DISPLAY or other.place < at.place - 6
                ):
                    break
                labels += [word[1:] for word in other.passage.before[-40:] if word[0] == CITES]
            named = (
                other for label in dict.fromkeys(labels) if label for other in self._labelled.get(label, ())
            )
            found = self._cited[at.place] = [other for other in named if other.place < at.place][: RECENT * 2]
        return found

    def next_to(self, at: Assertion) -> list[Assertion]:
        """The chains of the displays that come just before and after one, with no formula between."""
        near = self.statements[max(0, self._order[at] - REACH) : self._order[at] + REACH]
        return [
            it
            for it in near
            if abs(it.place - at.place) == 1
            and it.passage.kind is Placement.DISPLAY
            and not max(it, at, key=lambda one: one.place).passage.lead[3:]
        ]

    def sources(self, at: Assertion) -> list[Assertion]:
        """The displayed equations that one may follow from: those that it cites, and then the nearest."""
        return list(
            dict.fromkeys(
                [
                    *self.cited(at),
                    *(it for it in self.around(at) if it.checked and self._order[it] < self._order[at]),
                ]
            )
        )

    def prose_near(self, at: Assertion) -> str:
        """The words that lead up to a statement and to those around it."""
        near = (at, *self.around(at))
        return " . ".join(" ".join((*other.passage.lead, *other.chain.remark)) for other in near)

    def conditions(self, at: Assertion, prose: bool) -> list[Assertion]:
        """Where to look for inequalities: in the row, in directives and, if wanted, nearby."""
        order = self._order[at]
        directives = self._directives[: bisect_left(self._directives, order, key=self._order.__getitem__)]
        found = [*at.conditions, *directives[-REACH:][::-1]]
        return found + [other for other in self.around(at) if not other.checked] if prose else found

    def bounds(self, name: str, at: Assertion, prose: bool) -> list[StatedRange]:
        """The latest stated range of a name: by a directive, in the row or, if wanted, in the prose."""
        directed, stated = self._directed_bounds.get(name, []), self._bounds.get(name, [])
        split = self._split(stated, at)
        found = directed[: self._split(directed, at)][-6:]
        found += [bound for bound in stated[split : split + 6] if bound.statement in at.conditions]
        if prose and not found:
            found = [bound for bound in stated[split : split + 6] if self.explains(bound.statement, at)]
            earlier = [
                b for b in stated[max(0, split - 4) : split] if b.statement.passage.topic == at.passage.topic
            ]
            found = found or [b for b in earlier if b.statement.passage is earlier[-1].statement.passage]
        said = self.glossary.qualities(name, at) if prose and not found else ()
        return found or [StatedRange(name, IN_WORDS[word], at) for word in sorted(said) if word in IN_WORDS]

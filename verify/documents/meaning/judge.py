"""Decide each step of a document: it holds, it is a slip, it is a definition, or it cannot be told."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.chains import Junction
from workings.derivations.formulas.latex.cursor import Reading
from workings.derivations.formulas.latex.notation import INEQUALITIES, STEP_RELATIONS
from workings.derivations.formulas.latex.tree import Node, nodes_of
from workings.derivations.printing import name_text
from workings.numeric.evaluation.floats.screen import TooCostly
from workings.verify.documents.assertions import Assertion, ChainSide
from workings.verify.documents.meaning.alarms import Misprint, Ruling, misprint, ruling, step_ruling
from workings.verify.documents.meaning.attempts import Attempt, Site
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.congruence import Pair
from workings.verify.documents.meaning.consequences import masses, solved_equations
from workings.verify.documents.meaning.equations import can_be_set, is_name
from workings.verify.documents.meaning.exploration import NUMERIC_RELATIONS, Exploration
from workings.verify.documents.meaning.failures import COMPUTING, SMALLEST_FIRST, Blame, Failure, Position
from workings.verify.documents.meaning.glossary import Scope
from workings.verify.documents.meaning.inequalities import from_the_one_before
from workings.verify.documents.meaning.interpretation import INDEPENDENT
from workings.verify.documents.meaning.knowledge import Knowledge
from workings.verify.documents.meaning.rules.table import Role
from workings.verify.documents.source.passages import Placement


@dataclass(frozen=True)
class ChainStep:
    """Two neighbouring sides of a chain."""

    statement: Assertion
    index: int

    @property
    def sides(self) -> tuple[ChainSide, ChainSide]:
        """The left side and the right."""
        return self.statement.sides[self.index], self.statement.sides[self.index + 1]

    @property
    def relation(self) -> str:
        """The sign between them."""
        return self.statement.chain.relations[self.index].text

    @property
    def first(self) -> bool:
        """Whether it opens its chain."""
        return self.index == 0 and not self.statement.continued

    @property
    def restated(self) -> ChainSide | None:
        """The last side of the row before, if this row has the same left side and neither is one case."""
        here, before = self.statement, self.statement.previous
        if not self.first or self.relation != "=" or before is None or before.passage is not here.passage:
            return None
        left = here.sides[0].tree
        same = (
            left is not None
            and can_be_set(left)
            and before.sides[0].tree is left
            and set(before.relations) == {"="}
        )
        rows = here.chain.link in (Junction.ROW, Junction.IMPLIES) and not (
            here.conditions or before.conditions
        )
        return before.sides[-1] if same and rows and before.sides[-1].tree else None


@dataclass(frozen=True)
class Taken:
    """A step that is not the kind that can be checked, such as a definition."""

    why: str
    rule: str = ""  # that barred an alarm


@dataclass(frozen=True)
class Open:
    """A step that was neither confirmed nor shown wrong."""

    why: str
    rule: str = ""  # that barred an alarm


Judgement = Attempt | Ruling | Misprint | Taken | Open  # an attempt is one that held


class Judge:
    """Judges the steps of one document."""

    def __init__(self, knowledge: Knowledge, seed: int) -> None:
        self.knowledge, self.seed = knowledge, seed
        self._follows: set[Assertion] = set()  # rows that were shown to follow from the row before
        self._accused: set[Node | None] = set()
        self._misprinted: set[int] = set()  # the places of displays
        self._next = {other.previous: other for other in knowledge.statements if other.previous}

    def steps(self) -> Iterator[ChainStep]:
        """The steps of the displayed chains, and those of inline ones that work something out."""
        for statement in self.knowledge.statements:
            for index, relation in enumerate(statement.relations):
                step = ChainStep(statement, index)
                displayed = statement.checked and (relation in STEP_RELATIONS or self._is_claimed(step))
                if displayed or (statement.passage.kind is Placement.INLINE and _calculates(step)):
                    yield step

    def _is_claimed(self, step: ChainStep) -> bool:
        """Whether a sign that mostly declares, as ∼ and ≻ do, is that of a claim."""
        left = step.sides[0].tree
        return (
            step.relation in "∼≻⪰≼⊰"
            and left is not None
            and left.kind != "sym"
            and self._scope(step.statement, step.sides).complete
        )

    def outcome(self, step: ChainStep) -> Judgement:
        """What can be said of a step."""
        passage, line = step.statement.passage, step.statement.chain.relations[step.index].line
        if passage.skipped or line in passage.skipped_lines:
            return Taken("skipped by a comment")
        try:
            exploration = self._exploration(step.statement, step.sides, step.relation)
            if step.statement.place not in self._misprinted and (seen := misprint(exploration)):
                self._misprinted.add(step.statement.place)
                return seen
            outcome = Taken("a definition") if step.relation == "≔" else self._decide(step, exploration)
        except Unreadable as error:
            return Open(str(error))
        if isinstance(outcome, Ruling) and outcome.accuses_the_right:
            self._accused.add(step.sides[1].tree)
        return outcome

    def _scope(self, statement: Assertion, sides: tuple[ChainSide, ChainSide]) -> Scope:
        return self.knowledge.glossary.scope(statement, [side.tree for side in sides if side.tree])

    def _exploration(
        self, statement: Assertion, sides: tuple[ChainSide, ChainSide], relation: str = "="
    ) -> Exploration:
        return Exploration(
            Site(self.knowledge, statement, relation, self.seed, scope=self._scope(statement, sides)), sides
        )

    def _decide(self, step: ChainStep, exploration: Exploration) -> Judgement:
        opens_order = step.first and step.relation in INEQUALITIES
        if step.relation not in NUMERIC_RELATIONS or any(side.tree is None for side in step.sides):
            return self._beyond_numbers(step, exploration)
        if opens_order and (outcome := self._bound(step, exploration)):
            return outcome
        again = step.restated and self._exploration(step.statement, (step.restated, step.sides[1]))
        if again and (found := again.run()):
            return found
        if found := exploration.run():
            if any(fact.statement is step.statement.previous for fact in found.uses.values()):
                self._follows.add(step.statement)
            return Taken("a condition") if opens_order and found.result.status is not Status.HOLDS else found
        position = self._position(step, exploration)
        drawn = self._drawn(step, exploration, position) if step.first and step.relation == "=" else None
        if isinstance(drawn, Attempt):
            return drawn
        decided = self._ruled(again, self._position(step, again, restated=True)) if again else None
        if not isinstance(decided, Attempt) and not (decided and decided.mend):
            decided = self._ruled(exploration, position)
        if drawn and not (isinstance(decided, Attempt) or (decided and decided.rule.role is Role.CHARGE)):
            decided = drawn
        if isinstance(decided, Attempt) or (decided and decided.rule.role is not Role.BAR):
            return decided
        why = _explanation(step, exploration)
        return replace(why, rule=decided.rule.name) if decided else why

    def _bound(self, step: ChainStep, exploration: Exploration) -> Judgement | None:
        """An inequality that opens its chain may solve the one before, or only state a range."""
        if drawn := from_the_one_before(exploration, self._position(step, exploration)):
            return drawn
        states_a_range = not exploration.site.scope.complete and any(map(_is_symbol, step.sides))
        return Taken("a condition") if states_a_range else None

    def _beyond_numbers(self, step: ChainStep, exploration: Exploration) -> Judgement:
        """A step that only its declarations make readable, or whose sign only they give a meaning."""
        if exploration.site.scope.complete or exploration.site.scope.beyond_reals:
            if exploration.as_declared():
                assert exploration.found
                return exploration.found
            if exploration.refutation and exploration.refutation.all_declared:
                failure = Failure(exploration.refutation, exploration, self._position(step, exploration))
                if decided := ruling(failure):
                    return decided
        for name, side in zip(("left", "right"), step.sides, strict=True):
            if side.tree is None:
                return Open(f"the {name} side was not read: {side.fault}")
        if step.relation == "∝" and (outcome := self._proportional(step)):
            return outcome
        return Open(exploration.obstacle or "a proportionality does not say what is held constant")

    def _proportional(self, step: ChainStep) -> Judgement | None:
        site = self._exploration(step.statement, step.sides).site
        exploration = Exploration(replace(site, proportional=True), step.sides)
        if not exploration.site.up_to(Reading()):
            return None
        decided = exploration.run() or self._ruled(exploration, self._position(step, exploration))
        barred = decided is None or (isinstance(decided, Ruling) and decided.rule.role is Role.BAR)
        return _explanation(step, exploration) if barred else decided

    def _position(self, step: ChainStep, exploration: Exploration, restated: bool = False) -> Position:
        chain = step.statement.chain
        position = Position(
            step.first and not restated,
            restated,
            step.index in chain.explained,
            not chain.doubtful.isdisjoint((step.index, step.index + 1)),
            self._accused,
            cache(lambda: None if restated else self._blamed(step)),
            lambda: not restated and self._solved(step),
            lambda attempt: self._constrained(exploration, attempt.written, position),
        )
        return position

    def _ruled(self, exploration: Exploration, position: Position) -> Attempt | Ruling | None:
        """The ruling on a failure, unless the rules come upon a way for the step to hold."""
        decided, found = step_ruling(exploration, position), exploration.found
        if found and (INDEPENDENT not in found.reading.taken or exploration.independence_is_stated()):
            return found
        return decided

    def _drawn(
        self, step: ChainStep, exploration: Exploration, position: Position
    ) -> Attempt | Ruling | None:
        """A first = may follow from an earlier equation, solve one, or give a density."""
        statement, (name, value) = step.statement, (side.tree for side in step.sides)
        assert name is not None
        assert value is not None
        if exploration.refutation and exploration.refutation.all_declared:
            return None
        if (row := self._from_row_before(step, exploration, position)) or not statement.checked:
            return row
        tried = len(exploration.failed)
        if any(map(exploration.satisfies, solved_equations(name, value, statement, self.knowledge))):
            return exploration.found
        totals = self._exploration(statement, step.sides)
        if any(map(totals.satisfies, masses(name, value, statement, self.knowledge))):
            return None
        failures = [
            Failure(it, exploration, position) for it in [*exploration.failed[tried:][:2], *totals.failed[:3]]
        ]
        return next(
            (found for found in map(ruling, failures) if found and found.rule.role is not Role.BAR), None
        )

    def _constrained(self, exploration: Exploration, written: Pair, position: Position) -> bool:
        """Whether an equation nearby lets a step hold, or could not be solved and so may."""
        for other in self.knowledge.around(exploration.site.statement):
            if not self._constrains(other, written):
                continue
            tried = len(exploration.failed)
            if exploration.given(other):
                return True
            solved = any(attempt.result.status is Status.FAILS for attempt in exploration.failed[tried:])
            if not solved and position.blamed() is None:
                return True
        return False

    def _constrains(self, other: Assertion, written: Pair) -> bool:
        """Whether a statement is an equation among a step's unknowns, and no definition or identity."""
        left, right = other.sides[0].tree, other.sides[-1].tree
        if set(other.relations) != {"="} or left is None or right is None or is_name(left) or left in written:
            return False
        if not frozenset() < left.free | right.free <= written[0].free | written[1].free:
            return False
        exploration = self._exploration(other, (other.sides[0], other.sides[-1]))
        return not exploration.run() and any(
            attempt.result.status is Status.FAILS for attempt in exploration.usual[:1]
        )

    def _from_row_before(
        self, step: ChainStep, exploration: Exploration, position: Position
    ) -> Attempt | Ruling | None:
        """A row that transforms both sides holds wherever the row before does."""
        statement, before = step.statement, step.statement.previous
        if before is None or before.passage.topic != statement.passage.topic:
            return None
        if not _names(step.sides) <= _names(before.sides) or statement.display - before.display > 1:
            return None
        tried = len(exploration.failed)
        if exploration.rearranges(before) or exploration.given(before):
            self._follows.add(statement)
            return exploration.found
        failed = [it for it in exploration.failed[tried:] if it.premise and it.result.status is Status.FAILS]
        chain = statement.chain
        if not failed or step.index in chain.explained or chain.doubtful or before.chain.doubtful:
            return None
        # Rows may also be a system of unrelated equations, so it takes an arrow, or a neighbour that follows.
        announced = chain.link is Junction.IMPLIES or (
            before.passage is not statement.passage and Failure(failed[0], exploration, position).follows
        )
        if not announced and not self._in_a_derivation(statement, before):
            return None
        if any(
            self._exploration(before, (side, before.sides[-1])).given(statement) for side in before.sides[:-1]
        ):
            return None  # the row before follows from this one, as when one root of several is chosen
        rulings = (ruling(Failure(attempt, exploration, position)) for attempt in failed[:2])
        return next((found for found in rulings if found and found.mend), None)

    def _in_a_derivation(self, statement: Assertion, before: Assertion) -> bool:
        if before.passage is not statement.passage and statement.passage.lead:
            return False
        after = self._next.get(statement)
        left = statement.sides[0].tree
        long = sum(side.tree.size for side in statement.sides if side.tree) >= SMALLEST_FIRST
        if before in self._follows and left and (long or is_name(left) or len(_names(before.sides)) == 1):
            return True
        if after is None or after.passage is not statement.passage or after.relations[0] != "=":
            return False
        return self._exploration(after, (after.sides[0], after.sides[1])).given(before)

    def _solved(self, step: ChainStep) -> bool:
        """Whether the document goes on to draw something from a step, as from an equation."""
        statement, after = step.statement, self._next.get(step.statement)
        left, right = statement.sides[0].tree, statement.sides[-1].tree
        if len(statement.sides) == 4 and left and right and left.kind == right.kind == "apply":
            return True  # f(x) = … = … = g(x)
        if step.index < len(statement.relations) - 1 or step.index > 1:
            return False
        if (
            after is None
            or after.display > statement.display + 1
            or not _names(after.sides) <= _names(step.sides)
        ):
            return False
        exploration = self._exploration(after, (after.sides[0], after.sides[-1]))
        return not exploration.run() and (
            after.chain.link is Junction.IMPLIES or exploration.given(statement)
        )

    def _blamed(self, step: ChainStep) -> Blame | None:
        """The side of a step whose two neighbours agree. After the last side comes the first again."""
        statement = step.statement
        sides, relations = statement.sides, statement.relations
        for side in (1, 0):
            place = step.index + side
            last = place == len(relations)
            if (
                place == 0
                or (last and place == 1)
                or set(relations if last else relations[place - 1 : place + 1]) != {"="}
            ):
                continue
            try:
                neighbours = sides[place - 1], sides[0 if last else place + 1]
                found = self._exploration(statement, neighbours).run(briefly=True)
            except TooCostly:
                continue
            if found and not found.uses:
                return Blame(side, direct=True)
            if found and _is_a_detour(found, sides[place], last):
                return Blame(side, direct=False)
        return None


def _is_a_detour(agreement: Attempt, between: ChainSide, last: bool) -> bool:
    """Whether a side is out of place, given that its neighbours agree through a definition.

    A first side is, if it interrupts a derivation; a general formula before a stated result is not. A last
    side is, if it looks like the stated result; one that rewrites an earlier result is not.
    """
    if not last:
        return all(len(fact.statement.relations) > 1 for fact in agreement.uses.values())
    assert between.tree
    stated = nodes_of(agreement.trees[1]).keys()
    return len(stated ^ nodes_of(between.tree).keys()) <= min(
        len(stated), len(stated ^ nodes_of(agreement.trees[0]).keys())
    )


def _calculates(step: ChainStep) -> bool:
    """Whether an inline step works something out. Most give a value or a condition, and are only context."""
    left, right = (side.tree for side in step.sides)
    if step.relation not in "=≈" or left is None or right is None or is_name(left):
        return False
    if left.size < 3 and not (left.kind == "fn" and left.args and not left.free):
        return False
    if step.relation == "≈" or not left.free:
        return not left.free and not right.free and left.kind != "matrix"
    bound = left.kinds & COMPUTING and left.kinds.isdisjoint(("apply", "subscript"))
    return right.free <= left.free and not is_name(right) and bool(right.free or bound)


def _is_symbol(side: ChainSide) -> bool:
    return side.tree is not None and side.tree.kind == "sym"


def _names(sides: Sequence[ChainSide]) -> frozenset[str]:
    return frozenset().union(*(side.tree.free for side in sides if side.tree))


_WHY = {
    Status.NO_VALUE: "its sides have no finite value that could be computed at the points tried",
    Status.HOLDS_IN_PART: "it holds for some values only; give their range in an assume comment",
    Status.HOLDS_FOR_SCALARS: "it holds for numbers, but could not be confirmed for vectors and matrices",
    Status.HOLDS_IF_FIXED: "it holds only if no term is due for a letter that may vary, or for a random path",
    Status.VACUOUS: "it holds in a way that would hide any slip in it",
    Status.NEARLY_HOLDS: "the numbers are close, but differ by more than their rounding",
}


def _explanation(step: ChainStep, exploration: Exploration) -> Taken | Open:
    left, right = (side.tree for side in step.sides if side.tree)
    named = (step.first and is_name(left)) or (right.kind in ("sym", "apply") and right.free - left.free)
    if step.relation in "=∝" and named:
        return Taken("a definition")
    if not exploration.usual:
        return Open(exploration.obstacle or "it could not be computed")
    attempt = min(exploration.usual, key=lambda attempt: len(attempt.odd))
    if attempt.odd and not step.first:
        odd = sorted(exploration.usual[0].odd or attempt.odd)
        shown = [name_text(name + "i" * name.endswith("_")) for name in odd[:4]]
        names = ", ".join(shown + ["…"] * (len(odd) > 4))
        return Open(
            f"only one side has {names}; if the step uses a value or a fact, give it in a define comment"
        )
    if not attempt.odd and attempt.result.status in _WHY:
        return Open(_WHY[attempt.result.status])
    if step.relation == "≈":
        return Open("an approximation does not say how close it should be")
    if step.first:
        return Open("it is no identity, so it is taken for an equation or a condition")
    return Open("it is no identity, but it may use a property that is not stated in a formula")

"""Decide each step of a document: it holds, it is a slip, it is a definition, or it cannot be told."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from workings.verify.documents.evaluation.arrays import TooCostly
from workings.verify.documents.grammar.chains import Link
from workings.verify.documents.grammar.notation import INEQUALITIES, STEP_RELATIONS
from workings.verify.documents.grammar.statements import Side, Statement
from workings.verify.documents.grammar.tree import Unreadable
from workings.verify.documents.meaning.alarms import Alarm, Position, alarm, nearly_holds, row_alarm
from workings.verify.documents.meaning.context import Context, is_name
from workings.verify.documents.meaning.search import Search
from workings.verify.documents.meaning.trials import Setting, Status, Trial


@dataclass(frozen=True)
class Step:
    """Two neighbouring sides of a chain."""

    statement: Statement
    index: int

    @property
    def sides(self) -> tuple[Side, Side]:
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


@dataclass(frozen=True)
class Taken:
    """A step that is not the kind that can be checked, such as a definition."""

    why: str


@dataclass(frozen=True)
class Open:
    """A step that was neither confirmed nor shown wrong."""

    why: str


Outcome = Trial | Alarm | Taken | Open  # a trial is one that held


class Judge:
    """Judges the steps of one document."""

    def __init__(self, context: Context, seed: int) -> None:
        self.context, self.seed = context, seed
        self._follows: set[Statement] = set()  # rows that were shown to follow from the row before

    def steps(self) -> Iterator[Step]:
        """The steps of the displayed chains."""
        for statement in self.context.statements:
            if statement.checked:
                places = (i for i, relation in enumerate(statement.relations) if relation in STEP_RELATIONS)
                yield from (Step(statement, index) for index in places)

    def outcome(self, step: Step) -> Outcome:
        """What can be said of a step."""
        passage, line = step.statement.passage, step.statement.chain.relations[step.index].line
        if passage.skipped or line in passage.skipped_lines:
            return Taken("skipped by a comment")
        if step.relation == "≔":
            return Taken("a definition")
        for name, side in zip(("left", "right"), step.sides, strict=True):
            if side.tree is None:
                return Open(f"the {name} side was not read: {side.fault}")
        if step.relation == "∝":
            return Open("a proportionality does not say what is held constant")
        try:
            return self._decide(step)
        except Unreadable as error:
            return Open(str(error))

    def _search(self, statement: Statement, sides: tuple[Side, Side], relation: str = "=") -> Search:
        return Search(Setting(self.context, statement, relation, self.seed), sides)

    def _decide(self, step: Step) -> Outcome:
        statement = step.statement
        search = self._search(statement, step.sides, step.relation)
        if step.first and step.relation in INEQUALITIES and _states_a_range(step):
            return Taken("a condition")
        if found := search.run():
            return found
        if step.first and step.relation == "=" and (outcome := self._from_row_before(step, search)):
            return outcome
        doubtful = not statement.chain.doubtful.isdisjoint((step.index, step.index + 1))
        position = Position(
            step.first, step.index in statement.chain.explained, cache(lambda: self._blamed(step))
        )
        if not doubtful and (raised := alarm(search, position)):
            return self._unless_excused(step, search, raised)
        return _explanation(step, search)

    def _unless_excused(self, step: Step, search: Search, raised: Alarm) -> Outcome:
        """An alarm stands only if no combined reading and no equation nearby lets the step hold."""
        complete = search.exhaust()
        if search.found:
            return search.found
        if not complete or nearly_holds(search):
            return Open("it fails as it is usually read, but it can be read in too many ways")
        names = raised.trial.written[0].free | raised.trial.written[1].free
        for other in self.context.around(step.statement):
            ends = other.sides[0].tree, other.sides[-1].tree
            if set(other.relations) != {"="} or ends[0] is None or ends[1] is None or is_name(ends[0]):
                continue
            theirs = ends[0].free | ends[1].free
            if (
                theirs
                and theirs <= names
                and not self._search(other, (other.sides[0], other.sides[-1])).run()
            ):
                tried = len(search.failed)
                if search.given(other) and search.found:
                    return search.found
                solved = any(trial.result.status is Status.FAILS for trial in search.failed[tried:])
                if not solved and other.sides[0].tree not in raised.trial.written:
                    return Open(f"it may rest on the equation on line {other.chain.relations[0].line}")
        return raised

    def _from_row_before(self, step: Step, search: Search) -> Outcome | None:
        statement, before = step.statement, step.statement.previous
        if before is None or before.passage.topic != statement.passage.topic:
            return None
        left, right = (side.tree for side in step.sides)
        assert left and right
        theirs = frozenset().union(*(side.tree.free for side in before.sides if side.tree))
        if not left.free | right.free <= theirs or statement.display - before.display > 1:
            return None
        tried = len(search.failed)
        if search.given(before):
            self._follows.add(statement)
            return search.found
        explained = (
            step.index in statement.chain.explained or statement.chain.doubtful or before.chain.doubtful
        )
        if (before.passage is not statement.passage and statement.chain.link is not Link.IMPLIES) or explained:
            return None
        failed = search.failed[tried:]
        sure = before in self._follows and before.passage is statement.passage
        if not failed or not (sure or statement.chain.link is Link.IMPLIES) or self._converse(step, before):
            return None
        if search.offered and not all(trial.result.status is Status.FAILS for trial in failed):
            return None
        return next(filter(None, (row_alarm(trial) for trial in failed[:2])), None)

    def _converse(self, step: Step, before: Statement) -> bool:
        """Whether the row before follows from this one, as when one root of several is chosen."""
        return any(
            self._search(before, (side, before.sides[-1])).given(step.statement)
            for side in {before.sides[0], before.sides[-2]}
        )

    def _blamed(self, step: Step) -> int | None:
        statement = step.statement
        sides, relations = statement.sides, statement.relations
        for side in (1, 0):
            place = step.index + side
            if place == 0 or set(relations[place - 1 : place + 1]) != {"="}:
                continue
            afters = sides[place + 1 : place + 2] or (
                sides[:1] if place > 1 and set(relations) == {"="} else []
            )
            try:
                if any(self._search(statement, (sides[place - 1], after)).run() for after in afters):
                    return side
            except TooCostly:
                continue
        return None


def _states_a_range(step: Step) -> bool:
    trees = [side.tree for side in step.sides if side.tree]
    return any(tree.kind == "sym" for tree in trees)


def _explanation(step: Step, search: Search) -> Taken | Open:
    trees = [side.tree for side in step.sides if side.tree]
    if step.relation == "=" and ((step.first and is_name(trees[0])) or trees[1].kind == "sym"):
        return Taken("a definition")
    usual = [trial for trial in search.failed if not trial.reading.taken and not trial.premise]
    if not usual:
        return Open(search.obstacle or "one side is a name that the document gives no value here")
    trial = min(usual, key=lambda trial: len(trial.atoms[0] ^ trial.atoms[1]))
    status, odd = trial.result.status, sorted(trial.atoms[0] ^ trial.atoms[1])
    if odd:
        names = ", ".join(name + "i" * name.endswith("_") for name in odd[:4])
        return Open(
            f"only one side has {names}; if the step uses a value or a fact, give it in a define comment"
        )
    if status is Status.NO_VALUE:
        return Open("its sides have no finite value that could be computed at the points tried")
    if status is Status.HOLDS_IN_PART:
        return Open("it holds for some values only; give their range in an assume comment")
    if status is Status.HOLDS_FOR_SCALARS:
        return Open("it holds for numbers, but could not be confirmed for vectors and matrices")
    if status is Status.NEARLY_HOLDS:
        return Open("the numbers are close, but differ by more than their rounding")
    if step.relation == "≈":
        return Open("an approximation does not say how close it should be")
    if step.first:
        return Open("it is no identity, so it is taken for an equation or a condition")
    return Open("it is no identity, but it may use a property that is not stated in a formula")

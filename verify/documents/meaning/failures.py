"""A step that fails, and the questions that the alarm rules ask about it."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.tree import Node
from workings.derivations.formulas.sorts import Joint
from workings.derivations.formulas.terms import INVERSE, Entry
from workings.verify.documents.meaning.attempts import Attempt
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.equations import FIXED, Equation, is_name
from workings.verify.documents.meaning.exploration import NUMERIC_RELATIONS, Exploration
from workings.verify.documents.meaning.knowledge import Reach
from workings.verify.documents.meaning.mends import Mend, Mender, names_in
from workings.verify.documents.meaning.sorted_attempts import SortedAttempt
from workings.verify.documents.source.passages import Placement
from workings.verify.slips.edits import Slip

# Sizes, in nodes of both sides, below which a near miss may be chance: x² = x is an equation, and no slip.
SMALLEST_LATER, SMALLEST_FIRST, SMALLEST_RESTATED = 6, 10, 16
COMPUTING = frozenset({"int", "antideriv", "sum", "prod", "lim", "bracket", "deriv"})
# The document may know more of these than it writes in formulas.
OPEN_ENDED = frozenset({"apply", "mean", "cov", "dots", "antideriv", "cases"})
OTHER_CASE = (
    r"(similar\w*|analog\w+|likewise|instead|(an)?other|cases?|when|defin(e[ds]?|ition)|limit"
    r"|(^|\. )for (an?|the)|(second|next) example|(new|modified) \w+ is|in \w+ dimensions?)"
    r"( \w+){0,12}( :)? \$"
)
_DRAWING = (
    r"substitut\w+|insert\w+|plugg\w+|combin\w+|rearrang\w+|simplif\w+|rewrit\w+|expand\w+|solv\w+|solution"
    r"|integrat(es|ing)|differentiating|gives?|yields?|becomes?|leads? to|we (get|obtain|find|arrive)"
    r"|results? in|therefore|thus|hence|so that|equivalently|it follows|only if"
    r"|multiply\w*|divid\w+|cancel\w*|collect\w*|factor(ing| out)|(written|expressed) as"
    r"|adding|subtracting|taking|separating|eliminating|roots|equilibrium|steady state"
    r"|implies|that is|consequently|(so|then)(?=( [:.])? \$)"
)


class Blame(NamedTuple):
    """The side of a step whose two neighbours agree with each other."""

    side: int
    direct: bool  # with no definition needed


class Position(NamedTuple):
    """Where a step stands in its chain. The costly questions are answered only when asked."""

    first: bool
    restated: bool  # its row repeats the left side of the row before, so the two right sides are compared
    explained: bool  # a reason is written beside it
    doubtful: bool  # where a side ends is a guess
    accused: set[Node | None]  # the sides that an alarm has been raised on
    blamed: Callable[[], Blame | None]
    solved: Callable[[], bool]  # the document goes on to treat it as an equation
    constrained: Callable[[Attempt], bool]  # an equation nearby lets it hold, or may


class Failure:
    """One failed attempt at a step. Once a rule has raised an alarm, `mend` is that rule's edit."""

    def __init__(self, attempt: Attempt, exploration: Exploration, position: Position) -> None:
        self.attempt, self.exploration, self.position = attempt, exploration, position
        self.meaning, self.uses, self.odd = attempt.meaning, attempt.uses, attempt.odd
        self.knowledge, self.statement = attempt.site.knowledge, attempt.site.statement
        self.relation, self.first = attempt.site.relation, position.first
        self.left, self.right = attempt.written
        self.size = self.left.size + self.right.size
        self.numbers = not attempt.atoms[0] and not self.odd
        self.open_ended = not self.meaning.kinds.isdisjoint(OPEN_ENDED)
        self.mender = Mender(attempt)
        self.mend: Mend | None = None

    @cached_property
    def same_unknowns(self) -> bool:
        """Whether the sides have the same unknowns, and differ."""
        own = not self.attempt.premise and not self.attempt.tests
        return own and not self.odd and self.attempt.result.status is Status.FAILS

    @cached_property
    def follows(self) -> bool:
        """Whether the words say that it is drawn from what came before, and is no other case."""
        if self.said(OTHER_CASE):
            return False
        sources = {fact.statement for fact in self.uses.values()} | {self.attempt.tests}
        cites = not sources.isdisjoint(self.knowledge.cited(self.statement))
        return cites or self.said(rf"({_DRAWING})( \w+){{0,16}}( [:.])? \$")

    @property
    def is_long(self) -> bool:
        """Whether a near miss is more than chance. If the words say that it follows, its sources count."""
        drawn = bool(self.uses) and not self.numbers and (self.differentiates or self.follows)
        return (sum(tree.size for tree in self.attempt.trees) if drawn else self.size) >= SMALLEST_FIRST

    @property
    def differentiates(self) -> bool:
        """Whether its left side is a derivative of something that the document defines."""
        fact = self.uses.get(self.left)
        if fact is None:
            return bool(self.uses) and (self.left.kind == "deriv" or self.left.text == "gradient")
        stated = any(side.tree == self.left for side in fact.statement.sides)
        return not (stated or fact.solved or fact.value.kinds.isdisjoint(("deriv", "gradient")))

    @property
    def uses_matrices(self) -> bool:
        """Whether all that it borrows is written-out matrices of its topic, which no example swaps."""
        near = all(self.reach(fact) <= Reach.TOPIC for fact in self.borrowed)
        written_out = {"matrix" in fact.value.kinds for fact in self.borrowed} == {True}
        return near and written_out and not self.said(OTHER_CASE)

    @property
    def is_about_its_sides(self) -> bool:
        """Whether the step's own sides were compared, and its sentence leaves room for more to be known."""
        joint = any(isinstance(sort, Joint) for sort in self.attempt.goal.context.sorts.values())
        settled = self.attempt.all_declared and (joint or self.attempt.site.scope.beyond_reals)
        return self.relation in NUMERIC_RELATIONS and not (
            self.attempt.premise or self.attempt.tests or settled
        )

    @property
    def like_sides(self) -> bool:
        """Whether it is a failing = between sides with the same unknowns."""
        return self.relation == "=" and self.same_unknowns

    @property
    def unlike_sides(self) -> bool:
        """Whether it is a later = of a chain, with a plain letter or two on one side only."""
        if self.relation != "=" or self.first or self.attempt.premise or not 0 < len(self.odd) <= 2:
            return False
        if any(map(FIXED.match, self.odd)):
            return False
        return self.odd <= self.meaning.free and self.odd.isdisjoint(h.text for h in self.meaning.heads)

    @property
    def computes(self) -> bool:
        """Whether the left side asks for a calculation, so that a first = is no definition or equation."""
        if not self.left.free:
            return not self.right.free
        kinds = self.left.kinds
        return not kinds.isdisjoint(COMPUTING) and not is_name(self.left) and "apply" not in kinds

    @property
    def blamed(self) -> int | None:
        """The side whose neighbours agree with each other."""
        return blame.side if (blame := self.position.blamed()) else None

    @property
    def sandwiched(self) -> bool:
        """Whether a side's neighbours agree with no help from a definition."""
        return not self.uses and (blame := self.position.blamed()) is not None and blame.direct

    def is_tied(self, fact: Equation) -> bool:
        """Whether a definition is a directive, a condition in the step's own row, or the step's result."""
        if fact.statement is self.statement or fact.solved:
            return fact.statement is self.statement
        return (
            fact.statement in self.statement.conditions or fact.statement.passage.kind is Placement.DIRECTIVE
        )

    @property
    def self_contained(self) -> bool:
        """Whether the author tied each definition that is used to this step."""
        return all(map(self.is_tied, self.uses.values()))

    @cached_property
    def borrowed(self) -> list[Equation]:
        """The document's own equations that it uses, and that the author did not tie to it."""
        return [fact for fact in self.uses.values() if not (fact.is_standard or self.is_tied(fact))]

    def reach(self, fact: Equation) -> Reach:
        """How far an equation is from the step."""
        return self.knowledge.reach(fact.statement, self.statement)

    def repeats(self, mend: Mend) -> bool:
        """Whether the step, once mended, is an equation that it uses, with nothing worked out."""
        if self.differentiates or len({it.statement for it in self.borrowed if it.value.size > 2}) > 1:
            return False
        if isinstance(self.attempt, SortedAttempt):
            return len(self.uses) == 1 and mend.undoes_the_step
        written = ([side.tree for side in fact.statement.sides if side.tree] for fact in self.borrowed)
        with suppress(Unreadable):
            return any(mend.restates(map(self.attempt.lowering.formula, trees)) for trees in written)
        return True

    def said(self, phrases: str) -> bool:
        """Whether the sentence of the display has one of some phrases, as whole words. `$` is the display."""
        return self.statement.says(phrases)

    def said_nearby(self, phrases: str) -> bool:
        """Whether the prose before the display, or before its neighbours, has one of some phrases."""
        return bool(re.search(rf"\b({phrases})\b", self.knowledge.prose_near(self.statement)))

    def is_telling(self, mend: Mend) -> bool:
        """Whether an edit's success is more than chance, as many succeed among numbers from far away."""
        values = (fact for fact in self.uses.values() if not fact.value.free and not self.is_tied(fact))
        far = any(not self.knowledge.is_local(fact.statement, self.statement) for fact in values)
        if far and not self.uses_matrices:
            return mend.edit.slip in (Slip.SIGN, Slip.POWER_OF_TEN)
        return not (self.uses and mend.edit.new == 0)

    def is_a_misprint(self, mend: Mend) -> bool:
        """Whether an edit is of the pen, or mends one letter of a result that is said to follow."""
        direct = len(self.borrowed) == 1 or not any(fact.solved for fact in self.borrowed)
        drawn = self.differentiates or self.follows
        return mend.is_of_the_pen or (mend.edit.slip is Slip.LETTER and direct and drawn)

    def substitutes_nothing(self, mend: Mend) -> bool:
        """Whether an edit keeps the unknowns of its side."""
        before, after = self.attempt.goal.statement.args[mend.side], mend.sides[mend.side]
        return self._unknowns(before) == self._unknowns(after) and mend.edit.new != 0

    def _unknowns(self, formula: Any) -> set[str]:
        entries = (entry for entry in formula.atoms(Entry) if entry.family in self.meaning.families)
        families = {entry.name: entry.family for entry in entries}
        return {families.get(name, name).replace(INVERSE, "") for name in names_in(formula)}

    def mended_by(self, wanted: Callable[[Mend], bool]) -> bool:
        """Whether an edit of some kind explains the failure as well as the charge's. It becomes `mend`."""
        if self.attempt.all_declared:
            return False
        if not self.like_sides:
            return self.mend is not None and wanted(self.mend)
        if self.sandwiched or (self.numbers and self.self_contained):
            return False
        found = self.mender.first(wanted, self.blamed)
        self.mend = found or self.mend
        return found is not None

    @property
    def guesswork(self) -> bool:
        """Whether the alarm has no edit, no neighbours that agree and no plain numbers to stand on."""
        return not (self.mend or self.numbers or self.sandwiched or self.attempt.all_declared)

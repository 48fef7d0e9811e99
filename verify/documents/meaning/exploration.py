"""Look for a reading and a use of the context under which a step holds."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, tee

import numpy as np

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.conversion import TYPED
from workings.derivations.formulas.latex.cursor import Reading
from workings.derivations.formulas.latex.ellipses import TERMWISE, closings, truncations
from workings.derivations.formulas.latex.notation import SPECIAL
from workings.derivations.formulas.latex.tree import EULER, Node, add, neg, nodes_of
from workings.numeric.evaluation.floats.screen import MAX_WORK, TooCostly
from workings.verify.documents.assertions import Assertion, ChainSide
from workings.verify.documents.meaning import space
from workings.verify.documents.meaning.attempts import Attempt, Given, Site
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.congruence import Pair, inside
from workings.verify.documents.meaning.consequences import MASS, Consequence
from workings.verify.documents.meaning.equations import is_name
from workings.verify.documents.meaning.expansions import (
    Expansion,
    cannot_hold,
    expansions,
    far_apart,
    gap,
    may_cancel,
    substituted,
)
from workings.verify.documents.meaning.guessed_shapes import letter_of, needs_oblongs
from workings.verify.documents.meaning.interpretation import IMAGINARY, INDEPENDENT
from workings.verify.documents.meaning.sorted_attempts import GROWING, SortedAttempt, remainder_in
from workings.verify.documents.meaning.usual_values import commutators

MAX_ALTERNATIVES = 12  # single departures from the usual reading
NUMERIC_RELATIONS = "=≈<>≤≥"
MAX_SORTED = 3  # attempts with written-out matrices
MAX_COMBINED = 40  # readings with several
MAX_WAYS, FEW_WAYS = 10, 3  # to use the definitions: in the usual reading, and in each other one
_FOR_THE_RULES = 0.7 * MAX_WORK  # left over by the search for ways


class Exploration:
    """The attempts of one step. `found` is the one that holds, if any does."""

    def __init__(self, site: Site, sides: tuple[ChainSide, ChainSide]) -> None:
        self.site, self.sides = site, sides
        self.failed: list[Attempt] = []
        self.found: Attempt | None = None
        self.obstacle = ""  # why the usual reading has no value
        self.offered: dict[str, bool] = {}
        self.misfit = ""  # how the declared shapes fail to fit
        self._sorted_left = MAX_SORTED
        self._declared_tried = False
        self._fails_in_space = False
        self._near = False  # some use of the definitions brought the sides' letters close
        self._made: dict[Pair, Iterator[Expansion]] = {}
        self._tried: set[frozenset[str]] = set()

    @property
    def usual(self) -> list[Attempt]:
        """The failed attempts of the usual reading."""
        return [
            attempt
            for attempt in self.failed
            if not (attempt.reading.taken or attempt.premise or attempt.tests or attempt.around)
        ]

    def nearly_holds(self) -> bool:
        """Whether some attempt held for part of the range, for scalars, or but for a last digit."""
        near = {Status.HOLDS_IN_PART, Status.NEARLY_HOLDS, Status.VACUOUS, Status.HOLDS_IF_FIXED}
        alike = [it for it in self.failed if not it.odd and not any(fact.solved for fact in it.uses.values())]
        unconfirmed = [it for it in alike if it.result.status is Status.HOLDS_FOR_SCALARS]
        if self._fails_in_space:
            unconfirmed = []
        among_sorts = {it.trees for it in self.failed if isinstance(it, SortedAttempt)}
        if unconfirmed and (unconfirmed[0].reading.taken or unconfirmed[0].trees not in among_sorts):
            near.add(Status.HOLDS_FOR_SCALARS)
        return any(attempt.result.status in near for attempt in alike)

    def run(self, briefly: bool = False) -> Attempt | None:
        """Try the usual reading, then each single departure from it, then the readings of final dots."""
        if briefly:
            self._sorted_left = 1
            self._reading(frozenset(), 2 * FEW_WAYS)
            return self.found
        scope = self.site.scope
        # What holds for any law holds for the stated one, and is far quicker to try.
        habits = scope.habits if scope.beyond_reals else None
        if habits and (scope.complete or habits.matrices or habits.complex) and self.as_declared():
            return self.found
        if self._among_vectors():
            return self.found
        if not self._reading(frozenset(), MAX_WAYS) and self._near and not self._defines():
            plausible = [one for one in self.offered if one != INDEPENDENT or self.independence_is_stated()]
            any(self._reading(frozenset({one}), FEW_WAYS) for one in plausible[:MAX_ALTERNATIVES])
        left, right = (side.tree for side in self.sides)
        if not self.found and left and right and self.site.relation in "=≈":
            ways = closings(left, right) if self.site.relation == "=" else truncations(left, right)
            any(self._attempt(Reading(frozenset({name})), it, Expansion(it, {})) for name, it in ways)
        if not self.found and (scope.complete or (scope.beyond_reals and self._averages)):
            self.as_declared()
        return self.found

    def _among_vectors(self) -> bool:
        if self.site.relation != "=" or not (trees := space.in_space(self.sides)):
            return False
        if space.has_no_plain_vectors(trees, self.site):
            return False
        apart = Exploration(replace(self.site, guessed=tuple(space.declarations(trees))), self.sides)
        apart._tried_as(SortedAttempt, Reading(), trees, Expansion(trees, {}))
        self.failed += apart.failed
        self._fails_in_space = bool(apart.failed) and space.surely_multiplies_vectors(self.sides)
        self.found = apart.found
        return self.found is not None

    @property
    def _averages(self) -> bool:
        return any(side.tree and not side.tree.kinds.isdisjoint(("mean", "cov")) for side in self.sides)

    def as_declared(self) -> bool:
        """Try the step as it stands, read in the light of the declarations."""
        if self._declared_tried:
            return self.found is not None
        self._declared_tried = True
        scope, known = self.site.scope, self.sides[0].habits
        habits = scope.habits._replace(
            functions=scope.habits.functions | (known.functions - scope.habits.values),
            variables=known.variables,
        )
        left, right = (ChainSide(side.pieces, habits).tree for side in self.sides)
        if left is None or right is None:
            return False
        if (
            not scope.complete
            and not self._averages
            and (far_apart((left, right)) or cannot_hold((left, right)))
        ):
            return False
        return self._tried_as(SortedAttempt, Reading(), (left, right), Expansion((left, right), {}))

    def rearranges(self, other: Assertion) -> bool:
        """Whether the step is an equation with terms moved across, which needs no symbol to solve for."""
        (left, right), first, last = (
            (side.tree for side in self.sides),
            other.sides[0].tree,
            other.sides[-1].tree,
        )
        if not (left and right and first and last) or set(other.relations) != {"="} or is_name(first):
            return False
        if (left.kinds | right.kinds).isdisjoint(("apply", "deriv", "mean", "transpose")):
            return False
        for difference in (add(first, neg(last)), add(last, neg(first))):
            sides = left, add(right, difference)
            if self.satisfies(Consequence(sides, Expansion(sides, {}), other)):
                return True
        return False

    def satisfies(self, consequence: Consequence) -> bool:
        """Try an equation that the step's result must turn into an identity."""
        tried = len(self.failed)
        nodes = (node for tree in consequence.way.trees for node in nodes_of(tree))
        powers = [node for node in nodes if node.text == "exp" or EULER in node.args]
        units = [IMAGINARY.format(letter) for letter in "ij" if any(letter in node.free for node in powers)]
        holds = self._attempt(Reading(frozenset(units[:1])), consequence.written, consequence.way)
        for attempt in [*self.failed[tried:], *filter(None, [self.found])]:
            attempt.tests = consequence.source or MASS
        if holds and any(map(self._is_never_met, consequence.provisos)):
            self.found = None
        return self.found is not None

    def _is_never_met(self, proviso: Node) -> bool:
        sides = proviso.args[0], proviso.args[1]
        with suppress(Unreadable):
            site = replace(self.site, relation=proviso.text)
            found = Attempt(site, Reading(), sides, Expansion(sides, {})).result
            return bool(found.differ.any()) and not np.any(found.agree & found.draws.positive)
        return False

    def _defines(self) -> bool:
        """Whether the left side is a name, which no definition brings near enough for a reading to matter."""
        left = self.sides[0].tree
        head = left and letter_of(left)
        named = head is not None and head.kind == "sym" and head.text not in dict(SPECIAL.keys())
        return named and all(attempt.odd - set("ij") for attempt in self.usual)

    def exhaust(self) -> bool:
        """Try departures in combination too. False if there are too many to rule out."""
        alternatives = list(self.offered)
        several = (frozenset(some) for size in (1, 2, 3) for some in combinations(alternatives, size))
        readings = [frozenset(alternatives), *islice(several, MAX_COMBINED + len(alternatives))]
        any(self._reading(taken, FEW_WAYS) for taken in readings)
        return len(alternatives) <= MAX_ALTERNATIVES

    def given(self, other: Assertion, border: bool = False) -> bool:
        """Try the step at points that satisfy an equation, or that lie on the border of an inequality."""
        left, right = (side.tree for side in self.sides)
        equates = bool(other.relations) and set(other.relations) <= {"=", "≔"}
        if left is None or right is None or not (border or equates):
            return False
        way = Expansion((left, right), {})
        return any(
            self._attempt(Reading(), way.trees, way, premise) for premise in _premises(other, way.trees)
        )

    def independence_is_stated(self) -> bool:
        """Whether the text nearby speaks of independence."""
        prose = self.site.knowledge.prose_near(self.site.statement)
        return bool(re.search(r"(?<!not )(?<!necessarily )\b(independen|uncorrelated)", prose))

    def _reading(self, taken: frozenset[str], limit: int) -> bool:
        if taken in self._tried:
            return False
        self._tried.add(taken)
        reading = Reading(taken, self.offered)
        if (written := self._read(reading)) is None:
            return False
        left, right = written
        seen: set[Pair] = set()
        try:
            for way in self._ways((left, right)):
                if way.trees in seen:
                    continue
                seen.add(way.trees)
                near = not far_apart(way.trees)
                self._near |= near
                if (near or not (taken or way.uses)) and not cannot_hold(way.trees):
                    if self._inside(reading, (left, right), way) or self._attempt(
                        reading, (left, right), way
                    ):
                        return True
                    limit -= 1
                elif not taken and not way.uses:
                    self.failed.append(Attempt(self.site, reading, (left, right), way))
                if not limit or self.site.budget.left < _FOR_THE_RULES:
                    break
        except TooCostly:
            raise
        except Unreadable as error:
            self.obstacle = self.obstacle or str(error)
        return False

    def _read(self, reading: Reading) -> Pair | None:
        left, right = (side.read(reading) for side in self.sides)
        if left is None or right is None:
            return None
        if constant := self.site.up_to(reading):
            left, right = constant.kernel(left), constant.kernel(right)
        return None if constant and not (left.free and right.free) else (left, right)

    def _ways(self, written: Pair) -> Iterator[Expansion]:
        """The search for ways is made once, however many readings give the same trees."""
        made = self._made.get(written) or expansions(written, self.site.knowledge, self.site.statement)
        self._made[written], ways = tee(made)
        return ways

    def _inside(self, reading: Reading, written: Pair, way: Expansion) -> bool:
        """Try what a shared sum or integral holds. That is quicker, and needs nothing to converge."""
        if self.site.relation != "=" or self.site.has_a_constant:
            return False
        if not (found := inside(way.trees)) or gap(found[0]):
            return False
        (trees, around), own = found, inside(written)
        as_written = own is not None and substituted(own[0], way.uses)[0] == trees
        inner = own[0] if own and as_written else trees
        apart = Exploration(self.site, self.sides)
        apart._attempt(reading, inner, way._replace(trees=trees))
        for attempt in filter(None, [*apart.failed, apart.found]):
            attempt.around = around
        self.failed += apart.failed * as_written
        self.found = apart.found
        return self.found is not None

    def _attempt(self, reading: Reading, written: Pair, way: Expansion, premise: Given | None = None) -> bool:
        """Numbers first, as they are quick. What they cannot tell goes to the engine for sorts."""
        if self.site.relation not in NUMERIC_RELATIONS:
            return False
        tried, kinds = len(self.failed), way.trees[0].kinds | way.trees[1].kinds
        if premise and not all(side.kinds.isdisjoint(TYPED) for side in (*premise.sides, *way.trees)):
            return False  # to solve for entries in exact numbers takes too long
        if not premise and not way.uses and self.site.relation in "=≈" and remainder_in(way.trees):
            return self._asymptotically(reading, written, way)
        if kinds.isdisjoint(TYPED):
            if self._tried_as(Attempt, reading, written, way, premise):
                return True
            statuses = {it.result.status for it in self.failed[tried:]}
            untold = needs_oblongs(way.trees) and Status.FAILS not in statuses
            if Status.HOLDS_FOR_SCALARS not in statuses and not untold:
                return False
        if (not self._sorted_left) or reading.taken or (not way.uses and not premise and self.refutation):
            return False
        if not (premise or may_cancel(way.trees)) or commutators(written) or self.site.has_a_constant:
            return False
        self._sorted_left -= 1
        return self._tried_as(SortedAttempt, reading, written, way, premise)

    def _asymptotically(self, reading: Reading, written: Pair, way: Expansion) -> bool:
        """A remainder is tried near 0, and then far out."""
        if reading.taken - TERMWISE or self.refutation:
            return False
        readings = (Reading(reading.taken | more) for more in (set(), {GROWING}))
        if not any(self._tried_as(SortedAttempt, one, written, way) for one in readings):
            return False
        tendency = self.found and self.found.tendency
        small, large = (self.site.statement.says(rf"{size} _|_ is {size}") for size in ("small", "large"))
        if tendency and small != large and large == (tendency.target == 0):
            self.found = None  # it holds at the other end than the words name
        return self.found is not None

    @property
    def refutation(self) -> Attempt | None:
        """The failure of the step as it stands, among the sorts of its names."""
        plain = (it for it in self.failed if not (it.uses or it.premise or it.around))
        return next((it for it in plain if isinstance(it, SortedAttempt)), None)

    def _tried_as(
        self,
        kind: type[Attempt],
        reading: Reading,
        written: Pair,
        way: Expansion,
        premise: Given | None = None,
    ) -> bool:
        attempt = None
        try:
            attempt = kind(self.site, reading, written, way, premise)
            holds = attempt.result.holds
        except TooCostly:
            raise
        except Unreadable as error:
            if not (way.uses or reading.taken or premise):
                self.obstacle = self.obstacle or str(error)
                self.misfit = self.misfit or getattr(attempt, "misfit", "")
            return False
        if holds and self._loses_a_cross(way, reading):
            return False
        if holds and kind is Attempt and not premise and self._is_overruled(way, reading):
            return False  # as numbers commute, though the step's matrices do not
        if holds:
            self.found = attempt
        else:
            self.failed.append(attempt)
        return holds

    def _loses_a_cross(self, way: Expansion, reading: Reading) -> bool:
        """Whether an attempt has read a × between vectors as a product that commutes."""
        if not space.crosses_vectors(self.sides) or any("cross" in tree.kinds for tree in way.trees):
            return False
        return not (
            (way.uses or reading.taken or self.site.scope.habits.matrices)
            and space.keeps_the_order(way.trees)
        )

    def _is_overruled(self, way: Expansion, reading: Reading) -> bool:
        """Whether the step fails among its sorts, and an attempt among numbers knows no more than that."""
        beyond = way.uses or reading.taken
        if self._fails_in_space and not way.uses:
            return True
        refuted = self.refutation if self.site.scope.beyond_reals else None
        return refuted is not None and (refuted.all_declared or not (beyond or refuted.meaning.random))


def _premises(statement: Assertion, step: Pair) -> Iterator[Given]:
    """The equations in a statement, each with a symbol of the step that it could be solved for."""
    trees = [side.tree for side in statement.sides]
    for left, right in dict.fromkeys([(trees[0], trees[-1]), (trees[-2], trees[-1])]):
        if left is None or right is None:
            continue
        nodes = [node for tree in (left, right) for node in tree.walk()]
        fixed = {node.args[0].text for node in nodes if node.kind == "apply"}
        fixed.update(*(end.free for node in nodes if node.kind in ("sum", "prod") for end in node.args[1:]))
        symbols = [node for node in nodes if node.kind == "sym"]
        names = [node.text for node in symbols if all(item.text not in fixed for item in node.args[1:])]
        common = (left.free | right.free) & (step[0].free | step[1].free)
        for name in sorted(common.intersection(names) - fixed, key=lambda name: (names.count(name), name))[
            :2
        ]:
            yield Given((left, right), name, statement)

"""One attempt at a step: a reading, some definitions and perhaps an equation, tried at many points."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from workings.verify.documents.evaluation import matrices
from workings.verify.documents.evaluation.arrays import ORDERS, Budget, Scope, TooCostly
from workings.verify.documents.evaluation.points import DIMENSION_ONE, Array, Points, Range, Spread
from workings.verify.documents.grammar.cursor import Reading
from workings.verify.documents.grammar.notation import INEQUALITIES
from workings.verify.documents.grammar.statements import Statement
from workings.verify.documents.grammar.tree import ZERO, Node, Unreadable, add, neg, nodes_of
from workings.verify.documents.meaning.context import Context
from workings.verify.documents.meaning.lowering import Model, atoms
from workings.verify.documents.meaning.ranges import narrowed
from workings.verify.documents.meaning.rounding import slack
from workings.verify.documents.meaning.shapes import shapes_of
from workings.verify.documents.meaning.substitution import Pair, Uses, substituted

FEWEST_POINTS = 3
EXACT, NUMERIC, DISTINCT = 1e-10, 1e-6, 1e-4  # relative differences: equal, equal after calculus, unequal
_CALCULUS = frozenset({"int", "antideriv", "deriv", "lim", "bracket", "infinity"})
# Without one of these, what holds on part of a range holds on all of it.
_BRANCHING = frozenset(
    {"abs", "sqrt", "root", "min", "max", "sign", "floor", "ceiling", "cases", "asin", "acos", "atan", "lim"}
)


class Status(Enum):
    """How the two sides compare."""

    HOLDS = auto()
    HOLDS_IF_POSITIVE = auto()
    HOLDS_IN_PART = auto()
    HOLDS_FOR_SCALARS = auto()  # but was not seen to for vectors and matrices
    NEARLY_HOLDS = auto()  # but for the last printed digit
    FAILS = auto()
    NO_VALUE = auto()


class Comparison(NamedTuple):
    """The two sides at some points."""

    status: Status
    points: Points
    left: Array
    right: Array
    agree: Array
    differ: Array
    rounded: bool = False

    @property
    def holds(self) -> bool:
        """Whether the step passed."""
        return self.status in (Status.HOLDS, Status.HOLDS_IF_POSITIVE)


class Premise(NamedTuple):
    """An equation that the points must satisfy, and the symbol that is solved for."""

    sides: Pair
    unknown: str
    statement: Statement


@dataclass
class Setting:
    """What all attempts at one step share."""

    context: Context
    statement: Statement
    relation: str
    seed: int
    budget: Budget = field(default_factory=Budget)


@dataclass(eq=False)
class Trial:
    """A step under one reading, with some names given their values."""

    setting: Setting
    reading: Reading
    written: Pair
    trees: Pair  # with the definitions put in
    uses: Uses
    shared: bool = False  # some definition is of a name that both sides have
    premise: Premise | None = None

    def __post_init__(self) -> None:
        context, topic = self.setting.context, self.setting.statement.passage.topic
        self._given = self.expanded(self.premise.sides) if self.premise else ()
        self.model = Model(
            (*self.trees, *self._given), self.reading, context.random, topic in context.vectors
        )
        loose = (node.args[1] for tree in self.trees for node in nodes_of(tree) if node.kind == "antideriv")
        variables = set(loose) if "antideriv" in self.model.kinds else set()
        self.constant_in = variables.pop() if len(variables) == 1 and not self.model.whole_range else None
        self.symmetric: list[str] = []  # matrices that must be so for the step to hold
        self.in_stated_range = False  # the ranges in the prose were needed
        self._scopes: dict[tuple[Spread, bool], tuple[Scope, Array]] = {}

    def expanded(self, sides: Pair) -> Pair:
        """Two sides, with this trial's definitions put in."""
        return substituted(sides, self.uses)[0] if self.uses else sides

    def lowered(self, trees: Pair) -> Pair:
        """What is evaluated. Antiderivatives are compared by their slopes, which no constant affects."""
        left, right = map(self.model.lower, trees)
        if self.constant_in is None:
            return left, right
        variable = next(
            (
                node
                for node in nodes_of(self.trees[0])
                if node.kind == "at" and node.args[1] == self.constant_in
            ),
            None,
        )
        by = self.constant_in
        if by.text not in self.model.free:  # it was substituted for
            inner = variable or next(node for node in nodes_of(self.trees[1]) if node.kind == "at")
            by = next((n for n in inner.args[2].walk() if n.kind == "sym"), by)
        return Node("deriv", (left, by)), Node("deriv", (right, by))

    @cached_property
    def atoms(self) -> list[set[str]]:
        """The unknowns of each side."""
        return atoms(self.trees, self.model)

    @property
    def tolerance(self) -> float:
        """The relative difference below which two values count as equal."""
        return EXACT if self.model.kinds.isdisjoint(_CALCULUS) and not self.premise else NUMERIC

    @cached_property
    def branches(self) -> bool:
        """Whether the step could hold on only a part of its range."""
        fractional = (
            n.kind == "pow" and n.args[1].kind == "div" for tree in self.trees for n in nodes_of(tree)
        )
        return not self.model.kinds.isdisjoint(_BRANCHING) or any(fractional)

    def ranges(self, prose: bool) -> dict[str, Range]:
        """The range of each name that has one."""
        found = dict(self.model.ranges)
        context, statement = self.setting.context, self.setting.statement
        for name in self.model.free:
            if bounds := context.bounds(name, statement, prose):
                stated = reduce(narrowed, (bound.allowed for bound in bounds))
                whole = name in found and found[name].whole
                found[name] = stated._replace(whole=True) if whole else stated
        return found

    def conditions(self, prose: bool) -> list[Node]:
        """Stated inequalities among this step's names, such as a < b."""
        context, statement = self.setting.context, self.setting.statement
        found: dict[frozenset[str], Node] = {}
        for other in context.conditions(statement, prose):
            for relation, left, right in zip(other.relations, other.sides, other.sides[1:], strict=False):
                if relation in INEQUALITIES and left.tree and right.tree:
                    test = Node("rel", (left.tree, right.tree), relation)
                    if len(test.free) > 1 and test.free <= self.model.free and test.kinds <= _PLAIN:
                        found.setdefault(test.free, test)
        return list(found.values())

    def scope(self, spread: Spread, prose: bool) -> tuple[Scope, Array]:
        """The points of a spread, and which of them meet the conditions."""
        if (spread, prose) not in self._scopes:
            points = Points(spread, self.setting.seed, self.ranges(prose))
            if self.premise:
                residual = self.model.lower(add(self._given[0], neg(self._given[1])))
                root = _solve(residual, self.premise.unknown, points, self.setting.budget)
                points = Points(spread, points.seed, points.ranges, {self.premise.unknown: root})
            scope = Scope(points, self.setting.budget)
            met = np.ones(spread.value, bool)
            for test in self.conditions(prose):
                met &= scope.value(test)
            self._scopes[spread, prose] = scope, met
        return self._scopes[spread, prose]

    @cached_property
    def result(self) -> Comparison:
        """The comparison that decides."""
        found = self._among_scalars()
        if (
            found.holds
            and self.model.matrices
            and self.trees[0] != self.trees[1]
            and not self._among_matrices()
        ):
            return found._replace(status=Status.HOLDS_FOR_SCALARS)
        return found

    def _among_matrices(self) -> bool:
        if self.premise or self.setting.relation != "=":
            return False
        letters = self.setting.context.vectors.get(self.setting.statement.passage.topic, set())
        vectors, square, plain = (
            frozenset(n for node in nodes for n in self.model.stored_names(node))
            for nodes in shapes_of(self.trees, letters)
        )
        size = Range(matrices.DIMENSION, matrices.DIMENSION, whole=True)
        ranges = {
            name: size if allowed == DIMENSION_ONE else allowed
            for name, allowed in self.ranges(False).items()
        }
        points = Points(Spread.USUAL, self.setting.seed, ranges)
        for symmetric in dict.fromkeys((frozenset(), plain)):
            scope = matrices.MatrixScope(
                points, self.setting.budget, matrices.Shapes(vectors, square, symmetric)
            )
            try:
                if matrices.same(scope, *self.lowered(self.trees), NUMERIC):
                    self.symmetric = sorted(symmetric & self.model.free)
                    return True
            except Unreadable:
                return False
        return False

    def _among_scalars(self) -> Comparison:
        """At a few points, and at many where a few cannot tell."""
        first = self.compare(Spread.USUAL)
        inequality = self.setting.relation in INEQUALITIES
        if first.status is Status.FAILS and not self.branches and not inequality:
            return first
        if (
            first.status is Status.NEARLY_HOLDS
            or not self.model.free
            or (first.holds and not inequality and not self.branches)
        ):
            return first
        wide = self.compare(Spread.WIDE)
        if wide.status is not Status.HOLDS and (
            self.ranges(True) != self.ranges(False) or self.conditions(True)
        ):
            ranged = self.compare(Spread.WIDE, prose=True)
            if ranged.holds or (wide.status is Status.NO_VALUE and first.status is Status.NO_VALUE):
                self.in_stated_range = True
                return ranged
        if wide.status is Status.NO_VALUE or (wide.status is first.status is Status.FAILS):
            return first
        if first.status is not Status.NO_VALUE and first.holds != wide.holds:
            return wide._replace(status=Status.HOLDS_IN_PART)
        return wide

    def compare(self, spread: Spread, prose: bool = False, edited: Pair | None = None) -> Comparison:
        """Evaluate both sides, as they stand or after an edit."""
        trees = self.expanded(edited) if edited else self.trees
        cores = self.lowered(trees)
        scope, met = self.scope(spread, prose)
        left, right = scope.value(cores[0]), scope.value(cores[1])
        gap, size = abs(left - right), np.maximum(abs(left), abs(right))
        valid = met & np.isfinite(gap)
        if self.setting.relation in INEQUALITIES:
            agree = ORDERS[self.setting.relation](np.real(left), np.real(right)) & (
                gap > self.tolerance * size
            )
            differ = ~agree & (gap > DISTINCT * size)
            agree |= (gap <= self.tolerance * size) & (self.setting.relation in "≤≥")
            return self._summary(scope.points, left, right, valid & agree, valid & differ)
        if (
            ZERO not in self.written
            and trees[0].free
            and trees[1].free
            and (self.uses or self.constant_in or np.any(size > 0))
        ):
            valid = valid & (size > 1e-280)  # both sides underflow, or a value of 0 wipes out the step
        allowed = self.tolerance * size
        if self.premise:
            allowed = allowed + self._drift(scope, cores, left - right)
        found = self._summary(
            scope.points, left, right, valid & (gap <= allowed), valid & (gap > allowed + DISTINCT * size)
        )
        if found.holds:
            return found
        margins = slack(trees, cores, scope, self.setting.relation, self.premise is not None)
        if margins is None:
            return found
        agree, differ = (valid & (gap <= allowed + margins[0]), valid & (gap > allowed + margins[1]))
        found = self._summary(scope.points, left, right, agree, differ)._replace(rounded=True)
        close = found.status is Status.NO_VALUE and valid.sum() >= FEWEST_POINTS
        return found._replace(status=Status.NEARLY_HOLDS) if close else found

    def passes(self, edited: Pair, spread: Spread) -> bool:
        """Whether the step holds after an edit."""
        try:
            return self.compare(spread, edited=edited).holds
        except TooCostly:
            raise
        except Unreadable:
            return False

    def _drift(self, scope: Scope, cores: Pair, difference: Array) -> Array:
        """How far the error in the solved symbol can move the two sides apart."""
        assert self.premise
        moved = scope.inner({self.premise.unknown: scope.points.values(self.premise.unknown) * (1 + 1e-8)})
        return abs(moved.value(cores[0]) - moved.value(cores[1]) - difference)

    def _summary(self, points: Points, left: Array, right: Array, agree: Array, differ: Array) -> Comparison:
        positive = points.positive
        held, failed = np.count_nonzero(agree & positive), np.count_nonzero(differ & positive)
        inequality = self.setting.relation in INEQUALITIES
        if not failed and held >= FEWEST_POINTS:
            status = Status.HOLDS_IF_POSITIVE if differ.any() else Status.HOLDS
        elif not failed and np.count_nonzero(agree) >= FEWEST_POINTS and not differ.any():
            status = Status.HOLDS
        elif np.count_nonzero(differ) < FEWEST_POINTS:
            status = Status.NO_VALUE if held < FEWEST_POINTS else Status.HOLDS_IN_PART
        elif held > failed or (inequality and agree.any()):
            status = Status.HOLDS_IN_PART
        else:
            signed = np.count_nonzero(agree) * (not self.model.kinds.isdisjoint(("abs", "lim", "sign")))
            status = Status.HOLDS_IN_PART if max(held, signed) > 1 and self.branches else Status.FAILS
        return Comparison(status, points, left, right, agree, differ)


_PLAIN = frozenset({"rel", "sym", "subscript", "num", "add", "neg", "mul", "div", "pow", "abs", "sqrt", "pi"})


def _solve(residual: Node, unknown: str, points: Points, budget: Budget) -> Array:
    """A root at each point, by the secant method; NaN where none is found."""
    scope = Scope(points, budget)

    def at(x: Array) -> Array:
        return scope.inner({unknown: x}).value(residual) + 0 * x

    old = points.values(unknown)
    new = old * 1.05
    before, now = at(old), at(new)
    start = abs(before)
    if not np.any(start > 0):
        raise Unreadable("the equation holds anyway")
    done = np.zeros(len(old), bool)
    for _ in range(16):
        step = np.where(done | (now == 0), 0.0, now * (new - old) / (now - before))
        following = at(new - step)
        for _ in range(3):  # a step out of the domain is shortened
            lost = np.isfinite(step) & ~np.isfinite(following)
            if not lost.any():
                break
            step = np.where(lost, step / 4, step)
            following = at(new - step)
        old, before, new, now = new, now, new - step, following
        done |= abs(step) <= 1e-12 * abs(new)
        if (done | ~np.isfinite(now)).all():
            break
    return np.where(done & (abs(now) < 1e-9 * start) & (abs(new) > 1e-12), new, np.nan)

"""One attempt at a step: a reading, some definitions and perhaps an equation, tried at many points."""

from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from workings.derivations.formulas.latex.cursor import Reading
from workings.derivations.formulas.latex.notation import INEQUALITIES
from workings.derivations.formulas.latex.tree import ZERO, Node, Unreadable, add, neg
from workings.verify.documents.evaluation import matrices
from workings.verify.documents.evaluation.arrays import ORDERS, Budget, Scope, TooCostly
from workings.verify.documents.evaluation.points import DIMENSION_ONE, Array, Points, Range, Spread
from workings.verify.documents.evaluation.roots import root
from workings.verify.documents.meaning.comparison import (
    DISTINCT,
    EXACT,
    FEWEST_POINTS,
    NUMERIC,
    Comparison,
    Status,
    status_of,
)
from workings.verify.documents.meaning.context import Context
from workings.verify.documents.meaning.expansions import Expansion, Pair, substituted
from workings.verify.documents.meaning.lowering import Lowering
from workings.verify.documents.meaning.model import CONSTANTS, Model
from workings.verify.documents.meaning.ranges import inequalities, narrowed
from workings.verify.documents.meaning.rounding import slack
from workings.verify.documents.meaning.shapes import shapes_of
from workings.verify.documents.statements import Statement

_CALCULUS = frozenset({"int", "antideriv", "deriv", "lim", "bracket", "infinity"})
_SIGNED = frozenset({"abs", "sign", "lim"})
# Without one of these, what holds on part of a range holds on all of it.
_BRANCHING = _SIGNED | {"sqrt", "root", "min", "max", "floor", "ceiling", "cases", "asin", "acos", "atan"}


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


class Trial:
    """A step under one reading, with some names given their values."""

    def __init__(
        self,
        setting: Setting,
        reading: Reading,
        written: Pair,
        way: Expansion,
        premise: Premise | None = None,
    ) -> None:
        self.setting, self.reading, self.written, self.premise = setting, reading, written, premise
        self.trees, self.uses, self.shared = way
        context = setting.context
        self._vectors = context.vectors.get(setting.statement.passage.topic)
        trees = (*self.trees, *(premise.sides if premise else ()))
        chain = [side.tree for side in setting.statement.sides if side.tree]
        self.model = Model(trees, chain, reading, context.random, self._vectors is not None)
        self.lowering = Lowering(self.model)
        self.symmetric: list[str] = []  # matrices that must be so for the step to hold
        self.in_stated_range = False  # the ranges in the prose were needed
        self._scopes: dict[tuple[Spread, bool], tuple[Scope, Array]] = {}

    def lowered(self, trees: Pair) -> Pair:
        """What is evaluated. Antiderivatives are compared by their slopes, which no constant affects."""
        left, right = map(self.lowering.lower, trees)
        by = self.model.constant_in
        return (Node("deriv", (left, by)), Node("deriv", (right, by))) if by else (left, right)

    @cached_property
    def atoms(self) -> list[set[str]]:
        """The unknowns of each side."""
        return [self.model.atoms(tree) for tree in self.trees]

    @property
    def odd(self) -> set[str]:
        """The unknowns that only one side has, a constant of integration aside."""
        odd = self.atoms[0] ^ self.atoms[1]
        return odd - CONSTANTS if self.model.constant_in else odd

    @property
    def tolerance(self) -> float:
        """The relative difference below which two values count as equal."""
        return EXACT if self.model.kinds.isdisjoint(_CALCULUS) and not self.premise else NUMERIC

    @cached_property
    def branches(self) -> bool:
        """Whether the step could hold on only a part of its range."""
        if self.setting.relation in INEQUALITIES or not self.model.kinds.isdisjoint(_BRANCHING):
            return True
        return any(node.args[1].kind == "div" for node in self.model.of_kind("pow"))

    def ranges(self, prose: bool) -> dict[str, Range]:
        """The range of each name that has one."""
        found = dict(self.model.ranges)
        for name in self.model.free:
            if bounds := self.setting.context.bounds(name, self.setting.statement, prose):
                stated = reduce(narrowed, (bound.allowed for bound in bounds))
                found[name] = stated._replace(whole=True) if name in found and found[name].whole else stated
        return found

    def conditions(self, prose: bool) -> list[Node]:
        """Stated inequalities among this step's names, such as a < b."""
        return inequalities(self.setting.context.conditions(self.setting.statement, prose), self.model.free)

    def _scope(self, spread: Spread, prose: bool) -> tuple[Scope, Array]:
        """The points of a spread, and which of them meet the conditions."""
        if (spread, prose) not in self._scopes:
            points, budget = Points(spread, self.setting.seed, self.ranges(prose)), self.setting.budget
            if self.premise:
                (left, right), unknown, _ = self.premise
                solved = root(self.lowering.lower(add(left, neg(right))), unknown, Scope(points, budget))
                points = Points(spread, points.seed, points.ranges, {unknown: solved})
            scope, met = Scope(points, budget), np.ones(spread.value, bool)
            for test in self.conditions(prose):
                met &= scope.value(test)
            self._scopes[spread, prose] = scope, met
        return self._scopes[spread, prose]

    @cached_property
    def result(self) -> Comparison:
        """The comparison that decides."""
        found = self._among_scalars()
        restated = self.trees[0] == self.trees[1]
        if found.holds and self.model.matrices and not restated and not self._among_matrices():
            return found._replace(status=Status.HOLDS_FOR_SCALARS)
        return found

    @property
    def divergent_side(self) -> int | None:
        """The side with an integral that has no value at any point, if the other side has some."""
        finite = [bool(np.isfinite(side).any()) for side in (self.result.left, self.result.right)]
        if finite[0] == finite[1] or "int" not in self.trees[finite.index(False)].kinds:
            return None
        wide = self.compare(Spread.WIDE)
        return None if np.isfinite(wide.left - wide.right).any() else finite.index(False)

    def fails_widely(self) -> bool:
        """Whether it fails not only at the usual points, but far from them too."""
        if self.result.status is not Status.FAILS:
            return False
        wide = (self.compare(Spread.WIDE, prose) for prose in (False, True) if self.branches)
        return all(found.status in (Status.FAILS, Status.NO_VALUE) for found in wide)

    def _among_scalars(self) -> Comparison:
        """At a few points, and at many where a few cannot tell."""
        first = self.compare(Spread.USUAL)
        if not self.model.free or first.status is Status.NEARLY_HOLDS:
            return first
        if not self.branches and first.status not in (Status.NO_VALUE, Status.HOLDS_IN_PART):
            return first
        hopeless = first.status is Status.FAILS and not first.agree.any()
        wide = first if hopeless else self.compare(Spread.WIDE)
        if wide.status is not Status.HOLDS and (
            self.ranges(True) != self.ranges(False) or self.conditions(True)
        ):
            ranged = self.compare(Spread.WIDE, prose=True)
            if ranged.holds or wide.status is first.status is Status.NO_VALUE:
                self.in_stated_range = True
                return ranged
        if wide.status is Status.NO_VALUE or wide.status is first.status is Status.FAILS:
            return first
        if first.status is not Status.NO_VALUE and first.holds != wide.holds:
            return wide._replace(status=Status.HOLDS_IN_PART)
        return wide

    def _among_matrices(self) -> bool:
        if self.premise or self.setting.relation != "=":
            return False
        vectors, square, plain = (
            frozenset(name for node in nodes for name in self.model.stored_names(node))
            for nodes in shapes_of(self.trees, self._vectors or set())
        )
        size = Range(matrices.DIMENSION, matrices.DIMENSION, whole=True)
        ranges = {name: size if old == DIMENSION_ONE else old for name, old in self.ranges(False).items()}
        points = Points(Spread.USUAL, self.setting.seed, ranges)
        for symmetric in dict.fromkeys((frozenset[str](), plain)):
            scope = matrices.MatrixScope(
                points, self.setting.budget, matrices.Shapes(vectors, square, symmetric)
            )
            try:
                if matrices.same(scope, *self.lowered(self.trees), NUMERIC):
                    self.symmetric = sorted(symmetric & self.model.free)
                    return True
            except Unreadable:
                break
        return False

    def compare(self, spread: Spread, prose: bool = False, edited: Pair | None = None) -> Comparison:
        """Evaluate both sides, as they stand or after an edit."""
        trees = substituted(edited, self.uses)[0] if edited else self.trees
        cores = self.lowered(trees)
        scope, met = self._scope(spread, prose)
        left, right = scope.value(cores[0]), scope.value(cores[1])
        gap, size = abs(left - right), np.maximum(abs(left), abs(right))
        valid, allowed = met & np.isfinite(gap), self.tolerance * size
        positive = scope.points.positive
        signed = self.setting.relation in INEQUALITIES or not self.model.kinds.isdisjoint(_SIGNED)
        telling = (positive | signed) & self.branches

        def summary(agree: Array, differ: Array) -> Comparison:
            agree, differ = valid & agree, valid & differ
            return Comparison(
                status_of(agree, differ, positive, telling), scope.points, left, right, agree, differ
            )

        if order := ORDERS.get(self.setting.relation):
            agree = np.where(gap > allowed, order(np.real(left), np.real(right)), order(0, 0))
            return summary(agree, ~agree & (gap > DISTINCT * size))
        if ZERO not in self.written and all(side.free for side in self.written):
            # Both sides underflow, or a value of 0 wipes out the step.
            valid = valid & (
                (size > 1e-280) | (not (self.uses or self.model.constant_in or np.any(size > 0)))
            )
        if self.model.free and self.tolerance == NUMERIC and np.any(size > NUMERIC):
            valid = valid & ((size > NUMERIC) | ((left == 0) == (right == 0)))  # noise that was taken for 0
        if self.premise:  # the error in the solved symbol moves the sides apart too
            unknown = self.premise.unknown
            moved, off = (
                scope.inner({unknown: scope.points.values(unknown) * (1 + h)}) for h in (1e-8, 1e-2)
            )
            if ZERO not in self.written:  # an equation that makes both sides 0 would hide any slip
                valid = valid & ~(size < NUMERIC * abs(off.value(cores[0])))
            allowed = allowed + abs(moved.value(cores[0]) - moved.value(cores[1]) - (left - right))
        found = summary(gap <= allowed, gap > allowed + DISTINCT * size)
        margins = (
            None if found.holds else slack(trees, cores, scope, self.setting.relation, bool(self.premise))
        )
        if margins is None:
            return found
        found = summary(gap <= allowed + margins[0], gap > allowed + margins[1])._replace(rounded=True)
        close = found.status is Status.NO_VALUE and np.count_nonzero(valid) >= FEWEST_POINTS
        return found._replace(status=Status.NEARLY_HOLDS) if close else found

    def passes(self, edited: Pair) -> bool:
        """Whether the step holds after an edit."""
        try:
            return self.compare(self.result.points.spread, edited=edited).holds
        except TooCostly:
            raise
        except Unreadable:
            return False

"""One attempt at a step: a reading, some definitions and perhaps an equation, tried at many points."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
from sympy import Expr, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Condition, Context, Definition, Tendency
from workings.derivations.formulas.declarations import Declaration
from workings.derivations.formulas.latex.conversion import TYPED, converted, relation_of
from workings.derivations.formulas.latex.cursor import Reading
from workings.derivations.formulas.latex.notation import INEQUALITIES
from workings.derivations.formulas.latex.tree import ZERO, Node, mul, symbol
from workings.derivations.formulas.relations import RELATIONS
from workings.numeric.evaluation.floats.rules import Array
from workings.numeric.evaluation.floats.screen import Budget, Screen, TooCostly
from workings.verify.documents.assertions import Assertion
from workings.verify.documents.meaning.comparison import (
    DISTINCT,
    EXACT,
    FEWEST_POINTS,
    NUMERIC,
    Comparison,
    Status,
    status_of,
    untried,
)
from workings.verify.documents.meaning.congruence import Pair
from workings.verify.documents.meaning.doubts import doubted
from workings.verify.documents.meaning.expansions import Expansion
from workings.verify.documents.meaning.glossary import Scope
from workings.verify.documents.meaning.guessed_shapes import is_capital, needs_oblongs, shapes_of
from workings.verify.documents.meaning.interpretation import CONSTANTS, Interpretation, family
from workings.verify.documents.meaning.kernels import UpTo, has_a_constant, up_to
from workings.verify.documents.meaning.knowledge import Knowledge
from workings.verify.documents.meaning.lowering import Lowering
from workings.verify.documents.meaning.printed_digits import slack
from workings.verify.documents.meaning.stated_ranges import inequalities
from workings.verify.documents.meaning.usual_values import commutators
from workings.verify.goal import Goal
from workings.verify.witness.draws import Draws, Spread
from workings.verify.witness.screening import agree, screened
from workings.verify.witness.specimens import Specimen

Compared = tuple[Expr, Expr]

ORDERS = {"<": "<", ">": ">", "≤": "<=", "≥": ">="}
DIMENSION = 3  # of the matrices whose sizes are guessed. Edits are tried at 2, which is quicker
_CALCULUS = frozenset({"int", "antideriv", "deriv", "lim", "bracket", "infinity"})
_SIGNED = frozenset({"abs", "sign", "lim"})
# Without one of these, what holds on part of a range holds on all of it.
_BRANCHING = _SIGNED | {"sqrt", "root", "min", "max", "floor", "ceiling", "cases", "asin", "acos", "atan"}


class Given(NamedTuple):
    """An equation that the points must satisfy, and the symbol that is solved for."""

    sides: Pair
    unknown: str
    statement: Assertion


@dataclass
class Site:
    """What all attempts at one step share."""

    knowledge: Knowledge
    statement: Assertion
    relation: str
    seed: int
    budget: Budget = field(default_factory=Budget)
    scope: Scope = field(default_factory=lambda: Scope([], [], False))
    proportional: bool = False  # its = stands for ∝
    guessed: tuple[Declaration, ...] = ()  # sorts that only its notation shows
    granted: Node | None = None  # the inequality before, which the points must meet

    @cached_property
    def has_a_constant(self) -> bool:
        """Whether the sides may differ by a constant."""
        return self.proportional or (self.relation == "=" and has_a_constant(self.statement))

    def up_to(self, reading: Reading) -> UpTo | None:
        """What that constant is, if the chain shows its variables."""
        return up_to(self.statement, self.proportional, reading) if self.has_a_constant else None


class Attempt:
    """A step under one reading, with some names given their values."""

    def __init__(
        self,
        site: Site,
        reading: Reading,
        written: Pair,
        way: Expansion,
        premise: Given | None = None,
    ) -> None:
        self.site, self.reading, self.written, self.premise = site, reading, written, premise
        self.trees, self.uses, self.shared = way
        knowledge = site.knowledge
        self._vectors = knowledge.vectors.get(site.statement.passage.topic)
        if declared := site.scope.habits.matrices:
            small = {name for name in declared if not is_capital(symbol(name.partition("_")[0]))}
            self._vectors = small.union(self._vectors or ())
        trees = (*self.trees, *(premise.sides if premise else ()))
        chain = [side.tree for side in site.statement.sides if side.tree]
        self.meaning = Interpretation(trees, chain, reading, knowledge.random, self._vectors is not None)
        self.has_operators = not self.uses.keys().isdisjoint(commutators(written))
        self.meaning.matrices |= self.has_operators
        self.lowering = Lowering(self.meaning)
        self.up_to = site.up_to(reading)
        self.symmetric: list[str] = []  # matrices that must be so for the step to hold
        self.in_stated_range = False  # the ranges in the prose were needed
        self.tests: Assertion | str = ""  # if it puts the step's result into an equation, or finds its mass
        self.around: frozenset[str] = frozenset()  # the kinds of node that both sides share outside it
        self._screens: dict[tuple[Spread, bool], tuple[Screen, Array]] = {}

    @cached_property
    def goal(self) -> Goal:
        """The step as written, with matrices of one row and one column."""
        left, right = map(self.lowering.formula, self.written)
        return Goal(relation_of(left, self.site.relation, right), context=self._context(self.ranges(False)))

    def _context(self, values: Mapping[str, sorts.Scalar | sorts.Matrix], dimension: int = 1) -> Context:
        formula = self.lowering.formula
        stated = [Definition(formula(name), formula(used.value)) for name, used in self.uses.items()]
        sizes = [Definition(terms.real(name), S(dimension)) for name in self.meaning.dimensions]
        halves = {f"half of {name}": sorts.COUNT for name in self._parities}
        sizes += [
            Definition(terms.real(name), terms.plus(terms.times(S(2), terms.real(f"half of {name}")), S(odd)))
            for name, odd in self._parities.items()
        ]
        known = self.lowering.sorts(values) | halves
        return Context(known, (*stated, *sizes, *self.lowering.definitions(dimension)))

    @cached_property
    def _parities(self) -> dict[str, int]:
        """The names that the words call even or odd, with 0 or 1."""
        glossary, plain = (
            self.site.knowledge.glossary,
            self.meaning.free - {h.text for h in self.meaning.heads},
        )
        said = {
            name: glossary.qualities(name, self.site.statement)
            for name in sorted(plain - self.meaning.variables)
        }
        return {
            name: int("odd" in words) for name, words in said.items() if len(words & {"even", "odd"}) == 1
        }

    def redefined(self, name: Node, value: Expr) -> Context:
        """The step's context, with another value for one of the names that it uses."""
        context = self.goal.context
        return Context(context.sorts, (Definition(self.lowering.formula(name), value), *context.facts))

    @cached_property
    def specimen(self) -> Specimen:
        """The stand-ins for its functions, families and random variables."""
        return Specimen(self.goal.context)

    @cached_property
    def cores(self) -> Compared:
        """What is evaluated."""
        return self._cores(self.goal.statement.args, self.specimen)

    def _cores(self, sides: Compared, specimen: Specimen) -> Compared:
        """Antiderivatives are compared by their slopes, which no constant affects."""
        left, right = sides
        if by := self.meaning.constant_in:
            left, right = (terms.slope(side, converted(by)) for side in sides)
        elif self.up_to:
            left, right = map(self.up_to.without_constant, sides)
        return specimen.of(left), specimen.of(right)

    @cached_property
    def atoms(self) -> list[set[str]]:
        """The unknowns of each side."""
        return [self.meaning.atoms(tree) for tree in self.trees]

    @property
    def odd(self) -> set[str]:
        """The unknowns that only one side has, a constant of integration aside."""
        odd = self.atoms[0] ^ self.atoms[1]
        return odd - CONSTANTS if self.meaning.constant_in else odd

    @property
    def tolerance(self) -> float:
        """The relative difference below which two values count as equal."""
        return EXACT if self.meaning.kinds.isdisjoint(_CALCULUS) and not self.premise else NUMERIC

    @cached_property
    def branches(self) -> bool:
        """Whether the step could hold on only a part of its range."""
        if self.site.relation in INEQUALITIES or not self.meaning.kinds.isdisjoint(_BRANCHING):
            return True
        return any(node.args[1].kind == "div" and node.args[0].free for node in self.meaning.of_kind("pow"))

    def ranges(self, prose: bool) -> dict[str, sorts.Scalar]:
        """The range of each name that has one."""
        found = dict(self.meaning.ranges)
        for name in self.meaning.free:
            if bounds := self.site.knowledge.bounds(name, self.site.statement, prose):
                stated = reduce(sorts.Scalar.narrowed, (bound.allowed for bound in bounds))
                found[name] = replace(stated, whole=True) if name in found and found[name].whole else stated
        return found

    def conditions(self, prose: bool) -> list[Node]:
        """Stated inequalities among this step's names, such as a < b."""
        knowledge, at, names = self.site.knowledge, self.site.statement, self.meaning.free
        found = inequalities(knowledge.conditions(at, prose), names)
        found += filter(None, [self.site.granted])
        for said in (it for name in sorted(names) if prose for it in knowledge.glossary.described(name, at)):
            if "opposite signs" in said.qualities:
                found.append(Node("rel", (mul(*said.names), ZERO), "<"))
        return found

    def _screen(self, spread: Spread, prose: bool) -> tuple[Screen, Array]:
        """The points of a spread, and which of them meet the conditions."""
        if (spread, prose) not in self._screens:
            conditions = [Condition(converted(test)) for test in self.conditions(prose)]
            if self.premise:
                left, right = map(self.lowering.formula, self.premise.sides)
                conditions.append(
                    Condition(relation_of(left, "=", right), unknown=terms.real(self.premise.unknown))
                )
            known = {**self.goal.context.sorts, **(self.lowering.sorts(self.ranges(True)) if prose else {})}
            draws = Draws(spread, self.site.seed, known)
            self._screens[spread, prose] = screened(self.specimen, conditions, draws, self.site.budget)
        return self._screens[spread, prose]

    @cached_property
    def result(self) -> Comparison:
        """The comparison that decides."""
        if not self.meaning.kinds.isdisjoint(TYPED):
            return untried(Status.NO_VALUE, self.site.seed)
        found = self._among_scalars()
        if self.has_operators:  # among numbers, every commutator is 0
            holds = self._among_matrices(self.goal.statement.args)
            return found._replace(
                status=Status.HOLDS if holds else Status.NO_VALUE, agree=found.draws.positive
            )
        in_doubt = found.holds and self.meaning.matrices and self.trees[0] != self.trees[1]
        if in_doubt and (needs_oblongs(self.trees) or not self._among_matrices(self.goal.statement.args)):
            return found._replace(status=Status.HOLDS_FOR_SCALARS)
        return found._replace(status=doubted(self, found)) if found.holds else found

    @property
    def divergent_side(self) -> int | None:
        """The side with an integral that has no value at any point, if the other side has some."""
        finite = [bool(np.isfinite(side).any()) for side in (self.result.left, self.result.right)]
        if finite[0] == finite[1] or "int" not in self.trees[finite.index(False)].kinds:
            return None
        wide = self.compare(Spread.WIDE)
        return None if np.isfinite(wide.left - wide.right).any() else finite.index(False)

    @property
    def tendency(self) -> Tendency | None:
        """Where the letter of a remainder tends, if the text does not say."""
        return None

    @property
    def all_declared(self) -> bool:
        """Whether its own sentence gives all that it assumes, so that nothing is left to guess."""
        return False

    def holds_for_special_matrices(self) -> bool:
        """Whether it holds once its square matrices are symmetric."""
        return False

    def holds_somewhere(self) -> bool:
        """Whether it holds on a part of the range, if only far from the usual points."""
        wide = (self.compare(Spread.WIDE, prose) for prose in (False, True) if self.branches)
        return any(found.status not in (Status.FAILS, Status.NO_VALUE) for found in (self.result, *wide))

    def _among_scalars(self) -> Comparison:
        """At a few points, and at many where a few cannot tell."""
        first = self.compare(Spread.USUAL)
        if not self.meaning.free or first.status is Status.NEARLY_HOLDS:
            return first
        if not self.branches and first.status not in (Status.NO_VALUE, Status.HOLDS_IN_PART):
            return first
        hopeless = first.status is Status.FAILS and not first.agree.any()
        wide = first if hopeless else self.compare(Spread.WIDE)
        if wide.status is not Status.HOLDS and (
            self.ranges(True) != self.ranges(False) or self.conditions(True)
        ):
            ranged = self.compare(Spread.WIDE, prose=True)
            out_of_reach = self.branches and ranged.status is Status.NO_VALUE  # as |z| > 50 is
            if ranged.holds or out_of_reach or wide.status is first.status is Status.NO_VALUE:
                self.in_stated_range = True
                return ranged
        if wide.status is Status.NO_VALUE or wide.status is first.status is Status.FAILS:
            return first
        if first.status is not Status.NO_VALUE and first.holds != wide.holds:
            return wide._replace(status=Status.HOLDS_IN_PART)
        return wide

    @property
    def plain_capitals(self) -> list[str]:
        """The capitals that were taken for numbers, though the step has matrices."""
        vectors, square, _ = shapes_of(self.trees, self._vectors or set(), self.has_operators)
        letters = set(self.meaning.symbols) - vectors - square - self.meaning.heads - self.meaning.identities
        return sorted(node.text for node in letters if is_capital(node) and node.text in self.meaning.free)

    def _guessed_sorts(self, dimension: int) -> Iterator[tuple[set[str], Context]]:
        """With vectors where the notation shows them, and then with none. Each with what is symmetric."""
        vectors, square, plain = (
            {family(node) if self.meaning.in_family(node) else node.text for node in nodes}
            for nodes in shapes_of(self.trees, self._vectors or set(), self.has_operators)
        )
        size, definite = S(dimension), frozenset({sorts.Property.DEFINITE})
        guesses = [(vectors, set[str]()), *[(set[str](), set[str]())] * bool(vectors)]
        for columns, symmetric in guesses + [(vectors, plain)] * bool(plain):
            values: dict[str, sorts.Scalar | sorts.Matrix] = {
                **self.ranges(False),
                **dict.fromkeys(vectors | square, sorts.Matrix(size, size)),
                **dict.fromkeys(columns, sorts.Matrix(size)),
                **dict.fromkeys(symmetric, sorts.Matrix(size, size, definite)),
            }
            yield symmetric, self._context(values, dimension)

    def _among_matrices(self, sides: Compared, dimension: int = DIMENSION) -> bool | None:
        """Whether two sides agree for matrices. None if no guess at their shapes gives them values."""
        if self.premise or self.site.relation != "=":
            return None
        found = None
        for symmetric, context in self._guessed_sorts(dimension):
            specimen = Specimen(context)
            draws = Draws(Spread.USUAL, self.site.seed, context.sorts)
            screen, _ = screened(specimen, (), draws, self.site.budget)
            with suppress(Unreadable):
                if found := agree(screen, *self._cores(sides, specimen), NUMERIC):
                    self.symmetric = sorted(symmetric & self.meaning.free)
                    break
        return found

    def compare(self, spread: Spread, prose: bool = False, edited: Compared | None = None) -> Comparison:
        """Evaluate both sides, as they stand or after an edit."""
        cores = self._cores(edited, self.specimen) if edited else self.cores
        screen, met = self._screen(spread, prose)
        left, right = map(screen.value, cores)
        gap, size = abs(left - right), np.maximum(abs(left), abs(right))
        valid, allowed = met & np.isfinite(gap), self.tolerance * size
        draws: Any = screen.point
        signed = self.site.relation in INEQUALITIES or not self.meaning.kinds.isdisjoint(_SIGNED)
        telling = (draws.positive | signed) & self.branches

        def summary(agree: Array, differ: Array) -> Comparison:
            agree, differ = valid & agree, valid & differ
            return Comparison(
                status_of(agree, differ, draws.positive, telling), draws, left, right, agree, differ
            )

        if self.site.relation in ORDERS:
            order = RELATIONS[ORDERS[self.site.relation]]
            holds = np.where(gap > allowed, order(np.real(left), np.real(right)), order(0, 0))
            return summary(holds, ~holds & (gap > DISTINCT * size))
        valid = valid & self._telling(left, right, size)
        if self.premise:  # the error in the solved symbol moves the sides apart too
            unknown = terms.real(self.premise.unknown)
            moved, off = (screen.moved({unknown: draws[unknown] * (1 + h)}) for h in (1e-8, 1e-2))
            if ZERO not in self.written:  # an equation that makes both sides 0 would hide any slip
                valid = valid & ~(size < NUMERIC * abs(off.value(cores[0])))
            allowed = allowed + abs(moved.value(cores[0]) - moved.value(cores[1]) - (left - right))
        found = summary(gap <= allowed, gap > allowed + DISTINCT * size)
        relation, solved = self.site.relation, bool(self.premise)
        if found.holds or (margins := slack(self.trees, cores, screen, relation, solved)) is None:
            return found
        found = summary(gap <= allowed + margins[0], gap > allowed + margins[1])._replace(rounded=True)
        close = found.status is Status.NO_VALUE and np.count_nonzero(valid) >= FEWEST_POINTS
        return found._replace(status=Status.NEARLY_HOLDS) if close else found

    def _telling(self, left: Array, right: Array, size: Array) -> Any:
        """The points at which neither an underflow nor noise has wiped out the step."""
        telling: Any = True
        if ZERO not in self.written and all(side.free for side in self.written):
            telling = (size > 1e-280) | (not (self.uses or self.meaning.constant_in or np.any(size > 0)))
        if self.meaning.free and self.tolerance == NUMERIC and np.any(size > NUMERIC):
            telling = telling & ((size > NUMERIC) | ((left == 0) == (right == 0)))
        return telling

    def _is_far_off(self, spread: Spread, edited: Compared) -> bool:
        """A quicker way to see that an edit fails, as nearly all do."""
        if self.site.relation != "=" or self.result.rounded or self.premise:
            return False
        left, right = map(self._screen(spread, False)[0].value, self._cores(edited, self.specimen))
        return not np.any(abs(left - right) <= 0.1 * abs(left) + NUMERIC)

    def passes(self, edited: Compared) -> bool:
        """Whether the step holds after an edit."""
        try:
            spread = self.result.draws.spread
            if self._is_far_off(spread, edited) or not self.compare(spread, edited=edited).holds:
                return False
            return not self.meaning.matrices or self._among_matrices(edited, 2) is not False
        except TooCostly:
            raise
        except Unreadable:
            return False

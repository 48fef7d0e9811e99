"""An attempt at a step whose names are no real numbers. It goes to the engine that decides such claims."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from sympy import Basic, Expr, S

from workings.derivations.errors import InputError, Unreadable, Unsolved
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.balls import ball
from workings.derivations.formulas.context import Condition, Context, Tendency
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.declarations import Declaration, Declared, context_of
from workings.derivations.formulas.latex.calculus import is_mark
from workings.derivations.formulas.latex.conversion import converted, relation_of
from workings.derivations.formulas.latex.ellipses import without_dots
from workings.derivations.formulas.latex.notation import ORDERS
from workings.derivations.formulas.latex.tree import ONE, ZERO, Node, nodes_of
from workings.derivations.formulas.terms import (
    Call,
    Density,
    Order,
    bound_by,
    kinds,
    leaves,
    parts_of,
    with_args,
)
from workings.derivations.matrices.inference import Typed, typed
from workings.derivations.matrices.shapes import ShapeError
from workings.verify.claims import Settings
from workings.verify.documents.meaning.attempts import Attempt, Compared
from workings.verify.documents.meaning.comparison import Comparison, Status, untried
from workings.verify.documents.meaning.congruence import Pair
from workings.verify.documents.meaning.equations import is_name
from workings.verify.documents.meaning.guessed_shapes import is_marked
from workings.verify.documents.meaning.interpretation import WHOLE_LETTERS
from workings.verify.documents.meaning.printed_digits import decimals
from workings.verify.evidence import Counterexample, Evidence, Gap, Proof, Survey
from workings.verify.goal import Goal
from workings.verify.sorted_claims import SortedStatement
from workings.verify.witness.trying import compared, relation_in

GROWING = "the letter of its remainder as tending to ∞"
CARRIED_SHARE = 0.02  # of the largest entry, which rounded inputs may move any entry by
LARGEST = 150  # nodes of both sides, as matrices are written out in exact numbers
LARGEST_EDITED = 100_000  # nodes once they are, beyond which no edit is tried
# An edit or a guess may leave nonsense, which SymPy refuses in its own ways.
_REFUSALS = (Unsolved, InputError, TypeError, ValueError, AttributeError)


class SortedAttempt(Attempt):
    """The sorts come from the declarations in scope, and else from use."""

    misfit = ""  # how its shapes fail to fit

    @cached_property
    def _typed(self) -> Typed:
        if sum(tree.size for tree in self.trees) > LARGEST:
            raise Unreadable("it is too large to be written out in matrices")
        if not self.site.scope.complete and not self.meaning.kinds.isdisjoint(("extremum", "int", "lim")):
            raise Unreadable(
                "its sentence does not declare the ranges that its integral, limit or optimum needs"
            )
        if not self.site.scope.complete and {"sum", "infinity", "subscript"} <= self.meaning.kinds:
            raise Unreadable("an endless sum of unknown terms has no value")
        if self.site.statement.varied and (
            "deriv" in self.meaning.kinds or any(map(is_mark, self.meaning.symbols))
        ):
            raise Unreadable("the differential of a matrix is not computed")
        dotted = any(value.kind == "deriv" for value in self.meaning.swaps.values())
        if not self.site.scope.complete and (dotted or any("_" in name for name in self.meaning.depends)):
            raise Unreadable("its sentence does not declare which of its matrices are functions")
        left, right = map(_formula, self.trees)
        statement = relation_of(left, self.site.relation, right)
        declared = self.site.scope.declarations
        try:
            return self._typed_by(declared, statement)
        except Unreadable:
            if not self.misfit or self.site.scope.complete or not declared:
                raise
        return self._typed_by([], statement)  # a declaration may have been meant for another formula

    def _typed_by(self, declared: list[Declaration], statement: Basic) -> Typed:
        try:
            return typed([statement], context_of([*declared, *self._assumed()], [statement]))
        except InputError as error:
            self.misfit = str(error) if isinstance(error, ShapeError) else ""
            raise Unreadable(str(error)) from None
        except _REFUSALS:
            raise Unreadable("a sum or a derivative by an entry of a vector is not computed") from None

    @cached_property
    def tendency(self) -> Tendency | None:
        """Where the letter of a remainder tends, if the text does not say."""
        size = remainder_in(self.trees)
        if size is None or any(isinstance(it, Tendency) for it in self.site.scope.declarations):
            return None
        letter = next(node for node in size.walk() if node.kind == "sym")
        falls = any(
            node.args[1].free or node.args[1].kind == "neg"
            for node in nodes_of(size)
            if node.kind in ("div", "pow")
        )
        grows = falls or letter.text in WHOLE_LETTERS or self.reading.takes(GROWING)
        end, side = (S.Infinity, "+-") if grows else (S.Zero, "+")
        return Tendency(converted(letter), end, side, "custom")

    def _assumed(self) -> Iterator[Declaration]:
        parts = (node.args[0] for node in self.meaning.of_kind("re", "im", "arg"))
        known = {it.name for it in self.site.scope.declarations if isinstance(it, Declared)}
        names = dict.fromkeys(converted(part) for part in parts if part.kind == "sym" and not is_marked(part))
        yield from (Declared(name, sorts.Scalar(complex=True)) for name in names if name not in known)
        yield from self.site.guessed
        yield from _summed_over(self.trees, known)
        if self.tendency:
            yield self.tendency
        if self.premise:
            left, right = map(_formula, self.premise.sides)
            yield Condition(relation_of(left, "=", right))

    @cached_property
    def goal(self) -> Goal:
        """The step with its definitions put in, and a sort for each name."""
        return Goal(self._typed.formulas[0], context=self._typed.context)

    @cached_property
    def question(self) -> SortedStatement:
        """The step as a claim."""
        statement, context = self.goal.statement, self.goal.context
        return SortedStatement(statement, context, self._typed.inferred, proves=False, thorough=False)

    @cached_property
    def evidence(self) -> Evidence:
        """What the engine found."""
        return self._examined(self.question)

    def simplest_evidence(self) -> Evidence:
        """The same, with a witness that is fit to be shown."""
        if not isinstance(self.evidence, Counterexample):
            return self.evidence
        return self._examined(replace(self.question, thorough=True))

    def _examined(self, question: SortedStatement) -> Evidence:
        try:
            return question.examine(Settings(self.site.seed))
        except _REFUSALS as error:
            return Gap(str(error))

    @cached_property
    def result(self) -> Comparison:
        """Only its status says anything, as the values are in the evidence."""
        if isinstance(self.evidence, Gap):
            raise Unreadable(self.evidence.reason)
        status = Status.HOLDS if isinstance(self.evidence, Survey | Proof) else Status.FAILS
        if status is Status.HOLDS and any(it.partial and it.value == ZERO for it in self.uses.values()):
            status = Status.VACUOUS  # the case that is 0 wipes out a product
        if status is Status.HOLDS and ZERO not in self.trees and self.question.is_all_zero:
            status = Status.VACUOUS
        if status is Status.HOLDS and GROWING in self.reading.taken and self._remainder_swallows_all():
            status = Status.NO_VALUE
        if status is Status.FAILS and self._is_rounded():
            status = Status.NEARLY_HOLDS
        return untried(status, self.site.seed)

    def _is_rounded(self) -> bool:
        """Whether decimals stand in it, and no entry is further off than their rounding could put it."""
        printed = set[str]().union(*map(decimals, self.trees))
        case = self.question.failure
        found = printed and case and self.site.relation in "=≈" and compared(self.goal.statement, case)
        if not found:
            return False
        left, right = (np.array([complex(ball(value).mid()) for value in side]) for side in found[1:3])
        unit = max((float(Decimal(text).unit) for text in decimals(self.trees[1])), default=0)
        scale = np.max(abs(left)) if right.any() else max(map(float, printed))  # a residual has none
        return bool(np.all(abs(left - right) <= unit + CARRIED_SHARE * scale))

    def _remainder_swallows_all(self) -> bool:
        """Whether the written terms play no part, as in ln(1 + h) = h + O(h³) for large h."""
        left, right = self.goal.statement.args
        order = next(part for part in parts_of(right) if isinstance(part, Order))
        return order != right and self._holds(
            with_args(self.goal.statement, (left, order)), self.goal.context
        )

    @cached_property
    def all_declared(self) -> bool:
        """Whether its own sentence gives all that it assumes, so that nothing is left to guess."""
        scope, known = self.site.scope, self.goal.context.sorts
        calls = (part for part in parts_of(self.goal.statement) if isinstance(part, Call))
        unknown = any(f"{call.stem.name}()" not in known for call in calls)
        said = scope.complete and (scope.beyond_reals or self.works_something_out)
        return said and not (unknown or self._typed.inferred or self.uses or self.premise)

    @cached_property
    def works_something_out(self) -> bool:
        """Whether the declarations give its sides a value, through a definition or a law."""
        context, statement = self.goal.context, self.goal.statement
        laws = any(
            isinstance(getattr(it, "term", it), sorts.Random | sorts.Joint) for it in context.sorts.values()
        )
        averaged = laws and not self.meaning.kinds.isdisjoint(("mean", "cov", "apply"))
        tends = any(isinstance(fact, Tendency) for fact in context.facts) and not is_name(self.written[0])
        return (
            tends
            or "extremum" in self.meaning.kinds
            or averaged
            or Density in kinds(statement)
            or context.expanded(statement) != statement
        )

    @cached_property
    def odd(self) -> set[str]:
        """The unknowns that only one side has, once definitions are put in. Sizes and indices are none."""
        context, statement = self.goal.context, self.goal.statement
        left, right = (leaves(context.expanded(side)) for side in statement.args[:2])
        sizes = {
            size
            for it in context.sorts.values()
            if isinstance(it, sorts.Matrix)
            for size in (it.rows, it.columns)
        }
        bound = {variable for part in parts_of(context.expanded(statement)) for variable in bound_by(part)}
        return {symbol.name for symbol in (left ^ right) - sizes - bound}

    divergent_side = None

    def holds_somewhere(self) -> bool:
        """The engine keeps to the declared ranges, so a failure of an order may be one of range."""
        return self.branches and not (self.meaning.matrices or self.all_declared or self.tendency)

    def holds_for_special_matrices(self) -> bool:
        """Whether it holds once its square matrices are symmetric."""
        context, definite = self.goal.context, frozenset({sorts.Property.DEFINITE})
        narrower = {
            name: replace(sort, properties=definite)
            for name, sort in context.sorts.items()
            if isinstance(sort, sorts.Matrix) and sort.rows == sort.columns and not sort.properties
        }
        return bool(narrower) and self._holds(
            self.goal.statement, replace(context, sorts={**context.sorts, **narrower})
        )

    def _holds(self, statement: Basic, context: Context) -> bool:
        return isinstance(
            self._examined(SortedStatement(statement, context, proves=False, thorough=False)), Survey | Proof
        )

    @cached_property
    def _written_size(self) -> int:
        assert self.question.failure
        _, left, right = relation_in(self.question.failure.specimen, self.goal.statement)
        return sum(map(terms.size, [*left, *right]))

    def passes(self, edited: Compared) -> bool:
        """Whether the step holds after an edit. Most edits already fail at the witness."""
        statement = with_args(self.goal.statement, [*edited, *self.goal.statement.args[2:]])
        try:
            if (case := self.question.failure) and self._written_size > LARGEST_EDITED:
                return False
            if case and not ((found := compared(statement, case)) and found.holds):
                return False
        except _REFUSALS:
            return False
        return self._holds(statement, self.goal.context)


def _summed_over(trees: Pair, known: set[Basic]) -> Iterator[Declared]:
    """A vector or a matrix whose entries are summed from 1 has the sizes that the sums show."""
    nodes = [node for tree in trees if "element" in tree.kinds for node in nodes_of(tree)]
    ends = {node.args[1]: node.args[3] for node in nodes if node.kind == "sum" and node.args[2] == ONE}
    entries = (node.args for node in nodes if node.kind == "element" and node.args[0].kind == "sym")
    sized = {name: indices for name, *indices in entries if set(indices) <= ends.keys()}
    for name, indices in sized.items():
        if converted(name) not in known and all(ends[index].kind in ("sym", "num") for index in indices):
            yield Declared(converted(name), sorts.Matrix(*(converted(ends[index]) for index in indices)))


def holds_in_inferred_shapes(left: Expr, right: Expr, seed: int) -> bool:
    """Whether two formulas agree in the shapes that their use shows."""
    try:
        (statement,), context, _ = typed([relation_of(left, "=", right)], Context())
        evidence = SortedStatement(statement, context, proves=False, thorough=False).examine(Settings(seed))
    except _REFUSALS:
        return False
    return isinstance(evidence, Survey | Proof)


def remainder_in(trees: Pair) -> Node | None:
    """The size of a step's one O-term, if it is in one letter that stands outside it too."""
    if "apply" not in trees[1].kinds:
        return None
    terms = [
        node
        for tree in trees
        for node in nodes_of(tree)
        if node.kind == "apply" and node.args[0].text in ORDERS
    ]
    size = terms[0].args[1] if len(terms) == 1 and len(terms[0].args) == 2 else None
    named = is_name(trees[0]) and "add" not in trees[0].kinds  # as f(x + h) is not
    return size if size and len(size.free) == 1 and size.free <= trees[0].free and not named else None


def _formula(tree: Node) -> Basic:
    return converted(without_dots(tree))

"""Proofs of an evaluated statement, on the part of the domain where it is defined."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from flint import ctx
from sympy import And, Basic, Expr, Integral, Piecewise, S, Sum, Symbol

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.balls import Undefined, Unknown
from workings.derivations.formulas.domains import kinks
from workings.derivations.formulas.relations import SIGNS
from workings.derivations.formulas.work import Budget
from workings.derivations.steps import Step
from workings.numeric.evaluation.balls.evaluator import Evaluator
from workings.verify.algebra.facts import SMALL_EFFORT, Facts
from workings.verify.algebra.normal_form import vanishes
from workings.verify.goal import Goal, Outcome
from workings.verify.proof.kernel.splitting import SYMPY_ERRORS, changed, decided, sides, solved, substituted
from workings.verify.witness.points import Domain

# The names of the methods that a proof used, or None if there is no proof.
Methods = list[str] | None
Tactic = Callable[["Prover", Any, Facts, int], Methods]

_MOST_SPLITS = 12


class Prover:
    """One search for a proof. `suggestions` collects points at which a solver thought the statement fails."""

    def __init__(self, seconds: float, tactics: Iterable[Tactic] = ()) -> None:
        self.tactics = tuple(tactics)
        self.suggestions: list[dict[Symbol, Expr]] = []
        self.steps: list[Step] = []
        self._budget = Budget(seconds)

    @property
    def is_late(self) -> bool:
        """Whether the work allowed for proofs is done, which leaves the rest to the search for a witness."""
        return self._budget.is_spent

    def prove(self, statement: Any, facts: Facts, depth: int = 0) -> Methods:
        """A proof by algebra, signs or a short run of z3, and then by the tactics, `depth` deep."""
        if statement is S.true or S.false in facts.conditions:
            return ["algebra"]
        if statement is S.false or self.is_late:
            return None
        if isinstance(statement, And):
            return self.all((part, facts, depth) for part in statement.args)
        kept = len(self.steps)
        try:
            found = self._quickly(statement, facts, _MOST_SPLITS)
            if found is None and depth and self._is_plausible(statement, facts):
                for tactic in self.tactics:
                    del self.steps[kept:]
                    if self.is_late or (found := self._by(tactic, statement, facts, depth - 1)):
                        break
        except (Unsolved, *SYMPY_ERRORS):
            found = None
        if found is None:
            del self.steps[kept:]
        return found

    def _by(self, tactic: Tactic, statement: Any, facts: Facts, depth: int) -> Methods:
        try:
            return tactic(self, statement, facts, depth)
        except (Unsolved, *SYMPY_ERRORS):
            return None

    def all(self, goals: Iterable[tuple[Basic, Facts, int]]) -> Methods:
        """A proof of every one of the goals."""
        methods = []
        for goal in goals:
            if (found := self.prove(*goal)) is None:
                return None
            methods += found
        return methods or ["algebra"]

    def by_solver(self, statement: Basic, facts: Facts, effort: int, **how: bool) -> Methods:
        """A proof by z3. Only `unsat` counts."""
        answer = facts.against(statement, effort, **how)
        if answer.point is not None:
            self.suggestions.append(answer.point)
        return ["z3"] if answer.impossible else None

    def _quickly(self, statement: Any, facts: Facts, splits: int) -> Methods:
        for condition in facts.conditions:
            if condition.is_Equality and (change := solved(condition.lhs - condition.rhs, facts)):
                rest = facts.only(*(c for c in facts.conditions if c != condition))
                if all(value.is_integer or not symbol.is_integer for symbol, value in change.items()):
                    return self._quickly(substituted(statement, change), changed(rest, change), splits)
        statement = decided(statement, facts)
        if not statement.is_Relational:
            return ["algebra"] if statement is S.true else self.by_solver(statement, facts, SMALL_EFFORT)
        left, right = statement.args
        level = 0 in SIGNS[statement.rel_op]
        if statement.has(S.NaN):
            return None
        if left in (S.Infinity, -S.Infinity) or right in (S.Infinity, -S.Infinity):
            finite = not any(side.has(Integral, Sum, Piecewise) for side in statement.args)
            return ["algebra"] if finite and statement.func(left, right) is S.true else None
        if level and not statement.has(Piecewise) and (left == right or vanishes(left - right, facts)):
            return ["algebra"]
        if not statement.free_symbols and (found := _by_evaluation(statement)):
            return found
        if not statement.has(Piecewise):
            if facts.evident(statement):
                return ["the rules of signs"]
            return self.by_solver(statement, facts, SMALL_EFFORT) if _suits_solver(statement) else None
        corners = (
            kink
            for part in sorted(statement.atoms(Piecewise), key=str)
            for _, case in part.args
            for kink in kinks(case)
        )
        gap = next(
            (gap for gap in corners if gap.free_symbols <= statement.free_symbols and not facts.sign(gap)),
            None,
        )
        if gap is None or not splits or self.is_late:
            return None
        methods = ["cases"]
        for _, within, change in sides(gap, facts):
            if (found := self._quickly(substituted(statement, change), within, splits - 1)) is None:
                return None
            methods += found
        return methods

    def _is_plausible(self, statement: Basic, facts: Facts) -> bool:
        """A few evaluations spare the tactics most false goals."""
        goal = Goal(statement, facts.conditions, where_defined=True)
        if goal.is_costly:
            return True
        domain = Domain(goal)
        points = [*islice(domain.simplest(100), 6), *islice(domain.unremarkable(0, 40), 12)]
        return all(goal.trial(point).outcome != Outcome.FAILS for point in points)


def _suits_solver(statement: Basic) -> bool:
    """An identity between smooth functions is for the normal form: z3 knows too little about them."""
    return (
        not statement.is_Equality
        or bool(kinks(statement.lhs - statement.rhs))
        or statement.lhs.is_polynomial()
    )


def _by_evaluation(statement: Basic) -> Methods:
    for bits in (128, 512) if Goal(statement).is_costly else (128, 2048, 2**15):
        with ctx.workprec(bits):
            evaluator = Evaluator({})
            try:
                holds = evaluator.holds(statement)
            except (Undefined, Unknown):
                if statement.is_Equality:
                    return None
                continue
        method = "exact arithmetic" if statement.is_Equality else "an enclosure"
        return [method] if holds and not evaluator.estimated else None
    return None

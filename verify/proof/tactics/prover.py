"""The search for a proof: it hands the kernel one step after another, until one is accepted."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, repeat
from operator import sub
from typing import Any

from sympy import And, Basic, Expr, Piecewise, S, Symbol

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.domains import kinks
from workings.derivations.formulas.work import Allowance
from workings.verify.algebra.substitution import SYMPY_ERRORS, solved
from workings.verify.goal import Goal, Outcome
from workings.verify.proof.kernel.decisions import (
    ByNormalForm,
    Evaluation,
    RulesOfSigns,
    Trivial,
    Unsatisfiable,
)
from workings.verify.proof.kernel.splitting import Branches, Conjunction, Elimination, SignCases
from workings.verify.proof.kernel.theorems import Inference, Obligation, Refused, Theorem, infer
from workings.verify.proof.tactics.strategies import TACTICS, Task
from workings.verify.witness.points import Domain

_MOST_SPLITS = 12


class Prover:
    """One search for a proof. `suggestions` collects points at which the statement seemed to fail."""

    def __init__(self, seconds: float) -> None:
        self.suggestions: list[dict[Symbol, Expr]] = []
        self._budget = Allowance(seconds)

    def prove(self, goal: Obligation, depth: int = 0) -> Theorem | None:
        """A proof by algebra, signs or a short run of z3, and then by the tactics, `depth` deep."""
        if found := self._by(Trivial(), goal):
            return found
        if goal.statement is S.false or self._budget.is_spent:
            return None
        if isinstance(goal.statement, And):
            return self._by(Conjunction(), goal, partial(self.prove, depth=depth))
        with suppress(Unsolved, *SYMPY_ERRORS):
            found = self._quickly(goal, _MOST_SPLITS)
            return found or (self._slowly(goal, depth) if depth and self._is_plausible(goal) else None)
        return None

    def _by(self, step: Inference, goal: Obligation, prove: Any = None) -> Theorem | None:
        try:
            return infer(step, goal, prove)
        except Refused as refusal:
            self.suggestions += [refusal.point] if refusal.point is not None else []
        except (Unsolved, *SYMPY_ERRORS):
            pass
        return None

    def _slowly(self, goal: Obligation, depth: int) -> Theorem | None:
        for tactic in TACTICS:
            with suppress(Refused, Unsolved, *SYMPY_ERRORS):
                for step, ways in tactic(Task(*goal, depth - 1, self._budget)):
                    if self._budget.is_spent:
                        return None
                    if found := self._by(step, goal, partial(self._premise, chain(ways, repeat(ways[-1])))):
                        return found
        return None

    def _premise(self, ways: Iterator[int | Inference], goal: Obligation) -> Theorem | None:
        way = next(ways)
        return self.prove(goal, way) if isinstance(way, int) else self._by(way, goal)

    def _quickly(self, goal: Obligation, splits: int) -> Theorem | None:
        for equation in (c for c in goal.facts.conditions if c.is_Equality):
            change = solved(equation.lhs - equation.rhs, goal.facts)
            if change and all(value.is_integer or not symbol.is_integer for symbol, value in change.items()):
                return self._by(Elimination(equation), goal, partial(self._quickly, splits=splits))
        return self._by(Branches(), goal, partial(self._outright, splits=splits))

    def _outright(self, goal: Obligation, splits: int) -> Theorem | None:
        statement, facts = goal
        steps = [Trivial(), ByNormalForm(), Evaluation()]
        branched = statement.is_Relational and statement.has(Piecewise)
        if not branched:
            steps += [RulesOfSigns(), Unsatisfiable()] if _suits_solver(statement) else [RulesOfSigns()]
        found = next(filter(None, (self._by(step, goal) for step in steps)), None)
        if found or not branched or not splits or self._budget.is_spent:
            return found
        cases = (case for part in sorted(statement.atoms(Piecewise), key=str) for _, case in part.args)
        corners = (
            kink for case in cases for kink in kinks(case) if kink.free_symbols <= statement.free_symbols
        )
        if (gap := next((gap for gap in corners if not facts.sign(gap)), None)) is None:
            return None
        return self._by(SignCases(gap), goal, partial(self._quickly, splits=splits - 1))

    def _is_plausible(self, obligation: Obligation) -> bool:
        """A few evaluations spare the tactics most false goals."""
        goal = Goal(obligation.statement, obligation.facts.conditions, where_defined=True)
        if goal.is_costly:
            return True
        domain = Domain(goal)
        points = [*islice(domain.simplest(100), 6), *islice(domain.unremarkable(0, 40), 12)]
        return all(goal.trial(point).outcome != Outcome.FAILS for point in points)


def _suits_solver(statement: Basic) -> bool:
    """An identity between smooth functions is for the normal form: z3 knows too little about them."""
    return not statement.is_Equality or bool(kinks(sub(*statement.args))) or statement.lhs.is_polynomial()

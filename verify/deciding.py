"""The order in which the methods are tried on one goal: the cheapest first."""

from dataclasses import replace
from functools import partial
from itertools import islice

from sympy import And, Basic, Eq, Limit, S, Sum

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.printing import text
from workings.numeric.worker import checkpoint
from workings.verify.algebra.facts import SMALL_EFFORT, Facts
from workings.verify.algebra.substitution import SYMPY_ERRORS
from workings.verify.evidence import Counterexample, Evidence, Gap, Proof
from workings.verify.goal import Goal, Outcome, Point, Trial
from workings.verify.proof.kernel import conclusions
from workings.verify.proof.kernel.calculation import OPERATORS, Reduced
from workings.verify.proof.kernel.theorems import Obligation
from workings.verify.proof.tactics.guessing import Guesser
from workings.verify.proof.tactics.prover import Prover
from workings.verify.proof.tactics.strategies import DEPTH
from workings.verify.witness.recheck import confirms
from workings.verify.witness.search import WitnessSearch


class Decision:
    """The work on one goal. Only if `thorough` are the slow methods tried, and a witness made simple."""

    def __init__(
        self, goal: Goal, seed: int = 0, seconds: float = 10, *, salvage: bool = False, thorough: bool = True
    ) -> None:
        self.goal, self.seconds, self.salvage, self.thorough = goal, seconds, salvage, thorough
        self.failure: Trial | None = None
        self.facts = Facts(goal.conditions)
        self.search = WitnessSearch(goal, seed, shrinks=thorough)
        self.closed: Reduced | None = None
        self.cheap = self.search  # the search on the closed form, where there is one

    def evidence(self) -> Evidence:
        """A proof, a witness, or how far the search went."""
        if not self.goal.is_costly and (failure := self.search.first()):
            return self._refuted(failure)
        prover = Prover(self.seconds / 2)
        if found := self._closed_anew(patient=False) or self._proved(prover, 0):
            return found
        if failure := self.cheap.suggested(prover.suggestions[:8]) or self.cheap.wider():
            return self._refuted(failure)
        self._require_a_point()
        if self.salvage:
            checkpoint(self.cheap.survey("no proof was found"))
        if self.thorough and (found := self._thoroughly()):
            return found
        if failure := self.cheap.marked() or self.cheap.descended():
            return self._refuted(failure)
        if self.thorough and (failure := self.cheap.swept() or self.cheap.drawn() or self.cheap.descended()):
            return self._refuted(failure)
        if not self.cheap.count(Outcome.HOLDS):
            return Gap(
                "it could not be evaluated accurately at any point, and no proof was found; try smaller steps"
            )
        return self.cheap.survey(self.closed.doubt if self.closed else "")

    def _thoroughly(self) -> Evidence | None:
        prover = Prover(self.seconds / 2)
        if found := self._proved(prover, DEPTH):
            return found
        if failure := self.cheap.suggested(prover.suggestions[:30]):
            return self._refuted(failure)
        return (self._closed_anew(patient=True) or self._proved(prover, DEPTH)) if self.cheap.costly else None

    def _closed_anew(self, patient: bool) -> Evidence | None:
        """Work out the operators. Evidence comes back only if the goal fails, or is in dispute."""
        try:
            closed = Reduced(self.goal, Guesser(patient))
        except (Unsolved, *SYMPY_ERRORS):
            return None
        if not self.goal.is_costly or (plain := replace(self.goal, statement=closed.statement)).is_costly:
            self.closed = closed
            if self._is_summed(closed):
                self.search.attempt = partial(self._however_long, closed)
                self.search.forget(Outcome.UNKNOWN)
            failure = self.search.first()
            return failure and self._refuted(failure)
        if closed.work.quoted and self._is_contradicted(plain):
            if failure := self.search.first():
                return self._refuted(failure)
            doubt = Gap("the leading terms give another limit than the values near the end suggest")
            return doubt if self.goal.statement.has(Limit) else None
        self.closed = closed
        exists = Goal(And(*closed.work.needs))
        self.cheap = WitnessSearch(
            self.goal, self.search.seed, partial(self._in_closed_form, plain, exists), shrinks=self.thorough
        )
        self.cheap.costly = False
        failure = self.cheap.first()
        return failure and self._refuted(failure)

    def _is_summed(self, closed: Reduced) -> bool:
        """Whether every finite sum has a closed form."""
        certain = not (closed.doubt or closed.work.needs or self.goal.is_costly)
        return certain and self.goal.statement.has(Sum) and not closed.statement.has(*OPERATORS)

    def _however_long(self, closed: Reduced, point: Point, bits: int) -> Trial:
        trial = self.goal.trial(point, bits)
        if trial.outcome == Outcome.UNKNOWN:
            return replace(self.goal, statement=closed.statement).trial(point, bits)
        return trial

    def _in_closed_form(self, plain: Goal, exists: Goal, point: Point, bits: int) -> Trial:
        if exists.trial(point).outcome == Outcome.HOLDS:
            return plain.trial(point, bits)
        return self.goal.trial(point)

    def _is_contradicted(self, plain: Goal) -> bool:
        """Whether a side as it was written has another value than its closed form, at a simple point."""
        if not plain.statement.is_Relational:
            return False
        points = [*self.search.ordinary[:1], *islice(self.search.domain.simplest(100), 2)]
        sides = zip(self.goal.statement.args, plain.statement.args, strict=True)
        goals = (replace(self.goal, statement=_same(*pair)) for pair in sides if pair[0].has(*OPERATORS))
        return any(goal.trial(point).outcome == Outcome.FAILS for goal in goals for point in points)

    def _proved(self, prover: Prover, depth: int) -> Proof | None:
        if self.closed is None or self.closed.doubt:
            return None
        if (theorem := prover.prove(Obligation(self.closed.statement, self.closed.facts), depth)) is None:
            return None
        self._require_a_point()
        return conclusions.proof_of_goal(self.closed, theorem)

    def _refuted(self, failure: Trial) -> Counterexample:
        self.failure = failure
        summed = self.closed is not None and self._is_summed(self.closed)
        if self.cheap is self.search and not (
            summed and self.goal.trial(failure.point).outcome == Outcome.UNKNOWN
        ):
            return Counterexample(failure.witness(), partial(confirms, self.goal, failure))
        assert self.closed is not None
        plain = replace(self.goal, statement=self.closed.statement)

        def recheck() -> bool:
            direct = self.goal.trial(failure.point)
            if direct.outcome == Outcome.FAILS:
                return True
            # Direct evaluation may be too coarse to tell the sides apart, or the integral may diverge.
            return (direct.outcome == Outcome.UNKNOWN or direct.blur > 0) and confirms(plain, failure)

        return Counterexample(failure.witness(), recheck)

    def _require_a_point(self) -> None:
        """A statement about nothing has not passed."""
        searches = (self.search, self.cheap)
        if not any(search.count(Outcome.HOLDS) + search.count(Outcome.UNKNOWN) for search in searches):
            self.cheap.wider() or self.cheap.marked()
        if any(search.count(Outcome.HOLDS) + search.count(Outcome.UNKNOWN) for search in searches):
            return
        conditions = " and ".join(map(text, self.goal.conditions))
        if self.facts.against(S.false, 10 * SMALL_EFFORT, rich=True).impossible:
            raise InputError(f"the assumptions contradict each other: {conditions}")
        facts = self.closed.facts if self.closed else self.facts
        if (point := facts.against(S.false, 10 * SMALL_EFFORT).point) is not None:
            self.cheap.suggested([point])
            if self.cheap.count(Outcome.OUTSIDE) < len(self.cheap.trials) or _is_algebraic(facts):
                return
        if self.cheap.trials:
            raise InputError(f"{text(self.goal.statement)} is undefined at every point that was tried")
        raise InputError(f"no point was found that meets the assumptions {conditions}")


def _is_algebraic(facts: Facts) -> bool:
    """Whether z3 sees these conditions exactly, so that its irrational point is a true one."""
    return bool(facts.conditions) and all(
        c.is_Relational and (c.lhs - c.rhs).is_polynomial() for c in facts.conditions
    )


def _same(left: Basic, right: Basic) -> Basic:
    return Eq(left, right, evaluate=False)

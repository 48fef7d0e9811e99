"""Why a claim fails: the smallest edit, or the simplest further assumption, that makes it hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from operator import sub
from typing import Any

import sympy
from flint import arb, fmpq
from sympy import Basic, Expr, Implies, Symbol, pi

from workings.derivations.errors import InputError
from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.formulas.terms import swapped, with_args
from workings.derivations.formulas.work import Allowance, spend
from workings.derivations.printing import text
from workings.numeric.evaluation.balls.evaluator import approximation, enclosure
from workings.verify.deciding import Decision
from workings.verify.evidence import Proof, Survey, judge
from workings.verify.goal import Goal, Outcome, Point
from workings.verify.slips.changes import EVERY_SLIP
from workings.verify.slips.edits import Edit, Slip, edits
from workings.verify.slips.fitting import Target, fitted
from workings.verify.slips.hypotheses import hypotheses
from workings.verify.verdict import Cause, Verdict, Witness
from workings.verify.witness.points import Domain

_SECONDS = 5.0
_EDIT_WORK = 300
_WILD = 30


def find_edit(printed: Expr, fits: Callable[[Expr], bool], targets: Sequence[Target] = ()) -> Edit | None:
    """The likeliest single edit of a formula that `fits` accepts.

    With `targets`, a missing factor or term is also worked out from the right values.
    """
    symbols = sorted(printed.free_symbols, key=str)
    return next((e for e in _candidates(printed, symbols, targets) if fits(e.formula)), None)


def _candidates(formula: Expr, symbols: list[Symbol], targets: Sequence[Target]) -> Iterator[Edit]:
    yield from edits(formula, symbols, EVERY_SLIP)
    yield from fitted(formula, symbols, targets)


def cause_of(decision: Decision, witness: Witness, *, left_only: bool = False) -> Cause | None:
    """The cause of a refuted goal. With `left_only`, the right side is known to be right."""
    return _Inquiry(decision, witness, left_only).cause()


class _Inquiry:
    """Edits are sieved at a few points, and the first that passes a full check is the cause."""

    def __init__(self, decision: Decision, witness: Witness, left_only: bool) -> None:
        self.goal, self.left_only, self.seed = decision.goal, left_only, decision.search.seed
        self.budget = Allowance(min(_SECONDS, decision.seconds / 3))
        exact_point = {symbol: exact(witness.point[symbol.name]) for symbol in self.goal.symbols}
        self.failure: Point = {s: fmpq(x.p, x.q) if x.is_Rational else x for s, x in exact_point.items()}
        self.domain = decision.search.domain
        self.ordinary = decision.search.ordinary or [self.failure]
        self.points = [self.failure, *self.ordinary, *islice(self.domain.simplest(300), 30)]
        self.undefined = "undefined" in (witness.left, witness.right)
        # While one side is edited, the other may stand in closed form, which is far quicker to evaluate.
        closed = (
            decision.closed.statement if decision.closed and decision.cheap is not decision.search else None
        )
        self.quick = closed if closed is not None and closed.is_Relational else self.goal.statement

    def cause(self) -> Cause | None:
        statement = self.goal.statement
        if digits := _rounding(statement, self.failure):
            return digits
        # A claim that holds at ordinary points lacks an assumption, and one that fails at them has a slip.
        quick = replace(self.goal, statement=self.quick)
        held = [] if quick.is_costly else [quick.trial(p).outcome == Outcome.HOLDS for p in self.ordinary]
        if (weak := _weakened(statement)) is not None and (cause := self._first([weak])):
            return cause
        # Enough of an assumption mends anything, so only a plain one is put before an edit.
        plain, other = (partial(self._assumption, plain) for plain in (True, False))
        ways: list[Callable[[], Cause | None]] = [plain, other]
        ways.insert(2 if self.undefined else int(any(held)), self._edit)
        for way in [*ways, self._whole_numbers]:
            if found := way():
                return found
        return None

    def _edit(self) -> Cause | None:
        statement, candidates = self.goal.statement, self._edits()
        if not statement.is_Relational or statement.rel_op in ("==", "!=") or Goal(self.quick).is_costly:
            return self._first(candidates)
        # Many edits mend an inequality. One that overshoots wildly is tried only after the others.
        wild: list[tuple[Edit, Basic]] = []

        def tame() -> Iterator[tuple[Edit, Basic]]:
            for edit, quick in candidates:
                if quick.args != self.quick.args and self._overshoots(quick):
                    wild.append((edit, quick))
                else:
                    yield edit, quick

        return self._first(tame()) or self._first(wild)

    def _overshoots(self, edited: Basic) -> bool:
        """Whether, at the witness, the sides are now far further apart than they were the wrong way."""
        before, after = ([approximation(side, self.failure) for side in s.args] for s in (self.quick, edited))
        return None not in (*before, *after) and bool(0 < _WILD * abs(sub(*before)) < abs(sub(*after)))

    def _first(self, candidates: Iterable[tuple[Edit, Basic]]) -> Cause | None:
        for edit, quick in candidates:
            spend(_EDIT_WORK)
            if self.budget.is_spent:
                break
            sieved = replace(self.goal, statement=quick)
            if not (self._passes(sieved) and self._is_sharp(sieved)):
                continue
            if (verdict := self._verdict(replace(self.goal, statement=edit.formula))) is not None:
                return Cause(edit.description, edit.formula, verdict)
        return None

    def _is_sharp(self, edited: Goal) -> bool:
        """Any edit that slackens an inequality enough makes it hold. It explains only if the sides meet."""
        statement = edited.statement
        if not statement.is_Relational or statement.is_Equality or statement.args == self.quick.args:
            return True
        if statement.args == self.goal.statement.args:
            return True
        points = self.points[1:3] if edited.is_costly else chain(self.points, self._remote)
        return any(_meet(statement.args, point) for point in points)

    @cached_property
    def _remote(self) -> list[Point]:
        return list(islice(self.domain.notable(self.ordinary[:1]), 0, 400, 16))

    def _edits(self) -> Iterator[tuple[Edit, Basic]]:
        """Edited statements, each with a form of it that is quick to evaluate."""
        statement, symbols = self.goal.statement, list(self.goal.symbols)
        if not statement.is_Relational:
            yield from ((edit, edit.formula) for edit in edits(statement, symbols, EVERY_SLIP))
            return
        if not self.left_only and statement.rel_op not in ("==", "!="):
            turned = statement.reversed.func(*statement.args, evaluate=False)
            words = f"the inequality is reversed: {statement.rel_op} should be {turned.rel_op}"
            yield Edit(turned, Slip.OTHER, words), with_args(turned, self.quick.args)
        order = (0,) if self.left_only else sorted((1, 0), key=lambda i: Goal(statement.args[i]).is_costly)
        costly = [i for i in order if Goal(statement.args[i]).is_costly]
        for group in ([i for i in order if i not in costly], costly):
            for fitting in (False, True):
                for i in group:
                    side, other = statement.args[i], self.quick.args[1 - i]
                    if fitting and not statement.is_Equality:
                        continue
                    targets = [(p, approximation(other, p)) for p in self.ordinary] if fitting else []
                    for edit in (
                        fitted(side, symbols, targets) if fitting else edits(side, symbols, EVERY_SLIP)
                    ):
                        whole, quick = (
                            with_args(statement, (edit.formula, rest)[:: -1 if i else 1])
                            for rest in (statement.args[1 - i], other)
                        )
                        yield replace(edit, formula=whole), quick

    def _passes(self, goal: Goal) -> bool:
        points = self.points[1:3] if goal.is_costly else self.points
        held = 0
        for point in points:
            outcome = goal.trial(point).outcome
            if outcome == Outcome.FAILS or (
                outcome != Outcome.HOLDS and point is self.failure and not self.undefined
            ):
                return False
            held += outcome == Outcome.HOLDS
        return held > 0

    def _verdict(self, goal: Goal) -> Verdict | None:
        decision = Decision(goal, self.seed, _SECONDS, thorough=False)
        try:
            evidence = decision.evidence()
        except InputError:
            return None
        if decision.failure is not None and goal.symbols == self.goal.symbols:
            self.points.insert(3, decision.failure.point)  # what sank one candidate often sinks the next
        return judge(evidence).verdict if isinstance(evidence, Proof | Survey) else None

    def _assumption(self, plain: bool) -> Cause | None:
        quick = replace(self.goal, statement=self.quick)
        if quick.is_costly:
            return None
        trials = [quick.trial(point) for point in self.points]
        failures = [trial.point for trial in trials if trial.outcome == Outcome.FAILS] or [self.failure]
        held = [trial.point for trial in trials if trial.outcome == Outcome.HOLDS]
        options: list[Any] = []
        for conditions in (found for found in hypotheses(self.goal) if all(map(_is_plain, found)) == plain):
            tests = [Goal(condition) for condition in conditions]

            def admits(point: Point, tests: list[Goal] = tests) -> bool:
                return all(test.trial(point).outcome == Outcome.HOLDS for test in tests)

            if not any(map(admits, failures)):
                options.append((-sum(map(admits, held)), len(options), admits, conditions))
        for *_, admits, conditions in sorted(options)[:6]:
            if any(admits(p) and quick.trial(p).outcome == Outcome.FAILS for p in self.points):
                continue
            narrower = replace(self.goal, conditions=(*self.goal.conditions, *conditions))
            if self.budget.is_spent:
                break
            if _is_roomy(narrower, conditions) and (verdict := self._verdict(narrower)) is not None:
                words = " and ".join(text(condition) for condition in conditions)
                return Cause(
                    f"an assumption is missing: it holds if {words}",
                    Implies(sympy.And(*conditions), self.goal.statement),
                    verdict,
                )
        return None

    def _whole_numbers(self) -> Cause | None:
        for symbol, x in self.failure.items():
            if not (isinstance(x, fmpq) and x.q == 1) and self.goal.statement.has(
                sympy.floor, sympy.ceiling, sympy.Mod, pi
            ):
                change = {symbol: Symbol(symbol.name, **{**symbol._assumptions_orig, "integer": True})}
                statement, *conditions = (
                    swapped(p, change) for p in (self.goal.statement, *self.goal.conditions)
                )
                goal = Goal(statement, tuple(conditions), self.goal.where_defined)
                if (
                    len(list(islice(Domain(goal).simplest(100), 6))) > 5
                    and (verdict := self._verdict(goal)) is not None
                ):
                    return Cause(
                        f"an assumption is missing: it holds if {text(symbol)} is an integer",
                        statement,
                        verdict,
                    )
        return None


def _is_plain(condition: Any) -> bool:
    """The sign of a symbol, or where an integer starts."""
    start = condition.lhs.is_integer and condition.rel_op == ">="
    return bool(condition.lhs.is_Symbol and (start or condition.rhs == 0))


def _is_roomy(goal: Goal, added: tuple[Basic, ...]) -> bool:
    """An assumption that leaves one of its symbols only a value or two explains nothing."""
    seen: dict[Symbol, set[Any]] = {symbol: set() for part in added for symbol in part.free_symbols}
    for point in Domain(goal).unremarkable(0, 40):
        for symbol, values in seen.items():
            values.add(point[symbol])
        if all(len(values) > 2 for values in seen.values()):
            return True
    return False


def _meet(sides: tuple[Expr, ...], point: Point) -> bool:
    left, right = (enclosure(side, point) for side in sides)
    return (
        isinstance(left, fmpq | arb)
        and isinstance(right, fmpq | arb)
        and abs(left - right) * 1000 <= abs(left)
    )


def _weakened(statement: Any) -> tuple[Edit, Basic] | None:
    if not statement.is_Relational or "=" in statement.rel_op:
        return None
    weak = sympy.Rel(*statement.args, statement.rel_op + "=", evaluate=False)
    return Edit(weak, Slip.OTHER, f"the sides can be equal: {statement.rel_op} should be {weak.rel_op}"), weak


def _rounding(statement: Any, point: Point) -> Cause | None:
    """An exact = between a constant and its rounded digits."""
    for numeral, other in (
        (statement.args, statement.args[::-1]) if statement.is_Equality and not point else ()
    ):
        value = approximation(other) if isinstance(numeral, Decimal) else None
        if value is not None and abs(value - numeral.value) < numeral.unit / 2:
            return Cause("it holds only to the printed digits: write ≈ for =", None, Verdict.TESTED)
    return None

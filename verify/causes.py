"""Why a claim fails: the smallest edit, or the simplest further assumption, that makes it hold."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, islice
from math import isclose, log10
from typing import Any

import sympy
from flint import fmpq
from sympy import Add, Basic, Expr, Implies, Mul, Rational, S, Symbol, pi, sqrt

from workings.derivations.decimals import Decimal, exact
from workings.derivations.errors import InputError
from workings.derivations.printing import text
from workings.verify.edits import Edit, edits, jacobians, unevaluated
from workings.verify.evidence import Proof, Survey, judge
from workings.verify.methods.deciding import Decision
from workings.verify.methods.domains import above, at_least, at_most, below, kinks, unequal
from workings.verify.methods.evaluation import approximation
from workings.verify.methods.goal import Goal, Outcome, Point, symbolic
from workings.verify.methods.points import Domain
from workings.verify.verdict import Cause, Verdict, Witness

# A point, and the value that a formula should have there.
Target = tuple[Mapping[Symbol, Expr], Any]

_SECONDS = 5.0
_CONSTANTS = (
    S.One,
    pi,
    1 / pi,
    sqrt(2),
    sqrt(pi),
    1 / sqrt(pi),
    sqrt(2 * pi),
    1 / sqrt(2 * pi),
    S.Exp1,
    1 / S.Exp1,
    pi**2,
    pi**-2,
)


def find_edit(printed: Expr, fits: Callable[[Expr], bool], targets: Sequence[Target] = ()) -> Edit | None:
    """The likeliest single edit of a formula that `fits` accepts.

    With `targets`, a missing factor or term is also worked out from the right values.
    """
    symbols = sorted(printed.free_symbols, key=str)
    return next((e for e in _candidates(printed, symbols, targets) if fits(e.formula)), None)


def _candidates(formula: Expr, symbols: list[Symbol], targets: Sequence[Target]) -> Iterator[Edit]:
    yield from edits(formula, symbols)
    yield from _fitted(formula, symbols, targets)


def _fitted(formula: Expr, symbols: list[Symbol], targets: Sequence[Target]) -> Iterator[Edit]:
    """A factor or a term that makes up for the whole difference."""
    values = [(point, approximation(formula, point), wanted) for point, wanted in targets]
    known = [
        (point, float(got), float(wanted))
        for point, got, wanted in values
        if got is not None and wanted is not None
    ]
    usable = [
        (point, wanted / got) for point, got, wanted in known if got and wanted and 1e-200 < abs(got) < 1e200
    ]

    def times(factor: Expr, slip: str) -> Edit:
        return Edit(
            Mul(factor, formula, evaluate=False),
            lambda: f"{slip}: {text(formula)} should be multiplied by {text(factor)}",
        )

    if usable:
        slopes = [(slope, "a Jacobian is missing") for x in symbols for slope in jacobians(formula, x)]
        powers = [(s**n, "a factor is missing") for n in (1, -1, 2, -2, S.Half, -S.Half) for s in symbols]
        powers += [((1 - s) ** n, "a factor is missing") for n in (1, -1) for s in symbols]
        for shape, slip in [(S.One, "a constant factor is missing"), *slopes, *powers]:
            sizes = [approximation(shape, point) for point, _ in usable]
            if all(sizes) and (
                constant := _constant([r / float(s) for (_, r), s in zip(usable, sizes, strict=True)])
            ):
                if "Jacobian" in slip and constant != 1:
                    continue
                tens = shape == 1 and constant.is_Rational and constant > 0 and log10(constant).is_integer()
                yield times(constant * shape, "a power of ten is missing" if tens else slip)
    if known and (term := _constant([wanted - got for _, got, wanted in known])):
        yield Edit(
            Add(formula, term, evaluate=False),
            lambda: f"a constant term is missing: add {text(term)} to {text(formula)}",
        )


def _constant(samples: list[float]) -> Expr | None:
    """A short formula for the number that all the samples are."""
    first = samples[0]
    if not (1e-100 < abs(first) < 1e100 and all(isclose(first, other, rel_tol=1e-9) for other in samples)):
        return None
    if isclose(10.0 ** round(log10(abs(first))), first, rel_tol=1e-9):
        return Rational(10) ** round(log10(first))
    for constant in _CONSTANTS:
        share = Fraction(first / float(constant)).limit_denominator(64)
        if abs(share.numerator) <= 1000 and isclose(share * float(constant), first, rel_tol=1e-11):
            return Rational(share.numerator, share.denominator) * constant
    return None


def cause_of(decision: Decision, witness: Witness, *, left_only: bool = False) -> Cause | None:
    """The cause of a refuted goal. With `left_only`, the right side is known to be right."""
    return _Inquiry(decision, witness, left_only).cause()


class _Inquiry:
    """Edits are sieved at a few points, and the first that passes a full check is the cause."""

    def __init__(self, decision: Decision, witness: Witness, left_only: bool) -> None:
        self.goal, self.left_only, self.seed = decision.goal, left_only, decision.search.seed
        self.deadline = time.monotonic() + min(_SECONDS, decision.seconds / 3)
        exact_point = {symbol: witness.point[symbol.name] for symbol in self.goal.symbols}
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
        # A claim that holds at most points lacks an assumption, and one that fails at most has a slip.
        ways = (self._assumption, self._edit)
        quick = replace(self.goal, statement=self.quick)
        held = 0 if quick.is_costly else sum(quick.trial(p).outcome == Outcome.HOLDS for p in self.ordinary)
        for way in ways if self.undefined or (held and statement.is_Equality) else ways[::-1]:
            if found := way():
                return found
        return None

    def _edit(self) -> Cause | None:
        for edit, quick in self._edits():
            if time.monotonic() > self.deadline:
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
        nearness = []
        for point in [
            *self.points,
            *islice(self.domain.notable(self.ordinary[:1]), 0 if edited.is_costly else 150),
        ]:
            left, right = (approximation(side, point) for side in statement.args)
            if left is not None and right is not None and (left or right):
                nearness.append(abs(left - right) / (abs(left) + abs(right)))
        return bool(nearness) and min(nearness) < 1e-3

    def _edits(self) -> Iterator[tuple[Edit, Basic]]:
        """Edited statements, each with a form of it that is quick to evaluate."""
        statement, symbols = self.goal.statement, list(self.goal.symbols)
        if not statement.is_Relational:
            yield from ((edit, edit.formula) for edit in edits(statement, symbols))
            return
        if not statement.is_Equality and "=" not in statement.rel_op and statement.rel_op != "!=":
            weak = sympy.Rel(*statement.args, statement.rel_op + "=", evaluate=False)
            yield (
                Edit(weak, lambda: f"the sides can be equal: {statement.rel_op} should be {weak.rel_op}"),
                weak,
            )
        order = (0,) if self.left_only else sorted((1, 0), key=lambda i: Goal(statement.args[i]).is_costly)
        costly = [i for i in order if Goal(statement.args[i]).is_costly]
        for group in ([i for i in order if i not in costly], costly):
            for fitting in (False, True):
                for i in group:
                    side, other = statement.args[i], self.quick.args[1 - i]
                    if fitting and not statement.is_Equality:
                        continue
                    targets = (
                        [(symbolic(p), approximation(other, p)) for p in self.ordinary] if fitting else []
                    )
                    for edit in _fitted(side, symbols, targets) if fitting else edits(side, symbols):
                        whole, quick = (
                            unevaluated(statement, *(edit.formula, rest)[:: -1 if i else 1])
                            for rest in (statement.args[1 - i], other)
                        )
                        yield replace(edit, formula=whole), quick
        if not self.left_only and statement.rel_op not in ("==", "!="):
            turned = statement.reversed.func(*statement.args, evaluate=False)
            yield (
                Edit(
                    turned,
                    lambda: f"the inequality is reversed: {statement.rel_op} should be {turned.rel_op}",
                ),
                turned,
            )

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
        try:
            evidence = Decision(goal, self.seed, _SECONDS).evidence(thorough=False)
        except InputError:
            return None
        return judge(evidence).verdict if isinstance(evidence, Proof | Survey) else None

    def _assumption(self) -> Cause | None:
        quick = replace(self.goal, statement=self.quick)
        if quick.is_costly:
            return None
        trials = [quick.trial(point) for point in self.points]
        failures = [trial.point for trial in trials if trial.outcome == Outcome.FAILS] or [self.failure]
        held = [trial.point for trial in trials if trial.outcome == Outcome.HOLDS]
        options = []
        for conditions in _assumptions(self.goal):
            tests = [Goal(condition) for condition in conditions]

            def admits(point: Point, tests: list[Goal] = tests) -> bool:
                return all(test.trial(point).outcome == Outcome.HOLDS for test in tests)

            if not any(map(admits, failures)):
                options.append((-sum(map(admits, held)), len(options), conditions))
        for kept, _, conditions in sorted(options)[:8]:
            narrower = replace(self.goal, conditions=(*self.goal.conditions, *conditions))
            # An assumption that leaves only a point or two explains nothing.
            roomy = (
                kept < -2
                or len({tuple(p.values()) for p in islice(Domain(narrower).unremarkable(0, 40), 8)}) > 3
            )
            if (
                time.monotonic() < self.deadline
                and roomy
                and (verdict := self._verdict(narrower)) is not None
            ):
                words = " and ".join(text(condition) for condition in conditions)
                return Cause(
                    f"an assumption is missing: it holds if {words}",
                    Implies(sympy.And(*conditions), self.goal.statement),
                    verdict,
                )
        return self._whole_numbers()

    def _whole_numbers(self) -> Cause | None:
        for symbol, x in self.failure.items():
            if not (isinstance(x, fmpq) and x.q == 1) and self.goal.statement.has(
                sympy.floor, sympy.ceiling, sympy.Mod, pi
            ):
                change = {symbol: Symbol(symbol.name, **{**symbol._assumptions_orig, "integer": True})}
                with sympy.evaluate(False):
                    statement, *conditions = (
                        p.xreplace(change) for p in (self.goal.statement, *self.goal.conditions)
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


def _assumptions(goal: Goal) -> Iterator[tuple[Basic, ...]]:
    symbols = sorted(goal.statement.free_symbols, key=str)
    corners = [
        exact(kink)
        for side in goal.statement.args
        for kink in kinks(side)
        if kink.free_symbols <= set(symbols)
    ]
    gaps = [
        *symbols,
        *corners,
        *(s - 1 for s in symbols),
        *(s + 1 for s in symbols),
        *(a - b for a, b in combinations(symbols, 2)),
    ]
    for gap in dict.fromkeys(gaps):
        if not gap.has(sympy.sin) and gap.free_symbols:
            constant, left = gap.as_independent(*symbols, as_Add=True)
            left, right = (-left, constant) if left.could_extract_minus_sign() else (left, -constant)
            yield from ((relation(left, right),) for relation in (unequal, at_least, above, at_most, below))
    for symbol in symbols:
        yield from ((at_least(symbol, n),) for n in range(2, 13) if symbol.is_integer)
        for end in (S.One, pi / 2, pi) if not symbol.is_integer else ():
            yield from chain.from_iterable(
                ((low(symbol, start), high(symbol, end)),)
                for start in (0, -end)
                for low, high in ((at_least, at_most), (above, below))
            )
    if len(symbols) > 1:
        yield from (tuple(relation(s) for s in symbols) for relation in (at_least, above, unequal))


def _rounding(statement: Any, point: Point) -> Cause | None:
    """An exact = between a constant and its rounded digits."""
    for numeral, other in (
        (statement.args, statement.args[::-1]) if statement.is_Equality and not point else ()
    ):
        value = approximation(other) if isinstance(numeral, Decimal) else None
        if value is not None and abs(value - numeral.value) < numeral.unit / 2:
            return Cause("it holds only to the printed digits: write ≈ for =", None, Verdict.TESTED)
    return None

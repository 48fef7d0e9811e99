"""Claims with O, o, Θ, Ω and ∼: what the remainder over its stated size does, with other symbols fixed."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import sympy
from flint import ctx, fmpq
from sympy import Basic, Eq, Limit, S
from sympy.core.symbol import Str

from workings.derivations.answers.truncated_series import leading_term
from workings.derivations.errors import InputError, Unreadable, Unsolved
from workings.derivations.formulas import balls, sorts, terms
from workings.derivations.formulas.balls import Undefined, Unknown
from workings.derivations.formulas.context import Condition, Context, Tendency
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.orders import remainder_of, without_orders
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.formulas.relations import unequal
from workings.derivations.formulas.terms import Order, as_typed, built
from workings.derivations.matrices import grids
from workings.derivations.printing import text
from workings.numeric.evaluation.balls import sequences, tails
from workings.numeric.evaluation.balls.evaluator import BITS, Evaluator
from workings.numeric.worker import checkpoint
from workings.verify.algebra.substitution import SYMPY_ERRORS
from workings.verify.claims import Question, Settings
from workings.verify.closing import Closing
from workings.verify.evidence import Counterexample, Evidence, Gap, Proof, Survey, judge, weakest
from workings.verify.goal import Goal
from workings.verify.proof.kernel.calculation import Reduced
from workings.verify.proof.kernel.conclusions import proof_of_goal
from workings.verify.proof.kernel.reduction import defined
from workings.verify.proof.kernel.theorems import Obligation, Refused, require
from workings.verify.proof.tactics.guessing import Guesser
from workings.verify.proof.tactics.prover import Prover
from workings.verify.slips.edits import Slip
from workings.verify.slips.sorted_causes import natural_edits
from workings.verify.verdict import Cause, Witness
from workings.verify.witness.showing import witness_of
from workings.verify.witness.trying import Example, Trying, compared

_FIRST_LOOK, _MOST_CASES = 4, 12
_STEEP = {sympy.factorial, sympy.gamma, sympy.binomial, sympy.erfc}  # shown at nearer points
_SCALE = terms.real("the scale")  # of a vector that tends to 0
_ALLOWED = {"o": {"vanishes"}, "O": {"vanishes", "stays", "wavers"}, "Θ": {"stays"}, "Ω": {"stays", "grows"}}
_WORDS = {"vanishes": "tends to 0", "stays": "does not tend to 0", "grows": "grows without bound"}


@dataclass
class Asymptotic(Question):
    """The ratio must tend to 0 for o and ∼, and be bounded for O."""

    claimed: Any
    context: Context
    ask: Callable[..., Question]
    is_patient: bool = True  # SymPy may be asked for the limit
    proves: bool = True  # false for a document's step, which is only tried

    def __post_init__(self) -> None:
        self.remainder = remainder_of(self.context.expanded(self.claimed))
        used = terms.leaves(self.remainder.ratio)
        moving = [f for f in self.context.facts if isinstance(f, Tendency) and self._named(f.variable, used)]
        if len(moving) != 1:
            raise Unreadable(
                "only one symbol may tend to a limit"
                if moving
                else "say where a symbol tends, with an assumption such as x -> 0 or n -> oo"
            )
        (self.tendency,) = moving
        self.x, self.end = self._named(self.tendency.variable, used), self.tendency.target
        self.is_whole = bool(getattr(self.context.sorts.get(self.x.name), "whole", False))
        self.ratio, self.variable = self.remainder.ratio, self.x
        if isinstance(self.x, terms.MatrixName):
            if terms.leaves(self.end) and not isinstance(self.end, terms.Zeros):
                raise Unreadable("a vector or a matrix may tend only to 0")
            self.ratio = terms.substituted(self.ratio, {self.x: terms.times(_SCALE, self.x)})
            self.variable, self.end = _SCALE, S.Zero
        self.failure: Example | None = None

    @staticmethod
    def _named(variable: Any, used: frozenset[Basic]) -> Any:
        return next((x for x in used if x.name == getattr(variable, "name", None)), None)

    @property
    def ways(self) -> list[int]:
        """The sides from which the end is approached: 1 from above."""
        if self.end.is_infinite or self.end.has(S.Infinity):
            return [-1 if self.end.doit() > 0 else 1]
        sort = self.context.sorts.get(self.variable.name, sorts.REAL)
        ways = [way for way, mark in ((1, "+"), (-1, "-")) if mark in self.tendency.side]
        if self.end.is_number and isinstance(sort, sorts.Scalar):
            ways = [way for way in ways if float(self.end) != (sort.high if way > 0 else sort.low)]
        return ways

    def examine(self, settings: Settings) -> Evidence:
        """A first look at the ratio near the end, then a proof of its limit, and then more points."""
        self.closed = Closing(self._beyond_zero, self.ask, settings)  # no integral is evaluated far out
        self.ratio, grounds = self.closed(self.ratio), self.closed.grounds
        self.trying = Trying(built(Eq, self.ratio, self.ratio), self.context, settings.seed)
        held = set()
        for count, case in enumerate(islice(self.trying.cases(), _MOST_CASES), 1):
            if (found := self._tried(self.ratio, case)) and found[0] not in self._allowed:
                self.failure = case
                return self._refuted(case, *found)
            held |= {str(case.point.values_) + str(case.specimen.functions)} if found else set()
            if count == _FIRST_LOOK and held and (proof := self._proof(settings, patient=False)):
                return weakest([("the limit", proof), *grounds])
        if not held:
            return Gap(self.trying.obstacle or "the remainder could not be evaluated near the limit")
        remark = f"{self._subject} was followed toward the limit, with any other symbol held fixed"
        survey = Survey(len(held), "", "specimens", remark=remark)
        if not self.is_patient:
            return survey
        checkpoint(survey)
        proof = self._proof(settings, patient=True)
        return weakest([("the limit", proof), *grounds]) if proof else survey

    @property
    def _allowed(self) -> set[str]:
        return _ALLOWED[self.remainder.kind]

    @property
    def _subject(self) -> str:
        return (
            "the relative error"
            if isinstance(self.claimed, terms.Link)
            else f"the remainder over {text(self.remainder.size)}"
        )

    @property
    def _beyond_zero(self) -> Context:
        """The context in which a closed form is needed: a variable that tends to ∞ or 0+ is positive."""
        if (self.end, self.ways) not in ((S.Infinity, [-1]), (S.Zero, [1])):
            return self.context
        positive = Condition(built(sympy.Gt, self.variable, S.Zero))
        return Context(self.context.sorts, (*self.context.facts, positive))

    def _tried(self, ratio: Basic, case: Example) -> tuple[str, int] | None:
        """What the ratio does and from which side, the worst first. None if that cannot be told."""
        found = []
        with ctx.workprec(BITS), suppress(Undefined, Unknown, Unreadable):
            entries = grids.entries(case.specimen.of(ratio))
            size = terms.plus(*(built(sympy.Abs, entry) for entry in entries))
            evaluator = Evaluator(case.point)
            with ctx.workprec(sequences.LIMIT_BITS):
                end = Evaluator(case.point).value(case.specimen.of(self.end))
            sampler = partial(tails.sampled, size, self.variable, evaluator)
            for way in (way for way in self.ways if self._is_open(case, way)):
                found += (
                    [(trend, way)] if (trend := sequences.trend(sampler, end, way, self.is_whole)) else []
                )
            if "wavers" in dict(found) and self.remainder.kind != "O":
                return None
            return min(found, key=lambda pair: pair[0] in self._allowed, default=None)
        return None

    def _near(self, case: Example, way: int, digits: int) -> Example:
        step = fmpq(10) ** digits
        with ctx.workprec(BITS):
            end = case.point.value(case.specimen.of(self.end))
        place = -way * step if isinstance(end, float) else balls.add(end, way / step)
        return case._replace(point=case.point.changed({(self.variable.name, ()): place}))

    def _is_open(self, case: Example, way: int) -> bool:
        """Whether the conditions still hold near the end."""
        return self.trying.admits(self._near(case, way, 12))

    def _refuted(self, case: Example, trend: str, way: int) -> Evidence:
        plain = self.closed(without_orders(self.context.expanded(self.claimed)))
        if self.variable is _SCALE:
            plain = terms.substituted(plain, {self.x: terms.times(_SCALE, self.x)})
        digits = (1, 2, 3) if self.end.is_infinite and terms.kinds(plain) & _STEEP else (2, 4, 6)
        places = [self._near(case, way, count) for count in digits]
        shown = [
            (near, found) for near in places if (found := compared(built(Eq, self.ratio, self.ratio), near))
        ]
        if not shown or not compared(plain, shown[0][0]):
            return Gap(f"{self._subject} seems to fail, but at no point that can be shown")
        with ctx.workprec(BITS):
            values = ", ".join(
                f"{balls.shown(max(found.left, key=_size))} at {balls.shown(near.point[self.variable])}"
                for near, found in shown
            )
        witness = witness_of(plain, shown[0][0])
        remark = f"{self._subject} {_WORDS[trend]}: it is {values}"
        if not isinstance(self.claimed, terms.Link):
            witness = replace(witness, right=f"{witness.right} without its remainder")
        return Counterexample(witness, partial(self._confirms, case, (trend, way)), remark=remark)

    def _confirms(self, case: Example, found: tuple[str, int]) -> bool:
        """The same again at twice the precision, from a point that shares no value with the first."""
        with ctx.workprec(2 * sequences.LIMIT_BITS), suppress(Undefined, Unknown):
            entries = grids.entries(case.specimen.of(self.ratio))
            size = terms.plus(*(built(sympy.Abs, entry) for entry in entries))
            evaluator = Evaluator(case.point.changed({}))
            end = evaluator.value(case.specimen.of(self.end))
            sampler = partial(tails.sampled, size, self.variable, evaluator)
            return sequences.trend(sampler, end, found[1], self.is_whole) == found[0]
        return False

    def _proof(self, settings: Settings, patient: bool) -> Evidence | None:
        """The kernel proves that the ratio has a limit from each side: 0 for o, and a finite one for O."""
        proofs = []
        for way in self.ways if self.proves else ():
            limit = built(Limit, self.ratio, self.variable, self.end, Str("+" if way > 0 else "-"))
            if not (plain := in_numbers(limit, self.context)):
                return None
            conditions = tuple(c for c in plain[1].conditions if not c.has(plain[0].args[1]))
            try:
                reduced = Reduced(Goal(built(Eq, plain[0], S.Zero), conditions), Guesser(patient))
                goal = Goal(self._enough(plain[0], reduced), conditions)
                reduced = reduced if self.remainder.kind == "o" else Reduced(goal, Guesser(patient))
                theorem = Prover(settings.seconds / 8).prove(Obligation(reduced.statement, reduced.facts))
                proofs.append(("", proof_of_goal(reduced, theorem)))  # type: ignore[arg-type]
            except (Refused, Unsolved, *SYMPY_ERRORS):
                return None
        return weakest(proofs) if proofs else None

    def _enough(self, limit: Basic, reduced: Reduced) -> Basic:
        """What to prove of the limit, given the value that the kernel found for it."""
        value, facts = reduced.statement.args[0], reduced.facts
        require(
            not value.has(Limit, S.Infinity, S.NegativeInfinity, S.NaN) and defined(value, facts) is not None
        )
        require(self.remainder.kind in "oO" or facts.shows(unequal(value)))
        return built(Eq, limit, value)

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """An edit of the terms, a term that is missing, or a remainder that is stated too small."""
        assert self.failure is not None
        left, right, *sign = self.claimed.args
        edits = natural_edits(right, left, self.context, self.claimed)
        orders = {part for part in terms.parts_of(right) if isinstance(part, Order)}
        of_terms = [
            (edit.description, edit.formula)
            for edit in sorted(edits, key=lambda e: e.slip is Slip.SIGN and isinstance(e.around, sympy.Pow))
            if orders <= set(terms.parts_of(edit.formula)) and Order not in terms.kinds(edit.old or S.One)
        ]
        larger = terms.mapped(right, {order: Order(order.args[0]) for order in orders}.get)
        mends = chain(
            [("the remainder is of just that size: o should be O", larger)] * (larger != right),
            of_terms,
            self._missing_term(right),
            self._larger_remainders(right, orders),
        )
        for words, mended in mends:
            with suppress(Unsolved, InputError, TypeError, ValueError):
                other = replace(
                    self, claimed=terms.with_args(self.claimed, [left, mended, *sign]), is_patient=False
                )
                other.trying = self.trying
                found = other._tried(self.closed(other.ratio), self.failure)
                if (
                    found
                    and found[0] in other._allowed
                    and isinstance(evidence := other.examine(settings), Proof | Survey)
                ):
                    return Cause(words, other.claimed, judge(evidence).verdict)
        return None

    def _larger_remainders(self, right: Basic, orders: set[Any]) -> Iterator[tuple[str, Basic]]:
        x = self.variable
        growing = x if self.end.has(S.Infinity, S.NegativeInfinity) else 1 / (x - self.end)
        for order in (order for order in orders if not terms.is_typed(order.args[0]) and x is not _SCALE):
            for factor in (sympy.log(growing), sympy.sqrt(growing), growing, growing**2, growing**3):
                new = Order(sympy.powsimp(order.args[0].doit() * factor))
                yield f"the remainder is larger: it is {text(new)}", terms.mapped(right, {order: new}.get)

    def _missing_term(self, right: Any) -> Iterator[tuple[str, Basic]]:
        is_added = right.is_Add and isinstance(right.args[-1], Order)
        if is_added and (plain := in_numbers(self.closed(self.remainder.gap), self.context)):
            with suppress(Unsolved):
                term = as_typed(leading_term(exact(plain[0]), self.x.name, self.end, self.ways[0]))
                yield f"the term {text(term)} is missing", terms.plus(*right.args[:-1], term, right.args[-1])


def _size(value: Any) -> Any:
    return abs(balls.ball(value)).mid()

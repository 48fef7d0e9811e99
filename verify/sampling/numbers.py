"""Claims that a mean, a variance or a probability has a given value."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from sympy import Basic, Eq, Expr, Function, S, Symbol, true

from workings.derivations.calculus.manipulations import is_finite
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.laws import Law, Problem
from workings.numeric.compiled import number, substitute
from workings.numeric.runs import generator
from workings.numeric.sampling.sampler import Sampler
from workings.numeric.worker import checkpoint
from workings.verify.claims import Claim, Examined, Settings
from workings.verify.evidence import Counterexample, Evidence, Gap, Proof, Rejection, Survey, judge
from workings.verify.expectation_claims import moment_of
from workings.verify.proof.kernel import conclusions
from workings.verify.sampling import monte_carlo
from workings.verify.sampling.confidence import RATE
from workings.verify.sampling.law_checks import LawTrial
from workings.verify.sampling.moment_checks import by_quadrature, checked_moment
from workings.verify.sampling.monte_carlo import DrawSource, Interval, Plan
from workings.verify.sampling.parameter_points import Parameters, narrowed, spelt
from workings.verify.sampling.questions import MOST_DRAWS, CaseClaim, RandomQuestion, Setup, upward
from workings.verify.sampling.value_range import value_range
from workings.verify.slips.causes import find_edit
from workings.verify.slips.numerals import numeral, printed_number
from workings.verify.statements import equal
from workings.verify.verdict import Cause, Witness

Quantity = Literal["mean", "variance", "probability"]

_SYMBOLS = {"mean": "E", "variance": "Var", "probability": "P"}
_BLIND = 0.5  # a test that would miss a larger relative error than this says nothing


class NumberQuestion(RandomQuestion):
    """The `quantity` is `printed`. The subject of a probability is its event's indicator."""

    statement: Any

    def __init__(self, setup: Setup, printed: Any, quantity: Quantity) -> None:
        super().__init__(setup, _formula(printed, setup))
        self.quantity, subject = quantity, setup.subject
        what = setup.expression
        if isinstance(subject, Problem):
            if random := self.symbols & {variable.symbol for variable in subject.variables}:
                raise InputError(f"{min(map(str, random))} is random, so it cannot be part of the {quantity}")
            what = (
                setup.conditioned(exact(self._event(subject.as_written)))
                if quantity == "probability"
                else what
            )
        self.statement = Eq(self.printed, Function(_SYMBOLS[quantity])(what), evaluate=False)

    @staticmethod
    def _event(problem: Problem) -> Basic:
        indicator = problem.expression
        return indicator.args[0].cond if indicator.is_Piecewise else S(bool(indicator))

    @property
    def symbols(self) -> set[Symbol]:
        """The parameters of the printed value."""
        assert self.printed is not None
        return set(self.printed.free_symbols)

    @property
    def _decimal(self) -> Decimal | None:
        """The printed value, if it is one decimal number: that is judged to its digits."""
        assert self.printed is not None
        return next(
            (d for d in self.printed.atoms(Decimal) if abs(exact(self.printed)) == abs(d.value)), None
        )

    def reprinted(self, printed: Any) -> "NumberQuestion":
        """The same question about another value."""
        return NumberQuestion(self.setup, printed, self.quantity)

    def _by_derivation(self, problem: Problem, settings: Settings) -> Evidence:
        """By linearity and known moments where they suffice, and else through the whole law."""
        values = self.setup.values
        fixed = {symbol: values[symbol.name] for symbol in problem.parameters if symbol.name in values}
        if found := moment_of(
            problem.subs(fixed) if fixed else problem, self.quantity == "variance", settings.seed
        ):
            derived, steps, checks = found
            evidence = self._examined(self._beside(derived, problem.assumptions).question, settings)
            if isinstance(evidence, Proof):
                evidence = conclusions.proof_through_law(
                    evidence, steps, checks, "working out the expectations"
                ) or Gap("")
            if not isinstance(evidence, Gap):
                return evidence
        return super()._by_derivation(problem, settings)

    def compared(self, law: Law, trials: list[LawTrial], settings: Settings) -> list[CaseClaim]:
        """The printed value against the derived one, on each side of where that converges."""
        values, central = self.setup.values, self.quantity == "variance"
        moment = checked_moment(law, trials, S(1 + central), central, settings.seconds)
        if not moment.cases:
            return [((), None if moment.doubt else self._against(moment.formula, law, trials[0]))]
        found: list[CaseClaim] = []
        for case, trial in (pair for pair in moment.cases if pair[0].admits(values)):
            within = replace(law, assumptions=law.assumptions.also(*case.conditions))
            comparison = None if case.result is None else self._against(case.result, within, trial)
            found.append((case.undecided(values), comparison))
        return found

    def _against(self, derived: Expr, law: Law, trial: LawTrial) -> Claim:
        values = self.setup.values
        fixed = substitute(derived, values)
        if not is_finite(fixed):
            return Claim(Examined(lambda _: self._against_divergence(fixed, law, trial)))
        return self._beside(fixed, law.assumptions)

    def _beside(self, fixed: Expr, known: Assumptions) -> Claim:
        values = self.setup.values
        if (decimal := self._decimal) and not fixed.free_symbols:
            sign = "-" if exact(self.printed) != decimal.value else ""
            return printed_number(sign + decimal.digits, fixed)
        return equal(substitute(self.printed, values), fixed, assume=narrowed(known, values))

    def _against_divergence(self, derived: Basic, law: Law, trial: LawTrial) -> Evidence:
        """The derivation has found that the moment diverges, and quadrature has agreed at the trial."""
        point, central = trial.point | self.setup.values, self.quantity == "variance"
        if (claimed := substitute(exact(self.printed), self.setup.values)) == derived:
            found = by_quadrature(law, trial, 1 + central, central)
            proof = found and conclusions.proof_of_divergence(claimed, derived, found[0])
            return proof or Gap(f"quadrature does not confirm that the {self.quantity} diverges")
        if any(symbol.name not in point for symbol in self.symbols):
            return Gap(f"the {self.quantity} is not finite for all values of the parameters")
        value, truth = number(exact(self.printed), point), "undefined" if derived is S.NaN else "infinite"
        if str(value) == str(float(derived)):
            return Gap(f"the {self.quantity} diverges as claimed at one point, which proves nothing")

        def recheck() -> bool:
            again = by_quadrature(law, trial, 1 + central, central)
            return again is not None and str(again[0]) == str(float(derived))

        claimed = "undefined" if math.isnan(value) else f"{value:.4g}"
        return Counterexample(Witness(point, claimed, truth), recheck, "derivation")

    def sampled(self, source: DrawSource, point: Parameters, plan: Plan) -> Evidence:
        """Draw until the value is outside the bounds, or they are within the tolerance of it."""
        value = number(exact(self.printed), point)
        if not math.isfinite(value):
            return Gap(f"sampling cannot test a {self.quantity} that is not a finite number")
        slack = (float(self._decimal.unit) / 2 if self._decimal else 0.0) + 1e-12 * abs(value)
        evidence: Evidence = Gap("nothing was drawn")
        for seen in self._intervals(source, point, plan, (value - slack, value + slack)):
            if not math.isfinite(seen.upper - seen.lower):
                return Gap(self._unbounded(seen, value, point))
            if value + slack < seen.lower or value - slack > seen.upper:
                sampled = f"{seen.estimate:.4g} (from {seen.lower:.4g} to {seen.upper:.4g})"
                return Rejection(
                    Witness(point, f"{value:.4g}", sampled), plan.rate, remark=f"{seen.draws:,} draws"
                )
            error = max(value - seen.lower, seen.upper - value)
            scale = abs(value) or seen.spread
            evidence = self._survey(seen, error, value, slack)
            if error - slack <= self.setup.tolerance * scale / (1 + 2 * self.setup.tolerance):
                break
            if plan.draws > 2**16 and isinstance(evidence, Survey):
                checkpoint(evidence)
        return evidence

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """After sampling, an edit that fits fresh draws at every point, to half the tolerance."""
        if self._comparison:
            return super().explain(witness, settings)
        bounds = []
        for source, point, plan in self._plans((settings.seed, 0), MOST_DRAWS, RATE):
            pilot = source.draws(generator(plan.seed, 0, 0), min(plan.draws, 2**14)).value
            near = float(pilot.var() if self.quantity == "variance" else pilot.mean())
            intervals = self._intervals(source, point, plan, (near, near))
            tight = (s for s in intervals if s.upper - s.lower <= self.setup.tolerance * abs(s.estimate))
            if (seen := next(tight, None)) is None:
                return None  # against loose bounds, too many edits would fit
            bounds.append((point, seen))
        edit = find_edit(
            self.printed, lambda e: all(s.lower <= number(exact(e), at) <= s.upper for at, s in bounds)
        )
        if edit is None:
            return None
        verdict = judge(Survey(sum(seen.draws for _, seen in bounds), "", "draws")).verdict
        return Cause(edit.description, Eq(edit.formula, self.statement.rhs, evaluate=False), verdict)

    def _survey(self, seen: Interval, error: float, value: float, slack: float) -> Evidence:
        if error - slack > _BLIND * (max(abs(value), seen.spread / 10) if value else seen.spread or 1):
            return Gap(
                f"{seen.draws:,} draws put the {self.quantity} between {seen.lower:.3g} and "
                f"{seen.upper:.3g}, which is too wide to test {value:.3g}: "
                "allow more draws, unless rounding decides them"
            )
        size = f"{upward(100 * error / abs(value))}%" if error < _BLIND * abs(value) else upward(error)
        return Survey(seen.draws, f"an error of {size}", "draws", "Monte Carlo")

    def _unbounded(self, seen: Interval, value: float, point: Parameters) -> str:
        return (
            f"{seen.draws:,} draws give {seen.estimate:.4g} against the claimed {value:.4g}"
            f"{' at ' + spelt(point) if point else ''}, but rare large values could move it anywhere: "
            f"state between=(low, high){' or variance=' if self.quantity == 'mean' else ''}, "
            "or claim the distribution"
        )

    def _intervals(
        self, source: DrawSource, point: Parameters, plan: Plan, claim: tuple[float, float]
    ) -> Iterator[Interval]:
        setup = self.setup
        if self.quantity == "probability":
            return self._probabilities(source, point, plan, claim[0])
        low, high = (
            value_range(setup.subject, point) if isinstance(setup.subject, Problem) else (-math.inf, math.inf)
        )
        if setup.between:
            low, high = max(low, number(setup.between[0], point)), min(high, number(setup.between[1], point))
        if not low <= high:
            raise InputError("between=(low, high) leaves no value that can be drawn")
        variance = (
            math.inf if setup.variance is None or self.quantity != "mean" else number(setup.variance, point)
        )
        if not variance >= 0:
            raise InputError(f"a variance is a number, 0 or more, and not {variance}")
        draw, span = monte_carlo.within(source, low, high), (low, high)
        if self.quantity == "variance":
            draw, span = monte_carlo.pairs(draw), (0, (high - low) ** 2 / 2)
        return monte_carlo.means(draw, span, variance, claim, plan)

    def _probabilities(
        self, source: DrawSource, point: Parameters, plan: Plan, least: float
    ) -> Iterator[Interval]:
        def count(rng: np.random.Generator, size: int) -> Any:
            value, error = source.draws(rng, size)
            if not ((hit := value == 1) | (value == 0)).all():
                raise InputError("the simulator of an event must give True or False for each draw")
            return np.count_nonzero([hit & (error < 1), hit | (error >= 1)], axis=1)

        subject = self.setup.subject
        if isinstance(subject, Problem) and subject.event is true and 0 < least < 1e-3:
            try:
                rare = Sampler(replace(subject.as_written, event=self._event(subject.as_written)), point)
                cover, hits = rare.chance()
            except Unsolved:
                pass
            else:
                # The boxes may miss a part of the event, so their hits never show a claim to be too large.
                for seen in monte_carlo.probabilities(hits, cover, replace(plan, rate=plan.rate / 2)):
                    if seen.upper < least and not rare.is_exact:
                        break
                    yield seen
                else:
                    return
                plan = replace(plan, rate=plan.rate / 2)
        yield from monte_carlo.probabilities(count, 1.0, plan)


def _formula(printed: Any, setup: Setup) -> Basic:
    if isinstance(printed, float):  # the last digits of a computed float are not a claim
        printed = float(f"{printed:.11g}")
    if isinstance(printed, str) and printed.strip().endswith("%"):
        return numeral(printed)
    formula = setup.assumptions.read(printed, evaluate=False)
    if not hasattr(formula, "as_coeff_Mul"):
        raise InputError(f"the claimed value must be a number or a formula, not the condition {formula}")
    return formula

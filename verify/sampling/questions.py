"""Claims about a random quantity: settled by its derived law where there is one, and else by sampling."""

import contextlib
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sympy import Basic, Eq, S, Symbol, true

from workings.derivations.calculus.equations import roots
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.decimals import exact
from workings.derivations.laws import Law, Problem, law_of
from workings.derivations.laws.engine import law_cases
from workings.derivations.laws.step_names import given
from workings.derivations.printing import text
from workings.derivations.steps import Step
from workings.numeric.compiled import substitute
from workings.numeric.sampling.sampler import Sampler, parameters
from workings.numeric.worker import checkpoint
from workings.verify.claims import Claim, Question, Settings
from workings.verify.evidence import Counterexample, Evidence, Gap, Proof, Rejection, Survey, judge, weakest
from workings.verify.proof.kernel import conclusions
from workings.verify.sampling.confidence import RATE
from workings.verify.sampling.law_checks import LawTrial, check_law, survey
from workings.verify.sampling.monte_carlo import DrawSource, Plan
from workings.verify.sampling.parameter_points import Parameters, narrowed, points, spelt
from workings.verify.sampling.simulators import Simulator, parameter_names
from workings.verify.statements import claim
from workings.verify.verdict import Cause, Witness

_POINTS = 3
MOST_DRAWS = 2**24
_FIRST_DRAWS = 2**16

Conditions = tuple[Basic, ...]
CaseClaim = tuple[Conditions, Claim | None]  # with no claim where nothing was derived


@dataclass(frozen=True)
class Setup:
    """What is random, what is known of its parameters, and how hard to look."""

    subject: Problem | Callable[..., Any]
    assumptions: Assumptions
    values: Parameters
    tolerance: float = 0.01
    draws: int | None = None
    prove: bool = True
    between: tuple[Basic, Basic] | None = None
    variance: Basic | None = None

    @property
    def symbols(self) -> set[Symbol]:
        """The parameters of what is random, and of what is known about it."""
        known = [part for part in (*(self.between or ()), self.variance) if part is not None]
        found = {symbol for part in known for symbol in part.free_symbols}
        if isinstance(self.subject, Problem):
            return found | parameters(self.subject)
        return found | {self.assumptions.read(Symbol(name)) for name in parameter_names(self.subject)}

    @property
    def expression(self) -> Basic:
        """What is random, as it stands in a statement."""
        if isinstance(self.subject, Problem):
            return self.conditioned(self.subject.expression)
        return Symbol(getattr(self.subject, "__name__", "X").strip("<>").replace("lambda", "X"))

    def conditioned(self, what: Basic) -> Basic:
        """With the event after a bar, if there is one."""
        event = self.subject.event if isinstance(self.subject, Problem) else true
        return what if event is true else given(what, event)

    def source(self, point: Parameters) -> DrawSource:
        """Draws at a point."""
        subject = self.subject
        return Sampler(subject, point) if isinstance(subject, Problem) else Simulator(subject, point)


class RandomQuestion(Question):
    """The course that every claim about a random quantity takes."""

    def __init__(self, setup: Setup, printed: Basic) -> None:
        self.setup, self.printed, self.conditions = setup, printed, setup.assumptions.conditions
        self._comparison: Question | None = None
        self._has_cases = False

    @property
    @abstractmethod
    def symbols(self) -> set[Symbol]:
        """The parameters of what is claimed."""

    @abstractmethod
    def compared(self, law: Law, trials: list[LawTrial], settings: Settings) -> list[CaseClaim]:
        """The same claim as one about formulas, in each case that the checked law leaves open."""

    @abstractmethod
    def sampled(self, source: DrawSource, point: Parameters, plan: Plan) -> Evidence:
        """The evidence of draws at one point."""

    def examine(self, settings: Settings) -> Evidence:
        """A few draws, so that a time-out still leaves a verdict; then a derivation; then many draws."""
        if not (self.setup.prove and isinstance(self.setup.subject, Problem)):
            return self._by_sampling(settings, MOST_DRAWS, RATE)
        first: Evidence = Gap("it could not be sampled")
        with contextlib.suppress(Unsolved):
            first = self._by_sampling(settings, _FIRST_DRAWS, RATE / 2)
            checkpoint(first)
        found = self._by_derivation(self.setup.subject, settings)
        if isinstance(first, Rejection) and isinstance(found, Proof | Survey):
            return Gap(f"the derived law bears it out, but sampling does not: {first.witness}")
        if isinstance(found, Gap):
            self._comparison = None
            return (
                first if isinstance(first, Rejection) else self._by_sampling(settings, MOST_DRAWS, RATE / 2)
            )
        return found

    def _by_derivation(self, problem: Problem, settings: Settings) -> Evidence:
        """Case by case and border by border, since a proof must cover every value of the parameters."""
        found: list[tuple[str, Evidence]] = []
        left_out: list[Conditions] = []
        trials: list[LawTrial] = []
        for case, comparison, steps in self._comparisons(problem, settings, trials):
            self._has_cases |= bool(case)
            if self.printed is not None and _divides_by_zero(self.printed, case):
                self.conditions += tuple(~c for c in case if c.is_Equality)
                continue
            evidence = self._examined(comparison.question, settings) if comparison is not None else Gap("")
            if isinstance(evidence, Counterexample):
                self.conditions += case  # the derived formula holds in this case only
                return evidence
            if isinstance(evidence, Proof):
                evidence = conclusions.proof_through_law(evidence, steps, trials) or Gap("")
            if not isinstance(evidence, Gap):
                found.append((f"the case {_in_words(case)}" if case else "", evidence))
            elif not self._is_empty(case, settings):
                left_out.append(case)
        if found and left_out:
            doubt = f"it was not derived where {', or '.join(map(_in_words, left_out))}"
            return replace(survey(trials), resolution="", remark=doubt)
        return weakest(found)

    def _comparisons(
        self, problem: Problem, settings: Settings, trials: list[LawTrial]
    ) -> Iterator[tuple[Conditions, Claim | None, tuple[Step, ...]]]:
        """Each case with its comparison, and the steps to its law. The law's checks join `trials`."""
        values = self.setup.values
        fixed = {symbol: values[symbol.name] for symbol in problem.parameters if symbol.name in values}
        laws: list[tuple[Conditions, Law | None]] = []
        with contextlib.suppress(Unsolved, InputError):  # bad input shows again in sampling
            if fixed and len(fixed) == len(problem.parameters):
                laws = [((), law_of(problem, values=values))]
            else:
                laws = [
                    (c.conditions, c.result) for c in law_cases(problem.subs(fixed) if fixed else problem)
                ]
        for case, law in laws:
            parts: list[CaseClaim] = [((), None)]
            with contextlib.suppress(Unsolved, InputError):
                if law is not None:
                    trials += (passed := check_law(law, values, settings.seed))
                    parts = self.compared(law, passed, settings)
            for inner, comparison in parts:
                yield (*case, *inner), comparison, law.steps if law else ()

    def _examined(self, comparison: Question, settings: Settings) -> Evidence:
        try:
            evidence = comparison.examine(settings)
        except (Unsolved, InputError) as why:
            return Gap(str(why))
        if self._comparison is None or isinstance(evidence, Counterexample):
            self._comparison, self.derived = comparison, comparison.derived
        return evidence

    def _is_empty(self, case: Conditions, settings: Settings) -> bool:
        if not case:
            return False
        known = narrowed(self.setup.assumptions.also(*case[:-1]), self.setup.values)
        last = substitute(case[-1], self.setup.values)
        return isinstance(claim(last.negated, assume=known).question.examine(settings), Proof)

    def _plans(
        self, seed: tuple[int, int], most: int, rate: float
    ) -> Iterator[tuple[DrawSource, Parameters, Plan]]:
        setup = self.setup
        chosen = points(setup.symbols | self.symbols, setup.assumptions, _POINTS, setup.values)
        for stream, point in enumerate(chosen):
            source = setup.source(point)
            draws = max(2**10, int(most / max(1, source.cost / 8)))
            if setup.draws is not None:
                draws = setup.draws if most == MOST_DRAWS else min(draws, setup.draws)
            yield source, point, Plan(draws, (*seed, stream), rate / len(chosen))

    def _by_sampling(self, settings: Settings, most: int, rate: float) -> Evidence:
        found: list[Evidence] = []
        chosen = []
        for source, point, plan in self._plans((settings.seed, most), most, rate):
            chosen.append(point)
            evidence = self.sampled(source, point, plan)
            if isinstance(evidence, Rejection):
                if not source.is_exact:
                    return Gap(f"{evidence.witness}, but draws under so rare an event are only approximate")
                return replace(evidence, level=RATE)
            found.append(evidence)
        surveys = [evidence for evidence in found if isinstance(evidence, Survey)]
        if not surveys or len(chosen) == 1:
            return found[0]
        places = "; ".join(spelt(point) for point, e in zip(chosen, found, strict=True) if e in surveys)
        return replace(surveys[0], count=sum(survey.count for survey in surveys), remark=f"tried at {places}")

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """The cause that the comparison of formulas finds, if it mends every case."""
        cause = self._comparison.explain(witness, settings) if self._comparison else None
        if cause is None or not self._has_cases:
            return cause
        if not isinstance(cause.statement, Eq):
            return None
        mended = judge(self.reprinted(cause.statement.lhs).examine(settings))
        return replace(cause, verdict=mended.verdict) if mended.ok else None


def _in_words(case: Conditions) -> str:
    return " and ".join(map(text, case))


def _divides_by_zero(printed: Basic, case: Conditions) -> bool:
    """Whether a formula divides by zero all along a border, as 1/(a - b) does at a = b."""
    for border in (condition for condition in case if isinstance(condition, Eq)):
        symbol = max(border.free_symbols, key=str)
        with contextlib.suppress(Unsolved):
            found = [exact(printed).subs(symbol, r.value) for r in roots(border.lhs - border.rhs, symbol)]
            if found and all(formula.has(S.NaN, S.ComplexInfinity) for formula in found):
                return True
    return False


def upward(value: float) -> str:
    """Two digits, rounded up, so that a stated bound stays true."""
    if not 0 < value < math.inf:
        return f"{value:g}"
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return f"{math.ceil(value / unit) * unit:.2g}"

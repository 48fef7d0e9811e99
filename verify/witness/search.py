"""The search for a witness, from the simplest points to Hypothesis, and its second evaluation."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain, islice
from math import floor, log10
from typing import Any

from flint import fmpq
from sympy import Basic, Product, Sum, Symbol

from workings.derivations.formulas.work import Allowance
from workings.numeric.evaluation.balls.evaluator import BITS
from workings.verify.evidence import Survey
from workings.verify.goal import MOST_BITS, Goal, Outcome, Point, Trial
from workings.verify.witness.descent import descended, slack
from workings.verify.witness.notable import convergents
from workings.verify.witness.points import SIMPLE, Domain, Room

_EXAMPLES = 150
_GRID = 2500
# Hypothesis mixes in the larger integers that it finds in imported modules, which vary by worker.
_LARGEST_DRAW = 99
_STAGE_SECONDS = 1.5  # of work: slow points must leave some for the later stages


class WitnessSearch:
    """Tries a goal at points, and keeps count. Each stage gives the simplest failure that it finds."""

    def __init__(
        self,
        goal: Goal,
        seed: int = 0,
        attempt: Callable[[Point, int], Trial] | None = None,
        *,
        shrinks: bool = True,
    ) -> None:
        self.shrinks = shrinks
        self.goal, self.seed, self.domain = goal, seed, Domain(goal)
        self.attempt = attempt or goal.trial
        self.costly = goal.is_costly
        self.trials: dict[tuple[Any, ...], Trial] = {}

    @cached_property
    def ordinary(self) -> list[Point]:
        """A few unremarkable points."""
        return list(islice(self.domain.unremarkable(self.seed, 100), 3))

    def first(self) -> Trial | None:
        """A quick look, which refutes most false claims."""
        simple = islice(self.domain.simplest(300), 1 if self.costly else 8)
        return self.among(simple, BITS, simplest=True) or self.among(
            self.ordinary[: 1 if self.costly else 3], BITS
        )

    def wider(self) -> Trial | None:
        """Many simple points, then the ends, corners and far reaches of the domain, at a higher precision."""
        if not self.goal.symbols:
            return self.among(self.domain.simplest(1), MOST_BITS, simplest=True)
        simple, others, bits = (10, 10, BITS) if self.costly else (250, 500, 512)
        bases = [*islice(self.domain.simplest(300), 1, 2), *self.ordinary[:1]][: len(self.goal.symbols)]
        return (
            self.among(islice(self.domain.simplest(3000), simple), bits, simplest=True)
            or self.among(self.ordinary, bits if self.costly else 2048)
            or self.among(
                islice(self.domain.notable(bases or self.ordinary), others), bits, simplest=len(bases) < 2
            )
            or self.among(self.domain.pell(), bits, simplest=True)
            or self.among(islice(self.domain.unremarkable(self.seed + 1, 300), others // 8), bits)
        )

    def among(self, points: Iterable[Point], bits: int = 512, *, simplest: bool = False) -> Trial | None:
        """The first failure among points of the domain, shrunk unless they come simplest first."""
        budget = Allowance(_STAGE_SECONDS)
        for point in points:
            if budget.is_spent:
                break
            if (trial := self._trial(point, bits)).outcome == Outcome.FAILS:
                return self._lowered(trial if simplest else self._shrunk(trial)) if self.shrinks else trial
        return None

    def suggested(self, points: Iterable[dict[Symbol, Any]]) -> Trial | None:
        """The first failure among a solver's points, which may be partial or outside the domain."""

        def completed(point: dict[Symbol, Any]) -> Point | None:
            def choose(symbol: Symbol, span: Room) -> Any:
                x = point.get(symbol)
                if x is None or span.forced:
                    return span.fitted(fmpq(1))
                return fmpq(x.p, x.q) if x.is_Rational else x

            return self.domain.placed(choose)

        return self.among(point for point in map(completed, points) if point is not None)

    def swept(self) -> Trial | None:
        """Every point of a small grid, and then one point at the highest precision."""
        if not self.goal.symbols or self.costly:
            return None
        grid = self.domain.grid(_GRID // 20 if self.goal.statement.has(Sum, Product) else _GRID)
        whole = all(symbol.is_integer for symbol in self.goal.symbols)
        return self.among(grid, BITS, simplest=whole) or self.among(self.ordinary[:1], MOST_BITS // 4)

    def marked(self) -> Trial | None:
        """Points that lie exactly on a pole, a corner or a turning point that takes solving an equation."""
        curved = Domain(self.goal, curved=True)
        bases = [*islice(curved.simplest(300), 1 if len(self.goal.symbols) == 1 else 6), *self.ordinary[:1]]
        points = islice(curved.marked(bases), 6 if self.costly else 60)
        return self.among(points, BITS) or self.among(islice(curved.simplest(600), 0 if self.costly else 100))

    def descended(self) -> Trial | None:
        """Downhill from the points at which an inequality came nearest to failing."""
        statement = self.goal.statement
        if self.costly or not self.goal.symbols or not statement.is_Relational or statement.is_Equality:
            return None
        if statement.has(Sum, Product):  # downhill often leads to ever longer sums
            return None
        found = descended(list(self.trials.values()), self.domain, partial(self._trial, bits=BITS))
        return found and self.among([found.point], BITS)

    def drawn(self) -> Trial | None:
        """Hypothesis draws values of all sizes and values beside the marks, and steers toward equality."""
        if not self.goal.symbols or self.costly:
            return None
        from hypothesis import strategies, target

        ranges = ((0, 7), (-9, 9), (-20, 20), (0, _LARGEST_DRAW), (1, _LARGEST_DRAW))
        coordinate = strategies.tuples(*(strategies.integers(*ends) for ends in ranges))

        def choose(recipe: tuple[int, ...], span: Room) -> Any:
            way, exponent, whole, top, bottom = recipe
            x = whole + fmpq(top % bottom, bottom)
            marks = [mark for mark in span.marks if isinstance(mark, fmpq)]
            if way > 5 and marks:
                return span.fitted(marks[exponent % len(marks)] + x / 10 ** abs(exponent))
            return span.fitted(x * fmpq(10) ** exponent if way > 3 else x)

        def attempt(recipes: tuple[Any, ...]) -> Trial | None:
            chosen = dict(zip(self.goal.symbols, recipes, strict=True))
            if (point := self.domain.placed(lambda symbol, span: choose(chosen[symbol], span))) is None:
                return None
            trial = self._trial(point, 512)
            if (room := slack(trial)) is not None:
                target(-room)
            return trial

        return self._minimal(strategies.tuples(*[coordinate] * len(self.goal.symbols)), attempt)

    def _lowered(self, failure: Trial) -> Trial:
        """A large integer is bisected, which finds where a claim that fails from some point on starts to."""
        for symbol, x in failure.point.items():
            if not symbol.is_integer or self.costly or not isinstance(x, fmpq) or abs(x) <= 64:
                continue
            inner, outer = fmpq(0), x
            while abs(outer - inner) > 1:
                point = {**failure.point, symbol: (middle := fmpq(((inner + outer) / 2).floor()))}
                if (
                    self.domain.admits(point)
                    and (trial := self._trial(point, failure.bits)).outcome == Outcome.FAILS
                ):
                    outer, failure = middle, trial
                else:
                    inner = middle
        return failure

    def _shrunk(self, failure: Trial) -> Trial:
        simple = islice(self.domain.simplest(3000), 6 if self.costly else 250)
        if found := self.among(simple, failure.bits, simplest=True):
            return found
        if self.costly or all(x in SIMPLE for x in failure.point.values() if not isinstance(x, Basic)):
            return failure
        from hypothesis import strategies

        ladders = [[x] if isinstance(x, Basic) else _ladder(x) for x in failure.point.values()]
        # Most draws give the known value, so that Hypothesis soon has a failure to shrink.
        rungs = [strategies.integers(0, _LARGEST_DRAW)] * len(ladders)

        def attempt(drawn: tuple[int, ...]) -> Trial | None:
            values = (ladder[min(i, len(ladder) - 1)] for ladder, i in zip(ladders, drawn, strict=True))
            point = dict(zip(failure.point, values, strict=True))
            return self._trial(point, failure.bits) if self.domain.admits(point) else None

        return self._minimal(strategies.tuples(*rungs), attempt) or failure

    def _minimal(self, strategy: Any, attempt: Callable[[Any], Trial | None]) -> Trial | None:
        import hypothesis
        from hypothesis import HealthCheck, Phase, Verbosity

        failures: list[Trial] = []

        @hypothesis.seed(self.seed)
        @hypothesis.settings(
            max_examples=_EXAMPLES,
            database=None,
            deadline=None,
            phases=(Phase.generate, Phase.target, Phase.shrink),
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
            report_multiple_bugs=False,
        )
        @hypothesis.given(strategy)
        def holds(drawn: Any) -> None:
            if (trial := attempt(drawn)) is not None and trial.outcome == Outcome.FAILS:
                failures.append(trial)
                raise _ExampleFails

        try:
            with _no_files():
                holds()
        except _ExampleFails:
            return failures[-1]  # Hypothesis runs the smallest failure last
        return None

    def _trial(self, point: Point, bits: int) -> Trial:
        key = tuple(point.values())
        known = self.trials.get(key)
        if known is None or (known.blur and known.bits < bits):
            self.trials[key] = self.attempt(point, bits)
        return self.trials[key]

    def forget(self, outcome: Outcome) -> None:
        """Let the points that came out so be tried again."""
        self.trials = {key: trial for key, trial in self.trials.items() if trial.outcome != outcome}

    def count(self, outcome: Outcome) -> int:
        """How many points came out so."""
        return sum(trial.outcome == outcome for trial in self.trials.values())

    def survey(self, remark: str = "") -> Survey:
        """What the search has covered so far."""
        blur = max((t.blur for t in self.trials.values() if t.outcome == Outcome.HOLDS), default=0)
        seen = f"a relative error of 1e{floor(log10(blur)) + 1}" if blur else "any error at them"
        return Survey(self.count(Outcome.HOLDS), seen, remark=remark)


class _ExampleFails(Exception):
    """Tells Hypothesis that an example fails."""


@contextmanager
def _no_files() -> Iterator[None]:
    """Hypothesis keeps caches in the working folder, which is the user's."""
    from hypothesis.configuration import set_hypothesis_home_dir

    with tempfile.TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


def _ladder(x: Any) -> list[Any]:
    """Ever better stand-ins for x, ending with x."""
    powers = (fmpq(10) ** n * (1 if x > 0 else -1) for n in range(2, 13))
    rungs = chain(SIMPLE, (power for power in powers if abs(power) < abs(x)), convergents(x))
    return [*islice(dict.fromkeys(rung for rung in rungs if rung != x), _LARGEST_DRAW // 2), x]

"""Points that meet a goal's conditions: the simplest ones, unremarkable ones, and likely trouble spots."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import count, islice, product
from random import Random
from typing import Any

from flint import arb, ctx, fmpq
from sympy import Basic, Expr, S, Symbol

from workings.derivations.calculus.manipulations import line
from workings.derivations.formulas.assumptions import conjuncts
from workings.derivations.formulas.balls import Undefined, Unknown, rational
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import kinks
from workings.numeric.evaluation.balls.evaluator import BITS, Evaluator, enclosure
from workings.verify.goal import Goal, Outcome, Point, symbolic
from workings.verify.witness.notable import best_fractions, convergents, level_points, notable_values, zeros

SIMPLE = [fmpq(x) for x in "0 1 2 -1 1/2 3 -2 -1/2 4 1/3 3/2 5 -3 2/3 1/4 6 7 3/4 -3/2 1/10 10 -10".split()]
_NUDGES = [fmpq(x) for x in "0 1 -1 1/2 -1/2 1/1000 -1/1000".split()]
_SHARES = [fmpq(x) for x in "1/2 1/3 2/3 1/10 9/10".split()]
# SymPy's own answers to these are slow.
_TESTS: dict[str, Callable[[Any], bool]] = {
    "real": lambda x: True,
    "integer": lambda x: x.q == 1,
    "positive": lambda x: x > 0,
    "nonnegative": lambda x: x >= 0,
    "nonzero": lambda x: x != 0,
}
_FLAGS = {"nonnegative": 1, "nonpositive": -1}


@dataclass(frozen=True)
class Room:
    """Where one symbol may lie, once the earlier ones are set. `marks` are ends, corners and poles."""

    lower: Any
    upper: Any
    marks: tuple[Any, ...]
    forced: bool
    integer: bool
    irrational: tuple[Callable[[], Expr], ...] = ()  # the marks that are only near, as formulas on demand

    def fitted(self, x: Any) -> Any:
        """x if it lies inside, and otherwise a value inside that depends on x."""
        if self.forced:
            return self.marks[x.floor() % len(self.marks)]
        if not self.contains(x):
            if self.lower is None or self.upper is None:
                x = self.upper - abs(x) if self.lower is None else self.lower + abs(x)
            else:
                x = self.lower + (self.upper - self.lower) * abs(x) / (1 + abs(x))
        return fmpq(x.ceil() if self.upper is None else x.floor()) if self.integer else x

    def exact_marks(self) -> list[Any]:
        """The marks, with a formula in place of each that is only near."""
        short = [mark for mark in self.marks if isinstance(mark, Basic) or mark.height_bits() < 100]
        return short + [mark() for mark in self.irrational if not self.integer]

    def contains(self, x: Any) -> bool:
        """Whether x lies between the ends."""
        return (self.lower is None or x >= self.lower) and (self.upper is None or x <= self.upper)

    def options(self) -> Iterator[Any]:
        """Simple values and values at or beside a mark, the simplest first."""
        if self.forced:
            yield from self.marks
            return
        yield from (x for x in SIMPLE if self.contains(x) and (x.q == 1 or not self.integer))
        near = [mark + nudge for mark in self.marks for nudge in _NUDGES]
        if self.lower is not None and self.upper is not None:
            near += [self.lower + (self.upper - self.lower) * share for share in _SHARES]
        near = [fmpq(x.floor()) for x in near] if self.integer else [_rounded(x) for x in near]
        others = dict.fromkeys(sorted(near, key=fmpq.height_bits))
        yield from (x for x in others if self.contains(x) and x not in SIMPLE)
        yield from (mark() for mark in self.irrational if not self.integer)


@lru_cache(maxsize=4096)
def _bound(relation: str, gap: Expr, x: Symbol, curved: bool) -> list[tuple[str, Expr, Expr]]:
    """The relation, slope and intercept in x. A quotient is linear only above the bar, which gives a mark."""
    if linear := line(gap, x):
        return [(relation, *linear)]
    linear = line(gap.as_numer_denom()[0], x)
    if linear:
        return [(relation if relation == "==" else "!=", *linear)]
    return [("!=", S.One, -zero) for zero in zeros(gap, x)] if curved or relation == "==" else []


def _root(slope: Expr, intercept: Expr, point: Point) -> Any:
    root = (-intercept / slope).xreplace(symbolic(point))
    return fmpq(root.p, root.q) if root.is_Rational else root


def _rounded(x: Any) -> Any:
    return x if x.height_bits() < 40 else next(islice(convergents(x), 5, None), x)


class Domain:
    """Sets the symbols one by one, each within the bounds that the earlier ones leave it.

    With `curved`, the zeros of nonlinear expressions are marks too, which takes longer.
    """

    def __init__(self, goal: Goal, *, curved: bool = False) -> None:
        self.goal, self.symbols = goal, goal.symbols
        self._conditions = [Goal(part, (), True) for c in goal.conditions for part in conjuncts(c)]
        self._own = {s: [c for c in self._conditions if c.symbols == (s,)] for s in self.symbols}
        self._bounds: dict[Symbol, list[tuple[str, Expr, Expr]]] = {symbol: [] for symbol in self.symbols}
        self._tied: set[Symbol] = set()  # by an equation, which has a few solutions at most
        gaps = [
            (c.statement.rel_op, c.statement.lhs - c.statement.rhs)
            for c in self._conditions
            if c.statement.is_Relational
        ]
        gaps += [
            ("!=", exact(kink)) for kink in kinks(goal.statement) if kink.free_symbols <= set(self.symbols)
        ]
        gaps += [("!=", gap) for gap in level_points(goal.statement)] if curved else []
        for symbol in self.symbols:
            gaps += [(">=", side * symbol) for flag, side in _FLAGS.items() if getattr(symbol, f"is_{flag}")]
        for relation, gap in dict.fromkeys(gaps):
            if gap.free_symbols:
                last = max(gap.free_symbols, key=self.symbols.index)
                self._bounds[last] += _bound(relation, gap, last, curved)
                if relation == "==":
                    self._tied.add(last)

    @cached_property
    def _neighbours(self) -> dict[Symbol, list[Symbol]]:
        """For each symbol, the earlier ones on which its room depends."""
        found = {}
        for place, symbol in enumerate(self.symbols):
            used = {s for _, *parts in self._bounds[symbol] for part in parts for s in part.free_symbols}
            found[symbol] = [s for s in self.symbols[:place] if s in used or symbol in self._tied]
        return found

    def span(self, symbol: Symbol, earlier: Point) -> Room:
        """The room that the linear conditions leave a symbol."""
        lower = upper = None
        marks, irrational = [], []
        for relation, slope, intercept in self._bounds[symbol]:
            a, b = enclosure(slope, earlier), enclosure(intercept, earlier)
            if not (isinstance(a, fmpq | arb) and isinstance(b, fmpq | arb) and (a > 0 or a < 0)):
                continue
            with ctx.workprec(BITS):
                mark = -b / a
            if not isinstance(mark, fmpq):
                if not 1e-100 < abs(mark).upper() < 1e100:
                    continue
                irrational.append(partial(_root, slope, intercept, dict(earlier)))
                mark = irrational[-1]() if relation == "==" else mark.mid().fmpq()
            if relation == "==":
                return Room(None, None, (mark,), True, bool(symbol.is_integer))
            marks.append(mark)
            if relation != "!=" and (">" in relation) == (a > 0):
                lower = mark if lower is None else max(lower, mark)
            elif relation != "!=":
                upper = mark if upper is None else min(upper, mark)
        span = Room(
            lower, upper, tuple(dict.fromkeys(marks)), False, bool(symbol.is_integer), tuple(irrational)
        )
        if symbol in self._tied:
            fits = [x for x in span.exact_marks() if self._solves({**earlier, symbol: x})]
            return Room(None, None, tuple(fits), True, span.integer) if fits else span
        return span

    def _solves(self, point: Point) -> bool:
        due = (c for c in self._conditions if set(c.symbols) <= point.keys())
        return all(condition.trial(point).outcome == Outcome.HOLDS for condition in due)

    def admits(self, point: Point) -> bool:
        """Whether the point certainly meets the conditions, and the flags that its symbols carry."""
        for symbol, x in point.items():
            if not _has_flags(symbol, x):
                return False
        with ctx.workprec(BITS):
            try:
                evaluator = Evaluator(point)
                return all(evaluator.holds(condition.statement) for condition in self._conditions)
            except Undefined:
                return False
            except Unknown:
                pass  # the point may lie on an irrational boundary
        trials = (condition.trial(point) for condition in self._conditions)
        return all(
            trial.outcome == Outcome.HOLDS
            and (not trial.blur or condition.exactly(point).outcome == Outcome.HOLDS)
            for condition, trial in zip(self._conditions, trials, strict=True)
        )

    def placed(self, choose: Callable[[Symbol, Room], Any]) -> Point | None:
        """The point with the chosen coordinates, if it meets the conditions."""
        point: Point = {}
        for symbol in self.symbols:
            point[symbol] = choose(symbol, self.span(symbol, point))
        return point if self.admits(point) else None

    def simplest(self, attempts: int) -> Iterator[Point]:
        """Points in order of simplicity: by the sum of their coordinates' ranks."""
        known: dict[tuple[Any, ...], tuple[list[Any], Iterator[Any]]] = {}
        spent = count()

        def ranked(point: Point, rank: int) -> Iterator[Point]:
            symbol = self.symbols[len(point)]
            key = symbol, *map(point.get, self._neighbours[symbol])
            if key not in known:
                options = self.span(symbol, point).options()
                known[key] = [], (x for x in options if _has_flags(symbol, x) and self._allows(symbol, x))
            found, further = known[key]
            found += islice(further, max(0, rank + 1 - len(found)))
            if len(point) == len(self.symbols) - 1:
                yield from ({**point, symbol: x} for x in found[rank : rank + 1])
                return
            for used, x in enumerate(found[: rank + 1]):
                if next(spent) > attempts:
                    return
                yield from ranked({**point, symbol: x}, rank - used)

        if not self.symbols:
            yield from [{}] if self.admits({}) else []
            return
        for rank in range(60):
            yield from filter(self.admits, ranked({}, rank))

    def _allows(self, symbol: Symbol, x: Any) -> bool:
        """Whether no condition on this symbol alone rules the value out, so that it uses up no rank."""
        return all(c.trial({symbol: x}).outcome == Outcome.HOLDS for c in self._own[symbol])

    def unremarkable(self, seed: int, attempts: int) -> Iterator[Point]:
        """Random points, at first of moderate size."""
        random = Random(seed)

        def choose(symbol: Symbol, span: Room) -> Any:
            size = random.uniform(0.2, 1) * (2 + attempt) ** random.uniform(0, 1)
            x = fmpq(2 + round(3 * size)) if span.integer else fmpq(round(size * 97), 97)
            return span.fitted(-x if attempt and random.random() < 0.4 else x)

        for attempt in range(attempts if self.symbols else 0):  # noqa: B007
            if (point := self.placed(choose)) is not None:
                yield point

    def notable(self, bases: list[Point]) -> Iterator[Point]:
        """Each base point with one coordinate made large, small, or special to the statement."""
        for x in notable_values(self.goal.statement, self.symbols, few=self.goal.is_costly):
            for base in bases:
                for moved in self.symbols:
                    if moved.is_integer and not (isinstance(x, fmpq) and x.q == 1):
                        continue
                    if (point := self.beside({**base, moved: x})) is not None:
                        yield point

    def marked(self, bases: list[Point]) -> Iterator[Point]:
        """Each base point with one coordinate exactly on a mark."""
        for base, (i, moved) in product(bases, enumerate(self.symbols)):
            for x in self.span(moved, {s: base[s] for s in self.symbols[:i]}).exact_marks():
                if (point := self.beside({**base, moved: x})) is not None:
                    yield point

    def beside(self, wanted: Point) -> Point | None:
        """The wanted point, with each coordinate brought inside its span."""
        return self.placed(
            lambda s, span: wanted[s] if isinstance(wanted[s], Basic) else span.fitted(wanted[s])
        )

    def grid(self, size: int) -> Iterator[Point]:
        """About `size` points in ever larger boxes: integers in steps of 1, and reals in steps of 1/8."""
        side = round(size ** (1 / len(self.symbols)))

        def choose(symbol: Symbol, span: Room) -> Any:
            i, step = ranks[self.symbols.index(symbol)], fmpq(1, 1 if span.integer else 8)
            if span.lower is None and span.upper is None:
                return span.fitted(step * ((i + 1) // 2 if i % 2 else -i // 2))
            if span.lower is None or span.upper is None:
                return span.fitted(span.upper - i * step if span.lower is None else span.lower + i * step)
            return span.fitted(span.lower + i * (step if span.integer else (span.upper - span.lower) / side))

        for ranks in sorted(product(range(side), repeat=len(self.symbols)), key=max):  # noqa: B007
            if (point := self.placed(choose)) is not None:
                yield point

    def pell(self) -> Iterator[Point]:
        """For two integers, the pairs whose quotient is nearest to a constant of the statement."""
        if len(self.symbols) == 2 and all(symbol.is_integer for symbol in self.symbols):
            for x in best_fractions(self.goal.statement):
                pairs = (
                    dict(zip(self.symbols, map(fmpq, pair), strict=True)) for pair in ((x.p, x.q), (x.q, x.p))
                )
                yield from filter(self.admits, pairs)


def _has_flags(symbol: Symbol, x: Any) -> bool:
    for flag, truth in symbol._assumptions_orig.items():
        if isinstance(x, fmpq) and flag in _TESTS:
            if _TESTS[flag](x) is not truth:
                return False
        elif getattr(x if isinstance(x, Basic) else rational(x), f"is_{flag}") is not truth:
            return False
    return True

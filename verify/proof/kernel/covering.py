"""An inequality on a range, by covering the range with boxes on which Arb encloses it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from flint import arb, ctx, fmpq
from sympy import Dummy, Expr, Integral, Limit, Product, S, Sum, Symbol

from workings.derivations.formulas.balls import ball, rational
from workings.derivations.formulas.domains import is_smooth
from workings.derivations.formulas.relations import at_least, unequal
from workings.derivations.formulas.work import Allowance
from workings.numeric.evaluation.balls.evaluator import enclosure
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import vanishes
from workings.verify.algebra.substitution import substituted
from workings.verify.proof.kernel.decisions import sides_of
from workings.verify.proof.kernel.extents import Extent, extent_of, freed
from workings.verify.proof.kernel.theorems import Grounds, Inference, Obligation, Refused, require

IntervalBox = tuple[tuple[Any, Any], ...]

_MOST_BOXES = 6000
_HIGHEST_ORDER = 9


class Tails(Inference):
    """A symbol lies below `lower`, above `upper`, or between them. That last case comes last."""

    symbol: Symbol
    lower: Expr | None
    upper: Expr | None

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        cuts = [(side, cut) for side, cut in ((1, self.upper), (-1, self.lower)) if cut is not None]
        require(all(cut.is_Rational for _, cut in cuts))
        claim, x = freed(statement, self.symbol, name="tail")
        yield "enclosures"
        yield from (Obligation(claim, facts.only(at_least(side * x, side * cut))) for side, cut in cuts)
        yield Obligation(
            statement, facts.also(*(at_least(side * cut, side * self.symbol) for side, cut in cuts))
        )


class Covering(Inference):
    """Bisection of bounded ranges ends in boxes on each of which the inequality holds."""

    budget: Allowance

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        sides_of(statement)
        require(statement.rel_op not in ("==", "!=") and not statement.has(Sum, Product, Integral, Limit))
        spans = {symbol: extent_of(symbol, facts) for symbol in sorted(statement.free_symbols, key=str)}
        with ctx.workprec(128):
            self._cover(statement, spans, facts)
        yield "enclosures"

    def _cover(self, statement: Any, spans: dict[Symbol, Extent], facts: Facts) -> None:
        ends = [[enclosure(end.at) for end in (span.lower, span.upper)] for span in spans.values()]
        require(ends and all(isinstance(end, fmpq | arb) for pair in ends for end in pair))
        symbols = [Dummy(symbol.name, real=True) for symbol in spans]
        gap = substituted(statement.gts - statement.lts, dict(zip(spans, symbols, strict=True)))
        strict, slopes = "=" not in statement.rel_op, [gap.diff(x) for x in symbols] if is_smooth(gap) else []
        zeros = (
            [] if len(spans) > 1 else list(_zeros(gap, symbols[0], *next(iter(spans.items())), strict, facts))
        )
        boxes: list[IntervalBox] = [tuple((_outward(low, -1), _outward(high, 1)) for low, high in ends)]
        for _ in range(_MOST_BOXES):
            if not boxes:
                return
            box = boxes.pop()
            middle = {x: (low + high) / 2 for x, (low, high) in zip(symbols, box, strict=True)}
            if _is_positive(gap, slopes, symbols, box, middle, strict) or any(
                z.covers(*box[0]) for z in zeros
            ):
                continue
            if (value := enclosure(gap, middle)) is None or value < 0 or self.budget.is_spent:
                raise Refused(dict(zip(spans, map(rational, middle.values()), strict=True)))
            i = max(range(len(box)), key=lambda i: box[i][1] - box[i][0])
            low, high = box[i]
            require(high - low >= fmpq(1, 2**60))
            halves = ((low, (low + high) / 2), ((low + high) / 2, high))
            boxes += [(*box[:i], half, *box[i + 1 :]) for half in halves]
        raise Refused


def _outward(value: Any, side: int) -> Any:
    return value if isinstance(value, fmpq) else (value.upper() if side > 0 else value.lower()).fmpq()


def _is_positive(
    gap: Expr, slopes: list[Expr], symbols: list[Symbol], box: IntervalBox, middle: Any, strict: bool
) -> bool:
    balls = {x: arb(low).union(arb(high)) for x, (low, high) in zip(symbols, box, strict=True)}
    if (value := enclosure(gap, balls)) is None:
        return False
    if value > 0 or (value >= 0 and not strict):
        return True
    # The mean value theorem gives a far tighter enclosure on a small box.
    parts = [enclosure(gap, middle), *(enclosure(slope, balls) for slope in slopes)]
    if not slopes or any(part is None for part in parts):
        return False
    return bool(
        ball(parts[0]) + sum(p * (balls[x] - middle[x]) for p, x in zip(parts[1:], symbols, strict=True)) > 0
    )


@dataclass(frozen=True)
class _Zero:
    """A point at which the gap and its first derivatives vanish, so that the next one gives the sign."""

    x: Symbol
    at: arb
    order: int
    derivative: Expr
    side: int

    def covers(self, low: Any, high: Any) -> bool:
        """Whether Taylor's theorem shows the gap positive from low to high, but for the point itself."""
        value = enclosure(self.derivative, {self.x: self.at.union(arb(low)).union(arb(high))})
        if value is None or (self.order % 2 and not self.side):
            return False
        return bool(value * (self.side if self.order % 2 else 1) > 0)


def _zeros(gap: Expr, x: Symbol, symbol: Symbol, span: Extent, strict: bool, facts: Facts) -> Iterator[_Zero]:
    if not is_smooth(gap):
        return
    for at, side in {S.Zero: 0, S.One: 0, span.lower.at: 1, span.upper.at: -1}.items():
        if strict and not facts.shows(unequal(symbol, at)):
            continue
        derivative, order = gap, 0
        while order < _HIGHEST_ORDER and vanishes(substituted(derivative, {x: at}), facts.only()):
            derivative, order = derivative.diff(x), order + 1
        if order and enclosure(gap, {x: at}) is not None:
            yield _Zero(x, ball(enclosure(at)), order, derivative, side)

"""An inequality on a range, by covering the range with intervals on which Arb encloses it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from flint import arb, ctx, fmpq
from sympy import Expr, Integral, Limit, Product, Rational, S, Sum, Symbol

from workings.derivations.formulas.balls import ball, rational
from workings.derivations.formulas.domains import is_smooth
from workings.derivations.formulas.relations import at_least, unequal
from workings.numeric.evaluation.balls.evaluator import enclosure
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import vanishes
from workings.verify.proof.kernel.intervals import End, Range, freed, range_of
from workings.verify.proof.kernel.splitting import substituted
from workings.verify.proof.tactics.prover import Methods, Prover

Box = tuple[tuple[Any, Any], ...]

_MOST_BOXES = 6000
_HIGHEST_ORDER = 9
_TAILS = (4, 64, 4096)


def by_enclosures(prover: Prover, statement: Any, facts: Facts, depth: int) -> Methods:
    """Bisection on a bounded range of up to three symbols. An unbounded end is left to the other tactics."""
    if (
        not statement.is_Relational
        or statement.rel_op in ("==", "!=")
        or statement.has(Sum, Product, Integral, Limit)
    ):
        return None
    spans = {symbol: range_of(symbol, facts) for symbol in sorted(statement.free_symbols, key=str)}
    if not 0 < len(spans) <= 3 or any(e.at.free_symbols for s in spans.values() for e in (s.lower, s.upper)):
        return None
    if all((span.upper.at - span.lower.at).is_finite for span in spans.values()):
        return ["enclosures"] if _covers(prover, statement, spans, facts) else None
    if len(spans) > 1 or not depth:
        return None
    ((symbol, span),) = spans.items()
    if symbol.is_Dummy and symbol.name == "tail":
        return None
    claim, x = freed(statement, symbol, name="tail")
    core, methods = span, ["enclosures"]
    for side, end, other in ((1, span.upper, span.lower), (-1, span.lower, span.upper)):
        if end.at.is_infinite:
            start = S.Zero if other.at.is_infinite else Rational(round(float(other.at)))
            for cut in (start + side * reach for reach in _TAILS):
                if found := prover.prove(claim, facts.only(at_least(side * x, side * cut)), depth):
                    break
            else:
                return None
            methods += found
            end = End(cut, True)
            core = replace(core, upper=end) if side > 0 else replace(core, lower=end)
    return methods if _covers(prover, statement, {symbol: core}, facts) else None


def _covers(prover: Prover, statement: Any, spans: dict[Symbol, Range], facts: Facts) -> bool:
    symbols = list(spans)
    for symbol in spans:
        statement, symbols[symbols.index(symbol)] = freed(statement, symbol)
    gap, strict = statement.gts - statement.lts, "=" not in statement.rel_op
    with ctx.workprec(128):
        ends = [[enclosure(end.at) for end in (span.lower, span.upper)] for span in spans.values()]
        if any(end is None for pair in ends for end in pair):
            return False
        boxes: list[Box] = [tuple((_outward(low, -1), _outward(high, 1)) for low, high in ends)]
        zeros = (
            list(_zeros(gap, symbols[0], *next(iter(spans.items())), strict, facts))
            if len(spans) == 1
            else []
        )
        slopes = [gap.diff(x) for x in symbols] if is_smooth(gap) else []
        for _ in range(_MOST_BOXES):
            if not boxes:
                return True
            box = boxes.pop()
            middle = {x: (low + high) / 2 for x, (low, high) in zip(symbols, box, strict=True)}
            if _is_positive(gap, slopes, symbols, box, middle, strict) or any(
                zero.covers(*box[0]) for zero in zeros
            ):
                continue
            if (value := enclosure(gap, middle)) is None or value < 0 or prover.is_late:
                prover.suggestions.append(dict(zip(spans, map(rational, middle.values()), strict=True)))
                return False
            i = max(range(len(box)), key=lambda i: box[i][1] - box[i][0])
            low, high = box[i]
            if high - low < fmpq(1, 2**60):
                return False
            boxes += [
                (*box[:i], half, *box[i + 1 :])
                for half in ((low, (low + high) / 2), ((low + high) / 2, high))
            ]
    return False


def _outward(value: Any, side: int) -> Any:
    return value if isinstance(value, fmpq) else (value.upper() if side > 0 else value.lower()).fmpq()


def _is_positive(
    gap: Expr, slopes: list[Expr], symbols: list[Symbol], box: Box, middle: Any, strict: bool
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


class _Zero:
    """A point at which the gap and its first derivatives vanish, so that the next one gives the sign."""

    def __init__(self, x: Symbol, at: Expr, order: int, derivative: Expr, side: int) -> None:
        self.x, self.at, self.order, self.derivative, self.side = (
            x,
            ball(enclosure(at)),
            order,
            derivative,
            side,
        )

    def covers(self, low: Any, high: Any) -> bool:
        """Whether Taylor's theorem shows the gap positive from low to high, but for the point itself."""
        value = enclosure(self.derivative, {self.x: self.at.union(arb(low)).union(arb(high))})
        if value is None or (self.order % 2 and not self.side):
            return False
        return bool(value * (self.side if self.order % 2 else 1) > 0)


def _zeros(gap: Expr, x: Symbol, symbol: Symbol, span: Range, strict: bool, facts: Facts) -> Iterator[_Zero]:
    if not is_smooth(gap):
        return
    for at, side in {S.Zero: 0, S.One: 0, span.lower.at: 1, span.upper.at: -1}.items():
        if strict and not facts.shows(unequal(symbol, at)):
            continue
        derivative, order = gap, 0
        while order < _HIGHEST_ORDER and vanishes(substituted(derivative, {x: at}), facts.only()):
            derivative, order = derivative.diff(x), order + 1
        if order and enclosure(gap, {x: at}) is not None:
            yield _Zero(x, at, order, derivative, side)

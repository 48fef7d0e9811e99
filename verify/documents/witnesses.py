"""The simplest point at which a step fails in floats, evaluated a second time in balls."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from flint import ctx
from sympy import Basic, Rational, Tuple, oo

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.balls import Undefined, Unknown, ball, shown
from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.relations import RELATIONS
from workings.derivations.formulas.terms import mapped, negated
from workings.numeric.evaluation.balls.evaluator import BITS, Evaluator
from workings.verify.documents.meaning.attempts import ORDERS, Attempt
from workings.verify.documents.meaning.comparison import DISTINCT, Comparison
from workings.verify.documents.wording import grounds
from workings.verify.evidence import Counterexample, Gap, Survey
from workings.verify.verdict import Witness
from workings.verify.witness.draws import Drawn, Spread
from workings.verify.witness.showing import function_shown
from workings.verify.witness.specimens import IN_OUTCOME, Specimen

ATTEMPTS = 2  # points tried from each spread, as a round number may be a pole
_FAR, _EXPLOSIVE = Rational(200), 1e30  # an integral that has grown so much by there is taken to diverge


def counterexample(attempt: Attempt) -> Counterexample | Survey | Gap:
    """Evidence against a step whose attempt failed. Balls overrule floats, which can miss a narrow peak."""
    level = []
    try:
        if attempt.divergent_side is not None and (found := _divergence(attempt, attempt.divergent_side)):
            return found
        for result, index in _failures(attempt):
            point = Drawn(result.draws, index)
            if None in (values := [_enclosed(core, point) for core in attempt.cores]):
                continue
            recheck = partial(_confirms, attempt, values, [side[index] for side in result.sides])
            if recheck():
                return _evidence(attempt, point, (_shown(values[0]), _shown(values[1])), recheck)
            level.append(bool(abs(values[0] - values[1]) < attempt.tolerance * abs(values[0])))
    except Unsolved:
        pass
    if level and all(level) and attempt.site.relation == "=":
        return Survey(len(level), f"a relative error of {attempt.tolerance:.0e}", method="numeric test")
    return Gap("it seemed to fail, but a second evaluation at high precision did not confirm that")


def _failures(attempt: Attempt) -> Iterator[tuple[Comparison, int]]:
    """Failing points, in the stated ranges and among round numbers first."""
    for spread in (Spread.SIMPLE, None) if attempt.meaning.free else (None,):
        result = attempt.compare(spread, prose=True) if spread else attempt.result
        if spread and not result.differ.any():
            result = attempt.compare(Spread.WIDE, prose=True)
        cost = 2.0 * (np.real(result.left) <= 0) + np.zeros(result.differ.shape)
        for name in attempt.meaning.free:
            values = result.draws.of(name)
            cost += abs(np.log(abs(values) / 1.9)) + 9 * (values < 0)
        yield from islice(((result, int(i)) for i in np.argsort(cost) if result.differ[i]), ATTEMPTS)


def _enclosed(formula: Basic, point: Drawn) -> Any:
    with ctx.workprec(BITS):
        try:
            return ball(Evaluator(point).value(formula))
        except (Undefined, Unknown):
            return None


def _confirms(attempt: Attempt, balls: list[Any], floats: list[Any]) -> bool:
    """Whether the balls are the floats' values, and surely fail too."""
    left, right = balls
    size, order = abs(left).max(abs(right)), ORDERS.get(attempt.site.relation)
    same = all(
        abs(again - _plain(first)) <= size * (DISTINCT / 10)
        for again, first in zip(balls, floats, strict=True)
    )
    apart = abs(left - right) > size * (DISTINCT / 2)
    return bool(same and apart and not (order and RELATIONS[order](left.real, right.real)))


def _shown(value: Any) -> str:
    """A value to its earned digits, without the zeros at their end."""
    return "0" if value.contains(0) else re.sub(r"\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)", r"\1", shown(value))


def _plain(number: Any) -> Any:
    return complex(number) if np.imag(number) else float(np.real(number))


def _divergence(attempt: Attempt, side: int) -> Counterexample | None:
    """Evidence that one side diverges where the other is finite."""
    result = attempt.compare(Spread.SIMPLE, prose=True)
    finite = np.isfinite(result.sides[1 - side]) & result.draws.positive
    point, endless = Drawn(result.draws, int(np.argmax(finite))), attempt.cores[side]
    if (other := _enclosed(attempt.cores[1 - side], point)) is None:
        return None
    part = _enclosed(mapped(endless, {oo: _FAR, -oo: -_FAR}.get), point)

    def recheck() -> bool:
        return part is not None and bool(abs(part) > (1 + abs(other)) * _EXPLOSIVE)

    sides = (_shown(other), "divergent") if side else ("divergent", _shown(other))
    return _evidence(attempt, point, sides, recheck) if recheck() else None


def _evidence(
    attempt: Attempt, point: Drawn, sides: tuple[str, str], recheck: Callable[[], bool]
) -> Counterexample:
    values: dict[str, Basic] = {}
    for name, value in sorted(point.used.items()):
        variable, random, _ = name.partition(IN_OUTCOME)
        if random:
            name = f"{variable} (equally likely values)"
        values[name] = Tuple(*values.get(name, ()), _number(value)) if random else _number(value)
    fresh = Specimen(attempt.goal.context)  # the attempt's own has the functions of its edits too
    for side in attempt.goal.statement.args:
        fresh.of(side)
    for name, sample in fresh.functions.items():
        values |= function_shown(name, sample)
    return Counterexample(Witness(values, *sides), recheck, "numeric test", "; ".join(grounds(attempt)))


def _number(value: float) -> Basic:
    digits = f"{abs(value):.12g}"
    size = Rational(digits) if digits.isdecimal() else Decimal(digits)
    return negated(size) if value < 0 else size

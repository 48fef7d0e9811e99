"""The simplest point at which a step fails, evaluated a second time at high precision."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from mpmath import mp
from sympy import Basic, Tuple

from workings.derivations.formulas.latex.tree import Unreadable, neg, number
from workings.verify.documents.evaluation.arrays import ORDERS
from workings.verify.documents.evaluation.points import Spread
from workings.verify.documents.evaluation.precise import Point
from workings.verify.documents.evaluation.symbolic import symbolic
from workings.verify.documents.meaning.comparison import DISTINCT, Comparison
from workings.verify.documents.meaning.trials import Trial
from workings.verify.documents.wording import grounds
from workings.verify.evidence import Counterexample, Gap
from workings.verify.verdict import Witness

ATTEMPTS = 2  # points tried from each spread, as a round number may be a pole
DIGITS = 7
EXPLOSIVE = 1e30  # times the other side: what quadrature makes of an integrand that grows without bound


def counterexample(trial: Trial) -> Counterexample | Gap:
    """Evidence against a step whose trial failed."""
    try:
        if trial.divergent_side is not None and (found := _divergence(trial, trial.divergent_side)):
            return found
        for result, index in _failures(trial):
            if (found := _at(trial, result, index)) and found.recheck():
                return found
    except Unreadable:
        pass
    return Gap("it seemed to fail, but a second evaluation at high precision did not confirm that")


def _failures(trial: Trial) -> Iterator[tuple[Comparison, int]]:
    """Failing points, in the stated ranges and among round numbers first."""
    for spread in (Spread.SIMPLE, None) if trial.model.free else (None,):
        result = trial.compare(spread, prose=True) if spread else trial.result
        if spread and not result.differ.any():
            result = trial.compare(Spread.WIDE, prose=True)
        cost = 2.0 * (np.real(result.left) <= 0) + np.zeros(result.differ.shape)
        for name in trial.model.free:
            values = result.points.values(name)
            cost += abs(np.log(abs(values) / 1.9)) + 9 * (values < 0)
        yield from islice(((result, int(i)) for i in np.argsort(cost) if result.differ[i]), ATTEMPTS)


def _at(trial: Trial, result: Comparison, index: int) -> Counterexample | None:
    point = Point(result.points, index)
    try:
        left, right = (point.evaluate(core) for core in trial.lowered(trial.trees))
    except Unreadable:
        return None
    floats = (
        complex(np.broadcast_to(side, result.differ.shape)[index]) for side in (result.left, result.right)
    )
    size, order = max(abs(left), abs(right)), ORDERS.get(trial.setting.relation)
    same = all(
        abs(again - first) <= DISTINCT / 10 * size for again, first in zip((left, right), floats, strict=True)
    )

    def recheck() -> bool:
        apart = abs(left - right) > DISTINCT / 2 * size
        return bool(same and apart and not (order and order(left.real, right.real)))

    return _evidence(trial, point, (_digits(left), _digits(right)), recheck)


def _divergence(trial: Trial, side: int) -> Counterexample | None:
    """Evidence that one side diverges where the other is finite."""
    result = trial.compare(Spread.SIMPLE, prose=True)
    finite = np.isfinite(result.left if side else result.right) & result.points.positive
    point = Point(result.points, int(np.argmax(finite)))
    values = [point.evaluate(core) for core in trial.lowered(trial.trees)]

    def recheck() -> bool:
        return bool(abs(values[side]) > EXPLOSIVE * (1 + abs(values[1 - side])))

    left, right = ("divergent" if place == side else _digits(value) for place, value in enumerate(values))
    return _evidence(trial, point, (left, right), recheck) if recheck() else None


def _evidence(
    trial: Trial, point: Point, sides: tuple[str, str], recheck: Callable[[], bool]
) -> Counterexample:
    values: dict[str, Basic] = {}
    for name, value in sorted(point.used.items()):
        variable, random, _ = name.partition(" in outcome ")
        if random:
            name = f"{variable} (equally likely values)"
        values[name] = Tuple(*values.get(name, ()), _number(value)) if random else _number(value)
    for name, sample in trial.lowering.functions.items():
        values[f"{name.rstrip(',;|')}({', '.join(sorted(sample.free))})"] = symbolic(sample)
    witness = Witness(values, *sides)
    return Counterexample(witness, recheck, "numeric test", "; ".join(grounds(trial)))


def _number(value: complex) -> Basic:
    size = number(f"{abs(value):.12g}")
    return symbolic(neg(size) if value.real < 0 else size)


def _digits(value: Any) -> str:
    real, imaginary = (0 if abs(part) <= 1e-20 * abs(value) else part for part in (value.real, value.imag))
    shown = [str(mp.nstr(mp.mpf(part), DIGITS)).removesuffix(".0") for part in (real, abs(imaginary))]
    return f"{shown[0]} {'-' if imaginary < 0 else '+'} {shown[1]}i" if imaginary else shown[0]

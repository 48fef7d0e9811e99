"""A goal at many points at once, in floats."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Condition
from workings.derivations.matrices import grids
from workings.numeric.evaluation.floats.rules import Array
from workings.numeric.evaluation.floats.screen import Budget, Screen
from workings.verify.witness.draws import Draws
from workings.verify.witness.roots import root
from workings.verify.witness.specimens import Specimen


def screened(
    specimen: Specimen, conditions: Iterable[Condition], draws: Draws, budget: Budget
) -> tuple[Screen, Array]:
    """A screen whose points solve the equations, and which of them meet the other conditions."""
    size, tests = draws.spread.value, []
    for condition in conditions:
        if condition.unknown is None:
            tests.append(specimen.of(condition.statement))
        else:
            left, right = map(specimen.of, condition.statement.args)
            solved = root(
                terms.plus(left, terms.negated(right)), condition.unknown, Screen(draws, size, budget)
            )
            draws = replace(draws, solved={**draws.solved, condition.unknown.name: solved})
    screen, met = Screen(draws, size, budget), np.ones(size, bool)
    for test in tests:
        met &= screen.value(test)
    return screen, met


def agree(screen: Screen, left: grids.Written, right: grids.Written, tolerance: float) -> bool:
    """Whether two matrices have the same shape and entries, at most of the points with positive values."""
    draws: Any = screen.point
    gap = size = np.zeros(screen.size)
    for pair in grids.entries(grids.each(terms.plus, left, right)):
        a, b = map(screen.value, pair.args)
        gap, size = np.maximum(gap, abs(a - b)), np.maximum(size, abs(a) + abs(b))
    valid = np.isfinite(gap) & draws.positive
    level = valid & (gap <= tolerance * size + 1e-8)
    return bool(level.sum() > max(2, 0.8 * valid.sum()))

"""What the values of two sides at some points say about a step."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from workings.numeric.evaluation.floats.rules import Array
from workings.verify.witness.draws import Draws, Spread

FEWEST_POINTS = 3
EXACT, NUMERIC, DISTINCT = 1e-10, 1e-6, 1e-4  # relative differences: equal, equal after calculus, unequal


class Status(Enum):
    """How the two sides compare."""

    HOLDS = auto()
    HOLDS_IF_POSITIVE = auto()
    HOLDS_IN_PART = auto()
    HOLDS_IF_FIXED = auto()  # something that may vary, and so add a term
    HOLDS_FOR_SCALARS = auto()  # but was not seen to for vectors and matrices
    NEARLY_HOLDS = auto()  # but for the last printed digit
    VACUOUS = auto()  # it holds, but so would a slip in it
    FAILS = auto()
    NO_VALUE = auto()


class Comparison(NamedTuple):
    """The two sides at some points. At a point that is in neither mask, nothing can be said."""

    status: Status
    draws: Draws
    left: Array
    right: Array
    agree: Array
    differ: Array
    rounded: bool = False

    @property
    def sides(self) -> list[Array]:
        """The value of each side at each point."""
        return [np.broadcast_to(side, self.differ.shape) for side in (self.left, self.right)]

    @property
    def holds(self) -> bool:
        """Whether the step passed."""
        return self.status in (Status.HOLDS, Status.HOLDS_IF_POSITIVE)


def status_of(agree: Array, differ: Array, positive: Array, telling: Array) -> Status:
    """Sum up the points. Agreement at a few of the `telling` ones is no chance, so the step holds in part."""
    held, failed = int(np.count_nonzero(agree & positive)), int(np.count_nonzero(differ & positive))
    if not differ.any():
        return Status.HOLDS if np.count_nonzero(agree) >= FEWEST_POINTS else Status.NO_VALUE
    if not failed and held >= FEWEST_POINTS:
        return Status.HOLDS_IF_POSITIVE
    if held > max(failed, FEWEST_POINTS - 1) or np.count_nonzero(agree & telling) > max(1, len(agree) // 24):
        return Status.HOLDS_IN_PART
    return Status.FAILS if np.count_nonzero(differ) >= FEWEST_POINTS else Status.NO_VALUE


def untried(status: Status, seed: int) -> Comparison:
    """A status that rests on no floats."""
    nothing = np.full(1, np.nan)
    return Comparison(status, Draws(Spread.USUAL, seed, {}), nothing, nothing, nothing, nothing)

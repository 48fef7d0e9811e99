"""Evidence about rates: from the bounds of the exact law, and from counting simulated hypotheses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from workings.numeric import Bounds
from workings.numeric.hashing.scores import Hypotheses
from workings.numeric.hashing.setting import Setting
from workings.numeric.hashing.trials import Run
from workings.verify import Claim, Witness
from workings.verify.claims import About, Examined, Settings, claim_of
from workings.verify.evidence import Counterexample, Evidence, Gap, Rejection, Survey
from workings.verify.sampling.confidence import RATE, proportion

Comparison = Callable[[float], tuple[Bounds | float, Bounds | float]]

_TOLERANCE = 0.004


@dataclass(frozen=True)
class _Worded(Witness):
    """Two values that no formula stands behind, so a sentence says what they are."""

    wording: str = ""

    def __str__(self) -> str:
        return self.wording.format(self.left, self.right)


def at_most(sides: Comparison, wording: str = "{} exceeds {}", **about: Unpack[About]) -> Claim:
    """The claim that one number is at most another. `sides(tolerance)` gives both, as bounds or exactly.

    If it fails, the witness is `wording` with the two values filled in.
    """

    def bounds(tolerance: float) -> list[Bounds]:
        return [side if isinstance(side, Bounds) else Bounds(side, side, side) for side in sides(tolerance)]

    def fails(left: Bounds, right: Bounds) -> bool:
        return left.lower > right.upper

    def examine(_: Settings) -> Evidence:
        left, right = bounds(_TOLERANCE)
        if fails(left, right):
            witness = _Worded({}, f"{left.value:.3g}", f"{right.value:.3g}", wording=wording)
            return Counterexample(witness, lambda: fails(*bounds(3 * _TOLERANCE)), "evaluation")
        if left.upper > right.lower:
            return Gap(f"the bounds on {left.value:.3g} and on {right.value:.3g} overlap")
        remark = f"{left.value:.3g} is at most {right.value:.3g}"
        return Survey(1, "", "settings", "evaluation", remark)

    return claim_of(Examined(examine), **about)


def simulated_share(
    event: Callable[[Hypotheses], NDArray[np.bool_]],
    setting: Setting,
    trials: int,
    between: Callable[[], tuple[float, float]],
    **about: Unpack[About],
) -> Claim:
    """The claim that an event's share of the false hypotheses on real geometry lies between two numbers."""

    def examine(settings: Settings) -> Evidence:
        run = Run(trials, settings.seed, executor=1)
        hits = run.tally(lambda hypotheses, _: np.array(event(hypotheses).sum(), float), setting, False)
        (low, high), (least, most) = proportion(hits, trials, RATE), np.clip(between(), 0, 1)
        if low > most or high < least:
            limit, side = (most, "above") if low > most else (least, "below")
            wording = "the simulated share is {}, which is " + side + " {}"
            return Rejection(_Worded({}, f"{hits / trials:.2g}", f"{limit:.2g}", wording=wording), RATE)
        if low < least or high > most:
            return Gap(f"{trials} trials place the share between {low:.2g} and {high:.2g}, which is too wide")
        return Survey(trials, f"a share outside {least:.2g} to {most:.2g}", "trials", "Monte Carlo")

    return claim_of(Examined(examine), **about)

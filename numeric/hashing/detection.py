"""The experiments on detection and false alarms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log

import numpy as np
from sympy import Rational

from workings.derivations import InputError
from workings.derivations.hashing.premises import BASIS, v
from workings.derivations.hashing.questions import points_needed, skewness, z
from workings.numeric import number
from workings.numeric.hashing.experiments import Outcome, Row
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.laws import (
    Normal,
    false_normal,
    false_total,
    true_normal,
    true_total,
    weights_of,
)
from workings.numeric.hashing.scores import Hypotheses
from workings.numeric.hashing.setting import Setting
from workings.numeric.hashing.thresholds import points_for_normal, require_rate
from workings.numeric.hashing.trials import Measured, Run, histogram, share

CLUTTER = (10, 50, 100)  # n − 3 in the paper's experiment
TESTS = ("paper's weight", "likelihood ratio", "likelihood ratio, refitted")
_RATES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6)
_LEVELS = 16
_EDGES = 2**13
_LEAST_EVENTS = 10
_MOST_TRUE_TRIALS = 50_000


def rate_curves(setting: Setting, run: Run, sizes: Sequence[int] = ()) -> Outcome:
    """Both rates against the threshold, for each n − 3 in `sizes`, which default to the paper's."""
    run, trials = run.sized(30_000)
    sizes = sizes or CLUTTER
    rows: list[Row] = []
    for index, others in enumerate(sizes):
        case = replace(setting, n=others + BASIS)
        false, true = false_total(case), true_total(case)
        levels = np.linspace(0, max(false.isf(1e-4, 0.1).value, 2 * true_normal(case).mean), _LEVELS)

        def summary(hypotheses: Hypotheses, _: np.random.Generator, levels: Array = levels) -> Array:
            return histogram(hypotheses.weight(), levels)

        alarms, found = (
            _above(run.part(2 * index + present, 2 * len(sizes)).tally(summary, case, present))
            for present in (False, True)
        )
        rows += [
            {
                "n-3": others,
                "threshold": level,
                "Pf": share(alarms[step], trials),
                "exact Pf": false.sf(level, 0.02).value,
                "normal Pf": false_normal(case).sf(level),
                "Pd": share(found[step], trials),
                "exact Pd": true.sf(level, 0.02).value,
                "normal Pd": true_normal(case).sf(level),
            }
            for step, level in enumerate(levels)
        ]
    note = (
        "Pf is the rate of false alarms and Pd of detection, for one hypothesis under the paper's test. "
        "The exact and the normal rates are those of the paper's model, which takes the discs as independent."
    )
    return Outcome("Detection and false alarms against the threshold", rows, trials, note)


@dataclass(frozen=True)
class Calibrated:
    """A test with its threshold set on simulated false hypotheses, and its rates there."""

    test: str
    threshold: float
    false_alarm: Measured
    detection: Measured


def calibrate(setting: Setting, run: Run, false_alarm: float = 1e-4) -> list[Calibrated]:
    """Each of the three tests at an equal, measured false-alarm rate.

    The interval of a detection rate allows for the uncertainty of the threshold too.
    """
    require_rate(false_alarm)
    run, trials = run.sized(_trials_for(false_alarm))
    if trials * false_alarm < _LEAST_EVENTS:
        needed = _LEAST_EVENTS / false_alarm
        raise InputError(
            f"a rate of {false_alarm:g} cannot be measured in {trials} trials: it takes {needed:.0f}"
        )
    # Even near 0 and geometric far from it, the bins are under 0.5% wide whatever the setting.
    ratios = np.sinh(np.linspace(-log(2e4), log(2e4), _EDGES))
    edges = [np.r_[0, np.geomspace(1e-7, 1e3, _EDGES - 1) / setting.sigma**2], ratios, ratios]

    def summary(hypotheses: Hypotheses, _: np.random.Generator) -> Array:
        scores = hypotheses.weight(), hypotheses.ratio(), hypotheses.refit()
        return np.stack([histogram(*pair) for pair in zip(scores, edges, strict=True)])

    true_trials = min(trials, _MOST_TRUE_TRIALS)
    found = _above(replace(run, trials=true_trials, progress=None).tally(summary, setting, True))
    alarms = _above(run.tally(summary, setting, False))
    wanted = share(round(false_alarm * trials), trials)
    tests = []
    for name, levels, false, true in zip(TESTS, edges, alarms, found, strict=True):
        at, strict, lax = (min(int((false > rate * trials).sum()), _EDGES - 1) for rate in wanted)
        ends = share(true[strict], true_trials).low, share(true[lax], true_trials).high
        detection = Measured(float(true[at] / true_trials), *ends)
        tests.append(Calibrated(name, float(levels[at]), share(false[at], trials), detection))
    return tests


def compare_tests(setting: Setting, run: Run, false_alarm: float = 1e-4) -> Outcome:
    """The table of `calibrate`."""
    tests = calibrate(setting, run, false_alarm)
    rows: list[Row] = [
        {"test": each.test, "threshold": each.threshold, "Pf": each.false_alarm, "Pd": each.detection}
        for each in tests
    ]
    paper, best = tests[0].detection.value, max(each.detection.value for each in tests)
    note = f"The best test detects {best / paper:.2f} times as often as the paper's." if paper else ""
    title = f"Three tests at a measured false-alarm rate of {false_alarm:g}"
    return Outcome(title, rows, run.trials or _trials_for(false_alarm), note)


def _trials_for(false_alarm: float) -> int:
    return max(round(5 * _LEAST_EVENTS / false_alarm), 20_000)


def _above(counts: Array) -> Array:
    """From a histogram, the counts above each of its edges."""
    return np.cumsum(counts[..., ::-1], axis=-1)[..., -2::-1]


def normal_range(setting: Setting, rates: Sequence[float] = ()) -> Outcome:
    """The n − 3 at which the normal approximation comes within a factor of 2, for each rate."""
    laws = weights_of(setting)
    one = laws.false_moments
    skew = laws.false.expect((v - Rational(one.mean)) ** 3) / one.variance**1.5
    rows: list[Row] = [
        {
            "false alarm": rate,
            "n-3": points_for_normal(setting, rate),
            "from the skewness": number(points_needed().formula, {skewness: skew, z: Normal(0, 1).isf(rate)}),
        }
        for rate in rates or _RATES
    ]
    note = f"One clutter point's weight has the skewness {skew:.1f}. Nothing is simulated: the law is exact."
    return Outcome(
        "Image points that the normal approximation needs, to hold to a factor of 2", rows, 0, note
    )

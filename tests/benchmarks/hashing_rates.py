"""The rates that `threshold` and `roc` quote, against plain simulation, at random settings.

Run as `python tests/benchmarks/hashing_rates.py [SETTINGS] [SEED]`. The simulation has other models and
another seed, draws every clutter point, and plants none.
"""

import sys
import time

import numpy as np

from workings.derivations import InputError, Unsolved
from workings.numeric import hashing
from workings.numeric.hashing import Run, Setting

TRUE_TRIALS = 10_000
PAIRS = 4e8  # of a disc and a point, in the false trials of one setting
EVENTS = 100  # false alarms that make a rate worth comparing


def random_setting(rng):
    def spread(low, high):
        return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.2g}")

    size = spread(100, 4000)
    return Setting(
        m=int(spread(4, 90)),
        n=int(spread(4, 3000)),
        sigma=size * spread(3e-4, 0.02),
        size=size,
        occlusion=float(rng.choice([0, 0.1, 0.25, 0.5, 0.8])),
        cutoff=float(rng.choice([0.5, 1, 2, 2, 3, 5])),
        outliers=float(rng.choice([0, 0, 0.1, 0.5])),
    )


def quotes(rng, setting):
    """Rows of a threshold and its two rates, and the paper's model's detection at the first."""
    if rng.random() < 0.3:
        found = hashing.least_cost_threshold(setting, 10 ** rng.uniform(-4, -1), 10 ** rng.uniform(0, 1))
    else:
        found = hashing.threshold(setting, 10 ** rng.uniform(-6, -1), rng.choice(["hypothesis", "basis"]))
    levels = found.threshold.value, found.calibrated.threshold, found.normal.threshold
    points = zip(levels, (found, found.calibrated, found.normal), strict=True)
    rows = [(level, point.false_alarm.value, point.detection.value) for level, point in points]
    return np.array(rows + [point[2:] for point in hashing.roc(setting)]), found.independent.detection.value


def simulated(setting, levels, trials, present):
    def above(hypotheses, _):
        return (hypotheses.weight()[:, None] > levels).sum(axis=0)

    return Run(trials, seed=7, executor=1).tally(above, setting, present) / trials


def main(count=30, seed=0):
    rng, gaps, model_gaps, ratios = np.random.default_rng(seed), [], [], []
    while len(gaps) < count:
        setting, start = random_setting(rng), time.process_time()
        try:
            rows, model = quotes(rng, setting)
        except (InputError, Unsolved):
            continue
        seconds, (levels, alarms, detection) = time.process_time() - start, rows.T
        trials = int(min(PAIRS / (setting.discs * max(setting.others, 100)), 300_000))
        false, true = simulated(setting, levels, trials, False), simulated(setting, levels, TRUE_TRIALS, True)
        measured = np.maximum(alarms, false) * trials >= EVENTS
        gaps.append(np.abs(detection - true).max())
        model_gaps.append(abs(model - true[0]))
        ratios += list(alarms[measured] / false[measured])
        print(
            f"{setting}: {seconds:.1f} s, gap {gaps[-1]:.3f}, paper's model {model_gaps[-1]:.3f}", flush=True
        )
    print(f"greatest gap in detection: {max(gaps):.3f}; the paper's model's: {max(model_gaps):.3f}")
    print(f"{len(ratios)} false-alarm rates, quoted over simulated: {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""False alarms of whole searches, and the sweep of fusion, each on one core.

Usage: matching_rates.py false-alarms | fusion [FIGURE]
"""

import sys

import numpy as np
from scipy.stats import binomtest

from workings.numeric.hashing import false_alarm_bounds, fusion_sweep
from workings.numeric.hashing.trials import share
from workings.typeset.hashing.matching import fusion_figure


def false_alarms():
    runs = [(kind, False, 25, 100, 150) for kind in ("uniform", "blobs", "ramp", "patch")]
    runs += [(kind, False, 12, 40, 350) for kind in ("uniform", "blobs", "ramp", "patch")]
    runs += [(kind, True, 12, 30, 100) for kind in ("uniform", "blobs")]
    for seed, (clutter, segments, m, n, scenes) in enumerate(runs):
        options = {"clutter": clutter, "segments": segments, "m": m, "n": n}
        bounds = false_alarm_bounds(scenes, seed=seed, executor=1, **options)
        counts = ", ".join(f"{(bounds <= rate).sum()} at {rate}" for rate in (0.01, 0.1, 0.5))
        print(
            f"{'segments' if segments else 'points'}, {clutter}, m = {m}, n = {n}: of {scenes}, {counts}",
            flush=True,
        )


def p_value(first, second):
    """McNemar's test, against the first detecting more often on the same scenes."""
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    return binomtest(wins, wins + losses, alternative="greater").pvalue if wins else 1.0


def fusion(figure=None):
    conditions = fusion_sweep(60, false_alarm=0.05, executor=1)
    for condition in conditions:
        hits = condition.detected
        better = max(hits["points"], hits["segments"], key=np.sum)
        rates = ", ".join(f"{name} {rate.value:.2f}" for name, rate in condition.detection.items())
        worse = ", ".join(f"{rule} {p_value(better, hits[rule]):.2f}" for rule in ("choose", "add"))
        print(f"σ {condition.point_sigma}/{condition.segment_sigma}: {rates}; p of being worse: {worse}")
    pooled = {name: np.hstack([c.detected[name] for c in conditions]) for name in conditions[0].detected}
    for name, hits in pooled.items():
        beats = ", ".join(
            f"{module} {p_value(hits, pooled[module]):.1g}" for module in ("points", "segments")
        )
        print(f"sweep, {name}: {share(hits.sum(), len(hits)).value:.2f}; p of beating {beats}")
    if figure:
        fusion_figure(conditions, 0.05).save(figure)


if __name__ == "__main__":
    {"false-alarms": false_alarms, "fusion": fusion}[sys.argv[1]](*sys.argv[2:])

"""Reseeded runs of true statistical claims, and of a claim that is 1% off.

Usage: false_alarms.py [RUNS]
"""

import statistics
import sys
import time
from collections import Counter

from sympy import Rational

from workings.derivations.hashing import weights
from workings.derivations.hashing.moments import moment
from workings.derivations.hashing.premises import PAPER
from workings.verify import check, check_all, has_density, has_law, has_mean, has_probability, has_variance

QUICK = {"prove": False, "tolerance": 0.1}
UNIT = "U, V ~ Uniform(0, 1)"
TRUE = {
    "bounded mean": has_mean("U*V", "1/4", UNIT, **QUICK),
    "skewed mean": has_mean("U^30", "1/31", UNIT, **QUICK),
    "heavy tail": has_mean(
        lambda rng, size: rng.pareto(2.5, size), "2/3", variance="20/9", draws=2**19, **QUICK
    ),
    "variance": has_variance("U", "1/18", UNIT, event="U > V", **QUICK),
    "rare event": has_probability(lambda rng, size: rng.random(size) < 1e-4, "10^-4", draws=2**14),
    "density": has_density("U*V", "-log(y)", UNIT, on=(0, 1), **QUICK),
    "point masses": has_law(lambda rng, size: rng.poisson(3, size), "Poisson(3)", draws=2**10),
}


def mean_weight(factor):
    """The hashing study's E(v), times a factor, against draws from its premises, under defaults."""
    premises = weights.true_problem()
    mean = moment("true", 1).formula / weights.prior_mass().formula
    values = {symbol: PAPER[symbol] for symbol in premises.parameters}
    return has_mean(premises, factor * mean, values=values, prove=False)


def main(runs=1000):
    verdicts = Counter(f.verdict.value for seed in range(runs) for f in check_all(TRUE.items(), seed=seed))
    print(f"{runs} runs of {len(TRUE)} true claims: {dict(verdicts)}")
    missed = 0
    for percent, wanted in ((100, "tested"), (101, "refuted"), (99, "refuted")):
        claim, times, right = mean_weight(Rational(percent, 100)), [], 0
        for seed in range(seeds := max(1, runs // 50)):
            start = time.perf_counter()
            right += check(claim, seed=seed).verdict == wanted
            times.append(time.perf_counter() - start)
        missed += seeds - right
        print(
            f"{percent}% of E(v): {wanted} on {right} of {seeds} seeds, {statistics.median(times):.2f} s each"
        )
    return verdicts["refuted"] + missed


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

"""A threshold at a false-alarm rate of 1e-6, to 0.1%, against a plain FFT lattice and plain Monte Carlo.

Run as `python tests/benchmarks/hashing_thresholds.py`. Times are CPU seconds, the best of five.
Both lattices start from the same numeric form of the law, so its derivation is in neither.
"""

import time
from functools import partial

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from workings.derivations.hashing.premises import s1, s2
from workings.numeric import sum_of_copies
from workings.numeric.hashing import Setting
from workings.numeric.hashing.formulas import weight
from workings.numeric.hashing.laws import weights_of

RATE, ERROR = 1e-6, 1e-3


def timed(job, repeats=5):
    best = np.inf
    for _ in range(repeats):
        start = time.process_time()
        result = job()
        best = min(best, time.process_time() - start)
    return result, best


def ours(law, count, tolerance):
    return sum_of_copies(law, count).isf(RATE, tolerance)[::2]


def lattice(law, count, reach, cells):
    """The threshold's bounds from the law rounded down and up, on a lattice that spans `reach`."""
    step = reach / cells
    tails = law.sf(step * np.arange(int(law.support()[1] / step) + 2))
    down, up = -np.diff(np.r_[1, tails[1:]]), -np.diff(np.r_[1, tails])
    size = next_fast_len(cells, real=True)
    sums = (irfft(rfft(masses, size) ** count, size) for masses in (down, up))
    return [step * (size - 1 - np.searchsorted(np.cumsum(masses[::-1]), RATE)) for masses in sums]


def cheapest(method, settings):
    """The time at the first setting that brackets the threshold to 0.1%."""
    for setting in settings:
        lower, upper = method(setting)
        if upper - lower <= ERROR * lower:
            return timed(partial(method, setting))[1]
    raise SystemExit("the threshold was not bracketed")


def monte_carlo(setting, law, threshold, trials=200_000):
    """Draws only the points that hit a disc, from the premises."""
    rng = np.random.default_rng(0)
    hits = rng.binomial(setting.others, float(law.sf(0)), trials)
    spreads = rng.uniform(float(setting.values[s1]), float(setting.values[s2]), hits.sum())
    weights = weight(setting.cutoff * spreads * np.sqrt(rng.random(len(spreads))), spreads)
    return (np.bincount(np.repeat(np.arange(trials), hits), weights) > threshold).mean()


def main():
    for n in (13, 103, 503):
        setting = Setting(n=n)
        law, count = weights_of(setting).false, setting.others
        mine = cheapest(partial(ours, law, count), 0.1 / 2 ** np.arange(0, 8, 0.5))
        sizes = (2 ** np.arange(10, 26, 0.25)).astype(int)
        whole = cheapest(partial(lattice, law, count, count * law.support()[1]), sizes)
        total = sum_of_copies(law, count)
        windowed = cheapest(partial(lattice, law, count, total.isf(RATE * 1e-4, 0.1).value), sizes)
        # A standard error of 10% takes 100 events.
        sampled = (
            timed(partial(monte_carlo, setting, law, total.isf(RATE).value), 2)[1] * 100 / RATE / 200_000
        )
        print(
            f"n - 3 = {count}: {mine * 1e3:.1f} ms; plain lattice {whole / mine:.1f}x, "
            f"lattice told where the tail ends {windowed / mine:.1f}x, Monte Carlo {sampled / mine:,.0f}x"
        )


if __name__ == "__main__":
    main()

"""The CPU time of a named law's numeric form over that of `scipy.stats`, at one point and at many."""

import time

import numpy as np
from scipy import stats

from workings.verify import derive

POINTS = 300_000
LAWS = [
    ("Normal(m, s)", {"m": 1, "s": 2}, stats.norm(1, 2)),
    ("LogNormal(m, s)", {"m": 0, "s": "1/2"}, stats.lognorm(0.5)),
    ("Exponential(r)", {"r": 2}, stats.expon(scale=0.5)),
    ("Weibull(s, k)", {"s": 2, "k": "3/2"}, stats.weibull_min(1.5, scale=2)),
    ("Gamma(k, 2)", {"k": "5/2"}, stats.gamma(2.5, scale=2)),
    ("Gamma(k, 2)", {"k": 10**6}, stats.gamma(1e6, scale=2)),
    ("Beta(a, b)", {"a": "5/2", "b": 4}, stats.beta(2.5, 4)),
    ("StudentT(n)", {"n": 5}, stats.t(5)),
    ("Poisson(l)", {"l": 30}, stats.poisson(30)),
    ("Binomial(n, p)", {"n": 1000, "p": "3/10"}, stats.binom(1000, 0.3)),
]


def seconds(function, argument, repeats):
    start = time.process_time()
    for _ in range(repeats):
        function(argument)
    return time.process_time() - start


def ratio(ours, theirs, *work):
    """By the least of five turns each, so that neither a first call nor a busy moment counts."""
    ours, theirs = np.min([(seconds(ours, *work), seconds(theirs, *work)) for _ in range(5)], axis=0)
    return ours / theirs


def main():
    levels = np.random.default_rng(0).random(POINTS)
    print(f"{'at one point / at many':46}{'density':>14}{'cdf':>14}{'sf':>14}{'ppf':>14}  first cdf")
    for law, values, peer in LAWS:
        derived, points = derive("X", f"X ~ {law}"), peer.rvs(POINTS, 0).astype(float)
        start = time.process_time()
        form = derived.numeric(values)
        form.cdf(points[0])
        first, cells = time.process_time() - start, []
        for name in ("pmf" if hasattr(peer, "pmf") else "pdf", "cdf", "sf", "ppf"):
            ours, theirs, at = getattr(form, name), getattr(peer, name), levels if name == "ppf" else points
            np.testing.assert_allclose(ours(at[:2000]), theirs(at[:2000]), rtol=1e-7)
            one, many = (ratio(ours, theirs, *work) for work in ((at[0], 50), (at, 1)))
            cells.append(f"{one:.2f} / {many:.2f}".rjust(14))
        print(f"{law + ' ' + str(values):46}{''.join(cells)}  {first * 1000:.0f} ms", flush=True)


if __name__ == "__main__":
    main()

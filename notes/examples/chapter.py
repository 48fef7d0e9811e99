"""The mathematics of a short thesis chapter: how far a radio fix lies from the true position."""

import numpy as np

from workings.verify import agrees, chain, claim, derive, equal, has_mean, printed_number, printed_table

NOISE = "X, Y ~ Normal(0, sigma)"
KNOWN = "sigma > 0"

# The radial error of one fix, and that of the better of two independent fixes.
error = derive("sqrt(X^2 + Y^2)", NOISE, values={"sigma": 2.5})
better = derive("Min(A, B)", {"A": error, "B": error}, values={"sigma": 2.5})

mean_error = equal("sigma*sqrt(pi/2)", error.mean, KNOWN, title="The mean radial error")

coverage = chain(
    "Integral(t/sigma^2*exp(-t^2/(2*sigma^2)), (t, 0, r))",
    "1 - exp(-r^2/(2*sigma^2))",
    "<=",
    "r^2/(2*sigma^2)",
    assume=[KNOWN, "r > 0"],
    title="The chance of a fix within r",
)

median_factor = printed_number("1.177", "sqrt(2*log(2))", title="The median error, in units of σ")

radii = printed_table(
    "sqrt(-2*log(1 - p))",
    ["p"],
    [("0.5", "1.18"), ("0.9", "2.15"), ("0.99", "3.03")],
    title="The radius that holds a share p of the fixes, in units of σ",
)

# The first draft had this wrong. It stays on record, beside its correction.
error_variance = equal(
    "(2 + pi/2)*sigma^2", error.variance, KNOWN, title="The variance of the radial error"
).erratum("(2 - pi/2)*sigma^2")

tries = claim(
    "Sum(k*p*(1 - p)^(k - 1), (k, 1, oo)) = 1/p",
    "0 < p < 1",
    title="The mean number of fixes until one is close enough",
    require="proved",
)


def hit_rate(r, sigma):
    """The receiver's own code."""
    return -np.expm1(-0.5 * (r / sigma) ** 2)


def simulated_hits(rng, size, sigma):
    """1 for each simulated fix that falls within two standard deviations, and else 0."""
    return np.hypot(*rng.normal(0, sigma, (2, size))) <= 2 * sigma


code = agrees("1 - exp(-r^2/(2*sigma^2))", hit_rate, [KNOWN, "r > 0"], title="The code computes the formula")
simulation = has_mean(
    simulated_hits, "1 - exp(-2)", assume="sigma > 0", between=(0, 1), title="So does a simulation"
)

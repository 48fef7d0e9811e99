"""A three-piece density on ten million points: `compile_formula` against plain `lambdify`."""

import time
import tracemalloc

import numpy as np
import sympy

from workings.derivations import read
from workings.numeric import compile_formula

POINTS = 10**7
DENSITIES = {
    "scale mixture": (
        "Piecewise((0, x < -3), (log(-3/x)/4, x < -1), (log(3)/4, x < 1), (log(3/x)/4, x < 3), (0, True))",
        (-3, 3),
    ),
    "square and arcs": (
        "Piecewise((0, x < 0), (pi/8, x < 1), (asin(1/sqrt(x))/4, x < 4), "
        "((asin(1/sqrt(x)) - acos(2/sqrt(x)))/4, x < 5), (0, True))",
        (0, 5),
    ),
    "uniform convolved": (
        "Piecewise((0, x < 0), (x^2/2, x < 1), (-x^2 + 3*x - 3/2, x < 2), ((x - 3)^2/2, x < 3), (0, True))",
        (0, 3),
    ),
    "exponential convolved": (
        "Piecewise((0, x < 0), ((x - 1 + exp(-x))/2, x < 1), ((1 + exp(-x) - exp(1 - x))/2, x < 2), "
        "((exp(-x) - exp(1 - x) - exp(2 - x) + exp(3 - x))/2, True))",
        (0, 4),
    ),
}


def seconds(function, x):
    start = time.process_time()
    function(x)
    return time.process_time() - start


def peak(function, x):
    tracemalloc.start()
    function(x)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def main():
    np.seterr(all="ignore")
    for name, (text, ends) in DENSITIES.items():
        density = read(text)
        ours, theirs = (
            compile_formula(density, "x"),
            sympy.lambdify(list(density.free_symbols), density, "numpy"),
        )
        samples = {
            "grid": np.linspace(*ends, POINTS),
            "random": np.random.default_rng(0).uniform(*ends, POINTS),
        }
        for order, x in samples.items():
            np.testing.assert_allclose(ours(x[::997]), theirs(x[::997]), atol=1e-12)
            our_time, their_time = np.median(
                [(seconds(ours, x), seconds(theirs, x)) for _ in range(5)], axis=0
            )
            our_peak, their_peak = peak(ours, x), peak(theirs, x)
            print(
                f"{name:22} {order:7} {our_time:.3f} s against {their_time:.3f} s: "
                f"{their_time / our_time:.1f}x, in {our_peak / their_peak:.2f} of the memory"
            )


if __name__ == "__main__":
    main()

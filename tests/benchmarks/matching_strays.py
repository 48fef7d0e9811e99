"""Searches without a size, in random scenes before and after strays are added, with and without the model.

Run as `python tests/benchmarks/matching_strays.py [SCENES] [SEED]`. A scene gets 1 to 6 strays, from
0.6 to 10⁸ sides away from the image's middle.
"""

import sys

import numpy as np

from workings.numeric.hashing import match
from workings.numeric.hashing.matching.scenes import SIZE, random_scene

SIGMA = 1.5


def with_strays(rng, image):
    count, farthest = rng.integers(1, 7), rng.choice([2, 20, 1e8])
    places = SIZE * np.exp(rng.uniform(np.log(0.6), np.log(farthest), count) + 2j * np.pi * rng.random(count))
    strays = np.column_stack([places.real, places.imag]) + SIZE / 2
    if image.ndim == 3:
        strays = strays[:, None] + rng.normal(0, 30, (count, 2, 2))
    return rng.permutation(np.concatenate([image, strays]))


def search(rng, kind, present):
    """Whether the model is placed before and after, and the bound after."""
    scene = random_scene(rng, m=12, n=30, sigma=SIGMA, segment_sigma=SIGMA, present=present)
    model, image = getattr(scene, kind), getattr(scene, f"image_{kind}")
    after = match(model, with_strays(rng, image), sigma=SIGMA)
    before = match(model, image, sigma=SIGMA) if present else after
    return *(some.found and scene.error(some.pose) < 5 * SIGMA for some in (before, after)), after.false_alarm


def main(scenes=100, seed=0):
    rng = np.random.default_rng(seed)
    for kind in ("points", "segments"):
        before, after, _ = np.sum([search(rng, kind, True) for _ in range(scenes)], axis=0)
        bounds = np.array([search(rng, kind, False)[2] for _ in range(scenes)])
        alarms = ", ".join(f"{(bounds <= rate).sum()} at {rate}" for rate in (0.01, 0.1, 0.5))
        print(f"{kind}: found {before:.0f} of {scenes}, and {after:.0f} with strays; false alarms: {alarms}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

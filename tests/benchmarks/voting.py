"""Regional voting against the obvious loops, by CPU time. Usage: voting.py [FOLDER_OF_FACES]"""

import sys
import time
from itertools import product

import numpy as np
from sklearn.decomposition import PCA

from workings.numeric.voting import EachRegion, Eigenfaces, Grid, RegionalMatcher, read_faces, vote_all_shifts
from workings.numeric.voting.faces import with_discs


def best_time(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def compare(label, ours, peer, peer_repeats):
    (our_time, our_result), (peer_time, peer_result) = best_time(ours, 9), best_time(peer, peer_repeats)
    assert np.array_equal(our_result, peer_result), f"{label}: the votes differ"
    print(f"{label}: {1e3 * our_time:.1f} ms against {1e3 * peer_time:.0f} ms, {peer_time / our_time:.0f}x")


class ScikitEigenfaces:
    """scikit-learn's PCA, and the nearest neighbour in plain NumPy, which abstains on a tie as ours does."""

    def __init__(self, components):
        self.components = components

    def fit(self, rows, labels):
        self.pca = PCA(self.components)
        self.known, self.labels = self.pca.fit_transform(rows), labels

    def predict(self, rows):
        distances = ((self.pca.transform(rows)[:, None] - self.known) ** 2).sum(axis=2)
        tied = (distances <= distances.min(axis=1, keepdims=True) + 1e-6).sum(axis=1) > 1
        return np.where(tied, -1, self.labels[distances.argmin(axis=1)])


def faces(folder):
    rng = np.random.default_rng(0)
    if folder:
        known, other = np.stack([photos[:2] for photos in read_faces(folder).values()][:16], axis=1)
    else:
        known, other = rng.integers(256, size=(2, 16, 120, 80), dtype=np.uint8)
    probes = np.array([with_discs(photo, 0.25, rng) for photo in other])
    for components in (15, 7):
        ours, peer = (
            lambda matcher=matcher: RegionalMatcher(matcher, 384).fit(known, range(16)).ballots(probes)
            for matcher in (Eigenfaces(components), EachRegion(ScikitEigenfaces(components)))
        )
        compare(f"384 regions, {components} components", ours, peer, 3)


def shifts(side=4096, r=16):
    cells = np.random.default_rng(0).integers(2, size=(side, side), dtype=np.int8)

    def one_by_one():
        won, padded = np.zeros((2, r, r), int), np.pad(cells, (0, r - 1), mode="wrap")
        for y, x in product(range(r), repeat=2):
            sums = padded[y : y + side, x : x + side].reshape(side // r, r, side // r, r).sum(axis=(1, 3))
            won[:, y, x] = (2 * sums < r * r).sum(), (2 * sums > r * r).sum()
        return won

    compare(
        f"all shifts of {side}x{side}", lambda: vote_all_shifts(Grid(cells, ("A", "B")), r).won, one_by_one, 1
    )


if __name__ == "__main__":
    faces(sys.argv[1] if len(sys.argv) > 1 else None)
    shifts()

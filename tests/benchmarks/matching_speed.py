"""The search against compiled exhaustive alignment, and one table against 100 searches, by CPU time.

Usage: matching_speed.py [alignment] [library] [paper]
"""

import sys
import time
from itertools import combinations

import numba
import numpy as np
from scipy.spatial import KDTree

from workings.numeric.hashing import GenerateAndTest, HashTable, match
from workings.numeric.hashing.geometry import barycentric, is_stable
from workings.numeric.hashing.matching.scenes import SIZE, random_scene
from workings.numeric.hashing.scenes import random_models

SIGMA, OCCLUSION, KEPT, CELL = 2.5, 0.25, 200, 2.0


@numba.njit(fastmath=True)
def best_triples(image, places, raster, least_area):
    """The ordered triples whose projections of the model's other points score most on the raster."""
    n, side = len(image), np.uint32(len(raster))
    scores, triples, worst = np.full(KEPT, -1.0), np.zeros((KEPT, 3), np.int64), 0
    for i in range(n):
        for j in range(n):
            ux, uy = image[j, 0] - image[i, 0], image[j, 1] - image[i, 1]
            xs = image[i, 0] * places[0] + image[j, 0] * places[1]
            ys = image[i, 1] * places[0] + image[j, 1] * places[1]
            for k in range(n):
                vx, vy = image[k, 0] - image[i, 0], image[k, 1] - image[i, 1]
                if abs(ux * vy - uy * vx) < least_area:
                    continue
                score = np.float32(0)
                for p in range(len(xs)):
                    x = np.uint32(np.int32(xs[p] + image[k, 0] * places[2, p]))
                    y = np.uint32(np.int32(ys[p] + image[k, 1] * places[2, p]))
                    score += raster[min(x, side - np.uint32(1)), min(y, side - np.uint32(1))]
                if score > scores[worst]:
                    scores[worst], triples[worst] = score, (i, j, k)
                    worst = scores.argmin()
    return triples


def gain(distance, sigma_e, density):
    weight = np.exp(-(distance**2) / (2 * sigma_e**2)) / (2 * np.pi * sigma_e**2)
    return np.log1p((1 - OCCLUSION) / OCCLUSION * weight / density)


def exhaustive_alignment(model, image):
    """Four large, disjoint model triangles against every image triple; the best 200 of each are refitted."""
    tree, density, design = KDTree(image), len(image) / SIZE**2, np.insert(model, 2, 1, axis=1)
    side = int(SIZE / CELL) + 1
    raster = np.zeros((side + 8, side + 8), np.float32)
    cells = (image / CELL).astype(int)[:, None] + np.indices((15, 15)).reshape(2, -1).T - 7
    gains = gain(np.linalg.norm((cells + 0.5) * CELL - image[:, None], axis=-1), 1.5 * SIGMA, density)
    np.maximum.at(raster, tuple(cells.clip(0, side).T), gains.T.astype(np.float32))
    triangles, poses = np.array(list(combinations(range(len(model)), 3))), []
    for _ in range(4):
        basis = triangles[np.abs(np.linalg.det(design[triangles])).argmax()]
        triangles = triangles[~np.isin(triangles, basis).any(axis=1)]
        places = barycentric(np.delete(model, basis, axis=0), model[basis]).T.astype(np.float32, order="C")
        least_area = abs(np.linalg.det(design[basis])) * (SIZE / 4 / CELL) ** 2  # else the model collapses
        triples = best_triples((image / CELL).astype(np.float32), places, raster, least_area)
        poses.append(np.linalg.solve(design[basis], image[triples]))
    poses = np.vstack(poses)
    for reach in (4, 3, 3):
        distances, nearest = tree.query(design @ poses)
        weighted = design.T * ((distances < reach * SIGMA)[:, None] + 1e-9)
        poses = np.linalg.solve(weighted @ design, weighted @ image[nearest])
    return poses[(gain(tree.query(design @ poses)[0], SIGMA, density).sum(axis=1)).argmax()].T


def timed(work, *arguments, **options):
    start = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - start, result


def ours(model, image):
    return match(model, image, sigma=SIGMA, size=SIZE, occlusion=OCCLUSION)


def alignment():
    for n, count in ((100, 100), (200, 40)):
        rows = []
        for index in range(count + 1):
            scene = random_scene(np.random.default_rng([n, index]), n=n)
            our_time, found = timed(ours, scene.points, scene.image_points)
            peer_time, pose = timed(exhaustive_alignment, scene.points, scene.image_points)
            placed = [scene.error(some) < 3 * SIGMA for some in (found.pose, pose)]
            rows.append((our_time, peer_time, *placed, found.found))
        our_time, peer_time, *successes = np.sum(rows[1:], axis=0)  # the first scene compiles
        print(
            f"n = {n}: {1e3 * our_time / count:.0f} ms against {1e3 * peer_time / count:.0f} ms, "
            f"{peer_time / our_time:.1f}x (median {np.median([row[1] / row[0] for row in rows]):.0f}x); "
            "placed {:.0f} against {:.0f}, declared found {:.0f}".format(*successes),
            f"of {count}",
        )


def library():
    rng = np.random.default_rng(1)
    others = dict(enumerate(random_models(rng, 99, 25)))
    scenes = [random_scene(rng) for _ in range(20)]
    ours(scenes[0].points, scenes[0].image_points)
    hashed = [timed(ours, others | {"true": scene.points}, scene.image_points) for scene in scenes]
    right = sum(found.found and found.model == "true" for _, found in hashed)
    alone = sum(ours(scene.points, scene.image_points).found for scene in scenes)
    singles = sum(
        timed(ours, model, scenes[0].image_points)[0] for model in [*others.values(), scenes[0].points]
    )
    mean = np.mean([seconds for seconds, _ in hashed])
    print(
        f"one of 100 models is there: {mean:.2f} s against {singles:.1f} s, {singles / mean:.1f}x; "
        f"found {right} of 20, against {alone} by the true model's own search"
    )
    absent = timed(ours, others | {"true": scenes[1].points}, random_scene(rng, present=False).image_points)[
        0
    ]
    print(f"none is there: {absent:.2f} s, {singles / absent:.1f}x")


def paper():
    rng = np.random.default_rng(2)
    models, image = random_models(rng, 100, 13), random_scene(rng, m=13).image_points
    triples = [
        t for t in (rng.choice(len(image), 3, replace=False) for _ in range(20)) if is_stable(image[t])
    ]
    table, singles = HashTable(models, SIGMA), [GenerateAndTest([model], SIGMA) for model in models]
    our_time, weights = timed(lambda: [table.weights(image, t) for t in triples])
    peer_time, same = timed(lambda: [np.hstack([one.weights(image, t) for one in singles]) for t in triples])
    np.testing.assert_allclose(weights, same, atol=1e-12)
    print(f"the paper's table of 100 models, against its twin on each: {peer_time / our_time:.1f}x")


if __name__ == "__main__":
    for part in (alignment, library, paper):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()

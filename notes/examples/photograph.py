"""Find part of a photograph in a warped, partly covered copy, from its corners alone.

Usage: python photograph.py [FIGURE]. It needs scikit-image, which supplies the corner detector and
the photograph ("Cameraman", by Lav Varshney, CC0).
"""

import sys

import numpy as np
from skimage import data, feature, transform, util

from workings.numeric.hashing import match
from workings.typeset.hashing.matching import match_figure


def corners(picture, count):
    """The strongest Harris corners, as x and y."""
    strength = feature.corner_harris(picture, sigma=2)
    return feature.corner_peaks(strength, min_distance=7, threshold_rel=1e-4, num_peaks=count)[:, ::-1]


def main(figure=None):
    """Match the corners, and compare the pose with the warp that was applied."""
    photograph = util.img_as_float(data.camera())
    part = photograph[50:380, 130:400]
    warp = transform.AffineTransform(scale=(0.95, 0.75), rotation=0.5, shear=0.15, translation=(190, -10))
    copy = transform.warp(photograph, warp.inverse, mode="edge", order=3)
    copy[250:380, 230:330] = data.gravel()[:130, :100] / 255
    copy += np.random.default_rng(0).normal(0, 0.02, copy.shape)

    model, image = corners(part, 40), corners(copy, 120)
    found = match(model, image, sigma=1.5, size=512, occlusion=0.5)
    error = model @ found.pose[:, :2].T + found.pose[:, 2] - warp(model + np.array([130, 50]))
    print(
        f"found: {found.found}, with {len(found.pairs['points'])} of {len(model)} corners among {len(image)}"
    )
    print(f"error of the pose: {np.sqrt((error**2).sum(axis=1).mean()):.1f} pixels")
    elsewhere = match(model, corners(util.img_as_float(data.coins()), 120), sigma=1.5, occlusion=0.5)
    print(f"found in another photograph: {elsewhere.found}")
    if figure:
        match_figure(found, (model, image), photographs=(part, copy)).save(figure)


if __name__ == "__main__":
    main(*sys.argv[1:])

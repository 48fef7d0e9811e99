"""Nearest-neighbour matchers on pixels, principal components and Gabor features, for all regions at once."""

import math

import numpy as np
from numpy.typing import NDArray

from workings.derivations.errors import InputError
from workings.numeric.voting.election import BLANK, Counts
from workings.numeric.voting.matching import Floats

# Relative to a region's squared feature lengths: what is smaller than this is rounding error.
_ROUNDING = 1e-11
_BATCH = 2**17  # distances held at a time, so that they stay in the cache


class Pixels:
    """Each region names the training image nearest to it, and abstains if two classes are equally near.

    With `within`, it also abstains if the nearest differs by more than that, as a root mean square
    over its pixels. This is Turk and Pentland's threshold for an unknown face.
    """

    def __init__(self, *, within: float = math.inf) -> None:
        if not within >= 0:
            raise InputError(f"within is a distance, so it cannot be {within}")
        self.within = within

    def features(self, patches: Floats) -> Floats:
        """The vectors that are compared, of the shape (region, image, feature)."""
        return patches.reshape(*patches.shape[:2], -1)

    def fit(self, patches: Floats, classes: Counts) -> None:
        """Keep the training features."""
        self._known, self._classes = self.features(patches), classes
        self._reach = self.within**2 * patches[0, 0].size
        self._halves = np.einsum("rsf,rsf->sr", self._known, self._known) / 2

    def predict(self, patches: Floats) -> Counts:
        """The nearest class in each region."""
        probes = self.features(patches)
        step = max(1, _BATCH // (len(self._classes) * probes.shape[1]))
        batches = (slice(first, first + step) for first in range(0, len(probes), step))
        return np.concatenate([self._nearest(probes[batch], batch) for batch in batches])

    def _nearest(self, probes: Floats, regions: slice) -> Counts:
        # |x - t|^2 is least where x.t - |t|^2/2 is greatest. The training axis goes first, to reduce fast.
        closeness, halves = np.empty((len(self._classes), *probes.shape[:2])), self._halves[:, regions, None]
        np.matmul(self._known[regions], probes.mT, out=closeness.transpose(1, 0, 2))
        closeness -= halves
        best = closeness.max(axis=0)
        rounding = _ROUNDING * halves.max(axis=0)
        nearest = closeness >= best - rounding
        classes = self._classes.astype(np.min_scalar_type(self._classes.max()))[:, None, None]
        highest, last = (nearest * classes).max(axis=0), classes.max()
        lowest = last - (nearest * (last - classes)).max(axis=0)
        decided = highest == lowest
        if self._reach < math.inf:
            decided &= np.einsum("rtf,rtf->rt", probes, probes) - 2 * best <= self._reach + rounding
        return np.where(decided, highest.astype(np.intp), BLANK)


class Eigenfaces(Pixels):
    """Turk and Pentland's matcher: the nearest neighbour in each region's leading principal components.

    By default every component is kept. The projection then takes the same amount off the squared
    distance to every training image, so the choice is that of `Pixels`, and no eigenvector is needed.
    """

    def __init__(self, components: int | None = None, *, within: float = math.inf) -> None:
        super().__init__(within=within)
        if components is not None and components < 1:
            raise InputError(f"eigenfaces need at least 1 component, not {components}")
        self.components = components

    def fit(self, patches: Floats, classes: Counts) -> None:
        """Find the components, and keep the training images' coordinates."""
        pixels = super().features(patches)
        _, images, size = pixels.shape
        self._axes: Floats | None = None
        if self.components is not None and self.components < min(images - 1, size):
            self._mean = pixels.mean(axis=1, keepdims=True)
            centred = pixels - self._mean
            variances, axes = np.linalg.eigh(centred @ centred.mT if images < size else centred.mT @ centred)
            variances, axes = variances[:, None, -self.components :], axes[:, :, -self.components :]
            if images < size:
                real = variances > _ROUNDING * variances[:, :, -1:]
                axes = centred.mT @ (axes / np.sqrt(np.where(real, variances, np.inf)))
            self._axes = axes
        super().fit(patches, classes)

    def features(self, patches: Floats) -> Floats:
        """Coordinates along the components."""
        pixels = super().features(patches)
        return pixels if self._axes is None else (pixels - self._mean) @ self._axes


class Gabor(Pixels):
    """The nearest neighbour in Gabor magnitudes, taken within each region and scaled to unit length."""

    def __init__(self, wavelengths: tuple[float, ...] = (4, 8), orientations: int = 4) -> None:
        super().__init__()
        if not wavelengths or min(wavelengths) < 2 or orientations < 1:
            raise InputError("a Gabor bank needs an orientation, and wavelengths of at least 2 pixels")
        self.wavelengths, self.orientations = wavelengths, orientations

    def features(self, patches: Floats) -> Floats:
        """The magnitudes of the responses, at points a wavelength apart."""
        regions, images, height, width = patches.shape
        pixels = np.ascontiguousarray(patches.reshape(regions * images, -1).T)
        pixels = (pixels - pixels.mean(axis=0)).reshape(height, -1)
        energies = []
        for wavelength in self.wavelengths:
            for angle in np.arange(self.orientations) * np.pi / self.orientations:
                # A round Gabor filter is a product of one along each axis. Real products are the faster.
                down = _waves(height, wavelength, np.sin(angle))
                across = _waves(width, wavelength, np.cos(angle))
                rows = np.stack([down.real, down.imag], axis=1).reshape(-1, height) @ pixels
                turn = np.block([[across.real, -across.imag], [across.imag, across.real]])
                parts = (turn @ rows.reshape(len(down), 2 * width, -1)).reshape(len(down), 2, len(across), -1)
                energies.append(np.einsum("ypxm,ypxm->yxm", parts, parts).reshape(-1, regions * images))
        energy = np.concatenate(energies)
        total = energy.sum(axis=0)
        featureless = total <= (_ROUNDING * np.abs(patches).max()) ** 2
        return np.sqrt(energy / np.where(featureless, np.inf, total)).T.reshape(regions, images, -1)


def _waves(length: int, wavelength: float, cosine: float) -> NDArray[np.complex128]:
    """One-dimensional Gabor filters as rows, with centres spread evenly over `length` pixels."""
    count = max(1, round(length / wavelength))
    offsets = np.arange(length) + 0.5 - (np.arange(count)[:, None] + 0.5) * length / count
    sigma = wavelength / 2
    exponent = -((offsets / sigma) ** 2) / 2 + 2j * np.pi * cosine * offsets / wavelength
    return np.asarray(np.exp(exponent) / sigma, np.complex128)

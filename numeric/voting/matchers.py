"""Nearest-neighbour matchers on pixels, principal components and Gabor features, for all regions at once."""

import numpy as np

from workings.derivations.errors import InputError
from workings.numeric.voting.election import BLANK, Counts
from workings.numeric.voting.matching import Floats

# Relative to a region's squared feature lengths: what is smaller than this is rounding error.
_ROUNDING = 1e-11


class Pixels:
    """Each region names the training image nearest to it, and abstains if two classes are equally near."""

    def features(self, patches: Floats) -> Floats:
        """The vectors that are compared, of the shape (region, image, feature)."""
        return patches.reshape(*patches.shape[:2], -1)

    def fit(self, patches: Floats, classes: Counts) -> None:
        """Keep the training features."""
        self._known, self._classes = self.features(patches), classes
        self._halves = np.einsum("rsf,rsf->sr", self._known, self._known) / 2

    def predict(self, patches: Floats) -> Counts:
        """The nearest class in each region."""
        probes = self.features(patches)
        # |x - t|^2 is least where x.t - |t|^2/2 is greatest. The training axis goes first, to reduce fast.
        closeness = np.empty((len(self._classes), *probes.shape[:2]))
        np.matmul(self._known, probes.mT, out=closeness.transpose(1, 0, 2))
        closeness -= self._halves[:, :, None]
        nearest = closeness >= closeness.max(axis=0) - _ROUNDING * self._halves.max(axis=0)[:, None]
        classes = self._classes.astype(np.min_scalar_type(self._classes.max()))[:, None, None]
        highest, last = (nearest * classes).max(axis=0), classes.max()
        lowest = last - (nearest * (last - classes)).max(axis=0)
        return np.where(highest == lowest, highest.astype(np.intp), BLANK)


class Eigenfaces(Pixels):
    """Turk and Pentland's matcher: the nearest neighbour in each region's leading principal components.

    By default every component is kept. The projection then takes the same amount off the squared
    distance to every training image, so the choice is that of `Pixels`, and no eigenvector is needed.
    """

    def __init__(self, components: int | None = None) -> None:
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
    """The nearest neighbour in Gabor responses, taken within each region and scaled to unit length."""

    def __init__(self, wavelengths: tuple[float, ...] = (8, 16), orientations: int = 4) -> None:
        if not wavelengths or min(wavelengths) < 2 or orientations < 1:
            raise InputError("a Gabor bank needs an orientation, and wavelengths of at least 2 pixels")
        self.wavelengths, self.orientations = wavelengths, orientations

    def features(self, patches: Floats) -> Floats:
        """The real and imaginary responses, at points half a wavelength apart."""
        regions, images, height, width = patches.shape
        flat = (patches - patches.mean(axis=(2, 3), keepdims=True)).reshape(-1, width)
        parts = []
        for wavelength in self.wavelengths:
            for angle in np.arange(self.orientations) * np.pi / self.orientations:
                # A round Gabor filter is a product of one along each axis.
                across = _waves(width, wavelength, np.cos(angle))
                down = _waves(height, wavelength, np.sin(angle))
                rows = (
                    (flat @ across.view(np.float64)).view(np.complex128).reshape(regions * images, height, -1)
                )
                responses = rows.mT.reshape(-1, height) @ down
                parts.append(responses.view(np.float64).reshape(regions, images, -1))
        jets = np.concatenate(parts, axis=2)
        length = np.sqrt(np.einsum("rsf,rsf->rs", jets, jets))
        flat_patch = length <= _ROUNDING * np.abs(patches).max()
        return jets / np.where(flat_patch, np.inf, length)[:, :, None]


def _waves(length: int, wavelength: float, cosine: float) -> np.typing.NDArray[np.complex128]:
    """One-dimensional Gabor filters as columns, with centres spread evenly over `length` pixels."""
    count = max(1, round(2 * length / wavelength))
    offsets = np.arange(length)[:, None] + 0.5 - (np.arange(count) + 0.5) * length / count
    sigma = wavelength / 2
    return np.exp(-((offsets / sigma) ** 2) / 2 + 2j * np.pi * cosine * offsets / wavelength) / sigma

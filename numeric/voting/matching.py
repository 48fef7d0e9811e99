"""Regional matching for any matcher: each region names a class, and the regions vote."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workings.derivations.errors import InputError
from workings.numeric.voting.election import BLANK, Counts, Sides, leading

Floats = NDArray[np.float64]


class Matcher(Protocol):
    """A decision process G, run on all regions at once. Patches have the shape (region, image, y, x)."""

    def fit(self, patches: Floats, classes: Counts) -> object:
        """Learn the classes, numbered from 0, of the training images."""

    def predict(self, patches: Floats) -> Counts:
        """The class that each region names for each image, or -1 where it abstains."""


@dataclass
class EachRegion:
    """A matcher from any estimator with scikit-learn's `fit` and `predict`: each region gets a copy."""

    estimator: Any
    _copies: list[Any] = field(default_factory=list, init=False, repr=False)

    def fit(self, patches: Floats, classes: Counts) -> None:
        """Fit one copy on each region's pixels."""
        self._copies = [deepcopy(self.estimator) for _ in patches]
        for copy, region in zip(self._copies, patches, strict=True):
            copy.fit(region.reshape(len(region), -1), classes)

    def predict(self, patches: Floats) -> Counts:
        """Ask each region's copy."""
        pairs = zip(self._copies, patches, strict=True)
        return np.array([copy.predict(region.reshape(len(region), -1)) for copy, region in pairs])


class RegionalMatcher:
    """Cut images into equal regions, let `matcher` decide in each, and count the regions.

    `regions` is their number, which picks the squarest tiling, or their rows and columns. With
    `shifts` above 1, that many evenly shifted partitions along each axis pool their votes. With `play`,
    each region also learns the images moved that many pixels in each of eight directions.
    """

    def __init__(self, matcher: Matcher, regions: int | Sides, *, shifts: int = 1, play: int = 0) -> None:
        if shifts < 1 or play < 0:
            raise InputError(f"shifts must be at least 1 and play at least 0, not {shifts} and {play}")
        self.matcher, self.regions, self.shifts, self.play = matcher, regions, shifts, play
        self._fitted: dict[Sides, Matcher] = {}

    def fit(self, images: ArrayLike, labels: Sequence[Any] | NDArray[Any]) -> Self:
        """Learn from grey images of one size, with a label for each."""
        stack = _stack(images)
        if len(labels) != len(stack):
            raise InputError(f"there are {len(stack)} images and {len(labels)} labels")
        self.classes, codes = np.unique(labels, return_inverse=True)
        self._shape = stack.shape[1], stack.shape[2]
        self._region = tiling(self._shape, self.regions)
        if self.play:
            moves = list(product((0, -self.play, self.play), repeat=2))
            stack = np.concatenate([np.roll(stack, move, axis=(1, 2)) for move in moves])
            codes = np.tile(codes, len(moves))
        down, across = (
            sorted({side * k // self.shifts for k in range(self.shifts if side < length else 1)})
            for side, length in zip(self._region, self._shape, strict=True)
        )
        self._fitted = {(y, x): deepcopy(self.matcher) for y in down for x in across}
        for shift, matcher in self._fitted.items():
            matcher.fit(self._patches(stack, shift), codes)
        return self

    def ballots(self, images: ArrayLike) -> Counts:
        """The index in `classes` that each region names for each image, or -1 where it abstains."""
        if not self._fitted:
            raise InputError("the matcher must be fitted before it predicts")
        stack = _stack(images)
        if stack.shape[1:] != self._shape:
            raise InputError(f"the images have the shape {stack.shape[1:]}, and were {self._shape} in fit")
        return np.concatenate([m.predict(self._patches(stack, shift)) for shift, m in self._fitted.items()])

    def votes(self, images: ArrayLike) -> Floats:
        """For each image, the share of the regions that names each of `classes`."""
        ballots = self.ballots(images)
        (regions, count), bins = ballots.shape, len(self.classes) + 1
        slots = ballots - BLANK + bins * np.arange(count)
        return np.bincount(slots.ravel(), minlength=count * bins).reshape(count, bins)[:, 1:] / regions

    def predict(self, images: ArrayLike) -> list[Any]:
        """For each image, the label with the most regions, or None for a tie."""
        labels = self.classes.tolist()
        return [labels[won.argmax()] if won.any() else None for won in leading(self.votes(images).T).T]

    def _patches(self, stack: NDArray[Any], shift: Sides) -> Floats:
        (height, width), (count, rows, columns) = self._region, stack.shape
        moved = np.roll(stack, (-shift[0], -shift[1]), axis=(1, 2)) if any(shift) else stack
        tiles = moved.reshape(count, rows // height, height, columns // width, width)
        return tiles.transpose(1, 3, 0, 2, 4).astype(np.float64, order="C").reshape(-1, count, height, width)


def tiling(shape: Sides, regions: int | Sides) -> Sides:
    """The height and width of equal regions that tile an image, the squarest if a number is given."""
    down, across = ([k for k in range(1, length + 1) if length % k == 0] for length in shape)
    tilings = {(y, x): (shape[0] // y, shape[1] // x) for y in down for x in across}
    fits = [sides for (y, x), sides in tilings.items() if regions in (y * x, (y, x))]
    if not fits:
        wanted, possible = int(np.prod(regions)), {y * x for y, x in tilings}
        nearest = sorted(sorted(possible, key=lambda count: (abs(count - wanted), count))[:3])
        raise InputError(
            f"{regions} equal regions do not tile {shape[0]} rows and {shape[1]} columns; "
            f"the nearest numbers that do are {', '.join(map(str, nearest))}"
        )
    return min(fits, key=lambda sides: (max(sides) / min(sides), sides[1]))


def _stack(images: ArrayLike) -> NDArray[Any]:
    try:
        stack = np.asarray(images)
    except ValueError:
        raise InputError("the images must all have the same size") from None
    if stack.ndim != 3 or not stack.size or stack.dtype.kind not in "biuf":
        raise InputError(f"expected numbers of the shape (images, rows, columns), not {stack.shape}")
    if stack.dtype.kind == "f" and not np.isfinite(stack).all():
        raise InputError("an image holds a value that is not finite")
    return stack

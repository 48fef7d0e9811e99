"""The appendix's experiment: recognise faces under disc noise, globally and by regions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from workings.derivations.errors import InputError
from workings.numeric.runs import Progress, Seed, Workers, generator, spread
from workings.numeric.voting.election import leading
from workings.numeric.voting.images import Photos
from workings.numeric.voting.matchers import Eigenfaces, Gabor, Pixels
from workings.numeric.voting.matching import Floats, RegionalMatcher, tiling

Fill = Literal["solid", "white"]

REGION_COUNTS = (1, 8, 16, 32, 64, 96, 150, 384, 600, 1600)
PHOTOS = ("same", "other")
LEVELS = (0.0, 0.25, 0.5)
AFFECTED = 64  # a pixel counts as noisy if its grey level has moved this far
RADII = (6, 16)
_MOST_DISCS = 2000


Method = Callable[[int], RegionalMatcher]  # from the number of regions


def _robust(components: int | None, play: int, within: float) -> Method:
    return partial(RegionalMatcher, Eigenfaces(components, within=within), play=play)


def robust_variants(components: int | None = None) -> dict[str, Method]:
    """`robust` at many values of its two constants, for them to be chosen on other people too."""
    return {
        f"robust (play {play}, within {within})": _robust(components, play, within)
        for play, within in product((0, 1, 2, 4, 6), (8, 16, 32, 64, 128))
    }


def standard_methods(components: int | None = None) -> dict[str, Method]:
    """The paper's method, two other matchers, and the paper's with pooling, or with play and abstention."""
    return {
        "eigenfaces": partial(RegionalMatcher, Eigenfaces(components)),
        "pixels": partial(RegionalMatcher, Pixels()),
        "gabor": partial(RegionalMatcher, Gabor()),
        "pooled": partial(RegionalMatcher, Eigenfaces(components), shifts=2),
        "robust": _robust(components, 3, AFFECTED / 2),
    }


class Setting(NamedTuple):
    """A method by name, and a number of regions."""

    method: str
    regions: int


@dataclass(frozen=True)
class HeldOut:
    """The settings chosen on each half of the people, and the rates in each trial on the other half."""

    chosen: tuple[Setting, Setting]
    regional: Floats
    whole: Floats


@dataclass(frozen=True, eq=False)
class FaceRuns:
    """Shares by (trial, photo, level, setting): of the people recognised, and of the regions that name them.

    If `halved`, the people were split in two, and the trials take turns between the halves.
    """

    settings: tuple[Setting, ...]
    photos: tuple[str, ...]
    people: int
    halved: bool
    recognised: Floats
    right_regions: Floats

    def held_out(self, photo: str = "other", level: float = 0.25) -> HeldOut | None:
        """The best setting, chosen on other people than it is scored on, against global eigenfaces."""
        whole = Setting("eigenfaces", 1)
        if not self.halved or photo not in self.photos or whole not in self.settings:
            return None
        rates = self.recognised[:, self.photos.index(photo), LEVELS.index(level)]
        best = np.array([rates[half::2].mean(axis=0).argmax() for half in (0, 1)])
        trials = np.arange(len(rates))
        chosen = self.settings[best[0]], self.settings[best[1]]
        return HeldOut(chosen, rates[trials, best[1 - trials % 2]], rates[:, self.settings.index(whole)])


def mean_and_error(trials: Floats) -> tuple[Floats, Floats]:
    """The mean over the first axis, and its standard error."""
    return trials.mean(axis=0), trials.std(axis=0, ddof=1) / np.sqrt(len(trials))


def with_discs(photo: Photos, level: float, rng: np.random.Generator, fill: Fill = "solid") -> Photos:
    """Paint discs, black or white, until the share `level` of the pixels is affected."""
    noisy, clean = photo.copy(), photo.astype(np.int16)
    y, x = np.ogrid[: photo.shape[0], : photo.shape[1]]
    for _ in range(_MOST_DISCS):
        if np.count_nonzero(abs(noisy - clean) >= AFFECTED) >= level * photo.size:
            return noisy
        row, column, radius, white = rng.integers((0, 0, RADII[0], 0), (*photo.shape, RADII[1] + 1, 2))
        noisy[(y - row) ** 2 + (x - column) ** 2 <= radius**2] = 255 if white or fill == "white" else 0
    raise InputError(
        f"{fill} discs do not affect {level:.0%} of a photo whose mean grey is {photo.mean():.0f}"
    )


def face_experiment(
    faces: Mapping[str, Photos],
    methods: Mapping[str, Method] | None = None,
    *,
    regions: Sequence[int] = REGION_COUNTS,
    people: int = 16,
    trials: int = 20,
    fill: Fill = "solid",
    seed: Seed = 0,
    executor: Workers = None,
    progress: Progress | None = None,
) -> FaceRuns:
    """Train on one photo of each of `people`, and test on it and on another, at each level of noise.

    Each trial draws its own people, photos and discs. A tie is a failure. If anyone has only one
    photo, the test with another one is left out.
    """
    methods = methods or {"eigenfaces": standard_methods()["eigenfaces"]}
    if trials < 2 or min(people, len(faces)) < 2:
        raise InputError("the experiment needs at least 2 trials, for its error bars, and at least 2 people")
    albums = list(faces.values())
    for count in regions:
        tiling(albums[0].shape[1:], count)
    people = min(people, len(albums))
    halved = len(albums) >= 2 * people
    order = generator(seed).permutation(len(albums))
    groups = [[albums[k] for k in part] for part in np.array_split(order, 1 + halved)]
    photos = PHOTOS if min(map(len, albums)) > 1 else PHOTOS[:1]
    settings = tuple(Setting(*each) for each in product(methods, sorted(set(regions))))
    job = partial(_trial, groups, methods, settings, people, len(photos), fill, seed)
    shares = []
    for done, share in enumerate(spread(job, range(trials), executor), 1):
        shares.append(share)
        if progress:
            progress(done, trials)
    recognised, right_regions = np.stack(shares, axis=1)
    return FaceRuns(settings, photos, people, halved, recognised, right_regions)


def _trial(
    groups: Sequence[Sequence[Photos]],
    methods: Mapping[str, Method],
    settings: Sequence[Setting],
    people: int,
    photos: int,
    fill: Fill,
    seed: Seed,
    index: int,
) -> Floats:
    rng, group = generator(seed, index), groups[index % len(groups)]
    drawn = [
        rng.choice(group[k], photos, replace=False) for k in rng.choice(len(group), people, replace=False)
    ]
    clean = np.stack(drawn, axis=1)
    tests = np.array(
        [with_discs(photo, level, rng, fill) for row in clean for level in LEVELS for photo in row]
    )
    truth = np.arange(len(tests)), np.arange(len(tests)) % people
    shares = []
    for name, regions in settings:
        votes = methods[name](regions).fit(clean[0], range(people)).votes(tests)
        shares.append((leading(votes.T).T[truth], votes[truth]))
    return np.moveaxis(np.reshape(shares, (-1, 2, photos, len(LEVELS), people)).mean(axis=-1), 0, -1)

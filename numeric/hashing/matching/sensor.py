"""What the judge of a pose needs to know about one kind of feature."""

from abc import ABC, abstractmethod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.clutter import Clutter
from workings.numeric.hashing.matching.poses import Frame

Pairs: TypeAlias = NDArray[np.intp]  # (k, 2): an index into the model, and one into the image

NO_PAIRS: Pairs = np.empty((0, 2), dtype=np.intp)
NEAREST = 3  # image features that are considered for each model feature
FINEST_CLUTTER = 8  # in σ: the least distance over which the density of clutter may change
_FEWEST_LEADERS = 50
_LEAST_OCCLUSION = 0.01  # even so, a detector misses a feature now and then


class Equations(NamedTuple):
    """Two linear equations on a change of pose for each pair, in units of the noise.

    `rows` is (k, 2, 6) and `residuals` (k, 2). `log_area` turns a density of features into one in
    the plane of the residuals; it is infinite for a pair that the pose does not allow.
    """

    rows: Array
    residuals: Array
    log_area: Array


class Proposal(NamedTuple):
    """A pose that a search found promising, for one of its models, and the pairs that led to it."""

    model: int
    pose: Array
    pairs: Pairs


class Round(NamedTuple):
    """The best proposals among some hypotheses, and how many those were."""

    proposals: list[Proposal]
    hypotheses: int


class Sensor(ABC):
    """The features of one kind in an image, with their noise and their clutter.

    `model` arguments are in the normalised coordinates of `Poses`.
    """

    kind: str

    def __init__(self, image: Array, frame: Frame, sigma: float, occlusion: float) -> None:
        self.image, self.frame, self.sigma = image, frame, sigma
        self.occlusion = max(occlusion, _LEAST_OCCLUSION)
        self.places = image.reshape(len(image), -1, 2).mean(axis=1)
        self.clutter = [Clutter(self.places - frame.origin, frame.sides, FINEST_CLUTTER * sigma)]
        self.log_density = np.log(len(image)) + self.clutter[0].log_each()

    @abstractmethod
    def near(self, model: Array, pose: Array) -> Pairs:
        """For each model feature, the few image features that lie nearest under a pose."""

    @abstractmethod
    def equations(self, model: Array, pose: Array, pairs: Pairs) -> Equations:
        """The equations of some pairs, at a pose."""

    @abstractmethod
    def typical(self, model: Array, pose: Array) -> tuple[Array, float]:
        """A true pair's mean information (6, 6), and a uniform feature's log density among its residuals."""


def pose_rows(directions: Array, model: Array) -> Array:
    """Rows (..., 6) for the component of a projected model point (..., 3) in a direction (..., 2)."""
    rows = directions[..., :, None] * model[..., None, :]
    return rows.reshape(*rows.shape[:-2], 6)


def leaders(scores: Array, share: float) -> NDArray[np.intp]:
    """The places of a share of the scores, the highest, but never of only a few."""
    count = max(int(share * len(scores)), _FEWEST_LEADERS)
    return np.arange(len(scores)) if count >= len(scores) else np.argpartition(scores, -count)[-count:]

"""Whole searches on random scenes: the false-alarm rate that they keep, and what fusion gains."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from workings.derivations.errors import InputError
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.fusion import Module, fuse
from workings.numeric.hashing.matching.recognise import match
from workings.numeric.hashing.matching.scenes import SIZE, ClutterKind, random_scene
from workings.numeric.hashing.trials import Measured, share
from workings.numeric.runs import Progress, Workers, chunks

RECOGNISERS = "points", "segments", "choose", "add"
SWEEP = (1.5, 12.0), (2.5, 8.0), (3.5, 6.0), (5.0, 4.0), (7.0, 2.5)

_CHUNK = 10  # scenes
_PLACED = 20  # pixels: a pose that is further from the truth is no detection


def false_alarm_bounds(
    scenes: int,
    *,
    clutter: ClutterKind = "uniform",
    segments: bool = False,
    m: int = 25,
    n: int = 100,
    sigma: float = 2.5,
    false_alarm: float = 0.01,
    seed: int = 0,
    executor: Workers = None,
    progress: Progress | None = None,
) -> Array:
    """The bound that a search reports on each of some scenes without the model.

    A bound at or below `false_alarm` is a false alarm.
    """

    def trial(rng: np.random.Generator, count: int) -> list[float]:
        bounds = []
        for _ in range(count):
            scene = random_scene(rng, present=False, m=m, n=n, clutter=clutter)
            pair = (scene.segments, scene.image_segments) if segments else (scene.points, scene.image_points)
            bounds.append(match(*pair, sigma=sigma, size=SIZE, false_alarm=false_alarm).false_alarm)
        return bounds

    return np.concatenate(
        list(chunks(trial, scenes, seed=seed, chunk=_CHUNK, executor=executor, progress=progress))
    )


@dataclass(frozen=True)
class Condition:
    """The sensors' noise, and for each recogniser whether it detected the model in each scene."""

    point_sigma: float
    segment_sigma: float
    detected: Mapping[str, Array]

    @property
    def detection(self) -> dict[str, Measured]:
        """Each recogniser's detection rate."""
        return {name: share(hits.sum(), len(hits)) for name, hits in self.detected.items()}


def fusion_sweep(
    scenes: int = 100,
    *,
    sigmas: Sequence[tuple[float, float]] = SWEEP,
    m: int = 12,
    n: int = 30,
    false_alarm: float = 0.05,
    seed: int = 0,
    executor: Workers = None,
    progress: Progress | None = None,
) -> list[Condition]:
    """Compare the modules and both rules of fusion on the same scenes, at each pair of noises.

    Each gets the threshold that gives it `false_alarm` on as many scenes without the model.
    """
    if scenes * false_alarm < 1:
        raise InputError(f"a false-alarm rate of {false_alarm:g} cannot be measured on {scenes} scenes")
    runs = []
    for index, ((point_sigma, segment_sigma), present) in enumerate(product(sigmas, (False, True))):
        trial = partial(_recognise, point_sigma, segment_sigma, present, m, n, false_alarm)
        runs.append(
            np.vstack(list(chunks(trial, scenes, seed=(seed, index), chunk=_CHUNK, executor=executor)))
        )
        if progress:
            progress(index + 1, 2 * len(sigmas))
    conditions = []
    for noises, absent, there in zip(sigmas, runs[::2], runs[1::2], strict=True):
        thresholds = np.sort(absent[..., 0], axis=0)[round(false_alarm * scenes) - 1]
        detected = (there[..., 0] <= thresholds) & (there[..., 1] < _PLACED)
        conditions.append(Condition(*noises, dict(zip(RECOGNISERS, detected.T, strict=True))))
    return conditions


def _recognise(
    point_sigma: float,
    segment_sigma: float,
    present: bool,
    m: int,
    n: int,
    false_alarm: float,
    rng: np.random.Generator,
    count: int,
) -> Array:
    """The log bound and the error of the pose (count, recognisers, 2)."""
    outcomes = []
    for _ in range(count):
        scene = random_scene(rng, present=present, m=m, n=n, sigma=point_sigma, segment_sigma=segment_sigma)
        modules = (
            Module(scene.points, scene.image_points, point_sigma),
            Module(scene.segments, scene.image_segments, segment_sigma),
        )
        alone = [
            match(one.model, one.image, sigma=one.sigma, size=SIZE, false_alarm=false_alarm)
            for one in modules
        ]
        fused = [fuse(*modules, rule=rule, size=SIZE, false_alarm=false_alarm) for rule in ("choose", "add")]
        outcomes.append([(found.log_false_alarm, scene.error(found.pose)) for found in alone + fused])
    return np.array(outcomes)

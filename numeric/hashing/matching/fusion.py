"""The third module, which is told each sensor's noise and sits above the two recognisers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workings.derivations.errors import InputError
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.features import Source, features
from workings.numeric.hashing.matching.judge import Judge
from workings.numeric.hashing.matching.poses import Poses, Scale
from workings.numeric.hashing.matching.recognise import (
    Match,
    Size,
    best_fit,
    check_settings,
    frame_of,
    in_each_view,
    reply,
    search_of,
    sensor_of,
)
from workings.numeric.runs import Progress


@dataclass(frozen=True)
class Module:
    """A model's features of one kind, what a sensor reports of that kind, and that sensor's quality."""

    model: Source
    image: Source
    sigma: float
    occlusion: float = 0.25


def fuse(
    points: Module,
    segments: Module,
    *,
    rule: Literal["add", "choose"] = "add",
    size: Size = None,
    false_alarm: float = 0.01,
    scale: Scale = None,
    progress: Progress | None = None,
) -> Match:
    """Look for a model that has both points and segments, in one frame of coordinates.

    "choose" runs only the module whose predicted detection rate is higher, as the paper proposes.
    "add" weighs the pairs of both at one pose, and needs the sensors' clutter to be independent.
    """
    if rule not in ("add", "choose"):
        raise InputError(f"the rule of fusion must be add or choose, not {rule!r}")
    modules = points, segments
    for module in modules:
        check_settings(module.sigma, module.occlusion, false_alarm, scale)
    models = [features(module.model, "model") for module in modules]
    images = [features(module.image, "image") for module in modules]
    if [some.ndim for some in (*models, *images)] != [2, 3, 2, 3]:
        raise InputError(
            "fusion needs a model and an image of points, and then a model and an image of segments"
        )
    whole = np.vstack([models[0], *models[1]])

    def look(kept: Sequence[Array], rate: float) -> Match:
        frame = frame_of(np.vstack([kept[0], kept[1].mean(axis=1)]), size, max(points.sigma, segments.sigma))
        sensors = [
            sensor_of(image, frame, m.sigma, m.occlusion) for image, m in zip(kept, modules, strict=True)
        ]
        crowding = sum(map(len, kept)) / sum(map(len, models))
        poses = Poses(whole, frame, min(points.sigma, segments.sigma), crowding, scale)
        alone = [Judge(poses, [sensor], [model], rate) for sensor, model in zip(sensors, models, strict=True)]
        better, worse = sorted((0, 1), key=lambda at: -alone[at].detection)
        judge, places = (
            (alone[better], {0: better})
            if rule == "choose"
            else (Judge(poses, sensors, models, rate), {better: better, worse: worse})
        )
        searches = {place: search_of(sensors[at], [models[at]], [poses]) for place, at in places.items()}
        _, fit, tried = best_fit(searches, [judge], progress)
        return reply(judge, fit, tried)

    return in_each_view(look, images, {None: whole}, size, false_alarm)

"""Find a model in an image, or say that it is not there, at a false-alarm rate for the whole search."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import exp, inf, isfinite, log
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np

from workings.derivations.errors import InputError
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.features import Source, features
from workings.numeric.hashing.matching.judge import Fit, Judge
from workings.numeric.hashing.matching.paper import PaperSearch
from workings.numeric.hashing.matching.point_search import PointSearch
from workings.numeric.hashing.matching.points import PointSensor
from workings.numeric.hashing.matching.poses import Frame, Poses, Scale, project
from workings.numeric.hashing.matching.segment_search import SegmentSearch
from workings.numeric.hashing.matching.segments import SegmentSensor
from workings.numeric.hashing.matching.sensor import NO_PAIRS, Pairs, Round, Sensor
from workings.numeric.hashing.matching.strays import fixes_a_pose, holds, views
from workings.numeric.runs import Progress

Size: TypeAlias = float | tuple[float, float] | None
Method: TypeAlias = Literal["best", "hashing", "alignment"]

MOST_SECONDS = 1800
_KINDS: dict[int, type[Sensor]] = {2: PointSensor, 3: SegmentSensor}  # by the axes of an array of features
_NARROWEST = 0.8  # the share of the false-alarm rate for the view without strays, if there are others
_SETTLED = 3  # a whole fit whose log bound is this far below the rate is not worth trying to better
_PATIENCE = 3  # after a whole fit that clutter hardly gives, a search goes on for so many times as long
_PROMISING = 5  # a proposal that trails the best one by more log evidence is not polished


class Search(Protocol):
    """Rounds of proposals, from about `hypotheses` hypotheses in all."""

    hypotheses: int
    seconds_each: float  # on an ordinary core, roughly

    def __iter__(self) -> Iterator[Round]: ...


@dataclass(frozen=True)
class Match:
    """The reply of a search. If the model is not `found`, the rest describes the best attempt, if any.

    `pose` (2×3) takes the model to the image, with about `pose_error` of standard error there.
    `pairs` has rows of a model index and an image index for each kind of feature. `evidence` is the
    log likelihood ratio against clutter, and `detection` the predicted chance of finding the model
    when it is there.
    """

    found: bool
    model: Any
    detection: float
    hypotheses: int
    pose: Array | None = None
    pose_error: float = inf
    pairs: Mapping[str, Pairs] = field(default_factory=dict)
    evidence: float = -inf
    log_false_alarm: float = inf

    @property
    def false_alarm(self) -> float:
        """A bound on the chance that clutter holds as good a match."""
        return exp(min(self.log_false_alarm, 0))


def match(
    model: Source | Mapping[Any, Source],
    image: Source,
    *,
    sigma: float,
    size: Size = None,
    occlusion: float = 0.25,
    false_alarm: float = 0.01,
    scale: Scale = None,
    method: Method = "best",
    progress: Progress | None = None,
) -> Match:
    """Look for a model of points or segments, or for any one of a mapping of models, under an affine pose.

    `sigma` is the noise of the image's features, and `size` its side, or its width and height; by
    default the image is the box round its features, first without its strays. `false_alarm` is for the
    whole search. `scale` bounds the pose's magnification. `method` may name one of the paper's two
    searches for points.
    """
    named = model if isinstance(model, Mapping) else {None: model}
    if not named:
        raise InputError("there is no model to look for")
    check_settings(sigma, occlusion, false_alarm, scale)
    models, seen = [features(source, "model") for source in named.values()], features(image, "image")
    if any(some.ndim != seen.ndim for some in models):
        kind = _KINDS[seen.ndim].kind
        raise InputError(f"the image holds {kind}, so the model must hold {kind} too")

    def look(images: Sequence[Array], rate: float) -> Match:
        (kept,) = images
        sensor = sensor_of(kept, frame_of(kept, size, sigma), sigma, occlusion)
        priors = [Poses(some, sensor.frame, sigma, len(kept) / len(some), scale) for some in models]
        share = rate / len(models)
        judges = [Judge(poses, [sensor], [some], share) for poses, some in zip(priors, models, strict=True)]
        index, fit, tried = best_fit({0: search_of(sensor, models, priors, method)}, judges, progress)
        return reply(judges[index], fit, tried, list(named)[index], len(models))

    return in_each_view(look, [seen], dict(zip(named, models, strict=True)), size, false_alarm)


def in_each_view(
    look: Callable[[Sequence[Array], float], Match],
    images: Sequence[Array],
    models: Mapping[Any, Array],
    size: Size,
    false_alarm: float,
) -> Match:
    """The best match that `look` gives in the views of some images, which share the false-alarm rate.

    A view that cannot be searched is passed over, unless none can.
    """
    every = views(images) if size is None else []
    usable = [v for v in every if all(fixes_a_pose(i[kept]) for i, kept in zip(images, v, strict=True))]
    first, *wider = usable or [[np.arange(len(image)) for image in images]]
    shares = [_NARROWEST if wider else 1, *((1 - _NARROWEST) / len(wider) for _ in wider)]
    matches, refusals = [], []
    for view, share in zip([first, *wider], shares, strict=True):
        parts = [image[kept] for image, kept in zip(images, view, strict=True)]
        try:
            found = look(parts, share * false_alarm)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        rows = {_KINDS[image.ndim].kind: kept for image, kept in zip(images, view, strict=True)}
        pairs = {kind: np.column_stack([p[:, 0], rows[kind][p[:, 1]]]) for kind, p in found.pairs.items()}
        matches.append(replace(found, pairs=pairs, log_false_alarm=found.log_false_alarm - log(share)))
        # A model that reaches out of this view may have more pairs in the next.
        if (
            found.found
            and found.pose is not None
            and holds(parts[0], project(models[found.model], found.pose))
        ):
            break
    if not matches:
        raise refusals[0]
    best = min(matches, key=lambda some: some.log_false_alarm)
    detection = best.detection if best.found else matches[0].detection
    return replace(best, detection=detection, hypotheses=sum(some.hypotheses for some in matches))


def check_settings(sigma: float, occlusion: float, false_alarm: float, scale: Scale) -> None:
    """Refuse settings that have no meaning."""
    if not 1e-9 < sigma < inf:
        raise InputError(f"sigma must be a positive number, not {sigma}")
    if not 0 <= occlusion < 1:
        raise InputError(f"the occlusion is a share from 0 up to 1, not {occlusion}")
    if not 0 < false_alarm < 1:
        raise InputError(f"the false-alarm rate must lie between 0 and 1, not {false_alarm}")
    if scale is not None and not (len(scale) == 2 and 0 < scale[0] < scale[1] < inf):
        raise InputError(f"the scale must be a least and a greater magnification, such as 0.5 2, not {scale}")


def frame_of(image: Array, size: Size, sigma: float) -> Frame:
    """The frame from the origin to `size`, or else the box round the features."""
    points = image.reshape(-1, 2)
    if size is None:
        return Frame(points.min(axis=0), np.ptp(points, axis=0))
    sides = np.array(size, dtype=float) * np.ones(2) if np.size(size) in (1, 2) else np.zeros(2)
    if not (isfinite(sides.sum()) and sides.min() > 0):
        raise InputError(f"the size must be a positive side, or a width and a height, not {size}")
    places = image.reshape(len(image), -1, 2).mean(axis=1)
    outside = (np.abs(places - sides / 2) > 0.6 * sides + 4 * sigma).any(axis=1)
    if outside.any():
        x, y = places[outside.argmax()]
        raise InputError(
            f"the image has a feature at ({x:g}, {y:g}), far outside its size of "
            f"{sides[0]:g} × {sides[1]:g}; give its true size, or none"
        )
    return Frame(np.zeros(2), sides)


def sensor_of(image: Array, frame: Frame, sigma: float, occlusion: float) -> Sensor:
    """The sensor for the kind of feature that an image holds."""
    return _KINDS[image.ndim](image, frame, sigma, occlusion)


def search_of(
    sensor: Sensor, models: Sequence[Array], priors: Sequence[Poses], method: str = "best"
) -> Search:
    """The search for a sensor's kind of feature. One that could not finish is refused."""
    search: Search
    if isinstance(sensor, SegmentSensor) and method == "best":
        search = SegmentSearch(sensor, models, priors)
    elif isinstance(sensor, PointSensor) and method == "best":
        search = PointSearch(sensor, models, priors)
    elif isinstance(sensor, PointSensor) and method in ("hashing", "alignment"):
        search = PaperSearch(sensor, models, priors, hashed=method == "hashing")
    else:
        raise InputError(f"the method must be best or, for points, hashing or alignment; not {method!r}")
    if (seconds := search.hypotheses * search.seconds_each) > MOST_SECONDS:
        raise InputError(
            f"this search would try about {search.hypotheses:.1e} hypotheses, in some {seconds / 60:,.0f} "
            f"minutes, and the limit is {MOST_SECONDS // 60}; keep only the image's strongest {sensor.kind}"
            + (", or narrow the scale" if isinstance(search, PointSearch) else "")
        )
    return search


def best_fit(
    searches: Mapping[int, Search], judges: Sequence[Judge], progress: Progress | None
) -> tuple[int, Fit | None, int]:
    """The model and the fit with the least bound that some searches come upon, and the hypotheses tried.

    Each search is filed under the place of its sensor among the judges' sensors.
    """
    index, best, bound, tried = 0, None, inf, 0
    total = sum(search.hypotheses for search in searches.values())
    unlike_clutter, last = -log(len(judges)), inf
    for place, search in searches.items():
        rough = inf  # the least bound before polishing
        for proposals, count in search:
            for model, pose, pairs in proposals:
                judge = judges[model]
                fit = judge.weigh(
                    pose, [pairs if at == place else NO_PAIRS for at in range(len(judge.sensors))]
                )
                if fit and fit.log_false_alarm < rough + _PROMISING:
                    rough, fit = min(rough, fit.log_false_alarm), judge.polish(fit)
                    if fit.log_false_alarm < min(bound, unlike_clutter):
                        fit = judge.shake(fit)
                    if _settles(judge, fit):
                        return model, fit, tried + count
                    if fit.log_false_alarm < bound:
                        index, best, bound = model, fit, fit.log_false_alarm
                        if bound < unlike_clutter and judge.is_whole(fit):
                            # This is the model, and other proposals can only pair it a little better.
                            last = min(last, _PATIENCE * (tried + count))
            tried += count
            if tried >= last:
                return index, best, tried
            if progress:
                progress(min(tried, total), total)
    return index, best, tried


def _settles(judge: Judge, fit: Fit) -> bool:
    margin = log(judge.false_alarm) - fit.log_false_alarm
    return margin > (_SETTLED if judge.is_whole(fit) else 10 * _SETTLED)


def reply(judge: Judge, fit: Fit | None, hypotheses: int, model: Any = None, models: int = 1) -> Match:
    """A judge's fit in the user's terms."""
    if fit is None:
        return Match(
            False, model, judge.detection, hypotheses, pairs={s.kind: NO_PAIRS for s in judge.sensors}
        )
    points = np.vstack([some.reshape(-1, 3) for some in judge.models])
    moments = np.kron(np.eye(2), points.T @ points / len(points))
    return Match(
        found=fit.log_false_alarm <= log(judge.false_alarm),
        model=model,
        detection=judge.detection,
        hypotheses=hypotheses,
        pose=judge.poses.for_model(fit.pose),
        pose_error=float(np.sqrt(np.trace(moments @ fit.covariance))),
        pairs={s.kind: p[p[:, 0].argsort()] for s, p in zip(judge.sensors, fit.pairs, strict=True)},
        evidence=fit.evidence,
        log_false_alarm=fit.log_false_alarm + log(models),
    )

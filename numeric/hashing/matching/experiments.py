"""Whole searches on random scenes: the false-alarm rate that they keep, and what fusion gains."""

from collections.abc import Sequence
from itertools import product
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from workings.derivations.errors import InputError
from workings.numeric.hashing.experiments import Outcome, Row
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.fusion import Module, fuse
from workings.numeric.hashing.matching.recognise import check_settings, match
from workings.numeric.hashing.matching.scenes import SIZE, ClutterKind, random_scene
from workings.numeric.hashing.trials import Run, share
from workings.numeric.runs import Progress, Seed, Workers, chunks

RECOGNISERS = "points", "segments", "choose", "add"
SWEEP = (1.5, 12.0), (2.5, 8.0), (3.5, 6.0), (5.0, 4.0), (7.0, 2.5)

_SCENES = 100  # for each figure, by default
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
    seed: Seed = 0,
    executor: Workers = None,
    progress: Progress | None = None,
) -> Array:
    """The bound that a search reports on each of some scenes without the model.

    A bound at or below `false_alarm` is a false alarm.
    """
    _check(m, n, sigma, false_alarm)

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


def search_rates(
    run: Run, *, m: int = 12, n: int = 30, sigma: float = 2.5, false_alarm: float = 0.01
) -> Outcome:
    """How often a whole search finds a model that is not there, in each kind of clutter."""
    scenes, cases = (
        _SCENES if run.trials is None else run.trials,
        [*product((False, True), get_args(ClutterKind))],
    )
    rows: list[Row] = []
    for index, (segments, clutter) in enumerate(cases):
        bounds = false_alarm_bounds(
            scenes,
            clutter=clutter,
            segments=segments,
            m=m,
            n=n,
            sigma=sigma,
            false_alarm=false_alarm,
            seed=(run.seed, index),
            executor=run.executor,
            progress=run.part(index, len(cases)).progress,
        )
        alarms = share((bounds <= false_alarm).sum(), scenes)
        rows.append(
            {"features": "segments" if segments else "points", "clutter": clutter, "false alarms": alarms}
        )
    note = f"Each trial searches {n} features for a model of {m}, at a promised rate of {false_alarm:g}."
    return Outcome("False alarms of whole searches", rows, scenes, note)


def fusion_sweep(
    run: Run,
    *,
    sigmas: Sequence[tuple[float, float]] = SWEEP,
    m: int = 12,
    n: int = 30,
    false_alarm: float = 0.05,
) -> Outcome:
    """Compare the modules and both rules of fusion on the same scenes, at each pair of noises.

    Each gets the threshold that gives it `false_alarm` on as many scenes without the model.
    """
    scenes, cases = _SCENES if run.trials is None else run.trials, [*product(sigmas, (False, True))]
    _check(m, n, min(map(min, sigmas)), false_alarm)
    if scenes * false_alarm < 1:
        raise InputError(f"a false-alarm rate of {false_alarm:g} cannot be measured on {scenes} scenes")

    def trial(rng: np.random.Generator, _: int) -> Array:
        return np.array([_recognise(*noises, present, m, n, false_alarm, rng) for noises, present in cases])

    parts = chunks(trial, scenes, seed=run.seed, chunk=1, executor=run.executor, progress=run.progress)
    runs = np.stack(list(parts), axis=1)
    absent, there = runs[::2], runs[1::2]
    thresholds = np.sort(absent[..., 0], axis=1)[:, [round(false_alarm * scenes) - 1]]
    detected = (there[..., 0] <= thresholds) & (there[..., 1] < _PLACED)
    rows: list[Row] = [
        {"point sigma": noises[0], "segment sigma": noises[1]}
        | {name: share(count, scenes) for name, count in zip(RECOGNISERS, hits.sum(axis=0), strict=True)}
        for noises, hits in zip(sigmas, detected, strict=True)
    ]
    title = f"Detection by each module and by fusion, at a measured false-alarm rate of {false_alarm:g}"
    return Outcome(title, rows, scenes, _comparison(detected))


def _comparison(detected: NDArray[np.bool_]) -> str:
    """Each rule against the modules, from the detections (conditions, scenes, recognisers)."""
    hits = dict(zip(RECOGNISERS, detected.transpose(2, 0, 1), strict=True))
    modules = hits["points"], hits["segments"]
    better = [max(both, key=np.count_nonzero) for both in zip(*modules, strict=True)]
    lines = ["Over the sweep: " + ", ".join(f"{name} {some.mean():.2f}" for name, some in hits.items()) + "."]
    for rule in ("choose", "add"):
        beats, trails = (
            max(_mcnemar(hits[rule], some) for some in modules),
            min(map(_mcnemar, better, hits[rule])),
        )
        lines.append(
            f"For '{rule}', McNemar's test gives p = {beats:.1g} for beating each module over the sweep, "
            f"and p ≥ {trails:.2g} for trailing the better one in a row."
        )
    return "\n".join(lines)


def _mcnemar(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> float:
    """The chance that the first would lead by so much on the same scenes, were both as good."""
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    return float(bdtrc(wins - 1, wins + losses, 0.5))


def _check(m: int, n: int, sigma: float, false_alarm: float) -> None:
    check_settings(sigma, 0, false_alarm, None)
    if n < m:
        raise InputError(f"a scene needs at least as many image features as the model's {m}, not {n}")


def _recognise(
    point_sigma: float,
    segment_sigma: float,
    present: bool,
    m: int,
    n: int,
    false_alarm: float,
    rng: np.random.Generator,
) -> Array:
    """In one scene, each recogniser's log bound and the error of its pose."""
    scene = random_scene(rng, present=present, m=m, n=n, sigma=point_sigma, segment_sigma=segment_sigma)
    modules = (
        Module(scene.points, scene.image_points, point_sigma),
        Module(scene.segments, scene.image_segments, segment_sigma),
    )
    alone = [
        match(one.model, one.image, sigma=one.sigma, size=SIZE, false_alarm=false_alarm) for one in modules
    ]
    chosen = max(alone, key=lambda found: found.detection)  # that rule runs one of these two searches
    added = fuse(*modules, size=SIZE, false_alarm=false_alarm)
    return np.array([(found.log_false_alarm, scene.error(found.pose)) for found in (*alone, chosen, added)])

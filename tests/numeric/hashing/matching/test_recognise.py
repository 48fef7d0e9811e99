import numpy as np
import pytest

from workings.derivations import InputError
from workings.numeric.hashing import Module, Run, false_alarm_bounds, fuse, fusion_sweep, match
from workings.numeric.hashing.matching.poses import project
from workings.numeric.hashing.matching.scenes import SIZE, random_scene


def scene_of(seed, **options):
    return random_scene(np.random.default_rng(seed), **options)


@pytest.mark.parametrize(("seed", "clutter"), [(0, "uniform"), (1, "uniform"), (2, "ramp"), (3, "blobs")])
def test_points_are_found_with_their_pose_and_pairs(seed, clutter):
    scene = scene_of(seed, clutter=clutter, sigma=2)
    found = match(scene.points, scene.image_points, sigma=2, size=SIZE)
    assert found.found
    assert scene.error(found.pose) < 3 * found.pose_error < 6
    i, j = found.pairs["points"].T
    assert len(set(i)) == len(set(j)) == len(i) >= 14
    assert np.abs(project(scene.points[i], scene.pose) - scene.image_points[j]).max() < 10


@pytest.mark.parametrize("seed", range(3))
def test_fragments_of_segments_are_found(seed):
    scene = scene_of(seed, m=14, n=40, segment_sigma=1.5)
    found = match(scene.segments, scene.image_segments.reshape(-1, 4), sigma=1.5, size=SIZE)
    assert found.found
    assert scene.error(found.pose) < 4.5


def test_segments_with_hardly_any_noise_are_found():
    scene = scene_of(3, m=10, n=20, segment_sigma=1e-6)
    assert scene.error(match(scene.segments, scene.image_segments, sigma=1e-6).pose) < 1e-4


def test_sliding_a_fragment_along_its_line_leaves_the_pose():
    scene = scene_of(0, m=8, n=8, occlusion=0)
    start, end = project(scene.segments, scene.pose).transpose(1, 0, 2)
    for low, high in ((0, 0.4), (0.5, 1)):
        fragments = np.hstack([start + low * (end - start), start + high * (end - start)])
        assert scene.error(match(scene.segments, fragments, sigma=0.5, size=SIZE).pose) < 1e-2


@pytest.mark.parametrize(
    "pose",
    [
        [[0, 300, 100], [300, 0, 100]],  # a mirror image
        [[470, 0, 15], [0, 470, 15]],  # the whole frame
        [[380, 0, 50], [30, 110, 200]],  # steeply tilted
        [[400, 0, 50], [30, 52, 200]],  # almost edge-on
        [[70, 0, 300], [0, 60, 100]],  # small
    ],
)
def test_the_whole_range_of_poses_is_covered_in_any_units(pose):
    rng = np.random.default_rng(4)
    model = scene_of(4).points
    truth = project(model, np.array(pose))
    image = np.vstack([rng.normal(truth[:19], 0.7), SIZE * rng.random((60, 2))])
    found = match(1e-3 * model - 7, 1e3 * image + 1e8, sigma=700)
    assert found.found
    assert np.abs(project(1e-3 * model - 7, found.pose) - (1e3 * truth + 1e8)).max() < 2500


def test_a_large_model_is_paired_whole():
    rng = np.random.default_rng(5)
    model = rng.random((200, 2))
    image = np.vstack([rng.normal(model[:150] * [400, 300] + 50, 0.5), SIZE * rng.random((250, 2))])
    i, j = match(model, image, sigma=0.5, size=SIZE).pairs["points"].T
    assert (i == j).sum() >= 146


def test_a_dense_model_is_found_though_noise_blurs_its_small_bases():
    scenes = [scene_of(seed, m=45, n=150, sigma=3.5) for seed in range(6)]
    matches = [match(scene.points, scene.image_points, sigma=3.5, size=SIZE) for scene in scenes]
    assert sum(scene.error(found.pose) < 7 for scene, found in zip(scenes, matches, strict=True)) >= 5


def test_the_scale_limits_the_poses():
    scene = scene_of(0, m=12, n=30, sigma=0.5)
    assert match(scene.points, scene.image_points, sigma=0.5, scale=(120, 400)).found
    assert not match(scene.points, scene.image_points, sigma=0.5, scale=(20, 100)).found


@pytest.mark.parametrize("count", [3, 20])
def test_one_of_many_models_is_named(count):
    rng = np.random.default_rng(6)
    scene = scene_of(6, m=16, n=50, sigma=1.5)
    models = {f"other {index}": rng.random((6 + index, 2)) for index in range(count)} | {"it": scene.points}
    found = match(models, scene.image_points, sigma=1.5, size=SIZE)
    alone = match(scene.points, scene.image_points, sigma=1.5, size=SIZE)
    assert (found.found, found.model) == (True, "it")
    assert found.evidence == pytest.approx(alone.evidence)
    assert found.false_alarm > 2 * alone.false_alarm


@pytest.mark.parametrize("method", ["hashing", "alignment"])
def test_the_papers_searches_find_the_model(method):
    scene = scene_of(1, m=10, n=16, sigma=1, occlusion=0)
    found = match(scene.points, scene.image_points, sigma=1, size=SIZE, occlusion=0, method=method)
    assert found.found
    assert scene.error(found.pose) < 3


@pytest.mark.parametrize(("clutter", "segments"), [("uniform", False), ("blobs", False), ("blobs", True)])
def test_clutter_keeps_the_promised_rate(clutter, segments):
    bounds = false_alarm_bounds(10, clutter=clutter, segments=segments, m=8, n=20, executor=1)
    assert (bounds <= 0.1).sum() <= 2


def test_a_tight_cluster_is_no_match():
    rng = np.random.default_rng(7)
    assert not match(scene_of(7).points, rng.normal(250, 25, (45, 2)), sigma=2.5, size=SIZE).found


@pytest.mark.parametrize(("sigmas", "better"), [((1, 10), "points"), ((10, 1), "segments")])
def test_fusion_chooses_the_better_sensor_or_adds_both(sigmas, better):
    scene = scene_of(8, m=12, n=30, sigma=sigmas[0], segment_sigma=sigmas[1])
    modules = (
        Module(scene.points, scene.image_points, sigmas[0]),
        Module(scene.segments, scene.image_segments, sigmas[1]),
    )
    chosen, added = (fuse(*modules, rule=rule, size=SIZE) for rule in ("choose", "add"))
    assert list(chosen.pairs) == [better]
    assert min(map(len, added.pairs.values())) >= 5
    assert added.evidence > chosen.evidence
    assert added.found
    assert scene.error(added.pose) < 3


def test_the_sweep_shows_which_sensor_is_the_worse():
    (rates,) = fusion_sweep(Run(4, executor=1), sigmas=[(0.5, 20)], m=8, n=10, false_alarm=0.25).rows
    assert rates["points"].value == rates["choose"].value > rates["segments"].value
    assert rates["add"].value > rates["segments"].value


SQUARE = [[0, 0], [0, 100], [100, 0], [90, 120], [30, 50]]


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (SQUARE[:3], {}, "3 points; three fix a pose"),
        ([*SQUARE, [0, 100]], {}, "row 5: the point repeats that of row 1"),
        ([*SQUARE, [np.nan, 1]], {}, "row 5: .* is not finite"),
        ([[x, 2 * x] for x in range(5)], {}, "collinear"),
        (np.ones((5, 3)), {}, r"shape \(5, 3\)"),
        ([["a", "b"]] * 4, {}, "real numbers"),
        (np.arange(20.0).reshape(5, 4) ** 2, {}, "must hold points too"),
        ({}, {}, "no model"),
        (SQUARE, {"sigma": np.nan}, "sigma must be"),
        (SQUARE, {"sigma": 80}, "too large"),
        (SQUARE, {"occlusion": 1}, "occlusion"),
        (SQUARE, {"false_alarm": 0}, "false-alarm rate"),
        (SQUARE, {"size": 50}, "far outside"),
        (SQUARE, {"size": (5, -1)}, "size must be"),
        (SQUARE, {"scale": (2, 1)}, "scale must be"),
        (SQUARE, {"method": "other"}, "method must be"),
    ],
)
def test_bad_input_names_its_cause(model, options, cause):
    with pytest.raises(InputError, match=cause):
        match(model, SQUARE, **{"sigma": 1} | options)


def test_segments_in_two_directions_are_refused():
    box = [[0, 0, 90, 0], [90, 0, 90, 50], [90, 50, 0, 50], [0, 50, 0, 0]]
    with pytest.raises(InputError, match="two directions"):
        match(box, box, sigma=1)


@pytest.mark.parametrize("width", [2, 4])
def test_a_search_too_large_says_so_before_it_starts(width):
    rng, ticks = np.random.default_rng(9), []
    with pytest.raises(InputError, match="would try about"):
        match(
            rng.random((8, width)),
            SIZE * rng.random((4000, width)),
            sigma=1,
            progress=lambda *t: ticks.append(t),
        )
    assert not ticks


def test_progress_rises_to_about_the_estimate():
    scene, ticks = scene_of(10, present=False, m=10, n=40), []
    match(
        scene.points, scene.image_points, sigma=2.5, progress=lambda done, total: ticks.append(done / total)
    )
    assert ticks == sorted(ticks)
    assert 0.5 < ticks[-1] <= 1

from pathlib import Path

import numpy as np
import pytest

from workings.numeric.hashing import Module, fuse, match
from workings.numeric.hashing.matching.features import features
from workings.numeric.hashing.matching.strays import views

EXAMPLES = Path(__file__).parents[4] / "notes" / "examples"
STRAYS = [
    [[90_000, 90_000]],
    [[-9e11, 250]],
    [[1200, 900], [-700, 100]],
    [[3e3, 0], [-2e5, 1e4], [40, 7e7], [1e10, -1e10], [-5e3, -5e3]],
]


def example(kind):
    return features(EXAMPLES / f"model{kind}.csv", "model"), features(EXAMPLES / f"image{kind}.csv", "image")


def after(strays, image, one_end=False):
    strays = np.array(strays, float)
    if image.ndim == 3:
        strays = np.stack([strays, image[: len(strays), 0] if one_end else strays + 30], axis=1)
    return np.concatenate([strays, image])


@pytest.mark.parametrize("strays", STRAYS)
@pytest.mark.parametrize(("kind", "one_end"), [("", False), ("-segments", False), ("-segments", True)])
def test_strays_leave_the_match_as_it_is(strays, kind, one_end):
    model, image = example(kind)
    clean, found = (match(model, some, sigma=1.5) for some in (image, after(strays, image, one_end)))
    assert found.found
    assert found.evidence == pytest.approx(clean.evidence)
    assert 0.99 < found.false_alarm / clean.false_alarm < 1.5
    for name, pairs in clean.pairs.items():
        assert np.array_equal(found.pairs[name], pairs + np.array([0, len(strays)]))


def test_fusion_leaves_out_the_strays_of_both_sensors():
    (points, seen), (segments, fragments) = example(""), example("-segments")
    found = fuse(
        Module(points, after(STRAYS[0], seen), 1.5), Module(segments, after(STRAYS[2], fragments), 1.5)
    )
    clean = fuse(Module(points, seen, 1.5), Module(segments, fragments, 1.5))
    assert found.found
    assert np.array_equal(found.pairs["points"][:, 1], clean.pairs["points"][:, 1] + 1)
    assert np.array_equal(found.pairs["segments"][:, 1], clean.pairs["segments"][:, 1] + 2)


@pytest.mark.parametrize("strays", [np.empty((0, 2)), STRAYS[0]])
def test_a_model_round_a_cluster_of_clutter_is_not_taken_for_strays(strays):
    rng, (model, _) = np.random.default_rng(0), example("")
    posed = (model - model.mean(axis=0)) * 450 / np.ptp(model)
    image = np.vstack([rng.normal(posed, 0.5), rng.uniform(-20, 20, (36, 2))])
    found = match(model, after(strays, image), sigma=0.5)
    assert found.found
    assert len(found.pairs["points"]) >= len(model) - 1


@pytest.mark.parametrize("kind", ["", "-segments"])
def test_clutter_with_strays_is_no_match(kind):
    model, image = example(kind)
    clutter = 500 * np.random.default_rng(1).random(image[:24].shape)
    assert match(model, after(STRAYS[3], clutter), sigma=1.5).false_alarm > 0.1


def test_an_evenly_filled_image_has_one_view():
    assert all(len(views([image])) == 1 for image in np.random.default_rng(2).random((200, 30, 2)))

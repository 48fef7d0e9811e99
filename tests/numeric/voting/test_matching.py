import numpy as np
import pytest
from PIL import Image

from workings.derivations import InputError
from workings.numeric.voting import (
    EachRegion,
    Eigenfaces,
    Gabor,
    Pixels,
    RegionalMatcher,
    face_experiment,
    matchers,
    read_faces,
)
from workings.numeric.voting.faces import AFFECTED, FaceRuns, Setting, with_discs
from workings.numeric.voting.matching import tiling

KNOWN, PROBES = np.random.default_rng(0).random((2, 8, 12, 12))


class TextbookEigenfaces:
    def __init__(self, components):
        self.components = components

    def fit(self, rows, labels):
        self.rows, self.labels = rows, labels
        self.axes = np.linalg.svd(rows - rows.mean(axis=0))[2][: self.components].T

    def predict(self, rows):
        return [self.labels[np.linalg.norm((self.rows - row) @ self.axes, axis=1).argmin()] for row in rows]


@pytest.mark.parametrize("regions", [1, 9, 36])
@pytest.mark.parametrize("components", [2, 3, None])
def test_batched_eigenfaces_vote_as_a_loop_over_regions_does(regions, components, monkeypatch):
    monkeypatch.setattr(matchers, "_BATCH", 300)
    ours, loop = (
        RegionalMatcher(matcher, regions, shifts=2).fit(KNOWN, list("abcdabcd")).ballots(PROBES)
        for matcher in (Eigenfaces(components), EachRegion(TextbookEigenfaces(components or 7)))
    )
    assert ours.shape == (regions * 4 if regions > 1 else 1, 8)
    assert (ours == loop).all()


@pytest.mark.parametrize("matcher", [Pixels(), Eigenfaces(3), Gabor()], ids=lambda m: type(m).__name__)
def test_clean_regions_outvote_noise_for_any_matcher(matcher):
    noisy = KNOWN.copy()
    noisy[:, :8, :8] = 50 * np.roll(KNOWN, 1, axis=0)[:, :8, :8]
    assert RegionalMatcher(matcher, 9).fit(KNOWN, range(8)).predict(noisy) == list(range(8))
    assert RegionalMatcher(matcher, 1).fit(KNOWN, range(8)).predict(noisy) != list(range(8))


def test_gabor_features_are_the_magnitudes_of_two_dimensional_filters():
    patch, (y, x) = KNOWN[0, :4, :4], np.mgrid[:4, :4] - 1.5
    waves = [x * np.cos(angle) + y * np.sin(angle) for angle in np.arange(3) * np.pi / 3]
    jet = np.abs(
        [((patch - patch.mean()) * np.exp(-(x**2 + y**2) / 8 + 0.5j * np.pi * w)).sum() for w in waves]
    )
    assert Gabor((4,), 3).features(patch[None, None])[0, 0] == pytest.approx(jet / np.linalg.norm(jet))


def test_play_absorbs_a_misalignment():
    moved = np.roll(KNOWN, (2, -2), axis=(1, 2))
    assert (RegionalMatcher(Pixels(), 9, play=2).fit(KNOWN, range(8)).votes(moved) == np.eye(8)).all()


@pytest.mark.parametrize("matcher", [Pixels(), Eigenfaces(1), Gabor()], ids=lambda m: type(m).__name__)
def test_regions_that_cannot_tell_abstain(matcher):
    blank = np.full((3, 4, 4), 0.3)
    assert RegionalMatcher(matcher, 4).fit(blank, list("abc")).predict(blank) == [None] * 3


def test_a_region_abstains_when_nothing_is_near():
    probe = KNOWN[:1] + np.kron([[0.01, 0.029], [0.031, 5]], np.ones((6, 6)))
    ballots = RegionalMatcher(Pixels(within=0.03), 4).fit(KNOWN, range(8)).ballots(probe)
    assert ballots.ravel().tolist() == [0, 0, -1, -1]


def test_the_squarest_tiling_is_chosen_and_an_impossible_one_explained():
    assert [tiling((120, 80), count) for count in (384, 1600, (2, 1))] == [(5, 5), (3, 2), (60, 80)]
    with pytest.raises(InputError, match="nearest numbers that do are 200, 240, 300"):
        tiling((120, 80), 256)


def test_discs_reach_the_level_and_stop():
    photo = np.full((120, 80), 128, np.uint8)
    noisy = with_discs(photo, 0.25, np.random.default_rng(0))
    assert 0.25 <= np.mean(abs(noisy - 128.0) >= AFFECTED) < 0.25 + 17**2 * np.pi / photo.size
    with pytest.raises(InputError, match="white discs"):
        with_discs(np.full((4, 4), 250, np.uint8), 0.25, np.random.default_rng(0), "white")


def test_a_setting_is_scored_on_the_half_that_did_not_choose_it():
    settings = tuple(Setting("eigenfaces", count) for count in (1, 8, 16))
    rates = np.zeros((4, 2, 3, 3))
    rates[:, 1, 1] = [[0.1, 0.9, 0.4], [0.2, 0.3, 0.8]] * 2
    held = FaceRuns(settings, ("same", "other"), 2, True, rates, rates).held_out()
    assert (held.chosen, list(held.regional), list(held.whole)) == (
        settings[1:],
        [0.4, 0.3] * 2,
        [0.1, 0.2] * 2,
    )


def test_regions_beat_the_whole_image_on_made_up_faces():
    rng = np.random.default_rng(1)
    faces = {
        str(k): (rng.integers(110, 130, (120, 80)) + rng.integers(5, size=(2, 120, 80))) for k in range(8)
    }
    faces = {name: (photos + 4 * int(name)).astype(np.uint8) for name, photos in faces.items()}
    runs = face_experiment(faces, regions=(1, 384), people=4, trials=4, executor=1)
    held = runs.held_out()
    assert held.regional.mean() == 1 > 0.7 > held.whole.mean()
    assert (runs.recognised[:, :, 0] == 1).all()


def test_photos_of_any_format_and_depth_are_read_alike(tmp_path):
    ramp = np.tile(np.linspace(0, 255, 80).astype(np.uint8), (120, 1))
    for name, pixels in {
        "a/1.pgm": ramp,
        "a/2.PNG": ramp * np.uint16(257),
        "b/1.bmp": np.dstack([ramp] * 3),
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name)
    for name in ("README", "a/Thumbs.db", "b/._1.bmp"):
        (tmp_path / name).write_text("not a photo")
    faces = read_faces(tmp_path)
    assert {name: len(photos) for name, photos in faces.items()} == {"a": 2, "b": 1}
    assert all((photos == ramp).all() for photos in faces.values())

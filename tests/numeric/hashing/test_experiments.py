from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from workings.derivations import InputError
from workings.numeric import hashing
from workings.numeric.hashing import Run, Setting
from workings.numeric.hashing.geometry import barycentric, is_stable
from workings.numeric.hashing.scenes import random_models, random_poses
from workings.numeric.hashing.scores import Hypotheses

GRID = [(x, y) for x in range(4) for y in range(3)]


def test_random_models_keep_the_distance_rule_and_forget_their_grid():
    rng = np.random.default_rng(0)
    models = random_models(rng, 400, 9)
    assert all(pdist(model).max() <= 10 * pdist(model).min() for model in models)
    plain = [model for model in rng.random((1500, 9, 2)) if pdist(model).max() <= 10 * pdist(model).min()]
    nearest = [np.mean([pdist(model).min() for model in sample]) for sample in (models, plain)]
    assert nearest[0] == pytest.approx(nearest[1], rel=0.04)


def test_a_pose_stays_in_the_image_and_keeps_affine_coordinates():
    rng = np.random.default_rng(1)
    models = random_models(rng, 50, 6)
    posed = random_poses(rng, models, 500)
    assert 0 <= posed.min() <= posed.max() <= 500
    assert barycentric(models, models[:, :3]) @ posed[:, :3] == pytest.approx(posed)


@pytest.mark.parametrize(
    ("sixteenths", "stable"), [(0.9, False), (1.1, True), (14.9, True), (16.9, False), (-1.1, True)]
)
def test_the_rule_for_a_stable_basis(sixteenths, stable):
    angle = sixteenths * np.pi / 16
    assert is_stable(np.array([[0, 0], [2, 0], [np.cos(angle), np.sin(angle)]])) == stable


def test_the_scores_of_one_hypothesis():
    basis, points = np.array([[[0, 0], [90, 0], [0, 90.0]]]), np.array([[[91, 90], [90, 93], [300, 300.0]]])
    one = Hypotheses(np.array([[[-1, 1, 1.0]]]), basis, points, Setting(m=4, n=6))
    near, far = np.exp(-np.array([1, 9]) / 50) / (50 * np.pi)  # σe is 5
    assert one.weight() == pytest.approx(near)
    assert np.exp(one.ratio()) == pytest.approx(
        0.25 + 0.75 * (np.exp(-2) + (near + far) * 500**2 / 3), rel=1e-5
    )


def test_each_refinement_detects_more_often():
    paper, ratio, refit = hashing.calibrate(Setting(), Run(20_000, executor=1), 1e-3)
    assert all(test.false_alarm.low < 1e-3 < test.false_alarm.high for test in (paper, ratio, refit))
    assert paper.detection.high < ratio.detection.low < ratio.detection.high < refit.detection.low


def test_the_shared_basis_explains_the_variance():
    *_, row = hashing.variance_sources(Setting(), Run(4000, executor=1)).rows
    assert row["independent"].value == pytest.approx(row["predicted"], rel=0.15)
    assert 3.5 * row["predicted"] < row["shared shape"].value < row["and noise"].value < 6 * row["predicted"]


def test_the_exact_law_predicts_the_simulated_false_alarms():
    rows = hashing.rate_curves(Setting(), Run(20_000, executor=1), [10]).rows
    for row in rows[1:4]:
        assert row["Pf"].value == pytest.approx(row["exact Pf"], rel=0.35)
    assert rows[3]["normal Pf"] < rows[3]["Pf"].low / 1000


def test_a_run_repeats_on_any_executor_and_reports_its_progress():
    ticks = []
    with ThreadPoolExecutor(2) as pool:
        runs = (
            Run(9000, 5, GRID, executor=1),
            Run(9000, 5, GRID, executor=pool, progress=lambda *t: ticks.append(t)),
        )
        one, two = (hashing.weight_histograms(Setting(m=12), run) for run in runs)
    assert one == two != hashing.weight_histograms(Setting(m=12), Run(9000, 6, GRID, executor=1))
    assert ticks == sorted(ticks)
    assert ticks[-1] == (18_000, 18_000)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (Run(50), "at least 100 trials"),
        (Run(1000), "cannot be measured"),
        (Run(10**4, model=[(x, 2 * x) for x in range(12)]), "on one line"),
        (Run(10**4, model=GRID[:5]), "has 5 points"),
        (Run(10**4, model=[*GRID, (0, 0)]), "twice"),
        (Run(10**4, model=1000 * np.array(GRID), posed=True), "does not fit"),
        (Run(10**4, posed=True), "of your own"),
    ],
)
def test_a_bad_run_says_why(run, message):
    with pytest.raises(InputError, match=message):
        hashing.calibrate(Setting(m=12), run, 1e-3)

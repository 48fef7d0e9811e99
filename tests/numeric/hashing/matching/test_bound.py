"""Each premise of the bound on false alarms, against a plain simulation."""

from math import perm

import numpy as np
import pytest
from scipy.stats import binom, multivariate_normal, norm, poisson

from workings.numeric.hashing.matching.clutter import Clutter
from workings.numeric.hashing.matching.judge import Judge
from workings.numeric.hashing.matching.points import PointSensor
from workings.numeric.hashing.matching.poses import Frame, Poses, log_linear_density
from workings.numeric.hashing.matching.segments import SegmentSensor

FRAME = Frame(np.zeros(2), np.array([100.0, 100.0]))
MODEL = np.array([[0, 0], [1, 0.1], [0.2, 1], [0.9, 0.8], [0.4, 0.45]])


def test_the_prior_of_the_linear_part_has_a_mass_just_below_one():
    entries = np.random.default_rng(0).uniform(-1.5, 1.5, (2, 2, 400_000))
    assert 0.95 < np.exp(log_linear_density(entries, 0.4, 1)).mean() * 3**4 < 1.01


def test_the_prior_of_the_shift_has_a_mass_of_one():
    poses, linear = Poses(MODEL, FRAME, 1, 4), np.array([[20, 3], [-2, 15.0]])
    steps = np.arange(-60, 160, 4) + 0.3
    mass = (
        sum(np.exp(poses.log_density(np.column_stack([linear, (x, y)]))) for x in steps for y in steps) * 16
    )
    assert mass == pytest.approx(np.exp(log_linear_density(linear, poses.least, poses.most)), rel=0.06)


@pytest.mark.parametrize("crowded", [0, 0.8])
def test_the_estimate_of_clutter_errs_on_the_high_side(crowded):
    """The true density of some features, over the estimate, has a mean of at most 1."""
    rng, ratios = np.random.default_rng(1), []
    for _ in range(150):
        places = rng.random((60, 2)) * np.where(rng.random((60, 1)) < crowded, 0.25, 1)
        chosen = np.argsort(places.max(axis=1) > 0.25, kind="stable")[:6]
        truth = np.log(1 - crowded + crowded * 16 * (places[chosen].max(axis=1) < 0.25)).sum()
        ratios.append(np.exp(truth - Clutter(places, np.ones(2), 1 / 16).log_joint(chosen)))
    assert 0.001 < np.mean(ratios) <= 1


def test_a_steep_peak_of_clutter_is_not_underrated():
    """A search favours the features whose density the grids underrate most, so take just those."""
    rng, excess = np.random.default_rng(4), []
    for _ in range(20):
        places = np.vstack([rng.normal(0.45, 0.04, (60, 2)), rng.random((40, 2))])
        clutter = Clutter(places, np.ones(2), 0.04)
        truth = np.log(0.4 + 0.6 * norm.pdf(places, 0.45, 0.04).prod(axis=1))
        chosen = np.argsort(clutter.log_each() - truth)[:15]
        excess.append(truth[chosen].sum() - clutter.log_joint(chosen))
    assert np.mean(excess) < 5


def test_the_evidence_is_the_likelihood_ratio_averaged_over_the_prior():
    rng, poses, sigma, occlusion = np.random.default_rng(2), Poses(MODEL, FRAME, 0.3, 4), 0.3, 0.2
    truth, points = np.array([[25, 8, 50], [-2, 15, 45]]), poses.normalised(MODEL)[:4]
    image = np.vstack([rng.normal(points @ truth.T, sigma), 100 * rng.random((6, 2))])
    sensor = PointSensor(image, FRAME, sigma, occlusion)
    fit = Judge(poses, [sensor], [MODEL], 0.01).weigh(truth, [np.column_stack([range(4), range(4)])])

    proposal = multivariate_normal(fit.pose.ravel(), 1.3 * fit.covariance, seed=rng)
    draws = proposal.rvs(2000).reshape(-1, 2, 3)
    likelihoods = norm.logpdf(image[:4], points @ draws.mT, sigma).sum(axis=(1, 2))
    mean = np.exp(
        likelihoods + list(map(poses.log_density, draws)) - proposal.logpdf(draws.reshape(-1, 6))
    ).mean()
    chance = (1 - occlusion) ** 4 * occlusion / perm(10, 4)
    assert fit.evidence == pytest.approx(
        np.log(chance * mean) - sensor.clutter[0].log_joint(np.arange(4)), abs=0.06
    )


def test_the_bounds_of_all_sets_of_pairs_spend_the_rate_once():
    """A bound is the tail factor over the ratio, times a set's chance over its share of the rate."""
    poses = Poses(MODEL, FRAME, 1, 4)
    truth, spent = np.array([[25, 8, 50], [-2, 15, 45.0]]), 0
    judge = Judge(poses, [PointSensor(poses.normalised(MODEL) @ truth.T, FRAME, 1, 0.3)], [MODEL], 0.01)
    for k in (4, 5):
        fit = judge.weigh(truth, [np.column_stack([range(k), range(k)])])
        spent += binom.pmf(k, 5, 0.7) * poisson.pmf(k - 3, k - 3) / np.exp(fit.evidence + fit.log_false_alarm)
    assert spent == pytest.approx(1)


def test_the_area_of_a_pair_of_segments_gives_the_density_of_its_offsets():
    rng, count = np.random.default_rng(3), 400_000
    middles, half = 100 * rng.random((count, 2)), 10 * np.exp(1j * np.pi * rng.random((count, 1))).view(float)
    sensor = SegmentSensor(np.stack([middles - half, middles + half], axis=1)[:10], FRAME, 2, 0.25)
    sensor.image = np.stack([middles - half, middles + half], axis=1)
    model, pairs = (
        np.array([[[25, 40, 1], [70, 60, 1.0]]]),
        np.column_stack([np.zeros(count, int), range(count)]),
    )
    _, residuals, log_area = sensor.equations(model, np.eye(2, 3), pairs)
    inside = np.isfinite(log_area) & (np.abs(residuals) < 2).all(axis=1)
    assert np.exp(-log_area[inside]).sum() / count * np.pi * FRAME.area == pytest.approx(4**2, rel=0.08)

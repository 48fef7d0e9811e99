import numpy as np

from workings.numeric.hashing.refit import Refit


def test_updates_one_at_a_time_give_the_least_squares_fit():
    rng = np.random.default_rng(0)
    design = np.vstack([np.eye(3), rng.dirichlet(np.ones(3), 4) * 3 - 2 / 3])
    seen = rng.normal(size=(7, 2))
    refit = Refit.of(np.repeat(seen[:3, :, None], 2, axis=-1))
    for row, point in zip(design[3:], seen[3:], strict=True):
        prediction = refit.predict(np.repeat(row[:, None], 2, axis=-1))
        refit.update(prediction, point[:, None] - prediction.place, np.array([True, False]))
    np.testing.assert_allclose(refit.corners[..., 0], np.linalg.lstsq(design, seen)[0])
    np.testing.assert_allclose(refit.covariance[..., 0], np.linalg.inv(design.T @ design))
    np.testing.assert_array_equal(refit.take(np.array([1])).corners[..., 0], seen[:3])

"""Image points as a sensor reports them."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.matching.sensor import NEAREST, Equations, Pairs, Sensor, pose_rows


class PointSensor(Sensor):
    """Points (n, 2), each with circular normal noise."""

    kind = "points"

    @cached_property
    def tree(self) -> KDTree:
        """The points, for looking up neighbours."""
        return KDTree(self.image)

    def near(self, model: Array, pose: Array) -> Pairs:
        """For each model point, the few image points that lie nearest to its projection."""
        nearest = self.tree.query(model @ pose.T, NEAREST)[1]
        return np.column_stack([np.arange(len(model)).repeat(NEAREST), nearest.ravel()])

    def equations(self, model: Array, pose: Array, pairs: Pairs) -> Equations:
        """One equation for x and one for y."""
        points = model[pairs[:, 0]]
        residuals = (self.image[pairs[:, 1]] - points @ pose.T) / self.sigma
        log_area = np.full(len(pairs), 2 * np.log(self.sigma))
        return Equations(pose_rows(np.eye(2) / self.sigma, points[:, None]), residuals, log_area)

    def typical(self, model: Array, pose: Array) -> tuple[Array, float]:
        """Neither depends on the pose."""
        information = np.kron(np.eye(2), model.T @ model / (len(model) * self.sigma**2))
        return information, float(np.log(self.sigma**2 / self.frame.area))

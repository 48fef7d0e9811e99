"""How densely clutter lies, estimated from the image in a way that keeps the false-alarm bound.

A family of clutter is a grid and a concentration: the shares of the grid's cells are drawn from a
Dirichlet law, and features then fall independently. Uniform clutter is one more family.

A smooth, steep peak is in no family, and a grid underrates it. So in an image that is plainly
clustered, the estimate is never below the one from each feature's nearest neighbours.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.special import gammaln

from workings.numeric.hashing.geometry import Array

MOST_CELLS = 256  # along one side
_CONCENTRATIONS = np.array([0.01, 0.05, 0.2, 0.6, 2.0, 6.0])
_CLUSTERED = 4  # the log likelihood ratio of a family over uniform clutter that makes it plain
_NEIGHBOURS = 5
_BIAS = 0.2  # about what their log density overstates, as chosen features count one another
_UNIFORM = 0.7  # the uniform family's weight in the mixture


class Clutter:
    """The density of features at `places` (n, d) in a box of `sides`, in cells no smaller than `finest`."""

    def __init__(self, places: Array, sides: Array, finest: float) -> None:
        self._n, self._log_volume = len(places), float(np.log(sides).sum())
        most = np.clip(sides.max() / finest, 2, MOST_CELLS)
        along = np.unique(np.geomspace(2, most, int(2 * np.log2(most))).astype(int))
        shapes = np.maximum(np.rint(along[:, None] * sides / sides.max()), 1).astype(int)
        inside = np.clip(places / sides, 0, 1 - 1e-9)
        self._cells = np.array([np.ravel_multi_index((inside * s).astype(int).T, s) for s in shapes])
        self._counts = np.array([np.bincount(cells)[cells] for cells in self._cells])
        self._sizes = shapes.prod(axis=1)[:, None, None]
        # Log likelihoods over that of uniform clutter. Each feature stands for its share of its cell.
        a, counts, sizes = _CONCENTRATIONS[:, None], self._counts[:, None], self._sizes
        cells = ((gammaln(a + counts) - gammaln(a)) / counts).sum(axis=-1, keepdims=True)
        whole = self._n * np.log(sizes) + gammaln(sizes * a) - gammaln(sizes * a + self._n)
        self._likelihoods = (cells + whole)[..., 0]
        self._log_weight = np.log((1 - _UNIFORM) / self._likelihoods.size)
        count, d = min(_NEIGHBOURS, self._n - 1), len(sides)
        radii = np.maximum(KDTree(places).query(places, [count + 1])[0][:, 0], finest / 4)
        self._floor = np.log(count / self._n) - d / 2 * np.log(np.pi * radii**2) + gammaln(d / 2 + 1)

    def log_joint(self, chosen: NDArray[np.intp]) -> float:
        """The log density of some features together, given all the others.

        It is the likeliest family's likelihood of all the features, over the mixture's likelihood of
        the others. So no family gives those features a higher chance than this allows for.
        """
        cells = self._cells[:, chosen]
        earlier = np.tril(cells[:, :, None] == cells[:, None, :], -1).sum(axis=-1)
        others = self._likelihoods - np.log(self._predictive(chosen, earlier, np.arange(len(chosen)))).sum(-1)
        mixture = np.logaddexp.reduce(others.ravel() + self._log_weight, initial=np.log(_UNIFORM))
        estimate = max(self._likelihoods.max(), 0) - mixture - len(chosen) * self._log_volume
        clustered = self._likelihoods.max() > _CLUSTERED
        return float(max(estimate, (self._floor[chosen] - _BIAS).sum()) if clustered else estimate)

    def log_each(self) -> Array:
        """The log density at each feature, given all the others. It guides the search."""
        top = max(self._likelihoods.max(), 0)
        weights, uniform = np.exp(self._likelihoods + self._log_weight - top), _UNIFORM * np.exp(-top)
        density = np.einsum("ga,gan->n", weights, self._predictive(np.arange(self._n), 0, 0)) + uniform
        return np.log(density / (weights.sum() + uniform)) - self._log_volume

    def _predictive(
        self, chosen: NDArray[np.intp], gone_from_cell: NDArray[np.intp] | int, gone: NDArray[np.intp] | int
    ) -> Array:
        """Each family's density, over the uniform one, at features that are taken out of the counts."""
        a, left = _CONCENTRATIONS[:, None], (self._counts[:, chosen] - 1 - gone_from_cell)[:, None]
        return self._sizes * (a + left) / (self._sizes * a + self._n - 1 - gone)

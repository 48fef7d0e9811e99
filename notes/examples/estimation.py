"""The mathematics of an estimation chapter: weighted least squares."""

import numpy as np

from workings.verify import agrees, claim, derive, equal

MODEL = [
    "H in Matrices(m, n)",
    "R in PositiveDefinite(m)",
    "x in Vectors(n)",
    "y in Vectors(m)",
]
NOISE = r"$v \sim \mathcal{N}(0, R)$"
GAIN = "K = (H^T*R^-1*H)^-1*H^T*R^-1"

estimate = derive("argmin((y - H*x)^T*R^-1*(y - H*x), x)", assume=MODEL, title="The estimate")
covariance = derive("P = Cov(K*v)", assume=[*MODEL, GAIN, NOISE], title="The covariance of its error")

unbiased = claim("K*H = I", [*MODEL, GAIN], title="The estimate is unbiased", require="proved")

# The first draft had this wrong. It stays on record, beside its correction.
unweighted = equal(
    "(H^T*H)^-1*H^T*H*(H^T*H)^-1",
    "Cov((H^T*H)^-1*H^T*v)",
    [*MODEL, NOISE],
    title="The covariance with no weights",
).erratum("(H^T*H)^-1*H^T*R*H*(H^T*H)^-1")


def solve(H, R, y):
    """The receiver's own code."""
    white = np.linalg.inv(np.linalg.cholesky(R))
    return np.linalg.lstsq(white @ H, white @ y)[0]


code = agrees("K*y", solve, [*MODEL, GAIN], title="The code computes the estimate")

"""What the recognisers rest on: the error law of segments, and the tail factor of the search's bound."""

from functools import cache
from typing import Any

import numpy as np
from sympy import Rational, lambdify, symbols

from workings.derivations.hashing import evidence, segments
from workings.derivations.hashing.evidence import h, u
from workings.derivations.hashing.premises import BASIS, sigma
from workings.numeric.compiled import substitute
from workings.numeric.hashing.geometry import Array, barycentric
from workings.verify import Claim, Kind, agrees, equal, has_law, has_probability, steps_of
from workings.verify.hashing.reading import Claims

_OURS = "Ours, for matching"
_FEET = [foot for pair in segments.FEET for foot in pair]


@cache
def _covariance() -> Any:
    first, second = symbols("alpha1 beta1"), symbols("alpha2 beta2")
    entries = [segments.covariance(*ends) for ends in ((first, first), (first, second), (second, second))]
    return lambdify([sigma, *segments.ANGLES, *_FEET, *first, *second], entries, "math", cse=True)


def _cross(first: Any, second: Any) -> Any:
    return (np.conj(first) * second).imag


def _distances(rng: np.random.Generator, size: int, noise: float) -> Array:
    """Squared Mahalanobis distances of a fourth fragment, from lines that are really intersected.

    Points are complex numbers. Each tenth of the draws has its own triangle and fragments.
    """
    parts = []
    for count in map(len, np.array_split(range(size), 10)):
        corners = 150 * np.exp(2j * np.pi * (np.arange(BASIS) + rng.uniform(-0.25, 0.25, BASIS)) / BASIS)
        starts, stops = np.roll(corners, -1), np.roll(corners, -2)
        feet = rng.uniform([-0.2, 0.7], [0.3, 1.2], (BASIS, 2))
        fourth = rng.uniform(-80, 80, 2) @ [1, 1j] + np.array([-60, 60]) * np.exp(2j * np.pi * rng.random())
        ends = np.vstack([starts[:, None] + feet * (stops - starts)[:, None], fourth])
        normals = 1j * np.sign(ends[:, 1] - ends[:, 0])
        seen = ends + normals[:, None] * rng.normal(0, noise, (count, *ends.shape))
        origins, alongs = seen[:, :BASIS, 0], seen[:, :BASIS, 1] - seen[:, :BASIS, 0]
        (one, other), (first, second) = ((a[:, [1, 2, 0]], a[:, [2, 0, 1]]) for a in (origins, alongs))
        crossings = one + first * _cross(other - one, second) / _cross(first, second)
        shares = barycentric(*(np.column_stack([z.real, z.imag]) for z in (fourth, corners)))
        start, stop = shares @ crossings.T
        x, y = _cross(np.sign(stop - start), seen[:, BASIS].T - start)
        xx, xy, yy = _covariance()(noise, *np.angle(normals), *feet.ravel(), *shares[:, 1:].ravel())
        parts.append((yy * x**2 - 2 * xy * x * y + xx * y**2) / (xx * yy - xy**2))
    return np.concatenate(parts)


def _chi_square() -> Claim:
    return has_law(
        lambda rng, size: _distances(rng, size, 0.01),
        "ChiSquared(2)",
        tolerance=0.03,
        title="A fourth segment's residual is χ² with 2 degrees of freedom, to first order",
        source=_OURS,
        note="Sampled on random triangles of side about 250, with σ = 0.01 and the derived covariance.",
    )


def _coverage() -> Claim:
    return has_probability(
        lambda rng, size: _distances(rng, size, 2.5) < 4,
        "0.86",
        kind=Kind.APPROXIMATION,
        title="At the paper's σ of 2.5, the cut-off of 2 still holds 86% of true segments",
        source=_OURS,
    )


def _three_lines() -> Claim:
    def determinant(
        phi1: float,
        phi2: float,
        phi3: float,
        a1: float,
        b1: float,
        a2: float,
        b2: float,
        a3: float,
        b3: float,
    ) -> float:
        rows = np.zeros((BASIS, 2, BASIS, 2))
        for line, (angle, *feet) in enumerate([(phi1, a1, b1), (phi2, a2, b2), (phi3, a3, b3)]):
            normal = np.array([np.cos(angle), np.sin(angle)])
            rows[line, :, (line + 2) % BASIS] = np.outer(feet, normal)
            rows[line, :, (line + 1) % BASIS] = normal - np.outer(feet, normal)
        return abs(float(np.linalg.det(rows.reshape(6, 6))))

    return agrees(
        segments.basis_determinant().formula,
        determinant,
        assume=[f"{i} < phi{i} < {i} + 1/2" for i in (1, 2, 3)]
        + [f"-1 < a{i} < 0 < 1 < b{i} < 2" for i in (1, 2, 3)],
        title="Three lines fix the pose unless two are parallel",
        source=_OURS,
    )


def _linearisation() -> Claim:
    (x1, y1), (x2, _) = segments.START, segments.END
    return equal(
        segments.OFFSET.diff(y1),
        -(1 - segments.FOOT) * (x2 - x1) / segments.LENGTH,
        assume=[x2 > x1],
        title="An offset falls by the move across the line of the point at its foot",
        source=_OURS,
    )


def _tail_steps() -> Claim:
    return steps_of(
        evidence.tail_factor(),
        title="The volume of a ball of residuals, and the peak of its share",
        source=_OURS,
    )


def _tail_is_tight() -> Claim:
    pairs, side = 2, Rational(9, 2)
    threshold = side ** (2 * pairs) * evidence.RESIDUAL_DENSITY.subs({h: pairs, u: pairs})

    def passes(rng: np.random.Generator, size: int) -> Any:
        residuals = float(side) * (rng.random((size, 2 * pairs)) - 0.5)
        ratios = float(side) * np.exp(-(residuals**2) / 2) / np.sqrt(2 * np.pi)
        return ratios.prod(axis=1) >= float(threshold)

    return has_probability(
        passes,
        substitute(evidence.tail_factor().formula, {h: pairs}) / threshold,
        tolerance=0.03,
        title="At the worst threshold, uniform clutter passes just as often as the bound says",
        source=_OURS,
    )


CLAIMS: Claims = {
    "segment.chi-square": _chi_square,
    "segment.coverage": _coverage,
    "segment.three-lines": _three_lines,
    "segment.linearisation": _linearisation,
    "search.tail-factor": _tail_steps,
    "search.tail-is-tight": _tail_is_tight,
}

"""Importance sampling of clutter that makes a false hypothesis heavy.

A rare total needs tight discs, and points near their centres. So bases are chosen, and points are
planted, about as they would fall if each scene were exp(θ·total) times as likely. That tilt takes the
discs as independent, but it only guides the draws: their likelihood ratios are exact.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from workings.numeric.hashing.formulas import weight
from workings.numeric.hashing.geometry import Array
from workings.numeric.hashing.scores import Hypotheses
from workings.numeric.hashing.setting import Setting

_DEPTHS = np.arange(0, 12.1, 1.5)  # in normal deviations: the tails that the tilts aim at, down to 1e-30
_SLOPES = np.geomspace(1e-3, 300, 96)  # θ times the greatest weight of one disc
_STEP, _LEVELS = 1.04, 128  # σe is tabulated at so many levels, in this ratio
_MOST_PLANTED = 0.95
_UNAIMED = 0.3  # points that are planted anywhere in a disc, so that no kind of hit goes unsampled


class Tilt(NamedTuple):
    """One θ, the log of the mean of exp(θ·total), and the chance of choosing each basis.

    By level of σe, `chances` is that of planting a point, and `rates` that of its exponential r²/2σe².
    """

    theta: float
    log_mean: float
    choice: Array
    chances: Array
    rates: Array


def tilts(setting: Setting, spreads: Array) -> list[Tilt]:
    """Tilts for ever rarer totals, given σe (bases, discs). The first hardly tilts at all."""
    sigmas = setting.sigma * _STEP ** np.arange(_LEVELS)[:, None]
    thetas = _SLOPES / weight(np.zeros(1), setting.sigma)
    # The law of r²/2σe² for the nearest point, in cells. The last is outside the disc.
    crowding = _crowding(setting, sigmas)
    edges = np.minimum(setting.cutoff**2 / 2, 20 / crowding) * np.r_[0, np.geomspace(1e-4, 1, 60)]
    middles = (edges[:, 1:] + edges[:, :-1]) / 2
    cells = np.exp(-crowding * edges[:, :-1]) * -np.expm1(-crowding * np.diff(edges))
    masses = np.hstack([cells, np.exp(-crowding * edges[:, -1:])])
    weights = np.pad(weight(sigmas * np.sqrt(2 * middles), sigmas), ((0, 0), (0, 1)))
    gains = np.exp(thetas[:, None, None] * weights)
    means = (masses * gains).sum(axis=-1)
    # Planting supplies what the tilt adds to a typical nearest point.
    typical = (masses.cumsum(axis=1) > 0.6).argmax(axis=1)
    excess = (masses * np.maximum(gains - gains[:, np.arange(_LEVELS), typical, None], 0))[..., :-1] + 1e-300
    chances = excess.sum(axis=-1) / means
    rates = 0.8 * excess.sum(axis=-1) / (excess * middles).sum(axis=-1)

    counts = np.zeros((len(spreads), _LEVELS))
    np.add.at(counts, (np.arange(len(spreads))[:, None], _levels(setting, spreads)), 1)
    logs = np.log(means) @ counts.T
    choices, log_means = softmax(logs, axis=1), logsumexp(logs, axis=1) - np.log(len(spreads))
    totals = ((choices @ counts) * (masses * gains * weights).sum(axis=-1) / means).sum(axis=1)
    rarity = np.maximum.accumulate(thetas * totals - log_means)
    chosen = np.unique(np.minimum(rarity.searchsorted(_DEPTHS**2 / 2), len(thetas) - 1)).tolist()
    return [Tilt(thetas[at], log_means[at], choices[at], chances[at], rates[at]) for at in chosen]


def plant(rng: np.random.Generator, tilt: Tilt, clutter: Hypotheses) -> tuple[Array, Array]:
    """The totals after points of the `clutter` are moved into discs, and the log likelihood ratios.

    Each disc in turn may take the first point that is left. A scene can come about in many ways, so it
    counts only those in which a disc's planted point is the nearest that was left to it.
    """
    setting, spreads, points = clutter.setting, clutter.spreads, clutter.points.copy()
    levels, unaimed = _levels(setting, spreads), _UNAIMED / setting.discs
    aimed = np.minimum(tilt.chances[levels], _MOST_PLANTED) * (1 - unaimed)
    narrow, wide = tilt.rates[levels], 1 / min(setting.cutoff**2 / 2, 1) + _crowding(setting, spreads)
    draws = rng.random(spreads.shape)
    wanted = draws < aimed + unaimed
    taken = np.minimum(wanted.cumsum(axis=1) - wanted, setting.others)
    left = setting.others - taken
    planted = wanted & (left > 0)

    deviations = spreads / np.sqrt(np.where(draws < aimed, narrow, wide))
    places = clutter.centres + deviations[..., None] * rng.standard_normal(clutter.centres.shape)
    points[np.nonzero(planted)[0], taken[planted]] = places[planted]
    scenes = Hypotheses(clutter.coordinates, clutter.basis, points, setting)

    squares = np.where(np.arange(points.shape[1]) < taken[..., None], np.inf, scenes.squares)
    nearest = squares.argmin(axis=2)
    misfit = np.take_along_axis(squares, nearest[..., None], axis=2)[..., 0] / (2 * spreads**2)
    density = aimed * narrow * np.exp(-narrow * misfit) + unaimed * wide * np.exp(-wide * misfit)
    odds = 1 - aimed - unaimed + density * setting.size**2 / (2 * np.pi * spreads**2 * np.maximum(left, 1))
    counted = ~planted | ((nearest == taken) & ((places >= 0) & (places <= setting.size)).all(axis=-1))
    log_ratios = -np.log(np.where(left > 0, odds, 1)).sum(axis=1)
    return scenes.weight(), np.where(counted.all(axis=1), log_ratios, -np.inf)


def _levels(setting: Setting, spreads: Array) -> np.ndarray:
    return np.minimum(np.rint(np.log(spreads / setting.sigma) / np.log(_STEP)), _LEVELS - 1).astype(int)


def _crowding(setting: Setting, spreads: Array) -> Array:
    """The clutter points in an area of 2πσe²."""
    return 2 * np.pi * spreads**2 * setting.others / setting.size**2

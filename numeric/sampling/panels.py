"""Draws from a density that is given only as a formula, through the panels of its integral."""

import functools
from typing import Any

import numpy as np
from numpy.polynomial import legendre

from workings.derivations.errors import InputError
from workings.numeric.evaluation.floats.arrays import Array, Columns
from workings.numeric.evaluation.floats.quadrature import NODES, Quadrature

_CELLS = 1024  # a draw is uniform within its cell, which moves the distribution function by under 1e-6


@functools.cache
def _running_weights() -> Array:
    """For each edge of a panel's cells, what each node's value adds to the mass up to there."""
    antiderivatives = legendre.legint(np.linalg.inv(legendre.legvander(NODES, NODES.size - 1)), lbnd=-1)
    return np.ascontiguousarray(legendre.legval(np.linspace(-1, 1, _CELLS + 1), antiderivatives).T, float)


class PanelSampler:
    """Draws in proportion to an integrand, whose parameters may differ from draw to draw."""

    def __init__(self, integral: Quadrature) -> None:
        self._integral = integral

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        """`size` draws from as much of the integral as its panels hold."""
        panels, shares, _ = self._table
        cells = np.repeat(np.arange(shares.size), rng.multinomial(size, shares))
        rng.shuffle(cells)
        return _within(rng, panels, *np.divmod(cells, _CELLS))

    def marked(self, rng: np.random.Generator, size: int, columns: Columns) -> tuple[Array, Any]:
        """Draws under each row of `columns`, and which of them stand for the mass beyond the last panel."""
        if not columns:
            return self.draw(rng, size), rng.random(size) > self._table[2]
        draws, held = [], []
        for panels, mass, *_ in self._integral.batches(columns, size, extrapolate=False):
            draws.append(_one_a_row(rng, _sound(panels, mass), mass.size))
            held.append(np.bincount(panels["row"], panels["mass"], mass.size) / mass)
        return np.concatenate(draws), rng.random(size) > np.concatenate(held)

    @functools.cached_property
    def _table(self) -> tuple[Any, Array, float]:
        ((panels, mass, *_),) = self._integral.batches({}, 1, extrapolate=False)
        panels = _sound(panels, mass)
        cells = np.diff(panels["values"] @ _running_weights().T).clip(0)
        masses = (cells * (panels["end"] - panels["start"])[:, None]).ravel()
        return panels, masses / masses.sum(), float(panels["mass"].sum() / mass[0])


def _sound(panels: Any, mass: Array) -> Any:
    if not (np.all(mass > 0) and np.all(mass < np.inf)) or np.any(
        panels["mass"] < -1e-9 * mass[panels["row"]]
    ):
        raise InputError("a density is negative, is not real, or has no finite mass on its range")
    return panels[panels["mass"] > 1e-18 * mass[panels["row"]]]


def _one_a_row(rng: np.random.Generator, panels: Any, rows: int) -> Array:
    # In a race of exponential clocks, each wins in proportion to its rate.
    order = np.lexsort((rng.standard_exponential(panels.size) / panels["mass"], panels["row"]))
    winners = order[np.searchsorted(panels["row"][order], np.arange(rows))]
    values, target = panels["values"][winners], rng.random(rows)
    target *= values @ _running_weights()[-1]
    cells = np.zeros(rows, int)
    for step in _CELLS >> np.arange(1, _CELLS.bit_length()):
        cells += step * (np.vecdot(values, _running_weights()[cells + step]) <= target)
    return _within(rng, panels, winners, cells)


def _within(rng: np.random.Generator, panels: Any, chosen: Any, cells: Any) -> Array:
    start, step = panels["way"] * panels["start"], panels["way"] * (panels["end"] - panels["start"]) / _CELLS
    distance = np.exp(start[chosen] + step[chosen] * (cells + rng.random(cells.size)))
    return panels["anchor"][chosen] + panels["reach"][chosen] * distance

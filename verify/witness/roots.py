"""Solve an equation for one symbol, at every point at once."""

from typing import Any

import numpy as np
from sympy import Basic

from workings.derivations.errors import Unreadable
from workings.numeric.evaluation.floats.screen import Screen

STEPS = 16


def root(residual: Basic, unknown: Basic, screen: Screen) -> Any:
    """A value at which `residual` is 0, by the secant method; NaN where none is found."""

    def at(x: Any) -> Any:
        return screen.at(residual, unknown, x) + 0 * x

    old = screen.value(unknown)
    new = old * 1.05
    before, now = at(old), at(new)
    start = abs(before)
    if not np.any(start > 0):
        raise Unreadable("the equation holds anyway")
    done = np.zeros(len(old), bool)
    for _ in range(STEPS):
        step = np.where(done | (now == 0), 0.0, now * (new - old) / (now - before))
        following = at(new - step)
        for _ in range(3):  # a step out of the domain is shortened
            lost = np.isfinite(step) & ~np.isfinite(following)
            if not lost.any():
                break
            step = np.where(lost, step / 4, step)
            following = at(new - step)
        old, before, new, now = new, now, new - step, following
        done |= abs(step) <= 1e-12 * abs(new)
        if (done | ~np.isfinite(now)).all():
            break
    return np.where(done & (abs(now) < 1e-9 * start) & (abs(new) > 1e-8), new, np.nan)

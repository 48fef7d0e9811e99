"""Solve an equation for one symbol, at every point at once."""

import numpy as np

from workings.derivations.formulas.latex.tree import Node, Unreadable
from workings.verify.documents.evaluation.arrays import Scope
from workings.verify.documents.evaluation.points import Array

STEPS = 16


def root(residual: Node, unknown: str, scope: Scope) -> Array:
    """A value at which `residual` is 0, by the secant method; NaN where none is found."""

    def at(x: Array) -> Array:
        return scope.inner({unknown: x}).value(residual) + 0 * x

    old = scope.points.values(unknown)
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
    return np.where(done & (abs(now) < 1e-9 * start) & (abs(new) > 1e-12), new, np.nan)

"""Functions with corners or jumps: sizes, signs, roundings and ranks."""

import math
from collections.abc import Iterable
from functools import partial, reduce
from itertools import combinations
from typing import Any

from flint import acb, fmpq
from sympy import Expr, pi, sin

from workings.derivations.formulas import multiprecision
from workings.derivations.formulas.balls import (
    ONE,
    ZERO,
    Unknown,
    Unreachable,
    Value,
    ball,
    divide,
    floor,
    multiply,
    settled,
    sign,
    subtract,
)
from workings.derivations.formulas.functions.record import (
    Record,
    Regularity,
    as_argument,
    by_numpy,
    flagged,
    folded,
    np,
)
from workings.derivations.formulas.multiprecision import mp, snapped
from workings.derivations.formulas.relations import unequal

_jumping = partial(Record, regularity=Regularity.JUMPING)
_kinked = partial(Record, regularity=Regularity.KINKED)
_floor = snapped(mp.floor)


def _ties(*values: Expr) -> Iterable[Expr]:
    return [a - b for a, b in combinations(values, 2)]


def _integers(x: Expr, period: Any = 1) -> Iterable[Expr]:
    return (sin(pi * x / period),)


def _larger(side: int, a: Value, b: Value) -> Value:
    try:
        return a if a is b or side * sign(subtract(a, b)) >= 0 else b
    except Unknown:
        return settled(side * (side * ball(a)).max(side * ball(b)))


def _extreme(name: str, side: int) -> Record:
    floats, pick = by_numpy(f"{name.lower()}imum"), getattr(acb, f"real_{name.lower()}")
    return _kinked(
        name,
        folded(floats),
        folded(partial(_larger, side)),
        lambda *values: max(values) if side > 0 else min(values),
        kinks=_ties,
        holomorphic=lambda analytic, *values: reduce(lambda a, b: pick(a, b, analytic), values),
        rises=True,
        spellings=(name.lower(),),
    )


def _ranked_balls(rank: Value, *values: Value) -> Value:
    if not all(isinstance(value, fmpq) for value in values):
        raise Unreachable
    return sorted(values)[int(rank.p) - 1]


RECORDS = (
    _kinked("Abs", abs, abs, abs, holomorphic=flagged("real_abs"), span=(0, math.inf), spellings=("abs",)),
    _extreme("Min", -1),
    _extreme("Max", 1),
    _kinked(
        "OrderStatistic",
        lambda rank, *values: np.sort(np.broadcast_arrays(*values), axis=0)[int(rank) - 1],
        _ranked_balls,
        lambda rank, *values: sorted(values)[int(rank) - 1],
        kinks=lambda rank, *values: _ties(*values),
        rises=True,
    ),
    _jumping(
        "sign",
        by_numpy("sign"),
        lambda x: fmpq(sign(x)),
        mp.sign,
        holomorphic=flagged("real_sgn"),
        sign=as_argument,
        rises=True,
        span=(-1, 1),
        accuracy=0,
        spellings=("sgn",),
    ),
    _jumping(
        "Heaviside",
        lambda x, middle=0.5: np.heaviside(x, middle),
        lambda x, middle=ONE / 2: (middle, ONE, ZERO)[sign(x)],
        lambda x, middle=0.5: mp.mpf(x > 0) if x else mp.mpf(middle),
        kinks=lambda x, *middle: (x,),
        holomorphic=flagged("real_heaviside"),
        span=(0, 1),
    ),
    _jumping(
        "KroneckerDelta",
        lambda i, j: np.equal(i, j).astype(float),
        lambda i, j: ZERO if sign(subtract(i, j)) else ONE,
        lambda i, j: mp.zero if multiprecision.add(i, -j) else mp.one,
        kinks=_ties,
        span=(0, 1),
    ),
    _jumping(
        "floor",
        by_numpy("floor"),
        floor,
        _floor,
        kinks=_integers,
        holomorphic=flagged("real_floor"),
        rises=True,
        accuracy=0,
    ),
    _jumping(
        "ceiling",
        by_numpy("ceil"),
        lambda x: -floor(-x),
        snapped(mp.ceil),
        kinks=_integers,
        holomorphic=flagged("real_ceil"),
        rises=True,
        accuracy=0,
        spellings=("ceil",),
    ),
    _jumping(
        "frac",
        lambda x: x - np.floor(x),
        lambda x: subtract(x, floor(x)),
        lambda x: multiprecision.add(x, -_floor(x)),
        kinks=_integers,
        holomorphic=lambda analytic, z: z - z.real_floor(analytic),
        span=(0, 1),
    ),
    _jumping(
        "Mod",
        by_numpy("mod"),
        lambda x, period: subtract(x, multiply(period, floor(divide(x, period)))),
        lambda x, period: multiprecision.add(x, -period * _floor(x / period)),
        lambda x, period: unequal(period),
        kinks=_integers,
        holomorphic=lambda analytic, z, period: z - period * (z / period).real_floor(analytic),
        spellings=("mod",),
    ),
)

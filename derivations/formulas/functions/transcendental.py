"""The exponential, the logarithm, and the circular and hyperbolic functions with their inverses."""

import math
from collections.abc import Callable
from typing import Any

from flint import arb
from sympy import And, Basic, Expr, cos, sin

from workings.derivations.formulas.balls import ONE, power
from workings.derivations.formulas.functions.record import (
    Form,
    Record,
    Regularity,
    as_argument,
    at_one,
    by_arb,
    by_numpy,
    entire,
    meromorphic,
    nowhere,
    np,
    off_cut,
    positive,
)
from workings.derivations.formulas.multiprecision import mp, snapped
from workings.derivations.formulas.relations import above, at_least, at_most, below, unequal

_sin, _cos = snapped(mp.sin), snapped(mp.cos)


def _quotient(name: str, floats: Form, mpmath: Form, divisor: Callable[[Expr], Expr]) -> Record:
    """A function whose poles are the zeros of `divisor`."""
    balls = by_arb(name, None if divisor is cos else lambda x: x == 0)
    return Record(
        name,
        floats,
        balls,
        mpmath,
        lambda x: unequal(divisor(x)),
        kinks=lambda x: (divisor(x),),
        holomorphic=meromorphic(name),
    )


def _inverse(name: str, undefined: Form, domain: Callable[[Expr], Basic], clear: Form, **more: Any) -> Record:
    """An inverse function whose domain ends at -1 or 1."""
    return Record(
        name,
        by_numpy(name),
        by_arb(name, undefined),
        snapped(getattr(mp, name)),
        domain,
        kinks=at_one,
        holomorphic=off_cut(name, clear),
        spellings=(f"arc{name[1:]}",),
        **more,
    )


def _odd_inverse(name: str, **more: Any) -> Record:
    """An inverse function of the whole line, whose cuts lie on the imaginary axis."""
    return Record(
        name,
        by_numpy(name),
        by_arb(name),
        getattr(mp, name),
        kinks=nowhere,
        holomorphic=off_cut(name, lambda z: abs(z.imag) < 1 or not z.real.contains(0)),
        sign=as_argument,
        rises=True,
        spellings=(f"arc{name[1:]}",),
        **more,
    )


def _of_reciprocal(name: str, other: Record, domain: Callable[[Expr], Basic]) -> Record:
    """f(1/x), as asec is acos of the reciprocal."""
    return Record(
        name,
        lambda x: getattr(np, other.name)(1 / x),
        lambda x: other.balls(power(x, -ONE)),
        lambda x: other.mpmath(1 / x),
        domain,
        kinks=at_one,
    )


def _closed(x: Expr) -> Basic:
    return And(at_least(x, -1), at_most(x, 1))


def inside_one(x: Expr) -> Basic:
    """The condition -1 < x < 1."""
    return And(above(x, -1), below(x, 1))


def _between_cuts(z: Any) -> bool:
    return bool(abs(z.real) < 1)


_HALF_TURN = (-math.pi / 2, math.pi / 2)
_ASIN = _inverse("asin", lambda x: abs(x) > 1, _closed, _between_cuts, sign=as_argument, span=_HALF_TURN)
_ACOS = _inverse("acos", lambda x: abs(x) > 1, _closed, _between_cuts, span=(0, math.pi))
_ATANH = _inverse("atanh", lambda x: abs(x) >= 1, inside_one, _between_cuts)
_ATAN = _odd_inverse("atan", span=_HALF_TURN)

RECORDS = (
    entire("exp", by_numpy("exp"), mp.exp, sign=positive, rises=True, span=(0, math.inf)),
    Record(
        "log",
        by_numpy("log"),
        by_arb("log", lambda x: x <= 0),
        snapped(mp.log),
        above,
        holomorphic=off_cut("log"),
        sign=lambda x: x - 1,
        rises=True,
        spellings=("ln",),
    ),
    entire("sin", by_numpy("sin"), _sin, span=(-1, 1)),
    entire("cos", by_numpy("cos"), _cos, span=(-1, 1)),
    entire("sinc", lambda x: np.where(x == 0, 1.0, np.sin(x) / x), mp.sinc, span=(-1, 1)),
    _quotient("tan", by_numpy("tan"), lambda x: _sin(x) / _cos(x), cos),
    _quotient("cot", lambda x: 1 / np.tan(x), lambda x: _cos(x) / _sin(x), sin),
    _quotient("sec", lambda x: 1 / np.cos(x), lambda x: 1 / _cos(x), cos),
    _quotient("csc", lambda x: 1 / np.sin(x), lambda x: 1 / _sin(x), sin),
    entire("sinh", by_numpy("sinh"), mp.sinh, sign=as_argument, rises=True),
    entire("cosh", by_numpy("cosh"), mp.cosh, sign=positive, span=(1, math.inf)),
    entire("tanh", by_numpy("tanh"), mp.tanh, sign=as_argument, rises=True, span=(-1, 1)),
    entire("sech", lambda x: 1 / np.cosh(x), mp.sech, sign=positive, span=(0, 1)),
    _quotient("coth", lambda x: 1 / np.tanh(x), mp.coth, as_argument),
    _quotient("csch", lambda x: 1 / np.sinh(x), mp.csch, as_argument),
    _ASIN,
    _ACOS,
    _ATAN,
    _ATANH,
    _odd_inverse("asinh"),
    _inverse("acosh", lambda x: x < 1, lambda x: at_least(x, 1), lambda z: z.real > 1),
    _of_reciprocal("asec", _ACOS, lambda x: at_least(x**2, 1)),
    _of_reciprocal("acsc", _ASIN, lambda x: at_least(x**2, 1)),
    _of_reciprocal("acoth", _ATANH, lambda x: above(x**2, 1)),
    Record(
        "acot",
        lambda x: np.atan(1 / (x + 0.0)),  # 1/-0.0 would be -∞
        lambda x: arb.pi() / 2 if x == 0 else _ATAN.balls(power(x, -ONE)),
        mp.acot,
        regularity=Regularity.JUMPING,
        span=_HALF_TURN,
    ),
)

"""Functions that are only other names, written out in a few basic ones."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy
from sympy import (
    Eq,
    Expr,
    Piecewise,
    S,
    acos,
    asin,
    binomial,
    cos,
    erf,
    exp,
    floor,
    gamma,
    log,
    pi,
    polygamma,
    sign,
    sin,
    sqrt,
    uppergamma,
)

_HIGHEST_ORDER = 8
_PHI = (1 + sqrt(5)) / 2


def _bessel(kind: str, order: Expr, x: Expr) -> Expr | None:
    """Orders that differ by whole numbers come down to two, and half-whole ones are elementary."""
    function, shift = getattr(sympy, f"bessel{kind}"), order.as_coeff_Add()[0]
    if not x.is_positive or not shift.is_Rational or abs(shift) > _HIGHEST_ORDER:
        return None
    if order in (S.Half, -S.Half):
        waves = {"j": (sin(x), cos(x)), "y": (-cos(x), sin(x)), "i": (sympy.sinh(x), sympy.cosh(x))}
        return sqrt(2 / (pi * x)) * (pi * exp(-x) / 2 if kind == "k" else waves[kind][bool(order < 0)])
    if -1 < shift <= 1:
        return None
    way = 1 if shift > 0 else -1
    near, far = (function(order - way * i, x) for i in (1, 2))
    step = 2 * (order - way) / x * near
    return {"i": far - way * step, "k": far + way * step}.get(kind, step - far)


# Each holds wherever the function on the left is defined.
_MEANINGS: dict[str, Callable[..., Expr | None]] = {
    "tan": lambda x: sin(x) / cos(x),
    "cot": lambda x: cos(x) / sin(x),
    "sec": lambda x: 1 / cos(x),
    "csc": lambda x: 1 / sin(x),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "tanh": lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1),
    "coth": lambda x: (exp(2 * x) + 1) / (exp(2 * x) - 1),
    "sech": lambda x: 2 / (exp(x) + exp(-x)),
    "csch": lambda x: 2 / (exp(x) - exp(-x)),
    "asinh": lambda x: log(x + sqrt(x**2 + 1)),
    "acosh": lambda x: log(x + sqrt(x**2 - 1)),
    "atanh": lambda x: (log(1 + x) - log(1 - x)) / 2,
    "acoth": lambda x: log((x + 1) / (x - 1)) / 2,
    "acos": lambda x: pi / 2 - asin(x),
    "asec": lambda x: acos(1 / x),
    "acsc": lambda x: asin(1 / x),
    "erfc": lambda x: 1 - erf(x),
    "ceiling": lambda x: -floor(-x, evaluate=False),
    "frac": lambda x: x - floor(x),
    "Mod": lambda x, period: x - period * floor(x / period),
    "Heaviside": lambda x, at_zero=S.Half: (1 + sign(x)) / 2 + (at_zero - S.Half) * (1 - sign(x) ** 2),
    "KroneckerDelta": lambda i, j: Piecewise((1, Eq(i, j)), (0, True)),
    "factorial": lambda n: gamma(n + 1),
    "beta": lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    "betainc": lambda a, b, x, y: (y - x) * sympy.beta(a, b) if {x, y} <= {0, 1} else None,
    "lowergamma": lambda a, x: gamma(a) - uppergamma(a, x),
    "uppergamma": lambda a, x: gamma(a) if x == 0 else None,
    "digamma": lambda x: polygamma(0, x),
    **{f"bessel{kind}": partial(_bessel, kind) for kind in "ijky"},
    "catalan": lambda n: binomial(2 * n, n) / (n + 1),
    "fibonacci": lambda n, x=None: None if x or not n.is_integer else (_PHI**n - (-_PHI) ** -n) / sqrt(5),
    "lucas": lambda n: _PHI**n + (-_PHI) ** -n if n.is_integer else None,
    "GoldenRatio": lambda: _PHI,
}


def elementary(node: Any) -> Expr | None:
    """The same value in more basic functions, or None if this function is a basic one."""
    meaning = _MEANINGS.get(type(node).__name__)
    found = meaning(*node.args) if meaning else None
    return None if found is None or found.has(node) else found

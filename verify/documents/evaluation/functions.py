"""The known functions, each for arrays, for high precision and for SymPy."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import sympy
from mpmath import mp

from workings.verify.documents.evaluation.points import Array


class Function(NamedTuple):
    """One function in three kinds of arithmetic."""

    arrays: Callable[..., Any]
    precise: Callable[..., Any]
    symbolic: Callable[..., Any]


def _special() -> Any:
    from scipy import special  # a third of a second, which most documents never need

    return special


def _snapped(wave: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """sin or cos, exactly 0 at the float nearest to a root."""

    def snapped(x: Array) -> Array:
        value = wave(x)
        return np.where(abs(value) < 1e-15 * abs(x), 0.0, value)

    return snapped


def _named(name: str, arrays: Callable[..., Any]) -> tuple[str, Function]:
    return name, Function(arrays, getattr(mp, name), getattr(sympy, name))


def _root(x: Array, degree: Array) -> Array:
    return np.where(degree % 2 == 1, np.sign(x) * abs(x) ** (1 / degree), x ** (1 / degree))


_sin, _cos = _snapped(np.sin), _snapped(np.cos)
FUNCTIONS: dict[str, Function] = dict(
    [
        *(
            _named(name, getattr(np, name))
            for name in ("exp", "sqrt", "sinh", "cosh", "tanh", "floor", "sign")
        ),
        *(_named(name, getattr(np, name)) for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")),
        _named("sin", _sin),
        _named("cos", _cos),
        _named("tan", lambda x: _sin(x) / _cos(x)),
        _named("cot", lambda x: _cos(x) / _sin(x)),
        _named("sec", lambda x: 1 / _cos(x)),
        _named("csc", lambda x: 1 / _sin(x)),
        _named("coth", lambda x: 1 / np.tanh(x)),
        _named("sech", lambda x: 1 / np.cosh(x)),
        _named("csch", lambda x: 1 / np.sinh(x)),
        _named("ln", np.log),
        _named("erf", lambda x: _special().erf(x)),
        _named("erfc", lambda x: _special().erfc(x)),
        _named("erfinv", lambda x: _special().erfinv(x)),
        _named("gamma", lambda x: _special().gamma(x)),
        _named("digamma", lambda x: _special().digamma(x)),
        _named("zeta", lambda x: _special().zeta(x)),
        _named("beta", lambda a, b: _special().beta(a, b)),
        _named("binomial", lambda n, k: _special().binom(n, k)),
        _named("factorial", lambda n: _special().gamma(n + 1)),
    ]
)
FUNCTIONS |= {
    "pi": Function(lambda: np.float64(np.pi), lambda: +mp.pi, lambda: sympy.pi),
    "e": Function(lambda: np.float64(np.e), lambda: +mp.e, lambda: sympy.E),
    "i": Function(lambda: np.complex128(1j), lambda: mp.j, lambda: sympy.I),
    "infinity": Function(lambda: np.float64(np.inf), lambda: mp.inf, lambda: sympy.oo),
    "abs": Function(np.abs, abs, sympy.Abs),
    # Of a matrix with one row and one column:
    "identity": Function(lambda: np.float64(1), lambda: mp.one, lambda: sympy.Symbol("I")),
    "norm": Function(np.abs, abs, sympy.Abs),
    **{
        name: Function(np.asarray, mp.convert, sympy.Function(name)) for name in ("transpose", "trace", "det")
    },
    "ceiling": Function(np.ceil, mp.ceil, sympy.ceiling),
    "min": Function(lambda *x: np.min(np.broadcast_arrays(*x), axis=0), min, sympy.Min),
    "max": Function(lambda *x: np.max(np.broadcast_arrays(*x), axis=0), max, sympy.Max),
    "root": Function(_root, lambda x, n: mp.sign(x) * abs(x) ** (1 / n), sympy.root),
    "logistic": Function(lambda x: 1 / (1 + np.exp(-x)), mp.sigmoid, lambda x: 1 / (1 + sympy.exp(-x))),
    "normal distribution": Function(
        lambda x: _special().ndtr(x), mp.ncdf, lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2
    ),
    "normal density": Function(
        lambda x: np.exp(-x * x / 2) / np.sqrt(2 * np.pi),
        mp.npdf,
        lambda x: sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi),
    ),
    "lower gamma": Function(
        lambda a, x: _special().gammainc(a, x) * _special().gamma(a),
        lambda a, x: mp.gammainc(a, 0, x),
        sympy.lowergamma,
    ),
    "upper gamma": Function(
        lambda a, x: _special().gammaincc(a, x) * _special().gamma(a), mp.gammainc, sympy.uppergamma
    ),
    "incomplete beta": Function(
        lambda x, a, b: _special().betainc(a, b, x) * _special().beta(a, b),
        lambda x, a, b: mp.betainc(a, b, 0, x),
        lambda x, a, b: sympy.betainc(a, b, 0, x),
    ),
}

"""How each named distribution is drawn. These recipes share nothing with the derived densities."""

from collections.abc import Callable
from typing import Any

import numpy as np

# `draw(name, *parameters)` gives values from the method of that name of NumPy's generator.
Draw = Callable[..., Any]


def _positive(parameter: Any) -> Any:
    if not np.all(parameter > 0):
        raise ValueError("it needs a positive parameter")
    return parameter


def _whole(parameter: Any) -> Any:
    if not np.all(parameter == np.round(parameter)):
        raise ValueError("it needs a whole number")
    return np.asarray(parameter).astype(np.int64)


def _between(lower: Any, upper: Any, share: Any) -> Any:
    if not np.all(upper >= lower):
        raise ValueError("its lower end is above its upper end")
    return lower + (upper - lower) * share


def _triangular(draw: Draw, a: Any, b: Any, c: Any) -> Any:
    u, mode = draw("random"), (c - a) / (b - a)
    return _between(a, b, np.where(u < mode, np.sqrt(u * mode), 1 - np.sqrt((1 - u) * (1 - mode))))


def _binomial(draw: Draw, n: Any, p: Any, success: Any = 1.0, failure: Any = 0.0) -> Any:
    count = draw("binomial", _whole(n), p)
    return count * success + (n - count) * failure


def _one_of(draw: Draw, *values: Any) -> Any:
    place = np.minimum(draw("random") * len(values), len(values) - 1).astype(int)
    table = np.array(np.broadcast_arrays(*values))
    return table[place] if table.ndim == 1 else table[place, np.arange(place.size)]


def _gamma(draw: Draw, shape: Any) -> Any:
    return draw("standard_gamma", _positive(shape))


def _exponential(draw: Draw) -> Any:
    return draw("standard_exponential")


RECIPES: dict[str, Callable[..., Any]] = {
    "Arcsin": lambda d, a, b: _between(a, b, np.sin(np.pi / 2 * d("random")) ** 2),
    "Beta": lambda d, a, b: d("beta", a, b),
    "BetaPrime": lambda d, a, b: _gamma(d, a) / _gamma(d, b),
    "Cauchy": lambda d, x0, gamma: x0 + _positive(gamma) * d("standard_cauchy"),
    "Chi": lambda d, k: np.sqrt(2 * _gamma(d, k / 2)),
    "ChiSquared": lambda d, k: 2 * _gamma(d, k / 2),
    "Erlang": lambda d, k, rate: _gamma(d, k) / _positive(rate),
    "Exponential": lambda d, rate: _exponential(d) / _positive(rate),
    "FDistribution": lambda d, d1, d2: d("f", d1, d2),
    "Frechet": lambda d, a, s, m: m + _positive(s) * _exponential(d) ** (-1 / _positive(a)),
    "Gamma": lambda d, k, theta: _gamma(d, k) * _positive(theta),
    "GammaInverse": lambda d, a, b: _positive(b) / _gamma(d, a),
    "Gompertz": lambda d, b, eta: np.log1p(_exponential(d) / _positive(eta)) / _positive(b),
    "Gumbel": lambda d, beta, mu: mu - _positive(beta) * np.log(_exponential(d)),
    "Kumaraswamy": lambda d, a, b: (-np.expm1(-_exponential(d) / _positive(b))) ** (1 / _positive(a)),
    "Laplace": lambda d, mu, b: mu + _positive(b) * d("laplace"),
    "Logistic": lambda d, mu, s: mu + _positive(s) * d("logistic"),
    "LogLogistic": lambda d, alpha, beta: _positive(alpha) * np.exp(d("logistic") / _positive(beta)),
    "LogNormal": lambda d, mu, sigma: np.exp(mu + _positive(sigma) * d("standard_normal")),
    "Lomax": lambda d, alpha, scale: _positive(scale) * np.expm1(_exponential(d) / _positive(alpha)),
    "Maxwell": lambda d, a: _positive(a) * np.sqrt(2 * _gamma(d, 1.5)),
    "Nakagami": lambda d, mu, omega: np.sqrt(_positive(omega) / mu * _gamma(d, mu)),
    "NoncentralChiSquared": lambda d, k, rate: 2 * _gamma(d, k / 2 + d("poisson", rate / 2)),
    "Normal": lambda d, mu, sigma: mu + _positive(sigma) * d("standard_normal"),
    "Pareto": lambda d, xm, alpha: _positive(xm) * np.exp(_exponential(d) / _positive(alpha)),
    "PowerFunction": lambda d, alpha, a, b: _between(a, b, d("random") ** (1 / _positive(alpha))),
    "Rayleigh": lambda d, sigma: _positive(sigma) * np.sqrt(2 * _exponential(d)),
    "Reciprocal": lambda d, a, b: np.exp(_between(np.log(_positive(a)), np.log(b), d("random"))),
    "Rice": lambda d, nu, sigma: np.hypot(
        nu + _positive(sigma) * d("standard_normal"), sigma * d("standard_normal")
    ),
    "StudentT": lambda d, nu: d("standard_t", nu),
    "Triangular": _triangular,
    "Uniform": lambda d, a, b: _between(a, b, d("random")),
    "Wald": lambda d, mean, shape: d("wald", mean, shape),
    "Weibull": lambda d, scale, shape: _positive(scale) * _exponential(d) ** (1 / _positive(shape)),
    "WignerSemicircle": lambda d, radius: _positive(radius) * (2 * d("beta", 1.5, 1.5) - 1),
    "Bernoulli": lambda d, *parameters: _binomial(d, 1, *parameters),
    "Binomial": _binomial,
    "Die": lambda d, sides: np.minimum(np.floor(d("random") * _whole(_positive(sides))) + 1, sides),
    "DiscreteUniform": _one_of,
    "Geometric": lambda d, p: d("geometric", p),
    "Hypergeometric": lambda d, total, m, n: d("hypergeometric", _whole(m), _whole(total - m), _whole(n)),
    "NegativeBinomial": lambda d, r, p: d("negative_binomial", r, p),
    "Poisson": lambda d, rate: d("poisson", rate),
    "Rademacher": lambda d: np.where(d("random") < 0.5, -1.0, 1.0),
}

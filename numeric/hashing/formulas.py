"""The derived formulas that the searches evaluate in their inner loops. They keep float32."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy.special import gammaln
from sympy import Expr, Symbol, expand_log, gamma, lambdify, log, loggamma

from workings.derivations.hashing import evidence, projection
from workings.derivations.hashing import premises as given
from workings.numeric.hashing.geometry import Array


@cache
def _compiled(formula: Expr, *symbols: Symbol) -> Callable[..., Any]:
    return lambdify(symbols, formula, "numpy")


def spread(sigma: float, alpha: Array, beta: Array) -> Array:
    """σe of the point with affine coordinates (α, β)."""
    return _compiled(projection.spread(), given.sigma, given.alpha, given.beta)(sigma, alpha, beta)


def weight(r: Array, sigma_e: Array | float) -> Array:
    """The paper's weight for a point at the distance r, before the cut-off."""
    return _compiled(given.WEIGHT, given.r, given.sigma_e)(r, sigma_e)


def disc_ratio(found: Array | float, density: Array | float, occlusion: float, cutoff: float) -> Array:
    """The likelihood ratio of a disc whose points weigh `found`, among clutter of the given density."""
    return _ratio_at(occlusion, cutoff)(found, density)


@cache
def _ratio_at(occlusion: float, cutoff: float) -> Callable[..., Any]:
    ratio = projection.disc_ratio().subs({given.c: occlusion, given.k: cutoff}).evalf()
    return _compiled(ratio, projection.found, projection.rho)


def bounded_radius(sigma: float, cutoff: float, alpha: Array, beta: Array) -> Array:
    """The radius of a disc in the bounded model."""
    symbols = given.sigma, given.k, given.alpha, given.beta
    return _compiled(given.BOUNDED_RADIUS, *symbols)(sigma, cutoff, alpha, beta)


def log_residual_density(h: Any, u: Any) -> Any:
    """The log density of the standardised residuals of h pairs, whose squares add up to 2u."""
    return _logarithm(evidence.RESIDUAL_DENSITY)(h, u)


def log_tail_factor(h: Any) -> Any:
    """The log of the factor that a fit to h + 3 pairs gains on Markov's bound."""
    return _logarithm(evidence.tail_factor().formula)(h, 0)


@cache
def _logarithm(formula: Expr) -> Callable[..., Any]:
    expanded = expand_log(log(formula), force=True).subs(log(gamma(evidence.h)), loggamma(evidence.h))
    return lambdify((evidence.h, evidence.u), expanded, [{"loggamma": gammaln, "log": np.log}, "math"])

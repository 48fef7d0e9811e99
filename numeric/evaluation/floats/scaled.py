"""Estimates with a power of two kept apart, for products such as x^500*exp(-x)/500!.

Each factor leaves the range of a float while the product stays within it. Logarithms would also do,
but they lose a digit more.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import sympy

from workings.derivations.formulas.functions.record import EPS, SCIPY_ACCURACY, special
from workings.numeric.evaluation.balls.nearest import nearest
from workings.numeric.evaluation.floats import rounding
from workings.numeric.evaluation.floats.rounding import Estimate

_LN2 = math.log(2)
_VAGUE = 0.01  # beyond this relative error, only a bound on the size is kept
_FARTHEST = 2.0**50  # powers up to this add up exactly
_LARGEST_ORDER = 1e4  # SciPy's incomplete gamma function loses digits as its order grows
_TERMS, _MOST_TERMS = 64, 2**14


class Scaled(NamedTuple):
    """`value` times 2^`power`, which is off by about `error` times 2^`power` at most."""

    value: Any
    error: Any
    power: Any = 0.0


def estimate(formula: Any, plain: Callable[[Any], Estimate]) -> Estimate:
    """A formula's value, which is nan if it overflows itself. `plain` estimates any part of it in floats."""
    value, error = _shifted(_value(formula, plain), 0.0)
    return rounding.guarded(Estimate(value, 0.0, error))


def power_of(formula: Any, plain: Callable[[Any], Estimate]) -> Any:
    """The binary logarithm of a formula's size."""
    value, _, power = _value(formula, plain)
    return np.log2(np.abs(value)) + power


def _value(node: Any, plain: Callable[[Any], Estimate]) -> Scaled:
    if _is_constant(node):
        return _constant(node)
    if node.is_Mul or node.is_Add:
        return (product if node.is_Mul else total)([_value(part, plain) for part in node.args])
    if node.is_Pow:
        return raised(_value(node.base, plain), plain(node.exp))
    if isinstance(node, sympy.exp):
        return exponential(plain(node.exp))
    if isinstance(node, sympy.hyper) and all(part.is_Rational for part in (*node.ap, *node.bq)):
        return hypergeometric(list(map(float, node.ap)), list(map(float, node.bq)), plain(node.argument))
    if isinstance(node, sympy.betainc) and node.args[2] == 0 and _is_constant(sympy.Tuple(*node.args[:2])):
        a, b, _, x = node.args
        return product([beta_share(*map(plain, (a, b, x))), _constant(sympy.beta(a, b, evaluate=False))])
    found = of(plain(node))
    if not (overflows := ~np.isfinite(found.value + found.error)).any():
        return found
    return _where(overflows, _by_gamma(node, plain), found)


def _by_gamma(node: Any, plain: Callable[[Any], Estimate]) -> Scaled:
    """A function that is made of gamma functions. Any other is nan."""
    if isinstance(node, sympy.gamma | sympy.factorial):
        return gamma(plain(node.args[0] + int(isinstance(node, sympy.factorial))))
    if isinstance(node, sympy.binomial):
        n, k = node.args
        top, *bottom = (gamma(plain(part + 1)) for part in (n, k, n - k))
        return product([top, raised(product(bottom), Estimate(-1.0))])
    if isinstance(node, sympy.lowergamma | sympy.uppergamma):
        share = gamma_share(plain(node.args[0]), plain(node.args[1]), isinstance(node, sympy.uppergamma))
        return product([share, _value(sympy.gamma(node.args[0], evaluate=False), plain)])
    return Scaled(math.nan, math.nan)


@functools.lru_cache(4096)
def _is_constant(node: Any) -> bool:
    return not node.free_symbols


@functools.lru_cache(1024)
def _constant(node: Any) -> Scaled:
    if 1e-300 < abs(value := nearest(node, {})) < math.inf or node == 0:
        return of(Estimate(np.float64(value), 0.0 if node.is_Integer and abs(value) < 2**53 else EPS))
    if not math.isfinite(size := nearest(sympy.log(sympy.Abs(node, evaluate=False), evaluate=False), {})):
        return Scaled(0.0, 1.0, -1070.0) if value == 0 else Scaled(math.nan, math.nan)
    power = round(size / _LN2)
    value = nearest(sympy.Mul(node, sympy.Pow(2, -power, evaluate=False), evaluate=False), {})
    return (
        Scaled(value, EPS * abs(value), float(power))
        if abs(power) < _FARTHEST
        else Scaled(math.nan, math.nan)
    )


def _where(condition: Any, one: Scaled, other: Scaled) -> Scaled:
    return Scaled(*(np.where(condition, *parts) for parts in zip(one, other, strict=True)))


def of(found: Estimate) -> Scaled:
    """The same number."""
    return _normal(found.value, 0.0 if (error := found.error()) is None else error, 0.0)


def _normal(value: Any, error: Any, power: Any) -> Scaled:
    shift = np.frexp(np.abs(value) + error)[1]
    return Scaled(np.ldexp(value, -shift), np.ldexp(error, -shift), power + shift)


def _shifted(number: Scaled, power: Any) -> tuple[Any, Any]:
    """The value and its error in units of 2^power."""
    known = np.isfinite(shift := number.power - power)
    shift = np.where(known, np.clip(shift, -5000, 5000), 0).astype(np.int32)
    return np.where(known, np.ldexp(number.value, shift), np.nan), np.ldexp(number.error, shift)


def product(factors: list[Scaled]) -> Scaled:
    """Their product."""
    value, error, power = factors[0]
    for factor in factors[1:]:
        error = error * (np.abs(factor.value) + factor.error) + np.abs(value) * factor.error
        value, power = value * factor.value, power + factor.power
    return _normal(value, error + len(factors) * EPS * np.abs(value), power)


def total(terms: list[Scaled]) -> Scaled:
    """Their sum."""
    powers = (np.where(np.abs(term.value) + term.error == 0, -_FARTHEST, term.power) for term in terms)
    power = functools.reduce(np.maximum, powers)
    values, errors = zip(*(_shifted(term, power) for term in terms), strict=True)
    return _normal(sum(values), sum(errors) + len(terms) * EPS * sum(map(np.abs, values)), power)


def _two_to(first: Any, second: Any, slack: Any) -> Scaled:
    """2^(first + second), where the exponent is in doubt by `slack`."""
    vague = (slack > _VAGUE) | (first + second < -_FARTHEST)
    second = second + np.where(vague, slack, 0)
    wholes = np.rint(first), np.rint(second)
    size, power = np.exp2((first - wholes[0]) + (second - wholes[1])), wholes[0] + wholes[1]
    power = np.where(power > _FARTHEST, np.nan, np.maximum(power, -_FARTHEST))
    return Scaled(np.where(vague, 0, size), size * np.where(vague, 1, 0.7 * slack + 4 * EPS), power)


def exponential(exponent: Estimate) -> Scaled:
    """e to the exponent."""
    error, binary = exponent.error(), exponent.value / _LN2
    return _two_to(binary, 0.0, 2 * EPS * np.abs(binary) + (0.0 if error is None else error / _LN2))


def raised(base: Scaled, exponent: Estimate) -> Scaled:
    """A power, which is nan where it is not real."""
    p, doubt = exponent.value, 0.0 if (error := exponent.error()) is None else error
    size = np.abs(base.value)
    vague = base.error * (np.abs(p) + 1) > _VAGUE * size
    # The logarithm of a number near 1 is small, and so is its rounding error.
    shift = np.frexp((size := size + np.where(vague, np.sign(p) * base.error, 0)) * math.sqrt(0.5))[1]
    near, far = np.log2(np.ldexp(size, -shift)), base.power + shift
    inexact = (np.float32(p) != p) | (np.abs(far) > 2**28)
    slack = EPS * np.abs(p) * (3 * np.abs(near) + inexact * np.abs(far)) + doubt * np.abs(near + far)
    found = _two_to(p * far, p * near, slack + np.where(vague, 0, np.abs(p) * base.error / size / _LN2))
    sign = np.where(base.value < 0, np.where(doubt == 0, np.power(-1.0, p), np.nan), 1.0)
    return Scaled(sign * np.where(vague, 0, found.value), found.error + vague * found.value, found.power)


def gamma(x: Estimate) -> Scaled:
    """Γ(x) for x > 0."""
    value, error = np.where(x.value > 0, special.gammaln(x.value), np.nan), x.error()
    moved = 0.0 if error is None else error * (np.abs(np.log(x.value)) + 1 / x.value)
    return exponential(Estimate(value, 4 * EPS, moved + 8 * EPS))


def gamma_share(order: Estimate, x: Estimate, above: bool) -> Scaled:
    """The share of Γ(order) that an incomplete gamma function is."""
    a, (moved, shifted) = order.value, (0.0 if (e := part.error()) is None else e for part in (order, x))
    share = np.where(
        a <= _LARGEST_ORDER, (special.gammaincc if above else special.gammainc)(a, x.value), np.nan
    )
    logarithm = np.abs(np.log(x.value))
    slope = np.exp((a - 1) * np.log(x.value) - x.value - special.gammaln(a))
    # SciPy forms x^a exp(-x) through logarithms. That factor is about x times the slope.
    lost = 8 * EPS * (a * logarithm + x.value) + moved * (logarithm + np.abs(np.log(a)) + 1 / a)
    return _share(share, lost, 2 * slope * shifted, 1e-290)


def beta_share(first: Estimate, second: Estimate, x: Estimate) -> Scaled:
    """The share of B(first, second) that an incomplete beta function is."""
    a, b, shifted = first.value, second.value, 0.0 if (error := x.error()) is None else error
    low, high = (special.betainc(a, b, np.clip(x.value + way * shifted, 0, 1)) for way in (-1, 1))
    share = np.where(a + b <= _LARGEST_ORDER, special.betainc(a, b, x.value), np.nan)
    lost = 8 * EPS * (a + b - np.log(share + 1e-300))
    return _share(share, lost, np.abs(high - low), 1e-200)


def _share(share: Any, lost: Any, moved: Any, least: float) -> Scaled:
    """SciPy finds the smaller tail. Below `least`, a factor inside its value may have underflowed."""
    error = (SCIPY_ACCURACY + lost) * np.minimum(share, 1 - share) + 8 * EPS * share + moved
    return _normal(share, error + (share < least) * least, 0.0)


def hypergeometric(above: list[float], below: list[float], x: Estimate) -> Scaled:
    """₁F₁ or ₂F₁, where it is a factor times a series of positive terms. Elsewhere it is nan."""
    z, error = np.atleast_1d(x.value), 0.0 if (e := x.error()) is None else e
    if len(below) != 1 or len(above) not in (1, 2):
        return Scaled(z * np.nan, 0.0)
    (c,), a, b = below, min(above), max(above)
    left, right = np.where(z < 0, z, np.nan), np.where(z >= 0, z, np.nan)
    if len(above) == 1:  # Kummer's transformation
        ways = [[_series(above, c, right, error)]]
        ways += [[exponential(Estimate(left, 0.0, error)), _series([c - a], c, -left, error)]]
    else:  # Euler's and Pfaff's
        rest = of(Estimate(1 - z, EPS, error))
        ways = [[_series(above, c, right, error)]]
        if a <= 0:
            ways = [[raised(rest, Estimate(c - a - b, 0.0)), _series([c - a, c - b], c, right, error)]]
        moved = error / (1 - left) ** 2 + 2 * EPS * left / (left - 1)
        first, second = (a, b) if a > 0 and c > b else (b, a)
        ways += [[raised(rest, Estimate(-first)), _series([first, c - second], c, left / (left - 1), moved)]]
    return _where(z >= 0, *map(product, ways))


def _series(above: list[float], c: float, z: Any, error: Any) -> Scaled:
    """The series at z ≥ 0, if its parameters are positive and it settles in time."""
    value, power, counts, term = np.ones(z.size), np.zeros(z.size), np.full(z.size, np.nan), np.ones(z.size)
    reach = _MOST_TERMS / 2 if len(above) == 1 else 1 - 40 / _MOST_TERMS
    rows = np.flatnonzero(z < reach if min(*above, c) > 0 else [])
    for start in range(0, _MOST_TERMS, _TERMS):
        if not rows.size:
            break
        k = np.arange(start, start + _TERMS)
        ratios = math.prod(a + k for a in above) / ((c + k) * (k + 1))
        terms = term[rows, None] * np.cumprod(z[rows, None] * ratios, axis=1)
        value[rows], shift = np.frexp(value[rows] + terms.sum(axis=1))
        term[rows], power[rows] = np.ldexp(terms[:, -1], -shift), power[rows] + shift
        # No later ratio is larger than this, as each of its two parts moves one way.
        end = start + _TERMS
        other = max(1, (min(above) + end) / (end + 1)) if len(above) == 2 else 1 / (end + 1)
        ratio = z[rows] * max(1, (max(above) + end) / (c + end)) * other
        done = (term[rows] < EPS * (1 - ratio)) | ~np.isfinite(value[rows])
        counts[rows[done]], rows = end, rows[~done]
    slope = counts / np.maximum(z, 1e-300)
    return Scaled(value + 0 * counts, value * (8 * EPS * counts + slope * error), power)

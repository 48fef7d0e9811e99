"""The density, tails and quantiles of a named law, as those of a standard law after a change of variable.

Each function gives nan where it cannot vouch for its digits. Those points are left to the law as derived.
Each takes an array, or one NumPy scalar, with which NumPy calculates several times faster.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from sympy import Dummy, Expr, exp, log, loggamma, pi, sqrt, together

from workings.derivations.formulas.functions.record import EPS, special
from workings.derivations.formulas.reading import read
from workings.derivations.laws.distributions import FAMILIES
from workings.derivations.laws.law import Distribution
from workings.numeric.compiled import held, number
from workings.numeric.evaluation.floats.arrays import Array, Floats
from workings.numeric.evaluation.floats.formula import TOLERANCE, prepare
from workings.numeric.evaluation.floats.interpolation import Interpolant

_X = Dummy("x", real=True)
_SAFE = 1e-100  # a value above this has met no underflow on its way
Side = Callable[[Array, bool], Array]


class _Standard(NamedTuple):
    share: Side  # the mass above z, or else below it
    quantile: Side
    slope: Callable[[Array], Any]  # bounds that of the logarithm of the density, and of either share
    density: Callable[[Array], Array]


def _mended(values: Any, rows: Any, mend: Any, *arguments: Any) -> Any:
    """The values with a number, or a function of the arguments, in their place at some rows."""
    if not rows.ndim:
        return values if not rows else mend(*arguments) if arguments else np.float64(mend)
    if rows.any():
        values[rows] = mend(*(argument[rows] for argument in arguments)) if arguments else mend
    return values


def _symmetric(cdf: Any, ppf: Any, slope: Any, density: Any) -> _Standard:
    return _Standard(
        lambda z, above: cdf(-z if above else z),
        lambda q, above: -ppf(q) if above else ppf(q),
        slope,
        density,
    )


def _normal() -> _Standard:
    height = 1 / np.sqrt(2 * np.pi)
    return _symmetric(
        special.ndtr, special.ndtri, lambda z: abs(z) + 1, lambda z: height * np.exp(-0.5 * z * z)
    )


def _logistic() -> _Standard:
    return _symmetric(special.expit, special.logit, lambda z: 1, lambda z: 0.25 / np.cosh(z / 2) ** 2)


def _cauchy() -> _Standard:
    def ppf(q: Array) -> Array:
        return np.sin(np.pi * (q - 0.5)) / np.sin(np.pi * np.minimum(q, 1 - q))

    return _symmetric(
        lambda z: np.atan2(1, -z) / np.pi,
        ppf,
        lambda z: 2 / (1 + np.abs(z)),
        lambda z: 1 / (np.pi * (1 + z * z)),
    )


def _laplace() -> _Standard:
    def cdf(z: Array) -> Array:
        return np.abs((z > 0) - np.exp(-np.abs(z)) / 2)

    def ppf(q: Array) -> Array:
        return np.copysign(np.log(2 * np.minimum(q, 1 - q)), q - 0.5)

    return _symmetric(cdf, ppf, lambda z: 1, lambda z: np.exp(-np.abs(z)) / 2)


def _exponential() -> _Standard:
    return _Standard(
        lambda z, above: np.exp(-z) if above else -np.expm1(-z),
        lambda q, above: -np.log(q) if above else -np.log1p(-q),
        lambda z: 1 + 1 / z,
        lambda z: np.exp(-z),
    )


def _odds() -> _Standard:
    """The law of U/(1 - U) for a uniform U, which keeps the digits at both of its ends."""
    return _Standard(
        lambda z, above: (1 if above else z) / (1 + z),
        lambda q, above: (1 - q) / q if above else q / (1 - q),
        lambda z: 1 / z,
        lambda z: 1 / (1 + z) ** 2,
    )


def _log_power(shape: float, base: Array, excess: Array) -> Array:
    """log((base/shape)^shape), where base = shape + excess. A large shape magnifies any rounding."""
    return shape * (np.log1p(excess / shape) if shape > 1e4 else np.log(base / shape))


def _log_peak(shape: float) -> float:
    """The logarithm of shape^shape exp(-shape)/Γ(shape), whose factors would overflow."""
    return prepare(_X * log(_X) - _X - loggamma(_X)).at({_X: shape})


def _gamma(a: float) -> _Standard:
    def temme(z: Array, above: bool) -> Array:
        d = (z - a) / a
        eta = -np.sqrt(2 * (d - np.log1p(d)))
        terms = 1 / d - 1 / eta + (1 / eta**3 - 1 / d**3 - 1 / d**2 - 1 / (12 * d)) / a
        below = special.ndtr(eta * np.sqrt(a)) - np.exp(-a * eta**2 / 2) / np.sqrt(2 * np.pi * a) * terms
        return 1 - below if above else below

    def share(z: Array, above: bool) -> Array:
        found = (special.gammaincc if above else special.gammainc)(a, z)
        if a <= 1e5:
            return found
        # Here SciPy cuts its series short, and is 4% out at a = 10^7. Temme's expansion takes over.
        return _mended(found, (z > 0) & (z < a - 4.4 * np.sqrt(a)), functools.partial(temme, above=above), z)

    def guess(q: Array, above: bool) -> Array:
        z = (special.gammainccinv if above else special.gammaincinv)(a, q)
        for _ in range(4 if a > 1e5 and not above else 0):  # the inverse has the same fault
            step = 1e-5 * np.sqrt(a)
            here, there = np.log(share(z, above) / q), np.log(share(z + step, above) / q)
            z = z - step * here / (there - here)
        return z

    def density(z: Array) -> Array:
        return np.exp(_log_power(a, z, excess := z - a) - excess + peak) / z

    peak, spread = _log_peak(a), np.sqrt(a) + 1
    return _checked(_Standard(share, guess, lambda z: (abs(z - a) + spread) / z, density))


def _beta_prime(a: float, b: float) -> _Standard:
    peak, spread = _log_peak(a) + _log_peak(b) - _log_peak(a + b), np.sqrt(min(a, b)) + 1
    safe_odds = TOLERANCE / 8 / EPS / (max(a, b) + spread) - 1

    def slope(z: Array) -> Array:
        return (abs(a - b * z) / (1 + z) + spread) / z

    def density(z: Array) -> Array:
        excess, rest = (b * z - a) / (1 + z), (a + b) / (1 + z)
        return np.exp(_log_power(a, rest * z, excess) + _log_power(b, rest, -excess) + peak) / z

    def share(z: Array, above: bool) -> Array:
        first, second, odds = (b, a, 1 / z) if above else (a, b, z)
        found = special.betainc(first, second, odds / (1 + odds))

        def near_one(found: Array, z: Array, odds: Array) -> Array:
            # There the argument has lost digits. The complement is several times slower.
            near = EPS * (1 + odds) * z * slope(z) > TOLERANCE / 8
            return _mended(found, near, lambda odds: special.betaincc(second, first, 1 / (1 + odds)), odds)

        found = _mended(found, odds > safe_odds, near_one, found, z, odds)
        return _mended(found, found <= 1e-200, np.nan)  # a factor inside SciPy's value may have underflowed

    def guess(q: Array, above: bool) -> Array:
        first, second = (b, a) if above else (a, b)
        odds = special.betaincinv(first, second, q) / special.betainccinv(second, first, q)
        return 1 / odds if above else odds

    return _checked(_Standard(share, guess, slope, density))


def _student(nu: float) -> _Standard:
    square = _beta_prime(0.5, nu / 2)

    def cdf(z: Array) -> Array:
        return abs((z > 0) - square.share(z * z / nu, True) / 2)

    def ppf(q: Array) -> Array:
        return np.sign(q - 0.5) * np.sqrt(
            nu * square.quantile(np.minimum(2 * np.minimum(q, 1 - q), 1 - EPS), True)
        )

    def density(z: Array) -> Array:
        return height * np.exp(-(nu + 1) / 2 * np.log1p(z * z / nu))

    height = prepare(exp(loggamma((_X + 1) / 2) - loggamma(_X / 2)) / sqrt(pi * _X)).at({_X: nu})
    return _symmetric(cdf, ppf, lambda z: 2 + np.minimum(abs(z), nu / abs(z)), density)


def _checked(law: _Standard) -> _Standard:
    """The law with each quantile found from its nearer tail, checked by the share, and interpolated."""

    def solve(p: Array, above: bool) -> Array:
        z = law.quantile(p, above)
        gap = abs(law.share(z, above) / p - 1)
        return _mended(z, ~((gap < 1e-12) | (gap < 1e-13 * z * law.slope(z))), np.nan)

    sides = [Interpolant(functools.partial(solve, above=above), 0, 1) for above in (False, True)]

    def quantile(q: Array, above: bool) -> Array:
        if not q.ndim:
            return solve(q, above) if q <= 0.5 else solve(1 - q, not above)
        z = np.full(q.size, np.nan)
        for rows, p, side in ((q <= 0.5, q, above), (q > 0.5, 1 - q, not above)):
            if rows.any():
                z[rows] = sides[side](p[rows]) if q.size > 64 else solve(p[rows], side)
        return z

    return law._replace(quantile=quantile)


# The standard law; then its variable in terms of the named law's, the other way round, and its shapes.
_LAWS: dict[str, tuple[Callable[..., _Standard], str]] = {
    "Arcsin": (_beta_prime, "(x - a)/(b - x); (a + b*x)/(1 + x); 1/2; 1/2"),
    "Beta": (_beta_prime, "x/(1 - x); x/(1 + x); alpha; beta"),
    "BetaPrime": (_beta_prime, "x; x; alpha; beta"),
    "Cauchy": (_cauchy, "(x - x0)/gamma; x0 + gamma*x"),
    "Chi": (_gamma, "x*Abs(x)/2; sqrt(2*x); k/2"),
    "ChiSquared": (_gamma, "x/2; 2*x; k/2"),
    "Exponential": (_exponential, "rate*x; x/rate"),
    "FDistribution": (_beta_prime, "d1*x/d2; d2*x/d1; d1/2; d2/2"),
    "Frechet": (_exponential, "((x - m)/s)^(-a); m + s*x^(-1/a)"),
    "Gamma": (_gamma, "x/theta; theta*x; k"),
    "GammaInverse": (_gamma, "b/x; b/x; a"),
    "Gumbel": (_exponential, "exp((mu - x)/beta); mu - beta*log(x)"),
    "Laplace": (_laplace, "(x - mu)/b; mu + b*x"),
    "Logistic": (_logistic, "(x - mu)/s; mu + s*x"),
    "LogLogistic": (_logistic, "beta*log(x/alpha); alpha*exp(x/beta)"),
    "LogNormal": (_normal, "(log(x) - mean)/std; exp(mean + std*x)"),
    "Lomax": (_exponential, "alpha*log(1 + x/lamda); lamda*(exp(x/alpha) - 1)"),
    "Kumaraswamy": (_beta_prime, "1/(exp(-a*log(x)) - 1); (x/(1 + x))^(1/a); 1; b"),
    "Maxwell": (_gamma, "x*Abs(x)/(2*a^2); a*sqrt(2*x); 3/2"),
    "Nakagami": (_gamma, "mu*x*Abs(x)/omega; sqrt(omega*x/mu); mu"),
    "Normal": (_normal, "(x - mean)/std; mean + std*x"),
    "Pareto": (_exponential, "alpha*log(x/xm); xm*exp(x/alpha)"),
    "PowerFunction": (_beta_prime, "(x - a)/(b - x); (a + b*x)/(1 + x); alpha; 1"),
    "Rayleigh": (_exponential, "x*Abs(x)/(2*sigma^2); sigma*sqrt(2*x)"),
    "Reciprocal": (_odds, "log(x/a)/log(b/x); a*exp(log(b/a)*x/(1 + x))"),
    "StudentT": (_student, "x; x; nu"),
    "Uniform": (_odds, "(x - left)/(right - x); (left + right*x)/(1 + x)"),
    "Weibull": (_exponential, "(x/scale)^shape; scale*x^(1/shape)"),
    "WignerSemicircle": (_beta_prime, "(R + x)/(R - x); R*(x - 1)/(x + 1); 3/2; 3/2"),
}
_FALLING = ("Frechet", "GammaInverse", "Gumbel")


class ClosedForms:
    """A named law at numbers for its parameters, which lies between `lower` and `upper`."""

    def __init__(self, name: str, parameters: list[Expr]) -> None:
        family, (standard, texts) = FAMILIES[name], _LAWS[name]
        symbols = {parameter: Dummy(parameter) for parameter in family.parameters}
        point = dict(zip(symbols.values(), parameters, strict=True))
        ends = family.ranges[0].split("; ")[0], family.ranges[-1].split("; ")[1]
        parts = [read(text, {**symbols, "x": _X}) for text in (*texts.split("; "), *ends)]
        slope = together(parts[0].diff(_X))
        self._stretch, there, back, *constants = (_set(part, point) for part in (slope, *parts))
        *shapes, self._lower, self._upper = map(number, constants)
        self._there, self._back = prepare(there), prepare(back)
        self._standard, self._falls = standard(*shapes), name in _FALLING

    def _standardised(self, x: Array) -> tuple[Array, Array, Any]:
        """The standard variable, its error, and where that is too small to matter."""
        z, relative, absolute = self._there.estimate({_X: x}, x.size if x.ndim else None)
        error = (relative + EPS) * abs(z)
        if absolute is not None:
            error += absolute
        return z, error, abs(error * self._standard.slope(z)) <= TOLERANCE

    def density(self, x: Array) -> Array:
        """The density. Its change of variable is made of the same parts as z, and has digits where z has."""
        z, _, sound = self._standardised(x)
        height, stretch = self._standard.density(z), abs(Floats({_X: x}, x.size).value(self._stretch))
        density = height * stretch
        sound &= (height > _SAFE) & (stretch > _SAFE) & (density < np.inf)
        return _mended(density, ~sound | (x <= self._lower) | (x >= self._upper), np.nan)

    def share(self, x: Array, above: bool) -> Array:
        """The mass above x, or else below it."""
        side = above != self._falls
        z, error, sound = self._standardised(x)

        def tried(share: Array, z: Array, error: Array) -> Array:
            low, high = (self._standard.share(z + way * error, side) for way in (-1, 1))
            return _mended(share, ~(abs(high - low) <= 2 * TOLERANCE * share), np.nan)

        share = self._standard.share(z, side)
        share = _mended(share, ~sound, tried, share, z, error)
        return _mended(_mended(share, x <= self._lower, above), x >= self._upper, not above)

    def quantile(self, q: Array, above: bool) -> Array:
        """The x that has q above it, or else below it."""
        z = self._standard.quantile(q, above != self._falls)
        z = _mended(z, (q <= 0) | (q >= 1) | (abs(z) < 1e-300) & (q != 0.5), np.nan)
        if q.ndim:
            return self._back.accurate({_X: z}, z.size)
        found = self._back.estimate({_X: z}, None)
        sound = (found.error() or 0.0) <= TOLERANCE * abs(found.value) < np.inf
        return found.value if sound else self._back.accurate({_X: z.reshape(1)}, 1)[0]


def _set(formula: Any, point: Mapping[Any, Expr]) -> Expr:
    """The formula at the point, as it is written: SymPy would spread 1/s over x - m, which loses digits."""
    if _X not in formula.free_symbols or formula == _X:
        return formula.xreplace(held(formula, point))
    return formula.func(*(_set(argument, point) for argument in formula.args), evaluate=False)


def closed_forms(named: Distribution, values: Mapping[str, Expr]) -> ClosedForms | None:
    """Those of a distribution at the values, if it has any."""
    if named.name not in _LAWS:
        return None
    parameters = [part.xreplace({s: values[s.name] for s in part.free_symbols}) for part in named.parameters]
    return ClosedForms(named.name, parameters)

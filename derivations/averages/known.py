"""The moments that a textbook lists, and the factors that keep a law in its family."""

from collections.abc import Callable
from typing import NamedTuple

from sympy import Add, Dummy, Expr, Mul, S, Symbol, besseli, binomial, exp, factorial2, gamma, log, rf, sqrt
from sympy.functions.combinatorial.numbers import stirling

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import coefficients, monomials
from workings.derivations.laws.law import Distribution

# The families with every moment, whatever their parameters.
LIGHT = frozenset(
    "Normal Gamma Beta Uniform Poisson Binomial NegativeBinomial Geometric Laplace LogNormal Rayleigh "
    "Weibull Rademacher Die Triangular Logistic Chi Maxwell Nakagami Rice NoncentralChiSquared".split()
)

_SPECIAL_CASES: dict[str, Callable[..., tuple[str, tuple[Expr, ...]]]] = {
    "Exponential": lambda rate: ("Gamma", (S.One, 1 / rate)),
    "Erlang": lambda k, rate: ("Gamma", (k, 1 / rate)),
    "ChiSquared": lambda k: ("Gamma", (k / 2, S(2))),
    "Bernoulli": lambda p: ("Binomial", (S.One, p)),
}


def general(law: Distribution) -> Distribution:
    """The law as a member of the widest family that has rules here."""
    if law.name == "Uniform" and law.parameters == (0, 1):
        return Distribution("Beta", (S.One, S.One))
    return Distribution(*_SPECIAL_CASES[law.name](*law.parameters)) if law.name in _SPECIAL_CASES else law


def _shifted(k: int, centre: Expr, central: Callable[[int], Expr]) -> Expr:
    """A moment of a law that is symmetric about its centre, from the even central ones."""
    return Add(*(binomial(k, j) * centre ** (k - j) * central(j) for j in range(0, k + 1, 2)))


def _from_factorial(k: int, falling: Callable[[int], Expr]) -> Expr:
    return Add(*(stirling(k, j) * falling(j) for j in range(1, k + 1)))


def _failures(k: int, r: Expr, p: Expr) -> Expr:
    return _from_factorial(k, lambda j: rf(r, j) * ((1 - p) / p) ** j) if k else S.One


def _noncentral(k: int, freedom: Expr, shift: Expr) -> Expr:
    return Add(*(binomial(k, j) * 2 ** (k - j) * rf(freedom / 2 + j, k - j) * shift**j for j in range(k + 1)))


def _rice(k: int, nu: Expr, sigma: Expr) -> Expr | None:
    if k % 2 == 0:
        return sigma**k * _noncentral(k // 2, S(2), (nu / sigma) ** 2)
    u = (nu / sigma) ** 2 / 4
    mean = sigma * sqrt(S.Pi / 2) * exp(-u) * ((1 + 2 * u) * besseli(0, u) + 2 * u * besseli(1, u))
    return mean if k == 1 else None


_MOMENTS: dict[str, Callable[..., Expr]] = {
    "Normal": lambda k, mu, sigma: _shifted(k, mu, lambda j: factorial2(j - 1) * sigma**j),
    "Laplace": lambda k, mu, b: _shifted(k, mu, lambda j: gamma(j + 1) * b**j),
    "Uniform": lambda k, a, b: Add(*(a**j * b ** (k - j) for j in range(k + 1))) / (k + 1),
    "Gamma": lambda k, shape, scale: rf(shape, k) * scale**k,
    "Beta": lambda k, a, b: rf(a, k) / rf(a + b, k),
    "LogNormal": lambda k, mu, sigma: exp(k * mu + k**2 * sigma**2 / 2),
    "Rayleigh": lambda k, sigma: (sqrt(2) * sigma) ** k * gamma(1 + S(k) / 2),
    "Weibull": lambda k, scale, shape: scale**k * gamma(1 + k / shape),
    "Rice": _rice,
    "NoncentralChiSquared": _noncentral,
    "Poisson": lambda k, rate: _from_factorial(k, lambda j: rate**j),
    "Binomial": lambda k, n, p: _from_factorial(k, lambda j: rf(n - j + 1, j) * p**j),
    "NegativeBinomial": _failures,
    "Geometric": lambda k, p: Add(*(binomial(k, j) * _failures(j, S.One, p) for j in range(k + 1))),
}


def moment(law: Distribution, k: int) -> Expr | None:
    """E(X^k) for a whole k, if it is listed."""
    law = general(law)
    return S.One if not k else _MOMENTS[law.name](k, *law.parameters) if law.name in _MOMENTS else None


class Tilted(NamedTuple):
    """A density times a factor is `mass` times the density of `law`, where each of `needs` is positive."""

    mass: Expr
    law: Distribution
    needs: tuple[Expr, ...] = ()


class Kernel(NamedTuple):
    """x^power (1 - x)^complement exp(Σ rates[j] x^j), times what is left over."""

    power: Expr
    complement: Expr
    rates: dict[Expr, Expr]
    rest: Expr


def kernel_of(product: Expr, x: Symbol, is_positive: Callable[[Expr], bool]) -> Kernel:
    """The factors of a product by their kinds. Those without x are left over."""
    power, complement, exponent, rest = S.Zero, S.Zero, S.Zero, S.One
    for factor in Mul.make_args(product):
        base, index = factor.as_base_exp()
        if not factor.has(x) or (base.has(x) and index.has(x)):
            rest *= factor
        elif base == x:
            power += index
        elif base == 1 - x:
            complement += index
        elif not base.has(x) and monomials(index, x) is not None and (is_positive(base) or x.is_integer):
            exponent += index * _logarithm(base)
        else:
            rest *= factor
    rates = monomials(exponent, x) or {}
    rest *= _exponential(rates.pop(S.Zero, S.Zero))
    return Kernel(power, complement, {j: rate for j, rate in rates.items() if rate != 0}, rest)


def _logarithm(base: Expr) -> Expr:
    return S.One if base is S.Exp1 else log(base, evaluate=False)


def _exponential(exponent: Expr) -> Expr:
    """exp, with each multiple of a logarithm back as a power."""
    parts = []
    for term in Add.make_args(exponent):
        logs = [factor for factor in Mul.make_args(term) if isinstance(factor, log)]
        parts.append(logs[0].args[0] ** (term / logs[0]) if len(logs) == 1 else exp(term))
    return Mul(*parts)


def tilted(law: Distribution, kernel: Kernel, x: Symbol) -> tuple[Tilted, Expr] | None:
    """The law that takes in as much of the kernel as its family can, and the factor that is left."""
    law, rates = general(law), dict(kernel.rates)
    power, complement = kernel.power, kernel.complement

    def taken(*orders: int) -> list[Expr]:
        return [rates.pop(S(order), S.Zero) for order in orders]

    match law.name, law.parameters:
        case "Normal", (mu, sigma):
            found = _normal(mu, sigma, *taken(1, 2))
        case "Gamma", (shape, scale):
            a, rate, power = shape + power, 1 / scale - taken(1)[0], S.Zero
            mass = gamma(a) / gamma(shape) / (scale**shape * rate**a)
            found = Tilted(mass, Distribution("Gamma", (a, 1 / rate)), (a, rate))
        case "GammaInverse", (shape, scale):
            a, b, power = shape - power, scale - taken(-1)[0], S.Zero
            found = Tilted(
                gamma(a) / gamma(shape) * scale**shape / b**a, Distribution(law.name, (a, b)), (a, b)
            )
        case "Beta", (first, second):
            a, b, power, complement = first + power, second + complement, S.Zero, S.Zero
            found = Tilted(_beta(a, b) / _beta(first, second), Distribution("Beta", (a, b)), (a, b))
        case name, parameters if name in _COUNTS:
            found = _COUNTS[name](_exponential(taken(1)[0]), *parameters)
        case _:
            return None
    left = x**power * (1 - x) ** complement * _exponential(Add(*(rate * x**j for j, rate in rates.items())))
    return found, left * kernel.rest


def _beta(a: Expr, b: Expr) -> Expr:
    return gamma(a) * gamma(b) / gamma(a + b)


def _normal(mu: Expr, sigma: Expr, linear: Expr, square: Expr) -> Tilted:
    """By completing the square."""
    narrowing = factored(1 - 2 * square * sigma**2)
    exponent = factored((linear**2 * sigma**2 / 2 + linear * mu + square * mu**2) / narrowing)
    law = Distribution("Normal", (factored((mu + linear * sigma**2) / narrowing), sigma / sqrt(narrowing)))
    return Tilted(_exponential(exponent) / sqrt(narrowing), law, (narrowing,))


def _waiting(name: str, ratio: Expr, r: Expr, p: Expr) -> Tilted:
    stop = 1 - (1 - p) * ratio
    mass = (p / stop) ** r * (ratio if name == "Geometric" else 1)
    return Tilted(mass, Distribution(name, (r, stop)[name == "Geometric" :]), (stop, 2 - stop))


# For the factor ratio^x.
_COUNTS: dict[str, Callable[..., Tilted]] = {
    "Poisson": lambda ratio, rate: Tilted(exp(rate * (ratio - 1)), Distribution("Poisson", (rate * ratio,))),
    "Binomial": lambda ratio, n, p: Tilted(
        (1 - p + p * ratio) ** n, Distribution("Binomial", (n, p * ratio / (1 - p + p * ratio)))
    ),
    "NegativeBinomial": lambda ratio, r, p: _waiting("NegativeBinomial", ratio, r, p),
    "Geometric": lambda ratio, p: _waiting("Geometric", ratio, S.One, p),
}


def cauchy_wave(law: Distribution, kernel: Kernel, x: Symbol) -> Expr | None:
    """The characteristic function, if the kernel is a multiple of exp(itx)."""
    t = kernel.rates.get(S.One, S.Zero) / S.ImaginaryUnit
    if kernel.power or kernel.complement or set(kernel.rates) != {1} or kernel.rest.has(x) or not t.is_real:
        return None
    return kernel.rest * exp(S.ImaginaryUnit * t * law.parameters[0] - abs(t) * law.parameters[1])


def polynomial_mean(law: Distribution, polynomial: Expr, x: Symbol) -> Expr | None:
    """The mean of a polynomial in x, if the law's moments are listed."""
    if (found := coefficients(polynomial, x)) is None:
        return None
    moments = [moment(law, k) if coefficient != 0 else S.Zero for k, coefficient in enumerate(found)]
    return None if None in moments else Add(*(c * m for c, m in zip(found, moments, strict=True)))


def logarithmic_mean(law: Distribution, product: Expr, x: Symbol) -> Expr | None:
    """The mean of powers of log x and log(1 - x), which are derivatives of that of x^s (1 - x)^t."""
    s, t = Dummy("s"), Dummy("t")
    constant, logs = product.as_independent(x, as_Add=False)
    powers = dict(factor.as_base_exp() for factor in Mul.make_args(logs))
    orders = [powers.pop(log(base), S.Zero) for base in (x, 1 - x)]
    if powers or not all(order.is_Integer and order >= 0 for order in orders):
        return None
    found = tilted(law, Kernel(s, t if orders[1] else S.Zero, {}, S.One), x)
    if found is None or found[1] != 1:
        return None
    return constant * found[0].mass.diff(s, orders[0]).diff(t, orders[1]).subs({s: 0, t: 0})

"""The gamma function and its kin, and the numbers of combinatorics."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from flint import acb, arb, fmpq, fmpz
from sympy import And, Basic, Expr, Or, S

from workings.derivations.formulas.balls import (
    ONE,
    ZERO,
    Unreachable,
    Value,
    add,
    ball,
    divide,
    multiply,
    power,
    settled,
    subtract,
    whole,
)
from workings.derivations.formulas.functions.record import (
    EPS,
    SCIPY_ACCURACY,
    Record,
    by_arb,
    by_scipy,
    meromorphic,
    np,
    off_cut,
    special,
    through_complex,
)
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.formulas.relations import above, at_least, is_whole

_MOST_FACTORS = 3000  # beyond this an exact product gives way to a ball

_counting = partial(Record, counts=True, accuracy=SCIPY_ACCURACY)
_partly = partial(_counting, whole_domain=False)
_reciprocal_gamma = by_arb("rgamma")


def _is_pole(x: Value) -> bool:
    return not x > 0 and whole(x) is not None


def _off_poles(x: Expr) -> Basic:
    return Or(above(x), ~is_whole(x))


def _natural(n: Expr, *_: Expr) -> Basic:
    return And(is_whole(n), at_least(n))


def _gamma(x: Value) -> Value:
    if isinstance(x, fmpq) and x.q == 1 and 0 < x < _MOST_FACTORS:
        return fmpq(fmpz.fac_ui(int(x.p) - 1))
    return by_arb("gamma", _is_pole)(x)


def _rising(x: Value, count: Value) -> Value:
    if isinstance(count, fmpq) and count.q == 1 and 0 <= count < _MOST_FACTORS:
        return multiply(*(add(x, fmpq(i)) for i in range(int(count.p))))
    return settled(ball(x).rising(ball(count)))


def _binomial_in_balls(n: Value, k: Value) -> Value:
    if isinstance(k, fmpq) and k.q == 1:
        natural = isinstance(n, fmpq) and n.q == 1 and n >= 0
        if k < 0 or (natural and k > n):
            return ZERO
        if natural and min(k, n - k) < _MOST_FACTORS:
            return fmpq(fmpz.bin_uiui(int(n.p), int(k.p)) if n < 2**32 else math.comb(int(n.p), int(k.p)))
        return divide(_rising(add(n, 1 - k), k), _gamma(k + 1))
    return multiply(_gamma(add(n, ONE)), *(_reciprocal_gamma(add(x, ONE)) for x in (k, subtract(n, k))))


def _binomial_in_floats(n: Any, k: Any) -> Any:
    """SciPy has no value for a negative whole n."""
    value = special.binom(n, k)
    if np.any(n < 0):
        reflected = np.where(k < 0, 0.0, (1 - 2 * (k % 2)) * special.binom(k - n - 1, k))
        return np.where((n < 0) & (k % 1 == 0), reflected, value)
    return value


def _binomial_in_mpmath(n: Any, k: Any) -> Any:
    return mp.zero if mp.isint(k) and k < 0 else mp.binomial(n, k)


def _harmonic_in_balls(n: Value, order: Value = ONE) -> Value:
    if not n > _MOST_FACTORS and (count := whole(n)) is not None and count >= 0:
        if order == 1:
            return fmpq.harmonic(count)
        return add(*(power(fmpq(k), -order) for k in range(1, count + 1)))
    if not n > 0:
        raise Unreachable
    if order == 1:
        return settled((ball(n) + 1).digamma() + arb.const_euler())
    return settled(ball(order).zeta() - ball(order).zeta(ball(n) + 1))


def _harmonic_in_mpmath(n: Any, order: Any = 1) -> Any:
    return mp.harmonic(n) if order == 1 else mp.zeta(order) - mp.zeta(order, n + 1)


def _fibonacci(n: int) -> Any:
    return fmpz.fib_ui(n) if n < 10**5 else arb.fib(n)


def _sequence(
    name: str, exact: Callable[[int], Any], mpmath: Any, domain: Any = _natural, most: int = _MOST_FACTORS
) -> Record:
    """A function of the natural numbers, for which Arb has no form."""

    def in_balls(n: Value, *others: Value) -> Value:
        if others or (count := whole(n)) is None or not 0 <= count < most:
            raise Unreachable
        return found if isinstance(found := exact(count), arb) else fmpq(found)

    return _partly(name, None, in_balls, mpmath, domain)


def _polygamma(order: Value, x: Value) -> Value:
    if whole(order) is None or order < 0:  # authors differ on the other orders
        raise Unreachable
    return through_complex("polygamma", lambda x: x > 0)(order, x)


def _bernoulli(n: int) -> Any:
    if n == 1:  # authors differ on its sign
        raise Unreachable
    return fmpq.bernoulli(n)


RECORDS = (
    _counting(
        "gamma",
        by_scipy("gamma"),
        _gamma,
        mp.gamma,
        _off_poles,
        holomorphic=meromorphic("gamma"),
        accuracy=8 * EPS,
        spellings=("Gamma",),
    ),
    _counting(
        "factorial",
        lambda n: special.gamma(n + 1),
        lambda n: _gamma(add(n, ONE)),
        mp.factorial,
        lambda n: _off_poles(n + 1),
        holomorphic=lambda analytic, z: acb.gamma(z + 1),
        accuracy=8 * EPS,
    ),
    _counting(
        "binomial",
        _binomial_in_floats,
        _binomial_in_balls,
        _binomial_in_mpmath,
        lambda n, k: Or(is_whole(k), _off_poles(n + 1)),
        spellings=("comb",),
    ),
    _partly("RisingFactorial", by_scipy("poch"), _rising, mp.rf, lambda x, k: _natural(k), spellings=("rf",)),
    _partly(
        "FallingFactorial",
        lambda x, k: special.poch(x - k + 1, k),
        lambda x, k: _rising(add(x, -k, ONE), k),
        mp.ff,
        lambda x, k: _natural(k),
        spellings=("ff",),
    ),
    _partly(
        "beta",
        lambda a, b: np.where(
            np.isfinite(special.gammaln(a) + special.gammaln(b)), special.beta(a, b), np.nan
        ),
        lambda a, b: multiply(_gamma(a), _gamma(b), _reciprocal_gamma(add(a, b))),
        lambda a, b: mp.gamma(a) * mp.gamma(b) * mp.rgamma(a + b),
        lambda *parts: And(*map(above, parts)),
    ),
    _partly(
        "loggamma", by_scipy("gammaln"), by_arb("lgamma"), mp.loggamma, above, holomorphic=off_cut("lgamma")
    ),
    _counting("digamma", by_scipy("digamma"), by_arb("digamma", _is_pole), mp.digamma, _off_poles),
    _partly(
        "polygamma",
        None,
        _polygamma,
        mp.psi,
        lambda order, x: And(_natural(order), above(x)),
    ),
    _partly("harmonic", None, _harmonic_in_balls, _harmonic_in_mpmath, _natural),
    _sequence("factorial2", lambda n: math.prod(range(n, 0, -2)), mp.fac2),
    _sequence(
        "subfactorial",
        lambda n: reduce(lambda last, k: k * last + (-1) ** k, range(1, n + 1), 1),
        lambda n: mp.nint(mp.factorial(n) / mp.e) if n else mp.one,
    ),
    _sequence("bernoulli", _bernoulli, lambda n, x=1: mp.bernpoly(n, x), lambda *_: S.false),
    _sequence("fibonacci", _fibonacci, mp.fibonacci, lambda n, *_: is_whole(n), 10**200),
    _sequence(
        "lucas",
        lambda n: 2 * fmpz.fib_ui(n + 1) - fmpz.fib_ui(n),
        lambda n: mp.fibonacci(n - 1) + mp.fibonacci(n + 1),
        lambda n, *_: is_whole(n),
    ),
    _sequence("catalan", lambda n: math.comb(2 * n, n) // (n + 1), lambda n: mp.binomial(2 * n, n) / (n + 1)),
)

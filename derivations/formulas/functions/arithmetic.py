"""Sums, products and powers, the constants, and the parts of a complex number."""

import math
import operator
from importlib import import_module
from typing import Any

from flint import acb, acb_mat, arb, arb_mat
from sympy import And, Basic, Expr, Or, S

from workings.derivations.formulas import balls, multiprecision
from workings.derivations.formulas.balls import ZERO, Undefined, Value, ball, settled
from workings.derivations.formulas.functions.record import (
    NAN,
    Form,
    Record,
    Regularity,
    by_numpy,
    folded,
    nowhere,
    np,
)
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.formulas.relations import above, at_least, below, equal, is_whole, unequal

_add, _multiply = folded(operator.add), folded(operator.mul)


def _power_in_floats(base: Any, exponent: Any) -> Any:
    """The commonest exponents have a much faster route."""
    if exponent.ndim or exponent.item() not in {0.5, 1, 2, 3, 4, -0.5, -1, -2, -3, -4}:
        return base**exponent
    if exponent < 0:
        return 1 / _power_in_floats(base, -exponent)
    if exponent <= 1:
        return base if exponent == 1 else np.sqrt(base)
    square = base * base
    return square if exponent == 2 else square * (base if exponent == 3 else square)


def _holomorphic_power(analytic: bool, base: Any, exponent: Any) -> Any:
    if exponent.is_exact() and (whole := exponent.unique_fmpz()) is not None:
        return base**whole
    if base.real > 0:
        return base**exponent
    if analytic or not (exponent.real > 0 and base.real.contains(0) and base.is_finite()):
        return NAN
    return acb(arb(0, (base.abs_upper() ** exponent.real).abs_upper()))


def _power_domain(base: Expr, exponent: Expr) -> Basic:
    if exponent.is_integer:
        return S.true if exponent.is_nonnegative else Or(unequal(base), at_least(exponent))
    if exponent.is_Rational:
        return at_least(base) if exponent > 0 else above(base)
    return Or(above(base), And(equal(base), at_least(exponent)), And(below(base), is_whole(exponent)))


def _angle_in_floats(y: Any, x: Any) -> Any:
    return np.where((y == 0) & (x == 0), np.nan, np.atan2(y + 0.0, x))  # -0.0 would be below the cut


def _angle_in_balls(y: Value, x: Value) -> Value:
    if y == 0 and x == 0:
        raise Undefined
    return settled(arb.atan2(ball(y), ball(x)))


def _angle_off_its_cut(analytic: bool, y: Any, x: Any) -> Any:
    """On each half of the plane the angle is an arctangent."""
    if x.real > 0:
        start, slope = arb(0), y / x
    elif y.real > 0 or y.real < 0:
        start, slope = arb.pi() / (2 if y.real > 0 else -2), -x / y
    else:
        return NAN if analytic else acb(arb(0, 4))
    return start + slope.atan() if abs(slope.imag) < 1 or abs(slope.real) > 0 else NAN


def _angle_in_mpmath(y: Any, x: Any) -> Any:
    return mp.atan2(y, x) if x or y else mp.nan


def _real(z: Value) -> Value:
    return settled(z.real) if isinstance(z, acb) else z


def _imaginary(z: Value) -> Value:
    return settled(z.imag) if isinstance(z, acb) else ZERO


def _constant(name: str, floats: complex, in_balls: Form, mpmath: Any) -> Record:
    return Record(name, lambda: np.asarray(floats)[()], in_balls, lambda: +mpmath, kinks=nowhere)


def _square(entries: tuple[Any, ...]) -> list[list[Any]]:
    size = math.isqrt(len(entries))
    return [list(entries[i : i + size]) for i in range(0, len(entries), size)]


def _exponential_in_floats(place: Any, *entries: Any) -> Any:
    stack, size = np.stack(np.broadcast_arrays(*entries), axis=-1), math.isqrt(len(entries))
    found = import_module("scipy.linalg").expm(np.nan_to_num(stack).reshape(*stack.shape[:-1], size, size))
    return np.where(np.isfinite(stack).all(axis=-1), found.reshape(stack.shape)[..., int(place)], np.nan)


def _exponential_in_balls(place: Value, *entries: Value) -> Value:
    kind = acb_mat if any(isinstance(entry, acb) for entry in entries) else arb_mat
    return settled(kind(_square(tuple(map(ball, entries)))).exp().entries()[int(place.p)])


def _exponential_in_mpmath(place: Any, *entries: Any) -> Any:
    return list(mp.expm(mp.matrix(_square(entries))))[int(place)]


RECORDS = (
    Record(
        "ExponentialEntry",
        _exponential_in_floats,
        _exponential_in_balls,
        _exponential_in_mpmath,
        kinks=nowhere,
        accuracy=1,
    ),
    Record(
        "Add",
        _add,
        balls.add,
        multiprecision.add,
        kinks=nowhere,
        holomorphic=lambda analytic, *terms: _add(*terms),
    ),
    Record(
        "Mul",
        _multiply,
        balls.multiply,
        lambda *factors: mp.fprod(factors),
        kinks=nowhere,
        holomorphic=lambda analytic, *factors: _multiply(*factors),
    ),
    Record(
        "Pow",
        _power_in_floats,
        balls.power,
        mp.power,
        _power_domain,
        kinks=lambda base, exponent: () if exponent.is_integer and exponent.is_nonnegative else (base,),
        holomorphic=_holomorphic_power,
    ),
    Record(
        "atan2",
        _angle_in_floats,
        _angle_in_balls,
        _angle_in_mpmath,
        lambda y, x: Or(unequal(y), unequal(x)),
        kinks=lambda y, x: (y,),
        holomorphic=_angle_off_its_cut,
        regularity=Regularity.JUMPING,
        span=(-math.pi, math.pi),
        spellings=("arctan2",),
    ),
    Record(
        "arg",
        lambda z: _angle_in_floats(np.imag(z), np.real(z)),
        lambda z: _angle_in_balls(_imaginary(z), _real(z)),
        lambda z: _angle_in_mpmath(z.imag, z.real),
        unequal,
        regularity=Regularity.JUMPING,
        span=(-math.pi, math.pi),
    ),
    Record("re", by_numpy("real"), _real, mp.re),
    Record("im", by_numpy("imag"), _imaginary, mp.im),
    Record("conjugate", by_numpy("conj"), lambda z: z.conjugate() if isinstance(z, acb) else z, mp.conj),
)
CONSTANTS = (
    _constant("Pi", math.pi, arb.pi, mp.pi),
    _constant("Exp1", math.e, arb.const_e, mp.e),
    _constant("EulerGamma", float(mp.euler), arb.const_euler, mp.euler),
    _constant("Catalan", float(mp.catalan), arb.const_catalan, mp.catalan),
    _constant("GoldenRatio", float(mp.phi), lambda: (1 + arb(5).sqrt()) / 2, mp.phi),
    _constant("ImaginaryUnit", 1j, lambda: acb(0, 1), mp.j),
    _constant("Infinity", math.inf, lambda: math.inf, mp.inf),
    _constant("NegativeInfinity", -math.inf, lambda: -math.inf, mp.ninf),
    _constant("NaN", math.nan, balls.undefined, mp.nan),
    _constant("ComplexInfinity", math.nan, balls.undefined, mp.nan),
)

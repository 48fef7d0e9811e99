"""Sums, products and powers, the constants, and the parts of a complex number."""

import math
import operator
from typing import Any

from flint import acb, arb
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
    if exponent.ndim or exponent not in (0.5, 1, 2, 3, 4, -0.5, -1, -2, -3, -4):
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


def _angle_in_mpmath(y: Any, x: Any) -> Any:
    return mp.atan2(y, x) if x or y else mp.nan


def _real(z: Value) -> Value:
    return settled(z.real) if isinstance(z, acb) else z


def _imaginary(z: Value) -> Value:
    return settled(z.imag) if isinstance(z, acb) else ZERO


def _constant(name: str, floats: complex, in_balls: Form, mpmath: Any) -> Record:
    return Record(name, lambda: np.asarray(floats)[()], in_balls, lambda: +mpmath, kinks=nowhere)


RECORDS = (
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

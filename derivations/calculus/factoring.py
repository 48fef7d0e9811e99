"""Factoring by FLINT, SymPy's own backend for numbers. It is many times faster than `sympy.factor`."""

from functools import lru_cache, reduce
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx
from sympy import Add, Expr, Mul, Rational, S, default_sort_key

_MAX_DEGREE = 300
_ENDLESS = frozenset((S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN))

# A generator is base**(rest * unit), for the largest rational unit that serves all its powers.
_Key = tuple[Expr, Expr]


@lru_cache(maxsize=8192)
def factored(expression: Expr) -> Expr:
    """The expression over one denominator and in factors. Functions and roots in it count as symbols."""
    if expression.is_Add:
        parts = _factors(expression)
    elif expression.is_Mul:
        parts = [factor for part in expression.args for factor in Mul.make_args(factored(part))]
    elif expression.is_Pow and expression.exp.is_Integer and expression.base.is_Add:
        parts = [factor**expression.exp for factor in Mul.make_args(factored(expression.base))]
    else:
        return expression
    number = Mul(*(part for part in parts if part.is_Number))
    more, product = Mul(*(part for part in parts if not part.is_Number)).as_coeff_Mul()
    number *= more
    # SymPy would multiply a number into a lone sum.
    return (
        Mul(number, product, evaluate=False) if product.is_Add and number not in (0, 1) else number * product
    )


def is_polynomial(expression: Expr) -> bool:
    """Whether it is a polynomial with rational coefficients, for which the general work can be spared."""
    if expression.is_Pow:
        return bool(expression.exp.is_Integer and 0 < expression.exp <= _MAX_DEGREE) and is_polynomial(
            expression.base
        )
    if expression.is_Add or expression.is_Mul:
        return all(map(is_polynomial, expression.args))
    return bool(expression.is_Symbol or expression.is_Rational)


def expanded(polynomial: Expr) -> Expr:
    """A polynomial with rational coefficients, multiplied out."""
    symbols = sorted(polynomial.free_symbols, key=default_sort_key)
    ring = fmpq_mpoly_ctx.get(("g", len(symbols) or 1), "lex")
    generators = {(s, S.One): (g, S.One) for s, g in zip(symbols, ring.gens(), strict=False)}
    top, _ = _fraction(polynomial, generators, ring)
    return _expression(top, [(symbol, S.One) for symbol in symbols]) if symbols else polynomial


def _factors(expression: Expr) -> list[Expr]:
    powers: dict[_Key, set[Expr]] = {}
    _collect(expression, powers)
    if not powers or any(not _ENDLESS.isdisjoint((*key, *found)) for key, found in powers.items()):
        return [expression]
    keys = sorted(powers, key=default_sort_key)
    units = {key: _unit(key, powers[key]) for key in keys}
    if any(abs(power / units[key]) > _MAX_DEGREE for key in keys for power in powers[key]):
        return [expression]
    ring = fmpq_mpoly_ctx.get(("g", len(keys)), "lex")
    generators = {key: (g, units[key]) for key, g in zip(keys, ring.gens(), strict=True)}
    top, bottom = _fraction(expression, generators, ring)
    if top == 0 or bottom == 0:
        return [S.Zero if bottom != 0 else S.NaN]
    meanings = [(base, rest * units[base, rest]) for base, rest in keys]
    parts = []
    for polynomial, side in ((top, 1), (bottom, -1)):
        content, factors = polynomial.factor()
        parts.append(_rational(content) ** side)
        for factor, times in factors:
            built = _expression(factor, meanings)
            if built.is_Add and built.could_extract_minus_sign():
                built = -built
                parts.append(S.NegativeOne**times)
            parts.append(built ** (side * times))
    return parts


def _generators(expression: Expr) -> list[tuple[_Key, Expr]]:
    """A part that is no sum, product or whole power of one, as rational powers of generators."""
    base, power = expression.as_base_exp()
    if power.is_Rational and not power.is_Integer and base is not S.Exp1:
        return [((base, Rational(1, power.q)), Rational(power.p))]
    whole, varying = power.as_coeff_Add()
    if varying == 0:
        return [((base, S.One), power)]
    times, rest = varying.as_coeff_Mul(rational=True)
    if whole == 0:
        return [((base, rest), times)]
    return [((base, rest), times), *_generators(base**whole)] if base.is_Symbol else [((base, power), S.One)]


def _is_arithmetic(expression: Expr) -> bool:
    whole_power = expression.is_Pow and expression.exp.is_Integer and expression.base.is_Add
    return bool(
        expression.is_Add or expression.is_Mul or (whole_power and abs(expression.exp) <= _MAX_DEGREE)
    )


def _collect(expression: Expr, powers: dict[_Key, set[Expr]]) -> None:
    if _is_arithmetic(expression):
        for part in expression.args:
            _collect(part, powers)
    elif not expression.is_Rational:
        for key, power in _generators(expression):
            powers.setdefault(key, set()).add(power)


def _unit(key: _Key, powers: set[Expr]) -> Expr:
    return (
        S.One
        if all(power.is_Integer for power in powers) and key[0] is not S.Exp1
        else abs(reduce(Rational.gcd, powers))
    )


def _fraction(expression: Expr, generators: dict[_Key, tuple[Any, Expr]], ring: Any) -> tuple[Any, Any]:
    """A numerator and a denominator with no common factor."""
    one = ring.constant(1)
    if expression.is_Rational:
        return ring.constant(fmpq(expression.p, expression.q)), one
    if not _is_arithmetic(expression):
        raised = [
            (generators[key][0], int(power / generators[key][1])) for key, power in _generators(expression)
        ]
        parts = [(g**n, one) if n > 0 else (one, g**-n) for g, n in raised]
    elif expression.is_Pow:
        top, bottom = _fraction(expression.base, generators, ring)[:: 1 if expression.exp > 0 else -1]
        return top ** abs(int(expression.exp)), bottom ** abs(int(expression.exp))
    else:
        parts = [_fraction(part, generators, ring) for part in expression.args]
    top, bottom = parts[0]
    for a, b in parts[1:]:
        top, bottom = (top * b + a * bottom if expression.is_Add else top * a), bottom * b
        if not bottom.is_constant():
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
    return top, bottom


def _expression(polynomial: Any, meanings: list[tuple[Expr, Expr]]) -> Expr:
    return Add(
        *(
            Mul(
                _rational(number),
                *(b ** (p * int(n)) for (b, p), n in zip(meanings, powers, strict=True) if n),
            )
            for powers, number in polynomial.terms()
        )
    )


def _rational(number: Any) -> Expr:
    return Rational(int(number.p), int(number.q))

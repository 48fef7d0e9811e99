"""Numbers that are exact where they can be, and otherwise carry their error as an Arb ball."""

import math
from typing import Any

from flint import acb, arb, fmpq
from sympy import Expr, Rational

# An fmpq, a finite arb or acb, or a float that is plus or minus infinity.
Value = Any

ZERO, ONE = fmpq(0), fmpq(1)
_MOST_BITS = 40_000  # an exact number that would be longer becomes a ball
_LONG_SUM = 100


class Undefined(Exception):
    """The formula certainly has no real value here."""


class Unknown(Exception):
    """No value was reached. More precision may help."""


class Unreachable(Unknown):
    """No value was reached, and more precision will not help."""


def ball(value: Value) -> Any:
    """The value as a ball."""
    if isinstance(value, float):
        raise Unreachable
    return arb(value) if isinstance(value, fmpq) else value


def settled(value: Any) -> Value:
    """A ball as a value: exact if it has no radius, and unknown if it is not finite."""
    if isinstance(value, acb) and value.imag.is_zero():
        value = value.real
    if not value.is_finite():
        raise Unknown
    if isinstance(value, arb) and value.is_exact() and abs(value.man_exp()[1]) < _MOST_BITS:
        return value.fmpq()
    return value


def rational(value: Value) -> Expr:
    """An exact value, or the midpoint of a ball, as a SymPy number."""
    if isinstance(value, float | acb):
        raise Unreachable
    if isinstance(value, arb):
        if abs(value.mid().man_exp()[1]) > _MOST_BITS:
            raise Unreachable
        value = value.mid().fmpq()
    return Rational(int(value.p), int(value.q))


def sign(value: Value) -> int:
    """-1, 0 or 1, where that is certain."""
    if isinstance(value, acb):
        raise Unreachable
    if value > 0:
        return 1
    if value < 0:
        return -1
    if isinstance(value, fmpq):
        return 0
    raise Unknown


def whole(value: Value) -> int | None:
    """The value as an integer, or None if it certainly is not one."""
    if isinstance(value, fmpq):
        return int(value.p) if value.q == 1 else None
    if ball(value).contains_integer():
        raise Unknown
    return None


def add(*terms: Value) -> Value:
    """The sum."""
    if endless := {term for term in terms if isinstance(term, float)}:
        if len(endless) > 1:
            raise Undefined
        return endless.pop()
    total = ZERO
    for term in terms:
        total = term + total if isinstance(total, fmpq) else total + term
        if len(terms) > _LONG_SUM and isinstance(total, fmpq) and total.q.bit_length() > _MOST_BITS // 8:
            total = arb(total)
    return total


def multiply(*factors: Value) -> Value:
    """The product."""
    product = ONE
    for factor in factors:
        if isinstance(factor, float):
            if not (signs := math.prod(map(sign, factors))):
                raise Undefined
            return signs * math.inf
        product = factor * product if isinstance(product, fmpq) else product * factor
    return product if isinstance(product, fmpq) else settled(product)


def subtract(left: Value, right: Value) -> Value:
    """The difference."""
    return add(left, -right)


def divide(top: Value, bottom: Value) -> Value:
    """The quotient."""
    return multiply(top, power(bottom, -ONE))


def power(base: Value, exponent: Value) -> Value:
    """The real power: 0⁰ is 1, and a negative base needs a whole exponent."""
    if isinstance(base, float) and isinstance(exponent, fmpq) and exponent < 0:
        return ZERO
    if isinstance(base, fmpq) and base == 0:
        if (side := sign(exponent)) < 0:
            raise Undefined
        return ZERO if side else ONE
    if isinstance(exponent, fmpq):
        if isinstance(base, fmpq) and (found := _exact_power(base, exponent)) is not None:
            return found
        if exponent.q == 1:
            if exponent.p % 2 == 0 and exponent > 0 and isinstance(base, arb) and base.contains(0):
                return arb(0).union(base.abs_upper() ** exponent.p)
            return settled(ball(base) ** exponent.p)
    if isinstance(base, acb) or isinstance(exponent, acb):
        return settled(acb(ball(base)) ** ball(exponent))
    if sign(base) < 0:
        whole(exponent)
        raise Undefined
    return settled(ball(base) ** ball(exponent))


def _exact_power(base: Any, exponent: Any) -> Value | None:
    if abs(exponent.p) * (base.height_bits() - 1) >= _MOST_BITS * exponent.q:
        return None
    if exponent.q == 1:
        return base ** int(exponent.p if abs(base) != 1 else exponent.p % 2)
    if base < 0 or (degree := int(exponent.q)) >= 100:
        return None
    root = fmpq(base.p.root(degree), base.q.root(degree))
    return root ** int(exponent.p) if root**degree == base else None


def floor(value: Value) -> Value:
    """The floor. Of a ball that holds an integer, it is a ball that holds both answers."""
    if isinstance(value, acb):
        raise Unreachable
    return fmpq(value.floor()) if isinstance(value, fmpq) else settled(ball(value).floor())


def undefined() -> Value:
    """The value of what has none."""
    raise Undefined


def shown(value: Value, digits: int = 7) -> str:
    """The value in at most the digits that are certain. A short fraction is given exactly."""
    if isinstance(value, float):
        return "∞" if value > 0 else "-∞"
    if isinstance(value, acb):
        return _shown_complex(value, digits)
    if isinstance(value, fmpq) and (abs(value.p) < 10**40 if value.q == 1 else value.height_bits() < 14):
        return str(value)
    if (number := ball(value)).contains(0):
        return f"0 ± {number.abs_upper().str(1, radius=False)}"
    numeral: str = number.str(digits, radius=False).replace("e+", "e")
    if isinstance(value, fmpq) and (value * fmpq(10) ** 400).q == 1:
        mantissa, mark, exponent = numeral.partition("e")
        if "." in mantissa and arb(numeral).overlaps(number):
            return mantissa.rstrip("0").rstrip(".") + mark + exponent
    return numeral


def _shown_complex(value: Any, digits: int) -> str:
    """A part that is 0 to the digits of the other is left out."""
    negligible = abs(value).lower() / 10**digits
    real, imaginary = (
        "" if part.contains(0) and part.abs_upper() <= negligible else shown(settled(part), digits)
        for part in (value.real, value.imag)
    )
    imaginary = {"": "", "1": "i", "-1": "-i"}.get(imaginary, f"{imaginary}{' ' * ('/' in imaginary)}i")
    return " + ".join(filter(None, (real, imaginary))).replace("+ -", "- ") or "0"

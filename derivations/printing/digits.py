"""Numbers to a chosen count of significant digits, and never to more than were earned."""

import re
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context, Decimal, InvalidOperation

from mpmath.libmp import prec_to_dps
from sympy import Expr, Float, Rational
from sympy.core.evalf import PrecisionExhausted

from workings.derivations.errors import Unsolved
from workings.derivations.printing.boxes import NEGATIVE, TIMES, Binding, Box, Script, Word, row
from workings.derivations.printing.one_line import plain

_GUARD_DIGITS = 20
NUMERAL = re.compile(r"([-+]?)(\d*\.?\d*)(?:[eE]([-+]?\d+))?")


def _context(digits: int) -> Context:
    return Context(digits, ROUND_HALF_UP, MIN_EMIN, MAX_EMAX)


def _evaluated(value: Expr, digits: int) -> Decimal:
    try:
        found = value.evalf(digits + _GUARD_DIGITS, strict=True, maxn=2000)
    except PrecisionExhausted:
        raise Unsolved("the value cannot be told from zero, so it has no significant digit") from None
    if not (found.is_Number and found.is_finite):
        raise Unsolved("the value is not a finite real number")
    try:
        return Decimal(str(found))
    except InvalidOperation:
        raise Unsolved("the value is too large or too small to be written out") from None


def significant(value: Expr, digits: int = 4) -> str:
    """A constant as a numeral such as `3.257e-3`. An exact short value is not padded with zeros.

    A float is known only to its own precision, so the digits that depend on its last bit are dropped.
    """
    if value.is_Integer and abs(value) < 10**15:
        return str(value)
    floats = value.atoms(Float)
    exact = {f: Rational(f) for f in floats}
    if value.is_Rational:
        found = _context(digits + _GUARD_DIGITS).divide(Decimal(value.p), Decimal(value.q))
    else:
        found = _evaluated(value.xreplace(exact), digits)
    if not found:
        return "0"
    for f in floats:
        nudged = exact | {f: exact[f] * (1 + Rational(1, 10 ** prec_to_dps(f._prec)))}
        ratio = _context(digits + _GUARD_DIGITS).divide(_evaluated(value.xreplace(nudged), digits), found)
        if error := abs(ratio - 1):
            digits = min(digits, round(-error.log10()))
    if digits < 1:
        raise Unsolved("the floats in the value cancel, so it has no significant digit")
    rounded = _context(digits).plus(found)
    is_plain = -3 < rounded.adjusted() < min(digits, 6)
    return f"{rounded:f}" if is_plain else f"{rounded:e}".replace("e+", "e").removesuffix("e0")


def numeral_box(numeral: str, decimal_comma: bool = False) -> Box:
    """A numeral such as `-3.257e-3`, set with a true minus sign and a power of ten."""
    parts = NUMERAL.fullmatch(numeral)
    if not parts:
        raise ValueError(f"{numeral!r} is not a numeral")
    sign, mantissa, exponent = parts.groups()
    box: Box = Word(mantissa.replace(".", "{,}" if decimal_comma else "."), mantissa, "number")
    if exponent is not None:
        power = str(int(exponent))
        scale = Script(Word("10", "10", "number"), above=Word(power, power.replace("-", "−")))
        box = row(box, Word(TIMES.tex, "×"), scale, binding=Binding.PRODUCT)
    return row(NEGATIVE, box, binding=Binding.SUM) if sign == "-" else box


def numeral_text(numeral: str) -> str:
    """A numeral such as `-3.257e-3`, as −3.257×10⁻³."""
    return plain(numeral_box(numeral))

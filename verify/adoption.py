"""SymPy objects that a user brings into a claim: their symbols' flags, and their floats."""

from fractions import Fraction
from math import isclose
from typing import Any

from sympy import Basic, Float, Rational

from workings.derivations.errors import InputError
from workings.derivations.formulas import assumptions
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.terms import swapped
from workings.verify.algebra.substitution import flags

_TYPED_DIGITS = 13  # a float with more digits than this was computed


def known_of(assume: Any, *sources: Any) -> Assumptions:
    """The assumptions, with the flags of the sources' symbols. So one name is one symbol, in text too."""
    known = assumptions.assume(assume)
    symbols = {
        s for source in sources if isinstance(source, Basic) for s in source.free_symbols if s.is_Symbol
    }
    for symbol in sorted(symbols, key=lambda s: (s.name, sorted(s._assumptions_orig))):
        ours = known.symbols.get(symbol.name)
        flagged = symbol.is_integer or flags(symbol)
        if flagged and not symbol.is_Dummy and not _covers(ours, symbol):
            known = assumptions.assume(known, Assumptions({symbol.name: symbol}, tuple(flags(symbol))))
    return known


def _covers(ours: Any, theirs: Any) -> bool:
    return ours is not None and theirs.assumptions0.items() <= ours.assumptions0.items()


def formula_of(source: Any, known: Assumptions) -> Basic:
    """The source as written. A computed float, such as 2/3, counts as the short fraction that it rounds."""
    if hasattr(source, "density") and hasattr(source, "mean"):
        raise InputError("a law is not a formula: compare its .mean, .variance or .density")
    if isinstance(source, float) and abs(source) < float("inf"):
        source = Float(source)
    if isinstance(source, Basic) and (floats := [f for f in source.atoms(Float) if _is_computed(f)]):
        change = {number: _fraction(float(number)) for number in floats}
        source = swapped(source, change)
    return known.read(source, evaluate=False)


def _is_computed(number: Any) -> bool:
    return number._prec <= 53 and float(f"{float(number):.{_TYPED_DIGITS}g}") != float(number)


def _fraction(number: float) -> Basic:
    fraction = Fraction(number).limit_denominator(10**5)
    if not isclose(fraction, number, rel_tol=1e-15):
        raise InputError(
            f"{number!r} is a rounded float, and = is exact: "
            "write the constant as text or with SymPy, or use printed_number or agrees"
        )
    return Rational(fraction.numerator, fraction.denominator)

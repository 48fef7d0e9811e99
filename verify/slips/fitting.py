"""The factor or the term that makes up for the whole difference between a formula and the right values."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import isclose, log10
from typing import Any

from sympy import Expr, Rational, S, Symbol, pi, sqrt

from workings.derivations.formulas import terms
from workings.numeric.evaluation.balls.evaluator import approximation
from workings.verify.slips.changes import jacobians
from workings.verify.slips.edits import Edit, Slip

# A point, and the value that a formula should have there.
Target = tuple[Mapping[Symbol, Any], Any]

_TENS = "a power of ten is missing"
_CONSTANTS = (
    S.One,
    pi,
    1 / pi,
    sqrt(2),
    sqrt(pi),
    1 / sqrt(pi),
    sqrt(2 * pi),
    1 / sqrt(2 * pi),
    S.Exp1,
    1 / S.Exp1,
    pi**2,
    pi**-2,
)


def fitted(formula: Expr, symbols: list[Symbol], targets: Sequence[Target]) -> Iterator[Edit]:
    """A factor or a term that makes up for the whole difference."""
    values = [(point, approximation(formula, point), wanted) for point, wanted in targets]
    known = [
        (point, float(got), float(wanted))
        for point, got, wanted in values
        if got is not None and wanted is not None
    ]
    usable = [
        (point, wanted / got) for point, got, wanted in known if got and wanted and 1e-200 < abs(got) < 1e200
    ]

    if usable:
        slopes = [(slope, "a Jacobian is missing") for x in symbols for slope in jacobians(formula, x)]
        powers = [(s**n, "a factor is missing") for n in (1, -1, 2, -2, S.Half, -S.Half) for s in symbols]
        powers += [((1 - s) ** n, "a factor is missing") for n in (1, -1) for s in symbols]
        for shape, slip in [(S.One, "a constant factor is missing"), *slopes, *powers]:
            sizes = [approximation(shape, point) or 0 for point, _ in usable]
            if all(sizes) and (
                constant := _constant([r / float(s) for (_, r), s in zip(usable, sizes, strict=True)])
            ):
                if "Jacobian" in slip and constant != 1:
                    continue
                tens = shape == 1 and constant.is_Rational and constant > 0 and log10(constant).is_integer()
                yield _times(constant * shape, formula, _TENS if tens else slip)
    if known and (term := _constant([wanted - got for _, got, wanted in known])):
        words = "a constant term is missing: add {new} to {part}"
        yield Edit(terms.plus(formula, term), Slip.OTHER, words, formula, term)


def _times(factor: Expr, formula: Expr, slip: str) -> Edit:
    kind = Slip.POWER_OF_TEN if slip == _TENS else Slip.LOST_FACTOR
    return Edit(
        terms.times(factor, formula),
        kind,
        f"{slip}: {{part}} should be multiplied by {{new}}",
        formula,
        factor,
    )


def powers_of_ten(formula: Expr, ratio: float) -> Iterator[Edit]:
    """The power of ten that is nearest to a ratio, which rounded digits may have blurred."""
    if ratio and (exponent := round(log10(abs(ratio)))):
        factor = S(10) if exponent == 1 else terms.raised(S(10), exponent)
        yield _times(terms.negated(factor) if ratio < 0 else factor, formula, _TENS)


def simple_factors(formula: Expr, letters: Sequence[Expr], ratio: float) -> Iterator[Edit]:
    """A letter or its reciprocal, or the ratio if that is a small fraction times a common constant."""
    for letter in letters:
        yield from (_times(f, formula, "a factor is missing") for f in (letter, terms.raised(letter, -1)))
    for constant in _CONSTANTS[:4]:
        share = Fraction(ratio / float(constant)).limit_denominator(12)
        if 0 < abs(share.numerator) <= 12 and (factor := Rational(share) * constant) != 1:
            yield _times(factor, formula, "a constant factor is missing")


def _constant(samples: list[float]) -> Expr | None:
    """A short formula for the number that all the samples are."""
    first = samples[0]
    if not (1e-100 < abs(first) < 1e100 and all(isclose(first, other, rel_tol=1e-9) for other in samples)):
        return None
    if isclose(10.0 ** round(log10(abs(first))), first, rel_tol=1e-9):
        return Rational(10) ** round(log10(first))
    for constant in _CONSTANTS:
        share = Fraction(first / float(constant)).limit_denominator(64)
        if abs(share.numerator) <= 1000 and isclose(share * float(constant), first, rel_tol=1e-11):
            return Rational(share.numerator, share.denominator) * constant
    return None

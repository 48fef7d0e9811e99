"""The factor or the term that makes up for the whole difference between a formula and the right values."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import isclose, log10
from typing import Any

from sympy import Add, Expr, Mul, Rational, S, Symbol, pi, sqrt

from workings.derivations.printing import text
from workings.numeric.evaluation.balls.evaluator import approximation
from workings.verify.edits import Edit, jacobians

# A point, and the value that a formula should have there.
Target = tuple[Mapping[Symbol, Any], Any]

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

    def times(factor: Expr, slip: str) -> Edit:
        return Edit(
            Mul(factor, formula, evaluate=False),
            lambda: f"{slip}: {text(formula)} should be multiplied by {text(factor)}",
        )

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
                yield times(constant * shape, "a power of ten is missing" if tens else slip)
    if known and (term := _constant([wanted - got for _, got, wanted in known])):
        yield Edit(
            Add(formula, term, evaluate=False),
            lambda: f"a constant term is missing: add {text(term)} to {text(formula)}",
        )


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

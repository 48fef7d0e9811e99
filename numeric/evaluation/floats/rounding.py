"""Float64 arithmetic on arrays that keeps a running estimate of its own rounding error.

Products and powers only add up relative errors, which is one number for a whole array. An array of
errors appears only where digits can be lost: in a sum, or through a steep function.
"""

from typing import Any, NamedTuple

import numpy as np

from workings.derivations.formulas.functions import FUNCTIONS
from workings.derivations.formulas.functions.record import EPS, Record
from workings.numeric.evaluation.floats.arrays import Floats

TINY = 1e-307
_POWER = Floats.form(FUNCTIONS["Pow"])
_ROUGH_AT_ZEROS = ("besselj", "bessely", "Ei", "Ci", "Chi", "digamma")  # SciPy loses their digits there
_BY_LOGARITHMS = ("binomial", "beta")  # at large arguments, SciPy subtracts logarithms of gamma functions


class Estimate(NamedTuple):
    """A value that is off by about `relative * |value| + absolute` at most."""

    value: Any
    relative: float = 0.0
    absolute: Any = None

    def error(self) -> Any:
        """The whole error, or None if the value is exact."""
        return _plus(self.relative * abs(self.value) if self.relative else None, self.absolute)


def apply(name: str, operands: list[Estimate]) -> Estimate:
    """The function that SymPy calls `name`. It must have a form on arrays."""
    if name == "Add":
        return _sum(operands)
    if name == "Pow" and not np.ndim(operands[1].value):
        return _power(*operands)
    if name == "Pow" and not np.ndim(operands[0].value) and operands[0].value > 0:
        return apply("exp", [product(apply("log", operands[:1]), operands[1])])
    if name == "exp":
        value, error = np.exp(operands[0].value), operands[0].error()
        if error is not None and np.any(error > 0.01):  # the slope at the value says nothing so far off
            return Estimate(
                value, 2 * EPS, np.where(error > 0.01, np.exp(operands[0].value + error), error * value)
            )
        return Estimate(value, 2 * EPS, None if error is None else error * value)
    if name == "log":
        x, relative, absolute = operands[0]
        return Estimate(
            np.log(x), 2 * EPS, _plus(relative or None, None if absolute is None else absolute / x)
        )
    if name == "Abs":
        return operands[0]._replace(value=np.abs(operands[0].value))
    return _by_nudging(FUNCTIONS[name], operands)


def product(a: Estimate, b: Estimate) -> Estimate:
    """a * b."""
    absolute = _plus(
        None if a.absolute is None else a.absolute * abs(b.value),
        None if b.absolute is None else b.absolute * abs(a.value),
    )
    if a.absolute is not None and b.absolute is not None:
        absolute = absolute + a.absolute * b.absolute
    return Estimate(a.value * b.value, a.relative + b.relative + EPS, absolute)


def guarded(estimate: Estimate) -> Estimate:
    """Allow for the range of a float: an underflow is no true zero, and an overflow is no value at all."""
    size = np.abs(estimate.value)
    value = np.where(size == np.inf, np.nan, estimate.value)
    lost = size < TINY
    return Estimate(value, estimate.relative, _plus(estimate.absolute, lost * TINY if lost.any() else None))


def _plus(a: Any, b: Any) -> Any:
    return b if a is None else a if b is None else a + b


def _sum(terms: list[Estimate]) -> Estimate:
    value, absolute = terms[0].value, terms[0].error()
    for count, term in enumerate(terms[1:]):
        if count:
            absolute = _plus(absolute, EPS * np.abs(value))
        value, absolute = value + term.value, _plus(absolute, term.error())
    return Estimate(value, EPS, absolute)


def _power(base: Estimate, exponent: Estimate) -> Estimate:
    power = float(exponent.value)
    value = _POWER(base.value, exponent.value)
    absolute = None
    if base.absolute is not None:
        # The slope is taken at the far end of the base's error, so that a base near 0 does no harm.
        if power == 2:
            absolute = base.absolute * (2 * np.abs(base.value) + base.absolute)
        elif power > 1:
            absolute = power * base.absolute * (np.abs(base.value) + base.absolute) ** (power - 1)
        else:
            absolute = abs(value * base.absolute / base.value) * abs(power)
    if exponent.relative:
        absolute = _plus(
            absolute, np.abs(value * np.log(np.abs(base.value) + TINY) * (power * exponent.relative))
        )
    return Estimate(value, abs(power) * base.relative + 3 * EPS, absolute)


def _by_nudging(record: Record, operands: list[Estimate]) -> Estimate:
    """Move each operand by its error and see how far the value moves. That also finds a nearby jump."""
    function, values = Floats.form(record), [operand.value for operand in operands]
    value, absolute = function(*values), None
    errors = [operand.error() for operand in operands]
    if errors and errors[-1] is None and record.name in _ROUGH_AT_ZEROS:
        errors[-1] = 8 * EPS * np.abs(values[-1])
    inexact = [place for place, error in enumerate(errors) if error is not None]
    # A function that rises moves furthest when all its operands move together.
    for moved in [inexact] if record.rises and inexact else [[place] for place in inexact]:
        low, high = (
            function(*(x + step * errors[i] if i in moved else x for i, x in enumerate(values)))
            for step in (-2, 2)
        )
        absolute = _plus(absolute, np.abs(high - low) / 4)
    if record.name in _BY_LOGARITHMS and np.any((size := np.abs(values[0]) + np.abs(values[1])) > 170):
        # A binomial coefficient of few factors is multiplied out.
        short = record.name == "binomial" and (values[1] % 1 == 0) & (np.abs(values[1]) < 20)
        absolute = _plus(absolute, np.where(short, 0, 4 * EPS * size * np.log1p(size) * np.abs(value)))
    if not record.accuracy:
        return Estimate(value, 0.0, absolute if absolute is not None and np.any(absolute) else None)
    if record.accuracy <= 4 * EPS:
        return Estimate(value, record.accuracy, absolute)
    # SciPy gives up on some values a little before they underflow.
    return guarded(Estimate(value, record.accuracy, _plus(absolute, (np.abs(value) < 1e-290) * 1e-290)))

"""Integrals to infinity of waves that die away too slowly for quadrature, such as that of sin(x)/x."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from sympy import Integral, Rational, cos, erfc, sin

from workings.derivations.formulas.walk import outermost
from workings.numeric.compiled import compile_formula, number

_RADIANS = 160  # of the slowest wave, up to the middle of the narrowest taper
_TAPERS = 4


def wave_integral(integral: Any) -> float:
    """The value of a real integral with no parameter, or nan.

    A smooth taper removes the far waves. What it takes from a tail that does not wave is a series in the
    reciprocal of its width, and is extrapolated away.
    """
    body, (x, lower, upper) = outermost(integral)
    slopes = [wave.args[0].diff(x) for wave in body.atoms(sin, cos) if wave.has(x)]
    if not slopes or not all(slope.is_number and slope != 0 for slope in slopes):
        return math.nan
    reach = math.ceil(_RADIANS / min(abs(float(slope)) for slope in slopes))
    ways = [way for way, end in ((-1, lower), (1, upper)) if end.is_infinite]
    places, sizes = np.linspace(1, 2, 101) * reach, compile_formula(abs(body), x)
    if not all(sizes(way * 1e4 * places).max() < 0.1 * sizes(way * places).max() for way in ways):
        return math.nan  # a taper would also give a value to the integral of sin(x)
    values = []
    for width in (reach * 2**i for i in range(_TAPERS)):
        ends = [way * 2 * width if end.is_infinite else end for way, end in ((-1, lower), (1, upper))]
        taper = (erfc(8 * (x / width - 1)) - erfc(8 * (x / width + 1))) * Rational(1, 2)
        values.append(number(Integral(body * taper, (x, *ends))))
    for power in range(1, _TAPERS):
        values = [b + (b - a) / (2**power - 1) for a, b in pairwise(values)]
    return values[0]

"""Each function has the same values in floats, in balls and in mpmath, and none where one has none."""

import math
from itertools import product
from random import Random

import numpy as np
import pytest
import sympy
from flint import acb, arb, ctx

from workings.derivations.formulas import precise
from workings.derivations.formulas.balls import Undefined, Unknown, ball
from workings.derivations.formulas.domains import domain_of
from workings.derivations.formulas.functions import FUNCTIONS
from workings.derivations.formulas.vocabulary import OrderStatistic
from workings.derivations.matrices.operations import ExponentialEntry
from workings.numeric import number
from workings.numeric.evaluation.balls.evaluator import Evaluator, enclosure
from workings.numeric.evaluation.balls.integrands import integrand_of
from workings.numeric.evaluation.floats.arrays import evaluate
from workings.verify.algebra.basic_functions import elementary

x, y = sympy.symbols("x y", real=True)
EDGES = [sympy.Rational(n) for n in "-7/2 -2 -1 -1/4 0 3/8 1 3/2 2 4".split()]
PAIRED = "atan2 Mod binomial beta lowergamma uppergamma expint polylog RisingFactorial FallingFactorial"
PAIRED += " polygamma KroneckerDelta Min Max Add Mul Pow besseli besselj besselk bessely"
OTHERS = {
    "ExponentialEntry": ExponentialEntry(1, x, y, 1, 0),
    "OrderStatistic": OrderStatistic(2, x, y, 1, evaluate=False),
    "betainc": sympy.betainc(y**2 + 1, 2, 0, x),
    "betainc_regularized": sympy.betainc_regularized(y**2 + 1, 2, 0, x),
    "hyper": sympy.hyper((y,), (sympy.Rational(5, 2),), x),
}


def calls(name):
    """A call, and points on its poles and edges and between them."""
    random = Random(name)
    values = [*EDGES, *(sympy.Rational(random.randint(-640, 640), 128) for _ in range(4))]
    if name in OTHERS or name in PAIRED.split():
        call = OTHERS.get(name) or getattr(sympy, name)(x, y, evaluate=False)
        return call, [{x: a, y: b} for a, b in product(values[::2], values[1::2] + EDGES[2:7:2])]
    return getattr(sympy, name)(x, evaluate=False), [{x: a} for a in values]


def in_balls(call, point):
    """A float, nan where there is certainly no value, and None where Arb cannot tell."""
    with ctx.workprec(128):
        try:
            value = ball(Evaluator(point).value(call))
        except Undefined:
            return math.nan
        except Unknown:
            return None
    return float(value) if isinstance(value, arb) and value.rad() < 1e-20 * (1 + abs(value)) else None


def same(a, b):
    return math.isclose(a, b, rel_tol=1e-11, abs_tol=1e-14) or not (math.isfinite(a) or math.isfinite(b))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_three_arithmetics_agree(name):
    call, points = calls(name)
    columns = {s: np.array([float(point[s]) for point in points]) for s in points[0]}
    compared = 0
    for point, quick in zip(points, evaluate(call, columns, len(points)), strict=True):
        if (certain := in_balls(call, point)) is None:
            continue
        second = precise.value(call, point)
        assert same(certain, math.nan if second is None else float(second)), point
        # Where SciPy has no value, balls take over.
        assert same(certain, quick) or (math.isnan(quick) and same(certain, number(call, point))), point
        compared += 1
    assert compared > 2


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_record_describes_the_values(name):
    call, points = calls(name)
    record = FUNCTIONS[name]
    for point in points:
        if (value := in_balls(call, point)) is None:
            continue
        arguments = [part.xreplace(point) for part in call.args]
        condition, whole = domain_of(call.func, arguments)
        inside = Evaluator({}).holds(condition)
        assert inside == math.isfinite(value) or not (inside or whole), point
        if not math.isfinite(value):
            continue
        assert record.span[0] <= value <= record.span[1], point
        assert record.sign is None or np.sign(value) == int(sympy.sign(record.sign(*arguments))), point
        assert not (record.rises and (in_balls(call, {**point, x: point[x] + 1}) or math.inf) < value), point
        if (plainer := elementary(call)) is not None and (other := enclosure(plainer, point)) is not None:
            assert same(value, float(other)), point


@pytest.mark.parametrize("name", [name for name, record in FUNCTIONS.items() if record.holomorphic])
def test_the_form_for_quadrature_holds_the_value(name):
    call, points = calls(name)
    compared = 0
    for point in points:
        if math.isfinite(value := in_balls(call, point) or math.nan):
            found = integrand_of(call, x, Evaluator(point))(acb(float(point[x])), False)
            assert not found.is_finite() or found.overlaps(acb(arb(value, 1e-11 * abs(value)))), point
            compared += found.is_finite()
    assert compared


def test_a_binomial_of_a_negative_whole_number_has_one_value():
    assert [number(f"binomial(n, {k})", {"n": -1}) for k in (-1, 0, 3)] == [0, 1, -1]


def test_a_complex_exponent_keeps_its_imaginary_part():
    power = FUNCTIONS["Pow"].floats
    assert power(np.array([3.0]), np.complex128(2 + 1j)) == pytest.approx([3 ** (2 + 1j)])

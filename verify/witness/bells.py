"""The mean of exp(quadratic) in independent normal numbers, by completing one square after another."""

from typing import Any

import sympy
from flint import arb, fmpq

from workings.derivations.formulas import balls, terms
from workings.derivations.formulas.balls import Value
from workings.derivations.laws.textbook import GAUSSIAN
from workings.numeric.evaluation.balls.evaluator import Evaluator
from workings.verify.witness.grounding import Variables
from workings.verify.witness.polynomials import Polynomials


def mean_of_bell(body: Any, variables: Variables) -> Value | None:
    """None if the body is no such exponential with fractions in it. Raises `Unreachable` if it diverges."""
    factors = [factor for factor in sympy.Mul.make_args(body) if factor.free_symbols]
    laws = list(variables.values())
    if not all(isinstance(factor, sympy.exp) for factor in factors):
        return None
    if not all(
        law.family == GAUSSIAN and law.parameters[0] == 0 and law.parameters[1].is_Rational for law in laws
    ):
        return None
    polynomials = Polynomials(list(variables))
    exponent = polynomials.of(terms.plus(*(factor.args[0] for factor in factors)))
    if exponent is None or polynomials.rounded or any(sum(powers) > 2 or powers[-1] for powers in exponent):
        return None
    size = len(laws)
    form = [[fmpq(0)] * (size + 1) for _ in range(size + 1)]  # the exponent is vᵀ form v, with v = (z, 1)
    for powers, coefficient in exponent.items():
        i, j, *_ = [k for k, power in enumerate(powers) for _ in range(power)] + [size, size]
        form[i][j] += coefficient / 2
        form[j][i] += coefficient / 2
    volume = fmpq(1)
    for k, law in enumerate(laws):
        variance = fmpq(law.parameters[1].p, law.parameters[1].q)
        if (widening := 1 - 2 * variance * form[k][k]) <= 0:
            raise balls.Unreachable
        pivot, volume = form[k], volume * widening
        form = [
            [a + 2 * variance * row[k] * b / widening for a, b in zip(row, pivot, strict=True)]
            for row in form
        ]
    constants = (
        Evaluator({}).value(factor) for factor in sympy.Mul.make_args(body) if not factor.free_symbols
    )
    return balls.multiply(*constants, arb(form[size][size]).exp() / arb(volume).sqrt())

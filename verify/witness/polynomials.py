"""A formula in random variables as a polynomial with exact coefficients, if it is one."""

import math
import operator
from collections.abc import Sequence
from functools import cache, reduce
from typing import Any

import sympy
from flint import acb, arb, fmpq, fmpq_mpoly_ctx
from sympy import Basic, Symbol

from workings.derivations.formulas import balls, terms
from workings.numeric.evaluation.balls.evaluator import Evaluator

_MOST_TERMS = 60_000
_HIGHEST_POWER = 24


class _NoPolynomial(Exception):
    pass


class Polynomials:
    """The last generator is the imaginary unit. `rounded` is the largest constant that is no fraction."""

    def __init__(self, variables: Sequence[Symbol]) -> None:
        self.ring = fmpq_mpoly_ctx.get(("x", len(variables) + 1), "lex")
        *generators, self.unit = self.ring.gens()
        self.generators = dict(zip(variables, generators, strict=True))
        self.rounded = 0.0
        self._of = cache(self._expanded)

    def of(self, formula: Basic) -> dict[tuple[int, ...], fmpq] | None:
        """The coefficient for each list of powers, the last of which is that of i and is 0 or 1."""
        try:
            return {tuple(map(int, key)): c for key, c in self._of(formula).to_dict().items()}
        except _NoPolynomial:
            return None

    def _expanded(self, node: Any) -> Any:
        if node in self.generators:
            return self.generators[node]
        if not node.free_symbols:
            return self._constant(node)
        if node.is_Add:
            return reduce(operator.add, map(self._of, node.args))
        if node.is_Mul:
            return reduce(self._product, map(self._of, node.args))
        if node.is_Pow and node.exp.is_Integer and 0 <= node.exp <= _HIGHEST_POWER:
            return self._power(node.base, int(node.exp))
        if isinstance(node, sympy.log):
            return self._logarithm(node.args[0])
        if not isinstance(node, sympy.conjugate | sympy.re | sympy.im):
            raise _NoPolynomial
        mirrored = self._conjugate(value := self._of(node.args[0]))
        if isinstance(node, sympy.im):
            return self._product(mirrored - value, self.unit / 2)
        return (value + mirrored) / 2 if isinstance(node, sympy.re) else mirrored

    def _logarithm(self, node: Any) -> Any:
        """That of a product of positive constants and real exponentials, as a normal density is."""
        if not node.free_symbols and isinstance(value := Evaluator({}).value(node), fmpq | arb) and value > 0:
            return self._constant(terms.built(sympy.log, node))
        if node.is_Mul:
            return reduce(operator.add, map(self._logarithm, node.args))
        if node.is_Pow and node.exp.is_Rational:
            return self._logarithm(node.base) * fmpq(node.exp.p, node.exp.q)
        if isinstance(node, sympy.exp) and not (exponent := self._of(node.args[0])).degrees()[-1] > 0:
            return exponent
        raise _NoPolynomial

    def _constant(self, node: Basic) -> Any:
        value = Evaluator({}).value(node)
        parts = (value.real, value.imag) if isinstance(value, acb) else (value, balls.ZERO)
        if not all(isinstance(part, fmpq) or part.is_exact() for part in parts):
            self.rounded = max(self.rounded, 1.0, abs(complex(balls.ball(value))))
        a, b = (fmpq(number.p, number.q) for number in map(balls.rational, parts))
        return self.unit * b + a

    def _power(self, base: Any, exponent: int) -> Any:
        if isinstance(base, sympy.Abs) and not exponent % 2:
            inside = self._of(base.args[0])
            factors = [inside, self._conjugate(inside)] * (exponent // 2)
        else:
            factors = [self._of(base)] * exponent
        return reduce(self._product, factors, self.ring.constant(1))

    def _product(self, first: Any, second: Any) -> Any:
        if len(first) * len(second) > 50 * _MOST_TERMS or len(product := first * second) > _MOST_TERMS:
            raise _NoPolynomial
        return product % (self.unit**2 + 1)

    def _conjugate(self, value: Any) -> Any:
        return value.compose(*self.generators.values(), -self.unit)


def degree(formula: Any, x: Symbol) -> float:
    """The degree in x as it is written, which is infinite for what is no polynomial."""
    if x not in terms.leaves(formula) or formula == x:
        return int(formula == x)
    if formula.is_Add or formula.is_Mul:
        degrees = [degree(part, x) for part in formula.args]
        return max(degrees) if formula.is_Add else sum(degrees)
    if formula.is_Pow and formula.exp.is_Integer and formula.exp > 0:
        return int(formula.exp) * degree(formula.base, x)
    return math.inf


def line(formula: Basic, x: Symbol) -> tuple[Any, Any] | None:
    """The value at 0 and the slope, if it is written as an affine function of x."""
    if degree(formula, x) != 1:
        return None
    start, end = (terms.substituted(formula, {x: sympy.S(at)}).doit() for at in (0, 1))
    return start, sympy.expand(end - start)

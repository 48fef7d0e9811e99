"""The differential of a written formula of matrices, by the rules of products, inverses and determinants."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Basic, Expr, S

from workings.derivations.calculus.slopes import differentiated
from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.shorthands import (
    NormalDensity,
    NormalDistribution,
    NormalTail,
    Shorthand,
    Sigmoid,
)
from workings.derivations.formulas.terms import built, real, with_args
from workings.derivations.matrices.grids import product, total
from workings.derivations.matrices.shapes import NUMBER, Shape

_LINEAR = (terms.Transpose, terms.Adjoint, terms.Trace, terms.Vec)
_BILINEAR = (sympy.Mul, terms.Dot, terms.Kronecker, terms.Hadamard)
_ARGUMENT = real("the argument")

# Each takes the function's value, a 1 of that shape, and the product of two such.
_SLOPES: dict[type, Callable[[Any, Expr, Any], Expr]] = {
    sympy.exp: lambda y, one, times: y,
    sympy.sin: lambda y, one, times: built(sympy.cos, *y.args),
    sympy.cos: lambda y, one, times: terms.negated(built(sympy.sin, *y.args)),
    sympy.tanh: lambda y, one, times: _less(one, times(y, y)),
    Sigmoid: lambda y, one, times: times(y, _less(one, y)),
    NormalDistribution: lambda y, one, times: NormalDensity(*y.args),
    NormalTail: lambda y, one, times: terms.negated(NormalDensity(*y.args)),
}


def _less(first: Expr, second: Expr) -> Expr:
    return terms.plus(first, terms.negated(second))


class Differential:
    """The first-order change of formulas when a variable changes by `step`, and nothing else does."""

    def __init__(self, variable: Basic, step: Expr, shape: Callable[[Basic], Shape]) -> None:
        self.variable, self.step, self.shape = variable, step, shape
        self.inverted: list[Basic] = []  # the rule for a determinant holds where these have inverses

    def is_number(self, node: Basic) -> bool:
        """Whether a formula is 1×1."""
        return self.shape(node) == NUMBER

    def of(self, node: Any) -> Expr:
        """The differential. Raises `Unreadable` where there is no rule."""
        if node == self.variable:
            return self.step
        if self.variable not in terms.parts_of(node):
            return S.Zero
        if node.is_Add:
            return total(map(self.of, node.args))
        if isinstance(node, _LINEAR):
            return with_args(node, [self.of(node.args[0])])
        if isinstance(node, sympy.Sum) and self.variable not in terms.leaves(
            built(sympy.Tuple, *node.args[1:])
        ):
            return with_args(node, [self.of(node.args[0]), *node.args[1:]])
        if isinstance(node, _BILINEAR):
            changes = ((i, self.of(part)) for i, part in enumerate(node.args))
            return total(
                with_args(node, [*node.args[:i], d, *node.args[i + 1 :]]) for i, d in changes if d != 0
            )
        return self._nonlinear(node)

    def _nonlinear(self, node: Any) -> Expr:
        inner = node.args[0]
        if isinstance(node, terms.Inverse):
            return terms.times(S.NegativeOne, node, self.of(inner), node)
        if isinstance(node, terms.Determinant):
            self.inverted.append(inner)
            return terms.times(node, terms.Trace(terms.times(terms.Inverse(inner), self.of(inner))))
        if isinstance(node, terms.Norm) and len(node.args) == 1:
            return terms.over(self._along(inner), node)
        if isinstance(node, terms.Call):
            return self._of_call(node)
        if isinstance(node, terms.Softmax):
            return terms.times(
                _less(terms.Diag(node), terms.times(node, terms.Transpose(node))), self.of(inner)
            )
        if type(node) in _SLOPES and self.shape(inner)[1] == 1:
            return self._of_entries(node)
        if isinstance(node, Shorthand) and self.is_number(inner):
            return self.of(node.meaning(*node.args))
        if node.is_Pow:
            return self._of_power(node)
        if len(node.args) != 1 or isinstance(node, terms.Term) or not self.is_number(inner):
            raise Unreadable(f"{type(node).__name__} has no rule for its differential")
        outer = differentiated(with_args(node, [_ARGUMENT]), _ARGUMENT)
        if sympy.Derivative in terms.kinds(outer):
            raise Unreadable(f"{type(node).__name__} is not smooth")
        return product(terms.mapped(outer, {_ARGUMENT: inner}.get), self.of(inner))

    def _of_entries(self, node: Any) -> Expr:
        """A function of a number, or of each entry of a vector."""
        inner, slope = node.args[0], _SLOPES[type(node)]
        if self.is_number(inner):
            return terms.times(slope(node, S.One, terms.times), self.of(inner))
        return terms.Hadamard(slope(node, terms.Ones(self.shape(inner)[0]), terms.Hadamard), self.of(inner))

    def _along(self, matrix: Expr) -> Expr:
        """Half the differential of a squared norm."""
        return built(sympy.re, terms.Trace(terms.times(terms.Adjoint(matrix), self.of(matrix))))

    def _of_power(self, node: Any) -> Expr:
        base, exponent = node.args
        if isinstance(base, terms.Norm) and len(base.args) == 1 and exponent == 2:
            return terms.times(S(2), self._along(base.args[0]))
        if self.is_number(base):
            lower = exponent - 1 if exponent.is_Rational else terms.plus(exponent, S.NegativeOne)
            by_base = product(exponent, terms.raised(base, lower), self.of(base))
            return total((by_base, product(node, built(sympy.log, base), self.of(exponent))))
        if not (exponent.is_Integer and 0 < exponent <= 12):
            raise Unreadable("only a small whole power of a matrix is differentiated")
        return self.of(terms.times(*[base] * int(exponent)))

    def _of_call(self, node: terms.Call) -> Expr:
        (argument, *others), head = node.arguments, node.head
        if others or not head.is_Symbol or not self.is_number(argument) or terms.INVERSE in head.name:
            raise Unreadable("an unknown function of several numbers has no rule for its differential")
        return product(terms.Call.of(real(f"{head.name}'"), argument), self.of(argument))

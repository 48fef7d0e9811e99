"""The differential of a written formula of matrices, by the rules of products, inverses and determinants."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Basic, Expr, S

from workings.derivations.calculus.slopes import differentiated
from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.shorthands import Shorthand
from workings.derivations.formulas.terms import built, real, with_args
from workings.derivations.matrices.grids import product, total

_LINEAR = (terms.Transpose, terms.Adjoint, terms.Trace, terms.Vec)
_BILINEAR = (sympy.Mul, terms.Dot, terms.Kronecker)
_ARGUMENT = real("the argument")


class Differential:
    """The first-order change of formulas when a variable changes by `step`, and nothing else does."""

    def __init__(self, variable: Basic, step: Expr, is_number: Callable[[Basic], bool]) -> None:
        self.variable, self.step, self.is_number = variable, step, is_number
        self.inverted: list[Basic] = []  # the rule for a determinant holds where these have inverses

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
        if isinstance(node, Shorthand):
            return self.of(node.meaning(*node.args))
        if node.is_Pow:
            return self._of_power(node)
        if len(node.args) != 1 or isinstance(node, terms.Term) or not self.is_number(inner):
            raise Unreadable(f"{type(node).__name__} has no rule for its differential")
        outer = differentiated(with_args(node, [_ARGUMENT]), _ARGUMENT)
        if sympy.Derivative in terms.kinds(outer):
            raise Unreadable(f"{type(node).__name__} is not smooth")
        return product(terms.mapped(outer, {_ARGUMENT: inner}.get), self.of(inner))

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

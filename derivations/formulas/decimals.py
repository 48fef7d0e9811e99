"""Numbers as they were printed."""

import decimal
from typing import Any

from sympy import AtomicExpr, Basic, Expr, Float, Rational

from workings.derivations.formulas.rebuilding import rebuilt


class Decimal(AtomicExpr):
    """A decimal number that remembers its digits: 0.50 is 1/2, given to two places."""

    __slots__ = ("digits",)
    is_number = is_real = is_commutative = True

    def __new__(cls, digits: str) -> "Decimal":
        number: Decimal = super().__new__(cls)
        number.digits = digits
        return number

    def __getnewargs__(self) -> tuple[str]:
        return (self.digits,)

    def _hashable_content(self) -> tuple[str]:
        return (self.digits,)

    @property
    def value(self) -> Expr:
        """The exact value of the digits."""
        return Rational(*decimal.Decimal(self.digits).as_integer_ratio())

    @property
    def unit(self) -> Expr:
        """The value of a 1 in the last printed place."""
        return Rational(10) ** decimal.Decimal(self.digits).as_tuple().exponent

    def _eval_evalf(self, prec: int) -> Expr:
        return self.value._eval_evalf(prec)

    def _sympystr(self, printer: Any) -> str:
        return str(self.digits)

    def _latex(self, printer: Any) -> str:
        mantissa, _, exponent = self.digits.lower().partition("e")
        return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else str(mantissa)


def decimal_of(number: float | Float) -> Decimal:
    """A float as the shortest decimal that gives it, which is what its author typed."""
    wide = isinstance(number, Float) and number._prec > 53
    return Decimal(str(number) if wide else repr(float(number)))


def exact(expression: Basic) -> Basic:
    """The expression evaluated as SymPy would, with each decimal replaced by its exact value."""
    if isinstance(expression, Float):
        return decimal_of(expression).value
    if isinstance(expression, Decimal):
        return expression.value
    if not expression.args:
        return expression
    parts = [exact(part) for part in expression.args]
    return expression.func(*parts, evaluate=False) if expression.is_Relational else rebuilt(expression, parts)

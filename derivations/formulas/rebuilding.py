"""SymPy's functions, without the rewritings and the facts about them that SymPy gets wrong.

A class of ours stands in only for the arguments at which SymPy's could mislead. It has the name of SymPy's
and descends from it, so it is printed and evaluated alike, and stays safe through later substitutions.
"""

from typing import Any

import sympy
from sympy import Basic, Expr


class _Mended:
    """Stands before a SymPy function among the bases of a class."""

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        if len(arguments) in cls.nargs and cls.misleads(*map(sympy.S, arguments)):  # type: ignore[attr-defined]
            return super().__new__(cls, *arguments, **options)
        return cls.__bases__[-1](*arguments, **options)


class Mod(_Mended, sympy.Mod):
    """SymPy turns Mod(2*Mod(n, 3), 5) into Mod(2*Mod(n, 3)**2, 5), and Mod(n/2, -n) into n/2."""

    nargs = 2

    @staticmethod
    def misleads(p: Expr, q: Expr) -> bool:
        """Whether it is a remainder of remainders, or the divisor varies."""
        return bool(p.has(sympy.Mod) or q.free_symbols)

    @classmethod
    def eval(cls, p: Expr, q: Expr) -> Expr | None:
        """A remainder of remainders is left as it stands."""
        if (share := p / q).is_number and share.is_finite:
            return q * sympy.frac(share)
        return None if p.has(sympy.Mod) else super().eval(p, q)


class binomial(_Mended, sympy.binomial):
    """SymPy calls binomial(n, 3) negative for every integer n, and binomial(-1, x) infinite for every x."""

    @staticmethod
    def misleads(n: Expr, k: Expr) -> bool:
        """Whether n may be a negative integer."""
        return bool(not n.is_nonnegative and (k.is_odd or n.is_integer))

    @classmethod
    def eval(cls, n: Expr, k: Expr) -> Expr | None:
        """It is finite at a whole k."""
        return None if n.is_negative and k.is_integer is None else super().eval(n, k)

    def _eval_is_nonnegative(self) -> bool | None:
        return super()._eval_is_nonnegative() or None


class acot(_Mended, sympy.acot):
    """SymPy takes it for odd, though acot(0) is π/2."""

    @staticmethod
    def misleads(x: Expr) -> bool:
        """Whether x may be 0."""
        return x.is_zero is None

    @classmethod
    def eval(cls, x: Expr) -> None:
        """No sign is taken out."""


class _Angle(_Mended):
    """SymPy calls atan(n) irrational for every integer n, and so never 0."""

    @staticmethod
    def misleads(x: Expr, *others: Expr) -> bool:
        return bool(x.free_symbols and x.is_rational)

    def _eval_is_rational(self) -> None:
        return None


class asin(_Angle, sympy.asin):
    """It is 0 at 0."""


class acos(_Angle, sympy.acos):
    """It is 0 at 1."""


class atan(_Angle, sympy.atan):
    """It is 0 at 0."""


class atan2(_Angle, sympy.atan2):
    """SymPy would turn it into its own atan."""

    @classmethod
    def eval(cls, y: Expr, x: Expr) -> Expr | None:
        """To the right of the origin it is an arctangent."""
        return atan(y / x) if x.is_positive else super().eval(y, x)


MENDED: dict[Any, Any] = {f.__bases__[-1]: f for f in (Mod, binomial, acot, asin, acos, atan, atan2)}


def rebuilt(node: Basic, parts: Any) -> Basic:
    """The node's function of other arguments, evaluated."""
    if node.is_Piecewise:  # SymPy's fails on a comparison of two numbers, such as 0 >= 0
        settled = (r for part in parts for r in part.atoms(sympy.Rel) if r.lhs.is_Number and r.rhs.is_Number)
        truths = {relation: relation.func(*relation.args) for relation in settled}
        parts = [part.xreplace(truths) for part in parts]
    return MENDED.get(node.func, node.func)(*parts)

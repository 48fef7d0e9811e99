"""Functions that are short for a formula, and are printed under the author's name for them."""

from sympy import Abs, Basic, Expr, S, erfc, exp, pi, sign

from workings.derivations.formulas.terms import Term, built, mapped, negated, over, plus, raised, times

_TWO = S(2)


class Shorthand(Term):
    """A function whose `meaning` is in functions that have records."""

    __slots__ = ()

    def meaning(self, *arguments: Expr) -> Expr:
        """The formula that it is short for, at these arguments."""
        raise NotImplementedError


class NormalDistribution(Shorthand):
    """Φ, the distribution function of the standard normal law."""

    __slots__ = ()

    def meaning(self, *arguments: Expr) -> Expr:
        """By erfc, which keeps its digits in the tail."""
        return over(built(erfc, over(negated(arguments[0]), raised(_TWO, S.Half))), _TWO)


class NormalDensity(Shorthand):
    """φ, the density of the standard normal law."""

    __slots__ = ()

    def meaning(self, *arguments: Expr) -> Expr:
        """exp(-x²/2)/√(2π)."""
        return over(built(exp, over(negated(raised(arguments[0], 2)), _TWO)), raised(times(_TWO, pi), S.Half))


class Sigmoid(Shorthand):
    """σ, the logistic function."""

    __slots__ = ()

    def meaning(self, *arguments: Expr) -> Expr:
        """1/(1 + exp(-x))."""
        return raised(plus(S.One, built(exp, negated(arguments[0]))), -1)


class Root(Shorthand):
    """`Root(x, n)` is the real n-th root."""

    __slots__ = ()

    def meaning(self, *arguments: Expr) -> Expr:
        """An odd root of a negative number is negative."""
        x, degree = arguments
        if degree.is_Integer and degree % 2:
            return times(built(sign, x), raised(built(Abs, x), 1 / degree))
        return raised(x, raised(degree, -1))


def longhand(formula: Basic) -> Basic:
    """The formula with each shorthand written out."""

    def change(node: Basic) -> Basic | None:
        return node.meaning(*map(longhand, node.args)) if isinstance(node, Shorthand) else None

    return mapped(formula, change)

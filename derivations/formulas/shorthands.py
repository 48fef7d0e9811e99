"""Functions that are short for a formula, and are printed under the author's name for them."""

from itertools import combinations

from sympy import Abs, Basic, Expr, Integral, Max, S, Tuple, besseli, erfc, exp, pi, sign, sinc

from workings.derivations.formulas.terms import Term, built, mapped, negated, over, plus, raised, real, times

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


class NormalTail(Shorthand):
    """Q, the tail of the standard normal law."""

    __slots__ = ()

    def meaning(self, *arguments: Expr) -> Expr:
        """erfc(x/√2)/2."""
        return over(built(erfc, over(arguments[0], raised(_TWO, S.Half))), _TWO)


class MarcumQ(Shorthand):
    """`MarcumQ(m, a, b)` is Marcum's Q function of order m."""

    __slots__ = ()

    def meaning(self, *arguments: Expr) -> Expr:
        """One less the integral from 0 to b, which is a proper one."""
        order, a, b = arguments
        x, lower = real("the radius"), order - 1 if order.is_Number else plus(order, S.NegativeOne)
        bell = built(exp, over(negated(plus(raised(x, 2), raised(a, 2))), _TWO))
        body = times(x, *[raised(over(x, a), lower)] * (lower != 0), bell, built(besseli, lower, times(a, x)))
        return plus(S.One, negated(built(Integral, body, Tuple(x, S.Zero, b))))


class NormalisedSinc(Shorthand):
    """sin(πx)/(πx), the sinc of signal processing."""

    __slots__ = ()

    def meaning(self, *arguments: Expr) -> Expr:
        """The plain sinc of πx."""
        return built(sinc, times(pi, arguments[0]))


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


class Rectifier(Shorthand):
    """ReLU."""

    __slots__ = ()

    def meaning(self, *arguments: Expr) -> Expr:
        """max(x, 0)."""
        return built(Max, arguments[0], S.Zero)


class LeviCivita(Shorthand):
    """ε with three indices."""

    __slots__ = ()

    def meaning(self, *arguments: Expr) -> Expr:
        """The sign of the product of their differences."""
        return built(sign, times(*(plus(b, negated(a)) for a, b in combinations(arguments, 2))))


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

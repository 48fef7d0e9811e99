"""Steps that put a simpler relation in the place of one that follows from it."""

from operator import sub
from typing import Any

from sympy import Add, Dummy, Integral, Mul, S, Sum, Symbol, expand, expand_mul, log, sin

from workings.derivations.formulas.relations import above, at_least, below
from workings.derivations.formulas.walk import outermost
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.normal_form import normal_form, vanishes
from workings.verify.algebra.substitution import changed, substituted
from workings.verify.proof.kernel.decisions import sides_of
from workings.verify.proof.kernel.theorems import Grounds, Inference, Obligation, Refused, require


class Factors(Inference):
    """The difference of the sides in normal form, without the factors whose signs are known."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        if (form := normal_form(gap := sub(*sides_of(statement)), facts)) is None:
            raise Refused
        rest = S.One
        for polynomial in (form.top, form.bottom):
            content, factors = polynomial.factor()
            rest *= 0 if content == 0 else 1 if content > 0 else -1
            for part, count in factors:
                factor = form.field.formula(part)
                side = None if factor.has(S.ImaginaryUnit) else facts.sign(factor)
                require(side or polynomial is form.top)
                rest *= (side or factor) ** count
        require(not rest.has(S.ImaginaryUnit) and rest not in (gap, -gap))
        yield "algebra"
        yield Obligation(statement.func(rest, 0, evaluate=bool(rest.is_Rational)), facts)


class Squares(Inference):
    """Two sides that are nowhere negative compare as their squares do."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        require(all(facts.shows(at_least(side)) for side in sides_of(statement)))
        yield "squaring"
        yield Obligation(statement.func(*(expand(side**2) for side in statement.args), evaluate=False), facts)


class Logarithms(Inference):
    """Two products of powers with positive bases compare as their logarithms do."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        powers = [[part.as_base_exp() for part in Mul.make_args(side)] for side in sides_of(statement)]
        require(all(facts.shows(above(base)) for side in powers for base, _ in side))
        logarithms = (Add(*(exponent * log(base) for base, exponent in side)) for side in powers)
        yield "logarithms"
        yield Obligation(statement.func(*logarithms, evaluate=False), facts)


class Scaling(Inference):
    """A relation that is homogeneous in two positive symbols depends only on their quotient."""

    symbols: tuple[Symbol, Symbol]

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        require(len(set(self.symbols)) == 2 and all(facts.shows(above(x)) for x in self.symbols))
        quotient, unit = Dummy("u", positive=True), Dummy("b", positive=True)
        change = dict(zip(self.symbols, (quotient * unit, unit), strict=True))
        within, gap = changed(facts, change), substituted(sub(*sides_of(statement)), change)
        plain = substituted(gap, {unit: S.One})
        require(any(vanishes(gap - unit**degree * plain, within) for degree in (0, 1, -1, 2)))
        # Only a condition that holds at every scale may be kept.
        kept = (c for c in changed(within, {unit: S.One}).conditions if within.shows(c))
        yield "scaling"
        yield Obligation(statement.func(plain, 0, evaluate=False), facts.only(*kept))


class Linearity(Inference):
    """Sums, or integrals, over one range that runs forwards compare as what stands inside them does."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        terms = Add.make_args(expand_mul(sub(*sides_of(statement)), deep=False))
        parts = [term.as_independent(Sum, Integral, as_Add=False) for term in terms]
        require(statement.rel_op in ("==", "<=", ">="))
        require(all(isinstance(operator, Sum | Integral) for _, operator in parts))
        ranges = {(operator.func, *operator.limits[-1][1:]) for _, operator in parts}
        require([len(found) for found in ranges] == [3])
        ((kind, lower, upper),) = ranges
        require(lower != S.Infinity and upper != -S.Infinity)
        require((upper - lower).is_infinite or facts.shows(at_least(upper - lower + int(kind is Sum))))
        x, bound = (Dummy(integer=True), at_least) if kind is Sum else (Dummy(real=True), above)
        bodies = ((factor, *outermost(operator)) for factor, operator in parts)
        inside = Add(*(factor * substituted(body, {limits[0]: x}) for factor, body, limits in bodies))
        within = facts.also(*(bound(gap) for gap in (x - lower, upper - x) if not gap.is_infinite))
        yield "linearity"
        yield Obligation(statement.func(inside, 0, evaluate=False), within)


class SmallAngle(Inference):
    """An angle between -1 and 1 whose sine is zero is zero."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        require(statement.is_Equality)
        gap = sub(*sides_of(statement))
        yield "algebra"
        yield Obligation(below(gap**2, 1), facts)
        require(not gap.has(S.ImaginaryUnit) and vanishes(sin(expand(gap), evaluate=False), facts))

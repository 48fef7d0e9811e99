"""The search for a real antiderivative: by parts, partial fractions and substitution, down to the table."""

from collections.abc import Callable, Iterable
from functools import partial

import sympy
from sympy import Add, Dummy, Expr, Mul, Poly, Rational, Symbol, cos, exp, sin

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import coefficients, degree, line, multiplied_out, size
from workings.derivations.calculus.place import Place
from workings.derivations.calculus.power_terms import PowerTerm, terms
from workings.derivations.calculus.substitutions import Substitution, by_substitution
from workings.derivations.calculus.table import beta_rule, exponential_rule, line_rule, quadratic_rule
from workings.derivations.formulas.multiprecision import mp
from workings.derivations.formulas.multiprecision import order as compare
from workings.derivations.formulas.precise import value

_MAX_DEPTH = 7
_MAX_CHANGES = 3
_MAX_SIZE = 160
_MAX_WORK = 3000

# Differentiating makes these simpler, so they are integrated by parts.
_BY_PARTS = "log atan asin acos asinh acosh atanh erf erfc erfi Ei expint lowergamma uppergamma".split()


class AntiderivativeSearch:
    """One search for antiderivatives. It gives up after a fixed amount of work."""

    def __init__(self) -> None:
        self._work = self._changes = 0
        self._open: list[Expr] = []

    def of(self, integrand: Expr, x: Symbol, place: Place) -> Expr | None:
        """An antiderivative near the place, or None."""
        parts = []
        for term in terms(integrand, x, place):
            if (found := self.of_term(term, place)) is None:
                return None
            parts.append(found)
        return Add(*parts)

    def of_term(self, term: PowerTerm, place: Place) -> Expr | None:
        """An antiderivative of one term, or None."""
        found = _first((exponential_rule, line_rule, quadratic_rule), term, place)
        if found is None:
            varying = term.varying
            self._work += (length := size(varying)) + 20
            if (
                self._work > _MAX_WORK
                or length > _MAX_SIZE
                or len(self._open) > _MAX_DEPTH
                or varying in self._open
            ):
                return None
            self._open.append(varying)
            rules = (self._fractions, self._waves, self._chain, self._parts, self._substituted, beta_rule)
            found = _first(rules, term, place)
            self._open.pop()
        return None if found is None else Add(*(term.constant * part for part in Add.make_args(found)))

    def _fractions(self, term: PowerTerm, place: Place) -> Expr | None:
        poles = {b: -p for b, p in term.others.items() if p.is_Integer and degree(b, term.x)}
        if not poles or (len(poles) == 1 and term.polynomial == 1):
            return None
        rest = Mul(*(b**p for b, p in term.others.items() if b not in poles), exp(term.exponent))
        fractions = _partial_fractions(term.polynomial, poles, term.x)
        return (
            self.of(Add(*(rest * part for part in fractions)), term.x, place) if len(fractions) > 1 else None
        )

    def _waves(self, term: PowerTerm, place: Place) -> Expr | None:
        """A polynomial, times an exponential, times sines and cosines."""
        from sympy.simplify.fu import TR8

        x, waves = term.x, term.others
        plain = all(
            isinstance(b, sin | cos) and line(b.args[0], x) and p.is_Integer and p > 0
            for b, p in waves.items()
        )
        if not (waves and plain and degree(term.exponent, x) in (0, 1)):
            return None
        product = Mul(*(base**power for base, power in waves.items()))
        if not isinstance(product, sin | cos):
            return self.of(term.polynomial * exp(term.exponent) * multiplied_out(TR8(product)), x, place)
        rate, frequency = term.exponent.diff(x), product.args[0].diff(x)
        inner = exp(term.exponent) * (rate * product - product.diff(x)) / (rate**2 + frequency**2)
        rest = self.of(term.polynomial.diff(x) * inner, x, place)
        return None if rest is None else term.polynomial * inner - rest

    def _chain(self, term: PowerTerm, place: Place) -> Expr | None:
        """g(u) times the derivative of u, where u is a base or the exponent."""
        for inner in (*term.others, term.exponent):
            if degree(inner, term.x) in (0, 1):
                continue
            if not _is_multiple(term, inner, place):
                continue
            u = Dummy("u", real=True)
            powers = (u**p if b == inner else b**p for b, p in term.powers.items())
            slope = terms(inner.diff(term.x), term.x, place)
            divisor = (
                slope[0].constant * slope[0].varying if len(slope) == 1 else factored(inner.diff(term.x))
            )
            quotient = Mul(*powers, exp(u if inner == term.exponent else term.exponent)) / divisor
            named = place.naming(u, inner)
            rest = terms(quotient, term.x, named)
            if (
                len(rest) == 1
                and rest[0].varying == 1
                and (found := self.of(rest[0].constant, u, named)) is not None
            ):
                return found.xreplace({u: inner})
        return None

    def _parts(self, term: PowerTerm, place: Place) -> Expr | None:
        for base, power in term.others.items():
            if type(base).__name__ in _BY_PARTS and power.is_Integer and power > 0:
                inner = self.of(term.varying / base**power, term.x, place)
                if inner is None or inner.has(base):
                    continue
                rest = self.of(multiplied_out(inner * (base**power).diff(term.x)), term.x, place)
                if rest is not None:
                    return multiplied_out(inner * base**power) - rest
        return None

    def _substituted(self, term: PowerTerm, place: Place) -> Expr | None:
        def through(change: Substitution) -> Expr | None:
            found = self.of(change.integrand, change.u, change.place)
            return None if found is None else found.xreplace({change.u: change.meaning})

        self._changes += 1
        found = by_substitution(term, place, through) if self._changes <= _MAX_CHANGES else None
        self._changes -= 1
        return found


def _is_multiple(term: PowerTerm, inner: Expr, place: Place) -> bool:
    """A quick look at whether the factors that are not in `inner` follow its derivative."""
    others = Mul(
        *(b**p for b, p in term.powers.items() if b != inner),
        1 if inner == term.exponent else exp(term.exponent),
    )
    ratio, x = others / inner.diff(term.x), term.x
    here, there = (
        value(ratio, {**place.point, x: place.point[x] * scale}) for scale in (1, 1 + mp.mpf(10) ** -9)
    )
    return here is not None and there is not None and compare(here, there) == 0


def _first(
    rules: Iterable[Callable[[PowerTerm, Place], Expr | None]], term: PowerTerm, place: Place
) -> Expr | None:
    return next((found for rule in rules if (found := place.attempt(partial(rule, term))) is not None), None)


def _partial_fractions(top: Expr, poles: dict[Expr, Expr], x: Symbol) -> list[Expr]:
    """The polynomial part and the fractions of top / (product of base**power)."""
    masks: dict[Expr, Expr] = {}

    def masked(polynomial: Expr) -> Expr:
        known = [
            c if c.is_Rational else masks.setdefault(c, Dummy()) for c in coefficients(polynomial, x) or ()
        ]
        return Add(*(c * x**n for n, c in enumerate(known)))

    forms = [masked(polynomial) for polynomial in (top, *poles)]
    field = sympy.QQ.frac_field(*masks.values()) if masks else sympy.QQ
    numerator, *bases = (Poly(form, x, domain=field) for form in forms)
    raised = [base ** int(power) for base, power in zip(bases, poles.values(), strict=True)]
    bottom = sympy.prod(raised)
    unmask = {mask: coefficient for coefficient, mask in masks.items()}
    found = [numerator.quo(bottom).as_expr().xreplace(unmask)]
    for (pole, power), base, modulus in zip(poles.items(), bases, raised, strict=True):
        rest = (numerator * bottom.quo(modulus).invert(modulus)).rem(modulus)
        for n in range(power, 0, -1):
            rest, digit = rest.div(base)
            found.append(digit.as_expr().xreplace(unmask) / pole ** Rational(n))
    return [part for part in found if part != 0]

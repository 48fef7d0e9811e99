"""A normal form for elementary formulas, in which most true identities become 0 = 0.

Powers, logarithms, waves and gamma functions are split into generators by laws that hold wherever the
formula is defined, given the signs that the facts show. Anything else is a generator as it stands.
"""

from collections.abc import Iterator
from functools import reduce
from math import factorial, lcm
from operator import add, mul
from typing import Any

from flint import fmpq
from sympy import (
    Abs,
    E,
    Expr,
    I,
    Pow,
    S,
    acot,
    atan,
    binomial,
    cos,
    exp,
    factorrat,
    gamma,
    harmonic,
    log,
    pi,
    polygamma,
    sin,
    sqrt,
)

from workings.derivations.formulas.rebuilding import MENDED
from workings.derivations.formulas.relations import above, unequal
from workings.verify.algebra.basic_functions import elementary
from workings.verify.algebra.facts import Facts
from workings.verify.algebra.field import Crowded, Field, FieldElement, TooLarge, number

_HALF = fmpq(1, 2)
_FINEST = 720  # the largest common denominator of exponents or of angles
_LONGEST_SHIFT = 200


class _Rescaled(Exception):
    """A finer root or angle is needed than the one taken as generator, so the work starts again."""


def normal_form(expression: Expr, facts: Facts) -> FieldElement | None:
    """The normal form, or None if it would be too large."""
    scales: dict[Any, int] = {}
    size = 16
    for _ in range(60):
        try:
            return _Normaliser(Field(size), facts, scales).of(expression)
        except _Rescaled:
            continue
        except Crowded:
            size *= 3
        except (TooLarge, ZeroDivisionError):
            break
    return None


def vanishes(expression: Expr, facts: Facts) -> bool:
    """Whether the normal form shows the expression to be zero wherever it is defined."""
    if expression.is_Number:
        return bool(expression == 0)
    if expression.has(S.NaN, S.ComplexInfinity):
        return False
    form = normal_form(expression, facts)
    return form is not None and form.top.is_zero()


class _Normaliser:
    def __init__(self, field: Field, facts: Facts, scales: dict[Any, int]) -> None:
        self.field, self.facts, self.scales = field, facts, scales
        self.known: dict[Expr, FieldElement] = {}
        self.origins: dict[
            Expr, tuple[FieldElement | None, FieldElement]
        ] = {}  # of powers; None is the base e
        self.cosines: list[tuple[FieldElement, FieldElement]] = []

    def of(self, node: Any) -> FieldElement:
        if node not in self.known:
            self.known[node] = self._of(node)
        return self.known[node]

    def _of(self, node: Any) -> FieldElement:
        if node.is_Rational:
            return self.field.constant(fmpq(node.p, node.q))
        if node.is_Add or node.is_Mul:
            return reduce(add if node.is_Add else mul, map(self.of, node.args))
        if node is I:
            return self.field.generator(I, 2, -self.field.one)
        if node.is_Atom and (node.is_infinite or node is S.NaN):
            raise TooLarge  # ∞ − ∞ is not zero
        if (plainer := elementary(node)) is not None:
            return self.of(plainer)
        if rule := getattr(self, f"_of_{type(node).__name__.lower()}", None):
            return rule(*map(self.of, node.args))
        if node.is_Function and node.args and all(isinstance(part, Expr) for part in node.args):
            return self._atom(node.func, *map(self.of, node.args))
        return self.field.generator(node.as_dummy() if hasattr(node, "bound_symbols") else node)

    def _atom(self, function: Any, *arguments: FieldElement) -> FieldElement:
        formulas = tuple(argument.formula for argument in arguments)
        node = MENDED.get(function, function)(*formulas)
        changed = node.func.__name__ != function.__name__ and not node.has(S.NaN, S.ComplexInfinity)
        return self.of(node) if changed and node not in self.known else self.field.generator(node)

    def _scale(self, key: Any, share: Any) -> int:
        """The common denominator of all the shares of `key`."""
        needed = lcm(self.scales.get(key, 1), int(share.q))
        if needed > _FINEST:
            raise TooLarge
        if self.scales.setdefault(key, needed) != needed:
            self.scales[key] = needed
            raise _Rescaled
        return needed

    def _factors(self, value: FieldElement) -> tuple[list[tuple[FieldElement, int]], FieldElement]:
        """Factors that are nowhere negative, with their powers, and a rest that keeps the sign."""
        if value.formula.has(I) or value.top.is_zero():
            return [], value
        found, rest, weak = [], self.field.one, []
        for polynomial, way in ((value.top, 1), (value.bottom, -1)):
            parts = []
            for cosine, square in self.cosines:
                while (polynomial % square.top).is_zero():
                    polynomial = polynomial / square.top
                    parts.append((cosine.top, 2))
            content, others = polynomial.factor()
            rest = rest if content > 0 else -rest
            found += [(self.field.constant(p), n * way) for p, n in _primes(abs(content)).items()]
            for part, count in parts + others:
                factor = self.field.fraction(part)
                if (side := self.facts.sign(factor.formula, strict=False)) is not None:
                    weak.append((factor * side, count * way))
                    rest *= side**count
                else:
                    rest *= factor ** (count % 2)
                    size = self.field.generator(Abs(factor.formula, evaluate=False), 2, factor * factor)
                    found += [(size, (count * way) // 2 * 2)] if count * way != 1 else []
        if rest.value != 1 and not all(self.facts.shows(above(factor.formula)) for factor, _ in weak):
            return [], value  # a factor may be zero while the rest is negative
        return found + weak, rest

    def _of_pow(self, base: FieldElement, exponent: FieldElement) -> FieldElement:
        if exponent.value is not None and exponent.value.q == 1:
            return base ** int(exponent.value.p)
        if base.top.is_zero():
            return self.field.generator(Pow(0, exponent.formula))
        if all(c.q == 1 and unit.formula.is_integer for c, unit in exponent.terms()):
            factors = list(self._any_factors(base))
        else:
            factors, rest = self._factors(base)
            if rest.value != 1:
                factors.append((rest, 0))
        return reduce(
            mul, (self._raised(f, exponent * (n or 1), bool(n)) for f, n in factors), self.field.one
        )

    def _any_factors(self, value: FieldElement) -> Iterator[tuple[FieldElement, int]]:
        """Factors of any sign, which a whole power allows."""
        for polynomial, way in ((value.top, 1), (value.bottom, -1)):
            content, parts = polynomial.factor()
            yield from ((self.field.constant(p), n * way) for p, n in _primes(content).items())
            for part, count in parts:
                factor = self.field.fraction(part)
                if self.facts.sign(factor.formula, strict=False) == -1:
                    yield -self.field.one, count
                    factor = -factor
                yield factor, count * way

    def _raised(self, base: FieldElement, exponent: FieldElement, inner: bool) -> FieldElement:
        """The power of one factor. `inner` allows (bᵖ)ᵉ = bᵖᵉ."""
        formula = base.formula
        if inner and formula in self.origins:
            root, share = self.origins[formula]
            return (
                self._of_exp(share * exponent) if root is None else self._raised(root, share * exponent, True)
            )
        result = self.field.one
        for share, unit in exponent.terms():
            if isinstance(unit.formula, log) and inner and formula != unit.formula.args[0]:
                result *= self._of_exp(self._of_log(base) * unit * share)
                continue
            scale = self._scale((formula, unit.formula), share)
            count, meaning = int(share * scale), Pow(formula, unit.formula / scale, evaluate=False)
            if unit.value == 1 and scale == 1:
                root = base
            elif unit.value == 1 and base.bottom.is_one():
                root = self.field.generator(meaning, scale, base)
            elif base.value == -1 and unit.formula.is_integer:
                root = self.field.generator(meaning, 2 * scale, self.field.one)
            else:
                root = self.field.generator(meaning)
            if root is not base and self.facts.sign(formula, strict=False) == 1:
                self.origins[root.formula] = base, unit / scale
            result *= root**count
        return result

    def _of_exp1(self) -> FieldElement:
        return self._of_exp(self.field.one)

    def _of_exp(self, exponent: FieldElement) -> FieldElement:
        result = self.field.one
        for share, unit in exponent.terms():
            logarithms = [part for part in unit.formula.as_ordered_factors() if isinstance(part, log)]
            if unit.formula.as_coefficient(I) is not None:
                sine, cosine = self._waves(unit * share / self.of(I))
                result *= cosine + self.of(I) * sine
            elif len(logarithms) == 1 and not (unit.formula / logarithms[0]).has(log):
                base = self.of(logarithms[0].args[0])
                result *= self._of_pow(base, unit * share / self.field.generator(logarithms[0]))
            else:
                scale = self._scale((E, unit.formula), share)
                root = self.field.generator(exp(unit.formula / scale))
                if not unit.formula.has(I):
                    self.origins[root.formula] = None, unit / scale
                result *= root ** int(share * scale)
        return result

    def _of_log(self, value: FieldElement) -> FieldElement:
        factors, rest = self._factors(value)
        result = (
            self.field.zero if rest.value == 1 else self.field.generator(log(rest.formula, evaluate=False))
        )
        for factor, count in factors:
            if factor.formula in self.origins:
                base, share = self.origins[factor.formula]
                result += share * count * (self.field.one if base is None else self._of_log(base))
            else:
                result += self.field.generator(log(factor.formula, evaluate=False)) * count
        return result

    def _of_abs(self, value: FieldElement) -> FieldElement:
        if value.top.is_zero() or value.formula.has(I):
            return self._atom(Abs, value)
        return self._of_pow(value * value, self.field.constant(_HALF))

    def _of_acot(self, x: FieldElement) -> FieldElement:
        nonzero = self.facts.shows(unequal(x.formula))
        return self._atom(atan, self.field.one / x) if nonzero else self._atom(acot, x)

    def _of_max(self, *values: FieldElement) -> FieldElement:
        return reduce(lambda a, b: (a + b + self._of_abs(a - b)) / 2, values)

    def _of_min(self, *values: FieldElement) -> FieldElement:
        return -self._of_max(*(-value for value in values))

    def _of_sin(self, angle: FieldElement) -> FieldElement:
        return self._waves(angle)[0]

    def _of_cos(self, angle: FieldElement) -> FieldElement:
        return self._waves(angle)[1]

    def _waves(self, angle: FieldElement) -> tuple[FieldElement, FieldElement]:
        """The sine and the cosine, by the addition theorems."""
        sine, cosine = self.field.zero, self.field.one
        for share, unit in angle.terms():
            part = unit.formula * number(share)
            if not (sin(part).has(sin, cos) or cos(part).has(sin, cos)):  # π/3, πn, or an inverse function
                count, s, c = 1, self.of(sin(part)), self.of(cos(part))
            else:
                scale = self._scale((sin, unit.formula), share)
                count, (s, c) = int(share * scale), self._basic_waves(unit.formula / scale)
            if abs(count) > _LONGEST_SHIFT:
                raise TooLarge
            s = s if count > 0 else -s
            for _ in range(abs(count)):
                sine, cosine = sine * c + cosine * s, cosine * c - sine * s
        return sine, cosine

    def _basic_waves(self, angle: Expr) -> tuple[FieldElement, FieldElement]:
        if not (sin(angle).has(sin, cos) or cos(angle).has(sin, cos)):
            return self.of(sin(angle)), self.of(cos(angle))
        sine = self.field.generator(sin(angle, evaluate=False))
        square = self.field.one - sine * sine
        cosine = self.field.generator(cos(angle, evaluate=False), 2, square)
        self.cosines.append((cosine, square))
        return sine, cosine

    def _shifted(self, value: FieldElement) -> tuple[FieldElement, int]:
        """The value as a base, whose constant term is above 0 and at most 1, plus a whole number."""
        constant = sum((share for share, unit in value.terms() if unit.value == 1), fmpq(0))
        if abs(shift := int(constant.ceil()) - 1) > _LONGEST_SHIFT:
            raise TooLarge
        return value - shift, shift

    def _of_gamma(self, value: FieldElement) -> FieldElement:
        shares = [share for share, unit in value.terms() if unit.value != 1]
        if shares and all((share / 2).q == 1 for share in shares):  # Legendre's duplication formula
            halves = self._of_gamma(value / 2) * self._of_gamma(value / 2 + _HALF)
            return halves * self._of_pow(self.field.constant(2), value - 1) / self.of(sqrt(pi))
        base, shift = self._shifted(value)
        steps = reduce(mul, (base + i for i in range(min(shift, 0), max(shift, 0))), self.field.one)
        return self._basic_gamma(base) * steps ** (1 if shift > 0 else -1)

    def _basic_gamma(self, x: FieldElement) -> FieldElement:
        """By Euler's reflection formula, if the mirror image is a generator already."""
        mirror, known = self._shifted(self.field.one - x)[0], self.field.meanings
        mirrored = gamma(mirror.formula) in known and gamma(x.formula) not in known
        if mirrored and self.facts.shows(unequal(sin(pi * x.formula))):
            return self.of(pi) / (self._of_sin(self.of(pi) * x) * self._of_gamma(self.field.one - x))
        return self._atom(gamma, x)

    def _of_polygamma(self, order: FieldElement, x: FieldElement) -> FieldElement:
        if order.value is None or order.value.q != 1 or not 0 <= (n := int(order.value.p)) < _LONGEST_SHIFT:
            return self._atom(polygamma, order, x)
        base, shift = self._shifted(x)
        steps = ((base + i) ** (-n - 1) for i in range(min(shift, 0), max(shift, 0)))
        weight = (-1) ** n * factorial(n) * (1 if shift > 0 else -1)
        return self._atom(polygamma, order, base) + reduce(add, steps, self.field.zero) * weight

    def _of_binomial(self, n: FieldElement, k: FieldElement) -> FieldElement:
        for count in (k.value, (n - k).value if self.facts.shows(above(n.formula, -1)) else None):
            if count is not None and count.q == 1 and count < _LONGEST_SHIFT:
                falling = ((n - i) / (i + 1) for i in range(int(count.p)))
                return reduce(mul, falling, self.field.one if count >= 0 else self.field.zero)
        if not self.facts.shows(above(n.formula, -1)):
            return self._atom(binomial, n, k)
        return self._of_gamma(n + 1) / (self._of_gamma(k + 1) * self._of_gamma(n - k + 1))

    def _of_harmonic(self, n: FieldElement, order: FieldElement | None = None) -> FieldElement:
        order = order or self.field.one
        base, shift = self._shifted(n + 1)
        steps = (self._of_pow(base + i, -order) for i in range(min(shift, 0), max(shift, 0)))
        return self._atom(harmonic, base - 1, order) + reduce(add, steps, self.field.zero) * (
            1 if shift > 0 else -1
        )


def _primes(value: Any) -> dict[int, int]:
    return {int(p): int(n) for p, n in factorrat(number(value), limit=1000).items()}

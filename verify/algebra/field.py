"""Quotients of polynomials in generators, each of which stands for a formula."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx
from sympy import Add, Expr, Mul, Rational

from workings.derivations.formulas.work import spend

_MOST_TERMS = 20_000
_HIGHEST_POWER = 2000


class TooLarge(Exception):
    """The normal form would not fit."""


class Crowded(Exception):
    """There are more generators than the field was made for."""


class Field:
    """A later generator ranks above all earlier ones, so dividing by its relation removes its high powers."""

    def __init__(self, size: int) -> None:
        self._ring = fmpq_mpoly_ctx.get(("g", size), "lex")
        self._size = size
        self.meanings: list[Expr] = []
        self._generators: dict[Any, FieldElement] = {}
        self._relations: list[tuple[int, int, Any]] = []  # place, degree, and a polynomial that is zero
        self.zero, self.one = self.constant(fmpq(0)), self.constant(fmpq(1))

    def constant(self, value: Any) -> "FieldElement":
        """A rational number."""
        return FieldElement(self, self._ring.constant(value), self._ring.constant(1))

    def generator(
        self, meaning: Expr, degree: int = 0, power: "FieldElement | None" = None
    ) -> "FieldElement":
        """The generator for `meaning`. If it is a root, `power` is the polynomial that it gives."""
        if meaning not in self._generators:
            if (place := self._size - 1 - len(self.meanings)) < 0:
                raise Crowded
            self.meanings.append(meaning)
            self._generators[meaning] = FieldElement(self, self._ring.gen(place), self._ring.constant(1))
            if power is not None:
                self._relations.insert(0, (place, degree, self._ring.gen(place) ** degree - power.top))
        return self._generators[meaning]

    def fraction(self, top: Any, bottom: Any = None) -> "FieldElement":
        """The quotient in lowest terms, with the relations used."""
        spend(100 + len(top))
        top = self._reduced(top)
        if bottom is None or bottom.is_one():
            return FieldElement(self, top, self._ring.constant(1))
        bottom = self._reduced(bottom)
        for place, degree, _ in self._relations:
            if not bottom.is_constant() and (count := bottom.term_content().degrees()[place]) > 0:
                clearing = self._ring.gen(place) ** (degree - count)
                top, bottom = self._reduced(top * clearing), self._reduced(bottom * clearing)
        if bottom.is_zero():
            raise ZeroDivisionError
        shared = top.gcd(bottom)
        shared *= bottom.leading_coefficient() / shared.leading_coefficient()
        return FieldElement(self, top / shared, bottom / shared)

    def _reduced(self, polynomial: Any) -> Any:
        if len(polynomial) > _MOST_TERMS:
            raise TooLarge
        for place, degree, relation in self._relations:
            if polynomial.degrees()[place] >= degree:
                polynomial %= relation
        return polynomial

    def formula(self, polynomial: Any) -> Expr:
        """What a polynomial stands for."""
        return Add(
            *(
                Mul(number(c), *(m ** int(e) for m, e in zip(self.meanings, powers[::-1], strict=False) if e))
                for powers, c in polynomial.terms()
            )
        )

    def terms(self, polynomial: Any) -> Iterator[Any]:
        """The terms of a polynomial."""
        return (self._ring.term(c, powers) for powers, c in polynomial.terms())


@dataclass(frozen=True)
class FieldElement:
    """An element of a field. The leading coefficient of `bottom` is 1."""

    field: Field
    top: Any
    bottom: Any

    def _lift(self, other: Any) -> "FieldElement":
        return other if isinstance(other, FieldElement) else self.field.constant(other)

    def __add__(self, other: Any) -> "FieldElement":
        other = self._lift(other)
        if self.bottom == other.bottom:
            return self.field.fraction(self.top + other.top, self.bottom)
        shared = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom / shared, other.bottom / shared
        return self.field.fraction(self.top * theirs + other.top * mine, mine * other.bottom)

    def __neg__(self) -> "FieldElement":
        return FieldElement(self.field, -self.top, self.bottom)

    def __sub__(self, other: Any) -> "FieldElement":
        return self + -self._lift(other)

    def __mul__(self, other: Any) -> "FieldElement":
        other = self._lift(other)
        if len(self.top) * len(other.top) > 100 * _MOST_TERMS:
            raise TooLarge
        return self.field.fraction(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Any) -> "FieldElement":
        other = self._lift(other)
        return self.field.fraction(self.top * other.bottom, self.bottom * other.top)

    def __pow__(self, count: int) -> "FieldElement":
        if abs(count) > _HIGHEST_POWER:
            raise TooLarge
        if count < 2:
            return self.field.one / self**-count if count < 0 else self if count else self.field.one
        half = self ** (count // 2)
        return half * half * self if count % 2 else half * half

    @property
    def value(self) -> Any:
        """The rational number that this is, or None."""
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return fmpq(0) if self.top.is_zero() else self.top.leading_coefficient()

    @property
    def formula(self) -> Expr:
        """What this stands for."""
        return self.field.formula(self.top) / self.field.formula(self.bottom)

    def terms(self) -> Iterator[tuple[Any, "FieldElement"]]:
        """Rational numbers and monic fractions whose products add up to this."""
        whole, rest = divmod(self.top, self.bottom)
        for part, bottom in ((whole, None), (rest, self.bottom)):
            for term in self.field.terms(part):
                coefficient = term.leading_coefficient()
                yield coefficient, self.field.fraction(term / coefficient, bottom)


def number(value: Any) -> Expr:
    """flint's rational number as SymPy's."""
    return Rational(int(value.p), int(value.q))

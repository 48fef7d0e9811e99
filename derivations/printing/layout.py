"""Lays out the arithmetic and the logic of an expression as boxes."""

from __future__ import annotations

import decimal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

import sympy
from mpmath.libmp import prec_to_dps
from sympy import Basic, Expr, S

from workings.derivations.formulas.decimals import Decimal
from workings.derivations.printing import order
from workings.derivations.printing.boxes import (
    MINUS,
    NEGATIVE,
    ONE,
    PLUS,
    SLASH,
    THIN,
    Binding,
    Box,
    Cases,
    Fence,
    Fraction,
    Radical,
    Row,
    Script,
    Word,
    binding_of,
    bracketed,
    edge,
    is_tall,
    joined,
    row,
)
from workings.derivations.printing.conditions import RELATIONS, as_intervals, chains, has_lists
from workings.derivations.printing.digits import numeral_box, significant
from workings.derivations.printing.functions import CONSTANTS, applied, is_elementary, operator_box
from workings.derivations.printing.lettering import escape, name_box
from workings.derivations.printing.one_line import plain

_LONGEST_EXPONENT = 18  # characters; a longer one is set as exp(…)
_LONGEST_FLAT = 32  # characters; a shorter denominator writes its own quotients with slashes
_AND = Word(r" \text{ and } ", " and ", "relation")
_OR = Word(r" \text{ or } ", " or ", "relation")
_IS = Word(r" \text{ is } ", " is ", "relation")
_ALSO = Word(r",\; ", ", ", "comma")
_APART = Word(r";\; ", "; ", "comma")


def words(text: str) -> Word:
    """Plain text inside a formula."""
    return Word(f"\\text{{{escape(text)}}}", text)


def _join(left: Box, right: Box) -> Word:
    """What stands between two factors, so that they read neither as one number nor as a call."""
    if isinstance(right, Cases):
        return Word(r" \times ", " × ", "join")
    before, after = edge(left, -1), edge(right, 0)
    is_number = isinstance(before, Word) and before.kind == "number"
    if (isinstance(after, Word) and after.kind == "number") or (is_number and isinstance(after, Fraction)):
        return Word(r" \cdot ", "·", "join")
    is_letter = isinstance(after, Word) and len(after.text) == 1 and after.kind == "name"
    if (is_number and (is_letter or isinstance(after, Radical))) or (
        (is_number or isinstance(before, Fence)) and isinstance(after, Fence)
    ):
        return Word(" ", "", "join")
    is_word = any(isinstance(end, Word) and end.tex.startswith(r"\mathit") for end in (before, after))
    is_call = isinstance(after, Fence) and not is_tall(after) and not isinstance(before, Fraction)
    is_applied = isinstance(right, Row) and right.binding == Binding.ATOM and is_letter
    return THIN if is_word or is_call or is_applied or isinstance(before, Radical) else Word(" ", " ", "join")


def product(factors: Sequence[Box]) -> Box:
    """Factors side by side. Only a sum sign that comes last may go without brackets."""
    if len(factors) <= 1:
        return factors[0] if factors else ONE
    last = factors[-1]
    is_open = isinstance(first := edge(last, 0), Word) and first.kind == "large"
    boxes = [bracketed(factor, Binding.PRODUCT) for factor in factors[:-1]]
    is_bare = isinstance(last, Cases)  # its brace closes it on the left, and nothing follows
    boxes.append(last if is_bare else bracketed(last, Binding.OPEN if is_open else Binding.PRODUCT))
    items = [boxes[0], *(item for a, b in pairwise(boxes) for item in (_join(a, b), b))]
    return Row(tuple(items), min(Binding.PRODUCT, binding_of(boxes[-1])))


@dataclass(frozen=True)
class Layout:
    """Turns expressions into boxes. A flat layout writes every quotient with a slash."""

    flat: bool = False
    as_written: bool = False
    digits: int | None = None
    decimal_comma: bool = False
    e_is_taken: bool = False
    names: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __call__(self, expr: Basic) -> Box:
        return _remembered(self, expr)

    def _of(self, expr: Basic) -> Box:
        if (constant := CONSTANTS.get(expr) if not expr.args else None) is not None:
            return Word(r"\mathrm{e}", "ℯ") if expr is S.Exp1 and self.e_is_taken else constant
        if isinstance(expr, Decimal):
            return self._decimal(str(expr))
        if expr.is_Symbol and not expr.args:
            return name_box(self.names.get(expr.name, expr.name))
        if expr.is_Integer:
            return numeral_box(f"{decimal.Decimal(expr.p):f}")  # str refuses a very long integer
        if expr.is_Float:
            return self._float(expr)
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul or expr.is_Rational or expr is S.NegativeInfinity:
            return self._term(expr)
        if expr.is_Pow or isinstance(expr, sympy.exp):
            return self._power(expr)
        if isinstance(expr, sympy.Piecewise):
            return self._cases(expr)
        if isinstance(expr, sympy.UnevaluatedExpr):
            return self(expr.args[0])
        return self._logic(expr) or operator_box(self, expr)

    def small(self, expr: Basic) -> Box:
        """The layout of an exponent, an index or a limit."""
        return replace(self, flat=True)(expr)

    def over(self, top: Box, bottom: Box) -> Box:
        """A quotient of two boxes."""
        if not self.flat:
            return Fraction(top, bottom)
        halves = bracketed(top, Binding.PRODUCT), bracketed(bottom, Binding.POWER)
        return row(halves[0], SLASH, halves[1], binding=Binding.OPEN)

    def all_of(self, conditions: Sequence[Basic], between: Word = _ALSO) -> Box:
        """Conditions that all hold."""
        between = _APART if between == _ALSO and has_lists(conditions) else between
        return joined((self._chain(group) for group in chains(conditions)), between)

    def _decimal(self, numeral: str) -> Box:
        """A typed numeral. One such as 13.5e-2 is how a percentage is kept."""
        mantissa = numeral.removesuffix("e-2")
        if mantissa == numeral or 1 <= abs(float(mantissa)) < 10:
            return numeral_box(numeral, self.decimal_comma)
        number = numeral_box(mantissa, self.decimal_comma)
        return row(number, Word(r"\%", "%"), binding=min(Binding.PRODUCT, binding_of(number)))

    def _float(self, value: Expr) -> Box:
        """A float that was typed with few digits, such as 0.25, is not padded with zeros."""
        mantissa, e, exponent = significant(value, prec_to_dps(value._prec)).partition("e")
        if "." in mantissa and value._prec >= 53:
            mantissa = mantissa.rstrip("0").rstrip(".")
        if self.digits and len(mantissa.replace(".", "").lstrip("-0")) > self.digits:
            return numeral_box(significant(value, self.digits), self.decimal_comma)
        return numeral_box(mantissa + e + exponent, self.decimal_comma)

    def _sum(self, total: Expr) -> Box:
        items: list[Box] = []
        for term in order.terms(total, self.as_written):
            if not items:
                items.append(bracketed(self(term), Binding.SUM))
            elif order.is_negated(term):
                items += [MINUS, self._size(order.quotient(term, self.as_written))]
            else:
                items += [PLUS, bracketed(self(term), Binding.OPEN)]
        return Row(tuple(items), Binding.SUM)

    def _term(self, term: Expr) -> Box:
        parts = order.quotient(term, self.as_written)
        if not self.as_written and term.is_Mul and order.is_canonical(term):
            parts = order.without_leading_minus(parts)
        size = self._size(parts)
        return row(NEGATIVE, size, binding=Binding.SUM) if parts.negative else size

    def _size(self, parts: order.Quotient) -> Box:
        """A term without its sign. Tall factors stand beside the fraction, not on top of it."""
        above, below = [self(f) for f in parts.above], [self(f) for f in parts.below]
        if not below:
            return bracketed(product(above), Binding.OPEN)
        beside = [] if self.as_written and len(above) == 1 else [box for box in above if is_tall(box)]
        bottom = product(below)
        if (
            not self.flat
            and is_tall(bottom)
            and len(plain(flat := product(list(map(self.small, parts.below))))) <= _LONGEST_FLAT
        ):
            bottom = flat
        fraction = self.over(product([box for box in above if box not in beside]), bottom)
        return product([fraction, *beside])

    def _power(self, power: Expr) -> Box:
        base, exponent = (power.base, power.exp) if power.is_Pow else (S.Exp1, power.args[0])
        if base is S.Exp1:
            small = self.small(exponent)
            if self.e_is_taken or is_tall(small) or len(plain(small)) > _LONGEST_EXPONENT:
                return applied(Word(r"\exp", "exp"), small if self.flat else self(exponent))
            return Script(self(base), above=small)
        if order.is_divisor(power):
            return self._term(power)
        if exponent is S.Half:
            return Radical(self(base))
        box = self(base)
        if is_elementary(base) and exponent.is_Integer and isinstance(box, Row):
            return row(Script(box.items[0], above=self(exponent)), *box.items[1:], binding=Binding.POWER)
        if isinstance(box, Script) and box.above is None:
            return replace(box, above=self.small(exponent))
        is_raised = isinstance(box, Word) and any(mark in box.tex for mark in "^'")
        return Script(Fence(box) if is_raised else bracketed(box, Binding.ATOM), above=self.small(exponent))

    def _cases(self, cases: Expr) -> Box:
        conditions = as_intervals([condition for _, condition in cases.args])
        return Cases(
            tuple(
                (self(value), words("otherwise") if when == [S.true] else self.all_of(when))
                for (value, _), when in zip(cases.args, conditions, strict=True)
            )
        )

    def _chain(self, links: Sequence[Basic]) -> Box:
        if not links[0].is_Relational:
            return self(links[0])
        items = [self(links[0].lhs)]
        for link in links:
            is_undefined = link.rel_op == "==" and link.rhs in (S.NaN, S.ComplexInfinity)
            items += [_IS if is_undefined else RELATIONS[link.rel_op], self(link.rhs)]
        return Row(tuple(items), Binding.RELATION)

    def _logic(self, expr: Basic) -> Box | None:
        def operand(arg: Basic) -> Box:
            box = self.all_of(arg.args, _AND) if isinstance(arg, sympy.And) else self(arg)
            return bracketed(box, Binding.RELATION)

        if expr.is_Relational:
            return self._chain([expr])
        if isinstance(expr, sympy.And):
            groups = (self._chain(group) for group in chains(expr.args))
            return joined((bracketed(box, Binding.RELATION) for box in groups), _ALSO)
        if isinstance(expr, sympy.Not):
            return row(
                Word(r"\text{not }", "not "),
                bracketed(operand(expr.args[0]), Binding.ATOM),
                binding=Binding.RELATION,
            )
        if isinstance(expr, sympy.Contains):
            return joined(map(self, expr.args), RELATIONS["in"], Binding.RELATION)
        between = {sympy.Or: _OR, sympy.Implies: RELATIONS["implies"], sympy.Equivalent: RELATIONS["iff"]}
        return joined(map(operand, expr.args), between[expr.func]) if expr.func in between else None


# Steps and results repeat their parts, and putting terms in order is slow.
_remembered = lru_cache(maxsize=8192, typed=True)(Layout._of)

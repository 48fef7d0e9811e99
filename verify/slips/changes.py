"""The kinds of slip that one part of a formula can hold, each as a rule that undoes it."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import sympy
from sympy import Expr, Integral, Product, S, Sum, Symbol, Tuple

from workings.derivations.formulas import terms
from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.formulas.terms import (
    INVERSE,
    Between,
    Call,
    Entry,
    built,
    negated,
    plus,
    raised,
    times,
    with_args,
)
from workings.derivations.printing import text
from workings.verify.slips.edits import Change, Rule, Slip, Spot, is_negative

Changes = Iterator[Change]

_TWO = S(2)
_TWINS = "sin cos, sinh cosh, floor ceiling"
_CONFUSED = "tan cot, asin acos, Min Max, erf erfc, exp log, factorial gamma, sin tan"
_RELATIONS = {"<": "<= >", ">": ">= <", "<=": ">=", ">=": "<=", "==": ">= <=", "!=": "=="}


def _other(words: str, new: Any) -> Change:
    return Change(Slip.OTHER, words, new)


def _is_letter(part: Any) -> bool:
    return isinstance(part, Symbol | Entry)


def _is_in(place: Spot, *kinds: type) -> bool:
    return isinstance(place.parent, kinds)


def _is_whole_side(place: Spot) -> bool:
    return place.parent is None or bool(place.parent.is_Relational)


def _is_syntax(place: Spot) -> bool:
    """The -1 of a minus sign or of a division, or the 1/2 of a root, which nobody typed."""
    if place.part is S.Half:
        return _is_in(place, sympy.Pow)
    return place.part is S.NegativeOne and _is_in(place, sympy.Mul, sympy.Pow)


def _is_divisor(part: Any) -> bool:
    return bool(part.is_Pow and part.exp is S.NegativeOne)


def swapped_limits(place: Spot) -> Changes:
    """∫ from b to a."""
    part = place.part
    if isinstance(part, Integral) and len(part.limits[-1]) == 3:
        x, lower, upper = part.limits[-1]
        yield _other("the limits are swapped", with_args(part, [*part.args[:-1], Tuple(x, upper, lower)]))
    if isinstance(part, Between):
        yield _other("the limits are swapped", with_args(part, [*part.args[:2], *part.args[:1:-1]]))


def swapped_terms(place: Spot) -> Changes:
    """b - a for a - b, and n - r + 1 for n + r - 1, as from a bracket opened wrongly."""
    parts = place.part.args if place.part.is_Add else ()
    if len(parts) == 2 and sum(map(is_negative, parts)) == 1:
        yield _other("the terms are swapped", plus(*sorted(map(negated, parts), key=is_negative)))
    for i in range(1, len(parts) - 1):
        yield _other("a bracket has the wrong sign", plus(*parts[:i], *map(negated, parts[i:])))


def signs(place: Spot) -> Changes:
    """The sign of a term, of an argument or of a whole side."""
    part = place.part
    if not isinstance(part, Expr) or part is S.Zero or _is_syntax(place):
        return
    if _is_in(place, sympy.Add):
        yield Change(Slip.SIGN, "the sign of {part} is flipped", negated(part))
    elif not place.in_argument and not (
        _is_in(place, sympy.Mul, Entry) or (place.parent is not None and _is_divisor(place.parent))
    ):
        yield Change(Slip.SIGN, "the sign is flipped", negated(part))


def complements(place: Spot) -> Changes:
    """p for 1 - p, and the reverse."""
    part = place.part
    if part.is_Add and len(part.args) == 2 and S.One in part.args:
        if is_negative(other := part.args[part.args[0] is S.One]):
            yield _other("a complement is one too many", negated(other))
    elif _is_letter(part) and not (part.is_integer or place.in_argument or _counts(place)):
        yield _other("a complement is missing", plus(S.One, negated(part)))


def complement_of_side(place: Spot) -> Changes:
    """1 - P for P."""
    if isinstance(place.part, Expr) and _is_whole_side(place) and not place.part.is_integer:
        yield _other("a complement is missing", plus(S.One, negated(place.part)))


def _is_a_span(row: Tuple) -> bool:
    """Whether a tuple is a variable with its limits, and no row of a matrix."""
    return len(row) == 3 and bool(row[0].is_Symbol)


def _role(place: Spot) -> str:
    if _is_in(place, Tuple, Between):
        return "a limit" if _is_in(place, Between) or _is_a_span(place.parent) else "an entry"
    return "an exponent" if _is_in(place, sympy.Pow) and place.part is place.parent.exp else "a number"


def whole_numbers(place: Spot) -> Changes:
    """A whole number that is off by one, doubled, halved, or copied from elsewhere."""
    part = place.part
    if not part.is_Integer or _is_syntax(place):
        return
    if part is S.One and _is_in(place, sympy.Mul):  # the 1 of 1/x
        yield Change(Slip.NUMBER, "a factor of 2 is missing", _TWO)
    side, size = (-1, -part) if part < 0 else (1, part)
    others = [letter for letter in place.letters if letter.is_Integer][:4]
    for new in dict.fromkeys([size + 1, size - 1, size * 2, *[size // 2] * (size % 2 == 0), *others]):
        if new != size and new >= int(_is_in(place, sympy.Add)):
            words = f"{_role(place)} is {'off by one' if abs(new - size) == 1 else 'wrong'}"
            yield Change(Slip.NUMBER, words, side * new)


def other_numbers(place: Spot) -> Changes:
    """Any number, with its point shifted or otherwise near the right one."""
    if _is_syntax(place) or not (place.part.is_Rational or isinstance(place.part, Decimal)):
        return
    if place.part is S.One and _is_in(place, sympy.Mul):
        yield Change(Slip.NUMBER, "a factor of 1/2 is missing", S.Half)
    if not (value := exact(place.part)):
        yield Change(Slip.NUMBER, f"{_role(place)} is off by one", S.NegativeOne)
        return
    yield from (
        Change(Slip.POWER_OF_TEN, "a power of ten", value * S(10) ** n) for n in (1, -1, 2, -2, 3, -3)
    )
    near = (2 * value, value / 2, value + 2, value - 2, value + 1, value - 1, 1 / value)
    yield from (Change(Slip.NUMBER, f"{_role(place)} is wrong", other) for other in near if other != value)


def _counts(place: Spot) -> bool:
    """Whether a part stands where a whole number usually does."""
    exponent = _is_in(place, sympy.Pow) and place.part is place.parent.exp
    return exponent or _is_in(place, Tuple, Entry, sympy.gamma, sympy.factorial)


def counts(place: Spot) -> Changes:
    """n for n - 1 in a limit, an index, an exponent or a factorial."""
    part, limit = place.part, _is_in(place, Tuple)
    if (_is_letter(part) and _counts(place)) or (limit and part.is_integer and not part.is_Number):
        role = "a limit" if limit else "an index" if part.is_integer or _is_in(place, Entry) else "a term"
        yield from (_other(f"{role} is off by one", _shifted(part, step)) for step in (1, -1))


def _shifted(part: Expr, step: int) -> Expr:
    return part + step if part.is_integer else plus(part, S(step))


def offsets(place: Spot) -> Changes:
    """Any letter, off by one."""
    if place.part.is_Symbol and not _counts(place):
        role = "an index" if place.part.is_integer else "a term"
        yield from (_other(f"{role} is off by one", place.part + step) for step in (1, -1))


def far_offsets(place: Spot) -> Changes:
    """A whole number's letter, off by two or three."""
    if place.part.is_Symbol and place.part.is_integer:
        yield from (_other(f"a count is off by {abs(step)}", place.part + step) for step in (2, -2, 3, -3))


def _partners(pairs: str, part: Any) -> Changes:
    for pair in (pair.split() for pair in pairs.split(",")):
        if (name := type(part).__name__) in pair:
            yield _other("the function is wrong", built(getattr(sympy, pair[name == pair[0]]), *part.args))


def twin_functions(place: Spot) -> Changes:
    """sin for cos, and f⁻¹ for f."""
    part = place.part
    yield from _partners(_TWINS, part)
    if isinstance(part, Call) and INVERSE in part.head.name:
        letter = part.head.args[0] if part.head.args else part.head
        head = terms.mapped(part.head, {letter: terms.real(letter.name.replace(INVERSE, ""))}.get)
        yield _other("an inverse is one too many", with_args(part, [head, *part.args[1:]]))


def fractions(place: Spot) -> Changes:
    """b/a for a/b."""
    part = place.part
    if part.is_Mul and len(part.args) == 2 and _is_divisor(part.args[1]) and not is_negative(part):
        yield Change(Slip.POWER, "a fraction is upside down", terms.over(part.args[1].base, part.args[0]))


def inversions(place: Spot) -> Changes:
    """A factor on the wrong side of the line, as when an inverse is lost."""
    part = place.part
    if _is_in(place, sympy.Mul) and part not in (S.NegativeOne, S.Zero):
        inverse = part.base if _is_divisor(part) else raised(part, -1)
        yield Change(Slip.POWER, "a factor is on the wrong side of the fraction", inverse)


def swapped_indices(place: Spot) -> Changes:
    """a_ji for a_ij."""
    part = place.part
    if isinstance(part, Entry | terms.Element) and len(part.args) > 2 and part.args[1] != part.args[2]:
        letter, first, second, *rest = part.args
        yield Change(Slip.ORDER, "the indices are swapped", with_args(part, (letter, second, first, *rest)))


def wrong_indices(place: Spot) -> Changes:
    """a_j for a_i, where another entry has the i."""
    if _is_in(place, Entry) and place.part.is_Symbol:
        entries = (letter for letter in place.letters if isinstance(letter, Entry))
        for index in dict.fromkeys(index for entry in entries for index in entry.indices):
            if index.is_Symbol and index != place.part and index not in place.letters:
                yield Change(Slip.LETTER, "the index is wrong", index)


def halves(place: Spot) -> Changes:
    """A factor of 2 or 1/2 that is lost in an argument, an exponent or a denominator."""
    inside = _is_in(place, sympy.Pow) or bool(place.parent is not None and place.parent.is_Function)
    if inside and isinstance(place.part, Expr) and not (place.part.is_number or place.in_argument):
        yield from _doubled_or_halved(place.part)


def _doubled_or_halved(part: Expr) -> Changes:
    for factor in (_TWO, S.Half):
        yield Change(Slip.NUMBER, f"a factor of {factor} is missing", times(factor, part))


def operations(place: Spot) -> Changes:
    """The wrong relation, function or operator, or a factor on the wrong side of the line."""
    part = place.part
    if part.is_Relational:
        for sign in _RELATIONS[part.rel_op].split():
            yield _other("the relation is wrong", sympy.Rel(*part.args, sign, evaluate=False))
    yield from inversions(place)
    yield from _partners(_CONFUSED, part)
    if isinstance(part, Sum | Product):
        yield _other("the operator is wrong", built(Product if isinstance(part, Sum) else Sum, *part.args))
    if part.is_Function and len(part.args) == 2 and isinstance(part, Expr) and not part.is_Piecewise:
        yield _other("the arguments are swapped", with_args(part, part.args[::-1]))


def letters(place: Spot) -> Changes:
    """One letter for another."""
    for other in place.letters if _is_letter(place.part) else ():
        if other != place.part and not (other.is_Rational or isinstance(other, Decimal)):
            yield Change(Slip.LETTER, "the symbol is wrong", other)


def exchanged_letters(place: Spot) -> Changes:
    """Two letters in each other's places, throughout a side."""
    if _is_whole_side(place):
        for a, b in combinations(sorted(place.part.free_symbols, key=str), 2):
            yield _other(f"{text(a)} and {text(b)} are swapped", terms.mapped(place.part, {a: b, b: a}.get))


def copied_terms(place: Spot) -> Changes:
    """A term that was copied from its neighbour, and not changed."""
    if _is_in(place, sympy.Add) and place.parent.args.count(place.part) > 1:
        for old in filter(place.part.has, place.letters):
            for new in (new for new in place.letters if new != old):
                yield _other("a term was copied unchanged", terms.mapped(place.part, {old: new}.get))


def extras(place: Spot) -> Changes:
    """A term, a factor, a power or a factorial that should not be there."""
    part = place.part
    if _is_in(place, sympy.Add) and not place.in_argument:
        yield Change(Slip.EXTRA_TERM, "the term {part} is one too many", None)
    elif _is_in(place, sympy.Mul) and part not in (S.One, S.NegativeOne):
        yield Change(Slip.EXTRA_FACTOR, "the factor {part} is one too many", None)
    if part.is_Pow and not _is_divisor(part):
        yield Change(Slip.POWER, "a power is one too many", part.base)
    if isinstance(part, sympy.factorial):
        yield _other("a function is one too many", part.args[0])


def extra_functions(place: Spot) -> Changes:
    """Any function that should not be there."""
    if place.part.is_Function and len(place.part.args) == 1 and isinstance(place.part, Expr):
        yield _other("a function is one too many", place.part.args[0])


def omissions(place: Spot) -> Changes:
    """A lost square, or a term's lost factor of 2 or 1/2."""
    part = place.part
    exponent = _is_in(place, sympy.Pow) and not _is_divisor(place.parent)
    if isinstance(part, Symbol | Entry | sympy.Add | terms.Mean | Sum) and not (
        exponent or _is_in(place, Entry)
    ):
        yield Change(Slip.POWER, "a square is missing", raised(part, 2))
    if _is_in(place, sympy.Add) and not part.is_Number:
        yield from (
            Change(Slip.NUMBER, f"a factor of {c} is missing", times(c, part)) for c in (_TWO, S.Half)
        )


def other_omissions(place: Spot) -> Changes:
    """A lost power, absolute value, factor or Jacobian."""
    part = place.part
    if not isinstance(part, Expr) or _is_syntax(place):
        return
    loose = part.is_Symbol or _is_whole_side(place) or (_is_in(place, sympy.Add) and not part.is_Number)
    if loose:
        yield Change(Slip.POWER, "a square is missing", raised(part, 2))
        yield _other("a square root is missing", raised(part, S.Half))
        yield _other("an absolute value is missing", built(sympy.Abs, part))
    if loose or (place.parent.is_Function and not part.is_Number):
        yield from (
            Change(Slip.NUMBER, f"a factor of {c} is missing", times(c, part)) for c in (_TWO, S.Half)
        )
    if _is_in(place, Integral) and part is place.parent.function:
        x = place.parent.limits[0][0]
        yield from (
            _other("a Jacobian is missing", times(factor, part)) for factor in (x, *jacobians(part, x))
        )


def lost_letters(place: Spot) -> Changes:
    """A term that has lost a letter."""
    if _is_in(place, sympy.Add) and not place.in_argument:
        for letter in filter(_is_letter, place.letters):
            negative = is_negative(place.part)
            new = negated(times(letter, negated(place.part))) if negative else times(letter, place.part)
            yield _other("a factor is missing", new)


def lost_factors(place: Spot) -> Changes:
    """A whole side that has lost a letter, or a common constant."""
    if isinstance(place.part, Expr) and _is_whole_side(place):
        for factor in (_TWO, S.Pi, times(_TWO, S.Pi), S.ImaginaryUnit, *filter(_is_letter, place.letters)):
            for new in (times(factor, place.part), terms.over(place.part, factor)):
                yield Change(Slip.LOST_FACTOR, "a factor is missing", new)


def termwise(place: Spot) -> Changes:
    """A power or a function of a sum that was taken term by term."""
    part = place.part
    inner = part.args[0].args if (part.is_Pow or part.is_Function) and part.args[0].is_Add else ()
    if len(inner) == 2 and isinstance(part, Expr):
        applied = [with_args(part, [negated(t) if is_negative(t) else t, *part.args[1:]]) for t in inner]
        signed = [negated(new) if is_negative(old) else new for old, new in zip(inner, applied, strict=True)]
        for new in (signed, applied):
            yield Change(Slip.TERMWISE, "{part} is taken term by term, as {new}", plus(*new))


def jacobians(formula: Expr, x: Symbol) -> Iterator[Expr]:
    """The derivatives of the inner functions of x: what a change of variable would have brought in."""
    outer = (part for part in sympy.preorder_traversal(exact(formula)) if part.is_Function or part.is_Pow)
    inner = (a for part in outer for a in (part, *part.args))
    slopes = (a.diff(x) for a in inner if isinstance(a, Expr) and a.has(x) and sympy.count_ops(a) < 8)
    for slope in dict.fromkeys(slopes):
        if slope not in (0, 1, -1):
            yield from (slope, -slope)


# What a hand does unawares, the likeliest first. Only these are evidence that a document's step is a slip.
SLIPS_OF_THE_PEN: tuple[tuple[Rule, ...], ...] = (
    (swapped_limits, signs, whole_numbers),
    (twin_functions, fractions, complements, counts, extras, omissions, termwise),
    (inversions, halves, swapped_indices, copied_terms, letters, wrong_indices, lost_letters),
)
# A claim is known to be meant, so any of these may explain it.
EVERY_SLIP: tuple[Rule, ...] = (
    *(swapped_limits, swapped_terms, signs, complements, complement_of_side, whole_numbers, other_numbers),
    *(operations, twin_functions, letters, exchanged_letters, counts, offsets),
    *(
        extras,
        extra_functions,
        omissions,
        other_omissions,
        far_offsets,
        fractions,
        copied_terms,
        lost_letters,
    ),
)

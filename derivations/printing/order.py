"""The order and the signs in which an author would write terms and factors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cmp_to_key

from sympy import (
    Add,
    Basic,
    Derivative,
    Expr,
    Integral,
    Limit,
    Mul,
    Piecewise,
    Pow,
    Product,
    S,
    Sum,
    binomial,
    exp,
)
from sympy.core.sorting import default_sort_key

from workings.derivations.formulas.decimals import Decimal
from workings.derivations.formulas.terms import is_typed


@dataclass(frozen=True)
class Quotient:
    """A term, taken apart into its sign and the factors above and below the line."""

    negative: bool
    above: list[Expr]
    below: list[Expr]


def is_canonical(node: Expr) -> bool:
    """Whether a sum or product is in SymPy's own order, which says nothing about the author's."""
    if is_typed(node):
        return False
    rest = list(node.args[1:] if node.args[0].is_Number else node.args)
    if any(arg.is_Number or arg.func is node.func or isinstance(arg, Decimal) for arg in rest):
        return False
    return rest == sorted(rest, key=cmp_to_key(Basic.compare))


def is_negated(term: Expr) -> bool:
    """Whether the term is written with a minus sign in front."""
    if term.is_Mul:
        return is_negated(term.args[0])
    return bool(term.is_Number and term.is_extended_negative)


def is_divisor(factor: Expr) -> bool:
    """Whether the factor is written below the line. A power of ten that was typed as 10^-4 is not."""
    is_inverse = factor.is_Pow and factor.exp.is_Rational and factor.exp.is_negative
    return bool(is_inverse and not (factor.base == 10 and factor.exp != -1))


def terms(total: Expr, as_written: bool) -> list[Expr]:
    """The terms of a sum: the author's order if it is known, and else by falling degree, a plus first."""
    if not is_canonical(total) or (as_written and not is_negated(total.args[0])):
        return list(total.args)
    ordered = _by_degree(total)
    first = next((place for place, term in enumerate(ordered) if not is_negated(term)), 0)
    return [ordered.pop(first), *ordered]


def _by_degree(total: Expr) -> list[Expr]:
    """SymPy's order. It would evaluate each integral that is a number, which can take minutes."""
    slow = sorted((part for part in total.atoms(Integral, Sum) if part.is_number), key=default_sort_key)
    masks = {part: Decimal(str(place)) for place, part in enumerate(slow, 1)}
    masked = {term.xreplace(masks): term for term in total.args}
    if not slow or len(masked) < len(total.args) or any(term.is_Add for term in masked):
        return total.as_ordered_terms()
    return [masked[term] for term in Add(*masked, evaluate=False).as_ordered_terms()]


def _is_root(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp is S.Half)


def _rank(factor: Expr) -> tuple[int, object]:
    base = factor.base if factor.is_Pow else factor
    if factor.has(Integral, Sum, Product, Limit, Derivative, Piecewise):
        rank = 8
    elif factor.is_Number:
        rank = 0
    elif isinstance(factor, exp) or base is S.Exp1:
        rank = 6
    elif (base.is_Atom and factor.is_number) or isinstance(factor, binomial):
        rank = 1
    elif _is_root(factor):
        rank = 3 if factor.is_number else 5
    elif base.is_Atom:
        rank = 2
    else:
        rank = 4 if base.is_Add else 7
    return rank, (len(base.free_symbols), default_sort_key(base))


def _flat(term: Expr) -> list[Expr]:
    """The factors of nested products. A later one with its own minus sign stays whole, as in 2(−x)."""
    if not term.is_Mul:
        return [term]
    first, *rest = term.args
    return _flat(first) + [factor for arg in rest for factor in ([arg] if is_negated(arg) else _flat(arg))]


def _under_one_root(factors: list[Expr]) -> list[Expr]:
    """√2·√π·√v as √(2πv), which is sound while at most one radicand can be negative."""
    roots = [factor for factor in factors if _is_root(factor)]
    if len(roots) < 2 or sum(not root.base.is_nonnegative for root in roots) > 1:
        return factors
    radicand = Mul(*sorted((root.base for root in roots), key=_rank), evaluate=False)
    if not any(root.base.is_Add for root in roots):  # a number would be multiplied into a sum
        radicand = Mul(*radicand.args)
    return [factor for factor in factors if factor not in roots] + [Pow(radicand, S.Half, evaluate=False)]


def _tidied(above: list[Expr], below: list[Expr]) -> tuple[list[Expr], list[Expr]]:
    """SymPy writes x/√2 as √2 x/2, and 1/√(2π) as √2/(2√π); this undoes that, and sorts the factors."""
    surd = next((f for f in above if _is_root(f) and f.base.is_Integer), None)
    whole = next((f for f in below if f.is_Integer), None)
    divides = surd is not None and whole is not None and whole % surd.base == 0
    if surd and divides and (any(map(_is_root, below)) or (whole == surd.base and len(above) > 1)):
        above = [f for f in above if f is not surd]
        below = [f for f in (whole / surd.base, surd, *below) if f is not whole and f is not S.One]
    above, below = _under_one_root(above), _under_one_root(below)
    top, bottom = (
        [f for f in side if _is_root(f) and f.base.is_Atom and f.is_number] for side in (above, below)
    )
    if top and bottom:  # √2/√π as √(2/π)
        root = Pow(top[0].base / bottom[0].base, S.Half, evaluate=False)
        above, below = [root if f in top else f for f in above], [f for f in below if f not in bottom]
    return sorted(above, key=_rank), sorted(below, key=_rank)


def quotient(term: Expr, as_written: bool) -> Quotient:
    """The sign and the factors of a term."""
    negative, above, below = is_negated(term), [], []
    factors = _flat(term)
    if negative:
        factors[:1] = [] if factors[0] is S.NegativeOne else [-factors[0]]
    for factor in factors:
        if factor.is_Rational and factor.q != 1 and factor.p > 0:
            above += [S(factor.p)] * (factor.p != 1)
            below.append(S(factor.q))
        elif is_divisor(factor):
            below.append(factor.base if factor.exp == -1 else Pow(factor.base, -factor.exp, evaluate=False))
        else:
            above.append(factor)
    if term.is_Mul and is_canonical(term) and not (as_written and len(below) == 0 and not negative):
        above, below = _tidied(above, below)
    elif below:  # typed as 1/2*a/b, and set on one line
        above, below = [f for f in above if f is not S.One], sorted(below, key=lambda f: not f.is_Number)
    return Quotient(negative, above, below)


def without_leading_minus(parts: Quotient) -> Quotient:
    """−(c − 1)x as (1 − c)x, where a difference among the factors can take the sign."""

    def flipped(factors: Sequence[Expr], place: int) -> list[Expr]:
        return [Add(*(-t for t in f.args)) if i == place else f for i, f in enumerate(factors)]

    differences = [
        (not is_negated(factor.args[0]) or not factor.args[0].is_Number, side, place)
        for side, factors in enumerate((parts.above, parts.below))
        for place, factor in enumerate(factors)
        if factor.is_Add and is_canonical(factor) and any(map(is_negated, factor.args))
    ]
    if not parts.negative or not differences:
        return parts
    _, side, place = min(differences)
    if side == 0:
        return Quotient(False, flipped(parts.above, place), parts.below)
    return Quotient(False, parts.above, flipped(parts.below, place))

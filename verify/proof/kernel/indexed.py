"""Finite sums, products and proper integrals of unknown terms, in a normal form.

A sum is split over its terms, constant factors come out, sums in a row become one, a Kronecker delta
removes an index, and the indices that are left get standard names.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, permutations
from typing import Any, NamedTuple

import sympy
from sympy import Add, Basic, Dummy, Expr, KroneckerDelta, Mul, Symbol, Tuple
from sympy.core.sorting import default_sort_key

from workings.derivations.formulas.work import spend
from workings.verify.proof.kernel.theorems import require

_MOST_INDICES = 5
_MOST_TERMS = 400


class FreeTerm(sympy.Function):
    """A term of a family, or a value of an unknown function: a real number of which little is known."""

    is_real = True
    symmetric = False

    @classmethod
    def eval(cls, *indices: Expr) -> Expr | None:
        """A symmetric family has its indices in order."""
        ordered = tuple(sorted(indices, key=default_sort_key)) if cls.symmetric else indices
        return None if ordered == indices else cls(*ordered)


@cache
def unknown(name: str, nonnegative: bool = False, symmetric: bool = False) -> Any:
    """The function of that name."""
    return type(
        name, (FreeTerm,), {"symmetric": symmetric} | ({"is_nonnegative": True} if nonnegative else {})
    )


class Span(NamedTuple):
    """An index and its range. It is summed over if it is whole, and else integrated over."""

    index: Any
    low: Expr
    high: Expr

    @property
    def length(self) -> Expr | None:
        """The sum or integral of 1, if that is plain."""
        if not self.index.is_integer:
            return self.high - self.low
        count = self.high - self.low + 1
        return count if count.is_integer and count.is_nonnegative else None


class IndexedSum(Expr):
    """`IndexedSum(body, spans...)` is a sum or an integral that does not split."""

    is_commutative = is_real = True

    @property
    def spans(self) -> list[Span]:
        """Its indices and their ranges, none of which depends on another."""
        return [Span(*span) for span in self.args[1:]]

    @property
    def free_symbols(self) -> set[Basic]:
        """Its indices are bound."""
        return set().union(*(part.free_symbols for part in self.args)) - {span.index for span in self.spans}

    def _eval_is_extended_nonnegative(self) -> bool | None:
        forward = all(span.length is not None and span.length.is_nonnegative for span in self.spans)
        return (forward and self.args[0].is_nonnegative) or None


class IndexedSums:
    """`is_within` says whether a number is known to be among the values of an index."""

    def __init__(self, is_within: Callable[[Expr, Span], bool]) -> None:
        self.is_within = is_within

    def of(self, body: Expr, *spans: Span) -> Expr:
        """The sum or integral. Each index must be a `Dummy` that no other sum uses."""
        terms = Add.make_args(sympy.expand(body, log=False))
        require(len(terms) <= _MOST_TERMS)
        spend(2000 * len(terms))
        return Add(*(self._of_term(term, list(spans)) for term in terms))

    def _of_term(self, term: Expr, spans: list[Span]) -> Expr:
        indices = {span.index for span in spans}
        for factor in Mul.make_args(term):
            base, power = factor.as_base_exp()
            if not (power.is_Integer and power > 0):
                continue
            if isinstance(base, KroneckerDelta) and (found := self._with_delta(term / factor, base, spans)):
                return found[0]
            if isinstance(base, IndexedSum) and indices & base.free_symbols:
                if any(span.has(*indices) for span in base.args[1:]):
                    continue
                fresh = [Span(Dummy(**span.index.assumptions0), *span[1:]) for span in base.spans]
                inner = base.args[0].xreplace(
                    {a.index: b.index for a, b in zip(base.spans, fresh, strict=True)}
                )
                return self._of_term(term / base * inner, [*spans, *fresh])
        for span in spans:
            if (moved := self._on_standard_range(term, span, [s for s in spans if s != span])) is not None:
                return moved
        return Mul(*_split(term, spans))

    def _on_standard_range(self, term: Expr, span: Span, others: list[Span]) -> Expr | None:
        """Σ x_{i+1} from 0 to n is Σ x_i from 1 to n, and one term more. None if it is so already."""
        i = span.index
        places = (part - i for atom in term.atoms(FreeTerm) for part in atom.args)
        shift = min((place for place in places if place.is_Integer), default=0)
        low, (extra, high) = span.low + shift, (span.high + shift).as_coeff_Add()
        standard, body = Span(i, sympy.S.One, high), term.xreplace({i: i - shift})
        if not (i.is_integer and low.is_Integer and extra.is_Integer) or (not shift and standard == span):
            return None
        if None in (span.length, standard.length) or max(abs(low), abs(extra)) > 9 or term.has(IndexedSum):
            return None
        if not is_continuous(term, i):  # a term beyond the range might have no value
            return None
        added = [*range(low, 1), *(high + k for k in range(1, extra + 1))]
        removed = [*range(1, low), *(high + k for k in range(extra + 1, 1))]
        ends = Add(*(body.subs(i, k) for k in added)) - Add(*(body.subs(i, k) for k in removed))
        return self.of(ends, *others) + (self.of(body, standard, *others) if high != 0 else 0)

    def _with_delta(self, rest: Expr, delta: Any, spans: list[Span]) -> tuple[Expr] | None:
        for index, value in (delta.args, delta.args[::-1]):
            span = next((span for span in spans if span.index == index and index.is_integer), None)
            if span is None or value.has(index) or not value.is_integer:
                continue
            if Span(value, *span[1:]) in spans or self.is_within(value, span):
                return (
                    self.of(self.renewed(rest.xreplace({index: value})), *(s for s in spans if s != span)),
                )
        first, second = sorted(delta.args, key=default_sort_key)
        if not spans and first.is_Symbol and second.is_Symbol and second in rest.free_symbols:
            return (delta * self.renewed(rest.xreplace({second: first})),)
        return None

    def renewed(self, formula: Any) -> Expr:
        """The normal form again, after a substitution."""
        if not formula.has(IndexedSum):
            return formula
        if not isinstance(formula, IndexedSum):
            return formula.func(*map(self.renewed, formula.args))
        fresh = {span.index: Dummy(**span.index.assumptions0) for span in formula.spans}
        spans = (Span(fresh[span.index], *span[1:]) for span in formula.spans)
        return self.of(self.renewed(formula.args[0].xreplace(fresh)), *spans)

    def product(self, body: Expr, span: Span) -> Expr:
        """A product whose factors are constant, exponentials or powers of positive numbers."""
        require(span.length is not None)
        found = []
        for factor in Mul.make_args(body):
            base, power = factor.as_base_exp()
            if span.index not in factor.free_symbols:
                found.append(factor**span.length)
            elif span.index not in base.free_symbols and base.is_positive:
                found.append(base ** self.of(power, span))
            else:
                require(factor.is_positive)
                found.append(sympy.exp(self.of(logarithm(factor), span)))
        return Mul(*found)


def is_continuous(formula: Any, x: Basic) -> bool:
    """Whether it evidently has a value for every x, and no jump."""
    if formula.is_Symbol or x not in formula.free_symbols:
        return True
    whole_power = formula.is_Pow and formula.exp.is_Integer and formula.exp > 0
    known = isinstance(formula, (Add, Mul, sympy.exp, sympy.sin, sympy.cos, FreeTerm, IndexedSum, Tuple))
    return (whole_power or known) and all(is_continuous(part, x) for part in formula.args)


def logarithm(value: Any) -> Expr:
    """Where a product has a logarithm, so has each factor that cannot be negative."""
    if value.is_Mul and all(_has_sign(factor) for factor in value.args):
        return Add(*map(logarithm, value.args))
    if isinstance(value, sympy.exp) and value.args[0].is_real:
        return value.args[0]
    if value.is_Pow and (value.base.is_positive or (value.base.is_nonnegative and value.exp.is_Rational)):
        return value.exp * logarithm(value.base)
    return sympy.log(value)


def _has_sign(factor: Any) -> bool:
    return bool(factor.is_nonnegative or (factor.is_Pow and factor.base.is_nonnegative))


def _split(term: Expr, spans: list[Span]) -> Iterator[Expr]:
    """Factors that share no index are summed apart."""
    groups: list[tuple[set[Span], list[Expr]]] = [({span}, []) for span in spans]
    for factor in Mul.make_args(term):
        touched = [group for group in groups if any(span.index in factor.free_symbols for span in group[0])]
        if not touched:
            yield factor
            continue
        merged = set().union(*(own for own, _ in touched)), [factor, *(f for _, fs in touched for f in fs)]
        groups = [*(group for group in groups if group not in touched), merged]
    for own, factors in groups:
        count = None if factors else next(iter(own)).length
        yield _standard(Mul(*factors), list(own)) if count is None else count


def _standard(body: Expr, spans: list[Span]) -> IndexedSum:
    """The names of indices tell how many sums lie inside, so that none is captured."""
    require(len(spans) <= _MOST_INDICES)
    height = _height(body)

    def named(order: tuple[Span, ...]) -> IndexedSum:
        kinds = ({"integer" if span.index.is_integer else "real": True} for span in order)
        names = {
            s.index: Symbol(f"index {height} {i}", **k)
            for i, (s, k) in enumerate(zip(order, kinds, strict=True))
        }
        return IndexedSum(body.xreplace(names), *(Tuple(names[span.index], *span[1:]) for span in order))

    return min(map(named, permutations(spans)), key=str)


def _height(formula: Basic) -> int:
    return isinstance(formula, IndexedSum) + max(map(_height, formula.args), default=0)


def cauchy_schwarz(totals: IndexedSums, found: list[IndexedSum]) -> Iterator[Basic]:
    """(Σab)² ≤ Σa² Σb², for the sums of squares among these."""
    squares = [t for t in found if len(t.spans) == 1 and t.args[0].as_base_exp()[1] == 2 and t.is_nonnegative]
    for first, second in combinations(squares, 2):
        if first.args[1] == second.args[1]:
            (span,), both = first.spans, first.args[0].as_base_exp()[0] * second.args[0].as_base_exp()[0]
            index = Dummy(**span.index.assumptions0)
            mixed = totals.of(both.xreplace({span.index: index}), Span(index, *span[1:]))
            yield sympy.Le(mixed**2, first * second, evaluate=False)

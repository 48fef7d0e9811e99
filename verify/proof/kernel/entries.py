"""A typed claim follows from the claims about its entries, which are then about real numbers alone."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

import sympy
from sympy import Basic, Dummy, Expr, I, S, Symbol

from workings.derivations.calculus.slopes import Partial
from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.terms import DrawnFamily, Entry
from workings.derivations.matrices import coefficients, grids
from workings.derivations.matrices.operations import ExponentialEntry
from workings.verify.algebra.facts import Facts
from workings.verify.goal import Goal
from workings.verify.proof.kernel import indexed
from workings.verify.proof.kernel.generic import SYMMETRIC, Generic
from workings.verify.proof.kernel.indexed import FreeTerm, IndexedSum, Span
from workings.verify.proof.kernel.theorems import Refused, require
from workings.verify.witness.instances import stem
from workings.verify.witness.specimens import CELLS

_LARGEST = 20_000  # nodes in all the entries, each counted as often as it stands


def goals(statement: Any, context: Context, split: bool) -> tuple[str, list[Goal]]:
    """A name for the method, and claims about real numbers that give this one."""
    require(statement.is_Relational)
    entries = Entries(context, statement)
    for fact in context.conditions:
        with suppress(Refused, Unreadable):  # to forget a condition is safe
            entries.assume(context.expanded(fact.statement))
    gaps = entries.gaps(statement, anywhere=True)
    require(statement.is_Equality or len(gaps) == 1)
    claims = [claim for gap in gaps for claim in _relations(statement, gap, split)]
    conditions = [*entries.conditions, *entries.numbers.bounds()]
    if not statement.is_Equality:
        conditions += indexed.cauchy_schwarz(entries.totals, sorted(gaps[0].atoms(IndexedSum), key=str))
    symbols: dict[Basic, Symbol] = {}
    plain = tuple(_without_unknowns(condition, symbols) for condition in conditions)
    found = [Goal(_without_unknowns(claim, symbols), plain, True) for claim in dict.fromkeys(claims)]
    uses = {
        "comparing entries": len(gaps) > 1 or terms.MatrixName in terms.kinds(statement),
        "the rules of sums": entries.has_sums,
        "real and imaginary parts": len(claims) > len(gaps),
    }
    return ", ".join(method for method, used in uses.items() if used) or "substitution", found


def _relations(statement: Any, gap: Expr, split: bool) -> Iterator[Basic]:
    if gap.has(I) and (split or not statement.is_Equality):
        gap, imaginary = coefficients.parts(gap)
        yield sympy.Eq(imaginary, 0, evaluate=False)
    yield terms.with_args(statement, [gap, S.Zero])


def _without_unknowns(formula: Basic, symbols: dict[Basic, Symbol]) -> Any:
    """What holds for all numbers in their places holds for the unknown terms and sums."""

    def symbol(node: Any) -> Basic | None:
        if isinstance(node, FreeTerm | IndexedSum):
            sign = {"nonnegative": True} if node.is_nonnegative else {}
            return symbols.setdefault(node, Symbol(f"unknown {len(symbols)}", real=True, **sign))
        return None

    return exact(terms.mapped(formula, symbol))


class Entries:
    """Turns what a generic specimen writes into SymPy's real numbers."""

    def __init__(self, context: Context, statement: Basic) -> None:
        self.context, self.specimen, self.numbers = context, Generic(context), coefficients.Numbers(context)
        self.totals = indexed.IndexedSums(self._is_within)
        self.conditions: list[Basic] = []
        self.bound: dict[Basic, Basic] = {}
        self.has_sums, self._fresh = False, count()
        ends = (
            part.args[1][2]
            for part in terms.parts_of(statement)
            if isinstance(part, sympy.Sum | sympy.Product)
        )
        if Entry in terms.kinds(statement):  # the n of x_1, …, x_n is a count, unless it is declared
            self.numbers.sizes |= {end for end in ends if end.is_Symbol and end.name not in context.sorts}
        self.numbers.sizes.add(CELLS)

    def assume(self, condition: Any) -> None:
        require(condition.is_Relational)
        gaps = self.gaps(condition, anywhere=False)
        if condition.rel_op == "!=":
            sizes = (coefficients.modulus(gap) ** 2 if gap.has(I) else gap**2 for gap in gaps)
            plain = len(gaps) == 1 and not gaps[0].has(I)
            self.conditions.append(sympy.Ne(gaps[0] if plain else sympy.Add(*sizes), 0, evaluate=False))
        else:
            self.conditions += [part for gap in gaps for part in _relations(condition, gap, True)]

    def gaps(self, statement: Any, anywhere: bool) -> list[Expr]:
        """The differences of the entries. For a matrix of any size, that is one entry in any place."""
        specimen, sides = self.specimen, statement.args
        if open_ := next(filter(specimen.is_open, sides), None):
            require(anywhere and statement.is_Equality)
            place = [self._any_index(size) for size in specimen.shape(open_)]
            pairs = [[specimen.entry(side, *place) for side in sides]]
        else:
            both = grids.each(terms.plus, *map(specimen.written, sides))
            pairs = [pair.args for pair in grids.entries(both)]
        require(sum(terms.size(side) for pair in pairs for side in pair) <= _LARGEST)
        gaps = (self.of(left) - self.of(right) for left, right in pairs)
        return [self.totals.of(gap) if gap.has(IndexedSum, sympy.KroneckerDelta) else gap for gap in gaps]

    def _any_index(self, size: Expr) -> Expr:
        if size == 1:
            return S.One
        self.numbers.sizes.add(index := self.specimen.index())
        self.conditions.append(sympy.Le(self.of(index), self.of(size)))
        return index

    def _is_within(self, value: Expr, span: Span) -> bool:
        if not value.is_integer or value.has(Dummy):
            return False
        facts = Facts(
            (*(c for c in self.conditions if not c.has(FreeTerm, IndexedSum)), *self.numbers.bounds())
        )
        return facts.shows(sympy.Le(span.low, value)) and facts.shows(sympy.Le(value, span.high))

    def of(self, node: Any) -> Any:
        if node.is_Symbol:
            sort = sorts.value_sort(self.context.sorts.get(stem(node.name)))
            return self.bound.get(node) or self.numbers.named(node, sort)
        if not node.args:
            return exact(node)
        if isinstance(node, Entry | Partial):
            return self._unknown(node)
        if isinstance(node, terms.At):
            require(sympy.Derivative not in terms.kinds(node))
            return self.of(terms.substituted(node.args[0], dict(zip(*node.args[1:], strict=True))))
        if isinstance(node, sympy.Sum | sympy.Product | sympy.Integral):
            return self._bound(node)
        require(not isinstance(node, sympy.Derivative | sympy.Limit))
        parts = list(map(self.of, node.args))
        if isinstance(node, ExponentialEntry):
            return _exponential(parts[1:])[parts[0]]
        if isinstance(node, sympy.log) and parts[0].has(FreeTerm) and not parts[0].has(I):
            return indexed.logarithm(parts[0])
        return coefficients.applied(node, parts)

    def _unknown(self, node: Any) -> Expr:
        if isinstance(node, Entry) and not isinstance(node.args[0], DrawnFamily):
            raise Refused
        name, orders = node.args[0].name, tuple(node.args[1]) if isinstance(node, Partial) else ()
        arguments = [sympy.expand(self.of(part)) for part in node.args[1 + isinstance(node, Partial) :]]
        require(not any(part.has(I) for part in arguments))
        sort = self.context.sorts.get(stem(name))
        value = sorts.value_sort(sort)
        nonnegative = isinstance(sort, sorts.Joint) or (getattr(value, "low", -1) >= 0 and not any(orders))
        symmetric = name.endswith(SYMMETRIC) or (
            getattr(sort, "symmetric", False) and len(arguments) == 2 and "[" not in name
        )
        if value.complex:
            x, y = (indexed.unknown(f"{part} {name}{orders}", False, symmetric) for part in ("Re", "Im"))
            return x(*arguments) + I * y(*arguments)
        return indexed.unknown(f"{name}{orders}", nonnegative, symmetric)(*arguments)

    def _bound(self, node: Any) -> Expr:
        if len(node.args) > 2:
            return self._bound(
                terms.built(type(node), terms.built(type(node), *node.args[:-1]), node.args[-1])
            )
        require(len(node.args[1]) == 3)
        (name, *ends), outside = node.args[1], self.bound
        low, high = map(self.of, ends)
        require(not (low.has(I) or high.has(I)))
        kind = {"real" if isinstance(node, sympy.Integral) else "integer": True}
        self.bound = {**outside, name: (index := Dummy(**kind))}
        try:
            body = self.of(node.args[0])
        finally:
            self.bound = outside
        if not (body.has(FreeTerm) or low.has(FreeTerm) or high.has(FreeTerm) or self._has_families(node)):
            plain = Symbol(f"{name.name} {next(self._fresh)}", **kind)
            return terms.built(type(node), body.xreplace({index: plain}), sympy.Tuple(plain, low, high))
        require(low.is_finite and high.is_finite and not body.has(sympy.Sum, sympy.Product, sympy.Integral))
        require(index.is_integer or indexed.is_continuous(body, index))
        require(not index.is_integer or (low.is_integer and high.is_integer))
        span, self.has_sums = Span(index, low, high), True
        if isinstance(node, sympy.Product):
            return self.totals.product(body, span)
        x, y = coefficients.parts(body) if body.has(I) else (body, S.Zero)
        return self.totals.of(x, span) + I * self.totals.of(y, span)

    def _has_families(self, node: Any) -> bool:
        return isinstance(node, sympy.Sum) and DrawnFamily in terms.kinds(node)


def _exponential(entries: list[Expr]) -> Any:
    """That of a matrix that is diagonal, nilpotent, or rN with N³ = ±N."""
    size = sympy.sqrt(len(entries))
    matrix = sympy.Matrix(size, size, entries)
    if matrix.is_diagonal():
        return sympy.diag(*map(sympy.exp, matrix.diagonal()))
    if (matrix**size).expand().is_zero_matrix:
        return sum((matrix**k / sympy.factorial(k) for k in range(1, size)), sympy.eye(size))
    for sign, odd, even in ((-1, sympy.sin, sympy.cos), (1, sympy.sinh, sympy.cosh)):
        guess = sympy.sqrt(sympy.factor(sign * (matrix**2).trace() / 2))
        r = guess.replace(sympy.Abs, lambda inner: inner)
        unit = (matrix / r).applyfunc(sympy.cancel)
        is_sure = r.is_real and all(sympy.denom(entry).is_nonzero for entry in unit)
        if is_sure and (unit**3 - sign * unit).expand().is_zero_matrix:
            return sympy.eye(size) + odd(r) * unit + sign * (even(r) - 1) * unit**2
    raise Refused

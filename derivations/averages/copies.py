"""Means of what is computed from n independent copies, with n a symbol.

A polynomial in sums has its mean from cumulants, and an exponential of a sum from independence. Any other
formula is rewritten in a few variables: sums with known laws, and order statistics.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import sympy
from sympy import Add, Basic, Dummy, Expr, Function, Mul, Product, S, Sum, Symbol, sqrt
from sympy.core.function import AppliedUndef

from workings.derivations.averages import known
from workings.derivations.averages.means import Means, event_of
from workings.derivations.averages.model import Model
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import line, multiplied_out
from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.walk import outermost
from workings.derivations.laws.engine import law_of
from workings.derivations.laws.law import Distribution
from workings.derivations.laws.recognition import named

INDEX = Symbol("the index", integer=True, positive=True)
Term = Function("Term", real=True)  # Term(X, i) is the i-th copy of the variable X
_HIGHEST_DEGREE = 8


class SampleTotal(NamedTuple):
    """The sum of a term over `INDEX`. In the term, each family's own variable stands for that copy."""

    term: Expr
    first: Expr
    last: Expr

    @property
    def count(self) -> Expr:
        """How many terms it has."""
        return self.last - self.first + 1


@dataclass
class SampleTotals:
    """Names the sums in a formula. With `split`, a term is multiplied out first."""

    split: bool
    found: dict[Symbol, SampleTotal] = field(default_factory=dict)

    def of(self, node: Any, bound: frozenset[Symbol] = frozenset()) -> Any:
        """The formula with a symbol for each sum of random terms, and for each single copy."""
        if not node.has(Term):
            return node
        if node.func is Term:
            x, i = node.args
            return node if i.has(*bound) else self._named(SampleTotal(x, i, i))
        if not isinstance(node, Sum):
            return node.func(*(self.of(part, bound) for part in node.args))
        body, (i, first, last) = outermost(node)
        body = self.of(body, bound | {i}).replace(
            lambda t: t.func is Term and t.args[1] == i, lambda t: t.args[0]
        )
        outer = {copy: Dummy(real=True) for copy in body.atoms(Term) if not copy.args[1].has(i)}
        body = body.xreplace(outer)
        if body.has(Term) or first.has(*bound) or last.has(*bound):
            raise Unsolved("a term of a sum holds copies with different indices")
        varying = {t.args[0] for t in node.atoms(Term)} | {INDEX}
        parts = []
        for term in Add.make_args(multiplied_out(body)) if self.split else [body]:
            fixed, rest = term.xreplace({i: INDEX}).as_independent(*varying, as_Add=False)
            if rest.has(*self.found, *bound, *outer.values()):
                raise Unsolved("a sum stands inside a function in another sum")
            random = rest.has(*varying - {INDEX})
            parts.append(
                fixed * (self._named(SampleTotal(rest, first, last)) if random else added(rest, first, last))
            )
        return Add(*parts).xreplace({name: copy for copy, name in outer.items()})

    def _named(self, total: SampleTotal) -> Symbol:
        name = next((name for name, other in self.found.items() if other == total), None) or Dummy(real=True)
        self.found[name] = total
        return name


def added(term: Expr, first: Expr, last: Expr) -> Expr:
    """The sum over `INDEX` of what is not random, with constant factors outside."""
    if first == last:
        return term.xreplace({INDEX: first})
    parts = []
    for part in Add.make_args(multiplied_out(term)):
        fixed, rest = part.as_independent(INDEX, as_Add=False)
        total = Sum(rest, (INDEX, first, last))
        parts.append(fixed * (total if rest.atoms(AppliedUndef) else total.doit()))
    return Add(*parts)


@dataclass
class Sample:
    """The rules for one model, whose `copied` variables each stand for a family."""

    model: Model
    copied: tuple[Symbol, ...]
    means: Means

    def of_one(self, term: Expr) -> Expr:
        """The mean of one term, with all that the copies share held fixed."""
        return self.means.of(term, self.model.only(self.copied))

    def averaged(self, formula: Expr) -> Expr | None:
        """The mean over the copies, if the formula is a polynomial in sums or a product over the copies."""
        if (found := self._with_neighbours(formula)) is not None:
            return found
        if not formula.has(Product):
            totals = SampleTotals(split=True)
            named_sums = multiplied_out(totals.of(formula))
            if named_sums.is_polynomial(*totals.found):
                return self._by_cumulants(named_sums, totals.found)
        parts = [self._by_independence(term) for term in Add.make_args(multiplied_out(formula))]
        return None if None in parts else Add(*parts)

    def _with_neighbours(self, formula: Expr) -> Expr | None:
        """By linearity, for one sum whose terms hold copies at fixed distances, such as X_i and X_{i+1}."""
        fixed, total = formula.as_independent(Term, as_Add=False)
        if not isinstance(total, Sum) or len(total.limits) > 1 or total.function.has(Sum, Product):
            return None
        (i, first, last), copies = total.limits[0], sorted(total.atoms(Term), key=str)
        shifts, model = {copy.args[1] - i for copy in copies}, self.model.only(self.copied)
        if len(shifts) < 2 or not all(shift.is_Integer for shift in shifts):
            return None
        names: dict[Expr, Symbol] = {}
        for copy in copies:
            law = model.laws[x := copy.args[0]]
            if not law.free_symbols.isdisjoint(self.copied):
                return None
            model, names[copy] = model.plus([f"{x}_{len(names) + 1}"], law.subs({INDEX: copy.args[1]}))
        return fixed * added(
            self.means.of(total.function.xreplace(names), model).xreplace({i: INDEX}), first, last
        )

    def _by_cumulants(self, polynomial: Expr, totals: dict[Symbol, SampleTotal]) -> Expr:
        """Cumulants of independent terms add, and a moment is a sum of products of cumulants."""
        names = list(totals)

        def moment_of_terms(some: tuple[int, ...]) -> Expr:
            return self.of_one(Mul(*(totals[names[j]].term for j in some)))

        @cache
        def of_terms(some: tuple[int, ...]) -> Expr:
            return multiplied_out(moment_of_terms(some) - _by_blocks(some, of_terms, moment_of_terms, False))

        @cache
        def of_sums(some: tuple[int, ...]) -> Expr:
            shared = self._shared([totals[names[j]] for j in set(some)])
            return S.Zero if shared is None else added(of_terms(some), *shared)

        @cache
        def moment(some: tuple[int, ...]) -> Expr:
            return multiplied_out(_by_blocks(some, of_sums, moment, True)) if some else S.One

        parts = []
        for powers, coefficient in sympy.Poly(polynomial, *names).terms() if names else [((), polynomial)]:
            if sum(powers) > _HIGHEST_DEGREE:
                raise Unsolved(f"a product of more than {_HIGHEST_DEGREE} sums is not multiplied out")
            parts.append(
                coefficient * moment(tuple(j for j, power in enumerate(powers) for _ in range(power)))
            )
        return Add(*parts)

    def _shared(self, totals: list[SampleTotal]) -> tuple[Expr, Expr] | None:
        """The indices that all the sums have, or None if there are none."""
        first, last = totals[0].first, totals[0].last
        for total in totals[1:]:
            if self.model.is_positive(total.first - last) or self.model.is_positive(first - total.last):
                return None
            first, last = self._ordered(first, total.first)[1], self._ordered(last, total.last)[0]
        if len({total[1:] for total in totals}) > 1 and not self.model.is_nonnegative(last - first + 1):
            raise Unsolved("it is not known which copies the sums share")
        return first, last

    def _ordered(self, a: Expr, b: Expr) -> tuple[Expr, Expr]:
        for low, high in ((a, b), (b, a)):
            if self.model.is_nonnegative(high - low):
                return low, high
        low, high = sorted((a, b), key=lambda end: not end.is_number)
        if not (low.is_number and self.means.require(high - low, self.model, ">=")):
            raise Unsolved(f"it is not known which of {a} and {b} is the greater")
        return low, high

    def _by_independence(self, term: Expr) -> Expr | None:
        """The mean of a product over the copies is the product of the means."""
        fixed, rest = term.as_independent(Term, as_Add=False)
        factors: dict[tuple[Expr, Expr], Expr] = {}
        for factor in Mul.make_args(rest) if rest != 1 else ():
            base, power = factor.as_base_exp()
            totals = SampleTotals(split=False)
            if isinstance(base, Product) and not power.has(Term):
                name = totals.of(Sum(*base.args))
                if len(totals.found) != 1:
                    return None
                ((symbol, total),) = totals.found.items()
                if not (power.is_Integer or self.model.is_positive(name.xreplace({symbol: total.term}))):
                    return None
                factors[total[1:]] = (
                    factors.get(total[1:], S.One) * name.xreplace({symbol: total.term}) ** power
                )
                continue
            if base.has(Term) or power.has(Product):
                return None
            power = totals.of(power)
            for symbol, total in totals.found.items():
                if not (linear := line(power, symbol)) or linear[0].has(*totals.found):
                    return None
                factors[total[1:]] = factors.get(total[1:], S.One) * base ** (linear[0] * total.term)
                power = linear[1]
            fixed *= base**power
        if len(factors) > 1 or any((one := self.of_one(factor)).has(INDEX) for factor in factors.values()):
            return None
        return fixed * Mul(*(one ** (last - first + 1) for first, last in factors))

    def in_few_variables(self, formula: Basic) -> tuple[Any, Model]:
        """The formula in new variables that have the same joint law as its sums."""
        formula = self._first_apart(formula)
        for split in (False, True):
            totals = SampleTotals(split)
            try:
                written = totals.of(formula)
            except Unsolved:
                continue
            if found := self._laws_of(totals.found):
                values, model = found
                return _expanded_inside(written.xreplace(values), bool(split)), model
        raise Unsolved("the joint law of its sums is not known")

    def _first_apart(self, formula: Basic) -> Any:
        """Where the first copy also stands alone, it leaves each sum, so that the parts are independent."""
        if not any(copy.args[1] == 1 for copy in formula.atoms(Term)):
            return formula

        def apart(total: Any) -> Expr:
            body, (i, first, last) = outermost(total)
            if first != 1 or not self.means.require(last - 1, self.model):
                return total
            return body.xreplace({i: first}) + Sum(body, (i, 2, last))

        return formula.replace(lambda part: isinstance(part, Sum) and part.has(Term), apart)

    def _laws_of(self, totals: dict[Symbol, SampleTotal]) -> tuple[dict[Symbol, Expr], Model] | None:
        groups: dict[tuple[Any, ...], dict[Expr, Symbol]] = {}
        for name, total in totals.items():
            families = tuple(x for x in self.model.needed(total.term) if x in self.copied)
            groups.setdefault((families, *total[1:]), {})[total.term] = name
        for one, other in combinations(groups, 2):
            if set(one[0]) & set(other[0]) and self._shared(
                [SampleTotal(S.One, *key[1:]) for key in (one, other)]
            ):
                return None
        values: dict[Symbol, Expr] = {}
        model = self.model
        for (families, first, last), names in groups.items():
            x, count = families[0], last - first + 1
            law = self.model.laws[x]
            if first == last and len(families) == 1:
                model, copy = model.plus([f"{x}_{first}"], law.subs({INDEX: first}))
                values |= {name: term.xreplace({x: copy, INDEX: first}) for term, name in names.items()}
            elif len(names) == 1 and (summed := self._law_of_sum(next(iter(names)), count)):
                model, t = model.plus("TSV", summed[1])
                self._tell(
                    "The sum of the independent terms is",
                    summed[0] * Sum(*names, (INDEX, first, last)),
                    t,
                    summed[1],
                )
                values[next(iter(names.values()))] = summed[0] * t
            elif law.name == "Normal" and set(names) == {x, x**2} and INDEX not in law.free_symbols:
                model, found = self._cochran(law, count, model)
                values |= dict(zip((names[x], names[x**2]), found, strict=True))
            else:
                return None
        return values, model

    def _tell(self, reason: str, written: Expr, x: Symbol, law: Distribution) -> None:
        self.means.say(reason, x, written.xreplace({y: Term(y, INDEX) for y in self.copied}))
        self.means.say("with", x, law.expression, "~")

    def _cochran(self, law: Distribution, n: Expr, model: Model) -> tuple[Model, tuple[Expr, Expr]]:
        """The sum and the sum of squares of a normal sample."""
        mu, sigma = law.parameters
        self.means.require(n - 1, model)
        model, m = model.plus("MAU", Distribution("Normal", (mu, sigma / sqrt(n))))
        model, q = model.plus("QVW", Distribution("ChiSquared", (n - 1,)))
        self.means.say("By Cochran's theorem the mean of the sample is", m, model.laws[m].expression, "~")
        reason = "and its squared deviations, in units of the variance, add up to an independent"
        self.means.say(reason, q, model.laws[q].expression, "~")
        return model, (n * m, sigma**2 * q + n * m**2)

    def law_of(self, term: Expr) -> Distribution | None:
        """The named law of a formula in one copy, if it has one that is the same for every copy."""
        own = self.model.only(self.copied)
        if term.has(INDEX) or any(INDEX in own.laws[x].free_symbols for x in own.needed(term)):
            return None
        if own.needed(term) == [term]:
            return own.laws[term]
        if event_of(term) is not None:
            return Distribution("Bernoulli", (self.of_one(term),))
        try:
            return named(law_of(own.problem(term)))
        except InputError:  # the law has cases
            return None

    def _law_of_sum(self, term: Expr, n: Expr) -> tuple[int, Distribution] | None:
        """The law of the sum, or of minus the sum."""
        for sign in (1, -1):
            if (law := self.law_of(sign * term)) and (law := known.general(law)).name in _SUMS:
                return sign, Distribution(law.name, _SUMS[law.name](n, *law.parameters))
        return None


_SUMS: dict[str, Callable[..., tuple[Expr, ...]]] = {
    "Normal": lambda n, mu, sigma: (n * mu, sqrt(n) * sigma),
    "Cauchy": lambda n, centre, scale: (n * centre, n * scale),
    "Gamma": lambda n, shape, scale: (n * shape, scale),
    "NoncentralChiSquared": lambda n, k, shift: (n * k, n * shift),
    "Poisson": lambda n, rate: (n * rate,),
    "Binomial": lambda n, trials, p: (n * trials, p),
    "NegativeBinomial": lambda n, r, p: (n * r, p),
}


def _by_blocks(some: tuple[int, ...], cumulant: Any, moment: Any, whole: bool) -> Expr:
    """The sum, over the blocks that hold the first factor, of its cumulant times the moment of the rest."""
    first, others = some[0], range(1, len(some))
    parts = []
    for count in range(len(some) - (not whole)):
        for block in combinations(others, count):
            rest = tuple(some[j] for j in others if j not in block)
            parts.append(cumulant((first, *(some[j] for j in block))) * moment(rest))
    return Add(*parts)


def _expanded_inside(formula: Any, needed: bool) -> Any:
    """Sums that were split cancel only once they are put together again."""
    if not needed:
        return formula
    return formula.replace(lambda part: part.is_Add, lambda part: factored(multiplied_out(part)))


def total_moments(count: Expr, mean: Expr, variance: Expr, model: Model | None = None) -> tuple[Expr, Expr]:
    """The mean and the variance of a sum of independent terms, whose `count` may be random in the `model`."""
    centre, spread, means = Dummy(real=True), Dummy(positive=True), Means()
    # Only two moments of a term count, so any law that has them serves.
    model, x = (model or Model({})).plus(["the term"], Distribution("Normal", (centre, sqrt(spread))))
    total, sample = Sum(Term(x, INDEX), (INDEX, 1, count)), Sample(model, (x,), means)
    first, second = (means.of(sample.averaged(total**k), model) for k in (1, 2))
    back = {centre: mean, spread: variance}
    return factored(first).xreplace(back), factored(second - first**2).xreplace(back)

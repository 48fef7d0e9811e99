"""A typed formula with each expectation in it worked out."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import sympy
from sympy import Basic, Expr, Function, S, Symbol, Tuple, sqrt
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str

from workings.derivations.answers.worked_out import worked_out
from workings.derivations.averages import ranks
from workings.derivations.averages.conditioning import conditional_mean, observed, posterior
from workings.derivations.averages.copies import INDEX, Sample, Term
from workings.derivations.averages.means import Means, event_of, indicator, mean_of
from workings.derivations.averages.model import Model, variable
from workings.derivations.averages.ranks import Rank
from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import multiplied_out
from workings.derivations.errors import Unsolved
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.assumptions import Assumptions, assume, conjuncts
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.formulas.shorthands import longhand
from workings.derivations.formulas.terms import Covariance, Entry, Mean, Probability, Variance, built, real
from workings.derivations.laws import textbook
from workings.derivations.laws.law import Distribution
from workings.derivations.laws.parameters import variables_of
from workings.derivations.laws.textbook import COMPLEX_GAUSSIAN, GAUSSIAN
from workings.derivations.steps import Step

Fixed = Function("Fixed", real=True)  # Fixed(x, i) is a term of a family that is not random


class WorkedMean(NamedTuple):
    """A formula with no expectation left. It holds under `known`, which takes in the further `conditions`."""

    formula: Any
    steps: tuple[Step, ...]
    conditions: tuple[Basic, ...]
    known: Assumptions
    sure: bool  # every exchange of two averages was justified


def without_averages(formula: Basic, context: Context, by_rules: bool = False) -> WorkedMean:
    """Raises `Unsolved` for what is beyond single numbers, and for a mean that has no closed form.

    With `by_rules`, the law engine is not asked to integrate.
    """
    calculation = _Calculation(context, formula)
    calculation.means.integrates = not by_rules
    found, means = calculation.of(context.expanded(formula)), calculation.means
    found = (
        calculation.model.settled(found) if isinstance(found, Expr) and found.has(sympy.Piecewise) else found
    )
    if calculation.model.needed(found) or found.has(Term, Rank):
        raise Unsolved("a random variable stands outside every expectation")
    steps = (
        replace(step, lhs=calculation.written(step.lhs), rhs=calculation.written(step.rhs))
        for step in means.steps
    )
    known = calculation.model.known.also(*means.conditions)
    return WorkedMean(
        calculation.written(found, plainly=True), tuple(steps), tuple(means.conditions), known, means.sure
    )


def _assumptions(context: Context, formula: Basic) -> Assumptions:
    conditions = [longhand(context.expanded(fact.statement)) for fact in context.conditions]
    if any(isinstance(context.sorts.get(x.name), sorts.Random) for c in conditions for x in terms.leaves(c)):
        raise Unsolved("an assumption is about a random variable: state it as a condition, after a bar")
    counts = [sort.count for sort in context.sorts.values() if isinstance(sort, sorts.Family) and sort.count]
    counts = [n for n in counts if n.is_Symbol and not isinstance(context.sorts.get(n.name), sorts.Random)]
    whole = {name: s.low for name, s in context.sorts.items() if isinstance(s, sorts.Scalar) and s.whole}
    declared = {name: Symbol(name, integer=True) for name in (*whole, *(n.name for n in counts))}
    lowest = [built(sympy.Ge, real(name), S(int(low))) for name, low in whole.items() if low >= 0]
    plain = [c for c in conditions if not terms.is_typed(c)]
    known = assume(Assumptions(declared), *plain, *lowest, *(built(sympy.Ge, n, S.One) for n in counts))
    laws = (sort.law for sort in variables_of(context).values())
    names = {x.name for part in (formula, *laws) for x in terms.leaves(context.expanded(part))}
    names -= {name.rstrip("_") for name in variables_of(context)}
    return replace(known, symbols={name: real(name) for name in sorted(names)} | dict(known.symbols))


class _Calculation:
    def __init__(self, context: Context, formula: Basic) -> None:
        self.context, self.means = context, Means()
        self.model = Model({}, _assumptions(context, formula))
        self.values: dict[str, Any] = {}  # what stands for each random name: a formula, or a list of them
        self.copied: tuple[Symbol, ...] = ()
        self.indices: dict[Basic, Basic] = {}
        self.of = cache(self._of)
        variables = variables_of(context)
        parents = {name: self._random_in(sort.law) for name, sort in variables.items()}
        try:
            order = list(TopologicalSorter(parents).static_order())
        except CycleError:
            raise Unsolved("a variable is drawn from itself") from None
        needed = set(self._random_in(formula))
        for name in reversed(order):
            needed.update(parents[name] if name in needed else ())
        for name in (name for name in order if name in needed):
            self._declare(name, variables[name])

    def _random_in(self, formula: Any) -> list[str]:
        parts = terms.parts_of(self.context.expanded(formula))
        names = {
            part.family if isinstance(part, Entry) else part.name
            for part in parts
            if part.is_Symbol or isinstance(part, Entry)
        }
        return [name for name in variables_of(self.context) if name in names]

    def _new(self, name: str, law: Distribution) -> Symbol:
        x = variable(name, law)
        self.model = replace(self.model, laws={**self.model.laws, x: law})
        return x

    def _declare(self, name: str, sort: sorts.Random) -> None:
        law, is_family = textbook.stated(self.context.expanded(sort.law)), name.endswith("_")
        if isinstance(sort.value, sorts.Matrix):
            if is_family:
                raise Unsolved("a sample of vectors is not worked out")
            self.values[name] = list(self._entries(name, law))
            return
        own = dict.fromkeys(map(self.of, sort.indices), INDEX)
        parameters = [self.of(part).xreplace(own) for part in law.parameters]
        parameters = [
            p.replace(lambda t: t.func is Term and t.args[1] == INDEX, lambda t: t.args[0])
            for p in parameters
        ]
        if any(part.has(Term, Rank) for part in parameters):
            raise Unsolved(f"the law of {name.rstrip('_')} rests on other terms of a family")
        stem, before = name.removesuffix("_"), set(self.model.laws)
        if law.family == COMPLEX_GAUSSIAN:
            halves = (
                Distribution("Normal", (part, sqrt(parameters[1] / 2)))
                for part in parameters[0].as_real_imag()
            )
            a, b = map(self._new, (f"{stem}_R", f"{stem}_I"), halves)
            self.values[name] = a + sympy.I * b
        elif law.family == GAUSSIAN:
            self.values[name] = self._new(stem, Distribution("Normal", (parameters[0], sqrt(parameters[1]))))
        else:
            self.values[name] = self._new(stem, Distribution(law.family, tuple(parameters)))
        self.copied += tuple(x for x in self.model.laws if x not in before) * is_family

    def _entries(self, name: str, law: textbook.Stated) -> Iterator[Expr]:
        """The entries of a vector whose parameters are written out, each drawn given the earlier ones."""
        if not isinstance(last := law.parameters[-1], terms.Block) or law.family == COMPLEX_GAUSSIAN:
            raise Unsolved(f"{name} is a vector, and its law is not written out")
        rows = [[self.of(cell) for cell in row] for row in last.args]
        names = name.strip("()").split(", ") if "," in name else [f"{name}_{j + 1}" for j in range(len(rows))]
        if law.family == GAUSSIAN:
            centre = law.parameters[0]
            means = (
                [self.of(row[0]) for row in centre.args]
                if isinstance(centre, terms.Block)
                else [self.of(centre)] * len(rows)
            )
            for j, row in enumerate(rows):
                x = self._new(names[j], Distribution("Normal", (means[j], sqrt(factored(row[j])))))
                for i in range(j + 1, len(rows)):
                    slope = factored(rows[i][j] / row[j])
                    means[i] += slope * (x - means[j])
                    rows[i] = [a - slope * b for a, b in zip(rows[i], row, strict=True)]
                yield x
            return
        weights, counts = [row[0] for row in rows], law.family == "Multinomial"
        left = self.of(law.parameters[0]) if counts else S.One
        for j, weight in enumerate(weights[:-1]):
            later = sum(weights[j + 1 :])
            if counts:
                entry = self._new(
                    names[j], Distribution("Binomial", (left, factored(weight / (weight + later))))
                )
            else:
                entry = left * self._new(f"B_{j + 1}", Distribution("Beta", (weight, later)))
            yield entry
            left = factored(left - entry)
        yield left

    def _of(self, node: Any) -> Any:
        """A typed formula as evaluated SymPy."""
        if node.is_Symbol:
            return self._symbol(node)
        if isinstance(node, Decimal):
            return exact(node)
        if not node.args:
            return node
        if rule := _RULES.get(type(node)):
            return rule(self, node)
        if (plain := longhand(node)) != node:
            return self.of(plain)
        if isinstance(node, terms.Term | terms.Link):
            raise Unsolved(f"{type(node).__name__} is beyond the rules for single numbers")
        parts = list(map(self.of, node.args))
        if node.is_Relational and not self.model.needed(*parts) and not Tuple(*parts).has(Term, Rank):
            return built(type(node), *parts)
        if node.is_Pow and isinstance(parts[0], sympy.Abs) and parts[0].has(sympy.I):
            return sum(part**2 for part in parts[0].args[0].as_real_imag()) ** (parts[1] / 2)
        return node.func(*parts)

    def _symbol(self, node: Symbol) -> Expr:
        sort = self.context.sorts.get(node.name)
        if isinstance(found := self.values.get(node.name), Expr):
            return found
        if not isinstance(sort, sorts.Scalar | None) or (sort and sort.complex):
            raise Unsolved(f"{node.name} is no real number, and has no law of single numbers")
        return self.model.known.symbols.get(node.name, node)

    def _entry(self, node: Entry) -> Expr:
        sort = self.context.sorts.get(node.family)
        if not isinstance(sort, sorts.Family) or len(node.args) != 2:
            raise Unsolved(f"{node.name} has several indices")
        index = self.of(node.args[1])
        if node.family in self.values:
            return self.values[node.family].xreplace({x: Term(x, index) for x in self.copied})
        if not isinstance(sort.term, sorts.Scalar) or sort.term.complex:
            raise Unsolved(f"{node.name} is no real number, and has no law of single numbers")
        return Fixed(Symbol(node.family), index)

    def _element(self, node: Any) -> Expr:
        entries, place = self.values.get(getattr(node.args[0], "name", "")), node.args[-1]
        if not (isinstance(entries, list) and place.is_Integer and 0 < place <= len(entries)):
            raise Unsolved("an entry of a vector is beyond the rules for single numbers")
        return entries[place - 1]

    def _extremum(self, node: Any) -> Expr:
        """The least or the greatest of a formula in one copy, over a whole sample."""
        body, index, condition, kind = node.args
        tests = (test for test in conjuncts(condition) if getattr(test, "rel_op", "") in ("<=", ">="))
        ends, term, index = {test.lts == index: test for test in tests}, self.of(body), self.of(index)
        hidden = {part: sympy.Dummy(real=True) for part in term.atoms(Rank, sympy.Sum)}
        term = term.xreplace(hidden)
        places = {copy.args[1] for copy in term.atoms(Term)}
        if len(ends) != 2 or kind.name not in ("min", "max") or len(places) != 1:
            raise Unsolved("only the least or the greatest of one sample is worked out")
        i, one = places.pop(), term.xreplace({copy: copy.args[0] for copy in term.atoms(Term)})
        first, last = (i.subs(index, self.of(end)) for end in (ends[False].lts, ends[True].gts))
        if first != 1 or i.diff(index) != 1 or one.has(index):
            raise Unsolved("only the least or the greatest of one whole sample is worked out")
        k, (x, *others) = S.One if kind.name == "min" else last, one.free_symbols & set(self.copied)
        if not others and not one.has(sympy.Piecewise) and self.model.is_positive(one.diff(x)):
            return one.xreplace({x: self._rank(x, k, last), **{name: part for part, name in hidden.items()}})
        if hidden:
            raise Unsolved("the terms of an extreme depend on each other")
        return self._rank(one, k, last)

    def _rank(self, term: Expr, k: Expr, n: Expr) -> Expr:
        if any(INDEX in self.model.laws[x].free_symbols for x in self.model.needed(term)):
            raise Unsolved(f"the copies of {term} have different laws")
        return Rank(term, k, n)

    def _order_statistic(self, node: Any) -> Expr:
        if (copy := self.of(node.args[0])).func is not Term:
            raise Unsolved(f"{node.args[0].name} has no law of real numbers")
        return self._rank(copy.args[0], copy.args[1], self.of(node.args[1]))

    def _density(self, node: Any) -> Expr:
        law = textbook.stated(node.args[0])
        if law.family in textbook.JOINT and law.family != GAUSSIAN:
            raise Unsolved(f"the density of {law.family} is beyond the rules for single numbers")
        return self.of(textbook.density(law, node.args[1]))

    def _derivative(self, node: Any) -> Expr:
        body = self.of(node.args[0])
        copies = {
            copy: sympy.Dummy(**copy.args[0].assumptions0)
            for copy in body.atoms(Term)
            if not body.has(sympy.Sum, sympy.Product)
        }
        body = self.model.settled(body.xreplace(copies)).xreplace(
            {name: copy for copy, name in copies.items()}
        )
        if body.has(sympy.Piecewise):
            raise Unsolved("a formula with cases is not differentiated")
        return body.diff(*map(self.of, node.args[1:]))

    def _at(self, node: Any) -> Expr:
        return self.of(node.args[0]).subs(
            dict(zip(*map(self.of, node.args[1:]), strict=True)), simultaneous=True
        )

    def _cases(self, node: Any) -> Expr:
        return sympy.Piecewise(*((self.of(pair.args[0]), self._test(pair.args[1])) for pair in node.args))

    def _test(self, node: Any) -> Basic:
        """A condition, or True if the range of one copy makes it so."""
        if len(copies := (test := self._event(node)).atoms(Term)) != 1:
            return test
        return (
            S.true
            if self.model.settled(test.xreplace({copy: copy.args[0] for copy in copies})) is S.true
            else test
        )

    def _event(self, node: Any) -> Basic:
        if isinstance(node, sympy.And | sympy.Or):
            return node.func(*map(self._event, node.args))
        return node.func(*map(self.of, node.args)) if node.args else node

    def _integral(self, node: Any) -> Expr:
        integral = node.func(*map(self.of, node.args))
        if not self.model.needed(integral):
            return integral
        if (found := worked_out(integral, self.model.inside)) is None or found.conditions:
            raise Unsolved("an integral inside the expectation has no closed form")
        self.means.say("Integrating gives", integral, found.formula)
        return found.formula

    def _average(self, node: Any) -> Expr:
        count = 2 if isinstance(node, Covariance) else 1
        given = self._event(node.args[count]) if node.args[count:] else S.true
        if isinstance(node, Probability):
            return self.mean(indicator(self._event(node.args[0])), given)
        if isinstance(node, Mean):
            return self.mean(self.of(node.args[0]), given)
        first, second = self.of(node.args[0]), self.of(node.args[count - 1])
        second = sympy.conjugate(second) if second.has(sympy.I) else second
        a, b, both = (built(Mean, part, *node.args[count:]) for part in (first, second, first * second))
        self.means.say("By definition", node, terms.plus(both, terms.negated(a * b)))
        return self.mean(first * second, given) - self.mean(first, given) * self.mean(second, given)

    def _likelihood(self, node: Any) -> Expr:
        event, given = (self._event(part) for part in (*node.args, S.true)[:2])
        if event.has(Rank) and given is S.true:
            if (
                not event.rhs.is_Symbol
                or event.lhs.has(event.rhs)
                or any(x.is_integer for x in self.model.needed(event))
            ):
                raise Unsolved(
                    "the density of an order statistic is found at a named point, for a continuous law"
                )
            return self.mean(indicator(event.lhs <= event.rhs), S.true).diff(event.rhs)
        (event, given), model = self._in_few_variables(Tuple(event, given))
        evidence = S.One
        if given is not S.true:
            after, values, evidence = posterior(given, model, self.means, event.lhs)
            model, event = after, event.xreplace(values)
        rest, values, likelihood = observed(event, model, self.means)
        joint = likelihood * evidence.xreplace(values)
        if evidence == 1 and rest.needed(joint):
            self.means.say("Averaging the density over the other variables gives", node, mean_of(joint))
        return self.means.of(joint, rest) / self.means.of(evidence, model)

    def mean(self, body: Expr, given: Basic) -> Expr:
        if given is S.true and (found := self._over_copies(body)) is not None:
            return self.means.of(found, self.model)
        (body, given), model = self._in_few_variables(Tuple(body, given))
        return (
            self.means.of(body, model)
            if given is S.true
            else conditional_mean(body, given, model, self.means)
        )

    def _over_copies(self, body: Expr) -> Expr | None:
        if body.has(Rank):
            event = None if body.has(Term) else event_of(body)
            return None if event is None else ranks.chance(event, self.model, self.copied, self.means)
        if not body.has(Term):
            return None
        body = body.replace(sympy.log, self._log_of_product)
        with suppress(Unsolved):
            if (found := Sample(self.model, self.copied, self.means).averaged(body)) is not None:
                found = factored(multiplied_out(found)) if found.is_rational_function() else found
                shared = self.model.needed(found)
                self.means.say(
                    "The copies are independent, so", mean_of(body), mean_of(found) if shared else found
                )
                return found
        return None

    def _log_of_product(self, inside: Any) -> Expr:
        """A log-likelihood is a sum."""
        if not isinstance(inside, sympy.Product):
            return sympy.log(inside)
        copies = {copy: copy.args[0] for copy in inside.atoms(Term)}
        is_positive = self.model.is_positive(inside.function.xreplace(copies))
        return sympy.Sum(sympy.log(inside.function), *inside.limits) if is_positive else sympy.log(inside)

    def _in_few_variables(self, formula: Any) -> tuple[Any, Model]:
        if any(product.has(Term) for product in formula.atoms(sympy.Product)):
            raise Unsolved("the law of a product over the copies is not known")
        if formula.has(Term) and formula.has(Rank):
            raise Unsolved("the joint law of a sum and an order statistic is not known")
        if formula.has(Rank):
            return ranks.in_few_variables(formula, Sample(self.model, self.copied, self.means))
        if formula.has(Term):
            return Sample(self.model, self.copied, self.means).in_few_variables(formula)
        return formula, self.model

    def _in_the_authors_terms(self, node: Any) -> Basic | None:
        """An indicator by its name, and a law with the parameters that the declarations would give it."""
        if isinstance(node, Mean) and (event := event_of(node.args[0])) is not None:
            return self.written(built(Probability, event, *node.args[1:]))
        if node.is_Piecewise and (event := event_of(node)) is not None:
            return built(terms.Indicator, self.written(event))
        laws = (sort.law for sort in variables_of(self.context).values())
        in_latex = not any(law.args[0].name.startswith("stats ") for law in laws if law)
        if isinstance(node, AppliedUndef) and node.name == "Normal":
            return terms.NamedLaw(
                Str("script N"), self.written(node.args[0]), self.written(factored(node.args[1] ** 2))
            )
        if isinstance(node, AppliedUndef) and node.name == "Gamma" and in_latex:
            return terms.NamedLaw(Str("Gamma"), self.written(node.args[0]), self.written(1 / node.args[1]))
        return None

    def written(self, formula: Basic, plainly: bool = False) -> Any:
        """The formula with copies and order statistics as an author writes them."""
        index = Symbol(
            next(i for i in "ijkl" if not isinstance(self.context.sorts.get(i), sorts.Random)), integer=True
        )

        def change(node: Any) -> Basic | None:
            if not plainly and (plain := self._in_the_authors_terms(node)) is not None:
                return plain
            if not (isinstance(node, AppliedUndef) and node.func in (Term, Fixed, Rank)):
                return index if node == INDEX else None
            if not node.args[0].is_Symbol:
                term = self.written(node.args[0].xreplace({x: Term(x, INDEX) for x in self.copied}))
                kind = Str("min" if node.args[1] == 1 else "max")
                return built(terms.Extremum, term, index, (index >= 1) & (index <= node.args[2]), kind)
            entry = built(Entry, real(node.args[0].name.removesuffix("_")), self.written(node.args[1]))
            return built(terms.OrderStatistic, entry, node.args[2]) if node.func is Rank else entry

        return terms.mapped(formula, change)


_RULES: dict[type, Any] = {
    **dict.fromkeys((Mean, Variance, Covariance, Probability), _Calculation._average),
    terms.Likelihood: _Calculation._likelihood,
    terms.Indicator: lambda self, node: indicator(self._event(node.args[0])),
    Entry: _Calculation._entry,
    terms.Element: _Calculation._element,
    terms.Extremum: _Calculation._extremum,
    terms.OrderStatistic: _Calculation._order_statistic,
    terms.Density: _Calculation._density,
    terms.At: _Calculation._at,
    sympy.Derivative: _Calculation._derivative,
    sympy.Piecewise: _Calculation._cases,
    sympy.Integral: _Calculation._integral,
    sympy.Limit: lambda self, node: sympy.Limit(*map(self.of, node.args[:3]), str(node.args[3])),
}

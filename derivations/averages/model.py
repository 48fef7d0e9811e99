"""Random variables with their laws, and what is known of the parameters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol, log

from workings.derivations.calculus.manipulations import gaps_within, is_infinite
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.laws.distributions import FAMILIES, support
from workings.derivations.laws.law import Distribution, Piece, Problem, RandomVariable

_X = Symbol("the value", real=True)


def ends_of(law: Distribution) -> tuple[Expr, Expr]:
    """The least and the greatest value."""
    parts = support(law, _X)
    first, last = (part if isinstance(part, Piece) or part.index else None for part in (parts[0], parts[-1]))
    if first is None or last is None:
        values = [part.at for part in parts if not isinstance(part, Piece)]
        return sympy.Min(*values), sympy.Max(*values)
    return first.lower, last.upper


def variable(name: str, law: Distribution) -> Symbol:
    """A symbol with the flags that its law gives it."""
    flags = {"integer": True} if FAMILIES[law.name].discrete and law.name != "DiscreteUniform" else {}
    if (lowest := ends_of(law)[0]).is_nonnegative:
        flags["nonnegative" if FAMILIES[law.name].discrete and not lowest.is_positive else "positive"] = True
    return Symbol(name, real=True, **flags)


@dataclass(frozen=True)
class Model:
    """Each variable stands after those that it is drawn from."""

    laws: Mapping[Symbol, Distribution]
    known: Assumptions = field(default_factory=Assumptions)

    def plus(self, wishes: Iterable[str], law: Distribution) -> tuple["Model", Symbol]:
        """The model with one more variable, under the first of the names that is free."""
        taken = {x.name for x in self.laws} | set(self.known.symbols)
        names = list(wishes)
        name = next(n for n in (*names, *(f"{names[0]}_{i}" for i in range(1, 99))) if n not in taken)
        x = variable(name, law)
        return replace(self, laws={**self.laws, x: law}), x

    def needed(self, *formulas: Basic) -> list[Symbol]:
        """The variables in some formulas, and all that they are drawn from, in order."""
        wanted = {symbol for formula in formulas for symbol in formula.free_symbols}
        for x, law in reversed(list(self.laws.items())):
            wanted |= law.free_symbols if x in wanted else set()
        return [x for x in self.laws if x in wanted]

    def only(self, variables: Iterable[Symbol]) -> "Model":
        """Some of the variables, with the others held fixed."""
        laws = {x: self.laws[x] for x in variables}
        return Model(laws, self._with_ranges([x for x in self.laws if x not in laws]))

    def problem(self, expression: Expr) -> Problem:
        """The question for the law engine."""
        variables = tuple(RandomVariable(x, self.laws[x]) for x in self.needed(expression))
        return Problem(expression, variables, self.known)

    @cached_property
    def inside(self) -> Assumptions:
        """What is known of the parameters and of the variables' values."""
        return self._with_ranges(list(self.laws))

    def _with_ranges(self, variables: list[Symbol]) -> Assumptions:
        conditions = []
        for x in variables:
            lower, upper = ends_of(self.laws[x])
            relation = sympy.Ge if FAMILIES[self.laws[x].name].discrete else sympy.Gt
            conditions += [relation(gap, 0, evaluate=False) for gap in gaps_within(lower, x, upper)]
        symbols = {**self.known.symbols, **{x.name: x for x in variables}}
        return replace(self.known, symbols=symbols).also(*conditions)

    def is_positive(self, formula: Expr) -> bool:
        """Whether that is proved, but for a set of chance 0."""
        if (flag := formula.is_extended_positive) is not None or formula.has(sympy.I):
            return bool(flag)
        return self.inside.sign(formula) == 1

    def is_nonnegative(self, formula: Expr) -> bool:
        """Whether that is proved."""
        if formula.is_Mul:
            formula = Mul(*(f for f in formula.args if not (f.is_Pow and f.exp.is_even and f.base.is_real)))
        flag = formula.is_extended_nonnegative
        return bool(
            flag if flag is not None else not is_infinite(formula) and self.inside.is_nonnegative(formula)
        )

    def settled(self, formula: Basic) -> Any:
        """The formula with each test that the ranges decide taken out, and its logarithms split."""
        if formula.has(sympy.Piecewise, sympy.Abs) or not isinstance(formula, Expr):
            formula = formula.replace(lambda part: part.is_Relational, self._decided)
            formula = formula.replace(
                sympy.Abs, lambda u: u if u.is_real and self.is_nonnegative(u) else abs(u)
            )
        return formula.replace(log, self._split)

    def _decided(self, test: Any) -> Basic:
        if test.rel_op in ("==", "!="):
            differ = not self.needed(test) and self.known.sign(test.lhs - test.rhs)
            return S(test.rel_op == "!=") if differ else test
        sure, impossible = (self.is_nonnegative, self.is_positive)[:: 1 if "=" in test.rel_op else -1]
        return S.true if sure(test.gts - test.lts) else S.false if impossible(test.lts - test.gts) else test

    def _split(self, inside: Any) -> Expr:
        base, power = inside.as_base_exp()
        if base is S.Exp1 and power.is_real:
            return power
        if inside.is_Pow and power.is_real and (self.is_positive(base) or power == -1):
            return power * self._split(base)
        if inside.is_Mul:
            positive, others = sympy.sift(inside.args, self.is_positive, binary=True)
            if positive:
                return Add(*map(self._split, positive), self._split(Mul(*others)))
        return log(inside)

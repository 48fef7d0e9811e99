"""A question about random variables, as the user put it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from sympy import Basic, Expr, Function, Symbol, Tuple, true

from workings.derivations.formulas.assumptions import Assumptions

if TYPE_CHECKING:
    from workings.derivations.laws.law import Law


@dataclass(frozen=True)
class Distribution:
    """A named distribution, with every parameter present and in the order of `sympy.stats`.

    `Density` has the parameters (f, lo, hi), with f written in its variable's own symbol.
    The parameters of `DiscreteUniform` are its values.
    """

    name: str
    parameters: tuple[Expr, ...]

    @property
    def expression(self) -> Expr:
        """The name applied to the parameters, for printing."""
        return Function(self.name)(*self.parameters)

    @property
    def free_symbols(self) -> set[Symbol]:
        """The symbols in the parameters."""
        return {symbol for parameter in self.parameters for symbol in parameter.free_symbols}

    def subs(self, values: Mapping[Symbol, Expr]) -> Distribution:
        """The same distribution with symbols replaced."""
        return Distribution(self.name, tuple(parameter.xreplace(values) for parameter in self.parameters))

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.parameters))})"


@dataclass(frozen=True)
class RandomVariable:
    """A symbol and how it is drawn: from a distribution, or as a fresh copy of a derived law."""

    symbol: Symbol
    distribution: Distribution | Law


class Wording(NamedTuple):
    """How each evaluated formula was written, and all the variables, since some may have cancelled."""

    forms: Mapping[Basic, Basic]
    variables: tuple[RandomVariable, ...]


@dataclass(frozen=True)
class Problem:
    """The law of `expression`, given that `event` happens.

    The variables stand in an order in which they can be drawn: a parameter may mention earlier ones.
    SymPy has evaluated the expression and the event, so `wording` keeps them as they were written.
    """

    expression: Expr
    variables: tuple[RandomVariable, ...]
    assumptions: Assumptions = field(default_factory=Assumptions)
    event: Basic = true
    wording: Wording | None = field(default=None, compare=False, repr=False)

    @property
    def as_written(self) -> Problem:
        """The problem in its author's own formulas, unevaluated. This is what is sampled."""
        if self.wording is None:
            return self
        expression, event = (self.wording.forms.get(part, part) for part in (self.expression, self.event))
        return Problem(expression, self.wording.variables, self.assumptions).of(expression, event)

    @property
    def parameters(self) -> set[Symbol]:
        """The symbols that are not random."""
        found = self.expression.free_symbols | self.event.free_symbols
        found |= {symbol for variable in self.variables for symbol in variable.distribution.free_symbols}
        return found - {variable.symbol for variable in self.variables}

    @property
    def names(self) -> set[str]:
        """The names of all its symbols."""
        return {symbol.name for symbol in (*self.parameters, *(v.symbol for v in self.variables))}

    def needed(self, symbols: Iterable[Symbol]) -> tuple[RandomVariable, ...]:
        """The random variables among `symbols`, and all that they are drawn from, in order."""
        wanted = set(symbols)
        for variable in reversed(self.variables):
            if variable.symbol in wanted:
                wanted |= variable.distribution.free_symbols
        return tuple(variable for variable in self.variables if variable.symbol in wanted)

    def independent(self, values: Iterable[Expr]) -> list[list[Expr]]:
        """The random ones among the values, in groups independent of each other, in the order drawn."""
        position = {variable.symbol: i for i, variable in enumerate(self.variables)}
        groups: list[tuple[set[int], list[Expr]]] = []
        for value in values:
            if drawn := {position[variable.symbol] for variable in self.needed(value.free_symbols)}:
                linked = [group for group in groups if group[0] & drawn]
                members = [member for group in linked for member in group[1]]
                groups = [group for group in groups if group not in linked]
                groups.append((drawn.union(*(group[0] for group in linked)), [*members, value]))
        return [members for _, members in sorted(groups, key=lambda group: max(group[0]))]

    def of(self, expression: Expr, event: Basic = true) -> Problem:
        """Another question about the same variables, without those that it does not need."""
        return Problem(
            expression, self.needed(expression.free_symbols | event.free_symbols), self.assumptions, event
        )

    def subs(self, values: Mapping[Symbol, Expr]) -> Problem:
        """The same problem with parameters replaced."""

        def changed(variables: tuple[RandomVariable, ...]) -> tuple[RandomVariable, ...]:
            return tuple(RandomVariable(v.symbol, v.distribution.subs(values)) for v in variables)

        wording = self.wording and Wording(
            {key.xreplace(values): replaced(form, values) for key, form in self.wording.forms.items()},
            changed(self.wording.variables),
        )
        expression, event = self.expression.xreplace(values), self.event.xreplace(values)
        return Problem(expression, changed(self.variables), self.assumptions.subs(values), event, wording)


def replaced(formula: Basic, values: Mapping[Symbol, Expr]) -> Basic:
    """The formula with symbols replaced, and nothing evaluated."""
    if formula.free_symbols.isdisjoint(values):
        return formula
    return (
        values.get(formula)
        if formula.is_Symbol
        else unevaluated(formula, [replaced(a, values) for a in formula.args])
    )


def unevaluated(node: Basic, parts: Iterable[Basic]) -> Basic:
    """The node's function of other arguments, unevaluated."""
    return Basic.__new__(node.func, *parts) if isinstance(node, Tuple) else node.func(*parts, evaluate=False)

"""A question about random variables, and the law that answers it. Each can be part of the other."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sympy import And, Basic, Expr, Function, Piecewise, Symbol, Tuple, erf, erfc, true

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.manipulations import is_open, multiplied_out
from workings.derivations.errors import InputError
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.terms import substituted
from workings.derivations.steps import Step


@dataclass(frozen=True)
class Piece:
    """The density is `formula` where lower < variable <= upper."""

    lower: Expr
    upper: Expr
    formula: Expr

    @property
    def free_symbols(self) -> set[Symbol]:
        """The symbols in the formula and the bounds."""
        return set(Tuple(self.lower, self.upper, self.formula).free_symbols)

    def subs(self, values: Mapping[Symbol, Expr]) -> Piece:
        """The same piece with symbols replaced."""
        return Piece(*(part.xreplace(values) for part in (self.lower, self.upper, self.formula)))

    def mirrors(self, other: Piece, y: Symbol) -> bool:
        """Whether the other piece is plainly this one, reflected about 0."""
        if (self.upper, self.lower) != (-other.lower, -other.upper):
            return False
        gap = (self.formula.xreplace({y: -y}) - other.formula).replace(erfc, lambda u: 1 - erf(u))
        gap = gap.replace(lambda e: e.is_Function, lambda e: e.func(*map(_flat, e.args)))
        return factored(multiplied_out(gap)) == 0


def _flat(argument: Any) -> Any:
    return multiplied_out(argument) if isinstance(argument, Expr) else argument


@dataclass(frozen=True)
class Atom:
    """A point mass, or with an `index` one point mass for each integer from `lower` to `upper`."""

    at: Expr
    mass: Expr
    index: Symbol | None = None
    lower: Expr | None = None
    upper: Expr | None = None

    @property
    def free_symbols(self) -> set[Symbol]:
        """The symbols in it, but for the index."""
        parts = (part for part in (self.at, self.mass, self.lower, self.upper) if part is not None)
        return set(Tuple(*parts).free_symbols) - {self.index}

    def subs(self, values: Mapping[Symbol, Expr]) -> Atom:
        """The same point mass with symbols replaced."""
        values = {symbol: value for symbol, value in values.items() if symbol != self.index}
        lower, upper = (None if end is None else end.xreplace(values) for end in (self.lower, self.upper))
        return Atom(self.at.xreplace(values), self.mass.xreplace(values), self.index, lower, upper)


@dataclass(frozen=True)
class Law:
    """Pieces of density, disjoint and in ascending order, and point masses.

    It holds under `assumptions`. `problem` is what it is the law of, and is what gets sampled.
    `name` is what the steps call the random variable, and `variable` is its value.
    `general` is the same law with letters for its large shapes, and the number for each letter.
    """

    variable: Symbol
    pieces: tuple[Piece, ...]
    atoms: tuple[Atom, ...] = ()
    assumptions: Assumptions = field(default_factory=Assumptions, hash=False)
    steps: tuple[Step, ...] = field(default=(), hash=False, repr=False)
    problem: Problem | None = field(default=None, hash=False, repr=False)
    name: Symbol | None = None
    general: tuple[Law, Mapping[Symbol, Expr]] | None = field(default=None, compare=False, repr=False)

    @property
    def density(self) -> Expr:
        """The density of the continuous part, as one Piecewise."""
        y = self.variable
        return Piecewise(*((p.formula, And(p.lower < y, y <= p.upper)) for p in self.stretches), (0, True))

    @property
    def stretches(self) -> tuple[Piece, ...]:
        """The pieces as an author gives them: joined where one formula, perhaps in |y|, serves on both sides.

        A formula may be singular at such a joint, which is why `pieces` keeps it.
        """
        y, joined = self.variable, list(self.pieces[:1])
        for piece in self.pieces[1:]:
            last = joined[-1]
            if (last.upper, last.formula) == (piece.lower, piece.formula):
                joined[-1] = replace(last, upper=piece.upper)
            elif last.upper == 0 and last.mirrors(piece, y):
                joined[-1] = Piece(last.lower, piece.upper, piece.formula.xreplace({y: abs(y)}))
            else:
                joined.append(piece)
        return tuple(joined)

    @property
    def free_symbols(self) -> set[Symbol]:
        """The parameters."""
        return {symbol for part in self.parts for symbol in part.free_symbols} - {self.variable}

    @property
    def parts(self) -> tuple[Piece | Atom, ...]:
        """The pieces, and then the point masses."""
        return (*self.pieces, *self.atoms)

    @property
    def formulas(self) -> Tuple:
        """Each piece's density and each point's mass."""
        return Tuple(*(piece.formula for piece in self.pieces), *(atom.mass for atom in self.atoms))

    @property
    def is_open(self) -> bool:
        """Whether an integral or a sum without a closed form is left in it."""
        return is_open(self.formulas)

    def subs(self, values: Mapping[Any, Any]) -> Law:
        """The law with parameters, given as symbols or by name, replaced. It keeps no steps."""
        if not values:
            return self
        known = {**self.assumptions.symbols, **{symbol.name: symbol for symbol in self.free_symbols}}
        if self.variable in values or self.variable.name in values:
            raise InputError(f"{self.variable} is the law's variable, not a parameter; put it into `density`")
        change = {
            known[str(key)]: value if isinstance(value, Symbol) else self.assumptions.read(value)
            for key, value in values.items()
            if str(key) in known
        }
        assumptions = self.assumptions.subs(change)
        pieces = tuple(piece for part in self.pieces if (piece := part.subs(change)).lower != piece.upper)
        atoms = tuple(atom for part in self.atoms if (atom := part.subs(change)).mass != 0)
        problem = self.problem and replace(self.problem.subs(change), assumptions=assumptions)
        return Law(self.variable, pieces, atoms, assumptions, (), problem, self.name)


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
            {key.xreplace(values): substituted(form, values) for key, form in self.wording.forms.items()},
            changed(self.wording.variables),
        )
        expression, event = self.expression.xreplace(values), self.event.xreplace(values)
        return Problem(expression, changed(self.variables), self.assumptions.subs(values), event, wording)

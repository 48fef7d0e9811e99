"""The law of one real random variable."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sympy import And, Expr, Piecewise, Symbol, Tuple, erf, erfc

from workings.derivations.calculus.algebra import is_open, multiplied_out
from workings.derivations.calculus.factoring import factored
from workings.derivations.errors import InputError
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.laws.problem import Problem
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
    """

    variable: Symbol
    pieces: tuple[Piece, ...]
    atoms: tuple[Atom, ...] = ()
    assumptions: Assumptions = field(default_factory=Assumptions, hash=False)
    steps: tuple[Step, ...] = field(default=(), hash=False, repr=False)
    problem: Problem | None = field(default=None, hash=False, repr=False)
    name: Symbol | None = None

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

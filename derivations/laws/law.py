"""The law of one real random variable."""

from dataclasses import dataclass, field

from sympy import Expr, Symbol

from workings.derivations.assumptions import Assumptions
from workings.derivations.laws.problem import Problem
from workings.derivations.steps import Step


@dataclass(frozen=True)
class Piece:
    """The density is `formula` where lower < variable <= upper."""

    lower: Expr
    upper: Expr
    formula: Expr


@dataclass(frozen=True)
class Atom:
    """A point mass, or with an `index` one point mass for each integer from `lower` to `upper`."""

    at: Expr
    mass: Expr
    index: Symbol | None = None
    lower: Expr | None = None
    upper: Expr | None = None


@dataclass(frozen=True)
class Law:
    """Pieces of density, disjoint and in ascending order, and point masses.

    It holds under `assumptions`. `problem` is what it is the law of, and is what gets sampled.
    """

    variable: Symbol
    pieces: tuple[Piece, ...]
    atoms: tuple[Atom, ...] = ()
    assumptions: Assumptions = field(default_factory=Assumptions)
    steps: tuple[Step, ...] = ()
    problem: Problem | None = None

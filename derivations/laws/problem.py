"""A question about random variables, as the user put it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sympy import Basic, Expr, Symbol, true

from workings.derivations.assumptions import Assumptions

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


@dataclass(frozen=True)
class RandomVariable:
    """A symbol and how it is drawn: from a distribution, or as a fresh copy of a derived law."""

    symbol: Symbol
    distribution: Distribution | Law


@dataclass(frozen=True)
class Problem:
    """The law of `expression`, given that `event` happens.

    The variables stand in an order in which they can be drawn: a parameter may mention earlier ones.
    """

    expression: Expr
    variables: tuple[RandomVariable, ...]
    assumptions: Assumptions = field(default_factory=Assumptions)
    event: Basic = true

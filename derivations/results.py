"""A result together with the steps that led to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Basic, Expr, Symbol

from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.laws.law import Law
from workings.derivations.steps import Step


@dataclass(frozen=True)
class Table:
    """Rows of exact values and plain text, under a header. `at` gives the values that all rows share."""

    header: tuple[str | Basic, ...]
    rows: tuple[tuple[str | Basic, ...], ...]
    at: tuple[tuple[Symbol, Expr], ...] = ()


@dataclass(frozen=True)
class Result:
    """What gets printed, checked and typeset: `symbol = formula`, a law, or a table.

    `formula` is complete. `where` names parts of it that a reader would rather see pulled out,
    and `values` gives the author's own values for its symbols. `beside` holds the two sides of
    further equations that belong with it, such as the point mass of a density.
    """

    title: str
    symbol: Basic | None
    formula: Expr | Law | Table
    steps: tuple[Step, ...] = ()
    assumptions: Assumptions = field(default_factory=Assumptions)
    where: tuple[tuple[Symbol, Expr], ...] = ()
    values: Mapping[Symbol, Expr] = field(default_factory=dict)
    beside: tuple[tuple[Basic, Expr], ...] = ()
    mentions: tuple[Basic, ...] = ()  # formulas that the title and the reasons spell out
    provided: tuple[Basic, ...] = ()  # assumptions so easily missed that the display itself states them

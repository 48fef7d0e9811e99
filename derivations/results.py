"""A result together with the steps that led to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Basic, Expr, Symbol

from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.laws.law import Law
from workings.derivations.steps import Step


@dataclass(frozen=True)
class Table:
    """Rows of exact values and plain text, under a header."""

    header: tuple[str | Basic, ...]
    rows: tuple[tuple[str | Basic, ...], ...]


@dataclass(frozen=True)
class Result:
    """What gets printed, checked and typeset: `symbol = formula`, a law, or a table.

    `formula` is complete. `where` names parts of it that a reader would rather see pulled out,
    and `values` gives the author's own values for its symbols.
    """

    title: str
    symbol: Basic | None
    formula: Expr | Law | Table
    steps: tuple[Step, ...] = ()
    assumptions: Assumptions = field(default_factory=Assumptions)
    where: tuple[tuple[Symbol, Expr], ...] = ()
    values: Mapping[Symbol, Expr] = field(default_factory=dict)

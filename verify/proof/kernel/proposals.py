"""What the kernel may be told about an integral, a sum or a limit. It believes none of it unchecked."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sympy import Expr, Symbol

from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts


@dataclass(frozen=True)
class Antiderivative:
    """It is checked by differentiating it, and must be smooth between the ends."""

    formula: Expr


@dataclass(frozen=True)
class PartialSum:
    """A finite sum's value, which must start at 0 and grow by each term as the upper end rises."""

    formula: Expr


class Uncertified(StrEnum):
    """The rules that give a value with no certificate."""

    LEADING_TERMS = "leading terms"
    INTEGRALS = "a table of integrals"
    SERIES = "a table of hypergeometric series"
    REMAINDER = "the split at the remainder"
    SYMPY = "SymPy's closed form"


@dataclass(frozen=True)
class Quoted:
    """A value with no certificate, which an independent route must confirm."""

    formula: Expr
    source: Uncertified
    steps: tuple[Step, ...] = ()


Proposal = Antiderivative | PartialSum | Quoted


class Depends(Exception):
    """The value depends on the sign of an expression in the parameters, so each case is taken alone."""

    def __init__(self, gap: Expr) -> None:
        self.gap = gap


@dataclass(frozen=True)
class Guide:
    """Makes proposals; this one has none. If it is `patient`, slow routes may be taken."""

    patient: bool = False

    def values(self, operator: Any, facts: Facts) -> Iterable[Proposal]:
        """For a sum, a product, a one-sided limit, or an integral with no corner. May raise `Depends`."""
        return ()

    def zeros(self, gap: Expr, x: Symbol, lower: Expr, upper: Expr, facts: Facts) -> list[Expr] | None:
        """Where to cut a range, in order, for the sake of this expression's zeros. None if not known."""
        return None

"""What a name stands for. A name that has no sort is a real number."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from sympy import Basic, Expr, S


@dataclass(frozen=True)
class Scalar:
    """A number. Bounds that depend on other names are facts, and no part of its sort."""

    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    nonzero: bool = False
    complex: bool = False
    stated: bool = False  # the author gave the range, so negative values in it count in full

    def narrowed(self, other: "Scalar") -> "Scalar":
        """What two ranges share, or the other if they share nothing."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Scalar(low, high, self.whole or other.whole, stated=True) if low < high else other


class Property(StrEnum):
    """What may be declared of a matrix."""

    SYMMETRIC = "symmetric"
    DEFINITE = "positive definite"


@dataclass(frozen=True)
class Matrix:
    """A matrix whose sizes may be symbols. A vector has one column."""

    rows: Expr
    columns: Expr = S.One
    properties: frozenset[Property] = frozenset()
    complex: bool = False


@dataclass(frozen=True)
class Random:
    """A random variable. With no law, it is any variable at all."""

    value: Scalar | Matrix = Scalar()
    law: Basic | None = None
    independent: bool = False  # of every other variable


@dataclass(frozen=True)
class Family:
    """Terms such as x_i or w_ij, for all whole indices."""

    term: Scalar | Matrix | Random = Scalar()


@dataclass(frozen=True)
class Function:
    """An unknown smooth function of real numbers."""

    invertible: bool = False
    decays: bool = False  # so that it has an integral over the whole line


Sort: TypeAlias = Scalar | Matrix | Random | Family | Function

REAL = Scalar()
COUNT, INDEX, SIGN = Scalar(3, 7, whole=True), Scalar(1, 2, whole=True), Scalar(-1, 1, True, nonzero=True)


def value_sort(sort: Sort | None) -> Scalar | Matrix:
    """The sort of one value of a name: of a term of a family, or of a draw of a random variable."""
    match sort:
        case Family(term) | Random(term):
            return value_sort(term)
        case Scalar() | Matrix():
            return sort
    return REAL

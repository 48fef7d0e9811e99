"""What a name stands for. A name that has no sort is a real number."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, TypeAlias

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
    HERMITIAN = "Hermitian"
    SKEW = "skew-symmetric"
    DEFINITE = "positive definite"  # and so symmetric, or Hermitian if it is complex
    SEMIDEFINITE = "positive semidefinite"
    ORTHOGONAL = "orthogonal"  # its columns are orthonormal, and so it is unitary if it is complex
    ROTATION = "a rotation"
    DIAGONAL = "diagonal"
    IDEMPOTENT = "idempotent"
    LOWER = "lower triangular"
    UPPER = "upper triangular"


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
    law: Basic | None = None  # a `Law` term, whose parameters may be other random variables
    independent: bool = False  # of every other variable
    indices: tuple[Expr, ...] = ()  # the i of X_i, which the law may mention


@dataclass(frozen=True)
class Family:
    """Terms such as x_i or w_ij, for all whole indices."""

    term: Scalar | Matrix | Random = Scalar()
    symmetric: bool = False  # in its indices
    count: Expr | None = None  # where it was listed as x_1, …, x_n


@dataclass(frozen=True)
class Function:
    """An unknown smooth function of real numbers."""

    value: Scalar | Matrix = Scalar()
    variables: tuple[Expr, ...] = ()  # what it is applied to where its name stands alone
    invertible: bool = False
    decays: bool = False  # so that it has an integral over the whole line


@dataclass(frozen=True)
class Joint:
    """An unspecified law p of some variables. Any p(x), p(x | y) and the like is derived from it."""

    variables: tuple[Expr, ...]


Sort: TypeAlias = Scalar | Matrix | Random | Family | Function | Joint

REAL = Scalar()
COUNT, INDEX, SIGN = Scalar(3, 7, whole=True), Scalar(1, 2, whole=True), Scalar(-1, 1, True, nonzero=True)


def value_sort(sort: Sort | None) -> Scalar | Matrix:
    """The sort of one value of a name: of a term of a family, or of a draw of a random variable."""
    match sort:
        case Family(term) | Random(term) | Function(term):
            return value_sort(term)
        case Scalar() | Matrix():
            return sort
    return REAL


def with_value(sort: Sort | None, value: Scalar | Matrix) -> Any:
    """The sort with another sort for each of its values."""
    match sort:
        case Family(term):
            return replace(sort, term=with_value(term, value))
        case Random() | Function():
            return replace(sort, value=value)
    return sort if isinstance(sort, Joint) else value

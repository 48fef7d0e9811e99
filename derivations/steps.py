"""One line of a derivation."""

from dataclasses import dataclass
from typing import Literal

from sympy import Basic

Role = Literal["premise", "definition", "law", "identity"]


@dataclass(frozen=True)
class Step:
    """`lhs relation rhs`, with the reason for it and the side conditions under which it holds.

    A premise is taken as given, and a definition names its right side. A "law" step follows from
    the rules of probability, so it is checked by sampling. An identity is checked as a claim.
    The reason is plain text.
    """

    reason: str
    lhs: Basic
    rhs: Basic
    conditions: tuple[Basic, ...] = ()
    role: Role = "identity"
    relation: Literal["=", "<", "<=", ">", ">=", "~"] = "="

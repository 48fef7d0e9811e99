"""One line of a derivation."""

from dataclasses import dataclass
from typing import Literal

from sympy import Basic

Role = Literal["premise", "definition", "law", "identity"]
Sign = Literal["=", "<", "<=", ">", ">=", "~"]


@dataclass(frozen=True)
class Step:
    """`lhs relation rhs`, with the reason for it and the side conditions under which it holds.

    A premise is taken as given, and a definition names its right side. A "law" step follows from
    the rules of probability, so it is checked by sampling. An identity is checked as a claim.

    The reason is plain text, and steps are typeset as prose by these rules:

    - A step continues a chain if its left side is the last step's right side, or its left side again.
      Its reason then stands beside it, so keep that short, or empty if the step is plain algebra.
    - Any other step's reason is a sentence that leads into the formula. It gets a colon unless it ends in
      a word such as "is" or "gives". One that starts with "and", "so" or "with" carries on the last.
    - Chains in a row with one reason share its sentence. If their conditions differ, they are its cases.
    - A short premise or definition stands in the running text.
    """

    reason: str
    lhs: Basic
    rhs: Basic
    conditions: tuple[Basic, ...] = ()
    role: Role = "identity"
    relation: Sign = "="

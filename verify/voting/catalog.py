"""The catalog in which the other modules file their claims."""

from sympy import Expr

from workings.derivations import Catalog
from workings.derivations.voting import RESULTS
from workings.verify import Claim, Weight

CLAIMS: Catalog[Claim] = Catalog()

BEYOND = "not in the paper"
CONCLUSION, SLIP, SMALL = Weight


def derived(name: str) -> Expr:
    """The formula of a derived result."""
    return RESULTS[f"voting.{name}"].formula

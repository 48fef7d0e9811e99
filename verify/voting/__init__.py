"""What the voting paper prints, as claims."""

from importlib import import_module

from workings.verify.voting.catalog import CLAIMS
from workings.verify.voting.former import FORMER

__all__ = ["CLAIMS", "FORMER"]

# Each module files its claims as it is imported. This is the paper's order.
for _module in ("theorems", "shifting", "conclusions", "discussion", "experiments"):
    import_module(f"{__name__}.{_module}")

"""What the hashing paper prints, as claims, in the paper's order."""

from workings.derivations import Catalog
from workings.verify import Claim
from workings.verify.hashing import densities, geometry, matching, moments, rates, sampled, table, unchecked
from workings.verify.hashing.former import FORMER

__all__ = ["CLAIMS", "FORMER"]

CLAIMS: Catalog[Claim] = Catalog()

for _part in (geometry, densities, moments, table, rates, sampled, matching, unchecked):
    for _name, _build in _part.CLAIMS.items():
        CLAIMS.add(f"hashing.{_name}")(_build)

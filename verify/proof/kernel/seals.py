"""What it takes to make a theorem or a proof. import-linter lets only the kernel import this."""

from workings.verify.evidence import Proof

SEAL = object()


class CheckedProof(Proof):
    """What the kernel vouches for."""

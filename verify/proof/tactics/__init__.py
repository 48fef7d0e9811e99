"""The search for a proof. It may be wrong, since the kernel checks each step."""

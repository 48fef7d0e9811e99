"""Proofs: tactics propose steps, and the kernel checks them."""

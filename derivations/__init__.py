"""Symbolic work: reading formulas, steps, integrals, sums and the laws of random variables."""

"""Symbolic work: reading formulas, steps, laws of random variables, integrals and sums."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

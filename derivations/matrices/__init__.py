"""Matrices, written out entry by entry."""

"""Floats and arrays: compiled formulas, sampling and seeded runs."""

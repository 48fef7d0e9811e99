"""Expectations in closed form: by linearity, known moments, conjugacy, and the laws of a sample."""

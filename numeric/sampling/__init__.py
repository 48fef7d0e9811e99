"""Draws of a problem as its author wrote it."""

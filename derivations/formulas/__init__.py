"""Formulas as they are written: their readers, their functions, and what is known of their names."""

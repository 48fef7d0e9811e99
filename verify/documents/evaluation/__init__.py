"""Values of a tree: fast in floats, again at high precision, and as SymPy for display."""

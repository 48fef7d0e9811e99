"""The code that a verdict of "proved" trusts. It imports no tactic."""

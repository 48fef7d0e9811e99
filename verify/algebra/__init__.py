"""What can be decided outright about formulas: the normal form, the rules of signs, and z3."""

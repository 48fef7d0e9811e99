"""Values of formulas: on arrays of floats, and in balls that carry their error."""

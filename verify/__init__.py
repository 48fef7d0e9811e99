"""Claims, verdicts and the methods that reach them."""

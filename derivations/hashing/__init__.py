"""The hashing paper's results, derived from its premises."""

"""The hashing paper's algorithms and experiments."""

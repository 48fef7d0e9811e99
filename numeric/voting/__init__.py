"""The voting paper's algorithms and experiments."""

"""The voting paper's results, derived from its premises."""

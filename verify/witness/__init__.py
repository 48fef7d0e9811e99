"""The search for a point at which a statement fails: specimens, draws, shrinking and the recheck."""

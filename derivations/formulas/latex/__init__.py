"""From a passage to chains of steps, and from each side of a step to a tree."""

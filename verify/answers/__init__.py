"""`derive`: answers that solvers propose, checked before they are returned."""

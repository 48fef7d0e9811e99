"""Real-valued equations, integrals and sums."""

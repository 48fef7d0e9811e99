"""Evidence from sampling: tests at a stated false-alarm rate, and the checks of a derived law."""

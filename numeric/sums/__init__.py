"""The tail of a sum of independent copies of a law, between true bounds."""

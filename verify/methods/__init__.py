"""Ways to look for a proof or a witness."""

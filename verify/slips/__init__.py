"""Slips: the edits that mend a formula, their causes, and printed digits."""

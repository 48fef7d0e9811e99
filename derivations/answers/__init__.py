"""Closed forms of expressions. Each is only a proposal, until the engine has checked it."""

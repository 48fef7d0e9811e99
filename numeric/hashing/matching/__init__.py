"""Recognisers for points and line segments."""

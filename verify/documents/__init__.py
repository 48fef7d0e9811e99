"""Reads LaTeX and Markdown into claims."""

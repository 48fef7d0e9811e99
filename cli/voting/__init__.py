"""The voting study's commands."""

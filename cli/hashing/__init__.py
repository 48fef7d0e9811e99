"""The hashing study's commands."""

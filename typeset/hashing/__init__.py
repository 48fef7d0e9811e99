"""The hashing study's figures."""

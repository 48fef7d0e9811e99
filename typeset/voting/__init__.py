"""The voting study's figures."""

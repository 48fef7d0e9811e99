"""The one list that names the studies."""

from importlib import import_module
from types import ModuleType

STUDIES = ("hashing", "voting")


def study_module(layer: str, study: str) -> ModuleType:
    """A study's package in one layer, such as `workings.verify.hashing`."""
    return import_module(f"workings.{layer}.{study}")

"""What is known about the symbols of a problem."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Basic, Symbol


@dataclass(frozen=True)
class Assumptions:
    """Symbols by name, and conditions on them that all hold."""

    symbols: Mapping[str, Symbol] = field(default_factory=dict)
    conditions: tuple[Basic, ...] = ()

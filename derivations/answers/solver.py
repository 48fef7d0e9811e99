"""What a solver gives, and how it is called."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sympy import Basic

from workings.derivations.formulas.context import Context
from workings.derivations.steps import Step


class Candidate(NamedTuple):
    """A closed form, with the steps to it and what it needs beyond the context."""

    formula: Basic
    steps: tuple[Step, ...] = ()
    conditions: tuple[Basic, ...] = ()


# Takes a typed expression as written, and yields the likeliest first, or nothing if it is not of its kind.
Solver = Callable[[Basic, Context], Iterator[Candidate]]

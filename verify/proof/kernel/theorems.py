"""The one door to "proved": a step is checked, and its premises must be theorems themselves."""

from collections.abc import Callable, Iterator
from dataclasses import InitVar, dataclass
from typing import Any, NamedTuple, dataclass_transform

from sympy import Expr, Symbol

from workings.derivations.steps import Step
from workings.verify.algebra.facts import Facts
from workings.verify.proof.kernel.seals import SEAL


class Obligation(NamedTuple):
    """That a statement holds wherever the facts do and it is defined."""

    statement: Any
    facts: Facts


# What a step rests on: the name of a method, a line for the reader, or an obligation.
Grounds = Iterator[str | Step | Obligation]


class Refused(Exception):
    """The step does not apply. `point`, if any, is one at which the statement may fail."""

    def __init__(self, point: dict[Symbol, Expr] | None = None) -> None:
        self.point = point


def require(condition: Any) -> None:
    """A side condition of a rule."""
    if not condition:
        raise Refused


@dataclass_transform(frozen_default=True)
class Inference:
    """One step of a proof, as immutable data. Only the kinds that the kernel defines count."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        """All that the statement follows from, by this step. Raises `Refused`."""
        raise Refused


@dataclass(frozen=True)
class Theorem:
    """An obligation that has been met. Only `infer` makes one."""

    obligation: Obligation
    methods: tuple[str, ...]
    steps: tuple[Step, ...]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise TypeError("only the kernel makes a theorem")


def infer(step: Inference, goal: Obligation, prove: Callable[[Obligation], Theorem | None]) -> Theorem:
    """The theorem, if the step applies and `prove` meets each of its premises. Raises `Refused`."""
    require(type(step).__module__.rpartition(".")[0] == __package__)
    methods, steps = list[str](), list[Step]()
    for ground in step.grounds(*goal):
        if isinstance(ground, str):
            methods.append(ground)
        elif isinstance(ground, Step):
            steps.append(ground)
        elif type(premise := prove(ground)) is Theorem and premise.obligation == ground:
            methods += premise.methods
            steps += premise.steps
        else:
            raise Refused
    return Theorem(goal, tuple(methods), tuple(steps), SEAL)

"""What a rule is, and what several rules share. Its docstring is its sentence, and its example its test."""

from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

from workings.verify.documents.meaning.failures import Failure
from workings.verify.documents.meaning.mends import Mend, names_in
from workings.verify.slips.edits import Slip

ARITHMETICAL = (Slip.SIGN, Slip.NUMBER)
Test = Callable[[Any], Mend | str | bool | None]


class Role(Enum):
    """What a rule does when it applies."""

    INSPECTION = "inspection"
    BAR = "bar"
    CHARGE = "charge"
    EXCUSE = "excuse"


class AlarmRule(NamedTuple):
    """One reason. An inspection answers with what it saw, and a charge may answer with an edit."""

    name: str
    role: Role
    sentence: str
    example: str
    applies: Test


RULES: list[AlarmRule] = []


def rule(role: Role, example: str) -> Callable[[Test], None]:
    """Enter a function in the table."""

    def enter(applies: Test) -> None:
        name, sentence = applies.__name__.replace("_", "-"), applies.__doc__ or ""
        RULES.append(AlarmRule(name, role, sentence, example, applies))

    return enter


def is_unaware(mend: Mend) -> bool:
    """Whether an edit mends a slip of the pen, and leaves the step something to say."""
    return mend.is_of_the_pen and not mend.undoes_the_step


def seeks_a_limit(f: Failure) -> bool:
    """Whether a first step may be an equation for the limit of its integral."""
    return f.first and any(end.free for node in f.meaning.of_kind("int") for end in node.args[2:])


def drops_the_odd_factor(mend: Mend, f: Failure) -> bool:
    """Whether an edit removes the letter that only one side has."""
    return mend.edit.slip is Slip.EXTRA_FACTOR and bool(f.odd) and names_in(mend.edit.old) == f.odd

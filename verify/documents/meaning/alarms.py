"""Ask the table of rules about a step.

An equation to be solved, a definition and a substitution all fail as identities, so a failure alone is no
alarm. The rules are asked in order. An *inspection* finds a slip that shows without calculating. A *bar* says
that the step need not be an identity. A *charge* says what shows that it was meant to follow. An *excuse*
names something unwritten that would explain it all the same.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from workings.derivations.formulas.latex.ellipses import TERMWISE
from workings.verify.documents.meaning.attempts import Attempt
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.exploration import Exploration
from workings.verify.documents.meaning.failures import Failure, Position
from workings.verify.documents.meaning.mends import Mend
from workings.verify.documents.meaning.rules.table import (
    RULES,
    AlarmRule,
    Role,
)

OTHER_READINGS, RIVALS = 3, 3  # readings, and ways to use the definitions, in which an edit is looked for


class Ruling(NamedTuple):
    """The rule that decided a failure, and the edit that it found."""

    rule: AlarmRule
    attempt: Attempt
    mend: Mend | None

    @property
    def accuses_the_right(self) -> bool:
        """Whether it is an alarm whose slip may be on the right side, and so spoil later steps."""
        return self.rule.role is Role.CHARGE and bool(not self.mend or self.mend.side or self.attempt.tests)


class Misprint(NamedTuple):
    """What an inspection saw."""

    rule: AlarmRule
    what: str


def misprint(step: Exploration) -> Misprint | None:
    """What the first inspection that applies has seen."""
    seen = ((entry, entry.applies(step)) for entry in RULES if entry.role is Role.INSPECTION)
    return next((Misprint(entry, str(what)) for entry, what in seen if what), None)


def ruling(failure: Failure) -> Ruling | None:
    """What the table says of one failure. None if nothing shows that the step was meant to follow."""

    def first(role: Role) -> AlarmRule | None:
        for entry in RULES:
            if entry.role is role and (found := entry.applies(failure)):
                failure.mend = found if isinstance(found, Mend) else failure.mend
                return entry
        return None

    decisive = first(Role.BAR) or ((charge := first(Role.CHARGE)) and (first(Role.EXCUSE) or charge))
    return Ruling(decisive, failure.attempt, failure.mend) if decisive else None


def step_ruling(exploration: Exploration, position: Position) -> Ruling | None:
    """The ruling on a step's likeliest attempt, unless an edit shows that another was meant."""
    rulings = (ruling(Failure(attempt, exploration, position)) for attempt in _likeliest(exploration))
    found = next(rulings, None)
    if found and (found.mend or exploration.found):
        return found
    if found and found.attempt.all_declared:
        return found
    return next((other for other in rulings if other and other.mend), found)


def _likeliest(exploration: Exploration) -> Iterator[Attempt]:
    usual = [attempt for attempt in exploration.usual if not attempt.shared]
    if exploration.refutation and (exploration.refutation.all_declared or not exploration.refutation.odd):
        yield exploration.refutation
    yield from (it for it in exploration.failed if it.reading.taken & TERMWISE and not it.odd)
    yield from (it for it in [exploration.refutation] if it and it.tendency)
    if all(it.result.status is not Status.FAILS for it in usual):
        yield from [it for it in exploration.failed if it.around and not it.reading.taken][:1]
    if not usual:
        return
    alike = [it for it in exploration.usual if not it.odd and it.result.status is Status.FAILS]
    alike = [it for it in alike if it is not exploration.refutation]
    closest = min(usual, key=lambda attempt: len(attempt.odd))
    yield from dict.fromkeys([*alike[:RIVALS], *(it for it in (usual[0], closest) if it.odd or not alike)])
    # A reading that finds a constant or a special function, as i² = -1 does, leaves fewer unknowns.
    unknowns, kinds = set[str]().union(*closest.atoms), closest.meaning.kinds | {"pow", "mul"}
    others = [it for it in exploration.failed if it.reading.taken and not it.odd and not it.around]
    known = (it for it in others if it.meaning.swaps or it.meaning.identities or it.meaning.kinds - kinds)
    yield from islice((it for it in known if set() < it.atoms[0] < unknowns), OTHER_READINGS)

"""Whether a step that fails is a slip, or only leans on something that was not read.

An equation to be solved, a definition and a substitution all fail as identities. What marks a slip is
that both sides speak of the same unknowns, that a small edit which substitutes nothing makes an
identity of the step, or that the two neighbours of a side agree with each other.
"""

from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple
from unicodedata import combining

from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.latex.parser import PLUS_OR_MINUS
from workings.derivations.formulas.latex.tree import ZERO
from workings.derivations.formulas.terms import INVERSE, Entry
from workings.verify.documents.meaning import doubts, edits
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.edits import Mend
from workings.verify.documents.meaning.knowledge import is_name
from workings.verify.documents.meaning.rounding import is_numeral
from workings.verify.documents.meaning.search import Search
from workings.verify.documents.meaning.trials import Trial
from workings.verify.documents.meaning.weighing import (
    OPEN_ENDED,
    all_sure,
    could_be_a_fact,
    dependable,
    is_a_worked_example,
    is_arithmetical,
    is_deliberate,
    is_evidence,
)
from workings.verify.slips.edits import Slip

# Sizes, in nodes of both sides, below which a near miss may be chance: x² = x is an equation, and no slip.
SMALLEST_LATER, SMALLEST_FIRST, SMALLEST_RESTATED, SMALLEST_UNMENDED = 6, 10, 24, 10
OTHER_READINGS = 3  # in which an edit is looked for
_COMPUTING = frozenset({"int", "antideriv", "sum", "prod", "lim", "bracket", "deriv"})
_NEAR = (Status.HOLDS_IN_PART, Status.HOLDS_FOR_SCALARS, Status.NEARLY_HOLDS)


class Alarm(NamedTuple):
    """The trial whose failure is reported, and the edit that mends it."""

    trial: Trial
    edit: Mend | None


class Blame(NamedTuple):
    """The side of a step whose two neighbours agree with each other."""

    side: int
    direct: bool  # with no definition needed


class Position(NamedTuple):
    """Where a step stands in its chain. The costly questions are answered only when asked."""

    first: bool
    explained: bool  # a reason is written beside it
    blamed: Callable[[], Blame | None]
    solved: Callable[[], bool]  # the document treats it as an equation


def alarm(search: Search, position: Position) -> Alarm | None:
    """The alarm that a failed search justifies, if any."""
    usual = [trial for trial in search.usual if not trial.shared]
    if not usual or nearly_holds(search):
        return None
    found = _alarm(next((trial for trial in usual if not trial.odd), usual[0]), position)
    if found is None and all(trial.odd for trial in usual):
        found = _misplaced_variable(min(usual, key=lambda trial: len(trial.odd)), position)
    if found and found.edit:
        return found
    # An edit that mends the step in another reading, as with i² = -1, shows that reading to be the one meant.
    unknowns = set[str]().union(*usual[0].atoms)
    others = (trial for trial in search.failed if trial.reading.taken and not trial.uses and not trial.odd)
    for trial in islice((trial for trial in others if set() < trial.atoms[0] < unknowns), OTHER_READINGS):
        if (other := _alarm(trial, position)) and other.edit:
            return other
    return found


def _alarm(trial: Trial, position: Position) -> Alarm | None:
    if not dependable(trial):
        return None
    equation = trial.setting.relation == "="
    if trial.odd:
        if trial.uses or not equation or (position.first and not _computes(trial)):
            return None
        found = _cancelling(trial) or (None if position.first else _out_of_line(trial, position))
    elif trial.result.status is Status.FAILS:
        found = _among_the_same_unknowns(trial, position) if equation else _unequal(trial, position)
    else:
        return _divergent(trial) if equation and not position.first else None
    return _upheld(found)


def _upheld(found: Alarm | None) -> Alarm | None:
    return found if found and not doubts.beyond_numbers(found.trial) and found.trial.fails_widely() else None


def nearly_holds(search: Search) -> bool:
    """Whether some trial held for part of the range, for scalars, or but for a last digit."""
    return any(not trial.odd and trial.result.status in _NEAR for trial in search.failed)


def _size(trial: Trial) -> int:
    return trial.written[0].size + trial.written[1].size


def _computes(trial: Trial) -> bool:
    """Whether the left side asks for a calculation, so that the first = is no definition or equation."""
    left = trial.written[0]
    if not left.free:
        return not trial.written[1].free
    return not left.kinds.isdisjoint(_COMPUTING) and not is_name(left) and "apply" not in left.kinds


def _substitutes_nothing(trial: Trial) -> Callable[[Mend], bool]:
    def wanted(edit: Mend) -> bool:
        before, after = (
            _unknowns(side, trial) for side in (trial.goal.statement.args[edit.side], edit.sides[edit.side])
        )
        return before == after and edit.edit.new != 0 and is_evidence(edit, trial)

    return wanted


def _unknowns(formula: Any, trial: Trial) -> set[str]:
    """The names in a formula, with all the terms of a family as one."""
    families = {
        entry.name: entry.family for entry in formula.atoms(Entry) if entry.family in trial.model.families
    }
    return {families.get(name, name).replace(INVERSE, "") for name in edits.names_in(formula)}


def _large_enough(trial: Trial, position: Position) -> bool:
    left, right = trial.written
    if trial.uses and (is_name(left) or is_name(right)):
        size = 2 * max(left.size, right.size)
        return all_sure(trial) or (bool(trial.atoms[0]) and size >= SMALLEST_RESTATED)
    if position.first and not _computes(trial):
        defines = is_name(left) and left.kind not in ("mean", "cov")
        return _size(trial) >= SMALLEST_FIRST and all_sure(trial) and not defines
    if not trial.atoms[0]:
        return not right.free  # values go into the left side, and a name on the right is being solved for
    return _size(trial) >= SMALLEST_LATER or _computes(trial)


def _among_the_same_unknowns(trial: Trial, position: Position) -> Alarm | None:
    if not _large_enough(trial, position):
        return None
    blamed, numbers = position.blamed(), not trial.atoms[0]
    sandwiched = blamed is not None and blamed.direct and not trial.uses
    certain = sandwiched or numbers

    def excuses(edit: Mend) -> bool:
        equation = position.first and is_arithmetical(edit, trial) and is_deliberate(edit)  # of like sides
        return equation or could_be_a_fact(edit, trial)

    if not certain:
        if (not _computes(trial) or _bounds_are_sought(trial, position)) and position.solved():
            return None
        if edits.mending(trial, None, excuses):
            return None

    def wanted(edit: Mend) -> bool:
        slip = numbers or not is_deliberate(edit) or is_arithmetical(edit, trial)
        return sandwiched or (slip and is_evidence(edit, trial))

    edit = edits.mending(trial, blamed.side if blamed else None, wanted)
    if not all_sure(trial) and (edit or not position.first) and blamed is None:
        edit = edits.mending_definition(trial) or edit
    if edit:
        return Alarm(trial, edit)
    if not trial.model.kinds.isdisjoint(OPEN_ENDED) or doubts.may_be_a_letter(trial):
        return None
    if not all_sure(trial):
        return Alarm(trial, None) if not position.first and is_a_worked_example(trial) else None
    return Alarm(trial, None) if certain or _is_plainly_claimed(trial, position) else None


def _is_plainly_claimed(trial: Trial, position: Position) -> bool:
    """Whether a step can only be meant as an identity, so that it is a slip though no small edit mends it."""
    if position.explained or trial.model.guessed or doubts.approximates(trial) or doubts.is_loose(trial):
        return False
    claimed = _computes(trial) or (not position.first and _size(trial) >= SMALLEST_UNMENDED)
    return (
        claimed and not _bounds_are_sought(trial, position) and not edits.mending(trial, None, is_deliberate)
    )


def _bounds_are_sought(trial: Trial, position: Position) -> bool:
    """Whether a first = may be an equation for a limit of its integral."""
    return position.first and any(end.free for node in trial.model.of_kind("int") for end in node.args[2:])


def _cancelling(trial: Trial) -> Alarm | None:
    """An unknown that stands several times on the left, and not on the right, may be meant to cancel."""
    left, right = trial.atoms
    counts = Counter(node.text.replace(INVERSE, "") for node in trial.trees[0].walk() if node.kind == "sym")
    if right - left or any(counts[name] < 2 for name in left - right) or ZERO in trial.written:
        return None
    edit = edits.mending(trial, 0, _substitutes_nothing(trial))
    return Alarm(trial, edit) if edit else None


def _out_of_line(trial: Trial, position: Position) -> Alarm | None:
    """The sides differ in their unknowns. Only the rest of the document can tell that from a substitution."""
    context, statement, odd = trial.setting.context, trial.setting.statement, trial.odd
    if len(odd) > 2 or not odd <= trial.model.free or is_name(trial.written[1]):
        return None
    if any(head.text in odd for head in trial.model.heads) or any(map(combining, "".join(odd))):
        return None  # a function, or a letter with an accent, has a meaning of its own
    edit = None
    if blamed := position.blamed():
        edit = edits.mending(
            trial, blamed.side, lambda e: len({*map(edits.names_in, e.sides)}) == 1 and is_evidence(e, trial)
        )
    if not edit and odd <= trial.atoms[1] and all(context.is_stranger(name, statement) for name in odd):
        edit = edits.mending_strangers(trial, odd)
    if not edit and len(odd) == 1 and not position.explained and _size(trial) >= SMALLEST_UNMENDED:
        edit = _lost_factor(trial)
    return Alarm(trial, edit) if edit else None


def _lost_factor(trial: Trial) -> Mend | None:
    """A letter that was a factor, and is gone, though nothing says that it could be 1."""
    (name,) = trial.odd
    word = len(name.partition("_")[0]) > 1  # a unit, perhaps
    if word or trial.model.matrices or doubts.may_be_one(name, trial):
        return None
    side = int(name in trial.atoms[1])

    def wanted(edit: Mend) -> bool:
        return (
            edit.edit.slip is Slip.EXTRA_FACTOR
            and edit.side == side
            and edits.names_in(edit.edit.old) == {name}
        )

    return edits.mending(trial, side, wanted)


def _unequal(trial: Trial, position: Position) -> Alarm | None:
    """An approximation is refuted only between numbers; an inequality also if it fails at every point."""
    if not trial.model.kinds.isdisjoint(OPEN_ENDED) or trial.model.matrices or doubts.may_be_a_letter(trial):
        return None
    approximate = trial.setting.relation == "≈"
    if trial.atoms[0]:
        later = not approximate and not position.first and not trial.uses and _size(trial) >= SMALLEST_FIRST
        return Alarm(trial, None) if later else None
    if is_name(trial.written[0]) or trial.written[1].free:
        return None
    if approximate and not (is_numeral(trial.written[1]) and trial.model.kinds.isdisjoint(_COMPUTING)):
        return None  # it is a method's estimate, and no rounding
    edit = edits.mending(trial, None, lambda edit: is_evidence(edit, trial)) if approximate else None
    return Alarm(trial, edit) if edit or all_sure(trial) else None


def row_alarm(trial: Trial) -> Alarm | None:
    """A row that should follow from the one before, and would after a small edit."""
    assert trial.premise
    before = set[str]().union(*map(trial.model.atoms, trial.premise.sides))
    if (
        trial.result.status is not Status.FAILS
        or (trial.atoms[0] | trial.atoms[1]) - {PLUS_OR_MINUS.text} != before
    ):
        return None
    edit = None if doubts.beyond_numbers(trial) else edits.mending(trial, None, _substitutes_nothing(trial))
    return Alarm(trial, edit) if edit else None


def _misplaced_variable(trial: Trial, position: Position) -> Alarm | None:
    """A free letter stands for the variable of a sum or an integral, or the reverse. No fact does that."""
    binders = trial.model.of_kind("sum", "prod", "int", "bracket")
    bound = {converted(node.args[1]) for node in binders}
    if not bound or position.first or trial.setting.relation != "=":
        return None
    if len(trial.odd) > 2 or not trial.odd <= trial.model.free or not dependable(trial):
        return None

    def wanted(edit: Mend) -> bool:
        old, new = edit.edit.old, edit.edit.new
        letters = edit.edit.slip is Slip.LETTER and old.name in trial.odd and not new.is_number
        return letters and (old in bound or new in bound) and not is_deliberate(edit)

    edit = edits.mending(trial, None, wanted)
    return _upheld(Alarm(trial, edit)) if edit else None


def _divergent(trial: Trial) -> Alarm | None:
    """Only one side has a value, and a small edit gives that value to an integral on the other."""
    side = trial.divergent_side
    if side is None or trial.uses or not trial.model.kinds.isdisjoint(OPEN_ENDED):
        return None
    edit = None if doubts.beyond_numbers(trial) else edits.mending(trial, side, _substitutes_nothing(trial))
    return Alarm(trial, edit) if edit else None

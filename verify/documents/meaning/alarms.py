"""Whether a step that fails is a slip, or only leans on something that was not read.

An equation to be solved, a definition and a substitution all fail as identities. What marks a slip is
that both sides speak of the same unknowns, that a small edit which substitutes nothing makes an
identity of the step, or that the two neighbours of a side agree with each other.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple
from unicodedata import combining

import numpy as np

from workings.verify.documents.grammar.notation import INVERSE
from workings.verify.documents.grammar.tree import ONE, TWO, ZERO
from workings.verify.documents.meaning import changes, doubts, edits
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.context import Fact, is_name
from workings.verify.documents.meaning.edits import Edit
from workings.verify.documents.meaning.rounding import is_numeral
from workings.verify.documents.meaning.search import Search
from workings.verify.documents.meaning.trials import Trial
from workings.verify.documents.source.passages import Kind

# Sizes, in nodes of both sides, below which a near miss may be chance: x² = x is an equation, and no slip.
SMALLEST_LATER, SMALLEST_FIRST, SMALLEST_RESTATED, SMALLEST_UNMENDED = 6, 10, 24, 10
MAX_FORMULAS = 3  # definitions, other than numbers, that an alarm may rest on
_COMPUTING = frozenset({"int", "antideriv", "sum", "prod", "lim", "bracket", "deriv"})
# The document may know more of these than it writes in formulas.
_OPEN_ENDED = frozenset({"apply", "mean", "cov", "dots", "antideriv", "cases"})
_NEAR = (Status.HOLDS_IN_PART, Status.HOLDS_FOR_SCALARS, Status.NEARLY_HOLDS)


class Alarm(NamedTuple):
    """The trial whose failure is reported, and the edit that mends it."""

    trial: Trial
    edit: Edit | None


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
    trial = next((trial for trial in usual if not trial.odd), usual[0] if usual else None)
    if trial is None or nearly_holds(search):
        return None
    formulas = sum(bool(fact.value.free) for fact in trial.uses.values())
    if formulas > MAX_FORMULAS or not all(_dependable(fact, trial) for fact in trial.uses.values()):
        return None
    if trial.odd:
        if trial.uses or search.setting.relation != "=" or (position.first and not _computes(trial)):
            return None
        found = _cancelling(trial) or (None if position.first else _out_of_line(trial, position))
    elif trial.result.status is not Status.FAILS:
        return None
    elif search.setting.relation == "=":
        found = _among_the_same_unknowns(trial, position)
    else:
        found = _unequal(trial, position)
    return found if found and not doubts.beyond_numbers(trial) and trial.fails_widely() else None


def nearly_holds(search: Search) -> bool:
    """Whether some trial held for part of the range, for scalars, or but for a last digit."""
    return any(not trial.odd and trial.result.status in _NEAR for trial in search.failed)


def _sure(fact: Fact, trial: Trial) -> bool:
    """Whether a definition is a directive, or a condition in the step's own row."""
    return (
        fact.statement in trial.setting.statement.conditions or fact.statement.passage.kind is Kind.DIRECTIVE
    )


def _all_sure(trial: Trial) -> bool:
    return all(_sure(fact, trial) for fact in trial.uses.values())


def _dependable(fact: Fact, trial: Trial) -> bool:
    """Whether a definition can be taken to be in force at the step."""
    context, statement = trial.setting.context, trial.setting.statement
    if _sure(fact, trial):
        return True
    if fact.partial and not trial.model.kinds.isdisjoint(("int", "sum", "infinity")):
        return False
    if not is_name(fact.name) or (fact.name.kind == "sym" and fact.name.text in trial.model.variables):
        return False
    nearby = fact.statement.passage.topic in (statement.passage.topic, -1)
    return nearby or (not fact.value.free and context.is_constant(fact.name))


def _size(trial: Trial) -> int:
    return trial.written[0].size + trial.written[1].size


def _computes(trial: Trial) -> bool:
    """Whether the left side asks for a calculation, so that the first = is no definition or equation."""
    left = trial.written[0]
    if not left.free:
        return not trial.written[1].free
    return not left.kinds.isdisjoint(_COMPUTING) and not is_name(left) and "apply" not in left.kinds


def _could_be_a_fact(edit: Edit, trial: Trial) -> bool:
    """Whether something that the document knows, and has not written, could do what an edit does."""
    dropped = edit.wording in (changes.DROP_TERM, changes.DROP_FACTOR)
    if dropped and not edit.old.kinds.isdisjoint(_OPEN_ENDED):
        return True  # an integral of a density is 1, and a covariance may be 0
    if edit.wording == changes.DROP_TERM and (trial.model.matrices or not _all_sure(trial)):
        return True
    if dropped and trial.model.free and doubts.approximates(trial):
        return True
    squares = [node for node in (edit.old, edit.new, edit.around) if node and node.kind == "pow"]
    lowered = any(node.args[0].kind == "sym" and node.args[1] == TWO for node in squares)
    return (
        lowered
        and (edit.new == ONE or edit.new.kind != "num")
        and edit.wording == changes.WRITE
        and doubts.two_valued(trial)
    )


def _is_evidence(edit: Edit, trial: Trial) -> bool:
    """Whether an edit's success speaks for a slip."""
    if _could_be_a_fact(edit, trial) or (
        edit.new == ZERO and edit.wording != changes.DROP_TERM and trial.uses
    ):
        return False
    context, statement = trial.setting.context, trial.setting.statement
    numbers = [fact for fact in trial.uses.values() if not fact.value.free and not _sure(fact, trial)]
    if any(not context.is_local(fact.statement, statement) for fact in numbers):
        return edit.wording in (changes.SIGN, changes.POWER_OF_TEN)  # among numbers, others succeed by chance
    return True


def _substitutes_nothing(trial: Trial) -> Callable[[Edit], bool]:
    def wanted(edit: Edit) -> bool:
        before, after = map(trial.model.atoms, (trial.written[edit.side], edit.sides[edit.side]))
        return before == after and edit.new != ZERO and _is_evidence(edit, trial)

    return wanted


def _large_enough(trial: Trial, position: Position) -> bool:
    left, right = trial.written
    if trial.uses and (is_name(left) or is_name(right)):
        size = 2 * max(left.size, right.size)
        return _all_sure(trial) or (bool(trial.atoms[0]) and size >= SMALLEST_RESTATED)
    if position.first and not _computes(trial):
        defines = is_name(left) and left.kind not in ("mean", "cov")
        return _size(trial) >= SMALLEST_FIRST and _all_sure(trial) and not defines
    if not trial.atoms[0]:
        return not right.free  # values go into the left side, and a name on the right is being solved for
    return _size(trial) >= SMALLEST_LATER or _computes(trial)


def _among_the_same_unknowns(trial: Trial, position: Position) -> Alarm | None:
    if not _large_enough(trial, position):
        return None
    blamed, numbers = position.blamed(), not trial.atoms[0]
    sandwiched = blamed is not None and blamed.direct and not trial.uses
    if not sandwiched and not numbers:
        if not _computes(trial) and position.solved():
            return None
        if edits.mending(trial, None, lambda edit: _could_be_a_fact(edit, trial)):
            return None
    edit = edits.mending(
        trial, blamed.side if blamed else None, lambda edit: sandwiched or _is_evidence(edit, trial)
    )
    if not _all_sure(trial) and (edit or not position.first) and blamed is None:
        edit = edits.mending_definition(trial) or edit
    if edit:
        return Alarm(trial, edit)
    if not trial.model.kinds.isdisjoint(_OPEN_ENDED) or not _all_sure(trial) or doubts.may_be_a_letter(trial):
        return None
    if numbers or sandwiched:
        return Alarm(trial, None)
    unhedged = not (position.explained or trial.model.guessed or doubts.approximates(trial))
    noisy = any(name[0] in "εϵ" for name in trial.atoms[0])  # small, or equal in distribution only
    claimed = _computes(trial) or (not position.first and _size(trial) >= SMALLEST_UNMENDED)
    return Alarm(trial, None) if unhedged and claimed and not noisy else None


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
            trial, blamed.side, lambda e: e.sides[0].free == e.sides[1].free and _is_evidence(e, trial)
        )
    if not edit and odd <= trial.atoms[1] and all(context.is_stranger(name, statement) for name in odd):
        edit = edits.mending_strangers(trial, odd)
    if not edit and len(odd) == 1 and not position.explained and _size(trial) >= SMALLEST_UNMENDED:
        edit = _lost_factor(trial)
    return Alarm(trial, edit) if edit else None


def _lost_factor(trial: Trial) -> Edit | None:
    """A letter that was a factor, and is gone, though nothing says that it could be 1."""
    (name,) = trial.odd
    if trial.model.matrices or doubts.may_be_one(name, trial):
        return None
    side = int(name in trial.atoms[1])

    def wanted(edit: Edit) -> bool:
        return edit.wording == changes.DROP_FACTOR and edit.side == side and edit.old.free == {name}

    return edits.mending(trial, side, wanted)


def _unequal(trial: Trial, position: Position) -> Alarm | None:
    """An approximation is refuted only between numbers; an inequality also if it fails at every point."""
    if not trial.model.kinds.isdisjoint(_OPEN_ENDED) or trial.model.matrices or doubts.may_be_a_letter(trial):
        return None
    approximate = trial.setting.relation == "≈"
    if trial.atoms[0]:
        later = not approximate and not position.first and not trial.uses and _size(trial) >= SMALLEST_FIRST
        return Alarm(trial, None) if later else None
    if is_name(trial.written[0]) or trial.written[1].free:
        return None
    if approximate and not (is_numeral(trial.written[1]) and trial.model.kinds.isdisjoint(_COMPUTING)):
        return None  # it is a method's estimate, and no rounding
    edit = edits.mending(trial, None, lambda edit: _is_evidence(edit, trial)) if approximate else None
    return Alarm(trial, edit) if edit or _all_sure(trial) else None


def row_alarm(trial: Trial) -> Alarm | None:
    """A row that should follow from the one before, and would after a small edit."""
    assert trial.premise
    before = set[str]().union(*map(trial.model.atoms, trial.premise.sides))
    if trial.result.status is not Status.FAILS or trial.atoms[0] | trial.atoms[1] != before:
        return None
    edit = None if doubts.beyond_numbers(trial) else edits.mending(trial, None, _substitutes_nothing(trial))
    return Alarm(trial, edit) if edit else None


def divergence(trial: Trial) -> Alarm | None:
    """An edit that mends a step of which just one side has no value, as when an integral diverges."""
    finite = [bool(np.isfinite(side).any()) for side in (trial.result.left, trial.result.right)]
    if trial.uses or finite[0] == finite[1] or not trial.model.kinds.isdisjoint(_OPEN_ENDED):
        return None
    edit = edits.mending(trial, finite.index(False), _substitutes_nothing(trial))
    return Alarm(trial, edit) if edit else None

"""Whether a step that fails is a slip, or only leans on something that was not read.

An equation to be solved, a definition and a substitution all fail as identities. What marks a slip is
that both sides speak of the same unknowns, that a small edit which substitutes nothing makes an
identity of the step, or that the two neighbours of a side agree with each other.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from workings.verify.documents.grammar.notation import INVERSE
from workings.verify.documents.grammar.tree import ONE, ZERO, nodes_of
from workings.verify.documents.meaning import edits
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.context import Fact, is_name
from workings.verify.documents.meaning.edits import Edit
from workings.verify.documents.meaning.search import Search
from workings.verify.documents.meaning.shapes import is_marked
from workings.verify.documents.meaning.trials import Trial
from workings.verify.documents.source.passages import Kind

# Sizes, in nodes of both sides, below which a near miss may be chance: x² = x is an equation, and no slip.
SMALLEST_LATER, SMALLEST_FIRST, SMALLEST_RESTATED, SMALLEST_UNMENDED = 7, 12, 24, 20
MAX_FORMULAS = 3  # definitions, other than numbers, that an alarm may rest on
_COMPUTING = frozenset({"int", "antideriv", "sum", "prod", "lim", "bracket", "deriv"})
# The document may know more of these than it writes in formulas.
_OPEN_ENDED = frozenset({"apply", "mean", "cov", "dots", "antideriv", "cases"})
_NEAR = (Status.HOLDS_IN_PART, Status.HOLDS_FOR_SCALARS, Status.NEARLY_HOLDS)


class Alarm(NamedTuple):
    """The trial whose failure is reported, and the edit that mends it."""

    trial: Trial
    edit: Edit | None


class Position(NamedTuple):
    """Where a step stands in its chain."""

    first: bool
    explained: bool  # a reason is written beside it
    blamed: Callable[[], int | None]  # the side, if any, whose two neighbours agree with each other


def alarm(search: Search, position: Position) -> Alarm | None:
    """The alarm that a failed search justifies, if any."""
    usual = [trial for trial in search.usual if not trial.shared]
    trial = next((trial for trial in usual if not trial.odd), usual[0] if usual else None)
    if trial is None or nearly_holds(search) or _multiplies_vectors(trial):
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
    return found if found and trial.fails_widely() else None


def nearly_holds(search: Search) -> bool:
    """Whether some trial held for part of the range, for scalars, or but for a last digit."""
    return any(not trial.odd and trial.result.status in _NEAR for trial in search.failed)


def _multiplies_vectors(trial: Trial) -> bool:
    """Whether there may be a dot or a cross product, which numbers cannot stand in for."""
    products = (node for tree in trial.trees for node in nodes_of(tree) if node.kind == "mul")
    vectors = (sum(any(map(is_marked, nodes_of(factor))) for factor in node.args) for node in products)
    return trial.model.matrices and "transpose" not in trial.model.kinds and max(vectors, default=0) > 1


def _sure(fact: Fact, trial: Trial) -> bool:
    return (
        fact.statement in trial.setting.statement.conditions or fact.statement.passage.kind is Kind.DIRECTIVE
    )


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


def _is_evidence(edit: Edit, trial: Trial) -> bool:
    """Whether no fact that the document may have left unwritten could do what the edit does."""
    if edit.new in (ZERO, ONE) and not edit.old.kinds.isdisjoint(_OPEN_ENDED):
        return False
    if edit.new == ZERO and (trial.uses or trial.model.matrices):
        return False
    numbers = [fact for fact in trial.uses.values() if not fact.value.free and not _sure(fact, trial)]
    context, statement = trial.setting.context, trial.setting.statement
    if any(not context.is_local(fact.statement, statement) for fact in numbers):
        return edit.wording in (
            edits.SIGN,
            edits.POWER_OF_TEN,
        )  # among numbers, other edits succeed by chance
    return True


def _substitutes_nothing(trial: Trial) -> Callable[[Edit], bool]:
    def wanted(edit: Edit) -> bool:
        before, after = map(trial.model.atoms, (trial.written[edit.side], edit.sides[edit.side]))
        return before == after and edit.new != ZERO and _is_evidence(edit, trial)

    return wanted


def _large_enough(trial: Trial, position: Position) -> bool:
    left, right = trial.written
    if trial.uses and (is_name(left) or is_name(right)):
        return bool(trial.atoms[0]) and 2 * max(left.size, right.size) >= SMALLEST_RESTATED
    if position.first and not _computes(trial):
        return _size(trial) >= SMALLEST_FIRST and not trial.uses
    if not trial.atoms[0]:
        return not right.free  # values go into the left side, and a name on the right is being solved for
    return _size(trial) >= SMALLEST_LATER


def _among_the_same_unknowns(trial: Trial, position: Position) -> Alarm | None:
    if not _large_enough(trial, position):
        return None
    edit = edits.mending(trial, position.blamed(), lambda edit: _is_evidence(edit, trial))
    if trial.uses and (edit or not position.first) and position.blamed() is None:
        edit = edits.mending_definition(trial) or edit
    if edit:
        return Alarm(trial, edit)
    model = trial.model
    plain = model.kinds.isdisjoint(_OPEN_ENDED) and not model.guessed
    if not plain or not all(_sure(fact, trial) for fact in trial.uses.values()):
        return None
    if not trial.atoms[0] or position.blamed() is not None:
        return Alarm(trial, None)
    computed = not position.first or _computes(trial)
    return (
        Alarm(trial, None)
        if computed and not position.explained and _size(trial) >= SMALLEST_UNMENDED
        else None
    )


def _cancelling(trial: Trial) -> Alarm | None:
    """An unknown that stands several times on the left, and not on the right, may be meant to cancel."""
    left, right = trial.atoms
    counts = Counter(node.text.replace(INVERSE, "") for node in trial.trees[0].walk() if node.kind == "sym")
    if right - left or any(counts[name] < 2 for name in left - right) or ZERO in trial.written:
        return None
    edit = edits.mending(trial, 0, _substitutes_nothing(trial))
    return Alarm(trial, edit) if edit else None


def _out_of_line(trial: Trial, position: Position) -> Alarm | None:
    """The sides differ in their unknowns. Only the rest of the document can tell a slip from a substitution."""
    context, statement = trial.setting.context, trial.setting.statement
    odd = trial.odd
    if len(odd) > 2 or not odd <= trial.model.free or is_name(trial.written[1]):
        return None
    if any(
        node.args[0].text in odd for tree in trial.trees for node in nodes_of(tree) if node.kind == "apply"
    ):
        return None
    edit = None
    if (side := position.blamed()) is not None:
        edit = edits.mending(
            trial, side, lambda edit: edit.sides[0].free == edit.sides[1].free and _is_evidence(edit, trial)
        )
    if not edit and odd <= trial.atoms[1] and all(context.is_stranger(name, statement) for name in odd):
        edit = edits.mending_strangers(trial, odd)
    return Alarm(trial, edit) if edit else None


def _unequal(trial: Trial, position: Position) -> Alarm | None:
    """An approximation is refuted only between numbers; an inequality also if it fails at every point."""
    if not trial.model.kinds.isdisjoint(_OPEN_ENDED) or trial.model.matrices:
        return None
    approximate = trial.setting.relation == "≈"
    if trial.atoms[0]:
        later = not approximate and not position.first and not trial.uses and _size(trial) >= SMALLEST_FIRST
        return Alarm(trial, None) if later else None
    if is_name(trial.written[0]) or trial.written[1].free:
        return None
    edit = edits.mending(trial, None, lambda edit: _is_evidence(edit, trial)) if approximate else None
    return Alarm(trial, edit) if edit or all(_sure(fact, trial) for fact in trial.uses.values()) else None


def row_alarm(trial: Trial) -> Alarm | None:
    """A row that should follow from the one before, and would after a small edit."""
    assert trial.premise
    before: set[str] = set().union(*map(trial.model.atoms, trial.premise.sides))
    if trial.result.status is not Status.FAILS or trial.atoms[0] | trial.atoms[1] != before:
        return None
    edit = edits.mending(trial, None, _substitutes_nothing(trial))
    return Alarm(trial, edit) if edit else None

"""An inequality that is drawn from the one before. The two must have one border, and face the same way."""

from contextlib import suppress
from dataclasses import replace

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.chains import Junction
from workings.derivations.formulas.latex.cursor import Reading
from workings.derivations.formulas.latex.notation import INEQUALITIES
from workings.derivations.formulas.latex.tree import Node
from workings.verify.documents.meaning.alarms import Ruling, ruling
from workings.verify.documents.meaning.attempts import Attempt
from workings.verify.documents.meaning.expansions import Expansion
from workings.verify.documents.meaning.exploration import Exploration
from workings.verify.documents.meaning.failures import Failure, Position


def from_the_one_before(step: Exploration, position: Position) -> Attempt | Ruling | None:
    """A pass if the step says just what that one does, and an alarm if it says more through one slip."""
    statement, before = step.site.statement, step.site.statement.previous
    if before is None or len(before.relations) != 1 or before.relations[0] not in INEQUALITIES:
        return None
    (left, right), (first, last) = ((side.tree for side in sides) for sides in (step.sides, before.sides))
    if not (left and right and first and last) or left.free | right.free != first.free | last.free:
        return None
    if statement.display - before.display > 1 or (left, right) == (first, last):
        return None
    border = Exploration(replace(step.site, relation="="), step.sides)
    granted = Node("rel", (first, last), before.relations[0])
    way = Expansion((left, right), {})
    within = Attempt(replace(step.site, granted=granted), Reading(), way.trees, way)
    with suppress(Unreadable):
        if border.given(before, border=True):
            return within if within.result.holds else None
        if within.result.differ.any():
            return _slip(border, within, position)
    return None


def _slip(border: Exploration, within: Attempt, position: Position) -> Ruling | None:
    for attempt in border.failed:
        failure = Failure(attempt, border, position)
        announced = failure.statement.chain.link is Junction.IMPLIES or failure.follows
        if announced and (found := ruling(failure)) and found.mend and found.mend.is_of_the_pen:
            return found._replace(attempt=within)
    return None

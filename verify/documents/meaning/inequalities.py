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
from workings.verify.documents.meaning.comparison import Status
from workings.verify.documents.meaning.expansions import Expansion
from workings.verify.documents.meaning.exploration import Exploration
from workings.verify.documents.meaning.failures import Failure, Position
from workings.verify.witness.draws import Spread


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
            sharpens = step.site.relation in "<>" and granted.text not in "<>"
            return within if _holds_for_all_signs(within) and not sharpens else None
        if within.result.differ.any():
            return _slip(border, within, position)
    return None


def _holds_for_all_signs(within: Attempt) -> bool:
    """A pass for positive values would let a division by a negative one through."""
    return within.result.holds and within.compare(Spread.WIDE, prose=True).status is Status.HOLDS


def _slip(border: Exploration, within: Attempt, position: Position) -> Ruling | None:
    for attempt in border.failed:
        failure = Failure(attempt, border, position)
        found = ruling(failure) if _is_rearranged(failure) else None
        if found and found.mend and found.mend.is_of_the_pen and within.passes(found.mend.sides):
            return found._replace(attempt=within)
    return None


def _is_rearranged(f: Failure) -> bool:
    """A bound that keeps its left side may be another bound, or one that suffices."""
    before = f.statement.previous
    moved = before is not None and before.sides[0].tree != f.left
    drawn = f.statement.chain.link is Junction.IMPLIES or (f.follows and moved)
    return drawn and not f.said(r"suffic\w+|choos\w+|holds if")

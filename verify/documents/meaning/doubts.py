"""Why two sides may agree at the points tried, and the step still not pass."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from flint import ctx

from workings.derivations.formulas.balls import Undefined, Unknown
from workings.derivations.formulas.latex.notation import INEQUALITIES
from workings.derivations.formulas.latex.tree import ZERO, Node, base_of, nodes_of
from workings.numeric.evaluation.balls.evaluator import BITS, Evaluator
from workings.verify.documents.meaning.comparison import FEWEST_POINTS, Comparison, Status
from workings.verify.documents.meaning.knowledge import Reach
from workings.verify.witness.draws import Spread

if TYPE_CHECKING:
    from workings.verify.documents.meaning.attempts import Attempt

_PATHS = frozenset("WBZ")
_RANDOM = re.compile(r"\b(it ?[oôō]|brownian|wiener|stochastic|martingales?|diffusion)\b")
FAR_NUMBER = 5  # in a step, which may put a turn beyond the usual points


def doubted(attempt: Attempt, found: Comparison) -> Status:
    """What is left of a comparison that held."""
    if _has_no_value(attempt):
        return Status.NO_VALUE
    if _turns_far_away(attempt):
        return Status.HOLDS_IN_PART
    if follows_a_random_path(attempt) or _drops_a_differential(attempt) or _holds_a_variable_still(attempt):
        return Status.HOLDS_IF_FIXED
    return Status.VACUOUS if _is_vacuous(attempt, found) else found.status


def follows_a_random_path(attempt: Attempt) -> bool:
    """Whether it takes the differential of a formula, where Itô's rule may hold for the chain rule."""
    at = attempt.site.statement
    if not at.varied or "deriv" not in attempt.meaning.kinds:
        return False
    prose = attempt.site.knowledge.prose_near(at)
    return any(base_of(letter) in _PATHS for letter in at.varied) or bool(_RANDOM.search(prose))


def held_fixed(attempt: Attempt) -> list[str]:
    """The letters under a differential that have none of their own."""
    varied = {letter.text for letter in attempt.site.statement.varied}
    bodies = (node.args[0] for node in attempt.meaning.of_kind("deriv") if varied)
    return sorted(frozenset[str]().union(*(body.free for body in bodies)) - varied)


def _drops_a_differential(attempt: Attempt) -> bool:
    """Whether a letter is held fixed though the differential is called total, or a whole term is."""
    if not (fixed := held_fixed(attempt)):
        return False
    bodies = (node.args[0] for node in attempt.meaning.of_kind("deriv"))
    terms = (term for body in bodies if body.kind == "add" for term in body.args)
    idle = not attempt.uses and any(term.free and term.free.issubset(fixed) for term in terms)
    return idle or attempt.site.statement.says(r"total(ly)?|product rule")


def _holds_a_variable_still(attempt: Attempt) -> bool:
    """Whether a total derivative or a ∝ takes a letter for a constant, which is defined to vary."""
    at, knowledge, meaning = attempt.site.statement, attempt.site.knowledge, attempt.meaning
    for body, x in _varying(attempt):
        letters = {it for it in nodes_of(body) if it.kind == "sym" and it.text not in meaning.depends}
        for letter in letters - {x, *meaning.heads, *attempt.uses}:
            for fact in knowledge.latest(letter, at)[:1]:
                near = knowledge.reach(fact.statement, at) <= Reach.TOPIC
                if near and x.text in fact.value.free and not fact.solved:
                    return True
    return False


def _varying(attempt: Attempt) -> Iterator[tuple[Node, Node]]:
    """Each formula that is followed along a variable, with that variable."""
    at = attempt.site.statement
    for x in attempt.up_to.variables if attempt.up_to else ():
        yield from ((side.tree, x) for side in at.sides[1:] if side.tree)
    for body, x in (node.args for node in attempt.meaning.of_kind("deriv")):
        is_partial = at.varied or any(piece.text == "∂" for piece in at.own_pieces)
        if body.kind != "sym" and not is_partial:
            yield body, x


def _has_no_value(attempt: Attempt) -> bool:
    """Whether balls deny a value to an integral or a limit among numbers, which floats may just miss."""
    cancels = "int" in attempt.meaning.kinds and ZERO in attempt.written
    if attempt.meaning.free or not (cancels or "lim" in attempt.meaning.kinds):
        return False
    with ctx.workprec(BITS):
        try:
            for core in attempt.cores:
                Evaluator({}).value(core)
        except Undefined:
            return True
        except Unknown:  # as the two halves of a pole cancel, and a wave repeats at the points of a limit
            waves = "lim" in attempt.meaning.kinds and not attempt.meaning.kinds.isdisjoint(("sin", "cos"))
            return (waves and "infinity" in attempt.meaning.kinds) or (
                cancels and "div" in attempt.meaning.kinds
            )
    return False


def _turns_far_away(attempt: Attempt) -> bool:
    """Whether a step with a kink or an order fails beyond the numbers that it holds, as |x - 10| does."""
    numbers = (float(node.text) for node in attempt.meaning.of_kind("num"))
    if (
        not (attempt.branches and attempt.meaning.free and max(numbers, default=0) >= FAR_NUMBER)
        or attempt.premise
    ):
        return False
    far = attempt.compare(Spread.FAR, prose=True)
    return bool(np.count_nonzero(far.differ) >= FEWEST_POINTS)


def _is_vacuous(attempt: Attempt, found: Comparison) -> bool:
    """Whether no small edit would have been seen, as when a definition makes every term 0."""
    if attempt.site.relation in INEQUALITIES:
        here = attempt.site.statement.passage.topic
        borrowed = not any(attempt.atoms) and any(
            it.statement.passage.topic != here for it in attempt.uses.values()
        )
        left, right = ({node for node in nodes_of(tree) if node.kind == "apply"} for tree in attempt.trees)
        # One sample function says nothing of how its values are ordered.
        return (
            borrowed
            or left != right
            or (bool(attempt.reading.taken) and np.allclose(found.left, found.right))
        )
    if np.any(abs(found.left) > 0) or np.any(abs(found.right) > 0):
        return False
    slopes = attempt.meaning.of_kind("deriv")
    constant = any(
        not node.args[0].mentions(node.args[1].text) and node.args[0].kind != "deriv" for node in slopes
    )
    unknown = constant and ZERO in attempt.written and any(node in attempt.written for node in slopes)
    opens = len(attempt.site.statement.sides) == 2 and not attempt.site.statement.continued
    zeros = [used.value == ZERO for used in attempt.uses.values()]
    if attempt.reading.taken and ZERO not in attempt.written:
        return True
    return unknown or (any(zeros) and ((opens and all(zeros)) or ZERO not in attempt.written))

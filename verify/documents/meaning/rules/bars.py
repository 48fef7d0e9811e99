"""Why a failing step need not be an identity."""

from workings.derivations.formulas.latex.tree import (
    INFINITY,
    ZERO,
    neg,
    nodes_of,
)
from workings.verify.documents.meaning.equations import Equation, is_name
from workings.verify.documents.meaning.failures import (
    SMALLEST_FIRST,
    SMALLEST_LATER,
    SMALLEST_RESTATED,
    Failure,
)
from workings.verify.documents.meaning.knowledge import Reach
from workings.verify.documents.meaning.rules.table import (
    Role,
    is_unaware,
    rule,
    seeks_a_limit,
)

MAX_FORMULAS = 5  # definitions, other than numbers, that an alarm may rest on


@rule(Role.BAR, r"\section{A} Let $t = 5$. \section{B} Let $t = 6$. \section{C} \[ y = 3t + 1 = 17 \]")
def distant_definition(f: Failure) -> bool:
    """It fails with definitions that are many, or may not be in force here."""
    if sum(bool(fact.value.free) for fact in f.uses.values() if not fact.is_standard) > MAX_FORMULAS:
        return True
    if not f.statement.checked and any(fact.value.free for fact in f.uses.values()):
        return True  # the prose around an inline formula often changes what its names mean
    return not all(_is_in_force(fact, f) for fact in f.uses.values() if not f.is_tied(fact))


def _is_in_force(fact: Equation, f: Failure) -> bool:
    name, reach = fact.name, f.reach(fact)
    if fact.partial and not f.meaning.kinds.isdisjoint(("int", "sum", "infinity")):
        # The formula of a density may not hold below 0.
        starts = {node.args[2] for node in f.meaning.of_kind("int", "sum")}
        if starts == {ZERO} and reach <= Reach.TOPIC and _holds_from_zero(fact):
            return True
        return fact.is_standard and not any(neg(INFINITY) in nodes_of(tree) for tree in f.attempt.trees)
    if name.kind == "sym" and name.text in f.meaning.variables:
        return False
    if fact.solved or not is_name(name):
        # In prose it may be one case of several, unless it leads up to the step.
        stated = fact.statement.checked or fact.is_standard or (reach is Reach.LOCAL and f.follows)
        return stated and reach <= Reach.TOPIC and f.is_long
    if not fact.value.free:
        same = fact.statement.passage.topic == f.statement.passage.topic
        return same or reach is Reach.CITED or f.knowledge.is_constant(name)
    # A long formula that one edit brings to agree with a definition was drawn from it.
    # A name that opens a chain in another section is more likely given a new value.
    drawn = not f.numbers and f.size >= SMALLEST_FIRST and fact.value.kind != "sym"
    drawn &= not (f.first and name == f.left and not f.differentiates)
    return reach <= Reach.TOPIC or (reach is Reach.CHAPTER and drawn)


def _holds_from_zero(fact: Equation) -> bool:
    conditions = fact.statement.conditions
    stated = all("cases" not in side.tree.kinds for side in fact.statement.sides if side.tree)
    return stated and all(it.relations in ([">"], ["≥"]) and it.sides[1].tree == ZERO for it in conditions)


@rule(Role.BAR, r"Let $h = 2$. Halving it gives \[ h = 1 \]")
def new_definition(f: Failure) -> bool:
    """It gives a name a value, which need not be the one that it had."""
    if not f.like_sides or f.attempt.all_declared:
        return False
    if f.left.kind == f.right.kind == "sym":
        return True
    if f.uses and (is_name(f.left) or is_name(f.right)):
        solves = f.is_long and (f.differentiates or (f.follows and any(it.solved for it in f.borrowed)))
        short = max(f.left.size, f.right.size) < SMALLEST_LATER and not solves
        return not f.self_contained and (f.numbers or short)
    return f.first and is_name(f.left) and f.left.kind not in ("mean", "cov") and f.right.kind != "lim"


@rule(Role.BAR, r"\[ 2x^2 = x \cdot 3 \cdot x \]")
def short_equation(f: Failure) -> bool:
    """It is so short, or leans so on values, that it may be an equation for its unknown."""
    if not f.like_sides or f.attempt.all_declared or (f.uses and (is_name(f.left) or is_name(f.right))):
        return False
    if f.uses_matrices:
        return False
    if f.first and not f.computes:
        by_values = any(not fact.value.free for fact in f.borrowed)
        return not f.is_long or (by_values and not f.follows)
    return bool(f.right.free) if f.numbers else f.size < SMALLEST_LATER and not f.computes


@rule(Role.BAR, r"The curves cross where \[ (x - 1)^2 = x^2 + 2x + 1 \]")
def equation_to_solve(f: Failure) -> bool:
    """The text announces it as an equation, or goes on to solve it."""
    if not f.like_sides or f.numbers or (f.computes and not seeks_a_limit(f)):
        return False
    announced = len(f.statement.relations) <= 2 and f.statement.sides[-1].tree == f.right
    announced &= f.left not in f.uses or not f.uses[f.left].solved  # as that is the solution
    announced &= f.said(
        r"(where|when|whenever|if|iff|unless|until|which|makes|such that) \$"
        r"|(intersects?|intersection|meets?|equat(e|ing)|solv(e|es|ing)|roots?|satisf(y|ies|ying)"
        r"|requir(e|es|ing)|conditions?|constraints?)( \w+){0,11} \$"
    )
    # No long equation is by chance one slip away from an identity.
    announced = announced and (f.size < SMALLEST_RESTATED or not f.mender.first(is_unaware))
    return (announced or f.position.solved()) and not f.sandwiched

"""What counts as evidence of a slip: which definitions are in force, and which edits no fact could make."""

import numpy as np

from workings.derivations.formulas.latex.parser import PLUS_OR_MINUS
from workings.derivations.formulas.latex.tree import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Node,
    add,
    base_of,
    mul,
    neg,
    nodes_of,
    swapped,
)
from workings.verify.documents.meaning import changes, doubts
from workings.verify.documents.meaning.context import Fact, is_name
from workings.verify.documents.meaning.edits import Edit
from workings.verify.documents.meaning.rounding import decimals, is_numeral
from workings.verify.documents.meaning.trials import Trial
from workings.verify.documents.source.passages import Kind

MAX_FORMULAS = 3  # definitions, other than numbers, that an alarm may rest on
NEAR = 0.3  # a relative difference
# The document may know more of these than it writes in formulas.
OPEN_ENDED = frozenset({"apply", "mean", "cov", "dots", "antideriv", "cases"})


def _sure(fact: Fact, trial: Trial) -> bool:
    """Whether a definition is a directive, or a condition in the step's own row."""
    return (
        fact.statement in trial.setting.statement.conditions or fact.statement.passage.kind is Kind.DIRECTIVE
    )


def all_sure(trial: Trial) -> bool:
    """Whether the author tied each definition that a trial uses to its step."""
    return all(_sure(fact, trial) for fact in trial.uses.values())


def dependable(trial: Trial) -> bool:
    """Whether the definitions that a trial uses are few, and can be taken to be in force at its step."""
    facts = trial.uses.values()
    few = sum(bool(fact.value.free) for fact in facts) <= MAX_FORMULAS
    return few and all(_in_force(fact, trial) for fact in facts)


def _in_force(fact: Fact, trial: Trial) -> bool:
    context, statement = trial.setting.context, trial.setting.statement
    if fact.statement.chain.doubtful:  # its value may go on in words, as a unit does
        return False
    if _sure(fact, trial):
        return True
    standard = fact.statement.passage.topic < 0  # a density, whose formula may not hold below 0
    if fact.partial and not trial.model.kinds.isdisjoint(("int", "sum", "infinity")):
        return standard and not any(neg(INFINITY) in nodes_of(tree) for tree in trial.trees)
    if not is_name(fact.name) or (fact.name.kind == "sym" and fact.name.text in trial.model.variables):
        return False
    nearby = standard or fact.statement.passage.topic == statement.passage.topic
    return nearby or (not fact.value.free and context.is_constant(fact.name))


def is_a_worked_example(trial: Trial) -> bool:
    """Whether numbers given just before go into a decimal result, which is too near to have other inputs."""
    context, statement, result = trial.setting.context, trial.setting.statement, trial.written[1]
    given = all(not f.value.free and context.is_local(f.statement, statement) for f in trial.uses.values())
    if not given or trial.atoms[0] or not is_numeral(result) or not decimals(result):
        return False
    return bool(np.all(abs(trial.result.left / trial.result.right - 1) < NEAR))


def could_be_a_fact(edit: Edit, trial: Trial) -> bool:
    """Whether something that the document knows, and has not written, could do what an edit does."""
    model = trial.model
    dropped = edit.wording in (changes.DROP_TERM, changes.DROP_FACTOR)
    if dropped and not edit.old.kinds.isdisjoint(OPEN_ENDED):
        return True  # an integral of a density is 1, and a covariance may be 0
    if edit.wording == changes.DROP_TERM and (model.matrices or not all_sure(trial)):
        return True
    if dropped and model.free and doubts.approximates(trial):
        return True
    if edit.wording in (changes.DROP_TERM, changes.TERMWISE) and (model.families or model.random):
        return doubts.may_vanish(trial)
    if edit.wording == changes.SIGN and PLUS_OR_MINUS.text in edit.old.free:
        return True  # each side may list the two values in its own order
    if edit.wording == changes.SIGN and model.matrices and edit.side == 0 and _cancels(edit, trial):
        return True  # terms that cancel after the edit may each be 0
    if edit.wording != changes.WRITE:
        return False
    if edit.around and edit.around.kind == "sym" and edit.around.text in model.random:
        return True  # the two variables may have one law
    if edit.old.kind == edit.new.kind == "sym":
        names, akin = {edit.old.text, edit.new.text}, base_of(edit.old) == base_of(edit.new)
        if len(names & model.random) == 1 or (akin and names <= model.random):
            return True  # the other letter may be its mean, or have its law
        if (edit.old in model.swaps) != (edit.new in model.swaps) and model.families:
            return True  # a bar may be another kind of mean
    squares = [node for node in (edit.old, edit.new, edit.around) if node and node.kind == "pow"]
    lowered = any(node.args[0].kind == "sym" and node.args[1] == TWO for node in squares)
    return lowered and (edit.new == ONE or edit.new.kind != "num") and doubts.two_valued(trial)


def _cancels(edit: Edit, trial: Trial) -> bool:
    """Whether a step holds without an edited term of its left side and one of the terms beside it."""
    terms = edit.around.args if edit.around and edit.around.kind == "add" else ()
    left, right = trial.written
    for other in terms if len(terms) > 2 else ():
        rest = [term for term in terms if term not in (edit.old, other)]
        if edit.around and rest and trial.passes((swapped(left, edit.around, add(*rest)), right)):
            return True
    return False


def is_deliberate(edit: Edit) -> bool:
    """Whether an edit undoes all that a step does. Nobody writes a step only to make a slip in it."""
    left, right = map(_tidied, edit.sides)
    return left == right and edit.wording != changes.TERMWISE


def is_arithmetical(edit: Edit, trial: Trial) -> bool:
    """Whether an edit changes a sign or a number among plain symbols, which have no symmetry to use."""
    plain = trial.model.kinds.isdisjoint(OPEN_ENDED) and not trial.model.guessed
    in_subscript = edit.around is not None and edit.around.kind == "sym"
    number = edit.old.kind == edit.new.kind == "num" and not in_subscript
    return plain and (number or edit.wording == changes.SIGN)


def _tidied(node: Node) -> Node:
    """A tree without the 0 or the 1 that an edit leaves behind."""
    if node.kind == "sym":
        return node
    args = [_tidied(arg) for arg in node.args]
    if node.kind == "add":
        return add(*([arg for arg in args if arg != ZERO] or [ZERO]))
    if node.kind == "mul":
        return mul(*(arg for arg in args if arg != ONE))
    return args[0] if node.kind in ("pow", "div") and args[1] == ONE else node.with_args(args)


def is_evidence(edit: Edit, trial: Trial) -> bool:
    """Whether an edit's success speaks for a slip."""
    if could_be_a_fact(edit, trial):
        return False
    if edit.new == ZERO and edit.wording != changes.DROP_TERM and trial.uses:
        return False
    context, statement = trial.setting.context, trial.setting.statement
    numbers = [fact for fact in trial.uses.values() if not fact.value.free and not _sure(fact, trial)]
    if any(not context.is_local(fact.statement, statement) for fact in numbers):
        return edit.wording in (changes.SIGN, changes.POWER_OF_TEN)  # among numbers, others succeed by chance
    return True

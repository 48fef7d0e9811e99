"""What counts as evidence of a slip: which definitions are in force, and which edits no fact could make."""

from functools import lru_cache

import numpy as np
import sympy
from sympy import Basic, S, Symbol

from workings.derivations.formulas import terms
from workings.derivations.formulas.latex.parser import PLUS_OR_MINUS
from workings.derivations.formulas.latex.tree import INFINITY, neg, nodes_of
from workings.verify.documents.meaning import doubts
from workings.verify.documents.meaning.edits import Mend, names_in
from workings.verify.documents.meaning.knowledge import Equation, is_name
from workings.verify.documents.meaning.rounding import decimals, is_numeral
from workings.verify.documents.meaning.trials import Trial
from workings.verify.documents.source.passages import Kind
from workings.verify.slips.edits import Edit, Slip

MAX_FORMULAS = 3  # definitions, other than numbers, that an alarm may rest on
NEAR = 0.3  # a relative difference
# The document may know more of these than it writes in formulas.
OPEN_ENDED = frozenset({"apply", "mean", "cov", "dots", "antideriv", "cases"})
_OPEN_ENDED_PARTS = frozenset({terms.Call, terms.Mean, terms.Variance, terms.Covariance, sympy.Piecewise})
_LETTERS = (Symbol, terms.Entry)


def _sure(fact: Equation, trial: Trial) -> bool:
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


def _in_force(fact: Equation, trial: Trial) -> bool:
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


def could_be_a_fact(mend: Mend, trial: Trial) -> bool:
    """Whether something that the document knows, and has not written, could do what an edit does."""
    edit = mend.edit
    if edit.slip in (Slip.EXTRA_TERM, Slip.EXTRA_FACTOR, Slip.TERMWISE):
        return _could_vanish(edit, trial)
    if edit.slip is Slip.SIGN:
        # Each side may list the two values of ± in its own order, and terms that cancel may each be 0.
        cancels = trial.model.matrices and mend.side == 0 and _cancels(edit, trial)
        return PLUS_OR_MINUS.text in names_in(edit.old) or cancels
    return edit.slip is not Slip.LOST_FACTOR and (
        _could_be_akin(edit, trial) or _could_be_two_valued(edit, trial)
    )


def _could_vanish(edit: Edit, trial: Trial) -> bool:
    model, dropped = trial.model, edit.slip is not Slip.TERMWISE
    if dropped and not terms.kinds(edit.old).isdisjoint(_OPEN_ENDED_PARTS):
        return True  # an integral of a density is 1, and a covariance may be 0
    if edit.slip is Slip.EXTRA_TERM and (model.matrices or not all_sure(trial)):
        return True
    if dropped and model.free and doubts.approximates(trial):
        return True
    return (
        edit.slip is not Slip.EXTRA_FACTOR
        and bool(model.families or model.random)
        and doubts.may_vanish(trial)
    )


def _could_be_akin(edit: Edit, trial: Trial) -> bool:
    """Whether the two letters of an edit may have one law, or one be some mean of the other."""
    model = trial.model
    if isinstance(edit.around, terms.Entry) and edit.around.name in model.random:
        return True
    if not (isinstance(edit.old, _LETTERS) and isinstance(edit.new, _LETTERS)):
        return False
    names, bars = {edit.old.name, edit.new.name}, {node.text for node in model.swaps}
    akin = len({name.partition("_")[0] for name in names}) == 1
    if len(names & model.random) == 1 or (akin and names <= model.random):
        return True
    return len(names & bars) == 1 and bool(model.families)


def _could_be_two_valued(edit: Edit, trial: Trial) -> bool:
    powers = [part for part in (edit.old, edit.new, edit.around) if part is not None and part.is_Pow]
    lowered = any(isinstance(power.base, _LETTERS) and power.exp == 2 for power in powers)
    return lowered and (edit.new == 1 or not edit.new.is_Number) and doubts.two_valued(trial)


def _cancels(edit: Edit, trial: Trial) -> bool:
    """Whether a step holds without an edited term of its left side and one of the terms beside it."""
    parts = edit.around.args if edit.around is not None and edit.around.is_Add else ()
    left, right = trial.goal.statement.args
    for other in parts if len(parts) > 2 else ():
        rest = [term for term in parts if term not in (edit.old, other)]
        if rest and trial.passes((terms.mapped(left, {edit.around: terms.plus(*rest)}.get), right)):
            return True
    return False


def is_deliberate(mend: Mend) -> bool:
    """Whether an edit undoes all that a step does. Nobody writes a step only to make a slip in it."""
    left, right = map(_tidied, mend.sides)
    return left == right and mend.edit.slip is not Slip.TERMWISE


def is_arithmetical(mend: Mend, trial: Trial) -> bool:
    """Whether an edit changes a sign or a number among plain symbols, which have no symmetry to use."""
    plain = trial.model.kinds.isdisjoint(OPEN_ENDED) and not trial.model.guessed
    number = mend.edit.slip is Slip.NUMBER and not isinstance(mend.edit.around, terms.Entry)
    return plain and (number or mend.edit.slip is Slip.SIGN)


@lru_cache(maxsize=4096)
def _tidied(node: Basic) -> Basic:
    """A formula without the 0 or the 1 that an edit leaves behind."""
    parts = [_tidied(part) for part in node.args]
    if node.is_Add:
        return terms.plus(*(part for part in parts if part is not S.Zero))
    if node.is_Mul:
        return terms.times(*(f for part in parts for f in sympy.Mul.make_args(part) if f is not S.One))
    return parts[0] if node.is_Pow and S.One in parts else terms.with_args(node, parts)


def is_evidence(mend: Mend, trial: Trial) -> bool:
    """Whether an edit's success speaks for a slip."""
    if could_be_a_fact(mend, trial) or (mend.edit.new == 0 and trial.uses):
        return False
    context, statement = trial.setting.context, trial.setting.statement
    numbers = [fact for fact in trial.uses.values() if not fact.value.free and not _sure(fact, trial)]
    if any(not context.is_local(fact.statement, statement) for fact in numbers):
        return mend.edit.slip in (Slip.SIGN, Slip.POWER_OF_TEN)  # among numbers, others succeed by chance
    return True

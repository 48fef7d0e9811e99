"""Signs, in a step and in the words around it, that it is not meant as an identity among real numbers."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from workings.derivations.formulas.latex.calculus import is_mark
from workings.derivations.formulas.latex.notation import TRIGONOMETRIC
from workings.derivations.formulas.latex.tree import EULER, Node, base_of, mul, neg, nodes_of
from workings.derivations.formulas.latex.units import DECIBEL
from workings.verify.documents.meaning.knowledge import Knowledge
from workings.verify.documents.meaning.model import CONSTANTS, is_constant_of_integration
from workings.verify.documents.meaning.shapes import is_marked
from workings.verify.documents.meaning.trials import Trial
from workings.verify.documents.statements import Statement

_APPROXIMATING = tuple(
    "approximat neglect negligib asymptotic lineari truncat small ignor drop omit discard".split()
)
_ORDERS = {(word, "order") for word in ("first", "second", "third", "zeroth", "lowest", "leading", "higher")}
_EQUATING = ("intersect", "meet", "equat", "solv", "root", "satisf", "require", "condition", "constraint")
_SUBORDINATING = frozenset({"where", "when", "whenever", "if", "iff", "unless", "until", "which", "makes"})
_OTHER_ARITHMETIC = ("modulo", "anticommut", "boolean", "grassmann", "xor", "floating")
_DISOWNING = ("wrong", "incorrect", "mistak", "erroneous", "fallac", "absurd", "contradict")
_VANISHING = ("zero", "vanish", "centred", "centered", "orthogonal", "residual", "uncorrelated", "independen")
_SPECIALISING = tuple("set case special assum generality choos scal absorb proportion".split())
_TRANSCENDENTAL = frozenset({*TRIGONOMETRIC, "exp", "e", "ln", "atan"})
_TWO_VALUED = ("bernoulli", "indicator", "binary", "rademacher")


def _mentions(words: tuple[str, ...], stems: tuple[str, ...]) -> bool:
    return any(
        word.startswith(stems) and word not in ("equation", "equations", "conditional") for word in words
    )


def words_near(context: Knowledge, statement: Statement) -> tuple[str, ...]:
    """The prose that leads up to the nearby statements."""
    return tuple(word for other in (statement, *context.around(statement)) for word in other.passage.lead)


def approximates(trial: Trial) -> bool:
    """Whether = may stand for an approximation, so that terms go missing on purpose."""
    statement = trial.setting.statement
    words = statement.passage.lead + statement.passage.trail
    signs = {relation for other in (statement, *statement.conditions) for relation in other.relations}
    products = trial.model.of_kind("mul")
    return (
        _mentions(words, _APPROXIMATING)
        or not _ORDERS.isdisjoint(pairwise(words))
        or bool(signs & set("≈≺→"))
        or any(is_mark(a) and b.kind == "sym" for node in products for a, b in pairwise(node.args))  # dx dy
    )


def equates(statement: Statement) -> bool:
    """Whether the words before a display announce an equation to be solved."""
    lead = statement.passage.lead
    subordinate = lead[-2:] == ("such", "that") or not _SUBORDINATING.isdisjoint(lead[-1:])
    return subordinate or _mentions(lead[-12:], _EQUATING)


def may_vanish(trial: Trial) -> bool:
    """Whether the words nearby, or a letter for errors, suggest that a sum over data or a mean is 0."""
    setting = trial.setting
    errors = any(name[0] in "eεϵ" for name in trial.model.families | trial.model.random)
    return errors or _mentions(words_near(setting.context, setting.statement), _VANISHING)


def is_loose(trial: Trial) -> bool:
    """Whether custom leaves something unsaid: noise, a constant, a dependence or the rest of a series."""
    model, head = trial.model, trial.setting.statement.sides[0].tree
    noisy = any(name[0] in "εϵ" for name in model.free)
    normalised = head is not None and "apply" in head.kinds and not model.free.isdisjoint(CONSTANTS | {"Z"})
    left, right = (not side.kinds.isdisjoint(_TRANSCENDENTAL) for side in trial.written)
    series = bool(model.free) and left and not right and trial.written[1].kind == "add"
    dependent = any(node.args[0].free - node.args[1].free for node in model.of_kind("deriv"))
    return (
        noisy
        or normalised
        or dependent
        or (series and model.kinds.isdisjoint(("int", "sum", "deriv", "bracket")))
    )


def two_valued(trial: Trial) -> bool:
    """Whether some variable may equal its own square, as an indicator or a projection does."""
    setting = trial.setting
    return trial.model.matrices or _mentions(words_near(setting.context, setting.statement), _TWO_VALUED)


def beyond_numbers(trial: Trial) -> bool:
    """Whether the step is not asserted of real numbers, so that failing among them shows nothing."""
    statement, model = trial.setting.statement, trial.model
    return (
        _mentions(statement.passage.lead + statement.passage.trail, _OTHER_ARITHMETIC)
        or _mentions(statement.passage.lead[-8:] + statement.passage.trail[:4], _DISOWNING)
        or any(base_of(head) in ("O", "o", "script O") for head in model.heads)
        or (model.matrices and "transpose" not in model.kinds and _multiplies_vectors(trial))
        or any(map(_minds_the_order, trial.written))
        or _has_upper_indices(trial)
        or _converts_units(trial)
        or _takes_another_quadrant(trial)
        or _renames_a_constant(trial)
    )


def _multiplies_vectors(trial: Trial) -> bool:
    products = trial.model.of_kind("mul")
    return any(sum(any(map(is_marked, nodes_of(part))) for part in node.args) > 1 for node in products)


def _minds_the_order(side: Node) -> bool:
    """Whether there is a commutator, or AB and BA are kept apart with letters that look like operators."""
    differences = (node.args for node in nodes_of(side) if node.kind == "add" and len(node.args) == 2)
    if any(a.kind == "mul" and b == neg(mul(*a.args[::-1])) != neg(a) for a, b in differences):
        return True
    orders: dict[frozenset[Node], set[tuple[Node, ...]]] = defaultdict(set)
    for node in nodes_of(side):
        factors = tuple(arg for arg in node.args if arg.free) if node.kind == "mul" else ()
        if len(factors) > 1 and all(
            f.kind == "sym" and (f.text.isupper() or len(f.text) > 1) for f in factors
        ):
            orders[frozenset(factors)].add(factors)
    return "transpose" not in side.kinds and any(len(found) > 1 for found in orders.values())


def _has_upper_indices(trial: Trial) -> bool:
    """Whether a letter has the same index now below and now above, as a tensor does."""
    lowered = {(base_of(node), item) for node in trial.model.of_kind("sym") for item in node.args[1:]}
    powers = (node.args for node in trial.model.of_kind("pow") if node.args[0].kind == "sym")
    raised = ((base, item) for base, exponent in powers for item in exponent.walk() if item.kind == "sym")
    return any((base_of(base), item) in lowered and item not in base.args for base, item in raised)


def _converts_units(trial: Trial) -> bool:
    left, right = ({node.text for node in nodes_of(side) if node.kind == "unit"} for side in trial.written)
    if DECIBEL in left ^ right and "ln" not in trial.model.kinds:
        return True
    return bool(left and right and "°" in left ^ right) or ("°" in right and len(right) > 1)


def _takes_another_quadrant(trial: Trial) -> bool:
    half_turns = abs(trial.result.left - trial.result.right) / np.pi
    return "atan" in trial.model.kinds and bool(np.all(abs(half_turns - 1) < 0.01))


def _renames_a_constant(trial: Trial) -> bool:
    """Whether C may be another constant on each side, as in e^(x + C) = C e^x."""
    inside = [
        node
        for side in trial.written
        for node in nodes_of(side)
        if node.kind != "add" or node != side
        if any(map(is_constant_of_integration, node.args))
    ]
    if not inside:
        return False
    context, statement = trial.setting.context, trial.setting.statement
    sides = (side.tree for other in (statement, *context.around(statement)) for side in other.sides)
    integrated = any(tree and not tree.kinds.isdisjoint(("antideriv", "deriv")) for tree in sides)
    return integrated or "constant" in words_near(context, statement)


def may_be_one(name: str, trial: Trial) -> bool:
    """Whether a symbol may have been set to 1 in words, or by a convention."""
    context, statement = trial.setting.context, trial.setting.statement
    words = statement.passage.lead + statement.passage.trail
    told = _mentions(words, _SPECIALISING) or _mentions(
        words_near(context, statement), ("unit", "standard", "normali")
    )
    return told or name in ("c", "ℏ", "G", "k_B", "d") or context.is_constrained(name) or approximates(trial)


def may_be_a_letter(trial: Trial) -> bool:
    """Whether e is never raised to a power here, so that it may be a charge or an eccentricity."""
    return "e" in trial.model.kinds and all(
        node.args[0] != EULER or node.args[1].text == "2" for node in trial.model.of_kind("pow")
    )

"""Which edits are tried on a step that fails, and in what order."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
from sympy import Basic, Expr, Function, S, Sum, preorder_traversal

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.latex.calculus import is_mark
from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.latex.tree import DOTS, INFINITY, nodes_of, swapped
from workings.verify.documents.meaning.expansions import Pair
from workings.verify.documents.meaning.knowledge import Equation
from workings.verify.documents.meaning.trials import Trial
from workings.verify.slips import changes, fitting
from workings.verify.slips.changes import SLIPS_OF_THE_PEN
from workings.verify.slips.edits import Change, Edit, Slip, edit_at, edits, places_in

MAX_EDITS = 500
_MOST_LETTERS = 14
_SMALL = 6  # nodes in a part that may be exchanged whole
_IN_DEFINITIONS = (changes.signs, changes.whole_numbers, changes.letters)


class Mend(NamedTuple):
    """An edit of one side of a step, or of a definition that it relies on."""

    edit: Edit
    side: int
    sides: tuple[Expr, Expr]  # the step afterwards
    within: Equation | None = None


def _mend(trial: Trial, side: int, edit: Edit) -> Mend:
    left, right = trial.goal.statement.args
    return Mend(edit, side, (left, edit.formula) if side else (edit.formula, right))


def _letters(trees: Pair) -> list[Expr]:
    """The letters and numbers of a step, which an edit may write for one another."""
    nodes = [node for tree in trees for node in nodes_of(tree)]
    heads = {node.args[0] for node in nodes if node.kind == "apply"}
    found = (node for node in nodes if node.kind in ("sym", "num") or node == INFINITY)
    wanted = (node for node in dict.fromkeys(found) if node not in heads and not is_mark(node))
    return [converted(node) for node in islice(wanted, _MOST_LETTERS)]


def _candidates(trial: Trial, blamed: int | None) -> Iterator[Mend]:
    if "dots" in trial.model.kinds and not trial.model.free:
        return  # the pattern of 2 + 4 + … + 64 is a guess, and an edit of it another
    sides, letters = trial.goal.statement.args, _letters(trial.written)
    order = (0, 1) if blamed == 0 else (1, 0)
    first, ratio = order[0], _ratio(trial, order[0])
    yield from (_mend(trial, first, edit) for edit in fitting.powers_of_ten(sides[first], ratio))
    turns = [(side, rules) for rules in SLIPS_OF_THE_PEN for side in order]
    for side, rules in turns if blamed is None else sorted(turns, key=lambda turn: turn[0] != blamed):
        for edit in edits(sides[side], letters, rules, unlike=sides[1 - side]):
            yield _mend(trial, side, edit)
        if rules is SLIPS_OF_THE_PEN[1] and side == order[blamed is None] and ratio:
            unknowns = [
                letter for letter in letters if getattr(letter, "name", "") in (trial.odd or trial.atoms[0])
            ]
            exact = bool(trial.model.free) or not trial.result.rounded
            yield from (
                _mend(trial, first, e) for e in fitting.simple_factors(sides[first], unknowns, ratio * exact)
            )
    yield from (_mend(trial, first, edit) for edit in _lost_sums(trial, sides[first]))
    yield from (_mend(trial, side, edit) for side in order for edit in _copied_ends(trial, side))


def _ratio(trial: Trial, side: int) -> float:
    """The factor that would mend a side at a point where the step fails, or 0 if none would."""
    result = trial.result
    ratios = result.left / result.right if side else result.right / result.left
    ratio = float(np.real(np.broadcast_to(ratios, result.differ.shape)[np.argmax(result.differ)]))
    return ratio if 1e-40 < abs(ratio) < 1e40 else 0.0


def _lost_sums(trial: Trial, side: Expr) -> Iterator[Edit]:
    """A sum put back over an index that a side leaves free."""
    series = (converted(node) for node in trial.model.of_kind("sum", "prod"))
    for span in dict.fromkeys(formula.args[1] for formula in series):
        for place in places_in(side, ()) if span.args[0] in side.free_symbols else ():
            if span.args[0] in place.part.free_symbols and not isinstance(place.parent, terms.Entry):
                change = Change(Slip.OTHER, "a sum is missing", terms.built(Sum, place.part, span))
                yield from filter(None, [edit_at(place, change)])


def _copied_ends(trial: Trial, side: int) -> Iterator[Edit]:
    """a + … + a, whose last term was copied from the first. It changes what the dots stand for."""
    tree, slip = trial.written[side], "a term was copied unchanged"
    if tree.args[-2:-1] != (DOTS,) or tree.args[-1] != tree.args[0]:
        return
    last = tree.args[-1]
    ends = [end for node in trial.model.of_kind("sum", "prod") for end in node.args[2:]]
    for new in (swapped(last, old, end) for old in ends for end in ends if old != end):
        with suppress(Unreadable):
            formula = trial.lowering.formula(tree.with_args((*tree.args[:-1], new)))
            yield Edit(formula, Slip.OTHER, slip, converted(last), converted(new))


def _in_definitions(trial: Trial) -> Iterator[Mend]:
    letters = _letters(trial.trees)
    for name, equation in trial.uses.items():
        if equation.value.size >= 8 and equation.statement.passage.topic >= 0:
            for edit in edits(trial.lowering.formula(equation.value), letters, _IN_DEFINITIONS, unlike=S.One):
                left, right = map(trial.redefined(name, edit.formula).expanded, trial.goal.statement.args)
                yield Mend(edit, 0, (left, right), equation)


def _replacements(trial: Trial, strangers: set[str]) -> Iterator[Mend]:
    """A small part with letters that appear from nowhere, exchanged for a part of the other side."""
    left, right = trial.goal.statement.args
    small = [part for part in dict.fromkeys(preorder_traversal(left)) if terms.size(part) <= _SMALL]
    for place in places_in(right, ()):
        if (
            place.parent is not None
            and terms.size(place.part) <= _SMALL
            and strangers <= names_in(place.part)
        ):
            for part in (part for part in small if _kind(part) is _kind(place.part)):
                if edit := edit_at(place, Change(Slip.LETTER, "the symbol is wrong", part)):
                    yield _mend(trial, 1, edit)


def _kind(part: Basic) -> type:
    return terms.Entry if part.is_Symbol else Function if part.is_Function else type(part)


def names_in(formula: Basic) -> frozenset[str]:
    """The names that are free in a formula. A letter with subscripts is one name."""
    if isinstance(formula, terms.Entry) or formula.is_Symbol:
        return frozenset() if isinstance(formula, terms.Unit) else frozenset((formula.name,))
    inner = frozenset[str]().union(*map(names_in, formula.args))
    return inner.difference(variable.name for variable in terms.bound_by(formula))


def mending(trial: Trial, blamed: int | None, wanted: Callable[[Mend], bool]) -> Mend | None:
    """The first wanted edit to a side after which the step holds. `blamed` is the side to try first."""
    return _first(trial, filter(wanted, _candidates(trial, blamed)))


def mending_definition(trial: Trial) -> Mend | None:
    """The first edit to a definition after which the step holds."""
    return _first(trial, _in_definitions(trial))


def mending_strangers(trial: Trial, strangers: set[str]) -> Mend | None:
    """The first exchange of a part that holds unknown letters after which the step holds."""
    return _first(trial, _replacements(trial, strangers))


def _first(trial: Trial, mends: Iterator[Mend]) -> Mend | None:
    tried: set[tuple[Expr, Expr]] = set()
    try:
        for mend in mends:
            if mend.sides not in tried and trial.passes(mend.sides):
                return mend
            tried.add(mend.sides)
            if len(tried) > MAX_EDITS:
                break
    except Unreadable:  # out of work, or at the limit on nesting
        pass
    return None

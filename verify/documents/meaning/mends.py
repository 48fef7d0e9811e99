"""Which edits are tried on a step that fails, and in what order."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice, tee
from typing import NamedTuple

import numpy as np
from sympy import Abs, Basic, Expr, Function, Mul, S, Sum, preorder_traversal

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.latex.calculus import is_mark
from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.latex.tree import DOTS, INFINITY, Node, nodes_of, swapped
from workings.derivations.formulas.work import Allowance
from workings.verify.documents.meaning.attempts import Attempt
from workings.verify.documents.meaning.equations import Equation
from workings.verify.documents.meaning.guessed_shapes import needs_oblongs
from workings.verify.documents.meaning.sorted_attempts import SortedAttempt, holds_in_inferred_shapes
from workings.verify.slips import changes, fitting
from workings.verify.slips.changes import SLIPS_OF_THE_PEN
from workings.verify.slips.edits import Change, Edit, Slip, edit_at, edits, places_in
from workings.verify.slips.sorted_causes import marks, orders

MAX_EDITS, MAX_SORTED_EDITS = 600, 150
SECONDS = 0.5  # of counted work in exact numbers and balls
_MOST_LETTERS = 14
_SMALL = 6  # nodes in a part that may be exchanged whole
_UNAWARES = (Slip.SIGN, Slip.NUMBER, Slip.ORDER, Slip.POWER_OF_TEN)
_IN_DEFINITIONS = (changes.signs, changes.whole_numbers)


class Mend(NamedTuple):
    """An edit of one side of a step, or of a definition that it relies on."""

    edit: Edit
    side: int
    sides: tuple[Expr, Expr]  # the step afterwards
    within: Equation | None = None

    @property
    def undoes_the_step(self) -> bool:
        """Whether the sides are the same afterwards. Nobody writes a step only to make a slip in it."""
        return _tidied(self.sides[0]) == _tidied(self.sides[1]) and self.edit.slip is not Slip.TERMWISE

    @property
    def is_of_the_pen(self) -> bool:
        """Whether it adds, drops or renames nothing. A variant or an unwritten fact mostly does."""
        edit = self.edit
        if isinstance(edit.around, terms.Entry) or edit.new == 0:
            return False
        if edit.slip is Slip.LOST_FACTOR:
            return edit.new.is_number and abs(edit.new.as_coeff_Mul()[0]) in (1, 2, S.Half)
        if edit.slip is Slip.POWER:
            return names_in(edit.old) == names_in(edit.new)
        return edit.slip in _UNAWARES

    @property
    def only_reorders(self) -> bool:
        """Whether the two sides, once mended, have each letter equally often."""
        return _spelling(self.sides[0]) == _spelling(self.sides[1])

    def restates(self, sides: Iterable[Expr]) -> bool:
        """Whether the step, once mended, has the make-up of some other sides, under whatever names."""
        theirs = list(map(_make_up, sides))
        return all(_make_up(side) in theirs for side in self.sides)


def _make_up(formula: Basic) -> tuple[list[int], Counter[object]]:
    """How often its letters stand, and the numbers and known functions that it has."""
    parts = list(preorder_traversal(_tidied(formula)))
    numbers = (abs(n) for part in parts if part.is_Rational for n in (part.p, part.q) if abs(n) > 1)
    functions = (type(part) for part in parts if part.is_Function or part.is_Derivative)
    marks = Counter([*numbers, *functions])
    del marks[Abs]  # a variant often writes a negative m as -|m|
    return sorted(_spelling(formula).values()), marks


def _spelling(formula: Basic) -> Counter[Basic]:
    return Counter(part for part in preorder_traversal(formula) if part.is_Symbol)


@lru_cache(maxsize=4096)
def _tidied(node: Basic) -> Basic:
    """A formula without the 0 or the 1 that an edit leaves behind."""
    parts = [_tidied(part) for part in node.args]
    if node.is_Add:
        return terms.plus(*(part for part in parts if part is not S.Zero))
    if node.is_Mul:
        return terms.times(*(f for part in parts for f in Mul.make_args(part) if f is not S.One))
    return parts[0] if node.is_Pow and S.One in parts else terms.with_args(node, parts)


def _mend(attempt: Attempt, side: int, edit: Edit) -> Mend:
    left, right = attempt.goal.statement.args[:2]
    return Mend(edit, side, (left, edit.formula) if side else (edit.formula, right))


def _letters(trees: Iterable[Node]) -> list[Expr]:
    """The letters and numbers of a step, which an edit may write for one another."""
    nodes = [node for tree in trees for node in nodes_of(tree)]
    heads = {node.args[0] for node in nodes if node.kind == "apply"}
    found = (node for node in nodes if node.kind in ("sym", "num") or node == INFINITY)
    wanted = (node for node in dict.fromkeys(found) if node not in heads and not is_mark(node))
    return [converted(node) for node in islice(wanted, _MOST_LETTERS)]


def _candidates(attempt: Attempt, blamed: int | None) -> Iterator[Mend]:
    if "dots" in attempt.meaning.kinds and not attempt.meaning.free:
        return  # the pattern of 2 + 4 + … + 64 is a guess, and an edit of it another
    if isinstance(attempt, SortedAttempt):
        yield from _among_sorts(attempt, blamed)
        return
    sides, letters = attempt.goal.statement.args, _letters((*attempt.written, *attempt.trees))
    order = (0, 1) if blamed == 0 else (1, 0)
    first, ratio = order[0], _ratio(attempt, order[0])
    yield from (_mend(attempt, first, edit) for edit in fitting.powers_of_ten(sides[first], ratio))
    turns = [(side, rules) for rules in SLIPS_OF_THE_PEN for side in order]
    for side, rules in turns if blamed is None else sorted(turns, key=lambda turn: turn[0] != blamed):
        for edit in edits(sides[side], letters, rules, unlike=sides[1 - side]):
            yield _mend(attempt, side, edit)
        if rules is SLIPS_OF_THE_PEN[1] and side == order[blamed is None] and ratio:
            unknowns = [
                letter
                for letter in letters
                if getattr(letter, "name", "") in (attempt.odd or attempt.atoms[0])
            ]
            exact = bool(attempt.meaning.free) or not attempt.result.rounded
            yield from (
                _mend(attempt, first, e)
                for e in fitting.simple_factors(sides[first], unknowns, ratio * exact)
            )
    yield from (_mend(attempt, first, edit) for edit in _lost_sums(attempt, sides[first]))
    yield from (_mend(attempt, side, edit) for side in order for edit in _copied_ends(attempt, side))


def _among_sorts(attempt: Attempt, blamed: int | None) -> Iterator[Mend]:
    """Transposes and the order of factors first. Each edit is tried in exact numbers, so there are fewer."""
    sides = attempt.goal.statement.args
    letters = sorted(terms.leaves(attempt.goal.statement), key=str)[:_MOST_LETTERS]
    turns = [(side, rules) for rules in ((marks, orders), *SLIPS_OF_THE_PEN) for side in (1, 0)]
    mends = (
        _mend(attempt, side, edit)
        for side, rules in turns
        if blamed in (None, side)
        for edit in edits(sides[side], letters, rules, unlike=sides[1 - side])
    )
    yield from islice(mends, MAX_SORTED_EDITS)


def _ratio(attempt: Attempt, side: int) -> float:
    """The factor that would mend a side at a point where the step fails, or 0 if none would."""
    result = attempt.result
    ratios = result.left / result.right if side else result.right / result.left
    ratio = float(np.real(np.broadcast_to(ratios, result.differ.shape)[np.argmax(result.differ)]))
    return ratio if 1e-40 < abs(ratio) < 1e40 else 0.0


def _lost_sums(attempt: Attempt, side: Expr) -> Iterator[Edit]:
    """A sum put back over an index that a side leaves free."""
    series = (converted(node) for node in attempt.meaning.of_kind("sum", "prod"))
    for span in dict.fromkeys(formula.args[1] for formula in series):
        for place in places_in(side, ()) if _leaves_free(side, span.args[0]) else ():
            if _leaves_free(place.part, span.args[0]) and not isinstance(place.parent, terms.Entry):
                change = Change(Slip.OTHER, "a sum is missing", terms.built(Sum, place.part, span))
                yield from filter(None, [edit_at(place, change)])


def _leaves_free(formula: Basic, index: Basic) -> bool:
    """SymPy's own test rebuilds sums, and fails on a derivative by an entry."""
    inside = index not in terms.bound_by(formula) and any(_leaves_free(part, index) for part in formula.args)
    return inside or formula == index


def _copied_ends(attempt: Attempt, side: int) -> Iterator[Edit]:
    """a + … + a, whose last term was copied from the first. It changes what the dots stand for."""
    tree, slip = attempt.written[side], "a term was copied unchanged"
    if tree.args[-2:-1] != (DOTS,) or tree.args[-1] != tree.args[0]:
        return
    last = tree.args[-1]
    ends = [end for node in attempt.meaning.of_kind("sum", "prod") for end in node.args[2:]]
    for new in (swapped(last, old, end) for old in ends for end in ends if old != end):
        with suppress(Unreadable):
            formula = attempt.lowering.formula(tree.with_args((*tree.args[:-1], new)))
            yield Edit(formula, Slip.OTHER, slip, converted(last), converted(new))


def _in_definitions(attempt: Attempt) -> Iterator[Mend]:
    if isinstance(attempt, SortedAttempt):
        return
    letters = _letters(attempt.trees)
    for name, equation in attempt.uses.items():
        own = bool(attempt.tests) and equation.value == attempt.site.statement.sides[1].tree  # under test
        written = not (equation.is_standard or equation.solved)
        if own or (not attempt.tests and equation.value.size >= 8 and written):
            rules = [*chain.from_iterable(SLIPS_OF_THE_PEN)] if own else _IN_DEFINITIONS
            for edit in edits(attempt.lowering.formula(equation.value), letters, rules, unlike=S.One):
                left, right = map(attempt.redefined(name, edit.formula).expanded, attempt.goal.statement.args)
                if not isinstance(edit.around, terms.Entry) and not _cancels_itself(edit.formula):
                    yield Mend(edit, 0, (left, right), equation)


def _cancels_itself(formula: Basic) -> bool:
    """Whether an edit has left a term beside its opposite. A 0 solves too many equations."""
    sums = (part.args for part in terms.parts_of(formula) if part.is_Add)
    return any(terms.negated(term) in parts for parts in sums for term in parts)


def _replacements(attempt: Attempt, strangers: set[str]) -> Iterator[Mend]:
    """A small part with letters that appear from nowhere, exchanged for a part of the other side."""
    left, right = attempt.goal.statement.args
    small = [part for part in dict.fromkeys(preorder_traversal(left)) if terms.size(part) <= _SMALL]
    for place in places_in(right, ()):
        if (
            place.parent is not None
            and terms.size(place.part) <= _SMALL
            and strangers <= names_in(place.part)
        ):
            for part in (part for part in small if _kind(part) is _kind(place.part)):
                if edit := edit_at(place, Change(Slip.LETTER, "the symbol is wrong", part)):
                    yield _mend(attempt, 1, edit)


def _kind(part: Basic) -> type:
    return terms.Entry if part.is_Symbol else Function if part.is_Function else type(part)


def names_in(formula: Basic) -> frozenset[str]:
    """The names that are free in a formula. A letter with subscripts is one name."""
    if isinstance(formula, terms.Entry) or formula.is_Symbol:
        return frozenset() if isinstance(formula, terms.Unit) else frozenset((formula.name,))
    inner = frozenset[str]().union(*map(names_in, formula.args))
    return inner.difference(variable.name for variable in terms.bound_by(formula))


class Mender:
    """The edits of one attempt. Each is made once, and tried once, however many rules ask."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self._made: dict[int | None, Iterator[Mend]] = {}
        self._work = Allowance(SECONDS)
        self._passes: dict[tuple[Expr, Expr], bool] = {}

    def first(self, wanted: Callable[[Mend], bool], blamed: int | None = None) -> Mend | None:
        """The first wanted edit to a side after which the step holds. `blamed` is the side to try first."""
        self._made[blamed], mends = tee(self._made.get(blamed) or _candidates(self.attempt, blamed))
        return self._first(filter(wanted, mends))

    def in_a_definition(self) -> Mend | None:
        """The first edit to a definition after which the step holds."""
        return self._first(_in_definitions(self.attempt))

    def of_strangers(self, strangers: set[str]) -> Mend | None:
        """The first exchange of a part that holds unknown letters after which the step holds."""
        return self._first(_replacements(self.attempt, strangers))

    def cancels(self, mend: Mend) -> bool:
        """Whether the step holds without a left term whose sign is edited, and one of the terms beside it."""
        edit, (left, right) = mend.edit, self.attempt.goal.statement.args[:2]
        if edit.slip is not Slip.SIGN or mend.side or edit.around is None or not edit.around.is_Add:
            return False
        parts = edit.around.args if len(edit.around.args) > 2 else ()
        rests = ([term for term in parts if term not in (edit.old, other)] for other in parts)
        sides = (terms.mapped(left, {edit.around: terms.plus(*rest)}.get) for rest in rests if rest)
        return any(self.attempt.passes((side, right)) for side in sides)

    def _holds(self, mend: Mend) -> bool:
        attempt = self.attempt
        if not attempt.passes(mend.sides):
            return False
        if isinstance(attempt, SortedAttempt) or not needs_oblongs(attempt.trees):
            return True
        unsized = {terms.Identity(S.One): terms.real("I")}.get
        left, right = (terms.mapped(attempt.goal.context.expanded(side), unsized) for side in mend.sides)
        return holds_in_inferred_shapes(left, right, attempt.site.seed)

    def _first(self, mends: Iterator[Mend]) -> Mend | None:
        with suppress(Unreadable):  # out of work, or at the limit on nesting
            for mend in islice(mends, MAX_EDITS):
                if mend.sides not in self._passes:
                    if self._work.is_spent:
                        break
                    self._passes[mend.sides] = self._holds(mend)
                if self._passes[mend.sides]:
                    return mend
        return None

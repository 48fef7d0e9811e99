"""A written formula with one small change, and the search through all such changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import sympy
from sympy import Basic, Expr, Tuple, preorder_traversal

from workings.derivations.formulas import terms
from workings.derivations.formulas.terms import At, Between, Call, Entry, Unit, with_args
from workings.derivations.printing import text


class Slip(Enum):
    """The kinds of slip that a reader of an edit needs to tell apart."""

    SIGN = auto()
    NUMBER = auto()
    POWER_OF_TEN = auto()
    LETTER = auto()
    EXTRA_TERM = auto()
    EXTRA_FACTOR = auto()
    LOST_FACTOR = auto()
    TERMWISE = auto()
    POWER = auto()  # a square or an inverse that is lost, or one too many
    ORDER = auto()  # of factors or indices, or a transpose
    OTHER = auto()


class Spot(NamedTuple):
    """A part of a formula. `put(new)` is the whole formula with another part there, or with none."""

    part: Any
    parent: Any
    put: Callable[[Basic | None], Basic]
    letters: Sequence[Expr]  # the symbols and numbers that could stand here
    in_argument: bool = False  # of an unknown function, whose symmetries are unknown too


class Change(NamedTuple):
    """What a part should be, or None if it should go. The words may name it as {part}."""

    slip: Slip
    words: str
    new: Basic | None


Rule = Callable[[Spot], Iterable[Change]]


@dataclass(frozen=True)
class Edit:
    """A changed formula: `old`, which stood in `around`, has become `new`."""

    formula: Basic
    slip: Slip
    words: str
    old: Any = None
    new: Any = None
    around: Any = None

    def described(self, longest: int | None = None) -> str:
        """What was wrong, and what it should be. No formula is quoted past `longest` characters."""

        def quoted(part: Basic) -> str:
            whole = text(part, as_written=longest is not None)
            return whole if longest is None or len(whole) <= longest else f"{whole[: longest - 1]}…"

        if self.old is None:
            return self.words
        old, new, around, words = self.old, self.new, self.around, self.words
        if "{new}" in words:
            return words.format(part=quoted(old), new=quoted(new))
        if "{part}" in words:
            words = words.format(part=quoted(_without_sign(old) if self.slip is Slip.SIGN else old))
            if longest is not None and len(text(around)) > longest:
                return words
            old, new = around, _in_place_of(around, around.args.index(old), new)
        # A bare number may stand in several places.
        placed = old.is_Atom and old.is_number and isinstance(around, Expr) and len(text(around)) < 40
        place = f"in {quoted(around)}, " if placed else ""
        return f"{words}: {place}{quoted(old)} should be {quoted(new)}"

    @property
    def description(self) -> str:
        """What was wrong, and what it should be, in full."""
        return self.described()


def is_negative(term: Expr) -> bool:
    """Whether a term is written with a minus sign."""
    first = sympy.Mul.make_args(term)[0]
    return bool(first.is_Number and first.is_negative)


def _without_sign(term: Expr) -> Expr:
    return terms.negated(term) if is_negative(term) else term


def edits(
    formula: Basic, letters: Sequence[Expr], rules: Iterable[Rule], unlike: Basic | None = None
) -> Iterator[Edit]:
    """Every formula one edit away, rule by rule.

    If the formula should equal one that it is `unlike`, small parts come first and shared parts last.
    """
    places = list(places_in(formula, letters))
    if unlike is not None:
        shared = set(preorder_traversal(unlike))
        places.sort(key=lambda place: (place.parent in shared, terms.size(place.part)))
    for rule in rules:
        for place in places:
            yield from filter(None, (edit_at(place, change) for change in rule(place)))


def edit_at(place: Spot, change: Change) -> Edit | None:
    """The edit that makes a change, unless SymPy cannot hold the result."""
    try:
        return Edit(place.put(change.new), change.slip, change.words, place.part, change.new, place.parent)
    except (TypeError, ValueError):
        return None


def places_in(formula: Basic, letters: Sequence[Expr]) -> Iterator[Spot]:
    """Every part that has a value, from the outside in."""
    return _places(Spot(formula, None, lambda new: new, letters))


def _places(place: Spot) -> Iterator[Spot]:
    node = place.part
    if (isinstance(node, Expr) and not isinstance(node, Unit)) or node.is_Relational:
        yield place
    bound = [variable for variable in terms.bound_by(node) if variable not in place.letters]
    for index, part in enumerate(node.args):
        if _is_fixed(node, index, place.parent):
            continue

        def put(new: Basic | None, index: int = index) -> Basic:
            return place.put(_in_place_of(node, index, new))

        letters = [*place.letters, *bound] if bound and not index else place.letters
        yield from _places(Spot(part, node, put, letters, place.in_argument or isinstance(node, Call)))


def _is_fixed(node: Basic, index: int, parent: Basic | None) -> bool:
    """Whether an argument is a name or a bound variable, and no value."""
    if isinstance(node, Tuple):
        return not index and bool(parent and terms.bound_by(parent)) and not isinstance(parent, At)
    if isinstance(node, sympy.Limit | Between | At | terms.Extremum):
        return index == 1 or (index == 3 and isinstance(node, sympy.Limit))
    if isinstance(node, sympy.Integral):
        return index > 0 and len(node.args[index].args) == 1
    return index < {Entry: 1, Call: 2}.get(type(node), 0) or bool(
        index and terms.variable_of(node) is not None
    )


def _in_place_of(node: Basic, index: int, new: Basic | None) -> Basic:
    return with_args(node, [*node.args[:index], *([] if new is None else [new]), *node.args[index + 1 :]])

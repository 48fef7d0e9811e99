"""A document's chains, with their sides parsed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.calculus import ITALIC_D
from workings.derivations.formulas.latex.chains import Chain, Junction, chains_of
from workings.derivations.formulas.latex.cleaning import Glyph, clean
from workings.derivations.formulas.latex.cursor import Habits, Reading
from workings.derivations.formulas.latex.notation import STEP_RELATIONS
from workings.derivations.formulas.latex.parser import Parser
from workings.derivations.formulas.latex.strangers import as_symbols, standing_alone
from workings.derivations.formulas.latex.tokens import SourceFault
from workings.derivations.formulas.latex.tree import Node
from workings.verify.documents.differentials import varied_in, with_differentials
from workings.verify.documents.source.passages import Passage, Placement

SHORT_SIDE = 10  # pieces. Most such sides are names, which a document repeats


@lru_cache(maxsize=8192)
def _plain(spelling: tuple[tuple[str, bool, bool], ...], habits: Habits, lenient: bool) -> Node | None:
    """The tree of a side that has one reading, shows no new habit, and needs no message with its line."""
    try:
        parser = Parser([Glyph(text, 0, *marks) for text, *marks in spelling], habits, Reading(), lenient)
        tree = parser.between(0, len(spelling))
    except Exception:  # it is reported when the side is read in its place
        return None
    return None if parser.reading.offered or parser.doubts or parser.habits is not habits else tree


class ChainSide:
    """One side of a step. `tree` is its usual reading, or None with the `fault` that stopped it.

    Unless all names are declared, notation that is not understood is read as an unknown function.
    """

    def __init__(
        self, pieces: list[Glyph], habits: Habits, lenient: bool = True, varied: tuple[Node, ...] = ()
    ) -> None:
        self.varied = varied  # the letters whose differentials its chain has
        self._lenient = lenient and not habits.special
        self.doubts: list[str] = []  # why each such part was not understood
        self.pieces, self.habits = pieces, habits
        self.habits_after = habits
        self.fault = ""
        self._parsed: dict[frozenset[str], tuple[Node | None, dict[str, bool]]] = {}
        self._alternatives: set[str] = set()
        self.tree = self.read(Reading())

    def read(self, reading: Reading) -> Node | None:
        """The tree under a reading, to which this side's alternatives are offered."""
        taken: frozenset[str] = frozenset()
        while True:  # taking one alternative may bring up another
            tree, offered = self._parsed.get(taken) or self._parse(taken)
            wider = reading.taken & self._alternatives
            if wider == taken:
                reading.offered.update(offered)
                return tree and with_differentials(tree, self.varied)
            taken = wider

    def _parse(self, taken: frozenset[str]) -> tuple[Node | None, dict[str, bool]]:
        if len(self.pieces) <= SHORT_SIDE:
            spelling = tuple((piece.text, piece.spaced, piece.crossed) for piece in self.pieces)
            if tree := _plain(spelling, self.habits, self._lenient):
                return self._parsed.setdefault(taken, (tree, {}))
        reading, tree = Reading(taken), None
        try:
            parser = Parser(self.pieces, self.habits, reading, self._lenient)
            tree = parser.between(0, len(self.pieces))
            self.habits_after = self.habits_after if taken else parser.habits
            self.doubts = self.doubts if taken else parser.doubts
        except Unreadable as error:
            self.fault = self.fault if taken else str(error)
        except Exception as error:  # a fault of the grammar must cost no other formula
            self.fault = self.fault if taken else f"reading stopped with {type(error).__name__}: {error}"
        self._alternatives.update(reading.offered)
        self._parsed[taken] = tree, reading.offered
        return tree, reading.offered


@dataclass(eq=False)
class Assertion:
    """A chain in its place in the document."""

    chain: Chain
    passage: Passage
    sides: list[ChainSide]
    place: int  # of its passage, among those of the document
    display: int  # how many displays have begun
    ends_sentence: bool  # its display ends with a full stop
    previous: "Assertion | None" = None  # the one that it may follow from
    continued: bool = False  # its first side is the last of the display before
    conditions: "list[Assertion]" = field(default_factory=list)
    formula: list[Glyph] = field(default_factory=list)  # all of its passage

    @property
    def own_pieces(self) -> list[Glyph]:
        """Its sides with the signs between them."""
        first, *rest = self.chain.sides
        return first + [
            it for sign, side in zip(self.chain.relations, rest, strict=True) for it in (sign, *side)
        ]

    @cached_property
    def pieces(self) -> list[Glyph]:
        """What it declares. An inline formula is taken whole, as it may list several subjects."""
        if self.passage.kind is Placement.DISPLAY:
            return self.own_pieces
        return self.formula[:-1] if self.formula[-1].text in ".,;" else self.formula

    @property
    def relations(self) -> list[str]:
        """The signs between its sides."""
        return [piece.text for piece in self.chain.relations]

    @property
    def varied(self) -> tuple[Node, ...]:
        """The letters whose differentials it has."""
        return self.sides[-1].varied

    def says(self, phrases: str) -> bool:
        """Whether its sentence has one of some phrases, as whole words. `$` is the formula itself."""
        sentence = " ".join((*self.passage.sentence, *self.chain.remark, "$", *self.passage.trail))
        return bool(re.search(rf"(?<!\w)({phrases})(?!\w)", sentence))

    def label(self, index: int) -> str:
        """What the author calls the equation that holds the relation at `index`, if anything."""
        lines = [piece.line for part in (*self.chain.sides, self.chain.relations) for piece in part]
        return self.passage.label_at(self.chain.relations[index].line, min(lines), max(lines))

    @property
    def checked(self) -> bool:
        """Whether its steps are judged, and not only used as context."""
        displayed = self.passage.kind is Placement.DISPLAY
        return displayed and self.chain.link is not Junction.CONDITION and bool(self.chain.relations)


def assertions_of(passages: list[Passage], problems: list[SourceFault]) -> Iterator[Assertion]:
    """Every chain of a document, displayed or not."""
    habits, topic, display = Habits(), 0, 0
    d_is_named = False  # in this topic, as a quantity of its own
    last: Assertion | None = None
    for place, (passage, pieces) in enumerate(zip(passages, _cleaned(passages, problems), strict=True)):
        display += passage.kind is Placement.DISPLAY
        if passage.topic != topic:
            habits, topic, d_is_named = Habits(), passage.topic, False
        if pieces is None:
            continue
        chains = chains_of(pieces, "multline" in passage.opener.text)
        stop = any(piece.text == "." for piece in pieces[-1:])
        passage.trail = () if stop else passage.trail
        if passage.kind is Placement.DIRECTIVE and not any(chain.relations for chain in chains):
            problems.append(SourceFault("this directive states no equation or range", passage.opener))
        made: dict[int, Assertion] = {}
        for chain in chains:
            sides = []
            has_step = any(sign.text in STEP_RELATIONS for sign in chain.relations)
            for side in chain.sides:
                sides.append(ChainSide(side, habits, lenient=has_step))
                habits = _learnt(sides[-1])
            d_is_named |= any(side.tree is ITALIC_D for side in sides)
            if varied := varied_in((side.tree for side in sides if side.tree), d_is_named):
                sides = [ChainSide(side.pieces, side.habits, has_step, varied) for side in sides]
            statement = made[id(chain)] = Assertion(
                chain, passage, sides, place, display, stop, formula=pieces
            )
            if statement.checked:
                if last and not chain.sides[0] and last.passage.opener.source is passage.opener.source:
                    sides[0], statement.continued = last.sides[-1], True
                statement.previous, last = last, statement
        for statement in made.values():
            statement.conditions = [
                made[id(chain)] for chain in statement.chain.conditions if id(chain) in made
            ]
            yield statement


def _cleaned(passages: list[Passage], problems: list[SourceFault]) -> list[list[Glyph] | None]:
    """The pieces of each passage. A command that stands as a symbol in one of them is one in all."""
    formulas: list[list[Glyph] | None] = []
    for passage in passages:
        try:
            formulas.append(clean(passage.tokens, passage.opener.text))
        except Exception as error:  # whatever it is, it costs only this formula
            cause = error if isinstance(error, Unreadable) else f"reading stopped with {error!r}"
            problems.append(SourceFault(f"this formula is not checked: {cause}", passage.opener))
            formulas.append(None)
    symbols = {command for pieces in formulas for command in standing_alone(pieces or [])}
    return [pieces and as_symbols(pieces, symbols) for pieces in formulas] if symbols else formulas


def _learnt(side: ChainSide) -> Habits:
    """The habits after a side: a name applied to a plain variable is a function from then on."""
    habits = side.habits_after
    if side.tree is None or "apply" not in side.tree.kinds:
        return habits
    applied = (node.args for node in side.tree.walk() if node.kind == "apply")
    heads = {args[0].text for args in applied if len(args) == 2 and args[1].kind == "sym"}
    return habits if heads <= habits.functions else habits._replace(functions=habits.functions | heads)

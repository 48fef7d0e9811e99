"""Cut a formula into chains: sides joined by relations, across rows and columns."""

from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby, pairwise

from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.cleaning import CITED, INTERLUDE, NOTE, Glyph
from workings.derivations.formulas.latex.notation import CLOSER, CLOSERS, OPERATORS, RELATIONS
from workings.derivations.formulas.latex.rows import ARROWS, LAYOUT, rows_of, states_something

_CUTTING = frozenset({*RELATIONS, *OPERATORS, *LAYOUT, *ARROWS, *",;:.", CITED, "\\\\", "\\cases"})
_DEFINING_WORDS = frozenset(
    {"where", "with", "since", "for", "here", "because", "given", "whereby", "wherein"}
)


class Junction(Enum):
    """How a chain is joined to the one before it."""

    NONE = auto()
    ROW = auto()  # it starts the next row
    IMPLIES = auto()
    CONDITION = auto()  # after "for", "where" or the like


@dataclass
class Chain:
    """Sides joined by relations. The first side is empty if it goes on from the display before."""

    link: Junction
    column: int = 0
    sides: list[list[Glyph]] = field(default_factory=lambda: [[]])
    relations: list[Glyph] = field(default_factory=list)
    explained: set[int] = field(default_factory=set)  # steps with a reason written beside them
    doubtful: set[int] = field(default_factory=set)  # sides whose extent is a guess
    conditions: "list[Chain]" = field(default_factory=list)  # written in the same row
    row: int = 0
    remark: tuple[str, ...] = ()  # the words before its rows and beside them, in lower case

    @property
    def unfinished(self) -> bool:
        """Whether it ends in an operator or a relation."""
        ending = [piece.text for piece in self.sides[-1][-2:]]
        return ending[-1] in OPERATORS and ending[0] not in ("^", "_") if ending else bool(self.relations)


def chains_of(pieces: list[Glyph], one_formula: bool = False) -> list[Chain]:
    """The chains of a formula, and its lone expressions. With `one_formula`, no row starts a new chain."""
    if pieces and not any(piece.text in _CUTTING or piece.text[0] == NOTE for piece in pieces):
        return [Chain(Junction.NONE, sides=[list(pieces)], row=1)]  # as most inline formulas are
    cutter = _Cutter(one_formula)
    for row in rows_of(pieces):
        if row[0].text.startswith(INTERLUDE):
            cutter.interlude(row)
        else:
            cutter.row(_with_implications(row))
    for chain, following in reversed(list(pairwise(cutter.chains))):
        ranged = len(following.relations) == 1 and following.relations[0].text in "<>≤≥∈"
        if ranged and not chain.relations and 0 < len(chain.sides[0]) < 6:  # a, b > 0
            chain.link, chain.relations = Junction.CONDITION, following.relations
            chain.sides.append(following.sides[1])
    for place, chain in enumerate(cutter.chains):
        dotted = any(
            [piece.text for piece in it.sides[0][:1]] == ["…"] and not it.relations
            for it in cutter.chains[place + 1 : place + 3]
        )
        spelled = "".join(piece.text for piece in chain.sides[-1])
        if spelled[:2] in ("0…", "1…") and len(chain.sides) == 2:  # j = 1 … n
            dotted, chain.sides[1] = True, chain.sides[1][:1]
        if dotted and [sign.text for sign in chain.relations] == ["="] and len(chain.sides[0]) == 1:
            chain.link, chain.relations = (
                Junction.CONDITION,
                [chain.relations[0]._replace(text="≥")],
            )  # j = 1, …, n
    return [chain for chain in cutter.chains if chain.sides != [[]]]


def _with_implications(row: list[Glyph]) -> list[Glyph]:
    """A → that is set apart between two equations, or opens a row with one, means ⇒."""
    depth, signs = 0, []
    for place, piece in enumerate(row):
        depth += (piece.text in CLOSER) - (piece.text in CLOSERS)
        if depth == 0 and (piece.text in ("=", "→", ",") or piece.text[0] == NOTE):
            signs.append(place)
    opens = bool(signs) and all(piece.text in LAYOUT for piece in row[: signs[0]])
    texts, row = ["=" * opens, *(row[place].text for place in signs), ""], list(row)
    for count, place in enumerate(signs):
        spaced = opens or any(piece.text == "\\quad" for piece in row[place - 1 : place + 2])
        if texts[count : count + 3] == ["=", "→", "="] and spaced:
            row[place] = row[place]._replace(text="⇒")
    return row


def _names_another(chain: Chain, before: Chain) -> bool:
    """Whether a chain gives a value to a name, and not to the subject of the chain before."""
    subject = [piece.text for piece in chain.sides[0]]
    if not chain.relations or chain.relations[0].text not in "=≔":
        return False
    depth, letters = 0, 0
    for last, text in pairwise(["", *subject]):
        if depth == 0 and last not in ("^", "_"):
            if text in OPERATORS or text.isdigit() or (text[0] == "\\" and text not in notation.ACCENTS):
                return False
            letters += notation.is_letter(text) or (text == "{" and last in notation.ACCENTS)
        depth += (text in CLOSER) - (text in CLOSERS)
    return letters == 1 and subject != [piece.text for piece in before.sides[0]]


def _conjoins(row: list[Glyph]) -> bool:
    """Whether each ∧ and ∨ of a row stands between statements, and is no product."""
    cuts = [place for place, piece in enumerate(row) if piece.crossed and piece.text[0] == NOTE]
    parts = (row[a + 1 : b] for a, b in pairwise([-1, *cuts, len(row)]))
    return all(not part or any(piece.text in RELATIONS for piece in part) for part in parts)


class _Cutter:
    def __init__(self, one_formula: bool) -> None:
        self.one_formula = one_formula
        self.main = self.current = Chain(Junction.NONE)
        self.chains = [self.main]
        self.beside: list[Chain] = []  # other chains that began in the main chain's row
        self.depth = self.braces = self.column = self.rows = 0
        self.stopped = False  # by punctuation
        self.words: tuple[str, ...] = ()  # that lead to the next row
        self.cited: list[Chain] = []  # the formulas among those words

    def start(self, link: Junction) -> None:
        if self.current.relations or self.current.sides[0]:
            if (
                self.current is not self.main
                and not self.current.relations
                and self.current.link is Junction.NONE
            ):
                self.main.doubtful.add(len(self.main.relations))
            self.current = Chain(link, self.column, row=self.rows)
            self.chains.append(self.current)
            if link in (Junction.ROW, Junction.IMPLIES) or not self.main.relations:
                self.main, self.beside = self.current, []
            else:
                self.main.conditions.append(self.current)
                self.beside.append(self.current)
        elif link is not Junction.NONE and (
            link is not Junction.ROW or self.current.link is not Junction.IMPLIES
        ):
            self.current.link = link
            if link in (Junction.ROW, Junction.IMPLIES):
                self.main.conditions = [it for it in self.main.conditions if it is not self.current]
                self.main, self.beside = self.current, []
        self.current.row = self.rows
        self.depth = 0

    def interlude(self, row: list[Glyph]) -> None:
        """Take the words between two rows, and the formulas among them."""
        self.words, self.stopped = tuple(row[0].text.removeprefix(INTERLUDE).split()), True
        runs = groupby(row[1:], key=lambda piece: piece.text[0] == NOTE)
        self.cited = [chain for is_text, run in runs if not is_text for chain in chains_of(list(run))]
        for chain in self.cited:
            chain.link = Junction.CONDITION
        self.chains += self.cited
        if _DEFINING_WORDS.intersection(self.words[:1]):
            self.main.conditions += self.cited

    def row(self, row: list[Glyph]) -> None:
        """Take a row, with the words that lead to it."""
        before, steps = self.main, len(self.main.relations)
        words, cited = self.words, self.cited
        self.words, self.cited = (), []
        self.cells(row)
        chain = self.main
        if not words:
            return
        chain.remark += words
        chain.explained.add(steps if chain is before else 0)
        if words[0] not in _DEFINING_WORDS:
            chain.conditions += cited
        elif chain is not before and _names_another(chain, before):
            before.conditions.append(chain)

    def cells(self, row: list[Glyph]) -> None:
        self.column = 0
        self.rows += 1
        self.join(row)
        self.stopped = False
        for index, piece in enumerate(row):
            text = piece.text
            if self.braces or text == "{":
                self.braces += (text == "{") - (text == "}")
                self.current.sides[-1].append(piece)
            elif text.isalnum() or text in ("_", "^"):
                self.current.sides[-1].append(piece)
            elif text in LAYOUT:
                self.layout(piece, row[:index], row[index + 1 : index + 6])
            elif self.depth > 0 or (piece.crossed and text[0] == NOTE and not _conjoins(row)):
                self.extend(piece)
            else:
                self.piece(piece, row[index + 1].text if index + 1 < len(row) else "")

    def join(self, row: list[Glyph]) -> None:
        """Decide whether a row goes on with the main chain."""
        first = next(piece.text for piece in row if piece.text not in LAYOUT)
        states = states_something(row)
        if self.braces or first in ARROWS or first[0] == NOTE:
            return
        if first in RELATIONS:
            self.current, self.depth = self.main, 0
            rivals = [chain for chain in self.beside if chain.relations and chain.link is Junction.NONE]
            if any(chain.column <= 1 for chain in rivals) or self.main.link is Junction.CONDITION:
                self.main.doubtful.add(len(self.main.relations))
        elif self.current.unfinished or (self.depth > 0 and not states):
            pass
        elif first in OPERATORS and (first != "-" or not states or row[0].text in LAYOUT or self.one_formula):
            self.current = self.main
        elif not states and not self.stopped and self.current is self.main:
            if not self.one_formula:
                self.main.doubtful.add(len(self.main.relations))
        else:
            self.start(Junction.ROW)

    def layout(self, piece: Glyph, before: list[Glyph], after: list[Glyph]) -> None:
        self.column += piece.text == "&"
        following = next((other.text for other in after if other.text not in LAYOUT), "")
        if following in RELATIONS and piece.text == "&":
            self.depth = 0
            for chain in self.beside:
                if chain.row < self.rows and chain.relations and 0 <= self.column - chain.column <= 1:
                    self.current = chain
        elif (
            self.depth <= 0
            and following not in RELATIONS
            and (following not in OPERATORS or (following == "-" and self.column > 1))
            and not self.current.unfinished
            and any(other.text not in LAYOUT for other in before)
        ):
            self.aside()

    def aside(self) -> None:
        self.start(Junction.CONDITION if self.current.link is Junction.CONDITION else Junction.NONE)

    def extend(self, piece: Glyph) -> None:
        self.depth = max(0, self.depth + (piece.text in CLOSER) - (piece.text in CLOSERS))
        self.current.sides[-1].append(piece)

    def piece(self, piece: Glyph, following: str) -> None:
        text, chain = piece.text, self.current
        side = chain.sides[-1]
        if text in RELATIONS:
            if chain.relations and not side:  # a relation repeated after the line break
                chain.relations.pop()
                chain.sides.pop()
            chain.relations.append(piece)
            chain.sides.append([])
        elif text == CITED:
            chain.explained.add(len(chain.relations) - 1)
        elif text in ARROWS:
            self.start(Junction.IMPLIES)
        elif text == "," and side and side[-1].text.isdigit() and following.isdigit():
            self.extend(piece)  # in a number, or a list of numbers
        elif text in (",", ";", ":") or (text == "." and not following.isdigit()):
            self.stopped = True
            self.aside()
        elif text[0] == NOTE:
            self.remark(piece, following)
        elif text in OPERATORS and side and side[-1].text == text and side[-1].line < piece.line:
            pass  # an operator repeated after the line break
        elif text == "(" and not side and chain is not self.main and not chain.relations:
            self.current.link = Junction.CONDITION
        elif text != ")" or chain.link is not Junction.CONDITION:
            self.extend(piece)

    def remark(self, piece: Glyph, following: str) -> None:
        word = piece.text[1:].split()[0]
        chain = self.current
        if word not in notation.CONNECTIVES:
            opens = not chain.sides[-1] and not chain.relations and following in RELATIONS | {"&"}
            if chain.unfinished or (opens and chain is self.main):
                self.extend(piece._replace(text="@" + piece.text[1:]))
                return
            if chain.sides[-1]:  # a unit, perhaps, or a factor named in words
                chain.doubtful.add(len(chain.relations))
        self.main.remark += tuple(piece.text[1:].split())
        if not following and piece.text[1:] in _DEFINING_WORDS:  # it ends the row, and leads to the next
            self.words = (word,)
        if word in ("and", "or"):
            self.aside()
            if word == "or" and self.main.conditions and self.main.conditions[-1] is self.current:
                self.main.conditions.pop()  # an alternative is no condition
        elif word in notation.CONSEQUENCE_WORDS:
            self.start(Junction.NONE)
        else:
            self.main.explained.add(len(self.main.relations) - 1)
            self.start(Junction.CONDITION)

"""The last resort of a document: notation that is not understood, but whose extent is clear.

It becomes an unknown function, named by its spelling, of the parts that can be read and of the letters
of the rest. So the algebra in it and around it can be checked, and two spellings are two unknowns.
"""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.notation import BRA, CLOSER, CLOSERS, KET, SIGNS, is_letter
from workings.derivations.formulas.latex.tokens import BROKEN
from workings.derivations.formulas.latex.tree import Node, mul, symbol, unknown

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.parser import Parser

_GAP = "□"  # in a name, where an argument stands
_SEPARATORS = notation.RELATIONS | {",", ";", ":", "|", "&", "\\\\"}
_GROUPS = {"\\frac": 2, "\\binom": 2, "\\matrix": 1, "\\cases": 1, **dict.fromkeys(notation.ACCENTS, 1)}
_NO_OPERAND = SIGNS | CLOSERS | {"", "/", ","}
# What may change the meaning of a whole side: conditionals, TeX's inner commands, congruences, relations.
_UNBOUNDED = re.compile(
    r"\\(if.*|else|fi|only|at|not|overset|atop|n?exists|.?mod|pod|.*(@|arrow|harpoon|mapsto|s[ui][bmp]set|eq$).*"
    r"|n(sim|mid|less|gtr|cong|parallel)|models|[vV][dD]ash|set(to)?(height|width|depth))"
)


def is_bounded(texts: list[str]) -> bool:
    """Whether a side has nothing in it that leaves the extent of its parts in doubt."""
    if texts.count("(") + texts.count("[") != texts.count(")") + texts.count("]"):
        return False
    return not any(text == BROKEN or (text[0] == "\\" and _UNBOUNDED.fullmatch(text)) for text in set(texts))


def is_command(text: str) -> bool:
    """Whether a piece is a command that the grammar has no rule for, and that could begin a factor."""
    return text[:1] == "\\" and text[1:].isalpha() and text not in notation.GRAMMAR


class Spelling:
    """The name and the arguments of an unknown function, as they are gathered."""

    def __init__(self, parser: Parser) -> None:
        self.parser, self.name = parser, ""
        self.arguments: list[Node] = []

    def node(self) -> Node:
        """The function, applied."""
        return unknown(self.name, *self.arguments)

    def operand(self, node: Node) -> Spelling:
        """Add an argument."""
        self.name += _GAP
        self.arguments.append(node)
        return self

    def verbatim(self, start: int, end: int) -> Spelling:
        """Add a range as it is spelled, with its letters as arguments."""
        texts = self.parser.texts[start:end]
        spelled = "".join(f"{text} " if len(text) > 1 else text for text in texts).replace("@", "")
        self.name += re.sub(r"\{(\w)\}", r"\1", spelled)
        names = (text.lstrip("@") for text in dict.fromkeys(texts) if is_letter(text))
        words = notation.FUNCTIONS.keys() | notation.UNKNOWN_OPERATORS | {"d"}
        self.arguments += [symbol(name) for name in names if name not in words]
        return self

    def part(self, start: int, end: int, label: bool = False) -> Spelling:
        """Add a range as an argument if it can be read. In a label, 01 is no number and xy no product."""
        parser = self.parser
        if start == end or parser.texts[start:end] in (["\\vdots"], ["\\ddots"]):
            return self.verbatim(start, end)
        try:
            node = parser.between(start, end)
        except Unreadable:
            if not parser.lenient:
                raise
            return self.verbatim(start, end)
        plain = node.kind == "num" or (node.kind == "mul" and "add" not in node.kinds)
        listed = label and plain and end > start + 1
        return self.verbatim(start, end) if listed or "dots" in node.kinds else self.operand(node)

    def bracket(self) -> Spelling:
        """Consume a bracket, whose parts are what commas and the like separate."""
        parser = self.parser
        start, close = parser.at, parser.closing()
        label = parser.texts[start] in (KET, BRA, "⟨")
        marks = parser.find(start + 1, close, _SEPARATORS)
        bars = [place for place in marks if parser.texts[place] == "|"]
        if len(bars) % 2 == 0 and not label:
            marks = [place for place in marks if place not in bars]
        for before, after in pairwise([start, *marks, close]):
            self.name += parser.texts[before]
            self.part(before + 1, after, label)
        self.name += parser.texts[close]
        parser.at = close + 1
        return self

    def word(self) -> Spelling:
        """Consume a piece, as a part of the name."""
        self.name += self.parser.take().lstrip('@\\"')
        return self

    def scripts(self) -> Spelling:
        """Consume subscripts and superscripts."""
        parser, start = self.parser, self.parser.at
        while parser.peek() in ("_", "^"):
            parser.at += 1
            while parser.peek() in notation.ACCENTS:
                parser.at += 1
            parser.extent()
        return self.verbatim(start, parser.at)

    def rest_of_term(self) -> Spelling:
        """Consume what an operator acts on."""
        sign = [Node("neg", (mul(),))] * self.parser.accept("-")
        return self.operand(mul(*sign, *self.parser.factors()))


def factor(parser: Parser) -> Node | None:
    """The factor that comes next and was not understood, or None if it is not clear where it ends."""
    start, text, spelling = parser.at, parser.peek(), Spelling(parser)
    if text in CLOSER:
        spelling.bracket()
    elif text in _GROUPS:
        spelling.word()
        for _ in range(_GROUPS[text]):
            _ = spelling.bracket() if parser.peek() == "{" else spelling.verbatim(*parser.extent())
    elif text in ("∂", "\\nabla"):
        return spelling.word().scripts().operand(parser.factor()).node()
    elif text in notation.LARGE_OPERATORS or text[1:] in notation.FUNCTIONS or is_command(text):
        return operator(parser)
    elif is_letter(text):
        spelling.verbatim(*parser.extent()).scripts()
        return spelling.bracket().node() if parser.peek() in notation.BRACKETS else None
    else:
        return None
    if _lacks_operand(parser, start) and parser.starts_factor():
        spelling.rest_of_term()
    return spelling.node()


def _lacks_operand(parser: Parser, start: int) -> bool:
    """Whether what was just passed holds a ∇ or a ∂ that acts on what follows it all."""
    for place in range(start, parser.at):
        if parser.texts[place] in ("∂", "\\nabla", "d", "@d", "δ"):
            after = place + 1
            while after < parser.at - 1 and parser.texts[after] in ("_", "^"):
                after = parser.partner.get(after + 1, after + 1) + 1
            on_top = parser.texts[place - 2 : place] == ["\\frac", "{"]
            is_operator = on_top or parser.texts[place] in ("∂", "\\nabla")
            if is_operator and after < parser.at and parser.texts[after] in _NO_OPERAND:
                return True
    return False


def operator(parser: Parser) -> Node:
    """A command with its arguments in braces, or an operator with its scripts and what it acts on."""
    text, spelling = parser.peek(), Spelling(parser).word()
    if text == "@arg" and parser.peek() in ("@min", "@max"):
        spelling.word()
    is_large = text in notation.LARGE_OPERATORS
    if is_command(text) and not is_large and parser.peek() in ("{", "["):
        while parser.peek() == "{" or (parser.peek() == "[" and not spelling.arguments):
            spelling.bracket()
        return spelling.node()
    ranged = is_large or parser.peek() == "_"
    spelling.scripts()
    if parser.peek() in notation.BRACKETS and not ranged:
        return spelling.bracket().node()
    if is_command(text) and not is_large and not parser.starts_factor():
        return spelling.node()
    return spelling.rest_of_term().node()


def marked(parser: Parser, base: Node, start: int) -> Node:
    """`base` with the script or other mark that runs from `start` to here."""
    return Spelling(parser).operand(base).verbatim(start, parser.at).node()

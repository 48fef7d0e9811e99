"""What a referee sees in a formula without calculating."""

import re

from workings.derivations.formulas.latex.cleaning import Glyph
from workings.derivations.formulas.latex.notation import BOLD, RELATIONS
from workings.derivations.formulas.latex.tree import Node, base_of, has_unknown_notation, nodes_of
from workings.verify.documents.source.passages import Passage


def surplus(pieces: list[Glyph]) -> int:
    """How many more round brackets open than close."""
    return sum((piece.text == "(") - (piece.text == ")") for piece in pieces)


def unpaired(pieces: list[Glyph]) -> bool:
    """Whether a round bracket has no partner. That of (0, 1], ⟨a, b) or |a) is of another kind."""
    texts = [piece.text for piece in pieces]
    others = (("\\{", "\\}"), ("⟨", "⟩"), ("[", "]"))
    if not surplus(pieces) or any(texts.count(a) != texts.count(b) for a, b in others):
        return False
    if "(" in texts:
        return ")" in texts or texts.count("|") % 2 == 0
    numbering = RELATIONS.isdisjoint(texts[: texts.index(")")])  # a) x = 1
    return not numbering and texts.count("|") % 2 == 0


def symmetrises(pieces: list[Glyph]) -> bool:
    """Whether round brackets open in one script and close in another, as around a tensor's indices."""
    typed = "".join(piece.text for piece in pieces)
    surpluses = {script.count("(") - script.count(")") for script in re.findall(r"[_^]\{([^{}]*)\}", typed)}
    return {1, -1} <= surpluses


def is_balanced_as_typed(passage: Passage) -> bool:
    """Whether the lines of a display have as many of ( as of ), before any macro is expanded."""
    last = max([passage.opener.line, *(row.end_line for row in passage.rows)])
    typed = "".join(passage.opener.source.text.split("\n")[passage.opener.line - 1 : last])
    return typed.count("(") == typed.count(")")


def idle_index(side: Node, other: Node) -> tuple[str, str] | None:
    """The index of a sum whose terms lack it, and one that they have instead, which nothing else has."""
    bound = {node.args[1].text for node in nodes_of(side) if node.kind in ("sum", "prod")}
    for node in nodes_of(side):
        if node.kind not in ("sum", "prod") or node.args[0].mentions(node.args[1].text):
            continue
        if len(node.args[1].text.rstrip("'").removeprefix(BOLD)) > 1 or has_unknown_notation(node):
            continue  # it may run over several indices at once
        letters = {base_of(part) for part in nodes_of(node.args[0]) if part.kind == "sym"}
        if node.args[1].text.removeprefix(BOLD) in letters:
            continue  # a sum over a vector, whose terms have its entries
        items = (item for part in nodes_of(node.args[0]) if part.kind == "sym" for item in part.args[1:])
        for item in items:
            if item.text in bound and side.mentions(item.text) and not other.mentions(item.text):
                return node.args[1].text, item.text
    return None

"""Tokens, nested by their braces."""

from typing import NamedTuple

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.tokens import Token
from workings.derivations.formulas.latex.tree import MAX_DEPTH

MAX_TOKENS = 20_000


class Group(NamedTuple):
    """What stands between a pair of braces."""

    items: "list[Token | Group]"
    line: int
    text: str = "{"


Item = Token | Group


def nested(tokens: list[Token]) -> list[Item]:
    """Tokens whose braces balance, with each pair of braces as a group."""
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"it is longer than the limit of {MAX_TOKENS} tokens")
    stack: list[list[Item]] = [[]]
    for token in tokens:
        if token.text == "{":
            stack.append([])
            stack[-2].append(Group(stack[-1], token.line))
            if len(stack) > MAX_DEPTH:
                raise Unreadable(f"it is nested past the limit of {MAX_DEPTH} levels")
        elif token.text == "}":
            stack.pop()
        else:
            stack[-1].append(token)
    return stack[0]


def plain_text(items: list[Item]) -> str:
    """Items as text, without their braces."""
    return "".join(plain_text(item.items) if isinstance(item, Group) else item.text for item in items)

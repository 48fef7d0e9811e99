"""A dx outside any integral or derivative is one symbol, and d(…) is a sum over such symbols."""

from collections.abc import Iterable
from itertools import pairwise

from workings.derivations.formulas.latex.calculus import ITALIC_D, UPRIGHT_D
from workings.derivations.formulas.latex.notation import BOLD
from workings.derivations.formulas.latex.tree import Node, add, base_of, mul, symbol

_MARKS = (ITALIC_D, UPRIGHT_D)


def varied_in(trees: Iterable[Node], d_is_named: bool) -> tuple[Node, ...]:
    """The letters whose differentials a chain has. It has none if its d may be a number."""
    nodes = [node for tree in trees if any(d.text in tree.free for d in _MARKS) for node in tree.walk()]
    pairs = (pair for node in nodes if node.kind == "mul" for pair in pairwise(node.args))
    marked = [it for mark, it in pairs if mark in _MARKS and it.free and it not in _MARKS]
    if len(marked) < sum(node in _MARKS for node in nodes):
        return ()
    if any(it.kind == "pow" for it in marked):
        return ()  # dx² is (dx)² to some, and d(x²) to others
    shifted = any(not term.free for it in marked if it.kind == "add" for term in it.args)  # d(n - 1)
    if UPRIGHT_D not in nodes and (d_is_named or shifted or len(set(marked)) < 2):
        return ()
    letters = tuple(dict.fromkeys(it for it in marked if it.kind == "sym"))
    return letters if all(differential_of(it, letters) for it in marked) else ()


def change_in(letter: Node) -> Node:
    """The symbol dx for x."""
    bold = BOLD * base_of(letter).startswith(BOLD)
    return symbol(f"{bold}d{base_of(letter).removeprefix(BOLD)}", letter.args[1:])


def differential_of(body: Node, varied: tuple[Node, ...]) -> Node | None:
    """The differential of a letter or a formula, in which only some letters vary. None if none does."""
    if body.kind == "sym" and body in varied:
        return change_in(body)
    terms = [mul(Node("deriv", (body, x)), change_in(x)) for x in varied if x.text in body.free]
    return add(*terms) if terms else None


def with_differentials(node: Node, varied: tuple[Node, ...]) -> Node:
    """The tree with each d and the factor after it made one."""
    if node.kind == "sym" or not varied:
        return node
    args: list[Node] = []
    for arg in node.args:
        if node.kind == "mul" and args and args[-1] in _MARKS and (whole := differential_of(arg, varied)):
            args[-1] = whole
        else:
            args.append(with_differentials(arg, varied))
    return mul(*args) if node.kind == "mul" else node.with_args(args)

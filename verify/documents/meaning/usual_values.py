"""What some notation means wherever it is used, so that no document defines it."""

from collections.abc import Sequence

from workings.derivations.formulas.latex.calculus import UNSTATED
from workings.derivations.formulas.latex.notation import BOLD
from workings.derivations.formulas.latex.tree import (
    EULER,
    INFINITY,
    ZERO,
    Node,
    add,
    base_of,
    function,
    mul,
    neg,
    nodes_of,
    power,
    symbol,
)
from workings.verify.documents.meaning.guessed_shapes import is_capital, is_operator
from workings.verify.documents.meaning.probability import laws_in

_ANGLED, _BARRED = "⟨⟩", "‖‖_"  # the start of the name of an inner product, and of a norm


def usual_values(trees: Sequence[Node]) -> dict[Node, Node]:
    """The parts of some trees that have such a meaning, each with it."""
    found = laws_in(trees) | _inner_products(trees) | _laplace_transforms(trees)
    if any("sum" in tree.kinds for tree in trees):
        found |= _set_sizes(trees) | _entries(trees) | _count_of_terms(trees)
    return found


def _of_kind(kind: str, trees: Sequence[Node]) -> list[Node]:
    nodes = (node for tree in trees if kind in tree.kinds for node in nodes_of(tree))
    return [node for node in nodes if kind == (node.text if node.kind == "fn" else node.kind)]


def commutators(trees: Sequence[Node]) -> dict[Node, Node]:
    """AB - BA for each [A, B] whose letters have the look of operators."""
    pairs = _of_kind("matrix", trees)
    if any(node.text != "2" or len(node.args) != 2 for node in pairs):
        return {}  # beside a matrix, it is a row
    return {
        pair: add(mul(*pair.args), neg(mul(*pair.args[::-1])))
        for pair in pairs
        if all(any(map(is_operator, nodes_of(part))) for part in pair.args)
    }


def _inner_products(trees: Sequence[Node]) -> dict[Node, Node]:
    """The dot product and its norm stand for those of any one space."""
    calls = _of_kind("apply", trees)
    products = [call for call in calls if call.args[0].text.startswith(_ANGLED) and call.text == ","]
    spaces = {call.args[0].text.removeprefix(_ANGLED) for call in products}
    if len(spaces) != 1:
        return {}
    norm = _BARRED + spaces.pop()
    norms = {call: function("norm", call.args[1]) for call in calls if call.args[0].text == norm}
    return norms | {call: mul(function("transpose", call.args[1]), call.args[2]) for call in products}


def _set_sizes(trees: Sequence[Node]) -> dict[Node, Node]:
    """|S| beside a sum over S, whose members only serve as subscripts."""
    if any(node.args[1].text in node.args[0].free for node in _of_kind("sum", trees)):
        return {}
    sizes = {node: symbol(f"the size of {node.args[0].text}") for node in _of_kind("abs", trees)}
    return {node: size for node, size in sizes.items() if any(size.text in tree.free for tree in trees)}


def _laplace_transforms(trees: Sequence[Node]) -> dict[Node, Node]:
    """ℒ of a formula in t, in a step that has an s."""
    s, t = symbol("s"), symbol("t")
    calls = (it for it in _of_kind("apply", trees) if it.args[0].text == "script L" and len(it.args) == 2)
    return {
        call: Node("int", (mul(call.args[1], power(EULER, neg(mul(s, t)))), t, ZERO, INFINITY))
        for call in calls
        if t.text in call.free and s.text not in call.free and any(s.text in tree.free for tree in trees)
    }


def _entries(trees: Sequence[Node]) -> dict[Node, Node]:
    """yᵢ and Xᵢⱼ in a sum, where the other side has a bold y or X."""
    indices = {node.args[1] for node in _of_kind("sum", trees)}
    found = {}
    for tree, other in (trees, trees[::-1]):
        for node in (node for node in nodes_of(tree) if node.kind == "sym" and node.args):
            whole = symbol(BOLD + base_of(node))
            fits = len(node.args) == 2 + is_capital(node) and indices.issuperset(node.args[1:])
            if fits and whole.text in other.free:
                found[node] = Node("element", (whole, *node.args[1:]))
    return found


def _count_of_terms(trees: Sequence[Node]) -> dict[Node, Node]:
    """The n that only one side has, beside sums over one index that state no limits."""
    sums, counts = _of_kind("sum", trees), (trees[0].free ^ trees[1].free) & set("nN")
    if len(counts) != 1 or len({node.args[1:] for node in sums}) != 1 or sums[0].args[3] != UNSTATED:
        return {}
    return {UNSTATED: symbol(min(counts))}

"""What some notation means wherever it is used, so that no document defines it."""

from collections.abc import Sequence

from workings.derivations.formulas.latex.tree import Node, add, function, mul, neg, nodes_of, symbol
from workings.verify.documents.meaning.guessed_shapes import is_operator
from workings.verify.documents.meaning.probability import laws_in

_ANGLED, _BARRED = "⟨⟩", "‖‖_"  # the start of the name of an inner product, and of a norm


def usual_values(trees: Sequence[Node]) -> dict[Node, Node]:
    """The parts of some trees that have such a meaning, each with it."""
    return laws_in(trees) | _inner_products(trees) | _set_sizes(trees)


def _of_kind(kind: str, trees: Sequence[Node]) -> list[Node]:
    nodes = (node for tree in trees if kind in tree.kinds for node in nodes_of(tree))
    return [node for node in nodes if kind == (node.text if node.kind == "fn" else node.kind)]


def commutators(trees: Sequence[Node]) -> dict[Node, Node]:
    """AB - BA for each [A, B] whose letters have the look of operators."""
    pairs = (node for node in _of_kind("matrix", trees) if node.text == "2" and len(node.args) == 2)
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

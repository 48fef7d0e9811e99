"""Guess which symbols are vectors and matrices, from where the document transposes them."""

from collections.abc import Iterator, Sequence

from workings.derivations.formulas.latex.notation import ARROW, BOLD, DOT, HAT
from workings.derivations.formulas.latex.tree import ONE, Node, base_of, function, neg, nodes_of

MATRIX_OPERATIONS = frozenset({"transpose", "trace", "det", "norm"})
DIMENSION_LETTERS = frozenset("npkdmvND")


def is_capital(node: Node) -> bool:
    """Whether a symbol is one capital letter, with whatever decoration."""
    letters = [character for character in base_of(node).removeprefix(BOLD) if character.isalpha()]
    return len(letters) == 1 and letters[0].isupper()


def is_marked(node: Node) -> bool:
    """Whether a symbol is bold or has an arrow."""
    return node.kind == "sym" and (BOLD in node.text or ARROW in base_of(node))


def is_operator(node: Node) -> bool:
    """Whether a symbol has a hat, or is a capital that is not bold, as a block of a matrix is."""
    return node.kind == "sym" and not is_marked(node) and (is_capital(node) or HAT in base_of(node))


def letter_of(node: Node) -> Node:
    """A name without its arguments."""
    return node.args[0] if node.kind == "apply" else node


def _terms(node: Node) -> Iterator[Node]:
    """The symbols that have as many columns as `node`: the last factor of each term."""
    if node.kind in ("sym", "apply"):
        yield letter_of(node)
    elif node.kind in ("add", "neg", "mean"):
        for arg in node.args:
            yield from _terms(arg)
    elif node.kind in ("mul", "div", "sum"):
        yield from _terms(node.args[-1 if node.kind == "mul" else 0])


def needs_oblongs(trees: Sequence[Node]) -> bool:
    """Whether XᵀX or the like is inverted. For a square X, too much would cancel."""
    nodes = (node for tree in trees if "transpose" in tree.kinds for node in nodes_of(tree))
    inverted = (node.args[0] for node in nodes if node.kind == "pow" and node.args[1] == neg(ONE))
    ends = ((part.args[0], part.args[-1]) for part in inverted if part.kind == "mul")
    return any(
        is_capital(a) and b == function("transpose", a) for pair in ends for a, b in (pair, pair[::-1])
    )


def transposed_in(tree: Node) -> set[str]:
    """The symbols that a tree transposes by themselves."""
    nodes = nodes_of(tree) if "transpose" in tree.kinds else ()
    return {it.args[0].text for it in nodes if it.text == "transpose" and it.args[0].kind == "sym"}


def vectors_in(tree: Node) -> set[str]:
    """The letters that a tree shows to be vectors."""
    found = set()
    for node in nodes_of(tree):
        if node.kind == "fn" and node.text in ("transpose", "norm"):
            terms = list(_terms(node.args[0]))
            if any(not is_capital(term) for term in terms):
                found |= {base_of(term) for term in terms}
    return found


def shapes_of(
    trees: Sequence[Node], vector_letters: set[str], operators: bool
) -> tuple[set[Node], set[Node], set[Node]]:
    """The vectors, the matrices, and those of them that are never transposed. Operators are matrices."""
    nodes = [node for tree in trees for node in nodes_of(tree)]
    transposed = {letter_of(node.args[0]) for node in nodes if (node.kind, node.text) == ("fn", "transpose")}
    heads = {node.args[0] for node in nodes if node.kind == "apply"}
    turned = {base_of(node).replace(DOT, "") for node in transposed if node.kind == "sym"}
    scalars = {head for head in heads if not is_marked(head) and base_of(head).replace(DOT, "") not in turned}
    for node in nodes:
        counts = node.args[1:] if node.kind in ("pow", "div", "sum", "prod") else ()
        scalars.update(
            part
            for count in counts
            if count.kinds.isdisjoint((*MATRIX_OPERATIONS, "abs"))
            for part in nodes_of(count)
        )
    letters = vector_letters.union(*map(vectors_in, trees))
    symbols = {node for node in nodes if node.kind == "sym"} - scalars
    if operators:
        return set(), {node for node in nodes if is_operator(node)} - heads, set()
    vectors = {
        node for node in symbols if base_of(node) in letters or (is_marked(node) and not is_capital(node))
    }
    matrices = {node for node in symbols - vectors if is_capital(node)}
    if any(map(is_marked, matrices)):  # an author who sets matrices in bold sets all of them so
        matrices = {node for node in matrices if is_marked(node) or node in transposed}
    return vectors, matrices, matrices - transposed

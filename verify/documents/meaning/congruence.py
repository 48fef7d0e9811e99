"""Two sides that differ only inside one sum, integral or the like are equal if what stands there is."""

from workings.derivations.formulas.latex.tree import Node

Pair = tuple[Node, Node]

LINEAR = frozenset({"sum", "int", "antideriv", "lim", "mean"})
_OPERATORS = LINEAR | {"prod", "extremum"}


def inside(trees: Pair) -> tuple[Pair, frozenset[str]] | None:
    """What the innermost shared operator holds on each side, and the kinds of node around that."""
    (left, right), around, found = trees, set[str](), None
    while not left.kinds.isdisjoint(_OPERATORS) and left.kind not in ("deriv", "at"):
        if (left.kind, left.text, len(left.args)) != (right.kind, right.text, len(right.args)):
            break
        unlike = [(a, b) for a, b in zip(left.args, right.args, strict=True) if a != b]
        if len(unlike) != 1 or (left.kind in _OPERATORS and left.args[0] == right.args[0]):
            break
        around.add(left.kind)
        if left.kind in _OPERATORS:
            found = unlike[0], frozenset(around)
        left, right = unlike[0]
    return found

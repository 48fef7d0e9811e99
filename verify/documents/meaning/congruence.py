"""Two sides that differ only inside one sum, integral or the like are equal if what stands there is."""

from collections.abc import Collection

from workings.derivations.formulas.latex.tree import ZERO, Node, add, base_of, nodes_of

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


def varying(node: Node, names: Collection[str] = ()) -> Node:
    """A tree without the terms that its derivatives remove. Besides the variable, `names` may vary."""
    if "deriv" not in node.kinds:
        return node
    args = [varying(arg, names) for arg in node.args]
    if node.kind == "deriv" and args[0].kind == "add":
        moving = (base_of(args[1]), *names)
        terms = [term for term in args[0].args if any(base_of(it) in moving for it in nodes_of(term))]
        args[0] = add(*terms or [ZERO])
    return node.with_args(args)

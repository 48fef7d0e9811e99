"""Put definitions into a step."""

from workings.verify.documents.grammar.tree import Node
from workings.verify.documents.meaning.context import Fact

Pair = tuple[Node, Node]
Uses = dict[Node, Fact]


def substituted(sides: Pair, uses: Uses) -> tuple[Pair, Uses]:
    """The sides with names given their values, and so on in those values; and the definitions that took."""
    taken: Uses = {}

    def replaced(node: Node, values: Uses, bound: frozenset[str]) -> Node:
        fact = values.get(node)
        if fact and not (node.kind == "sym" and node.text in bound):
            taken[node] = fact
            return replaced(
                fact.value, {name: other for name, other in values.items() if name != node}, bound
            )
        if node.kind == "sym" or not node.free or not values:
            return node
        if node.kind in ("deriv", "antideriv") and node.args[1] in values and node.args[1].text not in bound:
            variable = node.args[1]
            inside = replaced(node, values, bound | {variable.text})
            return Node("at", (inside, variable, replaced(variable, values, bound)))
        inner = bound.union(variable.text for variable in node.variables())
        args = []
        for place, arg in enumerate(node.args):
            fixed = place == 0 if node.kind == "apply" else node.binds_at(place)
            args.append(arg if fixed else replaced(arg, values, bound if place else inner))
        return node.with_args(args)

    left, right = (replaced(side, uses, frozenset()) for side in sides)
    return (left, right), taken

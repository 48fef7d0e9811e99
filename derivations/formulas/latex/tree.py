"""The tree of a formula. It keeps the author's order, and is converted before it is evaluated.

The kinds of node, with their arguments:

    num, unit                        the digits, or the unit's name, are the text
    sym (base, *subscripts)          the text is the full name; a plain symbol has no arguments
    add, mul (*operands); neg (a); div, pow (a, b); dots
    fn (*arguments)                  a known function, named by the text
    apply (head, *arguments)         an unknown function; the text holds the separators
    sum, prod, int, bracket (body, variable, lower, upper)
    lim (body, variable, target)     the text is the side approached from
    at (body, variable, value, ...)  the body, with variables set
    deriv, antideriv (body, variable)
    extremum (body, variable, condition)  the text is min, max, argmin or argmax
    matrix (*cells)                  the text is the number of columns, or "tuple"
    element (matrix, *indices)
    mean (a); cov (a, b)             the text names the law
    cases (value, condition, ...); rel (a, b); all (*conditions)
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from weakref import WeakValueDictionary

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.terms import subscripted

MAX_DEPTH = 100
UNKNOWN = "⟦"  # begins the name of notation whose meaning is not known
BINDERS = frozenset({"sum", "prod", "int", "bracket", "lim", "at", "extremum"})


class Node:
    """An immutable node, which knows its free names and the kinds of node below it.

    Equal nodes are one object, so that comparing and hashing them costs nothing.
    """

    __slots__ = ("__weakref__", "args", "depth", "free", "kind", "kinds", "size", "text")
    kind: str
    text: str
    args: tuple["Node", ...]
    free: frozenset[str]
    kinds: frozenset[str]
    size: int
    depth: int

    def __new__(cls, kind: str, args: Sequence["Node"] = (), text: str = "") -> "Node":
        key = kind, tuple(args), text
        if (node := _NODES.get(key)) is None:
            node = super().__new__(cls)
            node.kind, node.args, node.text = key
            node._measure()
            _NODES[key] = node
        return node

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Node, (self.kind, self.args, self.text)

    def _measure(self) -> None:
        kind, args, text = self.kind, self.args, self.text
        if kind == "sym":
            self.free, self.size, self.depth = frozenset((text,)), 1, 1
            self.kinds = _SUBSCRIPTED if args else _PLAIN
            return
        free, kinds, size, depth = _NONE, {text if kind == "fn" else kind}, 1, 0
        for arg in args:
            free |= arg.free
            kinds |= arg.kinds
            size += arg.size
            depth = max(depth, arg.depth)
        if kind in BINDERS:
            free = args[0].free.difference(variable.text for variable in self.variables())
            free = free.union(*(arg.free for arg in (args[2::2] if kind == "at" else args[2:])))
            free -= args[1].free if kind == "extremum" else _NONE
        if depth >= MAX_DEPTH:
            raise Unreadable(f"it is nested past the limit of {MAX_DEPTH} levels")
        self.free, self.kinds, self.size, self.depth = free, frozenset(kinds), size, depth + 1

    def __repr__(self) -> str:
        if self.kind in ("sym", "num"):
            return self.text
        return f"{self.kind}{self.text and f'[{self.text}]'}({', '.join(map(repr, self.args))})"

    def variables(self) -> tuple["Node", ...]:
        """The symbols that this node binds in its body."""
        if self.kind == "at":
            return self.args[1::2]
        return self.args[1:2] if self.kind in BINDERS else ()

    def binds_at(self, place: int) -> bool:
        """Whether the argument at `place` is a variable that this node binds."""
        return place % 2 == 1 if self.kind == "at" else place == 1 and self.kind in BINDERS

    def with_args(self, args: Sequence["Node"]) -> "Node":
        """This node over other arguments."""
        if all(new is old for new, old in zip(args, self.args, strict=True)):
            return self
        return symbol(args[0].text, args[1:]) if self.kind == "sym" else Node(self.kind, args, self.text)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, subscripts left out."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.kind != "sym":
                stack += node.args[::-1]

    def mentions(self, name: str) -> bool:
        """Whether a name is free here, even if only in a subscript."""
        if name in self.free:
            return True
        if "subscript" not in self.kinds:
            return False
        shadowed = any(variable.text == name for variable in self.variables())
        return any(arg.mentions(name) for arg in self.args[2 if shadowed else self.kind == "sym" :])


_NODES: WeakValueDictionary[object, Node] = WeakValueDictionary()
_NONE: frozenset[str] = frozenset()
_PLAIN, _SUBSCRIPTED = frozenset({"sym"}), frozenset({"sym", "subscript"})


@lru_cache(maxsize=4096)
def nodes_of(tree: Node) -> dict[Node, None]:
    """The distinct nodes of a tree, in order."""
    return dict.fromkeys(tree.walk())


def symbol(base: str, subscripts: Sequence[Node] = ()) -> Node:
    """A symbol, such as x or x_{i,j}."""
    return _symbol(base, tuple(subscripts))


@lru_cache(maxsize=4096)
def _symbol(base: str, subscripts: tuple[Node, ...]) -> Node:
    if not subscripts:
        return Node("sym", text=base)
    return Node("sym", (symbol(base), *subscripts), subscripted(base, list(map(_spelled, subscripts))))


def _spelled(node: Node) -> str:
    parts = [_spelled(arg) for arg in node.args] if node.kind != "sym" else []
    if node.kind == "add":
        return "+".join(parts).replace("+-", "-")
    if node.kind in ("mul", "div", "neg"):
        return {"mul": " ".join(parts), "div": "/".join(parts), "neg": f"-{parts[0]}"}[node.kind]
    return repr(node)


def base_of(node: Node) -> str:
    """A symbol's name without its subscripts."""
    return node.args[0].text if node.args else node.text


def number(value: object) -> Node:
    """A number, from its digits."""
    return Node("num", text=str(value))


def add(*terms: Node) -> Node:
    """A sum of terms."""
    return terms[0] if len(terms) == 1 else Node("add", terms)


def mul(*factors: Node) -> Node:
    """A product of factors; 1 if there is none."""
    return Node("mul", factors) if len(factors) > 1 else factors[0] if factors else ONE


def neg(node: Node) -> Node:
    """The opposite."""
    return node.args[0] if node.kind == "neg" else Node("neg", (node,))


def div(top: Node, bottom: Node) -> Node:
    """A quotient."""
    return Node("div", (top, bottom))


def power(base: Node, exponent: Node) -> Node:
    """A power."""
    return Node("pow", (base, exponent))


def function(name: str, *arguments: Node) -> Node:
    """A known function or constant."""
    return Node("fn", arguments, name)


def unknown(spelling: str, *arguments: Node) -> Node:
    """Notation whose meaning is not known, as an unknown function, or as a symbol if it has no parts."""
    plain = spelling.strip().replace("'", "′").replace("\u0307", "˙")  # these would make it a derivative
    name = symbol(f"{UNKNOWN}{plain}⟧")
    return Node("apply", (name, *arguments), "," * (len(arguments) - 1)) if arguments else name


def has_unknown_notation(node: Node) -> bool:
    """Whether a part of a tree was not understood, so that it may obey laws that no specimen does."""
    return any(name.startswith(UNKNOWN) for name in node.free)


def factors_of(node: Node) -> tuple[Node, ...]:
    """The factors of a product, or the node alone."""
    return node.args if node.kind == "mul" else (node,)


def swapped(node: Node, old: Node, new: Node) -> Node:
    """The tree with `new` for each `old`, but in the name of a symbol or a function."""
    if node == old:
        return new
    named = node.kind in ("sym", "apply")
    return node.with_args(
        [arg if named and not i else swapped(arg, old, new) for i, arg in enumerate(node.args)]
    )


ZERO, ONE, TWO = number(0), number(1), number(2)
INFINITY, PI, EULER = function("infinity"), function("pi"), function("e")
DOTS = Node("dots")

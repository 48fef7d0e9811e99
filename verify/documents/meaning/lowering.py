"""Give the notation of a step a model: sequences for x_i, concrete functions for f, a law for E.

The lowered tree holds only what the evaluators know.
"""

from collections.abc import Container, Sequence

from workings.verify.documents.evaluation.points import COUNT, DIMENSION_ONE, INDEX, SIGN, Range
from workings.verify.documents.grammar import notation
from workings.verify.documents.grammar.calculus import PARTIAL, UNSTATED, UPRIGHT_D
from workings.verify.documents.grammar.cursor import Reading
from workings.verify.documents.grammar.parser import PLUS_OR_MINUS
from workings.verify.documents.grammar.tree import (
    INFINITY,
    ONE,
    PI,
    ZERO,
    Node,
    Unreadable,
    add,
    base_of,
    div,
    function,
    mul,
    neg,
    nodes_of,
    number,
    symbol,
)
from workings.verify.documents.meaning import specimens
from workings.verify.documents.meaning.ellipses import without_dots
from workings.verify.documents.meaning.shapes import (
    DIMENSION_LETTERS,
    MATRIX_OPERATIONS,
    is_capital,
    is_marked,
)

OUTCOMES = 4  # of the small law over which E, Var and Cov are taken
INDEPENDENT = "the random variables as independent"
WHOLE_LETTERS = frozenset("ijklmnNK")
_ANTIDERIVATIVE_START = number(0.55)
_WHOLE_RANGES = {
    "the whole line": (neg(INFINITY), INFINITY),
    "x > 0": (ZERO, INFINITY),
    "0 < x < 1": (ZERO, ONE),
}
_NEEDS_MODEL = frozenset({"apply", "mean", "cov", "deriv", "antideriv", "unit", "sum", "prod", "at", "rel"})
_ARGUMENT = symbol("the argument")


def family(node: Node) -> str:
    """The name of the sequence that a symbol with subscripts may be a term of."""
    labels = "".join(item.text for item in node.args[1:] if _is_label(item))
    return f"{base_of(node)}{labels and f'_{labels}'}_"


def _is_label(item: Node) -> bool:
    return item.kind == "sym" and not item.args and len(item.text) > 1 and not item.text.startswith("the ")


def atoms(trees: Sequence[Node], model: "Model") -> list[set[str]]:
    """The unknowns of each tree: its symbols, sequences and functions."""
    found = []
    for tree in trees:
        tree = without_dots(tree)
        names = set() if tree.kinds.isdisjoint(("mean", "cov")) else {"an expectation"}
        for node in nodes_of(tree):
            if node.kind == "sym" and node.text in tree.free and node != UNSTATED:
                names |= model.unknowns(node)
        if UNSTATED.text in tree.free:  # it takes the limits that the other side states
            names |= {name for limit in model.limits.values() for name in limit.free}
        found.append(names)
    return found


class Model:
    """What the names in some trees stand for, under a reading."""

    def __init__(
        self, trees: Sequence[Node], reading: Reading, random: Container[str], matrix_topic: bool
    ) -> None:
        self.reading = reading
        self.ranges: dict[str, Range] = {PLUS_OR_MINUS.text: SIGN}
        self.families: set[str] = set()
        self.functions: dict[str, Node] = {}  # each unknown function that was used, at the symbols x, y, …
        self.limits: dict[Node, Node] = {}  # the upper limit of each index
        self._swaps: dict[Node, Node] = {}
        self._depends: dict[str, list[Node]] = {}
        self._lowered: dict[tuple[Node, bool], Node] = {}
        trees = [without_dots(tree) for tree in trees]
        self.kinds = frozenset().union(*(tree.kinds for tree in trees))
        self.free = frozenset().union(*(tree.free for tree in trees))
        self._nodes = [node for tree in trees for node in nodes_of(tree)]
        self._heads = {node.args[0] for node in self._of_kind("apply")}
        self._events = {node.args[1] for node in self._of_kind("apply") if node.text == "="}
        self._constants()
        self.matrices = self._linear_algebra(matrix_topic)
        self.whole_range = None  # of an integral without limits, unless it is an antiderivative
        for name, ends in _WHOLE_RANGES.items() if "antideriv" in self.kinds else ():
            if reading.takes(f"an integral without limits as over {name}"):
                self.whole_range = ends
        self._plain = not self._swaps and not self.kinds & _NEEDS_MODEL
        self._random: set[str] = set()
        if not self._plain:
            self._sequences()
            self._dependence()
            self._randomness(trees, random)
            self._inverted = {
                node.args[0].text.replace(notation.INVERSE, "").replace("'", "")
                for node in self._of_kind("apply")
                if notation.INVERSE in node.args[0].text
            }

    def unknowns(self, node: Node) -> set[str]:
        """The unknowns that a symbol stands for."""
        if self._events == {node}:
            return set()
        if node in self._swaps:
            return atoms([self._swaps[node]], self)[0]
        if node.args and family(node) in self.families:
            return {family(node)}
        plain = node.text.replace(notation.INVERSE, "")
        return {plain.replace("'", "") if node in self._heads else plain}

    def stored_names(self, node: Node) -> set[str]:
        """The names under which a symbol's values are drawn."""
        return {
            node.text,
            f"{node.text} in outcome ",
            *([family(node)] if node.args and family(node) in self.families else []),
        }

    @property
    def variables(self) -> set[str]:
        """The names that are summed, integrated or differentiated over."""
        return {
            node.args[1].text
            for node in self._of_kind("sum", "prod", "int", "antideriv", "deriv", "bracket", "lim")
        }

    @property
    def guessed(self) -> bool:
        """Whether the model rests on a guess at what a name is."""
        return bool(self._swaps or self._depends or self.families)

    def _of_kind(self, *kinds: str) -> list[Node]:
        return [node for node in self._nodes if node.kind in kinds] if self.kinds.intersection(kinds) else []

    def _constants(self) -> None:
        for letter in "ij":
            if letter in self.free and self.reading.takes(f"{letter} as the imaginary unit"):
                self._swaps[symbol(letter)] = function("i")
        periodic = "pi" in self.kinds and not self.kinds.isdisjoint(("sin", "cos", "tan", "e", "exp"))
        alternating = any(node.args[0] == neg(ONE) for node in self._of_kind("pow"))
        rounded = not self.kinds.isdisjoint(("floor", "ceiling"))
        letters = sorted(self.free & WHOLE_LETTERS - {node.text for node in self._swaps})
        if letters and (periodic or alternating or rounded):
            if alternating or self.reading.takes(f"{', '.join(letters)} as whole"):
                self.ranges |= dict.fromkeys(letters, COUNT)

    def _linear_algebra(self, matrix_topic: bool) -> bool:
        """Whether there are vectors or matrices. They are first tried with one row and one column."""
        symbols = [node for node in self._nodes if node.kind == "sym" and node not in self._heads]
        capitals = matrix_topic and any(map(is_capital, symbols))
        if not capitals and self.kinds.isdisjoint(MATRIX_OPERATIONS) and not any(map(is_marked, symbols)):
            return False
        self._swaps |= {node: function("identity") for node in symbols if base_of(node) in ("I", "bold I")}
        sizes = sorted(self.free & DIMENSION_LETTERS)
        if sizes and not self.kinds.isdisjoint(("trace", "det", "abs")):
            if self.reading.takes(f"{' and '.join(sizes)} as the dimension"):
                self.ranges |= dict.fromkeys(sizes, DIMENSION_ONE)
        return True

    def _sequences(self) -> None:
        series = self._of_kind("sum", "prod")
        indices = {node.args[1].text for node in series}
        indices |= {name.text for node in self._of_kind("at") if node.text for name in node.variables()}
        subscripted = [node for node in self._nodes if node.kind == "sym" and node.args]
        for node in subscripted:
            if any(item.mentions(index) for item in node.args[1:] for index in indices):
                self.families.add(family(node))
        for node in subscripted:
            if family(node) in self.families:
                for item in node.args[1:]:
                    self.ranges |= dict.fromkeys(item.free, INDEX)
        self.limits = {node.args[1]: node.args[3] for node in series if node.args[3] != UNSTATED}
        for end, allowed in ((2, INDEX), (3, COUNT)):
            for part in (part for node in series for part in node.args[end].walk() if part.kind == "sym"):
                self.ranges[family(part) if part.args and family(part) in self.families else part.text] = (
                    allowed
                )
        for node in self._nodes:
            if node.kind == "sym" and notation.BAR in node.text:
                self._mean_of_sequence(node, series)

    def _mean_of_sequence(self, node: Node, series: list[Node]) -> None:
        """Read a bar as the mean over the indices that it leaves out."""
        name = f"{base_of(node).replace(notation.BAR, '')}_"
        terms = (t for t in self._nodes if t.kind == "sym" and t.args and family(t) == name)
        term = max(
            terms, key=lambda t: (len(t.args), sum(i in self.limits for i in t.args[1:])), default=None
        )
        if term is None or name not in self.families or self.reading.takes(f"{node.text} as no mean"):
            return
        total, count = term, ONE
        for index in reversed([index for index in term.args[1:] if index not in node.args[1:]]):
            ends = next((other.args[1:] for other in series if other.args[1] == index), None)
            if ends is None:
                return
            total, count = Node("sum", (total, *ends)), Node("sum", (count, *ends))
        if total is not term:
            self._swaps[node] = div(total, count)

    def _dependence(self) -> None:
        """A symbol that is differentiated is a function of the variable, wherever it stands."""
        derivatives = self._of_kind("deriv")
        for node in derivatives:
            body, variable = node.args
            if body.kind == "sym" and body != variable and not (body.args and family(body) in self.families):
                known = self._depends.setdefault(body.text, [])
                known += [variable] * (variable not in known)
        variables = {node.args[1] for node in derivatives + self._of_kind("antideriv", "int")}
        heads = self._heads
        if len(variables) != 1:
            return
        (variable,) = variables
        for node in self._nodes:
            marks = node.text.count("'") + node.text.count(notation.DOT) if node.kind == "sym" else 0
            name = node.text.replace("'", "").replace(notation.DOT, "")
            if marks and node not in heads and node != variable and name != variable.text:
                self._depends.setdefault(name, [variable])
                swap = symbol(name)
                for _ in range(min(marks, 4)):
                    swap = Node("deriv", (swap, variable))
                self._swaps[node] = swap

    def _randomness(self, trees: Sequence[Node], declared: Container[str]) -> None:
        means = self._of_kind("mean", "cov")
        if not means:
            return
        if len({node.text for node in means} - {""}) > 1:
            raise Unreadable("it takes expectations under several laws")
        inside = {
            node for mean in means for node in nodes_of(mean) if node.kind == "sym" and node.text in mean.free
        }
        heads = self._heads
        outside = {name for tree in trees for name in _outside_means(tree)}
        hidden = {
            node for node in inside - heads if node.text not in outside and node.text not in self.ranges
        }
        likely = {
            n for n in hidden if base_of(n) in declared or n.text[0] in "XYZUVWεϵ" or "\u0302" in n.text
        }
        if likely and likely != hidden and not self.reading.takes("all that is only inside E as random"):
            hidden = likely
        self._random = {node.text for node in hidden}
        several = 1 < len(hidden) <= 3 and not any(
            family(node) in self.families for node in hidden if node.args
        )
        self._independent = several and self.reading.takes(INDEPENDENT)

    def lower(self, tree: Node) -> Node:
        """A tree in terms that the evaluators know."""
        tree = without_dots(tree)
        if UPRIGHT_D.text in tree.free or PARTIAL.text in tree.free:
            tree = _differentials(tree)
        if self._plain and not tree.kinds.isdisjoint(_NEEDS_MODEL):
            raise Unreadable("an edit brought in notation that has no model")
        return tree if self._plain else self._lower(tree, False)

    def _lower(self, node: Node, in_mean: bool) -> Node:
        if node.kind == "num":
            return node
        found = self._lowered.get((node, in_mean))
        if found is None:
            found = self._lowered[node, in_mean] = self._rule(node, in_mean)
        return found

    def _rule(self, node: Node, in_mean: bool) -> Node:
        kind = node.kind
        if kind == "sym":
            return self._symbol(node, in_mean)
        if kind == "apply":
            return self._application(node, in_mean)
        if kind in ("mean", "cov"):
            a, b = self._lower(node.args[0], True), self._lower(node.args[-1], True)
            if kind == "mean":
                return self._mean(a)
            return add(self._mean(mul(a, b)), neg(mul(self._mean(a), self._mean(b))))
        if kind == "unit":
            size = notation.UNITS[node.text]
            if size == 1 or self.reading.takes("units as labels"):
                return ONE
            return div(PI, number(180)) if node.text == "°" else number(size)
        if kind == "rel" and node.text == "?":
            raise Unreadable("only cases that inequalities tell apart are computed")
        args = [self._lower(arg, in_mean) for arg in node.args]
        for place, variable in enumerate(node.args):
            if node.binds_at(place) or (place == 1 and kind in ("deriv", "antideriv")):
                if args[place].kind not in ("sym", "entry" if kind == "deriv" else "sym"):
                    raise Unreadable(f"{variable.text} is both a variable and a function of another")
        if kind in ("sum", "prod") and args[3] == UNSTATED:
            args[3] = self._lower(self.limits.get(node.args[1], UNSTATED), in_mean)
        if kind == "antideriv":
            return Node("int", (*args, *(self.whole_range or (_ANTIDERIVATIVE_START, args[1]))))
        return node.with_args(args)

    def _outcome(self, name: str) -> Node:
        return symbol(f"the outcome of {name}" if self._independent else "the outcome")

    def _mean(self, body: Node) -> Node:
        for outcome in dict.fromkeys(self._outcome(name) for name in sorted(self._random)):
            body = div(Node("sum", (body, outcome, ONE, number(OUTCOMES))), number(OUTCOMES))
        return body

    def _indices(self, node: Node, in_mean: bool) -> list[Node]:
        if not node.args or family(node) not in self.families:
            return []
        items = [item for item in node.args[1:] if not _is_label(item)]
        if len(items) == 1 and len(items[0].text) == 2 and items[0].kind == "num":
            items = [number(digit) for digit in items[0].text]  # x_{12} among x_{ij}
        return [self._lower(item, in_mean) for item in items]

    def _symbol(self, node: Node, in_mean: bool) -> Node:
        if node in self._swaps:
            return self._lower(self._swaps[node], in_mean)
        if node.text in self._depends:
            return self._call(node.text, self._depends[node.text])
        indices = self._indices(node, in_mean)
        name = family(node) if indices else node.text
        if in_mean and node.text in self._random:
            return Node(
                "entry", (*indices, self._outcome(node.text)), name if indices else f"{name} in outcome "
            )
        return Node("entry", indices, name) if indices else node

    def _application(self, node: Node, in_mean: bool) -> Node:
        head, separators = node.args[0], node.text
        arguments = [self._lower(arg, in_mean) for arg in node.args[1:]]
        if separators == "=" and len(self._events) == 1:  # p(X = x) is p(x)
            separators, arguments = "", arguments[1:]
        indices = self._indices(head, in_mean)
        name = family(head) if indices else head.text
        order, name = name.count("'"), name.replace("'", "")
        if not order:
            return self._call(name + separators, arguments + indices)
        if len(arguments) != 1 or order > 4:
            raise Unreadable("a prime on a function of several arguments names no variable")
        body = self._call(name, [_ARGUMENT, *indices])
        for _ in range(order):
            body = Node("deriv", (body, _ARGUMENT))
        return Node("at", (body, _ARGUMENT, arguments[0]))

    def _call(self, name: str, arguments: list[Node]) -> Node:
        plain = name.replace(notation.INVERSE, "")
        if plain not in self.functions:
            self.functions[plain] = self._specimen(
                plain, [symbol(f"x{i + 1}") for i in range(len(arguments))]
            )
        if plain != name and len(arguments) == 1:
            return specimens.inverse_of_rising(plain, arguments[0])
        return self._specimen(name, arguments)

    def _specimen(self, name: str, arguments: list[Node]) -> Node:
        if name in self._inverted and len(arguments) == 1:
            return specimens.rising(name, arguments[0])
        return specimens.wave(name, arguments, decaying="infinity" in self.kinds)


def _outside_means(node: Node) -> frozenset[str]:
    if node.kinds.isdisjoint(("mean", "cov")):
        return node.free
    return frozenset() if node.kind in ("mean", "cov") else frozenset().union(*map(_outside_means, node.args))


def _differentials(node: Node) -> Node:
    """The tree with each dx that belongs to no integral as a symbol of its own."""
    if node.kind == "sym":
        if node in (UPRIGHT_D, PARTIAL):
            raise Unreadable("a differential stands alone")
        return node
    args = list(node.args)
    while node.kind == "mul" and UPRIGHT_D in args[:-1]:
        place = args.index(UPRIGHT_D)
        if args[place + 1].kind != "sym":
            raise Unreadable("the differential of an expression is not computed")
        args[place : place + 2] = [symbol(f"d{args[place + 1].text}")]
    args = [_differentials(arg) for arg in args]
    return mul(*args) if node.kind == "mul" else node.with_args(args)

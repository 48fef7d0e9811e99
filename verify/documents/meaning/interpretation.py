"""What the names in a step stand for: numbers, sequences, functions, random variables or matrices."""

from collections.abc import Container, Sequence

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.calculus import UNSTATED, USUAL_VARIABLES
from workings.derivations.formulas.latex.cursor import Reading
from workings.derivations.formulas.latex.ellipses import without_dots
from workings.derivations.formulas.latex.parser import PLUS_OR_MINUS
from workings.derivations.formulas.latex.tree import (
    INFINITY,
    ONE,
    ZERO,
    Node,
    base_of,
    div,
    function,
    neg,
    nodes_of,
    symbol,
)
from workings.derivations.formulas.sorts import COUNT, INDEX, SIGN, Scalar
from workings.derivations.formulas.terms import INVERSE
from workings.verify.documents.meaning.congruence import varying
from workings.verify.documents.meaning.guessed_shapes import (
    DIMENSION_LETTERS,
    MATRIX_OPERATIONS,
    is_capital,
    is_marked,
)
from workings.verify.documents.meaning.slopes import undotted

INDEPENDENT = "the random variables as independent"
IDENTITY = "I as the identity matrix"
IMAGINARY = "{} as the imaginary unit"
EXPECTATION = "an expectation"
WHOLE_LETTERS = frozenset("ijklmnNK")
_WHOLE_RANGES = {
    "the whole line": (neg(INFINITY), INFINITY),
    "x > 0": (ZERO, INFINITY),
    "0 < x < 1": (ZERO, ONE),
}
CONSTANTS = frozenset({"C", "c", "const", "constant"})
_MEANS = ("mean", "cov")


def is_label(item: Node) -> bool:
    """Whether a subscript is a word, and so no index."""
    return item.kind == "sym" and not item.args and len(item.text) > 1 and not item.text.startswith("the ")


def family(node: Node) -> str:
    """The name of the sequence that a symbol with subscripts may be a term of."""
    labels = "".join(item.text for item in node.args[1:] if is_label(item))
    return f"{base_of(node)}{labels and f'_{labels}'}_"


class Interpretation:
    """The meaning of the names in some trees, under a reading. `chain` has all the sides of their chain."""

    def __init__(
        self,
        trees: Sequence[Node],
        chain: Sequence[Node],
        reading: Reading,
        random: Container[str],
        matrix_topic: bool,
    ) -> None:
        written, trees = trees, [without_dots(tree) for tree in trees]
        self.reading = reading
        self.kinds = frozenset().union(*(tree.kinds for tree in (*written, *trees)))
        self.free = frozenset().union(*(tree.free for tree in trees))
        self.ranges: dict[str, Scalar] = {PLUS_OR_MINUS.text: SIGN}
        self.families: set[str] = set()
        self.limits: dict[Node, Node] = {}  # the upper limit of each index
        self.swaps: dict[Node, Node] = {}  # symbols that abbreviate something
        self.depends: dict[str, list[Node]] = {}  # symbols that are functions, with their variables
        self.identities: set[Node] = set()
        self.dimensions: list[str] = []  # the letters for the size of a matrix
        self.random: set[str] = set()
        self.independent = False
        self._nodes = [node for tree in trees for node in nodes_of(tree)]
        self.heads = {node.args[0] for node in self.of_kind("apply")}
        self.events = {node.args[1] for node in self.of_kind("apply") if node.text == "="}
        self.symbols = [node for node in self._nodes if node.kind == "sym"]
        self._constants()
        self.matrices = self._linear_algebra(matrix_topic)
        self._sequences()
        self._dependence()
        self._randomness(trees, random)
        self.whole_range: tuple[Node, Node] | None = None  # of an integral without limits
        self.constant_in: Node | None = None  # the variable of such an integral, if it is an antiderivative
        self._antiderivatives()
        self._constant_of_integration(trees, chain)

    def of_kind(self, *kinds: str) -> list[Node]:
        """The nodes of some kinds."""
        if self.kinds.isdisjoint(kinds):
            return []
        return [node for node in self._nodes if (node.text if node.kind == "fn" else node.kind) in kinds]

    def in_family(self, node: Node) -> bool:
        """Whether a symbol is a term of a sequence."""
        return bool(node.args and self.families) and family(node) in self.families

    def atoms(self, tree: Node) -> set[str]:
        """The unknowns of a tree: its symbols, sequences and functions."""
        tree = varying(without_dots(tree), self.depends)
        names = set() if tree.kinds.isdisjoint(_MEANS) else {EXPECTATION}
        for node in nodes_of(tree):
            if node.kind != "sym" or node.text not in tree.free or self.events == {node}:
                continue
            if node in self.identities:
                continue
            if node == UNSTATED:  # it takes the limits that the other side states
                names.update(*(limit.free for limit in self.limits.values() or (node,)))
            elif node in self.swaps:
                names |= self.atoms(self.swaps[node])
            else:
                name = family(node) if self.in_family(node) else node.text
                names.add(name.replace(INVERSE, "").replace("'", "") if node in self.heads else name)
        return names

    @property
    def variables(self) -> set[str]:
        """The names that are summed, integrated or differentiated over."""
        binders = self.of_kind("sum", "prod", "int", "antideriv", "deriv", "bracket", "lim")
        return {node.args[1].text for node in binders}

    @property
    def guessed(self) -> bool:
        """Whether the meaning rests on a guess at what a name is."""
        return bool(self.swaps or self.depends or self.families or self.matrices)

    def _constants(self) -> None:
        for letter in "ij":
            if letter in self.free and self.reading.takes(IMAGINARY.format(letter), False):
                self.swaps[symbol(letter)] = function("i")
        letters = sorted(self.free & WHOLE_LETTERS - {node.text for node in self.swaps})
        if not letters:
            return
        periodic = "pi" in self.kinds and not self.kinds.isdisjoint(("sin", "cos", "tan", "i"))
        rounded = not self.kinds.isdisjoint(("floor", "ceiling"))
        alternating = any(node.args[0] == neg(ONE) for node in self.of_kind("pow"))
        if alternating or (
            (periodic or rounded or self.swaps) and self.reading.takes(f"{', '.join(letters)} as whole")
        ):
            self.ranges |= dict.fromkeys(letters, COUNT)

    def _linear_algebra(self, matrix_topic: bool) -> bool:
        """Whether there are vectors or matrices. They are first tried with one row and one column."""
        symbols = [node for node in self.symbols if node not in self.heads]
        capitals = [node for node in symbols if is_capital(node)]
        if not matrix_topic and not (len(capitals) > 1 and "I" in self.free and self.reading.takes(IDENTITY)):
            capitals = []
        if not capitals and self.kinds.isdisjoint(MATRIX_OPERATIONS) and not any(map(is_marked, symbols)):
            return False
        self.identities = {node for node in symbols if base_of(node) in ("I", "bold I")}
        sizes = (
            [] if self.kinds.isdisjoint(("trace", "det", "abs")) else sorted(self.free & DIMENSION_LETTERS)
        )
        if sizes and self.reading.takes(f"{' and '.join(sizes)} as the dimension"):
            self.dimensions = sizes
        return True

    def _sequences(self) -> None:
        series = self.of_kind("sum", "prod")
        indices = {node.args[1].text for node in series}
        indices |= {name.text for node in self.of_kind("at") if node.text for name in node.variables()}
        if not indices:
            return
        # In the W of t_j, t is a sequence too.
        inner = [
            it for node in self.symbols for item in node.args[1:] for it in item.walk() if it.kind == "sym"
        ]
        for node in (*self.symbols, *inner):
            if any(item.mentions(index) for item in node.args[1:] for index in indices):
                self.families.add(family(node))
        for node in filter(self.in_family, (*self.symbols, *inner)):
            self.ranges |= {name: INDEX for item in node.args[1:] for name in item.free}
        counters = {family(node) for node in inner if self.in_family(node)}
        if any(node.args and family(node) in counters for node in self.symbols):
            raise Unreadable("a sequence serves both as an index and as a value")
        self.ranges |= dict.fromkeys(counters, INDEX)
        self.limits = {node.args[1]: node.args[3] for node in series if node.args[3] != UNSTATED}
        for end, allowed in ((2, INDEX), (3, COUNT)):
            parts = (part for node in series for part in node.args[end].walk() if part.kind == "sym")
            self.ranges |= {family(part) if self.in_family(part) else part.text: allowed for part in parts}
        for node in self.symbols:
            if notation.BAR in base_of(node):
                self._mean_of_sequence(node, series)

    def _mean_of_sequence(self, node: Node, series: list[Node]) -> None:
        """Read a bar as the mean over the indices that it leaves out."""
        name = f"{base_of(node).replace(notation.BAR, '')}_"
        terms = [term for term in self.symbols if term.args and family(term) == name]
        if not terms or name not in self.families or self.reading.takes(f"{node.text} as no mean", False):
            return
        term = max(terms, key=lambda term: (len(term.args), sum(i in self.limits for i in term.args[1:])))
        total, count = term, ONE
        for index in reversed([index for index in term.args[1:] if index not in node.args[1:]]):
            ends = next((other.args[1:] for other in series if other.args[1] == index), None)
            if ends is None:
                return
            total, count = Node("sum", (total, *ends)), Node("sum", (count, *ends))
        if total is not term and node not in nodes_of(total):
            self.swaps[node] = div(total, count)

    def _dependence(self) -> None:
        """A symbol that is differentiated is a function of the variable, wherever it stands."""
        derivatives = self.of_kind("deriv")
        for body, variable in (node.args for node in derivatives):
            if body.kind == "sym" and body != variable and not self.in_family(body):
                known = self.depends.setdefault(body.text, [])
                known += [variable] * (variable not in known)
        variables = {node.args[1] for node in derivatives + self.of_kind("antideriv", "int")}
        if len(variables) != 1:
            return
        (variable,) = variables
        ends = {part for node in self.of_kind("int") for end in node.args[2:] for part in nodes_of(end)}
        for node in (node for node in self.symbols if node not in ends):  # a limit b′ is no slope
            name = undotted(node.text)
            if name != node.text and node not in self.heads and variable.text not in (name, node.text):
                self.depends.setdefault(name, [variable])
                self.swaps[node] = symbol(name)
                for _ in range(min(len(node.text) - len(name), 4)):
                    self.swaps[node] = Node("deriv", (self.swaps[node], variable))

    def _randomness(self, trees: Sequence[Node], declared: Container[str]) -> None:
        """What stands outside an expectation is not random. Of the rest, capitals and errors surely are."""
        means = self.of_kind(*_MEANS)
        if not means:
            return
        if len({node.text for node in means} - {""}) > 1:
            raise Unreadable("it takes expectations under several laws")
        inside = {
            node for mean in means for node in nodes_of(mean) if node.kind == "sym" and node.text in mean.free
        }
        fixed = frozenset(self.ranges).union(
            self.dimensions, (node.text for node in self.identities), *map(_outside_means, trees)
        )
        hidden = {node for node in inside - self.heads if node.text not in fixed}
        likely = {
            n for n in hidden if base_of(n) in declared or n.text[0] in "XYZUVWεϵ" or notation.HAT in n.text
        }
        if likely and likely != hidden and not self.reading.takes("all that is only inside E as random"):
            hidden = likely
        self.random = {node.text for node in hidden}
        several = 1 < len(hidden) <= 3 and not any(map(self.in_family, hidden))
        # A covariance on the right would be 0, and any slip in it hidden.
        several &= all(node.kind != "cov" or node.args[0] == node.args[1] for node in nodes_of(trees[1]))
        self.independent = several and self.reading.takes(INDEPENDENT)

    def _antiderivatives(self) -> None:
        variables = {node.args[1] for node in self.of_kind("antideriv")}
        for name, ends in _WHOLE_RANGES.items() if variables else ():
            if self.reading.takes(f"an integral without limits as over {name}", plausible=False):
                self.whole_range = ends
        for node in self.of_kind("at") if variables else ():
            if node.args[1] in variables and node.args[0].kind == "antideriv":  # after a substitution
                inner = [part for part in node.args[2].walk() if part.kind == "sym"]
                variables = variables - {node.args[1]}
                variables = variables or set(sorted(inner, key=lambda part: part.text not in "xt")[:1])
        if len(variables) == 1 and not self.whole_range:
            self.constant_in = variables.pop()

    def _constant_of_integration(self, trees: Sequence[Node], chain: Sequence[Node]) -> None:
        """Once the integral sign is gone, the sides of its chain may still differ by a constant."""
        if "antideriv" in self.kinds:
            return
        integrals = (node for tree in chain if "antideriv" in tree.kinds for node in nodes_of(tree))
        variables = [node.args[1] for node in integrals if node.kind == "antideriv"]
        if any(is_constant_of_integration(tree.args[-1]) for tree in trees if tree.kind == "add"):
            arguments = (node.args[1:] for node in chain[0].walk() if node.kind == "apply")
            variables += [*next(arguments, ()), *map(symbol, USUAL_VARIABLES)]
        variable = next((node for node in variables if node.kind == "sym" and node.text in self.free), None)
        if variable and self.reading.takes("the sides as antiderivatives", plausible=False):
            self.constant_in = variable


def is_constant_of_integration(node: Node) -> bool:
    """Whether a symbol is written like one: C, C′, C₁ or const."""
    return node.kind == "sym" and base_of(node).rstrip("'") in ("C", "const", "constant")


def _outside_means(node: Node) -> frozenset[str]:
    if node.kinds.isdisjoint(_MEANS):
        return node.free
    return frozenset() if node.kind in _MEANS else frozenset().union(*map(_outside_means, node.args))

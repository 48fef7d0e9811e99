"""Rewrite a tree for the evaluators: sequences for x_i, sample functions for f, a law for E."""

from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.calculus import PARTIAL, UNSTATED, UPRIGHT_D
from workings.derivations.formulas.latex.derivatives import MAX_ORDER
from workings.derivations.formulas.latex.tree import (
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
    number,
    symbol,
)
from workings.derivations.formulas.latex.units import UNITS
from workings.verify.documents.meaning import specimens
from workings.verify.documents.meaning.ellipses import without_dots
from workings.verify.documents.meaning.model import Model, family, is_label

OUTCOMES = 4  # equally likely, in the law over which E, Var and Cov are taken
_ANTIDERIVATIVE_START = number(0.55)
_ARGUMENT = symbol("the argument")
_ANGLES = frozenset({"sin", "cos", "tan", "asin", "acos", "atan"})
_ABSTRACT = _ANGLES | frozenset(
    {"apply", "mean", "cov", "deriv", "antideriv", "unit", "sum", "prod", "rel", "int"}
)
_ARITHMETIC = frozenset({"sym", "subscript", "num", "add", "neg", "mul", "div"})


class Lowering:
    """Lowers trees under one model."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.functions: dict[str, Node] = {}  # the sample for each unknown function, of x1, x2, …
        self._lowered: dict[tuple[Node, bool], Node] = {}
        self._literal = not (model.swaps or model.depends or model.families)
        self._inverted = {_stem(head.text) for head in model.heads if notation.INVERSE in head.text}

    def lower(self, tree: Node) -> Node:
        """The lowered tree."""
        tree = without_dots(tree)
        if UPRIGHT_D.text in tree.free or PARTIAL.text in tree.free:
            tree = _differentials(tree)
        return self._lower(tree, False)

    def _lower(self, node: Node, in_mean: bool) -> Node:
        if (not node.free or (self._literal and not in_mean)) and node.kinds.isdisjoint(_ABSTRACT):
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
        if kind == "mean":
            return self._mean(self._lower(node.args[0], True))
        if kind == "cov":
            a, b = (self._lower(arg, True) for arg in node.args)
            return add(self._mean(mul(a, b)), neg(mul(self._mean(a), self._mean(b))))
        if kind == "unit":
            size = UNITS[node.text]
            if size == 1 or self.model.reading.takes("units as labels", plausible=False):
                return ONE
            return div(PI, number(180)) if node.text == "°" else number(size)
        if kind == "rel" and node.text == "?":
            raise Unreadable("only cases that inequalities tell apart are computed")
        args = [self._lower(arg, in_mean) for arg in node.args]
        for place, arg in enumerate(args):
            variable = node.binds_at(place) or (place == 1 and kind in ("deriv", "antideriv"))
            if variable and arg.kind != "sym" and (arg.kind, kind) != ("entry", "deriv"):
                raise Unreadable(f"{node.args[place].text} is a variable here, and something else besides")
        if kind == "fn" and node.text in _ANGLES and not node.free and self._in_degrees():
            degree = div(PI, number(180))
            return div(node, degree) if node.text[0] == "a" else node.with_args([mul(args[0], degree)])
        if kind in ("sum", "prod") and args[3] == UNSTATED:
            args[3] = self._lower(self.model.limits.get(node.args[1], UNSTATED), in_mean)
        if kind == "antideriv":
            return Node("int", (*args, *(self.model.whole_range or (_ANTIDERIVATIVE_START, args[1]))))
        return _split_at_kink(node.with_args(args)) if kind == "int" else node.with_args(args)

    def _in_degrees(self) -> bool:
        marked = "pi" in self.model.kinds or any(unit.text == "°" for unit in self.model.of_kind("unit"))
        return not marked and self.model.reading.takes("angles as in degrees")

    def _outcome(self, name: str) -> Node:
        return symbol(f"the outcome of {name}" if self.model.independent else "the outcome")

    def _mean(self, body: Node) -> Node:
        for outcome in dict.fromkeys(map(self._outcome, sorted(self.model.random))):
            body = div(Node("sum", (body, outcome, ONE, number(OUTCOMES))), number(OUTCOMES))
        return body

    def _indices(self, node: Node, in_mean: bool) -> list[Node]:
        if not self.model.in_family(node):
            return []
        items = [item for item in node.args[1:] if not is_label(item)]
        if len(items) == 1 and items[0].kind == "num" and len(items[0].text) == 2 and items[0].text.isdigit():
            items = [number(digit) for digit in items[0].text]  # x_{12} among x_{ij}
        return [self._lower(item, in_mean) for item in items]

    def _symbol(self, node: Node, in_mean: bool) -> Node:
        model = self.model
        if node in model.swaps:
            return self._lower(model.swaps[node], in_mean)
        if node.text in model.depends:
            return self._call(node.text, model.depends[node.text])
        indices = self._indices(node, in_mean)
        if in_mean and node.text in model.random:
            name = family(node) if indices else f"{node.text} in outcome "
            return Node("entry", (*indices, self._outcome(node.text)), name)
        return Node("entry", indices, family(node)) if indices else node

    def _application(self, node: Node, in_mean: bool) -> Node:
        head, separators = node.args[0], node.text
        arguments = [self._lower(arg, in_mean) for arg in node.args[1:]]
        if separators == "=" and len(self.model.events) == 1:  # p(X = x) is p(x)
            separators, arguments = "", arguments[1:]
        indices = self._indices(head, in_mean)
        name = family(head) if indices else head.text
        order = base_of(head).count("'")
        name = name.replace("'", "", order)
        if not order:
            return self._call(name + separators, arguments + indices)
        if len(arguments) != 1 or order > MAX_ORDER:
            raise Unreadable("a prime on a function of several arguments names no variable")
        body = self._call(name, [_ARGUMENT, *indices])
        for _ in range(order):
            body = Node("deriv", (body, _ARGUMENT))
        return Node("at", (body, _ARGUMENT, arguments[0]))

    def _call(self, name: str, arguments: list[Node]) -> Node:
        stem = _stem(name)
        if stem not in self.functions:
            self.functions[stem] = self._specimen(stem, [symbol(f"x{i + 1}") for i in range(len(arguments))])
        if stem != name and len(arguments) == 1:
            return specimens.inverse_of_rising(stem, arguments[0])
        return self._specimen(name, arguments)

    def _specimen(self, name: str, arguments: list[Node]) -> Node:
        if name in self._inverted and len(arguments) == 1:
            return specimens.rising(name, arguments[0])
        return specimens.wave(name, arguments, decaying="infinity" in self.model.kinds)


def _split_at_kink(integral: Node) -> Node:
    """An integral of |x - a| as two, since quadrature needs a smooth integrand."""
    body, x, lower, upper = integral.args
    inside = (node.args[0] for node in body.walk() if node.kind == "fn" and node.text == "abs")
    for line in inside if "abs" in body.kinds else ():
        if line.kinds <= _ARITHMETIC and line.free <= body.free and list(line.walk()).count(x) == 1:
            if any(node.kind == "div" and x.text in node.args[1].free for node in line.walk()):
                continue
            at_zero, at_one = (Node("at", (line, x, value)) for value in (ZERO, ONE))
            root = div(at_zero, add(at_zero, neg(at_one)))
            kink = function("min", function("max", root, lower), upper)
            return add(Node("int", (body, x, lower, kink)), Node("int", (body, x, kink, upper)))
    return integral


def _stem(name: str) -> str:
    return name.replace(notation.INVERSE, "").replace("'", "")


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

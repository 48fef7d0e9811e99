"""A step's trees as a statement, and what its meaning has found as the context of that statement."""

from collections.abc import Iterator, Mapping

from sympy import Expr, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts
from workings.derivations.formulas.context import Definition
from workings.derivations.formulas.latex.calculus import PARTIAL, UNSTATED, UPRIGHT_D
from workings.derivations.formulas.latex.conversion import converted
from workings.derivations.formulas.latex.ellipses import without_dots
from workings.derivations.formulas.latex.tree import (
    ONE,
    PI,
    Node,
    div,
    has_unknown_notation,
    mul,
    number,
    swapped,
    symbol,
)
from workings.derivations.formulas.latex.units import UNITS
from workings.derivations.formulas.terms import INVERSE, Call, Identity, real
from workings.verify.documents.differentials import change_in
from workings.verify.documents.meaning.interpretation import Interpretation, family

_SHARE = sorts.Scalar(0, 1)  # the values of an unknown function, which is often a probability
_DEGREE = div(PI, number(180))
_ANGLES = frozenset({"sin", "cos", "tan", "asin", "acos", "atan"})
_UNSAID = _ANGLES | {"apply", "antideriv", "sum", "prod", "rel"}


class Lowering:
    """Puts in what the notation leaves unsaid, under one meaning."""

    def __init__(self, meaning: Interpretation) -> None:
        self.meaning = meaning

    def formula(self, tree: Node) -> Expr:
        """One side, or the value of a definition."""
        tree = without_dots(tree)
        if UPRIGHT_D.text in tree.free or PARTIAL.text in tree.free:
            tree = _differentials(tree)
        return converted(self._explicit(tree))

    def _explicit(self, node: Node) -> Node:
        if node.kinds.isdisjoint(_UNSAID):
            return node
        if node.kind == "rel" and node.text == "?":
            raise Unreadable("only cases that inequalities tell apart are computed")
        meaning, args = self.meaning, [self._explicit(arg) for arg in node.args]
        if node.kind == "apply" and node.text == "=" and len(meaning.events) == 1:  # p(X = x) is p(x)
            return Node("apply", (args[0], *args[2:]))
        if node.kind == "fn" and node.text in _ANGLES and not node.free and self._in_degrees():
            return div(node, _DEGREE) if node.text[0] == "a" else node.with_args([mul(args[0], _DEGREE)])
        if node.kind in ("sum", "prod") and args[3] == UNSTATED:
            args[3] = meaning.limits.get(node.args[1], UNSTATED)
        if node.kind == "antideriv" and meaning.whole_range:
            return Node("int", (*args, *meaning.whole_range))
        return node.with_args(args)

    def _in_degrees(self) -> bool:
        marked = "pi" in self.meaning.kinds or any(unit.text == "°" for unit in self.meaning.of_kind("unit"))
        return not marked and self.meaning.reading.takes("angles as in degrees")

    def definitions(self, dimension: int) -> Iterator[Definition]:
        """What the symbols that abbreviate something stand for. Matrices have this dimension."""
        meaning = self.meaning
        for name, value in meaning.swaps.items():
            yield Definition(converted(name), self.formula(value))
        for identity in meaning.identities:
            yield Definition(converted(identity), Identity(S(dimension)))
        for function, variables in meaning.depends.items():
            name = next((node for node in meaning.symbols if node.text == function), symbol(function))
            yield Definition(converted(name), Call.of(real(function), *map(converted, variables)))
        for unit in meaning.of_kind("unit"):
            label = UNITS[unit.text] == 1 or meaning.reading.takes("units as labels", plausible=False)
            size = ONE if label else _DEGREE if unit.text == "°" else number(UNITS[unit.text])
            yield Definition(converted(unit), converted(size))

    def sorts(self, values: Mapping[str, sorts.Scalar | sorts.Matrix]) -> dict[str, sorts.Sort]:
        """The sort of each name, given that of its values."""
        meaning = self.meaning
        found: dict[str, sorts.Sort] = dict(values)
        found |= {name: sorts.Family(values.get(name, sorts.REAL)) for name in meaning.families}
        for node in (node for node in meaning.symbols if node.text in meaning.random):
            name = family(node) if meaning.in_family(node) else node.text
            random = sorts.Random(values.get(name, sorts.REAL), independent=meaning.independent)
            found[name] = sorts.Family(random) if meaning.in_family(node) else random
        names = [family(head) if meaning.in_family(head) else head.text for head in meaning.heads]
        for name in sorted([*names, *meaning.depends], key=lambda name: INVERSE in name):
            stem = name.replace(INVERSE, "").replace("'", "")
            value = values[name] if isinstance(values.get(name), sorts.Matrix) else _SHARE
            found[f"{stem}()"] = sorts.Function(
                value, invertible=INVERSE in name, decays="infinity" in meaning.kinds
            )
        return found


def _differentials(node: Node) -> Node:
    """The tree with each dx that belongs to no integral as a symbol of its own."""
    if node.kind == "sym":
        if node in (UPRIGHT_D, PARTIAL):
            raise Unreadable("a differential stands alone")
        return node
    if node.kind == "apply" and has_unknown_notation(node.args[0]):  # where its marks are part of a name
        node = swapped(swapped(node, UPRIGHT_D, ONE), PARTIAL, ONE)
    args = list(node.args)
    while node.kind == "mul" and UPRIGHT_D in args[:-1]:
        place = args.index(UPRIGHT_D)
        if args[place + 1].kind != "sym":
            raise Unreadable("the differential of an expression is not computed")
        args[place : place + 2] = [change_in(args[place + 1])]
    args = [_differentials(arg) for arg in args]
    return mul(*args) if node.kind == "mul" else node.with_args(args)

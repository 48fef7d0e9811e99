"""The value of a lowered tree at one point, at high precision. It shares no arithmetic with the floats."""

from collections.abc import Callable
from typing import Any

from mpmath import mp

from workings.derivations.formulas.latex.tree import Node, Unreadable
from workings.verify.documents.evaluation.arrays import MAX_TERMS, ORDERS
from workings.verify.documents.evaluation.functions import FUNCTIONS
from workings.verify.documents.evaluation.points import INDEX_WEIGHTS, TABLE_SIZE, Points

DIGITS = 30
MAX_OPERATIONS = 250_000
_HUGE = 10**9  # an exponent beyond which a power is 0 or overflows, and would take for ever to compute
Bound = dict[Any, Any]  # a variable's name, or a sequence's name and a place, to its value


class Point:
    """One of the points, which records the values that were used."""

    def __init__(self, points: Points, index: int) -> None:
        self.points, self.index = points, index
        self.used: dict[str, float] = {}
        self._operations = 0

    def evaluate(self, node: Node) -> Any:
        """The value of a tree, as an mpmath number. Raises Unreadable if it has none."""
        try:
            with mp.workdps(DIGITS):
                value = self._value(node, {})
        except (ArithmeticError, ValueError, TypeError, mp.NoConvergence) as error:
            raise Unreadable("it has no value at high precision") from error
        if not mp.isfinite(value):
            raise Unreadable("it has no finite value at high precision")
        return value

    def _given(self, name: str, value: float) -> Any:
        self.used[name] = value
        return mp.mpf(f"{value:.14g}")

    def _place(self, entry: Node, bound: Bound) -> tuple[list[int], int]:
        indices = [int(self._value(arg, bound)) for arg in entry.args]
        return indices, sum(w * i for w, i in zip(INDEX_WEIGHTS, indices, strict=False)) % TABLE_SIZE

    def _value(self, node: Node, bound: Bound) -> Any:
        self._operations += 1
        if self._operations > MAX_OPERATIONS:
            raise Unreadable("it takes too much work at high precision")
        kind, args = node.kind, node.args
        if kind == "sym":
            if node.text in bound:
                return bound[node.text]
            return self._given(node.text, self.points.values(node.text)[self.index])
        if kind == "num":
            return mp.mpf(node.text)
        if kind == "entry":
            indices, place = self._place(node, bound)
            if (node.text, place) in bound:
                return bound[node.text, place]
            subscript = ",".join(map(str, indices))
            name = node.text + (subscript if len(subscript) == 1 else f"{{{subscript}}}")
            return self._given(name, self.points.table(node.text)[place, self.index])
        if kind == "at":
            values = {
                name.text: self._value(v, bound) for name, v in zip(args[1::2], args[2::2], strict=True)
            }
            return self._value(args[0], bound | values)
        if kind == "cases":
            chosen = (
                value for value, test in zip(args[::2], args[1::2], strict=True) if self._value(test, bound)
            )
            return next((self._value(value, bound) for value in chosen), mp.nan)
        if kind in ("sum", "prod", "int", "bracket", "lim", "deriv"):
            return self._binder(node, bound)
        return _operation(node, [self._value(arg, bound) for arg in args])

    def _binder(self, node: Node, bound: Bound) -> Any:
        variable = node.args[1]
        key = variable.text if variable.kind == "sym" else (variable.text, self._place(variable, bound)[1])

        def body(x: Any) -> Any:
            return self._value(node.args[0], bound | {key: x})

        if node.kind == "deriv":
            x = self._value(variable, bound)
            exact = node.kinds.isdisjoint(
                ("int", "lim", "bracket", "infinity")
            )  # else a tiny step meets noise
            return mp.diff(body, x) if exact else mp.diff(body, x, h=(abs(x) or 1) * mp.mpf("1e-5"))
        ends = [self._value(arg, bound) for arg in node.args[2:]]
        if node.kind == "lim":
            return _limit(body, ends[0], -1 if node.text == "-" else 1)
        lower, upper = ends
        if node.kind == "bracket":
            inward = mp.sign(upper - lower)
            return _end(body, upper, -inward) - _end(body, lower, inward)
        if node.kind == "int":
            return _integral(body, lower, upper)
        if mp.isinf(upper):
            with mp.workdps(DIGITS // 2):
                return (mp.nsum if node.kind == "sum" else mp.nprod)(body, [lower, upper])
        terms = [body(lower + step) for step in range(min(int(upper - lower + 1), MAX_TERMS))]
        return mp.fsum(terms) if node.kind == "sum" else mp.fprod(terms)


def _operation(node: Node, values: list[Any]) -> Any:
    if node.kind == "fn":
        if node.text == "exp" and abs(values[0]) > _HUGE:
            return mp.zero if values[0] < 0 else mp.inf
        if node.text not in ("ln", "sqrt", "abs", "atan") and any(_HUGE < abs(v) < mp.inf for v in values):
            values = [mp.mpf(float(value)) for value in values]
        return FUNCTIONS[node.text].precise(*values)
    if node.kind == "pow":
        if abs(values[1]) > _HUGE:
            return _operation(Node("fn", text="exp"), [values[1] * mp.log(values[0])])
        return values[0] ** values[1]
    if node.kind == "div":
        return values[0] / values[1]
    if node.kind == "rel":
        return ORDERS[node.text](*values)
    if node.kind == "all":
        return all(values)
    return {"add": mp.fsum, "mul": mp.fprod, "neg": lambda terms: -terms[0]}[node.kind](values)


def _integral(body: Callable[[Any], Any], lower: Any, upper: Any) -> Any:
    def guarded(x: Any) -> Any:
        try:
            value = body(x)
        except ZeroDivisionError:  # a node that rounds onto a singular end
            return mp.zero
        return value if mp.isfinite(value) else mp.zero

    with mp.workdps(DIGITS // 2):
        return mp.quad(guarded, [lower, *([0] if lower * upper < 0 else []), upper])


def _limit(body: Callable[[Any], Any], target: Any, side: Any) -> Any:
    """With digits to spare, a value extremely near the target is the limit, if one nearer still agrees."""
    with mp.workdps(400):
        steps = (mp.mpf(10) ** -40, mp.mpf(10) ** -80)
        near, nearer = (body(mp.sign(target) / h if mp.isinf(target) else target + side * h) for h in steps)
    if abs(nearer) <= abs(near) and abs(nearer) < 1e-12:
        return mp.zero
    return nearer if abs(near - nearer) <= 1e-9 * abs(nearer) else mp.nan


def _end(body: Callable[[Any], Any], at: Any, inward: Any) -> Any:
    try:
        value = body(at) if mp.isfinite(at) else mp.nan
    except ZeroDivisionError:
        value = mp.nan
    return value if mp.isfinite(value) else _limit(body, at, inward)
